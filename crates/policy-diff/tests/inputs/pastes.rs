//! What people paste beside whole files: errors, drift reports, single members, and files that bend their syntax.

use policy_diff::Verdict::{Equivalent, Narrowed, Unknown, Widened};
use serde_json::{Value, json};

use crate::tree::Tree;
use crate::{allow, changed_values, edit, pair, plan, try_compare, verdicts, warnings};

fn inconsistent(address: &str, what: &str) -> String {
    format!(
        "When expanding the plan for {address} to include new values learned so far during apply, provider \
         \"registry.terraform.io/hashicorp/aws\" produced an invalid new value for {what}."
    )
}

fn was_but_now(old: &str, new: &str) -> String {
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&allow(old)).unwrap());
    format!(".policy: was cty.StringVal({pretty:?}), but now cty.StringVal({:?})", allow(new))
}

/// As Terraform prints an error in a terminal of this width.
fn boxed(sentence: &str, width: usize, bar: &str) -> String {
    let mut lines = vec![String::new()];
    for word in sentence.split(' ') {
        let last = lines.last_mut().unwrap();
        if last.is_empty() || last.len() + word.len() < width {
            *last = format!("{last} {word}").trim_start().to_owned();
        } else {
            lines.push(word.to_owned());
        }
    }
    let lines = ["Error: Provider produced inconsistent final plan", "", &lines.join(&format!("\n{bar}")), ""];
    format!("{bar}{}\n{bar}This is a bug in the provider.\n", lines.join(&format!("\n{bar}")))
}

#[test]
fn an_inconsistent_plan_is_read_at_any_width() {
    for (new, verdict) in [("s3:GetObject", Equivalent), ("s3:*", Widened)] {
        let sentence = inconsistent("aws_iam_policy.p", &was_but_now("s3:GetObject", new));
        let mut texts = vec![sentence.clone(), boxed(&sentence, 60, "│ ").replace('\n', " ")];
        texts.extend((25..130).flat_map(|width| ["│ ", "", "  │ ", "| "].map(|bar| boxed(&sentence, width, bar))));
        texts.push(boxed(&sentence, 76, "│ ").replace(' ', "\u{A0}"));
        let chunks: Vec<_> = sentence.as_bytes().chunks(70).map(String::from_utf8_lossy).collect();
        texts.push(format!("│ {}", chunks.join("\n")));
        for text in texts {
            let report = try_compare(&text, None).unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert_eq!(verdicts(&report), [("aws_iam_policy.p", verdict)], "{text}");
        }
    }
    let applied = format!(
        "When applying changes to awscc_iam_managed_policy.p, provider \"provider[\\\"awscc\\\"]\" produced an \
         unexpected new value: {}.",
        was_but_now("s3:*", "s3:GetObject").replace(".policy", ".policy_document")
    );
    assert_eq!(plan(&boxed(&applied, 76, "│ ")).verdict, Narrowed);
}

#[test]
fn an_error_that_lacks_a_value_does_not_pass_beside_one_that_has_both() {
    let same = boxed(&inconsistent("aws_iam_policy.p", &was_but_now("s3:*", "s3:*")), 76, "│ ");
    let beside = |what: &str| plan(&(same.clone() + &boxed(&inconsistent("aws_iam_role.r", what), 76, "│ "))).verdict;
    let uncorrelated = "planned set element cty.StringVal(\"x\") does not correlate with any element in actual";
    assert_eq!(beside(&format!(".managed_policy_arns: {uncorrelated}")), Unknown);
    assert_eq!(beside(".inline_policy: block set length changed from 1 to 2"), Unknown);
    assert_eq!(beside(".assume_role_policy: inconsistent values for sensitive attribute"), Unknown);
    assert_eq!(beside(".assume_role_policy: was cty.StringVal(\"{\\\"Statement"), Unknown);
    assert_eq!(beside(".tags_all: new element \"team\" has appeared"), Equivalent);
}

