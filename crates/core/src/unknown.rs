//! Unknown values inside a policy's text.
//!
//! The search reads text, so each unknown is spelt there as a symbol made from its digest. A symbol says which
//! unknown it is and nothing more: what it means is kept beside it, in an [`UnknownText`].

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use policy_diff_report::Cause;
use policy_diff_source::{Node, Origin, Piece, Span, Text, Unknown, Value};

// Unicode reserves these for a program's own use, and IAM accepts nothing past U+00FF.
pub const SYMBOL_START: char = '\u{FDD0}';
pub const SYMBOL_END: char = '\u{FDD1}';

/// Between the two stands the digest, in private-use characters, which have no case and mean nothing to IAM.
const FIRST_DIGIT: u32 = 0xE000;
const DIGIT_BITS: usize = 12;

/// Text that is unknown in whole or in part. Two are equal when they are the same value, however they are shown.
#[derive(Clone, Debug)]
pub struct UnknownText {
    pub cause: Cause,
    /// With a symbol for each unknown.
    pub symbolic: Text,
    /// For a person.
    pub shown: Text,
    pub unknowns: Vec<Unknown>,
}

pub fn symbol(unknown: &Unknown) -> String {
    let digit = |shift| char::from_u32(FIRST_DIGIT + (unknown.digest().0 >> shift) as u32 % (1 << DIGIT_BITS));
    [SYMBOL_START].into_iter().chain((0..128).step_by(DIGIT_BITS).filter_map(digit)).chain([SYMBOL_END]).collect()
}

pub fn has_symbol(text: &str) -> bool {
    !text.is_ascii() && text.contains(SYMBOL_START)
}

/// Text from outside that holds one of these could pass for a symbol.
pub fn has_marker(text: &str) -> bool {
    !text.is_ascii() && text.contains([SYMBOL_START, SYMBOL_END])
}

pub(crate) fn is_symbol_character(c: char) -> bool {
    matches!(c, SYMBOL_START | SYMBOL_END) || (FIRST_DIGIT..FIRST_DIGIT + (1 << DIGIT_BITS)).contains(&c.into())
}

pub fn cause_of(unknown: &Unknown) -> Cause {
    match unknown.origin() {
        Origin::Input | Origin::Attribute { .. } | Origin::Call(_) => Cause::Reference,
        Origin::Choice | Origin::Guard(_) | Origin::Failure => Cause::Reference,
        Origin::Elided | Origin::Cut => Cause::HiddenByPlan,
        Origin::AfterApply => Cause::AfterApply,
        Origin::Sensitive => Cause::Sensitive,
        Origin::Missing => Cause::MissingDocument,
        Origin::Unreadable => Cause::Unreadable,
    }
}

fn unreadable(text: &Text) -> Unknown {
    Unknown::unreadable(Node::text(text.clone(), Span::BUILT_IN))
}

impl UnknownText {
    /// `None` for known text, and for what is no text. Text with a marker in it is unreadable, so it forges no symbol.
    pub fn of(node: &Node) -> Option<Rc<Self>> {
        match &node.value {
            Value::Text(text) if has_marker(text) => Some(Self::unreadable(text)),
            Value::Unknown(unknown) => Some(Self::whole(unknown)),
            Value::Interpolated(pieces) => Some(Self::interpolated(pieces, node.shown())),
            _ => None,
        }
    }

    pub fn whole(unknown: &Unknown) -> Rc<Self> {
        Self::interpolated(&[Piece::Unknown(unknown.clone())], unknown.to_string().into())
    }

    /// Equal only to the same text.
    pub fn unreadable(text: &Text) -> Rc<Self> {
        Self::interpolated(&[Piece::Unknown(unreadable(text))], text.clone())
    }

    fn interpolated(pieces: &[Piece], shown: Text) -> Rc<Self> {
        let (mut symbolic, mut unknowns) = (String::new(), Vec::new());
        for piece in pieces {
            let unknown = match piece {
                Piece::Text(text) if has_marker(text) => unreadable(text),
                Piece::Text(text) => {
                    symbolic += text;
                    continue;
                }
                Piece::Unknown(unknown) => unknown.clone(),
            };
            symbolic += &symbol(&unknown);
            unknowns.push(unknown);
        }
        // Only an expression may be read as a value of its own, so any other cause prevails.
        let cause = unknowns.iter().map(cause_of).find(|cause| *cause != Cause::Reference).unwrap_or(Cause::Reference);
        Rc::new(Self { cause, symbolic: symbolic.into(), shown, unknowns })
    }
}

impl PartialEq for UnknownText {
    fn eq(&self, other: &Self) -> bool {
        self.symbolic == other.symbolic
    }
}

impl Eq for UnknownText {}

impl Hash for UnknownText {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.symbolic.hash(state);
    }
}
