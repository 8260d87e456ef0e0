//! Lines that were cut out of their resource. Their keys show what they are part of.

use policy_diff_inventory::Document;
use policy_diff_inventory::policy::{STATEMENT_KEYS, element_of_keys, is_action, is_policy};
use policy_diff_report::PerSide;
use policy_diff_source::embedded::decode_text;
use policy_diff_source::{Digest, Member, Node, Origin, Shape, Span, Unknown, Value};

use super::entries::{DiffEntry, Printed};
use super::sides::{Rebuilder, switches_variables};
use crate::plan::line::{Bracket, Sign};

/// How deep in a policy the lines stand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    /// Attributes of a resource.
    Resource,
    /// A whole document, as the only entry.
    Encoded,
    Document,
    Statements,
    Statement,
    /// The members or items of this element.
    Element(&'static str, Bracket),
    /// Keys or values whose meaning is lost with the lines above them.
    Lost(Bracket),
}

/// The arguments of `aws_iam_policy_document`, whose lines feed a policy that is not in the paste.
#[rustfmt::skip]
const BLOCK_ARGUMENTS: [&str; 15] = [
    "statement", "effect", "actions", "not_actions", "resources", "not_resources", "principals", "not_principals",
    "identifiers", "condition", "test", "variable", "values", "source_policy_documents", "override_policy_documents",
];

fn is_attribute(key: &str) -> bool {
    key.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_') && !BLOCK_ARGUMENTS.contains(&key)
}

fn depth_of_keys(keys: &[&str]) -> Depth {
    let element = element_of_keys(keys);
    let keys = || keys.iter().copied();
    if keys().any(|key| matches!(key, "Statement" | "Version" | "Id")) {
        Depth::Document
    } else if keys().any(|key| STATEMENT_KEYS.contains(&key)) {
        Depth::Statement
    } else if let Some(element) = element {
        Depth::Element(element, Bracket::Curly)
    } else if keys().all(is_attribute) {
        Depth::Resource
    } else {
        Depth::Lost(Bracket::Curly)
    }
}

pub(super) fn depth(entries: &[DiffEntry]) -> Depth {
    let shown = || entries.iter().filter(|entry| !entry.is_hidden());
    let keys: Vec<_> = shown().filter_map(|entry| entry.key.as_deref()).collect();
    let all_values = |test: fn(&str) -> bool| {
        shown().all(|entry| matches!(&entry.first, Printed::Scalar(Value::Text(text)) if test(text)))
    };
    if !keys.is_empty() {
        depth_of_keys(&keys)
    } else if shown().count() == 1 && all_values(|text| decoded_policy(text, Span::BUILT_IN).is_some()) {
        Depth::Encoded
    } else if shown().next().is_some() && all_values(is_action) {
        Depth::Element("Action", Bracket::Square)
    } else {
        let groups = || shown().filter(|entry| matches!(entry.first, Printed::Group(..)));
        match groups().map(|group| depth(group.children())).find(|depth| *depth != Depth::Lost(Bracket::Square)) {
            Some(Depth::Document | Depth::Encoded) if shown().count() == 1 => Depth::Encoded,
            Some(Depth::Statement) if groups().count() == shown().count() => Depth::Statements,
            _ => Depth::Lost(Bracket::Square),
        }
    }
}

fn decoded_policy(text: &str, span: Span) -> Option<Node> {
    decode_text(text, span)?.ok().filter(is_policy)
}

/// The type that attributes without a header must belong to, where it decides how they are read.
pub(super) fn type_name(entries: &[DiffEntry]) -> &'static str {
    let has = |key: &str| entries.iter().any(|entry| entry.key.as_deref() == Some(key));
    let changes = |key: &str| entries.iter().any(|entry| entry.key.as_deref() == Some(key) && entry.has_change());
    if has("policy_arn") || changes("roles") {
        "aws_iam_policy_attachment"
    } else if changes("groups") || changes("users") {
        "aws_iam_user_group_membership"
    } else if has("policies") {
        "awscc_iam_user"
    } else if ["role", "user", "group"].into_iter().any(changes) {
        "aws_iam_role_policy"
    } else if changes("bucket") && has("policy") {
        "aws_s3_bucket_policy"
    } else {
        ""
    }
}

