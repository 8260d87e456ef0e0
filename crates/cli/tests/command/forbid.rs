//! A team's own rules.

use serde_json::{Value, json};

use crate::{Folder, allow, plan, policy, trusting, update};

const IAM_WRITES: &str = include_str!("../../../../examples/forbid/no-iam-writes.json");
const OUR_ACCOUNTS: &str = include_str!("../../../../examples/forbid/only-our-accounts.json");
const PAYROLL: &str = include_str!("../../../../examples/forbid/no-reading-payroll.json");

#[derive(Debug, PartialEq)]
enum Answer {
    Kept,
    Broken,
    Unsure,
}
use Answer::*;

fn answer_of(folder: &Folder, files: &str) -> Answer {
    let report = folder.run(&format!("--format json --forbid rules.json {files}")).report();
    let parts: Vec<_> =
        report["subjects"].as_array().unwrap().iter().flat_map(|own| own["parts"].as_array().unwrap()).collect();
    let is_unsure = |part: &&Value| part["moreAccess"] == "possible" || part["unchecked"]["severity"] == "critical";
    match () {
        () if parts.iter().any(|part| part["findings"][0]["rule"] == "forbidden") => Broken,
        () if parts.iter().any(is_unsure) => Unsure,
        () => Kept,
    }
}

fn answer(rules: &str, before: &[Value], after: &[Value]) -> Answer {
    let folder = Folder::with_pair(&policy(json!(before)), &policy(json!(after))).with("rules.json", rules);
    answer_of(&folder, if before.is_empty() { "/dev/null after.json" } else { "before.json after.json" })
}

fn in_terraform(rules: &str, options: &str, source: &str) -> Answer {
    let folder = Folder::new().with("rules.json", rules).with("a/main.tf", "locals {}").with("b/main.tf", source);
    answer_of(&folder, &format!("{options} a b"))
}

fn rule(members: Value) -> String {
    let mut statement = json!({ "Sid": "Ours", "Effect": "Deny", "Action": "*", "Resource": "*" });
    statement.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    policy(json!([statement])).to_string()
}

fn with(mut statement: Value, member: &str, value: Value) -> Value {
    statement[member] = value;
    statement
}

fn role(name: &str, principal: &str, statement: &str) -> String {
    format!(
        r#"resource "aws_iam_role" "{name}" {{
          name = "{name}"
          assume_role_policy = jsonencode({{ Statement = [{{ Effect = "Allow", Action = "sts:AssumeRole", Principal = {{ {principal} }} }}] }})
        }}
        resource "aws_iam_role_policy" "{name}" {{
          role = aws_iam_role.{name}.id
          policy = jsonencode({{ Statement = [{{ Effect = "Allow", {statement} }}] }})
        }}
        "#
    )
}

const LAMBDA: &str = r#"Service = "lambda.amazonaws.com""#;
const LOGS: &str = r#"Action = "logs:PutLogEvents", Resource = "*""#;

#[test]
fn the_finding_names_the_rule_and_a_real_request_and_fails_every_gate_but_never() {
    let folder =
        Folder::with_pair(&policy(allow("s3:GetObject", "*")), &policy(allow(["s3:GetObject", "iam:Tag*"], "*")));
    let folder = folder.with("iam.json", IAM_WRITES).with("payroll.json", PAYROLL);
    let run = |options: &str| {
        folder.run(&format!("--forbid payroll.json --forbid iam.json {options} before.json after.json"))
    };
    let findings = &run("--format json").report()["subjects"][0]["parts"][0]["findings"];
    assert_eq!(findings.as_array().unwrap().len(), 1);
    assert_eq!(findings[0]["title"], "Breaks a forbid rule: NoIamWrites, by iam:TagRole on *");
    assert_eq!(
        (&findings[0]["request"]["action"], &findings[0]["location"]["file"]),
        (&json!("iam:TagRole"), &json!("after.json"))
    );
    for gate in ["change", "more-access", "critical", "high", "medium", "critical --allow-unknown"] {
        assert_eq!(run(&format!("--fail-on {gate}")).status, 1, "{gate}");
    }
    assert_eq!(run("--fail-on never").status, 0);
}

