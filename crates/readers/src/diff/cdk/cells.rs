//! The values in a table's cell. CDK puts each on a line of its own, and wraps a long one at any character.

use policy_diff_source::{Member, Node, Origin, Shape, Span, Unknown, json};

use super::super::statement::{braced_length, reference, with_references};
use crate::tree::signs::SERVICES;

const PRINCIPAL_TYPES: [&str; 4] = ["AWS:", "Service:", "Federated:", "CanonicalUser:"];
/// How many lines are joined to decide whether a new value starts.
const LOOKAHEAD: usize = 8;
/// Stands between two pieces that may be one value or two.
const UNCLEAR: &str = "\u{B6}";

#[derive(Default)]
pub struct Cell {
    pieces: Vec<Piece>,
}

struct Piece {
    text: String,
    /// The piece fills its column, or has been edited, so the next piece may continue its value.
    may_go_on: bool,
    span: Span,
}

impl Cell {
    pub fn push(&mut self, written: &str, width: usize, span: Span) {
        let (text, length) = (written.trim(), written.trim_end().chars().count());
        let may_go_on = length > width || written.chars().count() != width + 2;
        if !text.is_empty() {
            self.pieces.push(Piece { text: text.into(), may_go_on, span });
        }
    }

    pub fn joined(&self) -> String {
        let mut text = String::new();
        for piece in &self.pieces {
            text += &piece.text;
            // A short line that ends inside a string was wrapped just after a space.
            let in_string = (text.matches('"').count() - text.matches("\\\"").count()) % 2 == 1;
            text.extend((in_string && !piece.may_go_on).then_some(' '));
        }
        text
    }

    /// Joins the pieces into values. `starts` is given the last value, the text ahead and the length of its first line.
    /// It says whether that text starts a new value, or `None` if that is unclear.
    fn values(&self, starts: fn(&str, &str, usize) -> Option<bool>) -> Vec<(String, Span)> {
        let (mut values, mut may_go_on): (Vec<(String, Span)>, _) = (Vec::new(), false);
        for (index, piece) in self.pieces.iter().enumerate() {
            let mut ahead = String::new();
            for piece in self.pieces[index..].iter().take(LOOKAHEAD) {
                ahead += &piece.text;
                if !piece.may_go_on {
                    break;
                }
            }
            let joint = values.last().and_then(|(last, _)| match last.strip_prefix("NOT ") {
                _ if last.matches('{').count() > last.matches('}').count() => Some(if may_go_on { "" } else { " " }),
                _ if !may_go_on => None,
                Some(_) => (!ahead.starts_with("NOT ")).then_some(""),
                None => starts(last, &ahead, piece.text.len()).map_or(Some(UNCLEAR), |starts| (!starts).then_some("")),
            });
            match values.last_mut().zip(joint) {
                Some(((last, _), joint)) => last.extend([joint, &piece.text]),
                None => values.push((piece.text.clone(), piece.span)),
            }
            may_go_on = piece.may_go_on;
        }
        values
    }

    pub fn actions(&self) -> Vec<(String, Span)> {
        self.values(|last, ahead, first_line| {
            let is_whole =
                last == "*" || last.ends_with('}') || last.split_once(':').is_some_and(|(_, name)| !name.is_empty());
            let is_plain = |b: u8| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-';
            let service = ahead.split_once(':').map(|(name, _)| name).filter(|name| name.bytes().all(is_plain));
            // A line without a colon may start a long service's name, or end the last action.
            match service.and_then(|name| name.get(first_line..)).filter(|name| !name.is_empty()) {
                Some(below) if SERVICES.split(' ').any(|known| known == below) => Some(false),
                Some(_) if is_whole && ahead >= last && &ahead[first_line..] >= last => None,
                _ => Some(is_whole && (ahead.starts_with('{') || (service.is_some() && ahead >= last))),
            }
        })
    }

    /// CDK sorts resources, so a piece that would be out of order continues the previous one.
    pub fn resources(&self) -> Vec<(String, Span)> {
        self.values(|last, ahead, _| match ahead.as_bytes() {
            _ if last == "*" || ahead.starts_with("arn:") => Some(!last.ends_with(':') || last.len() > 12),
            [b'*', ..] if last.starts_with('$') && last.ends_with('}') && ahead.len() == 1 => None,
            [b'$' | b'{', ..] => Some(ahead[..].ge(last) && !last.ends_with([':', '/', '-', '_', '.'])),
            _ => Some(false),
        })
    }

    pub fn principals(&self) -> Vec<(String, Span)> {
        self.values(|last, ahead, _| {
            Some(!last.ends_with(['{', '$']) && PRINCIPAL_TYPES.iter().any(|start| ahead.starts_with(start)))
        })
    }

    /// CDK prints a condition as JSON without its outer braces.
    pub fn condition(&self, span: Span) -> Option<Node> {
        let text = Some(self.joined()).filter(|text| !text.is_empty())?;
        let unreadable = || Unknown::unreadable(Node::text(&*text, span)).at(span);
        Some(json::parse_embedded(&format!("{{{text}}}"), span).map_or_else(|_| unreadable(), |node| resolved(&node)))
    }
}

fn resolved(node: &Node) -> Node {
    node.as_str().map_or_else(|| node.map_values(resolved), |text| value(text, node.span))
}

/// CDK prints a reference as `${Name}`, and any other function as JSON.
pub fn value(text: &str, span: Span) -> Node {
    let written = Node::text(text, span);
    if text.contains("{{changeSet:") {
        return Unknown::withheld(Origin::AfterApply, span, "", Shape::Any).at(span);
    }
    if text.contains(UNCLEAR) {
        return Unknown::unreadable(written).with_shape(Shape::Items).at(span);
    }
    let mut pieces = policy_diff_source::Concatenation::default();
    let mut rest = text;
    while let Some((at, length)) = rest.find("{\"Fn::").and_then(|at| Some((at, braced_length(&rest[at..])?))) {
        pieces.push(&with_references(&rest[..at], span, &reference));
        let call = &rest[at..at + length];
        pieces.push_unknown(Unknown::call("function", [Node::text(call, span)], Shape::Items).labelled(call));
        rest = &rest[at + length..];
    }
    pieces.push(&with_references(rest, span, &reference));
    pieces.finish(span)
}

/// Each written principal is `*`, or a type, a colon and a value.
pub fn principal(written: &[(&str, Span)], span: Span) -> Node {
    let mut members: Vec<Member> = Vec::new();
    for (text, span) in written {
        let Some((kind, name)) =
            text.split_once(':').filter(|_| PRINCIPAL_TYPES.iter().any(|start| text.starts_with(start)))
        else {
            let all: Vec<_> = written.iter().map(|(text, _)| *text).collect();
            return if all == ["*"] {
                Node::text("*", *span)
            } else {
                Unknown::unreadable(Node::text(all.join(" "), *span)).at(*span)
            };
        };
        match members.iter_mut().find(|member| member.name() == kind) {
            Some(member) => member.node = Node::list([member.node.items(), &[value(name, *span)]].concat(), *span),
            None => members.push(Member::new(kind, value(name, *span))),
        }
    }
    Node::object(members, span)
}
