//! Terraform source, plans and state, read into inventories. Knows nothing of pairing.

mod address;
mod configuration;
pub mod excerpt;
mod likeness;
pub mod plan;
pub mod policy_document;
pub mod state;
mod strict_json;

pub use configuration::{
    BESIDE_INPUTS, Configuration, MAX_MODULE_DEPTH, MAX_MODULE_INSTANCES, MAX_SOURCE_KEYS, MAX_TEMPLATES, Outline,
    Variables, is_source_path, is_variables_path, outline, read_policy_template, settings_in, starts_like_source,
};
