//! Attaches findings about whole identities to the parts that cause them, where the gate and reviewers look.

use std::rc::Rc;

use policy_diff_decide::Direction;
use policy_diff_report::{Layer, Proof, Severity, Way};
use policy_diff_source::sorting::{distinct, grouped};
use policy_diff_source::wording::some_of;
use rustc_hash::FxHashMap;

use super::blame::{Blame, Culprit, Gain};
use super::holder::Holder;
use super::own::cap_that_stops;
use super::shelf::Shelf;
use super::{Actor, Escalation, Route};
use crate::changeset::Changeset;
use crate::directory::{HeldAs, PairedIdentity};
use crate::explain::{FiredRule, reaches_administrator};
use crate::project::JudgedPart;

/// Refers to parts by their index in [`Changeset::parts`].
#[derive(Default)]
pub struct PartFindings {
    found: Vec<Found>,
    held_back: Vec<Remark>,
}

struct Found {
    part: usize,
    fired: FiredRule,
    /// The name of the identity that the finding is about.
    name: String,
}

/// Says which cap holds back one of a part's own findings.
struct Remark {
    part: usize,
    finding: usize,
    sentence: String,
}

impl PartFindings {
    /// Also gives each actor's findings their locations, and adds those of its routes.
    pub fn gather(&mut self, actors: &mut [Actor], everyone: &[Holder], blame: &Blame, judged: &[JudgedPart]) {
        let mut holders = Vec::new();
        for (at, (Holder { shelf, identity, .. }, actor)) in everyone.iter().zip(&mut *actors).enumerate() {
            let parts = if actor.is_touched { granting_parts(shelf, blame, identity) } else { continue };
            for fired in &mut actor.findings {
                let action = fired.request.as_ref().map_or("", |request| &request.action);
                let gain = Gain { direction: Direction::More, is_trust: false, actions: &[action], name: "" };
                fired.is_sensitive = actor.is_sensitive;
                let culprit = blame.culprit(shelf, identity, &gain).filter(Culprit::may_move_access);
                let Some(Culprit { part, location, .. }) = culprit else { continue };
                fired.location = location;
                let mut known = parts.iter().flat_map(|part| &judged[*part].judgement.findings);
                if !known.any(|other| other.says_all_of(fired)) {
                    let fired = FiredRule { detail: format!("{}, for {}", fired.detail, actor.name), ..fired.clone() };
                    self.found.push(Found { part, fired, name: actor.name.clone() });
                }
            }
            holders.extend(parts.into_iter().map(|part| (part, at)));
        }
        for (part, holders) in grouped(holders) {
            for (finding, fired) in judged[part].judgement.findings.iter().enumerate() {
                let sentence = held_back(everyone, actors, &holders, fired);
                self.held_back.extend(sentence.map(|sentence| Remark { part, finding, sentence }));
            }
        }
        (0..actors.len()).for_each(|at| self.gather_escalations(actors, at));
    }

    /// Adds a finding for the actor's best escalation path, and one on each part that opens such a path.
    fn gather_escalations(&mut self, actors: &mut [Actor], at: usize) {
        let mut routes: Vec<_> = actors[at].routes.iter().filter(|route| route.escalation.is_some()).collect();
        tiny_sort::stable::sort_by_key(&mut routes, |route| (!route.is_shown, route.hops.len()));
        let mut parts = Vec::new();
        for route in &routes {
            let Some(part) = route.culprit().map(|own| own.part).filter(|part| !parts.contains(part)) else { continue };
            parts.push(part);
            self.found.extend(of_route(actors, route).map(|fired| Found {
                part,
                fired,
                name: actors[at].name.clone(),
            }));
        }
        let own = routes.first().and_then(|route| of_route(actors, route));
        actors[at].findings.extend(own);
        tiny_sort::stable::sort_by_key(&mut actors[at].findings, |fired| fired.severity);
    }

