//! Whether one identity can become another in one step, in each of the ways that are followed.

use std::rc::Rc;

use policy_diff_core::Clause;
use policy_diff_core::principal::{EVERYONE, Identity};
use policy_diff_decide::StepBudget;
use policy_diff_report::{IdentityKind, Way};
use policy_diff_source::{Guard, Text};

use super::arns::{Arns, Fit, account_in, is_opaque_name, last_field};
use super::calls::{self, ANYTHING, ASSUME, Call, PASS, SAML, WEB_IDENTITY};
use super::chance::{Chance, Chances, Match, Source};
use super::parties::{Caller, Class, Party};
use super::rules::{Rule, fit};
use crate::explain::UNNAMED;

const OWN: &[Source] = &[Source::Grant, Source::Boundary];

/// What a trust policy's Allow needs beside it, weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Strength {
    /// It names the account, or the caller is in another: the caller's own policies must allow it too.
    Delegated,
    /// It names a role, whose boundary still caps it.
    Capped,
    Free,
}

#[derive(Clone)]
pub struct Edge {
    pub to: usize,
    pub way: Way,
    /// With `PassRole`, the call that starts the code.
    pub call: Call,
    pub chance: Rc<Chance>,
}

pub struct Stepper<'a> {
    pub arns: &'a Arns,
    pub budget: StepBudget,
    chances: Chances,
}

/// A service that a class can start code in.
pub struct Launch {
    call: Call,
    service: Text,
    chance: Rc<Chance>,
}

fn matched(source: Source, rule: &Rule, fit: Fit) -> Option<Match> {
    let is_sure = rule.is_sure && fit == Fit::Yes;
    (fit > Fit::No).then(|| Match { source, is_deny: rule.is_deny, is_sure, rest: rule.rest.clone() })
}

impl<'a> Stepper<'a> {
    pub fn new(arns: &'a Arns, budget: StepBudget) -> Self {
        Self { arns, budget, chances: Chances::default() }
    }

    /// `class` is `None` for an outsider, whose own policies are taken to allow it.
    pub fn assume(&mut self, caller: &Caller, class: Option<&Class>, to: usize, role: &Party) -> Option<Edge> {
        let call = match caller.principal.as_ref().filter(|_| caller.is_federated()) {
            Some(provider) if provider.contains("saml") => SAML,
            Some(_) => WEB_IDENTITY,
            None => ASSUME,
        };
        let is_at_home = caller.account == role.caller.account;
        let mut trusted = Vec::new();
        for rule in role.trust.iter().filter(|rule| rule.has(call)) {
            // A member whom no policy names stands for all, so it takes no step that any of them may not.
            if caller.principal.is_none() && is_about_individuals(rule) {
                if rule.is_deny {
                    return None;
                } else if rule.is_personal() {
                    continue;
                }
            }
            let (named, strength) = self.names(rule, caller);
            let fit = if named == Fit::No { named } else { named.min(caller.passes(self.arns, &rule.caller_tests)) };
            let strength = if is_at_home { strength } else { Strength::Delegated };
            trusted.extend(matched(Source::Trust, rule, fit).map(|own| (own, strength)));
        }
        trusted.iter().find(|(own, _)| !own.is_deny)?;
        let own = class.map(|class| self.matches(class, call, &role.caller.subject, None)).unwrap_or_default();
        let needs: [(Strength, &[Source]); 3] = [
            (
                Strength::Delegated,
                if class.is_some() { &[Source::Trust, Source::Grant, Source::Boundary] } else { &[Source::Trust] },
            ),
            (Strength::Capped, &[Source::Trust, Source::Boundary]),
            (Strength::Free, &[Source::Trust]),
        ];
        let mut chance = None;
        for (least, needed) in needs {
            let counted = trusted.iter().filter(|(own, strength)| own.is_deny || *strength >= least);
            if counted.clone().any(|(own, _)| !own.is_deny) {
                let matches: Vec<_> = counted.map(|(own, _)| own).chain(&own).cloned().collect();
                chance = Chance::either(chance, self.chances.of(needed, &matches, &self.budget));
            }
        }
        Some(Edge { to, way: Way::Assume, call, chance: chance? })
    }

