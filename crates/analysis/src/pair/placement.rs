//! An attachment, once its target is known.

use policy_diff_inventory::{Attached, Attachment, Document, Role, Section};
use policy_diff_report::Side;
use policy_diff_source::{Guard, Node};

use super::remarks::{Remark, RemarkKind};
use super::targets::{TargetId, Targets};

/// One attachment on one target, on one side.
#[derive(Clone)]
pub struct Placement<'a> {
    pub attachment: &'a Attachment,
    pub side: Side,
    /// The pair whose resource declares the attachment.
    pub declared_by: usize,
    /// The pair under which the attachment is compared: `declared_by`, unless another resource takes it over.
    pub compared_in: usize,
    pub target: TargetId,
    pub item: ItemKey<'a>,
    /// The condition under which the attachment exists.
    pub guard: Guard,
}

/// Tells an attachment from the others in the same section of the same target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ItemKey<'a> {
    /// An inline document, by its name if it has one.
    Document(Option<&'a Node>),
    /// A managed policy, a group or a role.
    Link(TargetId),
    EmptyBlock,
}

/// What AWS would call an attachment.
pub type AwsName<'a> = (TargetId, &'a Section, ItemKey<'a>);

impl<'a> Placement<'a> {
    pub fn aws_name(&self) -> AwsName<'a> {
        (self.target, &self.attachment.section, self.item)
    }

    /// Whether the target can have only one attachment with this [`AwsName`].
    pub fn is_unique_in_aws(&self) -> bool {
        let Attachment { role, section, .. } = self.attachment;
        match self.item {
            ItemKey::Document(None) if *role == Role::PublicAccessBlock => true,
            ItemKey::Document(None) => *section == Section::Policy && matches!(role, Role::Resource | Role::Endpoint),
            ItemKey::Document(Some(_)) | ItemKey::Link(_) => true,
            ItemKey::EmptyBlock => false,
        }
    }

    /// Whether losing the attachment could give more access.
    pub fn may_deny(&self, targets: &Targets) -> bool {
        match (&self.attachment.policy, self.item) {
            _ if self.attachment.role.is_cap() => true,
            (Attached::Inline(document), _) => document.may_deny(),
            (Attached::Managed(name), ItemKey::Link(policy)) => match targets.resource(policy, self.side) {
                Some(policy) if policy.documents().next().is_some() => policy.documents().any(Document::may_deny),
                _ => !name.mentions(":aws:policy/") || name.mentions("Deny") || name.mentions("Quarantine"),
            },
            (policy, _) => !matches!(policy, Attached::EmptyBlock | Attached::Role(..)),
        }
    }

    pub fn remark(&self, kind: RemarkKind) -> Remark {
        Remark { pair: self.compared_in, target: self.target, kind }
    }
}
