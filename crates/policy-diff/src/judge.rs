//! Judges the two sides of one part: the verdict, the diff and the explanation.

use policy_diff_core::normal_text;
use policy_diff_decide::{Budget, Comparison, Outcome};
use policy_diff_input::LinkKind;
use policy_diff_report::{AccessEffect, Cause, Doubt, Part, PolicyKind, Proof, Row, Side, Verdict, Warning};

use crate::diff::{self, Pairing};
use crate::engine::Engine;
use crate::load::Loaded;
use crate::{assumptions, doubt, examples, explain, text_diff};

/// What the surroundings say about a part.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub kind: PolicyKind,
    /// The resource's own account.
    pub account: Option<&'a str>,
    /// Set when the documents are those behind a boundary, attachments or groups.
    pub link: Option<LinkKind>,
}

/// A part with no difference in it.
pub fn blank_part(name: &str, sensitive: bool) -> Part {
    Part {
        name: policy_diff_core::value::display(name).into(),
        verdict: Verdict::Equivalent,
        headline: String::new(),
        more_access: Proof::RuledOut,
        less_access: Proof::RuledOut,
        doubt: None,
        sensitive,
        changes: Vec::new(),
        ignored: Vec::new(),
        examples: Vec::new(),
        assumptions: Vec::new(),
        warnings: Vec::new(),
        findings: Vec::new(),
        actions: None,
        statements: Vec::new(),
        unchanged_statements: 0,
        pending: Vec::new(),
        normalised: Vec::new(),
    }
}

impl Engine<'_> {
    pub fn judge(&mut self, loaded: &Loaded, setting: Setting, part: &mut Part) {
        let [before, after] = &loaded.statements;
        let pairing = Pairing::new([before, after]);
        let allowance = self.allowance();
        let budget = Budget::new(allowance);
        let mut comparison =
            (!pairing.is_exact()).then(|| Comparison::new(before, after, setting.account, budget.clone()));
        let mut outcome = comparison.as_mut().map_or_else(Outcome::no_change, Comparison::outcome);
        (part.more_access, part.less_access) = (outcome.more, outcome.less);
        self.charge(allowance - budget.left());

        // The diff and the explanation each have steps of their own, and cannot change the verdict.
        let diff_steps = if outcome.cause == Some(Cause::StepBudget) { allowance / 8 } else { allowance / 2 };
        budget.refill(diff_steps);
        let diff = diff::diff(loaded, &pairing, comparison.as_mut(), self.options.views, part);
        self.charge(diff_steps - budget.left());
        part.warnings = warnings(loaded);
        budget.refill(allowance / 4);
        let case = explain::Case {
            loaded,
            pairing: &pairing,
            setting,
            comparison: comparison.as_mut(),
            moves: &mut outcome.examples,
        };
        explain::explain(case, self.data, &mut self.wants, part);
        self.charge(allowance / 4 - budget.left());

        part.examples = outcome
            .examples
            .iter()
            .map(|found| examples::describe(found, loaded, &diff.changed_tests, setting.link))
            .collect();
        part.assumptions = assumptions::list(loaded, &outcome, &diff.readings, setting.account, part.sensitive);
        part.doubt = outcome.cause.map(|cause| {
            let only_moves = cause == Cause::HiddenByPlan && diff.only_moves && outcome.more != Proof::Proven;
            doubt::explain(if only_moves { Cause::LooksLikeReorder } else { cause }, part, &loaded.unique_ids)
        });
        let may_be_no_change = |doubt: &Doubt| matches!(doubt.cause, Cause::UniqueId | Cause::LooksLikeReorder);
        if part.doubt.as_ref().is_some_and(may_be_no_change) && ![outcome.more, outcome.less].contains(&Proof::Proven) {
            withdraw_effects(part);
        }
        if self.options.views && !part.sensitive {
            part.normalised = text_diff::text_diff(&normal_text(before), &normal_text(after));
        }
    }
}

/// Edits that may well cancel out are not said to give or take.
fn withdraw_effects(part: &mut Part) {
    let rows = part.statements.iter_mut().flat_map(|view| &mut view.elements).flat_map(|element| &mut element.rows);
    let pairs = rows.filter_map(|row| if let Row::Differs(pair) = row { Some(pair) } else { None });
    let cells = pairs.flat_map(|pair| pair.before.iter_mut().chain(&mut pair.after));
    let effects = cells.filter_map(|cell| cell.effect.as_mut());
    effects
        .chain(part.changes.iter_mut().map(|change| &mut change.effect))
        .for_each(|effect| *effect = AccessEffect::Unknown);
}

/// A fault that only the old side has is no longer in anyone's way.
fn warnings(loaded: &Loaded) -> Vec<Warning> {
    let notices = loaded.policies[Side::After as usize].iter().flat_map(|policy| &policy.notices);
    notices
        .map(|notice| Warning { code: notice.code.into(), side: Side::After, message: notice.message.clone() })
        .collect()
}
