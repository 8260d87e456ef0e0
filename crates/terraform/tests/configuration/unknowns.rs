//! Two unknowns are equal only if all that decides them is.

use policy_diff_source::{Node, Shape, Span};
use policy_diff_terraform::Variables;

use crate::{parse, probed, read, using, value};

const DEFINITIONS: &str = r#"
provider "aws" {
  region = "eu-west-1"
  assume_role { role_arn = "arn:aws:iam::111111111111:role/tf" }
  default_tags { tags = { team = "a" } }
}
variable "access" {
  type        = map(object({ actions = optional(list(string), ["s3:GetObject"]) }))
  description = "What is allowed"
  nullable    = true
}
resource "aws_s3_bucket" "logs" {
  bucket        = "logs"
  force_destroy = false
}
resource "aws_sqs_queue" "jobs" { name = "jobs" }
resource "aws_kms_key" "key" { description = "first" }
resource "aws_kms_alias" "data" {
  name          = "alias/data"
  target_key_id = var.dev_key
}
resource "aws_iam_role" "maybe" {
  count = var.enabled ? 1 : 0
  name  = "maybe"
}
resource "aws_sns_topic" "many" {
  for_each = var.topics
  name     = "topic-${each.key}"
}
data "aws_ssm_parameter" "p" { name = "/one" }
data "aws_caller_identity" "me" {}
module "m" {
  source = "./m"
  size   = 1
}
"#;

#[test]
fn an_edit_changes_the_unknowns_that_rest_on_it_and_no_others() {
    let edits = [
        ("aws_s3_bucket.logs.arn", "= \"logs\"", "= \"payroll\"", true),
        ("aws_s3_bucket.logs.arn", "force_destroy = false", "force_destroy = true", false),
        ("aws_s3_bucket.logs.arn", ".logs", ".moved", false),
        ("aws_sqs_queue.jobs.arn", "eu-west-1", "us-east-1", true),
        ("aws_sqs_queue.jobs.arn", "team = \"a\"", "team = \"b\"", false),
        ("aws_kms_key.key.arn", "first", "second", false),
        ("aws_kms_key.key.arn", ".key", ".other", true),
        ("aws_kms_alias.data.target_key_arn", "dev_key", "prod_key", true),
        ("data.aws_caller_identity.me.account_id", "111111111111", "999999999999", true),
        ("data.aws_caller_identity.me.account_id", "eu-west-1", "us-east-1", false),
        ("data.aws_caller_identity.me.account_id", ".me", ".current", false),
        ("data.aws_ssm_parameter.p.value", "/one", "/two", true),
        ("module.m.arn", "size   = 1", "size = 2", true),
        ("var.access.a.actions", "s3:GetObject", "*", true),
        ("var.access.a.actions", "list(string)", "set(string)", true),
        ("var.access.a.actions", "= true", "= false", true),
        ("var.access.a.actions", "What is", "All that is", false),
        ("aws_iam_role.maybe[0].arn", "var.enabled", "var.other", false),
        ("aws_iam_role.maybe[*].arn", "var.enabled", "var.other", true),
        ("try(aws_iam_role.maybe[0].name, \"*\")", "var.enabled", "var.other", true),
        ("aws_sns_topic.many[\"a\"].arn", "[\"a\"]", "[\"b\"]", true),
        ("[for topic in aws_sns_topic.many : topic.arn]", "var.topics", "var.others", true),
        ("values(aws_sns_topic.many)[*].arn", "topic-", "other-", true),
        (
            "[for name in var.names : \"b/${name}\"]",
            "name in var.names : \"b/${name}",
            "n in var.names : \"b/${n}",
            false,
        ),
        ("[for a in var.all : [for b in var.all : a]]", ": a]", ": b]", true),
        ("(var.all == [] ? \"a\" : \"*\")", "== []", "== tolist([])", true),
        ("[for k, v in (var.on ? [\"a\"] : var.all) : k]", "? [\"a\"]", "? toset([\"a\"])", true),
        ("elsewhere_bucket.b[0].arn", "b[0]", "b[1]", true),
    ];
    for (expression, old, new, changes) in edits {
        let before = using(DEFINITIONS, expression);
        let mut after = before.replace(old, new);
        if let Some((old, new)) = old.strip_prefix('.').zip(new.strip_prefix('.')) {
            after = after.replace(&format!("\" \"{old}\""), &format!("\" \"{new}\""));
        }
        let [own, theirs] = [&before, &after].map(|text| probed(&read(text)));
        assert!(before != after && !own.is_known(), "{expression}");
        assert_eq!(own != theirs, changes, "{expression}: {old} to {new}");
    }
}

#[test]
fn what_the_source_says_of_a_reference_is_known() {
    let more = r#"
        data "aws_iam_policy" "admin" { arn = "arn:aws:iam::aws:policy/AdministratorAccess" }
        resource "terraform_data" "d" { input = "in" }
        resource "aws_iam_user" "u" {
          for_each = toset(["a", "b"])
          name     = "user-${each.key}"
        }"#;
    for (expression, expected) in [
        ("aws_s3_bucket.logs.id", "logs"),
        ("aws_iam_role.maybe[0].name", "maybe"),
        ("aws_sns_topic.many[\"a\"].name", "topic-a"),
        ("data.aws_iam_policy.admin.arn", "arn:aws:iam::aws:policy/AdministratorAccess"),
        ("terraform_data.d.output", "in"),
        ("join(\",\", values(aws_iam_user.u)[*].id)", "user-a,user-b"),
        ("try(aws_iam_user.u[\"c\"].arn, \"none\")", "none"),
    ] {
        assert_eq!(value(&format!("{DEFINITIONS}{more}"), expression).as_str(), Some(expected), "{expression}");
    }
}

