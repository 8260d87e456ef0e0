//! Each rule where it fires, and its near misses.

use policy_diff::{Data, Finding, Severity};
use serde_json::{Value, json};

use crate::{DATA, allow, deny, part, plan, policy, report, when};

const OBJECTS: &str = "arn:aws:s3:::data/*";
const OWN: &str = "arn:aws:iam::111122223333:root";
const GITHUB: &str = "token.actions.githubusercontent.com";

/// The rules that fire, worst first.
fn rules(before: Value, after: Value) -> Vec<String> {
    part(before, after).findings.into_iter().map(|finding| finding.rule).collect()
}

#[track_caller]
fn only(rule: &str, before: Value, after: Value) -> Finding {
    let mut findings = part(before, after).findings;
    assert!(findings.len() == 1 && findings[0].rule == rule, "{findings:#?}");
    findings.remove(0)
}

/// A near miss is a change that does give access.
#[track_caller]
fn none(before: Value, after: Value) {
    let part = part(before, after);
    assert_eq!((part.more_access, part.findings), (policy_diff::Proof::Proven, Vec::new()));
}

fn reading() -> Value {
    allow(&["s3:GetObject"], OBJECTS)
}

fn reading_and(statement: Value) -> Value {
    json!([reading(), statement])
}

fn to(principal: Value, mut statement: Value) -> Value {
    statement["Principal"] = principal;
    statement
}

fn readers(principals: &[&str]) -> Value {
    to(json!({ "AWS": principals }), reading())
}

fn trust(kind: &str, id: &str) -> Value {
    let action = if kind == "Federated" { "sts:AssumeRoleWithWebIdentity" } else { "sts:AssumeRole" };
    json!({ "Effect": "Allow", "Principal": { kind: id }, "Action": action })
}

fn oidc(host: &str, subject: Option<&str>) -> Value {
    let provider = trust("Federated", &format!("arn:aws:iam::111122223333:oidc-provider/{host}"));
    let audience = when(provider, "StringEquals", &format!("{host}:aud"), "sts.amazonaws.com");
    subject.map_or(audience.clone(), |subject| when(audience, "StringLike", &format!("{host}:sub"), subject))
}

#[test]
fn public_access() {
    let (own, everyone) = (readers(&[OWN]), readers(&["*"]));
    let finding = only("public-access", own.clone(), everyone.clone());
    assert_eq!(finding.title, "Public access: anyone can call s3:GetObject on arn:aws:s3:::data/*");
    for (operator, key, value) in [
        ("Bool", "aws:SecureTransport", "true"),
        ("IpAddress", "aws:SourceIp", "0.0.0.0/0"),
        ("StringEqualsIfExists", "aws:PrincipalOrgID", "o-ours"),
        ("ArnLike", "aws:PrincipalArn", "arn:aws:iam::*:role/admin"),
        ("ArnLike", "aws:SourceArn", "arn:aws:s3:::*"),
    ] {
        only("public-access", own.clone(), when(everyone.clone(), operator, key, value));
    }
    for (operator, key, value) in [
        ("StringEquals", "aws:PrincipalOrgID", "o-ours"),
        ("ForAnyValue:StringLike", "aws:PrincipalOrgPaths", "o-ours/*"),
        ("IpAddress", "aws:SourceIp", "203.0.113.0/24"),
        ("StringEquals", "aws:SourceVpce", "vpce-1a2b"),
        ("ArnLike", "aws:SourceArn", "arn:aws:s3:*:*:uploads"),
        ("StringEquals", "aws:PrincipalAccount", "${aws:ResourceAccount}"),
    ] {
        none(own.clone(), when(everyone.clone(), operator, key, value));
    }
    let guard = when(to(json!("*"), deny(&["s3:*"], "*")), "StringNotEquals", "aws:PrincipalOrgID", "o-ours");
    none(json!([own, guard]), json!([everyone, guard]));
    none(everyone.clone(), json!([everyone, to(json!({ "AWS": OWN }), allow(&["s3:PutObject"], OBJECTS))]));
}

