//! Values that AWS returns in another spelling than it was given.

use policy_diff_core::principal::{TYPES, is_account_id};
use policy_diff_core::{Clause, Entry, Notation, Statement, Target};
use policy_diff_report::{Edit, PerSide, Reason, Remedy, Side};
use policy_diff_source::Span;
use policy_diff_source::wording::some_of;

use super::edits::{Source, keys};
use super::layout::LAYOUT;
use super::{Scene, Tool};
use crate::changeset::Relation;
use crate::load::Loaded;

/// The limit for one list, since each entry is searched for in the other side's.
const MOST_ENTRIES: usize = 200;

/// The differences that AWS itself introduces. Any other was made by a person.
const AS_AWS_RESPELLS: &[Reason] = {
    use Reason::*;
    &[
        ScalarOrList,
        ValueSpelling,
        Sid,
        Id,
        Version,
        AccountRoot,
        Everyone,
        UniqueId,
        Duplicate,
        ActionCase,
        EmptyInlinePolicy,
    ]
};

/// Collects the edits that would spell one side as the other is spelt.
struct Respeller<'a> {
    scene: Scene<'a>,
    side: Side,
    /// The input does not say that the other side came from AWS, so only AWS's known respellings count.
    is_guess: bool,
    phrases: Vec<String>,
    edits: Vec<Edit>,
    unlists: bool,
    /// The advice adds a sid to a statement block of `aws_iam_policy_document`.
    adds_block_sid: bool,
}

pub fn as_returned(scene: Scene, loaded: &Loaded, pairs: &[PerSide<&Statement>]) -> Option<Remedy> {
    if !scene.differs_only_by(&[LAYOUT, AS_AWS_RESPELLS].concat()) {
        return None;
    }
    let of = |side| Respeller::new(scene, side).policies(loaded, pairs);
    match scene.configured() {
        Some(side) => of(side),
        // If each side has some of AWS's spellings, neither came from AWS.
        None => of(Side::Before).xor(of(Side::After)),
    }
}

impl<'a> Respeller<'a> {
    fn new(scene: Scene<'a>, side: Side) -> Self {
        let is_guess = scene.configured().is_none();
        Self { scene, side, is_guess, phrases: Vec::new(), edits: Vec::new(), unlists: false, adds_block_sid: false }
    }

    fn policies(mut self, loaded: &Loaded, pairs: &[PerSide<&Statement>]) -> Option<Remedy> {
        let (side, other) = (self.side, self.side.other());
        if let ([own], [returned]) = (&loaded.policies[side][..], &loaded.policies[other][..])
            && own.shows_as_much_as(returned)
        {
            self.label(("Version", "version"), own.span, own.version.text(), returned.version.text());
            self.label(("Id", "policy_id"), own.span, own.id.as_deref(), returned.id.as_deref());
        }
        for pair in pairs {
            // In a repeated block, an added Sid would go to every statement and instance.
            let is_repeated = || {
                self.scene.subject.id.contains('[')
                    || loaded.statements[side].iter().filter(|own| own.span == pair[side].span).count() > 1
            };
            if pair.before.sid != pair.after.sid {
                let span =
                    if self.edits.len() > MOST_ENTRIES || is_repeated() { Span::BUILT_IN } else { pair[side].span };
                self.adds_block_sid |= pair[side].sid.is_none() && self.is_block(pair[side]);
                self.label(("Sid", "sid"), span, pair[side].sid.as_deref(), pair[other].sid.as_deref());
            }
            for own in pair[side].clauses.iter().take(MOST_ENTRIES) {
                pair[other].clause(&own.target).into_iter().for_each(|returned| self.clause(pair[side], own, returned));
            }
        }
        self.finish()
    }

    fn label(&mut self, names @ (name, _): (&str, &str), object: Span, own: Option<&str>, returned: Option<&str>) {
        // In a plan, any other difference is an edit that someone meant.
        let is_drift = !self.is_guess && (!self.scene.is_plan() || self.scene.subject.drift);
        match (own, returned) {
            (None, Some(value)) => {
                let edit = self.source(object).and_then(|source| source.insert(names, value));
                self.add(format!("{name} \"{value}\""), edit);
            }
            (Some(""), None) if !self.is_guess => self.add(format!("no empty {name}"), None),
            // The older Version would turn policy variables off.
            (Some(own), Some(value)) if is_drift && own != value && own != "2012-10-17" => {
                self.add(format!("{name} \"{value}\" in place of \"{own}\""), None);
            }
            _ => {}
        }
    }

