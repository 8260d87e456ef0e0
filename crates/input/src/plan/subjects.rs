//! Turns a plan's changes into subjects, one for each resource whose policies it touches.

use crate::value::OpaqueKind;
use policy_diff_report::{Reason, Side, Sources};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{AFTER, Action, BEFORE, Change, Gap, Plan, steps};
use crate::fault::Parsed;
use crate::pair::{Claims, Library, documents_part, make_unique, pair_slots, resolve_links};
use crate::resource::{Shape, note_on_grants, profile};
use crate::snapshot::{Holder, POLICY, unnamed};
use crate::tree::{Size, as_opaque, by_key, opaque};
use crate::wording::some_of;
use crate::{Content, Document, Noise, Paired, Part, Subject, policy_document};

/// Where the text does not say which data block feeds a policy, up to this many are all shown.
const MOST_GUESSED_SOURCES: usize = 3;

/// The data blocks that will be read during apply.
#[derive(Default)]
struct Pending {
    documents: Vec<(Document, bool)>,
    by_address: FxHashMap<String, usize>,
    by_name: FxHashMap<Vec<String>, usize>,
    values_left: usize,
}

struct Reader<'a> {
    side: Side,
    claims: &'a Claims,
    pending: Pending,
    /// Something in the plan could give an unknown its value.
    makes_unknowns: bool,
}

impl Plan {
    pub fn into_paired(mut self) -> Parsed<Paired> {
        if self.is_whole && self.changes.iter().any(|change| change.drift) {
            let is_put_on_another = |change: &&Change| !profile(&change.resource_type).owners.is_empty();
            for change in self.changes.iter().filter(is_put_on_another) {
                self.claims.add_holder(&change.holder(BEFORE, self.side)?);
            }
        }
        let makes_unknowns = |change: &Change| matches!(change.action, Action::Create | Action::Replace | Action::Read);
        let mut reader = Reader {
            side: self.side,
            claims: &self.claims,
            pending: Pending::of(&self.changes, self.side),
            makes_unknowns: self.changes.iter().any(makes_unknowns),
        };
        let (mut subjects, mut skipped, mut untouched) = (std::mem::take(&mut self.fragments), 0, Vec::new());
        let happens =
            |change: &&Change| !change.is_data && (change.action != Action::Nothing || change.event().is_some());
        for change in self.changes.iter().filter(happens) {
            let holders = [change.holder(BEFORE, self.side)?, change.holder(AFTER, self.side)?];
            let holds_policy = holders.iter().any(|holder| !holder.slots.is_empty());
            let subject = reader.subject(change, holders);
            match subject {
                Some(subject) => subjects.push(subject),
                None if change.drift => {}
                None if holds_policy && !change.address.is_empty() => untouched.push(&change.address),
                None => skipped += 1,
            }
        }
        // Beside a policy that was picked out on purpose, the rest is merely not asked about.
        let gap = self.gap.filter(|gap| *gap != Gap::Truncated || subjects.is_empty());
        subjects.extend(gap.map(|gap| rest_of_the_plan(gap, self.side)));
        self.resolve_links(&mut subjects)?;
        for subject in &mut subjects {
            self.secrets.mask(&mut subject.parts);
            subject.parts.iter_mut().take(1).for_each(|part| part.assumptions.extend_from_slice(&self.assumptions));
        }
        make_unique(subjects.iter_mut().map(|subject| &mut subject.id));
        let mut notes = [self.assumptions, self.notes].concat();
        if !untouched.is_empty() {
            notes.push(format!("Changed, but not in any policy: {}.", some_of(&untouched)));
        }
        let planned = self.changes.iter().filter(happens).filter(|change| !change.drift);
        notes.extend(note_on_grants(planned.map(|change| (&*change.address, &*change.resource_type))));
        let sources =
            Sources { before: self.form.to_owned(), after: None, plan: true, sensitive: self.secrets.in_clear };
        Ok(Paired { sources, subjects, skipped, notes })
    }

    fn resolve_links(&self, subjects: &mut [Subject]) -> Parsed<()> {
        let parts = subjects.iter_mut().flat_map(|subject| &mut subject.parts);
        let mut parts = parts.filter(|part| matches!(part.content, Content::Links { .. })).peekable();
        if parts.peek().is_none() {
            return Ok(());
        }
        // Text leaves out a group's unchanged policies, so what it shows of one is never the whole.
        let is_wanted: fn(&Change) -> bool = if self.is_whole {
            |change| profile(&change.resource_type).noun == "policy" || change.resource_type.contains("iam_group")
        } else {
            |change| profile(&change.resource_type).noun == "policy"
        };
        let mut libraries =
            [Library::of(&self.snapshot(BEFORE, is_wanted)?), Library::of(&self.snapshot(AFTER, is_wanted)?)];
        parts.for_each(|part| resolve_links(part, &mut libraries));
        Ok(())
    }
}

