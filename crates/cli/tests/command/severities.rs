//! Gates on findings, and how they fail closed.

use serde_json::{Value, json};

use crate::{Folder, allow, plan, policy, update};

/// From `critical` to `medium`, and the same with unknowns allowed.
fn statuses(folder: &Folder, files: &str) -> [[i32; 3]; 2] {
    ["", "--allow-unknown"].map(|allow| {
        ["critical", "high", "medium"].map(|gate| folder.run(&format!("--fail-on {gate} {allow} {files}")).status)
    })
}

fn adding(statement: Value) -> Folder {
    let kept = allow("s3:GetObject", "*");
    Folder::with_pair(&policy(json!([kept])), &policy(json!([kept, statement])))
}

fn from_nothing(source: &str) -> Folder {
    Folder::new().with("a/main.tf", "locals {}").with("b/main.tf", format!("variable \"x\" {{}}\n{source}"))
}

const PAIR: &str = "before.json after.json";
const UNKNOWN: [[i32; 3]; 2] = [[1; 3], [0; 3]];

#[test]
fn a_finding_fails_the_gates_that_it_reaches() {
    for (statement, expected) in [
        (allow("ec2:DescribeRouteTables", "*"), [0, 0, 0]),
        (allow("sts:AssumeRole", "*"), [0, 0, 1]),
        (allow("iam:PutRolePolicy", "*"), [0, 1, 1]),
        (allow("*", "*"), [1, 1, 1]),
    ] {
        assert_eq!(statuses(&adding(statement.clone()), PAIR), [expected; 2], "{statement}");
        assert_eq!(statuses(&adding(statement), "after.json before.json"), [[0; 3]; 2]);
    }
}

