//! What Terraform is told not to do to a resource: destroy it, or apply an edit.

use policy_diff_inventory::policy::statements;
use policy_diff_inventory::types::{self, Model};
use policy_diff_inventory::{Argument, Attached, Attachment, Custody, Resource, ResourceKind};
use policy_diff_source::Node;

use super::SourceReader;
use crate::configuration::evaluator::BlockInstance;
use crate::configuration::hcl::{Block, Expression};
use crate::configuration::syntax::{flag, ignored_changes};

/// An attribute with one of these in its name may bear on access even while the source leaves it unset.
const ACCESS_WORDS: [&str; 8] = ["access", "acl", "auth", "boundary", "grant", "polic", "public", "role"];

impl SourceReader<'_> {
    pub(super) fn read_lifecycle(&self, resource: &mut Resource, instance: &BlockInstance, block: &Block) {
        let skips_destroy = instance.arguments.field("skip_destroy").filter(|_| resource.kind != ResourceKind::Call);
        if block.body.get_blocks("lifecycle").any(|own| flag(&own.body, "destroy") == Some(false))
            || skips_destroy.is_some_and(|skips| skips.to_bool() == Ok(true))
        {
            resource.custody = Custody::Retained;
        }
        if resource.is_about_access() {
            self.read_ignored(resource, &instance.type_name, block);
        }
    }

    fn read_ignored(&self, resource: &mut Resource, type_name: &str, block: &Block) {
        let syntax = self.evaluator.syntax;
        let mut ignored = ignored_changes(block);
        ignored.retain(|(attribute, _)| may_bear_on_access(resource, type_name, attribute));
        let (Some(first), Some(last)) = (ignored.first(), ignored.last()) else { return };
        let is_ignored =
            |own: &&Attachment| ignored.iter().any(|(attribute, _)| [&*own.attribute, "all", "*"].contains(attribute));
        let covered: Vec<_> = resource.attachments.iter().filter(is_ignored).collect();
        if !covered.is_empty() {
            let assumption =
                "Its ignore_changes covers a policy, so an edit to that takes effect only when it is created.";
            resource.assumptions.push(assumption.to_owned());
        }
        let mut denials: Vec<_> = covered.into_iter().filter_map(possible_denial).collect();
        denials.dedup();
        resource.arguments.extend(denials);
        let path = |item: &Expression| Node::text(syntax.text_of(item).trim().trim_matches('"'), syntax.span(item));
        let mut paths: Vec<_> = ignored.iter().map(|(_, item)| path(item)).collect();
        tiny_sort::stable::sort_by(&mut paths, |one, other| one.as_str().cmp(&other.as_str()));
        let value = Node::list(paths, syntax.span(first.1).to(syntax.span(last.1)));
        resource.arguments.push(Argument { path: "lifecycle.ignore_changes".into(), value, is_sensitive: false });
    }
}

fn may_bear_on_access(resource: &Resource, type_name: &str, attribute: &str) -> bool {
    let resource_type = types::resource_type(type_name);
    let is_read = resource.attachments.iter().any(|attachment| &*attachment.attribute == attribute)
        || resource
            .arguments
            .iter()
            .chain(&resource.settings)
            .any(|argument| argument.path.split(['.', '[']).next() == Some(attribute));
    !types::is_label(attribute)
        && (is_read
            || matches!(attribute, "all" | "*" | "")
            || resource_type.model == Model::Unmodelled
            || resource_type.is_attachment()
            || types::decides(type_name, attribute, "arn")
            || ACCESS_WORDS.iter().any(|word| attribute.contains(word)))
}

/// A Deny that is added under `ignore_changes` is never applied, so it must not make up for one removed elsewhere.
fn possible_denial(attachment: &Attachment) -> Option<Argument> {
    let allows = |statement: &Node| statement.text_at("Effect") == Some("Allow");
    let value = match &attachment.policy {
        Attached::Inline(document) if !statements(&document.root).iter().all(allows) => &document.root,
        Attached::Managed(name) | Attached::Group(name) => name,
        Attached::Inline(_) | Attached::Role(..) | Attached::EmptyBlock => return None,
    };
    Some(Argument { path: attachment.attribute.clone(), value: value.clone(), is_sensitive: attachment.is_sensitive })
}
