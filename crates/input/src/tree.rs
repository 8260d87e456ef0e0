//! Small tools for building and searching value trees.

use crate::value::{
    Member, Node, Opaque, OpaqueKind, REFERENCE_END, REFERENCE_START, Text, Value, display, has_reference, reference,
};
use rustc_hash::FxHashMap;

pub fn text(text: impl Into<Text>, at: usize) -> Node {
    Node::new(Value::Text(text.into()), at)
}

pub fn list(items: Vec<Node>, at: usize) -> Node {
    Node::new(Value::List(items), at)
}

pub fn object(members: Vec<Member>, at: usize) -> Node {
    Node::new(Value::Object(members), at)
}

pub fn member(key: impl Into<Text>, node: Node) -> Member {
    Member { key: key.into(), key_at: node.at, node }
}

pub fn opaque(kind: OpaqueKind, name: impl Into<Text>, at: usize) -> Node {
    Node::new(Value::Opaque(Opaque { kind, name: name.into() }), at)
}

/// The value of an expression. Its name holds nothing that JSON escapes, so it can be put inside JSON text.
pub fn unknown(name: &str, at: usize) -> Node {
    let plain = |c| match c {
        '"' => '\'',
        '\\' => '∖',
        '\n' => '↵',
        other => other,
    };
    opaque(OpaqueKind::Reference, display(name).chars().map(plain).collect::<String>(), at)
}

/// An unknown that is known to be a list.
pub fn unknown_list(name: &str, at: usize) -> Node {
    list(vec![unknown(name, at)], at)
}

pub fn as_opaque(node: &Node) -> Option<&Opaque> {
    match &node.value {
        Value::Opaque(opaque) => Some(opaque),
        _ => None,
    }
}

/// The name of a value that is one reference and nothing else: bare, as text, or as all of a list.
pub fn whole_reference(node: &Node) -> Option<&str> {
    match &node.value {
        Value::Opaque(Opaque { kind: OpaqueKind::Reference, name }) => Some(name),
        Value::Text(text) => {
            text.strip_prefix(REFERENCE_START)?.strip_suffix(REFERENCE_END).filter(|name| !name.contains(REFERENCE_END))
        }
        Value::List(items) if items.len() == 1 && as_opaque(&items[0]).is_some() => whole_reference(&items[0]),
        _ => None,
    }
}

/// A value as a piece of a longer string. What is not a scalar becomes a reference.
pub fn as_piece(node: &Node) -> Text {
    match &node.value {
        Value::Text(text) | Value::Number(text) => text.clone(),
        Value::Bool(value) => if *value { "true" } else { "false" }.into(),
        Value::Opaque(opaque) => reference(&opaque.name).into(),
        _ => as_piece(&unknown(&describe(node), node.at)),
    }
}

/// Null, or empty text, list or object.
pub fn is_unset(node: &Node) -> bool {
    match &node.value {
        Value::Null => true,
        Value::Text(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        _ => false,
    }
}

/// No part of it is unknown.
pub fn is_known(node: &Node) -> bool {
    match &node.value {
        Value::Opaque(_) => false,
        Value::Text(text) => !has_reference(text),
        Value::List(items) => items.iter().all(is_known),
        Value::Object(members) => members.iter().all(|member| !has_reference(&member.key) && is_known(&member.node)),
        _ => true,
    }
}

pub fn is_true(node: &Node) -> bool {
    node.value == Value::Bool(true) || node.as_str().is_some_and(|text| text.eq_ignore_ascii_case("true"))
}

/// The items of a value that may be unset.
pub fn items_of(node: Option<&Node>) -> &[Node] {
    node.filter(|node| !is_unset(node)).map_or(&[], Node::items)
}

pub fn members_of(node: Option<&Node>) -> &[Member] {
    node.map_or(&[], Node::members)
}

pub fn at_path<'a>(node: &'a Node, path: &[&str]) -> Option<&'a Node> {
    path.iter().try_fold(node, |node, key| node.get(key))
}

pub fn text_at<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.get(key)?.as_str()
}

/// Moves a member's value out, and leaves null.
pub fn take(node: &mut Node, key: &str) -> Option<Node> {
    let Value::Object(members) = &mut node.value else { return None };
    let node = &mut members.iter_mut().find(|member| &*member.key == key)?.node;
    Some(Node::new(std::mem::replace(&mut node.value, Value::Null), node.at))
}

