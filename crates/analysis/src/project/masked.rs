//! A sensitive part: its verdict and its counts, and nothing that was read from it.
//!
//! Every struct is written out in full, with no `..`, so a field that is added later cannot get through unasked.

use policy_diff_inventory::Secrets;
use policy_diff_report::{AccessEffect, Change, Doubt, Finding, Ignored, Location, Part, Verdict, Warning};

use super::gate::{self, MASK};
use super::{assumptions, doubt, paired_remedies};
use crate::changeset::{Content, PairedPart};
use crate::explain::FiredRule;
use crate::judge::{Judgement, Unsettled};

const MARKED: &str = "The input marks this value as sensitive, which Terraform does when any part of it comes from a \
    sensitive variable, output or attribute. To see it, wrap that part in nonsensitive(), or paste the two policies alone.";
const COPIED: &str = "It holds a value that the input marks as sensitive elsewhere. To see it, take the mark off that \
    value (sensitive = true, sensitive() or NoEcho), or paste the two policies alone.";

pub fn part(name: &str, paired: &PairedPart, judgement: Judgement, secrets: &Secrets) -> Part {
    let Judgement { proofs, unsettled, changes, .. } = &judgement;
    let doubt = unsettled.as_ref().map(|unsettled| Doubt {
        cause: doubt::cause(unsettled),
        explanation: match unsettled {
            Unsettled::Invalid(_) => doubt::INVALID.into(),
            Unsettled::Explained(_, why) => gate::sentence(why, secrets),
            Unsettled::By(..) | Unsettled::Unmodelled(_) | Unsettled::UnknownUse => {
                doubt::general_explanation(unsettled, *proofs)
            }
        },
        next_step: doubt::next_step(unsettled, paired).into(),
        location: None,
        unique_ids: Vec::new(),
    });
    let change = |change: &Change| Change {
        op: change.op,
        element: match paired.content {
            // Below the attribute, a path is made of the value's own keys.
            Content::Arguments(..) => gate::text(change.element.split(['.', '[']).next().unwrap_or_default(), secrets),
            Content::Documents(_) | Content::Links(..) | Content::Gap(..) => change.element.clone(),
        },
        value: MASK.into(),
        qualifier: None,
        place: MASK.into(),
        effect: if judgement.edits_may_cancel { AccessEffect::Unknown } else { change.effect },
        location: change.location.as_ref().map(start_of),
        unknown_statements: change.unknown_statements,
    };
    let verdict = Verdict::of(proofs.more, proofs.less);
    Part {
        name: name.into(),
        verdict,
        headline: doubt::headline(verdict, &judgement).into(),
        more_access: proofs.more,
        less_access: proofs.less,
        when: None,
        fingerprint: None,
        accepted: None,
        doubt,
        sensitive: true,
        masking: Some(if paired.is_marked { MARKED } else { COPIED }.into()),
        changes: changes.iter().map(change).collect(),
        ignored: judgement.ignored.iter().chain(&paired.ignored).map(ignored).collect(),
        examples: Vec::new(),
        warnings: judgement.warnings.iter().chain(&paired.warnings).map(warning).collect(),
        findings: judgement.findings.iter().map(|fired| finding(fired, secrets)).collect(),
        unchecked: judgement.unchecked.clone(),
        remedies: paired_remedies(paired, secrets),
        same_as: None,
        actions: None,
        statements: Vec::new(),
        unchanged_statements: judgement.unchanged_statements,
        pending: Vec::new(),
        normalised: Vec::new(),
        assumptions: assumptions(judgement.assumptions, paired, false, secrets),
    }
}

/// The end would tell how long the value is.
pub fn start_of(location: &Location) -> Location {
    let Location { side, ref file, line, column, .. } = *location;
    Location { side, file: file.clone(), line, column, end_line: line, end_column: column }
}

fn ignored(ignored: &Ignored) -> Ignored {
    Ignored { reason: ignored.reason, detail: MASK.into(), count: ignored.count }
}

fn warning(warning: &Warning) -> Warning {
    Warning { code: warning.code.clone(), side: warning.side, message: MASK.into() }
}

pub fn finding(fired: &FiredRule, secrets: &Secrets) -> Finding {
    let rule = fired.rule;
    Finding {
        rule: rule.code.into(),
        severity: fired.severity,
        title: rule.name.into(),
        why: rule.why.into(),
        request: None,
        location: fired.location.as_ref().map(start_of),
        held_back: fired.held_back.as_ref().map(|sentence| gate::sentence(sentence, secrets)),
    }
}
