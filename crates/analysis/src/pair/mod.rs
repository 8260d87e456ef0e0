//! Pairs two inventories into a [`Changeset`]. A plan, a state, source and an account's details all take this road.
//!
//! 1. `resources` decides which resource of one side is which of the other.
//! 2. `targets` numbers what attachments name, alike on both sides.
//! 3. `placing` lists each attachment on its target, less what is a copy, stays in AWS or cannot be compared.
//!    `hazards` says where applying the change may leave something else.
//! 4. `pools` groups those into what is judged together, and `parts` gives each pool its documents.
//! 5. `drafts` gathers the parts by subject, and `listing` decides which subjects the report shows.
//! 6. `identities` gathers the same attachments by role and user, with `organisation` for the caps above them.

mod arguments;
mod defaults;
mod drafts;
mod hazards;
mod identities;
mod links;
mod listing;
mod lone;
mod mirrors;
mod organisation;
mod parts;
mod placement;
mod placing;
mod pools;
mod public_access;
mod remarks;
mod resources;
mod rivals;
mod sides;
mod targets;
mod units;

use policy_diff_inventory::{Gap, Inventory, Listing, Plan};
use policy_diff_report::{PerSide, Sources};
use policy_diff_source::wording::some_of;
use policy_diff_source::{Diagnostic, Parsed, Span};

use crate::changeset::{Changeset, PairedPart, PairedSubject};
use crate::directory::Directory;
use drafts::without_repeats;
use listing::Listed;
use remarks::gap_part;
use sides::{Occasion, Sides};
pub use units::{pair_diff, pair_survey};

/// In a longer list, subjects whose text is the same on both sides are only counted.
const MOST_SUBJECTS_LISTED_UNCHANGED: usize = 200;

/// `start` is the span for an error that is about both inputs.
pub fn pair_sides(inventories: PerSide<Inventory>, start: Span, account: Option<&str>) -> Parsed<Changeset> {
    let mut changeset = pair_whole(inventories, start, account)?;
    leave_out_unchanged(&mut changeset.subjects, &mut changeset.notes);
    Ok(changeset)
}

/// Like [`pair_sides`], but keeps every unchanged subject.
fn pair_whole(mut inventories: PerSide<Inventory>, start: Span, account: Option<&str>) -> Parsed<Changeset> {
    lone::narrow_to_lone_document(&mut inventories);
    let mut listed = subjects(&inventories, Occasion::Compared, account);
    let relation = Sides { inventories: inventories.as_ref(), occasion: Occasion::Compared, account }.relation();
    let PerSide { before, after } = inventories;
    let lists_all = |side: &Inventory| side.listing == Listing::Whole;
    if listed.subjects.is_empty() && !(lists_all(&before) && lists_all(&after) && listed.not_compared.is_empty()) {
        let message =
            format!("The two sides ({} and {}) have no policy in common to compare.", before.form, after.form);
        return Err(Diagnostic::at(start, message).suggest("Give the same role, resource or document on both sides."));
    }
    let mut notes = without_repeats([before.notes, after.notes].concat());
    if !listed.not_compared.is_empty() {
        notes.push(format!("Not compared, because only one side's form shows it: {}.", some_of(&listed.not_compared)));
    }
    let assumptions = without_repeats([before.assumptions, after.assumptions].concat());
    let parts = listed.subjects.iter_mut().flat_map(|subject| &mut subject.parts);
    for part in parts {
        part.assumptions.extend_from_slice(&assumptions);
        part.step_to_rest = before.next_step.or(after.next_step);
    }
    listed.subjects.extend(without_repeats([before.gaps, after.gaps].concat()).into_iter().map(rest_of_the_input));
    let mut secrets = before.secrets;
    secrets.absorb(after.secrets);
    let sources = Sources {
        before: before.form.into(),
        after: Some(after.form.into()),
        plan: false,
        sensitive: secrets.in_clear(),
    };
    Ok(Changeset {
        sources,
        subjects: listed.subjects,
        directories: vec![listed.directory],
        skipped: listed.skipped,
        notes,
        secrets,
        is_of_trees: false,
        relation,
    })
}

pub fn pair_plan(plan: Plan, account: Option<&str>) -> Changeset {
    let listed = subjects(&plan.planned, Occasion::Planned(&plan.events), account);
    let drifted =
        plan.drift.iter().flat_map(|drift| subjects(drift, Occasion::Drifted(&plan.drift_events), account).subjects);
    let mut subjects: Vec<_> = listed.subjects.into_iter().chain(drifted).collect();
    let relation =
        Sides { inventories: plan.planned.as_ref(), occasion: Occasion::Planned(&plan.events), account }.relation();
    let Inventory { form, gaps, notes, assumptions, secrets, .. } = plan.planned.after;
    // If the paste has subjects, it was cut on purpose, so truncation is no gap.
    let is_asked_about = subjects.is_empty();
    subjects.extend(gaps.into_iter().filter(|gap| *gap != Gap::Truncated || is_asked_about).map(rest_of_the_input));
    let first_parts = subjects.iter_mut().filter_map(|subject| subject.parts.first_mut());
    first_parts.for_each(|part| part.assumptions.extend_from_slice(&assumptions));
    let mut notes = [assumptions, notes].concat();
    if !listed.untouched.is_empty() {
        notes.push(format!("Changed, but not in any policy: {}.", some_of(&listed.untouched)));
    }
    let sources = Sources { before: form.into(), after: None, plan: true, sensitive: secrets.in_clear() };
    let directories = vec![listed.directory];
    Changeset { sources, subjects, directories, skipped: listed.skipped, notes, secrets, is_of_trees: false, relation }
}

fn subjects(inventories: &PerSide<Inventory>, occasion: Occasion, account: Option<&str>) -> Listed {
    let sides = Sides { inventories: inventories.as_ref(), occasion, account };
    let pairs = resources::pair(sides);
    let mut targets = targets::Targets::new(sides, &pairs);
    let mut placed = placing::place(sides, &mut targets);
    let directory = match occasion {
        Occasion::Drifted(_) => Directory::default(),
        Occasion::Compared | Occasion::Planned(_) => identities::directory(sides, &mut targets, &placed),
    };
    let parts = parts::of_pools(sides, &targets, &placed.compared, &mut placed.remarks);
    Listed { directory, ..listing::list(sides, drafts::gather(sides, &targets, parts, placed.remarks)) }
}

fn rest_of_the_input(gap: Gap) -> PairedSubject {
    let id = if gap == Gap::Paged { "the rest of the list" } else { "the rest of the plan" }.to_owned();
    PairedSubject::new(id, vec![gap_part(gap)])
}

fn leave_out_unchanged(subjects: &mut Vec<PairedSubject>, notes: &mut Vec<String>) {
    let count = subjects.len();
    if count > MOST_SUBJECTS_LISTED_UNCHANGED {
        subjects.retain(|subject| !subject.parts.iter().all(PairedPart::is_identical));
        if subjects.len() < count {
            notes.push(format!(
                "{} of {count} subjects are identical on both sides, and are not listed.",
                count - subjects.len()
            ));
        }
    }
}
