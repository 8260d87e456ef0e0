//! HCL's native syntax: its tree, and a parser for it. Each part knows where in the text it is written.

mod bodies;
mod expressions;
mod parser;
mod templates;
#[cfg(test)]
mod tests;
mod tree;

pub use parser::{MAX_SOURCE_KEYS, is_name, parse_body, parse_expression, parse_template};
pub use templates::unescaped;
pub use tree::*;
