//! Finds policies by their content, under any attribute of any provider's resource.

use policy_diff_report::PolicyKind;
use policy_diff_source::embedded::decode;
use policy_diff_source::limits::MAX_NESTING;
use policy_diff_source::names::is_named;
use policy_diff_source::{Member, Node, Origin, Parsed, Shape, Unknown, Value};
use rustc_hash::FxHashMap;

use super::documents::as_text;
use super::items::{item_name, plain_values};
use super::signs::{
    is_cut_statement, is_default_version, is_made_from_policy, is_statement_argument, link_role, quotes_iam,
};
use super::{Declaration, Reading};
use crate::attachment::{Attached, Attachment, Role, Section};
use crate::policy::{is_meant_as_policy, is_policy, is_statement, lists_other_things};
use crate::resource::{Argument, StandIn};
use crate::template;
use crate::types::{self, Model, ResourceType};

/// Keys are cut to this many bytes in a path, so that paths stay short.
const LONGEST_KEY: usize = 80;

/// Attributes that AWS or the provider fills in, and that follow from the others.
const RESULTS: &[&str] = &["id", "arn", "outputs", "createdate", "uniqueid", "timeouts"];

struct Search<'r, 'a> {
    reading: &'r mut Reading<'a>,
    attribute: &'a str,
    role: Role,
    kind: PolicyKind,
    /// Whether each value that is no policy is recorded as an argument.
    records_arguments: bool,
    path: String,
}

impl<'a> Reading<'a> {
    pub(super) fn search(&mut self, member: &'a Member) -> Parsed<()> {
        let (attribute, type_name) = (member.name(), self.declaration.type_name);
        // `--query` may have renamed an identity's groups or policies.
        let is_renamed = type_name.starts_with("AWS::IAM::")
            && self.resource_type.model == Model::Identity
            && lists_other_things(&member.node);
        let is_unmodelled = self.resource_type.model == Model::Unmodelled || is_renamed;
        // `output` is this resource's own copy of `input`.
        if (member.as_rest().is_some() && !is_unmodelled) || (type_name, attribute) == ("terraform_data", "output") {
            return Ok(());
        }
        let ResourceType { role, policy_kind: kind, .. } = self.resource_type;
        let named_as_policy = self.resource_type.holds_document(attribute);
        let mut search = Search {
            attribute,
            role,
            kind,
            records_arguments: is_unmodelled && !self.is_incidental(attribute),
            path: member.key.shown().to_string(),
            reading: self,
        };
        search.visit_member(member, named_as_policy, 0)
    }

    /// Whether the attribute is a label, a result, or the region, which is part of the resource's scope.
    pub(super) fn is_incidental(&self, attribute: &str) -> bool {
        types::is_label(attribute)
            || (!self.declaration.is_authored && is_named(attribute, RESULTS))
            || (attribute == "region" && self.declaration.type_name.starts_with("aws_"))
    }
}

impl Search<'_, '_> {
    fn visit_member(&mut self, member: &Member, named_as_policy: bool, depth: usize) -> Parsed<()> {
        let value = &member.node;
        // `--query` lets a user call a reply's attachments anything.
        let is_reply =
            self.reading.resource_type.model == Model::Identity || self.reading.declaration.type_name.is_empty();
        let is_arn = |item: &Node| item.as_str().is_some_and(|text| text.starts_with("arn:"));
        let may_be_renamed = is_reply && !is_named(member.name(), RESULTS) && value.items().iter().any(is_arn);
        let may_link = !value.is_unset() && !types::is_label(self.attribute);
        if let Some(role) = link_role(member, may_be_renamed).filter(|_| may_link) {
            self.reading.link(role, Section::at(&self.path), self.attribute, value);
            return Ok(());
        }
        self.visit(value, named_as_policy, depth)
    }

