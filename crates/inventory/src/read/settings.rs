//! The attributes that hold no policy and still say who may do what: the roles that a resource runs as, and settings
//! that are not modelled.

use policy_diff_report::{PolicyKind, is_account_id};
use policy_diff_source::embedded::decoded_or_same;
use policy_diff_source::names::{folded, is_named};
use policy_diff_source::{Member, Node, Origin, Value};
use rustc_hash::FxHashSet;

use super::items::item_name;
use super::principals::{is_service_linked, principals_in};
use super::{Reading, is_out_of_sight};
use crate::attachment::{Attached, Attachment, Role, Section};
use crate::types::{self, Model};

/// On a type that the table lacks, a name with one of these in it may bear on access.
const ACCESS_WORDS: &str = "permission grant principal role polic authoriz authtype public share member assignment \
                            trust credential accesskey accesscontrol accessentry account admin";

/// A value at the end of one of the table's paths, or an unknown that hides the rest of the path.
struct Found {
    attribute: String,
    /// The path as the input spells it, without list items.
    names: String,
    /// The path with list items.
    path: String,
    value: Node,
}

impl Reading<'_> {
    pub(super) fn read_roles(&mut self) {
        // A resource that exists to assign a role has one, even if it is hidden.
        let hidden = self.attributes().rest().filter(|_| self.resource_type.model == Model::Grant);
        let is_chosen =
            |name: &Node| !name.is_unset() && !is_service_linked(name) && (hidden.is_some() || !is_out_of_sight(name));
        self.resource.lends_role = self.resource_type.lends_role();
        for (path, noun) in self.resource_type.attributes_with_noun("runs as") {
            let mut found = self.along(path);
            found.extend(hidden.filter(|_| found.is_empty()).map(Found::whole));
            for Found { attribute, names, value, .. } in found {
                let section =
                    Section::at(if self.resource_type.model == Model::Grant { "assignments" } else { &names });
                for item in value.set_items() {
                    let name =
                        if item.is_object() { item.find(&["arn", "name"]).map(|own| &own.node) } else { Some(item) };
                    if let Some(name) = name.filter(|name| is_chosen(name)) {
                        let role = Attached::Role(noun, name.clone());
                        self.attach(Role::Identity, PolicyKind::Unstated, section.clone(), &attribute, role);
                    }
                }
            }
        }
    }

    pub(super) fn read_settings(&mut self) {
        for path in self.resource_type.attributes("setting") {
            for Found { attribute, path, value, .. } in self.along(path) {
                self.set(&attribute, &path, &value);
            }
        }
        let type_name = self.declaration.type_name;
        let by_name = match self.resource_type.model {
            // Some resources switch a feature on merely by existing.
            Model::Unmodelled if types::is_aws(type_name) && self.resource.arguments.is_empty() => {
                let itself = self.argument("", "type", &Node::text(type_name, self.resource.span));
                return self.resource.arguments.push(itself);
            }
            Model::Grant => true,
            Model::Unlisted if !type_name.is_empty() => types::is_aws(type_name) && speaks_of_access(type_name),
            Model::Harmless => false,
            _ => return,
        };
        for member in self.attributes().members() {
            let attribute = member.name();
            let own = || self.resource.attachments.iter().filter(|each| &*each.attribute == attribute);
            let is_listed = self.resource_type.model != Model::Harmless && self.resource_type.names(attribute);
            if is_listed || own().any(|each| each.runs_as().is_none()) || self.is_incidental(attribute) {
                continue;
            }
            if by_name {
                self.set(attribute, &member.key.shown(), &member.node);
            } else if self.resource_type.model == Model::Harmless {
                // A role may stand in any text or map, where no schema shows it.
                let judged: FxHashSet<_> = own().filter_map(Attachment::runs_as).flat_map(principals_in).collect();
                let named = principals_in(&member.node).into_iter().filter(|name| !judged.contains(name));
                self.set(attribute, &member.key.shown(), &Node::list(named, member.node.span));
            } else {
                self.set_by_signs(attribute, member.key.shown().to_string(), member);
            }
        }
        // A type that the table lacks may hold access back, so its removal counts too.
        if self.resource_type.model == Model::Unlisted && by_name {
            let settings = std::mem::take(&mut self.resource.settings);
            self.resource.arguments.extend(settings);
        }
    }

    fn set_by_signs(&mut self, attribute: &str, path: String, member: &Member) {
        let is_named_so = types::is_aws(self.declaration.type_name) && speaks_of_access(member.name());
        let items = member.node.items();
        if is_named_so || items.iter().any(|item| item.as_str().is_some_and(is_account_id)) {
            return self.set(attribute, &path, &member.node);
        }
        let named = Node::list(items.iter().filter(|item| !item.is_object()).flat_map(principals_in), member.node.span);
        // EKS's aws-auth says beside each role what that may do.
        let is_mapping = self.declaration.type_name.starts_with("kubernetes_config_map") && !named.is_unset();
        self.set(attribute, &path, if is_mapping { &member.node } else { &named });
        for (index, item) in items.iter().enumerate() {
            let path = if member.node.is_list() { format!("{path}[{index}]") } else { path.clone() };
            for inner in item.members().iter().filter(|inner| !types::is_label(inner.name())) {
                self.set_by_signs(attribute, format!("{path}.{}", inner.key.shown()), inner);
            }
        }
    }

    fn set(&mut self, attribute: &str, path: &str, value: &Node) {
        // A tool prints `false` for what was never set. The two strings are a new bucket's defaults.
        let is_default = (value.value == Value::Bool(false) && !self.declaration.is_authored)
            || matches!(value.as_str(), Some("private" | "BucketOwnerEnforced"));
        // Several paths may end at one unknown.
        let is_repeated = self.resource.settings.last().is_some_and(|last| *last.path == *path && last.value == *value);
        if !value.is_unset() && !is_default && !is_out_of_sight(value) && !is_repeated {
            let setting = self.argument(attribute, path, value);
            self.resource.settings.push(setting);
        }
    }

    fn along(&self, path: &str) -> Vec<Found> {
        let mut found = vec![Found::whole(self.attributes())];
        for step in path.split('.') {
            found = found.iter().flat_map(|above| above.below(step)).collect();
        }
        found
    }
}

