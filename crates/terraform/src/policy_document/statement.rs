//! One `statement` block as JSON.

use policy_diff_source::{Guard, Member, Node, Shape, Unknown, Value};
use rustc_hash::FxHashMap;

use super::guarded;

/// A block with more forms than this keeps its choices, as unknown values.
const MOST_VARIANTS: usize = 32;

/// A valid statement has at most one of each pair.
const OPPOSITES: [[&str; 2]; 3] =
    [["actions", "not_actions"], ["resources", "not_resources"], ["principals", "not_principals"]];

/// The statements that a block may give, each with its guard.
pub fn all_of_block(block: &Node) -> Vec<Node> {
    let mut found = Vec::new();
    for (guard, block) in block.possible_items(&Guard::always()) {
        let block = &without_needless_choices(block);
        let variants =
            block.variants(&guard, MOST_VARIANTS, &shaping_choice).unwrap_or_else(|| vec![(guard, block.clone())]);
        found.extend(variants.into_iter().map(|(guard, block)| guarded(of_block(&block), &guard)));
    }
    found
}

/// For a block that passes on a caller's statements, even the actions are unknown. Splitting it on the caller's
/// principals and conditions would add nothing, so each of those becomes any number of blocks.
fn without_needless_choices(block: &Node) -> Node {
    if !OPPOSITES[0].iter().all(|key| block.get(key).is_some_and(|own| own.as_unknown().is_some())) {
        return block.clone();
    }
    let any_number = |item: &Node| match item.as_choice() {
        Some((_, blocks, none)) if blocks.as_unknown().is_some() && none.is_null() => {
            Unknown::call("blocks", [item.clone()], Shape::Items).labelled(&blocks.label()).at(item.span)
        }
        _ => item.clone(),
    };
    let member = |Member { key, node }: &Member| Member {
        key: key.clone(),
        node: if node.is_list() { Node::list(node.items().iter().map(any_number), node.span) } else { node.clone() },
    };
    Node::object(block.members().iter().map(member), block.span)
}

/// A choice that decides which elements the statement has. The provider leaves out an empty one.
fn shaping_choice(block: &Node) -> Option<Guard> {
    block.members().iter().filter(|member| member.name() != "sid").find_map(|member| {
        let has_blocks = matches!(member.name(), "principals" | "not_principals" | "condition");
        let may_be_unset = || member.node.alternatives(&Guard::always()).iter().any(|(_, own)| own.is_unset());
        let candidates = if has_blocks { member.node.items() } else { std::slice::from_ref(&member.node) };
        let mut choices = candidates.iter().filter(|own| optional_test(own, candidates).is_none());
        let (guard, ..) = choices.find_map(Node::as_choice)?;
        (has_blocks || may_be_unset()).then(|| guard.clone())
    })
}

/// A `condition` block that may be missing, and that the provider joins with no other. It need not be split on, which
/// keeps many such blocks from multiplying the statement's forms.
fn optional_test<'a>(block: &'a Node, all: &[Node]) -> Option<(&'a Guard, &'a Node)> {
    let (guard, test, _) = block.as_choice().filter(|(.., no)| no.is_null())?;
    let (operator, key) = (test.text_at("test")?, test.get("variable")?);
    let may_be_joined = |other: &Node| {
        let other = other.as_choice().map_or(other, |(_, yes, _)| yes);
        other.text_at("test").is_none_or(|own| own == operator) && other.get("variable").is_none_or(|own| own == key)
    };
    (all.iter().filter(|other| may_be_joined(other)).count() == 1).then_some((guard, test))
}

/// A block that passes a caller's values on sets both of a pair, and one turns out empty. If neither is known to be
/// filled, they stand as members that the input does not show.
fn without_opposites(block: &Node) -> Node {
    let mut block = block.clone();
    for pair in OPPOSITES {
        let [Some(one), Some(other)] = pair.map(|key| block.get(key).filter(|own| !own.is_unset()).cloned()) else {
            continue;
        };
        let may_be_empty = |value: &Node| {
            let is_items = |item: &Node| item.as_unknown().is_some_and(|own| own.shape() == Shape::Items);
            value.as_unknown().is_some() || value.items().iter().all(is_items)
        };
        let dropped = [may_be_empty(&one), may_be_empty(&other)];
        let kept = block
            .retaining(|member| !pair.iter().zip(dropped).any(|(key, is_dropped)| is_dropped && *key == member.name()));
        let either = (dropped == [true; 2]).then(|| {
            let label = format!("{} = {}, or {} = {}", pair[0], one.label(), pair[1], other.label());
            Member::rest(&Unknown::call(pair[0], [one.clone(), other], Shape::Items).labelled(&label), one.span)
        });
        block = Node::object(kept.members().iter().cloned().chain(either), block.span);
    }
    block
}

fn of_block(block: &Node) -> Node {
    if !block.is_object() {
        return block.clone();
    }
    let mut members = Vec::new();
    if block.get("effect").map_or(block.rest().is_none(), Node::is_unset) {
        members.push(Member::new("Effect", Node::text("Allow", block.span)));
    }
    for attribute in without_opposites(block).members().iter().filter(|attribute| !attribute.node.is_unset()) {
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
            // An unknown argument is kept, so that the grammar refuses it at its span.
            _ => {
                members.push(attribute.clone());
                continue;
            }
        };
        members.push(Member { key: Node::text(key, attribute.key.span), node });
    }
    // AWS takes no statement without an action, so it grants and denies nothing.
    if !members.iter().any(|member| member.as_rest().is_some() || member.name().ends_with("Action")) {
        members.push(Member::new("Action", Node::list([], block.span)));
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
    let optional = |block: &Node| {
        let (guard, test) = optional_test(block, blocks.items())?;
        Some(Unknown::choice(guard, conditions(test), Node::null(block.span), Shape::Items).at(block.span))
    };
    let blocks =
        &Node::list(blocks.items().iter().map(|block| optional(block).unwrap_or_else(|| block.clone())), blocks.span);
    let (known, mut members) = known_blocks(blocks, &["test", "variable"]);
    for (test, blocks) in grouped(&known, "test") {
        let keys = grouped(&blocks, "variable").into_iter().map(|(key, blocks)| joined(key, &blocks, "values"));
        members.push(Member { key: test.clone(), node: Node::object(keys, blocks[0].span) });
    }
    Node::object(members, blocks.span)
}