    fn visit(&mut self, node: &Node, named_as_policy: bool, depth: usize) -> Parsed<()> {
        let found_so_far = self.reading.resource.attachments.len();
        match &node.value {
            _ if node.is_unset() => {
                self.record(node);
                return Ok(());
            }
            Value::Unknown(_) => return self.visit_unknown(node, named_as_policy),
            Value::Text(_) | Value::Interpolated(_) => self.visit_text(node, named_as_policy, depth)?,
            Value::Object(_) if is_policy(node) || (named_as_policy && self.may_be_policy(node)) => self.found(node)?,
            _ if node.items().iter().any(is_statement) || (named_as_policy && is_cut_statement(node)) => {
                self.found(node)?
            }
            Value::Object(_) if is_statement_argument(node) && !self.records_arguments => self.found(&as_text(node))?,
            Value::Object(_) if template::is_resource(node) && !self.reading.declaration.type_name.contains("::") => {
                self.record(node);
                self.visit_template_resource(node)?;
            }
            Value::Object(members) => {
                for member in members.iter() {
                    let length = self.enter(".", &member.key.shown(), "");
                    match member.key.as_str() {
                        Some(key) => {
                            self.visit_member(member, self.reading.resource_type.holds_document(key), depth + 1)?
                        }
                        None if member.as_rest().is_some() => self.record(&member.node),
                        None => {
                            self.record(&member.key);
                            self.visit(&member.node, false, depth + 1)?;
                        }
                    }
                    self.path.truncate(length);
                }
            }
            Value::List(versions) if versions.iter().any(is_default_version) => {
                versions.iter().filter(|v| is_default_version(v)).try_for_each(|v| self.visit(v, false, depth + 1))?;
            }
            Value::List(items) => self.visit_items(node, items, depth)?,
            Value::Null | Value::Bool(_) | Value::Number(_) => self.record(node),
        }
        if named_as_policy && self.reading.resource.attachments.len() == found_so_far {
            self.reading.resource.stand_ins.push((self.path.as_str().into(), StandIn::Foreign(as_text(node))));
        }
        Ok(())
    }

    fn visit_text(&mut self, text: &Node, named_as_policy: bool, depth: usize) -> Parsed<()> {
        let mentions_iam = text.mentions("Statement") || text.mentions("AWS::IAM::");
        match (named_as_policy || mentions_iam).then(|| decode(text)).flatten() {
            Some(Ok(inner)) if is_policy(&inner) || (named_as_policy && self.may_be_policy(&inner)) => self.found(text),
            Some(Ok(inner)) if depth < MAX_NESTING / 2 => self.visit(&with_unknown_functions(&inner), false, depth + 1),
            None if named_as_policy && !text.is_known() => self.found(text),
            Some(Err(_)) if named_as_policy && (mentions_iam || !text.is_known()) => self.found(text),
            None if named_as_policy && quotes_iam(text) => self.found(text),
            // A script or a template that holds a policy somewhere can only be compared as text.
            Some(Ok(_)) => self.found(&as_text(text)),
            _ if quotes_iam(text) || is_made_from_policy(text) => self.found(&as_text(text)),
            _ => {
                self.record(text);
                Ok(())
            }
        }
    }

    fn visit_unknown(&mut self, node: &Node, named_as_policy: bool) -> Parsed<()> {
        if named_as_policy || is_made_from_policy(node) {
            return self.found(node);
        }
        self.record(node);
        if !node.is_unknown_by(&Origin::Elided) {
            // An unknown item may stand for any item of its list.
            let path = self.path.rsplit_once('[').filter(|_| self.path.ends_with(']')).map_or(&*self.path, |cut| cut.0);
            self.reading.resource.stand_ins.push((path.into(), StandIn::Unknown(node.clone())));
        }
        Ok(())
    }

