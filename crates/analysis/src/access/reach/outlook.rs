//! The sure and the possible walk from one node or to it, and how they differ between the sides.

use policy_diff_decide::StepBudget;
use policy_diff_report::Side;
use policy_diff_source::Guard;

use super::graph::Graph;
use super::steps::Edge;
use super::walk::{Place, Terrain, Walk};

#[derive(Default)]
pub struct Outlook<'g> {
    node: usize,
    is_backward: bool,
    sure: Walk<'g>,
    /// `None` if it would equal `sure`.
    possible: Option<Walk<'g>>,
}

/// A place that one side reaches and the other does not.
pub struct News {
    pub place: Place,
    pub is_sure: bool,
    pub when: Guard,
}

impl<'g> Outlook<'g> {
    pub fn new(graph: &'g Graph, side: Side, node: usize, is_backward: bool, budget: &StepBudget) -> Self {
        let moment = &graph.sides[side];
        let edges = if is_backward { &moment.backward } else { &moment.forward };
        let terrain = Terrain { edges, stops: moment.has_other_ways.then_some(&moment.ranks) };
        let walk = |is_sure| Walk::new(terrain, node, is_sure, budget);
        Self { node, is_backward, sure: walk(true), possible: moment.has_doubtful_edges.then(|| walk(false)) }
    }

    fn possible(&self) -> &Walk<'g> {
        self.possible.as_ref().unwrap_or(&self.sure)
    }

    fn guards(&self, place: Place) -> [Guard; 2] {
        [&self.sure, self.possible()].map(|walk| walk.guard(place).cloned().unwrap_or_else(Guard::never))
    }

    /// The places that this outlook reaches and `other` does not, nearest first.
    pub fn beyond(&self, other: &Self) -> Vec<News> {
        let news = |&place: &Place| {
            if other.sure.guard(place).is_some_and(Guard::is_always) {
                return None;
            }
            let ([sure, possible], [was_sure, was_possible]) = (self.guards(place), other.guards(place));
            let gains = [(true, &sure, &was_possible), (false, &possible, &was_possible), (false, &sure, &was_sure)];
            let mut gains =
                gains.into_iter().map(|(is_sure, now, then)| News { place, is_sure, when: now.and_not(then) });
            gains.find(|news| !news.when.is_never())
        };
        self.possible().order.iter().filter_map(news).collect()
    }

    /// The start and end nodes of the path to a place.
    pub fn ends(&self, (other, _): Place) -> (usize, usize) {
        if self.is_backward { (other, self.node) } else { (self.node, other) }
    }

    /// The edges of the path to a place, in the order in which they are taken.
    pub fn edges(&self, place: Place) -> Vec<Edge> {
        let walk = if self.sure.guard(place).is_some() { &self.sure } else { self.possible() };
        let turned =
            |(node, edge): (usize, &Edge)| Edge { to: if self.is_backward { node } else { edge.to }, ..edge.clone() };
        let mut edges: Vec<_> = walk.trail(place).map(turned).collect();
        if !self.is_backward {
            edges.reverse();
        }
        edges
    }
}
