//! Terraform source, plans and state, read into inventories. Knows nothing of pairing.

mod address;
mod configuration;
pub mod excerpt;
pub mod plan;
pub mod policy_document;
pub mod state;
mod strict_json;

pub use configuration::{Configuration, MAX_SOURCE_KEYS, Variables, starts_like_source};
