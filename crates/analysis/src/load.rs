//! From the documents of one part to the pooled statements of each side.

use std::collections::BTreeSet;
use std::rc::Rc;

use policy_diff_catalogue::{Data, ManagedPolicies};
use policy_diff_core::{
    Clause, Earlier, Effect, GrammarNotice, Policy, Statement, Surroundings, Target, UnknownText, Version, When, parse,
    resolve_principals, version_of,
};
use policy_diff_inventory::{Document, Role};
use policy_diff_report::{Options, PerSide, PolicyKind, Side};
use policy_diff_source::limits::{MAX_VALUES_JUDGED, Size};
use policy_diff_source::{Diagnostic, File, FileId, Guard, Node, Origin, Parsed, Piece, Span, Text, Value, json};
use rustc_hash::FxHashSet;

use crate::changeset::{Content, Link, PairedPart};
use crate::guarded::{self, Choices, Variant};
use crate::redefined::OldUnknowns;

/// What is left of a document once its statements are pooled.
pub struct Envelope {
    pub name: Option<Text>,
    pub version: Version,
    pub id: Option<Text>,
    pub is_list: bool,
    pub notices: Vec<GrammarNotice>,
    /// Its top-level member names, in order.
    pub members: Vec<Text>,
    /// Where the input leaves its other members out.
    pub rest: Option<Span>,
    pub text: Option<Text>,
    pub statement_count: usize,
    pub span: Span,
}

/// Says of a statement that it is not the part's own: another part of the same identity holds it on that side.
#[derive(Clone)]
pub struct Moved {
    /// As the report names it.
    pub other_part: Text,
    /// It is a whole statement of this part's other side.
    pub is_whole: bool,
}

pub type Borrowed = PerSide<Vec<(Statement, Moved)>>;

#[derive(Default)]
pub struct Loaded {
    pub statements: PerSide<Vec<Statement>>,
    /// One for each of the side's last statements.
    pub moves: PerSide<Vec<Moved>>,
    /// One for each document, in order.
    pub policies: PerSide<Vec<Envelope>>,
    /// Those that may stand for a principal on the other side.
    pub unique_ids: Vec<String>,
    /// For each unknown that only looks like one of the before side, what differs.
    pub redefinitions: BTreeSet<String>,
    /// The date of the AWS-managed documents, if any was used.
    pub managed_date: Option<String>,
    /// AWS's documents were not loaded, and may hold one that the input only names.
    pub wants_managed_policies: bool,
}

#[derive(Clone, Copy)]
pub struct Loader<'a> {
    pub options: &'a Options,
    pub data: &'a Data,
}