/// Wraps the lines in what must have been around them, with a cut wherever something is missing.
/// `None` when no more can be said than that they differ.
pub(super) fn documents(
    entries: &[DiffEntry],
    depth: Depth,
    rebuilder: &mut Rebuilder,
) -> Option<PerSide<Option<Document>>> {
    let span = entries.iter().find(|entry| !entry.is_hidden())?.span.to(entries.last()?.span);
    let bracket = match depth {
        Depth::Encoded => Bracket::Json,
        Depth::Statements => Bracket::Square,
        Depth::Element(_, bracket) | Depth::Lost(bracket) => bracket,
        Depth::Resource | Depth::Document | Depth::Statement => Bracket::Curly,
    };
    let PerSide { before, after } = rebuilder.both(bracket, entries, Sign::Change, span);
    let sides = PerSide::new(before?, after?);
    if let Depth::Lost(_) = depth {
        return (sorted(&sides.before) == sorted(&sides.after)).then(PerSide::default);
    }
    let wrap = |node: Node| match depth {
        // The cut lines mean something else under another Version.
        Depth::Document if entries.iter().any(switches_variables) => {
            with_cut(&node, &format!("policy of Version {}", node.text_at("Version").unwrap_or_default()), span)
        }
        Depth::Encoded => node.as_str().and_then(|text| decoded_policy(text, span)).unwrap_or(node),
        _ => enclosed(node, depth, span),
    };
    Some(sides.map(|node| (!node.is_null()).then(|| Document::new(wrap(node)))))
}

/// Builds a policy around some members of a statement, a principal or a condition. The missing rest is the same unknown
/// in any input.
pub fn around_members(members: &Node) -> Option<Node> {
    let keys: Vec<_> = members.members().iter().map(Member::name).collect();
    let (node, depth) = match depth_of_keys(&keys) {
        _ if keys.is_empty() => return None,
        Depth::Statement if keys.iter().all(|key| STATEMENT_KEYS.contains(key)) => (members.clone(), Depth::Statement),
        // `Arn` and `Date` start other words too.
        depth @ Depth::Element(key, _)
            if key == "Principal" || members.members().iter().all(|own| own.node.is_object()) =>
        {
            (members.clone(), depth)
        }
        _ if keys.iter().all(|key| key.contains(':') && !key.contains("::")) => {
            let key = Unknown::withheld(Origin::Cut, Span::BUILT_IN, "operator", Shape::Scalar).at(members.span);
            let tests = Member { key, node: with_cut(members, "keys", Span::BUILT_IN) };
            (Node::object([tests], members.span), Depth::Element("Condition", Bracket::Curly))
        }
        _ => return None,
    };
    Some(enclosed(node, depth, Span::BUILT_IN))
}

/// `place` tells the cuts of one piece from those of another.
fn enclosed(node: Node, depth: Depth, place: Span) -> Node {
    let span = node.span;
    let inside = |key: &str, node, what| with_cut(&Node::object([Member::new(key, node)], span), what, place);
    let in_document = |statements| inside("Statement", with_cut(&statements, "statements", place), "policy");
    let in_statements = |statement| in_document(Node::list([statement], span));
    match depth {
        Depth::Document => with_cut(&node, "policy", place),
        Depth::Statements => in_document(node),
        Depth::Statement => in_statements(with_cut(&node, "statement", place)),
        Depth::Element(key, _) => in_statements(inside(key, with_cut(&node, key, place), "statement")),
        Depth::Encoded | Depth::Resource | Depth::Lost(_) => node,
    }
}

fn with_cut(node: &Node, what: &str, place: Span) -> Node {
    let (cut, span) = (Unknown::withheld(Origin::Cut, place, what, Shape::Items), node.span);
    match &node.value {
        Value::List(items) => Node::list(items.iter().cloned().chain([cut.at(span)]), span),
        Value::Object(members) => Node::object(members.iter().cloned().chain([Member::rest(&cut, span)]), span),
        _ => node.clone(),
    }
}

/// Each value with its key, so that order, and one value against a list of one, make no difference.
fn sorted(node: &Node) -> Vec<(&str, Digest)> {
    let keyed = node.members().iter().flat_map(|m| m.node.items().iter().map(|item| (m.name(), item.digest())));
    let mut values: Vec<_> = match &node.value {
        Value::List(items) => items.iter().map(|item| ("", item.digest())).collect(),
        _ => keyed.collect(),
    };
    tiny_sort::stable::sort(&mut values);
    values
}
