//! A path as a reviewer needs it: which step is new, and which change makes it.

use policy_diff_decide::{Direction, StepBudget};
use policy_diff_report::{Proof, Side, Way};
use policy_diff_source::Guard;
use policy_diff_source::wording::some_of;
use rustc_hash::FxHashMap;

use super::arns::Arns;
use super::calls::{self, ANYTHING, PASS};
use super::graph::Graph;
use super::paths::Path;
use super::steps::{Edge, Stepper};
use crate::access::blame::{Blame, Culprit, Gain};
use crate::access::shelf::Shelf;

/// For working out whose policy makes a step new.
const BLAME_STEPS: u64 = 20_000_000;

pub struct Route {
    pub direction: Direction,
    pub from: usize,
    pub way: Way,
    pub proof: Proof,
    /// It holds by the policies that the input shows.
    pub is_shown: bool,
    pub leads_to_top: bool,
    /// It gives its start more than that already had.
    pub is_escalation: bool,
    pub when: Guard,
    pub hops: Vec<Hop>,
}

pub struct Hop {
    pub to: usize,
    /// The actions.
    pub how: String,
    /// The condition keys, in words. They come from the input.
    pub conditions: Option<String>,
    pub is_changed: bool,
    pub culprit: Option<Culprit>,
}

pub struct Router<'a> {
    shelf: &'a Shelf<'a>,
    blame: &'a Blame<'a>,
    graph: &'a Graph,
    stepper: Stepper<'a>,
    culprits: FxHashMap<(Side, usize, usize, Way), Option<Culprit>>,
}

impl<'a> Router<'a> {
    pub fn new(shelf: &'a Shelf<'a>, arns: &'a Arns, blame: &'a Blame<'a>, graph: &'a Graph) -> Self {
        Self {
            shelf,
            blame,
            graph,
            stepper: Stepper::new(arns, StepBudget::new(BLAME_STEPS)),
            culprits: FxHashMap::default(),
        }
    }

    pub fn route(&mut self, path: Path) -> Route {
        let (graph, high, end) = (self.graph, path.direction.high(), path.end());
        let starts = [path.from].into_iter().chain(path.edges.iter().map(|edge| edge.to));
        let (mut hops, mut is_seen) = (Vec::new(), true);
        for (from, edge) in starts.zip(&path.edges) {
            let hides = |side| {
                graph.party(side, from).is_some_and(|own| own.hides_policies)
                    || graph.party(side, edge.to).is_some_and(|own| own.hides_trust && edge.way != Way::Takeover)
            };
            is_seen &= !Side::BOTH.into_iter().any(hides);
            hops.push(self.hop(path.direction, from, edge));
        }
        if let Some(last) = hops.last_mut().filter(|_| path.way == Way::Promotion) {
            let actions = [calls::name(ANYTHING), "iam:AttachRolePolicy", "iam:PutRolePolicy"];
            let gain = Gain { direction: Direction::More, is_trust: false, actions: &actions, name: "" };
            (last.is_changed, last.culprit) =
                (true, self.blame.culprit(self.shelf, &self.shelf.directory.identities[end], &gain));
        }
        let is_federated =
            path.from.checked_sub(graph.count_identities()).is_some_and(|at| graph.outsiders[at].caller.is_federated());
        let leads_to_top = graph.is_top(high, end);
        let is_at_home = |side| {
            graph
                .party(side, path.from)
                .zip(graph.party(high, end))
                .is_some_and(|(a, b)| a.caller.account == b.caller.account)
        };
        let is_administrator = |side: Side| is_at_home(side) && graph.is_administrator(side, path.from);
        Route {
            direction: path.direction,
            from: path.from,
            way: if is_federated { path.way.max(Way::Federation) } else { path.way },
            proof: if path.is_sure && is_seen { Proof::Proven } else { Proof::Possible },
            is_shown: path.is_sure,
            leads_to_top,
            is_escalation: leads_to_top
                && path.direction == Direction::More
                && !Side::BOTH.into_iter().any(is_administrator),
            when: path.when,
            hops,
        }
    }

    fn hop(&mut self, direction: Direction, from: usize, edge: &Edge) -> Hop {
        let other = self.graph.step(direction.high().other(), from, edge.to, edge.way);
        let is_changed = !other.is_some_and(|other| other.covers(&edge.chance));
        let actions: Vec<_> =
            (edge.way == Way::PassRole).then_some(PASS).into_iter().chain([edge.call]).map(calls::name).collect();
        let key = (direction.high(), from, edge.to, edge.way);
        if is_changed && !self.culprits.contains_key(&key) {
            let culprit = self.culprit(direction, from, edge, &actions);
            self.culprits.insert(key, culprit);
        }
        Hop {
            to: edge.to,
            how: actions.join(" and "),
            conditions: (!edge.chance.keys.is_empty()).then(|| some_of(&edge.chance.keys)),
            is_changed,
            culprit: self.culprits.get(&key).cloned().flatten(),
        }
    }

    /// The role's side of a step is to blame if the caller, as the other side has it, could take the step too.
    fn culprit(&mut self, direction: Direction, from: usize, edge: &Edge, actions: &[&str]) -> Option<Culprit> {
        let (graph, identities, high) = (self.graph, &self.shelf.directory.identities, direction.high());
        let role = graph.party(high, edge.to)?;
        let is_roles_doing = match graph.party(high.other(), from) {
            None => from >= identities.len(),
            Some(old) => match edge.way {
                Way::PassRole => {
                    let launches = self.stepper.launches(&old.class);
                    self.stepper.pass(&old.class, &launches, edge.to, role)
                }
                Way::Takeover => {
                    role.handles.iter().find_map(|own| self.stepper.take_over(&old.class, edge.to, own, false))
                }
                _ => self.stepper.assume(&old.caller, Some(&old.class), edge.to, role),
            }
            .is_some_and(|own| own.chance.covers(&edge.chance)),
        };
        let name = |node: usize| match identities.get(node) {
            Some(own) => own.latest().map(|own| own.name.as_ref().map_or(own.address.clone(), |name| name.shown())),
            None => Some(graph.outsiders[node - identities.len()].name.trim_start_matches("account ").into()),
        };
        let blamed = |is_trust: bool| {
            let (own, other) = if is_trust { (edge.to, from) } else { (from, edge.to) };
            let gain = Gain { direction, is_trust, actions, name: &name(other)? };
            self.blame.culprit(self.shelf, identities.get(own)?, &gain)
        };
        blamed(is_roles_doing).or_else(|| blamed(!is_roles_doing))
    }
}