    fn clause(&mut self, statement: &Statement, own: &Clause, returned: &Clause) {
        // aws_iam_policy_document takes lists, drops repeats, and writes a list of one as its value.
        let is_block = self.is_block(statement);
        if !self.is_guess
            && !is_block
            && own.entries.len() > own.set.len()
            && returned.entries.len() == returned.set.len()
        {
            self.add(format!("each value of {} once", own.element()), None);
        }
        let is_rewritten = match own.target {
            Target::Principal | Target::Condition(_) => true,
            Target::Action => self.scene.hides(Reason::ActionCase),
            _ => false,
        };
        if !is_rewritten && own.lists == returned.lists {
            return;
        }
        let others = &returned.entries[..returned.entries.len().min(MOST_ENTRIES)];
        for entry in own.entries.iter().take(MOST_ENTRIES).filter(|entry| entry.notation != Notation::Placeholder) {
            let Some(twin) = others.iter().find(|twin| twin.normal == entry.normal) else { continue };
            let is_respelled =
                is_rewritten && self.is_respelled(entry, twin) && !self.is_refused(statement, entry, twin);
            let (key, _) = keys(own, entry);
            let is_alone =
                |clause: &Clause| clause.entries.iter().filter(|each| keys(clause, each).0 == key).count() == 1;
            let is_single = own.lists != returned.lists && !is_block && is_alone(own) && is_alone(returned);
            let unlists = is_single && is_listed(own, entry) && !is_listed(returned, twin);
            let phrase = match twin.notation {
                _ if unlists => format!("{key} as {} without its list", spelt(twin)),
                Notation::BareStar if is_respelled => format!("{} as \"*\"", own.element()),
                _ if is_respelled && entry.notation == Notation::BareStar => {
                    "{\"AWS\": \"*\"} in place of \"*\"".into()
                }
                _ if is_respelled => format!("{} in place of {}", spelt(twin), spelt(entry)),
                _ if is_single && !self.is_guess && is_listed(returned, twin) && !is_listed(own, entry) => {
                    format!("{key} as a list of one")
                }
                _ => continue,
            };
            let value = (is_respelled && twin.notation == Notation::Quoted).then_some(&*twin.written);
            let source = self.source(entry.span).filter(|_| {
                (unlists || value.is_some()) && ![entry, twin].iter().any(|each| each.notation == Notation::BareStar)
            });
            self.unlists |= unlists;
            self.add(phrase, source.and_then(|source| source.rewrite((statement, own, entry), value, unlists)));
        }
    }

    fn is_respelled(&self, own: &Entry, returned: &Entry) -> bool {
        match self.is_guess {
            _ if own.unknown.is_some() || returned.unknown.is_some() => false,
            false => own.written != returned.written || own.notation != returned.notation,
            true if is_account_id(&own.written) && returned.written.ends_with(":root") => true,
            true => (own.notation, returned.notation) == (Notation::Unquoted, Notation::Quoted),
        }
    }

    /// CloudWatch Logs takes an account only by its id, and the other services return it as an ARN.
    fn is_refused(&self, statement: &Statement, own: &Entry, returned: &Entry) -> bool {
        let writer = self.scene.type_name();
        let mut actions = statement.clause(&Target::Action).into_iter().flat_map(|clause| &clause.set);
        let is_logs = writer.contains("_log_")
            || writer.contains("::Logs::")
            || actions.any(|own| &**own == "logs:putsubscriptionfilter");
        is_account_id(if is_logs { &own.written } else { &returned.written }) && own.normal.ends_with(":root")
    }

    fn is_block(&self, statement: &Statement) -> bool {
        self.source(statement.span).is_some_and(|own| own.spanned().1.starts_with(char::is_lowercase))
    }

    fn source(&self, span: Span) -> Option<Source<'a>> {
        self.scene.source(self.side, span)
    }

    fn add(&mut self, phrase: String, edit: Option<Edit>) {
        if self.phrases.len() < MOST_ENTRIES && !self.phrases.contains(&phrase) {
            self.phrases.push(phrase);
        }
        let is_new = |edit: &Edit| self.edits.iter().all(|other| other.location != edit.location);
        self.edits.extend(edit.filter(|edit| self.edits.len() <= MOST_ENTRIES && is_new(edit)));
    }

    fn finish(self) -> Option<Remedy> {
        let lead = match self.scene.relation {
            _ if self.phrases.is_empty() => return None,
            Relation::Unsaid => "If this diff comes back after each apply, write",
            Relation::Plan { .. } if self.scene.configured() == Some(Side::After) => "Unless you made this edit, write",
            _ => "Write",
        };
        let upgrade = match self.scene.tool() {
            Tool::Aws if self.unlists => " Terraform's aws provider stopped the diff over a list of one in 3.69.0.",
            _ => "",
        };
        let caution = match self.scene.judgement.changes.is_empty() {
            false => " That changes what a policy variable in the hidden lines means.",
            true if self.adds_block_sid => {
                " If another document merges this one, a sid changes what is overridden there."
            }
            true => "",
        };
        let advice = format!("{lead} the policy as AWS returns it: {}.{caution}{upgrade}", some_of(&self.phrases));
        Some(Remedy { edits: self.edits, changes_access: !caution.is_empty(), ..Remedy::new("as-returned", advice) })
    }
}

fn is_listed(clause: &Clause, entry: &Entry) -> bool {
    let is_of_type = |(name, _): &(&str, _)| clause.target == Target::Principal && *name == keys(clause, entry).0;
    clause.lists >> TYPES.iter().position(is_of_type).unwrap_or(0) & 1 == 1
}

fn spelt(entry: &Entry) -> String {
    if entry.notation == Notation::Unquoted { entry.written.to_string() } else { format!("\"{}\"", entry.written) }
}
