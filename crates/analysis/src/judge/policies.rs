//! Judges two pools of statements: the verdict, the diff and the explanation.

use policy_diff_core::normal_text;
use policy_diff_decide::{Comparison, Conclusion, StepBudget, Witness};
use policy_diff_report::{Cause, DataSet, Proof, Side, Warning};

use super::{Judge, Judgement, Unsettled, assumptions, coverings, examples, late, when};
use crate::diff::{Pairing, diff};
use crate::explain::unchecked::keep_worst;
use crate::explain::{Circumstances, Explanation, explain};
use crate::forbid::Enforcer;
use crate::load::Loaded;
use crate::text_diff::json_diff;

impl Judge<'_> {
    pub(super) fn policies(&mut self, loaded: &Loaded, circumstances: Circumstances) -> Judgement {
        let (sides, allowance) = (loaded.sides(), self.steps.allowance());
        let (pairing, budget) = (Pairing::new(loaded), StepBudget::new(allowance));
        let mut comparison =
            (!pairing.is_exact()).then(|| Comparison::new(sides, circumstances.account, budget.clone()));
        let mut conclusion = comparison.as_mut().map_or_else(Conclusion::no_change, Comparison::conclusion);
        if conclusion.proofs.more == Proof::Possible
            && late::gains_whatever_is_late(sides, circumstances.account, &budget)
        {
            conclusion.proofs.more = Proof::Proven;
            conclusion.cause.take_if(|_| conclusion.proofs.less != Proof::Possible);
        }
        self.steps.charge(allowance - budget.left());

        // The diff and the explanation each have steps of their own, and cannot change the verdict.
        let diff_steps = if conclusion.cause == Some(Cause::StepBudget) { allowance / 8 } else { allowance / 2 };
        budget.refill(diff_steps);
        let diff = diff(loaded, &pairing, comparison.as_mut(), self.locator, self.options.views);
        self.steps.charge(diff_steps - budget.left());
        budget.refill(allowance / 4);
        let explanation = comparison.as_mut().map_or_else(Explanation::default, |comparison| {
            explain(sides, &pairing, &diff, comparison, &conclusion, circumstances, self.data)
        });
        self.steps.charge(allowance / 4 - budget.left());
        budget.refill(allowance / 2);
        let rules = if conclusion.proofs.more == Proof::RuledOut { &[] } else { self.rules };
        let enforcer = Enforcer { sides, circumstances, budget: &budget, data: self.data };
        let mut breaches = enforcer.check(rules, &|request| diff.cause_of(request)?.location.clone());
        self.steps.charge(allowance / 2 - budget.left());
        let wants_catalogue =
            explanation.wants_catalogue || (!breaches.findings.is_empty() && self.data.actions().is_none());
        keep_worst(&mut breaches.unchecked, explanation.unchecked.clone());
        budget.refill(allowance / 4);
        let guards = comparison.as_mut().map(|own| when::guards(own, conclusion.proofs)).unwrap_or_default();
        // An example need not repeat what the heading says.
        let setting = |found: &Witness| {
            let own = comparison.as_mut()?.when_it_moves(found.direction(), &found.request);
            Some(own).filter(|own| !own.is_always() && guards[found.direction()].as_ref() != Some(own))
        };
        let examples: Vec<_> = explanation.examples.iter().zip(explanation.examples.iter().map(setting)).collect();
        self.steps.charge(allowance / 4 - budget.left());

        // A covered value is what rules a direction out: which one depends on the effect of its statement.
        let is_ruled_out = comparison.is_some() && conclusion.proofs.contains(&Proof::RuledOut);
        // Any other reading is worth a reviewer's time when it is what rules out more access.
        let mut readings: Vec<_> =
            diff.readings.iter().copied().filter(|_| conclusion.proofs.more == Proof::RuledOut).collect();
        for side in Side::BOTH.into_iter().filter(|_| is_ruled_out) {
            readings.extend(coverings::readings(sides, &pairing, side));
        }
        readings.dedup();

        let looks_like_reorder = diff.only_moves && conclusion.proofs.more != Proof::Proven;
        let cause = conclusion.cause.map(|cause| {
            if cause == Cause::HiddenByPlan && looks_like_reorder { Cause::LooksLikeReorder } else { cause }
        });
        let is_normalised = self.options.views && !circumstances.is_sensitive;
        Judgement {
            proofs: conclusion.proofs,
            when: when::wording(&guards),
            unsettled: cause.map(|cause| Unsettled::By(cause, loaded.unique_ids.clone())),
            outlook: None,
            edits_may_cancel: matches!(cause, Some(Cause::UniqueId | Cause::LooksLikeReorder))
                && !conclusion.proofs.contains(&Proof::Proven),
            examples: examples::describe(&examples, sides, &diff.changed_tests, circumstances.role),
            assumptions: assumptions::list(
                loaded,
                conclusion.proofs,
                &explanation.examples,
                &readings,
                circumstances.account,
            ),
            changes: diff.changes,
            ignored: diff.ignored,
            warnings: notices(loaded).chain(explanation.warnings).collect(),
            findings: [breaches.findings, explanation.findings].concat(),
            unchecked: breaches.unchecked,
            remedies: Vec::new(),
            actions: explanation.actions,
            statements: diff.statements,
            unchanged_statements: diff.unchanged_statements,
            pending: Vec::new(),
            normalised: if is_normalised {
                json_diff(&normal_text(sides.before), &normal_text(sides.after))
            } else {
                Vec::new()
            },
            wants: wants_catalogue.then_some(DataSet::Actions).into_iter().collect(),
        }
    }
}

/// A fault that only the old side has is no longer in anyone's way.
fn notices(loaded: &Loaded) -> impl Iterator<Item = Warning> {
    let notices = loaded.policies.after.iter().flat_map(|policy| &policy.notices);
    notices.map(|notice| Warning { code: notice.code.into(), side: Side::After, message: notice.message.clone() })
}
