//! Runs the table of rules.

use policy_diff_core::value::display;
use policy_diff_core::{Clause, Effect, Target};
use policy_diff_decide::Direction;
use policy_diff_decide::evaluate::decide;
use policy_diff_report::{Finding, Level, Part, Request, Severity, Side};

use super::rules::{Check, RULES, Rule};
use super::touched::matches;
use super::wording::Grant;
use super::{Inquiry, region};
use crate::examples::for_display;

/// Why a rule fires.
pub struct Evidence {
    /// What is now possible, in the policy's own words.
    pub detail: String,
    pub request: Option<Request>,
    /// The grant is narrower than the rule's worst case.
    pub is_limited: bool,
}

impl Evidence {
    pub fn new(detail: String, request: Request) -> Self {
        Self { detail, request: Some(request), is_limited: false }
    }
}

/// Adds a finding for each rule that `check` has evidence for, and keeps them worst first.
pub fn add(part: &mut Part, mut check: impl FnMut(&Check) -> Option<Evidence>) {
    for rule in RULES {
        let is_said = |finding: &Finding| finding.rule == rule.code || Some(&*finding.rule) == rule.implied_by;
        if !part.findings.iter().any(is_said) {
            part.findings.extend(check(&rule.check).map(|evidence| finding(rule, evidence, part.sensitive)));
        }
    }
    part.findings.sort_by_key(|finding| finding.severity);
}

fn finding(rule: &Rule, evidence: Evidence, is_masked: bool) -> Finding {
    Finding {
        rule: rule.code.into(),
        severity: if evidence.is_limited && rule.severity == Severity::High { Severity::Medium } else { rule.severity },
        title: if is_masked { rule.name.into() } else { format!("{}: {}", rule.name, display(&evidence.detail)) },
        why: rule.why.into(),
        request: evidence.request.as_ref().map(for_display),
    }
}

impl Inquiry<'_, '_> {
    pub(super) fn check(&mut self, check: &Check) -> Option<Evidence> {
        let names_callers = region::clauses(self.after, &Target::Principal).next().is_some();
        let (for_callers, for_holder) = (self.grants && names_callers, self.grants && !names_callers);
        match *check {
            Check::Stranger if for_callers => self.stranger(),
            Check::NewAccount if for_callers => self.new_account(),
            Check::SharedProvider(hosts) if for_callers => self.shared_provider(hosts),
            Check::LostTest(keys) if for_callers => self.lost_test(keys),
            Check::EveryService(with_iam) if for_holder => self.every_service(with_iam),
            Check::Calls(calls) if for_holder => self.calls(calls),
            Check::PassRole(launchers) if for_holder => self.pass_role(launchers),
            Check::DenyRemoved => self.lifted_deny(),
            _ => None,
        }
    }

    pub(super) fn may_gain(&self, action: &str) -> bool {
        self.gains.iter().any(|pattern| matches(pattern, action))
    }

    /// False too when the steps ran out before it was settled.
    pub(super) fn never_allowed_before(&mut self, region: &[Clause]) -> bool {
        self.comparison.allowed_within(Side::Before, region).is_none() && !self.comparison.budget().is_spent()
    }

    fn lifted_deny(&mut self) -> Option<Evidence> {
        let gone =
            self.touches.iter().filter(|touch| touch.side == Side::Before && touch.statement.effect == Effect::Deny);
        let mut denies: Vec<_> = gone.map(|touch| touch.statement).collect();
        denies.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let budget = self.comparison.budget().clone();
        let lifted = denies.into_iter().take_while(|_| !budget.is_spent()).find_map(|deny| {
            let now_allowed = self.comparison.access_within(Direction::More, &deny.clauses);
            now_allowed.or_else(|| self.comparison.moved_within(Direction::More, &deny.clauses))
        });
        let lifted = lifted.filter(|found| found.before == Level::Deny)?;
        let place = decide(self.before, &lifted.request, self.account).1?.place();
        let grant = Grant::of(self.before, &lifted.request);
        let detail =
            format!("{place} stopped requests for {}{} that are no longer denied", grant.action, grant.target());
        Some(Evidence::new(detail, lifted.request))
    }
}
