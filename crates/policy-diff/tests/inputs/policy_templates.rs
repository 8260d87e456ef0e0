//! A policy's template, and Terraform's JSON syntax, each given on its own.

use policy_diff::Verdict::*;
use serde_json::json;

use crate::{edit, pair};

fn allowing(resource: &str) -> String {
    format!(
        r#"{{"Version": "2012-10-17", "Statement": [{{"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": {resource}}}]}}"#
    )
}

#[test]
fn an_edit_beside_a_name_is_decided() {
    for resource in [
        r#""${bucket_arn}/*""#,
        r#""${bucket.arn}/$${aws:username}""#,
        r#""${bucket_arn}/${aws:username}""#,
        "${jsonencode(arns)}",
        r#"["a" %{ if flag }, "${arn}"%{ endif }]"#,
        r#"[%{ for arn in arns }"${arn}/*", %{ endfor }"a"]"#,
        r#"["a" %{ for arn in arns }, "${arn}/*"%{ endfor }]"#,
        r#"[%{ for at, arn in arns }%{ if at > 0 },%{ endif }"${arn}"%{ endfor }]"#,
        r#"["a" %{ if true }, "${arn}"%{ endif }]"#,
    ] {
        let text = allowing(resource);
        let report = pair(&text, &text.replace("s3:GetObject", "s3:*"));
        assert_eq!(report.verdict, Widened, "{resource}");
        assert!(serde_json::to_string(&report).unwrap().contains("policy template"), "{resource}");
    }
}

#[test]
fn a_name_is_no_variable_of_iam() {
    // What is filled in may be a wildcard, and what IAM fills in never is.
    assert_eq!(edit(&allowing(r#""arn:aws:s3:::b/${one}""#), "one", "other"), Unknown);
    assert_eq!(edit(&allowing(r#""arn:aws:s3:::b/${aws:username}""#), "username", "userid"), Mixed);
    assert_eq!(edit(&allowing(r#""arn:aws:s3:::b/${one}""#), "${one}", "${ one }"), Equivalent);
}

#[test]
fn json_source_alone_is_read_as_source() {
    let source = |bucket: &str| {
        let resource = json!({"aws_iam_policy": {"p": {"policy": allowing(r#""arn:aws:s3:::${local.bucket}""#)}}});
        json!({"locals": {"bucket": bucket}, "resource": resource}).to_string()
    };
    assert_eq!(pair(&source("a"), &source("*")).verdict, Widened);
}
