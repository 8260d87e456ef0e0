//! Whether one identity can become another in one step, in each of the ways that are followed.

use std::rc::Rc;

use policy_diff_core::principal::{EVERYONE, Identity};
use policy_diff_decide::StepBudget;
use policy_diff_report::{IdentityKind, Way};
use policy_diff_source::{Guard, Text};

use super::calls::{self, ANYTHING, ASSUME, Call, PASS, SAML, WEB_IDENTITY};
use super::chance::{Chance, Chances, Match, Source};
use super::parties::{Class, Party};
use super::rules::Rule;
use crate::access::arns::{ANY_TEXT, Fit, IdentityArns, account_in, head, is_opaque_name, last_field};
use crate::access::facts::{Caller, Object, Value, fit};
use crate::explain::UNNAMED;

const OWN: &[Source] = &[Source::Grant, Source::Boundary];

/// What a trust policy's Allow needs beside it, weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Strength {
    /// The Allow names the account, or the caller is in another account. The caller's own policies must allow it too.
    Delegated,
    /// The Allow names a role, whose boundary still applies.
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
    pub arns: &'a IdentityArns,
    pub budget: StepBudget,
    chances: Chances,
}

/// A service that a class can start code in.
pub struct Launch {
    call: Call,
    service: &'static str,
    chance: Rc<Chance>,
}

fn matched(source: Source, rule: &Rule, fit: Fit) -> Option<Match> {
    let is_sure = rule.is_sure && fit == Fit::Yes;
    (fit > Fit::No).then(|| Match { source, is_deny: rule.is_deny, is_sure, rest: rule.rest.clone() })
}

impl<'a> Stepper<'a> {
    pub fn new(arns: &'a IdentityArns, budget: StepBudget) -> Self {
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
            // A class's unnamed member stands for all members, so it takes only the steps that all of them can.
            if caller.principal.is_none() && is_about_individuals(rule) {
                if rule.is_deny {
                    return None;
                } else if rule.is_personal() {
                    continue;
                }
            }
            let (named, strength) = self.names(rule, caller);
            let passes = || {
                caller.passes(self.arns, &rule.caller_tests).min(role.as_object().passes(self.arns, &rule.object_tests))
            };
            let fit = if named == Fit::No { named } else { named.min(passes()) };
            let strength = if is_at_home { strength } else { Strength::Delegated };
            trusted.extend(matched(Source::Trust, rule, fit).map(|own| (own, strength)));
        }
        trusted.iter().find(|(own, _)| !own.is_deny)?;
        let own = class.map(|class| self.matches(class, call, role.as_object())).unwrap_or_default();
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

    fn matches(&self, class: &Class, call: Call, object: Object) -> Vec<Match> {
        self.budget.spend(40 + class.rules.len());
        let of_rule = |(source, rule): &(Source, Rc<Rule>)| {
            let on_resource = rule.resources.as_ref().map_or(Fit::Yes, |list| {
                self.budget.spend(if list.contains(EVERYONE) { 5 } else { 60 + 10 * list.set.len() });
                match fit(self.arns, list, Value::Is(object.arn)) {
                    // A Deny on an unknown resource may apply to this one.
                    Fit::No if rule.is_deny && !list.negated && list.set.iter().any(|own| is_opaque_name(own)) => {
                        Fit::Maybe
                    }
                    fit => fit,
                }
            });
            self.budget.spend(100 * rule.object_tests.len());
            matched(*source, rule, on_resource.min(object.passes(self.arns, &rule.object_tests)))
        };
        class.rules.iter().filter(|(_, rule)| rule.has(call)).filter_map(of_rule).collect()
    }

    fn can(&mut self, class: &Class, call: Call, object: Object) -> Option<Rc<Chance>> {
        class.rules.iter().find(|(source, rule)| *source == Source::Grant && rule.has(call) && !rule.is_deny)?;
        self.chances.of(OWN, &self.matches(class, call, object), &self.budget)
    }

    /// A pattern of [`calls`] as an ARN in the class's own account.
    fn at_home(&self, class: &Class, kind: &str) -> String {
        format!("arn:{}:{}", self.arns.partition, kind.replacen(":*:*:", &format!(":*:{}:", class.member.account), 1))
    }

