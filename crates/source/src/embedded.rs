//! JSON inside a string: plain, escaped or percent-encoded, and perhaps with unknown pieces.

use crate::diagnostic::{Diagnostic, Parsed};
use crate::json;
use crate::span::Span;
use crate::value::{Concatenation, Member, Node, Origin, Piece, Shape, Value};

/// JSON may be escaped again at each hop through a log or a shell.
const MAX_ESCAPES: usize = 4;

/// A seat: a marker that holds an unknown's place while the text is parsed. Unicode reserves it for internal use.
const SEAT: char = '\u{FDD0}';

/// The JSON that a text holds. `None` if it holds none, or is not a text.
pub fn decode(node: &Node) -> Option<Parsed<Node>> {
    match &node.value {
        Value::Text(text) => decode_text(text, node.span),
        Value::Interpolated(_) if node.known_pieces().any(|piece| piece.contains(SEAT) || has_escaped_seat(piece)) => {
            None
        }
        Value::Interpolated(pieces) => {
            let (seated, unknowns) = with_seats(pieces, node.span);
            let root = seated.trim_start().starts_with(['{', '[']).then(|| json::parse_embedded(&seated, node.span))?;
            Some(root.map(|root| with_unknowns(&root, &unknowns)))
        }
        _ => None,
    }
}

/// The JSON that a text holds, or else the value as it is.
pub fn decoded_or_same(node: &Node) -> Node {
    decode(node).and_then(Result::ok).unwrap_or_else(|| node.clone())
}

pub fn decode_text(text: &str, span: Span) -> Option<Parsed<Node>> {
    decode_escaped(text, span, MAX_ESCAPES)
}

fn decode_escaped(text: &str, span: Span, escapes_left: usize) -> Option<Parsed<Node>> {
    let text = text.trim_start_matches('\u{FEFF}').trim();
    let unescape = |quoted: &str| {
        let (inner, length) = json::unquote(quoted)?;
        decode_escaped(&inner, span, escapes_left.checked_sub(1).filter(|_| length == quoted.len())?)
    };
    match text.bytes().next()? {
        b'"' => unescape(text),
        b'{' | b'[' if text.trim_start_matches(['{', '[', ' ']).starts_with('\\') => unescape(&format!("\"{text}\"")),
        b'{' | b'[' => Some(json::parse_embedded(text, span)),
        b'%' => Some(decode_percents(text, span)),
        _ => None,
    }
}

/// Replies spell a space `%20`, and request bodies spell it `+`.
fn decode_percents(text: &str, span: Span) -> Parsed<Node> {
    if text.starts_with("%25") {
        let twice = Diagnostic::at(span, "The text is percent-encoded twice.");
        return Err(twice.suggest("Decode it once, and paste the result."));
    }
    let unwrapped = text.replace(['\r', '\n'], "");
    let spaced = if unwrapped.contains("%20") { unwrapped } else { unwrapped.replace('+', " ") };
    let decoded = percent_encoding::percent_decode_str(&spaced).decode_utf8();
    json::parse_embedded(&decoded.map_err(|_| Diagnostic::at(span, "The percent-encoded text is not UTF-8."))?, span)
}

fn has_escaped_seat(text: &str) -> bool {
    text.split("\\u").skip(1).any(|code| code.get(..4).is_some_and(|code| code.eq_ignore_ascii_case("fdd0")))
}

/// The text with each unknown as its number between two seats, and the value of each. An unknown outside a string is
/// put in quotes. If it is `jsonencode(x)`, its value is `x`.
fn with_seats(pieces: &[Piece], span: Span) -> (String, Vec<Node>) {
    let (mut text, mut values) = (String::new(), Vec::new());
    let (mut in_string, mut escaped) = (false, false);
    for piece in pieces {
        match piece {
            Piece::Text(known) => {
                for byte in known.bytes() {
                    in_string ^= byte == b'"' && !escaped;
                    escaped = byte == b'\\' && !escaped;
                }
                text.push_str(known);
            }
            Piece::Unknown(unknown) => {
                let quote = if in_string { "" } else { "\"" };
                text += &format!("{quote}{SEAT}{}{SEAT}{quote}", values.len());
                values.push(match (unknown.origin(), unknown.operands()) {
                    (Origin::Call(function), [value]) if !in_string && &**function == "jsonencode" => value.clone(),
                    _ => unknown.at(span),
                });
            }
        }
    }
    (text, values)
}

fn with_unknowns(node: &Node, unknowns: &[Node]) -> Node {
    let filled = |node: &Node| with_unknowns(node, unknowns);
    match &node.value {
        Value::Text(seated) if seated.contains(SEAT) => {
            let mut text = Concatenation::default();
            for (place, piece) in seated.split(SEAT).enumerate() {
                match piece.parse().ok().filter(|_| place % 2 == 1).and_then(|number: usize| unknowns.get(number)) {
                    Some(whole) if seated.len() == piece.len() + 2 * SEAT.len_utf8() && !is_piece(whole) => {
                        return whole.clone();
                    }
                    Some(unknown) => text.push(unknown),
                    None => text.push_str(piece),
                }
            }
            text.finish(node.span)
        }
        Value::List(items) => Node::list(items.iter().map(filled), node.span),
        Value::Object(members) => {
            Node::object(members.iter().map(|m| Member { key: filled(&m.key), node: filled(&m.node) }), node.span)
        }
        _ => node.clone(),
    }
}

/// Whether the value can be a piece of a text as it is.
fn is_piece(value: &Node) -> bool {
    value.as_unknown().is_some_and(|unknown| unknown.shape() != Shape::Items)
}
