//! Tells the parts of a CloudFormation template from other values, wherever they stand.

use policy_diff_source::{Member, Node};

pub fn is_resource(node: &Node) -> bool {
    node.text_at("Type").is_some_and(|type_name| type_name.contains("::"))
}

pub fn is_function(member: &Member) -> bool {
    member.name().starts_with("Fn::")
}

/// The `Ref` or the function that a value consists of.
pub fn as_call(node: &Node) -> Option<&Member> {
    match node.members() {
        [only] if only.name() == "Ref" || is_function(only) => Some(only),
        _ => None,
    }
}
