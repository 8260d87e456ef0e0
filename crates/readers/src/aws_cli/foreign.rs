//! Tells another tool's file, where any value may bear on access, from an AWS reply, where only the policies do.

use policy_diff_inventory::policy::{is_policy, lists_other_things};
use policy_diff_inventory::types::is_label;
use policy_diff_source::embedded::decoded_or_same;
use policy_diff_source::names::{folded, is_named};
use policy_diff_source::{Member, Node};

/// Keys that an API fills in, and a person does not write.
const STAMPS: &[&str] =
    &["createdat", "createddate", "createdtime", "creationdate", "creationtime", "creationtimestamp", "revision"];

/// Whether the value is neither Terraform's outputs nor an AWS reply. A reply has a timestamp, or lists only policies
/// under keys that are capitalised or flat. Replies that name a policy's holder have their own readers.
pub fn is_foreign(root: &Node) -> bool {
    if names_holder(root) {
        return true;
    }
    let is_stamped = |node: &Node| node.members().iter().any(|member| is_named(member.name(), STAMPS));
    if is_stamped(root) {
        return false;
    }
    let is_flat = |node: &Node| node.members().iter().all(|member| !member.node.is_object() || is_policy(&member.node));
    let is_reply = |member: &Member| {
        member.name().starts_with(char::is_uppercase)
            || (member.node.has("value") && member.node.has("type"))
            || is_policy(&member.node)
            || (is_flat(root) && member.node.items().iter().all(is_flat))
    };
    let mut members = root.items().iter().flat_map(Node::members);
    let is_other = |member: &Member| {
        let is_described = is_label(member.name()) || member.node.has("value");
        !is_reply(member) || (!is_described && lists_other_things(&member.node))
    };
    let has_loose_items = root.is_list() && root.items().iter().any(|item| !item.is_object() && !item.is_list());
    (has_loose_items && lists_other_things(root))
        || members.any(|member| is_other(member) && !member.node.items().iter().any(is_stamped))
}

/// Whether a policy stands beside the name of its holder, so that changing that name changes a grant. In a list, such
/// names already tell one item from another.
fn names_holder(node: &Node) -> bool {
    const HOLDERS: [&str; 6] = ["role", "user", "group", "principal", "identit", "attach"];
    let is_document = |member: &Member| is_policy(&decoded_or_same(&member.node));
    let is_holder = |member: &Member| {
        let name = folded(member.name());
        let is_identity = |arn: &str| arn.starts_with("arn:") && arn.contains(":iam::") && !arn.contains(":policy/");
        let mut texts = member.node.items().iter().filter_map(Node::as_str);
        texts.any(|text| is_identity(text) || HOLDERS.iter().any(|word| name.starts_with(word))) && !is_document(member)
    };
    node.members().iter().any(is_holder) && node.members().iter().any(is_document)
}
