//! Every input form, through the whole comparison.
#![cfg(test)]

mod aws;
mod beside;
mod cuts;
mod gate;
mod limits;
mod moves;
mod nested;
mod pairing;
mod plans;
mod possible;
mod respellings;
mod samples;
mod secrets;
mod snapshots;
mod source;
mod templates;

use policy_diff::{Data, Error, Input, Options, Report, Verdict, compare};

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