impl Reader<'_> {
    fn subject(&mut self, change: &Change, [mut before, mut after]: [Holder; 2]) -> Option<Subject> {
        let profile = profile(&change.resource_type);
        let holds_policy = !before.slots.is_empty() || !after.slots.is_empty();
        // Destroying an "exclusive" resource ends its watch, and detaches nothing.
        if change.action == Action::Destroy && change.resource_type.ends_with("_exclusive") {
            after = before.clone();
        }
        let mut assumptions = change.assumptions.clone();
        assumptions.extend(self.drop_computed_defaults(change, &before, &mut after));
        let starts_watch = change.action == Action::Create && change.resource_type.ends_with("_exclusive");
        if starts_watch {
            assumptions
                .push("It removes whatever it does not list, and the plan does not show what that is.".to_owned());
        }
        if before.is_identity() && before.name.is_some() && after.name.is_some() && before.name != after.name {
            assumptions.push(format!("The {}'s name changes. Only its policies are compared.", before.noun));
        }
        let echoed = change.drift && self.remove_echoes(&mut before, &mut after);
        let account = after.account.clone().or(before.account.clone());
        let event = change.event();
        let is_notable = holds_policy && event.is_some() && !matches!(change.action, Action::Create | Action::Destroy);
        let mut parts = pair_slots(before, after).parts;
        for part in &mut parts {
            if part.documents().any(|document| change.respaced.binary_search(&document.root.at).is_ok()) {
                let detail = "The plan says that only whitespace changes".to_owned();
                part.ignored.push(Noise { reason: Reason::Layout, detail });
            }
            self.pending.add_to(part, change);
        }
        let mark_changes = change.sensitive[BEFORE] != change.sensitive[AFTER];
        let has_news = |part: &Part| !part.is_identical() || (part.sensitive && mark_changes) || is_masked(part);
        if parts.iter().any(has_news) {
            parts.retain(has_news);
        } else if change.is_cut && (holds_policy || profile.is_about_access()) && !change.address.is_empty() {
            parts = vec![unreadable_part("lines that are not in the paste", self.side)];
        } else {
            parts.retain(|part| {
                is_notable && !part.is_blank() && !part.documents().any(|d| as_opaque(&d.root).is_some())
            });
        }
        parts.extend(starts_watch.then(|| later_part("what it removes", self.side)));
        if let Some(line) = change.unread_line {
            parts.push(unread_lines_part(line, self.side));
        }
        if parts.is_empty() && (is_notable || echoed || (!assumptions.is_empty() && holds_policy)) {
            parts.push(documents_part(POLICY, Vec::new(), Vec::new()));
        }
        let first = parts.first_mut()?;
        first.assumptions.extend(assumptions);
        if echoed {
            let detail = "It mirrors a policy that another resource manages".to_owned();
            first.ignored.push(Noise { reason: Reason::Echo, detail });
        }
        let address = if change.address.is_empty() { POLICY } else { &change.address };
        let id = format!("{}{address}", if change.drift { "drift:" } else { "" });
        let one_sided = !matches!(profile.shape, Shape::Links(..))
            && !change.address.is_empty()
            && change.attributes.iter().any(Option::is_none);
        Some(Subject { id, event, drift: change.drift, one_sided, account, parts })
    }

    /// An attribute that was unset, and that nothing can be setting, is unknown only because the provider fills it in.
    fn drop_computed_defaults(&self, change: &Change, before: &Holder, after: &mut Holder) -> Option<String> {
        let attributes = by_key(change.attributes[AFTER].as_ref()?);
        let was_set: FxHashSet<_> =
            before.slots.iter().filter(|slot| !slot.is_empty()).map(|slot| &slot.name).collect();
        let configured: Option<FxHashSet<_>> = change.configured.as_ref().map(|set| set.iter().collect());
        let mut dropped = Vec::new();
        for slot in after.slots.iter_mut().filter(|slot| slot.owners.is_none() && !slot.is_empty()) {
            let may_be_set = configured.as_ref().map_or(self.makes_unknowns, |set| set.contains(&slot.attribute));
            let is_unknown = || {
                let value = attributes.get(&*slot.attribute).map(|value| value.items());
                matches!(value, Some([value]) if as_opaque(value).is_some_and(|o| o.kind == OpaqueKind::AfterApply))
            };
            if !may_be_set
                && profile(&change.resource_type).shape != Shape::Document
                && is_unknown()
                && !was_set.contains(&slot.name)
            {
                (slot.documents, slot.links) = (Vec::new(), Vec::new());
                dropped.push(slot.attribute.clone());
            }
        }
        let reason = match change.configured {
            Some(_) => "the configuration does not set",
            None => "nothing in the paste could give a value to",
        };
        let names = some_of(&dropped);
        (!dropped.is_empty()).then(|| {
            format!("The provider fills in {names}, which {reason}. That is taken to grant nothing and cap nothing.")
        })
    }

    /// Returns whether the copies differed.
    fn remove_echoes(&self, before: &mut Holder, after: &mut Holder) -> bool {
        let differs = |old: &Holder, new: &Holder| {
            pair_slots(old.clone(), new.clone()).parts.iter().filter(|part| !part.is_identical()).count()
        };
        let differing = differs(before, after);
        let removed = [self.claims.remove_echoes(before), self.claims.remove_echoes(after)];
        removed.contains(&true) && differs(before, after) < differing
    }
}

