//! Why a part that gives access may have a finding that is not listed. A gate on findings must not pass it.

use policy_diff_core::unknown::symbol;
use policy_diff_core::{Effect, Entry, Statement, Target};
use policy_diff_report::{Cause, Severity, Side, Unchecked};
use policy_diff_source::Origin;

use super::Inquiry;
use super::rules::FindingRule;

pub const OUT_OF_STEPS: &str = "The search for findings reached its limit.";
pub const UNSEEN_POLICY: &str = "The input does not show all of a policy that it brings.";

/// It may hide any finding.
pub fn anything(explanation: &str) -> Unchecked {
    Unchecked { severity: Severity::Critical, explanation: explanation.into() }
}

/// Keeps the first of those that may hide the worst finding.
pub fn keep_worst(kept: &mut Option<Unchecked>, other: Option<Unchecked>) {
    *kept = kept.take().into_iter().chain(other).min_by_key(|own| own.severity);
}

impl Inquiry<'_, '_> {
    /// For a rule whose question rests on an unknown. A reference is taken to name one thing, which makes a call on it
    /// a limited grant, and a test against it a real test.
    pub(super) fn undecided(&self, rule: &FindingRule) -> Option<Unchecked> {
        if !self.met_undecided {
            return None;
        }
        let mut causes = self.before.iter().chain(self.after).flat_map(Statement::unknown_causes).peekable();
        let only_references = causes.peek().is_some() && causes.all(|cause| cause == Cause::Reference);
        let severity =
            if only_references { rule.is_about_holder().then_some(Severity::Medium)? } else { rule.severity };
        Some(Unchecked { severity, explanation: format!("The input does not settle the rule {}.", rule.code) })
    }

    /// A new grant of which the input does not say what it allows, or to whom.
    pub(super) fn open_grant(&self) -> Option<Unchecked> {
        let mut grants =
            self.touches.iter().filter(|own| own.side == Side::After && own.statement.effect != Effect::Deny);
        grants.find_map(|touch| {
            let entries = |target| touch.statement.clause(&target).into_iter().flat_map(|clause| &clause.entries);
            let mut actions = touch.entry.into_iter().chain(entries(Target::Action).filter(|_| touch.entry.is_none()));
            if touch.statement.has_unknown_members() {
                Some(anything("The input does not show all of a new statement."))
            } else if actions.any(|entry| entry.unknown.is_some()) {
                Some(anything("The input does not show a new action, which may be any."))
            } else {
                let is_new = |entry: &&Entry| self.is_new_principal(touch.statement, entry);
                let is_open = entries(Target::Principal).filter(is_new).any(may_be_everyone);
                is_open.then(|| anything("The input does not show a new principal, which may be everyone."))
            }
        })
    }

    fn is_new_principal(&self, statement: &Statement, entry: &Entry) -> bool {
        let olds = self.before.iter().filter(|old| old.effect == statement.effect);
        !olds.filter_map(|old| old.clause(&Target::Principal)).any(|clause| clause.contains(&entry.normal))
    }
}

/// An attribute of a resource never is, and nor is a service.
fn may_be_everyone(entry: &Entry) -> bool {
    let [only] = entry.unknowns() else { return false };
    let name = entry.normal.strip_prefix("AWS:").unwrap_or(&entry.normal);
    name == symbol(only) && !matches!(only.origin(), Origin::Attribute { .. }) && !policy_diff_decide::is_place(only)
}
