//! The set of request values that one list in a policy matches.

mod callers;
mod ranges;
mod words;

pub use callers::{ANONYMOUS, Callers};
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Order, TextSet};
use policy_diff_source::Text;
pub use ranges::Ranges;
pub use words::{WordSyntax, Words};

use crate::budget::StepBudget;
use crate::fields::{FieldId, Scale, Symbols};
use crate::pattern::{Pattern, Token};

/// How a list's normal spellings are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SetKind {
    Words(WordSyntax),
    Ranges(Scale, Order),
    Callers {
        /// For `NotPrincipal`: a caller is in the set only when its account, role and session all are.
        every_level: bool,
    },
}

#[derive(Debug)]
pub enum Known {
    Words(Words),
    Ranges(Ranges),
    Callers(Callers),
}

#[derive(Debug)]
pub struct ValueSet {
    pub kind: SetKind,
    pub source: TextSet,
    pub known: Known,
    /// Patterns that hold a policy variable or an unknown.
    pub templates: Vec<Pattern>,
    /// The keys that its policy variables read.
    pub variables: Vec<FieldId>,
}

/// One value in a request.
#[derive(Clone, Debug)]
pub struct FieldValue {
    pub text: Text,
    /// Patterns with unknowns in them that the value is supposed to match.
    pub marks: Vec<Pattern>,
    /// Even alone, it is given as a list, which no policy variable reads.
    pub is_listed: bool,
}

impl FieldValue {
    pub fn new(text: impl Into<Text>) -> Self {
        Self { text: text.into(), marks: Vec::new(), is_listed: false }
    }
}

impl ValueSet {
    pub fn new(kind: SetKind, source: TextSet, symbols: &mut Symbols) -> Self {
        let mut templates = Vec::new();
        let mut seen_values = || {
            let (unknown, seen) =
                source.iter().cloned().partition::<Vec<_>, _>(|text| symbols.is_free && has_symbol(text));
            // Less than an unknown and greater than it are two sets, so the kind is part of the name.
            let mut whole =
                |text| Token::Symbol { id: symbols.unknown(&format!("{kind:?} {text}")), fold: false, wild: false };
            templates.extend(unknown.iter().map(|text| Pattern(vec![whole(text)])));
            seen
        };
        let known = match kind {
            SetKind::Ranges(scale, order) => Known::Ranges(Ranges::new(scale, order, &seen_values())),
            SetKind::Callers { every_level } => Known::Callers(Callers::new(seen_values(), every_level)),
            SetKind::Words(syntax) => Known::Words(Words::new(syntax, &source, symbols, &mut templates)),
        };
        let mut variables: Vec<_> = templates.iter().flat_map(|pattern| symbols.variables_in(pattern)).collect();
        tiny_sort::stable::sort(&mut variables);
        variables.dedup();
        Self { kind, source, known, templates, variables }
    }

    /// Leaves the templates out.
    pub fn knows(&self, text: &str, budget: &StepBudget) -> bool {
        match &self.known {
            Known::Words(words) => words.contains(text, budget),
            Known::Ranges(ranges) => ranges.contains(text, budget),
            Known::Callers(callers) => callers.contains(text, budget),
        }
    }

    /// Whether it surely holds whatever `mark` stands for, leaving the templates out.
    pub fn covers(&self, mark: &Pattern, budget: &StepBudget) -> bool {
        match &self.known {
            Known::Words(words) => words.covers(mark, budget),
            Known::Ranges(_) => false,
            Known::Callers(callers) => callers.everyone,
        }
    }

    pub fn syntax(&self) -> WordSyntax {
        if let SetKind::Words(syntax) = self.kind { syntax } else { WordSyntax::Exact }
    }
}
