//! Text. Terraform normalises it to Unicode NFC, whose tables are too large to ship, so any stretch that normalising
//! might change is an unknown.

use policy_diff_source::{Concatenation, Node, Shape, Span, Unknown};

use super::{HclTerm, TermContent};
use crate::configuration::types::{Computed, NoValue, TermType};

/// Whether NFC leaves the character alone, and never joins it to the one before.
fn is_stable(character: char) -> bool {
    matches!(character,
        '\0'..='\u{2FF}'
        | '\u{391}'..='\u{3CE}'
        | '\u{400}'..='\u{482}'
        | '\u{2010}'..='\u{2027}'
        | '\u{20A0}'..='\u{20BF}'
        | '\u{3041}'..='\u{3096}'
        | '\u{30A1}'..='\u{30FC}'
        | '\u{4E00}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7A3}'
        | '\u{1F600}'..='\u{1F64F}')
}

fn takes_marks(character: char) -> bool {
    !character.is_ascii() || character.is_ascii_alphabetic() || "<=>".contains(character)
}

impl HclTerm {
    pub fn text(text: &str, span: Span) -> Self {
        if text.is_ascii() || text.chars().all(is_stable) {
            return Self::new(TermContent::Text(text.into()), span);
        }
        let mut builder = TextBuilder::default();
        builder.push_str(text);
        builder.finish(span)
    }

    /// A text of which only the outline is known.
    pub fn partial_text(outline: Node) -> Self {
        let identity = Unknown::call("template", [outline.clone()], Shape::Scalar).labelled(&outline.label());
        Self::unknown(identity, TermType::String, outline.span).outlined(outline)
    }
}

#[derive(Default)]
pub struct TextBuilder {
    pieces: Concatenation,
    has_unknown: bool,
    is_sensitive: bool,
}

impl TextBuilder {
    pub fn push_str(&mut self, mut text: &str) {
        if text.is_ascii() {
            return self.pieces.push_str(text);
        }
        while let Some(found) = text.find(|character| !is_stable(character)) {
            let start = text[..found].strip_suffix(takes_marks).map_or(found, str::len);
            let end = text[found..].find(is_stable).map_or(text.len(), |length| found + length);
            self.pieces.push_str(&text[..start]);
            self.push_unknown(Unknown::call(
                "composed",
                [Node::text(&text[start..end], Span::BUILT_IN)],
                Shape::Scalar,
            ));
            text = &text[end..];
        }
        self.pieces.push_str(text);
    }

    pub fn push_unknown(&mut self, unknown: Unknown) {
        self.has_unknown = true;
        self.pieces.push_unknown(unknown);
    }

    /// Appends a term as a template does, so null and collections are invalid.
    pub fn push(&mut self, term: &HclTerm) -> Computed<()> {
        self.is_sensitive |= term.is_sensitive;
        match term.as_unknown() {
            None => self.pieces.push_str(&term.to_text()?),
            Some(unknown) if unknown.of_type.is_primitive() || unknown.of_type == TermType::Unknown => {
                self.has_unknown = true;
                self.pieces.push(&term.node_with(false));
            }
            Some(_) => return Err(NoValue::Unknown),
        }
        Ok(())
    }

    pub fn finish(self, span: Span) -> HclTerm {
        let node = self.pieces.finish(span);
        let term = match node.as_str() {
            Some(text) if !self.has_unknown => HclTerm::new(TermContent::Text(text.into()), span),
            _ => HclTerm::partial_text(node),
        };
        term.sensitive_if(self.is_sensitive)
    }
}
