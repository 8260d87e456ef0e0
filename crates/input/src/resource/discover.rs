//! Finds policies by their content, under any attribute of any provider's resource.

use std::fmt::Write;

use crate::value::{Member, Node, OpaqueKind, Text, Value, has_reference};
use policy_diff_report::PolicyKind;

use super::types::POLICY_ATTRIBUTES;
use super::{Profile, Resource, Shape, documents_slot};
use crate::fault::Parsed;
use crate::limits::MAX_NESTING;
use crate::policy::{STATEMENT_KEYS, decode, is_meant_as_policy, is_policy, is_statement};
use crate::snapshot::{Holder, Slot, SlotKind, Veil, unnamed};
use crate::tree::{as_opaque, describe, find, folded, is_named, is_true, is_unset, text_at, unknown, whole_reference};
use crate::{LinkKind, template};

/// Keys are cut to this many bytes in a part's name, so that paths stay short.
const LONGEST_KEY: usize = 80;

struct Search<'a> {
    resource: &'a Resource<'a>,
    holder: &'a mut Holder,
    attribute: &'a Text,
    kind: PolicyKind,
    trusts_names: bool,
    path: String,
}

impl Resource<'_> {
    pub(super) fn discover(&self, member: &Member, profile: Profile, holder: &mut Holder) -> Parsed<()> {
        // `output` is this resource's own copy of `input`.
        if member.key.is_empty() || (self.resource_type == "terraform_data" && &*member.key == "output") {
            return Ok(());
        }
        let (mut kind, mut named_as_policy) = (profile.kind, is_named(&member.key, POLICY_ATTRIBUTES));
        if kind == PolicyKind::ServiceControl {
            kind = match text_at(self.attributes, "type").or(text_at(self.attributes, "Type")) {
                None | Some("SERVICE_CONTROL_POLICY") => kind,
                Some("RESOURCE_CONTROL_POLICY") => PolicyKind::ResourceControl,
                Some(_) => PolicyKind::Unstated,
            };
            named_as_policy = kind != PolicyKind::Unstated && is_named(&member.key, &["content"]);
        }
        let trusts_names = profile.shape != Shape::NotIam;
        let path = member.key.to_string();
        let mut search = Search { resource: self, holder, attribute: &member.key, kind, trusts_names, path };
        search.visit_member(member, named_as_policy, 0)
    }
}

