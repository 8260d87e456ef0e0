//! Decides whether one policy allows more or less than another, and finds requests that show it.
//!
//! Statements compile to conjunctions of literals (`space`). A request that moves matches one
//! statement and none of those opposing it; `search` looks for one by solving each field of the
//! request alone (`solve`) and branching on whichever opposing statement still matches. Every
//! request found is replayed through the plain evaluator in [`evaluate`] before it is reported.

mod atoms;
mod budget;
mod comparison;
mod direction;
mod edits;
pub mod evaluate;
mod moves;
mod pattern;
mod reading;
mod search;
mod sets;
mod solve;
mod space;

pub use budget::Budget;
pub use comparison::{Comparison, Move, Outcome};
pub use direction::{Direction, PerDirection};
pub use edits::{Cover, Probe};
pub use reading::decision;

/// The result of looking for something.
#[derive(Debug)]
enum Answer<T> {
    Found(T),
    Impossible,
    /// Neither found nor ruled out.
    Unknown,
}

impl<T> Answer<T> {
    fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Self::Found(found) => Answer::Found(change(found)),
            Self::Impossible => Answer::Impossible,
            Self::Unknown => Answer::Unknown,
        }
    }

    fn found(self) -> Option<T> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }

    fn is_impossible(&self) -> bool {
        matches!(self, Self::Impossible)
    }

    /// Tries another way. Impossible only when both are.
    fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Found(_) => self,
            Self::Impossible => other(),
            Self::Unknown => other().found().map_or(Self::Unknown, Self::Found),
        }
    }
}

impl<T> From<Option<T>> for Answer<T> {
    fn from(exhaustive: Option<T>) -> Self {
        exhaustive.map_or(Self::Impossible, Self::Found)
    }
}
