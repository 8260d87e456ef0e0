//! Text that may have unknown pieces.

use super::{Node, Piece, Shape, Unknown, Value};
use crate::span::Span;

/// Builds text from known and unknown pieces. An unknown with nothing around it stays that unknown.
#[derive(Default)]
pub struct Concatenation {
    pieces: Vec<Piece>,
    tail: String,
}

impl Concatenation {
    pub fn push_str(&mut self, text: &str) {
        self.tail.push_str(text);
    }

    pub fn push_unknown(&mut self, unknown: Unknown) {
        self.close_tail();
        self.pieces.push(Piece::Unknown(unknown));
    }

    /// What has no text of its own, such as a list, becomes an unknown piece.
    pub fn push(&mut self, node: &Node) {
        match (&node.value, node.as_scalar()) {
            (_, Some(text)) => self.push_str(text),
            (Value::Interpolated(pieces), _) => pieces.iter().for_each(|piece| match piece {
                Piece::Text(text) => self.push_str(text),
                Piece::Unknown(unknown) => self.push_unknown(unknown.clone()),
            }),
            (Value::Unknown(unknown), _) => self.push_unknown(unknown.clone()),
            _ => self.push_unknown(Unknown::call("tostring", [node.clone()], Shape::Scalar)),
        }
    }

    pub fn finish(mut self, span: Span) -> Node {
        if self.pieces.is_empty() {
            return Node::text(self.tail, span);
        }
        self.close_tail();
        match &self.pieces[..] {
            [Piece::Unknown(only)] if only.shape() == Shape::Items => only.with_shape(Shape::Any).at(span),
            [Piece::Unknown(only)] => only.at(span),
            _ => Node::new(Value::Interpolated(self.pieces.into()), span),
        }
    }

    fn close_tail(&mut self) {
        if !self.tail.is_empty() {
            self.pieces.push(Piece::Text(std::mem::take(&mut self.tail).into()));
        }
    }
}

impl Node {
    /// The known stretches of a text. Any other value has none.
    pub fn known_pieces(&self) -> impl Iterator<Item = &str> {
        let pieces = self.pieces().iter().filter_map(|piece| match piece {
            Piece::Text(text) => Some(&**text),
            Piece::Unknown(_) => None,
        });
        self.as_str().into_iter().chain(pieces)
    }

    /// The unknown that it is, or those in its text. A list or an object has none of its own.
    pub fn unknowns(&self) -> impl Iterator<Item = &Unknown> {
        let pieces = self.pieces().iter().filter_map(|piece| match piece {
            Piece::Unknown(unknown) => Some(unknown),
            Piece::Text(_) => None,
        });
        self.as_unknown().into_iter().chain(pieces)
    }

    /// Whether a known stretch of its text holds this.
    pub fn mentions(&self, word: &str) -> bool {
        self.known_pieces().any(|piece| piece.contains(word))
    }

    /// A text with each known stretch rewritten. Any other value comes back as it is.
    pub fn map_text(&self, rewrite: impl Fn(&str) -> String) -> Node {
        let mut text = Concatenation::default();
        match &self.value {
            Value::Text(known) => text.push_str(&rewrite(known)),
            Value::Interpolated(pieces) => pieces.iter().for_each(|piece| match piece {
                Piece::Text(known) => text.push_str(&rewrite(known)),
                Piece::Unknown(unknown) => text.push_unknown(unknown.clone()),
            }),
            _ => return self.clone(),
        }
        text.finish(self.span)
    }

    fn pieces(&self) -> &[Piece] {
        match &self.value {
            Value::Interpolated(pieces) => pieces,
            _ => &[],
        }
    }
}
