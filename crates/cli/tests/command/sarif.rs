//! The report for code scanning.

use serde_json::json;

use crate::{Folder, allow, policy};

#[test]
fn each_result_has_its_rule_its_level_and_its_place() {
    let after = |actions| format!("{:#}", policy(allow(actions, "*")));
    let folder = Folder::new()
        .with("a/main.tf", "locals {}")
        .with("b/main.tf", "module \"m\" {\n source = \"acme/iam/aws\"\n}")
        .with("b/my iam/[a]#é.json", after(["iam:PutRolePolicy", "sts:AssumeRole"]))
        .with("b/plain.json", after(["s3:GetObject", "s3:PutObject"]))
        .with("a/gone.json", format!("{:#}", policy(allow(["sqs:*", "sns:*"], "*"))))
        .with("b/gone.json", format!("{:#}", policy(allow("sns:*", "*"))));
    let run = folder.run("--format sarif --fail-on high a b");
    let log = run.report();
    assert_eq!((run.status, &log["version"]), (1, &json!("2.1.0")));
    let (results, rules) = (log["runs"][0]["results"].as_array().unwrap(), &log["runs"][0]["tool"]["driver"]["rules"]);
    let mut seen = Vec::new();
    for result in results {
        let (rule, place) =
            (&rules[result["ruleIndex"].as_u64().unwrap() as usize], &result["locations"][0]["physicalLocation"]);
        assert_eq!(rule["id"], result["ruleId"]);
        let file = &place["artifactLocation"]["uri"];
        seen.push(json!([
            rule["id"],
            result["level"],
            rule["properties"]["security-severity"],
            file,
            place["region"]["startLine"]
        ]));
    }
    let odd = "my%20iam/%5Ba%5D%23%C3%A9.json";
    let expected = json!([
        ["permission-editing", "error", "8.0", odd, 4],
        ["assume-any-role", "warning", "5.5", odd, 5],
        ["more-access", "note", null, "plain.json", 4],
        ["unsettled", "warning", null, "main.tf", 2],
        ["less-access", "note", null, "gone.json", 4],
    ]);
    assert_eq!(json!(seen), expected);
    assert!(results[0]["message"]["text"].as_str().unwrap().starts_with(r"my iam/\[a\]#é.json: Can raise permissions"));

    let line = format!(
        "{} agreed\n{} old",
        results[0]["partialFingerprints"]["policyDiff/v1"].as_str().unwrap(),
        "0".repeat(32)
    );
    let log = folder.with("accept", line).run("--format sarif --accept accept a b").report();
    let [first, other] = [0, 2].map(|at| &log["runs"][0]["results"][at]["suppressions"]);
    assert_eq!((&first[0]["justification"], other), (&json!("agreed"), &json!(null)));
    assert_eq!(log["runs"][0]["invocations"][0]["toolExecutionNotifications"][0]["level"], "warning");
}

#[test]
fn no_change_is_a_run_with_no_results() {
    let same = policy(allow("s3:GetObject", "*"));
    let run = Folder::with_pair(&same, &same).run("--format sarif before.json after.json");
    assert_eq!((run.status, &run.report()["runs"][0]["results"]), (0, &json!([])));
}
