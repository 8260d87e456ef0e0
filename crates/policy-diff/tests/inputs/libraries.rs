//! What modules for others to call, and the roots that call them, are full of.

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use policy_diff::{Report, TerminalOptions, terminal};

use crate::{block, changed_values, edit, pair, pair_with_data};

const OWN: &str = "statement {\nactions = [\"sqs:SendMessage\"]\nresources = [\"*\"]\n}\n";

const PASSED_ON: &str = r#"dynamic "statement" {
  for_each = var.extra
  content {
    effect      = statement.value.effect
    actions     = statement.value.actions
    not_actions = statement.value.not_actions
    resources   = statement.value.resources
    not_resources = statement.value.not_resources
    dynamic "not_principals" {
      for_each = statement.value.others
      content {
        type        = not_principals.value.kind
        identifiers = not_principals.value.ids
      }
    }
    dynamic "principals" {
      for_each = statement.value.callers
      content {
        type        = principals.value.kind
        identifiers = principals.value.ids
      }
    }
    dynamic "condition" {
      for_each = var.strict ? statement.value.tests : []
      content {
        test     = condition.value.operator
        variable = condition.value.key
        values   = condition.value.values
      }
    }
  }
}
"#;

fn short_text(report: &Report) -> String {
    terminal(report, TerminalOptions::default())
}

fn document(statements: &str) -> String {
    format!("data \"aws_iam_policy_document\" \"d\" {{\n{statements}}}\n")
}

#[test]
fn a_statement_that_is_passed_on_is_one_statement() {
    let report = pair(&document(OWN), &document(&format!("{OWN}{PASSED_ON}")));
    assert_eq!(report.verdict, Unknown);
    assert_eq!(report.subjects[0].parts[0].statements.iter().filter(|statement| statement.changed).count(), 1);
    assert_eq!(edit(&document(PASSED_ON), "var.strict", "var.other"), Unknown);
}

#[test]
fn an_edit_beside_it_needs_only_that_nothing_is_passed() {
    let before = document(&format!("{OWN}{PASSED_ON}"));
    let report = pair(&before, &before.replace("sqs:SendMessage", "sqs:*"));
    let part = &report.subjects[0].parts[0];
    assert_eq!((report.verdict, part.when.as_deref()), (Widened, Some("var.extra is empty")));
    assert_eq!(part.examples[0].request.principal, None);
}

fn attached(maps: &str) -> String {
    let each = format!("for_each = merge({maps})\nrole = \"worker\"\npolicy_arn = each.value");
    block("aws_iam_role_policy_attachment", "all", &each)
}

#[test]
fn a_merge_keeps_each_entry_under_its_own_condition() {
    let entry = |key: &str, policy: &str| format!("{{ {key} = \"arn:aws:iam::aws:policy/{policy}\" }}");
    let optional = |key, policy| format!("{{ for k, v in {} : k => v if var.debug }}", entry(key, policy));
    let (read, all) = (entry("s3", "AmazonS3ReadOnlyAccess"), entry("s3", "AmazonS3FullAccess"));
    let judged = |maps: &str| {
        let report = pair_with_data(&attached(&read), &attached(maps));
        (report.verdict, report.subjects.iter().flat_map(|own| &own.parts).find_map(|part| part.when.clone()))
    };
    let when_debugging = (Widened, Some("var.debug is true".to_owned()));
    assert_eq!(judged(&format!("{read}, {}", optional("sqs", "AmazonSQSFullAccess"))), when_debugging);
    assert_eq!(judged(&format!("{read}, {}", optional("s3", "AmazonS3FullAccess"))), when_debugging);
    assert_eq!(judged(&format!("{}, {read}", optional("s3", "AmazonS3FullAccess"))), (Equivalent, None));
    assert_eq!(judged(&format!("{all}, {}", optional("s3", "AmazonS3ReadOnlyAccess"))).0, Widened);
    assert_eq!(judged(&format!("{read}, var.others")).0, Unknown);
}

