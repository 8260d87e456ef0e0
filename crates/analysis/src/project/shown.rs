//! A part whose policies hold no secret.

use policy_diff_inventory::Secrets;
use policy_diff_report::{
    AccessEffect, Cell, Change, Doubt, ElementView, Finding, Ignored, Part, Row, RowPair, StatementView, Verdict,
    Warning,
};

use super::{assumptions, doubt, gate, masked, outlook, paired_remedies};
use crate::changeset::{Content, PairedPart};
use crate::explain::FiredRule;
use crate::judge::{Judgement, Unsettled};

pub fn part(name: &str, paired: &PairedPart, judgement: Judgement, secrets: &Secrets) -> Part {
    let (proofs, edits_may_cancel) = (judgement.proofs, judgement.edits_may_cancel);
    let doubt = judgement.unsettled.as_ref().map(|unsettled| Doubt {
        cause: doubt::cause(unsettled),
        explanation: match unsettled {
            Unsettled::Invalid(invalid) => {
                let why = format!("{} {}", invalid.message, invalid.suggestion.as_deref().unwrap_or_default());
                format!("{} {}", doubt::INVALID, gate::sentence(why.trim_end(), secrets))
            }
            Unsettled::Explained(_, why) => gate::sentence(why, secrets),
            Unsettled::By(..) | Unsettled::Unmodelled(_) | Unsettled::UnknownUse => {
                doubt::general_explanation(unsettled, proofs)
            }
        },
        next_step: doubt::next_step(unsettled, paired).into(),
        unique_ids: if let Unsettled::By(_, ids) = unsettled { ids.clone() } else { Vec::new() },
        location: paired.fault.clone(),
    });
    let doubt = doubt.map(|doubt| doubt::of_excerpt(doubt, paired.step_to_rest));
    let change = |change: Change| Change {
        element: if matches!(paired.content, Content::Arguments(..)) {
            gate::text(&change.element, secrets)
        } else {
            change.element
        },
        effect: if edits_may_cancel { AccessEffect::Unknown } else { change.effect },
        ..change
    };
    let view = |view| if edits_may_cancel { with_unknown_effects(view) } else { view };
    let ignored = |ignored: &Ignored| Ignored { detail: gate::text(&ignored.detail, secrets), ..*ignored };
    let warning = |warning: &Warning| Warning { message: gate::sentence(&warning.message, secrets), ..warning.clone() };
    let verdict = Verdict::of(proofs.more, proofs.less);
    Part {
        name: name.into(),
        verdict,
        headline: outlook::headline(std::slice::from_ref(&judgement.outlook))
            .unwrap_or(doubt::headline(verdict, &judgement).into()),
        more_access: proofs.more,
        less_access: proofs.less,
        when: judgement.when.map(|when| gate::text(&when, secrets)),
        fingerprint: None,
        accepted: None,
        doubt,
        sensitive: false,
        masking: None,
        changes: judgement.changes.into_iter().map(change).collect(),
        ignored: judgement.ignored.into_iter().chain(paired.ignored.iter().map(ignored)).collect(),
        examples: judgement.examples,
        assumptions: assumptions(judgement.assumptions, paired, true, secrets),
        warnings: judgement.warnings.into_iter().chain(paired.warnings.iter().map(warning)).collect(),
        findings: judgement.findings.into_iter().map(|fired| finding(fired, secrets)).collect(),
        unchecked: judgement.unchecked,
        remedies: [paired_remedies(paired, secrets), judgement.remedies].concat(),
        same_as: None,
        actions: judgement.actions,
        statements: judgement.statements.into_iter().map(view).collect(),
        unchanged_statements: judgement.unchanged_statements,
        pending: judgement.pending,
        normalised: judgement.normalised,
    }
}

/// One about a whole identity may name others than the part does.
pub fn finding(fired: FiredRule, secrets: &Secrets) -> Finding {
    if fired.is_sensitive || secrets.is_in_text(&fired.detail) {
        return masked::finding(&fired, secrets);
    }
    let FiredRule { rule, severity, detail, request, location, held_back, .. } = fired;
    Finding {
        rule: rule.code.into(),
        severity,
        title: format!("{}: {detail}", rule.name),
        why: rule.why.into(),
        request,
        location,
        held_back: held_back.map(|sentence| gate::sentence(&sentence, secrets)),
    }
}

fn with_unknown_effects(view: StatementView) -> StatementView {
    let cell = |cell: Cell| Cell { effect: cell.effect.and(Some(AccessEffect::Unknown)), ..cell };
    let row = |row| match row {
        Row::Differs(pair) => {
            Row::Differs(Box::new(RowPair { before: pair.before.map(cell), after: pair.after.map(cell) }))
        }
        same => same,
    };
    let element = |element: ElementView| ElementView { rows: element.rows.into_iter().map(row).collect(), ..element };
    StatementView { elements: view.elements.into_iter().map(element).collect(), ..view }
}
