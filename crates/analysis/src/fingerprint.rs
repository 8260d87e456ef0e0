//! A name for one real change: the same after a reformat, and another after any edit that the input shows.

use policy_diff_core::unknown::symbol;
use policy_diff_core::{Applicability, Clause, Effect, Statement, Target, TextSet};
use policy_diff_inventory::{Argument, Role, Secrets};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::sorting::{distinct, grouped};
use policy_diff_source::{Digest, Node, Span, Text};

use crate::changeset::{Changeset, Content, Link, PairedPart, PairedSubject};
use crate::diff::is_action_list;
use crate::load::Loaded;
use crate::twins::Twins;

/// What the input shows of a change. Their order does not count, and they may hold a secret.
#[derive(Default)]
struct Facts(Vec<Node>);

/// The digests of some [`Facts`].
#[derive(Clone, Default)]
pub struct Edits {
    digests: Vec<Digest>,
    is_secret: bool,
}

/// A fingerprint that may not be fit to show.
#[derive(Clone, Copy)]
pub struct Print {
    digest: Digest,
    is_secret: bool,
}

pub struct Fingerprinter<'a> {
    /// Without one, anyone could test a guess at a masked value against its fingerprint.
    pub key: Option<&'a str>,
    pub secrets: &'a Secrets,
}

const TAGS: [(Side, &str); 2] = [(Side::Before, "removed"), (Side::After, "added")];

fn text(text: impl Into<Text>) -> Node {
    Node::text(text, Span::BUILT_IN)
}

fn list(items: impl IntoIterator<Item = Node>) -> Node {
    Node::list(items, Span::BUILT_IN)
}

impl Facts {
    /// All but its documents' statements.
    fn around_documents(part: &PairedPart) -> Self {
        let mut facts = Self::default();
        part.context.iter().for_each(|value| facts.add("context", [value.clone()]));
        facts.add("pending", part.pending.iter().map(|document| document.root.clone()));
        facts.add("made from", part.late().into_iter().flat_map(|late| late.made_from.iter().cloned()));
        let named = |link: &Link| list([link.name.clone(), link.guard.at(Span::BUILT_IN)]);
        let argument = |own: &Argument| list([text(own.path.clone()), own.value.clone()]);
        for (side, tag) in TAGS {
            match &part.content {
                Content::Links(_, sides) => sides[side].iter().for_each(|link| facts.add(tag, [named(link)])),
                Content::Arguments(sides, _) => sides[side].iter().for_each(|own| facts.add(tag, [argument(own)])),
                Content::Documents(_) | Content::Gap(..) => {}
            }
        }
        facts
    }

    /// For documents outside the grammar, which have no statements.
    fn add_documents(&mut self, content: &Content) {
        for (side, tag) in TAGS {
            let documents = match content {
                Content::Documents(sides) => sides[side].iter().collect(),
                Content::Links(_, sides) => sides[side].iter().flat_map(|link| &link.documents).collect(),
                Content::Arguments(..) | Content::Gap(..) => Vec::new(),
            };
            self.add(tag, documents.into_iter().map(|document| document.root.clone()));
        }
    }

    fn add(&mut self, tag: &str, values: impl IntoIterator<Item = Node>) {
        let values: Vec<_> = values.into_iter().collect();
        self.0.extend((!values.is_empty()).then(|| list([text(tag), list(values)])));
    }

    /// Each action that comes or goes, with the rest of its statement. So it does not count how actions are grouped.
    fn add_statements(&mut self, sides: PerSide<&[Statement]>) {
        let by_body = PerSide::from_fn(|side| {
            let others = Twins::among(sides[side.other()]);
            let own = sides[side].iter().filter(|own| own.applicability != Applicability::Inert && !others.has(own));
            grouped(own.map(|statement| (body(statement), statement)).collect())
        });
        let actions = |statements: &[&Statement]| {
            let lists = statements.iter().flat_map(|own| &own.clauses).filter(|own| is_action_list(own));
            TextSet::union(lists.map(|own| &own.set))
        };
        for (side, tag) in [(Side::Before, "removed statement"), (Side::After, "added statement")] {
            let others = &by_body[side.other()];
            for (body, statements) in &by_body[side] {
                let twins = others.binary_search_by(|other| other.0.cmp(body)).ok().map(|at| &others[at].1[..]);
                let (own, shared) = (actions(statements), actions(twins.unwrap_or_default()));
                let changed: Vec<_> = own.without(&shared).map(|action| ["+", action].concat()).collect();
                if twins.is_none() || !changed.is_empty() {
                    self.add_spelt(tag, statements, [&body[..], &[changed]].concat());
                }
            }
        }
    }

    /// A symbol may say where its unknown stands, so each gives way to what outlasts a reformat.
    fn add_spelt(&mut self, tag: &str, statements: &[&Statement], sets: Vec<Vec<String>>) {
        let mut unknowns = Vec::new();
        for unknown in statements.iter().flat_map(|own| own.unknowns()) {
            unknowns.extend((!unknowns.contains(&unknown)).then_some(unknown));
        }
        let lasting = |mut spelt: String| {
            for unknown in unknowns.iter().filter(|own| own.digest() != own.lasting_digest()) {
                spelt = spelt.replace(&symbol(unknown), &format!("\u{0}{:x}", unknown.lasting_digest().0));
            }
            spelt
        };
        let sets = distinct(sets.into_iter().map(|set| distinct(set.into_iter().map(lasting))));
        self.add(tag, sets.into_iter().map(|set| list(set.into_iter().map(text))));
        // They are in those texts already, and stand here to be searched for secrets.
        let guards = statements.iter().filter_map(|own| own.guard()).map(|guard| guard.at(Span::BUILT_IN));
        self.0.extend(unknowns.iter().map(|unknown| unknown.at(Span::BUILT_IN)).chain(guards));
    }
}

