//! Fingerprints, and the file that accepts them.

use serde_json::{Value, json};

use crate::{BINARY, Folder, Run, allow, plan, policy, update};

fn fingerprints(run: &Run) -> Vec<Value> {
    let report = run.report();
    let parts = report["subjects"].as_array().unwrap().iter().flat_map(|own| own["parts"].as_array().unwrap());
    let all: Vec<_> =
        parts.filter(|part| part["verdict"] != "equivalent").map(|part| part["fingerprint"].clone()).collect();
    assert!(!all.is_empty(), "{run:?}");
    all
}

fn of_pair(before: &Value, after: &Value) -> Vec<Value> {
    fingerprints(&Folder::with_pair(before, after).run("--format json before.json after.json"))
}

fn of_plan(plan: &str) -> Vec<Value> {
    fingerprints(&Folder::new().with("plan", plan).run("--format json plan"))
}

fn of_trees(before: &[(&str, &str)], after: &[(&str, &str)]) -> Vec<Value> {
    let files =
        [("a", before), ("b", after)].into_iter().flat_map(|(side, files)| files.iter().map(move |own| (side, own)));
    let folder = files.fold(Folder::new(), |folder, (side, (path, text))| folder.with(&format!("{side}/{path}"), text));
    fingerprints(&folder.run("--format json a b"))
}

#[track_caller]
fn assert_all_differ(all: &[Vec<Value>]) {
    for (at, one) in all.iter().enumerate() {
        assert!(one.iter().all(Value::is_string) && !all[..at].contains(one), "{at} of {all:?}");
    }
}

fn risky() -> Folder {
    Folder::with_pair(&policy(allow("s3:GetObject", "*")), &policy(allow(["s3:GetObject", "iam:PutRolePolicy"], "*")))
}

const GATE: &str = "--fail-on high --accept accept before.json after.json";

#[test]
fn the_line_that_the_report_prints_passes_the_gate_and_the_change_is_still_shown() {
    let failed = risky().with("accept", "").run(GATE);
    let line = failed.stdout.lines().last().unwrap();
    assert_eq!(failed.status, 1);
    let folder = risky().with("accept", line);
    for gate in ["", "--fail-on change", "--fail-on more-access", "--fail-on medium"] {
        let run = folder.run(&format!("{gate} --accept accept before.json after.json"));
        assert!(run.status == 0 && run.stderr.is_empty(), "{run:?}");
        assert!(
            ["Accepted: Reviewed: policy", "iam:PutRolePolicy", "1 change accepted"]
                .iter()
                .all(|own| run.stdout.contains(own))
        );
    }
    let report = folder.run(&format!("--format json {GATE}")).report();
    assert_eq!(
        (&report["verdict"], &report["subjects"][0]["parts"][0]["accepted"]),
        (&json!("widened"), &json!("Reviewed: policy"))
    );

    let edited = folder
        .with("after.json", policy(allow(["s3:GetObject", "iam:PutRolePolicy", "sqs:SendMessage"], "*")).to_string());
    let run = edited.run(GATE);
    assert!(
        run.status == 1 && run.stderr.starts_with("warning: Line 1 of the accept file matches no change"),
        "{run:?}"
    );
    assert!(edited.run(&format!("--format markdown {GATE}")).stdout.contains("matches no change"));
}

#[test]
fn a_file_is_read_as_people_save_it() {
    let own = fingerprints(&risky().run("--format json before.json after.json"));
    let own = own[0].as_str().unwrap();
    let text = format!("\u{FEFF}# reviewed\r\n\r\n  {}\tSee #12, é  # until May\r\n", own.to_uppercase());
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let report = risky().with("accept", bytes).run(&format!("--format json {GATE}")).report();
        assert_eq!(
            (&report["gate"]["accepted"][0]["reason"], &report["gate"]["accepted"][0]["line"]),
            (&json!("See #12, é"), &json!(3))
        );
    }
    for line in
        [own, &format!("{own} # why"), &format!("{} why", &own[1..]), "reviewed by us", &format!("# a\r{own} why")]
    {
        risky().with("accept", format!("# first\n{line}\n")).run(GATE).assert_refused("accept:2:1: ");
    }
    risky().run(GATE).assert_refused("accept: ");
}

