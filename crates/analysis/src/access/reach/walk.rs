//! All that one node leads to on one side, or all that leads to it.

use std::collections::VecDeque;

use policy_diff_decide::StepBudget;
use policy_diff_report::Way;
use policy_diff_source::Guard;
use rustc_hash::FxHashMap;

use super::steps::Edge;

/// How often the settings under which a place is reached may grow.
const MOST_REVISITS: u8 = 8;

/// A node, and the last of the ways on the path to it. Each way is compared alone.
pub type Place = (usize, Way);

pub struct Visit<'g> {
    pub guard: Guard,
    /// The place before it on a shortest path, and the edge from there.
    from: Option<(Place, &'g Edge)>,
    revisits: u8,
}

#[derive(Default)]
pub struct Walk<'g> {
    pub visits: FxHashMap<Place, Visit<'g>>,
    /// Nearest first.
    pub order: Vec<Place>,
}

impl<'g> Walk<'g> {
    /// With `is_sure`, only along edges that hold whatever the input does not show.
    pub fn new(edges: &'g [Vec<Edge>], start: usize, is_sure: bool, budget: &StepBudget) -> Self {
        let (mut walk, start) = (Self::default(), (start, Way::Assume));
        walk.visits.insert(start, Visit { guard: Guard::always(), from: None, revisits: 0 });
        let mut waiting = VecDeque::from([start]);
        while let Some(place) = waiting.pop_front().filter(|(node, _)| budget.spend(20 + 10 * edges[*node].len())) {
            let so_far = walk.visits[&place].guard.clone();
            for edge in &edges[place.0] {
                let guard = so_far.and(if is_sure { &edge.chance.sure } else { &edge.chance.possible });
                let next = (edge.to, place.1.max(edge.way));
                budget.spend(200 * guard.facts().count());
                match walk.visits.get_mut(&next) {
                    _ if guard.is_never() => continue,
                    Some(known) if guard.implies(&known.guard) || known.revisits == MOST_REVISITS => continue,
                    Some(known) => (known.guard, known.revisits) = (known.guard.or(&guard), known.revisits + 1),
                    None => {
                        walk.visits.insert(next, Visit { guard, from: Some((place, edge)), revisits: 0 });
                        walk.order.push(next);
                    }
                }
                waiting.push_back(next);
            }
        }
        walk
    }

    /// From the place back to the start: each edge, with the node that the walk took it from.
    pub fn trail(&self, place: Place) -> impl Iterator<Item = (usize, &'g Edge)> {
        let from = |place: &Place| self.visits.get(place)?.from;
        std::iter::successors(from(&place), move |(earlier, _)| from(earlier)).map(|((node, _), edge)| (node, edge))
    }
}

/// The nodes, and all that they lead to in any way.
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
