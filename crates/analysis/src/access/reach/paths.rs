//! The paths that only one side has.
//!
//! Such a path has a first edge that the other side lacks. So it starts at or above a node with such an edge, and ends
//! at something that is new to that node. Whichever of those two sets is smaller is walked from.

use policy_diff_decide::{Direction, StepBudget};
use policy_diff_report::{PerSide, Side, Way};
use policy_diff_source::Guard;
use policy_diff_source::sorting::distinct;
use rustc_hash::FxHashSet;

use super::graph::Graph;
use super::outlook::{News, Outlook};
use super::steps::Edge;
use super::walk::flood;

/// How many steps may be listed in one direction, on paths to administrators and on the others.
const ROOM_FOR_TOP: usize = 50_000;
const ROOM_FOR_REST: usize = 20_000;

pub struct Path {
    pub direction: Direction,
    pub from: usize,
    pub way: Way,
    /// The path surely exists, going by the policies that the input shows.
    pub is_sure: bool,
    pub when: Guard,
    /// Hubs are left out.
    pub edges: Vec<Edge>,
}

pub struct Paths<'g> {
    graph: &'g Graph,
    budget: StepBudget,
    /// How many more steps may be listed.
    room: usize,
    pub found: Vec<Path>,
    /// The nodes that may have more paths than were found.
    pub unfinished: Vec<(usize, Direction)>,
}

impl Path {
    pub fn end(&self) -> usize {
        self.edges.last().map_or(self.from, |last| last.to)
    }
}

impl<'g> Paths<'g> {
    pub fn new(graph: &'g Graph, budget: StepBudget) -> Self {
        let mut paths = Self { graph, budget, room: 0, found: Vec::new(), unfinished: Vec::new() };
        paths.compare(Direction::More);
        paths.promotions();
        paths.compare(Direction::Less);
        paths
    }

    /// `None` once the steps have run out.
    fn news(&self, direction: Direction, node: usize, is_backward: bool) -> Option<(Outlook<'g>, Vec<News>)> {
        let sides = [direction.high(), direction.high().other()];
        let [own, other] = sides.map(|side| Outlook::new(self.graph, side, node, is_backward, &self.budget));
        let news = (!self.budget.is_spent()).then(|| own.beyond(&other))?;
        self.budget.spend(50 * news.len());
        Some((own, news))
    }

    fn compare(&mut self, direction: Direction) {
        let (graph, high) = (self.graph, direction.high());
        let (grown, moment) = (graph.edges_only_on(high), &graph.sides[high]);
        let sources = distinct(grown.iter().map(|(from, _)| *from));
        let parties = |mut nodes: Vec<usize>| {
            nodes.retain(|node| !graph.is_hub(*node));
            nodes
        };
        let starts = parties(flood(&moment.backward, sources.iter().copied()));
        let mut ends = parties(flood(&moment.forward, grown.iter().map(|(_, to)| *to)));
        if sources.len() < ends.len().min(starts.len()) {
            let gains =
                || sources.iter().map(|from| Some(self.news(direction, *from, false)?.1)).collect::<Option<Vec<_>>>();
            let gains = self.budget.capped(self.budget.left() / 4, gains);
            ends = gains.map_or(ends, |gains| parties(distinct(gains.iter().flatten().map(|news| news.place.0))));
        }
        // Administrators first, in case the steps run out.
        for is_top in [true, false] {
            let ends: Vec<_> = ends.iter().copied().filter(|end| graph.is_top(high, *end) == is_top).collect();
            let is_backward = ends.len() < starts.len();
            self.room = if is_top { ROOM_FOR_TOP } else { ROOM_FOR_REST };
            let mut is_listed = |node: &&usize| {
                let news = (self.room > 0).then(|| self.news(direction, **node, is_backward));
                let Some((outlook, mut news)) = news.flatten() else { return false };
                news.retain(|news| {
                    !graph.is_hub(news.place.0) && graph.is_top(high, outlook.ends(news.place).1) == is_top
                });
                self.list(direction, &outlook, news, None);
                true
            };
            let nodes = if is_backward { &ends } else { &starts };
            let finished = nodes.iter().take_while(&mut is_listed).count();
            let left = match is_backward {
                true if finished < ends.len() => &starts[..],
                true => &[],
                false => &starts[finished..],
            };
            self.unfinished.extend(left.iter().map(|node| (*node, direction)));
        }
    }

