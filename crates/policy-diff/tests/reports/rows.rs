//! Each row is true, and no half of a change is hidden.

use policy_diff::AccessEffect::{Gives, Takes, Unknown};
use policy_diff::Op::{Added, Removed};
use policy_diff::{Data, Input, Options, Part, Report, Verdict, compare, markdown};
use serde_json::json;

use crate::{allow, changes, of_edit, of_texts, part, policy, text, when};

fn drawn(part: &Part) -> String {
    json!(part.statements).to_string()
}

#[test]
fn a_scoped_down_grant_shows_what_replaces_it_and_a_swallowed_one_what_it_was() {
    let wide = json!([allow(&["iam:*", "s3:GetObject"], "*")]);
    let narrow = json!([allow(&["s3:GetObject"], "*"), allow(&["iam:PassRole"], "arn:aws:iam::*:role/app")]);
    for part in [part(wide.clone(), narrow.clone()), part(narrow, wide)] {
        assert!(drawn(&part).contains("role/app") && part.statements.iter().all(|own| own.changed));
        assert_eq!((part.changes.len(), part.ignored.len()), (1, 0));
    }
}

#[test]
fn an_action_that_moves_under_a_condition_shows_that_condition() {
    let guarded = when(allow(&["ec2:CreateTags"], "*"), "StringEquals", "aws:RequestedRegion", "eu-west-1");
    let reading = ["ec2:DescribeTags", "ec2:DescribeVpcs"];
    let part = part(
        json!([allow(&[&reading[..], &["ec2:CreateTags"]].concat(), "*")]),
        json!([allow(&reading, "*"), guarded]),
    );
    let rows: Vec<_> = part.changes.iter().map(|change| (change.op, &*change.value, change.effect)).collect();
    assert_eq!(rows, [(Removed, "ec2:CreateTags", Takes), (Added, "eu-west-1", Takes)]);
}

#[test]
fn a_split_that_has_nothing_to_do_with_the_change_stays_hidden() {
    let before = json!([allow(&["sqs:SendMessage", "sqs:GetQueueUrl"], "*"), allow(&["s3:GetObject"], "*")]);
    let after =
        [&["sqs:SendMessage"][..], &["sqs:GetQueueUrl"], &["s3:GetObject", "s3:PutObject"]].map(|own| allow(own, "*"));
    let part = part(before, json!(after));
    assert!(!drawn(&part).contains("sqs:") && !part.ignored.is_empty(), "{part:?}");
}

#[test]
fn when_action_becomes_not_action_the_old_list_takes_and_the_new_gives() {
    let statement = r#"{"Effect": "Allow", "@": "iam:*", "Resource": "*"}"#;
    for (before, after) in [("Action", "NotAction"), ("NotAction", "Action")] {
        let report = of_edit(statement, before, after);
        let rows: Vec<_> = changes(&report).iter().map(|change| (&*change.element, change.effect)).collect();
        assert_eq!(rows, [(before, Takes), (after, Gives)]);
    }
    let report = of_edit(&statement.replace("Allow", "Deny"), "Action", "NotAction");
    assert_eq!(changes(&report).iter().map(|change| change.effect).collect::<Vec<_>>(), [Gives, Takes]);
}

#[test]
fn a_reference_that_may_be_the_same_is_no_real_change() {
    let source = |resource: &str, more: &str| {
        let statement =
            |action, resource| format!("statement {{\n actions = [{action}]\n resources = [{resource}]\n}}\n");
        let statements =
            statement("\"s3:GetObject\"".into(), resource) + &statement(format!("\"sqs:SendMessage\"{more}"), "\"*\"");
        format!("data \"aws_iam_policy_document\" \"a\" {{\n{statements}}}")
    };
    let edit = |after| of_texts(&source("\"${data.x.a.arn}/*\"", ""), &source(after, ", \"sqs:PurgeQueue\""));
    let report = edit("\"${data.x.b.id}/*\"");
    assert_eq!((report.verdict, &*report.summary), (Verdict::Widened, "1 real change, 2 possible changes"));
    assert_eq!(changes(&report).iter().map(|change| change.effect).collect::<Vec<_>>(), [Unknown, Unknown, Gives]);
    assert_eq!(text(&report).matches("(may be no change)").count(), 2);
    assert!(!edit("\"${data.x.a.arn}/logs\"").summary.contains("possible"));
}

#[test]
fn a_removed_condition_an_empty_value_and_a_last_space_can_be_seen() {
    let tagged = |value| when(allow(&["s3:GetObject"], "*"), "StringEquals", "aws:PrincipalTag/team", value);
    let before = policy(json!([when(tagged("red"), "Bool", "aws:SecureTransport", "true")]));
    for (value, shown) in [("red ", "team = \"red \""), ("", "team = \"\"")] {
        let report = of_texts(&before, &policy(json!([tagged(value)])));
        for text in [text(&report), markdown(&report)] {
            assert!(text.contains(shown), "{text}");
            assert!(text.contains("-   Condition Bool aws:SecureTransport = true  (gives access)"), "{text}");
        }
    }
}

fn edits(report: &Report) -> Vec<String> {
    let path = |change: &policy_diff::Change| change.qualifier.clone().unwrap_or(change.element.clone());
    changes(report).iter().map(|change| format!("{:?} {} {}", change.op, path(change), change.value)).collect()
}

