//! The functions of Terraform that policies are commonly built with.

use crate::value::{Member, Node, Text, Value, has_reference};
use rustc_hash::{FxHashMap, FxHashSet};

use super::eval::{as_item, select};
use crate::fault::Parsed;
use crate::json::parse_embedded;
use crate::limits::Budget;
use crate::tree::{as_opaque, as_piece, describe, is_known, is_unset, list, object, text, unknown, whole_reference};

pub fn gives_list(name: &str) -> bool {
    let names = "chunklist coalescelist compact concat distinct flatten formatlist keys range reverse setintersection \
                 setproduct setsubtract setunion slice sort split tolist toset values";
    names.split(' ').any(|known| known == name)
}

/// The items of a list whose length is known.
pub fn closed_list(node: &Node) -> Option<&[Node]> {
    match &node.value {
        Value::List(items) if items.iter().all(|item| as_opaque(item).is_none()) => Some(items),
        _ => None,
    }
}

/// The members of an object whose keys are known, in Terraform's order.
pub fn closed_object(node: &Node) -> Option<Vec<&Member>> {
    let Value::Object(members) = &node.value else { return None };
    let mut sorted: Vec<_> = members.iter().collect();
    sorted.sort_unstable_by_key(|member| &member.key);
    members.iter().all(|member| !has_reference(&member.key)).then_some(sorted)
}

/// `None` when the function is not one of these, or its arguments are not known well enough.
pub fn call(name: &str, arguments: &[Node], at: usize, budget: &mut Budget) -> Parsed<Option<Node>> {
    // These can make far more than they are given, so they pay first.
    let length = |node: &Node| describe(node).len();
    match (name, arguments) {
        ("join", [separator, items]) => budget.spend_text(length(separator).saturating_mul(items.items().len()), at)?,
        ("replace", [whole, old, new]) => {
            budget.spend_text((length(whole) / length(old)).saturating_mul(length(new)), at)?
        }
        ("formatlist", _) => {
            let rows = arguments.iter().map(|argument| argument.items().len()).max().unwrap_or(0);
            let scalars = arguments.iter().filter(|argument| closed_list(argument).is_none());
            budget.spend_text(scalars.map(length).sum::<usize>().saturating_mul(rows), at)?;
        }
        _ => {}
    }
    Ok(on_text(name, arguments, at).or_else(|| on_lists(name, arguments, at)).or_else(|| on_any(name, arguments, at)))
}

fn plain(node: &Node) -> Option<Text> {
    matches!(node.value, Value::Text(_) | Value::Number(_) | Value::Bool(_))
        .then(|| as_piece(node))
        .filter(|t| !has_reference(t))
}

fn on_text(name: &str, arguments: &[Node], at: usize) -> Option<Node> {
    let result = match (name, arguments) {
        ("upper", [value]) => plain(value)?.to_uppercase(),
        ("lower", [value]) => plain(value)?.to_lowercase(),
        ("title", [value]) => {
            let value = plain(value).filter(|value| value.is_ascii())?;
            let capital = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
            value.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_').map(capital).collect()
        }
        ("trimspace", [value]) => value.as_str()?.trim().to_owned(),
        ("chomp", [value]) => value.as_str()?.trim_end_matches(['\r', '\n']).to_owned(),
        ("trimprefix", [value, part]) => {
            plain(value).and_then(|v| Some(v.strip_prefix(&*plain(part)?).unwrap_or(&v).to_owned()))?
        }
        ("trimsuffix", [value, part]) => {
            plain(value).and_then(|v| Some(v.strip_suffix(&*plain(part)?).unwrap_or(&v).to_owned()))?
        }
        ("replace", [value, old, new]) => {
            let old = plain(old).filter(|old| !(old.len() > 1 && old.starts_with('/') && old.ends_with('/')))?;
            plain(value)?.replace(&*old, &as_piece(new))
        }
        ("tostring", [value]) if value.value != Value::Null => as_piece(value).to_string(),
        ("join", [separator, items]) => {
            closed_list(items)?.iter().map(as_piece).collect::<Vec<_>>().join(&*as_piece(separator))
        }
        ("format", [pattern, values @ ..]) => format(&plain(pattern)?, values.iter())?,
        _ => return None,
    };
    Some(text(result, at))
}

fn format<'a>(pattern: &str, mut values: impl Iterator<Item = &'a Node>) -> Option<String> {
    let (mut out, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        match (character, (character == '%').then(|| characters.next())) {
            (_, None | Some(Some('%'))) => out.push(character),
            (_, Some(Some('s' | 'd' | 'v'))) => out.push_str(&as_piece(values.next()?)),
            _ => return None,
        }
    }
    values.next().is_none().then_some(out)
}

