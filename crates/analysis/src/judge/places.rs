//! Gives a location to what no input wrote, such as AWS's default policy.

use policy_diff_report::AccessEffect;

use super::Judgement;
use crate::changeset::PairedPart;
use crate::locate::Locator;

/// Such a change points at the part. A finding that points at none of the changes points at the first that gives.
pub fn complete(judgement: &mut Judgement, part: &PairedPart, locator: &Locator) {
    let Judgement { changes, findings, .. } = judgement;
    if changes.iter().any(|change| change.location.is_none()) {
        let whole = part.spans().into_iter().find_map(|span| locator.location(span));
        changes
            .iter_mut()
            .filter(|change| change.location.is_none())
            .for_each(|change| change.location = whole.clone());
    }
    let first = changes.iter().find(|change| change.effect == AccessEffect::Gives).or(changes.first());
    for finding in findings.iter_mut().filter(|finding| changes.iter().all(|own| own.location != finding.location)) {
        finding.location = first.and_then(|change| change.location.clone());
    }
}
