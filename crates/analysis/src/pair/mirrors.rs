//! Terraform copies into a role's or a bucket's own attributes what other resources put on it, and that copy lags.

use policy_diff_inventory::{Attached, AttachedTo, Listing, Provenance};
use policy_diff_report::{Cause, PerSide, Reason, Side};
use policy_diff_source::Origin;
use rustc_hash::FxHashMap;

use super::placement::Placement;
use super::remarks::{Remark, RemarkKind};
use super::sides::{Occasion, Sides};
use crate::normal_form::normal_form;

/// The places where the input records one attachment.
#[derive(Default)]
struct Copies<'p, 'a> {
    /// The copy in the target's own attributes, with its index among the placements.
    own: PerSide<Option<(usize, &'p Placement<'a>)>>,
    /// The original, in the resource that manages it.
    managed: PerSide<Option<&'p Placement<'a>>>,
}

/// Removes each copy that adds nothing. Returns remarks on removed copies that differed, and on copies that may lag.
pub fn remove(sides: Sides, placements: &mut Vec<Placement>) -> Vec<Remark> {
    let is_stored = |placement: &&Placement| sides.inventories[placement.side].provenance == Provenance::State;
    let key = |placement: &Placement<'_>| (placement.target, placement.attachment.section.clone());
    let mut copies: FxHashMap<_, Copies> = FxHashMap::default();
    for managed in placements.iter().filter(is_stored).filter(|each| each.target != each.declared_by) {
        copies.entry((key(managed), managed.item)).or_default().managed[managed.side] = Some(managed);
    }
    // A copy keeps naming a policy by its old ARN, even once the plan gives it another.
    let mut earlier_items = FxHashMap::default();
    for (index, own) in placements.iter().enumerate().filter(|(_, each)| each.attachment.to == AttachedTo::Itself) {
        let item = match &own.attachment.policy {
            Attached::Managed(arn) => *earlier_items.entry((key(own), arn)).or_insert(own.item),
            _ => own.item,
        };
        copies.get_mut(&(key(own), item)).into_iter().for_each(|copies| copies.own[own.side] = Some((index, own)));
    }
    let (mut is_copy, mut echoes, mut in_doubt) = (vec![false; placements.len()], Vec::new(), Vec::new());
    for copies in copies.values() {
        in_doubt.extend(copies.outliving(sides).map(|own| own.declared_by));
        let dropped = copies.dropped(sides);
        Side::BOTH
            .into_iter()
            .filter(|side| dropped[*side])
            .filter_map(|side| copies.own[side])
            .for_each(|(index, _)| is_copy[index] = true);
        let differs = copies.policy(Side::Before) != copies.policy(Side::After);
        let is_gone = Side::BOTH.into_iter().all(|side| dropped[side] || copies.own[side].is_none());
        echoes.extend(
            copies.own.before.or(copies.own.after).filter(|_| differs && is_gone).map(|(_, own)| own.declared_by),
        );
    }
    let mut is_copy = is_copy.into_iter();
    placements.retain(|_| is_copy.next() == Some(false));
    let echo = || RemarkKind::ignored(Reason::Echo, "It mirrors a policy that another resource manages");
    let why = "The resource that managed a policy is gone, and this one still lists it. A state does that until it is \
               refreshed, so the policy may be gone from AWS. Run `terraform apply -refresh-only`, and compare again.";
    let doubt = || RemarkKind::unknown("a copy that may be out of date", Cause::Reference, why);
    once_on_each(echoes, echo).chain(once_on_each(in_doubt, doubt)).collect()
}

fn once_on_each(mut pairs: Vec<usize>, kind: impl Fn() -> RemarkKind) -> impl Iterator<Item = Remark> {
    tiny_sort::stable::sort(&mut pairs);
    pairs.dedup();
    pairs.into_iter().map(move |pair| Remark { pair, target: pair, kind: kind() })
}

impl Copies<'_, '_> {
    fn policy(&self, side: Side) -> Option<&Attached> {
        self.own[side].map(|(_, own)| &own.attachment.policy)
    }

    /// The copy, if a later state still has it but no longer has the resource that managed it.
    fn outliving(&self, sides: Sides) -> Option<&Placement<'_>> {
        let are_states = matches!(sides.occasion, Occasion::Compared) && sides.are_both(Provenance::State);
        let is_gone = self.managed.after.is_none() && sides.proves_absence(Side::After);
        self.own.after.filter(|_| are_states && is_gone).map(|(_, own)| own)
    }

    fn dropped(&self, sides: Sides) -> PerSide<bool> {
        let is_managed = self.managed.map(|managed| managed.is_some());
        let is_unchanged = self.policy(Side::Before) == self.policy(Side::After);
        match (sides.occasion, self.policy(Side::After)) {
            // A plan keeps the copy of an attachment that it destroys.
            (Occasion::Planned(_), _) if is_unchanged => PerSide::new(is_managed.before, true),
            _ if is_unchanged || !sides.are_alike() => is_managed,
            (_, Some(copy))
                if self.managed.iter().flatten().any(|managed| may_be_copy(copy, &managed.attachment.policy)) =>
            {
                is_managed
            }
            // A planned edit to the copy is a real edit in AWS. Plan text may leave out the managing resource's own
            // drift.
            (Occasion::Drifted(_) | Occasion::Compared, None)
                if !is_managed.after || sides.inventories.after.listing == Listing::Whole =>
            {
                is_managed
            }
            _ => PerSide::default(),
        }
    }
}

fn may_be_copy(copy: &Attached, original: &Attached) -> bool {
    let (Attached::Inline(copy), Attached::Inline(original)) = (copy, original) else { return true };
    copy.root == original.root
        || original.root.is_unknown_by(&Origin::Elided)
        || normal_form(copy).is_ok_and(|normal| normal_form(original).is_ok_and(|other| other == normal))
}
