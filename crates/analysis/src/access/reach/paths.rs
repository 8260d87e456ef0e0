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
use super::steps::Edge;
use super::walk::{Place, Walk, flood};

/// How many steps the paths of one report may list. Those to administrators have as many again.
const MOST_LISTED: usize = 30_000;

pub struct Path {
    pub direction: Direction,
    pub from: usize,
    pub way: Way,
    /// It holds by the policies that the input shows.
    pub is_sure: bool,
    pub when: Guard,
    /// Hubs are left out.
    pub edges: Vec<Edge>,
}

pub struct Paths<'g> {
    graph: &'g Graph,
    budget: StepBudget,
    /// For ordinary roles, and for administrators.
    room: [usize; 2],
    pub found: Vec<Path>,
    /// Those who may have more than was found.
    pub unfinished: Vec<(usize, Direction)>,
}

/// What is sure and what is possible from one node, or to it.
struct Outlook<'g> {
    sure: Walk<'g>,
    /// `None` where it is the same.
    possible: Option<Walk<'g>>,
}

/// A place that the two sides differ on.
struct News {
    place: Place,
    is_sure: bool,
    when: Guard,
}

impl<'g> Outlook<'g> {
    fn possible(&self) -> &Walk<'g> {
        self.possible.as_ref().unwrap_or(&self.sure)
    }

    fn guards(&self, place: &Place) -> [Guard; 2] {
        [&self.sure, self.possible()]
            .map(|walk| walk.visits.get(place).map_or_else(Guard::never, |own| own.guard.clone()))
    }

    /// What it has and the other lacks.
    fn beyond(&self, other: &Self) -> Vec<News> {
        let news = |place: &Place| {
            if other.sure.visits.get(place).is_some_and(|own| own.guard.is_always()) {
                return None;
            }
            let ([sure, possible], [was_sure, was_possible]) = (self.guards(place), other.guards(place));
            let ways = [
                (true, sure.and_not(&was_possible)),
                (false, possible.and_not(&was_possible)),
                (false, sure.and_not(&was_sure)),
            ];
            ways.into_iter().find(|(_, when)| !when.is_never()).map(|(is_sure, when)| News {
                place: *place,
                is_sure,
                when,
            })
        };
        self.possible().order.iter().filter_map(news).collect()
    }
}

impl<'g> Paths<'g> {
    pub fn new(graph: &'g Graph, budget: StepBudget) -> Self {
        let mut paths = Self { graph, budget, room: [MOST_LISTED; 2], found: Vec::new(), unfinished: Vec::new() };
        paths.compare(Direction::More);
        paths.promotions();
        paths.compare(Direction::Less);
        paths
    }

