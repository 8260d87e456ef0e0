//! Grants without a document.

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use serde_json::{Value, json};

use crate::{as_json, block, changed_values, edit, findings, pair, plan, planned, warnings};

const OTHER: &str = "999999999999";
const OTHER_ROLE: &str = "arn:aws:iam::999999999999:role/x";
const ALL_USERS: &str = "http://acs.amazonaws.com/groups/global/AllUsers";

fn template(type_name: &str, properties: &Value) -> String {
    json!({"Resources": {"X": {"Type": type_name, "Properties": properties}}}).to_string()
}

fn cluster_policy(name: &str, scope: Value) -> Value {
    let arn = format!("arn:aws:eks::aws:cluster-access-policy/AmazonEKS{name}Policy");
    json!({"cluster_name": "c", "principal_arn": OTHER_ROLE, "policy_arn": arn, "access_scope": [scope]})
}

fn data_access(permission: &str) -> Value {
    let rule = json!({"ResourceType": "index", "Resource": ["index/c/*"], "Permission": [permission]});
    json!({"name": "n", "type": "data", "policy": json!([{"Rules": [rule], "Principal": [OTHER_ROLE]}]).to_string()})
}

#[test]
fn each_grant_gives_access_with_an_example_and_its_removal_takes_it() {
    let (public, outside, none) = (&["public-access"][..], &["outside-account"][..], &[][..]);
    let invoke = |who| json!({"function_name": "f", "action": "lambda:InvokeFunction", "principal": who});
    let layer = json!({"layer_name": "l", "version_number": 1, "action": "lambda:GetLayerVersion", "principal": "*"});
    let in_organisation = json!([{"type": "StringEquals", "key": "aws:PrincipalOrgID", "value": "o-1"}]);
    for (type_name, attributes, rules) in [
        ("aws_lambda_permission", invoke("*"), public),
        ("aws_lambda_permission", invoke(OTHER), outside),
        ("aws_lambda_permission", invoke("s3.amazonaws.com"), none),
        ("awscc_lambda_permission", invoke("*"), public),
        ("aws_lambda_layer_version_permission", layer, public),
        ("aws_lambda_function_url", json!({"function_name": "f", "authorization_type": "NONE"}), public),
        ("aws_cloudwatch_event_permission", json!({"principal": "*"}), public),
        ("aws_cloudwatch_event_permission", json!({"principal": "*", "condition": in_organisation}), none),
        ("aws_kms_grant", json!({"key_id": "k", "grantee_principal": OTHER_ROLE, "operations": ["Decrypt"]}), outside),
        ("aws_s3_bucket", json!({"bucket": "b", "acl": "authenticated-read"}), public),
        ("aws_s3_object", json!({"bucket": "b", "key": "k", "acl": "public-read"}), public),
        ("aws_ami_launch_permission", json!({"image_id": "i", "group": "all"}), public),
        ("aws_ami_launch_permission", json!({"organization_arn": "arn:aws:organizations::1:organization/o-1"}), none),
        ("aws_snapshot_create_volume_permission", json!({"snapshot_id": "s", "account_id": OTHER}), outside),
        ("aws_db_snapshot", json!({"shared_accounts": ["all"]}), public),
        ("aws_ram_principal_association", json!({"resource_share_arn": "s", "principal": OTHER}), outside),
        ("aws_ram_resource_association", json!({"resource_share_arn": "s", "resource_arn": "arn:aws:ec2:::s"}), none),
        ("aws_identitystore_group_membership", json!({"group_id": "g", "member_id": "u"}), none),
        ("aws_eks_access_entry", json!({"cluster_name": "c", "principal_arn": OTHER_ROLE}), outside),
        ("aws_eks_access_policy_association", cluster_policy("View", json!({"type": "cluster"})), outside),
        ("aws_opensearchserverless_access_policy", data_access("aoss:*"), outside),
    ] {
        let created = planned(type_name, Value::Null, attributes.clone(), json!({}));
        assert_eq!((created.verdict, &findings(&created)[..]), (Widened, rules), "{type_name} {attributes}");
        assert!(!created.subjects[0].parts[0].examples.is_empty() && warnings(&created).is_empty(), "{type_name}");
        assert_eq!(planned(type_name, attributes, Value::Null, json!({})).verdict, Narrowed, "{type_name}");
    }
}

