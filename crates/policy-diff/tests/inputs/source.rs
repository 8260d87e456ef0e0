use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use serde_json::json;

use crate::{allow, as_json, changed_values, edit, pair, try_compare, verdicts};

const ROLE: &str = r#"
variable "bucket" { default = "reports" }
variable "extra" { default = false }
locals { actions = concat(["s3:GetObject"], ["s3:ListBucket"]) }
resource "aws_s3_bucket" "logs" { bucket = "logs" }
resource "aws_iam_policy" "cap" {
  name   = "cap"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:*", Resource = "*" }] })
}
resource "aws_iam_role" "app" {
  name                 = "app"
  permissions_boundary = aws_iam_policy.cap.arn
  assume_role_policy   = <<-JSON
    {"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "111122223333"}}}
  JSON
}
resource "aws_iam_role" "other" { name = "other" }
resource "aws_iam_role_policy" "read" {
  role   = aws_iam_role.app.id
  policy = data.aws_iam_policy_document.read.json
}
data "aws_iam_policy_document" "read" {
  statement {
    actions   = local.actions
    resources = ["arn:aws:s3:::${var.bucket}/*", aws_s3_bucket.logs.arn]
  }
}
resource "aws_iam_policy" "optional" {
  count  = var.extra ? 1 : 0
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "sqs:SendMessage", Resource = var.queue }] })
}
"#;

