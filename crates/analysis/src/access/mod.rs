//! Who can now do what. It adds findings to the parts, and never touches a verdict of theirs.
//!
//! `own` judges an identity under all its policies, which `layers` pools from the `shelf`. `reach` finds the roles that
//! it can become. `findings` puts what is dangerous in either on the part that `blame` finds behind it.

mod blame;
mod findings;
mod layers;
mod own;
mod reach;
mod shelf;

use std::rc::Rc;

use policy_diff_decide::{Direction, StepBudget};
use policy_diff_report::{Cause, DataSet, IdentityKind, PerSide, Proof};
use rustc_hash::FxHashMap;

use self::blame::Blame;
use self::findings::PartFindings;
pub use self::own::OwnAccess;
pub use self::reach::{Hop, Route};
use self::shelf::Shelf;
use crate::changeset::Changeset;
use crate::directory::{Directory, HeldAs, PairedIdentity};
use crate::explain::FiredRule;
use crate::load::Loader;
use crate::project::JudgedPart;
use crate::steps::{REACH_STEPS, SharedSteps};

/// So many identities get the most telling real action in their examples, which takes a look at AWS's whole list.
const MOST_WITH_REAL_ACTIONS: usize = 100;

/// One directory's identities, and then its outsiders. Routes name them by their place here.
pub struct JudgedDirectory {
    pub actors: Vec<Actor>,
    pub wants: Vec<DataSet>,
}

/// An identity or an outsider. Any text in it may be a secret.
pub struct Actor {
    pub identity: String,
    pub name: String,
    pub kind: IdentityKind,
    pub event: Option<&'static str>,
    pub has_secret_name: bool,
    /// One of its policies is, or its name.
    pub is_sensitive: bool,
    pub is_touched: bool,
    pub own: Rc<OwnAccess>,
    /// Why the change may do more to it than its policies show.
    pub doubt: Option<(Cause, String)>,
    pub findings: Vec<FiredRule>,
    pub routes: Vec<Route>,
    /// The directions in which it may have more routes.
    pub unfinished: Vec<Direction>,
    pub inherits: Vec<usize>,
    /// Roles outside the input that its own policies newly let it assume.
    pub unseen_roles: Vec<String>,
    pub assumptions: Vec<&'static str>,
}

/// Identities with the same policies have the same answer.
type Likeness = (PerSide<Option<Vec<(HeldAs, usize)>>>, bool, bool);

struct Assessor<'a> {
    loader: Loader<'a>,
    steps: SharedSteps,
    judged: usize,
    unchanged: Rc<OwnAccess>,
}

/// `judged` is in the order of [`Changeset::parts`].
pub fn judge(changeset: &Changeset, loader: Loader, judged: &mut [JudgedPart]) -> Vec<JudgedDirectory> {
    let is_touched = |own: &&Directory| own.identities.iter().any(PairedIdentity::is_touched);
    let touched: Vec<_> = changeset.directories.iter().filter(is_touched).collect();
    let (mut directories, mut findings) = (Vec::new(), PartFindings::default());
    if !touched.is_empty() {
        let (blame, budget) = (Blame::new(changeset, judged), StepBudget::new(REACH_STEPS));
        let unchanged = Rc::new(OwnAccess::no_change());
        let mut assessor = Assessor { loader, steps: SharedSteps::default(), judged: 0, unchanged };
        for directory in touched {
            let shelf = Shelf::new(directory, loader, &changeset.secrets);
            let mut actors = assessor.actors(&shelf);
            add_routes(&mut actors, &shelf, &blame, &budget, &assessor.unchanged);
            findings.gather(&mut actors, &shelf, &blame, judged);
            let wants = [
                (DataSet::Actions, actors.iter().any(|actor| actor.own.wants_catalogue)),
                (DataSet::ManagedPolicies, shelf.wants_managed_policies()),
            ];
            directories.push(JudgedDirectory {
                actors,
                wants: wants.into_iter().filter(|own| own.1).map(|own| own.0).collect(),
            });
        }
    }
    findings.add_to(changeset, judged);
    directories
}

