//! Real actions, against a catalogue small enough to know the answers, and against AWS's for its ARN formats.

use policy_diff::{AccessLevel, ActionGroup, Data, DataSet, Part, Report, Verdict};
use serde_json::{Value, json};

use crate::{allow, deny, of_edit, plan, policy, report};

const CATALOGUE: &str = "actions 2026-01-02
iam:CreateUser W0
s3:GetBucketAcl R0
s3:GetObject R1
s3:PutBucketPolicy P0
s3:PutObject W1
s3:PutObjectTagging T1
sqs:SendMessage W0
formats 2026-01-02
iam iam::*:user/*
s3 s3:::% s3:::%/*
sqs sqs:*:*:*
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

/// A bucket's, an object's, an access point's, and one that takes no resource.
const S3_PROBES: [&str; 4] = ["s3:PutBucketPolicy", "s3:PutObject", "s3:DeleteAccessPoint", "s3:ListAllMyBuckets"];

fn gained_among<const N: usize>(part: &Part, probes: [&str; N]) -> [bool; N] {
    let gained = names(&part.actions.as_ref().unwrap().gained);
    probes.map(|probe| gained.iter().any(|name| name == probe))
}

fn only_part(mut report: Report) -> Part {
    report.subjects.remove(0).parts.remove(0)
}

/// With AWS's list.
fn newly(statements: Value) -> Part {
    crate::part(allow(&["sts:GetCallerIdentity"], "*"), statements)
}

#[test]
fn only_actions_that_act_on_the_resource_are_listed_and_the_rest_are_counted() {
    let (narrow, wide) = (allow(&["s3:GetObject"], "arn:aws:s3:::b/*"), allow(&["s3:*"], "arn:aws:s3:::b/*"));
    let gained = part(narrow.clone(), wide.clone()).actions.unwrap();
    assert_eq!(gained.summary, "Gains 2 actions in s3; 2 more change only on resources they are not known to act on");
    assert_eq!(names(&gained.gained), ["s3:PutObject", "s3:PutObjectTagging"]);
    assert_eq!(part(wide, narrow).actions.unwrap().lost, gained.gained);
}

#[test]
fn a_bucket_its_objects_and_a_prefix_of_both_are_told_apart() {
    for (resource, expected) in [
        ("arn:aws:s3:::b", [true, false, false, false]),
        ("arn:aws:s3:::b/*", [false, true, false, false]),
        ("arn:aws:s3:::b/deep/key:with/colon", [false, true, false, false]),
        ("arn:aws:s3:::b*", [true, true, false, false]),
        ("arn:aws:s3:::*", [true, true, false, false]),
        ("arn:aws-cn:s3:::b/*", [false, true, false, false]),
        ("arn:*:s3:::b", [true, false, false, false]),
        ("arn:aws:s3:::home-${aws:username}", [true, false, false, false]),
        ("arn:aws:s3:::b/${aws:PrincipalTag/team}/*", [false, true, false, false]),
        ("arn:aws:s3:eu-west-1:111122223333:accesspoint/a", [false, false, true, false]),
        ("arn:aws:s3:eu-west-1:111122223333:accesspoint/a/object/*", [false, true, false, false]),
        ("arn:aws:s3:*", [true, true, true, false]),
        ("*", [true; 4]),
    ] {
        assert_eq!(gained_among(&newly(allow(&["s3:*"], resource)), S3_PROBES), expected, "{resource}");
    }
}

#[test]
fn a_name_may_hold_a_slash_unless_that_would_make_it_another_type() {
    let probes = ["iam:PassRole", "iam:DeleteUser", "dynamodb:PutItem", "dynamodb:GetRecords", "logs:PutLogEvents"];
    for (resource, gained) in [
        ("arn:aws:iam::111122223333:role/team/app", "iam:PassRole"),
        ("arn:aws:dynamodb:*:*:table/t", "dynamodb:PutItem"),
        ("arn:aws:dynamodb:*:*:table/t/stream/*", "dynamodb:GetRecords"),
        ("arn:aws:logs:*:*:log-group:/aws/lambda/f:*", "logs:PutLogEvents"),
    ] {
        let found = gained_among(&newly(allow(&["*"], resource)), probes);
        assert_eq!(found, probes.map(|probe| probe == gained), "{resource}");
    }
}

#[test]
fn the_move_itself_must_be_on_a_resource_that_fits() {
    let both = json!([allow(&["s3:*"], "arn:aws:s3:::b"), allow(&["s3:*"], "arn:aws:s3:::b/*")]);
    let wider = crate::part(allow(&["s3:PutObject"], "arn:aws:s3:::b/*"), both);
    assert_eq!(gained_among(&wider, S3_PROBES), [true, false, false, false]);
    let denied = newly(json!([allow(&["s3:*"], "arn:aws:s3:::b*"), deny(&["s3:Put*"], "arn:aws:s3:::*/*")]));
    assert_eq!(gained_among(&denied, S3_PROBES), [true, false, false, false]);
}

