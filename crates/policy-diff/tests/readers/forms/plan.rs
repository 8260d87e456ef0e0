//! What `terraform show -json` prints of a plan. A hole on the after side is a value that is known after apply.

use fastrand::Rng;
use serde_json::{Value, json};

use super::resources::{self, Argument, Arguments, Resource};
use super::{shuffled, state, syntax};
use crate::account::Account;

/// A change to one of these replaces its resource.
const FIXED_AT_CREATION: [&str; 5] = ["name", "role", "user", "group", "policy_arn"];

pub fn write(before: &Account, after: &Account, rng: &mut Rng) -> String {
    let spelling = rng.u64(..);
    let respelling = if rng.usize(..4) == 0 { rng.u64(..) } else { spelling };
    let (old, new) = (resources::of(before, spelling), resources::of(after, respelling));
    let made: Vec<_> = new.iter().filter(|each| is_made(twin(each, &old), each)).map(Resource::address).collect();
    let destroyed = old.iter().filter(|each| twin(each, &new).is_none()).map(|each| {
        entry(each, json!({"actions": ["delete"], "before": each.attributes(), "after": null, "after_unknown": {}}))
    });
    let changes = shuffled(rng, new.iter().map(|each| change(twin(each, &old), each, &made)).chain(destroyed));
    let configured = new.iter().map(|resource| {
        let mut entry = state::heading(resource);
        entry["expressions"] = expressions(&resource.arguments);
        entry
    });
    let plan = json!({
        "format_version": "1.2",
        "resource_changes": changes,
        "prior_state": state::shown(&old),
        "configuration": {"root_module": {"resources": Value::from_iter(configured)}},
    });
    syntax::json(&plan, rng)
}

fn twin<'a>(resource: &Resource, others: &'a [Resource]) -> Option<&'a Resource> {
    others.iter().find(|other| other.id == resource.id && other.type_name == resource.type_name)
}

fn is_made(old: Option<&Resource>, new: &Resource) -> bool {
    let new = new.attributes();
    old.map(Resource::attributes).is_none_or(|old| FIXED_AT_CREATION.iter().any(|name| old[name] != new[name]))
}

fn entry(resource: &Resource, change: Value) -> Value {
    let mut entry = state::heading(resource);
    entry["change"] = change;
    entry
}

fn change(old: Option<&Resource>, new: &Resource, made: &[String]) -> Value {
    let before = old.map_or(Value::Null, Resource::attributes);
    let (mut after, mut unknown, is_made) = (json!({}), json!({}), made.contains(&new.address()));
    // What the provider fills in is as it was when refreshed, so a role's copies lag behind the plan.
    for name in new.computed.as_object().unwrap().keys() {
        if is_made { unknown[name] = json!(true) } else { after[name] = before[name].clone() }
    }
    for (name, argument) in &new.arguments {
        if is_late(argument, made) { unknown[name] = json!(true) } else { after[name] = argument.stored() }
    }
    let actions = match old {
        None => json!(["create"]),
        Some(_) if is_made => json!(["delete", "create"]),
        Some(_) if before == after && unknown == json!({}) => json!(["no-op"]),
        Some(_) => json!(["update"]),
    };
    let mut entry = entry(new, json!({"actions": actions, "before": before, "after": after, "after_unknown": unknown}));
    if let Some(old) = old.filter(|old| old.label != new.label) {
        entry["previous_address"] = json!(old.address());
    }
    entry
}

/// A set with one unknown item is unknown as a whole.
fn is_late(argument: &Argument, made: &[String]) -> bool {
    match argument {
        Argument::Reference { address, attribute: "arn", .. } => made.contains(address),
        Argument::Set(items) => items.iter().any(|(item, _)| is_late(item, made)),
        other => other.stored().to_string().contains('@'),
    }
}

fn expressions(arguments: &Arguments) -> Value {
    let expression = |argument: &Argument| match (argument, references(argument)) {
        (Argument::Blocks(blocks), _) => blocks.iter().map(|(block, _)| expressions(block)).collect(),
        (_, references) if !references.is_empty() => json!({"references": references}),
        (Argument::Document(_), _) => json!({}),
        _ => json!({"constant_value": argument.stored()}),
    };
    arguments.iter().map(|(name, argument)| (*name, expression(argument))).collect()
}

fn references(argument: &Argument) -> Vec<String> {
    match argument {
        Argument::Reference { address, attribute, .. } => vec![format!("{address}.{attribute}"), address.clone()],
        Argument::Set(items) => items.iter().flat_map(|(item, _)| references(item)).collect(),
        other => super::holes(&other.stored().to_string()).map(|name| format!("module.{name}")).collect(),
    }
}
