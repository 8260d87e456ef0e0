//! Reads one resource's attributes into a holder. Plans, states, source, templates and the AWS CLI all come here.

mod calls;
mod discover;
mod identity;
mod types;

use crate::value::{Member, Node, OpaqueKind, Text, Value, has_reference};
use policy_diff_report::{PolicyKind, Side};

pub use types::{MODULE, POLICY_ATTRIBUTES, Profile, Shape, profile};

use crate::fault::{Parsed, fault};
use crate::policy::{decode, settle_references};
use crate::secrets::Marked;
use crate::snapshot::{
    ATTACHED, BOUNDARY, GROUPS, Holder, INLINE, Owner, POLICY, Shown, Slot, SlotKind, Veil, unnamed,
};
use crate::tree::{
    as_opaque, as_piece, describe, find, hidden_members, is_named, is_unset, opaque, unknown, whole_reference,
};
use crate::{Document, Link, LinkKind};

const NAMES: &[&str] = &["name", "rolename", "username", "groupname", "managedpolicyname", "queuename", "topicname"];
const ALIASES: &[&str] = &["id", "arn", "bucket", "url", "keyid"];

pub struct Resource<'a> {
    pub id: &'a str,
    pub resource_type: &'a str,
    pub attributes: &'a Node,
    pub sensitive: &'a Marked,
    pub side: Side,
    /// A person wrote it, so it may hold references, and a broken document is theirs to mend.
    pub authored: bool,
}

