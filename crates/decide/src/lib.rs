//! Decides whether one policy allows more or less than another, and finds requests that show it.
//!
//! Every question is a [`Formula`], which [`Comparison::find`] answers. Statements compile to conjunctions of literals
//! (`space`), and a formula to a few cases over them (`cases`). `search` looks for a request by solving each of its
//! fields alone (`solve`), and branching on whichever opposing statement still matches. Every request found is
//! replayed through the plain evaluator in [`evaluate`] before it is given out.

mod answer;
mod atoms;
mod bounds;
mod budget;
mod cases;
mod choosable;
mod comparison;
mod conclusion;
mod cover;
mod demands;
mod direction;
mod distinct;
pub mod evaluate;
mod fields;
mod formula;
mod origins;
mod pattern;
mod replay;
mod search;
mod sets;
mod settings;
mod solve;
mod space;
mod when;

pub use answer::Answer;
pub use bounds::decision;
pub use budget::StepBudget;
pub use comparison::{Comparison, Witness};
pub use conclusion::Conclusion;
pub use cover::Cover;
pub use direction::{Direction, PerDirection};
pub use formula::{Formula, Ruling};
pub use origins::is_place;
pub use settings::is_setting;
