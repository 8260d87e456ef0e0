//! Each flag, subcommand and exit status of version 0.1.0. Add to these tests; never change them.

use serde_json::json;

use crate::{Folder, allowing, plan, policy, update};

/// `read.json` grows into `write.json`, in `plan.json` as a change and in `drift.json` as drift.
fn folder() -> Folder {
    let (read, write) = (allowing(&["s3:GetObject"]), allowing(&["s3:GetObject", "s3:PutObject"]));
    let trust = |who| policy(json!({ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "AWS": who } }));
    Folder::new()
        .with("read.json", read.to_string())
        .with("write.json", write.to_string())
        .with("plan.json", plan(&[update("data", &read, &write)], &[]))
        .with("drift.json", plan(&[], &[update("data", &read, &write)]))
        .with("id.json", trust("AROADBQP57FF2AEXAMPLE").to_string())
        .with("role.json", trust("arn:aws:iam::111122223333:role/ci").to_string())
        .with("other-id.json", trust("AROADBQP57FF2BEXAMPLE").to_string())
}

#[test]
fn each_command_line_keeps_its_status_and_its_output() {
    let mapped = "--principal AROADBQP57FF2AEXAMPLE=arn:aws:iam::111122223333:role/ci \
        --principal AROADBQP57FF2BEXAMPLE=arn:aws:iam::111122223333:role/ci id.json other-id.json";
    let folder = folder();
    for (arguments, status, words) in [
        ("read.json read.json", 0, "No real change"),
        ("read.json write.json", 1, "▲ More access"),
        ("write.json read.json", 1, "▼ Less access"),
        ("/dev/null read.json", 1, "▲ More access"),
        ("plan.json", 1, "aws_iam_policy.data"),
        ("--format text plan.json", 1, "▲ More access"),
        ("--format markdown plan.json", 1, "### ▲ More access"),
        ("--format=json plan.json", 1, "\"schema\": 1,"),
        ("--fail-on change write.json read.json", 1, "Less access"),
        ("--fail-on more-access write.json read.json", 0, "Less access"),
        ("plan.json --fail-on more-access", 1, "More access"),
        ("--fail-on never plan.json", 0, "More access"),
        ("--fail-on change drift.json", 0, "aws_iam_policy.data"),
        ("--fail-on change --include-drift drift.json", 1, "aws_iam_policy.data"),
        ("id.json role.json", 1, "? May be a different principal"),
        ("--account 111122223333 read.json write.json", 1, "More access"),
        (mapped, 0, "No real change"),
        ("--color always plan.json", 1, "\u{1b}["),
        ("--colour always plan.json", 1, "\u{1b}["),
        ("normalize read.json", 0, "\"Statement\""),
        ("data", 0, "MIT License"),
        ("--help", 0, "Exit status"),
        ("-h", 0, "Usage"),
        ("--version", 0, concat!("policy-diff ", env!("CARGO_PKG_VERSION"))),
        ("-V", 0, "policy-diff "),
    ] {
        let run = folder.run(arguments);
        assert!(run.status == status && run.stdout.contains(words) && run.stderr.is_empty(), "{arguments}: {run:?}");
    }
}

#[test]
fn never_and_auto_leave_a_pipe_uncoloured() {
    let folder = folder();
    for choice in ["never", "auto"] {
        assert!(folder.run(&format!("--color {choice} plan.json")).stdout.starts_with("▲ More access"));
    }
}

#[test]
fn all_adds_the_normal_forms_to_json() {
    let folder = folder();
    let has_normal_forms = |flag| {
        let report = folder.run(&format!("--format json {flag} plan.json")).report();
        report["subjects"][0]["parts"][0]["normalised"] != json!([])
    };
    assert_eq!(["", "--all"].map(has_normal_forms), [false, true]);
}

#[test]
fn a_plan_may_come_on_standard_input() {
    let plan = plan(&[update("data", &allowing(&["s3:GetObject"]), &allowing(&["s3:*"]))], &[]);
    let run = Folder::new().run_with_input("--format json -", plan.as_bytes());
    assert_eq!((run.status, &run.report()["verdict"]), (1, &json!("widened")));
}

#[test]
fn an_error_is_status_two_and_no_report() {
    for arguments in ["read.json", "--fail-on never missing.json", "--no-such-flag plan.json", "normalize"] {
        folder().run(arguments).assert_refused("error: ");
    }
}
