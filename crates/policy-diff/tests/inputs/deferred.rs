//! Policies that a plan does not know until apply, with and without its source.

use std::path::Path;

use policy_diff::{Contents, Data, Error, Folder, Part, Proof, Report, Review, Verdict};
use serde_json::{Value, json};

use crate::samples::children;
use crate::tree::{Tree, places};
use crate::{as_json, block, changed_values, findings, plan};

const TAG: &str = "deferred-by-a-tag";
const GAIN: &str = "deferred-with-a-gain";
const WORKER: &str = "aws_iam_policy.worker";
const TABLES: &str = r#"module.reader["blue"].aws_iam_role_policy.tables"#;
const BLOCK: &str = "data.aws_iam_policy_document.d";

fn sample(case: &str, file: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/samples/plans/{case}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn source(case: &str) -> Tree {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/samples/plans/{case}/source"));
    let files = [root.join("main.tf")].into_iter().chain(children(&root.join("modules/reader")));
    files.fold(Tree::default(), |tree, file| {
        tree.with(file.strip_prefix(&root).unwrap().to_str().unwrap(), std::fs::read_to_string(&file).unwrap())
    })
}

fn try_settled(plan: &str, source: &Tree) -> Result<Report, Error> {
    Review::of(Contents::Text(plan)).source(source as &dyn Folder).report(&Data::default())
}

#[track_caller]
fn settled(plan: &str, source: &Tree) -> Report {
    try_settled(plan, source).unwrap()
}

#[track_caller]
fn part<'a>(report: &'a Report, id: &str) -> &'a Part {
    &report.subjects.iter().find(|subject| subject.id == id).unwrap().parts[0]
}

fn advice(part: &Part) -> String {
    part.remedies.iter().map(|remedy| &*remedy.advice).collect()
}

fn why_unused(report: &Report) -> Option<&str> {
    report.notes.iter().find_map(|note| note.strip_prefix("The source is not used: "))
}

fn change(address: &str, action: &str, [before, after, unknown]: [Value; 3]) -> Value {
    let mode = if address.starts_with("data.") { "data" } else { "managed" };
    let change = json!({"actions": [action], "before": before, "after": after, "after_unknown": unknown});
    json!({"address": address, "mode": mode, "change": change})
}

fn document(statements: Value) -> String {
    json!({"Version": "2012-10-17", "Statement": statements}).to_string()
}

fn late_policy(address: &str, old: Value) -> Value {
    let [before, after] =
        [json!({"name": address, "role": "r", "policy": document(old)}), json!({"name": address, "role": "r"})];
    change(address, "update", [before, after, json!({"policy": true})])
}

/// A null among the resources is late.
fn deferred(address: &str, statements: Value) -> Value {
    let marks = |own: &Value| json!({"resources": own["resources"].as_array().unwrap().iter().map(Value::is_null).collect::<Vec<_>>()});
    let marks: Vec<_> = statements.as_array().unwrap().iter().map(marks).collect();
    change(address, "read", [Value::Null, json!({"statement": statements}), json!({"json": true, "statement": marks})])
}

/// `references` are those of the policy of `aws_iam_role_policy.p`.
fn configured(changes: &[Value], references: &[&str]) -> Report {
    let resource = json!({"address": "aws_iam_role_policy.p", "expressions": {"policy": {"references": references}}});
    plan(&json!({"resource_changes": changes, "configuration": {"root_module": {"resources": [resource]}}}).to_string())
}

fn foreseen(old: Value, new: Value) -> Report {
    configured(&[deferred(BLOCK, new), late_policy("aws_iam_role_policy.p", old)], &[&format!("{BLOCK}.json"), BLOCK])
}

fn allows(action: &str, resource: &str) -> Value {
    json!({"Effect": "Allow", "Action": action, "Resource": resource})
}

fn statement(action: &str, resource: impl Into<Value>) -> Value {
    json!({"actions": [action], "resources": [resource.into()]})
}

