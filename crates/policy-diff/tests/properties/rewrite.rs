//! Rewrites that keep a policy's meaning.

use fastrand::Rng;
use serde_json::{Value, json};

pub fn rewritten(rng: &mut Rng, statements: &[Value]) -> Vec<Value> {
    let mut rewritten: Vec<Value> = statements.iter().flat_map(|statement| split(rng, statement)).collect();
    let narrower = rewritten[rng.usize(..rewritten.len())].clone();
    rewritten.push(with_one_more_test(narrower));
    for (index, statement) in rewritten.iter_mut().enumerate() {
        respell(rng, "", statement);
        if rng.bool() {
            statement["Sid"] = json!(format!("S{index}"));
        }
    }
    rng.shuffle(&mut rewritten);
    rewritten
}

/// One statement for each value of a positive list.
fn split(rng: &mut Rng, statement: &Value) -> Vec<Value> {
    let pointer =
        ["/Action", "/Resource", "/Principal/AWS", "/Condition/StringEquals/text", "/Condition/IpAddress/address"]
            [rng.usize(..5)];
    let Some(Value::Array(values)) = statement.pointer(pointer) else { return vec![statement.clone()] };
    let with_only = |value: &Value| {
        let mut part = statement.clone();
        part.pointer_mut(pointer).into_iter().for_each(|list| *list = json!([value]));
        part
    };
    values.iter().map(with_only).collect()
}

/// Beside the statement that it came from, it adds nothing.
fn with_one_more_test(mut statement: Value) -> Value {
    statement["Condition"]["StringLike"]["extra"] = json!("a*");
    statement
}

fn respell(rng: &mut Rng, name: &str, value: &mut Value) {
    match value {
        Value::Object(members) => {
            let respelled = std::mem::take(members).into_iter().map(|(key, mut member)| {
                respell(rng, &key, &mut member);
                let is_condition_key = key.starts_with(char::is_lowercase);
                (if is_condition_key && rng.bool() { key.to_uppercase() } else { key }, member)
            });
            *members = respelled.collect();
        }
        Value::Array(items) => {
            if rng.u8(..4) == 0 {
                items.push(items[0].clone());
            }
            items.iter_mut().for_each(|item| respell(rng, name, item));
            rng.shuffle(items);
            if items.len() == 1 && rng.bool() {
                *value = items[0].take();
            }
        }
        Value::String(text) if rng.bool() => {
            *value = match text.as_str() {
                _ if name.ends_with("Action") => json!(text.to_uppercase().replace('*', "**")),
                "111122223333" => json!("arn:aws:iam::111122223333:root"),
                "true" => json!(true),
                "1" => json!(1),
                "arn:aws:s3" => json!("arn:aws:s3:*:*:*"),
                "10.0.0.0/24" => json!("10.0.0.9/24"),
                _ => json!(text.replace("${t:v", "${t:V")),
            }
        }
        _ => {}
    }
}