#[test]
fn open_federation() {
    only("open-federation", oidc(GITHUB, Some("repo:acme/app:*")), oidc(GITHUB, None));
    only("open-federation", trust("Service", "ec2.amazonaws.com"), oidc(GITHUB, Some("repo:*")));
    only("oidc-subject-widened", oidc(GITHUB, Some("repo:acme/app:*")), oidc(GITHUB, Some("repo:acme/*")));
    none(
        oidc(GITHUB, Some("repo:acme/app:*")),
        when(oidc(GITHUB, None), "StringEquals", &format!("{GITHUB}:repository"), "acme/app"),
    );
}

#[test]
fn oidc_subject_lost() {
    let (host, subject) = ("oidc.eks.eu-west-1.amazonaws.com/id/AB12", Some("system:serviceaccount:shop:api"));
    only("oidc-subject-lost", oidc(host, subject), oidc(host, None));
    only("oidc-subject-lost", oidc(host, subject), oidc(host, Some("system:serviceaccount:*")));
    only("oidc-subject-widened", oidc(host, subject), oidc(host, Some("system:serviceaccount:shop:*")));
}

#[test]
fn outside_account() {
    let (role, other_role) = ("arn:aws:iam::444455556666:role/a", "arn:aws:iam::444455556666:role/b");
    let finding = only("outside-account", readers(&[OWN]), readers(&[OWN, role]));
    assert!(finding.title.contains("444455556666") && finding.severity == Severity::High, "{finding:?}");
    let tested = when(readers(&["*"]), "StringEquals", "aws:PrincipalAccount", "444455556666");
    only("outside-account", readers(&[OWN]), tested);
    let source = |account| when(trust("Service", "events.amazonaws.com"), "StringEquals", "aws:SourceAccount", account);
    only("outside-account", source("111122223333"), json!([source("111122223333"), source("444455556666")]));

    none(readers(&[role]), readers(&[role, other_role]));
    none(readers(&[role]), readers(&[role, OWN]));
    none(
        readers(&[OWN]),
        json!([readers(&[OWN]), when(readers(&[role]), "StringEquals", "aws:PrincipalOrgID", "o-ours")]),
    );

    let unowned = report(&policy(readers(&[OWN])), Some(&policy(readers(&[OWN, role]))), None, &DATA);
    assert_eq!(unowned.subjects[0].parts[0].findings[0].severity, Severity::Medium);
}

#[test]
fn external_id_lost() {
    let vendor = trust("AWS", "444455556666");
    let with = |operator, id| when(vendor.clone(), operator, "sts:ExternalId", id);
    only("external-id-lost", with("StringEquals", "a"), vendor.clone());
    only("external-id-lost", with("StringEquals", "a"), with("StringEqualsIfExists", "a"));
    only("external-id-lost", with("StringEquals", "a"), json!([with("StringEquals", "a"), vendor]));
    none(with("StringEquals", "a"), with("StringEquals", "b"));
}

#[test]
fn source_test_lost() {
    let service = trust("Service", "events.amazonaws.com");
    let by_arn = when(service.clone(), "ArnLike", "aws:SourceArn", "arn:aws:events:eu-west-1:111122223333:rule/a");
    let by_account = when(service.clone(), "StringEquals", "aws:SourceAccount", "111122223333");
    only("source-test-lost", by_arn.clone(), service.clone());
    only("source-test-lost", by_account.clone(), service.clone());
    none(by_arn, by_account);
    none(service.clone(), json!([service, trust("Service", "ec2.amazonaws.com")]));
}

