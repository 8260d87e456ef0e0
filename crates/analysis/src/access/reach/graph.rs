//! Every step that can be taken on each side.
//!
//! Its nodes are the identities, then the outsiders, then one hub for each class. A member has an edge to its hub, and
//! the hub has the steps that all members share, so 5,000 roles that may assume any role cost 10,000 edges.

use std::rc::Rc;

use policy_diff_decide::StepBudget;
use policy_diff_report::{PerSide, Side, Way};
use policy_diff_source::Guard;
use policy_diff_source::sorting::grouped;
use rustc_hash::FxHashMap;

use super::arns::Arns;
use super::calls::ASSUME;
use super::chance::Chance;
use super::index::Index;
use super::outsiders::{Outsider, named_by};
use super::parties::{Class, Parties, Party};
use super::steps::{Edge, Stepper, best};
use crate::access::shelf::Shelf;
use crate::directory::HeldAs;

/// What keeping an edge costs, which bounds the graph's memory.
const EDGE_STEPS: usize = 60;

pub struct Graph {
    pub outsiders: Vec<Outsider>,
    pub sides: PerSide<Moment>,
    /// By identity: it is an administrator on either side.
    pub is_ever_top: Vec<bool>,
}

/// One side.
#[derive(Default)]
pub struct Moment {
    /// By identity.
    pub parties: Vec<Option<Party>>,
    pub ranks: Vec<Rank>,
    /// By node, in the order of `to` and `way`.
    pub forward: Vec<Vec<Edge>>,
    /// The same edges, each with the node that it comes from as `to`.
    pub backward: Vec<Vec<Edge>>,
    pub has_doubtful_edges: bool,
    /// Some edge is not `sts:AssumeRole`.
    pub has_other_ways: bool,
}

#[derive(Clone)]
pub struct Rank {
    /// Where it is an administrator, or can edit its own permissions with no boundary above them.
    pub is_top: Guard,
    /// It surely is an administrator already, whatever the user's inputs.
    pub is_administrator: bool,
}

impl Graph {
    /// If the budget is spent afterwards, edges are missing.
    pub fn new(shelf: &Shelf, arns: &Arns, budget: &StepBudget) -> Self {
        let (mut maker, count) = (Parties::new(shelf, arns), shelf.directory.identities.len());
        let parties = PerSide::from_fn(|side| (0..count).map(|index| maker.party(index, side)).collect::<Vec<_>>());
        let outsiders = outsiders(shelf, arns, &parties);
        let mut stepper = Stepper::new(arns, budget.clone());
        let sides = parties.map(|parties| Moment::new(parties, &outsiders, maker.count_classes(), &mut stepper));
        let is_ever_top = (0..count).map(|at| sides.iter().any(|side| !side.ranks[at].is_top.is_never())).collect();
        Self { outsiders, sides, is_ever_top }
    }

    pub fn is_top(&self, side: Side, node: usize) -> bool {
        self.sides[side].ranks.get(node).is_some_and(|rank| !rank.is_top.is_never())
    }

    pub fn is_administrator(&self, side: Side, node: usize) -> bool {
        self.sides[side].ranks.get(node).is_some_and(|rank| rank.is_administrator)
    }

    /// As the nodes that they join. A class that only this side has is new to its members, whose edges to it say so.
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

    /// The step from one identity or outsider to another, its own or its class's.
    pub fn step(&self, side: Side, from: usize, to: usize, way: Way) -> Option<Rc<Chance>> {
        let moment = &self.sides[side];
        let hub = moment.forward[from].last().map(|last| last.to).filter(|last| self.is_hub(*last));
        let chance = |node| moment.edge(node, to, way).map(|edge| edge.chance.clone());
        Chance::either(chance(from), hub.and_then(chance))
    }
}

/// Those that either side names.
fn outsiders(shelf: &Shelf, arns: &Arns, parties: &PerSide<Vec<Option<Party>>>) -> Vec<Outsider> {
    let (mut outsiders, mut places) = (Vec::<Outsider>::new(), FxHashMap::default());
    for side in [Side::After, Side::Before] {
        for (identity, role) in shelf.directory.identities.iter().zip(&parties[side]) {
            let mut trusts = identity.policies()[side].iter().filter(|held| held.layer == HeldAs::Trust);
            let is_sensitive = trusts.any(|held| shelf.is_sensitive(held));
            for own in role.iter().flat_map(|role| named_by(arns, role, shelf.directory.is_whole_account)) {
                let at = *places.entry(own.identity.clone()).or_insert(outsiders.len());
                // One that reads alike and is another, as a variable with a new default, is told apart by its caller.
                let at = if outsiders.get(at).is_none_or(|known| known.caller.subject == own.caller.subject) {
                    at
                } else {
                    *places.entry(format!("{} {}", own.identity, own.caller.subject)).or_insert(outsiders.len())
                };
                outsiders.extend((at == outsiders.len()).then_some(own));
                outsiders[at].is_sensitive |= is_sensitive;
            }
        }
    }
    outsiders
}

