//! What a policy can still read of a call whose exact result is unknown.

use policy_diff_source::{Concatenation, Node, Piece, Span, Value};

use crate::configuration::term::HclTerm;

pub fn of_call(name: &str, arguments: &[HclTerm], span: Span) -> Option<Node> {
    let joined = || Some(arguments.iter().map(HclTerm::spliced).collect::<Option<Vec<_>>>()?.concat());
    let items = match (name, arguments) {
        ("concat", [_, ..]) | ("tolist", [_]) => joined()?,
        // Among documents that are merged, order and repeats count.
        ("distinct" | "sort" | "toset", [_]) | ("setunion", [_, ..]) => {
            joined().filter(|items| !items.iter().any(|item| item.has("Statement") || item.mentions("Statement")))?
        }
        ("trimspace", [text]) => return trimmed(text, str::trim_start, str::trim_end),
        ("chomp", [text]) => return trimmed(text, |start| start, |end| end.trim_end_matches(['\r', '\n'])),
        _ => return None,
    };
    Some(Node::list(items, span))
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
