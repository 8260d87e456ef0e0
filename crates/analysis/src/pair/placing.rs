//! Lists each attachment on its target, and takes out those that are no change or cannot be compared.

use policy_diff_inventory::{Attached, AttachedTo, Gap, Listing, Provenance, Resource, Section};
use policy_diff_report::{Cause, PerSide, Reason, Side};
use policy_diff_source::{Guard, Node, Origin};
use rustc_hash::{FxHashMap, FxHashSet};

use super::placement::{AwsName, ItemKey, Placement};
use super::remarks::{Remark, RemarkKind};
use super::sides::{Bond, Sides};
use super::targets::{Naming, Targets};
use super::{hazards, mirrors, rivals};

struct Placer<'a, 't> {
    sides: Sides<'a>,
    targets: &'t Targets<'a>,
    placements: Vec<Placement<'a>>,
    remarks: Vec<Remark>,
}

pub struct Placed<'a> {
    pub compared: Vec<Placement<'a>>,
    /// Placements of the before side that the tool stops managing, but that stay in AWS.
    pub staying: Vec<Placement<'a>>,
    /// Placements that the other side's form does not show.
    pub one_sided: Vec<Placement<'a>>,
    pub remarks: Vec<Remark>,
}

pub fn place<'a>(sides: Sides<'a>, targets: &mut Targets<'a>) -> Placed<'a> {
    let (mut placements, mut remarks) = (Vec::new(), Vec::new());
    for index in 0..targets.pairs.len() {
        let mut own = placements_of(index, targets);
        settle_unclear_targets(sides, targets, &mut own, &mut remarks);
        placements.append(&mut own);
    }
    remarks.extend(rivals::remedies(sides, targets, &placements));
    remarks.extend(mirrors::remove(sides, &mut placements));
    remarks.extend(hazards::unlisted_denies(sides, targets, &placements));
    let mut placer = Placer { sides, targets, placements, remarks };
    let one_sided = placer.leave_out_what_one_side_does_not_show();
    let staying = placer.leave_out_what_stays();
    placer.remarks.extend(hazards::shared_removals(sides, targets, &placer.placements));
    placer.follow_to_new_resources();
    placer.remarks.extend(hazards::collisions(&placer.placements));
    Placed { compared: placer.placements, staying, one_sided, remarks: placer.remarks }
}

fn placements_of<'a>(index: usize, targets: &mut Targets<'a>) -> Vec<Placement<'a>> {
    let mut placements = Vec::new();
    for side in Side::BOTH {
        let Some(resource) = targets.resource(index, side) else { continue };
        for attachment in &resource.attachments {
            let mut resolve = |noun, name| targets.resolve(Naming { side, by: index, noun, name });
            let item = match &attachment.policy {
                Attached::Inline(document) => {
                    ItemKey::Document(document.name.as_ref().filter(|_| attachment.section != Section::Policy))
                }
                Attached::Managed(name) => ItemKey::Link(resolve("policy", name)),
                Attached::Group(name) => ItemKey::Link(resolve("group", name)),
                Attached::Role(noun, name) => ItemKey::Link(resolve(noun, name)),
                Attached::EmptyBlock => ItemKey::EmptyBlock,
            };
            let guard = resource.guard.and(&attachment.guard);
            let on = match &attachment.to {
                AttachedTo::Itself => vec![(guard, index)],
                AttachedTo::Other { noun, name, .. } => {
                    targets.resolve_each(Naming { side, by: index, noun, name }, guard)
                }
            };
            // If a look-up fails, a document's statements are settled one by one. A link is settled whole, to allow
            // least.
            let settled = |guard: Guard| match attachment.document() {
                Some(_) => guard,
                None => guard.on_failure(attachment.role.is_cap()),
            };
            let placed = |(guard, target)| Placement {
                attachment,
                side,
                declared_by: index,
                compared_in: index,
                target,
                item,
                guard: settled(guard),
            };
            placements.extend(on.into_iter().map(placed));
        }
    }
    placements
}

