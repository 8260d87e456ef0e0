//! Runs the table of rules.

use policy_diff_core::{Effect, Target};
use policy_diff_decide::evaluate::decide;
use policy_diff_decide::{Direction, Formula};
use policy_diff_report::{Level, Location, Request, Severity, Side, Unchecked};

use super::rules::{Check, FindingRule, RULES};
use super::unchecked::{OUT_OF_STEPS, anything, keep_worst};
use super::wording::Grant;
use super::{Evidence, Inquiry, region};

/// A rule of the table that the change sets off.
#[derive(Clone)]
pub struct FiredRule {
    pub rule: &'static FindingRule,
    pub severity: Severity,
    /// What is now possible, in the policy's own words.
    pub detail: String,
    pub request: Option<Request>,
    /// Of the change that causes it.
    pub location: Option<Location>,
    /// What stops it from taking effect, as a sentence.
    pub held_back: Option<String>,
    /// Its detail comes from a sensitive policy, which need not be that of the part that it is on.
    pub is_sensitive: bool,
}

impl FiredRule {
    fn new(rule: &'static FindingRule, Evidence { detail, request, is_limited }: Evidence) -> Self {
        let severity = if is_limited && rule.severity == Severity::High { Severity::Medium } else { rule.severity };
        Self { rule, severity, detail, request, location: None, held_back: None, is_sensitive: false }
    }

    /// For a rule that no question about statements sets off.
    fn stated(is_it: fn(&Check) -> bool, detail: String) -> Option<Self> {
        let rule = RULES.iter().find(|rule| is_it(&rule.check))?;
        Some(Self::new(rule, Evidence { detail, request: None, is_limited: false }))
    }

    /// Beside this one, the other is no news.
    pub fn says_all_of(&self, other: &Self) -> bool {
        (self.rule.code == other.rule.code && self.severity <= other.severity) || other.rule.is_implied_by(self.rule)
    }
}

/// It needs no statements, and so holds where the boundary's document is missing too.
pub fn boundary_removed(name: &str) -> Option<FiredRule> {
    FiredRule::stated(|check| matches!(check, Check::BoundaryRemoved), name.into())
}

pub fn reaches_administrator(path: String) -> Option<FiredRule> {
    FiredRule::stated(|check| matches!(check, Check::ReachesAdministrator), path)
}

pub fn forbidden(detail: String, request: Request, location: Option<Location>) -> Option<FiredRule> {
    let fired = FiredRule::stated(|check| matches!(check, Check::Forbidden), detail)?;
    Some(FiredRule { request: Some(request), location, ..fired })
}

impl Inquiry<'_, '_> {
    /// Worst first.
    pub(super) fn findings(&mut self, is_asked: fn(&FindingRule) -> bool) -> Vec<FiredRule> {
        let (budget, mut found) = (self.comparison.budget().clone(), Vec::<FiredRule>::new());
        for rule in RULES {
            if is_asked(rule) && !found.iter().any(|fired| rule.is_implied_by(fired.rule)) {
                // No rule may starve the others, or the rest of the explanation.
                self.met_undecided = false;
                let (evidence, is_spent) =
                    budget.capped(budget.left() / 4, || (self.check(&rule.check), budget.is_spent()));
                let fired = evidence.map(|evidence| FiredRule::new(rule, evidence));
                let doubt = if is_spent { Some(anything(OUT_OF_STEPS)) } else { self.undecided(rule) };
                let is_news = |own: &Unchecked| {
                    fired.as_ref().is_none_or(|fired| fired.severity > own.severity.max(rule.severity))
                };
                let doubt = doubt.filter(is_news);
                self.ran_out |= is_spent && doubt.is_some();
                keep_worst(&mut self.unchecked, doubt);
                found.extend(fired);
            }
        }
        tiny_sort::stable::sort_by_key(&mut found, |fired| fired.severity);
        found
    }

    fn check(&mut self, check: &Check) -> Option<Evidence> {
        let names_callers = region::clauses(self.after, &Target::Principal).next().is_some();
        let (for_callers, for_holder) = (self.grants && names_callers, self.grants && !names_callers);
        match *check {
            Check::Stranger if for_callers => self.stranger(),
            Check::NewAccount if for_callers => self.new_account(),
            Check::SharedProvider(hosts) if for_callers => self.shared_provider(hosts),
            Check::LostTest(keys) if for_callers => self.lost_test(keys),
            Check::WidenedSubject if for_callers => self.widened_subject(),
            Check::EveryService(with_iam) if for_holder => self.every_service(with_iam),
            Check::Calls(calls) if for_holder => self.calls(calls),
            Check::PassRole(launchers) if for_holder => self.pass_role(launchers),
            Check::DenyRemoved => self.lifted_deny(),
            _ => None,
        }
    }

    pub(super) fn may_gain(&self, action: &str) -> bool {
        self.gains.match_action(action)
    }

    fn lifted_deny(&mut self) -> Option<Evidence> {
        let gone =
            self.touches.iter().filter(|touch| touch.side == Side::Before && touch.statement.effect == Effect::Deny);
        let mut denies: Vec<_> = gone.map(|touch| touch.statement).collect();
        denies.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let budget = self.comparison.budget().clone();
        let lifted = denies.into_iter().take_while(|_| !budget.is_spent()).find_map(|deny| {
            let lifted = || Formula::crosses(Direction::More, Level::None).within(&deny.clauses);
            let now_allowed = self.find(&lifted().and(Formula::allowed(Side::After)));
            now_allowed.or_else(|| self.find(&lifted())).found()
        })?;
        let place = decide(self.before, &lifted.request, self.account).1?.place();
        let grant = Grant::of(self.before, &lifted.request);
        let detail =
            format!("{place} stopped requests for {}{} that are no longer denied", grant.action, grant.target());
        Some(Evidence::new(detail, lifted.request))
    }
}
