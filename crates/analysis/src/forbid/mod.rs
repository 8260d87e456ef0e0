//! Asks of one part, for each of a team's `rules`, whether some request that the rule matches gains.
//!
//! A rule may speak of who calls. `callers` splits the question by caller, and `references` spells out what the input tells of a reference.

mod callers;
mod references;
mod rules;

use policy_diff_catalogue::Data;
use policy_diff_core::principal::Identity;
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Clause, Effect, Legend, Statement, Target};
use policy_diff_decide::evaluate::decide;
use policy_diff_decide::{Answer, Comparison, Direction, Formula, StepBudget, Witness};
use policy_diff_inventory::Role;
use policy_diff_report::{ContextValue, Level, Location, PerSide, PolicyKind, Request, Severity, Unchecked};
use policy_diff_source::sorting::sort_by_cached_key;

use self::callers::{
    Callers, Region, is_about_units, is_for_other_organisations, named_by, organisation_implied_by, tests_the_caller,
};
pub use self::rules::{ForbidRule, forbid_rules, notes};
use crate::explain::{Circumstances, FiredRule, forbidden, governs, partition, tests};
use crate::spelling::spelt;

/// Stands for the own account where neither the input nor the rule names one.
const UNNAMED_ACCOUNT: &str = "000000000000";
const MOST_ACTIONS_TRIED: usize = 16;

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

/// The account that the part is in.
struct Home {
    root: String,
    /// It is only one that the rule names.
    is_supposed: bool,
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

    fn in_words(&self, rule: &Statement, witness: &Witness, request: &Request) -> String {
        let mut words = request.action.clone();
        if self.circumstances.role != Role::Trust && self.names(&Target::Resource) {
            words += &format!(" on {}", request.resource);
        }
        if let Some(caller) = request.principal.as_ref().filter(|_| self.names(&Target::Principal)) {
            words += &format!(" for {}", if caller.id.is_empty() { "anyone" } else { &caller.id });
        }
        let is_ruled = |key: &str| tests(rule).any(|(test, _)| test.key.eq_ignore_ascii_case(key));
        for (key, value) in request.context.iter().filter(|(key, _)| is_ruled(key)) {
            let values = match value {
                ContextValue::One(value) => std::slice::from_ref(value),
                ContextValue::Many(values) => values,
            };
            words += &format!(", with {key} = {}", values.join(" and "));
        }
        match witness.after {
            Level::None => words + ", which is no longer denied",
            _ if self.circumstances.role.is_cap() => words + ", which is now let through",
            _ => words,
        }
    }

    fn names(&self, target: &Target) -> bool {
        self.sides.into_iter().flatten().any(|statement| statement.clause(target).is_some())
    }

