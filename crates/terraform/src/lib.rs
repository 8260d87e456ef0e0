//! Terraform source, plans and state, read into inventories. Knows nothing of pairing.

mod configuration;
pub mod policy_document;

pub use configuration::{Configuration, MAX_SOURCE_KEYS, Variables, starts_like_source};
