//! The text and Markdown lead with what changed, and say each thing once.

use policy_diff::{TerminalOptions, markdown, terminal};
use serde_json::json;

use crate::{allow, of_edit, of_texts, policy, text};

fn role(name: &str, resource: &str, actions: &str) -> String {
    format!(
        r#"resource "aws_iam_role_policy" "{name}" {{
          role = "{name}"
          policy = jsonencode({{ Statement = [{{ Effect = "Allow", Action = {actions}, Resource = "{resource}" }}] }})
        }}
        "#
    )
}

fn roles(count: usize, actions: &str) -> String {
    (0..count).map(|number| role(&format!("r{number}"), &format!("${{var.arn{number}}}"), actions)).collect()
}

#[test]
fn untouched_subjects_are_counted_in_one_line_and_listed_on_request() {
    let source = roles(50, "[\"s3:GetObject\"]") + &role("edited", "*", "[\"s3:GetObject\"@]");
    let report = of_edit(&source, "", ", \"s3:ListBucket\"");
    for text in [text(&report), markdown(&report)] {
        assert!(text.lines().count() < 30 && text.contains("50 subjects with no real change"), "{text}");
    }
    assert!(terminal(&report, TerminalOptions { unfold: true, colour: false }).contains("aws_iam_role_policy.r49"));
}

#[test]
fn a_refactor_of_a_large_file_is_short() {
    let report =
        of_edit(&roles(50, "[@]"), "\"s3:GetObject\", \"s3:ListBucket\"", "\"s3:ListBucket\", \"s3:GetObject\"");
    let text = text(&report);
    assert!(text.lines().count() < 10 && text.contains("Order in a list (50)"), "{text}");
}

#[test]
fn one_edit_that_reaches_many_subjects_is_given_once() {
    let source = format!("locals {{\n actions = [\"s3:GetObject\"@]\n}}\n{}", roles(5, "local.actions"));
    let text = text(&of_edit(&source, "", ", \"s3:ListBucket\""));
    assert_eq!(text.matches("Allow statement").count(), 1, "{text}");
    assert!((0..5).all(|number| text.contains(&format!("aws_iam_role_policy.r{number}"))), "{text}");
}

#[test]
fn different_grants_are_never_given_as_one_but_their_assumption_is() {
    let locals = "locals {\n actions = [\"s3:GetObject\"]\n}\n";
    let kept = role("kept", "*", "local.actions");
    let text = text(&of_texts(&format!("{locals}{kept}"), &format!("{locals}{kept}{}", roles(3, "local.actions"))));
    assert!((0..3).all(|number| text.contains(&format!("Resource  ${{var.arn{number}}}"))), "{text}");
    assert_eq!(text.matches("Each reference").count(), 1, "{text}");
}

#[test]
fn what_a_plan_withholds_is_not_called_the_same() {
    let text = text(&crate::report(include_str!("../samples/plans/sensitive/plan.txt"), None, None, &crate::DATA));
    assert!(text.contains("Looks the same in 1 more") && !text.contains("The same in"), "{text}");
}

#[test]
fn a_long_value_is_cut_around_its_difference() {
    let padding = "x".repeat(3000);
    let statement = policy(json!([allow(&["s3:GetObject"], &format!("arn:aws:s3:::{padding}/@/{padding}"))]));
    let report = of_edit(&statement, "reports", "payroll");
    for text in [text(&report), markdown(&report)] {
        assert!(text.lines().all(|line| line.len() < 500), "{text}");
        assert!(text.lines().any(|line| line.trim_start().starts_with('+') && line.contains("x/payroll/x")), "{text}");
    }
}

#[test]
fn a_large_managed_policy_is_summed_up_and_many_new_actions_share_lines() {
    let source = "resource \"aws_iam_role\" \"a\" {\n managed_policy_arns = [@]\n}";
    let summed = text(&of_edit(source, "", "\"arn:aws:iam::aws:policy/ReadOnlyAccess\""));
    assert!(summed.lines().count() < 25 && summed.contains("summed up"), "{summed}");

    let names: Vec<_> = (0..100).map(|number| format!("example:Action{number}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let packed = text(&of_texts(&policy(json!([])), &policy(json!([allow(&names, "*")]))));
    assert!(packed.lines().count() < 35 && names.iter().all(|name| packed.contains(name)), "{packed}");
}

#[test]
fn a_long_list_that_a_module_gains_is_cut_short_and_listed_on_request() {
    let list = format!("x = {}", json!((0..900).map(|number| format!("b{number}")).collect::<Vec<_>>()));
    let report = of_edit("module \"m\" {\n source = \"x/y/aws\"\n @\n}\n", "", &list);
    assert!(text(&report).lines().count() < 35 && text(&report).contains("and 880 more"), "{}", text(&report));
    assert!(terminal(&report, TerminalOptions { unfold: true, colour: false }).contains("b899"));
}