#[test]
fn a_fingerprint_outlasts_a_reformat_and_no_real_edit() {
    let (old, kept) = (allow("s3:GetObject", "arn:aws:s3:::a/*"), allow("sqs:SendMessage", "*"));
    let before = policy(json!([old, kept]));
    let after = |statements: Value| of_pair(&before, &policy(statements));
    let first = after(json!([allow(["s3:GetObject", "s3:PutObject", "s3:DeleteObject"], "arn:aws:s3:::a/*"), kept]));
    let mut respelt = allow(["S3:deleteobject", "s3:PutObject", "s3:GetObject", "s3:PutObject"], ["arn:aws:s3:::a/*"]);
    respelt["Sid"] = json!("New");
    assert_eq!(after(json!([kept, respelt])), first);
    assert_eq!(after(json!([old, kept, allow(["s3:PutObject", "s3:DeleteObject"], "arn:aws:s3:::a/*")])), first);

    let grant = |resource| allow(["s3:PutObject", "s3:DeleteObject"], resource);
    let tested = |value| json!({ "Effect": "Allow", "Action": "s3:PutObject", "Resource": "*", "Condition": { "IpAddress": { "aws:SourceIp": value } } });
    let edits = [
        json!([old, kept, grant("arn:aws:s3:::b/*")]),
        json!([old, grant("arn:aws:s3:::a/*")]),
        json!([old, kept, allow("s3:PutObject", "arn:aws:s3:::a/*")]),
        json!([old, kept, allow("s3:PutObject", "*")]),
        json!([old, kept, { "Effect": "Allow", "NotAction": "s3:PutObject", "Resource": "*" }]),
        json!([old, kept, { "Effect": "Deny", "Action": "s3:PutObject", "Resource": "*" }]),
        json!([old, kept, tested("10.0.0.0/8")]),
        json!([old, kept, tested("0.0.0.0/0")]),
    ];
    assert_all_differ(&edits.map(after).into_iter().chain([first]).collect::<Vec<_>>());
}

const OLD: &str = r#"resource "aws_iam_policy" "p" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }] })
}"#;

#[test]
fn one_edit_has_another_fingerprint_on_another_subject_and_keeps_its_own_among_others() {
    let new = OLD.replace("s3:GetObject", "s3:*");
    let both = [("prod/main.tf", OLD), ("test/main.tf", OLD)];
    let prod = of_trees(&both, &[("prod/main.tf", &new), ("test/main.tf", OLD)]);
    let test = of_trees(&both, &[("prod/main.tf", OLD), ("test/main.tf", &new)]);
    assert_eq!(of_trees(&both, &[("prod/main.tf", &new), ("test/main.tf", &new)]), [&prod[..], &test].concat());
    assert_all_differ(&[prod, test]);
}

#[test]
fn the_grant_of_a_new_role_is_accepted_only_with_its_name_account_trust_and_boundary() {
    let source = r#"provider "aws" { profile = "test" }
        resource "aws_iam_role" "r" {
          name = "ops"
          permissions_boundary = "arn:aws:iam::aws:policy/ReadOnlyAccess"
          assume_role_policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "arn:aws:iam::111122223333:role/one" } }] })
        }
        resource "aws_iam_role_policy_attachment" "a" {
          role = aws_iam_role.r.name
          policy_arn = "arn:aws:iam::aws:policy/AdministratorAccess"
        }"#;
    let edited = |old, new| of_trees(&[("main.tf", "locals {}")], &[("main.tf", &source.replace(old, new))]);
    // The worst subject comes first.
    let grant = |(old, new)| edited(old, new)[..1].to_vec();
    assert_eq!(edited("", ""), edited("\"sts:AssumeRole\"", "[\"sts:AssumeRole\"]"));
    let edits = [("", ""), ("test", "prod"), ("ops", "ci"), ("role/one", "root"), ("permissions_boundary", "# none")];
    assert_all_differ(&edits.map(grant));
}

