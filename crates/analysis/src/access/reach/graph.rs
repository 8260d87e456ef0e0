//! Every step that can be taken on each side.
//!
//! Its nodes are the identities, then the outsiders, then one hub for each class. A member has an edge to its hub, and
//! the hub has the steps that all members share, so 5,000 roles that may assume any role cost 10,000 edges.

use std::rc::Rc;

use policy_diff_decide::StepBudget;
use policy_diff_report::{PerSide, Side, Way};
use policy_diff_source::Guard;

use super::calls::ASSUME;
use super::chance::Chance;
use super::index::Index;
use super::outsiders::{Outsider, outsiders};
use super::parties::{Parties, Party};
use super::powers::Powers;
use super::steps::{Edge, Stepper};
use crate::access::arns::IdentityArns;
use crate::access::holder::Holder;
use crate::access::shelf::Shelf;

/// The budget charged for each edge, which bounds the graph's memory.
pub const EDGE_STEPS: usize = 60;

pub struct Graph {
    pub outsiders: Vec<Outsider>,
    pub sides: PerSide<Moment>,
}

/// The graph of one side.
#[derive(Default)]
pub struct Moment {
    /// Indexed by identity.
    pub parties: Vec<Option<Party>>,
    pub ranks: Vec<Rank>,
    /// Indexed by class.
    powers: Vec<Option<Powers>>,
    /// Each node's edges, sorted by `to` and `way`.
    pub forward: Vec<Vec<Edge>>,
    /// The same edges reversed: `to` is the node that an edge comes from.
    pub backward: Vec<Vec<Edge>>,
    pub has_doubtful_edges: bool,
    /// Some edge is not `sts:AssumeRole`.
    pub has_other_ways: bool,
}

#[derive(Clone)]
pub struct Rank {
    /// The condition under which the identity is an administrator, or can make one that it can act as.
    pub is_top: Guard,
    /// The identity is surely an administrator already, whatever the user's inputs.
    pub is_administrator: bool,
}

impl Graph {
    /// If the budget is spent afterwards, edges are missing.
    pub fn new(shelf: &Shelf, arns: &IdentityArns, holders: &[Holder], budget: &StepBudget) -> Self {
        let mut maker = Parties::new(shelf, arns);
        let parties = PerSide::from_fn(|side| holders.iter().map(|own| maker.party(own, side)).collect::<Vec<_>>());
        let (outsiders, mut stepper) = (outsiders(shelf, arns, &parties), Stepper::new(arns, budget.clone()));
        let moment = |(side, parties)| Moment::new(side, parties, &outsiders, maker.count_classes(), &mut stepper);
        let sides = PerSide::from_fn(|side| side).zip(parties).map(moment);
        Self { outsiders, sides }
    }

    pub fn is_top(&self, side: Side, node: usize) -> bool {
        self.sides[side].ranks.get(node).is_some_and(|rank| !rank.is_top.is_never())
    }

    /// The identities to which `node` can give every permission.
    pub fn editable(&self, side: Side, node: usize) -> impl Iterator<Item = usize> {
        let powers = self.party(side, node).and_then(|own| self.sides[side].powers[own.class.id].as_ref());
        powers.into_iter().flat_map(|own| &own.editable).map(|(identity, _)| *identity)
    }

    pub fn is_administrator(&self, side: Side, node: usize) -> bool {
        self.sides[side].ranks.get(node).is_some_and(|rank| rank.is_administrator)
    }

    /// The edges that only `side` has, as pairs of nodes. A hub that only this side uses is skipped, since its members'
    /// edges to it are listed.
    pub fn edges_only_on(&self, side: Side) -> Vec<(usize, usize)> {
        let (other, mut found) = (&self.sides[side.other()], Vec::new());
        let is_shared = |(from, _): &(usize, _)| !self.is_hub(*from) || !other.backward[*from].is_empty();
        for (from, edges) in self.sides[side].forward.iter().enumerate().filter(is_shared) {
            let is_old =
                |edge: &Edge| other.edge(from, edge.to, edge.way).is_some_and(|old| old.chance.covers(&edge.chance));
            found.extend(edges.iter().filter(|edge| !is_old(edge)).map(|edge| (from, edge.to)));
        }
        found
    }