#[test]
fn administrator_access_and_every_service() {
    let (all, most) = (allow(&["*"], "*"), json!({ "Effect": "Allow", "NotAction": ["iam:*"], "Resource": "*" }));
    assert_eq!(
        only("administrator-access", reading(), all.clone()).title,
        "Administrator access: any action on any resource"
    );
    only("administrator-access", most.clone(), json!([most, allow(&["iam:*"], "*")]));
    only("administrator-access", when(all.clone(), "Bool", "aws:MultiFactorAuthPresent", "true"), all.clone());
    assert_eq!(rules(reading(), most.clone())[0], "every-service");
    assert_eq!(rules(reading(), json!([all, deny(&["iam:*"], "*")]))[0], "every-service");

    none(reading(), allow(&["*"], OBJECTS));
    none(most.clone(), json!([most, allow(&["iam:ListRoles"], "*")]));
}

#[test]
fn permission_editing() {
    let editing = |resource| reading_and(allow(&["iam:CreatePolicy*"], resource));
    let finding = only("permission-editing", reading(), editing("*"));
    assert_eq!(finding.title, "Can raise permissions: iam:CreatePolicyVersion on any resource");
    assert_eq!(finding.severity, Severity::High);
    let named = editing("arn:aws:iam::111122223333:policy/app-*");
    assert_eq!(only("permission-editing", reading(), named.clone()).severity, Severity::Medium);
    only("permission-editing", named, editing("*"));

    none(reading(), editing(OBJECTS));
    none(editing("arn:aws:iam::*:policy/*"), editing("*"));
    let guard = deny(&["iam:CreatePolicyVersion"], "*");
    none(reading_and(guard.clone()), json!([allow(&["iam:CreatePolicy*"], "*"), reading(), guard]));
}

#[test]
fn identity_takeover() {
    let keys = |user: &str| reading_and(allow(&["iam:CreateAccessKey"], &format!("arn:aws:iam::*:user/{user}")));
    only("identity-takeover", reading(), keys("*"));
    none(reading(), keys("${aws:username}"));
}

#[test]
fn pass_role() {
    let (pass, launch) = (allow(&["iam:PassRole"], "*"), allow(&["lambda:CreateFunction"], "*"));
    let finding = only("pass-role", pass.clone(), json!([pass, launch]));
    assert!(
        finding.title.ends_with("iam:PassRole on any resource, together with lambda:CreateFunction"),
        "{finding:?}"
    );
    only("pass-role", launch.clone(), json!([pass, launch]));
    only("pass-role", json!([allow(&["iam:PassRole"], "arn:aws:iam::*:role/app"), launch]), json!([pass, launch]));

    assert_eq!(only("pass-role", reading(), reading_and(pass.clone())).severity, Severity::Medium);
    none(reading(), reading_and(launch.clone()));
    let elsewhere = when(pass.clone(), "StringEquals", "iam:PassedToService", "rds.amazonaws.com");
    assert_eq!(only("pass-role", launch.clone(), json!([launch, elsewhere])).severity, Severity::Medium);
    none(json!([pass, allow(&["lambda:CreateFunction"], "arn:aws:lambda:*:*:function:a")]), json!([pass, launch]));
}

#[test]
fn workload_takeover() {
    only("workload-takeover", reading(), reading_and(allow(&["lambda:Update*"], "*")));
    none(reading(), reading_and(allow(&["ssm:SendCommand"], "arn:aws:ssm:*::document/AWS-RunShellScript")));
}

#[test]
fn resource_policy_editing() {
    let putting = |action| allow(&[action], "arn:aws:s3:::data*");
    only("resource-policy-editing", putting("s3:PutObject"), putting("s3:Put*"));
    none(allow(&["s3:PutObject"], OBJECTS), allow(&["s3:Put*"], OBJECTS));
}

#[test]
fn assume_any_role() {
    let assuming = |role: &str| reading_and(allow(&["sts:AssumeRole"], &format!("arn:aws:iam::*:role/{role}")));
    only("assume-any-role", assuming("deploy"), assuming("*"));
    none(assuming("deploy"), assuming("deploy-*"));
}

