//! A refusal of an input, with its place.

use crate::span::Span;

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
    pub suggestion: Option<String>,
    /// For a repeated name, its first occurrence.
    pub first: Option<Span>,
    /// The text is certainly of the form that was tried, so no other reader need try it.
    pub is_certain: bool,
}

impl Diagnostic {
    pub fn at(span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { span, message: message.into(), suggestion: None, first: None, is_certain: false })
    }

    /// `what` is "key" or the like.
    pub fn repeated(what: &str, name: &str, first: Span, second: Span) -> Box<Self> {
        let mut diagnostic = Self::at(second, format!("The {what} \"{name}\" is repeated."));
        diagnostic.first = Some(first);
        diagnostic.suggest("Keep one of the two: tools disagree on which one counts.").certain()
    }

    pub fn suggest(mut self: Box<Self>, suggestion: impl Into<String>) -> Box<Self> {
        self.suggestion = Some(suggestion.into());
        self
    }

    pub fn certain(mut self: Box<Self>) -> Box<Self> {
        self.is_certain = true;
        self
    }
}
