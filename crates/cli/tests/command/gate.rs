//! Exit statuses.

use serde_json::{Value, json};

use crate::{Folder, allowing, plan, policy, update};

/// By default, then with each value of `--fail-on`.
fn statuses(folder: &Folder, files: &str) -> [i32; 4] {
    ["", "--fail-on change", "--fail-on more-access", "--fail-on never"]
        .map(|gate| folder.run(&format!("{gate} {files}")).status)
}

fn pair_statuses(before: &Value, after: &Value) -> [i32; 4] {
    statuses(&Folder::with_pair(before, after), "before.json after.json")
}

#[test]
fn each_verdict_has_its_status_under_each_gate() {
    let (get, both) = (allowing(&["s3:GetObject"]), allowing(&["s3:GetObject", "s3:PutObject"]));
    assert_eq!(pair_statuses(&both, &allowing(&["s3:PutObject", "s3:GetObject"])), [0, 0, 0, 0]);
    assert_eq!(pair_statuses(&both, &get), [1, 1, 0, 0]);
    assert_eq!(pair_statuses(&get, &both), [1, 1, 1, 0]);
    assert_eq!(pair_statuses(&get, &allowing(&["s3:PutObject"])), [1, 1, 1, 0]);
}

#[test]
fn unknown_fails_unless_more_access_is_ruled_out() {
    let plain = allowing(&["s3:GetObject"]);
    let mut tested = plain.clone();
    tested["Statement"][0]["Condition"] = json!({ "FutureOperator": { "aws:username": "x" } });
    for (before, after, status) in [(&tested, &plain, 1), (&plain, &tested, 0)] {
        let run = Folder::with_pair(before, after).run("--format json --fail-on more-access before.json after.json");
        assert_eq!((&run.report()["verdict"], run.status), (&json!("unknown"), status));
    }
}

#[test]
fn drift_counts_by_default_and_under_a_gate_only_when_asked() {
    let drift = update("reports", &allowing(&["s3:GetObject"]), &allowing(&["s3:*"]));
    let folder = Folder::new().with("plan.json", plan(&[], &[drift]));
    assert_eq!(statuses(&folder, "plan.json"), [1, 0, 0, 0]);
    assert_eq!(statuses(&folder, "--include-drift plan.json"), [2, 1, 1, 0]);
}

#[test]
fn an_error_is_two_under_every_gate() {
    assert_eq!(pair_statuses(&allowing(&["s3:GetObject"]), &policy(json!([{ "Effect": "Maybe" }]))), [2; 4]);
}