/// All of a statement but the actions that it lists: a set of texts for each clause, and one for the rest.
fn body(statement: &Statement) -> Vec<Vec<String>> {
    let effect = match &statement.effect {
        Effect::Unknown(unknown) => &unknown.symbolic,
        stated => stated.label(),
    };
    let of_clause = |clause: &Clause| {
        let values = clause.set.iter().filter(|_| !is_action_list(clause)).map(|value| ["=", value].concat());
        values.chain([[":", clause.element(), " ", &subject_of(clause)].concat()]).collect()
    };
    let rest = vec![format!("!{effect} {}", statement.applicability == Applicability::Applies)];
    distinct(statement.clauses.iter().map(of_clause).chain([rest]))
}

fn subject_of(clause: &Clause) -> String {
    match &clause.target {
        Target::Condition(test) => format!("{} {}", test.operator.name(), test.key),
        Target::Members(unknown) | Target::Tests(unknown) => unknown.symbolic.to_string(),
        Target::When(when) => when.guard.key(),
        Target::Principal | Target::Action | Target::Resource => String::new(),
    }
}

impl Fingerprinter<'_> {
    /// The costly share of a part's fingerprint, which its copies have too. `loaded` is `None` if a document is invalid.
    pub fn edits_to_documents(&self, part: &PairedPart, loaded: Option<&Loaded>) -> Edits {
        let mut facts = Facts::default();
        match loaded {
            Some(loaded) => facts.add_statements(loaded.sides()),
            None => facts.add_documents(&part.content),
        }
        self.with_facts(Edits::default(), facts)
    }

    fn with_facts(&self, mut edits: Edits, Facts(facts): Facts) -> Edits {
        edits.digests.extend(facts.iter().map(Node::lasting_digest));
        edits.is_secret |= facts.iter().any(|fact| self.secrets.is_in_digest_of(fact));
        edits
    }

    /// `edits` is `None` for a part with no real change. The answer is `None` where the input shows nothing to tell this
    /// change from another.
    pub fn of_part(
        &self,
        subject: &PairedSubject,
        part: &PairedPart,
        edits: Option<Edits>,
        is_masked: bool,
    ) -> Option<Print> {
        let edits = edits.map(|edits| self.with_facts(edits, Facts::around_documents(part))).unwrap_or_default();
        if edits.digests.is_empty() && matches!(part.content, Content::Gap(..)) {
            return None;
        }
        let account = subject.account.as_deref().unwrap_or_default();
        let is_secret = is_masked || edits.is_secret || self.secrets.is_in_text(account);
        Some(Print::of(&[&subject.full_id, &part.name, account], edits.digests.into_iter(), is_secret))
    }

    /// For a change that no part holds, told in sentences.
    pub fn of_sentences(&self, id: &str, sentences: Vec<String>, is_masked: bool) -> Option<String> {
        let edits = self.with_facts(Edits::default(), Facts(sentences.into_iter().map(text).collect()));
        self.spelt(Print::of(&[id, "", ""], edits.digests.into_iter(), is_masked || edits.is_secret))
    }

    /// `None` if a secret is in it and no key is given.
    fn spelt(&self, print: Print) -> Option<String> {
        let keyed = if print.is_secret { Print::of(&[self.key?], [print.digest].into_iter(), true) } else { print };
        Some(format!("{:032x}", keyed.digest.0))
    }

    /// `prints` are in the order of [`Changeset::parts`]. A new identity's grants are reviewed together with who can use
    /// them and what caps them, so each of the two kinds of part takes in the other.
    pub fn of_all(&self, changeset: &Changeset, prints: &[Option<Print>]) -> Vec<Option<String>> {
        let group = |subject: &'_ PairedSubject, part: &PairedPart| {
            let unit = subject.full_id.rsplit_once(": ").map_or("", |(unit, _)| unit);
            Some((format!("{unit} {}", part.new_identity.as_ref()?), part.role == Role::Identity))
        };
        let parts = || changeset.parts().zip(prints).map(|((_, subject, part), print)| (group(subject, part), *print));
        let groups = grouped(parts().filter_map(|(group, print)| group.zip(print)).collect());
        let joined = |prints: &[Print]| {
            Print::of(&[], prints.iter().map(|own| own.digest), prints.iter().any(|own| own.is_secret))
        };
        let groups: Vec<_> = groups.into_iter().map(|(group, prints)| (group, joined(&prints))).collect();
        let with_others = |(group, print): (Option<(String, bool)>, Option<Print>)| {
            let other = group.map(|(identity, grants)| (identity, !grants));
            let at = other.and_then(|other| groups.binary_search_by(|own| own.0.cmp(&other)).ok());
            self.spelt(at.map_or(print, |at| print.map(|print| joined(&[print, groups[at].1])))?)
        };
        parts().map(with_others).collect()
    }
}

impl Print {
    fn of(names: &[&str], digests: impl Iterator<Item = Digest>, is_secret: bool) -> Self {
        let digests = distinct(digests).into_iter().map(|own| text(format!("{:x}", own.0)));
        Self { digest: list(names.iter().copied().map(text).chain(digests)).digest(), is_secret }
    }
}
