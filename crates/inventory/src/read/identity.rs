//! The attributes of roles, users and groups, under the names of every form.

use policy_diff_report::PolicyKind;
use policy_diff_source::names::{folded, is_named};
use policy_diff_source::{Member, Node, Origin, Parsed, Shape, Unknown, Value};

use super::{Reading, is_out_of_sight};
use crate::attachment::{Attached, Role, Section};
use crate::policy::is_policy;
use crate::resource::ResourceKind;
use crate::types::{Model, SAM_IMPLIED, section_listed_by};

const TRUST_ATTRIBUTES: &[&str] = &["assumerolepolicy", "assumerolepolicydocument"];

/// On anything but an identity, these may mean something else.
const COMMON_WORDS: [&str; 8] = [
    "policies",
    "rolepolicylist",
    "userpolicylist",
    "grouppolicylist",
    "managedpolicies",
    "customermanagedpolicyreferences",
    "groups",
    "grouplist",
];

impl Reading<'_> {
    /// A role always has a trust policy.
    pub(super) fn read_hidden_trust(&mut self) -> Parsed<()> {
        let attributes = self.attributes();
        match attributes.rest().filter(|_| attributes.find(TRUST_ATTRIBUTES).is_none()) {
            Some(hidden) if self.resource.kind == ResourceKind::Role => self.trust("", hidden),
            _ => Ok(()),
        }
    }

    /// Returns whether the attribute is an identity's. The unmistakable ones count on any type of resource.
    pub(super) fn read_identity_attribute(&mut self, member: &Member) -> Parsed<bool> {
        let is_identity = self.resource_type.model == Model::Identity;
        let (attribute, value) = (member.name(), &member.node);
        let name = folded(attribute);
        match section_listed_by(attribute).filter(|_| is_identity || !COMMON_WORDS.contains(&name.as_str())) {
            // A module may mean anything by any name.
            _ if self.resource.kind == ResourceKind::Call => return Ok(false),
            Some(Section::Trust) => self.trust(attribute, value)?,
            Some(Section::Inline) => self.inline_policies(attribute, value, name == "inlinepolicies")?,
            Some(Section::Boundary) => self.link(Role::Boundary, Section::Boundary, attribute, value),
            Some(section) => self.link(Role::Identity, section, attribute, value),
            // SAM makes a role from a function's policies only when the function names none.
            None if name == "role" && self.resource.kind == ResourceKind::Function => {
                let runs_as = self.argument(attribute, attribute, value);
                self.resource.arguments.push(runs_as);
            }
            // They may hold a policy too, so they are still searched.
            None if is_named(attribute, SAM_IMPLIED) && self.resource.kind == ResourceKind::Function => {
                let implied = self.argument(attribute, attribute, &without_settings(value));
                self.resource.arguments.push(implied);
                return Ok(false);
            }
            // Each profile repeats the role.
            None => return Ok(is_identity && name == "instanceprofilelist"),
        }
        Ok(true)
    }

    fn trust(&mut self, attribute: &str, value: &Node) -> Parsed<()> {
        if let Some(document) = self.document(value, None)? {
            self.attach(Role::Trust, PolicyKind::Trust, Section::Trust, attribute, Attached::Inline(document));
        }
        Ok(())
    }

    fn inline_policies(&mut self, attribute: &str, value: &Node, may_be_map: bool) -> Parsed<()> {
        for item in value.set_items() {
            // SAM lists managed policies among the inline ones, and lets AWS's own go by their names alone.
            let is_named_only = item.known_pieces().next().is_some_and(|text| !text.starts_with('{'));
            match item.as_str().filter(|name| !name.starts_with("arn:")) {
                _ if self.resource.kind != ResourceKind::Function || !(is_named_only || is_scalar_unknown(item)) => {
                    self.inline_policy(attribute, item, may_be_map)?
                }
                Some(name) => {
                    let arn = Node::text(format!("arn:aws:iam::aws:policy/{name}"), item.span);
                    self.link(Role::Identity, Section::Attached, attribute, &arn);
                }
                None => self.link(Role::Identity, Section::Attached, attribute, item),
            }
        }
        Ok(())
    }

    fn inline_policy(&mut self, attribute: &str, item: &Node, may_be_map: bool) -> Parsed<()> {
        let name = item.find(&["name", "policyname"]).map(|member| &member.node);
        let document = item.find(&["policy", "policydocument"]).map(|member| &member.node);
        let is_of_a_block = |m: &Member| {
            m.as_rest().is_some() || is_named(m.name(), &["name", "policyname", "policy", "policydocument"])
        };
        let is_block = item.members().iter().all(is_of_a_block) && (!may_be_map || name.is_some() || item.is_unset());
        match &item.value {
            // A whole policy that is hidden as unchanged is outside the verdict.
            _ if is_out_of_sight(item) => Ok(()),
            Value::Object(_) if is_block => {
                let lost = item.rest().filter(|hidden| name.is_some() || !hidden.is_unknown_by(&Origin::Elided));
                match document.or(lost) {
                    Some(document) => self.inline_document(attribute, document, name),
                    None => {
                        self.attach_inline(attribute, Attached::EmptyBlock);
                        Ok(())
                    }
                }
            }
            Value::Object(members) if may_be_map && !is_policy(item) => {
                let mut shown = members.iter().filter(|entry| !is_out_of_sight(&entry.key));
                shown.try_for_each(|entry| self.inline_document(attribute, &entry.node, Some(&entry.key)))
            }
            // One of SAM's policy templates, whose statements are SAM's own.
            Value::Object(members)
                if let [template] = &members[..]
                    && template.name().contains("Policy") =>
            {
                let statements = Unknown::call(template.name(), [template.node.clone()], Shape::Any);
                self.inline_document(attribute, &statements.at(item.span), None)
            }
            _ => self.inline_document(attribute, document.unwrap_or(item), document.and(name)),
        }
    }

    fn inline_document(&mut self, attribute: &str, value: &Node, name: Option<&Node>) -> Parsed<()> {
        if let Some(document) = self.document(value, name)? {
            self.attach_inline(attribute, Attached::Inline(document));
        }
        Ok(())
    }

    fn attach_inline(&mut self, attribute: &str, policy: Attached) {
        self.attach(Role::Identity, self.resource_type.policy_kind, Section::Inline, attribute, policy);
    }
}

/// Less what only says when and how a function is called, and less the policies, which are compared as such.
fn without_settings(value: &Node) -> Node {
    const SETTINGS: &[&str] = &[
        "schedule",
        "scheduleexpression",
        "batchsize",
        "maximumbatchingwindowinseconds",
        "maximumretryattempts",
        "startingposition",
        "filtercriteria",
        "pattern",
        "input",
        "enabled",
        "description",
        "subnetids",
        "securitygroupids",
        "resourcepolicy",
    ];
    let is_setting = |member: &Member| is_named(member.name(), SETTINGS) && !member.node.has("Type");
    if value.is_object() {
        value.retaining(|member| !is_setting(member)).map_values(without_settings)
    } else {
        value.clone()
    }
}

fn is_scalar_unknown(node: &Node) -> bool {
    node.as_unknown().is_some_and(|unknown| unknown.shape() == Shape::Scalar)
}