impl Moment {
    fn new(parties: Vec<Option<Party>>, outsiders: &[Outsider], classes: usize, stepper: &mut Stepper) -> Self {
        let (index, budget) = (Index::new(stepper.arns, &parties), stepper.budget.clone());
        let (first_hub, certain) = (parties.len() + outsiders.len(), Chance::certain());
        let mut forward = vec![Vec::new(); first_hub + classes];
        let mut administrators: Vec<Option<Guard>> = vec![None; classes];
        let mut ranks = vec![Rank { is_top: Guard::never(), is_administrator: false }; parties.len()];
        let insiders = parties.iter().map(|party| party.as_ref().map(|own| (&own.caller, Some(&*own.class))));
        let callers = insiders.chain(outsiders.iter().map(|own| Some((&own.caller, None))));
        for (from, caller) in callers.enumerate().take_while(|_| !budget.is_spent()) {
            let Some((caller, class)) = caller else { continue };
            let named = index.for_caller(caller, class, &budget).into_iter().filter(|to| *to != from);
            let named = named.take_while(|_| budget.spend(EDGE_STEPS));
            forward[from] = named.filter_map(|to| stepper.assume(caller, class, to, parties[to].as_ref()?)).collect();
            let Some((class, party)) = class.zip(parties.get(from).and_then(Option::as_ref)) else { continue };
            let hub = first_hub + class.id;
            let is_administrator = administrators[class.id].get_or_insert_with(|| {
                let is_administrator = stepper.is_administrator(class);
                forward[hub] = shared_steps(class, is_administrator.is_always(), &parties, &index, stepper);
                is_administrator
            });
            let own = party.handles.iter().filter(|_| !party.has_boundary);
            let raises = best(own.filter_map(|handle| stepper.take_over(class, from, handle, true)));
            let is_top = raises.map_or_else(|| is_administrator.clone(), |edge| is_administrator.or(&edge.chance.sure));
            ranks[from] = Rank { is_top, is_administrator: is_administrator.is_always() };
            forward[from].push(Edge { to: hub, way: Way::Assume, call: ASSUME, chance: certain.clone() });
        }
        let mut backward = vec![Vec::new(); forward.len()];
        for (from, edges) in forward.iter().enumerate() {
            edges.iter().for_each(|edge| backward[edge.to].push(Edge { to: from, ..edge.clone() }));
        }
        let has_doubtful_edges = forward.iter().flatten().any(|edge| edge.chance.sure != edge.chance.possible);
        let has_other_ways = forward.iter().flatten().any(|edge| edge.way != Way::Assume);
        Self { parties, ranks, forward, backward, has_doubtful_edges, has_other_ways }
    }

    fn edge(&self, from: usize, to: usize, way: Way) -> Option<&Edge> {
        let edges = &self.forward[from];
        edges.binary_search_by_key(&(to, way), |edge| (edge.to, edge.way)).ok().map(|at| &edges[at])
    }
}

/// That an administrator can take anyone over is no news.
fn shared_steps(
    class: &Class,
    is_administrator: bool,
    parties: &[Option<Party>],
    index: &Index,
    stepper: &mut Stepper,
) -> Vec<Edge> {
    let (budget, mut edges) = (stepper.budget.clone(), Vec::new());
    let candidates = grouped(index.for_class(class, &budget));
    let launches = if candidates.is_empty() { Vec::new() } else { stepper.launches(class) };
    for (to, handles) in candidates.into_iter().take_while(|_| budget.spend(EDGE_STEPS)) {
        let Some(party) = &parties[to] else { continue };
        edges.extend(stepper.assume(&class.member, Some(class), to, party));
        if party.caller.account == class.member.account && !is_administrator {
            edges.extend(stepper.pass(class, &launches, to, party));
            edges.extend(best(
                handles.into_iter().filter_map(|at| stepper.take_over(class, to, &party.handles[at], false)),
            ));
        }
    }
    edges
}
