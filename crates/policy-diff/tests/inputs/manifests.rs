//! Crossplane's and ACK's manifests, against what AWS has and against each other.

use policy_diff::Verdict::{Equivalent, Mixed, Unknown, Widened};
use serde_json::{Value, json};

use crate::{allow, as_json, edit, findings, pair, verdicts};

const BOUNDARY: &str = "arn:aws:iam::111122223333:policy/cap";

fn trust() -> Value {
    let statement =
        json!({"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"});
    json!({"Version": "2012-10-17", "Statement": [statement]})
}

fn manifest(group: &str, kind: &str, name: &str, fields: Value) -> String {
    let spec = if group.ends_with("k8s.aws") { fields } else { json!({"forProvider": fields}) };
    format!("apiVersion: {group}/v1beta1\nkind: {kind}\nmetadata:\n  name: {name}\nspec: {spec}\n")
}

fn roles(more: &Value) -> [String; 4] {
    let spellings = [
        ("iam.aws.upbound.io", "Role", "assumeRolePolicy"),
        ("iam.aws.m.upbound.io", "Role", "assumeRolePolicy"),
        ("identity.aws.crossplane.io", "IAMRole", "assumeRolePolicyDocument"),
        ("iam.services.k8s.aws", "Role", "assumeRolePolicyDocument"),
    ];
    spellings.map(|(group, kind, key)| {
        let mut fields = more.clone();
        fields[key] = json!(trust().to_string());
        manifest(group, kind, "app", fields)
    })
}

fn live(mut more: Value) -> String {
    more["RoleName"] = json!("app");
    more["Arn"] = json!("arn:aws:iam::111122223333:role/app");
    more["AssumeRolePolicyDocument"] = trust();
    json!({"Role": more}).to_string()
}

#[test]
fn a_role_pairs_with_what_aws_has() {
    for role in roles(&json!({})) {
        for other in [live(json!({})), trust().to_string()] {
            assert_eq!(pair(&role, &other).verdict, Equivalent, "{role}");
            assert_eq!(pair(&role, &other.replace("ec2.", "ecs.")).verdict, Mixed, "{role}");
        }
    }
}

#[test]
fn what_a_side_does_not_show_is_not_removed() {
    let capped = live(json!({"PermissionsBoundary": {"PermissionsBoundaryArn": BOUNDARY}}));
    let pieces = [
        format!("\"AssumeRolePolicyDocument\": {},", trust()),
        json!({"Role": {"RoleName": "app", "AssumeRolePolicyDocument": trust()}}).to_string(),
        format!("spec:\n  forProvider:\n    assumeRolePolicy: '{}'", trust()),
        format!("assumeRolePolicyDocument: '{}'", trust()),
    ];
    for (plain, bounded) in roles(&json!({})).iter().zip(roles(&json!({"permissionsBoundary": BOUNDARY}))) {
        for (before, after) in pieces.iter().map(|piece| (&bounded, piece)).chain([(&capped, plain)]) {
            let report = pair(before, after);
            assert_eq!((report.verdict, findings(&report)), (Equivalent, vec![]), "{before}\n{after}");
            assert!(as_json(&report).contains("the permissions boundary of"), "{after}");
        }
        assert_eq!(pair(&bounded, &capped).verdict, Equivalent);
        assert_eq!(pair(&bounded, &live(json!({}))).verdict, Widened);
        assert_eq!(pair(&bounded, plain).verdict, Widened);
    }
}

#[test]
fn what_the_cluster_adds_is_no_change() {
    let [written, ..] = roles(&json!({}));
    let [filled, ..] = roles(&json!({"path": "/", "inlinePolicy": [{"name": "seen", "policy": allow("s3:A")}]}));
    let status = format!("status:\n  atProvider:\n    arn: x\n    assumeRolePolicy: '{}'\n", trust());
    let stored = filled.replace("  name: app", "  name: app\n  uid: u\n  generation: 3") + &status;
    assert_eq!(pair(&stored, &written).verdict, Equivalent);
    assert_eq!(pair(&stored, &written.replace("ec2.", "ecs.")).verdict, Mixed);
    assert_eq!(pair(&stored, &live(json!({}))).verdict, Equivalent);
}