    /// Lists the existing paths to each role that the change makes an administrator.
    fn promotions(&mut self) {
        let graph = self.graph;
        let known: FxHashSet<_> = self.found.iter().map(|path| (path.from, path.end())).collect();
        let PerSide { before, after } = graph.sides.as_ref().map(|side| &side.ranks);
        let old = (0..after.len()).filter(|role| graph.party(Side::Before, *role).is_some());
        let mut promoted: Vec<_> = old.map(|role| (role, after[role].is_top.and_not(&before[role].is_top))).collect();
        promoted.retain(|(_, when)| !when.is_never());
        self.room = ROOM_FOR_TOP;
        let mut is_listed = |(role, when): &&(usize, Guard)| {
            let outlook = Outlook::new(graph, Side::After, *role, true, &self.budget);
            let mut news = outlook.beyond(&Outlook::default());
            news.retain_mut(|News { place: (from, _), when: own, .. }| {
                *own = own.and(when);
                !(graph.is_hub(*from)
                    || known.contains(&(*from, *role))
                    || own.is_never()
                    || graph.is_administrator(Side::After, *from))
            });
            let goes_on = self.room > 0 && !self.budget.is_spent();
            self.list(Direction::More, &outlook, if goes_on { news } else { Vec::new() }, Some(Way::Promotion));
            goes_on
        };
        let finished = promoted.iter().take_while(&mut is_listed).count();
        let left = flood(&graph.sides.after.backward, promoted[finished..].iter().map(|(role, _)| *role));
        self.unfinished.extend(left.into_iter().map(|node| (node, Direction::More)));
    }

    /// Whether, on `side`, the start of this path already leads to an administrator.
    fn passes_administrator(&self, side: Side, from: usize, edges: &[Edge]) -> bool {
        let steps = [from].into_iter().chain(edges.iter().map(|edge| edge.to)).zip(&edges[..edges.len() - 1]);
        let mut shared = steps.take_while(|(from, edge)| self.graph.step(side, *from, edge.to, edge.way).is_some());
        shared.any(|(_, edge)| self.graph.is_top(side, edge.to))
    }

    /// Lists one path for each pair of nodes, by the first [`Way`] that joins them.
    fn list(&mut self, direction: Direction, outlook: &Outlook, mut news: Vec<News>, way: Option<Way>) {
        let (graph, high, mut listed) = (self.graph, direction.high(), FxHashSet::default());
        tiny_sort::stable::sort_by_key(&mut news, |news| news.place.1);
        for News { place, is_sure, when } in news {
            let (from, _) = outlook.ends(place);
            // An administrator can take anyone over, so that is not reported.
            let is_above_it = graph.is_top(high.other(), from) || graph.is_administrator(high, from);
            if listed.contains(&place.0) || (place.1 != Way::Assume && is_above_it) {
                continue;
            }
            if self.room == 0 {
                self.unfinished.push((from, direction));
                continue;
            }
            let mut edges = outlook.edges(place);
            edges.retain(|edge| !graph.is_hub(edge.to));
            self.room = self.room.saturating_sub(edges.len());
            // A path with a loop is also found without the loop, by an earlier way.
            let has_loop = distinct(edges.iter().map(|edge| edge.to)).len() < edges.len();
            if !has_loop && (place.1 == Way::Assume || !self.passes_administrator(high.other(), from, &edges)) {
                listed.insert(place.0);
                self.found.push(Path { direction, from, way: way.unwrap_or(place.1), is_sure, when, edges });
            }
        }
    }
}
