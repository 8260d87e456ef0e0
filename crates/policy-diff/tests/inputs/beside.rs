//! Values that stand beside a policy, and feed it or say who gets it.

use policy_diff::Verdict::{Equivalent, Mixed, Unknown, Widened};
use serde_json::{Value, json};

use crate::{allow, as_json, edit, pair};

fn policy() -> Value {
    serde_json::from_str(&allow("s3:GetObject")).unwrap()
}

fn trust(principal: Value) -> Value {
    json!({"Statement": [{"Effect": "Allow", "Principal": {"AWS": principal}, "Action": "sts:AssumeRole"}]})
}

fn role(principal: Value) -> Value {
    json!({"Type": "AWS::IAM::Role", "Properties": {"AssumeRolePolicyDocument": trust(principal)}})
}

#[test]
fn a_list_beside_a_pasted_policy_counts() {
    for paste in [
        json!({"Policies": ["old", policy()]}),
        json!(["old", policy()]),
        json!({"Policies": [{"S3ReadPolicy": {"BucketName": "old"}}, policy()]}),
        json!({"PolicyName": "p", "PolicyDocument": policy(), "Roles": ["old"]}),
        json!([{"UserName": "u", "GroupList": ["old"], "UserPolicyList": [{"PolicyDocument": policy()}]}]),
        json!([{"RoleName": "r", "AssumeRolePolicyDocument": trust(json!("*")), "Attached": ["old"]}]),
    ] {
        assert_eq!(edit(&paste.to_string(), "old", "new"), Unknown, "{paste}");
    }
    let listing = |items: Value| json!({"Policies": items}).to_string();
    assert_ne!(
        pair(&listing(json!([policy()])), &listing(json!([policy(), "AdministratorAccess"]))).verdict,
        Equivalent
    );
    let tagged = json!({"Policy": policy().to_string(), "RevisionId": "old", "Tags": [{"Key": "k", "Value": "old"}]});
    assert_eq!(edit(&tagged.to_string(), "old", "new"), Equivalent);
}

#[test]
fn a_renamed_boundary_is_still_a_cap() {
    let boundary = "\"arn:aws:iam::111122223333:policy/cap\"";
    let reply = format!(r#"{{"Boundary": {boundary}, "Trust": {}}}"#, trust(json!("*")));
    assert_eq!(edit(&reply, boundary, "null"), Widened);
}

#[test]
fn what_a_template_feeds_to_a_policy_counts() {
    let call = json!({"action": "putRolePolicy", "parameters": {"RoleName": "old", "PolicyDocument": allow("s3:*")}});
    let stored = json!({"Type": "AWS::SSM::Parameter", "Properties": {"Name": "/account", "Value": "old"}});
    for (template, verdict) in [
        (json!({"Resources": {"X": {"Type": "Custom::AWS", "Properties": {"Create": call.to_string()}}}}), Unknown),
        (json!({"Resources": {"S": stored, "R": role(json!("{{resolve:ssm:/account}}"))}}), Unknown),
        (json!({"Resources": {"S": stored, "R": role(json!("{{resolve:ssm:/other}}"))}}), Equivalent),
        (
            json!({
                "Parameters": {"P": {"Type": "String", "Default": allow("s3:old")}},
                "Resources": {"X": {"Type": "AWS::New::Thing", "Properties": {"Rules": {"Ref": "P"}}}},
            }),
            Mixed,
        ),
    ] {
        assert_eq!(edit(&template.to_string(), "old", "new"), verdict, "{template}");
    }
}

#[test]
fn a_stack_s_values_count_and_keep_their_secrets() {
    let body =
        json!({"Parameters": {"A": {"Type": "String", "NoEcho": true}}, "Resources": {"R": role(json!({"Ref": "A"}))}});
    let stack = |value: &str| json!({"TemplateBody": body.to_string(), "Parameters": [{"ParameterKey": "A", "ParameterValue": value}]});
    let forms: [fn(Value) -> Value; 3] = [
        |stack| stack,
        |stack| json!({"StackSet": stack}),
        |stack| json!({"Resources": {"S": {"Type": "AWS::CloudFormation::StackSet", "Properties": stack}}}),
    ];
    for form in forms {
        let report = pair(&form(stack("hush-one")).to_string(), &form(stack("hush-two")).to_string());
        assert!(report.verdict == Unknown && !as_json(&report).contains("hush"), "{}", as_json(&report));
    }
}

#[test]
fn another_tool_s_file_keeps_a_no_echo_default() {
    let file = |secret: &str| json!({"provider": {"iam": policy()}, "resources": {"Parameters": {"P": {"NoEcho": true, "Default": secret}}}});
    let report = pair(&file("hush-one").to_string(), &file("hush-two").to_string());
    assert!(report.verdict == Unknown && !as_json(&report).contains("hush"));
}

#[test]
fn quotes_and_the_order_of_a_test_s_operands_are_no_change() {
    let mut conditional = role(json!({"Ref": "A"}));
    conditional["Condition"] = json!("C");
    let template = |default: Value, operands: Value| {
        let parameters = json!({"A": {"Type": "String", "Default": default}});
        json!({"Parameters": parameters, "Conditions": {"C": {"Fn::Equals": operands}}, "Resources": {"R": conditional}})
            .to_string()
    };
    let before = template(json!(111122223333u64), json!([{"Ref": "A"}, true]));
    let verdict = |flag: &str| pair(&before, &template(json!("111122223333"), json!([flag, {"Ref": "A"}]))).verdict;
    assert_eq!(["true", "false"].map(verdict), [Equivalent, Mixed]);
}
