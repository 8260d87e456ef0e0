//! Groups placements into pools. Each pool is judged as one part.

use policy_diff_inventory::{AttachedTo, Section};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::Guard;
use rustc_hash::FxHashMap;

use super::placement::{ItemKey, Placement};
use super::sides::Sides;
use super::targets::{TargetId, Targets};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PoolKey<'a> {
    pub shown_on: usize,
    pub section: &'a Section,
    pub is_link: bool,
}

/// The placements of one part, on one target or on several with the same policies.
pub struct Pool<'p, 'a> {
    pub key: PoolKey<'a>,
    pub targets: Vec<TargetId>,
    pub placements: PerSide<Vec<&'p Placement<'a>>>,
}

/// A plan shows a part on the resource that declares it. Elsewhere an identity shows all that is put on it.
pub fn shown_on(sides: Sides, targets: &Targets, pair: usize, target: TargetId) -> usize {
    if sides.events().is_none() && target < targets.pairs.len() && targets.is_identity(target) { target } else { pair }
}

pub fn pools<'p, 'a>(sides: Sides<'a>, targets: &Targets<'a>, placements: &'p [Placement<'a>]) -> Vec<Pool<'p, 'a>> {
    let (mut pools, mut places) = (Vec::<Pool>::new(), FxHashMap::default());
    for placement in placements.iter().filter(|placement| targets.pairs[placement.declared_by].is_compared()) {
        let (shown_on, pair) =
            (shown_on(sides, targets, placement.compared_in, placement.target), &targets.pairs[placement.compared_in]);
        let key = PoolKey {
            shown_on,
            section: pair.only_section().unwrap_or(&placement.attachment.section),
            is_link: matches!(placement.item, ItemKey::Link(_)),
        };
        let place = *places.entry((key, placement.target)).or_insert_with(|| {
            pools.push(Pool { key, targets: vec![placement.target], placements: PerSide::default() });
            pools.len() - 1
        });
        pools[place].placements[placement.side].push(placement);
    }
    pools.dedup_by(|next, first| {
        let policies = |pool: &Pool<'p, 'a>| {
            pool.placements.as_ref().map(|side| {
                side.iter().map(|each| (each.item, &each.attachment.policy, &each.guard)).collect::<Vec<_>>()
            })
        };
        let fares_alike = next.key == first.key && policies(next) == policies(first);
        first.targets.extend(next.targets.iter().filter(|_| fares_alike));
        fares_alike
    });
    // An identity's sections come in one order, whichever resource declares them.
    let rank = |section: &'a Section| Some(section).filter(|section| !matches!(section, Section::Path(_))).ok_or(());
    tiny_sort::stable::sort_by_key(&mut pools, |pool| (pool.key.shown_on, rank(pool.key.section)));
    pools
}

impl<'p, 'a> Pool<'p, 'a> {
    /// The condition under which the side has each item.
    pub fn guards(&self, side: Side) -> FxHashMap<ItemKey<'a>, Guard> {
        let mut guards = FxHashMap::default();
        for Placement { item, guard, .. } in &self.placements[side] {
            guards
                .entry(*item)
                .and_modify(|others: &mut Guard| *others = others.or(guard))
                .or_insert_with(|| guard.clone());
        }
        guards
    }

    /// The condition under which the side has any item.
    pub fn guard(&self, side: Side) -> Guard {
        Guard::any(self.placements[side].iter().map(|placement| &placement.guard))
    }

    /// The condition under which the side has any of the pool's targets.
    pub fn guard_of_targets(&self, targets: &Targets, side: Side) -> Guard {
        self.targets.iter().fold(Guard::never(), |any, &target| any.or(&targets.guard(target, side)))
    }

    /// The input marks the name of one of its targets as sensitive.
    pub fn has_secret_target(&self) -> bool {
        self.all().any(|each| matches!(each.attachment.to, AttachedTo::Other { is_sensitive: true, .. }))
    }

    pub fn all(&self) -> impl Iterator<Item = &'p Placement<'a>> {
        self.placements.iter().flatten().copied()
    }
}