#[test]
fn a_partly_unknown_value_keeps_its_known_parts() {
    let definitions = "variable \"all\" { type = list(string) }";
    for (one, other) in [
        ("format(\"b/%s\", var.x)", "\"b/${var.x}\""),
        ("join(\"/\", [\"b\", var.x])", "\"b/${var.x}\""),
        ("flatten([[\"a\"], var.all])", "concat([\"a\"], var.all)"),
        ("distinct([\"a\", var.x])", "[\"a\", var.x]"),
        ("true ? [\"a\"] : var.x", "[\"a\"]"),
        ("[for x in toset([var.x, \"a\"]) : \"b/${x}\"]", "[\"b/${var.x}\", \"b/a\"]"),
        ("try(var.x, \"a\")", "var.x"),
    ] {
        assert_eq!(value(definitions, one), value(definitions, other), "{one}");
    }
    let shapes = |expression| {
        value(definitions, expression)
            .items()
            .iter()
            .map(|item| item.as_unknown().map(|u| u.shape()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        shapes("concat([\"a\", var.x, aws_sqs_queue.q.arn], var.all)"),
        [None, Some(Shape::Any), Some(Shape::Scalar), Some(Shape::Items)]
    );
    assert_eq!(shapes("compact([\"a\", \"\", var.x])"), [None, Some(Shape::Items)]);
}

#[test]
fn only_a_default_that_differs_is_used() {
    let source = |default: &str| {
        using(
            &format!("variable \"a\" {{ default = \"{default}\" }}\nvariable \"b\" {{ default = \"same\" }}"),
            "[var.a, var.b]",
        )
    };
    let [before, after] = ["old", "new"].map(|default| parse(&source(default)).unwrap());
    let texts = |variables| {
        let inventory = after.inventory(&variables).unwrap();
        (probed(&inventory).label(), inventory.assumptions.concat())
    };
    assert_eq!(
        texts(Variables::between(&before, &after)),
        (r#"[("new" if var.a is not set, else var.a), var.b]"#.into(), "The default value is used for var.a.".into())
    );
    assert_eq!(texts(Variables::Defaults).0, "[\"new\", \"same\"]");
}

#[test]
fn modules_may_take_each_others_outputs() {
    let source =
        |size| format!("module \"a\" {{ x = module.b.out }}\nmodule \"b\" {{\nx = module.a.out\nsize = {size}\n}}");
    assert_eq!(value(&source(1), "module.a.out"), value(&source(1), "module.a.out"));
    assert_ne!(value(&source(1), "module.a.out"), value(&source(2), "module.a.out"));
}

#[test]
fn what_is_worked_out_from_a_secret_is_a_secret() {
    for expression in [
        "upper(sensitive(\"hush-hush\"))",
        "split(\"-\", local.secret)[1]",
        "replace(\"a${local.secret}\", \"h\", \"j\")",
        "[for key, _ in sensitive({ hushed = 1 }) : upper(key)][0]",
        "substr(jsondecode(sensitive(\"[\\\"hush-hush\\\"]\"))[0], 1, 6)",
        "base64encode(sensitive(\"hush\\\"hush\"))",
    ] {
        let inventory = read(&using("locals { secret = sensitive(\"hush-hush\") }", expression));
        assert!(inventory.secrets.is_in_value(&probed(&inventory)), "{expression}");
        assert!(!inventory.secrets.is_in_value(&Node::text("s3:GetObject", Span::BUILT_IN)), "{expression}");
    }
}

#[test]
fn a_secret_that_cannot_be_sought_marks_its_attribute() {
    for expression in ["keys(sensitive({ hushed = 1 }))", "\"b/${sensitive(\"ab\")}\""] {
        assert!(read(&using("", expression)).resources[0].attachments[0].is_sensitive, "{expression}");
    }
}

#[test]
fn an_argument_that_the_attribute_may_differ_from_is_not_taken_for_it() {
    let definitions = "resource \"aws_iam_openid_connect_provider\" \"o\" { url = \"https://a\" }\n\
                       resource \"aws_ssm_parameter\" \"p\" {\nvalue = \"https://a\"\nlifecycle { ignore_changes = [value] }\n}";
    for expression in ["aws_iam_openid_connect_provider.o.url", "aws_ssm_parameter.p.value"] {
        assert!(!value(definitions, expression).is_known(), "{expression}");
        assert_ne!(value(definitions, expression), value(&definitions.replace("//a", "//b"), expression));
    }
}

#[test]
fn a_sensitive_default_decides_a_value_and_is_not_shown() {
    let source = |secret| using(&format!("variable \"s\" {{\ndefault = \"{secret}\"\nsensitive = true\n}}"), "var.s");
    let [one, other] =
        ["hush-one", "hush-two"].map(|secret| parse(&source(secret)).unwrap().inventory(&Variables::Defaults).unwrap());
    assert_ne!(probed(&one), probed(&other));
    assert!(probed(&one).label() == "var.s" && one.secrets.is_in_text("hush-one"));
}
