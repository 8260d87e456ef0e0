//! Finds policies by their content, under any attribute of any provider's resource.

use std::fmt::Write;

use policy_diff_core::value::{Member, Node, OpaqueKind, Text, Value, has_reference};
use policy_diff_report::PolicyKind;

use super::types::POLICY_ATTRIBUTES;
use super::{Profile, Resource, Shape, documents_slot};
use crate::fault::Parsed;
use crate::limits::MAX_NESTING;
use crate::policy::{decode, is_meant_as_policy, is_policy};
use crate::snapshot::{Holder, Veil, unnamed};
use crate::tree::{as_opaque, describe, find, is_named, is_unset, text_at, unknown, whole_reference};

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
        search.visit(&member.node, named_as_policy, 0)
    }
}

impl Search<'_> {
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
            Value::Text(text) if named_as_policy || text.contains("Statement") => match decode(text, node.at) {
                Some(Ok(inner)) if is_policy(&inner) || (named_as_policy && self.is_misspelt(&inner)) => {
                    self.found(node)?;
                }
                Some(Ok(inner)) if depth < MAX_NESTING / 2 => self.visit(&inner, false, depth + 1)?,
                _ if text.contains("\"Statement\"") && text.contains("\"Effect\"") => {
                    self.found_in_text(node, named_as_policy)?
                }
                None if named_as_policy && has_reference(text) => self.found(node)?,
                Some(Err(_)) if named_as_policy && text.contains("Statement") => self.found(node)?,
                _ => {}
            },
            Value::Object(_) if is_policy(node) || (named_as_policy && self.is_misspelt(node)) => self.found(node)?,
            Value::Object(members) => {
                for member in members.iter().filter(|member| !member.key.is_empty()) {
                    let length = self.enter(".", &member.key, "");
                    self.visit(&member.node, is_named(&member.key, POLICY_ATTRIBUTES), depth + 1)?;
                    self.path.truncate(length);
                }
            }
            Value::List(items) => {
                let is_secret = self.resource.sensitive.contains(self.attribute);
                for (index, item) in items.iter().enumerate() {
                    let name = find(item, &["name", "policyname"]).and_then(|name| name.node.as_str());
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
        if named_as_policy || name.contains("'Statement'") || name.starts_with("data.aws_iam_policy_document.") {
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