impl Search<'_> {
    fn visit_member(&mut self, member: &Member, named_as_policy: bool, depth: usize) -> Parsed<()> {
        let value = &member.node;
        if let Some(kind) = link_kind(member).filter(|_| self.trusts_names && !is_unset(value)) {
            let slot = Slot { links: self.resource.links(value), ..Slot::new(&self.path, SlotKind::Links(kind)) };
            self.holder.slots.push(Slot { attribute: self.attribute.clone(), ..slot });
            return Ok(());
        }
        // SAM makes statements of these lists.
        if self.path.contains("ResourcePolicy.") && ["Whitelist", "Blacklist"].iter().any(|e| member.key.ends_with(e)) {
            return self.found_in_text(value, false);
        }
        self.visit(value, named_as_policy, depth)
    }

    /// A template's resource, inside a stack's body or another tool's file.
    fn visit_resource(&mut self, node: &Node) -> Parsed<()> {
        let Some(attributes) = node.get("Properties") else { return Ok(()) };
        let resource_type = text_at(node, "Type").unwrap_or_default();
        for slot in (Resource { resource_type, attributes, ..*self.resource }).read()?.slots {
            let name = format!("{}: {}", self.path, slot.name);
            self.holder.slots.push(Slot { name, attribute: self.attribute.clone(), ..slot });
        }
        Ok(())
    }

    fn visit(&mut self, node: &Node, named_as_policy: bool, depth: usize) -> Parsed<()> {
        let named_as_policy = named_as_policy && self.trusts_names;
        if is_unset(node) {
            return Ok(());
        }
        if as_opaque(node).is_some() || whole_reference(node).is_some() {
            return self.visit_unknown(node, named_as_policy);
        }
        let found_so_far = self.holder.slots.len();
        match &node.value {
            Value::Text(text) if named_as_policy || mentions_iam(text) => match decode(text, node.at) {
                Some(Ok(inner)) if is_policy(&inner) || (named_as_policy && self.is_misspelt(&inner)) => {
                    self.found(node)?;
                }
                Some(Ok(inner)) if depth < MAX_NESTING / 2 => self.visit(&inner, false, depth + 1)?,
                Some(Ok(_)) => self.found_in_text(node, named_as_policy)?,
                _ if quotes_iam(text) => self.found_in_text(node, named_as_policy)?,
                None if named_as_policy && has_reference(text) => self.found(node)?,
                Some(Err(_)) if named_as_policy && text.contains("Statement") => self.found(node)?,
                _ => {}
            },
            Value::Object(_) if is_policy(node) || (named_as_policy && self.is_misspelt(node)) => self.found(node)?,
            _ if node.items().iter().any(is_statement) || (named_as_policy && is_cut_statement(node)) => {
                self.found(node)?
            }
            Value::Object(_) if is_statement_argument(node) => self.found_in_text(node, false)?,
            Value::Object(_) if template::is_resource(node) && !self.resource.resource_type.contains("::") => {
                self.visit_resource(node)?;
            }
            Value::Object(members) => {
                for member in members.iter().filter(|member| !member.key.is_empty()) {
                    let length = self.enter(".", &member.key, "");
                    self.visit_member(member, is_named(&member.key, POLICY_ATTRIBUTES), depth + 1)?;
                    self.path.truncate(length);
                }
            }
            Value::List(versions) if versions.iter().any(is_default_version) => {
                versions.iter().filter(|v| is_default_version(v)).try_for_each(|v| self.visit(v, false, depth + 1))?;
            }
            Value::List(items) => {
                let is_secret = self.resource.sensitive.contains(self.attribute);
                for (index, item) in items.iter().enumerate() {
                    let name = find(item, &["name", "policyname", "rolename", "username", "groupname"])
                        .and_then(|name| name.node.as_str());
                    let length = self.enter("[", name.filter(|_| !is_secret).unwrap_or(&index.to_string()), "]");
                    self.visit(item, false, depth + 1)?;
                    self.path.truncate(length);
                }
            }
            _ => {}
        }
        if named_as_policy && self.holder.slots.len() == found_so_far {
            let stand_in = unnamed(unknown("a value that is not an IAM policy", node.at), self.resource.side);
            self.holder.veils.insert(self.path.clone(), Veil::Foreign(stand_in));
        }
        Ok(())
    }

    fn is_misspelt(&self, node: &Node) -> bool {
        (self.resource.authored || self.kind != PolicyKind::Unstated) && is_meant_as_policy(node)
    }

    fn visit_unknown(&mut self, node: &Node, named_as_policy: bool) -> Parsed<()> {
        let name = whole_reference(node).unwrap_or_default();
        if named_as_policy
            || name.contains("'Statement'")
            || name.contains("'Effect'")
            || name.starts_with("data.aws_iam_policy_document.")
        {
            return self.found(node);
        }
        if as_opaque(node).is_none_or(|opaque| opaque.kind != OpaqueKind::Elided) {
            // An unknown item may stand for any item of its list.
            let path = self.path.rsplit_once('[').filter(|_| self.path.ends_with(']')).map_or(&*self.path, |cut| cut.0);
            let root = if name.is_empty() { node.clone() } else { unknown(name, node.at) };
            self.holder.veils.insert(path.to_owned(), Veil::Unknown(unnamed(root, self.resource.side)));
        }
        Ok(())
    }

    /// A script or a template that holds a policy somewhere can only be compared as text.
    fn found_in_text(&mut self, node: &Node, named_as_policy: bool) -> Parsed<()> {
        if named_as_policy { self.found(node) } else { self.found(&unknown(&describe(node), node.at)) }
    }

    fn found(&mut self, node: &Node) -> Parsed<()> {
        let mut slot = documents_slot(&self.path, self.kind);
        slot.attribute = self.attribute.clone();
        self.resource.add_document(&mut slot, node, None)?;
        self.holder.slots.push(slot);
        Ok(())
    }

    /// Extends the path, and returns its length before.
    fn enter(&mut self, opener: &str, key: &str, closer: &str) -> usize {
        let length = self.path.len();
        let _ = write!(self.path, "{opener}{}{closer}", &key[..key.floor_char_boundary(LONGEST_KEY)]);
        length
    }
}

/// Boundaries and attachments go by many names in modules, manifests and other providers.
fn link_kind(member: &Member) -> Option<LinkKind> {
    if !["olic", "oundary"].iter().any(|word| member.key.contains(word)) {
        return None;
    }
    let name = folded(&member.key);
    let ends = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
    let is_iam = |item: &Node| item.as_str().is_some_and(|arn| arn.contains(":iam::") && arn.contains(":policy/"));
    if matches!(member.node.value, Value::Bool(_)) {
        None
    } else if ends(&["permissionsboundary", "permissionsboundaryarn"]) {
        Some(LinkKind::Boundary)
    } else {
        let names_policies = ends(&["managedpolicyarns", "managedpolicies", "attachedpolicies"]);
        (names_policies || member.node.items().iter().any(is_iam)).then_some(LinkKind::Attachment)
    }
}

fn mentions_iam(text: &str) -> bool {
    text.contains("Statement") || text.contains("AWS::IAM::")
}

/// A policy or a template is somewhere in the text, as JSON or as YAML.
fn quotes_iam(text: &str) -> bool {
    let has_both = |[one, other]: [&str; 2]| text.contains(one) && text.contains(other);
    [["\"Statement\"", "\"Effect\""], ["Statement:", "Effect:"], ["AWS::IAM::", "Properties"]].into_iter().any(has_both)
}

/// What is left of a policy whose outer lines were cut.
fn is_cut_statement(node: &Node) -> bool {
    STATEMENT_KEYS.iter().any(|key| node.get(key).is_some())
}

/// A statement as modules take it. What they make of it is not in the input.
fn is_statement_argument(node: &Node) -> bool {
    let has = |keys: [&str; 2]| keys.iter().any(|key| node.get(key).is_some());
    has(["actions", "not_actions"]) && (has(["resources", "not_resources"]) || has(["effect", "sid"]))
}

fn is_default_version(node: &Node) -> bool {
    node.get("IsDefaultVersion").is_some_and(is_true) && node.get("Document").is_some()
}
