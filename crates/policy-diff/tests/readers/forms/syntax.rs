//! A value as JSON or YAML.

use fastrand::Rng;
use serde_json::Value;

pub fn json(value: &Value, rng: &mut Rng) -> String {
    if rng.bool() { format!("{value:#}") } else { value.to_string() }
}

pub fn json_or_yaml(value: &Value, rng: &mut Rng) -> String {
    if rng.bool() { json(value, rng) } else { yaml(value, "", rng).trim_start().to_owned() + "\n" }
}

/// What follows a key's colon or an item's dash.
fn yaml(value: &Value, indent: &str, rng: &mut Rng) -> String {
    let deeper = format!("{indent}  ");
    match value {
        Value::Object(members) if !members.is_empty() => {
            let write = |(key, member): (&String, &Value)| match key.strip_prefix("Fn::").unwrap_or(key) {
                tag @ ("Ref" | "Sub" | "If") if rng.bool() => format!(" !{tag} {member}"),
                _ => format!("\n{indent}{key}:{}", yaml(member, &deeper, rng)),
            };
            members.iter().map(write).collect()
        }
        Value::Array(items) if !items.is_empty() && rng.usize(..4) > 0 => {
            items.iter().map(|item| format!("\n{indent}- {}", yaml(item, &deeper, rng).trim_start())).collect()
        }
        Value::String(text) if text.starts_with(char::is_alphabetic) && rng.bool() => format!(" {text}"),
        Value::String(text) if rng.bool() => format!(" '{text}'"),
        _ => format!(" {value}"),
    }
}
