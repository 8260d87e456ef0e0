//! Reads one resource's attributes. Plans, states, source, templates and the AWS CLI all come here.

mod choices;
mod documents;
mod grants;
mod identity;
mod items;
mod principals;
mod search;
mod settings;
mod signs;
mod targets;

use policy_diff_report::{PolicyKind, is_account_id};
use policy_diff_source::names::{folded, is_named};
use policy_diff_source::{Guard, Member, Node, Origin, Parsed, Shape, Text, Unknown};

#[cfg(test)]
pub use self::grants::is_grant;
pub use self::grants::public_access_block;
pub use self::principals::is_service_linked;
pub use self::settings::speaks_of_access;
use crate::attachment::{Attached, AttachedTo, Attachment, Document, Role, Section};
use crate::defaults::DefaultPolicy;
use crate::policy::{is_policy, names_principals};
use crate::resource::{Argument, Custody, Exclusive, Resource, ResourceKind, StandIn};
use crate::secrets::Marked;
use crate::types::{self, Model, NAMES, ResourceType};

/// How many values of policies may be copied to the roles, users and groups that they are attached to.
pub const MAX_ATTACHED_VALUES: usize = 4_000_000;

const ALIASES: &[&str] = &["id", "arn", "url", "keyid"];

/// A resource as a reader found it.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub address: &'a str,
    /// `aws_iam_role`, `AWS::IAM::Role`, [`types::MODULE`], or empty if it is not known.
    pub type_name: &'a str,
    /// An object, with nested blocks as lists of objects. A policy in it is an object, or JSON text.
    pub attributes: &'a Node,
    pub sensitive: &'a Marked,
    /// A person wrote it, so a broken document is theirs to mend.
    pub is_authored: bool,
}

/// A declaration, and the resource that is being made of it.
struct Reading<'a> {
    declaration: Declaration<'a>,
    resource_type: ResourceType,
    resource: Resource,
    /// Of the value that is being read.
    guard: Guard,
}

impl Declaration<'_> {
    /// What only the reader knows, such as the provider and the guard, is left for it to fill in.
    pub fn read(self) -> Parsed<Resource> {
        let resource_type = types::resource_type(self.type_name);
        let mut resource = Resource::new(self.address, resource_type.kind.clone(), self.attributes.span);
        resource.type_name = self.type_name.into();
        let mut reading = Reading { declaration: self, resource_type, resource, guard: Guard::always() };
        reading.identify();
        match reading.resource_type.model {
            Model::Links => reading.read_links(),
            Model::Document => reading.read_sole_document()?,
            _ => reading.read_attributes()?,
        }
        reading.read_session_arns();
        reading.read_grants();
        reading.read_roles();
        reading.read_settings();
        reading.note_what_a_key_keeps();
        reading.take_choices_apart();
        reading.put_on_targets()?;
        reading.note_what_outlives_it();
        let mut resource = reading.resource;
        for attachment in &mut resource.attachments {
            attachment.is_sensitive |= self.sensitive.contains(&attachment.attribute);
        }
        resource.count().map(|()| resource)
    }
}

