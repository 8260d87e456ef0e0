//! Terraform modules and templates in a tree, through the whole comparison.

use policy_diff::Verdict::*;

use crate::tree::{Tree, places};

const TEMPLATE: &str = r#"{"Version": "2012-10-17", "Statement": [
  {"Effect": "Allow", "Resource": "${arn}/*", "Action": [
    "s3:GetObject"
  ]}
  %{ if key != "" }
  , {"Effect": "Allow", "Resource": "${key}", "Action": [
    "kms:Decrypt"
  ]}
  %{ endif }
]}"#;

const ROLE: &str = r#"variable "arn" { type = string }
variable "key" { type = string }
resource "aws_iam_role" "app" { name = "app" }
resource "aws_iam_role_policy" "app" {
  role   = aws_iam_role.app.id
  policy = templatefile("${path.module}/policy.tftpl", { arn = var.arn, key = var.key })
}"#;

const CALL: &str = r#"variable "arn" { type = string }
variable "key" { type = string }
module "app" {
  source = "./app"
  arn    = var.arn
  key    = var.key
}"#;

fn with_module() -> Tree {
    Tree::of("main.tf", CALL).with("app/main.tf", ROLE).with("app/policy.tftpl", TEMPLATE)
}

#[test]
fn a_move_into_a_module_is_no_change() {
    assert_eq!(Tree::of("main.tf", ROLE).with("policy.tftpl", TEMPLATE).to(&with_module()).verdict, Equivalent);
}

#[test]
fn an_edit_to_a_template_is_found_on_its_line() {
    for (action, line) in [("\"s3:GetObject\"", 3), ("\"kms:Decrypt\"", 7)] {
        let report = with_module().edit("app/policy.tftpl", action, &format!("{action}, \"sqs:SendMessage\""));
        assert_eq!((report.verdict, places(&report)), (Widened, vec![("app/policy.tftpl", line)]));
    }
}

#[test]
fn a_change_is_never_placed_in_a_file_that_is_the_same() {
    let tree = with_module().edited("main.tf", "= var.arn", "= \"arn:aws:s3:::one\"");
    let report = tree.with("other/main.tf", "# arn:aws:s3:::two/*").edit("main.tf", "one", "two");
    assert_eq!((report.verdict, places(&report)), (Mixed, vec![("main.tf", 5); 2]));
}

#[test]
fn a_policy_that_is_no_json_costs_only_its_own_verdict() {
    let tree = with_module().with("bad.tf", "resource \"aws_iam_policy\" \"bad\" { policy = \"{ one\" }");
    assert_eq!(tree.edit("app/policy.tftpl", "s3:GetObject", "s3:*").verdict, Widened);
    assert_eq!(tree.edit("bad.tf", "one", "two").verdict, Unknown);
}

#[test]
fn a_block_on_a_bucket_that_may_not_exist_is_the_same_as_itself() {
    let main = r#"variable "on" { type = bool }
resource "aws_s3_bucket" "b" {
  count  = var.on ? 1 : 0
  bucket = "b"
}
resource "aws_s3_bucket_public_access_block" "b" {
  bucket            = aws_s3_bucket.b[0].id
  block_public_acls = true
}
# old"#;
    assert_eq!(Tree::of("main.tf", main).edit("main.tf", "# old", "locals { new = 1 }").verdict, Equivalent);
}