    /// Whether a trust policy's rule names the caller, and how.
    fn names(&self, rule: &Rule, caller: &Caller) -> (Fit, Strength) {
        let Some(list) = &rule.principals else { return (Fit::No, Strength::Delegated) };
        self.budget.spend(40 + 30 * list.set.len());
        let own = caller.principal.as_deref().unwrap_or_default();
        let directly = if caller.kind == IdentityKind::Role { Strength::Capped } else { Strength::Free };
        let one = |name: &Text| match (name.strip_prefix("AWS:"), own.strip_prefix("AWS:")) {
            _ if **name == *EVERYONE => (Fit::of(rule.is_deny || !caller.is_federated()), Strength::Free),
            _ if **name == *own => (Fit::Yes, directly),
            (Some(arn), _) if last_field(arn) == "root" && !caller.is_federated() => match caller.kind {
                IdentityKind::Outsider => (Fit::of(account_in(arn) == &*caller.account), Strength::Delegated),
                _ => (self.arns.same_account(account_in(arn), &caller.account), Strength::Delegated),
            },
            (Some(arn), Some(own)) if is_session_of(arn, own) => (Fit::Yes, Strength::Free),
            (Some(arn), Some(own)) if caller.kind != IdentityKind::Outsider && !is_opaque_name(arn) => {
                (if self.arns.may_match(arn, own) { Fit::Maybe } else { Fit::No }, directly)
            }
            _ => (Fit::No, Strength::Delegated),
        };
        let stronger = |best: (Fit, Strength), next: (Fit, Strength)| if next > best { next } else { best };
        let (fit, strength) = list.set.iter().map(one).fold((Fit::No, Strength::Delegated), stronger);
        // Which callers `NotPrincipal` spares differs from service to service.
        if list.negated {
            (if fit == Fit::No { Fit::Yes } else { Fit::Maybe }, Strength::Free)
        } else {
            (fit, strength)
        }
    }

    fn matches(&self, class: &Class, call: Call, resource: &str, service: Option<&str>) -> Vec<Match> {
        self.budget.spend(40 + class.rules.len());
        let holds = |clause: &Clause, value| {
            self.budget.spend(if clause.contains(EVERYONE) { 5 } else { 60 + 10 * clause.set.len() });
            fit(self.arns, clause, value)
        };
        let of_rule = |(source, rule): &(Source, Rc<Rule>)| {
            let on_resource = rule.resources.iter().map(|list| match holds(list, Some(resource)) {
                // A Deny on what is not known may be on this.
                Fit::No if rule.is_deny && !list.negated && list.set.iter().any(|own| is_opaque_name(own)) => {
                    Fit::Maybe
                }
                fit => fit,
            });
            let fit = on_resource.chain(rule.service_tests.iter().map(|test| holds(test, service))).min();
            matched(*source, rule, fit.unwrap_or(Fit::Yes))
        };
        class.rules.iter().filter(|(_, rule)| rule.has(call)).filter_map(of_rule).collect()
    }

    fn can(&mut self, class: &Class, call: Call, resource: &str, service: Option<&str>) -> Option<Rc<Chance>> {
        class.rules.iter().find(|(source, rule)| *source == Source::Grant && rule.has(call) && !rule.is_deny)?;
        self.chances.of(OWN, &self.matches(class, call, resource, service), &self.budget)
    }

