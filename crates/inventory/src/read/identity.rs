//! The attributes of roles, users and groups, under the names of every form.

use policy_diff_report::PolicyKind;
use policy_diff_source::names::{folded, is_named};
use policy_diff_source::{Guard, Member, Node, Origin, Parsed, Value};

use super::{Reading, is_out_of_sight};
use crate::attachment::{Attached, Role, Section};
use crate::policy::is_policy;
use crate::resource::ResourceKind;
use crate::types::{Model, section_listed_by};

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
            // A module's argument may mean anything, whatever its name.
            _ if self.resource.kind == ResourceKind::Call => return Ok(false),
            Some(Section::Trust) => self.trust(attribute, value)?,
            Some(Section::Inline) => {
                let may_be_map = name == "inlinepolicies";
                for (guard, item) in value.set_items().iter().flat_map(|item| item.possible_items(&Guard::always())) {
                    self.guard = guard;
                    self.inline_policy(attribute, item, may_be_map)?;
                }
                self.guard = Guard::always();
            }
            Some(Section::Boundary) => self.link(Role::Boundary, Section::Boundary, attribute, value),
            Some(section) => self.link(Role::Identity, section, attribute, value),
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