impl Loader<'_> {
    /// Content that is not made of policies has no statements.
    pub fn part(self, part: &PairedPart, borrowed: Borrowed) -> Parsed<Loaded> {
        self.part_with(part, Choices::Changed, borrowed)
    }

    /// The same, with every choice made.
    pub fn exhaustively(self, part: &PairedPart, borrowed: Borrowed) -> Parsed<Loaded> {
        self.part_with(part, Choices::All, borrowed)
    }

    fn part_with(self, part: &PairedPart, choices: Choices, borrowed: Borrowed) -> Parsed<Loaded> {
        let (mut loaded, is_present) = match &part.content {
            Content::Documents(sides) => (
                self.documents(part.kind, sides.as_ref().map(|side| side.iter().collect()), choices)?,
                sides.as_ref().map(|side| Guard::any(side.iter().map(|document| &document.guard))),
            ),
            Content::Links(_, sides) => (
                self.documents(PolicyKind::Managed, sides.as_ref().map(|links| brought_by(links)), choices)?,
                sides.as_ref().map(|side| Guard::any(side.iter().map(|link| &link.guard))),
            ),
            Content::Arguments(..) | Content::Gap(..) => return Ok(Loaded::default()),
        };
        for side in
            Side::BOTH.into_iter().filter(|side| part.role.is_open_when_absent() && !is_present[*side].is_always())
        {
            loaded.statements[side].push(no_cap(part.role).guarded_by(is_present[side].not()));
        }
        loaded.add_idle_denies(&part.lacks_target);
        loaded.explain_guards();
        for (side, borrowed) in Side::BOTH.into_iter().zip(borrowed) {
            for (statement, moved) in borrowed {
                loaded.statements[side].push(statement);
                loaded.moves[side].push(moved);
            }
        }
        Ok(loaded)
    }

    /// One document alone, on the after side.
    pub fn document(self, document: &Document) -> Parsed<Loaded> {
        self.documents(PolicyKind::Unstated, PerSide::new(Vec::new(), vec![document]), Choices::Changed)
    }

    fn documents(self, kind: PolicyKind, sides: PerSide<Vec<&Document>>, choices: Choices) -> Parsed<Loaded> {
        refuse_too_many_values(&sides)?;
        let mut loaded = Loaded::default();
        let mut documents = sides
            .as_ref()
            .map(|side| side.iter().map(|document| self.resolved(document, &mut loaded)).collect::<Vec<_>>());
        let variants = guarded::variants(
            documents.as_ref().map(|side| side.iter().map(|own| (&own.root, &own.guard)).collect()),
            choices,
        );
        let mut policies: PerSide<Vec<Policy>> = PerSide::default();
        for side in Side::BOTH {
            for (document, variants) in documents[side].iter_mut().zip(&variants[side]) {
                variants.iter().for_each(|own| document.root = guarded::with_statements(&document.root, own));
            }
            let old = OldUnknowns::new(
                policies.before.iter().flat_map(|policy| &policy.statements).flat_map(Statement::unknowns),
            );
            loaded.redefinitions.extend(old.explain(documents[side].iter().map(|document| &document.root)));
            documents[side].iter_mut().for_each(|document| document.root = old.mark(&document.root));
            let expands =
                sides[side.other()].iter().find_map(|other| version_of(&other.root).expands()).unwrap_or(true);
            for (index, document) in documents[side].iter().enumerate() {
                let earlier = documents.before.get(index).zip(policies.before.get(index));
                let earlier = earlier.map(|(document, policy)| Earlier { root: &document.root, policy });
                // What both sides leave out in one line is the same on both, so it has no member that either shows.
                let hides_no_version = rest_of(&document.root).is_some_and(|rest| {
                    let shows_version = |root| rest_of(root) == Some(rest) && version_of(root) != Version::NotShown;
                    sides[side.other()].iter().any(|other| shows_version(&other.root))
                });
                let policy = parse(&document.root, Surroundings { kind, expands, hides_no_version, earlier })?;
                policies[side].push(policy);
            }
        }
        for (side, policies) in Side::BOTH.into_iter().zip(policies) {
            for ((document, variants), policy) in documents[side].iter().zip(&variants[side]).zip(policies) {
                loaded.pool(side, document, variants.as_deref().unwrap_or_default(), policy);
            }
        }
        loaded.add_unknown_versions();
        let PerSide { before, after } = &mut loaded.statements;
        loaded.unique_ids = resolve_principals(before, after, &self.options.principals);
        Ok(loaded)
    }

    fn resolved(self, document: &Document, loaded: &mut Loaded) -> Document {
        self.managed(document, loaded).unwrap_or_else(|| document.clone())
    }

    /// AWS's own document for a policy that the input only names.
    fn managed(self, document: &Document, loaded: &mut Loaded) -> Option<Document> {
        let missing = document.root.as_unknown().filter(|unknown| *unknown.origin() == Origin::Missing)?;
        let path = managed_path(missing.operands().first()?)?;
        let Some(policies) = self.data.managed_policies() else {
            loaded.wants_managed_policies = true;
            return None;
        };
        let root = json::parse(File { id: FileId::BUILT_IN, text: policies.at_path(&path)? }, 0).ok()?;
        loaded.managed_date = Some(policies.date().into());
        // Its values point at the line that names it.
        let root = root.placed_at(document.root.span);
        let name = path.rsplit('/').next().map(|name| Node::text(name, document.root.span));
        Some(Document { name, ..Document::new(root) }.guarded_by(&document.guard))
    }
}

/// The path and name in the ARN of one of AWS's own policies, however its partition is written.
fn managed_path(arn: &Node) -> Option<String> {
    let text = match &arn.value {
        Value::Interpolated(pieces) => match &pieces[..] {
            [Piece::Text(start), Piece::Unknown(_), Piece::Text(rest)] if &**start == "arn:" => format!("arn:{rest}"),
            _ => return None,
        },
        _ => arn.as_str()?.to_owned(),
    };
    ManagedPolicies::path_in(&text).map(str::to_owned)
}

fn rest_of(root: &Node) -> Option<Span> {
    root.members().iter().find(|member| member.key.as_str().is_none()).map(|member| member.node.span)
}

fn brought_by(links: &[Link]) -> Vec<&Document> {
    links.iter().flat_map(|link| &link.documents).collect()
}

/// No cap lets everything through, which is not the same as an empty policy.
pub fn no_cap(role: Role) -> Statement {
    let targets =
        role.names_principals().then_some(Target::Principal).into_iter().chain([Target::Action, Target::Resource]);
    let sid = if role == Role::Boundary { "no boundary" } else { "no policy" };
    Statement {
        sid: Some(sid.into()),
        ..Statement::new(Effect::Allow, targets.map(|target| Clause::of(target, ["*"])).collect())
    }
}

impl Envelope {
    /// A member that only one of the two shows is one that the other lacks.
    pub fn shows_as_much_as(&self, other: &Self) -> bool {
        let is_whole = |policy: &Self| policy.version != Version::NotShown;
        (is_whole(self) && is_whole(other)) || (self.rest.is_some() && self.rest == other.rest)
    }
}

impl Moved {
    /// `side` is the one that the statement was added to.
    pub fn note(&self, side: Side) -> String {
        format!("moved {} {}", if side == Side::After { "to" } else { "from" }, self.other_part)
    }
}

impl Loaded {
    /// How many of the side's statements come from its own documents. They stand first.
    pub fn own_count(&self, side: Side) -> usize {
        self.statements[side].len() - self.moves[side].len()
    }

