//! Policy documents as JSON values.

use fastrand::Rng;
use serde_json::{Value, json};

use super::shuffled;
use crate::account::Statement;

/// The key under which a statement names its flag, for the writer of a form to take out.
const WHEN: &str = "When";

pub fn permissions(statements: &[Statement], rng: &mut Rng) -> Value {
    let mut write = |statement: &Statement| {
        let mut written = json!({
            "Effect": if statement.allows { "Allow" } else { "Deny" },
            "Action": one_or_many(&statement.actions, rng),
            "Resource": one_or_many(&statement.resources, rng),
        });
        if let Some(region) = &statement.region {
            written["Condition"] = json!({"StringEquals": {"aws:RequestedRegion": one_or_many([region], rng)}});
        }
        if let Some(flag) = statement.when {
            written[WHEN] = json!(flag);
        }
        written
    };
    document(statements.iter().map(&mut write).collect(), rng)
}

pub fn trust(callers: &[String], rng: &mut Rng) -> Value {
    let mut statements = Vec::new();
    for (kind, is_service) in [("Service", true), ("AWS", false)] {
        let callers: Vec<_> = callers.iter().filter(|caller| caller.ends_with(".com") == is_service).collect();
        if !callers.is_empty() {
            let principal = json!({kind: one_or_many(callers, rng)});
            statements.push(json!({"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": principal}));
        }
    }
    document(statements, rng)
}

/// Each statement without its flag, and that flag.
pub fn flagged_statements(document: &Value) -> Vec<(Value, Option<&str>)> {
    let without_flag = |statement: &Value| {
        let mut statement = statement.clone();
        statement.as_object_mut().unwrap().remove(WHEN);
        statement
    };
    document["Statement"].as_array().unwrap().iter().map(|each| (without_flag(each), each[WHEN].as_str())).collect()
}

fn document(statements: Vec<Value>, rng: &mut Rng) -> Value {
    json!({"Version": "2012-10-17", "Statement": shuffled(rng, statements)})
}

fn one_or_many<'a>(values: impl IntoIterator<Item = &'a String>, rng: &mut Rng) -> Value {
    match &shuffled(rng, values)[..] {
        [only] if rng.bool() => json!(only),
        many => json!(many),
    }
}