    fn visit_items(&mut self, list: &Node, items: &[Node], depth: usize) -> Parsed<()> {
        let records_items = self.records_arguments;
        // A list of scalars is recorded whole: a module may depend on its order, and it reads best as one list.
        if records_items && !items.iter().any(|item| item.is_object() || item.is_list()) {
            self.record(list);
            self.records_arguments = false;
        }
        let is_secret = self.reading.declaration.sensitive.contains(self.attribute);
        let mut uses: FxHashMap<Node, usize> = FxHashMap::default();
        items.iter().filter_map(item_name).for_each(|name| *uses.entry(name).or_default() += 1);
        for (index, item) in items.iter().enumerate() {
            let name = item_name(item).filter(|name| uses[name] == 1);
            let label = match name.or_else(|| plain_values(item).filter(|_| items.len() > 1 || item.is_list())) {
                _ if self.records_arguments => index.to_string(),
                Some(label) if is_secret => format!("{:04x}", label.digest().0 >> 112),
                Some(label) => label.shown().to_string(),
                None => if items.len() == 1 { "0" } else { "*" }.to_owned(),
            };
            let length = self.enter("[", &label, "]");
            self.visit(item, false, depth + 1)?;
            self.path.truncate(length);
        }
        self.records_arguments = records_items;
        Ok(())
    }

    /// A template's resource, inside a stack's body or another tool's file.
    fn visit_template_resource(&mut self, node: &Node) -> Parsed<()> {
        let Some(attributes) = node.get("Properties") else { return Ok(()) };
        let type_name = node.text_at("Type").unwrap_or_default();
        let inner = Declaration { type_name, attributes, ..self.reading.declaration }.read()?;
        let resource = &mut self.reading.resource;
        resource.refusal = resource.refusal.take().or(inner.refusal);
        resource.attachments.extend(inner.attachments.into_iter().map(|attachment| Attachment {
            section: Section::at(&format!("{}: {}", self.path, attachment.section.name())),
            attribute: self.attribute.into(),
            ..attachment
        }));
        let is_sensitive = self.reading.declaration.sensitive.contains(self.attribute);
        let arguments = inner.arguments.into_iter().chain(inner.settings).filter(|_| !self.records_arguments);
        resource.arguments.extend(arguments.map(|argument| Argument {
            path: format!("{}: {}", self.path, argument.path).into(),
            is_sensitive,
            ..argument
        }));
        Ok(())
    }

    /// Whether the value may be a policy that is misspelt, or that shows too few keys to be recognised.
    fn may_be_policy(&self, node: &Node) -> bool {
        let is_hidden = node.rest().is_some() && node.members().iter().all(|own| matches!(own.name(), "" | "Id"));
        (self.reading.declaration.is_authored || self.kind != PolicyKind::Unstated)
            && (is_hidden || is_meant_as_policy(node))
    }

    fn found(&mut self, node: &Node) -> Parsed<()> {
        if let Some(document) = self.reading.document(node, None)? {
            // A resource has one policy of its own, whatever its attribute is called.
            let resource_type = &self.reading.resource_type;
            let has_one = (self.kind == PolicyKind::Resource && resource_type.has_noun()) || self.role == Role::Session;
            let is_own = has_one && resource_type.holds_document(&self.path);
            self.reading.attach(
                self.role,
                self.kind,
                if is_own { Section::Policy } else { Section::at(&self.path) },
                self.attribute,
                Attached::Inline(document),
            );
        }
        Ok(())
    }

    /// A tool prints null or an empty value for what was never set. A person who writes one means it.
    fn record(&mut self, value: &Node) {
        if self.records_arguments && (self.reading.declaration.is_authored || !value.is_unset()) {
            let argument = self.reading.argument(self.attribute, &self.path, value);
            self.reading.resource.arguments.push(argument);
        }
    }

    /// Extends the path, and returns its previous length.
    fn enter(&mut self, opener: &str, key: &str, closer: &str) -> usize {
        let length = self.path.len();
        let head = &key[..key.floor_char_boundary(LONGEST_KEY)];
        // Two long keys that start alike must not share a path.
        let tail =
            (head.len() < key.len()).then(|| format!("…{:x}", Node::text(key, self.reading.resource.span).digest().0));
        self.path.extend([opener, head, tail.as_deref().unwrap_or_default(), closer]);
        length
    }
}

/// A template inside a string has not had its functions worked out.
fn with_unknown_functions(node: &Node) -> Node {
    match template::as_call(node) {
        Some(call) => Unknown::call(call.name(), [call.node.clone()], Shape::Any).at(node.span),
        None => node.map_values(with_unknown_functions),
    }
}