fn drift(id: &str, type_name: &str, status: &str, actions: &[&str]) -> Value {
    let mut entry = json!({"LogicalResourceId": id, "ResourceType": type_name, "StackResourceDriftStatus": status});
    for (key, action) in ["ExpectedProperties", "ActualProperties"].into_iter().zip(actions) {
        entry[key] = json!(format!(r#"{{"PolicyDocument":{}}}"#, allow(action)));
    }
    entry
}

#[test]
fn each_status_of_a_drift_report() {
    const POLICY: &str = "AWS::IAM::ManagedPolicy";
    let entries = json!([
        drift("Wider", POLICY, "MODIFIED", &["s3:GetObject", "s3:*"]),
        drift("Same", POLICY, "IN_SYNC", &["s3:*", "s3:*"]),
        drift("Gone", POLICY, "DELETED", &["s3:*"]),
        drift("Lost", POLICY, "DELETED", &[]),
        drift("Trimmed", POLICY, "MODIFIED", &[]),
        drift("Unchecked", "AWS::IAM::Policy", "NOT_CHECKED", &[]),
        drift("Alarm", "AWS::CloudWatch::Alarm", "NOT_CHECKED", &[]),
    ]);
    let expected =
        [("Gone", Narrowed), ("Lost", Unknown), ("Trimmed", Unknown), ("Unchecked", Unknown), ("Wider", Widened)];
    for whole in [json!({"StackResourceDrifts": entries}), json!([{"StackResourceDrifts": entries}]), entries.clone()] {
        assert_eq!(verdicts(&plan(&whole.to_string())), expected);
    }
    assert_eq!(plan(&json!({"StackResourceDrift": entries[0]}).to_string()).verdict, Widened);
    assert_eq!(plan(&format!("StackResourceDrifts:\n- {}\n", entries[0])).verdict, Widened);
    assert_eq!(plan(&json!({"StackResourceDrifts": [entries[1]]}).to_string()).verdict, Equivalent);
    assert_eq!(plan(&json!({"StackResourceDrifts": [entries[1]], "NextToken": "t"}).to_string()).verdict, Unknown);
}

#[test]
fn the_advice_for_drift_is_to_write_what_aws_has() {
    let with = |principal| json!({"AssumeRolePolicyDocument": {"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": principal}}}});
    let mut entry = drift("Role", "AWS::IAM::Role", "MODIFIED", &[]);
    entry["ExpectedProperties"] = with("444455556666");
    entry["ActualProperties"] = with("arn:aws:iam::444455556666:root");
    let advice = &plan(&entry.to_string()).subjects[0].parts[0].remedies[0].advice;
    assert!(advice.contains(":root\" in place of \"444455556666\""), "{advice}");
}