#[test]
fn only_what_is_newly_gained_breaks_a_rule() {
    let (reads, all) = (allow("s3:GetObject", "arn:aws:s3:::payroll/*"), allow("s3:*", "*"));
    let guard = with(allow("s3:*", "arn:aws:s3:::payroll*"), "Effect", json!("Deny"));
    let other = allow("sqs:SendMessage", "*");
    for (before, after, expected) in [
        (vec![], vec![reads.clone()], Broken),
        (vec![], vec![allow("s3:Get*", "arn:aws:s3:::pay*")], Broken),
        (vec![], vec![json!({ "Effect": "Allow", "NotAction": "iam:*", "Resource": "*" })], Broken),
        (vec![], vec![allow("s3:*", "arn:aws:s3:::payroll-archive/*")], Kept),
        (vec![], vec![allow("s3:PutObject", "*")], Kept),
        (vec![reads.clone()], vec![reads.clone(), other.clone()], Kept),
        (vec![all.clone()], vec![reads], Kept),
        (vec![], vec![all.clone(), guard.clone()], Kept),
        (vec![all.clone(), guard.clone()], vec![all], Broken),
        (vec![other.clone(), guard], vec![other], Broken),
    ] {
        assert_eq!(answer(PAYROLL, &before, &after), expected, "{before:?} {after:?}");
    }
}

#[test]
fn a_rule_may_be_written_as_an_allow_and_may_have_conditions() {
    let rules =
        rule(json!({ "Effect": "Allow", "Condition": { "BoolIfExists": { "aws:MultiFactorAuthPresent": "false" } } }));
    let grant = allow("kms:Decrypt", "*");
    let with_mfa = with(grant.clone(), "Condition", json!({ "Bool": { "aws:MultiFactorAuthPresent": "true" } }));
    assert_eq!(answer(&rules, &[], std::slice::from_ref(&with_mfa)), Kept);
    assert_eq!(answer(&rules, &[with_mfa], &[grant]), Broken);

    let rules = rule(json!({ "Condition": { "ForAnyValue:StringEquals": { "aws:TagKeys": "owner" } } }));
    let tagging = |keys| {
        with(allow("ec2:CreateTags", "*"), "Condition", json!({ "ForAllValues:StringEquals": { "aws:TagKeys": keys } }))
    };
    assert_eq!(answer(&rules, &[], &[tagging(json!(["team"]))]), Kept);
    assert_eq!(answer(&rules, &[], &[tagging(json!(["team", "owner"]))]), Broken);
}

#[test]
fn outsiders_are_told_apart_however_the_rule_and_the_policy_name_them() {
    let ours = json!(["111122223333", "444455556666"]);
    let not_service = json!({ "aws:PrincipalIsAWSService": "false" });
    let spellings = [
        OUR_ACCOUNTS.to_owned(),
        rule(json!({ "NotPrincipal": { "AWS": ours, "Service": "ec2.amazonaws.com" } })),
        rule(
            json!({ "Principal": "*", "Condition": { "StringNotEquals": { "aws:PrincipalAccount": ours }, "BoolIfExists": not_service } }),
        ),
        rule(
            json!({ "Condition": { "ArnNotLike": { "aws:PrincipalArn": ["arn:aws:iam::111122223333:*", "arn:aws:iam::444455556666:*"] }, "BoolIfExists": not_service } }),
        ),
    ];
    let anyone_in = |account| {
        with(trusting(json!("*")), "Condition", json!({ "StringEquals": { "aws:PrincipalAccount": account } }))
    };
    for rules in &spellings {
        for (statement, expected) in [
            (trusting(json!({ "AWS": "arn:aws:iam::444455556666:role/ci" })), Kept),
            (trusting(json!({ "AWS": "111122223333" })), Kept),
            (trusting(json!({ "Service": "ec2.amazonaws.com" })), Kept),
            (anyone_in("111122223333"), Kept),
            (allow("s3:*", "*"), Kept),
            (trusting(json!({ "AWS": "arn:aws:iam::999988887777:role/vendor" })), Broken),
            (trusting(json!({ "Federated": "accounts.google.com" })), Broken),
            (anyone_in("999988887777"), Broken),
            (trusting(json!("*")), Broken),
        ] {
            assert_eq!(answer(rules, &[], std::slice::from_ref(&statement)), expected, "{rules} {statement}");
        }
    }
    for (test, expected) in [
        (json!({ "StringEquals": { "aws:PrincipalOrgID": "o-a1b2c3d4e5" } }), Kept),
        (json!({ "ForAnyValue:StringLike": { "aws:PrincipalOrgPaths": "o-a1b2c3d4e5/r-ab12/*" } }), Kept),
        (json!({ "ForAllValues:StringLike": { "aws:PrincipalOrgPaths": "o-a1b2c3d4e5/r-ab12/*" } }), Broken),
        (json!({ "ArnEquals": { "aws:SourceArn": "arn:aws:sns:eu-west-1:111122223333:news" } }), Kept),
    ] {
        assert_eq!(
            answer(OUR_ACCOUNTS, &[], &[with(trusting(json!("*")), "Condition", test.clone())]),
            expected,
            "{test}"
        );
    }
    let outside_unit =
        json!({ "ForAllValues:StringNotLike": { "aws:PrincipalOrgPaths": "o-a1b2c3d4e5/r-ab12/ou-ab12-safe/*" } });
    assert_eq!(answer(&rule(json!({ "Condition": outside_unit })), &[], &[allow("iam:CreateUser", "*")]), Unsure);
}