/// If one side does not say what a resource's policy is put on, compares the policy on the resource itself.
fn settle_unclear_targets(sides: Sides, targets: &Targets, own: &mut [Placement], remarks: &mut Vec<Remark>) {
    let Some(index) = own.first().map(|first| first.declared_by).filter(|&index| targets.pairs[index].both().is_some())
    else {
        return;
    };
    let on_side: FxHashSet<_> = own.iter().map(|placement| (placement.side, placement.target)).collect();
    let mut one_sided: Vec<_> =
        own.iter_mut().filter(|own| !on_side.contains(&(own.side.other(), own.target))).collect();
    let name = |placement: &Placement| targets.outside(placement.target).map(|outside| outside.name);
    let is_withheld = |placement: &&mut Placement| {
        name(placement)
            .is_some_and(|name| name.is_unknown_by(&Origin::AfterApply) || name.is_unknown_by(&Origin::Sensitive))
    };
    let is_unsaid =
        |placement: &&mut Placement| name(placement).map_or(placement.target == index, |name| !name.is_known());
    let is_exchanged = Side::BOTH.iter().all(|side| one_sided.iter().any(|placement| placement.side == *side));
    if !is_exchanged {
        return;
    }
    // Any edit to a module makes its output a different unknown, though the value may well be the same.
    let labels = PerSide::from_fn(|side| {
        let own = one_sided.iter().filter(|placement| placement.side == side);
        own.map(|placement| name(placement).filter(|name| !name.is_known()).map(Node::shown)).collect::<Vec<_>>()
    });
    let is_redefined = labels.before == labels.after && !labels.before.contains(&None);
    let doubt = if one_sided.iter().any(is_withheld) {
        Some((Cause::AfterApply, "The plan does not show what it will be put on."))
    } else if is_redefined {
        Some((Cause::Reference, "It names what it is put on by a value that may have changed."))
    } else if sides.are_alike() || !one_sided.iter().any(is_unsaid) {
        return;
    } else {
        let is_unknown = one_sided.iter().any(|placement| name(placement).is_some_and(|name| !name.is_known()));
        is_unknown.then_some((Cause::Reference, "One side names what it is put on by a value that is not known."))
    };
    let remark = |(cause, why)| Remark {
        pair: index,
        target: index,
        kind: RemarkKind::unknown("what it is put on", cause, why),
    };
    remarks.extend(doubt.map(remark));
    one_sided.iter_mut().for_each(|placement| placement.target = index);
}

