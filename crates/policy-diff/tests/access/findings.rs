//! Findings that take more than one policy to see, or to see through.

use policy_diff::Severity;

use crate::*;

#[test]
fn an_escalation_split_over_two_policies_is_found_on_the_one_that_completes_it() {
    let attached = |action: &str| {
        let own = format!("name = \"deploy\"\npolicy = jsonencode({})", policy([allow(action, "*")]));
        declared("ci", "", trusts("AWS", ROOT), &[allow("iam:PassRole", "*")])
            + &block("aws_iam_policy", "deploy", &own)
            + &block(
                "aws_iam_role_policy_attachment",
                "deploy",
                "role = aws_iam_role.ci.name\npolicy_arn = aws_iam_policy.deploy.arn",
            )
    };
    let report = pair(attached("lambda:GetFunction"), attached("lambda:CreateFunction"));
    let (subject, found) = (&report.subjects[0], &report.subjects[0].parts[0].findings[0]);
    assert_eq!((&*subject.id, &*found.rule, found.severity), ("aws_iam_policy.deploy", "pass-role", Severity::High));
    assert!(found.title.ends_with("together with lambda:CreateFunction, for ci"), "{}", found.title);
}

#[test]
fn a_finding_that_a_part_has_already_is_not_repeated() {
    let account = |own: &[Value]| dump(&[workload("ci", own)]);
    let report = pair(account(&[]), account(&[allow("iam:PutRolePolicy", "*")]));
    assert_eq!((report.parts().flat_map(|part| &part.findings).count(), of(&report, "ci").findings.len()), (1, 1));
}

#[test]
fn passing_any_role_is_medium_by_itself_and_passing_a_named_one_is_nothing() {
    let gained = |resource: &str| {
        let report = pair(
            policy([allow("s3:GetObject", "*")]),
            policy([allow("s3:GetObject", "*"), allow("iam:PassRole", resource)]),
        );
        finding(&report, "pass-role").map(|found| found.severity)
    };
    assert_eq!(
        [gained("*"), gained(&arn("role/*")), gained(&arn("role/app"))],
        [Some(Severity::Medium), Some(Severity::Medium), None]
    );
}

#[test]
fn a_widened_subject_is_high_where_a_stranger_can_register_it() {
    let trust = |subject: &str| {
        let provider = arn("oidc-provider/token.actions.githubusercontent.com");
        let own =
            json!({"Effect": "Allow", "Action": "sts:AssumeRoleWithWebIdentity", "Principal": {"Federated": provider}});
        policy([when(own, "StringLike", "token.actions.githubusercontent.com:sub", subject)])
    };
    let widened = |before: &str, after: &str| {
        finding(&pair(trust(before), trust(after)), "oidc-subject-widened").map(|found| found.severity)
    };
    let main = "repo:acme/app:ref:refs/heads/main";
    assert_eq!(widened(main, "repo:acme*"), Some(Severity::High));
    assert_eq!(widened("repo:acme/*", "repo:acme*"), Some(Severity::High));
    assert_eq!(widened(main, "repo:ac?e/app:ref:refs/heads/main"), Some(Severity::High));
    assert_eq!(widened(main, "repo:acme/*"), Some(Severity::Medium));
    assert_eq!(widened("repo:acme/*", "repo:acme/app:*"), None);
    assert_eq!(widened(main, "repo:acme/app:ref:refs/heads/next"), None);
}

#[test]
fn block_public_access_holds_back_only_what_its_settings_stop() {
    let held_back = |settings: &str| {
        let bucket = |principal: &str| {
            let own = json!({"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::data/*", "Principal": {"AWS": principal}});
            block("aws_s3_bucket", "data", "bucket = \"data\"")
                + &block(
                    "aws_s3_bucket_policy",
                    "data",
                    &format!("bucket = aws_s3_bucket.data.id\npolicy = jsonencode({})", policy([own])),
                )
                + settings
        };
        let report = pair(bucket(ROOT), bucket("*"));
        let found = finding(&report, "public-access").unwrap();
        assert_eq!(found.severity, Severity::Critical);
        found.held_back.clone()
    };
    let on = |bucket: &str, setting: &str| {
        block("aws_s3_bucket_public_access_block", "x", &format!("bucket = {bucket}\n{setting} = true"))
    };
    let sentence = Some("Block Public Access holds this back while RestrictPublicBuckets is on.".to_owned());
    assert_eq!(held_back(&on("aws_s3_bucket.data.id", "restrict_public_buckets")), sentence);
    assert_eq!(
        held_back(&block("aws_s3_account_public_access_block", "x", "restrict_public_buckets = true")),
        sentence
    );
    let elsewhere = "provider = aws.other\nrestrict_public_buckets = true";
    assert_eq!(held_back(&block("aws_s3_account_public_access_block", "x", elsewhere)), None);
    assert_eq!(held_back(&on("aws_s3_bucket.data.id", "ignore_public_acls")), None);
    assert_eq!(held_back(&on("\"other\"", "restrict_public_buckets")), None);
}
