//! Which of the input's service control policies bind an identity.

use policy_diff_inventory::{AttachedTo, Role, is_service_linked};
use policy_diff_report::is_account_id;
use policy_diff_source::{Node, Text};

use super::placement::Placement;
use super::sides::Sides;
use crate::directory::{HeldAs, PairedIdentity};

const NONE_SHOWN: &str = "The input attaches no service control policy to its account, so none is counted.";
const EXEMPT: &str = "No service control policy binds the management account, or a service-linked role.";
const MEMBER: &str = "Its account is taken to be a member of the organisation, and not its management account.";

pub struct Organisation<'a, 'p> {
    /// Each SCP attachment, with the root, unit or account that it is put on.
    attachments: Vec<(&'p Placement<'a>, &'a Node)>,
    /// The management account, which the ARN of any Organizations resource names.
    management: Option<&'a Text>,
}

impl<'a, 'p> Organisation<'a, 'p> {
    pub fn of(sides: Sides<'a>, placements: impl Iterator<Item = &'p Placement<'a>>) -> Self {
        let attached = |each: &'p Placement<'a>| match &each.attachment.to {
            AttachedTo::Other { name, .. } if each.attachment.role == Role::ServiceControl => Some((each, name)),
            _ => None,
        };
        let resources = sides.inventories.into_iter().flat_map(|side| &side.resources);
        let mut own = resources.filter(|own| own.aliases.iter().any(|arn| arn.mentions(":organizations::")));
        Self {
            attachments: placements.filter_map(attached).collect(),
            management: own.find_map(|own| own.scope.account.as_ref()),
        }
    }

    /// The SCPs that bind the identity on either side, and the assumption that this rests on.
    pub fn binding(&self, identity: &PairedIdentity) -> (Vec<(HeldAs, &'p Placement<'a>)>, Option<&'static str>) {
        let binds = |&(placement, target): &(&'p Placement<'a>, &Node)| {
            let is_sure = is_over(target, identity)?;
            Some((HeldAs::ServiceControl { level: placement.target, is_sure }, placement))
        };
        let binding: Vec<_> = self.attachments.iter().filter_map(binds).collect();
        let is_linked = identity.latest().and_then(|own| own.path.as_ref()).is_some_and(is_service_linked);
        match self.management {
            _ if binding.is_empty() => (binding, Some(NONE_SHOWN)),
            Some(management) if identity.account.as_ref() == Some(management) => (Vec::new(), Some(EXEMPT)),
            _ if is_linked => (Vec::new(), Some(EXEMPT)),
            _ => (binding, Some(MEMBER)),
        }
    }
}

/// `None` if the identity's account is surely not at or below the target, and otherwise whether it surely is.
fn is_over(target: &Node, identity: &PairedIdentity) -> Option<bool> {
    match (target.as_str(), target.as_unknown()) {
        (Some(id), _) if is_account_id(id) => {
            identity.account.as_ref().map_or(Some(false), |own| (**own == *id).then_some(true))
        }
        (Some(id), _) => Some(id.starts_with("r-")),
        (_, Some(unknown)) if unknown.label().contains("aws_caller_identity") => {
            Some(unknown.dependencies().iter().any(|own| own.as_unknown() == identity.provider.as_ref()))
        }
        _ => Some(target.shown().contains(".roots") || target.shown().ends_with(".RootId")),
    }
}
