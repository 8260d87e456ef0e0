//! What cannot be proved is `unknown`, and what rests on a guess says so.

use policy_diff::{Cause, Input, Options, Verdict, compare};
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
