//! The IAM policy grammar and its normal form. Knows IAM, and no file formats.

pub mod value;
