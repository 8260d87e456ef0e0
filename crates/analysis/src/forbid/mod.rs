//! Checks one part against a team's forbid rules: does any request that a rule matches gain access?
//!
//! For a rule that tests the caller, `home` says who can call, and `callers` ties each caller to its condition keys.
//! `references` fills in what the input says about a reference, and `example` picks the request to show.

mod callers;
mod example;
mod home;
mod references;
mod rules;

use policy_diff_catalogue::Data;
use policy_diff_core::principal::Identity;
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Clause, Effect, Legend, Statement, Target};
use policy_diff_decide::{Answer, Comparison, Direction, StepBudget, Witness};
use policy_diff_report::{Location, PerSide, PolicyKind, Request, Severity, Unchecked};

use self::callers::{Region, names_roles, organisation_implied_by, tests_the_caller};
use self::home::Home;
pub use self::rules::{ForbidRule, forbid_rules, notes};
use crate::explain::{Circumstances, FiredRule, forbidden, partition};
use crate::spelling::spelt;

pub struct Enforcer<'a> {
    pub sides: PerSide<&'a [Statement]>,
    pub circumstances: Circumstances<'a>,
    pub budget: &'a StepBudget,
    pub data: &'a Data,
}

/// The answer for all the rules.
#[derive(Default)]
pub struct Breaches {
    pub findings: Vec<FiredRule>,
    pub unchecked: Option<Unchecked>,
}

impl Enforcer<'_> {
    pub fn check(&self, rules: &[ForbidRule], locate: &dyn Fn(&Request) -> Option<Location>) -> Breaches {
        let mut breaches = Breaches::default();
        for (at, rule) in rules.iter().enumerate() {
            let share = self.budget.left() / (rules.len() - at).min(2) as u64;
            let (answer, is_spent) =
                self.budget.capped(share, || (self.breach(&rule.statement), self.budget.is_spent()));
            match answer {
                Answer::Found((witness, when)) => {
                    let legend = Legend::of(self.sides.into_iter().flatten());
                    let request = spelt(&witness.request, self.sides, &legend);
                    let detail =
                        format!("{}, by {}{when}", rule.name, self.in_words(&rule.statement, &witness, &request));
                    breaches.findings.extend(forbidden(detail, request, locate(&witness.request)));
                }
                Answer::Impossible if !is_spent => {}
                _ => {
                    let why = if is_spent {
                        "the search reached its limit"
                    } else {
                        "that rests on what the input does not show"
                    };
                    let explanation = format!("It may break the forbid rule {}: {why}.", rule.name);
                    breaches.unchecked.get_or_insert(Unchecked { severity: Severity::Critical, explanation });
                }
            }
        }
        breaches
    }

    fn names(&self, target: &Target) -> bool {
        self.sides.into_iter().flatten().any(|statement| statement.clause(target).is_some())
    }

    /// A request that the rule matches and that gains access, with the ", when …" phrase for the setting that it needs.
    fn breach(&self, rule: &Statement) -> Answer<(Witness, String)> {
        let mut region = Region::of_rule(rule);
        let speaks_of_callers = region.clauses().any(|own| own.target == Target::Principal || tests_the_caller(own));
        region.is.extend(self.scope());
        let homes = if speaks_of_callers { self.homes(rule) } else { Vec::new() };
        let mut sides =
            self.sides.map(|side| side.iter().map(|own| self.spelt_out(own, rule, &homes)).collect::<Vec<_>>());
        let callers =
            if speaks_of_callers { self.callers(rule, &sides, &homes) } else { vec![(Region::default(), true)] };
        // The search knows only keys and values that occur in a statement, so an inert one carries those of the
        // regions.
        let asked = region.clauses().chain(callers.iter().flat_map(|(own, _)| own.clauses())).cloned().collect();
        sides.after.push(Statement { clauses: asked, ..Statement::inert(None) });
        let mut comparison =
            Comparison::new(sides.as_ref().map(Vec::as_slice), self.circumstances.account, self.budget.clone());
        callers.iter().fold(Answer::Impossible, |answer, (who, is_sure)| {
            answer.or_else(|| match self.gain(&mut comparison, region.formula().and(who.formula()), rule) {
                Answer::Found(found) if !is_sure || escapes_by_a_symbol(&found.request, rule) => Answer::Undecided,
                answer => answer.map(|found| {
                    let guard = comparison.when_it_moves(Direction::More, &found.request);
                    (found, if guard.is_always() { String::new() } else { format!(", when {}", guard.words()) })
                }),
            })
        })
    }

    /// Resolves the statement's references as far as the rule needs. `homes` is empty unless the rule tests the caller.
    fn spelt_out(&self, statement: &Statement, rule: &Statement, homes: &[Home]) -> Statement {
        let mut statement = statement.clone();
        if let [Home { root, is_supposed: false }] = homes
            && let Some(own) = Identity::parse(root)
        {
            references::place_principals(&mut statement, own, !rule.clauses.iter().any(names_roles));
        }
        if !homes.is_empty() && statement.effect == Effect::Allow {
            let implied: Vec<_> = statement.clauses.iter().filter_map(organisation_implied_by).collect();
            statement.clauses.splice(..0, implied);
        }
        if let Some(ruled) = rule.clause(&Target::Resource).filter(|own| !own.contains("*")) {
            references::fit_resources(&mut statement, ruled, partition(std::slice::from_ref(rule)), self.budget);
        }
        statement
    }

    /// Limits requests to the service of a resource policy, and for a trust policy to its role.
    fn scope(&self) -> Vec<Clause> {
        let service = match self.circumstances.kind {
            PolicyKind::Trust => "sts:*",
            PolicyKind::Key => "kms:*",
            PolicyKind::Queue => "sqs:*",
            PolicyKind::Topic => "sns:*",
            PolicyKind::Bucket => "s3*",
            _ => return Vec::new(),
        };
        let role = format!("arn:*:iam::*:{}", self.circumstances.put_on.unwrap_or("role/*"));
        let role = (self.circumstances.kind == PolicyKind::Trust).then(|| Clause::of(Target::Resource, [&*role]));
        [Clause::of(Target::Action, [service])].into_iter().chain(role).collect()
    }
}

/// Whether the request may avoid the rule's exceptions only because the search treats a reference as a distinct value.
fn escapes_by_a_symbol(request: &Request, rule: &Statement) -> bool {
    let caller_is_unknown = request.principal.as_ref().is_some_and(|caller| has_symbol(&caller.id));
    let mut context = Request { context: request.context.clone(), ..Request::default() };
    let context_is_unknown = context.texts_mut().any(|text| has_symbol(text));
    rule.clauses.iter().filter(|clause| clause.excludes()).any(|clause| match clause.target {
        Target::Action => has_symbol(&request.action),
        Target::Resource => has_symbol(&request.resource),
        Target::Principal => caller_is_unknown || context_is_unknown,
        _ => context_is_unknown || (caller_is_unknown && tests_the_caller(clause)),
    })
}
