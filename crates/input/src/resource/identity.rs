//! The attributes of roles, users and groups, under the names of every form.

use crate::value::{Member, Node, OpaqueKind, Value};
use policy_diff_report::PolicyKind;

use super::{Profile, Resource, Shape, documents_slot, links_slot};
use crate::LinkKind;
use crate::fault::Parsed;
use crate::policy::is_policy;
use crate::snapshot::{Holder, INLINE, Slot, TRUST};
use crate::tree::{
    as_opaque, describe, find, folded, hidden_members, is_unset, member, text, unknown, whole_reference,
};

const TRUST_ATTRIBUTES: &[&str] = &["assumerolepolicy", "assumerolepolicydocument"];

impl Resource<'_> {
    /// An identity has these slots even when they are empty.
    pub(super) fn open_identity_slots(&self, profile: Profile, holder: &mut Holder) -> Parsed<()> {
        if profile.shape != Shape::Identity {
            return Ok(());
        }
        if profile.noun == "role" {
            let mut trust = documents_slot(TRUST, PolicyKind::Trust);
            if let (None, Some(hidden)) = (find(self.attributes, TRUST_ATTRIBUTES), hidden_members(self.attributes)) {
                self.add_document(&mut trust, hidden, None)?;
            }
            holder.slots.push(trust);
        }
        holder.slots.push(documents_slot(INLINE, profile.kind));
        holder.slots.extend([LinkKind::Attachment, LinkKind::Boundary, LinkKind::Group].map(links_slot));
        Ok(())
    }

    /// Returns whether the attribute is an identity's. The unmistakable ones count on any type of resource.
    pub(super) fn read_identity_attribute(
        &self,
        member: &Member,
        profile: Profile,
        holder: &mut Holder,
    ) -> Parsed<bool> {
        let is_identity = profile.shape == Shape::Identity;
        let (name, value) = (folded(&member.key), &member.node);
        let links = |kind| Slot { links: self.links(value), ..links_slot(kind) };
        let mut slot = match name.as_str() {
            _ if TRUST_ATTRIBUTES.contains(&name.as_str()) => documents_slot(TRUST, PolicyKind::Trust),
            "inlinepolicy" | "inlinepolicies" => documents_slot(INLINE, profile.kind),
            "policies" | "rolepolicylist" | "userpolicylist" | "grouppolicylist" if is_identity => {
                documents_slot(INLINE, profile.kind)
            }
            "managedpolicyarns" | "attachedmanagedpolicies" | "attachedpolicies" => links(LinkKind::Attachment),
            "managedpolicies" | "customermanagedpolicyreferences" if is_identity => links(LinkKind::Attachment),
            "permissionsboundary" => links(LinkKind::Boundary),
            "groups" | "grouplist" if is_identity => links(LinkKind::Group),
            // Each profile repeats the role.
            "instanceprofilelist" => return Ok(true),
            _ => return Ok(false),
        };
        if slot.name == TRUST && !is_unset(value) {
            self.add_document(&mut slot, value, None)?;
        } else if slot.name == INLINE && !is_unset(value) {
            let mut attached = links_slot(LinkKind::Attachment);
            for item in value.items() {
                // SAM lists managed policies among the inline ones.
                if profile.noun == "function" && item.as_str().is_some_and(|text| !text.starts_with('{')) {
                    attached.links.extend(self.links(&as_managed_policy(item)));
                } else {
                    self.add_inline_policy(&mut slot, item, name == "inlinepolicies")?;
                }
            }
            merge(holder, attached, member);
        }
        merge(holder, slot, member);
        Ok(true)
    }

    fn add_inline_policy(&self, slot: &mut Slot, item: &Node, may_be_map: bool) -> Parsed<()> {
        let name = find(item, &["name", "policyname"]);
        let is_block = item.members().iter().all(|member| {
            matches!(folded(&member.key).as_str(), "" | "name" | "policyname" | "policy" | "policydocument")
        });
        match &item.value {
            // A whole policy that is hidden as unchanged is outside the verdict.
            Value::Opaque(opaque) if matches!(opaque.kind, OpaqueKind::Elided | OpaqueKind::Cut) => {}
            Value::Object(_) if is_block && !(may_be_map && name.is_none() && !is_unset(item)) => {
                let lost = hidden_members(item).filter(|hidden| {
                    name.is_some() || as_opaque(hidden).is_some_and(|opaque| opaque.kind != OpaqueKind::Elided)
                });
                match find(item, &["policy", "policydocument"]).map(|member| &member.node).or(lost) {
                    Some(document) => self.add_document(slot, document, name)?,
                    None => slot.empty_blocks += 1,
                }
            }
            Value::Object(members) if may_be_map && !is_policy(item) => {
                for entry in members.iter().filter(|entry| !entry.key.is_empty() && !is_unset(&entry.node)) {
                    self.add_document(slot, &entry.node, Some(&member("", text(entry.key.clone(), entry.key_at))))?;
                }
            }
            // One of SAM's policy templates, whose statements are SAM's own.
            Value::Object(members) if members.len() == 1 && members[0].key.contains("Policy") => {
                self.add_document(slot, &unknown(&describe(item), item.at), None)?;
            }
            _ => match find(item, &["policy", "policydocument"]) {
                Some(document) => self.add_document(slot, &document.node, name)?,
                None => self.add_document(slot, item, None)?,
            },
        }
        Ok(())
    }
}

/// SAM lets an AWS-managed policy go by its name alone.
fn as_managed_policy(item: &Node) -> Node {
    match item.as_str() {
        Some(name) if whole_reference(item).is_none() && !name.starts_with("arn:") => {
            text(format!("arn:aws:iam::aws:policy/{name}"), item.at)
        }
        _ => item.clone(),
    }
}

fn merge(holder: &mut Holder, mut slot: Slot, source: &Member) {
    if slot.is_empty() && slot.empty_blocks == 0 {
        return;
    }
    match holder.slots.iter_mut().find(|open| open.name == slot.name) {
        Some(open) => {
            open.attribute = source.key.clone();
            open.absorb(slot);
        }
        None => {
            slot.attribute = source.key.clone();
            holder.slots.push(slot);
        }
    }
}