impl Found {
    fn whole(value: &Node) -> Self {
        Self { attribute: String::new(), names: String::new(), path: String::new(), value: value.clone() }
    }

    fn below(&self, step: &str) -> Vec<Self> {
        // Batch and API Gateway take a whole block as JSON text.
        let value = decoded_or_same(&self.value);
        let mut found = Vec::new();
        for (index, item) in value.items().iter().enumerate() {
            let label = || item_name(item).map_or_else(|| index.to_string(), |name| name.shown().to_string());
            let path = if value.items().len() > 1 { format!("{}[{}]", self.path, label()) } else { self.path.clone() };
            let joined = |above: &str, name: &str| [above, name].join(if above.is_empty() { "" } else { "." });
            let is_top = self.attribute.is_empty();
            let is_meant = |member: &&Member| step == "*" || is_named(member.name(), &[step]);
            let so_far = found.len();
            found.extend(item.members().iter().filter(is_meant).map(|member| Self {
                attribute: if is_top { member.name() } else { &self.attribute }.to_owned(),
                names: joined(&self.names, member.name()),
                path: joined(&path, &member.key.shown()),
                value: member.node.clone(),
            }));
            let unknown = if item.is_object() { item.rest() } else { Some(item).filter(|item| !item.is_unset()) };
            if let Some(value) = unknown.filter(|_| !is_top && found.len() == so_far) {
                found.push(Self {
                    attribute: self.attribute.clone(),
                    names: self.names.clone(),
                    path,
                    value: without_surroundings(value),
                });
            }
        }
        found
    }
}

pub fn speaks_of_access(name: &str) -> bool {
    let name = folded(name);
    name.ends_with("acl") || ACCESS_WORDS.split(' ').any(|word| name.contains(word))
}

/// Drops an include's dependency on the template around it. Like other files, the included one is taken to be
/// unchanged.
fn without_surroundings(value: &Node) -> Node {
    match value.as_unknown().filter(|call| *call.origin() == Origin::Call("Transform".into())) {
        Some(include) => Node::list(include.operands().iter().cloned(), value.span),
        None => value.clone(),
    }
}
