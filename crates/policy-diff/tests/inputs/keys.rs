//! Condition keys with an expression in them, as a trust policy for an OIDC provider has.

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};

use crate::{block, edit, pair};

const ROLE: &str = r#"name = "worker"
assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{
  Effect = "Allow", Action = ["sts:AssumeRoleWithWebIdentity"], Principal = { Federated = var.provider_arn }
  Condition = { StringEquals = { "${var.issuer}:sub" = ["jobs", "web"], "${var.issuer}:aud" = "sts" } }
}] })"#;

#[test]
fn a_key_that_both_sides_have_is_read_like_any_other() {
    let role = block("aws_iam_role", "worker", ROLE);
    for (old, new, verdict) in [
        ("WebIdentity\"", "WebIdentity\", \"sts:TagSession\"", Widened),
        ("\"web\"", "\"web\", \"cron\"", Widened),
        (", \"web\"", "", Narrowed),
        ("\"web\"", "\"cron\"", Mixed),
        ("\"jobs\", \"web\"", "\"web\", \"jobs\"", Equivalent),
        (", \"${var.issuer}:aud\" = \"sts\"", "", Widened),
        // The two may be one issuer.
        ("${var.issuer}:sub", "${data.aws_ssm_parameter.issuer.value}:sub", Unknown),
    ] {
        assert_eq!(edit(&role, old, new), verdict, "{old} to {new}");
    }
}

#[test]
fn the_example_spells_the_key() {
    let role = block("aws_iam_role", "worker", ROLE);
    let report = pair(&role, &role.replace("\"web\"", "\"web\", \"cron\""));
    let example = &report.subjects[0].parts[0].examples[0];
    assert!(example.sentence.contains("${var.issuer}:sub is cron"), "{}", example.sentence);
    assert!(example.request.context.contains_key("${var.issuer}:sub"));
}

#[test]
fn such_a_key_may_be_one_that_holds_several_values() {
    let policy = |conditions: &[&str]| {
        let statement = |test: &&str| {
            format!("{{ Effect = \"Allow\", Action = \"s3:*\", Resource = \"*\", Condition = {{ {test} }} }}")
        };
        let statements: Vec<_> = conditions.iter().map(statement).collect();
        block("aws_iam_policy", "p", &format!("policy = jsonencode({{ Statement = [{}] }})", statements.join(", ")))
    };
    let either = policy(&["StringEquals = { \"${var.key}\" = \"a\" }", "StringNotEquals = { \"${var.key}\" = \"a\" }"]);
    assert_ne!(pair(&either, &policy(&[""])).verdict, Equivalent);
}