#[test]
fn documents_refer_to_each_other_by_name() {
    const GROUP: &str = "iam.aws.upbound.io";
    let policy = |name, action| manifest(GROUP, "Policy", name, json!({"policy": allow(action)}));
    let attached = |fields| {
        let link = manifest(GROUP, "RolePolicyAttachment", "link", fields);
        [roles(&json!({}))[0].clone(), policy("small", "s3:GetObject"), policy("large", "s3:*"), link].join("---\n")
    };
    let all = attached(json!({"roleRef": {"name": "app"}, "policyArnRef": {"name": "small"}}));
    assert_eq!(edit(&all, "\"name\":\"small\"", "\"name\":\"large\""), Widened);
    assert_eq!(edit(&all, "name: link", "name: other"), Equivalent);
    assert_eq!(verdicts(&pair(&all, &live(json!({})))), [("app", Equivalent)]);
    let version = format!(r#"{{"PolicyVersion": {{"VersionId": "v1", "Document": {}}}}}"#, allow("s3:*"));
    assert_eq!(pair(&all, &version).verdict, Equivalent);
    let selected = attached(json!({"role": "app", "policyArnSelector": {"matchLabels": {"a": "b"}}}));
    assert_eq!(edit(&selected, "name: large", "name: large\n  labels: {a: b}"), Unknown);
    let account = "---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a, annotations: {role: one}}\n";
    assert_eq!(edit(&(all + account), "role: one", "role: two"), Unknown);
}

#[test]
fn a_resource_policy_in_each_spelling() {
    let statement = json!({"Effect": "Allow", "Principal": {"AWS": "444455556666"}, "Action": "s3:GetObject",
        "Resource": "arn:aws:s3:::b/*", "Condition": {"Bool": {"aws:SecureTransport": "true"}}});
    let policy = json!({"Version": "2012-10-17", "Statement": [statement]}).to_string();
    let typed = json!({"effect": "Allow", "principal": {"awsPrincipals": [{"awsAccountId": "444455556666"}]},
        "action": ["s3:GetObject"], "resource": ["arn:aws:s3:::b/*"],
        "condition": [{"operatorKey": "Bool", "conditions": [{"key": "aws:SecureTransport", "booleanValue": true}]}]});
    let typed = json!({"version": "2012-10-17", "statements": [typed]});
    let manifests = [
        manifest("s3.aws.upbound.io", "BucketPolicy", "p", json!({"bucketRef": {"name": "b"}, "policy": policy})),
        manifest("s3.aws.crossplane.io", "BucketPolicy", "p", json!({"bucketName": "b", "rawPolicy": policy})),
        manifest("s3.aws.crossplane.io", "BucketPolicy", "p", json!({"bucketName": "b", "policy": typed})),
        manifest("s3.services.k8s.aws", "Bucket", "p", json!({"name": "b", "policy": policy})),
        manifest("sqs.services.k8s.aws", "Queue", "p", json!({"queueName": "q", "policy": policy})),
    ];
    let reply = json!({"Policy": policy}).to_string();
    for own in &manifests {
        assert_eq!([pair(own, &reply).verdict, pair(&policy, own).verdict], [Equivalent; 2], "{own}");
        assert_eq!(pair(own, &reply.replace("GetObject", "*")).verdict, Widened, "{own}");
        assert_eq!(edit(own, "GetObject", "*"), Widened, "{own}");
    }
    assert_eq!(edit(&manifests[1], "\"bucketName\":\"b\"", "\"bucketName\":\"c\""), Mixed);
    assert_eq!(edit(&manifests[3], "\"name\":", "\"grantRead\":\"uri=all\",\"name\":"), Unknown);
}

#[test]
fn what_says_where_a_role_is_counts() {
    let [role, .., ack] = roles(&json!({}));
    assert_eq!(edit(&role, "name: app", "name: other"), Mixed);
    assert_eq!(edit(&role, "{\"forProvider", "{\"providerConfigRef\":{\"name\":\"prod\"},\"forProvider"), Unknown);
    assert_eq!(edit(&role, "{\"forProvider", "{\"managementPolicies\":[\"Observe\"],\"forProvider"), Unknown);
    assert_eq!(edit(&ack, "spec: {", &format!("spec: {{\"inlinePolicies\":{{\"a\":{:?}}},", allow("s3:A"))), Widened);
    assert_eq!(edit(&ack, "spec: {", "spec: {\"policyRefs\":[{\"from\":{\"name\":\"p\"}}],"), Unknown);
}