#[test]
fn an_edit_is_found_inside_calls_objects_and_json_text() {
    let module = |argument| format!("module \"m\" {{\n source = \"a/b/c\"\n rules = {argument}\n}}");
    for argument in [
        r#"flatten([for n in var.names : merge(n, { read = { actions = ["s3:GetObject"@] } })])"#,
        r#"merge(var.more, { read = { actions = ["s3:GetObject"@] } })"#,
        r#"jsonencode({ read = { actions = ["s3:GetObject"@] } })"#,
    ] {
        let edits = edits(&of_edit(&module(argument), "", ", \"s3:PutObject\""));
        assert_eq!(edits, ["Added rules.read.actions s3:PutObject"], "{argument}");
    }
}

#[test]
fn a_document_that_cannot_be_judged_still_shows_its_edit() {
    let source = |policy| {
        let other = "resource \"aws_iam_policy\" \"other\" {\n policy = var.other\n}";
        format!("resource \"aws_iam_policy\" \"a\" {{\n policy = {policy}\n}}\n{other}")
    };
    let edits = |policy| edits(&of_edit(&source(policy), "Get", "Put"));
    assert_eq!(
        edits(r#"jsonencode({ Statement = [{ Effect = "Allow", Actions = ["s3:@*"], Resource = "*" }] })"#),
        ["Removed Statement.Actions s3:Get*", "Added Statement.Actions s3:Put*"]
    );
    assert_eq!(
        edits(
            "<<EOT\n{\"Statement\": {\"Effect\": \"Allow\"\n\"Action\": \"s3:@*\"\n\"Resource\": \"${var.x}\"}}\nEOT"
        ),
        ["Removed Document \"Action\": \"s3:Get*\"", "Added Document \"Action\": \"s3:Put*\""]
    );
}

#[test]
fn an_edit_past_the_end_of_a_long_label_is_shown() {
    let names: Vec<_> = (0..30).map(|number| format!("\"bucket-number-{number}\"")).collect();
    let resources = format!("formatlist(var.pattern, [{}, \"@\"])", names.join(", "));
    let source = format!(
        "data \"aws_iam_policy_document\" \"a\" {{\n statement {{\n actions = [\"s3:*\"]\n resources = {resources}\n }}\n}}"
    );
    let text = text(&of_edit(&source, "reports", "payroll"));
    assert!(text.contains("Resource: reports") && text.contains("Resource: payroll"), "{text}");
}

#[test]
fn an_untouched_argument_that_rests_on_a_change_is_no_edit() {
    let source = "data \"aws_vpc\" \"a\" {\n state = \"@\"\n}\nmodule \"m\" {\n source = \"a/b/c\"\n role = data.aws_vpc.a.id\n}";
    let report = of_edit(source, "app", "admin");
    assert_eq!((report.verdict, &*report.summary), (Verdict::Unknown, "1 redefined reference"));
    let text = text(&report);
    assert!(text.contains("~ role: ${data.aws_vpc.a.id (redefined)}  line 2") && !text.contains("- role"), "{text}");
}

#[test]
fn a_grant_on_a_name_that_is_no_arn_and_holds_a_reference_is_a_change() {
    let source = r#"resource "aws_opensearchserverless_access_policy" "a" {
      policy = jsonencode([{ Principal = ["arn:aws:iam::111122223333:role/app"],
        Rules = [{ Resource = ["index/${var.name}/*"], Permission = ["aoss:ReadDocument"@] }] }])
    }"#;
    assert_eq!(of_edit(source, "", ", \"aoss:DeleteIndex\"").verdict, Verdict::Widened);
}

#[test]
fn an_action_that_a_new_list_of_exceptions_still_allows_takes_nothing() {
    let after = json!([{"Effect": "Allow", "NotAction": ["iam:*"], "Resource": "*"}]);
    let part = part(json!([allow(&["s3:GetObject", "iam:*"], "*")]), after);
    let rows: Vec<_> = part.changes.iter().map(|change| (change.op, &*change.value, change.effect)).collect();
    assert_eq!(rows, [(Removed, "iam:*", Takes), (Added, "iam:*", Gives)]);
    assert!(drawn(&part).contains("still allowed"));
}

#[test]
fn exceptions_that_only_widen_or_only_narrow_are_the_one_change() {
    let list = json!([allow(&["s3:GetObject"], "*")]);
    let exceptions = json!([{"Effect": "Allow", "NotAction": ["iam:*"], "Resource": "*"}]);
    for (before, after, row) in [(&list, &exceptions, (Added, Gives)), (&exceptions, &list, (Removed, Takes))] {
        let part = part(before.clone(), after.clone());
        let rows: Vec<_> = part.changes.iter().map(|change| (&*change.element, (change.op, change.effect))).collect();
        assert_eq!(rows, [("NotAction", row)]);
    }
}

#[test]
fn a_normalised_line_that_only_gains_a_comma_is_unchanged() {
    let [before, after] =
        [&["s3:A", "s3:B"][..], &["s3:A", "s3:B", "s3:C"]].map(|own| policy(json!([allow(own, "*")])));
    let options = Options { views: true, ..Options::default() };
    let report = compare(Input::Text(&before), Some(Input::Text(&after)), &options, &Data::default()).unwrap();
    let changed: Vec<_> = report.subjects[0].parts[0].normalised.iter().filter(|row| row.changed).collect();
    assert!(matches!(changed[..], [only] if only.before.is_none()), "{changed:?}");
}
