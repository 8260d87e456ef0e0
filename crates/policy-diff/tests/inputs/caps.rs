//! Caps, and the defaults that come back when a policy goes.

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use policy_diff::{Proof, Report};
use serde_json::{Value, json};

use crate::{allow, as_json, block, changed_values, findings, pair, pair_with_data, plan, planned};

const ROOT: &str = "arn:aws:iam::111122223333:root";
const READ_ONLY: &str = "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess";

fn policy(principal: Value, action: &str, resource: &str) -> String {
    let statement = json!({"Effect": "Allow", "Principal": principal, "Action": action, "Resource": resource});
    json!({"Version": "2012-10-17", "Statement": [statement]}).to_string()
}

fn destroyed(type_name: &str, attributes: Value) -> Report {
    planned(type_name, attributes, Value::Null, json!({}))
}

#[test]
fn a_session_or_endpoint_policy_that_goes_is_more_access_and_no_finding() {
    for (type_name, attribute) in [
        ("aws_transfer_access", "policy"),
        ("awscc_transfer_user", "policy"),
        ("aws_rolesanywhere_profile", "session_policy"),
        ("awscc_eks_pod_identity_association", "policy"),
        ("awscc_ec2_vpc_endpoint", "policy_document"),
    ] {
        let (with, without) = (json!({attribute: allow("s3:*")}), json!({attribute: null}));
        let removed = planned(type_name, with.clone(), without.clone(), json!({}));
        assert_eq!((removed.verdict, findings(&removed)), (Widened, vec![]), "{type_name}");
        assert_eq!(planned(type_name, without, with, json!({})).verdict, Narrowed, "{type_name}");
    }
}

#[test]
fn managed_session_policies_pool_with_the_inline_one() {
    let (inline, managed) = (
        format!("session_policy = jsonencode({})", allow("sqs:*")),
        format!("managed_policy_arns = [\"{READ_ONLY}\"]"),
    );
    let profile = |body: &str| block("aws_rolesanywhere_profile", "p", body);
    let both = profile(&format!("{inline}\n{managed}"));
    assert_eq!(pair_with_data(&profile(&inline), &both).verdict, Widened);
    assert_eq!(pair_with_data(&both, &profile(&managed)).verdict, Narrowed);
    assert_eq!(pair_with_data(&profile(&managed), &profile("")).verdict, Widened);
}

#[test]
fn a_removed_policy_is_compared_with_the_default_of_its_service() {
    let (app, topic) = (json!({"AWS": "arn:aws:iam::111122223333:role/app"}), "arn:aws:sns:us-east-1:111122223333:t");
    let two_accounts = json!({"AWS": [ROOT, "arn:aws:iam::999999999999:root"]});
    let clients = "elasticfilesystem:ClientMount";
    for (type_name, target, policy, verdict) in [
        ("aws_kms_key_policy", json!({"key_id": "k"}), policy(json!({"AWS": ROOT}), "kms:*", "*"), Equivalent),
        ("aws_kms_key_policy", json!({"key_id": "k"}), policy(app.clone(), "kms:Decrypt", "*"), Mixed),
        ("aws_kms_key_policy", json!({"key_id": "k"}), policy(two_accounts.clone(), "kms:*", "*"), Unknown),
        (
            "aws_kms_key_policy",
            json!({"key_id": "arn:aws:kms:us-east-1:111122223333:key/k"}),
            policy(two_accounts, "kms:*", "*"),
            Narrowed,
        ),
        (
            "aws_sns_topic_policy",
            json!({"arn": topic}),
            policy(json!({"Service": "s3.amazonaws.com"}), "sns:Publish", topic),
            Mixed,
        ),
        ("aws_sns_topic_policy", json!({"arn": topic}), policy(json!("*"), "sns:*", topic), Narrowed),
        (
            "aws_efs_file_system_policy",
            json!({"file_system_id": "f"}),
            policy(app, clients, "arn:aws:efs:::f"),
            Widened,
        ),
        (
            "aws_api_gateway_rest_api_policy",
            json!({"rest_api_id": "a"}),
            policy(json!({"AWS": ROOT}), "execute-api:Invoke", "*"),
            Widened,
        ),
        ("aws_sqs_queue_policy", json!({"queue_url": "q"}), policy(json!("*"), "sqs:*", "*"), Narrowed),
    ] {
        let mut attributes = target;
        attributes["policy"] = policy.into();
        assert_eq!(destroyed(type_name, attributes.clone()).verdict, verdict, "{attributes}");
    }
}

