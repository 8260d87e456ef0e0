//! What a report says about a pair of policies, through the public API.
#![cfg(test)]

mod actions;
mod changes;
mod doubts;
mod findings;
mod labelled;
mod locations;
mod noise;
mod refusals;
mod rows;
mod short;
mod warnings;

use std::sync::LazyLock;

use policy_diff::{Change, Data, Input, Options, Part, Report, TerminalOptions, compare, terminal};
use serde_json::{Value, json};

static DATA: LazyLock<Data> = LazyLock::new(Data::built_in);

fn policy(statements: Value) -> String {
    json!({ "Version": "2012-10-17", "Statement": statements }).to_string()
}

fn allow(actions: &[&str], resource: &str) -> Value {
    json!({ "Effect": "Allow", "Action": actions, "Resource": resource })
}

fn deny(actions: &[&str], resource: &str) -> Value {
    json!({ "Effect": "Deny", "Action": actions, "Resource": resource })
}

fn when(mut statement: Value, operator: &str, key: &str, value: &str) -> Value {
    statement["Condition"][operator][key] = value.into();
    statement
}

fn report(before: &str, after: Option<&str>, account: Option<&str>, data: &Data) -> Report {
    let options = Options { account: account.map(String::from), ..Options::default() };
    compare(Input::Text(before), after.map(Input::Text), &options, data).unwrap()
}

/// The one part of a pair of statement lists, for a resource in account 111122223333.
fn part(before: Value, after: Value) -> Part {
    report(&policy(before), Some(&policy(after)), Some("111122223333"), &DATA).subjects.remove(0).parts.remove(0)
}

fn of_texts(before: &str, after: &str) -> Report {
    report(before, Some(after), None, &DATA)
}

/// A text with `@` filled in for each side.
fn of_edit(text: &str, before: &str, after: &str) -> Report {
    of_texts(&text.replace('@', before), &text.replace('@', after))
}

fn changes(report: &Report) -> Vec<&Change> {
    report.subjects.iter().flat_map(|subject| &subject.parts).flat_map(|part| &part.changes).collect()
}

fn text(report: &Report) -> String {
    terminal(report, TerminalOptions::default())
}

/// A plan that changes one attribute of one resource.
fn plan(resource_type: &str, attribute: &str, before: &str, after: &str, is_sensitive: bool) -> Report {
    let change = json!({
        "actions": ["update"], "before": { attribute: before }, "after": { attribute: after }, "after_unknown": {},
        "before_sensitive": { attribute: is_sensitive }, "after_sensitive": { attribute: is_sensitive },
    });
    let resource = json!({
        "address": format!("{resource_type}.main"), "mode": "managed", "type": resource_type, "name": "main",
        "change": change,
    });
    let plan = json!({ "format_version": "1.2", "terraform_version": "1.11.0", "resource_changes": [resource] });
    report(&plan.to_string(), None, None, &DATA)
}
