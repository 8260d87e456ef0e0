//! Finds the IAM identities that a value names, wherever they stand in it.

use policy_diff_source::{Node, Origin, Unknown};
use rustc_hash::FxHashSet;

const TYPES: [&str; 6] = [
    "aws_iam_role",
    "aws_iam_user",
    "aws_iam_instance_profile",
    "AWS::IAM::Role",
    "AWS::IAM::User",
    "AWS::IAM::InstanceProfile",
];

/// Whether the role is service-linked, so that AWS alone decides what it may do.
pub fn is_service_linked(role: &Node) -> bool {
    let is_in_path = |text: &str| {
        let path = text.split_once(":role/").map_or(text, |(_, path)| path);
        path.trim_start_matches('/').split('/').next() == Some("aws-service-role")
    };
    role.known_pieces().any(is_in_path)
}

/// The ARNs of identities, cut out of the text around them, and the references to identities.
pub fn principals_in(value: &Node) -> Vec<Node> {
    let (mut found, mut entered) = (Vec::new(), FxHashSet::default());
    let mut look_at = |node: &Node| {
        found.extend(node.unknowns().filter(|unknown| is_identity(unknown)).map(|unknown| unknown.at(node.span)));
        let mut pieces = node.known_pieces().peekable();
        while let Some(mut text) = pieces.next() {
            // Where the account is unknown, the next piece says what the ARN is of.
            if pieces.peek().is_some_and(|next| next.starts_with(":role/aws-service-role/")) {
                text = text.strip_suffix(":iam::").unwrap_or(text);
            }
            if !text.contains(":iam::") && !text.contains(":role/") {
                continue;
            }
            let words = text.split(|c: char| c.is_whitespace() || "\"'\\,".contains(c));
            let arns = words.filter(|word| word.contains(":iam::") || word.contains(":role/"));
            let arns = arns.filter(|arn| !arn.contains(":policy/")).map(|arn| Node::text(arn, node.span));
            found.extend(arns.filter(|arn| !is_service_linked(arn)));
        }
        false
    };
    value.for_each(&mut |node| {
        look_at(node);
        node.unknowns().for_each(|unknown| {
            unknown.any_operand(&mut entered, &mut look_at);
        });
    });
    found
}

/// Whether the unknown refers to an identity. A reference's first dependency is the type of its resource.
fn is_identity(unknown: &Unknown) -> bool {
    let type_name = unknown.dependencies().first().and_then(|first| first.as_str()?.rsplit(' ').next());
    matches!(unknown.origin(), Origin::Attribute { .. }) && type_name.is_some_and(|name| TYPES.contains(&name))
}
