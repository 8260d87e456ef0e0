//! Why a part that gives access may have a finding that is not listed. A gate on findings must not pass it.

use policy_diff_core::unknown::symbol;
use policy_diff_core::{Effect, Entry, Statement, Target};
use policy_diff_decide::{Comparison, is_place};
use policy_diff_report::{Cause, PerSide, Severity, Side, Unchecked};
use policy_diff_source::{Origin, Unknown};

use super::rules::FindingRule;
use super::touched::Touch;
use super::written::with_widest_values;
use super::{Circumstances, FiredRule, Inquiry};
use crate::diff::Pairing;
use crate::load::Loaded;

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
        let grants = self.touches.iter().filter(|own| own.side == Side::After && own.statement.effect != Effect::Deny);
        // A statement has a touch for each action, and all with a known action give the same answer.
        let mut latest = std::ptr::null();
        let grants = grants.filter(|touch| {
            let is_first = !std::ptr::eq(std::mem::replace(&mut latest, touch.statement), touch.statement);
            is_first || touch.entry.is_some_and(|entry| entry.unknown.is_some())
        });
        let open = |touch: &Touch| {
            let entries = |target| touch.statement.clause(&target).into_iter().flat_map(|clause| &clause.entries);
            let mut actions = touch.entry.into_iter().chain(entries(Target::Action).filter(|_| touch.entry.is_none()));
            if touch.statement.has_unknown_members() {
                Some(anything("The input does not show all of a new statement."))
            } else if actions.any(|entry| entry.unknown.is_some()) {
                Some(anything("The input does not show a new action, which may be any."))
            } else {
                let new = entries(Target::Principal).filter(|entry| self.is_new_principal(touch.statement, entry));
                new.filter_map(open_principal).min_by_key(|own| own.severity)
            }
        };
        grants.filter_map(open).min_by_key(|own| own.severity)
    }

    /// The worst finding that a written value of a variable would add to these.
    pub(super) fn behind_variables(&self, about: Circumstances, known: &[FiredRule]) -> Option<Unchecked> {
        let loaded =
            Loaded { statements: with_widest_values(PerSide::new(self.before, self.after))?, ..Loaded::default() };
        let mut comparison = Comparison::new(loaded.sides(), self.account, self.comparison.budget().clone());
        let mut inquiry = Inquiry::new(loaded.sides(), &Pairing::new(&loaded), &mut comparison, about);
        let found =
            inquiry.findings(|_| true).into_iter().find(|own| !known.iter().any(|other| other.says_all_of(own)));
        let unfinished = inquiry.ran_out.then(|| anything(OUT_OF_STEPS));
        unfinished.or(found.map(|FiredRule { rule, severity, .. }| Unchecked {
            severity,
            explanation: format!("A value that a variable can have sets off the rule {}.", rule.code),
        }))
    }

    fn is_new_principal(&self, statement: &Statement, entry: &Entry) -> bool {
        let olds = self.before.iter().filter(|old| old.effect == statement.effect);
        !olds.filter_map(|old| old.clause(&Target::Principal)).any(|clause| clause.contains(&entry.normal))
    }
}

/// A principal that may be everyone, or in any account.
fn open_principal(entry: &Entry) -> Option<Unchecked> {
    let name = entry.normal.strip_prefix("AWS:").unwrap_or(&entry.normal);
    let mut open = entry.unknowns().iter().filter(|own| !names_one_thing(own)).map(symbol);
    if open.clone().any(|own| own == name) {
        return Some(anything("The input does not show a new principal, which may be everyone."));
    }
    let explanation = "The input does not show the account of a new principal.".into();
    let account = name.split(':').nth(4).filter(|_| entry.normal.starts_with("AWS:"))?;
    open.any(|own| account.contains(&own)).then_some(Unchecked { severity: Severity::Medium, explanation })
}

/// An identifier of a resource does. The value of a parameter or a secret may be any text.
fn names_one_thing(unknown: &Unknown) -> bool {
    let is_identifier = |name: &str| name.is_empty() || ["arn", "id"].iter().any(|end| name.ends_with(end));
    is_place(unknown)
        || matches!(unknown.origin(), Origin::Attribute { name, .. } if is_identifier(&name.to_ascii_lowercase()))
}
