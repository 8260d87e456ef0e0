//! What `aws iam get-account-authorization-details` prints.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{document, shuffled, syntax};
use crate::account::{AWS_POLICIES, Account, Identity, Kind, Managed, Statement};

const CREATED: &str = "2024-05-01T09:30:00+00:00";

pub fn write(account: &Account, rng: &mut Rng) -> String {
    let borrowed = AWS_POLICIES.iter().map(|policy| Managed::Aws(policy.0.into())).filter(|each| account.uses(each));
    let policies = shuffled(rng, account.policies.iter().map(|policy| Managed::Customer(policy.id)).chain(borrowed));
    let mut dump = json!({"Policies": Value::from_iter(policies.iter().map(|each| policy(account, each, rng)))});
    for kind in [Kind::Role, Kind::User, Kind::Group] {
        dump[format!("{}DetailList", kind.title())] =
            shuffled(rng, account.of_kind(kind)).into_iter().map(|each| identity(account, each, rng)).collect();
    }
    syntax::json_or_yaml(&dump, rng)
}

fn identity(account: &Account, identity: &Identity, rng: &mut Rng) -> Value {
    let title = identity.kind.title();
    let inline = shuffled(rng, &identity.inline).into_iter().map(
        |policy| json!({"PolicyName": policy.name, "PolicyDocument": document::permissions(&policy.statements, rng)}),
    );
    let attached = identity.attached.iter().map(|attachment| account.arn(&attachment.policy));
    let attached = attached.map(|arn| json!({"PolicyName": arn.rsplit('/').next(), "PolicyArn": arn}));
    let mut details = json!({
        "Path": "/",
        format!("{title}Name"): identity.name,
        format!("{title}Id"): format!("AIDAEXAMPLE{}", identity.id),
        "Arn": identity.arn(),
        "CreateDate": CREATED,
        format!("{title}PolicyList"): Value::from_iter(inline),
        "AttachedManagedPolicies": Value::from_iter(attached),
        "Tags": [{"Key": "team", "Value": "web"}],
    });
    match identity.kind {
        Kind::Role => details["AssumeRolePolicyDocument"] = document::trust(&identity.trusted, rng),
        Kind::User => details["GroupList"] = identity.groups.iter().map(|id| &*account.identity(*id).name).collect(),
        Kind::Group => {}
    }
    if let Some(boundary) = &identity.boundary {
        details["PermissionsBoundary"] =
            json!({"PermissionsBoundaryType": "Policy", "PermissionsBoundaryArn": account.arn(boundary)});
    }
    details
}

fn policy(account: &Account, managed: &Managed, rng: &mut Rng) -> Value {
    let mut version = |id: &str, statements: &[Statement]| {
        let document = document::permissions(statements, rng);
        json!({"VersionId": id, "IsDefaultVersion": id == "v2", "CreateDate": CREATED, "Document": document})
    };
    let superseded = account.statements(&Managed::Aws(AWS_POLICIES[0].0.into()));
    let versions = [version("v1", &superseded), version("v2", &account.statements(managed))];
    let arn = account.arn(managed);
    json!({
        "PolicyName": arn.rsplit('/').next(),
        "Arn": arn,
        "Path": "/",
        "DefaultVersionId": "v2",
        "CreateDate": CREATED,
        "PolicyVersionList": shuffled(rng, versions),
    })
}
