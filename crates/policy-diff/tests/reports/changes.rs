//! Real changes, and the requests that show them.

use policy_diff::{AccessEffect, Level, Op, Row, Verdict};
use serde_json::{Value, json};

use crate::{allow, deny, part, when};

fn trusting(principals: &[&str]) -> Value {
    json!([{ "Effect": "Allow", "Principal": { "AWS": principals }, "Action": "kms:Decrypt", "Resource": "*" }])
}

#[test]
fn one_bucket_added_to_a_shuffled_list_in_a_moved_statement_is_one_change() {
    let listing = |buckets: &[&str]| {
        let arns: Vec<_> = buckets.iter().map(|name| format!("arn:aws:s3:::{name}")).collect();
        json!({ "Effect": "Allow", "Action": "s3:ListBucket", "Resource": arns })
    };
    let other = allow(&["logs:PutLogEvents"], "*");
    let part = part(json!([listing(&["a", "b", "c"]), other]), json!([other, listing(&["c", "d", "a", "b"])]));
    let changes: Vec<_> = part.changes.iter().map(|change| (change.op, &*change.value, change.effect)).collect();
    assert_eq!(changes, [(Op::Added, "arn:aws:s3:::d", AccessEffect::Gives)]);
    assert_eq!(part.unchanged_statements, 1);
}

#[test]
fn swapped_digits_in_an_account_are_marked() {
    let part = part(trusting(&["arn:aws:iam::123456789012:root"]), trusting(&["arn:aws:iam::123457689012:root"]));
    let rows = part.statements[0].elements.iter().flat_map(|element| &element.rows);
    let cells = rows.filter_map(|row| if let Row::Differs(pair) = row { pair.after.as_ref() } else { None });
    let marked: String =
        cells.flat_map(|cell| &cell.spans).filter(|span| span.marked).map(|span| &*span.text).collect();
    assert_eq!(marked, "76");
}

#[test]
fn dropping_a_deny_from_a_policy_of_denies_is_more_access() {
    let part = part(json!([deny(&["s3:*"], "*"), deny(&["iam:*"], "*")]), json!([deny(&["s3:*"], "*")]));
    assert_eq!((part.verdict, part.changes[0].effect), (Verdict::Widened, AccessEffect::Gives));
    assert_eq!((part.examples[0].before, part.examples[0].after), (Level::Deny, Level::None));
}

#[test]
fn naming_a_role_beside_its_account_matters_only_in_the_resources_own_account() {
    let with_role = |account: &str| {
        let role = format!("arn:aws:iam::{account}:role/ci");
        part(trusting(&[account]), trusting(&[account, &role]))
    };
    let own = with_role("111122223333");
    assert_eq!((own.examples[0].before, own.examples[0].after), (Level::Delegated, Level::Allow));
    assert_eq!(with_role("444455556666").verdict, Verdict::Equivalent);
}

#[test]
fn examples_read_as_the_author_writes() {
    let owned = when(
        allow(&["s3:GetObject"], "arn:aws:s3:::Logs*"),
        "StringEquals",
        "s3:ResourceAccount",
        "${aws:PrincipalAccount}",
    );
    let sentence = part(json!([]), json!([owned])).examples.remove(0).sentence;
    let when = "when aws:PrincipalAccount is 111122223333 and s3:ResourceAccount is 111122223333";
    assert_eq!(sentence, format!("Now allowed: s3:GetObject on arn:aws:s3:::Logs-example {when}"));
}

#[test]
fn a_lost_partition_is_shown_by_a_real_one() {
    let queue = |partition| json!([allow(&["sqs:SendMessage"], &format!("arn:{partition}:sqs:*:*:jobs"))]);
    assert_eq!(
        part(queue("*"), queue("aws")).examples[0].request.resource,
        "arn:aws-cn:sqs:cn-north-1:111122223333:jobs"
    );
}

#[test]
fn a_request_that_needs_hundreds_of_values_in_one_key_is_found() {
    let needs = |tag| when(deny(&["s3:*"], "*"), "ForAllValues:StringNotEquals", "aws:TagKeys", &format!("t{tag}"));
    let denies: Vec<_> = (0..300).map(needs).collect();
    let allowing = [&denies[..], &[allow(&["s3:GetObject"], "*")]].concat();
    assert_eq!(part(json!(denies), json!(allowing)).verdict, Verdict::Widened);
}

#[test]
fn a_set_prefix_on_a_key_does_not_switch_off_its_variable() {
    let own = |action| allow(&[action], "arn:aws:s3:::data/${aws:PrincipalTag/team}/*");
    let other = when(allow(&["sqs:SendMessage"], "*"), "ForAnyValue:StringEquals", "aws:PrincipalTag/team", "red");
    assert_eq!(part(json!([own("s3:GetObject"), other]), json!([own("s3:*"), other])).verdict, Verdict::Widened);
}

#[test]
fn the_only_allow_on_each_side_is_one_edited_statement() {
    let before = json!([allow(&["s3:*"], "*"), deny(&["s3:DeleteObject"], "*")]);
    let part = part(before, json!([allow(&["s3:GetObject"], "*")]));
    assert!(part.statements[0].before.is_some() && part.statements[0].after.is_some(), "{:?}", part.statements);
}