#[test]
fn the_caller_under_an_identity_policy_is_its_holder() {
    let admin = "arn:aws:iam::111122223333:role/admin";
    let writes = r#"Action = "iam:CreateUser", Resource = "*""#;
    let exempting = [
        json!({ "NotPrincipal": { "AWS": admin } }),
        json!({ "Condition": { "ArnNotEquals": { "aws:PrincipalArn": admin } } }),
    ];
    for rules in exempting.map(|members| rule(with(members, "Action", json!("iam:*")))) {
        assert_eq!(in_terraform(&rules, "", &role("admin", LAMBDA, writes)), Kept);
        assert_eq!(in_terraform(&rules, "", &role("ci", LAMBDA, writes)), Broken);
        assert_eq!(in_terraform(&rules, "--account 444455556666", &role("admin", LAMBDA, writes)), Broken);
        assert_eq!(answer(&rules, &[], &[allow("iam:CreateUser", "*")]), Broken);
    }
    let naming = |principal| rule(json!({ "Action": "iam:*", "Principal": { "AWS": principal } }));
    assert_eq!(in_terraform(&naming(admin), "", &role("admin", LAMBDA, writes)), Broken);
    assert_eq!(in_terraform(&naming(admin), "", &role("ci", LAMBDA, writes)), Kept);
    for (options, expected) in [("", Unsure), ("--account 111122223333", Broken), ("--account 444455556666", Kept)] {
        assert_eq!(in_terraform(&naming("111122223333"), options, &role("ci", LAMBDA, writes)), expected);
    }
}

#[test]
fn a_trust_policy_is_held_to_rules_on_its_own_role_alone() {
    let rules = rule(json!({ "Action": "sts:AssumeRole", "Resource": "arn:aws:iam::*:role/admin" }));
    assert_eq!(in_terraform(&rules, "", &role("admin", LAMBDA, LOGS)), Broken);
    assert_eq!(in_terraform(&rules, "", &role("ci", LAMBDA, LOGS)), Kept);
}