    /// A request that the rule matches and that moves up, with the setting that it needs in words.
    fn breach(&self, rule: &Statement) -> Answer<(Witness, String)> {
        let mut region = Region::of_rule(rule);
        let speaks_of_callers = region.clauses().any(|own| own.target == Target::Principal || tests_the_caller(own));
        region.is.extend(self.scope());
        let mut sides = self.sides.map(<[Statement]>::to_vec);
        let homes = if speaks_of_callers { self.homes(rule) } else { Vec::new() };
        if let [Home { root, is_supposed: false }] = &homes[..]
            && let Some(own) = Identity::parse(root)
        {
            let names_roles = rule.clauses.iter().any(names_roles);
            let statements = sides.before.iter_mut().chain(&mut sides.after);
            statements.for_each(|statement| {
                references::place_principals(statement, [own.partition, own.account], !names_roles)
            });
        }
        for statement in sides.before.iter_mut().chain(&mut sides.after).filter(|_| speaks_of_callers) {
            let is_allow = statement.effect == Effect::Allow;
            let implied: Vec<_> =
                statement.clauses.iter().filter(|_| is_allow).filter_map(organisation_implied_by).collect();
            statement.clauses.splice(..0, implied);
        }
        if let Some(ruled) = rule.clause(&Target::Resource).filter(|own| !own.contains("*")) {
            let partition = partition(std::slice::from_ref(rule));
            let statements = sides.before.iter_mut().chain(&mut sides.after);
            statements.for_each(|statement| references::fit_resources(statement, ruled, partition, self.budget));
        }
        let callers =
            if speaks_of_callers { self.callers(rule, &sides, &homes) } else { vec![(Region::default(), true)] };
        // The search knows only the keys and the kinds of value that some statement has.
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

    /// A policy on a resource bears only on that one's service, and a trust policy only on its role.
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

    /// Where the input does not say, an account that the rule exempts is the team's, and any other that it names may be.
    fn homes(&self, rule: &Statement) -> Vec<Home> {
        let root = |account: &str| format!("arn:aws:iam::{account}:root");
        let named = |excludes: bool| {
            let clauses = rule.clauses.iter().filter(move |own| own.excludes() == excludes);
            clauses.flat_map(named_by).filter_map(|arn| Identity::parse(&arn).map(|who| (who.root(), who.is_root())))
        };
        let partition_of = |own: String| {
            let mut roots = named(true).chain(named(false)).map(|(root, _)| root);
            roots.find(|root| root.split(':').nth(4) == own.split(':').nth(4)).unwrap_or(own)
        };
        let stated = self.circumstances.own_account.map(root).map(partition_of);
        if let Some(root) = stated.or_else(|| named(true).next().map(|(root, _)| root)) {
            return vec![Home { root, is_supposed: false }];
        }
        let mut homes: Vec<_> = named(false).map(|(root, is_supposed)| Home { root, is_supposed }).collect();
        homes.extend(homes.is_empty().then(|| Home { root: root(UNNAMED_ACCOUNT), is_supposed: false }));
        homes
    }

    /// Between them, all who may make a request under the part. Each says whether it surely can.
    fn callers(&self, rule: &Statement, sides: &PerSide<Vec<Statement>>, homes: &[Home]) -> Vec<(Region, bool)> {
        let roots = homes.iter().map(|home| format!("AWS:{}", home.root)).collect::<Vec<_>>();
        let at_home = Clause::of(Target::Principal, roots.iter().map(String::as_str));
        let clauses = sides.iter().flatten().chain([rule]).flat_map(|statement| &statement.clauses);
        let callers = Callers::among(clauses.chain([&at_home]));
        let spares_home = rule.clauses.iter().any(is_for_other_organisations);
        if self.names(&Target::Principal) {
            let accounts = callers.accounts().into_iter();
            let accounts = accounts.filter(|root| !(spares_home && homes.iter().any(|home| home.root == *root)));
            let members: Vec<_> = accounts.flat_map(|root| callers.of_account(&root)).collect();
            return members.into_iter().chain(callers.outside()).map(|region| (region, true)).collect();
        }
        // The caller is whoever holds the policy.
        let holders = |home: &Home| {
            let regions = match self.circumstances.put_on {
                Some(name) => vec![callers.one(&format!("{}{name}", home.root.trim_end_matches("root")))],
                None => callers.of_account(&home.root),
            };
            regions
                .into_iter()
                .map(|region| (region, !home.is_supposed && !rule.clauses.iter().any(is_about_units)))
                .collect::<Vec<_>>()
        };
        homes.iter().filter(|_| !spares_home).flat_map(holders).collect()
    }

    /// One that is newly allowed if there is one, with a real action if one serves.
    fn gain(&self, comparison: &mut Comparison, region: Formula, rule: &Statement) -> Answer<Witness> {
        let moves = [Formula::access_moves(Direction::More), Formula::moves(Direction::More)];
        let [allowed, any] = moves.map(|moves| moves.and(region.clone()));
        let (formula, found) = match comparison.find(&allowed) {
            Answer::Found(found) => (allowed, found),
            _ => match comparison.find(&any) {
                Answer::Found(found) => (any, found),
                other => return other,
            },
        };
        let real = self.real_actions(&found, rule).into_iter().find_map(|name| {
            let action = [Clause::of(Target::Action, [name])];
            let found = comparison.find(&formula.clone().within(&action)).found()?;
            Some(Witness { request: Request { action: name.into(), ..found.request }, ..found })
        });
        Answer::Found(real.unwrap_or(found))
    }

    /// Those that both the rule and the deciding statement take in, the most dangerous first.
    fn real_actions(&self, found: &Witness, rule: &Statement) -> Vec<&str> {
        let Some(catalogue) = self.data.actions() else { return Vec::new() };
        if let Some(action) = catalogue.get(&found.request.action) {
            return vec![action.name];
        }
        let side = if found.after == Level::None { self.sides.before } else { self.sides.after };
        let lists = [Some(rule), decide(side, &found.request, None).1].map(|own| own?.clause(&Target::Action));
        let service = found.request.action.split_inclusive(':').next().unwrap_or_default();
        // Where any service would do, the search makes one up.
        let services = [service, "iam:"].map(|service| catalogue.starting_with(service));
        let actions = services.into_iter().find(|actions| actions.len() > 0).into_iter().flatten();
        let mut actions: Vec<_> =
            actions.filter(|own| lists.iter().flatten().all(|list| governs(list, own.name))).collect();
        sort_by_cached_key(&mut actions, |action| (action.level, action.name.len()));
        actions.into_iter().take(MOST_ACTIONS_TRIED).map(|action| action.name).collect()
    }
}

/// It tells the members of one account apart.
fn names_roles(clause: &Clause) -> bool {
    let is_arn_test = matches!(&clause.target, Target::Condition(test) if &*test.key == "aws:principalarn");
    is_arn_test || named_by(clause).iter().any(|arn| !arn.ends_with(":root"))
}

/// The search reads a reference as a value of its own, which proves nothing of it against a rule's exceptions.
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
