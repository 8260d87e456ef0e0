//! The committed data, through the public look-ups.

use policy_diff_catalogue::{Data, NOTICE};
use policy_diff_report::AccessLevel;

#[test]
fn actions_are_found_in_any_case_with_their_level() {
    let data = Data::built_in();
    let actions = data.actions().unwrap();
    for (name, level) in [
        ("s3:PutBucketPolicy", AccessLevel::PermissionsManagement),
        ("s3:PutObject", AccessLevel::Write),
        ("ec2:CreateTags", AccessLevel::Tagging),
        ("s3:GetObject", AccessLevel::Read),
        ("s3:ListBucket", AccessLevel::List),
    ] {
        let action = actions.get(&name.to_uppercase()).unwrap();
        assert_eq!((action.name, action.level), (name, level));
    }
    for missing in ["s3:GetObjec", "s3:GetObjectt", "s3:", "", "é"] {
        assert_eq!(actions.get(missing), None);
    }
}

#[test]
fn every_action_is_found_by_its_name() {
    let data = Data::built_in();
    let actions = data.actions().unwrap();
    assert!(actions.starting_with("").len() > 20_000);
    for action in actions.starting_with("") {
        assert_eq!(actions.get(action.name), Some(action));
        assert!(action.arn_formats().is_some_and(|all| all.iter().all(|own| own.contains(':'))), "{action:?}");
    }
}

#[test]
fn an_action_has_the_formats_of_its_resource_types() {
    let data = Data::built_in();
    let formats = |name| data.actions().unwrap().get(name).unwrap().arn_formats().unwrap();
    assert_eq!(formats("s3:PutBucketPolicy"), ["s3:::%"]);
    assert_eq!(formats("s3:PutObject"), ["s3:*:*:accesspoint/%/object/*", "s3:::%/*"]);
    assert_eq!(formats("sts:AssumeRole"), ["iam::*:role/*"]);
    assert!(formats("s3:ListAllMyBuckets").is_empty());
}

#[test]
fn a_service_excludes_those_that_begin_like_it() {
    let data = Data::built_in();
    let services: Vec<_> = data.actions().unwrap().starting_with("S3:").map(|action| action.split().0).collect();
    assert!(services.len() > 100 && services.iter().all(|service| *service == "s3"));
}

#[test]
fn a_managed_policy_needs_its_exact_arn() {
    let data = Data::built_in();
    let policies = data.managed_policies().unwrap();
    let text = policies.document("arn:aws:iam::aws:policy/AdministratorAccess").unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(text).unwrap()["Statement"][0]["Action"], "*");
    assert!(policies.document("arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole").is_some());
    for arn in [
        "arn:aws:iam::aws:policy/AWSLambdaBasicExecutionRole",
        "arn:aws:iam::aws:policy/administratoraccess",
        "arn:aws:iam::aws:policy/Administrator",
        "arn:aws:iam::111122223333:policy/AdministratorAccess",
        "arn:aws-cn:iam::aws:policy/AdministratorAccess",
    ] {
        assert_eq!(policies.document(arn), None, "{arn}");
    }
}

#[test]
fn the_notice_gives_the_dates_of_the_data() {
    let data = Data::built_in();
    for date in [data.actions().unwrap().date(), data.managed_policies().unwrap().date()] {
        assert!(NOTICE.contains(&format!("as of {date})")), "{date}");
    }
}

#[test]
fn data_loads_after_it_was_found_missing_and_survives_a_bad_load() {
    let mut data = Data::default();
    assert!(data.actions().is_none() && data.managed_policies().is_none());
    data.load_actions("actions 2026-01-02\ns3:GetObject R\n".into()).unwrap();
    for bad in ["", "<!doctype html>\n<p>Not found\n", "managed-policies 2026-01-02\nA {}\n", "actions 1\ns3:Cut R"] {
        assert!(data.load_actions(bad.into()).is_err(), "{bad}");
    }
    assert_eq!(data.actions().unwrap().date(), "2026-01-02");
    assert_eq!(data.actions().unwrap().get("s3:GetObject").unwrap().arn_formats(), None);
}