#[test]
fn an_attachment_whose_condition_may_only_be_restated_proves_nothing() {
    let attachment = |label: &str, test: &str, policy: &str| {
        let body = format!("count = {test} ? 1 : 0\nrole = \"r\"\npolicy_arn = \"arn:aws:iam::aws:policy/{policy}\"");
        block("aws_iam_role_policy_attachment", label, &body)
    };
    let one = attachment("a", "var.env == \"live\"", "AmazonS3FullAccess");
    let flag = attachment("a", "var.on", "AmazonS3FullAccess") + "variable \"on\" { type = bool }\n";
    let both = attachment("b", "!var.on", "AmazonSQSFullAccess") + &flag;
    for (text, old, new, verdict) in [
        (&one, "var.env ==", "lower(var.env) ==", Unknown),
        (&flag, "bool", "any", Unknown),
        (&both, "bool", "any", Unknown),
        (&one, "==", "!=", Mixed),
        (&one, "live", "test", Mixed),
        (&one, "var.env ==", "var.stage ==", Mixed),
    ] {
        assert_eq!(pair_with_data(text, &text.replace(old, new)).verdict, verdict, "{old} to {new}");
    }
}

#[test]
fn an_object_is_never_empty() {
    let policy = "count = length(var.key) > 0 ? 1 : 0\npolicy = data.aws_iam_policy_document.d.json";
    let text =
        document(OWN) + &block("aws_iam_policy", "p", policy) + "variable \"key\" { type = object({ arn = string }) }";
    assert_eq!(edit(&text, "length(var.key) > 0", "var.key != null"), Narrowed);
}

#[test]
fn a_partition_needs_no_fallback() {
    let text = document(&OWN.replace('*', "arn:${data.aws_partition.own.partition}:sqs:*:*:jobs"))
        + "data \"aws_partition\" \"own\" {}";
    assert_eq!(
        edit(&text, "data.aws_partition.own.partition", "try(data.aws_partition.own.partition, \"\")"),
        Equivalent
    );
}

#[test]
fn a_managed_policy_that_is_looked_up_is_named_and_summed_up() {
    let lookup = "data \"aws_iam_policy\" \"view\" { name = \"ReadOnlyAccess\" }\n".to_owned();
    let attachment =
        block("aws_iam_role_policy_attachment", "a", "role = \"r\"\npolicy_arn = data.aws_iam_policy.view.arn");
    let report = pair_with_data(&lookup, &(lookup.clone() + &attachment));
    assert_eq!(changed_values(&report), ["${data.aws_iam_policy.view.arn} (ReadOnlyAccess)"]);
    assert!(short_text(&report).lines().count() < 30);
}

#[test]
fn a_deleted_access_key_is_less_access() {
    let user = block("aws_iam_user", "ci", "name = \"ci\"");
    let with_key = user.clone() + &block("aws_iam_access_key", "ci", "user = aws_iam_user.ci.name");
    assert_eq!((pair(&with_key, &user).verdict, pair(&user, &with_key).verdict), (Narrowed, Unknown));
    assert_eq!(edit(&with_key, "aws_iam_access_key\" \"ci", "aws_iam_access_key\" \"next"), Unknown);
}

#[test]
fn the_short_report_says_why_a_removed_inline_policy_is_no_change() {
    let role = |body: &str| document(OWN) + &block("aws_iam_role", "r", &format!("name = \"r\"\n{body}"));
    let inline = "inline_policy {\nname = \"own\"\npolicy = data.aws_iam_policy_document.d.json\n}";
    let kept = block("aws_iam_policy", "p", "policy = data.aws_iam_policy_document.d.json");
    assert!(short_text(&pair(&(role(inline) + &kept), &(role("") + &kept))).contains("it stays in AWS"));
}

#[test]
fn what_only_rests_on_an_edit_is_not_listed_beside_it() {
    let text = r#"
module "queue" {
  source = "example/queue/aws"
  size   = 1
}
module "alarms" {
  source = "example/alarms/aws"
  all    = merge(var.others, { depth = { queue = module.queue.name, above = 1 } })
}"#;
    let report = pair(text, &text.replace("= 1", "= 2"));
    assert_eq!(changed_values(&report), ["1", "2", "1", "2"]);
}