#[test]
fn a_template_grants_as_terraform_does() {
    let scope = json!({"Type": "cluster"});
    let admin = json!([{"PolicyArn": "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy", "AccessScope": scope}]);
    let statement = json!({"Effect": "Allow", "Principal": "*", "Action": "events:PutEvents", "Resource": "*"});
    for (type_name, before, more) in [
        (
            "AWS::Lambda::Permission",
            json!({"Action": "lambda:InvokeFunction", "Principal": OTHER}),
            json!({"Principal": "*"}),
        ),
        ("AWS::Lambda::Url", json!({"TargetFunctionArn": "f", "AuthType": "AWS_IAM"}), json!({"AuthType": "NONE"})),
        ("AWS::S3::Bucket", json!({"AccessControl": "PublicRead"}), json!({"AccessControl": "PublicReadWrite"})),
        ("AWS::Events::EventBusPolicy", json!({"Principal": OTHER}), json!({"Statement": statement})),
        (
            "AWS::RAM::ResourceShare",
            json!({"Name": "n", "Principals": ["111111111111"]}),
            json!({"Principals": ["111111111111", OTHER]}),
        ),
        (
            "AWS::EKS::AccessEntry",
            json!({"ClusterName": "c", "PrincipalArn": OTHER_ROLE}),
            json!({"AccessPolicies": admin}),
        ),
    ] {
        let mut after = before.clone();
        after.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let (before, after) = (template(type_name, &before), template(type_name, &after));
        assert_eq!([pair(&before, &after).verdict, pair(&after, &before).verdict], [Widened, Narrowed], "{type_name}");
    }
}

#[test]
fn an_edit_to_a_grant_is_judged_by_what_it_comes_to() {
    let invoke = json!({"function_name": "f", "action": "lambda:InvokeFunction", "principal": "s3.amazonaws.com", "source_arn": "arn:aws:s3:::b"});
    let context = json!([{"encryption_context_subset": {"app": "a"}}]);
    let key =
        json!({"key_id": "k", "grantee_principal": OTHER_ROLE, "operations": ["Decrypt"], "constraints": context});
    let namespace = json!({"type": "namespace", "namespaces": ["dev"]});
    let owned = |more: Value| {
        let own = json!({"grantee": [{"type": "CanonicalUser", "id": "me", "uri": ""}], "permission": "FULL_CONTROL"});
        let grants: Vec<_> = [own, more].into_iter().filter(|grant| !grant.is_null()).collect();
        json!({"bucket": "b", "access_control_policy": [{"owner": [{"id": "me"}], "grant": grants}]})
    };
    let everyone = json!({"grantee": [{"type": "Group", "uri": ALL_USERS}], "permission": "READ"});
    let entry = json!({"cluster_name": "c", "principal_arn": OTHER_ROLE, "kubernetes_groups": ["a"]});
    for (type_name, before, more, verdict) in [
        ("aws_lambda_permission", &invoke, json!({"source_arn": null}), Widened),
        ("aws_lambda_permission", &invoke, json!({"source_account": OTHER}), Narrowed),
        ("aws_lambda_permission", &invoke, json!({"statement_id": "other", "id": "other"}), Equivalent),
        ("aws_lambda_permission", &invoke, json!({"qualifier": "live"}), Mixed),
        ("aws_lambda_permission", &invoke, json!({"function_name": "g"}), Mixed),
        ("aws_lambda_permission", &invoke, json!({"not_invented_yet": "x"}), Unknown),
        ("aws_kms_grant", &key, json!({"constraints": []}), Widened),
        ("aws_kms_grant", &key, json!({"constraints": [{"encryption_context_equals": {"app": "a"}}]}), Narrowed),
        ("aws_kms_grant", &key, json!({"retiring_principal": OTHER_ROLE}), Widened),
        ("aws_s3_bucket_acl", &owned(Value::Null), owned(everyone.clone()), Widened),
        ("aws_s3_bucket_acl", &owned(everyone), json!({"acl": "public-read"}), Equivalent),
        ("aws_s3_bucket_acl", &owned(Value::Null), json!({"acl": "private"}), Equivalent),
        ("aws_s3_bucket_acl", &owned(Value::Null), json!({"acl": "not-invented-yet"}), Unknown),
        ("aws_eks_access_entry", &entry, json!({"kubernetes_groups": ["a", "b"]}), Widened),
        (
            "aws_eks_access_policy_association",
            &cluster_policy("View", namespace.clone()),
            cluster_policy("Admin", namespace.clone()),
            Widened,
        ),
        (
            "aws_eks_access_policy_association",
            &cluster_policy("Edit", json!({"type": "cluster"})),
            cluster_policy("Edit", namespace.clone()),
            Narrowed,
        ),
        ("aws_opensearchserverless_access_policy", &data_access("aoss:*"), data_access("aoss:ReadDocument"), Narrowed),
    ] {
        let mut after = before.clone();
        after.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        assert_eq!(planned(type_name, before.clone(), after, json!({})).verdict, verdict, "{type_name} {more}");
    }
}

#[test]
fn a_new_permission_is_more_access_though_its_source_is_not_known_yet() {
    let permission = json!({"action": "lambda:InvokeFunction", "principal": "s3.amazonaws.com"});
    let late = json!({"function_name": true, "source_arn": true, "statement_id": true});
    assert_eq!(planned("aws_lambda_permission", Value::Null, permission, late).verdict, Widened);
    let late_acl =
        planned("aws_s3_bucket_acl", Value::Null, json!({"bucket": "b"}), json!({"access_control_policy": true}));
    assert_eq!(late_acl.verdict, Unknown);
}

