//! Real actions, against a catalogue small enough to know the answers.

use policy_diff::{AccessLevel, ActionGroup, Data, DataSet, Part, Verdict};
use serde_json::{Value, json};

use crate::{allow, deny, policy, report};

const CATALOGUE: &str = "actions 2026-01-02
iam:CreateUser W
s3:GetBucketAcl R
s3:GetObject R
s3:PutBucketPolicy P
s3:PutObject W
s3:PutObjectTagging T
sqs:SendMessage W
";

fn part(before: Value, after: Value) -> Part {
    let mut data = Data::default();
    data.load_actions(CATALOGUE.into()).unwrap();
    report(&policy(before), Some(&policy(after)), None, &data).subjects.remove(0).parts.remove(0)
}

fn names(groups: &[ActionGroup]) -> Vec<String> {
    groups.iter().flat_map(|group| group.actions.iter().map(|name| format!("{}:{name}", group.service))).collect()
}

#[test]
fn a_wildcard_is_spelled_out_most_dangerous_first() {
    let delta = part(allow(&["s3:PutObject", "sqs:*"], "*"), allow(&["s3:Put*"], "*")).actions.unwrap();
    assert_eq!(delta.summary, "Gains 2 actions in s3; loses 1 action in sqs");
    assert_eq!(names(&delta.gained), ["s3:PutBucketPolicy", "s3:PutObjectTagging"]);
    assert_eq!(names(&delta.lost), ["sqs:SendMessage"]);
    assert_eq!((delta.gained[0].level, &*delta.catalogue_date), (AccessLevel::PermissionsManagement, "2026-01-02"));
}

#[test]
fn gains_are_net_of_other_allows_and_of_denies() {
    let rest = [allow(&["s3:Get*"], "*"), deny(&["s3:*Policy"], "*"), allow(&["s3:PutObject"], "arn:aws:s3:::a/*")];
    let after = [&rest[..], &[allow(&["s3:*"], "*")]].concat();
    assert_eq!(
        names(&part(json!(rest), json!(after)).actions.unwrap().gained),
        ["s3:PutObject", "s3:PutObjectTagging"]
    );
}

#[test]
fn not_action_is_spelled_out() {
    let all_but = |effect, actions: &[&str]| json!({ "Effect": effect, "NotAction": actions, "Resource": "*" });
    let allowed = part(all_but("Allow", &["iam:*", "sqs:*"]), all_but("Allow", &["iam:*"])).actions.unwrap();
    assert_eq!(names(&allowed.gained), ["sqs:SendMessage"]);
    let denied = part(all_but("Deny", &["iam:*", "sqs:*"]), all_but("Deny", &["iam:*"])).actions.unwrap();
    assert_eq!(denied.summary, "Now denies 1 action in sqs");
}

#[test]
fn a_wildcard_that_equals_todays_list_differs_only_in_future_actions() {
    let listed = allow(&["s3:GetObject", "s3:GetBucketAcl"], "*");
    let same_today = part(listed.clone(), allow(&["s3:Get*"], "*"));
    assert_eq!(same_today.verdict, Verdict::Widened);
    assert_eq!(same_today.actions.unwrap().summary, "Differs only in future actions");
    assert_eq!(part(listed.clone(), allow(&["s3:Get*", "retired:*"], "*")).actions, None);
    assert_eq!(part(listed, allow(&["s3:Get*", "s3:NotListed"], "*")).actions, None);
}

#[test]
fn explicit_names_and_a_wildcard_that_stays_are_not_spelled_out() {
    assert_eq!(part(allow(&["s3:Get*"], "*"), allow(&["s3:Get*", "s3:PutObject"], "*")).actions, None);
    assert_eq!(part(allow(&["s3:*"], "arn:aws:s3:::a"), allow(&["s3:*"], "*")).actions, None);
}

#[test]
fn an_example_uses_a_real_action_that_suits_its_resource_and_really_moves() {
    for (resource, action) in [("arn:aws:s3:::a/*", "s3:PutObjectTagging"), ("arn:aws:s3:::a", "s3:PutBucketPolicy")] {
        let example = part(allow(&["s3:PutObject"], resource), allow(&["s3:Put*"], resource)).examples.remove(0);
        assert!(example.request.action == action && example.sentence.contains(action), "{example:?}");
    }
}

#[test]
fn an_example_shows_the_most_dangerous_gain_whichever_statement_holds_it() {
    let after =
        json!([allow(&["s3:GetObject", "s3:GetBucketAcl"], "*"), allow(&["s3:PutBucketPolicy"], "arn:aws:s3:::a")]);
    let request = part(allow(&["s3:GetObject"], "*"), after).examples.remove(0).request;
    assert_eq!((&*request.action, &*request.resource), ("s3:PutBucketPolicy", "arn:aws:s3:::a"));
}

#[test]
fn the_catalogue_is_wanted_only_where_it_could_add_something() {
    let wants = |before, after| report(&policy(before), Some(&policy(after)), None, &Data::default()).wants;
    assert_eq!(wants(allow(&["s3:PutObject"], "*"), allow(&["s3:Put*"], "*")), [DataSet::Actions]);
    assert_eq!(wants(allow(&["s3:PutObject"], "arn:aws:s3:::a/*"), allow(&["s3:PutObject"], "*")), []);
}
