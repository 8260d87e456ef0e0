//! A remedy's edits keep what the policy allows, in every syntax.

use fastrand::Rng;
use policy_diff::{Data, Edit, Input, Options, Report, Verdict, compare};
use serde_json::{Value, json};

use crate::applied::applied;
use crate::cases;

type Syntax = (&'static str, fn(&Value) -> String);

const SYNTAXES: [Syntax; 6] = [
    ("JSON on one line", |policy| policy.to_string()),
    ("JSON", |policy| format!("{policy:#}")),
    ("JSON with CRLF", |policy| format!("{policy:#}").replace('\n', "\r\n")),
    ("YAML", |policy| yaml(policy, 0).trim_start().to_owned()),
    ("jsonencode", |policy| resource(&format!("jsonencode({})", format!("{policy:#}").replace("\": ", "\" = ")))),
    ("a heredoc", |policy| resource(&format!("<<EOF\n{policy:#}\nEOF"))),
];

fn resource(policy: &str) -> String {
    format!(
        "resource \"aws_s3_bucket_policy\" \"own\" {{\n  bucket = \"a\"\n  policy = {}\n}}\n",
        policy.replace("${", "$${")
    )
}

fn yaml(value: &Value, depth: usize) -> String {
    let start = format!("\n{}", "  ".repeat(depth));
    match value {
        Value::Object(members) if !members.is_empty() => {
            members.iter().map(|(key, member)| format!("{start}{key}: {}", yaml(member, depth + 1))).collect()
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("{start}- {}", yaml(item, depth + 1).trim_start())).collect()
        }
        other => other.to_string(),
    }
}

/// With lists of one as their value, accounts as ARNs, and lists in another order.
fn as_aws_returns(rng: &mut Rng, name: &str, value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            members.iter().map(|(key, own)| (key.clone(), as_aws_returns(rng, key, own))).collect()
        }
        Value::Array(items) if items.len() == 1 && name != "Statement" => as_aws_returns(rng, name, &items[0]),
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(|item| as_aws_returns(rng, name, item)).collect();
            rng.shuffle(&mut items);
            items.into()
        }
        Value::String(text) if name == "AWS" && text.len() == 12 => json!(format!("arn:aws:iam::{text}:root")),
        other => other.clone(),
    }
}

fn report(before: &str, after: &str) -> Report {
    let report = compare(Input::Text(before), Some(Input::Text(after)), &Options::default(), &Data::default());
    report.unwrap_or_else(|error| panic!("{error}\n{before}\n{after}"))
}

fn edits(report: &Report) -> Vec<&Edit> {
    let remedies = report.subjects.iter().flat_map(|subject| &subject.parts).flat_map(|part| &part.remedies);
    remedies.filter(|remedy| !remedy.changes_access).flat_map(|remedy| &remedy.edits).collect()
}

#[test]
fn edits_keep_what_the_policy_allows() {
    let (mut tried, mut edited) = ([0; SYNTAXES.len()], [0; SYNTAXES.len()]);
    for (mut rng, world) in cases() {
        let mut written = json!({"Version": "2012-10-17", "Statement": world.statements(&mut rng)});
        let mut returned = as_aws_returns(&mut rng, "", &written);
        for (index, statement) in returned["Statement"].as_array_mut().unwrap().iter_mut().enumerate() {
            statement["Sid"] = json!(format!("S{index}"));
        }
        // Without its Version, a variable is plain text, and then the Version is no mere spelling.
        if rng.bool() {
            written.as_object_mut().unwrap().remove("Version");
        }
        let index = rng.usize(..SYNTAXES.len());
        let (syntax, text) = (SYNTAXES[index].0, SYNTAXES[index].1(&written));
        let live = json!({"Policy": returned.to_string()}).to_string();
        let first = report(&text, &live);
        let mended = applied(&text, &edits(&first));
        assert_eq!(report(&text, &mended).verdict, Verdict::Equivalent, "{syntax}\n{text}\n{mended}");
        tried[index] += 1;
        edited[index] += usize::from(mended != text);
    }
    for (index, (syntax, _)) in SYNTAXES.iter().enumerate() {
        assert!(edited[index] * 2 > tried[index], "{syntax}: edited {} of {}", edited[index], tried[index]);
    }
}
