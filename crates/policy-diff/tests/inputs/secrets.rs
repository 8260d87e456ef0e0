//! A sensitive value is decided on, and is nowhere in the report.

use policy_diff::{Report, Verdict};
use serde_json::{Value, json};

use crate::plans::{change, plan_json};
use crate::{allow, as_json, pair, plan};

#[track_caller]
fn assert_masked(report: &Report) {
    let json = as_json(report);
    assert!(report.verdict == Verdict::Widened && report.sources.sensitive && !json.contains("hush"), "{json}");
}

fn created(address: &str, values: Value) -> Value {
    change(address, &["create"], json!(null), values, json!({}))
}

fn on(resource: &str) -> String {
    allow("s3:GetObject").replace("\"*\"", resource)
}

#[test]
fn a_sensitive_variable_is_masked_wherever_terraform_lost_its_mark() {
    let places = [
        json!({"policy": on(r#""arn:aws:s3:::hush-hush/*""#)}),
        json!({"policy": on(r#""*", "Condition": {"Null": {"aws:PrincipalTag/hush-hush": "false"}}"#)}),
        json!({"policy": allow("s3:*"), "role": "app-hush-hush"}),
        json!({"policy": allow("s3:*"), "name": "read-hush-hush"}),
    ];
    for values in places {
        let mut root = plan_json(&[created("aws_iam_role_policy.p", values)], json!([]));
        root["variables"] = json!({"bucket": {"value": "hush-hush"}});
        root["configuration"]["root_module"]["variables"] = json!({"bucket": {"sensitive": true}});
        assert_masked(&plan(&root.to_string()));
    }
}

#[test]
fn a_password_is_masked_inside_a_longer_string_and_masks_nothing_else() {
    let password = |index: usize| {
        let mut entry = created(&format!("random_password.p{index}"), json!({"result": format!("{index:03}hush")}));
        entry["change"]["after_sensitive"] = json!({"result": true});
        entry
    };
    let mut changes: Vec<_> = (0..300).map(password).collect();
    changes.push(created("aws_iam_policy.a", json!({"policy": on(r#""arn:aws:s3:::b/007hush/*""#)})));
    changes.push(created("aws_iam_policy.b", json!({"policy": allow("sqs:SendMessage")})));
    let report = plan(&plan_json(&changes, json!([])).to_string());
    assert_masked(&report);
    assert!(as_json(&report).contains("sqs:SendMessage"));
}

#[test]
fn the_keys_of_a_sensitive_value_name_no_part() {
    let value = format!(r#"{{"hush": {}}}"#, allow("s3:*"));
    let mut entry = created("aws_ssm_parameter.p", json!({"value": value}));
    entry["change"]["after_sensitive"] = json!({"value": true});
    assert_masked(&plan(&plan_json(&[entry], json!([])).to_string()));
}

#[test]
fn source_and_outputs_mark_values_too() {
    let source = r#"policy = jsonencode({ Statement = { Effect = "Allow", Action = "s3:GetObject", Resource = "arn:aws:s3:::${sensitive("hush")}" } })"#;
    let output = json!({"p": {"sensitive": true, "value": on(r#""arn:aws:s3:::hush""#)}}).to_string();
    for text in [source, &output] {
        assert_masked(&pair(text, &text.replace("GetObject", "*")));
    }
}