#[test]
fn not_resource_leaves_what_it_does_not_cover() {
    let all_but = |resource| newly(json!({ "Effect": "Allow", "Action": "s3:*", "NotResource": resource }));
    assert_eq!(gained_among(&all_but("arn:aws:s3:::b"), S3_PROBES), [true; 4]);
    assert_eq!(gained_among(&all_but("arn:aws:s3:::*"), S3_PROBES), [false, true, true, true]);
}

#[test]
fn every_action_is_sorted_within_the_steps_when_an_arn_reaches_every_format() {
    assert_eq!(gained_among(&newly(allow(&["*"], "arn:aws:*:*:*:*")), S3_PROBES), [true, true, true, false]);
}

#[test]
fn an_arn_of_no_known_format_is_not_said_to_gain_nothing() {
    let resource = "arn:aws:s3:eu-west-1:111122223333:novelty/n";
    let novel = part(allow(&["s3:GetObject"], resource), allow(&["s3:*"], resource));
    assert_eq!(novel.verdict, Verdict::Widened);
    let delta = novel.actions.unwrap();
    assert_eq!(delta.summary, "4 actions in s3 change only on resources they are not known to act on");
    assert!(delta.gained.is_empty());
}

#[test]
fn a_trust_or_key_policy_is_about_its_own_resource() {
    let widened = |resource_type, attribute, mut statement: Value, actions: [&str; 2]| {
        statement["Effect"] = "Allow".into();
        statement["Principal"] = json!({ "AWS": "arn:aws:iam::111122223333:role/app" });
        let [before, after] = actions.map(|action| {
            statement["Action"] = action.into();
            policy(statement.clone())
        });
        only_part(plan(resource_type, attribute, &before, &after, false))
    };
    let trust = widened("aws_iam_role", "assume_role_policy", json!({}), ["sts:AssumeRole", "sts:*"]);
    assert_eq!(gained_among(&trust, ["sts:TagSession", "sts:GetSessionToken"]), [true, false]);
    let key = widened("aws_kms_key", "policy", json!({ "Resource": "*" }), ["kms:Decrypt", "kms:*"]);
    assert_eq!(gained_among(&key, ["kms:PutKeyPolicy", "kms:CreateKey"]), [true, false]);
}

#[test]
fn an_unknown_resource_keeps_every_action_that_it_could_suit() {
    let source = r#"
variable "arn" { type = string }
resource "aws_s3_bucket" "b" { bucket_prefix = "b" }
resource "aws_iam_policy" "p" {
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "@", Resource = "RESOURCE" }] })
}
"#;
    for (resource, expected) in [
        ("${aws_s3_bucket.b.arn}", [true, false, false, false]),
        ("${aws_s3_bucket.b.arn}/*", [false, true, false, false]),
        ("arn:aws:s3:::${aws_s3_bucket.b.id}", [true, false, false, false]),
        ("arn:aws:s3:::${var.arn}/*", [false, true, false, false]),
        ("${var.arn}/*", [false, true, true, false]),
        ("${var.arn}", [true; 4]),
    ] {
        let part = only_part(of_edit(&source.replace("RESOURCE", resource), "s3:GetObject", "s3:*"));
        assert_eq!(gained_among(&part, S3_PROBES), expected, "{resource}");
    }
}

#[test]
fn a_template_s_reference_tells_its_type() {
    let template = "Resources:
  Bucket: { Type: AWS::S3::Bucket }
  Policy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Statement: [{ Effect: Allow, Action: '@', Resource: !GetAtt Bucket.Arn }]
";
    let part = only_part(of_edit(template, "s3:ListBucket", "s3:*"));
    assert_eq!(gained_among(&part, S3_PROBES), [true, false, false, false]);
}