#[test]
fn a_grant_that_moves_to_another_resource_is_no_change() {
    let permission = |label| {
        block("aws_lambda_permission", label, "function_name = \"f\"\naction = \"lambda:*\"\nprincipal = \"*\"")
    };
    assert_eq!(pair(&permission("old"), &permission("new")).verdict, Equivalent);
    let bucket = |more| block("aws_s3_bucket", "b", &format!("bucket = \"b\"\n{more}"));
    let apart = bucket("") + &block("aws_s3_bucket_acl", "b", "bucket = aws_s3_bucket.b.id\nacl = \"public-read\"");
    assert_eq!(pair(&bucket("acl = \"public-read\""), &apart).verdict, Equivalent);
    let removed = pair(&apart, &bucket(""));
    assert_eq!((removed.verdict, warnings(&removed)), (Equivalent, vec!["stays-in-aws"]));
}

#[test]
fn an_unknown_acl_equals_only_itself() {
    let source = format!("variable \"acl\" {{}}\n{}", block("aws_s3_bucket_acl", "b", "bucket = \"b\"\nacl = var.acl"));
    assert_eq!(pair(&source, &format!("{source}\n")).verdict, Equivalent);
    assert_eq!(edit(&source, "= var.acl", "= \"private\""), Unknown);
}

#[test]
fn plan_text_proves_nothing_by_what_it_hides() {
    let text = |lines: &str| {
        plan(&format!(
            "  # aws_lambda_permission.p must be replaced\n-/+ resource \"aws_lambda_permission\" \"p\" {{\n{lines}\n        \
             # (3 unchanged attributes hidden)\n    }}\n"
        ))
    };
    let opened = text("      ~ principal = \"s3.amazonaws.com\" -> \"*\" # forces replacement");
    assert_eq!((opened.verdict, changed_values(&opened)), (Unknown, vec!["*"]));
    assert_eq!(text("      ~ statement_id = \"a\" -> \"b\" # forces replacement").verdict, Equivalent);
}

#[test]
fn a_sensitive_attribute_masks_its_grant() {
    let after = json!({"function_name": "f", "action": "lambda:*", "principal": "*", "event_source_token": "abc"});
    let change =
        json!({"actions": ["create"], "before": null, "after": after, "after_sensitive": {"event_source_token": true}});
    let report =
        plan(&json!({"resource_changes": [{"address": "aws_lambda_permission.p", "change": change}]}).to_string());
    assert!(report.verdict == Widened && !as_json(&report).contains("abc"));
}

#[test]
fn what_plan_text_hides_never_takes_a_visible_edit_with_it() {
    for (type_name, line) in [
        ("aws_cloudwatch_event_permission", r#"~ principal = "111111111111" -> "*""#),
        (
            "aws_kms_grant",
            r#"~ grantee_principal = "arn:aws:iam::111111111111:root" -> "arn:aws:iam::999999999999:root""#,
        ),
        ("aws_eks_access_policy_association", r#"~ policy_arn = "arn:a" -> "arn:b""#),
        ("aws_lambda_permission", r#"- qualifier = "live" -> null"#),
        ("aws_ssoadmin_account_assignment", r#"~ target_id = "111111111111" -> "999999999999""#),
        ("aws_ssoadmin_account_assignment", r#"~ principal_id = "a" -> "b""#),
    ] {
        let text = format!(
            "  # {type_name}.x must be replaced\n-/+ resource \"{type_name}\" \"x\" {{\n      {line}\n        \
             # (3 unchanged attributes hidden)\n    }}\n"
        );
        assert!(matches!(plan(&text).verdict, Unknown | Mixed), "{text}");
    }
}

#[test]
fn a_canned_acl_hides_no_grant_and_its_old_copy_is_none() {
    let acl = |canned: &str, is_public: bool| {
        let everyone = json!({"grantee": [{"type": "Group", "uri": ALL_USERS}], "permission": "READ"});
        json!({"bucket": "b", "acl": canned, "access_control_policy": [{"grant": Vec::from_iter(is_public.then_some(everyone))}]})
    };
    let verdict = |before, after| planned("aws_s3_bucket_acl", before, after, json!({})).verdict;
    assert_eq!(verdict(acl("private", false), acl("private", true)), Widened);
    assert_eq!(verdict(acl("public-read", true), acl("private", true)), Narrowed);
}

#[test]
fn a_resource_that_is_no_arn_still_counts_when_part_of_it_is_unknown() {
    let allowing = |actions| {
        let statement = format!(r#"{{ Effect = "Allow", Action = {actions}, Resource = "index/${{var.name}}/*" }}"#);
        crate::block("aws_iam_policy", "p", &format!("policy = jsonencode({{ Statement = [{statement}] }})"))
    };
    let report = crate::pair(&allowing(r#""aoss:ReadDocument""#), &allowing(r#""aoss:*""#));
    assert_eq!(report.verdict, Widened);
}
