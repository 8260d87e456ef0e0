//! The steps that all members of a class share, and whether those make them administrators.

use policy_diff_source::Guard;
use policy_diff_source::sorting::grouped;

use super::graph::EDGE_STEPS;
use super::index::Index;
use super::parties::{Class, Party};
use super::steps::{Edge, Stepper, best};

#[derive(Clone)]
pub struct Powers {
    pub is_administrator: Guard,
    /// Sorted: each uncapped identity to which the class can give every permission, and under what condition.
    pub editable: Vec<(usize, Guard)>,
    /// The condition under which the class can also act as one of `editable`.
    can_raise: Guard,
}

impl Powers {
    /// Adds the class's steps to `edges`. An administrator gets only `sts:AssumeRole` steps, since it can take anyone
    /// over.
    pub fn of(
        class: &Class,
        parties: &[Option<Party>],
        index: &Index,
        stepper: &mut Stepper,
        edges: &mut Vec<Edge>,
    ) -> Self {
        let mut powers =
            Self { is_administrator: stepper.is_administrator(class), editable: Vec::new(), can_raise: Guard::never() };
        let budget = stepper.budget.clone();
        let candidates = grouped(index.for_class(class, &budget));
        let launches = if candidates.is_empty() { Vec::new() } else { stepper.launches(class) };
        for (to, handles) in candidates.into_iter().take_while(|_| budget.spend(EDGE_STEPS)) {
            let (Some(party), first) = (&parties[to], edges.len()) else { continue };
            edges.extend(stepper.assume(&class.member, Some(class), to, party));
            if party.caller.account != class.member.account || powers.is_administrator.is_always() {
                continue;
            }
            edges.extend(stepper.pass(class, &launches, to, party));
            let [entry, edit] = [false, true].map(|edits| stepper.take_over(class, to, party, &handles, edits));
            if let Some(edit) = &edit {
                let is_editable = edit.chance.sure.and(&stepper.is_uncapped(&party.class));
                let can_act = Guard::any(edges[first..].iter().chain(&entry).map(|edge| &edge.chance.sure));
                powers.can_raise = powers.can_raise.or(&is_editable.and(&can_act));
                powers.editable.extend((!is_editable.is_never()).then_some((to, is_editable)));
            }
            edges.extend(best(entry.into_iter().chain(edit)));
        }
        powers
    }

    fn can_edit(&self, identity: usize) -> Option<&Guard> {
        self.editable.binary_search_by_key(&identity, |(own, _)| *own).ok().map(|at| &self.editable[at].1)
    }

    /// The condition under which a member is an administrator, or can promote itself or an identity that it can act as.
    pub fn is_top(&self, member: usize, own_edges: &[Edge]) -> Guard {
        let named = own_edges.iter().filter_map(|edge| Some(self.can_edit(edge.to)?.and(&edge.chance.sure)));
        named
            .chain(self.can_edit(member).cloned())
            .fold(self.is_administrator.or(&self.can_raise), |any, own| any.or(&own))
    }
}
