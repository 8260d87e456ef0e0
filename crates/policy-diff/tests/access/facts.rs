//! Who calls, and on what: names, paths, tags and accounts, which no caller can choose.

use policy_diff::{Severity, Verdict};

use crate::paths::{assumes, path};
use crate::*;

pub const UNEXPLAINED: &str = "who the policies apply to";

fn tagged(mut role: Value, team: &str) -> Value {
    role["Tags"] = json!([{"Key": "Team", "Value": team}]);
    role
}

#[track_caller]
fn assert_unexplained(report: &Report, wanted: &str) {
    assert_eq!((report.verdict, &*report.subjects[0].id), (Verdict::Widened, UNEXPLAINED));
    assert_eq!(paths(report), [path(wanted, Way::Assume)]);
    assert_eq!(finding(report, "reaches-administrator").unwrap().severity, Severity::Critical);
}

#[test]
fn a_role_that_moves_under_a_wildcard_is_more_access_though_no_policy_changes() {
    let source = |place: &str| {
        declared("ci", "", trusts("Service", "ec2.amazonaws.com"), &[assumes("deploy/*")])
            + &declared("admin", &format!("path = \"{place}\""), trusts("AWS", ROOT), &[allow("*", "*")])
    };
    let [before, after] = ["/", "/deploy/"].map(source);
    let options = Options { account: Some(OWN.into()), ..Options::default() };
    let report = compare(Input::Text(&before), Some(Input::Text(&after)), &options, &Data::default()).unwrap();
    assert_unexplained(&report, "+ci>admin");

    let without_account = pair(before, after);
    assert_eq!(without_account.verdict, Verdict::Unknown);
    assert_eq!(finding(&without_account, "reaches-administrator").unwrap().severity, Severity::High);
}

#[test]
fn so_is_a_tag_that_a_policy_tests() {
    let trust = when(trusts("AWS", &arn("role/ci")), "StringEquals", "aws:PrincipalTag/team", "ops");
    let account = |team| dump(&[tagged(workload("ci", &[]), team), administrator(trust.clone())]);
    assert_unexplained(&pair(account("web"), account("ops")), "+ci>admin");
    assert_eq!(pair(account("ops"), account("web")).verdict, Verdict::Narrowed);
    assert_eq!(pair(account("web"), account("data")).verdict, Verdict::Equivalent);
}

#[test]
fn the_account_and_the_tags_of_a_role_are_decided() {
    let reached = |key: &str, value: &str| {
        let account = |own: &[Value]| dump(&[workload("ci", own), tagged(administrator(trusts("AWS", ROOT)), "ops")]);
        paths(&pair(account(&[]), account(&[when(assumes("*"), "StringEquals", key, value)]))).len()
    };
    assert_eq!([OWN, "999988887777"].map(|account| reached("aws:ResourceAccount", account)), [1, 0]);
    assert_eq!(["ops", "web"].map(|team| reached("aws:ResourceTag/team", team)), [1, 0]);
}

#[test]
fn a_deny_that_spares_one_caller_holds_back_the_others() {
    let verdict = |spared: &str| {
        let guard = when(deny("iam:*", "*"), "ArnNotLike", "aws:PrincipalArn", &arn(spared));
        let granted = [guard, allow("iam:CreateAccessKey", "*")];
        of(&pair(dump(&[workload("ci", &granted[..1])]), dump(&[workload("ci", &granted)])), "ci").verdict
    };
    assert_eq!(["role/c*", "role/ops"].map(verdict), [Verdict::Widened, Verdict::Equivalent]);
}