impl Resource<'_> {
    /// A holder without slots holds no IAM policy.
    pub fn read(&self) -> Parsed<Holder> {
        let profile = profile(self.resource_type);
        let mut holder = self.identify(profile);
        match profile.shape {
            Shape::Links(kind, attributes) => {
                let mut slot = links_slot(kind);
                if let Some((attribute, value)) = self.required(attributes) {
                    (slot.attribute, slot.links) = (attribute, self.links(value));
                }
                holder.slots.push(slot);
            }
            Shape::Document => self.read_sole_document(profile, &mut holder)?,
            _ => self.read_attributes(profile, &mut holder)?,
        }
        if profile.shape == Shape::Call {
            self.read_arguments(&mut holder);
        }
        // A key is never without a policy: it keeps the one it has, or gets AWS's default.
        if profile.noun == "key" && self.authored && holder.slots.is_empty() {
            let kept = Veil::Unknown(unnamed(
                unknown("the policy that the key keeps or is given", self.attributes.at),
                self.side,
            ));
            holder.veils.extend([POLICY, "KeyPolicy"].map(|attribute| (attribute.to_owned(), kept.clone())));
        }
        let owners = self.owners(profile);
        if profile.noun != "policy" {
            holder.slots.iter_mut().filter(|_| owners.is_some()).for_each(|slot| slot.owners.clone_from(&owners));
        } else if owners.is_some() && !self.resource_type.starts_with("aws_") {
            // CloudFormation's managed policy attaches itself.
            let target = unknown(self.id, self.attributes.at);
            holder.aliases.push(as_piece(&target));
            holder.slots.push(Slot { links: self.links(&target), owners, ..links_slot(LinkKind::Attachment) });
        }
        for slot in &mut holder.slots {
            slot.sensitive = self.sensitive.contains(&slot.attribute);
            slot.is_cap = types::is_endpoint(self.resource_type);
        }
        Ok(holder)
    }

    fn identify(&self, profile: Profile) -> Holder {
        let own = |names: &[&str]| find(self.attributes, names).filter(|m| as_opaque(&m.node).is_none());
        let name = own(if profile.noun.is_empty() { &[] } else { NAMES }).map(|member| as_piece(&member.node));
        let aliases = ALIASES.iter().filter_map(|alias| own(&[alias])).map(|member| as_piece(&member.node));
        let arn = own(&["arn"]).filter(|member| !self.sensitive.contains(&member.key));
        Holder {
            id: self.id.to_owned(),
            noun: profile.noun,
            aliases: aliases.chain(name.clone()).collect(),
            name,
            account: arn.and_then(|member| account_of(member.node.as_str()?)),
            ..Holder::default()
        }
    }

    /// An attribute that the resource cannot be without: if it is not there, it is among the hidden ones.
    fn required(&self, names: &[&str]) -> Option<(Text, &Node)> {
        let shown = find(self.attributes, names).map(|member| (member.key.clone(), &member.node));
        let is_emptied = |member: &Member| is_named(&member.key, names) && member.node.value == Value::List(Vec::new());
        let hidden = hidden_members(self.attributes).filter(|_| !self.attributes.members().iter().any(is_emptied));
        shown.or_else(|| Some((Text::default(), hidden?)))
    }

    fn read_sole_document(&self, profile: Profile, holder: &mut Holder) -> Parsed<()> {
        let is_inline = profile.is_inline_policy();
        let mut slot = Slot::new(if is_inline { INLINE } else { POLICY }, SlotKind::Documents(profile.kind));
        if let Some((attribute, value)) = self.required(POLICY_ATTRIBUTES) {
            slot.attribute = attribute;
            let name = find(self.attributes, &["name", "policyname"]).filter(|_| is_inline);
            self.add_document(&mut slot, value, name.filter(|name| !self.sensitive.contains(&name.key)))?;
        }
        // A paste that lost lines can leave one resource's document under another's attribute.
        for member in self.attributes.members().iter().filter(|member| member.key != slot.attribute) {
            self.discover(member, profile, holder)?;
        }
        holder.slots.insert(0, slot);
        Ok(())
    }

    fn read_attributes(&self, profile: Profile, holder: &mut Holder) -> Parsed<()> {
        self.open_identity_slots(profile, holder)?;
        for member in self.attributes.members() {
            if !self.read_identity_attribute(member, profile, holder)? {
                self.discover(member, profile, holder)?;
            }
        }
        Ok(())
    }

    /// Adds a value that is meant as a policy, whatever it looks like.
    fn add_document(&self, slot: &mut Slot, value: &Node, name: Option<&Member>) -> Parsed<()> {
        let mut document = Document { text: own_text(value), ..unnamed(value.clone(), self.side) };
        if let (Some(text), None) = (value.as_str(), whole_reference(value)) {
            let not_json = || Err(fault(value.at, "This policy is not JSON."));
            document.root = match decode(text, value.at).unwrap_or_else(not_json) {
                Ok(root) => root,
                Err(_) if has_reference(text) && !text.trim_start().starts_with('{') => unknown(text, value.at),
                Err(fault) if self.authored && (fault.certain || !has_reference(text)) => return Err(fault.certain()),
                Err(_) => {
                    slot.assumptions.push("A document is not valid JSON, so only its text is compared.".to_owned());
                    unknown(text, value.at)
                }
            };
        }
        if self.authored {
            settle_references(&mut document.root);
        }
        document.name = name.filter(|name| as_opaque(&name.node).is_none()).map(|name| as_piece(&name.node));
        // Providers take `{}` for "no policy".
        if !is_unset(&document.root) {
            slot.documents.push(document);
        }
        Ok(())
    }

    /// Until a link is looked up, its document is opaque.
    fn links(&self, value: &Node) -> Vec<Link> {
        let link = |item: &Node| {
            let item =
                find(item, &["policyarn", "permissionsboundaryarn", "managedpolicyarn"]).map_or(item, |m| &m.node);
            let target = as_piece(item);
            let root = match &item.value {
                Value::Opaque(_) => item.clone(),
                Value::Text(text) if !has_reference(text) => opaque(OpaqueKind::ManagedPolicy, text.clone(), item.at),
                _ => unknown(&describe(item), item.at),
            };
            Link { target, documents: vec![unnamed(root, self.side)] }
        };
        value.items().iter().filter(|item| !is_unset(item)).map(link).collect()
    }

    fn owners(&self, profile: Profile) -> Option<Vec<Owner>> {
        let mut owners = Vec::new();
        let mut stated = false;
        for member in self.attributes.members() {
            let Some(noun) = profile.owner_named_by(&member.key) else { continue };
            stated = true;
            for item in member.node.items().iter().filter(|item| !is_unset(item)) {
                let shown = match as_opaque(item).map(|opaque| opaque.kind) {
                    Some(OpaqueKind::AfterApply | OpaqueKind::Sensitive) => Shown::No,
                    Some(OpaqueKind::Elided | OpaqueKind::Cut) => Shown::Nameless,
                    _ if self.sensitive.contains(&member.key) => Shown::Nameless,
                    _ => Shown::Yes,
                };
                owners.push(Owner { noun, name: as_piece(item), shown });
            }
        }
        // Hidden attributes may name more owners, unless there can be only one.
        let has_many = self.resource_type == "aws_iam_policy_attachment";
        if let Some(hidden) = hidden_members(self.attributes).filter(|_| has_many) {
            owners.push(Owner { noun: "holder", name: as_piece(hidden), shown: Shown::Nameless });
        }
        (stated || !owners.is_empty()).then_some(owners)
    }
}

fn links_slot(kind: LinkKind) -> Slot {
    let name = match kind {
        LinkKind::Boundary => BOUNDARY,
        LinkKind::Attachment => ATTACHED,
        LinkKind::Group => GROUPS,
    };
    Slot::new(name, SlotKind::Links(kind))
}

fn documents_slot(name: &str, kind: PolicyKind) -> Slot {
    Slot::new(name, SlotKind::Documents(kind))
}

fn own_text(value: &Node) -> Option<Text> {
    match &value.value {
        Value::Text(text) => Some(text.clone()),
        _ => None,
    }
}

pub fn account_of(arn: &str) -> Option<String> {
    let account = arn.strip_prefix("arn:")?.split(':').nth(3)?;
    (account.len() == 12 && account.bytes().all(|b| b.is_ascii_digit())).then(|| account.to_owned())
}

/// Says which resources were passed over although they can grant access.
pub fn note_on_grants<'a>(ids_and_types: impl Iterator<Item = (&'a str, &'a str)>) -> Option<String> {
    let ids: Vec<_> = ids_and_types.filter(|(_, kind)| profile(kind).shape == Shape::Grant).map(|(id, _)| id).collect();
    let names = crate::wording::some_of(&ids);
    (!ids.is_empty()).then(|| format!("Access that is granted without a policy document is not judged: {names}."))
}