impl<'a> Reading<'a> {
    fn attributes(&self) -> &'a Node {
        self.declaration.attributes
    }

    fn identify(&mut self) {
        let attributes = self.attributes();
        let value = |names: &[&str]| attributes.find(names).map(|member| member.node.clone());
        let is_named_in_aws = !self.resource_type.is_attachment()
            && !matches!(self.resource_type.model, Model::Unmodelled | Model::Grant);
        let is_aws = types::is_aws(self.declaration.type_name);
        if is_named_in_aws && is_aws {
            let type_name = self.declaration.type_name;
            let listed = types::naming_argument(type_name).and_then(|key| value(&[&folded(key)]));
            let name = listed.or_else(|| value(&["name"])).or_else(|| value(NAMES));
            self.resource.name =
                name.filter(|name| !name.is_list() && !name.is_object() && !types::has_generated_id(type_name));
            self.resource.aliases = ALIASES.iter().filter_map(|alias| value(&[alias])).collect();
        }
        if is_aws && self.resource_type.role != Role::Identity && matches!(self.resource.kind, ResourceKind::Other(_)) {
            self.resource.locators = self.locators();
        }
        self.resource.path =
            value(&["path"]).filter(|path| self.resource.kind.is_identity() && path.as_str() != Some("/"));
        let tags = || value(&["tagsall"]).filter(Node::is_object).or_else(|| value(&["tags"]));
        self.resource.tags = self.resource.kind.is_identity().then(tags).flatten();
        let region = attributes.get("region").filter(|region| region.as_str().is_some_and(|name| !name.is_empty()));
        self.resource.scope.region = region.filter(|_| types::is_regional(self.declaration.type_name)).cloned();
        let arn = attributes.find(&["arn"]).filter(|arn| !self.declaration.sensitive.contains(arn.name()));
        if let Some(arn) = arn.map(|arn| &arn.node)
            && let ["arn", _, _, region, account, _] =
                arn.as_str().unwrap_or_default().splitn(6, ':').collect::<Vec<_>>()[..]
        {
            self.resource.scope.account = is_account_id(account).then(|| account.into());
            if !region.is_empty() {
                self.resource.scope.region = Some(Node::text(region, arn.span));
            }
        }
    }

    fn locators(&self) -> Vec<Argument> {
        let is_read_elsewhere = |name: &str| {
            is_named(name, ALIASES)
                || is_named(name, &["region", "alias"])
                || folded(name).contains("policy")
                || self.resource_type.names(name)
                || matches!(self.resource_type.model, Model::Unmodelled | Model::Links | Model::Grant)
        };
        // The provider fills in such attributes, so that one which is late may only follow from the rest.
        let is_result = |name: &str| {
            ["arn", "id", "url", "name", "prefix", "domain"].iter().any(|end| name.ends_with(end))
                || self.resource.name.as_ref() == self.attributes().get(name)
        };
        let is_given = |Member { key, node }: &Member| match node.as_unknown() {
            Some(late) if *late.origin() == Origin::AfterApply => !is_result(&key.shown()),
            Some(unknown) => unknown.is_expression(),
            None => !node.is_unset(),
        };
        let naming = self.attributes().members().iter().filter(|member| {
            is_given(member)
                && types::is_naming(self.declaration.type_name, member.name())
                && !is_read_elsewhere(member.name())
        });
        naming.map(|member| self.argument(member.name(), member.name(), &member.node)).collect()
    }

    /// An attribute that the resource cannot be without: if it is not there, it is among the hidden ones.
    fn required(&self, names: &[&str]) -> Option<(Text, &'a Node)> {
        let attributes = self.attributes();
        let is_emptied = |member: &Member| {
            is_named(member.name(), names) && (member.node.is_list() || member.node.as_str() == Some(""))
        };
        let hidden = attributes.rest().filter(|_| !attributes.members().iter().any(is_emptied));
        attributes
            .find(names)
            .map(|member| (member.name().into(), &member.node))
            .or_else(|| Some((Text::default(), hidden?)))
    }

    fn attach(&mut self, role: Role, kind: PolicyKind, section: Section, attribute: &str, policy: Attached) {
        let attachment = Attachment::new(role, kind, section, policy);
        let default = match role {
            Role::PublicAccessBlock => Some(DefaultPolicy::NoPublicAccessBlock),
            _ if self.may_be_cap(&attachment) => Some(DefaultPolicy::NotKnown),
            _ => self.resource_type.default_policy().filter(|_| role == self.resource_type.role),
        };
        let guard = self.guard.clone();
        self.resource.attachments.push(Attachment { guard, attribute: attribute.into(), default, ..attachment });
    }

    /// A policy that names no callers, on a type of which the table does not say what it does with one.
    fn may_be_cap(&self, attachment: &Attachment) -> bool {
        let is_unlisted = matches!(self.resource_type.model, Model::Harmless | Model::Unlisted)
            && self.resource_type.role == Role::Unstated
            && !self.declaration.type_name.to_ascii_lowercase().ends_with("policy");
        let is_plain = |document: &Document| is_policy(&document.root) && !names_principals(&document.root);
        is_unlisted
            && !self.declaration.type_name.is_empty()
            && attachment.runs_as().is_none()
            && matches!(attachment.role, Role::Unstated | Role::Identity)
            && attachment.document().is_none_or(|document| document.root.as_unknown().is_some() || is_plain(document))
    }

    /// Attaches each managed policy or group that the value names.
    fn link(&mut self, role: Role, section: Section, attribute: &str, value: &Node) {
        for item in value.items() {
            let named = item.find(&["policyarn", "permissionsboundaryarn", "managedpolicyarn"]);
            let name = named.map_or(item, |member| &member.node).clone();
            if !name.is_unset() {
                let policy = if section == Section::Groups { Attached::Group(name) } else { Attached::Managed(name) };
                self.attach(role, PolicyKind::Managed, section.clone(), attribute, policy);
            }
        }
    }

    fn read_links(&mut self) {
        for (field, section) in
            [("attached", Section::Attached), ("boundary", Section::Boundary), ("groups", Section::Groups)]
        {
            let names = self.resource_type.attributes(field);
            if let Some((attribute, value)) = self.required(&names).filter(|_| !names.is_empty()) {
                self.link(self.resource_type.role, section, &attribute, value);
            }
        }
    }

    /// Managed session policies pool with the inline one, so they are documents of its section, and not links.
    fn read_session_arns(&mut self) {
        let Some(member) = self.attributes().find(&self.resource_type.attributes("session arns")) else { return };
        for arn in member.node.set_items() {
            let document = Attached::Inline(Document::named_by(arn));
            self.attach(Role::Session, PolicyKind::Unstated, Section::Policy, member.name(), document);
        }
    }

    fn read_sole_document(&mut self) -> Parsed<()> {
        let is_inline = self.resource_type.is_inline_policy();
        let (attribute, value) = self.required(&self.resource_type.attributes("document")).unzip();
        let name = self.attributes().find(&["name", "policyname"]);
        let name = name.filter(|name| is_inline && !self.declaration.sensitive.contains(name.name()));
        if let Some((role, policy_kind)) = self.role_of_document()
            && let Some(document) =
                value.map(|value| self.document(value, name.map(|name| &name.node))).transpose()?.flatten()
        {
            let section = match attribute.as_deref() {
                _ if is_inline => Section::Inline,
                Some(own) if role.is_cap() && self.resource.kind == ResourceKind::Policy => Section::at(own),
                _ => Section::Policy,
            };
            self.attach(
                role,
                policy_kind,
                section,
                attribute.as_deref().unwrap_or_default(),
                Attached::Inline(document),
            );
        }
        // A paste that lost lines can leave one resource's document under another's attribute.
        let mut others = self.attributes().members().iter().filter(|m| Some(m.name()) != attribute.as_deref());
        others.try_for_each(|member| self.search(member))
    }

    /// `None` for one of an organisation's policies that is not IAM's, such as a tag policy.
    fn role_of_document(&mut self) -> Option<(Role, PolicyKind)> {
        let ResourceType { role, policy_kind, .. } = self.resource_type;
        let kind = self.attributes().find(&["type"]).filter(|_| role == Role::ServiceControl);
        if let Some(open) = kind.filter(|kind| kind.node.unknowns().any(Unknown::is_expression)) {
            self.resource.arguments.push(self.argument(open.name(), open.name(), &open.node));
        }
        match kind.and_then(|member| member.node.as_str()) {
            None | Some("SERVICE_CONTROL_POLICY") => Some((role, policy_kind)),
            Some("RESOURCE_CONTROL_POLICY") => Some((Role::ResourceControl, PolicyKind::ResourceControl)),
            Some(_) => None,
        }
    }

    fn read_attributes(&mut self) -> Parsed<()> {
        self.read_hidden_trust()?;
        for member in self.attributes().members() {
            let is_listed = |field: &&str| self.resource_type.lists(field, member.name());
            let is_read_apart = ["read", "ignore", "session arns"].iter().any(is_listed);
            if !is_read_apart && !self.read_identity_attribute(member)? {
                self.search(member)?;
            }
        }
        Ok(())
    }

    fn note_what_outlives_it(&mut self) {
        let Declaration { type_name, attributes, is_authored, .. } = self.declaration;
        if types::is_exclusive(type_name) {
            self.resource.custody = Custody::Retained;
            self.resource.exclusive = self.exclusive();
            let watched =
                attributes.members().iter().filter(|m| self.resource_type.target_named_by(m.name()).is_some());
            let arguments: Vec<_> =
                watched.map(|member| self.argument(member.name(), member.name(), &member.node)).collect();
            self.resource.arguments.extend(arguments);
            let removes = "It removes whatever it does not list, and the input does not show what that is.";
            self.resource.assumptions.push(removes.to_owned());
        }
        // The provider has no way to take an ACL off, and keeps what it is told to.
        let is_kept = self.resource_type.model == Model::Grant && attributes.is_true_at("skip_destroy");
        if type_name == "aws_s3_bucket_acl" || is_kept {
            self.resource.custody = Custody::Retained;
        }
        if !is_authored {
            return;
        }
        // No block at all reads as an empty list.
        let is_set = |member: &&Member| {
            if member.name() == "inline_policy" { !member.node.is_unset() } else { !member.node.is_null() }
        };
        let set = attributes.members().iter().filter(is_set);
        self.resource.managed_sections =
            set.filter_map(|member| types::section_managed_by(type_name, member.name())).collect();
    }

    /// A key is never without a policy: it keeps the one it has, or gets AWS's default.
    fn note_what_a_key_keeps(&mut self) {
        let Declaration { type_name, attributes, is_authored, .. } = self.declaration;
        if is_authored
            && self.resource_type.policy_kind == PolicyKind::Key
            && type_name.starts_with("aws_")
            && self.resource_type.has_noun()
        {
            let kept = Unknown::call("the policy that the key keeps or is given", [], Shape::Any);
            let kept = kept.labelled("the policy that the key keeps or is given").at(attributes.span);
            self.resource.stand_ins.push((Section::Policy.name().into(), StandIn::Unknown(kept)));
        }
    }

    fn exclusive(&self) -> Option<Exclusive> {
        let attributes = self.attributes();
        let (noun, name) = ["role", "user", "group"]
            .into_iter()
            .find_map(|noun| Some((noun, attributes.get(&format!("{noun}_name"))?)))?;
        let (section, listed) = [(Section::Inline, "policy_names"), (Section::Attached, "policy_arns")]
            .into_iter()
            .find_map(|(section, key)| Some((section, attributes.get(key)?.items().to_vec())))?;
        Some(Exclusive { target: AttachedTo::Other { noun, name: name.clone(), is_sensitive: false }, section, listed })
    }

    fn argument(&self, attribute: &str, path: &str, value: &Node) -> Argument {
        Argument {
            path: path.into(),
            value: value.clone(),
            is_sensitive: self.declaration.sensitive.contains(attribute),
        }
    }
}

/// Hidden as unchanged, or lost with the lines around it.
fn is_out_of_sight(node: &Node) -> bool {
    node.is_unknown_by(&Origin::Elided) || node.is_unknown_by(&Origin::Cut)
}
