//! Tells two unknowns apart that would be shown alike, as `var.x` is once its default has changed.

use policy_diff_source::{Member, Node, Piece, Unknown, Value};
use rustc_hash::FxHashSet;

/// In bytes. A label is cut short if it is long, and the mark must stay.
const LONGEST_MARKED: usize = 200;

/// The expressions of the before side.
#[derive(Default)]
pub struct OldUnknowns<'a> {
    unknowns: FxHashSet<&'a Unknown>,
    labels: FxHashSet<&'a str>,
}

impl<'a> OldUnknowns<'a> {
    pub fn new(unknowns: impl IntoIterator<Item = &'a Unknown>) -> Self {
        let expressions: Vec<_> = unknowns.into_iter().filter(|unknown| unknown.is_expression()).collect();
        Self {
            labels: expressions.iter().map(|unknown| &**unknown.label()).collect(),
            unknowns: expressions.into_iter().collect(),
        }
    }

    pub fn in_values(values: impl IntoIterator<Item = &'a Node>) -> Self {
        let mut unknowns = Vec::new();
        values.into_iter().for_each(|value| value.for_each(&mut |node| unknowns.extend(node.unknowns())));
        Self::new(unknowns)
    }

    fn is_redefined(&self, unknown: &Unknown) -> bool {
        unknown.is_expression() && self.labels.contains(&**unknown.label()) && !self.unknowns.contains(unknown)
    }

    /// A value of the after side, with " (redefined)" after each unknown that only looks like one of these.
    pub fn mark(&self, node: &Node) -> Node {
        if self.labels.is_empty() || !node.any(&mut |node| node.unknowns().any(|unknown| self.is_redefined(unknown))) {
            return node.clone();
        }
        let piece = |piece: &Piece| match piece {
            Piece::Unknown(unknown) => Piece::Unknown(self.mark_unknown(unknown)),
            Piece::Text(_) => piece.clone(),
        };
        let member = |member: &Member| Member { key: self.mark(&member.key), node: self.mark(&member.node) };
        let value = match &node.value {
            Value::Unknown(unknown) => Value::Unknown(self.mark_unknown(unknown)),
            Value::Interpolated(pieces) => Value::Interpolated(pieces.iter().map(piece).collect()),
            Value::List(items) => Value::List(items.iter().map(|item| self.mark(item)).collect()),
            Value::Object(members) => Value::Object(members.iter().map(member).collect()),
            known => known.clone(),
        };
        Node::new(value, node.span)
    }

    fn mark_unknown(&self, unknown: &Unknown) -> Unknown {
        if !self.is_redefined(unknown) {
            return unknown.clone();
        }
        let (head, rest) = unknown.label().split_at(unknown.label().floor_char_boundary(LONGEST_MARKED));
        unknown.labelled(&format!("{head}{} (redefined)", if rest.is_empty() { "" } else { "…" }))
    }
}
