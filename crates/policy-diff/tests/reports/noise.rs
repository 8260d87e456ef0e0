//! Each kind of noise is hidden under its own reason, and only where that is sound.

use policy_diff::{Part, Verdict};
use serde_json::{Value, json};

use crate::{DATA, allow, deny, part, report, when};

fn reasons(part: &Part) -> Vec<Value> {
    let mut reasons: Vec<_> = part.ignored.iter().map(|hidden| json!(hidden.reason)).collect();
    reasons.dedup();
    reasons
}

fn of_texts(before: &str, after: &str) -> Part {
    report(before, Some(after), None, &DATA).subjects.remove(0).parts.remove(0)
}

const BASE: &str = r#"{"Version":"2012-10-17","Id":"a","Statement":[{"Sid":"s","Effect":"Allow","Principal":{"AWS":"111122223333"},"Action":["s3:GetObject","s3:PutObject"],"Resource":"arn:aws:s3:::b/*","Condition":{"Bool":{"aws:SecureTransport":"true"},"ArnLike":{"aws:SourceArn":"arn:aws:sns:*:*:t"}}},{"Effect":"Deny","Principal":"*","Action":"s3:Delete*","Resource":"arn:aws:s3:::b"}]}"#;

#[test]
fn each_respelling_has_its_reason_code() {
    for (reason, old, new) in [
        ("layout", r#"{"Version""#, "{\n  \"Version\""),
        ("key-order", r#""Sid":"s","Effect":"Allow""#, r#""Effect":"Allow","Sid":"s""#),
        ("list-order", r#""s3:GetObject","s3:PutObject""#, r#""s3:PutObject","s3:GetObject""#),
        ("duplicate", r#""s3:PutObject""#, r#""s3:PutObject","s3:PutObject""#),
        ("scalar-or-list", r#""s3:Delete*""#, r#"["s3:Delete*"]"#),
        ("value-spelling", r#""true""#, "true"),
        ("action-case", "s3:GetObject", "S3:getobject"),
        ("key-case", "aws:SecureTransport", "AWS:securetransport"),
        ("operator-synonym", "ArnLike", "ArnEquals"),
        ("sid", r#""Sid":"s""#, r#""Sid":"t""#),
        ("id", r#""Id":"a""#, r#""Id":"b""#),
        ("version", "2012-10-17", "2008-10-17"),
        ("account-root", r#""111122223333""#, r#""arn:aws-cn:iam::111122223333:root""#),
        ("everyone", r#""Principal":"*""#, r#""Principal":{"AWS":"*"}"#),
        ("empty-condition", r#""Effect":"Deny""#, r#""Condition":{},"Effect":"Deny""#),
    ] {
        let part = of_texts(BASE, &BASE.replacen(old, new, 1));
        assert_eq!((part.verdict, reasons(&part)), (Verdict::Equivalent, vec![json!(reason)]), "{new}");
    }
}

#[test]
fn version_matters_once_there_is_a_variable() {
    let before = BASE.replace(":::b/*", ":::b/${aws:username}");
    let part = of_texts(&before, &before.replace("2012-10-17", "2008-10-17"));
    assert_eq!(part.verdict, Verdict::Mixed);
    assert!(part.changes.iter().any(|change| change.element == "Version"));
}

#[test]
fn a_condition_value_keeps_its_case() {
    let tagged = |value| json!([when(allow(&["s3:*"], "*"), "StringEquals", "aws:PrincipalTag/team", value)]);
    assert_eq!(part(tagged("Blue"), tagged("blue")).verdict, Verdict::Mixed);
}

#[test]
fn edits_without_effect_are_hidden_beside_a_real_change() {
    let network = |blocks: &[&str]| json!({ "Effect": "Allow", "Action": "ec2:*", "Resource": "*", "Condition": { "IpAddress": { "aws:SourceIp": blocks } } });
    let before = json!([allow(&["s3:Get*"], "*"), deny(&["iam:*"], "*"), network(&["10.0.0.0/25", "10.0.0.128/25"])]);
    let grown = allow(&["s3:Get*", "s3:GetObject", "iam:GetRole", "sqs:SendMessage"], "*");
    let part = part(before, json!([grown, deny(&["iam:*"], "*"), network(&["10.0.0.0/24"])]));

    assert_eq!(part.changes.iter().map(|change| &change.value).collect::<Vec<_>>(), ["sqs:SendMessage"]);
    for detail in
        ["s3:GetObject is already allowed by s3:Get*", "iam:GetRole is cancelled by Deny statement 2", "10.0.0.0/24"]
    {
        assert!(part.ignored.iter().any(|hidden| hidden.detail.contains(detail)), "{detail} in {:?}", part.ignored);
    }
}

#[test]
fn a_split_statement_is_regrouped() {
    let whole = json!([allow(&["s3:GetObject", "s3:PutObject"], "*")]);
    let part = part(whole, json!([allow(&["s3:GetObject"], "*"), allow(&["s3:PutObject"], "*")]));
    assert_eq!((part.verdict, reasons(&part)), (Verdict::Equivalent, vec![json!("regrouped")]));
}

#[test]
fn a_value_inside_its_counterpart_claims_no_more_than_that() {
    let guarded = when(allow(&["s3:GetObject"], "*"), "Bool", "aws:SecureTransport", "true");
    let part = part(json!([allow(&["s3:GetObject"], "arn:aws:s3:::b/*")]), json!([guarded]));
    assert_eq!(part.verdict, Verdict::Mixed);
    assert_eq!(part.ignored[0].detail, "Resource arn:aws:s3:::b/* is part of *");
}

#[test]
fn a_statement_that_is_written_alike_is_still_read_by_its_own_document() {
    let grant = json!({ "Effect": "Allow", "Principal": { "AWS": "*" }, "Action": "kms:Decrypt" });
    // Alone it is a key policy's statement with no Resource, which is inert. Beside another service's it applies.
    let part = part(json!([grant]), json!([grant, deny(&["s3:*"], "*")]));
    assert_eq!(part.verdict, Verdict::Mixed);
}