/// Plan text prints a sensitive value only when something about it changes.
fn is_masked(part: &Part) -> bool {
    part.documents().any(|document| as_opaque(&document.root).is_some_and(|o| o.kind == OpaqueKind::Sensitive))
}

/// A part that cannot be judged, since its two sides are different unknowns.
fn unreadable_part(name: &str, side: Side) -> Part {
    let lost = |moment: &str| vec![unnamed(opaque(OpaqueKind::Cut, format!("{name}, {moment}"), 0), side)];
    documents_part(name, lost("before"), lost("after"))
}

/// A part whose change only a later run will show.
fn later_part(name: &str, side: Side) -> Part {
    documents_part(name, Vec::new(), vec![unnamed(opaque(OpaqueKind::AfterApply, name, 0), side)])
}

fn rest_of_the_plan(gap: Gap, side: Side) -> Subject {
    let part = if gap == Gap::Deferred { later_part } else { unreadable_part };
    let mut part = part("resources that are not shown", side);
    let why = match gap {
        Gap::Failed => "Planning ended in an error, so the plan does not list every change.",
        Gap::Deferred => "The plan defers some changes to a later run.",
        Gap::Truncated => "The plan's summary counts more resources than the paste shows.",
    };
    part.assumptions.push(why.to_owned());
    let id = "the rest of the plan".to_owned();
    Subject { id, event: None, drift: false, one_sided: false, account: None, parts: vec![part] }
}

pub(super) fn unread_lines_part(line: usize, side: Side) -> Part {
    let mut part = unreadable_part("lines that could not be read", side);
    part.assumptions.push(format!(
        "Line {line} does not fit the lines around it: the paste may have been cut, wrapped or edited there."
    ));
    part
}

impl Pending {
    fn of(changes: &[Change], side: Side) -> Self {
        let mut pending = Self { values_left: crate::MAX_ATTACHED_VALUES, ..Self::default() };
        for change in changes.iter().filter(|change| change.action == Action::Read) {
            if let (Some(attributes), policy_document::TYPE) = (&change.attributes[AFTER], &*change.resource_type) {
                let root = policy_document::build(attributes);
                let document = Document { name: Some(change.address.as_str().into()), ..unnamed(root, side) };
                pending.by_address.insert(steps(&change.address).join("."), pending.documents.len());
                pending.by_name.insert(module_and_name(&change.address, 3), pending.documents.len());
                pending.documents.push((document, !change.sensitive[AFTER].is_empty()));
            }
        }
        pending
    }

    fn add_to(&mut self, part: &mut Part, change: &Change) {
        let is_late = |document: &Document| as_opaque(&document.root).is_some_and(|o| o.kind == OpaqueKind::AfterApply);
        if self.documents.is_empty() || !part.documents().any(is_late) {
            return;
        }
        let places: Vec<usize> = match self.by_name.get(&module_and_name(&change.address, 2)) {
            _ if change.configured.is_some() => {
                change.sources.iter().filter_map(|a| self.by_address.get(a)).copied().collect()
            }
            Some(&place) => vec![place],
            None if self.documents.len() <= MOST_GUESSED_SOURCES => (0..self.documents.len()).collect(),
            None => Vec::new(),
        };
        for (document, sensitive) in places.into_iter().map(|place| &self.documents[place]) {
            let Some(left) = self.values_left.checked_sub(Size::of(&document.root).values) else {
                self.values_left = 0;
                self.documents.clear();
                return;
            };
            self.values_left = left;
            part.pending.push(document.clone());
            part.sensitive |= sensitive;
        }
    }
}

/// An address without the steps that give its type. `own_steps` counts those and the name.
fn module_and_name(address: &str, own_steps: usize) -> Vec<String> {
    let mut steps = steps(address);
    let name = steps.pop();
    steps.truncate((steps.len() + 1).saturating_sub(own_steps));
    steps.extend(name);
    steps
}