#[test]
fn a_data_block_proves_a_gain_and_nothing_else() {
    let read = || json!([allows("s3:Get*", "*")]);
    let report = foreseen(read(), json!([statement("*", "*")]));
    assert_eq!((report.verdict, findings(&report)), (Verdict::Widened, vec!["administrator-access"]));
    for (action, verdict) in
        [("s3:Get*", Verdict::Unknown), ("s3:GetObject", Verdict::Unknown), ("sqs:*", Verdict::Widened)]
    {
        let report = foreseen(read(), json!([statement(action, "*")]));
        let part = &report.subjects[0].parts[0];
        assert_eq!((report.verdict, part.less_access), (verdict, Proof::Possible), "{action}");
        assert_ne!(part.more_access, Proof::RuledOut);
        assert!(part.doubt.as_ref().unwrap().next_step.contains("--source"));
    }
}

#[test]
fn a_late_resource_is_a_gain_only_if_no_value_of_it_is_covered() {
    let send = statement("sqs:SendMessage", Value::Null);
    let kept = statement("s3:GetObject", "*");
    assert_eq!(foreseen(json!([allows("s3:GetObject", "*")]), json!([kept, send])).verdict, Verdict::Widened);
    let jobs = "arn:aws:sqs:*:*:jobs*";
    assert_eq!(
        foreseen(json!([allows("sqs:*", jobs)]), json!([statement("sqs:*", jobs), send])).verdict,
        Verdict::Unknown
    );
    let deny = json!({"effect": "Deny", "actions": ["sqs:*"], "resources": [jobs]});
    assert_eq!(foreseen(json!([allows("s3:GetObject", "*")]), json!([kept, send, deny])).verdict, Verdict::Unknown);
}

#[test]
fn a_block_that_is_one_of_several_late_values_is_only_shown() {
    let other = "data.aws_iam_policy_document.e";
    let [all, none] =
        [(BLOCK, "*"), (other, "s3:GetObject")].map(|(name, own)| deferred(name, json!([statement(own, "*")])));
    let changes = [all, none, late_policy("aws_iam_role_policy.p", json!([allows("s3:GetObject", "*")]))];
    for second in [other, "local.extra"] {
        let report = configured(&changes, &[BLOCK, second]);
        assert_eq!(report.verdict, Verdict::Unknown);
        assert!(report.subjects[0].parts[0].shows_pending());
    }
}

#[test]
fn a_block_accounts_for_no_edit_to_another_policy() {
    let [kept, moved] = [allows("s3:GetObject", "*"), allows("iam:PassRole", "*")];
    let side = |statements| json!({"name": "q", "role": "r", "policy": document(statements)});
    let changes = [
        deferred(BLOCK, json!([statement("s3:GetObject", "*")])),
        late_policy("aws_iam_role_policy.p", json!([kept, moved])),
        change("aws_iam_role_policy.q", "update", [side(json!([kept])), side(json!([kept, moved])), json!({})]),
    ];
    assert_eq!(part(&configured(&changes, &[BLOCK]), "aws_iam_role_policy.q").verdict, Verdict::Widened);
}

#[test]
fn blocks_are_followed_through_merges_and_module_arguments() {
    let report = plan(&sample(GAIN, "plan.json"));
    for id in [WORKER, r#"module.reader["green"].aws_iam_role_policy.given[0]"#] {
        assert_eq!(
            (part(&report, id).verdict, &*part(&report, id).changes[0].value),
            (Verdict::Widened, "sns:Publish")
        );
    }
    assert_eq!(part(&report, TABLES).verdict, Verdict::Unknown);
}

#[test]
fn text_links_a_block_only_on_evidence() {
    let text = sample("known-after-apply", "plan.txt");
    let report = plan(&text);
    assert_eq!(part(&report, "aws_iam_policy.app").verdict, Verdict::Widened);
    assert_eq!(part(&report, "aws_iam_policy.encoded").verdict, Verdict::Unknown);
    let only_namesakes = text.replacen("+ \"s3:GetObject\"", "+ \"s3:PutObject\"", 1);
    let renamed = text.replace("aws_iam_policy.app", "aws_iam_policy.other");
    let hidden = text.replacen("      + statement {", "        # (1 unchanged block hidden)\n      + statement {", 1);
    for text in [only_namesakes, renamed, hidden] {
        assert_eq!(plan(&text).verdict, Verdict::Unknown);
    }
}

