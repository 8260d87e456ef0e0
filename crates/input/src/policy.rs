//! Tells IAM policies from other values, and finds them inside strings.

use crate::value::{Member, Node, Value, reference};

use crate::fault::{Parsed, fault};
use crate::json;
use crate::tree::{as_opaque, is_named, members_of, text_at, unknown, whole_reference};

pub const STATEMENT_KEYS: [&str; 9] =
    ["Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Principal", "NotPrincipal", "Condition"];

/// JSON may be escaped again at each hop through a log or a shell.
const MAX_ESCAPES: usize = 4;

/// Strict enough to pick policies out of a plan's other JSON.
pub fn is_policy(node: &Node) -> bool {
    if matches!(text_at(node, "Version"), Some("2012-10-17" | "2008-10-17")) {
        return true;
    }
    let masks_data = |item: &Node| ["DataIdentifier", "Operation"].iter().any(|key| item.get(key).is_some());
    node.get("Statement").is_some_and(|statements| match &statements.value {
        Value::List(items) => !items.iter().any(masks_data),
        Value::Object(members) => members.iter().any(|member| STATEMENT_KEYS.contains(&&*member.key)),
        _ => as_opaque(statements).is_some() || whole_reference(statements).is_some(),
    })
}

/// One statement, outside any document.
pub fn is_statement(node: &Node) -> bool {
    node.get("Effect").is_some() && ["Action", "NotAction", ""].iter().any(|key| node.get(key).is_some())
}

/// What the name of a [`guard`] starts with.
const GUARD: &str = "only ";

/// An unknown test that stands for whatever decides that a statement exists, so that the rest of it stays readable.
pub fn guard(when: &str, at: usize) -> Node {
    unknown(&format!("{GUARD}{when}"), at)
}

pub fn is_guarded(statement: &Node) -> bool {
    let is_guard = |test: &Member| whole_reference(&test.node).is_some_and(|name| name.starts_with(GUARD));
    members_of(statement.get("Condition")).iter().any(is_guard)
}

/// Lenient, for a value that stands alone: the grammar explains what is misspelt.
pub fn is_meant_as_policy(node: &Node) -> bool {
    let has_policy_key = |node: &Node| {
        node.members().iter().any(|member| {
            is_named(&member.key, &["statement", "statements", "effect", "action", "notaction", "sid", "principal"])
                || matches!(member.node.as_str(), Some("2012-10-17" | "2008-10-17"))
                || member.node.items().first().is_some_and(|first| {
                    first.get("Effect").is_some() && member.key.get(..2).is_some_and(|s| s.eq_ignore_ascii_case("st"))
                })
        })
    };
    match &node.value {
        Value::List(items) => items.is_empty() || items.iter().any(|item| has_policy_key(item) && !is_policy(item)),
        _ => has_policy_key(node),
    }
}

/// The JSON that a string holds: plain, escaped, or percent-encoded once. `None` if it holds none.
pub fn decode(text: &str, at: usize) -> Option<Parsed<Node>> {
    decode_escaped(text, at, MAX_ESCAPES)
}

fn decode_escaped(text: &str, at: usize, escapes_left: usize) -> Option<Parsed<Node>> {
    let text = text.trim_start_matches('\u{FEFF}').trim();
    let unescape = |quoted: &str| {
        let (inner, length) = json::unquote(quoted).ok()?;
        decode_escaped(&inner, at, escapes_left.checked_sub(1).filter(|_| length == quoted.len())?)
    };
    match text.bytes().next()? {
        b'"' => unescape(text),
        b'{' | b'[' if text.trim_start_matches(['{', '[', ' ']).starts_with('\\') => unescape(&format!("\"{text}\"")),
        b'{' | b'[' => Some(json::parse_embedded(text, at)),
        b'%' => Some(decode_percents(text, at)),
        _ => None,
    }
}

/// Replies spell a space `%20`, and request bodies spell it `+`.
fn decode_percents(text: &str, at: usize) -> Parsed<Node> {
    if text.starts_with("%25") {
        return Err(fault(at, "The text is percent-encoded twice.").suggest("Decode it once, and paste the result."));
    }
    let unwrapped = text.replace(['\r', '\n'], "");
    let spaced = if unwrapped.contains("%20") { unwrapped } else { unwrapped.replace('+', " ") };
    let decoded = percent_encoding::percent_decode_str(&spaced).decode_utf8();
    json::parse_embedded(&decoded.map_err(|_| fault(at, "The percent-encoded text is not UTF-8."))?, at)
}

/// Gives each reference one form for its place: opaque where a structure or an effect belongs, and text among values.
pub fn settle_references(root: &mut Node) {
    for_each_item(root, |node| {
        if node.get("Statement").is_none() {
            return settle_statement(node);
        }
        for_each_member(node, |key, value| match key {
            "Statement" => for_each_item(value, settle_statement),
            _ => make_opaque(value),
        });
    });
}

fn settle_statement(statement: &mut Node) {
    make_opaque(statement);
    for_each_member(statement, |key, value| match key {
        "Principal" | "NotPrincipal" => settle_values_in(value),
        "Condition" => {
            make_opaque(value);
            for_each_member(value, |_, tests| settle_values_in(tests));
        }
        "Effect" | "" => make_opaque(value),
        _ => make_text(value),
    });
}

fn settle_values_in(object: &mut Node) {
    make_opaque(object);
    for_each_member(object, |key, values| if key.is_empty() { make_opaque(values) } else { make_text(values) });
}

fn make_opaque(node: &mut Node) {
    if let Some(name) = whole_reference(node) {
        *node = unknown(name, node.at);
    }
}

fn make_text(node: &mut Node) {
    if let Some(name) = as_opaque(node).and(whole_reference(node)) {
        node.value = Value::Text(reference(name).into());
    }
}

fn for_each_item(node: &mut Node, mut visit: impl FnMut(&mut Node)) {
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(visit),
        _ => visit(node),
    }
}

fn for_each_member(node: &mut Node, mut visit: impl FnMut(&str, &mut Node)) {
    if let Value::Object(members) = &mut node.value {
        members.iter_mut().for_each(|member| visit(&member.key, &mut member.node));
    }
}

/// Names the JSON that AWS also calls a policy.
pub fn other_kind_of_policy(node: &Node) -> Option<&'static str> {
    if text_at(node, "Version") == Some("2021-06-01") {
        return Some("a data protection policy");
    }
    node.members().iter().find_map(|member| match &*member.key {
        "tags" => Some("a tag policy"),
        "plans" => Some("a backup policy"),
        "rules" | "Rules" | "lifecyclePolicyText" => Some("a lifecycle policy"),
        "services" => Some("an AI services opt-out policy"),
        "deadLetterTargetArn" => Some("a redrive policy"),
        _ => None,
    })
}
