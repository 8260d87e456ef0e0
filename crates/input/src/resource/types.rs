//! What is known of resource types. Terraform's and CloudFormation's names fold to one spelling.

use policy_diff_report::PolicyKind;

use crate::LinkKind;
use crate::tree::{folded, is_named};

/// An attribute that names another resource, and what that resource is.
type Owners = &'static [(&'static str, &'static str)];

#[derive(Clone, Copy)]
pub struct Profile {
    pub noun: &'static str,
    pub kind: PolicyKind,
    pub shape: Shape,
    pub owners: Owners,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Has a trust policy, inline policies, attachments or a boundary.
    Identity,
    /// Exists to hold one IAM policy.
    Document,
    /// Exists to put what these attributes name on its owners.
    Links(LinkKind, &'static [&'static str]),
    /// Holds a policy wherever one is found.
    Other,
    /// Has something called a policy that is not IAM's, so a hidden value is none either.
    NotIam,
    /// Grants access without a document.
    Grant,
    /// A module or a nested stack.
    Call,
}

/// Stands for the type of a module's call.
pub const MODULE: &str = "module";

/// The attributes that hold an IAM policy even when the input does not show their value.
pub const POLICY_ATTRIBUTES: &[&str] = &[
    "policy",
    "policydocument",
    "policytext",
    "policyjson",
    "keypolicy",
    "accesspolicy",
    "accesspolicies",
    "resourcepolicy",
    "resourcepolicydocument",
    "repositorypolicytext",
    "filesystempolicy",
    "iampolicy",
    "bucketpolicy",
    "inlinepolicy",
    "assumerolepolicy",
    "assumerolepolicydocument",
];

const IDENTITIES: Owners = &[
    ("role", "role"),
    ("roles", "role"),
    ("rolename", "role"),
    ("user", "user"),
    ("users", "user"),
    ("username", "user"),
    ("group", "group"),
    ("groups", "group"),
    ("groupname", "group"),
];
const USERS: Owners = &[("user", "user"), ("users", "user")];
const PERMISSION_SET: Owners = &[("permissionsetarn", "permission set")];
const RESOURCES: Owners = &[
    ("bucket", "bucket"),
    ("queueurl", "queue"),
    ("queue", "queue"),
    ("queues", "queue"),
    ("topicarn", "topic"),
    ("topics", "topic"),
    ("keyid", "key"),
    ("repository", "repository"),
    ("repositoryname", "repository"),
    ("filesystemid", "file system"),
    ("secretarn", "secret"),
    ("secretid", "secret"),
    ("resourcearn", "resource"),
    ("restapiid", "API"),
    ("domain", "domain"),
    ("domainname", "domain"),
    ("vaultname", "vault"),
    ("backupvaultname", "vault"),
    ("vpcendpointid", "endpoint"),
    ("accesspointarn", "access point"),
    ("eventbusname", "event bus"),
    ("destinationname", "destination"),
    ("containername", "container"),
    ("identity", "identity"),
];