#[test]
fn no_default_comes_back_on_what_is_removed_too() {
    let topic = block("aws_sns_topic", "t", "name = \"t\"");
    let body =
        format!("arn = aws_sns_topic.t.arn\npolicy = jsonencode({})", policy(json!({"AWS": ROOT}), "sns:Publish", "*"));
    assert_eq!(pair(&(topic + &block("aws_sns_topic_policy", "p", &body)), "locals {}").verdict, Narrowed);
}

#[test]
fn what_may_have_been_a_cap_on_an_unlisted_type_leaves_an_unknown_behind() {
    let (with, without) = (json!({"policy": allow("s3:*")}), json!({"policy": null}));
    assert_eq!(planned("aws_newthing_gateway", with, without, json!({})).verdict, Unknown);
}

#[test]
fn detaching_an_organisation_s_policy_is_more_access_and_attaching_one_no_grant() {
    let scp = |effect: &str| {
        block(
            "aws_organizations_policy",
            "p",
            &format!("content = jsonencode({})", allow("*").replace("Allow", effect).replace("\"*\",", "\"s3:*\",")),
        )
    };
    let attachment = block(
        "aws_organizations_policy_attachment",
        "a",
        "policy_id = aws_organizations_policy.p.id\ntarget_id = \"ou\"",
    );
    for (effect, rules) in [("Deny", vec!["deny-removed"]), ("Allow", vec![])] {
        let report = pair(&(scp(effect) + &attachment), &scp(effect));
        assert_eq!((report.verdict, findings(&report), changed_values(&report).len()), (Widened, rules, 1), "{effect}");
    }
    let everything = block("aws_organizations_policy", "p", &format!("content = jsonencode({})", allow("*")));
    assert_eq!(findings(&pair("locals {}", &(everything.clone() + &attachment))), [""; 0]);
    let detached = pair(&(everything.clone() + &attachment), &everything);
    let part = &detached.subjects[0].parts[0];
    assert_eq!((part.more_access, part.less_access), (Proof::RuledOut, Proof::Possible));
}

#[test]
fn each_setting_of_block_public_access_counts_alone() {
    let flags = ["block_public_acls", "block_public_policy", "ignore_public_acls", "restrict_public_buckets"];
    let all_on = Value::from_iter(flags.map(|flag| (flag, json!(true))).into_iter().chain([("bucket", json!("b"))]));
    for type_name in ["aws_s3_bucket_public_access_block", "aws_s3_account_public_access_block"] {
        let mut on = all_on.clone();
        on.as_object_mut().unwrap().retain(|name, _| name != "bucket" || type_name.contains("bucket"));
        let verdict =
            |before: &Value, after: &Value| planned(type_name, before.clone(), after.clone(), json!({})).verdict;
        for flag in flags {
            let mut off = on.clone();
            off[flag] = false.into();
            assert_eq!(
                [verdict(&on, &off), verdict(&off, &on), verdict(&Value::Null, &off)],
                [Widened, Narrowed, Mixed]
            );
        }
        assert_eq!([verdict(&Value::Null, &on), verdict(&on, &Value::Null)], [Narrowed, Widened]);
    }
}

