//! What a policy can still read of a call whose exact result is unknown.

use policy_diff_source::{Concatenation, Node, Piece, Shape, Span, Unknown, Value};

use crate::configuration::term::HclTerm;
use crate::configuration::types::TermType;

pub fn of_call(name: &str, arguments: &[HclTerm], span: Span) -> Option<Node> {
    let joined = || Some(arguments.iter().map(HclTerm::spliced).collect::<Option<Vec<_>>>()?.concat());
    let items = match (name, arguments) {
        ("concat", [_, ..]) | ("tolist", [_]) => joined()?,
        // Among documents that are merged, order and repeats count.
        ("distinct" | "sort" | "toset", [_]) | ("setunion", [_, ..]) => {
            joined().filter(|items| !items.iter().any(|item| item.has("Statement") || item.mentions("Statement")))?
        }
        ("compact", [_]) => joined()?.into_iter().filter(|item| !item.is_unset()).map(unless_empty).collect(),
        ("flatten", [nested]) if nested.items().is_ok() || nested.as_unknown().is_some() => {
            let mut items = Vec::new();
            flatten(nested, &mut items);
            items
        }
        ("trimspace", [text]) => return trimmed(text, str::trim_start, str::trim_end),
        ("chomp", [text]) => return trimmed(text, |start| start, |end| end.trim_end_matches(['\r', '\n'])),
        _ => return None,
    };
    Some(Node::list(items, span))
}

fn any_number_of(function: &str, node: Node) -> Node {
    let span = node.span;
    Unknown::call(function, [Node::list([node], span)], Shape::Items).at(span)
}

fn unless_empty(item: Node) -> Node {
    if item.as_unknown().is_some() { any_number_of("compact", item) } else { item }
}

fn flatten(term: &HclTerm, items: &mut Vec<Node>) {
    match (term.items(), term.as_unknown().map(|unknown| &unknown.of_type)) {
        (Ok(inner), _) => inner.iter().for_each(|item| flatten(item, items)),
        (_, Some(TermType::List(of) | TermType::Set(of))) if of.is_primitive() => {
            items.extend(term.spliced().unwrap_or_default());
        }
        (_, Some(of)) if of.is_sequence() || *of == TermType::Unknown => flatten_outline(&term.node(), items),
        _ => items.push(term.node()),
    }
}

fn flatten_outline(node: &Node, items: &mut Vec<Node>) {
    match &node.value {
        Value::List(inner) => inner.iter().for_each(|item| flatten_outline(item, items)),
        Value::Unknown(unknown) if unknown.shape() != Shape::Scalar => {
            items.push(any_number_of("flatten", node.clone()))
        }
        _ => items.push(node.clone()),
    }
}

/// Known only where trimming stops short of the unknown pieces.
fn trimmed(text: &HclTerm, at_start: fn(&str) -> &str, at_end: fn(&str) -> &str) -> Option<Node> {
    let node = text.node();
    let Value::Interpolated(pieces) = &node.value else { return node.is_object().then_some(node) };
    let [Piece::Text(first), middle @ .., Piece::Text(last)] = &pieces[..] else { return None };
    let (first, last) = (at_start(first), at_end(last));
    let mut out = Concatenation::default();
    out.push_str(first);
    middle.iter().for_each(|piece| match piece {
        Piece::Text(text) => out.push_str(text),
        Piece::Unknown(unknown) => out.push_unknown(unknown.clone()),
    });
    out.push_str(last);
    (!first.is_empty() && !last.is_empty()).then(|| out.finish(node.span))
}