    pub fn count_identities(&self) -> usize {
        self.sides.after.parties.len()
    }

    pub fn is_hub(&self, node: usize) -> bool {
        node >= self.count_identities() + self.outsiders.len()
    }

    pub fn party(&self, side: Side, node: usize) -> Option<&Party> {
        self.sides[side].parties.get(node)?.as_ref()
    }

    /// The step from one identity or outsider to another, directly or through its class's hub.
    pub fn step(&self, side: Side, from: usize, to: usize, way: Way) -> Option<Rc<Chance>> {
        let moment = &self.sides[side];
        let hub = moment.forward[from].last().map(|last| last.to).filter(|last| self.is_hub(*last));
        let chance = |node| moment.edge(node, to, way).map(|edge| edge.chance.clone());
        Chance::either(chance(from), hub.and_then(chance))
    }
}

impl Moment {
    fn new(
        side: Side,
        parties: Vec<Option<Party>>,
        outsiders: &[Outsider],
        classes: usize,
        stepper: &mut Stepper,
    ) -> Self {
        let (index, budget) = (Index::new(stepper.arns, &parties), stepper.budget.clone());
        let (first_hub, certain) = (parties.len() + outsiders.len(), Chance::certain());
        let mut forward = vec![Vec::new(); first_hub + classes];
        let mut powers: Vec<Option<Powers>> = vec![None; classes];
        let mut ranks = vec![Rank { is_top: Guard::never(), is_administrator: false }; parties.len()];
        let assumed = |stepper: &mut Stepper, caller, class, roles: &[usize]| -> Vec<_> {
            let roles = roles.iter().take_while(|_| budget.spend(EDGE_STEPS));
            roles.filter_map(|to| stepper.assume(caller, class, *to, parties[*to].as_ref()?)).collect()
        };
        for (from, party) in parties.iter().enumerate().take_while(|_| !budget.is_spent()) {
            let Some(party @ Party { caller, class, .. }) = party else { continue };
            let (hub, mut own) =
                (first_hub + class.id, assumed(stepper, caller, Some(class), &index.for_member(party, &budget)));
            own.retain(|edge| edge.to != from);
            let powers =
                powers[class.id].get_or_insert_with(|| Powers::of(class, &parties, &index, stepper, &mut forward[hub]));
            ranks[from] =
                Rank { is_top: powers.is_top(from, &own), is_administrator: powers.is_administrator.is_always() };
            own.push(Edge { to: hub, way: Way::Assume, call: ASSUME, chance: certain.clone() });
            forward[from] = own;
        }
        for (from, outsider) in (parties.len()..).zip(outsiders) {
            forward[from] = assumed(stepper, &outsider.callers[side], None, &outsider.roles);
        }
        let mut backward = vec![Vec::new(); forward.len()];
        for (from, edges) in forward.iter().enumerate() {
            edges.iter().for_each(|edge| backward[edge.to].push(Edge { to: from, ..edge.clone() }));
        }
        let has_doubtful_edges = forward.iter().flatten().any(|edge| edge.chance.sure != edge.chance.possible);
        let has_other_ways = forward.iter().flatten().any(|edge| edge.way != Way::Assume);
        Self { parties, ranks, powers, forward, backward, has_doubtful_edges, has_other_ways }
    }

    fn edge(&self, from: usize, to: usize, way: Way) -> Option<&Edge> {
        let edges = &self.forward[from];
        edges.binary_search_by_key(&(to, way), |edge| (edge.to, edge.way)).ok().map(|at| &edges[at])
    }
}