#[test]
fn members_that_differ_only_in_spelling_are_the_same() {
    let pairs = [
        (r#""Action": ["s3:A", "s3:B"],"#, r#""Action": ["s3:b", "s3:A"]"#),
        (r#""AWS": ["111122223333"]"#, "\"AWS\": \"arn:aws:iam::111122223333:root\"\n  }\n},"),
        (
            r#""Condition": {"Bool": {"aws:SecureTransport": false}}"#,
            r#""Condition": {"Bool": {"aws:SecureTransport": ["false"]}}"#,
        ),
        (r#""StringLike": {"s3:prefix": ["a", "b"]}"#, r#""StringLike": {"s3:prefix": ["b", "a"]}"#),
        (r#""aws:SourceVpc": ["a", "b"],"#, r#""aws:SourceVpc": ["b", "a"],"#),
        ("\"Effect\": \"Allow\",\n\"Action\": \"s3:A\",", "\"Action\": [\"s3:A\"],\n\"Effect\": \"Allow\""),
        ("Principal:\n  Service: [a.amazonaws.com]", r#"{"Principal": {"Service": "a.amazonaws.com"}}"#),
    ];
    for (before, after) in pairs {
        let report = pair(before, after);
        assert_eq!(report.verdict, Equivalent, "{before}");
        assert!(report.subjects[0].parts[0].assumptions.concat().contains("piece of the policy"));
    }
}

#[test]
fn an_edit_to_a_member_is_shown_and_has_a_direction_only_in_a_whole_statement() {
    let report = pair(r#""Action": ["s3:A"],"#, r#""Action": ["s3:A", "s3:B"],"#);
    assert_eq!((report.verdict, changed_values(&report)), (Unknown, vec!["s3:B"]));
    assert_eq!(pair(r#""Action": "s3:A""#, r#""NotAction": "s3:A""#).verdict, Unknown);
    assert_eq!(edit(r#""aws:SourceVpc": "a""#, "\"a\"", "\"b\""), Unknown);
    assert_eq!(edit(r#""AWS": "111122223333""#, "1111", "9999"), Unknown);
    let statement = r#""Effect": "Allow", "Action": "s3:A", "Resource": "*","#;
    assert_eq!(edit(statement, "s3:A", "s3:*"), Widened);
    assert_eq!(edit(&format!("\"Statement\": [\n{{{statement}}}\n],"), "s3:A", "s3:*"), Widened);
    assert_eq!(edit(&format!("\"PolicyDocument\": {},", allow("s3:A")), "s3:A", "s3:*"), Widened);
    assert!(try_compare("\"Action\": \"a\" }, { \"Action\": \"b\"", Some("\"Action\": \"a\"")).is_err());
}

const TEMPLATE: &str = "\
Description: one
Resources:
  Work:
    Type: AWS::Serverless::Function
    Properties:
      Timeout: 3
      Policies:
        - Statement:
            - Effect: Allow
              Resource: '*'
              Action: [s3:GetObject]
";

#[test]
fn brackets_in_yaml_need_no_indentation() {
    let loose = TEMPLATE.replace("[s3:GetObject]", "[ # é\n\"s3:GetObject\", # first\n\n  s3:PutObject\n]");
    let report = pair(TEMPLATE, &loose);
    assert_eq!((report.verdict, changed_values(&report)), (Widened, vec!["s3:PutObject"]));
    let place =
        report.subjects[0].parts.iter().flat_map(|part| &part.changes).next().unwrap().location.clone().unwrap();
    assert_eq!((place.line, place.column), (14, 3));
    assert!(try_compare(TEMPLATE, Some(&(TEMPLATE.replace(']', "") + "Outputs:\n  A: b\n"))).is_err());
}

#[test]
fn a_repeated_key_is_refused_only_in_a_policy_or_where_it_bears_on_access() {
    let with = |line: &str, more: &str| TEMPLATE.replace(line, &format!("{line}\n{more}"));
    let wider = |text: String| text.replace("s3:GetObject", "s3:*");
    for text in [with("Description: one", "Description: two"), with("Timeout: 3", "      Timeout: 9")].map(wider) {
        for report in [pair(TEMPLATE, &text), Tree::of("t.yaml", TEMPLATE).to(&Tree::of("t.yaml", &text))] {
            assert_eq!(report.verdict, Widened);
            assert!(report.notes.concat().contains("is repeated"), "{:?}", report.notes);
        }
    }
    let refused = [
        with("Resource: '*'", "              Resource: '*'"),
        with("Timeout: 3", "      Policies: [AdministratorAccess]"),
        with("Resources:", "  Work: {Type: AWS::SQS::Queue}"),
        with("Description: one", "Parameters:\n  P: {Type: String, Default: a, Default: b}").replace("'*'", "!Ref P"),
    ];
    for text in refused {
        assert!(try_compare(TEMPLATE, Some(&text)).unwrap_err().to_string().contains("is repeated"), "{text}");
    }
    let reply = format!(r#"{{"RevisionId": "1", "RevisionId": "2", "Policy": {:?}}}"#, allow("s3:A"));
    assert_eq!(edit(&reply, "s3:A", "s3:*"), Widened);
}

#[test]
fn drift_without_an_address_goes_by_its_parts() {
    let change =
        json!({"actions": ["update"], "before": {"policy": allow("s3:A")}, "after": {"policy": allow("s3:*")}});
    let entry =
        json!({"module_address": "module.m", "type": "aws_iam_policy", "name": "p", "index": "a", "change": change});
    let report = plan(&json!({"format_version": "0.1", "resource_drift": [entry]}).to_string());
    assert_eq!(verdicts(&report), [("drift:module.m.aws_iam_policy.p[\"a\"]", Widened)]);
}

#[test]
fn a_bare_condition_key_may_hold_spaces() {
    let lines = [
        "~ resource \"aws_iam_policy\" \"p\" {\n~ policy = jsonencode(\n~ {\n~ Statement = [\n~ {",
        "Action = \"s3:A\"\nEffect = \"Allow\"\nResource = \"*\"\n~ Condition = {\n~ StringEquals = {",
        "- aws:ResourceTag/Cost Center = \"a = b\" -> null\naws:SourceVpc               = \"v\"\n}\n}\n},\n]\n}\n)\n}",
    ];
    let report = plan(&lines.join("\n"));
    assert_eq!((report.verdict, changed_values(&report)), (Widened, vec!["a = b"]));
}

#[test]
fn the_ways_of_saying_that_there_is_no_policy() {
    let error = |code, rest| format!("An error occurred ({code}) when calling the {rest}");
    let replies = [
        json!({"ARN": "arn:aws:secretsmanager:eu-west-1:111122223333:secret:s-abc", "Name": "s"}).to_string(),
        json!({"Name": "default", "Arn": "arn:aws:events:eu-west-1:111122223333:event-bus/default"}).to_string(),
        json!({"Policy": "{}"}).to_string(),
        "InlinePolicy: ''".to_owned(),
        error("ResourceNotFoundException", "GetPolicy operation: The resource you requested does not exist."),
        error("PolicyNotFoundException", "GetResourcePolicy operation: Resource-based policy not found"),
    ];
    let some = json!({"InlinePolicy": allow("s3:A")}).to_string();
    for none in replies {
        assert_eq!([pair(&none, &some).verdict, pair(&some, &none).verdict], [Widened, Narrowed], "{none}");
        assert_eq!([pair(&none, &none).verdict, pair(&none, &allow("s3:A")).verdict], [Equivalent, Widened], "{none}");
    }
    let others = [
        error("ResourceNotFoundException", "GetPolicy operation: Function not found: f"),
        error("PolicyNotFoundException", "DescribePolicy operation: no such id"),
        json!({"ARN": "arn:aws:secretsmanager:eu-west-1:1:secret:s", "Name": "s", "VersionId": "v"}).to_string(),
    ];
    assert!(others.iter().all(|other| try_compare(&some, Some(other)).is_err()));
}

#[test]
fn only_a_policy_that_aws_would_get_is_warned_of_as_no_json() {
    let policy = allow("s3:GetObject");
    let is_warned = |after: &str| warnings(&pair(&policy, after)).contains(&"invalid-json");
    let comma = policy.replace("}]", "},]");
    let heredoc = |text: &str| format!("resource \"aws_iam_policy\" \"p\" {{\n policy = <<E\n{text}\nE\n}}\n");
    let faulty = [
        policy.replace("[{", "[ // why\n{"),
        policy.replace(",", ",\u{A0}"),
        policy.replace("\"*\"", "\"*\",\"Condition\":{\"StringEquals\":{\"aws:SourceAccount\":012345678901}}"),
        format!("```json\n{comma}\n```"),
        heredoc(&comma),
        heredoc(&comma.replace('*', "${var.arn}")),
    ];
    faulty.iter().for_each(|text| assert!(is_warned(text), "{text}"));
    let sound = [
        policy.replace('*', "a,]//#é,01"),
        format!("// reviewed\n{policy},"),
        policy.replace(',', ",\n").lines().map(|line| format!("2026-03-01T10:20:30.1Z {line}\n")).collect(),
        r#"{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*",}"#.to_owned(),
        format!(r#"{{"Policy": {comma},}}"#),
        heredoc(&policy),
        format!("jsonencode({})", comma.replace("\":", "\"=")),
    ];
    sound.iter().for_each(|text| assert!(!is_warned(text), "{text}"));
    assert!(warnings(&pair(&comma, &policy)).is_empty());
}

#[test]
fn an_inconsistent_plan_that_had_no_policy_shows_the_new_one() {
    let what = format!(".policy: was cty.StringVal(\"\"), but now cty.StringVal({:?})", allow("s3:*"));
    let report = plan(&inconsistent("aws_iam_role_policy.p", &what));
    assert_eq!((report.verdict, changed_values(&report)), (Widened, vec!["s3:*"]));
}