    /// A part gets each rule once, at its worst severity among the identities.
    pub fn add_to(mut self, changeset: &Changeset, judged: &mut [JudgedPart]) {
        for Remark { part, finding, sentence } in self.held_back {
            judged[part].judgement.findings[finding].held_back = Some(sentence);
        }
        for ((_, _, part), judged) in changeset.parts().zip(judged.iter_mut()) {
            let public = judged.judgement.findings.iter_mut().filter(|fired| fired.rule.code == "public-access");
            let sentence = |name| format!("Block Public Access holds this back while {name} is on.");
            public.for_each(|fired| fired.held_back = part.blocked_by.map(sentence));
        }
        let key = |own: &Found| (own.part, own.fired.rule.code);
        tiny_sort::stable::sort_by_key(&mut self.found, |own| (key(own), own.fired.severity, own.fired.detail.len()));
        for alike in self.found.chunk_by(|one, next| key(one) == key(next)) {
            let [first, others @ ..] = alike else { continue };
            let (names, mut fired): (Vec<_>, _) = (others.iter().map(|own| &own.name).collect(), first.fired.clone());
            fired.detail.extend((!names.is_empty()).then(|| format!("; likewise {}", some_of(&names))));
            fired.is_sensitive |= others.iter().any(|own| own.fired.is_sensitive);
            let findings = &mut judged[first.part].judgement.findings;
            findings.retain(|milder| milder.rule.code != fired.rule.code);
            findings.push(fired);
            tiny_sort::stable::sort_by_key(findings, |fired| fired.severity);
        }
    }
}

/// The changed parts that give the identity a new identity policy.
fn granting_parts(shelf: &Shelf, blame: &Blame, identity: &PairedIdentity) -> Vec<usize> {
    let old = identity.contents().before;
    let grants = identity.policies().after.iter().filter(|held| held.layer == HeldAs::Grant);
    let new = grants.filter(|held| old.binary_search(&(held.layer, held.document)).is_err());
    distinct(new.flat_map(|held| blame.parts_of(shelf, identity, held)))
}

/// A sentence that names the holders for whom a cap stops one of a part's findings.
fn held_back(everyone: &[Holder], actors: &[Actor], holders: &[usize], fired: &FiredRule) -> Option<String> {
    let request = fired.request.as_ref().filter(|_| fired.rule.is_about_holder())?;
    let (mut known, mut stopped, mut free) = (FxHashMap::default(), Vec::new(), Vec::new());
    for (actor, holder @ Holder { identity, .. }) in holders.iter().map(|at| (&actors[*at], &everyone[*at])) {
        let stops = || {
            let is_it = |own: &FiredRule| own.rule.code == fired.rule.code || fired.rule.is_implied_by(own.rule);
            let takes_effect = actor.own.findings.iter().any(is_it);
            let has_cap =
                identity.policies().after.iter().any(|held| !matches!(held.layer, HeldAs::Grant | HeldAs::Trust));
            (has_cap && !takes_effect).then(|| cap_that_stops(holder, request)).flatten()
        };
        let name = if actor.has_secret_name { "a holder" } else { &actor.name };
        match *known.entry(Rc::as_ptr(&actor.own)).or_insert_with(stops) {
            Some(layer) => stopped.push((layer, name)),
            None => free.push(name),
        }
    }
    let by_layer = grouped(stopped).into_iter().map(|(layer, names)| {
        let cap = if layer == Layer::Boundary { "a permissions boundary" } else { "a service control policy" };
        format!("for {} by {cap}", some_of(&names))
    });
    let stopped = Some(by_layer.collect::<Vec<_>>().join(", and ")).filter(|own| !own.is_empty())?;
    let rest = if free.is_empty() { String::new() } else { format!(", but not for {}", some_of(&free)) };
    Some(format!("Held back {stopped}{rest}."))
}

fn of_route(actors: &[Actor], route: &Route) -> Option<FiredRule> {
    let on_path = || [route.from].into_iter().chain(route.hops.iter().map(|hop| hop.to)).map(|at| &actors[at]);
    let new = route.hops.iter().find(|hop| hop.is_changed).or(route.hops.last())?;
    let mut detail = on_path().map(|actor| &*actor.name).collect::<Vec<_>>().join(" → ");
    detail += &match (route.way, route.escalation?) {
        (Way::Promotion, _) => ", which is now one".into(),
        (_, Escalation::Editable) => ", which it can both become and give any policy".into(),
        _ => format!(", by {}", new.how),
    };
    detail.extend((!route.when.is_always()).then(|| format!(", when {}", route.when.words())));
    let is_shown = route.is_shown && route.escalation != Some(Escalation::Former);
    detail += match route.proof {
        _ if !is_shown => ", depending on what the input does not show",
        Proof::Proven => "",
        _ => ", as far as the input shows their policies",
    };
    Some(FiredRule {
        severity: if is_shown { Severity::Critical } else { Severity::High },
        location: new.culprit.as_ref().and_then(|culprit| culprit.location.clone()),
        is_sensitive: on_path().any(|actor| actor.has_secret_name || (actor.is_sensitive && !route.when.is_always())),
        ..reaches_administrator(detail)?
    })
}
