//! Every input form, through the whole comparison.
#![cfg(test)]

#[path = "../support/applied.rs"]
mod applied;
mod aws;
mod beside;
mod caps;
mod conditions;
mod cuts;
mod defaults;
mod deferred;
mod diffs;
mod gate;
mod grants;
mod jest;
mod keys;
mod libraries;
mod limits;
mod loose_files;
mod manifests;
mod modules;
mod moves;
mod nested;
mod outlooks;
mod pairing;
mod pastes;
mod plans;
mod policy_templates;
mod possible;
mod remedies;
mod repeats;
mod respellings;
mod roles;
mod roots;
mod sam;
mod samples;
mod secrets;
mod snapshots;
mod source;
mod stacks;
mod switches;
mod tally;
mod templates;
mod tree;
mod types;
mod variable_files;

use policy_diff::{Data, Error, Input, Options, Report, Verdict, compare};
use serde_json::{Value, json};

fn try_compare(before: &str, after: Option<&str>) -> Result<Report, Error> {
    thread_local!(static DATA: Data = Data::default());
    DATA.with(|data| compare(Input::Text(before), after.map(Input::Text), &Options::default(), data))
}

#[track_caller]
fn plan(text: &str) -> Report {
    try_compare(text, None).unwrap()
}

#[track_caller]
fn pair(before: &str, after: &str) -> Report {
    try_compare(before, Some(after)).unwrap()
}

/// The verdict on replacing `old` by `new` in `text`.
#[track_caller]
fn edit(text: &str, old: &str, new: &str) -> Verdict {
    assert!(text.contains(old), "nothing to replace");
    pair(text, &text.replace(old, new)).verdict
}

/// With AWS's managed policies at hand.
#[track_caller]
fn pair_with_data(before: &str, after: &str) -> Report {
    thread_local!(static DATA: Data = Data::built_in());
    DATA.with(|data| compare(Input::Text(before), Some(Input::Text(after)), &Options::default(), data)).unwrap()
}

fn block(type_name: &str, label: &str, body: &str) -> String {
    format!("resource \"{type_name}\" \"{label}\" {{\n{body}\n}}\n")
}

/// The JSON of a plan that takes one resource from one set of attributes to another. `null` is none at all.
fn planned(type_name: &str, before: Value, after: Value, after_unknown: Value) -> Report {
    let action = if before.is_null() {
        "create"
    } else if after.is_null() {
        "delete"
    } else {
        "update"
    };
    let change = json!({"actions": [action], "before": before, "after": after, "after_unknown": after_unknown});
    let resource = json!({"address": format!("{type_name}.x"), "type": type_name, "change": change});
    plan(&json!({"resource_changes": [resource]}).to_string())
}

fn findings(report: &Report) -> Vec<&str> {
    let parts = report.subjects.iter().flat_map(|subject| &subject.parts);
    parts.flat_map(|part| &part.findings).map(|finding| &*finding.rule).collect()
}

fn verdicts(report: &Report) -> Vec<(&str, Verdict)> {
    let mut verdicts: Vec<_> = report.subjects.iter().map(|subject| (&*subject.id, subject.verdict)).collect();
    verdicts.sort();
    verdicts
}

fn changed_values(report: &Report) -> Vec<&str> {
    let parts = report.subjects.iter().flat_map(|subject| &subject.parts);
    parts.flat_map(|part| &part.changes).map(|change| &*change.value).collect()
}

fn warnings(report: &Report) -> Vec<&str> {
    let parts = report.subjects.iter().flat_map(|subject| &subject.parts);
    parts.flat_map(|part| &part.warnings).map(|warning| &*warning.code).collect()
}

fn as_json(report: &Report) -> String {
    serde_json::to_string(report).unwrap()
}

fn allow(action: &str) -> String {
    format!(r#"{{"Version":"2012-10-17","Statement":[{{"Effect":"Allow","Action":"{action}","Resource":"*"}}]}}"#)
}
