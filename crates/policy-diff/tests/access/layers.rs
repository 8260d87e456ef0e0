//! Which layer holds a new grant back.

use policy_diff::{FailOn, Layer, Proof, Verdict};

use crate::*;

fn app(extra: &str, actions: &[&str]) -> String {
    declared(
        "app",
        extra,
        trusts("Service", "ec2.amazonaws.com"),
        &Vec::from_iter(actions.iter().map(|action| allow(action, "*"))),
    )
}

fn bounded(actions: &[&str]) -> String {
    let boundary = format!("name = \"cap\"\npolicy = jsonencode({})", policy([allow("s3:*", "*")]));
    app("permissions_boundary = aws_iam_policy.cap.arn", actions) + &block("aws_iam_policy", "cap", &boundary)
}

fn under(statement: Value, target: &str) -> Report {
    let content = format!("name = \"guard\"\ncontent = jsonencode({})", policy([statement]));
    let attachment = format!("policy_id = aws_organizations_policy.guard.id\ntarget_id = {target}");
    let rest = block("aws_organizations_policy", "guard", &content)
        + &block("aws_organizations_policy_attachment", "guard", &attachment)
        + "data \"aws_caller_identity\" \"own\" {}\n";
    pair(app("", &["s3:*"]) + &rest, app("", &["s3:*", "iam:*"]) + &rest)
}

#[test]
fn a_boundary_holds_a_grant_back_and_makes_nothing_milder() {
    let report = pair(bounded(&["s3:GetObject"]), bounded(&["s3:GetObject", "iam:*"]));
    let own = of(&report, "app");
    assert_eq!((own.verdict, own.held_back[0].layer, own.findings.len()), (Verdict::Equivalent, Layer::Boundary, 0));
    assert_eq!(
        own.held_back[0].sentence,
        "Its permissions boundary cap holds back a new grant of iam:* on any resource"
    );

    let found = finding(&report, "permission-editing").unwrap();
    assert_eq!(
        (found.severity.label(), found.held_back.as_deref()),
        ("High", Some("Held back for app by a permissions boundary."))
    );
    assert!(report.verdict == Verdict::Widened && report.fails(FailOn::MoreAccess, false));
}

#[test]
fn a_boundary_that_lets_some_through_says_so() {
    let report = pair(bounded(&["s3:GetObject"]), bounded(&["*"]));
    let own = of(&report, "app");
    assert_eq!(
        (own.verdict, &*own.held_back[0].sentence),
        (Verdict::Widened, "Its permissions boundary cap holds back part of a new grant of any action on any resource")
    );
    assert!(own.examples[0].request.action.starts_with("s3:"));
}

#[test]
fn a_removed_boundary_sets_free_what_was_under_it() {
    let report = pair(bounded(&["*"]), bounded(&["*"]).replace("permissions_boundary = aws_iam_policy.cap.arn", ""));
    assert_eq!(of(&report, "app").findings[0].rule, "administrator-access");
    assert!(finding(&report, "administrator-access").is_some() && finding(&report, "boundary-removed").is_some());
}

#[test]
fn a_deny_in_another_policy_holds_a_grant_back() {
    let account = |more: &[Value]| dump(&[workload("app", &[&[deny("iam:*", "*")], more].concat())]);
    let report = pair(account(&[]), account(&[allow("iam:CreateRole", "*")]));
    assert_eq!(
        of(&report, "app").held_back[0].sentence,
        "Its Deny statement 1 of p0 holds back a new grant of iam:CreateRole on any resource"
    );
}

#[test]
fn a_service_control_policy_counts_where_it_is_surely_over_the_account() {
    for target in ["\"r-abcd\"", "data.aws_caller_identity.own.account_id"] {
        let report = under(deny("iam:*", "*"), target);
        let own = of(&report, "app");
        assert_eq!((own.verdict, own.held_back[0].layer), (Verdict::Equivalent, Layer::ServiceControl), "{target}");
    }
}

#[test]
fn what_the_input_does_not_show_of_an_organisation_is_unknown() {
    let cases = [
        (deny("iam:*", "*"), "\"ou-abcd-12345678\"", "whether a service control policy is over its account"),
        (deny("iam:*", "*"), "\"999988887777\"", "whether a service control policy is over its account"),
        (allow("s3:*", "*"), "\"r-abcd\"", "whether FullAWSAccess is still attached"),
    ];
    for (statement, target, reason) in cases {
        let report = under(statement, target);
        let own = of(&report, "app");
        assert_eq!((own.verdict, own.less_access), (Verdict::Unknown, Proof::RuledOut), "{target}");
        assert!(own.doubt.as_ref().unwrap().explanation.contains(reason), "{own:#?}");
        assert!(own.held_back.is_empty() && finding(&report, "permission-editing").unwrap().held_back.is_none());
    }
    assert_eq!(of(&under(deny("ec2:*", "*"), "\"ou-abcd-12345678\""), "app").verdict, Verdict::Widened);
}

#[test]
fn a_policy_that_is_only_forgotten_still_denies() {
    let guard =
        format!("name = \"guard\"\nrole = aws_iam_role.app.id\npolicy = jsonencode({})", policy([deny("iam:*", "*")]));
    let forgotten = "removed {\nfrom = aws_iam_role_policy.guard\nlifecycle {\ndestroy = false\n}\n}\n";
    let report = pair(
        app("", &["s3:*"]) + &block("aws_iam_role_policy", "guard", &guard),
        app("", &["s3:*", "iam:*"]) + forgotten,
    );
    assert_eq!(of(&report, "app").verdict, Verdict::Equivalent);
}
