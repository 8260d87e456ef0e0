//! Each change and finding points at where its value is written.

use policy_diff::{Location, Op, Report, Side, markdown};
use serde_json::json;

use crate::{allow, changes, of_edit, plan, policy, text};

fn added_lines(report: &Report) -> Vec<usize> {
    let added = changes(report).into_iter().filter(|change| change.op == Op::Added);
    added.map(|change| change.location.as_ref().unwrap().line).collect()
}

#[test]
fn a_value_has_its_side_and_range_in_characters() {
    let statement = "{\"Effect\": \"Allow\", \"Resource\": \"*\",\r\n\"Sid\": \"é\", \"Action\": \"@\"}";
    let report = of_edit(statement, "s3:GetObject", "s3:PutObjectAcl");
    let at = |side, end_column| Some(Location { side, file: None, line: 2, column: 23, end_line: 2, end_column });
    let found: Vec<_> = changes(&report).iter().map(|change| change.location.clone()).collect();
    assert_eq!(found, [at(Side::Before, 37), at(Side::After, 40)]);
    assert!(text(&report).contains("line 2") && markdown(&report).contains("line 2"));
}

#[test]
fn an_effect_and_a_version_point_at_their_own_lines() {
    let flipped = of_edit("{\n\"Action\": \"s3:*\",\n\"Resource\": \"*\",\n\"Effect\": \"@\"}", "Deny", "Allow");
    assert_eq!(added_lines(&flipped), [4]);
    let statement = allow(&["s3:GetObject"], "arn:aws:s3:::b/${aws:username}");
    let versioned =
        of_edit(&format!("{{\"Statement\": {statement},\n\"Version\": \"@\"}}"), "2008-10-17", "2012-10-17");
    assert_eq!(added_lines(&versioned), [1, 2]);
}

#[test]
fn a_value_in_a_heredoc_is_told_from_its_twins_and_found_when_filled_in() {
    let source = r#"resource "aws_iam_policy" "a" {
      policy = <<EOT
      {"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject"], "Resource": "arn:aws:s3:::a/*"},
        {"Effect": "Allow",
         "Action": ["s3:GetObject"@],
         "Resource": [
           "arn:aws:s3:::b/*"
         ]}]}
      EOT
    }"#;
    assert_eq!(added_lines(&of_edit(source, "", ",\n\"s3:PutObject\"")), [7]);
    let source = source.replace('@', "").replace("b/*\"", "b/*\"@");
    assert_eq!(added_lines(&of_edit(&source, "", ",\n\"arn:aws:s3:::${lower(\"C\")}/*\"")), [9]);
}

#[test]
fn a_line_of_text_that_is_no_json_is_found_when_filled_in() {
    let text =
        "{\"Statement\": {\"Effect\": \"Allow\"\n\"Action\": \"s3:*\"\n\"Resource\": \"${lower(\"@\")}${var.x}\"}}";
    let source = format!("resource \"aws_iam_policy\" \"a\" {{\n policy = <<EOT\n{text}\nEOT\n}}");
    assert_eq!(added_lines(&of_edit(&source, "A", "B")), [5]);
    let first = "resource \"aws_iam_policy\" \"a\" {\n policy = var.policy\n}";
    assert_eq!(added_lines(&crate::of_texts(first, &source)), [3, 4, 5]);
}

const USER: &str = r#"
data "aws_iam_policy_document" "a" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["arn:aws:s3:::${NAME}/*"]
  }
}"#;

#[test]
fn a_piece_of_a_value_points_at_its_local() {
    let source = format!("locals {{\n  bucket = \"@\"\n}}{}", USER.replace("NAME", "local.bucket"));
    assert_eq!(added_lines(&of_edit(&source, "reports", "payroll")), [2]);
}

#[test]
fn a_value_that_a_loop_adds_points_at_its_item() {
    let source = r#"locals {
      buckets = ["orders"@]
    }
    resource "aws_iam_policy" "a" {
      policy = jsonencode({ Statement = { Effect = "Allow", Action = "s3:GetObject",
        Resource = [for bucket in local.buckets : "arn:aws:s3:::${bucket}/*"] } })
    }"#;
    assert_eq!(added_lines(&of_edit(source, "", r#", "payroll""#)), [2]);
}

#[test]
fn a_redefined_reference_points_at_what_changed() {
    let source = format!("variable \"bucket\" {{\n  default = \"@\"\n}}{}", USER.replace("NAME", "var.bucket"));
    assert_eq!(added_lines(&of_edit(&source, "reports", "payroll")), [2]);
    let source = format!("data \"aws_vpc\" \"a\" {{\n  state = \"@\"\n}}{}", USER.replace("NAME", "data.aws_vpc.a.id"));
    assert_eq!(added_lines(&of_edit(&source, "pending", "available")), [2]);
}

#[test]
fn a_finding_points_at_the_change_that_causes_it() {
    let statement = "{\"Effect\": \"Allow\", \"Resource\": \"*\", \"Action\": [\"s3:GetObject\"@]}";
    let report = of_edit(statement, "", ",\n\"sqs:SendMessage\",\n\"iam:AttachRolePolicy\",\n\"sns:Publish\"");
    assert_eq!(report.subjects[0].parts[0].findings[0].location.as_ref().unwrap().line, 3);
}

#[test]
fn what_aws_wrote_points_at_the_line_that_names_it() {
    let template = "Transform: AWS::Serverless-2016-10-31\nResources:\n  F:\n    Type: AWS::Serverless::Function\n    \
                    Properties:\n      Policies:\n        - AWSLambdaExecute\n@";
    let managed = of_edit(template, "", "        - AdministratorAccess\n");
    assert_eq!(added_lines(&managed), [8]);
    let mut findings = managed.subjects.iter().flat_map(|subject| &subject.parts).flat_map(|part| &part.findings);
    assert_eq!(findings.next().unwrap().location.as_ref().unwrap().line, 8);
    let lines = added_lines(&of_edit(template, "", "        - SQSPollerPolicy: {QueueName: jobs}\n"));
    assert!(!lines.is_empty() && lines.iter().all(|line| *line == 8), "{lines:?}");
}

#[test]
fn a_masked_value_does_not_give_its_length() {
    let [before, after] = ["s3:GetObject", "s3:PutObject"].map(|action| policy(json!([allow(&[action], "*")])));
    let report = plan("aws_iam_policy", "policy", &before, &after, true);
    let location = changes(&report)[0].location.as_ref().unwrap();
    assert_eq!((location.line, location.column), (location.end_line, location.end_column));
}
