//! Cases where deploying a change may leave AWS in a state other than its after side.

use policy_diff_inventory::{Attached, AttachedTo, Exclusive, Provenance, Resource, Section};
use policy_diff_report::{Cause, PerSide, Side};
use rustc_hash::{FxHashMap, FxHashSet};

use super::placement::{AwsName, ItemKey, Placement};
use super::remarks::{Remark, RemarkKind};
use super::sides::Sides;
use super::targets::{Naming, TargetId, Targets};

/// Groups the placements that are one thing in AWS, in the order of the input.
pub fn by_aws_name<'p, 'a>(placements: &'p [Placement<'a>]) -> Vec<PerSide<Vec<&'p Placement<'a>>>> {
    let (mut groups, mut places) = (Vec::<PerSide<Vec<_>>>::new(), FxHashMap::<AwsName, usize>::default());
    for placement in placements.iter().filter(|each| each.is_unique_in_aws()) {
        let place = *places.entry(placement.aws_name()).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), PerSide::default);
        groups[place][placement.side].push(placement);
    }
    groups
}

fn declarer<'a>(targets: &Targets<'a>, placement: &Placement) -> Option<&'a Resource> {
    targets.resource(placement.declared_by, placement.side)
}

/// Flags different documents under one name. AWS keeps one of them, and the input does not say which.
pub fn collisions(placements: &[Placement]) -> Vec<Remark> {
    let collide = |rivals: &Vec<&Placement>| {
        rivals.iter().any(|each| {
            // If neither guard implies the other, the two are most likely alternatives.
            let (own, first) = (&each.guard, &rivals[0].guard);
            let are_alternatives = !own.implies(first) && !first.implies(own);
            matches!(each.item, ItemKey::Document(_))
                && each.attachment.policy != rivals[0].attachment.policy
                && !are_alternatives
        })
    };
    let is_kept = |each: &Placement, others: &[&Placement]| {
        others.iter().any(|other| {
            other.compared_in == each.compared_in
                && other.attachment.policy == each.attachment.policy
                && other.guard == each.guard
        })
    };
    let doubt = |sides: PerSide<Vec<&Placement>>| {
        let mut all = [&sides.after, &sides.before].into_iter().flatten();
        let changed = all.find(|each| !is_kept(each, &sides[each.side.other()]))?;
        let why =
            "Two different documents are written under one name. AWS keeps the last, and removing either removes both.";
        Some(changed.remark(RemarkKind::unknown("which policy is kept", Cause::Reference, why)))
    };
    by_aws_name(placements).into_iter().filter(|sides| sides.iter().any(collide)).filter_map(doubt).collect()
}

/// Flags an attachment that deleting a resource removes from AWS, though another resource or a replacement declares it.
pub fn shared_removals(sides: Sides, targets: &Targets, placements: &[Placement]) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for PerSide { before, after } in by_aws_name(if sides.will_be_deployed() { placements } else { &[] }) {
        let declarers = |side: &[&Placement]| side.iter().map(|each| each.declared_by).collect::<FxHashSet<_>>();
        let (earlier, later) = (declarers(&before), declarers(&after));
        let is_deleted = |old: &&&Placement| {
            old.attachment.to != AttachedTo::Itself
                && declarer(targets, old).is_some_and(|resource| {
                    let goes = !later.contains(&old.declared_by) || sides.destroys_last(resource);
                    goes && resource.exclusive.is_none() && !sides.leaves_behind(resource)
                })
        };
        // CloudFormation always deletes last. Terraform may create a new resource afterwards, which has its own
        // warning.
        let is_undone = |new: &&&Placement| sides.are_both(Provenance::Template) || earlier.contains(&new.declared_by);
        let Some((old, kept)) = before.iter().find(is_deleted).zip(after.iter().find(is_undone)) else { continue };
        let Some((from, to)) = declarer(targets, old).zip(declarer(targets, kept)) else { continue };
        remarks.push(kept.remark(RemarkKind::removal_takes_both(from, to)));
        let why = format!("Deleting {} removes a policy that is still declared, and that may deny.", from.address);
        let doubt = RemarkKind::unknown("whether a policy stays", Cause::Reference, &why);
        remarks.extend(kept.may_deny(targets).then(|| kept.remark(doubt)));
    }
    remarks
}

/// Flags possible Denies that a role's own list, or an `_exclusive` resource, would remove for not naming them.
pub fn unlisted_denies<'a>(sides: Sides<'a>, targets: &mut Targets<'a>, placements: &[Placement<'a>]) -> Vec<Remark> {
    if !sides.will_be_applied() {
        return Vec::new();
    }
    let mut watches: FxHashMap<(Side, TargetId, &Section), FxHashSet<_>> = FxHashMap::default();
    for (by, side) in (0..targets.pairs.len()).flat_map(|by| Side::BOTH.map(|side| (by, side))) {
        if let Some(Exclusive { target: AttachedTo::Other { noun, name, .. }, section, listed }) =
            targets.resource(by, side).and_then(|resource| resource.exclusive.as_ref())
        {
            let target = targets.resolve(Naming { side, by, noun, name });
            watches.insert((side, target, section), listed.iter().collect());
        }
    }
    let declared: FxHashSet<_> = placements.iter().map(|each| (each.side, each.declared_by, each.aws_name())).collect();
    let is_unlisted = |each: &&Placement<'a>| {
        let section = &each.attachment.section;
        let name = match &each.attachment.policy {
            Attached::Managed(name) => Some(name),
            _ => each.attachment.document().and_then(|document| document.name.as_ref()),
        };
        let keeps_own_list = targets
            .resource(each.target, each.side)
            .is_some_and(|target| target.kind.is_identity() && target.managed_sections.contains(section));
        let watch = watches.get(&(each.side, each.target, section));
        (keeps_own_list && !declared.contains(&(each.side, each.target, each.aws_name())))
            || watch.is_some_and(|listed| name.is_none_or(|name| !listed.contains(name)))
    };
    let (old, new): (Vec<_>, Vec<_>) =
        placements.iter().filter(is_unlisted).partition(|each| each.side == Side::Before);
    let old: FxHashSet<_> = old.into_iter().map(Placement::aws_name).collect();
    let why = "A list elsewhere removes all that it does not name, and it does not name a policy that may deny.";
    let at_risk = new.into_iter().filter(|new| !old.contains(&new.aws_name()) && new.may_deny(targets));
    at_risk.map(|new| new.remark(RemarkKind::unknown("whether a policy stays", Cause::Reference, why))).collect()
}