#[test]
fn what_may_hide_a_finding_fails_unless_unknowns_are_allowed() {
    let holding = |statement: &str| {
        format!(
            "resource \"aws_iam_policy\" \"p\" {{\n policy = jsonencode({{ Statement = [{{ Effect = \"Allow\", Action = \"s3:GetObject\", Resource = \"*\" }}, {statement}] }})\n}}"
        )
    };
    let trusting = |principal: &str, rest: &str| {
        format!(
            "resource \"aws_iam_role\" \"r\" {{\n {rest}\n assume_role_policy = jsonencode({{ Statement = [{{ Effect = \"Allow\", Action = \"sts:AssumeRole\", Principal = {{ {principal} }} }}] }})\n}}"
        )
    };
    for source in [
        holding("var.x"),
        holding(r#"{ Effect = "Allow", Action = var.x, Resource = "*" }"#),
        trusting("AWS = var.x", ""),
        trusting("AWS = data.aws_ssm_parameter.p.value", "") + "\ndata \"aws_ssm_parameter\" \"p\" { name = \"p\" }",
        trusting(
            r#"Service = "ec2.amazonaws.com""#,
            r#"managed_policy_arns = ["arn:aws:iam::111122223333:policy/elsewhere"]"#,
        ),
        "module \"m\" {\n source = \"acme/iam/aws\"\n}".into(),
        "resource \"aws_iam_policy\" \"p\" {".into(),
    ] {
        assert_eq!(statuses(&from_nothing(&source), "a b"), UNKNOWN, "{source}");
    }
    let on_a_reference =
        |action| from_nothing(&holding(&format!(r#"{{ Effect = "Allow", Action = "{action}", Resource = var.x }}"#)));
    assert_eq!(statuses(&on_a_reference("sqs:SendMessage"), "a b"), [[0; 3]; 2]);
    assert_eq!(statuses(&on_a_reference("iam:PutRolePolicy"), "a b"), [[0, 0, 1], [0; 3]]);
}

#[test]
fn a_harmless_gain_does_not_carry_an_unknown_through_and_allowing_unknowns_carries_no_finding() {
    let old = policy(allow("s3:GetObject", "*"));
    let mut late = update("late", &old, &old);
    (late["change"]["after"], late["change"]["after_unknown"]) = (json!({}), json!({ "policy": true }));
    let beside =
        |action| Folder::new().with("plan", plan(&[late.clone(), update("p", &old, &policy(allow(action, "*")))], &[]));
    assert_eq!(statuses(&beside("s3:Get*"), "plan"), UNKNOWN);
    assert_eq!(statuses(&beside("iam:PutRolePolicy"), "plan"), [[1; 3], [0, 1, 1]]);
}

#[test]
fn a_search_for_findings_that_runs_out_of_steps_fails() {
    // Whether iam:PutRolePolicy is left over takes a proof that 13 keys cannot have 12 values without a repeat.
    let key = |pigeon| format!("aws:RequestTag/k{pigeon}");
    let holes: Vec<_> = (0..12).map(|hole| format!("h{hole}")).collect();
    let mut grant = allow("iam:PutRolePolicy", "*");
    grant["Condition"] =
        json!({ "StringEquals": (0..13).map(|own| (key(own), json!(holes))).collect::<serde_json::Map<_, _>>() });
    let mut statements = vec![allow("a4b:GetRoom", "*"), grant];
    for (one, other) in (0..13).flat_map(|one| (0..one).map(move |other| (one, other))) {
        let deny = |hole| json!({ "Effect": "Deny", "Action": "iam:PutRolePolicy", "Resource": "*", "Condition": { "StringEquals": { key(one): hole, key(other): hole } } });
        statements.extend(holes.iter().map(deny));
    }
    let folder = Folder::with_pair(&policy(json!(statements[2..])), &policy(json!(statements)));
    let run = folder.run(&format!("--format json --fail-on critical {PAIR}"));
    let part = &run.report()["subjects"][0]["parts"][0];
    assert_eq!((run.status, &part["moreAccess"], &part["findings"]), (1, &json!("proven"), &json!([])));
    assert_eq!(part["unchecked"]["explanation"], "The search for findings reached its limit.");
}

#[test]
fn the_last_lines_say_why_and_what_would_pass() {
    let run = adding(allow("iam:PutRolePolicy", "*")).run(&format!("--fail-on high {PAIR}"));
    let lines: Vec<_> = run.stdout.lines().skip_while(|line| !line.contains("Gate")).collect();
    let expected = [
        "▲ Gate failed  --fail-on high, 1 change stopped",
        "  Stopped: policy",
        "    ▲ High: Can raise permissions: iam:PutRolePolicy on any resource",
        "  To pass: Take back or narrow the change.",
        "  To pass: Or review each change, and add its line to the --accept file with your reason:",
    ];
    assert_eq!(lines[..lines.len() - 1], expected);
    let unknown = from_nothing("module \"m\" {\n source = \"acme/iam/aws\"\n}");
    assert!(unknown.run("--fail-on high a b").stdout.contains("use --allow-unknown"));
    let allowed = unknown.run("--fail-on high --allow-unknown a b").stdout;
    assert!(allowed.ends_with("= Gate passed  --fail-on high, 1 change unknown and allowed\n"), "{allowed}");
}

#[test]
fn a_comment_that_is_cut_still_ends_with_the_gate() {
    let change = |n| {
        update(
            &format!("p{n}"),
            &policy(allow("s3:GetObject", "*")),
            &policy(allow(["iam:PutRolePolicy".into(), format!("s3:X{n}")], "*")),
        )
    };
    let folder = Folder::new().with("plan", plan(&(0..600).map(change).collect::<Vec<_>>(), &[]));
    let comment = folder.run("--format markdown --fail-on high plan").stdout;
    let (head, tail) = comment.split_once("Gate failed").unwrap();
    assert!(
        head.contains("Cut to fit")
            && tail.contains("600 changes stopped")
            && tail.contains(" Reviewed: aws_iam_policy.p0")
    );
    assert!(comment.len() <= policy_diff::COMMENT_LIMIT - 4_000);
}

#[test]
fn a_wide_value_that_is_written_for_a_variable_is_no_pass() {
    let source = |default: &str, statement: &str| {
        let policy = format!("policy = jsonencode({{ Statement = [{{ Effect = \"Allow\", {statement} }}] }})");
        from_nothing(&format!(
            "variable \"v\" {{ default = \"{default}\" }}\nresource \"aws_iam_policy\" \"p\" {{\n{policy}\n}}"
        ))
    };
    let from_network = r#"Action = "s3:GetObject", Resource = "*", Principal = "*", Condition = { IpAddress = { "aws:SourceIp" = var.v } }"#;
    for (default, statement, expected) in [
        ("*", r#"Action = "iam:PutRolePolicy", Resource = var.v"#, [0, 1, 1]),
        ("*", r#"Action = "iam:PutRolePolicy", Resource = "arn:aws:iam::*:role/${var.v}""#, [0, 1, 1]),
        ("app", r#"Action = "iam:PutRolePolicy", Resource = "arn:aws:iam::*:role/${var.v}""#, [0, 0, 1]),
        ("a", r#"Action = "iam:PutRolePolicy", Resource = coalesce(var.x, "*")"#, [0, 1, 1]),
        ("a", r#"Action = "*", Resource = var.x"#, [1, 1, 1]),
        ("*", r#"Action = "s3:GetObject", Resource = var.v"#, [0, 0, 0]),
        ("0.0.0.0/0", from_network, [1, 1, 1]),
        ("10.0.0.0/8", from_network, [0, 0, 0]),
        ("a", r#"Action = "s3:*", Resource = "*", Principal = { AWS = "arn:aws:iam::${var.x}:root" }"#, [0, 0, 1]),
    ] {
        assert_eq!(statuses(&source(default, statement), "a b")[0], expected, "{default} {statement}");
    }
}
