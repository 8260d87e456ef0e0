//! Plan text hides which role a policy is on, but prints the resource's id, which says it.

use policy_diff_source::{Member, Node, Origin, Shape, Span, Unknown};

use crate::address::type_in;
use crate::plan::change::ResourceChange;

/// The attributes that an id is made of.
fn attributes_in(type_name: &str, id: &str, span: Span) -> Option<[Member; 2]> {
    let (target, separator, item) = match type_name {
        "aws_iam_role_policy" => ("role", ':', "name"),
        "aws_iam_user_policy" => ("user", ':', "name"),
        "aws_iam_group_policy" => ("group", ':', "name"),
        "aws_iam_role_policy_attachment" if id.contains("/arn:") => ("role", '/', "policy_arn"),
        _ => return None,
    };
    let (target_name, item_name) = id.split_once(separator)?;
    Some([(target, target_name), (item, item_name)].map(|(key, value)| Member::new(key, Node::text(value, span))))
}

/// Adds what the id says, where both sides hide it as unchanged.
pub fn add_hidden_attributes(change: &mut ResourceChange) {
    let Some(id) = change.attributes.before.as_ref().and_then(|before| before.get("id")) else { return };
    let Some(members) = id.as_str().and_then(|text| attributes_in(&change.type_name, text, id.span)) else { return };
    let hides = |attributes: &Option<Node>, key: &str| {
        attributes
            .as_ref()
            .is_some_and(|node| !node.has(key) && node.rest().is_some_and(|rest| rest.is_unknown_by(&Origin::Elided)))
    };
    for member in members {
        if change.attributes.iter().all(|attributes| hides(attributes, member.name())) {
            change.attributes =
                change.attributes.clone().map(|node| Some(node?.with_member(member.name(), member.node.clone())));
        }
    }
}

/// The resource behind `address: Refreshing state... [id=…]`, if its id says what it is put on.
pub fn refreshed(body: &str, span: Span) -> Option<ResourceChange> {
    let (address, id) = body.split_once(": Refreshing state... [id=")?;
    let shown = attributes_in(&type_in(address), id.trim_end_matches(']'), span)?;
    let hidden = Member::rest(&Unknown::withheld(Origin::Elided, span, "", Shape::Items), span);
    Some(ResourceChange::resting(address, Node::object(shown.into_iter().chain([hidden]), span)))
}
