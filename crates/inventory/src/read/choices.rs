//! Attachments that a condition chooses between.

use policy_diff_report::PolicyKind;
use policy_diff_source::embedded::decoded_or_same;
use policy_diff_source::{Guard, Member, Node, Shape, Unknown};

use super::Reading;
use super::principals::is_service_linked;
use crate::attachment::{Attached, Attachment, Document};
use crate::resource::StandIn;

impl Reading<'_> {
    /// Splits a choice of names into one attachment each, and merges a choice of documents into one document.
    pub(super) fn take_choices_apart(&mut self) {
        for attachment in std::mem::take(&mut self.resource.attachments) {
            let each = |name: &Node, policy: &dyn Fn(Node) -> Attached| -> Vec<_> {
                let names = name.possible_items(&attachment.guard).into_iter().filter(|(_, own)| !own.is_unset());
                names
                    .map(|(guard, own)| Attachment { guard, policy: policy(own.clone()), ..attachment.clone() })
                    .collect()
            };
            let kept = match self.resource.stand_in(&attachment.section) {
                Some(StandIn::Unknown(kept)) if attachment.kind == PolicyKind::Key => Some(kept),
                _ => None,
            };
            let found = match &attachment.policy {
                Attached::Managed(name) if name.as_choice().is_some() => each(name, &Attached::Managed),
                Attached::Group(name) if name.as_choice().is_some() => each(name, &Attached::Group),
                Attached::Role(noun, name) if name.as_choice().is_some() => {
                    let mut roles = each(name, &|own| Attached::Role(noun, own));
                    roles.retain(|role| !role.runs_as().is_some_and(is_service_linked));
                    roles
                }
                Attached::Inline(document)
                    if let Some((guard, root)) = as_one(&document.root, &attachment.guard, kept) =>
                {
                    let policy = Attached::Inline(Document { root, ..document.clone() });
                    Vec::from_iter((!guard.is_never()).then_some(Attachment { guard, policy, ..attachment }))
                }
                _ => vec![attachment],
            };
            self.resource.attachments.extend(found);
        }
    }
}

/// Merges a choice of documents into one, and says under what condition there is any. `None` if the value is not a
/// choice, or its documents differ in more than their statements. `kept` applies where the choice gives no document.
fn as_one(choice: &Node, guard: &Guard, kept: Option<&Node>) -> Option<(Guard, Node)> {
    choice.as_choice()?;
    let (mut exists, mut statements, mut version) = (Guard::never(), Vec::new(), None);
    for (own, written) in choice.alternatives(guard) {
        let root = decoded_or_same(kept.filter(|_| written.is_unset()).unwrap_or(written));
        let body = match root.get("Statement") {
            _ if root.is_unset() => continue,
            Some(body) if root.members().iter().all(is_of_document) => body,
            None if root.as_unknown().is_some() => &root,
            _ => return None,
        };
        if root.is_object()
            && *version.get_or_insert_with(|| root.get("Version").cloned()) != root.get("Version").cloned()
        {
            return None;
        }
        statements.push(Unknown::choice(&own, body.clone(), Node::null(body.span), Shape::Items).at(body.span));
        exists = exists.or(&own);
    }
    let statements = Node::list(statements, choice.span);
    let Some(version) = version else { return Some((exists, statements)) };
    let members =
        version.map(|own| Member::new("Version", own)).into_iter().chain([Member::new("Statement", statements)]);
    Some((exists, Node::object(members, choice.span)))
}

fn is_of_document(member: &Member) -> bool {
    matches!(member.name(), "Version" | "Id" | "Statement")
}
