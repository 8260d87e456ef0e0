//! Who can now do what. This adds findings to parts, but never changes their verdicts.
//!
//! `own` judges one identity (a `holder`) under all its policies, which `layers` pools from the documents in `shelf`.
//! `reach` finds the roles that it can become. Both test who calls with `facts` and `arns`. `findings` puts each danger
//! on the part that `blame` finds behind it.

mod actor;
mod arns;
mod blame;
mod facts;
mod findings;
mod holder;
mod layers;
mod own;
mod reach;
mod shelf;

use std::rc::Rc;

use policy_diff_decide::{Direction, StepBudget};
use policy_diff_report::{DataSet, IdentityKind, PerSide, Proof};
use rustc_hash::FxHashMap;

pub use self::actor::Actor;
use self::arns::{Fit, IdentityArns};
use self::blame::Blame;
use self::findings::PartFindings;
use self::holder::Holder;
use self::own::OwnAccess;
use self::reach::Reached;
pub use self::reach::{Escalation, Hop, Route};
use self::shelf::Shelf;
use crate::changeset::Changeset;
use crate::directory::HeldAs;
use crate::explain::unchecked::{OUT_OF_STEPS, anything, keep_worst};
use crate::load::Loader;
use crate::project::JudgedPart;
use crate::steps::{REACH_STEPS, SharedSteps};

/// Only this many identities get a real action in their examples, since choosing one scans AWS's whole list.
const MOST_WITH_REAL_ACTIONS: usize = 100;

/// One directory's identities, and then its outsiders. Routes refer to them by index.
pub struct JudgedDirectory {
    pub actors: Vec<Actor>,
    pub wants: Vec<DataSet>,
    /// The directory's root module or template, if several changed.
    pub unit: Option<String>,
}

/// A cache key: identities with the same policies and the same results in caller tests have the same answer.
type Likeness = (PerSide<Option<(Vec<(HeldAs, usize)>, Vec<Fit>)>>, bool, bool);

struct Assessor<'a> {
    loader: Loader<'a>,
    steps: SharedSteps,
    judged: usize,
    unchanged: Rc<OwnAccess>,
}

/// `judged` is in the order of [`Changeset::parts`].
pub fn judge(changeset: &Changeset, loader: Loader, judged: &mut [JudgedPart]) -> Vec<JudgedDirectory> {
    let touched: Vec<_> = changeset.directories.iter().filter(|own| own.may_differ()).collect();
    let (mut directories, mut findings) = (Vec::new(), PartFindings::default());
    if !touched.is_empty() {
        let (blame, budget) = (Blame::new(changeset, judged), StepBudget::new(REACH_STEPS));
        let unchanged = Rc::new(OwnAccess::no_change());
        let mut assessor = Assessor { loader, steps: SharedSteps::default(), judged: 0, unchanged };
        for directory in touched {
            let shelf = Shelf::new(directory, loader, &changeset.secrets);
            let arns = IdentityArns::new(&shelf);
            let holders: Vec<_> = directory.identities.iter().map(|own| Holder::new(&shelf, &arns, own)).collect();
            let mut actors = assessor.actors(&holders);
            let changed: Vec<_> = (0..actors.len()).filter(|at| actors[*at].is_changed_in_place()).collect();
            add_routes(
                &mut actors,
                reach::reached(&shelf, &arns, &holders, &blame, &changed, &budget),
                &assessor.unchanged,
            );
            findings.gather(&mut actors, &holders, &blame, judged);
            let wants = [
                (DataSet::Actions, actors.iter().any(|actor| actor.own.wants_catalogue)),
                (DataSet::ManagedPolicies, shelf.wants_managed_policies()),
            ];
            directories.push(JudgedDirectory {
                actors,
                unit: directory.prefix.strip_suffix(": ").map(str::to_owned),
                wants: wants.into_iter().filter(|own| own.1).map(|own| own.0).collect(),
            });
        }
    }
    findings.add_to(changeset, judged);
    let is_unfinished = |own: &Actor| own.own.lacks_findings || own.unfinished.contains(&Direction::More);
    if directories.iter().flat_map(|own| &own.actors).any(is_unfinished) {
        // Any gain may be the one that opens a path which was not found.
        let gaining = judged.iter_mut().map(|own| &mut own.judgement).filter(|own| own.proofs.more == Proof::Proven);
        gaining.for_each(|own| keep_worst(&mut own.unchecked, Some(anything(OUT_OF_STEPS))));
    }
    directories
}

impl Assessor<'_> {
    fn actors(&mut self, holders: &[Holder]) -> Vec<Actor> {
        let mut known: FxHashMap<Likeness, Rc<OwnAccess>> = FxHashMap::default();
        let mut actor = |holder @ Holder { identity, .. }: &Holder| {
            if !identity.may_differ() {
                return Actor::of(holder, self.unchanged.clone());
            }
            let mut contents = identity.contents();
            let sides = PerSide::from_fn(|side| {
                contents[side].retain(|(layer, _)| *layer != HeldAs::Trust);
                identity.sides[side].as_ref().map(|_| (contents[side].clone(), holder.standing(side)))
            });
            let keeps_its_policies = contents.before == contents.after && sides.iter().all(Option::is_some);
            let own = match sides.before == sides.after {
                true => self.unchanged.clone(),
                false => {
                    let likeness = (sides, identity.hides_policies, identity.hides_boundary);
                    known.entry(likeness).or_insert_with(|| self.own_access(holder)).clone()
                }
            };
            Actor { keeps_its_policies, ..Actor::of(holder, own) }
        };
        holders.iter().map(&mut actor).collect()
    }

    fn own_access(&mut self, holder: &Holder) -> Rc<OwnAccess> {
        let (allowance, data) = (self.steps.allowance(), self.loader.data);
        let budget = StepBudget::new(allowance);
        self.judged += 1;
        let own = OwnAccess::of(holder, &budget, (self.judged <= MOST_WITH_REAL_ACTIONS).then_some(data));
        self.steps.charge(allowance - budget.left());
        Rc::new(own)
    }
}

fn add_routes(actors: &mut Vec<Actor>, reached: Reached, unchanged: &Rc<OwnAccess>) {
    actors.iter_mut().zip(reached.beyond).for_each(|(actor, beyond)| actor.beyond = beyond);
    for outsider in reached.outsiders {
        let own = Actor::new(outsider.identity, outsider.name, IdentityKind::Outsider, unchanged.clone());
        actors.push(Actor { has_secret_name: outsider.is_sensitive, is_sensitive: outsider.is_sensitive, ..own });
    }
    actors.iter_mut().zip(reached.inherited).for_each(|(actor, roles)| actor.inherits = roles);
    reached.routes.into_iter().for_each(|route| actors[route.from].routes.push(route));
    for (node, direction) in reached.unfinished {
        let own = actors.get_mut(node).filter(|actor| !actor.unfinished.contains(&direction));
        own.into_iter().for_each(|actor| actor.unfinished.push(direction));
    }
}
