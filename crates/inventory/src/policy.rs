//! Tells IAM policies from other values.

use policy_diff_source::names::is_named;
use policy_diff_source::{Node, Value};

use crate::types::is_label;

pub const STATEMENT_KEYS: [&str; 9] =
    ["Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Principal", "NotPrincipal", "Condition"];

/// Strict enough to pick policies out of a plan's other JSON.
pub fn is_policy(node: &Node) -> bool {
    if matches!(node.text_at("Version"), Some("2012-10-17" | "2008-10-17")) {
        return true;
    }
    let masks_data = |item: &Node| item.has("DataIdentifier") || item.has("Operation");
    node.get("Statement").is_some_and(|statements| match &statements.value {
        Value::List(items) => !items.iter().any(masks_data),
        Value::Object(members) => members.iter().any(|member| STATEMENT_KEYS.contains(&member.name())),
        _ => statements.as_unknown().is_some(),
    })
}

/// One statement, outside any document.
pub fn is_statement(node: &Node) -> bool {
    node.has("Effect") && (node.has("Action") || node.has("NotAction") || node.rest().is_some())
}

/// The statement element that an object with these keys must be.
pub fn element_of_keys(keys: &[&str]) -> Option<&'static str> {
    const OPERATORS: [&str; 10] =
        ["String", "Arn", "Numeric", "Date", "Bool", "Binary", "IpAddress", "NotIpAddress", "Null", "ForA"];
    match keys {
        [] => None,
        _ if keys.iter().all(|key| matches!(*key, "AWS" | "Service" | "Federated" | "CanonicalUser")) => {
            Some("Principal")
        }
        _ => keys.iter().all(|key| OPERATORS.iter().any(|start| key.starts_with(start))).then_some("Condition"),
    }
}

pub fn is_action(text: &str) -> bool {
    text.split_once(':').is_some_and(|(service, name)| {
        service.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
            && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'*')
            && name.starts_with(|c: char| c.is_ascii_uppercase() || c == '*')
    })
}

/// A document's statements, or those that stand alone.
pub fn statements(root: &Node) -> &[Node] {
    root.get("Statement").unwrap_or(root).set_items()
}

pub fn names_principals(root: &Node) -> bool {
    statements(root).iter().any(|statement| statement.has("Principal") || statement.has("NotPrincipal"))
}

/// A lenient test, for a value that stands alone. The grammar then explains what is misspelt.
pub fn is_meant_as_policy(node: &Node) -> bool {
    let has_policy_key = |node: &Node| {
        node.members().iter().any(|member| {
            is_named(member.name(), &["statement", "statements", "effect", "action", "notaction", "sid", "principal"])
                || matches!(member.node.as_str(), Some("2012-10-17" | "2008-10-17"))
                || member.node.items().first().is_some_and(|first| {
                    first.has("Effect") && member.name().get(..2).is_some_and(|s| s.eq_ignore_ascii_case("st"))
                })
        })
    };
    match &node.value {
        Value::List(items) => items.is_empty() || items.iter().any(|item| has_policy_key(item) && !is_policy(item)),
        _ => has_policy_key(node),
    }
}

/// Names the JSON that AWS also calls a policy.
pub fn other_kind_of_policy(node: &Node) -> Option<&'static str> {
    if node.text_at("Version") == Some("2021-06-01") {
        return Some("a data protection policy");
    }
    node.members().iter().find_map(|member| match member.name() {
        "tags" if node.members().len() == 1 => Some("a tag policy"),
        "plans" => Some("a backup policy"),
        "rules" | "Rules" | "lifecyclePolicyText" => Some("a lifecycle policy"),
        "services" => Some("an AI services opt-out policy"),
        "deadLetterTargetArn" => Some("a redrive policy"),
        _ => None,
    })
}

/// Whether some list has an item that neither holds nor names a policy. Such an item may still bear on access.
pub fn lists_other_things(node: &Node) -> bool {
    let is_about_policy = |item: &Node| {
        item.any(&mut |part| is_policy(part) || is_statement(part) || is_policy_arn(part) || part.mentions("Statement"))
    };
    match &node.value {
        _ if is_policy(node) || is_statement(node) => false,
        Value::List(items) => items.iter().any(|item| !is_about_policy(item) || lists_other_things(item)),
        _ => node.members().iter().any(|member| !is_label(member.name()) && lists_other_things(&member.node)),
    }
}

/// Text that is the ARN of a managed policy.
pub fn is_policy_arn(node: &Node) -> bool {
    node.mentions(":iam::") && node.mentions(":policy/")
}