    /// The services in which the class can start code. Each resource pattern is tried as if it were one ARN.
    pub fn launches(&mut self, class: &Class) -> Vec<Launch> {
        let launch = |(call, service, kind): (Call, &'static str, &str)| {
            let any = if kind.is_empty() { EVERYONE.into() } else { self.at_home(class, kind) };
            let allows = class.rules.iter().filter(|(_, rule)| rule.has(call) && !rule.is_deny);
            let lists = allows.flat_map(|(_, rule)| &rule.resources).filter(|list| !list.negated);
            let is_of_kind = |arn: &&str| {
                let [own, wanted] = [*arn, &any].map(|arn| head(last_field(arn)));
                let is_of_service = arn.split(':').nth(2).is_none_or(|own| any.split(':').nth(2) == Some(own));
                *arn != EVERYONE && is_of_service && (own.starts_with(wanted) || wanted.starts_with(own))
            };
            let named = lists.flat_map(|list| &list.set).map(|arn| &**arn).filter(is_of_kind);
            let chances = [&*any].into_iter().chain(named).map(|arn| self.can(class, call, Object::new(arn)));
            Some(Launch { call, service, chance: chances.reduce(Chance::either)?? })
        };
        calls::launchers().filter_map(launch).collect()
    }

    pub fn pass(&mut self, class: &Class, launches: &[Launch], to: usize, role: &Party) -> Option<Edge> {
        let edge = |Launch { call, service, chance }: &Launch| {
            // Only the first label is compared, since a region may come before the domain.
            let is_it =
                |name: &Text| name.strip_prefix("Service:").and_then(|host| host.split('.').next()) == Some(service);
            let trusting = role
                .trust
                .iter()
                .filter(|rule| rule.has(ASSUME) && rule.principals.iter().flat_map(|list| &list.set).any(is_it));
            self.budget.spend(5 * role.trust.len());
            let trusted: Vec<_> = trusting.filter_map(|rule| matched(Source::Trust, rule, Fit::Yes)).collect();
            let trusted = self.chances.of(&[Source::Trust], &trusted, &self.budget)?;
            let passed = Object { service: Some(&format!("{service}.amazonaws.com")), ..role.as_object() };
            let chance = self.can(class, PASS, passed)?.and(chance)?.and(&trusted)?;
            Some(Edge { to, way: Way::PassRole, call: *call, chance })
        };
        best(launches.iter().filter_map(edge))
    }

    /// A takeover through `handles`: with `edits`, by editing the identity's permissions, and otherwise by acting as
    /// it.
    pub fn take_over(
        &mut self,
        class: &Class,
        to: usize,
        other: &Party,
        handles: &[usize],
        edits: bool,
    ) -> Option<Edge> {
        let calls =
            handles.iter().flat_map(|at| calls::takeovers(other.handles[*at].0, edits).map(move |call| (*at, call)));
        best(calls.filter_map(|(at, call)| {
            let object = if at == 0 { other.as_object() } else { Object::new(&other.handles[at].1) };
            Some(Edge { to, way: Way::Takeover, call, chance: self.can(class, call, object)? })
        }))
    }

    /// The condition under which the class may use any service and give a role any permission.
    pub fn is_administrator(&mut self, class: &Class) -> Guard {
        let role = format!("arn:{}:iam::{}:role/{ANY_TEXT}", self.arns.partition, class.member.account);
        let controls = calls::takeovers("role", true).map(|call| self.can(class, call, Object::new(&role)));
        let controls = controls.reduce(Chance::either).flatten();
        let both = controls.zip(self.can(class, ANYTHING, Object::new(&self.at_home(class, UNNAMED.1))));
        both.map_or_else(Guard::never, |(controls, uses)| controls.sure.and(&uses.sure))
    }

    /// The condition under which no cap would stop the class from using any service, if a policy allowed it.
    pub fn is_uncapped(&mut self, class: &Class) -> Guard {
        let matches = self.matches(class, ANYTHING, Object::new(&self.at_home(class, UNNAMED.1)));
        self.chances.of(&[Source::Boundary], &matches, &self.budget).map_or_else(Guard::never, |own| own.sure.clone())
    }
}

/// Whether the rule tells some identities of an account from others.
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

/// Merges edges that lead to one identity in one way. The result names the call of the surest.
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