#[test]
fn a_reference_is_followed_as_far_as_it_is_known_and_is_otherwise_no_pass() {
    let rest = role("other", LAMBDA, LOGS)
        + r#"
        data "aws_caller_identity" "here" {}
        variable "given" { type = string }
        resource "aws_s3_bucket" "logs" { bucket = "logs" }
        resource "aws_s3_bucket" "each" { bucket = "logs-${var.given}" }
        resource "aws_s3_bucket" "any" { bucket = "pay${var.given}" }
        resource "aws_s3_bucket" "made" { bucket_prefix = "logs-" }
        provider "aws" { alias = "vendor" }
        data "aws_caller_identity" "there" { provider = aws.vendor }
        resource "aws_s3_bucket" "pay" { bucket = "payroll" }
    "#;
    for (principal, expected) in [
        ("aws_iam_role.other.arn", Kept),
        ("data.aws_caller_identity.there.account_id", Unsure),
        ("data.aws_caller_identity.here.account_id", Kept),
        (r#""arn:aws:iam::${data.aws_caller_identity.here.account_id}:role/${var.given}""#, Kept),
        (r#""arn:aws:iam::${var.given}:root""#, Unsure),
    ] {
        let source = role("ci", &format!("AWS = {principal}"), LOGS) + &rest;
        assert_eq!(in_terraform(OUR_ACCOUNTS, "", &source), expected, "{principal}");
    }
    let naming = |name| {
        rule(json!({ "Action": "sts:*", "Principal": { "AWS": format!("arn:aws:iam::111122223333:role/{name}") } }))
    };
    let source = role("ci", "AWS = aws_iam_role.other.arn", LOGS) + &rest;
    assert_eq!(["other", "third"].map(|name| in_terraform(&naming(name), "", &source)), [Broken, Kept]);
    for (bucket, expected) in [
        ("aws_s3_bucket.logs.arn", Kept),
        ("aws_s3_bucket.pay.arn", Broken),
        ("aws_s3_bucket.each.arn", Kept),
        ("aws_s3_bucket.made.arn", Kept),
        ("aws_s3_bucket.any.arn", Unsure),
        ("var.given", Unsure),
    ] {
        let source = role("ci", LAMBDA, &format!(r#"Action = "s3:GetObject", Resource = "${{{bucket}}}/*""#)) + &rest;
        assert_eq!(in_terraform(PAYROLL, "", &source), expected, "{bucket}");
    }
}

#[test]
fn attachments_and_boundaries_are_held_to_the_rules() {
    let attaching = |arn: &str| {
        role("ci", LAMBDA, LOGS)
            + &format!(
                "resource \"aws_iam_role_policy_attachment\" \"a\" {{\n role = aws_iam_role.ci.name\n policy_arn = \"{arn}\"\n}}"
            )
    };
    assert_eq!(in_terraform(IAM_WRITES, "", &attaching("arn:aws:iam::aws:policy/IAMFullAccess")), Broken);
    assert_eq!(in_terraform(IAM_WRITES, "", &attaching("arn:aws:iam::aws:policy/IAMReadOnlyAccess")), Kept);
    assert_eq!(in_terraform(IAM_WRITES, "", &attaching("arn:aws:iam::111122223333:policy/elsewhere")), Unsure);

    let bounded = |arn: &str| {
        role("ci", LAMBDA, LOGS).replace("name = \"ci\"", &format!("name = \"ci\"\npermissions_boundary = \"{arn}\""))
    };
    for (arn, expected) in [("aws:policy/ReadOnlyAccess", Broken), ("111122223333:policy/cap", Unsure)] {
        let folder = Folder::new().with("rules.json", IAM_WRITES).with("b/main.tf", role("ci", LAMBDA, LOGS));
        assert_eq!(answer_of(&folder.with("a/main.tf", bounded(&format!("arn:aws:iam::{arn}"))), "a b"), expected);
    }
}

#[test]
fn a_masked_part_breaks_a_rule_without_showing_how() {
    let mut change = update(
        "p",
        &policy(allow("s3:GetObject", "*")),
        &policy(allow("iam:CreateUser", "arn:aws:iam::*:user/hush-hush")),
    );
    change["change"]["after_sensitive"] = json!({ "policy": true });
    let folder = Folder::new().with("plan.json", plan(&[change], &[])).with("rules.json", IAM_WRITES);
    for format in ["text", "markdown", "json", "sarif"] {
        let run = folder.run(&format!("--forbid rules.json --fail-on critical --format {format} plan.json"));
        assert!(run.status == 1 && run.stdout.contains("forbid rule") && !run.stdout.contains("hush"), "{run:?}");
    }
}

#[test]
fn the_example_forbids_each_write_of_iam_and_no_read() {
    let data = policy_diff::Data::built_in();
    let is_read = |level| level >= policy_diff::AccessLevel::Read;
    let (reads, writes): (Vec<_>, Vec<_>) =
        data.actions().unwrap().starting_with("iam:").partition(|own| is_read(own.level));
    let forbidden = serde_json::from_str::<Value>(IAM_WRITES).unwrap()["Statement"][0]["Action"].clone();
    let writes: Vec<_> = writes.iter().map(|own| own.name).collect();
    let run = Folder::with_pair(&policy(allow(forbidden, "*")), &policy(allow(writes, "*")))
        .run("--fail-on more-access before.json after.json");
    assert_eq!(run.status, 0, "{}", run.stdout);
    assert_eq!(answer(IAM_WRITES, &[], &[allow(reads.iter().map(|own| own.name).collect::<Vec<_>>(), "*")]), Kept);
}

#[test]
fn a_file_that_would_forbid_less_than_it_seems_to_is_an_error_with_its_line() {
    let statement = |members: &str| format!("{{\"Statement\": [\n{{\"Effect\": \"Deny\", {members}}}]}}");
    for (text, place) in [
        (String::new(), "rules.json:1:"),
        ("{}".into(), "rules.json:1:"),
        (r#"{"Statement": []}"#.into(), "rules.json:1:"),
        ("{\"Statement\": [\n{".into(), "rules.json:2:"),
        (statement(r#""Action": [], "Resource": "*""#), "rules.json:2:"),
        (statement(r#""NotAction": "*", "Resource": "*""#), "rules.json:2:"),
        (statement(r#""Action": "GetObject", "Resource": "*""#), "rules.json:2:"),
        (statement(r#""Action": "*", "Resource": "arn:aws:s3::payroll/*""#), "rules.json:2:"),
        (statement(r#""Action": "*", "NotPrincipal": "*""#), "rules.json:2:"),
        (statement(r#""Action": "*", "Principal": {"AWS": "arn:aws:iam::*:role/a"}"#), "rules.json:2:"),
        (statement(r#""Action": "*", "Resource": "*", "Condition": {"Bool": {"a": "flase"}}"#), "rules.json:2:"),
        (statement(r#""Resource": "*""#), "rules.json:2:"),
        (statement(r#""Action": "*", "Resource": "*", "Conditon": {}"#), "rules.json:2:"),
        (statement(r#""Action": "*", "Resource": "*", "Condition": {"StringEqual": {"a": "b"}}"#), "rules.json:2:"),
    ] {
        let same = policy(allow("s3:GetObject", "*"));
        let folder = Folder::with_pair(&same, &same).with("rules.json", &text);
        folder.run("--forbid rules.json --fail-on never before.json after.json").assert_refused(place);
        folder.run("--forbid gone.json before.json after.json").assert_refused("gone.json");
    }
}

#[test]
fn a_misspelt_or_misplaced_action_is_pointed_out() {
    let same = policy(allow("s3:GetObject", "*"));
    let folder =
        Folder::with_pair(&same, &same).with("rules.json", rule(json!({ "Action": ["iam:CreateUsr", "IAM:put*"] })));
    let notes = &folder.run("--forbid rules.json --format json before.json after.json").report()["notes"];
    assert_eq!(notes, &json!(["The forbid rule Ours names iam:CreateUsr, which matches no action in AWS's list."]));
    let folder = folder
        .with("rules.json", rule(json!({ "Action": ["s3:GetObject", "s3:List*"], "Resource": "arn:aws:s3:::a" })));
    let notes = &folder.run("--forbid rules.json --format json before.json after.json").report()["notes"];
    assert_eq!(notes, &json!(["The forbid rule Ours names s3:GetObject, which acts on none of its resources."]));
}

#[test]
fn a_file_in_the_gates_folder_is_no_grant_unless_the_source_uses_it() {
    let folder = Folder::new().with("a/main.tf", "locals {}").with("b/main.tf", "locals {}");
    let folder = folder.with("b/.policy-diff/rules.json", rule(json!({ "Effect": "Allow" })));
    let run = |folder: &Folder| folder.run("--fail-on high --forbid b/.policy-diff/rules.json a b");
    assert!(run(&folder).status == 0 && run(&folder).stdout.contains("The gate's own files change"));
    let using = "resource \"aws_iam_policy\" \"p\" {\n policy = file(\".policy-diff/rules.json\")\n}";
    assert_eq!(run(&folder.with("b/main.tf", using)).status, 1);
}
