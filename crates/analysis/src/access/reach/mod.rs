//! Which identities each one can become, before and after.
//!
//! 1. `rules` cuts statements down to the actions in `calls`, and `parties` sorts the
//!    identities into classes with the same rules. `outsiders` adds those whom only a trust policy names.
//! 2. `steps` decides one step, with `chance` for its conditions. `graph` has them all, with `powers` for those of a class and `index` to skip most.
//! 3. `walk` follows them, `outlook` and `paths` compare the two sides, and `routes` puts a path into words.

mod calls;
mod chance;
mod graph;
mod index;
mod outlook;
mod outsiders;
mod parties;
mod paths;
mod powers;
mod routes;
mod rules;
mod steps;
mod walk;

use policy_diff_decide::{Direction, StepBudget};
use policy_diff_report::PerSide;
use policy_diff_source::sorting::distinct;
use rustc_hash::FxHashSet;

use self::graph::Graph;
pub use self::outsiders::Outsider;
use self::parties::Party;
use self::paths::Paths;
use self::routes::Router;
pub use self::routes::{Escalation, Hop, Route};
use self::walk::heirs;
use super::arns::{IdentityArns, account_in};
use super::blame::Blame;
use super::holder::Holder;
use super::shelf::Shelf;

/// Nodes are the directory's identities, and then the outsiders.
pub struct Reached {
    pub outsiders: Vec<Outsider>,
    pub routes: Vec<Route>,
    /// The nodes that may have more routes than were found.
    pub unfinished: Vec<(usize, Direction)>,
    /// For each node, a few of the changed roles that it can assume.
    pub inherited: Vec<Vec<usize>>,
    /// Indexed by identity.
    pub beyond: Vec<Beyond>,
}

/// Where an identity's paths leave the input.
#[derive(Default)]
pub struct Beyond {
    /// The input does not show all of the identity's trust policy after the change.
    pub hides_trust: bool,
    /// The trust policy is partly hidden, and it also changed.
    pub has_unknown_trust_edit: bool,
    /// Roles outside the input that the identity's own policies newly let it assume.
    pub roles: Vec<String>,
}

/// `changed` are the identities whose own access changes.
pub fn reached(
    shelf: &Shelf,
    arns: &IdentityArns,
    holders: &[Holder],
    blame: &Blame,
    changed: &[usize],
    budget: &StepBudget,
) -> Reached {
    let (graph, is_whole) =
        budget.capped(budget.left() / 2, || (Graph::new(shelf, arns, holders, budget), !budget.is_spent()));
    let identities = 0..graph.count_identities();
    let beyond =
        identities.clone().map(|own| beyond(&holders[own], PerSide::from_fn(|side| graph.party(side, own)))).collect();
    let inherited = heirs(&graph.sides.after.backward, changed.iter().copied());
    let (routes, unfinished) = if is_whole {
        let Paths { found, unfinished, .. } = Paths::new(&graph, budget.clone());
        let mut router = Router::new(shelf, arns, blame, &graph);
        (found.into_iter().map(|path| router.route(path)).collect(), unfinished)
    } else {
        let is_touched = |own: &usize| shelf.directory.identities[*own].may_differ();
        (Vec::new(), identities.filter(is_touched).flat_map(|own| Direction::BOTH.map(|way| (own, way))).collect())
    };
    Reached { outsiders: graph.outsiders, routes, unfinished, inherited, beyond }
}

fn beyond(Holder { shelf, arns, identity, .. }: &Holder, sides: PerSide<Option<&Party>>) -> Beyond {
    let is_same = sides.before.map(|own| own.class.id) == sides.after.map(|own| own.class.id);
    let named = sides.map(|party| party.filter(|_| !is_same).into_iter().flat_map(|own| own.class.assumable()));
    let old: FxHashSet<_> = named.before.map(|entry| &entry.normal).collect();
    let is_absent = |arn: &str| {
        shelf.directory.is_whole_account && sides.after.is_some_and(|own| *own.caller.account == *account_in(arn))
    };
    let new =
        named.after.filter(|own| !old.contains(&own.normal) && !arns.is_known(&own.normal) && !is_absent(&own.normal));
    let roles = distinct(new.map(|entry| entry.written.to_string()));
    let hides_trust = sides.after.is_some_and(|own| own.hides_trust);
    Beyond { hides_trust, has_unknown_trust_edit: hides_trust && identity.trust_differs(), roles }
}