    fn outlook(&self, side: Side, node: usize, is_backward: bool) -> Outlook<'g> {
        let moment = &self.graph.sides[side];
        let walk = |is_sure| {
            Walk::new(if is_backward { &moment.backward } else { &moment.forward }, node, is_sure, &self.budget)
        };
        Outlook { sure: walk(true), possible: moment.has_doubtful_edges.then(|| walk(false)) }
    }

    /// `None` once the steps have run out.
    fn news(&self, direction: Direction, node: usize, is_backward: bool) -> Option<(Outlook<'g>, Vec<News>)> {
        let [own, other] =
            [direction.high(), direction.high().other()].map(|side| self.outlook(side, node, is_backward));
        let news = (!self.budget.is_spent()).then(|| own.beyond(&other))?;
        Some((own, news))
    }

    fn compare(&mut self, direction: Direction) {
        let graph = self.graph;
        let (high, low) = (&graph.sides[direction.high()], &graph.sides[direction.high().other()]);
        let mut grown = Vec::new();
        // A class that only this side has is new to its members, whose edges to it say so.
        for (from, edges) in
            high.forward.iter().enumerate().filter(|(from, _)| !graph.is_hub(*from) || !low.backward[*from].is_empty())
        {
            let is_new =
                |edge: &&Edge| !low.edge(from, edge.to, edge.way).is_some_and(|old| old.chance.covers(&edge.chance));
            grown.extend(edges.iter().filter(is_new).map(|edge| (from, edge.to)));
        }
        let sources = distinct(grown.iter().map(|(from, _)| *from));
        let is_party = |node: &usize| !graph.is_hub(*node);
        let starts: Vec<_> = flood(&high.backward, sources.iter().copied()).into_iter().filter(is_party).collect();
        let mut ends: Vec<_> =
            flood(&high.forward, grown.iter().map(|(_, to)| *to)).into_iter().filter(is_party).collect();
        if sources.len() < ends.len().min(starts.len()) {
            let news = sources.iter().filter_map(|from| self.news(direction, *from, false)).flat_map(|(_, news)| news);
            ends = distinct(news.map(|news| news.place.0).filter(is_party));
        }
        // Administrators first, in case the steps run out.
        tiny_sort::stable::sort_by_key(&mut ends, |end| high.ranks[*end].is_top.is_never());
        let is_backward = ends.len() < starts.len();
        let (nodes, mut finished) = (if is_backward { &ends } else { &starts }, 0);
        while let Some((outlook, news)) = nodes.get(finished).and_then(|node| self.news(direction, *node, is_backward))
        {
            self.list(direction, nodes[finished], is_backward, &outlook, news, None);
            finished += 1;
        }
        if self.budget.is_spent() {
            self.unfinished
                .extend(starts[if is_backward { 0 } else { finished }..].iter().map(|node| (*node, direction)));
        }
    }

    /// The old paths to a role that the change makes an administrator.
    fn promotions(&mut self) {
        let (graph, known): (_, FxHashSet<_>) =
            (self.graph, self.found.iter().map(|path| (path.from, path.end())).collect());
        let PerSide { before, after } = graph.sides.as_ref().map(|side| &side.ranks);
        for role in (0..after.len()).filter(|role| graph.party(Side::Before, *role).is_some()) {
            let is_promoted = after[role].is_top.and_not(&before[role].is_top);
            if is_promoted.is_never() {
                continue;
            }
            let outlook = self.outlook(Side::After, role, true);
            if self.budget.is_spent() {
                let starts = flood(
                    &graph.sides.after.backward,
                    (role..after.len()).filter(|own| after[*own].is_top != before[*own].is_top),
                );
                return self.unfinished.extend(starts.into_iter().map(|node| (node, Direction::More)));
            }
            let nothing = Outlook { sure: Walk::default(), possible: None };
            let mut news = outlook.beyond(&nothing);
            news.retain_mut(|news| {
                news.when = news.when.and(&is_promoted);
                let is_known = known.contains(&(news.place.0, role));
                !is_known && !news.when.is_never() && after.get(news.place.0).is_none_or(|own| !own.is_administrator)
            });
            self.list(Direction::More, role, true, &outlook, news, Some(Way::Promotion));
        }
    }

    fn list(
        &mut self,
        direction: Direction,
        node: usize,
        is_backward: bool,
        outlook: &Outlook,
        mut news: Vec<News>,
        way: Option<Way>,
    ) {
        let graph = self.graph;
        let is_top =
            |side: Side, node: usize| graph.sides[side].ranks.get(node).is_some_and(|own| !own.is_top.is_never());
        // An administrator can take anyone over, which is no news.
        let is_all_powerful = |node: usize| {
            is_top(direction.high().other(), node)
                || graph.sides[direction.high()].ranks.get(node).is_some_and(|own| own.is_administrator)
        };
        let mut listed = FxHashSet::default();
        tiny_sort::stable::sort_by_key(&mut news, |news| news.place.1);
        for News { place, is_sure, when } in news {
            let (from, to) = if is_backward { (place.0, node) } else { (node, place.0) };
            if from == to
                || graph.is_hub(place.0)
                || listed.contains(&place.0)
                || (place.1 != Way::Assume && is_all_powerful(from))
            {
                continue;
            }
            let room = &mut self.room[usize::from(is_top(direction.high(), to))];
            if *room == 0 || self.budget.is_spent() {
                self.unfinished.push((from, direction));
                continue;
            }
            let walk = if outlook.sure.visits.contains_key(&place) { &outlook.sure } else { outlook.possible() };
            let turned =
                |(node, edge): (usize, &Edge)| Edge { to: if is_backward { node } else { edge.to }, ..edge.clone() };
            let mut edges: Vec<_> = walk.trail(place).map(turned).filter(|edge| !graph.is_hub(edge.to)).collect();
            if !is_backward {
                edges.reverse();
            }
            self.budget.spend(40 * edges.len());
            let between = || edges[..edges.len() - 1].iter().map(|edge| edge.to);
            // A path with a loop in it is there without the loop too, in an earlier way.
            let has_loop = distinct(edges.iter().map(|edge| edge.to).chain([from])).len() <= edges.len();
            if has_loop || (place.1 != Way::Assume && between().any(|node| is_top(direction.high(), node))) {
                continue;
            }
            *room = room.saturating_sub(edges.len());
            listed.insert(place.0);
            self.found.push(Path { direction, from, way: way.unwrap_or(place.1), is_sure, when, edges });
        }
    }
}

impl Path {
    pub fn end(&self) -> usize {
        self.edges.last().map_or(self.from, |last| last.to)
    }
}

/// For each node, a few of these roles that it can assume after the change.
pub fn heirs(graph: &Graph, roles: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    const MOST_NAMED: usize = 3;
    let backward = &graph.sides.after.backward;
    let mut inherited = vec![Vec::new(); backward.len()];
    let mut waiting: std::collections::VecDeque<_> = roles.map(|role| (role, role)).collect();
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