#[test]
fn block_public_access_comes_and_goes_with_its_bucket() {
    let template = |flag: Option<bool>| {
        let flags = json!({"BlockPublicAcls": true, "IgnorePublicAcls": true, "BlockPublicPolicy": flag, "RestrictPublicBuckets": true});
        let bucket = json!({"Type": "AWS::S3::Bucket", "Properties": {"PublicAccessBlockConfiguration": flags}});
        let resources = [("Q", json!({"Type": "AWS::SQS::Queue"}))].into_iter().chain(flag.map(|_| ("B", bucket)));
        json!({"Resources": Value::from_iter(resources)}).to_string()
    };
    let (none, closed, open) = (template(None), template(Some(true)), template(Some(false)));
    assert_eq!(
        [pair(&none, &closed), pair(&closed, &none), pair(&none, &open)].map(|report| report.verdict),
        [Equivalent, Equivalent, Widened]
    );
}

#[test]
fn a_cap_in_a_reply_is_a_cap() {
    let user = |policy: Value| json!({"ServerId": "s-1", "User": {"UserName": "u", "Role": "r", "Policy": policy}});
    let endpoints = |policy: Value| json!({"VpcEndpoints": [{"VpcEndpointId": "vpce-1", "PolicyDocument": policy}]});
    for reply in [user, endpoints] {
        let report = pair(&reply(allow("s3:*").into()).to_string(), &reply(Value::Null).to_string());
        assert_eq!((report.verdict, findings(&report)), (Widened, vec![]));
    }
}

#[test]
fn a_template_s_key_and_file_system_have_their_defaults() {
    let template = |type_name: &str, properties: Value| {
        json!({"Resources": {"X": {"Type": type_name, "Properties": properties}}}).to_string()
    };
    let statement = |principal, action| json!({"Statement": [{"Effect": "Allow", "Principal": {"AWS": principal}, "Action": action, "Resource": "*"}]});
    let own = statement(json!({"Fn::Sub": "arn:${AWS::Partition}:iam::${AWS::AccountId}:root"}), "kms:*");
    let (key, files) = ("AWS::KMS::Key", "AWS::EFS::FileSystem");
    assert_eq!(pair(&template(key, json!({"KeyPolicy": own})), &template(key, json!({}))).verdict, Equivalent);
    let first = json!({"FileSystemPolicy": statement(json!(ROOT), "elasticfilesystem:ClientMount")});
    assert_eq!(pair(&template(files, json!({})), &template(files, first)).verdict, Narrowed);
}

#[test]
fn an_organisation_s_policy_is_of_one_type() {
    let source = |kind: &str| {
        block(
            "aws_organizations_policy",
            "p",
            &format!(
                "type = \"{kind}\"\ncontent = jsonencode({})",
                if kind == "TAG_POLICY" { "{tags = {}}".into() } else { allow("*") }
            ),
        )
    };
    assert_eq!(pair(&source("SERVICE_CONTROL_POLICY"), &source("RESOURCE_CONTROL_POLICY")).verdict, Unknown);
    let attachment = block(
        "aws_organizations_policy_attachment",
        "a",
        "policy_id = aws_organizations_policy.p.id\ntarget_id = \"ou\"",
    );
    assert_eq!(pair(&source("TAG_POLICY"), &(source("TAG_POLICY") + &attachment)).verdict, Equivalent);
}

#[test]
fn a_default_gives_no_part_of_a_sensitive_target_away() {
    let before =
        json!({"arn": "arn:aws:sns:us-east-1:SECRET:t", "policy": policy(json!({"AWS": ROOT}), "sns:Publish", "*")});
    let change = json!({"actions": ["delete"], "before": before, "after": null, "before_sensitive": {"arn": true}});
    let report =
        plan(&json!({"resource_changes": [{"address": "aws_sns_topic_policy.p", "change": change}]}).to_string());
    assert!(report.subjects.len() == 1 && !as_json(&report).contains("SECRET"));
}
