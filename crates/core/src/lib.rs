//! The IAM policy grammar and its normal form. Knows IAM, and no file formats.
//!
//! [`parse`] turns a value tree into a [`Policy`] in which every value keeps both its written and
//! its normal spelling. [`resolve_principals`] finishes the normal form with facts from both sides.

mod legend;
mod normal;
mod operator;
mod parse;
mod policy;
pub mod principal;
mod print;
pub mod scalar;
mod spelling;
pub mod template;
pub mod text_set;
mod unclear;
pub mod unknown;

pub use legend::Legend;
pub use operator::{Operator, OperatorFamily, Order, Quantifier};
pub use parse::{Earlier, MAX_STATEMENTS, Surroundings, parse, version_of};
pub use policy::*;
pub use principal::resolve_principals;
pub use print::normal_text;
pub use spelling::closest;
pub use text_set::TextSet;
pub use unclear::{unclear_mix, unclear_operator, unclear_rule, unclear_type, unclear_voiding};

pub use unknown::UnknownText;
