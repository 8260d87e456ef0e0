//! The set of request values that one list in a policy matches.

mod callers;
mod ranges;
mod words;

pub use callers::{ANONYMOUS, Callers};
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Order, TextSet};
use policy_diff_source::Text;
pub use ranges::{Ranges, Scale};
pub use words::{Syntax, Words};

use crate::atoms::{FieldId, Symbols};
use crate::budget::Budget;
use crate::pattern::{Pattern, Token};

/// How a list's normal spellings are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Words(Syntax),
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
    pub kind: Kind,
    pub source: TextSet,
    pub known: Known,
    /// Patterns that hold a policy variable or an unknown.
    pub templates: Vec<Pattern>,
    /// The keys that its policy variables read.
    pub variables: Vec<FieldId>,
}

/// One value in a request.
#[derive(Clone, Debug)]
pub struct Member {
    pub text: Text,
    /// Patterns with unknowns in them that the value is supposed to match.
    pub marks: Vec<Pattern>,
    /// Even alone, it is given as a list, which no policy variable reads.
    pub is_listed: bool,
}

impl Member {
    pub fn new(text: impl Into<Text>) -> Self {
        Self { text: text.into(), marks: Vec::new(), is_listed: false }
    }
}

impl ValueSet {
    pub fn new(kind: Kind, source: TextSet, symbols: &mut Symbols) -> Self {
        let mut templates = Vec::new();
        let mut seen_values = || {
            let (unknown, seen) =
                source.iter().cloned().partition::<Vec<_>, _>(|text| symbols.is_free && has_symbol(text));
            templates.extend(
                unknown.iter().map(|text| Pattern(vec![Token::Symbol { id: symbols.unknown(text), fold: false }])),
            );
            seen
        };
        let known = match kind {
            Kind::Ranges(scale, order) => Known::Ranges(Ranges::new(scale, order, &seen_values())),
            Kind::Callers { every_level } => Known::Callers(Callers::new(seen_values(), every_level)),
            Kind::Words(syntax) => Known::Words(Words::new(syntax, &source, symbols, &mut templates)),
        };
        let mut variables: Vec<_> = templates.iter().flat_map(|pattern| symbols.variables_in(pattern)).collect();
        variables.sort_unstable();
        variables.dedup();
        Self { kind, source, known, templates, variables }
    }

    /// Leaves the templates out.
    pub fn knows(&self, text: &str, budget: &Budget) -> bool {
        match &self.known {
            Known::Words(words) => words.contains(text, budget),
            Known::Ranges(ranges) => ranges.contains(text, budget),
            Known::Callers(callers) => callers.contains(text, budget),
        }
    }

    /// Whether it surely holds whatever `mark` stands for, leaving the templates out.
    pub fn covers(&self, mark: &Pattern, budget: &Budget) -> bool {
        match &self.known {
            Known::Words(words) => words.covers(mark, budget),
            Known::Ranges(_) => false,
            Known::Callers(callers) => callers.everyone,
        }
    }

    pub fn syntax(&self) -> Syntax {
        if let Kind::Words(syntax) = self.kind { syntax } else { Syntax::Exact }
    }
}