#[test]
fn an_edit_inside_an_unknown_value_counts() {
    let source = |expression: &str, default: &str| {
        let policy = OLD.replace(r#""*""#, expression);
        let text = format!(
            "{policy}\nvariable \"x\" {{}}\nresource \"aws_sqs_queue\" \"q\" {{\n name = \"${{var.x}}-{default}\"\n}}"
        );
        of_trees(&[("main.tf", OLD)], &[("main.tf", &text)])
    };
    let long = |end| format!(r#"replace(var.x, "{}", "{end}")"#, "a".repeat(400));
    assert_eq!(source("lower(var.x)", "a"), source("lower(\n var.x\n) ", "a"));
    let sources = [
        ("lower(var.x)", "a"),
        ("upper(var.x)", "a"),
        (&long("1"), "a"),
        (&long("2"), "a"),
        ("aws_sqs_queue.q.arn", "a"),
        ("aws_sqs_queue.q.arn", "b"),
    ];
    assert_all_differ(&sources.map(|(expression, default)| source(expression, default)));

    let call = |version| format!("module \"m\" {{\n source = \"acme/iam/aws\"\n version = \"{version}\"\n}}");
    assert_all_differ(&["2", "3"].map(|version| of_trees(&[("main.tf", &call("1"))], &[("main.tf", &call(version))])));
    let broken = |action| OLD.replace("s3:GetObject", action) + "\n}";
    assert_all_differ(
        &["s3:*", "s3:Get*"].map(|action| of_trees(&[("main.tf", OLD)], &[("main.tf", &broken(action))])),
    );
}

#[test]
fn of_a_policy_known_after_apply_all_that_the_plan_shows_counts() {
    let late = |reference: &str, actions: &str, build: &str| {
        let mut change = update("p", &policy(allow("s3:GetObject", "*")), &json!(null));
        (change["change"]["after"], change["change"]["after_unknown"]) = (json!({}), json!({ "policy": true }));
        let mut plan: Value = serde_json::from_str(&plan(&[change], &[])).unwrap();
        let expressions = json!({ "policy": { "references": ["var.actions", reference] } });
        plan["configuration"] =
            json!({ "root_module": { "resources": [{ "address": "aws_iam_policy.p", "expressions": expressions }] } });
        plan["variables"] = json!({ "actions": { "value": actions }, "build": { "value": build } });
        plan
    };
    let first = late("aws_s3_bucket.a", "s3:GetObject", "1");
    assert_eq!(of_plan(&first.to_string()), of_plan(&format!("{:#}", late("aws_s3_bucket.a", "s3:GetObject", "2"))));
    let plans = [first, late("aws_s3_bucket.b", "s3:GetObject", "1"), late("aws_s3_bucket.a", "*", "1")];
    assert_all_differ(&plans.map(|plan| of_plan(&plan.to_string())));
}

#[test]
fn plan_text_keeps_its_fingerprint_wherever_it_stands_in_a_log() {
    let text = |action: &str| {
        format!(
            r#"  # aws_iam_policy.p will be updated in-place
  ~ resource "aws_iam_policy" "p" {{
      ~ policy = jsonencode(
          ~ {{
              ~ Statement = [
                  ~ {{
                      ~ Action   = [
                            "s3:GetObject",
                          + "{action}",
                        ]
                        # (2 unchanged attributes hidden)
                    }},
                ]
                # (1 unchanged attribute hidden)
            }}
        )
    }}

Plan: 0 to add, 1 to change, 0 to destroy.
"#
        )
    };
    assert_eq!(
        of_plan(&text("s3:PutObject")),
        of_plan(&format!("Terraform will perform the following actions:\n\n{}", text("s3:PutObject")))
    );
    assert_all_differ(&["s3:PutObject", "s3:*"].map(|action| of_plan(&text(action))));
}

#[test]
fn a_masked_value_cannot_be_guessed_from_a_fingerprint_without_the_key() {
    let run = |secret: &str, key: &str| -> Run {
        let mut change = update("p", &policy(allow("s3:GetObject", "*")), &policy(allow("iam:*", secret)));
        change["change"]["after_sensitive"] = json!({ "policy": true });
        let folder = Folder::new().with("plan.json", plan(&[change], &[]));
        let mut command = folder.command(BINARY);
        command
            .env("POLICY_DIFF_KEY", key)
            .args(["--format", "json", "--fail-on", "more-access", "plan.json"])
            .output()
            .unwrap()
            .into()
    };
    let (one, other) = ("arn:aws:iam::111122223333:role/one", "arn:aws:iam::111122223333:role/two");
    assert_eq!(fingerprints(&run(one, "")), [Value::Null]);
    assert_eq!(run(one, "").report()["gate"]["stops"][0]["acceptLine"], Value::Null);
    assert_eq!(fingerprints(&run(one, "k")), fingerprints(&run(one, "k")));
    assert_all_differ(&[(one, "k"), (other, "k"), (one, "l")].map(|(secret, key)| fingerprints(&run(secret, key))));
}

#[test]
fn a_plan_that_defers_changes_has_no_line_that_would_pass_the_next_one_too() {
    let mut partial: Value = serde_json::from_str(&plan(&[], &[])).unwrap();
    partial["deferred_changes"] = json!([{ "reason": "provider_config_unknown" }]);
    assert_eq!(of_plan(&partial.to_string()), [Value::Null]);
}

#[test]
fn adding_the_line_to_the_repository_is_no_change_of_its_own() {
    let source = OLD.replace("s3:GetObject", "iam:*");
    let folder = Folder::new().with("a/main.tf", OLD).with("b/main.tf", source);
    let line = folder.run("--fail-on high a b").stdout.lines().last().unwrap().to_owned();
    let folder = folder.with("b/reviewed.txt", line + ": iam:* and AdministratorAccess for the deploy role\n");
    let run = folder.run("--fail-on high --accept b/reviewed.txt a b");
    assert_eq!(run.status, 0, "{run:?}");
}
