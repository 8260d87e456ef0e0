//! A path as a reviewer needs it: which step is new, and which change makes it.

use policy_diff_decide::{Direction, StepBudget};
use policy_diff_report::{Proof, Side, Way};
use policy_diff_source::Guard;
use policy_diff_source::wording::some_of;
use rustc_hash::FxHashMap;

use super::calls::{self, ANYTHING, PASS};
use super::graph::Graph;
use super::paths::Path;
use super::steps::{Edge, Stepper};
use crate::access::arns::IdentityArns;
use crate::access::blame::{Blame, Culprit, Gain};
use crate::access::shelf::Shelf;

/// The budget for working out whose policy makes a step new.
const BLAME_STEPS: u64 = 20_000_000;

pub struct Route {
    pub direction: Direction,
    pub from: usize,
    pub way: Way,
    pub proof: Proof,
    /// The route surely exists, going by the policies that the input shows.
    pub is_shown: bool,
    pub leads_to_top: bool,
    /// `None` unless the route newly gives its first identity every permission.
    pub escalation: Option<Escalation>,
    pub when: Guard,
    pub hops: Vec<Hop>,
}

/// What the identity at the end of a route is.
#[derive(Clone, Copy, PartialEq)]
pub enum Escalation {
    Administrator,
    /// The route's first identity can act as it, and edit its policies.
    Editable,
    /// It was an administrator, and the input does not show what it is now.
    Former,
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

impl Route {
    /// The first change on the route whose part may move access in the route's direction.
    pub fn culprit(&self) -> Option<&Culprit> {
        self.hops.iter().filter_map(|hop| hop.culprit.as_ref()).find(|own| own.may_move_access())
    }
}

impl<'a> Router<'a> {
    pub fn new(shelf: &'a Shelf<'a>, arns: &'a IdentityArns, blame: &'a Blame<'a>, graph: &'a Graph) -> Self {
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
            (last.is_changed, last.culprit) = (true, self.promoter(end));
        }
        let outsider = path.from.checked_sub(graph.count_identities()).map(|at| &graph.outsiders[at]);
        let is_federated = outsider.is_some_and(|own| own.callers[high].is_federated());
        // A reference on the other side may be this outsider by another name, which the trust policy's verdict allows for.
        let entry = outsider.and(hops.first()).and_then(|hop| hop.culprit.as_ref());
        let is_shown = path.is_sure && entry.is_none_or(|own| own.proof != Proof::Possible);
        Route {
            direction: path.direction,
            from: path.from,
            way: if is_federated { path.way.max(Way::Federation) } else { path.way },
            proof: if is_shown && is_seen { Proof::Proven } else { Proof::Possible },
            is_shown,
            leads_to_top: graph.is_top(high, end),
            escalation: self.escalation(&path),
            when: path.when,
            hops,
        }
    }

    /// The change that made `promoted` an administrator: to its own policies, or else to an identity that it can edit.
    fn promoter(&self, promoted: usize) -> Option<Culprit> {
        let actions = [calls::name(ANYTHING), "iam:AttachRolePolicy", "iam:PutRolePolicy"];
        let edited = self.graph.editable(Side::After, promoted).flat_map(|other| [(other, false), (other, true)]);
        [(promoted, false)].into_iter().chain(edited).find_map(|(own, is_trust)| {
            let gain = Gain { direction: Direction::More, is_trust, actions: &actions, name: "" };
            self.blame
                .culprit(self.shelf, &self.shelf.directory.identities[own], &gain)
                .filter(Culprit::may_move_access)
        })
    }

    fn escalation(&self, path: &Path) -> Option<Escalation> {
        let (graph, from, end) = (self.graph, path.from, path.end());
        let role = graph.party(Side::After, end).filter(|_| path.direction == Direction::More)?;
        let is_at_home = |side| graph.party(side, from).is_some_and(|own| own.caller.account == role.caller.account);
        let is_newly_top = graph.is_top(Side::After, from) && !graph.is_top(Side::Before, from);
        match () {
            () if Side::BOTH.into_iter().any(|side| is_at_home(side) && graph.is_administrator(side, from)) => None,
            () if graph.is_top(Side::After, end) => Some(Escalation::Administrator),
            () if is_newly_top && graph.editable(Side::After, from).any(|own| own == end) => Some(Escalation::Editable),
            () => (role.hides_policies && graph.is_top(Side::Before, end)).then_some(Escalation::Former),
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

    /// Blames the target role if the caller could take the step even with its policies from the other side.
    fn culprit(&mut self, direction: Direction, from: usize, edge: &Edge, actions: &[&str]) -> Option<Culprit> {
        let (graph, identities, high) = (self.graph, &self.shelf.directory.identities, direction.high());
        let role = graph.party(high, edge.to)?;
        let is_roles_doing = match graph.party(high.other(), from) {
            None => from >= identities.len() || identities[edge.to].trust_differs(),
            Some(old) => match edge.way {
                Way::PassRole => {
                    let launches = self.stepper.launches(&old.class);
                    self.stepper.pass(&old.class, &launches, edge.to, role)
                }
                Way::Takeover => {
                    let handles = Vec::from_iter(0..role.handles.len());
                    [false, true]
                        .into_iter()
                        .find_map(|edits| self.stepper.take_over(&old.class, edge.to, role, &handles, edits))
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