impl Assessor<'_> {
    fn actors(&mut self, shelf: &Shelf) -> Vec<Actor> {
        let mut known: FxHashMap<Likeness, Rc<OwnAccess>> = FxHashMap::default();
        let mut actor = |identity: &PairedIdentity| {
            let own = |(exists, mut contents): (&Option<_>, Vec<(HeldAs, usize)>)| {
                contents.retain(|(layer, _)| *layer != HeldAs::Trust);
                exists.as_ref().map(|_| contents)
            };
            let contents = identity.sides.as_ref().zip(identity.contents()).map(own);
            let own = match contents.before == contents.after {
                true => self.unchanged.clone(),
                false => {
                    let likeness = (contents, identity.hides_policies, identity.hides_boundary);
                    known.entry(likeness).or_insert_with(|| self.own_access(shelf, identity)).clone()
                }
            };
            Actor::of(shelf, identity, own)
        };
        shelf.directory.identities.iter().map(&mut actor).collect()
    }

    fn own_access(&mut self, shelf: &Shelf, identity: &PairedIdentity) -> Rc<OwnAccess> {
        let (allowance, data) = (self.steps.allowance(), self.loader.data);
        let budget = StepBudget::new(allowance);
        self.judged += 1;
        let own = OwnAccess::of(shelf, identity, &budget, (self.judged <= MOST_WITH_REAL_ACTIONS).then_some(data));
        self.steps.charge(allowance - budget.left());
        Rc::new(own)
    }
}

fn add_routes(actors: &mut Vec<Actor>, shelf: &Shelf, blame: &Blame, budget: &StepBudget, unchanged: &Rc<OwnAccess>) {
    let is_changed = |at: &usize| {
        let proofs = actors[*at].own.proofs;
        actors[*at].event.is_none() && proofs.more.max(proofs.less) > Proof::RuledOut
    };
    let changed: Vec<_> = (0..actors.len()).filter(is_changed).collect();
    let reached = reach::reached(shelf, blame, &changed, budget);
    for (actor, beyond) in actors.iter_mut().zip(reached.beyond) {
        actor.unseen_roles = beyond.roles;
        actor.assumptions.extend(beyond.hides_trust.then_some("The input does not show all who can become it."));
    }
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

impl Actor {
    fn new(identity: String, name: String, kind: IdentityKind, own: Rc<OwnAccess>) -> Self {
        Self {
            identity,
            name,
            kind,
            event: None,
            has_secret_name: false,
            is_sensitive: false,
            is_touched: false,
            own,
            doubt: None,
            findings: Vec::new(),
            routes: Vec::new(),
            unfinished: Vec::new(),
            inherits: Vec::new(),
            unseen_roles: Vec::new(),
            assumptions: Vec::new(),
        }
    }

    fn of(shelf: &Shelf, identity: &PairedIdentity, own: Rc<OwnAccess>) -> Self {
        let (latest, sides) = (identity.latest(), identity.sides.as_ref());
        let address = latest.map(|own| format!("{}{}", shelf.directory.prefix, own.address)).unwrap_or_default();
        let arn = sides.into_iter().rev().flatten().find_map(|own| own.arn.as_deref());
        let name = latest.and_then(|own| own.name.as_ref()?.as_str());
        let has_secret_name = latest.is_some_and(|own| own.is_marked);
        let name = name.map_or_else(
            || address.trim_start_matches(&format!("{}/", identity.kind.noun())).to_owned(),
            str::to_owned,
        );
        Self {
            event: sides.before.is_none().then_some("added").or(sides.after.is_none().then_some("removed")),
            has_secret_name,
            is_sensitive: has_secret_name
                || identity.policies().into_iter().flatten().any(|held| shelf.is_sensitive(held)),
            is_touched: identity.is_touched(),
            doubt: identity.doubt.clone(),
            findings: own.findings.clone(),
            assumptions: identity.assumptions.clone(),
            ..Self::new(arn.map_or(address, str::to_owned), name, identity.kind, own)
        }
    }

    pub fn is_listed(&self) -> bool {
        self.is_touched || !(self.routes.is_empty() && self.unfinished.is_empty() && self.inherits.is_empty())
    }
}