fn on_lists(name: &str, arguments: &[Node], at: usize) -> Option<Node> {
    let known_list = |node| closed_list(node).filter(|_| is_known(node));
    let items = match (name, arguments) {
        ("concat", _) | ("tolist", [_]) => arguments.iter().map(spliced).collect::<Option<Vec<_>>>()?.concat(),
        ("flatten", [nested]) => {
            let mut items = Vec::new();
            flatten(&list(spliced(nested)?, at), &mut items);
            items
        }
        ("distinct", [items]) => distinct(known_list(items)?),
        ("toset" | "setunion", _) => {
            sorted(distinct(&arguments.iter().map(closed_list).collect::<Option<Vec<_>>>()?.concat()))
        }
        ("sort", [items]) => sorted(known_list(items)?.to_vec()),
        ("compact", [items]) => {
            let items = closed_list(items).filter(|items| items.iter().all(|item| whole_reference(item).is_none()))?;
            items.iter().filter(|item| !is_unset(item)).cloned().collect()
        }
        ("split", [separator, value]) => {
            let separator = plain(separator).filter(|separator| !separator.is_empty())?;
            plain(value)?.split(&*separator).map(|piece| text(piece, at)).collect()
        }
        ("keys", [map]) => closed_object(map)?.iter().map(|member| text(member.key.clone(), at)).collect(),
        ("values", [map]) => closed_object(map)?.iter().map(|member| as_item(member.node.clone())).collect(),
        ("formatlist", [pattern, columns @ ..]) => {
            let rows = columns.iter().find_map(closed_list)?.len();
            let fits = |column: &Node| {
                closed_list(column).map_or(whole_reference(column).is_none(), |items| items.len() == rows)
            };
            let pattern = plain(pattern).filter(|_| columns.iter().all(fits))?;
            let row = |row| format(&pattern, columns.iter().map(|c| closed_list(c).map_or(c, |items| &items[row])));
            (0..rows).map(|index| Some(text(row(index)?, at))).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(list(items, at))
}

fn on_any(name: &str, arguments: &[Node], at: usize) -> Option<Node> {
    match (name, arguments) {
        ("nonsensitive" | "tomap", [value]) => Some(value.clone()),
        ("jsondecode", [encoded]) => parse_embedded(encoded.as_str()?, at).ok(),
        ("length", [value]) => {
            let length = closed_list(value).map(<[Node]>::len).or_else(|| Some(closed_object(value)?.len()))?;
            Some(Node::new(Value::Number(length.to_string().into()), at))
        }
        ("contains", [items, value]) if is_known(items) && is_known(value) => {
            Some(Node::new(Value::Bool(closed_list(items)?.contains(value)), at))
        }
        ("element", [items, index]) => select(items, index).cloned(),
        ("lookup", [map, key, default @ ..]) => {
            closed_object(map)?;
            map.get(&plain(key)?).or(default.first()).cloned()
        }
        ("try", [first, ..]) if is_known(first) => Some(first.clone()),
        ("coalesce", _) => {
            arguments.iter().find(|value| !is_unset(value)).filter(|value| plain(value).is_some()).cloned()
        }
        ("merge", _) => {
            let (mut members, mut places) = (Vec::<Member>::new(), FxHashMap::default());
            for map in arguments.iter().filter(|map| map.value != Value::Null) {
                closed_object(map)?;
                for member in map.members() {
                    let place = *places.entry(&member.key).or_insert(members.len());
                    match members.get_mut(place) {
                        Some(earlier) => *earlier = member.clone(),
                        None => members.push(member.clone()),
                    }
                }
            }
            Some(object(members, at))
        }
        _ => None,
    }
}

/// A list's items, with an unknown list as one opaque item.
fn spliced(node: &Node) -> Option<Vec<Node>> {
    match &node.value {
        Value::List(items) => Some(items.clone()),
        _ => whole_reference(node).map(|name| vec![unknown(name, node.at)]),
    }
}

fn flatten(node: &Node, items: &mut Vec<Node>) {
    let is_scalar = |name: &str| !name.contains('*') && [".arn", ".id", ".name"].iter().any(|end| name.ends_with(end));
    match (&node.value, whole_reference(node)) {
        (Value::List(inner), _) => inner.iter().for_each(|item| flatten(item, items)),
        (_, Some(name)) if !is_scalar(name) => items.push(unknown(name, node.at)),
        _ => items.push(node.clone()),
    }
}

fn distinct(items: &[Node]) -> Vec<Node> {
    let mut seen = FxHashSet::default();
    items.iter().filter(|item| seen.insert(describe(item))).cloned().collect()
}

fn sorted(items: Vec<Node>) -> Vec<Node> {
    let mut order: Vec<_> = items.iter().map(as_piece).zip(0..).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index): (_, usize)| items[index].clone()).collect()
}
