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

fn marked(address: &str, key: &str, value: &str) -> Value {
    let mut entry = created(address, json!({key: value}));
    entry["change"]["after_sensitive"] = json!({key: true});
    entry
}

/// An ordinary policy beside the changes stays readable.
#[track_caller]
fn assert_only_copies_masked(mut root: Value) {
    let plain = created("aws_iam_policy.plain", json!({"policy": on(r#""arn:aws:s3:::plain""#)}));
    root["resource_changes"].as_array_mut().unwrap().push(plain);
    let report = plan(&root.to_string());
    assert_masked(&report);
    assert!(as_json(&report).contains("arn:aws:s3:::plain"));
}

#[test]
fn a_copy_of_a_sensitive_policy_is_masked_in_any_spelling() {
    let secret = r#"{"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Principal": "*", "Action": ["s3:GetObject", "s3:PutObject"], "Resource": "*",
         "Condition": {"StringEquals": {"aws:Referer": ["hush"]}, "Bool": {"aws:SecureTransport": true}}},
        {"Effect": "Allow", "Principal": {"AWS": "111122223333"}, "Action": "s3:hush", "Resource": "*"}]}"#;
    let first = json!({"Sid": "", "Effect": "Allow", "Principal": {"AWS": "*"}, "Resource": ["*"],
        "Action": ["s3:PutObject", "s3:GetObject"],
        "Condition": {"StringEquals": {"aws:Referer": "hush"}, "Bool": {"aws:SecureTransport": "true"}}});
    let second = json!({"Effect": "Allow", "Principal": {"AWS": ["arn:aws:iam::111122223333:root"]},
        "Action": ["s3:hush"], "Resource": "*"});
    let alone = json!({"Statement": [second]}).to_string();
    for (secret, statements) in [(secret, json!([second, first])), (secret, first), (&alone, second)] {
        let copy = json!({"policy": json!({"Version": "2012-10-17", "Statement": statements}).to_string()});
        let changes = [marked("aws_s3_bucket_policy.p", "policy", secret), created("aws_s3_bucket.b", copy)];
        assert_only_copies_masked(plan_json(&changes, json!([])));
    }
}

#[test]
fn any_marked_value_is_masked_inside_a_longer_string() {
    let copy =
        |value: &str| created("aws_iam_policy.p", json!({"policy": on(&format!(r#""arn:aws:s3:::{value}/*""#))}));
    let long = format!("hush{}", "é".repeat(100));
    let nested = json!({"on": "true", "db": [json!({"id": "hush"}).to_string()]}).to_string();
    for (secret, used) in [("hush", "hush"), ("hush\n", "hush"), (&long, &long), (&nested, "hush")] {
        let changes = [copy(used), marked("aws_ssm_parameter.x", "value", secret)];
        assert_only_copies_masked(plan_json(&changes, json!([])));
    }
    let mut root = plan_json(&[copy("hush")], json!([]));
    root["output_changes"] = json!({"o": {"after": "hush", "after_sensitive": true}});
    assert_only_copies_masked(root);

    // Many that start like the ordinary policy's resource.
    let arn = |index| marked(&format!("aws_ssm_parameter.x{index}"), "value", &format!("arn:aws:s3:::hush{index}"));
    let changes: Vec<_> = (0..300).map(arn).chain([copy("hush7")]).collect();
    assert_only_copies_masked(plan_json(&changes, json!([])));
}

#[test]
fn a_state_marks_only_the_end_of_a_path() {
    let path =
        json!([{"type": "get_attr", "value": "list"}, {"type": "index", "value": {"value": 1, "type": "number"}}]);
    let resource = |kind: &str, name: &str, attributes: Value, marks: Value| {
        let instance = json!({"attributes": attributes, "sensitive_attributes": marks});
        json!({"mode": "managed", "type": kind, "name": name, "instances": [instance]})
    };
    let policy = |name, arn| resource("aws_iam_policy", name, json!({"policy": on(arn)}), json!([]));
    let values = resource("terraform_data", "x", json!({"list": ["plain", "hush"]}), json!([path]));
    let resources = [values, policy("a", r#""arn:aws:s3:::hush""#), policy("b", r#""arn:aws:s3:::plain""#)];
    let text = json!({"version": 4, "lineage": "l", "resources": resources}).to_string();
    let report = pair(&text, &text.replace("GetObject", "*"));
    assert_masked(&report);
    assert!(as_json(&report).contains("arn:aws:s3:::plain"));
}

#[test]
fn a_resource_cut_out_of_a_plan_is_a_plan() {
    let entry = marked("aws_iam_policy.p", "policy", &on(r#""arn:aws:s3:::hush""#));
    assert_masked(&plan(&entry.to_string()));
    assert_masked(&plan(&json!([entry, created("aws_vpc.v", json!({}))]).to_string()));
    let [before, after] = ["s3:GetObject", "*"].map(|action| json!({"policy": allow(action)}));
    let update = change("aws_iam_policy.p", &["update"], before, after, json!({}));
    assert_eq!(pair(&allow("s3:GetObject"), &update.to_string()).verdict, Verdict::Widened);
}

#[test]
fn a_piece_of_state_keeps_its_marks_or_is_refused() {
    let values = json!({"policy": on(r#""arn:aws:s3:::hush""#)});
    let instance = json!({"attributes": values, "sensitive_attributes": [[{"type": "get_attr", "value": "policy"}]]});
    let raw = json!({"mode": "managed", "type": "aws_iam_policy", "name": "p", "instances": [instance]});
    let shown = json!({"address": "aws_iam_policy.p", "type": "aws_iam_policy", "values": values,
        "sensitive_values": {"policy": true}});
    let module = json!({"resources": [shown]});
    let pieces = [json!([raw]), json!({"resources": [raw]}), raw, json!([shown]), shown];
    for piece in pieces.into_iter().chain([json!({"root_module": module}), module]) {
        let text = piece.to_string();
        assert_masked(&pair(&text, &text.replace("GetObject", "*")));
    }
    let entry = marked("aws_iam_policy.p", "policy", &allow("s3:*"));
    for piece in [&instance, &entry["change"], &json!({"wrapped": [entry]})] {
        let error = crate::try_compare(&allow("s3:*"), Some(&piece.to_string())).unwrap_err();
        assert!(error.message.contains("piece of a Terraform plan or state"), "{}", error.message);
    }
}

#[test]
fn every_value_of_a_no_echo_parameter_is_masked() {
    let template =
        |parameter: Value, resource: Value| json!({"Parameters": {"P": parameter}, "Resources": {"R": resource}});
    let copy: Value = serde_json::from_str(&on(r#""arn:aws:s3:::hush-hush""#)).unwrap();
    let policy = json!({"Type": "AWS::IAM::ManagedPolicy", "Properties": {"PolicyDocument": copy}});
    let parameters = [
        json!({"Type": "String", "NoEcho": true, "AllowedValues": ["hush-hush"]}),
        json!({"Type": "CommaDelimitedList", "NoEcho": true, "Default": "other, hush-hush"}),
    ];
    for parameter in parameters {
        let text = template(parameter, policy.clone()).to_string();
        assert_masked(&pair(&text, &text.replace("GetObject", "*")));
    }
    let inner = json!({"Type": "String", "NoEcho": true, "Default": "hush-old"});
    let as_yaml = format!("Parameters:\n  P: {inner}\n");
    for body in [template(inner, json!({})).to_string(), format!("{as_yaml}  - broken: ["), as_yaml] {
        let stack = json!({"Type": "AWS::CloudFormation::StackSet", "Properties": {"TemplateBody": body}});
        let text = json!({"Resources": {"S": stack}}).to_string();
        let report = pair(&text, &text.replace("-old", "-new"));
        assert!(report.verdict == Verdict::Unknown && !as_json(&report).contains("hush"), "{body}");
    }
}

#[test]
fn a_no_echo_default_in_terraform_s_stack_is_masked() {
    let body = |value: &str| json!({"Parameters": {"P": {"NoEcho": true, "Default": value}}}).to_string();
    let source =
        |value| format!("resource \"aws_cloudformation_stack\" \"s\" {{\ntemplate_body = {:?}\n}}", body(value));
    let planned =
        plan_json(&[created("aws_cloudformation_stack.s", json!({"template_body": body("hush-new")}))], json!([]))
            .to_string();
    for report in [pair(&source("hush-old"), &source("hush-new")), plan(&planned)] {
        assert!(report.verdict == Verdict::Unknown && !as_json(&report).contains("hush"));
    }
}