#[test]
fn deny_removed() {
    let guard = |actions| reading_and(deny(actions, "*"));
    let finding = only("deny-removed", guard(&["s3:DeleteBucket", "kms:Disable*"]), guard(&["s3:DeleteBucket"]));
    assert!(finding.title.contains("Deny statement 2") && finding.title.contains("kms:Disable*"), "{finding:?}");
    only("deny-removed", guard(&["s3:GetObject"]), reading());
    none(guard(&["s3:DeleteBucket"]), json!([allow(&["s3:Get*"], OBJECTS), deny(&["s3:Delete*"], "*")]));
}

#[test]
fn boundary_removed() {
    let (ours, other) = ("arn:aws:iam::111122223333:policy/cap", "arn:aws:iam::111122223333:policy/other");
    let findings = |before, after| {
        let parts = plan("aws_iam_role", "permissions_boundary", before, after, false).subjects.remove(0).parts;
        parts.into_iter().flat_map(|part| part.findings).map(|finding| finding.title).collect::<Vec<_>>()
    };
    assert_eq!(findings(ours, ""), [format!("Permissions boundary removed: {ours}")]);
    assert!(findings(ours, other).is_empty() && findings("", ours).is_empty());
}

#[test]
fn a_policy_that_only_caps_grants_nothing() {
    let (before, after) = (policy(reading()), policy(allow(&["*"], "*")));
    let findings = |kind, attribute| plan(kind, attribute, &before, &after, false).subjects[0].parts[0].findings.len();
    assert_eq!((findings("aws_iam_policy", "policy"), findings("aws_organizations_policy", "content")), (1, 0));
}

#[test]
fn findings_need_no_catalogue_and_come_worst_first() {
    let before = json!([readers(&[OWN]), to(json!("*"), deny(&["s3:DeleteBucket"], "*"))]);
    let report = report(&policy(before), Some(&policy(readers(&["*"]))), None, &Data::default());
    let rules: Vec<_> = report.subjects[0].parts[0].findings.iter().map(|finding| &finding.rule).collect();
    assert_eq!(rules, ["public-access", "deny-removed"]);
}

#[test]
fn a_sensitive_part_keeps_its_findings_and_warnings_but_none_of_its_values() {
    let after = json!([allow(&["iam:PutRolePolicy", "s3:GetObjetc", "sqs:*"], "arn:aws:iam::*:role/hunter2")]);
    let report = plan("aws_iam_policy", "policy", &policy(reading()), &policy(after), true);
    let part = &report.subjects[0].parts[0];
    assert_eq!((&*part.findings[0].title, &*part.warnings[0].code), ("Can raise permissions", "unknown-action"));
    let json = serde_json::to_string(&report).unwrap().to_lowercase();
    for value in ["hunter2", "putrolepolicy", "getobj", "sqs"] {
        assert!(!json.contains(value), "{value} in {json}");
    }
}

#[test]
fn editing_ones_own_user_raises_permissions_but_takes_over_no_one() {
    let on_self = |action| reading_and(allow(&[action], "arn:aws:iam::*:user/${aws:username}"));
    only("permission-editing", json!([reading()]), on_self("iam:AttachUserPolicy"));
    none(json!([reading()]), on_self("iam:CreateAccessKey"));
}

#[test]
fn a_wide_open_subject_is_open_federation_at_each_provider() {
    for (host, own, open) in [
        ("gitlab.com", "project_path:acme/app:*", "project_path:*"),
        ("app.terraform.io", "organization:acme:*", "organization:*"),
    ] {
        assert_eq!(rules(json!([oidc(host, Some(own))]), json!([oidc(host, Some(open))]))[0], "open-federation");
    }
}

#[test]
fn a_source_arn_in_any_account_is_no_source_test() {
    let from = |account: &str| {
        let service = to(json!({ "Service": "sns.amazonaws.com" }), reading());
        json!([when(service, "ArnLike", "aws:SourceArn", &format!("arn:aws:sns:*:{account}:alerts"))])
    };
    only("source-test-lost", from("111122223333"), from("*"));
}

#[test]
fn a_pattern_of_role_names_is_not_any_role() {
    none(json!([reading()]), reading_and(allow(&["sts:AssumeRole"], "arn:aws:iam::*:role/*-role")));
}
