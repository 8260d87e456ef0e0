//! Warnings, remedies and other remarks from pairing.

use policy_diff_inventory::{Gap, Resource};
use policy_diff_report::{Cause, Ignored, Reason, Remedy, Side, Warning};

use super::targets::TargetId;
use crate::changeset::{Content, PairedPart};

/// A remark to show under a resource, or under the target of its attachment.
pub struct Remark {
    pub pair: usize,
    pub target: TargetId,
    pub kind: RemarkKind,
}

pub enum RemarkKind {
    Ignored(Ignored),
    Warning(Warning),
    Remedy(Remedy),
    /// A part that cannot be judged.
    Part(Box<PairedPart>),
    /// Names something that only one side's form shows.
    NotCompared(String),
}

impl RemarkKind {
    pub fn ignored(reason: Reason, detail: impl Into<String>) -> Self {
        Self::Ignored(noise(reason, detail))
    }

    pub fn unknown(name: &str, cause: Cause, why: &str) -> Self {
        Self::Part(PairedPart::new(name, Content::Gap(cause, why.to_owned())).into())
    }

    pub fn stays_in_aws(resource: &Resource) -> Self {
        let message = format!("What {} no longer manages is not removed: it stays in AWS as it is.", resource.address);
        Self::Warning(Warning { code: "stays-in-aws".into(), side: Side::After, message })
    }

    pub fn removal_takes_both(old: &Resource, kept: &Resource) -> Self {
        let second = if old.address == kept.address { "its replacement" } else { &kept.address };
        let message = format!(
            "{} and {second} are one thing in AWS, so deleting the first takes away what the second declares.",
            old.address
        );
        Self::Warning(Warning { code: "destroy-may-undo-create".into(), side: Side::After, message })
    }

    pub fn destroy_may_undo(old: &Resource, new: &Resource) -> Self {
        let message = format!(
            "{} and {} are one thing in AWS. Terraform removes the first and creates the second in any order, so the \
             removal can undo the creation. Use a moved block, or apply twice.",
            old.address, new.address
        );
        Self::Warning(Warning { code: "destroy-may-undo-create".into(), side: Side::After, message })
    }
}

pub fn noise(reason: Reason, detail: impl Into<String>) -> Ignored {
    Ignored { reason, detail: detail.into(), count: 1 }
}

/// An unknown part that describes a gap.
pub fn gap_part(gap: Gap) -> PairedPart {
    let unshown = "resources that are not shown";
    let (name, cause, why) = match gap {
        Gap::Failed => (unshown, Cause::HiddenByPlan, "Planning ended in an error, so the plan does not list every change.".into()),
        Gap::Truncated => (unshown, Cause::HiddenByPlan, "The plan's summary counts more resources than the paste shows.".into()),
        Gap::Untaken => (unshown, Cause::HiddenByPlan, "A policy document is read during apply, and the policy that takes it is not in the paste.".into()),
        Gap::Deferred => (unshown, Cause::AfterApply, "The plan defers some changes to a later run.".into()),
        Gap::Paged => (
            "later pages",
            Cause::MissingDocument,
            "The list goes on in another page, so what it lacks is not known to be absent. Run the command again without --max-items or --no-paginate.".into(),
        ),
        Gap::Cut => ("lines that are not in the paste", Cause::HiddenByPlan, "The paste starts or ends inside this resource.".into()),
        Gap::Unshown => (
            "properties that are not shown",
            Cause::MissingDocument,
            "The drift report lacks its properties: it was deleted or not checked, or the output was trimmed. Give it with ExpectedProperties and ActualProperties, or compare the template with what AWS has.".into(),
        ),
        Gap::UnreadLine(line) => (
            "lines that could not be read",
            Cause::HiddenByPlan,
            format!("Line {line} does not fit the lines around it: the paste may have been cut, wrapped, masked or edited there."),
        ),
    };
    PairedPart::new(name, Content::Gap(cause, why))
}
