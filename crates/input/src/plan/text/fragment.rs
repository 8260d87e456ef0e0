//! Lines that were cut out of their resource. What they are part of is told from their keys.

use crate::value::{Node, OpaqueKind, Value};
use policy_diff_report::Side;

use super::entries::{Entry, Shape};
use super::line::{Bracket, Sign};
use super::sides::{Rebuilder, switches_variables};
use crate::Part;
use crate::pair::documents_part;
use crate::plan::hidden_name;
use crate::policy::{STATEMENT_KEYS, decode, is_policy};
use crate::snapshot::{POLICY, unnamed};
use crate::tree::{list, member, object, opaque, to_json};

/// How deep in a policy the lines stand.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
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

pub fn level(entries: &[Entry]) -> Level {
    const OPERATORS: [&str; 10] =
        ["String", "Arn", "Numeric", "Date", "Bool", "Binary", "IpAddress", "NotIpAddress", "Null", "ForA"];
    let shown = || entries.iter().filter(|entry| !entry.is_hidden());
    let keys = || shown().filter_map(|entry| entry.key.as_deref());
    let all_values = |test: fn(&str) -> bool| {
        shown().all(|entry| matches!(&entry.first, Shape::Scalar(Value::Text(text)) if test(text)))
    };
    let is_keyed = keys().next().is_some();
    if keys().any(|key| matches!(key, "Statement" | "Version" | "Id")) {
        Level::Document
    } else if keys().any(|key| STATEMENT_KEYS.contains(&key)) {
        Level::Statement
    } else if is_keyed && keys().all(|key| matches!(key, "AWS" | "Service" | "Federated" | "CanonicalUser")) {
        Level::Element("Principal", Bracket::Curly)
    } else if is_keyed && keys().all(|key| OPERATORS.iter().any(|start| key.starts_with(start))) {
        Level::Element("Condition", Bracket::Curly)
    } else if is_keyed
        && keys().all(|key| key.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_'))
    {
        Level::Resource
    } else if is_keyed {
        Level::Lost(Bracket::Curly)
    } else if shown().count() == 1 && all_values(|text| decoded_policy(text, 0).is_some()) {
        Level::Encoded
    } else if shown().next().is_some() && all_values(is_action) {
        Level::Element("Action", Bracket::Square)
    } else {
        let groups = || shown().filter(|entry| matches!(entry.first, Shape::Group(..)));
        match groups().map(|group| level(group.children())).find(|level| *level != Level::Lost(Bracket::Square)) {
            Some(Level::Document | Level::Encoded) if shown().count() == 1 => Level::Encoded,
            Some(Level::Statement) if groups().count() == shown().count() => Level::Statements,
            _ => Level::Lost(Bracket::Square),
        }
    }
}

fn decoded_policy(text: &str, at: usize) -> Option<Node> {
    decode(text, at)?.ok().filter(is_policy)
}

fn is_action(text: &str) -> bool {
    text.split_once(':').is_some_and(|(service, name)| {
        service.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
            && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'*')
            && name.starts_with(|c: char| c.is_ascii_uppercase() || c == '*')
    })
}

/// The type that attributes without a header must belong to, where it decides how they are read.
pub fn resource_type(entries: &[Entry]) -> &'static str {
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
pub fn part(entries: &[Entry], level: Level, rebuilder: &mut Rebuilder, side: Side) -> Option<Part> {
    let (at, line) = entries.iter().find(|entry| !entry.is_hidden()).map(|entry| (entry.at, entry.line))?;
    let bracket = match level {
        Level::Encoded => Bracket::Json,
        Level::Statements => Bracket::Square,
        Level::Element(_, bracket) | Level::Lost(bracket) => bracket,
        Level::Resource | Level::Document | Level::Statement => Bracket::Curly,
    };
    let cut =
        |what: &str| opaque(OpaqueKind::Cut, hidden_name(&format!("the rest of the {what} at line {line}"), side), at);
    let with_cut = |mut node: Node, what: &str| {
        match &mut node.value {
            Value::List(items) => items.push(cut(what)),
            Value::Object(members) => members.push(member("", cut(what))),
            _ => {}
        }
        node
    };
    let in_document = |statements: Vec<Node>| {
        with_cut(object(vec![member("Statement", with_cut(list(statements, at), "statements"))], at), "policy")
    };
    let [before, after] = rebuilder.both(bracket, entries, Sign::Change, at);
    let (before, after) = (before?, after?);
    if let Level::Lost(_) = level {
        return (sorted(&before) == sorted(&after)).then(|| documents_part(POLICY, Vec::new(), Vec::new()));
    }
    let wrap = |node: Node| match level {
        // What was cut means something else under another Version.
        Level::Document if entries.iter().any(switches_variables) => {
            let version = node.get("Version").map(to_json).unwrap_or_default();
            with_cut(node, &format!("policy of Version {version}"))
        }
        Level::Document => with_cut(node, "policy"),
        Level::Statements => in_document(node.items().to_vec()),
        Level::Statement => in_document(vec![with_cut(node, "statement")]),
        Level::Element(key, _) => {
            in_document(vec![with_cut(object(vec![member(key, with_cut(node, key))], at), "statement")])
        }
        Level::Encoded => node.as_str().and_then(|text| decoded_policy(text, at)).unwrap_or(node),
        Level::Resource | Level::Lost(_) => node,
    };
    let documents = |node: Node| Vec::from_iter((node.value != Value::Null).then(|| unnamed(wrap(node), side)));
    let mut part = documents_part(POLICY, documents(before), documents(after));
    if let Level::Element(key @ ("Action" | "Principal"), _) = level {
        part.assumptions
            .push(format!("The line above line {line} is missing, so what follows is read as part of {key}."));
    }
    Some(part)
}

/// Each value with its key, so that order, and one value against a list of one, make no difference.
fn sorted(node: &Node) -> Vec<(&str, String)> {
    let keyed = node.members().iter().flat_map(|m| m.node.items().iter().map(|item| (&*m.key, to_json(item))));
    let mut values: Vec<_> = match &node.value {
        Value::List(items) => items.iter().map(|item| ("", to_json(item))).collect(),
        _ => keyed.collect(),
    };
    values.sort_unstable();
    values
}