    pub fn moved(&self, side: Side) -> impl Iterator<Item = (&Statement, &Moved)> {
        self.statements[side][self.own_count(side)..].iter().zip(&self.moves[side])
    }

    /// What [`Loader::exhaustively`] needs. `None` if no choice is left to make.
    pub fn borrowed_beside_choices(&self) -> Option<Borrowed> {
        self.statements.iter().flatten().flat_map(Statement::unknowns).find(|own| own.as_choice().is_some())?;
        Some(PerSide::from_fn(|side| self.moved(side).map(|(own, moved)| (own.clone(), moved.clone())).collect()))
    }

    pub fn move_of(&self, side: Side, statement: &Statement) -> Option<&Moved> {
        self.moved(side).find(|(moved, _)| std::ptr::eq(*moved, statement)).map(|(_, moved)| moved)
    }

    pub fn sides(&self) -> PerSide<&[Statement]> {
        self.statements.as_ref().map(Vec::as_slice)
    }

    fn pool(&mut self, side: Side, document: &Document, variants: &[Variant], policy: Policy) {
        let (name, statement_count) = (document.name.as_ref().map(Node::shown), policy.statements.len());
        for (index, statement) in policy.statements.into_iter().enumerate() {
            let (number, guard) =
                variants.get(index).map_or((statement.number, &document.guard), |own| (own.number, &own.guard));
            self.statements[side]
                .push(Statement { number, document: name.clone(), ..statement }.guarded_by(guard.clone()));
        }
        let named = document.root.members().iter().map(|member| &member.key).filter(|key| key.as_str().is_some());
        self.policies[side].push(Envelope {
            name,
            version: policy.version,
            id: policy.id,
            is_list: policy.is_list,
            notices: policy.notices,
            members: named.map(Node::shown).collect(),
            rest: rest_of(&document.root),
            text: document.text.clone(),
            statement_count,
            span: document.root.span,
        });
    }

    /// A Deny that comes or goes with what it is put on stops nothing that the other side lets through.
    fn add_idle_denies(&mut self, lacks_target: &PerSide<Guard>) {
        let idle = PerSide::from_fn(|side| {
            let denies = self.statements[side.other()].iter().filter(|other| other.effect == Effect::Deny);
            let copy = |deny: &Statement| {
                let guard = deny.guard().cloned().unwrap_or_default().and(&lacks_target[side]);
                (!guard.is_never()).then(|| deny.clone().guarded_by(guard))
            };
            denies.filter_map(copy).collect::<Vec<_>>()
        });
        Side::BOTH.into_iter().zip(idle).for_each(|(side, denies)| self.statements[side].extend(denies));
    }

    /// Points each guard to where it says what the other side does not, and marks one that only looks the same.
    fn explain_guards(&mut self) {
        let guards = self.sides().map(|side| side.iter().filter_map(Statement::guard).cloned().collect::<Vec<_>>());
        let facts = || guards.as_ref().map(|side| side.iter().flat_map(Guard::facts));
        let keys: PerSide<FxHashSet<_>> = facts().map(|side| side.map(|fact| fact.predicate.key()).collect());
        let subjects = facts().map(|side| side.map(|fact| fact.predicate.subject()));
        let old = OldUnknowns::in_values(subjects.before);
        self.redefinitions.extend(old.explain(subjects.after));
        for side in Side::BOTH {
            for clause in self.statements[side].iter_mut().filter_map(|statement| statement.clauses.last_mut()) {
                let Some(guard) = clause.as_guard().cloned() else { continue };
                let new = guard.facts().find(|fact| !keys[side.other()].contains(&fact.predicate.key()));
                clause.span = new.map_or(clause.span, |fact| fact.span);
                if side == Side::After
                    && guard.operands().any(|value| value.unknowns().any(|own| old.is_redefined(own)))
                {
                    let shown = format!("{} (redefined)", guard.words()).into();
                    clause.target = Target::When(Rc::new(When { guard, shown }));
                }
            }
        }
    }

    /// A `Version` that IAM does not define could mean anything, unless the other side has it too.
    fn add_unknown_versions(&mut self) {
        for side in Side::BOTH {
            let others = &self.policies[side.other()];
            for policy in &self.policies[side] {
                if let Version::Other(version) = &policy.version
                    && !others.is_empty()
                    && !others.iter().any(|other| other.version == policy.version)
                {
                    let shown = format!("(whatever Version {} means)", version.shown).into();
                    self.statements[side]
                        .push(Statement::unknown(Rc::new(UnknownText { shown, ..(**version).clone() }), policy.span));
                }
            }
        }
    }
}

fn refuse_too_many_values(sides: &PerSide<Vec<&Document>>) -> Parsed<()> {
    let mut values = 0;
    for Document { root, .. } in sides.iter().flatten() {
        values += Size::of(root).values;
        if values > MAX_VALUES_JUDGED {
            let message = format!("The policies are over the limit of {MAX_VALUES_JUDGED} values compared at once.");
            return Err(Diagnostic::at(root.span, message));
        }
    }
    Ok(())
}
