//! A source or override document after the provider has parsed and rewritten it. The provider takes keys in any case,
//! and silently drops what its model has no place for.

use policy_diff_inventory::policy::STATEMENT_KEYS;
use policy_diff_source::{Guard, Member, Node, Shape, Unknown, Value};
use rustc_hash::FxHashSet;

use super::guarded;
use crate::strict_json::decode;

pub struct Reread {
    pub version: Option<Node>,
    pub id: Option<Node>,
    pub statements: Vec<Node>,
}

impl Reread {
    pub fn of(document: &Node, guard: &Guard) -> Self {
        let root = decode(document).unwrap_or_else(|| document.clone());
        let Some(root) = with_keys(&root, &["Version", "Id", "Statement"]) else {
            let unknown = match document.as_unknown() {
                Some(withheld) if !withheld.is_expression() => withheld.with_shape(Shape::Items).at(document.span),
                _ => unknown_statements(document),
            };
            let list = document
                .as_unknown()
                .filter(|own| own.is_expression() && matches!(own.shape(), Shape::Items | Shape::List));
            let guard = list.map_or_else(|| guard.clone(), |list| guard.and(&Guard::has_items(list, document.span)));
            return Self { version: Some(document.clone()), id: None, statements: vec![guarded(unknown, &guard)] };
        };
        let possible = root.items_at("Statement").iter().flat_map(|own| own.possible_items(guard));
        let statements =
            possible.map(|(guard, own)| guarded(statement(own).unwrap_or_else(|| unknown_statements(own)), &guard));
        let set = |key| root.get(key).filter(|value| !value.is_unset()).cloned();
        Self { version: set("Version"), id: set("Id"), statements: statements.collect() }
    }
}

fn unknown_statements(of: &Node) -> Node {
    Unknown::call("statements", [of.clone()], Shape::Items).labelled(&of.label()).at(of.span)
}

/// The members that have one of these keys, spelt as here. `None` unless that can be told.
fn with_keys(object: &Node, keys: &[&str]) -> Option<Node> {
    let (mut members, mut seen) = (Vec::new(), FxHashSet::default());
    for member in object.members() {
        // Some letters outside ASCII fold to one inside it.
        let name = member.key.as_str().filter(|name| name.is_ascii())?;
        let Some(key) = keys.iter().find(|key| key.eq_ignore_ascii_case(name)) else { continue };
        seen.insert(key).then_some(())?;
        if !member.node.is_null() {
            members.push(Member { key: Node::text(*key, member.key.span), node: member.node.clone() });
        }
    }
    object.is_object().then(|| Node::object(members, object.span))
}

fn statement(written: &Node) -> Option<Node> {
    let mut members = Vec::new();
    for member in with_keys(written, &STATEMENT_KEYS)?.members() {
        let value = &member.node;
        let node = match (member.name(), &value.value) {
            ("Sid" | "Effect", Value::Bool(_) | Value::Number(_) | Value::List(_) | Value::Object(_)) => return None,
            // The provider reads any string here as `*`.
            ("Principal" | "NotPrincipal", Value::Text(_) | Value::Interpolated(_)) => Node::text("*", value.span),
            ("Principal" | "NotPrincipal", Value::Object(kinds)) => {
                kinds.iter().all(|kind| kind.node.items().iter().all(may_be_text)).then_some(())?;
                let is_everyone = kinds.len() == 1 && value.items_at("*") == [Node::text("*", value.span)];
                if is_everyone { Node::text("*", value.span) } else { value.clone() }
            }
            ("Condition", Value::Object(_)) => conditions(value)?,
            ("Principal" | "NotPrincipal" | "Condition", Value::Unknown(_)) => {
                as_reread(value, Shape::Any).at(value.span)
            }
            ("Principal" | "NotPrincipal" | "Condition", _) => return None,
            _ => value.clone(),
        };
        let is_left_out = node.is_unset() && !member.name().ends_with("Action") && !member.name().ends_with("Resource");
        members.extend((!is_left_out).then(|| Member { key: member.key.clone(), node }));
    }
    Some(Node::object(members, written.span))
}

fn may_be_text(value: &Node) -> bool {
    matches!(value.value, Value::Text(_) | Value::Interpolated(_) | Value::Unknown(_))
}

fn as_reread(value: &Node, shape: Shape) -> Unknown {
    Unknown::call("merged", [value.clone()], shape)
}

fn conditions(tests: &Node) -> Option<Node> {
    let mut members = Vec::new();
    for test in tests.members() {
        if test.as_rest().is_some() {
            members.push(test.clone());
            continue;
        }
        let unsure = |node: Node| {
            let alone = Node::object([Member { key: test.key.clone(), node }], test.node.span);
            Member::rest(&as_reread(&alone, Shape::Items), test.node.span)
        };
        match &test.node.value {
            Value::Unknown(_) => members.push(unsure(test.node.clone())),
            Value::Object(_) | Value::Null => {}
            _ => return None,
        }
        let mut kept = Vec::new();
        for key in test.node.members() {
            match &key.node.value {
                Value::Number(_) | Value::Null | Value::Object(_) => {}
                Value::List(items) if !items.iter().all(may_be_text) => return None,
                Value::Bool(truth) => {
                    kept.push(Member { key: key.key.clone(), node: Node::text(truth.to_string(), key.node.span) })
                }
                // The unknown may be a number, which the provider drops.
                Value::Unknown(unknown) if unknown.shape() != Shape::List => {
                    members.push(unsure(Node::object([key.clone()], key.node.span)));
                }
                _ => kept.push(key.clone()),
            }
        }
        members.extend(
            (!kept.is_empty()).then(|| Member { key: test.key.clone(), node: Node::object(kept, test.node.span) }),
        );
    }
    Some(Node::object(members, tests.span))
}
