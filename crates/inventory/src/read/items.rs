//! Identifies an item in a list by its names, its id, or else its other plain values. Never by its position.

use policy_diff_source::names::is_named;
use policy_diff_source::{Member, Node};

use crate::types::POLICY_ATTRIBUTES;

/// A policy's name is unique only within its identity, so all of these count together.
const NAMES: &[&str] = &["name", "policyname", "rolename", "username", "groupname", "role", "user", "group"];

pub fn item_name(item: &Node) -> Option<Node> {
    let is_name = |member: &&Member| is_named(member.name(), NAMES) && is_scalar(&member.node);
    let names: Vec<_> = item.members().iter().filter(is_name).collect();
    // An API's reply, unlike a Terraform block, starts with the item's own id.
    let ending = |end: &str| plain_members(item).find(|member| member.name().ends_with(end));
    match names[..] {
        [] => ["Id", "Name", "Arn", "ARN"].into_iter().find_map(ending).map(|member| member.node.clone()),
        [only] => Some(only.node.clone()),
        _ => Some(Node::object(names.into_iter().cloned(), item.span)),
    }
}

/// The scalar values of an object, or of a row as `--query` makes them.
pub fn plain_values(item: &Node) -> Option<Node> {
    if item.is_list() {
        let cells = || item.items().iter().filter(|cell| is_scalar(cell)).cloned();
        return cells().next().map(|_| Node::list(cells(), item.span));
    }
    plain_members(item).next().map(|_| Node::object(plain_members(item).cloned(), item.span))
}

fn plain_members(item: &Node) -> impl Iterator<Item = &Member> {
    item.members().iter().filter(|member| {
        !is_named(member.name(), POLICY_ATTRIBUTES) && member.as_rest().is_none() && is_scalar(&member.node)
    })
}

fn is_scalar(node: &Node) -> bool {
    !node.is_unset() && !node.is_list() && !node.is_object() && !node.mentions("Statement")
}
