//! Everything that one node leads to on one side, or everything that leads to it.
//!
//! A walk has two tracks. One takes only `sts:AssumeRole`. The other takes every step but stops at an administrator,
//! who can reach everything anyway.

use std::collections::VecDeque;

use policy_diff_decide::StepBudget;
use policy_diff_report::Way;
use policy_diff_source::Guard;
use rustc_hash::FxHashMap;

use super::graph::Rank;
use super::steps::Edge;

/// How many times a node's guard may be widened by another path to it.
const MOST_REVISITS: u8 = 8;

/// A node, and the greatest [`Way`] on the path to it, since each way is compared alone. `None` is the second track
/// while it has only assumed roles.
type State = (usize, Option<Way>);

pub type Place = (usize, Way);

struct Visit<'g> {
    guard: Guard,
    /// The previous state on a shortest path, and the edge from there.
    from: Option<(State, &'g Edge)>,
    revisits: u8,
}

/// The edges of one side, in one direction.
#[derive(Clone, Copy)]
pub struct Terrain<'g> {
    pub edges: &'g [Vec<Edge>],
    /// Each identity's rank, to stop at administrators. `None` if every edge is `sts:AssumeRole`.
    pub stops: Option<&'g [Rank]>,
}

#[derive(Default)]
pub struct Walk<'g> {
    visits: FxHashMap<State, Visit<'g>>,
    /// Nearest first.
    pub order: Vec<Place>,
}

impl<'g> Walk<'g> {
    /// With `is_sure`, follows only edges that hold whatever the unshown values are.
    pub fn new(Terrain { edges, stops }: Terrain<'g>, start: usize, is_sure: bool, budget: &StepBudget) -> Self {
        let mut waiting: VecDeque<State> =
            [(start, Some(Way::Assume))].into_iter().chain(stops.map(|_| (start, None))).collect();
        let mut walk = Self::default();
        walk.visits
            .extend(waiting.iter().map(|state| (*state, Visit { guard: Guard::always(), from: None, revisits: 0 })));
        while let Some(state @ (node, way)) =
            waiting.pop_front().filter(|(node, _)| budget.spend(30 + 10 * edges[*node].len()))
        {
            let only_assumes = way == Some(Way::Assume);
            if !only_assumes
                && node != start
                && stops.and_then(|ranks| ranks.get(node)).is_some_and(|rank| rank.is_top.is_always())
            {
                continue;
            }
            let so_far = walk.visits[&state].guard.clone();
            for edge in edges[node].iter().filter(|edge| !only_assumes || edge.way == Way::Assume) {
                let guard = so_far.and(if is_sure { &edge.chance.sure } else { &edge.chance.possible });
                let next = (edge.to, if edge.way == Way::Assume { way } else { way.max(Some(edge.way)) });
                budget.spend(200 * guard.facts().count());
                match walk.visits.get_mut(&next) {
                    _ if guard.is_never() || edge.to == start => continue,
                    Some(known) if guard.implies(&known.guard) || known.revisits == MOST_REVISITS => continue,
                    Some(known) => (known.guard, known.revisits) = (known.guard.or(&guard), known.revisits + 1),
                    None => {
                        walk.visits.insert(next, Visit { guard, from: Some((state, edge)), revisits: 0 });
                        walk.order.extend(next.1.map(|way| (edge.to, way)));
                    }
                }
                waiting.push_back(next);
            }
        }
        walk
    }

    /// The settings under which the walk reaches a place.
    pub fn guard(&self, (node, way): Place) -> Option<&Guard> {
        self.visits.get(&(node, Some(way))).map(|visit| &visit.guard)
    }

    /// From the place back to the start: each edge, with the node that the walk took it from.
    pub fn trail(&self, (node, way): Place) -> impl Iterator<Item = (usize, &'g Edge)> {
        let from = |state: &State| self.visits.get(state)?.from;
        let first = from(&(node, Some(way)));
        std::iter::successors(first, move |(earlier, _)| from(earlier)).map(|((node, _), edge)| (node, edge))
    }
}

/// The start nodes, and every node that they lead to in any way.
pub fn flood(edges: &[Vec<Edge>], starts: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut is_seen = vec![false; edges.len()];
    let mut is_new = |node: &usize| !std::mem::replace(&mut is_seen[*node], true);
    let mut found: Vec<_> = starts.filter(&mut is_new).collect();
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        found.extend(edges[node].iter().map(|edge| edge.to).filter(&mut is_new));
        next += 1;
    }
    found
}

/// For each node, a few of `roles` that it can assume. `backward` holds the edges into each node.
pub fn heirs(backward: &[Vec<Edge>], roles: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    const MOST_NAMED: usize = 3;
    let mut inherited = vec![Vec::new(); backward.len()];
    let mut waiting: VecDeque<_> = roles.map(|role| (role, role)).collect();
    while let Some((node, role)) = waiting.pop_front() {
        for edge in backward[node].iter().filter(|edge| edge.way == Way::Assume && !edge.chance.sure.is_never()) {
            let own: &mut Vec<usize> = &mut inherited[edge.to];
            if edge.to != role && own.len() < MOST_NAMED && !own.contains(&role) {
                own.push(role);
                waiting.push_back((edge.to, role));
            }
        }
    }
    inherited
}