impl<'a> Placer<'a, '_> {
    fn declarer(&self, placement: &Placement) -> Option<&'a Resource> {
        self.targets.resource(placement.declared_by, placement.side)
    }

    fn aws_names(&self) -> FxHashSet<(Side, AwsName<'a>)> {
        self.placements.iter().map(|placement| (placement.side, placement.aws_name())).collect()
    }

    /// Removes and returns each placement for which `why` gives a remark.
    fn leave_out(&mut self, why: impl Fn(&Self, &Placement<'a>) -> Option<RemarkKind>) -> Vec<Placement<'a>> {
        let mut left_out = Vec::new();
        for placement in std::mem::take(&mut self.placements) {
            let remark = why(self, &placement).map(|kind| placement.remark(kind));
            if remark.is_some() { &mut left_out } else { &mut self.placements }.push(placement);
            self.remarks.extend(remark);
        }
        left_out
    }

    fn leave_out_what_one_side_does_not_show(&mut self) -> Vec<Placement<'a>> {
        if self.sides.events().is_some() {
            return Vec::new();
        }
        let names = self.aws_names();
        let sections: FxHashSet<_> =
            names.iter().map(|(side, (target, section, _))| (*side, *target, *section)).collect();
        self.leave_out(|this, placement| {
            let (other, section, pairs) = (placement.side.other(), &placement.attachment.section, this.targets.pairs);
            let inventory = this.sides.inventories[other];
            let owner = if this.targets.is_identity(placement.target) && placement.target < pairs.len() {
                placement.target
            } else {
                placement.declared_by
            };
            let is_paged = inventory.listing == Listing::Sample && inventory.gaps.contains(&Gap::Paged);
            let is_shown = match this.targets.resource(owner, other) {
                _ if is_paged => names.contains(&(other, placement.aws_name())),
                _ if sections.contains(&(other, placement.target, section))
                    || !pairs[placement.declared_by].is_compared() =>
                {
                    true
                }
                // `--query` may have dropped an identity's sections on one side.
                Some(twin)
                    if this.sides.are_one_reply()
                        && (matches!(section, Section::Path(_)) || !twin.kind.is_identity()) =>
                {
                    true
                }
                Some(twin) => twin.shows(section) || pairs[owner].are_single_documents(),
                None => this.sides.proves_absence(other),
            };
            (!is_shown).then(|| RemarkKind::NotCompared(format!("the {} of {}", section.name(), pairs[owner].id())))
        })
    }

    /// An attachment that the tool stops managing stays in AWS, unless another takes its place.
    fn leave_out_what_stays(&mut self) -> Vec<Placement<'a>> {
        let names = self.aws_names();
        self.leave_out(|this, placement| {
            let (pair, section) = (&this.targets.pairs[placement.declared_by], &placement.attachment.section);
            let old = pair.sides.before.filter(|_| placement.side == Side::Before)?;
            let stays = match pair.sides.after {
                None => this.sides.leaves_behind(old),
                // A replaced resource has other aliases, and keeps nothing.
                Some(new) => {
                    this.sides.are_both(Provenance::Source)
                        && pair.bond == Bond::Address
                        && old.aliases == new.aliases
                        && old.managed_sections.contains(section)
                        && !new.managed_sections.contains(section)
                }
            };
            let has_name = placement.item != ItemKey::Document(None) || *section != Section::Inline;
            (stays && !(has_name && names.contains(&(Side::After, placement.aws_name()))))
                .then(|| RemarkKind::stays_in_aws(old))
        })
    }

    /// An attachment that one resource drops and another declares is one thing in AWS, and is compared under the second.
    fn follow_to_new_resources(&mut self) {
        let declared: FxHashSet<_> =
            self.placements.iter().map(|each| (each.side, each.declared_by, each.aws_name())).collect();
        let is_handed_over = |each: &Placement<'a>| {
            each.is_unique_in_aws() && !declared.contains(&(each.side.other(), each.declared_by, each.aws_name()))
        };
        let arrived = self.placements.iter().filter(|each| each.side == Side::After && is_handed_over(each));
        let mut arrived: FxHashMap<_, _> = arrived.map(|each| (each.aws_name(), each.clone())).collect();
        for index in 0..self.placements.len() {
            let old = &self.placements[index];
            let new = (old.side == Side::Before && is_handed_over(old)).then(|| arrived.remove(&old.aws_name()));
            if let Some(new) = new.flatten() {
                self.remarks.extend(self.remarks_on_handover(old, &new));
                self.placements[index].compared_in = new.compared_in;
            }
        }
    }

    fn remarks_on_handover(&self, old: &Placement, new: &Placement) -> Vec<Remark> {
        let Some((from, to)) = self.declarer(old).zip(self.declarer(new)) else { return Vec::new() };
        let detail = format!("What {} held is now held by {}", from.address, to.address);
        let mut remarks = vec![old.remark(RemarkKind::ignored(Reason::MovedBetweenPolicies, detail))];
        // A copy in a role's own attributes is not the role's to remove, so it needs no warning.
        if self.sides.will_be_applied() && old.attachment.to != AttachedTo::Itself && !self.sides.leaves_behind(from) {
            remarks.push(new.remark(RemarkKind::destroy_may_undo(from, to)));
        }
        remarks
    }
}
