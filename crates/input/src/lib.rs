//! Turns pasted text into paired documents, recognising each form by its content.

mod model;

pub use model::*;
