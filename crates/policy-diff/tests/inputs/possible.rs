//! What may or may not exist never hides a change.

use policy_diff::Verdict::{Equivalent, Narrowed, Unknown, Widened};
use serde_json::json;

use crate::{allow, edit, plan};

/// A role, and two inline policies on it. Each `#` line is a place for an argument.
fn role() -> String {
    let inline = |name: &str, action| {
        let (arguments, document) = (format!("name = \"{name}\"\nrole = aws_iam_role.r.id"), allow(action));
        format!(
            "resource \"aws_iam_role_policy\" \"{name}\" {{\n#{name}\n{arguments}\npolicy = jsonencode({document})\n}}\n"
        )
    };
    format!(
        "resource \"aws_iam_role\" \"r\" {{\n#role\nname = \"app\"\n}}\n{}{}",
        inline("always", "s3:GetObject"),
        inline("dev", "*")
    )
}

#[test]
fn a_conditional_policy_covers_no_edit_unless_that_shares_the_condition() {
    assert_eq!(edit(&role(), "s3:GetObject", "s3:*"), Equivalent);
    for condition in ["count = var.dev ? 1 : 0", "for_each = var.extra"] {
        let conditional = role().replace("#dev", condition);
        assert_eq!(edit(&conditional, "s3:GetObject", "s3:*"), Widened, "{condition}");
        assert_eq!(edit(&conditional.replace("#always", condition), "s3:GetObject", "s3:*"), Equivalent, "{condition}");
    }
}

#[test]
fn two_inline_policies_of_one_name_are_not_pooled() {
    assert_eq!(edit(&role(), "name = \"dev\"", "name = \"always\""), Unknown);
}

#[test]
fn a_boundary_is_less_access_where_it_is_set() {
    let arn = "\"arn:aws:iam::111122223333:policy/cap\"";
    assert_eq!(edit(&role(), "#role", &format!("permissions_boundary = {arn}")), Narrowed);
    assert_eq!(edit(&role(), "#role", &format!("permissions_boundary = var.prod ? {arn} : null")), Narrowed);
    assert_eq!(edit(&role(), "#role", &format!("permissions_boundary = f({arn})")), Unknown);
}

#[test]
fn a_key_is_never_without_a_policy() {
    let policy = format!("policy = jsonencode({})", allow("kms:*"));
    assert_eq!(edit(&format!("resource \"aws_kms_key\" \"k\" {{\n{policy}\n}}\n"), &policy, ""), Unknown);
}

#[test]
fn a_module_from_another_source_is_unknown() {
    let source = role() + "module \"m\" {\nsource = \"./reader\"\nmemory = 128\n}\n";
    assert_eq!((edit(&source, "./reader", "./admin"), edit(&source, "= 128", "= 64 * 2")), (Unknown, Equivalent));
}

#[test]
fn a_plan_is_unknown_where_its_effect_comes_later_or_from_elsewhere() {
    let changing = |kind: &str, action, before, after| {
        let change = json!({ "actions": [action], "before": before, "after": after });
        json!([{ "address": format!("{kind}.a"), "mode": "managed", "type": kind, "change": change }])
    };
    let stack = |before, after| changing("aws_cloudformation_stack", "update", before, after);
    let given = |verb| json!({ "capabilities": ["CAPABILITY_IAM"], "parameters": { "Verb": verb } });
    for (key, changes) in [
        ("resource_changes", stack(json!({ "template_url": "a" }), json!({ "template_url": "b" }))),
        ("resource_changes", stack(given("Get"), given("*"))),
        (
            "resource_changes",
            changing(
                "aws_iam_role_policies_exclusive",
                "create",
                json!(null),
                json!({ "role_name": "app", "policy_names": [] }),
            ),
        ),
        ("deferred_changes", json!([{ "reason": "instance_count_unknown" }])),
    ] {
        let mut whole = json!({ "format_version": "1.2", "terraform_version": "1.11.0", "resource_changes": [] });
        whole[key] = changes;
        assert_eq!(plan(&whole.to_string()).verdict, Unknown, "{whole}");
    }
}

#[test]
fn two_alternatives_that_become_one_attachment_are_no_change() {
    let attachment = |label: &str, count: &str| {
        let arguments = "role = \"app\"\npolicy_arn = aws_iam_policy.p.arn";
        format!("resource \"aws_iam_role_policy_attachment\" \"{label}\" {{\n{count}\n{arguments}\n}}\n")
    };
    let common =
        format!("{}resource \"aws_iam_policy\" \"p\" {{\npolicy = jsonencode({})\n}}\n", role(), allow("sqs:*"));
    let before = common.clone() + &attachment("a", "count = var.x ? 1 : 0") + &attachment("b", "count = var.x ? 0 : 1");
    assert_eq!(crate::pair(&before, &(common + &attachment("c", ""))).verdict, Equivalent);
}