pub fn profile(resource_type: &str) -> Profile {
    use {LinkKind::*, PolicyKind::*, Shape::*};
    let unprefixed = ["aws_", "awscc_", "AWS::"].iter().find_map(|prefix| resource_type.strip_prefix(prefix));
    let name = folded(unprefixed.unwrap_or(resource_type));
    let (noun, kind, shape, owners): (_, _, _, Owners) = match name.as_str() {
        _ if resource_type == "AWS::IAM::Policy" => ("", Unstated, Document, IDENTITIES),
        "iamrole" => ("role", RoleInline, Identity, &[]),
        "iamuser" => ("user", UserInline, Identity, &[]),
        "iamgroup" => ("group", GroupInline, Identity, &[]),
        "serverlessfunction" | "serverlessstatemachine" => ("function", RoleInline, Identity, &[]),
        "ssopermissionset" => ("permission set", Unstated, Identity, &[]),
        "iampolicy" | "iammanagedpolicy" => ("policy", Managed, Document, IDENTITIES),
        "iamrolepolicy" => ("", RoleInline, Document, IDENTITIES),
        "iamuserpolicy" => ("", UserInline, Document, IDENTITIES),
        "iamgrouppolicy" => ("", GroupInline, Document, IDENTITIES),
        "ssoadminpermissionsetinlinepolicy" => ("", Unstated, Document, PERMISSION_SET),
        "iamrolepolicyattachment" | "iamuserpolicyattachment" | "iamgrouppolicyattachment" | "iampolicyattachment" => {
            ("", Unstated, Links(Attachment, &["policyarn"]), IDENTITIES)
        }
        _ if name.starts_with("iam") && name.ends_with("exclusive") => {
            ("", Unstated, Links(Attachment, &["policyarns", "policynames"]), IDENTITIES)
        }
        "ssoadminmanagedpolicyattachment" | "ssoadmincustomermanagedpolicyattachment" => {
            ("", Unstated, Links(Attachment, &["managedpolicyarn", "customermanagedpolicyreference"]), PERMISSION_SET)
        }
        "ssoadminpermissionsboundaryattachment" => {
            ("", Unstated, Links(Boundary, &["permissionsboundary"]), PERMISSION_SET)
        }
        "organizationspolicyattachment" => ("", Unstated, Links(Attachment, &["policyid"]), &[("targetid", "target")]),
        "iotpolicyattachment" => ("", Unstated, Links(Attachment, &["policy"]), &[("target", "target")]),
        "iamgroupmembership" | "iamusergroupmembership" | "iamusertogroupaddition" => {
            ("", Unstated, Links(Group, &["group", "groups", "groupname"]), USERS)
        }
        "organizationspolicy" => ("policy", ServiceControl, Other, &[("targetids", "target")]),
        "s3bucket" => ("bucket", Bucket, Other, &[]),
        "kmskey" | "kmsexternalkey" | "kmsreplicakey" => ("key", Key, Other, &[]),
        "sqsqueue" => ("queue", Queue, Other, &[]),
        "snstopic" => ("topic", Topic, Other, &[]),
        "s3bucketpolicy" => ("", Bucket, Document, RESOURCES),
        "kmskeypolicy" => ("", Key, Document, RESOURCES),
        "sqsqueuepolicy" | "sqsqueueinlinepolicy" => ("", Queue, Document, RESOURCES),
        "snstopicpolicy" | "snstopicinlinepolicy" => {
            ("", Topic, Document, &[("arn", "topic"), ("topicarn", "topic"), ("topics", "topic")])
        }
        "ecrrepositorypolicy"
        | "ecrpublicrepositorypolicy"
        | "ecrregistrypolicy"
        | "efsfilesystempolicy"
        | "secretsmanagersecretpolicy"
        | "apigatewayrestapipolicy"
        | "backupvaultpolicy"
        | "vpcendpointpolicy"
        | "s3controlaccesspointpolicy"
        | "cloudwatcheventbuspolicy"
        | "opensearchdomainpolicy"
        | "elasticsearchdomainpolicy" => ("", Resource, Document, RESOURCES),
        _ if unprefixed.is_some() && (name.ends_with("resourcepolicy") || name.ends_with("permissionspolicy")) => {
            ("", Resource, Document, RESOURCES)
        }
        "lambdapermission"
        | "lambdalayerversionpermission"
        | "kmsgrant"
        | "s3bucketacl"
        | "cloudwatcheventpermission"
        | "ssoadminaccountassignment"
        | "lakeformationpermissions"
        | "eventseventbuspolicy"
        | "iaminstanceprofile"
        | "iamservicelinkedrole"
        | "eksaccesspolicyassociation"
        | "ramprincipalassociation"
        | "serverlessconnector" => ("", Unstated, Grant, &[]),
        MODULE | "cloudformationstack" | "cloudformationstackset" | "serverlessapplication" => {
            ("", Unstated, Call, &[])
        }
        _ if ["lifecycle", "dataprotection", "opensearchserverless", "corenetwork", "vaultpolicy"]
            .iter()
            .any(|word| name.contains(word)) =>
        {
            ("", Unstated, NotIam, &[])
        }
        _ if name.ends_with("policy") => ("", Unstated, Other, RESOURCES),
        _ => ("", Unstated, Other, &[]),
    };
    Profile { noun, kind, shape, owners }
}

pub fn is_endpoint(resource_type: &str) -> bool {
    matches!(resource_type, "aws_vpc_endpoint" | "aws_vpc_endpoint_policy" | "AWS::EC2::VPCEndpoint")
}

impl Profile {
    /// What the attribute names, if it names something that the resource is put on.
    pub fn owner_named_by(&self, key: &str) -> Option<&'static str> {
        let listed = self.owners.iter().find(|(name, _)| is_named(key, &[name])).map(|owner| owner.1);
        // Each service has its own word for the target of a resource policy.
        let is_target = || {
            let name = folded(key);
            name.len() > "arn".len() && name.ends_with("arn") && !["role", "policy"].iter().any(|w| name.contains(w))
        };
        listed.or_else(|| (!self.owners.is_empty() && self.owners == RESOURCES && is_target()).then_some("resource"))
    }

    /// Its documents are inline policies of the identities that it names.
    pub fn is_inline_policy(&self) -> bool {
        self.shape == Shape::Document && self.kind != PolicyKind::Managed && self.owners == IDENTITIES
    }

    /// A change to it is likely to be about access, whatever the input shows of it.
    pub fn is_about_access(&self) -> bool {
        !self.noun.is_empty() || matches!(self.shape, Shape::Document | Shape::Links(..))
    }
}
