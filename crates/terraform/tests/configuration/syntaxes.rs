//! Terraform's JSON syntax, override files, OpenTofu's files and the spellings of 0.11.

use crate::folders::{at, compared, granted, place, root, try_sides};
use crate::{probed, using};

#[test]
fn json_is_read_as_the_same_source() {
    let json = r#"{"//": "comment",
"variable": {"v": {"type": "list(string)", "default": ["${literal}"]}},
"locals": {"all": ["a\"\\", "${upper("b")}"]},
"data": [{"aws_iam_policy_document": {"d": {"dynamic": {"statement": {"for_each": "${[1]}", "content":
  {"actions": ["s3:*"], "resources": "${concat(local.all, var.v)}", "principals": {"type": "*", "identifiers": ["*"]}}}}}}}],
"resource": {"aws_iam_policy": {"probe": {"policy": "${data.aws_iam_policy_document.d.json}", "lifecycle": {"ignore_changes": ["tags"]}}}}}"#
        .replace("\"b\"", "\\\"b\\\"");
    let native = r#"variable "v" {
type = list(string)
default = ["$${literal}"]
}
data "aws_iam_policy_document" "d" {
statement {
actions = ["s3:*"]
resources = concat(["a\"\\", "B"], var.v)
principals {
type = "*"
identifiers = ["*"]
}
}
}
resource "aws_iam_policy" "probe" { policy = data.aws_iam_policy_document.d.json }"#;
    let files = [("main.tf.json", json.as_str())];
    let [own, theirs] = [root(&files), root(&[("main.tf", native)])];
    assert!(at(&own, "aws_iam_policy.probe").documents().eq(at(&theirs, "aws_iam_policy.probe").documents()));
    let read = probed(&own);
    let quoted = read.items().iter().find(|item| item.as_str() == Some("a\"\\")).unwrap();
    assert_eq!(place(&files, quoted), r#"main.tf.json:3 "a\"\\""#);
}

#[test]
fn json_that_is_no_source_is_refused() {
    for json in ["[]", r#"{"resource": 1}"#, r#"{"locals": {"a = 1\nb": 2}}"#, r#"{"locals": {"a": "${"}}"#, "{"] {
        let files = [("main.tf.json", json)];
        assert!(try_sides(&files, &files).is_err(), "{json}");
    }
}

#[test]
fn an_override_file_replaces_arguments_blocks_and_locals() {
    let main = "locals {\na = \"a\"\nb = \"b\"\n}\nresource \"aws_iam_policy\" \"probe\" {\nname = \"kept\"\npolicy = \"{}\"\n}\n\
                data \"aws_iam_policy_document\" \"d\" {\nstatement { resources = [\"old\"] }\n}";
    let overriding = "locals { a = \"A\" }\nresource \"aws_iam_policy\" \"probe\" { policy = data.aws_iam_policy_document.d.json }\n\
                      data \"aws_iam_policy_document\" \"d\" {\nstatement { resources = [\"${local.a}${local.b}\"] }\n}";
    let files = [("a_override.tf", overriding), ("main.tf", main)];
    let inventory = root(&files);
    assert_eq!(at(&inventory, "aws_iam_policy.probe").name.as_ref().unwrap().as_str(), Some("kept"));
    assert_eq!(probed(&inventory).items()[0].as_str(), Some("Ab"));
    assert!(place(&files, &probed(&inventory).items()[0]).starts_with("a_override.tf:4"));
}

#[test]
fn a_tofu_file_is_read_in_place_of_its_twin() {
    let role = |name| format!("resource \"aws_iam_role\" \"{name}\" {{}}");
    let inventory = root(&[("a.tf", &role("hidden")), ("a.tofu", &role("a")), ("b.tf", &role("b")), (".c.tf", "{")]);
    assert_eq!(compared(&inventory), ["aws_iam_role.a", "aws_iam_role.b"]);
}

#[test]
fn the_spellings_of_0_11_are_read() {
    let old = "resource \"aws_iam_role\" \"r\" {\n  \"name\" = \"r\"\n  tags {\n    \"a/b\" = 1\n  }\n}\nlocals {\na = <<EOT\n\"x\" = 1\nEOT\n}";
    let inventory = root(&[("main.tf", &using(old, "local.a"))]);
    assert_eq!(at(&inventory, "aws_iam_role.r").name.as_ref().unwrap().as_str(), Some("r"));
    assert_eq!(granted(&inventory, "aws_iam_policy.probe").as_str(), Some("\"x\" = 1\n"));
}