#[test]
fn edits_to_a_role_in_source() {
    let edits = [
        (Widened, r#"["s3:ListBucket"]"#, r#"["s3:ListBucket", "s3:PutObject"]"#),
        (
            Equivalent,
            r#"concat(["s3:GetObject"], ["s3:ListBucket"])"#,
            r#"[for a in ["ListBucket", "GetObject"] : format("s3:%s", a)]"#,
        ),
        (Equivalent, "aws_s3_bucket.logs.arn", r#""${aws_s3_bucket.logs.arn}""#),
        (Equivalent, "Resource = var.queue", r#"Resource = ["${var.queue}"]"#),
        (Equivalent, "aws_iam_role.app.id", "aws_iam_role.app.name"),
        (Equivalent, r#""optional""#, r#""optional" "#),
        (Widened, "  permissions_boundary = aws_iam_policy.cap.arn\n", ""),
        (Mixed, "aws_iam_role.app.id", "aws_iam_role.other.id"),
        (Mixed, r#"default = "reports""#, r#"default = "payroll""#),
        (Unknown, r#"bucket = "logs""#, r#"bucket = "payroll""#),
        (Mixed, "var.queue", "var.other_queue"),
        (Mixed, "var.extra ? 1 : 0", "var.extra ? 0 : 1"),
        // The default makes none of it, but another value would.
        (Widened, "sqs:SendMessage", "sqs:*"),
    ];
    for (verdict, old, new) in edits {
        assert_eq!(edit(ROLE, old, new), verdict, "{old} to {new}");
    }
}

#[test]
fn a_document_that_feeds_a_resource_is_no_subject() {
    let report = pair(ROLE, ROLE);
    let ids: Vec<_> = verdicts(&report).into_iter().map(|(id, _)| id).collect();
    assert_eq!(ids, ["aws_iam_policy.cap", "aws_iam_policy.optional", "aws_iam_role.app", "aws_iam_role.other"]);
}

#[test]
fn source_against_the_live_role() {
    let trust = json!({"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "111122223333"}}});
    let mut live = json!({"Role": {"RoleName": "app", "RoleId": "x", "AssumeRolePolicyDocument": trust}});
    assert_eq!(verdicts(&pair(ROLE, &live.to_string())), [("app", Widened)]);
    live["Role"]["PermissionsBoundary"] = json!({"PermissionsBoundaryArn": "arn:aws:iam::111122223333:policy/cap"});
    let report = pair(ROLE, &live.to_string());
    assert_eq!(report.verdict, Equivalent);
    assert!(report.notes.concat().contains("inline policies of app"), "{:?}", report.notes);
}

#[test]
fn snippets_read_as_the_policy_that_they_make() {
    let object = "{\n  Version = \"2012-10-17\"\n  Statement = [{ Effect = \"Allow\", Action = \"s3:GetObject\", Resource = \"*\" }]\n}";
    let statement = "actions = [\"s3:GetObject\"]\nresources = [\"*\"]";
    let snippets = [
        object.to_owned(),
        format!("jsonencode({object})"),
        format!("\n  policy = jsonencode({object})\n"),
        format!("policy = <<EOF\n{}\nEOF", allow("s3:GetObject")),
        format!("<<EOF\n{}\nEOF\n", allow("s3:GetObject")),
        format!("locals {{\n  document = {object}\n}}"),
        format!("statement {{\n{statement}\n}}"),
        statement.to_owned(),
    ];
    for snippet in snippets {
        assert_eq!(pair(&snippet, &allow("s3:GetObject")).verdict, Equivalent, "{snippet}");
        assert_eq!(pair(&snippet, &allow("s3:*")).verdict, Widened, "{snippet}");
    }
}

#[test]
fn part_of_a_document_is_never_taken_for_the_whole() {
    let document = |more: &str| {
        format!(
            "data \"aws_iam_policy_document\" \"d\" {{\n{more}\nstatement {{\nsid = \"A\"\nactions = [\"s3:GetObject\"]\nresources = [\"*\"]\n}}\n}}"
        )
    };
    let dynamic = document(
        "dynamic \"statement\" {\nfor_each = var.names\ncontent {\nactions = [\"sqs:SendMessage\"]\nresources = [statement.value]\n}\n}",
    );
    let sourced = document("source_policy_documents = [var.base]");
    let patched = document("override_policy_documents = var.patches");
    for (text, verdict) in [(&dynamic, Narrowed), (&sourced, Unknown), (&patched, Unknown)] {
        assert_eq!(pair(text, &allow("s3:GetObject")).verdict, verdict, "{text}");
        assert_eq!(pair(text, text).verdict, Equivalent, "{text}");
    }
    assert_eq!(edit(&dynamic, "sqs:SendMessage", "sqs:*"), Widened);
    // A Sid decides which of the source's statements is replaced.
    assert_eq!(edit(&sourced, "\"A\"", "\"B\""), Unknown);
}

#[test]
fn a_policy_that_becomes_an_unknown_is_not_removed() {
    let text = format!("resource \"aws_iam_user\" \"u\" {{}}\nmodule \"m\" {{\n  extra = {}\n}}", json!(allow("s3:*")));
    assert_eq!(edit(&text, &json!(allow("s3:*")).to_string(), "var.document"), Unknown);
    // The module may turn the policy into a Deny, or into a boundary.
    assert_eq!(edit(&text, "s3:*", "s3:GetObject"), Unknown);
}

#[test]
fn a_sensitive_default_is_not_shown_and_not_ignored() {
    let text = ROLE.replace(r#"{ default = "reports" }"#, "{\n default = \"hush-hush\"\n sensitive = true\n}");
    let report = pair(&text, &text.replace("hush-hush", "hush-more"));
    assert!(report.verdict == Unknown && report.sources.sensitive && !as_json(&report).contains("hush"));
}

#[test]
fn a_misspelt_key_is_refused_at_its_place() {
    let text = "policy = jsonencode({\n  Statement = [{ Effect = \"Allow\", Action = \"s3:*\", Resource = \"*\" }]\n})";
    let error = try_compare(text, Some(&text.replace("Action", "Acton"))).unwrap_err();
    assert_eq!((error.line, error.column), (2, 36), "{error}");
}

#[test]
fn a_dynamic_statement_shows_its_own_edit() {
    let text = r#"data "aws_iam_policy_document" "d" {
      #SOURCES
      dynamic "statement" {
        for_each = var.enabled ? [1] : []
        content {
          sid       = "Queue"
          actions   = ["sqs:SendMessage", "sqs:GetQueueUrl"]
          resources = ["*"]
        }
      }
    }"#;
    assert_eq!(
        edit(text, r#""sqs:SendMessage", "sqs:GetQueueUrl""#, r#""sqs:GetQueueUrl", "sqs:SendMessage""#),
        Equivalent
    );
    assert_eq!(edit(text, "[1] : []", "[] : [1]"), Mixed);
    let report = pair(text, &text.replace(r#"["sqs:Send"#, r#"["sqs:PurgeQueue", "sqs:Send"#));
    assert_eq!((report.verdict, changed_values(&report)), (Widened, vec!["sqs:PurgeQueue"]));
    // Where it exists, it replaces its namesake.
    let deny = |sid| json!({"Sid": sid, "Effect": "Deny", "Action": format!("s3:{sid}"), "Resource": "*"});
    let source = json!(json!({"Statement": [deny("Queue"), deny("Other")]}).to_string());
    let merged = text.replace("#SOURCES", &format!("source_policy_documents = [{source}]"));
    assert_eq!(edit(&merged, r#"= "Queue""#, r#"= "Other""#), Mixed);
}

#[test]
fn a_policy_that_nothing_here_uses_is_a_subject() {
    let statement = r#"{ Effect = "Allow", Action = "s3:PutObject", Resource = "*" }"#;
    let places = [
        format!("locals {{\n statements = [{statement}]\n}}"),
        format!("output \"p\" {{\n value = jsonencode({{ Statement = [{statement}] }})\n}}"),
        format!("variable \"p\" {{\n default = {{ Statement = [{statement}] }}\n}}"),
        format!(
            "locals {{\n c = {{ n = 1, d = {{ Statement = [{statement}] }} }}\n}}\nresource \"a_b\" \"c\" {{\n n = local.c.n\n}}"
        ),
    ];
    for place in places {
        assert_eq!(edit(&format!("{ROLE}{place}"), "s3:PutObject", "s3:Put*"), Widened, "{place}");
    }
    let passed_on = format!("{ROLE}output \"p\" {{\n value = data.aws_iam_policy_document.read.json\n}}");
    assert_eq!(verdicts(&pair(&passed_on, &passed_on)), verdicts(&pair(ROLE, ROLE)));
}

#[test]
fn another_provider_may_be_another_account() {
    assert_eq!(edit(ROLE, r#"name   = "cap""#, "name = \"cap\"\nprovider = aws.live"), Unknown);
}

#[test]
fn a_number_loses_its_leading_zeros() {
    let text = "actions = [\"s3:GetObject\"]\nresources = [\"arn:aws:s3:::logs-${\"012345678901\"}\"]";
    assert_eq!(edit(text, "\"012345678901\"", "012345678901"), Mixed);
}

/// A policy on whatever the expression gives, beside other blocks.
fn granting(resource: &str, others: &str) -> String {
    let statement = format!(r#"{{ Effect = "Allow", Action = "s3:*", Resource = {resource} }}"#);
    format!(
        "resource \"aws_iam_policy\" \"p\" {{\npolicy = jsonencode({{ Statement = [{statement}] }})\n}}\n{others}\n"
    )
}

const DENY: &str = r#"{ Effect = "Deny", Action = "s3:DeleteBucket", Resource = "*" }"#;

fn inline(name: &str, statements: &str, more: &str) -> String {
    let policy = format!("policy = jsonencode({{ Statement = [{statements}] }})");
    format!("resource \"aws_iam_role_policy\" \"{name}\" {{\nrole = \"app\"\n{policy}\n{more}\n}}\n")
}

#[test]
fn only_a_sure_skip_destroy_retains() {
    for (verdict, skips) in [(Equivalent, "true"), (Widened, "var.extra")] {
        let guard = inline("guard", DENY, &format!("skip_destroy = {skips}"));
        assert_eq!(pair(&format!("{ROLE}{guard}"), ROLE).verdict, verdict, "{skips}");
    }
}

#[test]
fn a_data_source_rests_on_the_resource_that_it_reads() {
    let text = |name: &str| {
        let copy =
            "resource \"aws_ssm_parameter\" \"copy\" {\nname = \"/c\"\nvalue = data.aws_ssm_parameter.d.value\n}";
        let lookup = format!("data \"aws_ssm_parameter\" \"d\" {{ name = {name} }}");
        let managed = "resource \"aws_ssm_parameter\" \"m\" {\nname = \"/m\"\nvalue = \"OLD\"\n}";
        granting("aws_ssm_parameter.copy.value", &format!("{copy}\n{lookup}\n{managed}"))
    };
    for (verdict, name) in [(Unknown, "\"/m\""), (Unknown, "aws_ssm_parameter.m.arn"), (Equivalent, "\"/other\"")] {
        assert_eq!(edit(&text(name), "OLD", "NEW"), verdict, "{name}");
    }
}

#[test]
fn default_tags_decide_only_tags() {
    let others = "provider \"aws\" {\ndefault_tags { tags = { B = \"OLD\" } }\n}\n\
                  data \"aws_default_tags\" \"t\" {}\nresource \"aws_vpc\" \"v\" {}";
    for (verdict, value) in
        [(Unknown, "data.aws_default_tags.t.tags.B"), (Unknown, "aws_vpc.v.tags_all.B"), (Equivalent, "aws_vpc.v.arn")]
    {
        assert_eq!(edit(&granting(value, others), "OLD", "NEW"), verdict, "{value}");
    }
}

#[test]
fn a_deny_that_moves_under_ignore_changes_covers_nothing() {
    let all = r#"{ Effect = "Allow", Action = "s3:*", Resource = "*" }"#;
    let both = format!("{all}, {DENY}");
    for (verdict, more) in [(Equivalent, ""), (Unknown, "lifecycle { ignore_changes = [policy] }")] {
        let side = |a, b| inline("a", a, "") + &inline("b", b, more);
        assert_eq!(pair(&side(&both, all), &side(all, &both)).verdict, verdict, "{more}");
    }
}

#[test]
fn only_an_ignored_attribute_that_can_bear_on_access_counts() {
    for (verdict, ignored) in [(Equivalent, "force_detach"), (Unknown, "permissions_boundary"), (Unknown, "name")] {
        let new = format!("{{\nname = \"other\"\nlifecycle {{ ignore_changes = [{ignored}] }}\n}}");
        assert_eq!(edit(ROLE, r#"{ name = "other" }"#, &new), verdict, "{ignored}");
    }
}

#[test]
fn an_import_counts_only_with_a_resource_that_is_new() {
    let importing = format!("{ROLE}import {{\nto = aws_iam_role.app\nid = \"app\"\n}}");
    assert!(as_json(&pair("locals {}", &importing)).contains("what it had"));
    assert_eq!(pair(ROLE, &importing.replace("to = ", "to = module.m.")).verdict, Unknown);
    assert_eq!(pair(ROLE, &importing).verdict, Equivalent);
    assert_eq!(pair(&importing, ROLE).verdict, Equivalent);
}

#[test]
fn a_guard_or_a_region_picks_no_account() {
    let text = granting("\"*\"", "#PROVIDER");
    let settings = [
        (Equivalent, "allowed_account_ids = [\"1\"]"),
        (Equivalent, "region = \"eu-west-1\""),
        (Unknown, "profile = \"live\""),
    ];
    for (verdict, setting) in settings {
        assert_eq!(edit(&text, "#PROVIDER", &format!("provider \"aws\" {{ {setting} }}")), verdict, "{setting}");
    }
}

#[test]
fn a_type_counts_where_it_can_change_the_value() {
    let cases = [
        (Equivalent, "string", r#""arn:aws:s3:::${var.b}""#),
        (Equivalent, "any", "var.b"),
        (Unknown, "number", r#""arn:aws:s3:::${var.b}""#),
        (Unknown, "string", r#"var.b == 1 ? "*" : "arn:aws:s3:::b""#),
    ];
    for (verdict, of_type, value) in cases {
        let text = granting(value, "variable \"b\" {\n#TYPE\n}");
        assert_eq!(edit(&text, "#TYPE", &format!("type = {of_type}")), verdict, "{of_type} in {value}");
    }
}

#[test]
fn a_redefined_unknown_names_what_changed_and_not_its_value() {
    let cases = [
        ("aws_s3_bucket.b.arn", "aws_s3_bucket.b.arn rests on bucket, which changed."),
        ("lower(aws_s3_bucket.b.arn)", "rests on bucket of aws_s3_bucket.b, which changed."),
    ];
    for (value, sentence) in cases {
        let text = granting(value, r#"resource "aws_s3_bucket" "b" { bucket = "hush-old" }"#);
        let report = as_json(&pair(&text, &text.replace("-old", "-new")));
        assert!(report.contains(sentence) && !report.contains("hush"), "{report}");
    }
}

#[test]
fn a_no_break_space_is_named() {
    let error = crate::try_compare(&ROLE.replacen(" = ", "\u{A0}= ", 1), Some(ROLE)).unwrap_err();
    assert!(error.suggestion.as_deref().is_some_and(|advice| advice.contains("no-break space")), "{error}");
}
