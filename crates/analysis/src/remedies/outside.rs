//! Real changes that were made in AWS, outside the configuration.

use policy_diff_report::{PerSide, Proof, Remedy, Side};

use super::{Scene, Tool};
use crate::changeset::{Content, LinkKind, Relation};

pub fn boundary(scene: Scene) -> Option<Remedy> {
    let Content::Links(LinkKind::Boundary, links) = &scene.part.content else { return None };
    let bare = match links.as_ref().map(Vec::is_empty) {
        PerSide { before: false, after: true } => Side::After,
        PerSide { before: true, after: false } => Side::Before,
        _ => return None,
    };
    let is_gone_from_aws = scene.configured().map_or(scene.relation == Relation::Observed, |side| side != bare);
    // A plan that shows all drift would show a manual removal there, so this change is not one.
    if scene.relation == (Relation::Plan { shows_all_drift: true }) && !scene.subject.drift {
        return None;
    }
    let is_named = links[bare.other()].iter().all(|link| link.name.as_unknown().is_none_or(|own| own.is_expression()));
    if !is_gone_from_aws || !is_named || scene.part.writer.is_none() || scene.subject.event.is_some() {
        return None;
    }
    let cause = match bare {
        _ if scene.tool() == Tool::Other && scene.relation != Relation::Observed => {
            "If the template or manifest set this boundary all along, it was removed by hand: put it back in AWS."
        }
        Side::After if scene.subject.drift => "The boundary was removed by hand. Applying puts it back.",
        Side::After => {
            "If the configuration still sets permissions_boundary, the boundary was removed by hand: apply to put it back."
        }
        Side::Before => {
            "If the configuration set this boundary all along, it had been removed by hand, and this puts it back."
        }
    };
    let provider = match scene.tool() == Tool::Aws || scene.relation == Relation::Observed {
        true => {
            " Before 5.22.0, Terraform's aws provider misses such a removal and plans no change: upgrade an older one."
        }
        false => "",
    };
    Some(Remedy::new("boundary-removed", format!("{cause}{provider}")))
}

pub fn edited(scene: Scene) -> Option<Remedy> {
    let causes = match scene.relation {
        Relation::Live(_) => "Unless an edit is still to be applied, it was changed by hand,",
        _ => "Either it was changed by hand,",
    };
    let advice = format!(
        "AWS has something other than what was configured. {causes} or a second resource or stack writes the same \
         policy. The next deploy may undo it: to keep it, write it into the configuration."
    );
    let is_real = scene.judgement.proofs.contains(&Proof::Proven);
    let is_drift = scene.configured() == Some(Side::Before) && scene.part.writer.is_some();
    (is_real && is_drift).then(|| Remedy::new("changed-outside", advice))
}
