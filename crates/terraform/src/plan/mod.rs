//! A plan holds both sides. Its text, its JSON and the provider's log all become a list of changes, and that list
//! becomes two inventories.

mod change;
mod computed;
mod expressions;
mod identifiers;
mod inventories;
pub mod json;
mod line;
mod log;
mod mismatch;
mod pending;
mod settle;
pub mod text;
mod waits;

pub use change::{ChangeList, PlanAction, ResourceChange};
