//! One `statement` block as JSON.

use policy_diff_source::{Member, Node, Shape, Unknown, Value};
use rustc_hash::FxHashMap;

pub fn of_block(block: &Node) -> Node {
    if !block.is_object() {
        return block.clone();
    }
    let mut members = Vec::new();
    if block.get("effect").map_or(block.rest().is_none(), Node::is_unset) {
        members.push(Member::new("Effect", Node::text("Allow", block.span)));
    }
    for attribute in block.members().iter().filter(|attribute| !attribute.node.is_unset()) {
        let value = &attribute.node;
        let (key, node) = match attribute.name() {
            "sid" => ("Sid", as_text(value)),
            "effect" => ("Effect", value.clone()),
            "actions" => ("Action", Node::list(items(value), value.span)),
            "not_actions" => ("NotAction", Node::list(items(value), value.span)),
            "resources" => ("Resource", Node::list(with_variables(Some(value)), value.span)),
            "not_resources" => ("NotResource", Node::list(with_variables(Some(value)), value.span)),
            "principals" => ("Principal", principals(value)),
            "not_principals" => ("NotPrincipal", principals(value)),
            "condition" => ("Condition", conditions(value)),
            // The grammar refuses it, with its place.
            _ => {
                members.push(attribute.clone());
                continue;
            }
        };
        members.push(Member { key: Node::text(key, attribute.key.span), node });
    }
    tiny_sort::stable::sort_by_key(&mut members, |member| member.name() != "Sid");
    Node::object(members, block.span)
}

fn as_text(value: &Node) -> Node {
    value.as_scalar().map_or_else(|| value.clone(), |text| Node::text(text, value.span))
}

fn items(list: &Node) -> Vec<Node> {
    match list.as_unknown() {
        Some(unknown) => vec![unknown.with_shape(Shape::Items).at(list.span)],
        None => list.items().iter().map(as_text).collect(),
    }
}

/// The provider writes `&{…}` as `${…}`.
fn with_variables(list: Option<&Node>) -> Vec<Node> {
    list.into_iter().flat_map(items).map(|item| item.map_text(|text| text.replace("&{", "${"))).collect()
}

/// The blocks by the value of one argument, in the order first seen.
fn grouped<'a>(blocks: &[&'a Node], argument: &str) -> Vec<(&'a Node, Vec<&'a Node>)> {
    let (mut groups, mut places) = (Vec::<(_, Vec<_>)>::new(), FxHashMap::default());
    for (key, block) in blocks.iter().filter_map(|block| Some((block.get(argument)?, *block))) {
        let place = *places.entry(key).or_insert(groups.len());
        match groups.get_mut(place) {
            Some((_, group)) => group.push(block),
            None => groups.push((key, vec![block])),
        }
    }
    groups
}

fn joined(key: &Node, blocks: &[&Node], argument: &str) -> Member {
    let span = blocks.first().and_then(|block| block.get(argument)).map_or(key.span, |values| values.span);
    let values = blocks.iter().flat_map(|block| with_variables(block.get(argument).or(block.rest())));
    Member { key: key.clone(), node: Node::list(values, span) }
}

/// The blocks whose `keys` are all text, and the others as members that the input does not show.
fn known_blocks<'a>(blocks: &'a Node, keys: &[&str]) -> (Vec<&'a Node>, Vec<Member>) {
    let is_text = |value: &Node| matches!(value.value, Value::Text(_) | Value::Interpolated(_)) && !value.is_unset();
    let (known, others): (Vec<_>, Vec<_>) =
        blocks.items().iter().partition(|block| keys.iter().all(|key| block.get(key).is_some_and(is_text)));
    let rest = |block: &Node| match block.as_unknown() {
        Some(unknown) => Member::rest(unknown, block.span),
        None => {
            Member::rest(&Unknown::call("block", [block.clone()], Shape::Items).labelled(&block.label()), block.span)
        }
    };
    (known, others.into_iter().map(rest).collect())
}

fn principals(blocks: &Node) -> Node {
    let (known, mut members) = known_blocks(blocks, &["type"]);
    members.extend(grouped(&known, "type").into_iter().map(|(kind, blocks)| joined(kind, &blocks, "identifiers")));
    let is_star = |node: &Node| node.as_str() == Some("*");
    match &members[..] {
        [only] if is_star(&only.key) && !only.node.is_unset() && only.node.items().iter().all(is_star) => {
            Node::text("*", only.node.span)
        }
        _ => Node::object(members, blocks.span),
    }
}

/// Two blocks with one test and one variable read as "and", but the provider makes them one list, which is "or".
fn conditions(blocks: &Node) -> Node {
    let (known, mut members) = known_blocks(blocks, &["test", "variable"]);
    for (test, blocks) in grouped(&known, "test") {
        let keys = grouped(&blocks, "variable").into_iter().map(|(key, blocks)| joined(key, &blocks, "values"));
        members.push(Member { key: test.clone(), node: Node::object(keys, blocks[0].span) });
    }
    Node::object(members, blocks.span)
}
