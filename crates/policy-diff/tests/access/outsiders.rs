//! Those whom only a trust policy names.

use policy_diff::Proof;

use crate::paths::{GITHUB, github, path};
use crate::*;

fn retrusted(before: Value, after: Value) -> Vec<(String, Way)> {
    paths(&pair(dump(&[administrator(before)]), dump(&[administrator(after)])))
}

#[test]
fn outsiders_are_accounts_principals_and_subjects() {
    let opened = |trust| paths(&pair(dump(&[workload("app", &[])]), dump(&[role("app", trust, &[])])));
    let vendor = "arn:aws:iam::999988887777:role/vendor";
    assert_eq!(opened(trusts("AWS", "999988887777")), [path("+account 999988887777>app", Way::Assume)]);
    assert_eq!(opened(trusts("AWS", vendor)), [path(&format!("+{vendor}>app"), Way::Assume)]);
    assert_eq!(
        opened(when(trusts("AWS", "*"), "ArnEquals", "aws:PrincipalArn", vendor)),
        [path(&format!("+{vendor}>app"), Way::Assume)]
    );
    assert_eq!(opened(trusts("AWS", "*")), [path("+any AWS principal>app", Way::Assume)]);

    let [narrow, wide] = ["repo:acme/app:ref:refs/heads/main", "repo:acme/*"].map(github);
    assert_eq!(retrusted(narrow.clone(), wide.clone()), [path("+repo:acme/*>admin", Way::Federation)]);
    assert_eq!(retrusted(wide, narrow), [path("-repo:acme/*>admin", Way::Federation)]);
}

#[test]
fn a_subject_that_was_left_out_is_an_outsider() {
    let sparing = when(github("repo:acme/*"), "StringNotLike", &format!("{GITHUB}:sub"), "repo:acme/*:pull_request");
    assert_eq!(retrusted(sparing, github("repo:acme/*")), [path("+repo:acme/*:pull_request>admin", Way::Federation)]);
}

#[test]
fn a_wildcard_stands_for_more_than_its_own_spelling() {
    assert_eq!(retrusted(github("repo:a/b:v?"), github("repo:a/b:v*")), [path("+repo:a/b:v*>admin", Way::Federation)]);
}

#[test]
fn another_claim_or_organisation_is_another_outsider() {
    let [old, new] = ["o-old", "o-new"].map(|id| when(trusts("AWS", "*"), "StringEquals", "aws:PrincipalOrgID", id));
    assert!(retrusted(old, new).contains(&path("+any AWS principal (orgid o-new)>admin", Way::Assume)));

    let [old, new] =
        ["a/old", "a/new"].map(|id| when(github("repo:*"), "StringEquals", &format!("{GITHUB}:repository"), id));
    assert!(retrusted(old, new).contains(&path("+repo:* (repository a/new)>admin", Way::Federation)));
}

#[test]
fn one_that_a_reference_may_have_named_already_is_only_possible() {
    let [before, after] = ["${statement.key}", "arn:aws:iam::999988887777:role/vendor"]
        .map(|principal| declared("admin", "", trusts("AWS", principal), &[allow("*", "*")]));
    let report = pair(before, after);
    assert_eq!(
        Vec::from_iter(report.access.iter().flat_map(|own| &own.reaches).map(|own| own.proof)),
        [Proof::Possible; 2]
    );
}

#[test]
fn references_that_read_alike_in_two_roles_are_two_outsiders() {
    let [old, new] = ["old", "new"].map(|name| {
        let role = declared(name, &format!("for_each = var.{name}"), trusts("AWS", "${each.value}"), &[]);
        format!("variable \"{name}\" {{}}\n{role}")
    });
    assert_eq!(paths(&pair(&old, format!("{old}{new}"))), [path("+${each.value}>new", Way::Assume)]);
}

#[test]
fn a_provider_that_is_a_reference_is_judged_by_the_claims_that_are_tested() {
    let rules = |host: &str, claims: [(&str, &str); 2]| {
        let [before, after] = claims.map(|(claim, value)| {
            let own = json!({"Effect": "Allow", "Action": "sts:AssumeRoleWithWebIdentity", "Principal": {"Federated": "${var.provider}"}});
            declared("ci", "", when(own, "StringLike", &format!("{host}:{claim}"), value), &[])
        });
        let report = pair(before, after);
        ["open-federation", "oidc-subject-lost"].map(|rule| finding(&report, rule).is_some())
    };
    assert_eq!(rules(GITHUB, [("sub", "repo:a/b:*"), ("aud", "sts.amazonaws.com")]), [true, false]);
    assert_eq!(rules("${var.host}", [("sub", "org:acme:prod"), ("sub", "org:acme:*")]), [false, false]);
    assert_eq!(rules("${var.host}", [("sub", "org:acme:prod"), ("aud", "aws")]), [false, true]);
}
