//! `report.json` is what version 0.1.0 wrote for `policy-diff --format json --all plan.json`.

use std::collections::BTreeSet;

use policy_diff::{Data, FailOn, Input, Options, Report, TerminalOptions, compare, markdown, terminal};
use serde_json::{Value, json};

const PLAN: &str = include_str!("plan.json");
const SAVED: &str = include_str!("report.json");

/// The path and JSON type of every field, as `.subjects.parts.name: string`. A null has no type.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let (kind, inner) = match value {
        Value::Null => return BTreeSet::from([path.into()]),
        Value::Bool(_) => ("boolean", vec![]),
        Value::Number(_) => ("number", vec![]),
        Value::String(_) => ("string", vec![]),
        Value::Array(items) => ("array", items.iter().map(|item| fields(item, path)).collect()),
        // Its keys are the policy's own.
        Value::Object(_) if path.ends_with(".context") => ("object", vec![]),
        Value::Object(map) => {
            ("object", map.iter().map(|(key, item)| fields(item, &format!("{path}.{key}"))).collect())
        }
    };
    inner.into_iter().flatten().chain([path.into(), format!("{path}: {kind}")]).collect()
}

#[test]
fn it_is_read_rendered_and_gated() {
    let report: Report = serde_json::from_str(SAVED).unwrap();
    for text in [terminal(&report, TerminalOptions::default()), markdown(&report)] {
        for words in ["More and less access", "aws_s3_bucket_policy.data", "s3:PutObjectVersionTag*", "Critical"] {
            assert!(text.contains(words), "no {words} in {text}");
        }
    }
    assert!(report.fails(FailOn::MoreAccess, false));
}

#[test]
fn a_fresh_report_has_each_of_its_fields() {
    let options = Options { views: true, ..Options::default() };
    let fresh = json!(compare(Input::Text(PLAN), None, &options, &Data::built_in()).unwrap());
    let saved: Value = serde_json::from_str(SAVED).unwrap();
    assert_eq!((&fresh["schema"], &fresh["verdict"]), (&saved["schema"], &saved["verdict"]));
    let lost: Vec<_> = fields(&saved, "").difference(&fields(&fresh, "")).cloned().collect();
    assert!(lost.is_empty(), "{lost:#?}");
}
