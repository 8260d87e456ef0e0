//! Values as an input wrote them: each with its file and range, and with what the input does not show as a value of
//! its own, an [`Unknown`]. Reads JSON and YAML. Knows nothing of AWS.

pub mod decoration;
mod diagnostic;
pub mod embedded;
pub mod files;
mod guard;
pub mod json;
pub mod limits;
pub mod names;
pub mod scan;
pub mod sorting;
mod span;
pub mod tally;
mod value;
pub mod wording;
pub mod yaml;

pub use diagnostic::{Diagnostic, Parsed};
pub use guard::{Fact, Guard, Predicate, Property};
pub use span::{File, FileId, Span};
pub use value::{Concatenation, Digest, Guarded, Member, Node, Origin, Piece, Shape, Text, Unknown, Value};