/// The object with this value, last, in place of any that it had under the key.
pub fn with_member(mut node: Node, key: &str, value: Node) -> Node {
    if let Value::Object(members) = &mut node.value {
        members.retain(|member| &*member.key != key);
        members.push(member(key, value));
    }
    node
}

pub fn into_items(node: Option<Node>) -> Vec<Node> {
    match node.map(|node| node.value) {
        Some(Value::List(items)) => items,
        _ => Vec::new(),
    }
}

/// One spelling for `policy_document`, `PolicyDocument` and `policyDocument`.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | ':')).map(|c| c.to_ascii_lowercase()).collect()
}

pub fn is_named(key: &str, folded_names: &[&str]) -> bool {
    let letters = || key.bytes().filter(|&b| b != b'_').map(|b| b.to_ascii_lowercase());
    folded_names.iter().any(|name| letters().eq(name.bytes()))
}

/// The first member that is set and has one of these [`folded`] names.
pub fn find<'a>(node: &'a Node, folded_names: &[&str]) -> Option<&'a Member> {
    let named = |name| node.members().iter().find(|member| is_named(&member.key, &[name]) && !is_unset(&member.node));
    folded_names.iter().copied().find_map(named)
}

/// What stands for the members that the input does not show.
pub fn hidden_members(node: &Node) -> Option<&Node> {
    node.members().iter().rfind(|member| member.key.is_empty()).map(|member| &member.node)
}

/// Visits every piece of text that is not a key.
pub fn for_each_text<'a>(node: &'a Node, visit: &mut dyn FnMut(&'a Text)) {
    match &node.value {
        Value::Text(text) | Value::Number(text) | Value::Opaque(Opaque { name: text, .. }) => visit(text),
        Value::List(items) => items.iter().for_each(|item| for_each_text(item, visit)),
        Value::Object(members) => members.iter().for_each(|member| for_each_text(&member.node, visit)),
        Value::Null | Value::Bool(_) => {}
    }
}

/// JSON with sorted keys and bare references, which the JSON reader reads back.
pub fn to_json(node: &Node) -> String {
    let mut out = String::new();
    write_json(node, &mut out);
    out
}

/// A value as part of an unknown's name.
pub fn describe(node: &Node) -> String {
    whole_reference(node).map_or_else(|| to_json(node), str::to_owned)
}

fn write_json(node: &Node, out: &mut String) {
    match &node.value {
        Value::Null => out.push_str("null"),
        Value::Text(text) => write_string(text, out),
        Value::Bool(_) | Value::Number(_) | Value::Opaque(_) => out.push_str(&as_piece(node)),
        Value::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_json(item, out);
            }
            out.push(']');
        }
        Value::Object(members) => {
            let mut sorted: Vec<_> = members.iter().collect();
            sorted.sort_unstable_by_key(|member| &member.key);
            out.push('{');
            for (index, member) in sorted.into_iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                write_string(&member.key, out);
                out.push(':');
                write_json(&member.node, out);
            }
            out.push('}');
        }
    }
}

fn write_string(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            _ => out.push(character),
        }
    }
    out.push('"');
}

/// What a copy of a value costs.
pub struct Size {
    pub values: usize,
    pub depth: usize,
}

impl Size {
    pub const BYTES_PER_VALUE: usize = 64;

    pub fn of(node: &Node) -> Self {
        let mut size = Self { values: 1, depth: 0 };
        let mut add = |child: &Node, key: &str| {
            let child = Self::of(child);
            size.values += child.values + key.len() / Self::BYTES_PER_VALUE;
            size.depth = size.depth.max(child.depth + 1);
        };
        match &node.value {
            Value::List(items) => items.iter().for_each(|item| add(item, "")),
            Value::Object(members) => members.iter().for_each(|member| add(&member.node, &member.key)),
            _ => for_each_text(node, &mut |text| size.values += text.len() / Self::BYTES_PER_VALUE),
        }
        size
    }
}

/// For many look-ups in an object of any size.
pub fn by_key(node: &Node) -> FxHashMap<&str, &Node> {
    node.members().iter().map(|member| (&*member.key, &member.node)).collect()
}

/// For a tree that was read from inside a string.
pub fn place_at(node: &mut Node, at: usize) {
    node.at = at;
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| place_at(item, at)),
        Value::Object(members) => members.iter_mut().for_each(|member| {
            member.key_at = at;
            place_at(&mut member.node, at);
        }),
        _ => {}
    }
}
