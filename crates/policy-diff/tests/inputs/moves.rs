//! What leaves one of an identity's policies and arrives in another is no change, whichever resources hold them.

use policy_diff::Report;
use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use serde_json::{Value, json};

use crate::plans::{change, plan_json};
use crate::{allow, changed_values, plan, verdicts, warnings};

fn inline(role: &str, name: &str, actions: &[&str]) -> Value {
    let document =
        json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": actions, "Resource": "*"}]});
    json!({"role": role, "name": name, "policy": document.to_string()})
}

fn created(address: &str, values: Value) -> Value {
    change(address, &["create"], json!(null), values, json!({}))
}

fn destroyed(address: &str, values: Value) -> Value {
    change(address, &["delete"], values, json!(null), json!({}))
}

fn updated(address: &str, before: Value, after: Value) -> Value {
    change(address, &[if before == after { "no-op" } else { "update" }], before, after, json!({}))
}

fn report(changes: &[Value]) -> Report {
    plan(&plan_json(changes, json!([])).to_string())
}

#[test]
fn an_action_moves_between_inline_policies_of_one_role_only() {
    let moved = |to: &str| {
        report(&[
            updated(
                "aws_iam_role_policy.a",
                inline("app", "a", &["s3:GetObject", "sqs:*"]),
                inline("app", "a", &["s3:GetObject"]),
            ),
            updated("aws_iam_role_policy.b", inline(to, "b", &["kms:Sign"]), inline(to, "b", &["kms:Sign", "sqs:*"])),
        ])
    };
    assert_eq!((moved("app").verdict, moved("ops").verdict), (Equivalent, Mixed));
}

#[test]
fn what_is_left_over_shows_on_the_resource_that_holds_it() {
    let old = destroyed("aws_iam_role_policy.a", inline("app", "a", &["s3:GetObject", "sqs:*"]));
    let report = report(&[old, created("module.m.aws_iam_role_policy.b", inline("app", "b", &["sqs:*", "kms:Sign"]))]);
    assert_eq!(verdicts(&report), [("aws_iam_role_policy.a", Narrowed), ("module.m.aws_iam_role_policy.b", Widened)]);
    assert_eq!(changed_values(&report), ["kms:Sign", "s3:GetObject"]);
}

#[test]
fn a_destroy_that_can_undo_a_create_is_warned_of() {
    let recreated = |name| {
        let old = destroyed("aws_iam_role_policy.a", inline("app", "a", &["sqs:*"]));
        report(&[old, created("module.m.aws_iam_role_policy.a", inline("app", name, &["sqs:*"]))])
    };
    let (same, other) = (recreated("a"), recreated("b"));
    assert_eq!((same.verdict, warnings(&same)), (Equivalent, vec!["destroy-may-undo-create"]));
    assert_eq!((other.verdict, warnings(&other)), (Equivalent, vec![]));

    let policy = json!({"bucket": "logs", "policy": allow("s3:GetObject")});
    let bucket =
        report(&[destroyed("aws_s3_bucket_policy.a", policy.clone()), created("aws_s3_bucket_policy.b", policy)]);
    assert_eq!((bucket.verdict, warnings(&bucket)), (Equivalent, vec!["destroy-may-undo-create"]));
}

#[test]
fn a_policy_with_other_holders_is_judged_alone() {
    let arn = "arn:aws:iam::111122223333:policy/p";
    let managed = |actions: &[&str]| json!({"arn": arn, "name": "p", "policy": inline("", "", actions)["policy"]});
    let attachment = json!({"role": "app", "policy_arn": arn});
    let report = report(&[
        updated("aws_iam_policy.p", managed(&["kms:Sign"]), managed(&["kms:Sign", "sqs:*"])),
        updated("aws_iam_role_policy_attachment.p", attachment.clone(), attachment),
        destroyed("aws_iam_role_policy.a", inline("app", "a", &["sqs:*"])),
    ]);
    assert_eq!(verdicts(&report), [("aws_iam_policy.p", Widened), ("aws_iam_role_policy.a", Equivalent)]);
}

#[test]
fn a_roles_copy_of_a_policy_hides_no_edit_to_it() {
    let role = |actions: &[&str]| json!({"name": "app", "inline_policy": [{"name": "a", "policy": inline("", "", actions)["policy"]}]});
    let policy = inline("app", "a", &["sqs:*"]);
    let resting = updated("aws_iam_role.app", role(&["sqs:*"]), role(&["sqs:*"]));
    assert_eq!(
        verdicts(&report(&[resting, destroyed("aws_iam_role_policy.a", policy.clone())])),
        [("aws_iam_role_policy.a", Narrowed)]
    );
    let edited = updated("aws_iam_role.app", role(&["sqs:*"]), role(&["*"]));
    assert_eq!(report(&[edited, updated("aws_iam_role_policy.a", policy.clone(), policy)]).verdict, Widened);
}

#[test]
fn drift_and_its_repair_do_not_cancel() {
    let policy = inline("app", "a", &["sqs:*"]);
    let mut root = plan_json(&[created("aws_iam_role_policy.a", policy.clone())], json!([]));
    root["resource_drift"] = json!([destroyed("aws_iam_role_policy.a", policy)]);
    assert_eq!(
        verdicts(&plan(&root.to_string())),
        [("aws_iam_role_policy.a", Widened), ("drift:aws_iam_role_policy.a", Narrowed)]
    );
}

#[test]
fn nothing_moves_between_accounts_or_between_plans() {
    let policy = || inline("ci", "a", &["*"]);
    let configured = json!([{"address": "aws_iam_role_policy.live", "provider_config_key": "aws.live"}]);
    let mut root = plan_json(
        &[destroyed("aws_iam_role_policy.dev", policy()), created("aws_iam_role_policy.live", policy())],
        configured,
    );
    let with = |root: &mut Value, key: &str| {
        let provider = |value: &str| json!({"name": "aws", "expressions": {key: {"constant_value": value}}});
        root["configuration"]["provider_config"] = json!({"aws": provider("a"), "aws.live": provider("b")});
        plan(&root.to_string()).verdict
    };
    assert_eq!((with(&mut root, "profile"), with(&mut root, "region")), (Mixed, Equivalent));

    let text = |sign: &str, label: &str, words: &str| {
        let lines = format!("{sign} role = \"ci\"\n{sign} name = \"a\"\n{sign} policy = {}", json!(allow("*")));
        format!(
            "# aws_iam_role_policy.{label} will be {words}\n{sign} resource \"aws_iam_role_policy\" \"{label}\" {{\n{lines}\n}}\n"
        )
    };
    let (old, new) = (text("-", "dev", "destroyed"), text("+", "live", "created"));
    assert_eq!(plan(&format!("{old}{new}")).verdict, Equivalent);
    assert_eq!(plan(&format!("{old}Plan: 0 to add, 0 to change, 1 to destroy.\n{new}")).verdict, Mixed);
}

#[test]
fn a_policy_that_takes_anothers_name_may_replace_it() {
    let guard = inline("app", "guard", &["sqs:*"]);
    let renamed = change(
        "aws_iam_role_policy.p",
        &["delete", "create"],
        inline("app", "p", &["*"]),
        inline("app", "guard", &["*"]),
        json!({}),
    );
    assert_eq!(report(&[updated("aws_iam_role_policy.guard", guard.clone(), guard), renamed]).verdict, Unknown);
}
