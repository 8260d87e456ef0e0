//! S3's access control lists, and Block Public Access.

use policy_diff_source::names::folded;
use policy_diff_source::{Guard, Node, Shape, Span, Unknown};

use super::{Given, granted_by};
use crate::made::MadeStatement;

/// The actions of READ, WRITE, READ_ACP and WRITE_ACP.
type Permissions = [&'static str; 4];

const ON_BUCKET: Permissions =
    ["ListBucket ListBucketVersions ListBucketMultipartUploads", "PutObject", "GetBucketAcl", "PutBucketAcl"];
const ON_OBJECT: Permissions = ["GetObject GetObjectVersion", "", "GetObjectAcl", "PutObjectAcl"];

/// Each setting, the actions that it bears on, and a made-up name for the requests that it stops.
const BLOCKS: [(&str, &str, &str); 4] = [
    ("BlockPublicAcls", "PutBucketAcl PutObjectAcl PutObject", "SetsPublicAcl"),
    ("IgnorePublicAcls", "*", "AllowedByPublicAcl"),
    ("BlockPublicPolicy", "PutBucketPolicy", "SetsPublicPolicy"),
    ("RestrictPublicBuckets", "*", "AllowedByPublicPolicy"),
];

pub fn bucket_acl(given: &Given) -> Vec<Node> {
    [canned(given, ON_BUCKET), explicit(given)].concat()
}

fn explicit(given: &Given) -> Vec<Node> {
    if given.attributes.has("access_control_policy") {
        return given.each(&["accesscontrolpolicy"], |list| {
            let owner = list.attributes.items_at("owner").first().and_then(|owner| owner.get("id"));
            list.each(&["grant"], |grant| {
                let is_owner = |grantee: &Given| owner.is_some() && grantee.attributes.get("id") == owner;
                grant.each(&["grantee"], |grantee| if is_owner(grantee) { Vec::new() } else { listed(grantee, grant) })
            })
        });
    }
    match given.attributes.items_at("grant") {
        [] => Vec::new(),
        // The provider lists the owner's own grant, and does not say who the owner is.
        [only] if !given.is_authored && only.text_at("type") == Some("CanonicalUser") => Vec::new(),
        _ => given.each(&["grant"], |grant| listed(grant, grant)),
    }
}

pub fn object_acl(given: &Given) -> Vec<Node> {
    canned(given, ON_OBJECT)
}

fn canned(given: &Given, permissions: Permissions) -> Vec<Node> {
    let Some(acl) = given.get(&["acl", "accesscontrol"]) else { return Vec::new() };
    let (group, granted): (_, &[&str]) = match acl.as_str().map(|name| folded(name).replace('-', "")).as_deref() {
        Some("private" | "bucketownerread" | "bucketownerfullcontrol") => return Vec::new(),
        Some("publicread") => ("AllUsers", &["READ"]),
        Some("publicreadwrite") => ("AllUsers", &["READ", "WRITE"]),
        Some("authenticatedread") => ("AuthenticatedUsers", &["READ"]),
        Some("logdeliverywrite") => ("LogDelivery", &["WRITE", "READ_ACP"]),
        Some("awsexecread") => ("EC2", &["READ"]),
        _ => return vec![granted_by(&acl)],
    };
    let Some(grantee) = for_group(MadeStatement::allow(acl.span), group) else { return given.unreadable() };
    granted.iter().flat_map(|name| permitted(&grantee, &Node::text(*name, acl.span), permissions)).collect()
}

fn listed(grantee: &Given, grant: &Given) -> Vec<Node> {
    let written = |name| grantee.shown(&[name]);
    let statement = match (written("uri"), written("id").or_else(|| written("emailaddress"))) {
        (Some(uri), _) => uri.as_str().and_then(|uri| for_group(grant.allow(), uri.rsplit('/').next()?)),
        (_, user) => user.map(|id| grant.allow().for_callers("CanonicalUser", id)),
    };
    let Some((statement, names)) = statement.zip(grant.get(&["permission", "permissions"])) else {
        return grant.unreadable();
    };
    names.items().iter().flat_map(|name| permitted(&statement, name, ON_BUCKET)).collect()
}

fn for_group(statement: MadeStatement, group: &str) -> Option<MadeStatement> {
    let service = |name| statement.clone().for_callers("Service", statement.text(name));
    Some(match group {
        "AllUsers" => statement.for_anyone(),
        "AuthenticatedUsers" => statement.for_anyone().when_text("StringNotEquals", "aws:PrincipalType", "Anonymous"),
        "LogDelivery" => service("logging.s3.amazonaws.com"),
        "EC2" => service("ec2.amazonaws.com"),
        _ => return None,
    })
}

fn permitted(grantee: &MadeStatement, permission: &Node, permissions: Permissions) -> Vec<Node> {
    let name = permission.as_str();
    let actions = match ["READ", "WRITE", "READ_ACP", "WRITE_ACP"].iter().position(|known| Some(*known) == name) {
        Some(index) => &permissions[index..=index],
        None if name == Some("FULL_CONTROL") => &permissions,
        None => return vec![granted_by(&grantee.clone().with("Action", permission.clone()).node())],
    };
    actions.iter().filter(|names| !names.is_empty()).map(|names| grantee.clone().actions("s3", names).node()).collect()
}

pub fn block(given: &Given) -> Vec<Node> {
    let of_flags = |flags: &Given| public_access_block(|name| flags.get(&[&folded(name)]), flags.span());
    // A bucket holds the four settings in a block. Their own resource holds them at its top level.
    match given.holds_only_this {
        true => of_flags(given),
        false => given.each(&["publicaccessblockconfiguration"], of_flags),
    }
}

/// A setting that is on denies some requests, and one that is off lets them through. No setting covers another.
pub fn public_access_block(flag: impl Fn(&str) -> Option<Node>, span: Span) -> Vec<Node> {
    let statement = |(name, actions, key): (&str, &str, &str)| {
        let flag = flag(name).unwrap_or(Node::text("false", span));
        let effect = |is_on| Node::text(if is_on { "Deny" } else { "Allow" }, flag.span);
        let effect = match flag.as_scalar() {
            Some(_) => effect(flag.is_true()),
            None if flag.as_unknown().is_some_and(Unknown::is_expression) => {
                Unknown::choice(&Guard::is_true(&flag), effect(true), effect(false), Shape::Scalar).at(flag.span)
            }
            None => granted_by(&flag),
        };
        let statement = MadeStatement::allow(flag.span).with("Effect", effect).with_text("Sid", name);
        statement.for_anyone().actions("s3", actions).when_text("StringEquals", "policy-diff:Request", key).node()
    };
    BLOCKS.map(statement).into()
}