#[test]
fn the_source_settles_what_only_waits() {
    let report = settled(&sample(TAG, "plan.json"), &source(TAG));
    assert_eq!((report.verdict, why_unused(&report)), (Verdict::Equivalent, None));
    assert!(!as_json(&report).contains("open-sesame"));
    assert!(part(&report, r#"module.reader["blue"].aws_iam_role.this"#).sensitive);
}

#[test]
fn changes_are_located_in_the_source() {
    let report = settled(&sample(GAIN, "plan.json"), &source(GAIN));
    assert_eq!((part(&report, TABLES).verdict, part(&report, TABLES).less_access), (Verdict::Widened, Proof::RuledOut));
    let mut places = places(&report);
    places.sort_unstable();
    places.dedup();
    assert_eq!(places, [("main.tf", 53), ("modules/reader/tables.json", 6)]);
    assert!(as_json(&report).contains("arn:aws:sns:eu-west-1:123456789012:alerts"));
}

#[test]
fn text_is_settled_as_far_as_it_shows_the_values() {
    let report = settled(&sample(TAG, "plan.txt"), &source(TAG));
    // The variable's default would be a gain. The block shows the value that the plan was given.
    assert_eq!(part(&report, "aws_sns_topic_policy.logs").verdict, Verdict::Equivalent);
    assert_eq!(part(&report, WORKER).verdict, Verdict::Equivalent);
    assert_eq!(part(&report, TABLES).verdict, Verdict::Unknown);
    assert!(part(&report, TABLES).doubt.as_ref().unwrap().next_step.contains("show -json"));
}

#[test]
fn source_that_is_not_the_plans_proves_nothing() {
    let (own, module) = (source(TAG), "modules/reader/main.tf");
    let others = [
        (
            own.edited("main.tf", "logs:PutLogEvents", "logs:Get*"),
            "data.aws_iam_policy_document.worker another statement",
        ),
        (own.edited("main.tf", "document.worker.json", "document.base.json"), "aws_iam_policy.worker another policy"),
        (own.edited("main.tf", "name = \"jobs\"", "name = \"work\""), "aws_sqs_queue.jobs another name"),
        (own.edited("main.tf", "name = \"jobs\"", "name = \"jobs\"\nfifo_queue = true"), "another fifo_queue"),
        (own.edited("main.tf", "\"green\"", "\"red\""), "it lacks module.reader[\"green\"]"),
        (own.edited(module, "count  = 1", "count = 0"), "it lacks module.reader"),
        (own.with("more.tf", block("aws_iam_user", "u", "name = \"u\"")), "configuration lacks aws_iam_user.u"),
        (source(GAIN), "another statement"),
    ];
    for (other, why) in others {
        let report = settled(&sample(TAG, "plan.json"), &other);
        assert!(why_unused(&report).is_some_and(|own| own.contains(why)), "{why}: {:?}", report.notes);
        assert_eq!(part(&report, WORKER).verdict, Verdict::Unknown);
    }
    assert!(why_unused(&settled(&sample(GAIN, "plan.txt"), &own)).is_some());
}

#[test]
fn the_root_module_is_found_below_the_folder() {
    let nested = source(TAG).edited("main.tf", "./modules", "../../modules").moved("main.tf", "envs/a/main.tf");
    let beside = nested.with("envs/b/main.tf", block("aws_iam_user", "u", ""));
    assert_eq!(settled(&sample(TAG, "plan.json"), &beside).verdict, Verdict::Equivalent);
    let twice = nested.with("envs/b/main.tf", nested.read("envs/a/main.tf").unwrap());
    assert_eq!(
        why_unused(&settled(&sample(TAG, "plan.json"), &twice)),
        Some("several of its root modules fit the plan.")
    );

    let report = settled(&sample(TAG, "plan.json"), &source(TAG).edited("main.tf", "./modules", "../modules"));
    assert_eq!([WORKER, TABLES].map(|id| part(&report, id).verdict), [Verdict::Equivalent, Verdict::Unknown]);
    assert!(report.notes.iter().any(|note| note.contains("does not hold the code of module.reader")));
}

#[test]
fn source_that_cannot_be_used_is_refused() {
    let text = sample(TAG, "plan.json");
    let message = |tree: Tree| try_settled(&text, &tree).unwrap_err().message;
    assert!(message(Tree::of("main.tf", "resource {")).starts_with("main.tf:1:"));
    assert!(message(Tree::of("README.md", "")).contains("no Terraform files"));
    let own = source(TAG);
    let paired = Review::of(Contents::Text(&text)).against(Contents::NoPolicy).source(&own as &dyn Folder);
    assert!(paired.report(&Data::default()).unwrap_err().message.contains("given alone"));
}

/// A policy that allowed `s3:GetObject` on `arn:aws:s3:::a`, and is now written with this `Resource`.
fn with_resource(resource: &str, others: &[Value], rest: &str) -> Report {
    let changes =
        [&[late_policy("aws_iam_role_policy.p", json!([allows("s3:GetObject", "arn:aws:s3:::a")]))], others].concat();
    let plan = json!({"resource_changes": changes, "variables": {"v": {"value": "a"}}});
    let statement = format!(r#"{{ Effect = "Allow", Action = "s3:GetObject", Resource = {resource} }}"#);
    let policy = format!(r#"policy = jsonencode({{ Version = "2012-10-17", Statement = [{statement}] }})"#);
    let report = settled(&plan.to_string(), &Tree::of("main.tf", block("aws_iam_role_policy", "p", &policy) + rest));
    assert_eq!(why_unused(&report), None);
    report
}

#[test]
fn what_stays_late_proves_nothing() {
    let made = [change("random_id.x", "create", [Value::Null, json!({}), json!({"hex": true})])];
    let rest = block("random_id", "x", "") + "variable \"unlisted\" { default = \"b\" }\n";
    for piece in ["random_id.x.hex", "lower(random_id.x.hex)", "terraform.workspace", "var.unlisted"] {
        let report = with_resource(&format!(r#"["arn:aws:s3:::a", "arn:aws:s3:::${{{piece}}}"]"#), &made, &rest);
        let part = part(&report, "aws_iam_role_policy.p");
        assert_eq!((part.more_access, part.less_access), (Proof::Possible, Proof::RuledOut), "{piece}");
        assert!(part.changes[0].value.contains(piece));
        assert!(part.doubt.as_ref().unwrap().next_step.starts_with("Apply"));
    }
}

#[test]
fn the_plans_values_count_in_place_of_the_sources() {
    let variable = "variable \"v\" { default = \"b\" }\n";
    assert_eq!(with_resource(r#""arn:aws:s3:::${var.v}""#, &[], variable).verdict, Verdict::Equivalent);

    let resting = |address, values: Value| change(address, "no-op", [values.clone(), values, json!({})]);
    let listed = [resting("data.x_y.z", json!({"names": ["a"]}))];
    let each = |name| format!(r#"[for key, value in data.x_y.z.names : "arn:aws:s3:::${{{name}}}"]"#);
    assert_eq!(with_resource(&each("value"), &listed, "data \"x_y\" \"z\" {}").verdict, Verdict::Equivalent);
    // It may be a set, whose keys are its members.
    assert_eq!(with_resource(&each("key"), &listed, "data \"x_y\" \"z\" {}").verdict, Verdict::Unknown);

    let keyed = ["a", "b"].map(|key| format!("x_y.z[\"{key}\"]"));
    let keyed = [0, 1].map(|at| resting(&keyed[at], json!({"arn": format!("arn:aws:s3:::{}", ["a", "b"][at])})));
    let rest = block("x_y", "z", "for_each = toset(regexall(\"[ab]\", \"ab\"))");
    let report = with_resource("[for own in x_y.z : own.arn]", &keyed, &rest);
    assert_eq!((report.verdict, changed_values(&report)), (Verdict::Widened, vec!["arn:aws:s3:::b"]));
}

#[test]
fn what_is_made_of_a_sensitive_value_is_masked() {
    let values = json!({"value": "hunter-two"});
    let mut secret = change("x_y.z", "no-op", [values.clone(), values, json!({})]);
    secret["change"]["after_sensitive"] = json!({"value": true});
    let report = with_resource(r#""arn:aws:s3:::${upper(x_y.z.value)}""#, &[secret], &block("x_y", "z", ""));
    assert_eq!(report.verdict, Verdict::Mixed);
    assert!(!as_json(&report).to_lowercase().contains("hunter"));
}

#[test]
fn the_advice_names_what_holds_a_block_back() {
    let report = plan(&sample(TAG, "plan.json"));
    let referred = advice(part(&report, "aws_sns_topic_policy.logs"));
    assert!(
        referred.contains("document.logs. The block refers to aws_sns_topic.logs") && referred.contains("in a local")
    );
    assert!(advice(part(&report, WORKER)).contains("document.base. The block has a depends_on"));
    assert!(advice(part(&report, TABLES)).contains("The depends_on of module.reader"));
    assert!(
        report.subjects.iter().flat_map(|own| &own.parts).flat_map(|own| &own.remedies).all(|own| own.edits.is_empty())
    );

    let text = advice(part(&plan(&sample(TAG, "plan.txt")), "aws_sns_topic_policy.logs"));
    assert!(text.contains("two causes fit") && text.contains("aws_sns_topic.logs"));
    // It needs the ARN of a topic that is not made yet.
    assert_eq!(advice(part(&plan(&sample(GAIN, "plan.json")), WORKER)), "");
}

#[test]
fn the_edit_removes_only_the_depends_on() {
    let report = settled(&sample(TAG, "plan.json"), &source(TAG));
    let [edit] = &part(&report, WORKER).remedies[0].edits[..] else { panic!("not one edit") };
    let (at, text) = (&edit.location, sample(TAG, "source/main.tf"));
    assert_eq!((at.file.as_deref(), at.column, at.end_line, at.end_column), (Some("main.tf"), 1, at.line + 1, 1));
    let line = text.lines().nth(at.line - 1).unwrap();
    assert_eq!((line, &*edit.replacement), ("  depends_on = [aws_sns_topic.logs]", ""));
    let edited = source(TAG).with("main.tf", text.replacen(&format!("{line}\n"), "", 1));
    assert_eq!(source(TAG).to(&edited).verdict, Verdict::Equivalent);
}

#[test]
fn a_name_that_terraform_ignores_is_not_taken_from_the_source() {
    let verdict = |lifecycle: &str| {
        let bucket = block("aws_s3_bucket", "b", &format!("bucket = \"a\"\n{lifecycle}"));
        with_resource(r#""arn:aws:s3:::${aws_s3_bucket.b.bucket}""#, &[], &bucket).verdict
    };
    assert_eq!(verdict(""), Verdict::Equivalent);
    assert_eq!(verdict("lifecycle { ignore_changes = [bucket] }"), Verdict::Unknown);
}

/// The plan of a policy that allowed `s3:GetObject` on `arn:aws:s3:::a`, and whose block shows `planned`.
fn through(expression: &str, planned: &str, written: &str) -> Report {
    let changes = [
        deferred(BLOCK, json!([statement("s3:GetObject", planned)])),
        late_policy("aws_iam_role_policy.p", json!([allows("s3:GetObject", "arn:aws:s3:::a")])),
    ];
    let document = format!(
        "data \"aws_iam_policy_document\" \"d\" {{\nstatement {{\nactions = [\"s3:GetObject\"]\nresources = [\"{written}\"]\n}}\n}}\n"
    );
    let source = document + &block("aws_iam_role_policy", "p", &format!("policy = {expression}"));
    settled(&json!({"resource_changes": changes}).to_string(), &Tree::of("main.tf", source))
}

#[test]
fn the_source_says_what_becomes_of_a_block() {
    let (json, [same, other]) = (format!("{BLOCK}.json"), ["arn:aws:s3:::a", "arn:aws:s3:::A"]);
    assert_eq!(through(&format!("coalesce(null, {json})"), same, same).verdict, Verdict::Equivalent);
    assert_eq!(through(&format!("replace({json}, \"/A/\", \"a\")"), other, other).verdict, Verdict::Unknown);
    let stale = through(&json, other, same);
    assert!(why_unused(&stale).is_some());
    assert_eq!(stale.verdict, Verdict::Widened);
}

#[test]
fn a_block_that_a_variable_picks_is_not_taken_by_the_readers_key() {
    let of = |references: &[&str]| {
        let instance = |key: &str, action| deferred(&format!("{BLOCK}[\"{key}\"]"), json!([statement(action, "*")]));
        let policy = late_policy("aws_iam_role_policy.p[\"all\"]", json!([allows("s3:GetObject", "*")]));
        configured(&[instance("read", "s3:GetObject"), instance("all", "s3:*"), policy], references).verdict
    };
    assert_eq!(of(&[BLOCK, "each.key"]), Verdict::Widened);
    assert_eq!(of(&[BLOCK, "var.level"]), Verdict::Unknown);
}

#[test]
fn text_does_not_link_a_stranger_where_another_data_source_is_late() {
    let document = r#"  # data.aws_iam_policy_document.admin will be read during apply
 <= data "aws_iam_policy_document" "admin" {
      + statement {
          + actions   = [
              + "*",
            ]
          + resources = [
              + "*",
            ]
        }
    }
"#;
    let account = "  # data.aws_caller_identity.own will be read during apply\n <= data \"aws_caller_identity\" \"own\" {\n      + account_id = (known after apply)\n    }\n";
    let policy = r#"  # aws_iam_policy.jobs will be updated in-place
  ~ resource "aws_iam_policy" "jobs" {
      ~ policy = jsonencode(
            {
              - Statement = [
                  - {
                      - Action   = "sqs:SendMessage"
                      - Effect   = "Allow"
                      - Resource = "*"
                    },
                ]
            }
        ) -> (known after apply)
    }

Plan: 0 to add, 1 to change, 0 to destroy.
"#;
    assert_eq!(plan(&[document, policy].concat()).verdict, Verdict::Widened);
    assert_eq!(plan(&[account, document, policy].concat()).verdict, Verdict::Unknown);
}

#[test]
fn a_role_that_is_made_again_has_a_known_arn_only_under_another_name() {
    let verdict = |name: &str| {
        let old = json!({"name": "old", "path": "/", "arn": "arn:aws:iam::111122223333:role/old"});
        let mut role =
            change("aws_iam_role.r", "create", [old, json!({"name": name, "path": "/"}), json!({"arn": true})]);
        role["change"]["actions"] = json!(["delete", "create"]);
        let policy =
            late_policy("aws_iam_policy.p", json!([allows("iam:PassRole", "arn:aws:iam::111122223333:role/old")]));
        let configured = |address: &str, expressions: Value| json!({"address": address, "provider_config_key": "aws", "expressions": expressions});
        let resources = [
            configured("aws_iam_role.r", json!({"name": {"constant_value": name}})),
            configured("aws_iam_policy.p", json!({"policy": {"references": ["aws_iam_role.r.arn", "aws_iam_role.r"]}})),
        ];
        let plan =
            json!({"resource_changes": [role, policy], "configuration": {"root_module": {"resources": resources}}});
        let written = r#"policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "iam:PassRole", Resource = aws_iam_role.r.arn }] })"#;
        let source = block("aws_iam_role", "r", &format!("name = \"{name}\"")) + &block("aws_iam_policy", "p", written);
        part(&settled(&plan.to_string(), &Tree::of("main.tf", source)), "aws_iam_policy.p").verdict
    };
    assert_eq!([verdict("new"), verdict("old")], [Verdict::Mixed, Verdict::Unknown]);
}
