//! All that is known of one identity or outsider.

use std::rc::Rc;

use policy_diff_decide::{Direction, PerDirection};
use policy_diff_report::{Cause, IdentityKind, Proof};

use super::holder::Holder;
use super::own::OwnAccess;
use super::reach::{Beyond, Route};
use crate::explain::FiredRule;

/// Any text in an actor may be a secret.
pub struct Actor {
    pub identity: String,
    pub name: String,
    pub kind: IdentityKind,
    pub event: Option<&'static str>,
    pub has_secret_name: bool,
    /// The actor's name or one of its policies is sensitive.
    pub is_sensitive: bool,
    pub is_touched: bool,
    pub own: Rc<OwnAccess>,
    /// Why the change may affect the actor in ways that its policies do not show.
    pub doubt: Option<(Cause, String)>,
    pub findings: Vec<FiredRule>,
    pub routes: Vec<Route>,
    /// The directions in which the search stopped early, so that routes may be missing.
    pub unfinished: Vec<Direction>,
    pub inherits: Vec<usize>,
    pub beyond: Beyond,
    /// The actor's policies are unchanged, so only a new name, path or tag can change what they allow.
    pub keeps_its_policies: bool,
    pub assumptions: Vec<&'static str>,
}

impl Actor {
    pub(super) fn new(identity: String, name: String, kind: IdentityKind, own: Rc<OwnAccess>) -> Self {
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
            beyond: Beyond::default(),
            keeps_its_policies: false,
            assumptions: Vec::new(),
        }
    }

    pub(super) fn of(Holder { shelf, identity, .. }: &Holder, own: Rc<OwnAccess>) -> Self {
        let (latest, sides) = (identity.latest(), identity.sides.as_ref());
        let address = latest.map(|own| format!("{}{}", shelf.directory.prefix, own.address)).unwrap_or_default();
        let arn = sides.into_iter().rev().flatten().find_map(|own| own.arn.as_deref());
        let name = latest.and_then(|own| own.name.as_ref()?.as_str());
        let has_secret_name = latest.is_some_and(|own| own.is_marked);
        let name = name.map_or_else(
            || {
                latest
                    .map_or("", |own| &own.address)
                    .trim_start_matches(&format!("{}/", identity.kind.noun()))
                    .to_owned()
            },
            str::to_owned,
        );
        Self {
            event: sides.before.is_none().then_some("added").or(sides.after.is_none().then_some("removed")),
            has_secret_name,
            is_sensitive: has_secret_name
                || identity.policies().into_iter().flatten().any(|held| shelf.is_sensitive(held)),
            is_touched: identity.is_touched() || own.is_changed(),
            doubt: identity.doubt.clone(),
            findings: own.findings.clone(),
            assumptions: identity.assumptions.clone(),
            ..Self::new(arn.map_or(address, str::to_owned), name, identity.kind, own)
        }
    }

    pub fn is_changed_in_place(&self) -> bool {
        self.event.is_none() && self.own.is_changed()
    }

    /// For each direction, how surely the actor's access moves that way without any part of the report doing so.
    pub fn unexplained(&self) -> PerDirection<Proof> {
        PerDirection::from_fn(|direction| {
            let routes = self.routes.iter().filter(|own| own.direction == direction && own.culprit().is_none());
            let own = if self.keeps_its_policies { self.own.proofs[direction] } else { Proof::RuledOut };
            routes.map(|route| if route.is_shown { Proof::Proven } else { Proof::Possible }).fold(own, Proof::max)
        })
    }

    pub fn is_listed(&self) -> bool {
        self.is_touched || !(self.routes.is_empty() && self.unfinished.is_empty() && self.inherits.is_empty())
    }
}
