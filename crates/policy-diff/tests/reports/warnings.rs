//! Unknown actions and quotas.

use serde_json::json;

use crate::{allow, part, plan, policy};

fn warnings(before: &[&str], after: &[&str]) -> Vec<String> {
    part(allow(before, "*"), allow(after, "*")).warnings.into_iter().map(|warning| warning.message).collect()
}

#[test]
fn a_new_unknown_action_gets_a_suggestion() {
    for (typo, meant) in [
        ("s3:GetObjetc", "s3:GetObject"),
        ("dynamdb:GetItem", "dynamodb:GetItem"),
        ("lamda:Get*", "lambda:Get*"),
        ("s3:GetObject ", "s3:GetObject"),
    ] {
        let found = warnings(&["sqs:SendMessage"], &[typo]);
        assert!(found.iter().any(|message| message.ends_with(&format!("Did you mean {meant}?"))), "{found:?}");
    }
}

#[test]
fn names_with_no_near_match_share_one_gentle_warning() {
    let found = warnings(&["sqs:SendMessage"], &["s3:SetObject", "s3:Zz*", "s3:GetObject"]);
    assert!(found.len() == 1 && found[0].contains("s3:SetObject and s3:Zz*. The list lacks some"), "{found:?}");
}

#[test]
fn real_names_and_old_text_get_no_warning() {
    assert_eq!(warnings(&["s3:GetObjetc"], &["s3:GetObjetc", "S3:putobject", "ec2:*Volume?", "*"]), [""; 0]);
}

/// A trust policy of exactly this many characters without whitespace.
fn trust_of(size: usize) -> String {
    let padded = |pad| {
        let principal = json!({ "Service": "ec2.amazonaws.com" });
        policy(json!({ "Sid": "a".repeat(pad), "Effect": "Allow", "Principal": principal, "Action": "sts:AssumeRole" }))
    };
    padded(size - padded(0).len()).replace(',', ",\n    ")
}

#[test]
fn a_size_is_warned_of_when_it_crosses_the_quota_of_its_kind() {
    let warnings = |resource_type, attribute, before, after| {
        let mut report = plan(resource_type, attribute, &trust_of(before), &trust_of(after), false);
        report.subjects.remove(0).parts.into_iter().flat_map(|part| part.warnings).collect::<Vec<_>>()
    };
    let over = warnings("aws_iam_role", "assume_role_policy", 200, 2049);
    assert!(over.len() == 1 && over[0].code == "over-quota" && over[0].message.contains("2049"), "{over:?}");
    assert_eq!(warnings("aws_iam_role", "assume_role_policy", 200, 2048), []);
    assert_eq!(warnings("aws_iam_role", "assume_role_policy", 3000, 3001), []);
    assert_eq!(warnings("aws_sqs_queue_policy", "policy", 200, 2049), []);
}
