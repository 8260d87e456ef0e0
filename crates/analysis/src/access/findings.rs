//! Puts what is found of whole identities on the parts that cause it, where a gate and a reviewer look.

use std::rc::Rc;

use policy_diff_decide::Direction;
use policy_diff_report::{Layer, Request, Severity, Way};
use policy_diff_source::sorting::{distinct, grouped};
use policy_diff_source::wording::some_of;
use rustc_hash::FxHashMap;

use super::blame::{Blame, Gain};
use super::own::cap_that_stops;
use super::shelf::Shelf;
use super::{Actor, Route};
use crate::changeset::Changeset;
use crate::directory::{HeldAs, PairedIdentity};
use crate::explain::{FiredRule, reaches_administrator};
use crate::project::JudgedPart;

/// Parts go by their place in [`Changeset::parts`].
#[derive(Default)]
pub struct PartFindings {
    /// Each with the name of the identity that it is about.
    found: Vec<((usize, &'static str), (FiredRule, String))>,
    /// A part, one of its own findings, and what stops that.
    held_back: Vec<(usize, usize, String, bool)>,
}

impl PartFindings {
    /// Also gives each actor's findings their locations, and adds those of its routes.
    pub fn gather(&mut self, actors: &mut [Actor], shelf: &Shelf, blame: &Blame, judged: &[JudgedPart]) {
        let mut holders = Vec::new();
        for (at, identity) in
            shelf.directory.identities.iter().enumerate().filter(|(at, _)| actors[*at].is_touched).collect::<Vec<_>>()
        {
            let (parts, actor) = (granting_parts(shelf, blame, identity), &mut actors[at]);
            for fired in &mut actor.findings {
                let action = fired.request.as_ref().map_or("", |request| &request.action);
                let gain = Gain { direction: Direction::More, is_trust: false, actions: &[action], name: "" };
                let Some(culprit) = blame.culprit(shelf, identity, &gain) else { continue };
                (fired.location, fired.is_sensitive) = (culprit.location, actor.is_sensitive);
                let mut known = parts.iter().flat_map(|part| &judged[*part].judgement.findings);
                if !known.any(|other| other.says_all_of(fired)) {
                    let own = FiredRule { detail: format!("{}, for {}", fired.detail, actor.name), ..fired.clone() };
                    self.found.push(((culprit.part, fired.rule.code), (own, actor.name.clone())));
                }
            }
            holders.extend(parts.into_iter().map(|part| (part, at)));
        }
        for (part, holders) in grouped(holders) {
            for (index, fired) in
                judged[part].judgement.findings.iter().enumerate().filter(|(_, own)| own.rule.is_about_holder())
            {
                let sentence =
                    fired.request.as_ref().and_then(|request| held_back(shelf, actors, &holders, fired, request));
                let is_sensitive = holders.iter().any(|at| actors[*at].has_secret_name);
                self.held_back.extend(sentence.map(|sentence| (part, index, sentence, is_sensitive)));
            }
        }
        for at in 0..actors.len() {
            let escalations = actors[at].routes.iter().filter(|route| route.is_escalation);
            let Some(route) = escalations.min_by_key(|route| (!route.is_shown, route.hops.len())) else { continue };
            let Some(fired) = of_route(actors, route) else { continue };
            let parts = actors[at].routes.iter().filter(|route| route.is_escalation).filter_map(|route| {
                let culprit = route.hops.iter().find_map(|hop| hop.culprit.as_ref())?;
                Some((culprit.part, route))
            });
            for (part, routes) in grouped(parts.collect()) {
                let shortest = routes.into_iter().min_by_key(|route| (!route.is_shown, route.hops.len()));
                let own = shortest.and_then(|route| of_route(actors, route));
                self.found.extend(own.map(|own| ((part, own.rule.code), (own, actors[at].name.clone()))));
            }
            actors[at].findings.push(fired);
            tiny_sort::stable::sort_by_key(&mut actors[at].findings, |fired| fired.severity);
        }
    }

    pub fn add_to(self, changeset: &Changeset, judged: &mut [JudgedPart]) {
        for (part, index, sentence, is_sensitive) in self.held_back {
            let sentence = if is_sensitive { "A cap of its holder holds this back.".into() } else { sentence };
            judged[part].judgement.findings[index].held_back = Some(sentence);
        }
        for ((_, _, part), judged) in changeset.parts().zip(judged.iter_mut()) {
            let public = judged.judgement.findings.iter_mut().filter(|fired| fired.rule.code == "public-access");
            let sentence = |name| format!("Block Public Access holds this back while {name} is on.");
            public.for_each(|fired| fired.held_back = part.blocked_by.map(sentence));
        }
        for ((part, code), mut found) in grouped(self.found) {
            tiny_sort::stable::sort_by_key(&mut found, |(fired, _)| (fired.severity, fired.detail.len()));
            let is_sensitive = found.iter().any(|(fired, _)| fired.is_sensitive);
            let others: Vec<_> = found.drain(1..).map(|(_, name)| name).collect();
            let findings = &mut judged[part].judgement.findings;
            for (mut fired, _) in found {
                fired.detail.extend((!others.is_empty()).then(|| format!("; likewise {}", some_of(&others))));
                findings.retain(|milder| milder.rule.code != code);
                findings.push(FiredRule { is_sensitive, ..fired });
            }
            tiny_sort::stable::sort_by_key(findings, |fired| fired.severity);
        }
    }
}

/// The changed parts that bring the identity a policy that grants.
fn granting_parts(shelf: &Shelf, blame: &Blame, identity: &PairedIdentity) -> Vec<usize> {
    let old = identity.contents().before;
    let grants = identity.policies().after.iter().filter(|held| held.layer == HeldAs::Grant);
    let new = grants.filter(|held| old.binary_search(&(held.layer, held.document)).is_err());
    distinct(new.flat_map(|held| blame.parts_of(shelf, identity, held)))
}

/// Says for which of a part's holders a cap stops one of its findings.
fn held_back(
    shelf: &Shelf,
    actors: &[Actor],
    holders: &[usize],
    fired: &FiredRule,
    request: &Request,
) -> Option<String> {
    let (mut known, mut stopped, mut free) = (FxHashMap::default(), Vec::new(), Vec::new());
    for (actor, identity) in holders.iter().map(|at| (&actors[*at], &shelf.directory.identities[*at])) {
        let takes_effect =
            actor.own.findings.iter().any(|own| own.rule.code == fired.rule.code || fired.rule.is_implied_by(own.rule));
        let has_cap = identity.policies().after.iter().any(|held| !matches!(held.layer, HeldAs::Grant | HeldAs::Trust));
        let stops = || (has_cap && !takes_effect).then(|| cap_that_stops(shelf, identity, request)).flatten();
        match *known.entry(Rc::as_ptr(&actor.own)).or_insert_with(stops) {
            Some(layer) => stopped.push((layer, &*actor.name)),
            None => free.push(&*actor.name),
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
    detail += &match route.way {
        Way::Promotion => ", which is now one".into(),
        _ => format!(", by {}", new.how),
    };
    detail.extend((!route.when.is_always()).then(|| format!(", when {}", route.when.words())));
    detail += if route.is_shown { "" } else { ", depending on what the input does not show" };
    Some(FiredRule {
        severity: if route.is_shown { Severity::Critical } else { Severity::High },
        location: new.culprit.as_ref().and_then(|culprit| culprit.location.clone()),
        is_sensitive: on_path().any(|actor| actor.has_secret_name || (actor.is_sensitive && !route.when.is_always())),
        ..reaches_administrator(detail)?
    })
}
