//! Changes that bear on access but are not policies: a resource's unmodelled values, its conditions, its name or place.

use policy_diff_inventory::types::is_credential;
use policy_diff_inventory::{Argument, Attached, Provenance, Resource, ResourceKind, Sameness, Section, UNSEEN_IMPORT};
use policy_diff_report::{Cause, PerSide};
use policy_diff_source::{Node, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sides::{ResourcePair, Sides};
use crate::changeset::{Content, PairedPart, Unjudged};

const UNOPENED: &str = "What the module, stack or macro makes of these values is not in the input.";
const CONDITIONAL: &str = "The condition under which it exists, or what it is repeated for, has changed.";
const ELSEWHERE: &str =
    "What names it, or decides its account or region, has changed, so its policies may now be another's.";

/// The unmodelled values that differ.
pub fn changed(pair: &ResourcePair) -> Option<PairedPart> {
    let all = pair.sides.map(|resource| {
        let settings = resource.filter(|_| pair.sides.after.is_some()).into_iter().flat_map(|own| &own.settings);
        resource.into_iter().flat_map(|own| &own.arguments).chain(settings).collect::<Vec<_>>()
    });
    // Digests, since the order of an object's members is no change.
    let key = |argument: &Argument| (argument.path.clone(), argument.value.digest());
    let differing = PerSide::from_fn(|side| {
        let others: FxHashSet<_> = if all[side].is_empty() {
            FxHashSet::default()
        } else {
            all[side.other()].iter().copied().map(key).collect()
        };
        all[side].iter().copied().filter(|argument| !others.contains(&key(argument))).cloned().collect::<Vec<_>>()
    });
    let (name, why) = if pair.latest()?.kind == ResourceKind::Call {
        ("arguments", Unjudged::Because(UNOPENED))
    } else if pair.sides.after.is_none() && is_credential(pair.latest()?.kind.noun()) {
        ("attributes", Unjudged::Revoked)
    } else {
        ("attributes", Unjudged::Unmodelled)
    };
    part(name, differing, why)
}

/// Parts for changes to whether the resource exists, and to which thing in AWS it is.
pub fn changed_identity(sides: Sides, pair: &ResourcePair) -> impl Iterator<Item = PairedPart> {
    let both = pair.both();
    // Renaming a function or an instance does not change what its role may do.
    let matters = |both: &PerSide<&Resource>| {
        both.iter().any(|own| own.is_about_access() || !own.bears_on_access())
            || both.before.scope.provider != both.after.scope.provider
    };
    let place = both
        .filter(|both| pair.sameness == Sameness::Unsure && matters(both))
        .and_then(|both| changed_place(sides, both));
    let conditions = if sides.are_alike() {
        both.and_then(|both| changed_conditions(sides, both))
    } else {
        unsettled_conditions(pair)
    };
    conditions.into_iter().chain(place)
}

/// When the sides have different forms, the other side cannot say whether the same condition holds.
fn unsettled_conditions(pair: &ResourcePair) -> Option<PairedPart> {
    let conditional = pair.sides.into_iter().flatten().find(|resource| !resource.guard.is_always())?;
    let why =
        format!("{} is made only under a condition, and the other side does not say if it holds.", conditional.address);
    Some(PairedPart::new("whether it exists", Content::Gap(Cause::Reference, why)))
}

/// Policies carry their own guards, so a changed condition is reported only for unmodelled values, for repetition, and
/// for what stays in AWS.
fn changed_conditions(sides: Sides, resources @ PerSide { before, after }: PerSide<&Resource>) -> Option<PairedPart> {
    let (comes, goes) = (!after.guard.implies(&before.guard), !before.guard.implies(&after.guard));
    let is_unjudged = (comes && after.has_unmodelled_values())
        || (goes && (!before.arguments.is_empty() || (sides.leaves_behind(before) && before.is_about_access())));
    let is_repeated = resources.iter().all(|own| !own.repeated_over.is_empty() && own.is_about_access());
    let conditions = |own: &Resource| {
        let guard = (is_unjudged && !own.guard.is_always()).then(|| ("condition", own.guard.at(own.guard.span())));
        let collections = own.repeated_over.iter().filter(|_| is_repeated);
        guard.into_iter().chain(collections.map(|each| ("for each of", each.clone()))).collect()
    };
    part("whether it exists", differing(resources.map(conditions)), Unjudged::Because(CONDITIONAL))
}

/// The locators that differ. One that only one side has counts in source and templates, but not in a tool's output,
/// where it may just be newly printed.
pub fn changed_locators(sides: Sides, resources: PerSide<&Resource>) -> PerSide<Vec<Argument>> {
    let are_written = sides.are_both(Provenance::Source) || sides.are_both(Provenance::Template);
    PerSide::from_fn(|side| {
        let others: FxHashMap<_, _> =
            resources[side.other()].locators.iter().map(|other| (&other.path, &other.value)).collect();
        let differs = |own: &&Argument| match others.get(&own.path) {
            Some(other) => **other != own.value && (sides.are_alike() || (other.is_known() && own.value.is_known())),
            None => are_written,
        };
        resources[side].locators.iter().filter(differs).cloned().collect()
    })
}

fn changed_place(sides: Sides, resources: PerSide<&Resource>) -> Option<PairedPart> {
    let place = |Resource { name, scope, span, .. }: &Resource| {
        let provider = scope.provider.as_ref().map(|provider| provider.at(*span));
        let values = [("name", name.clone()), ("provider", provider), ("region", scope.region.clone())];
        values.into_iter().filter_map(|(path, value)| Some((path, value?))).collect()
    };
    let mut changed = changed_locators(sides, resources);
    if changed.iter().all(Vec::is_empty) {
        changed = differing(resources.map(place));
    }
    part("which it is", changed, Unjudged::Because(ELSEWHERE))
}

/// The named values that the other side lacks.
fn differing(values: PerSide<Vec<(&str, Node)>>) -> PerSide<Vec<Argument>> {
    PerSide::from_fn(|side| {
        let own = values[side].iter().filter(|value| !values[side.other()].contains(value));
        own.map(|(path, value)| Argument { path: Text::from(*path), value: value.clone(), is_sensitive: false })
            .collect()
    })
}

/// Newly setting a role's own list of policies removes whatever it does not name. `is_shared` says whether other
/// resources add to a section.
pub fn new_takeover(sides: Sides, pair: &ResourcePair, is_shared: impl Fn(&Section) -> bool) -> Option<PairedPart> {
    let both = pair.both().filter(|both| sides.are_both(Provenance::Source) && both.after.kind.is_identity())?;
    let lists_nothing = |section: &Section| {
        let mut listed = both.after.attachments.iter().filter(|attachment| attachment.section == *section);
        listed.all(|attachment| attachment.policy == Attached::EmptyBlock)
    };
    let mut new = both.after.managed_sections.iter().filter(|section| !both.before.managed_sections.contains(section));
    let section = new.find(|section| lists_nothing(section) || is_shared(section))?;
    let why = format!(
        "The role now lists its own {}, so Terraform removes all others, which may hold a Deny.",
        section.name()
    );
    Some(PairedPart::new("what it removes", Content::Gap(Cause::MissingDocument, why)))
}

/// A part for a newly imported resource. Importing one that was already declared does nothing.
pub fn new_import(sides: Sides, pair: &ResourcePair) -> Option<PairedPart> {
    pair.sides
        .after
        .filter(|new| new.is_imported && new.bears_on_access() && pair.sides.before.is_none() && sides.are_alike())?;
    Some(PairedPart::new("what it had", Content::Gap(Cause::MissingDocument, UNSEEN_IMPORT.to_owned())))
}

fn part(name: &str, arguments: PerSide<Vec<Argument>>, why: Unjudged) -> Option<PairedPart> {
    let is_marked = arguments.iter().flatten().any(|argument| argument.is_sensitive);
    let differs = arguments.iter().any(|side| !side.is_empty());
    differs.then(|| PairedPart { is_marked, ..PairedPart::new(name, Content::Arguments(arguments, why)) })
}
