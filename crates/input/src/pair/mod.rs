//! Pairs two snapshots into subjects and parts.

mod holders;
mod links;
mod lone;
mod parts;
mod redefined;
mod wholes;

use policy_diff_report::Sources;
use rustc_hash::FxHashSet;

pub use links::{Library, resolve_links};
pub use lone::lone_document;
pub use parts::{documents_part, make_unique, pair_slots};
pub use wholes::{Claims, gather};

use crate::fault::{Parsed, fault};
use crate::snapshot::{Family, Holder, POLICY, SlotKind, Snapshot};
use crate::wording::some_of;
use crate::{Paired, Part, Subject};
use holders::{Match, match_holders};

/// In a longer list, subjects whose text is the same on both sides are only counted.
const MOST_SUBJECTS_LISTED_UNCHANGED: usize = 200;

pub fn pair(mut before: Snapshot, mut after: Snapshot) -> Parsed<Paired> {
    let same_family = before.family == after.family;
    if same_family {
        redefined::mark_redefined(&before, &mut after);
    }
    let mut notes = std::mem::take(&mut before.notes);
    notes.extend(after.notes.iter().filter(|note| !notes.contains(note)).cloned().collect::<Vec<_>>());
    let mut libraries = [Library::of(&before), Library::of(&after)];
    // Between two of a kind, what only one side has was added or removed.
    let are_whole = before.family == Family::Bare || (before.lists_everything && after.lists_everything);
    if !(same_family && (are_whole || before.form == after.form)) {
        narrow_to_lone_document(&mut before, &mut after);
    }
    let mut assumptions = [&before.assumptions[..], &after.assumptions[..]].concat();
    assumptions.dedup();
    before.secrets.absorb(std::mem::take(&mut after.secrets));

    let (mut subjects, mut not_shown) = (Vec::new(), Vec::new());
    for found in matches(&mut before, &mut after) {
        if let (Some(holder), None) | (None, Some(holder)) = (&found.before, &found.after)
            && holder.is_borrowed
        {
            continue;
        }
        let hidden =
            [(&found.before, &before), (&found.after, &after)].map(|(h, all)| h.is_none() && !all.lists_everything);
        if hidden.contains(&true) {
            not_shown.extend(found.before.or(found.after).map(|holder| holder.id));
            continue;
        }
        let Some(mut subject) = subject(found, same_family, &mut not_shown) else { continue };
        for part in &mut subject.parts {
            if !same_family {
                links::match_references_to_arns(part, &libraries);
            }
            resolve_links(part, &mut libraries);
            part.assumptions.extend_from_slice(&assumptions);
        }
        before.secrets.mask(&mut subject.parts);
        subjects.push(subject);
    }
    if subjects.is_empty() {
        let message =
            format!("The two sides ({} and {}) have no policy in common to compare.", before.form, after.form);
        return Err(fault(0, message).suggest("Give the same role, resource or document on both sides."));
    }
    if !not_shown.is_empty() {
        notes.push(format!("Not compared, because only one side's form shows it: {}.", some_of(&not_shown)));
    }
    leave_out_unchanged(&mut subjects, &mut notes);
    make_unique(subjects.iter_mut().map(|subject| &mut subject.id));
    let (before_form, after_form) = (before.form.to_owned(), Some(after.form.to_owned()));
    let sources = Sources { before: before_form, after: after_form, plan: false, sensitive: before.secrets.in_clear };
    Ok(Paired { sources, subjects, skipped: before.skipped.max(after.skipped), notes })
}

fn narrow_to_lone_document(before: &mut Snapshot, after: &mut Snapshot) {
    let is_lone = |snapshot: &Snapshot| lone_document(snapshot).is_some();
    let (lone, other) = match (is_lone(before), is_lone(after)) {
        (true, false) => (before, after),
        (false, true) => (after, before),
        _ => return,
    };
    // A role without inline policies, against one of them, has gained or lost it.
    let slot = &lone.holders[0].slots[0];
    let lacks_it = |holder: &Holder| holder.slot(&slot.name).is_some_and(|twin| twin.is_empty());
    let hides_it = |holder: &Holder| holder.partial && slot.name != POLICY && holder.slot(&slot.name).is_none();
    if let [holder] = &other.holders[..]
        && (lacks_it(holder) || hides_it(holder))
    {
        lone.holders[0].partial = true;
    } else {
        lone::narrow_to_counterpart(other, lone);
    }
}

