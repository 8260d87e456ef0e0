//! Terraform's state, once refreshed.

use fastrand::Rng;
use serde_json::{Value, json};

use super::resources::{self, Resource};
use super::{shuffled, syntax};
use crate::account::Account;

pub fn write(account: &Account, rng: &mut Rng) -> String {
    let resources = resources::of(account, rng.u64(..));
    let resources = shuffled(rng, resources);
    syntax::json(&if rng.bool() { shown(&resources) } else { file(&resources) }, rng)
}

/// What state and plans say of each resource, beside its values.
pub fn heading(resource: &Resource) -> Value {
    json!({"address": resource.address(), "mode": "managed", "type": resource.type_name, "name": resource.label})
}

/// As `terraform show -json` prints it.
pub fn shown(resources: &[Resource]) -> Value {
    let entry = |resource: &Resource| {
        let mut entry = heading(resource);
        entry["values"] = resource.attributes();
        entry
    };
    json!({"format_version": "1.0", "values": {"root_module": {"resources": Value::from_iter(resources.iter().map(entry))}}})
}

fn file(resources: &[Resource]) -> Value {
    let entry = |resource: &Resource| {
        json!({
            "mode": "managed",
            "type": resource.type_name,
            "name": resource.label,
            "instances": [{"attributes": resource.attributes()}],
        })
    };
    json!({"version": 4, "terraform_version": "1.11.4", "resources": Value::from_iter(resources.iter().map(entry))})
}