    /// A pattern, read as a name, stands for the resources that it takes in.
    pub fn launches(&mut self, class: &Class) -> Vec<Launch> {
        let launch = |(call, service, kind): (Call, &str, &str)| {
            let any = if kind.is_empty() { EVERYONE.into() } else { format!("arn:{}:{kind}", self.arns.partition) };
            let allows = class.rules.iter().filter(|(_, rule)| rule.has(call) && !rule.is_deny);
            let named =
                allows.flat_map(|(_, rule)| &rule.resources).filter(|list| !list.negated).flat_map(|list| &list.set);
            let is_of_service =
                |arn: &&str| arn.split(':').nth(2).is_none_or(|own| kind.split(':').next() == Some(own));
            let named = named.map(|arn| &**arn).filter(|arn| *arn != EVERYONE).filter(is_of_service);
            let chances = [&*any].into_iter().chain(named).map(|resource| self.can(class, call, resource, None));
            Some(Launch {
                call,
                service: format!("{service}.amazonaws.com").into(),
                chance: chances.reduce(Chance::either)??,
            })
        };
        calls::launchers().filter_map(launch).collect()
    }

    pub fn pass(&mut self, class: &Class, launches: &[Launch], to: usize, role: &Party) -> Option<Edge> {
        let edge = |Launch { call, service, chance }: &Launch| {
            let names_service = |rule: &&Rc<Rule>| {
                let mut names = rule.principals.iter().flat_map(|list| &list.set);
                rule.has(ASSUME) && names.any(|name| name.strip_prefix("Service:") == Some(service))
            };
            self.budget.spend(5 * role.trust.len());
            let trusted =
                role.trust.iter().filter(names_service).filter_map(|rule| matched(Source::Trust, rule, Fit::Yes));
            let trusted = self.chances.of(&[Source::Trust], &trusted.collect::<Vec<_>>(), &self.budget)?;
            let chance = self.can(class, PASS, &role.caller.subject, Some(service))?.and(chance)?.and(&trusted)?;
            Some(Edge { to, way: Way::PassRole, call: *call, chance })
        };
        best(launches.iter().filter_map(edge))
    }

    /// With `is_own`, only by what would give an identity more than it has.
    pub fn take_over(&mut self, class: &Class, to: usize, (noun, arn): &(&str, Text), is_own: bool) -> Option<Edge> {
        let calls = calls::takeovers(noun).filter(|(_, edits_permissions)| *edits_permissions || !is_own);
        best(calls.filter_map(|(call, _)| {
            Some(Edge { to, way: Way::Takeover, call, chance: self.can(class, call, arn, None)? })
        }))
    }

    /// Where it may use any service, and give a role any permission.
    pub fn is_administrator(&mut self, class: &Class) -> Guard {
        let partition = &self.arns.partition;
        let anything = format!("arn:{partition}:{}", UNNAMED.1);
        let role = format!("arn:{partition}:iam::{}:role/0anything0", class.member.account).into();
        let controls = self.take_over(class, 0, &("role", role), true).map(|edge| edge.chance);
        let both = controls.zip(self.can(class, ANYTHING, &anything, None));
        both.map_or_else(Guard::never, |(controls, uses)| controls.sure.and(&uses.sure))
    }
}

/// It tells some identities of an account from others.
pub fn is_about_individuals(rule: &Rule) -> bool {
    let is_individual = |name: &Text| name.strip_prefix("AWS:").is_some_and(|arn| last_field(arn) != "root");
    rule.is_personal()
        || rule.principals.as_ref().is_some_and(|list| list.negated || list.set.iter().any(is_individual))
}

fn is_session_of(session: &str, role: &str) -> bool {
    Identity::parse(session).zip(Identity::parse(role)).is_some_and(|(session, role)| {
        session.account == role.account && session.session_role().is_some_and(|name| role.role() == Some(name))
    })
}

/// One edge for all of these, which lead to one identity in one way. It names the call of the surest.
pub fn best(edges: impl Iterator<Item = Edge>) -> Option<Edge> {
    let mut so_far: Option<Edge> = None;
    for edge in edges {
        let chance = Chance::either(so_far.as_ref().map(|own| own.chance.clone()), Some(edge.chance.clone()))?;
        let named = so_far.filter(|own| !own.chance.sure.is_never()).unwrap_or(edge);
        let is_best = chance.sure.is_always() && chance.keys.is_empty();
        so_far = Some(Edge { chance, ..named });
        if is_best {
            break;
        }
    }
    so_far
}
