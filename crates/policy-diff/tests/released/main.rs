//! What version 0.1.0 promised to programs in Rust. Add to these tests; never change them.
#![cfg(test)]

mod calls;
mod saved_report;
mod types;
