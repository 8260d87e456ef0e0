//! What cannot be proved is `unknown`, and what rests on a guess says so.

use policy_diff::{AccessEffect, Cause, Input, Options, Verdict, compare};
use serde_json::json;

use crate::{DATA, allow, part, policy, when};

#[test]
fn past_the_step_budget_the_answer_is_unknown_and_the_edit_is_still_shown() {
    // Telling these apart takes a state for each of the 2^24 ways that a name can end.
    let ending = format!("a{}", "?".repeat(24));
    let grant = |start: &str| allow(&["s3:GetObject"], &format!("arn:aws:s3:::b/{start}{ending}"));
    let part = part(json!([grant("*")]), json!([grant(""), grant("?*")]));
    assert_eq!((part.verdict, part.doubt.map(|doubt| doubt.cause)), (Verdict::Unknown, Some(Cause::StepBudget)));
    assert!(!part.changes.is_empty());
}

#[test]
fn a_unique_id_is_unknown_until_it_is_mapped() {
    let (id, role) = ("AROAEXAMPLEID12345678", "arn:aws:iam::111122223333:role/ci");
    let [before, after] = [id, role]
        .map(|name| policy(json!([{ "Effect": "Allow", "Principal": { "AWS": name }, "Action": "sts:AssumeRole" }])));
    let mapped_to = |arn: Option<&str>| {
        let principals = arn.map(|arn| (id.into(), arn.into())).into_iter().collect();
        compare(Input::Text(&before), Some(Input::Text(&after)), &Options { principals, ..Options::default() }, &DATA)
            .unwrap()
    };
    let doubt = mapped_to(None).subjects[0].parts[0].doubt.clone().unwrap();
    assert_eq!((doubt.cause, doubt.unique_ids), (Cause::UniqueId, vec![id.to_string()]));
    assert!(mapped_to(None).subjects[0].parts[0].changes.iter().all(|change| change.effect == AccessEffect::Unknown));
    assert_eq!(mapped_to(Some(role)).verdict, Verdict::Equivalent);
    assert_eq!(mapped_to(Some("arn:aws:iam::111122223333:role/other")).verdict, Verdict::Mixed);
}

#[test]
fn an_unknown_operator_is_equal_only_to_itself() {
    let guarded = |value| json!([when(allow(&["s3:*"], "*"), "StringRoughly", "k", value)]);
    assert_eq!(part(guarded("a"), guarded("a")).verdict, Verdict::Equivalent);
    assert_eq!(part(guarded("a"), guarded("b")).verdict, Verdict::Unknown);
}

#[test]
fn a_verdict_that_rests_on_an_unclear_rule_lists_it() {
    let part = part(json!([allow(&["sqs:*"], "arn:aws:sqs")]), json!([allow(&["sqs:*"], "arn:aws:sqs:*:*:*")]));
    assert_eq!(part.verdict, Verdict::Equivalent);
    assert!(part.assumptions.iter().any(|assumption| assumption.contains("padded")), "{:?}", part.assumptions);
}

#[test]
fn a_key_is_assumed_to_be_a_number_only_where_it_is_not_known_to_be() {
    let assumptions = |key| {
        let tested = |operator, value| when(allow(&["s3:*"], "*"), operator, key, value);
        let halves = json!([tested("NumericLessThan", "5"), tested("NumericGreaterThanEquals", "5")]);
        let part = part(halves, json!([tested("Null", "false")]));
        assert_eq!(part.verdict, Verdict::Equivalent);
        part.assumptions.len()
    };
    assert_eq!((assumptions("aws:PrincipalTag/size"), assumptions("s3:max-keys")), (1, 0));
}

#[test]
fn a_placeholder_under_a_typed_operator_hides_no_edit() {
    let widened_under = |value| {
        let from_office = |action| json!([when(allow(&[action], "*"), "IpAddress", "aws:SourceIp", value)]);
        part(from_office("s3:GetObject"), from_office("*"))
    };
    for placeholder in ["XXX.XXX.XXX.XXX/32", "10.0.x.x/16", "<office>", "{{ cidr }}"] {
        let part = widened_under(placeholder);
        assert_eq!((part.verdict, &*part.changes[0].value), (Verdict::Unknown, "*"), "{placeholder}");
    }
    // A template is given a real range.
    assert_eq!(widened_under("${office_cidr}").verdict, Verdict::Widened);
    let mistyped = widened_under("10.0.0.0/33");
    assert_eq!((mistyped.verdict, mistyped.assumptions.len()), (Verdict::Equivalent, 1));
}

#[test]
fn a_value_that_cannot_be_read_keeps_its_text_in_the_normal_form() {
    let huge = policy(json!([when(allow(&["s3:*"], "*"), "NumericLessThan", "s3:max-keys", "1e400")]));
    assert!(policy_diff::normalize(&huge).unwrap().contains("\"1e400\""));
}

#[test]
fn less_access_that_rests_on_an_unclear_operator_says_so() {
    let tested = |operator, value| json!([when(allow(&["s3:*"], "*"), operator, "k", value)]);
    for (before, after) in [
        (tested("Null", "false"), tested("ForAnyValue:StringEqualsIfExists", "a")),
        (tested("ForAnyValue:StringEquals", "a"), tested("StringEquals", "a")),
        (tested("Bool", "true"), tested("StringEquals", "true")),
    ] {
        let part = part(before, after);
        assert_eq!((part.verdict, part.assumptions.len()), (Verdict::Narrowed, 1), "{:?}", part.changes);
    }
    assert!(part(tested("StringLike", "a*"), tested("StringLike", "ab*")).assumptions.is_empty());
}

#[test]
fn thousands_of_variables_in_one_value_spend_the_step_budget() {
    let chained = |between| {
        let variables: Vec<_> = (0..2000).map(|key| format!("${{k:{key}}}")).collect();
        json!([allow(&["s3:GetObject"], &format!("arn:aws:s3:::b/{}", variables.join(between)))])
    };
    assert_eq!(part(chained(""), chained("*")).doubt.map(|doubt| doubt.cause), Some(Cause::StepBudget));
}

#[test]
fn a_verdict_lists_the_unclear_rule_by_which_one_value_covers_another() {
    let logs = |groups: &[&str]| {
        let arns: Vec<_> = groups.iter().map(|group| format!("arn:aws:logs:eu-west-1:111122223333:{group}")).collect();
        json!({"Effect": "Allow", "Action": "logs:PutLogEvents", "Resource": arns})
    };
    let to =
        |principal| json!({"Effect": "Allow", "Principal": principal, "Action": "sqs:SendMessage", "Resource": "*"});
    let both = json!({"AWS": "*", "Service": "sns.amazonaws.com"});
    for (before, after, reading) in [
        (logs(&["log-group:*"]), logs(&["log-group:*", "log-group:app:*"]), Some("colons")),
        (logs(&["log-group:*"]), logs(&["log-group:app:log-stream:a"]), Some("colons")),
        (logs(&["log-group:app:*"]), logs(&["log-group:a*"]), Some("colons")),
        (logs(&["log-group:*"]), logs(&["log-group:app"]), None),
        (logs(&["*"]), logs(&["log-group:app:*"]), None),
        (to(json!({"AWS": "*"})), to(both), Some("services")),
        (to(json!("*")), to(json!({"Service": "sns.amazonaws.com"})), None),
    ] {
        let assumptions = part(before.clone(), after.clone()).assumptions.join(" ");
        let listed = ["colons", "services"].into_iter().find(|word| assumptions.contains(word));
        assert_eq!(listed, reading, "{before} {after}");
    }
}