/// One thing on each side pairs whatever it is called.
fn matches(before: &mut Snapshot, after: &mut Snapshot) -> Vec<Match> {
    let (mut olds, mut news) = (std::mem::take(&mut before.holders), std::mem::take(&mut after.holders));
    add_veiled_twins(&mut olds, &mut before.background, &news);
    add_veiled_twins(&mut news, &mut after.background, &olds);
    let ([old], [new]) = (&mut olds[..], &mut news[..]) else { return match_holders(olds, news) };
    if let ([old_slot], [new_slot]) = (&mut old.slots[..], &mut new.slots[..])
        && let (SlotKind::Documents(_), SlotKind::Documents(_)) = (old_slot.kind, new_slot.kind)
    {
        let (named, other) = if old_slot.name == POLICY { (new_slot, old_slot) } else { (old_slot, new_slot) };
        other.name.clone_from(&named.name);
    }
    vec![Match { before: olds.pop(), after: news.pop(), by_content: false }]
}

/// A resource that shows no policy may still hold, in an unknown, the one that it shows on the other side.
fn add_veiled_twins(holders: &mut Vec<Holder>, background: &mut Vec<Holder>, others: &[Holder]) {
    if !background.is_empty() {
        let ids: FxHashSet<_> = others.iter().map(|holder| &holder.id).collect();
        holders.extend(background.extract_if(.., |holder| holder.slots.is_empty() && ids.contains(&holder.id)));
    }
}

fn subject(found: Match, same_family: bool, not_shown: &mut Vec<String>) -> Option<Subject> {
    let one_sided = found.before.is_none() || found.after.is_none();
    let event = if found.before.is_none() { "added" } else { "removed" };
    let [mut old, mut new] = [found.before, found.after].map(Option::unwrap_or_default);
    let id = if new.id.is_empty() || (new.id == POLICY && !one_sided) { old.id.clone() } else { new.id.clone() };
    let mut assumptions = Vec::new();
    if !same_family || one_sided {
        for holder in [&mut old, &mut new] {
            if !std::mem::take(&mut holder.conditions).is_empty() {
                assumptions.push(format!("{} is made only under a condition, which is taken to hold.", holder.id));
            }
        }
    }
    if !same_family && !one_sided {
        old.slots.iter_mut().chain(&mut new.slots).for_each(|slot| slot.owners = None);
    }
    if found.by_content {
        assumptions
            .push(format!("{} is taken to be {} under another name, as their content is alike.", new.id, old.id));
    } else if old.is_identity() && old.name.is_some() && new.name.is_some() && old.name != new.name && same_family {
        assumptions.push(format!("The {}'s name differs between the sides. Only its policies are compared.", old.noun));
    }
    let account = match (&old.account, &new.account) {
        (Some(old), Some(new)) if old != new => None,
        (old, new) => old.clone().or(new.clone()),
    };
    let paired = pair_slots(old, new);
    let left_out: Vec<_> = paired.not_shown.iter().map(|name| format!("the {name} of {id}")).collect();
    if !left_out.is_empty() {
        assumptions.push(format!("Only one side shows {}, which the verdict leaves out.", some_of(&left_out)));
    }
    not_shown.extend(left_out);
    let mut parts = paired.parts;
    if parts.iter().all(Part::is_blank) {
        parts.truncate(usize::from(paired.not_shown.is_empty()));
    } else {
        parts.retain(|part| !part.is_blank());
    }
    parts.first_mut()?.assumptions.extend(assumptions);
    let event = (one_sided && id != POLICY).then(|| event.to_owned());
    Some(Subject { id, event, drift: false, one_sided, account, parts })
}

fn leave_out_unchanged(subjects: &mut Vec<Subject>, notes: &mut Vec<String>) {
    let count = subjects.len();
    if count > MOST_SUBJECTS_LISTED_UNCHANGED {
        subjects.retain(|subject| !subject.parts.iter().all(Part::is_identical));
        if subjects.len() < count {
            notes.push(format!(
                "{} of {count} subjects are identical on both sides, and are not listed.",
                count - subjects.len()
            ));
        }
    }
}

impl Snapshot {
    /// For forms that list resources one by one.
    pub fn of_resources(form: &'static str, family: Family, resources: Vec<Holder>) -> Self {
        let (mut background, mut holders): (Vec<_>, Vec<_>) = resources.into_iter().partition(|h| h.slots.is_empty());
        let skipped = background.len();
        background.retain(|holder| !holder.veils.is_empty());
        if family == Family::State {
            let mut claims = Claims::default();
            holders.iter().for_each(|holder| claims.add_holder(holder));
            holders.retain_mut(|holder| {
                !claims.remove_echoes(holder)
                    || holder.is_identity()
                    || holder.slots.iter().any(|slot| !slot.is_empty())
            });
        }
        gather(&mut holders);
        Self { lists_everything: true, skipped, background, ..Self::new(form, family, holders) }
    }
}
