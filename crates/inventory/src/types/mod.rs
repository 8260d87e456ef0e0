//! The table of resource types. Terraform's and CloudFormation's names fold to one spelling.

mod naming;

use policy_diff_report::PolicyKind;
use policy_diff_source::names::{folded, is_named};

use crate::attachment::{Role, Section};
use crate::resource::ResourceKind;

pub use naming::{NAMES, decides, has_generated_id, is_naming, is_regional, naming_argument};

/// Attributes that name another resource, each with the noun of what it names.
type TargetAttributes = &'static [(&'static str, &'static str)];

/// One row of the table.
#[derive(Clone)]
pub struct ResourceType {
    pub kind: ResourceKind,
    pub model: Model,
    /// Of its documents, other than a trust policy.
    pub policy_kind: PolicyKind,
    pub role: Role,
    /// Without the policy that it sets, AWS applies one of its own, which may allow more.
    pub has_default_policy: bool,
    targets: TargetAttributes,
}

/// How a type's attributes are read.
#[derive(Clone, PartialEq)]
pub enum Model {
    /// Has a trust policy, inline policies, attachments or a boundary.
    Identity,
    /// Exists to hold one IAM policy.
    Document,
    /// Exists to put what these attributes name into this section of its targets.
    Links(Section, &'static [&'static str]),
    /// Bears on access in a way that is not modelled, so every attribute counts.
    Unmodelled,
    /// Has something called a policy that is not IAM's, so a hidden value is none either.
    NotIam,
    /// Holds a policy wherever one is found, and is otherwise harmless.
    Searched,
}

/// Stands for the type of a module's call.
pub const MODULE: &str = "module";

/// Stands for the type of another tool's file, whose values may feed its policies or say what they are put on.
pub const FOREIGN_FILE: &str = "file";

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
    "destinationpolicy",
    "sessionpolicy",
    "iampolicy",
    "bucketpolicy",
    "inlinepolicy",
    "assumerolepolicy",
    "assumerolepolicydocument",
];

/// SAM adds a policy or a permission of its own for each of these.
pub const SAM_IMPLIED: &[&str] = &[
    "events",
    "deadletterqueue",
    "eventinvokeconfig",
    "vpcconfig",
    "tracing",
    "filesystemconfigs",
    "functionurlconfig",
];

const WITH_DEFAULT_POLICY: &[&str] = &[
    "apigatewayrestapi",
    "apigatewayrestapipolicy",
    "efsfilesystem",
    "efsfilesystempolicy",
    "kmskeypolicy",
    "serverlessapi",
    "snstopicinlinepolicy",
    "snstopicpolicy",
];

/// Attributes that only describe a resource.
const LABELS: &[&str] = &["tags", "tagsall", "description"];

const IDENTITIES: TargetAttributes = &[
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
const USERS: TargetAttributes = &[("user", "user"), ("users", "user")];
const PERMISSION_SET: TargetAttributes = &[("permissionsetarn", "permission set")];
const TOPICS: TargetAttributes = &[("arn", "topic"), ("topicarn", "topic"), ("topics", "topic")];
const RESOURCES: TargetAttributes = &[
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

fn without_prefix(type_name: &str) -> Option<&str> {
    ["aws_", "awscc_", "AWS::"].iter().find_map(|prefix| type_name.strip_prefix(prefix))
}

pub fn resource_type(type_name: &str) -> ResourceType {
    use Model::*;
    use PolicyKind::*;
    let name = folded(without_prefix(type_name).unwrap_or(type_name));
    let other = |noun: &str| ResourceKind::Other(noun.into());
    let row = |kind, model, policy_kind, targets| ResourceType {
        kind,
        model,
        policy_kind,
        role: Role::of(policy_kind),
        has_default_policy: WITH_DEFAULT_POLICY.contains(&name.as_str()),
        targets,
    };
    let plain = |model, policy_kind, targets| row(other(type_name), model, policy_kind, targets);
    let in_role = |role, row| ResourceType { role, ..row };
    let links = |section: Section, attributes, targets| {
        let role = if section == Section::Boundary { Role::Boundary } else { Role::Identity };
        in_role(role, plain(Links(section, attributes), Managed, targets))
    };
    match name.as_str() {
        _ if type_name == "AWS::IAM::Policy" => in_role(Role::Identity, plain(Document, Unstated, IDENTITIES)),
        "iamrole" => row(ResourceKind::Role, Identity, RoleInline, &[]),
        "iamuser" => row(ResourceKind::User, Identity, UserInline, &[]),
        "iamgroup" => row(ResourceKind::Group, Identity, GroupInline, &[]),
        "serverlessfunction" | "serverlessstatemachine" => row(ResourceKind::Function, Identity, RoleInline, &[]),
        "ssopermissionset" | "ssoadminpermissionset" => {
            in_role(Role::Identity, row(ResourceKind::PermissionSet, Identity, Unstated, &[]))
        }
        "iampolicy" | "iammanagedpolicy" => row(ResourceKind::Policy, Document, Managed, IDENTITIES),
        "iamrolepolicy" => plain(Document, RoleInline, IDENTITIES),
        "iamuserpolicy" => plain(Document, UserInline, IDENTITIES),
        "iamgrouppolicy" => plain(Document, GroupInline, IDENTITIES),
        "ssoadminpermissionsetinlinepolicy" => in_role(Role::Identity, plain(Document, Unstated, PERMISSION_SET)),
        "iamrolepolicyattachment" | "iamuserpolicyattachment" | "iamgrouppolicyattachment" | "iampolicyattachment" => {
            links(Section::Attached, &["policyarn"], IDENTITIES)
        }
        _ if name.starts_with("iam") && name.ends_with("attachmentsexclusive") => {
            links(Section::Attached, &["policyarns"], IDENTITIES)
        }
        _ if is_exclusive(type_name) => plain(Unmodelled, Unstated, &[]),
        "ssoadminmanagedpolicyattachment" | "ssoadmincustomermanagedpolicyattachment" => {
            links(Section::Attached, &["managedpolicyarn", "customermanagedpolicyreference"], PERMISSION_SET)
        }
        "ssoadminpermissionsboundaryattachment" => links(Section::Boundary, &["permissionsboundary"], PERMISSION_SET),
        "organizationspolicyattachment" => {
            in_role(Role::ServiceControl, links(Section::Attached, &["policyid"], &[("targetid", "target")]))
        }
        "iotpolicyattachment" => links(Section::Attached, &["policy"], &[("target", "target")]),
        "iamgroupmembership" | "iamusergroupmembership" | "iamusertogroupaddition" => {
            links(Section::Groups, &["group", "groups", "groupname"], USERS)
        }
        "organizationspolicy" => row(ResourceKind::Policy, Searched, ServiceControl, &[("targetids", "target")]),
        "s3bucket" => row(other("bucket"), Searched, Bucket, &[]),
        "kmskey" | "kmsexternalkey" | "kmsreplicakey" => row(other("key"), Searched, Key, &[]),
        "sqsqueue" => row(other("queue"), Searched, Queue, &[]),
        "snstopic" => row(other("topic"), Searched, Topic, &[]),
        "secretsmanagersecret" => row(other("secret"), Searched, Resource, &[]),
        "apigatewayrestapi" => row(other("API"), Searched, Resource, &[]),
        "opensearchdomain" | "elasticsearchdomain" | "opensearchservicedomain" => {
            row(other("domain"), Searched, Resource, &[])
        }
        "s3accesspoint" => row(other("access point"), Searched, Resource, &[]),
        "transferuser" | "transferaccess" => in_role(Role::Session, plain(Searched, Unstated, &[])),
        "vpcendpoint" | "ec2vpcendpoint" => in_role(Role::Endpoint, row(other("endpoint"), Searched, Unstated, &[])),
        "vpcendpointpolicy" => in_role(Role::Endpoint, plain(Document, Resource, RESOURCES)),
        "s3bucketpolicy" | "s3controlbucketpolicy" | "s3outpostsbucketpolicy" | "s3expressbucketpolicy" => {
            plain(Document, Bucket, RESOURCES)
        }
        "kmskeypolicy" => plain(Document, Key, RESOURCES),
        "sqsqueuepolicy" | "sqsqueueinlinepolicy" => plain(Document, Queue, RESOURCES),
        "snstopicpolicy" | "snstopicinlinepolicy" => plain(Document, Topic, TOPICS),
        "ecrrepositorypolicy"
        | "ecrpublicrepositorypolicy"
        | "ecrregistrypolicy"
        | "efsfilesystempolicy"
        | "secretsmanagersecretpolicy"
        | "apigatewayrestapipolicy"
        | "backupvaultpolicy"
        | "s3controlaccesspointpolicy"
        | "cloudwatcheventbuspolicy"
        | "opensearchdomainpolicy"
        | "elasticsearchdomainpolicy" => plain(Document, Resource, RESOURCES),
        _ if without_prefix(type_name).is_some()
            && (name.ends_with("resourcepolicy") || name.ends_with("permissionspolicy")) =>
        {
            plain(Document, Resource, RESOURCES)
        }
        FOREIGN_FILE
        | "lambdapermission"
        | "lambdalayerversionpermission"
        | "kmsgrant"
        | "s3bucketacl"
        | "cloudwatcheventpermission"
        | "ssoadminaccountassignment"
        | "ssoassignment"
        | "iotpolicyprincipalattachment"
        | "lakeformationpermissions"
        | "eventseventbuspolicy"
        | "iaminstanceprofile"
        | "iamservicelinkedrole"
        | "eksaccesspolicyassociation"
        | "ramprincipalassociation"
        | "serverlessconnector" => plain(Unmodelled, Unstated, &[]),
        MODULE
        | "cloudformationstack"
        | "cloudformationstackset"
        | "cloudformationstacksetinstance"
        | "serverlessapplication" => row(ResourceKind::Call, Unmodelled, Unstated, &[]),
        // One of CloudFormation's modules.
        _ if type_name.ends_with("::MODULE") => row(ResourceKind::Call, Unmodelled, Unstated, &[]),
        _ if ["lifecycle", "dataprotection", "opensearchserverless", "corenetwork", "vaultpolicy"]
            .iter()
            .any(|word| name.contains(word)) =>
        {
            plain(NotIam, Unstated, &[])
        }
        _ if name.ends_with("policy") => plain(Searched, Unstated, RESOURCES),
        _ => plain(Searched, Unstated, &[]),
    }
}

impl ResourceType {
    /// The noun of what the attribute names, if it names something that the resource's policy is put on.
    pub fn target_named_by(&self, key: &str) -> Option<&'static str> {
        let listed = self.targets.iter().find(|(name, _)| is_named(key, &[name])).map(|target| target.1);
        // Each service has its own word for the target of a resource policy.
        let is_target = || {
            let name = folded(key);
            name.len() > "arn".len() && name.ends_with("arn") && !["role", "policy"].iter().any(|w| name.contains(w))
        };
        listed.or_else(|| (self.targets == RESOURCES && is_target()).then_some("resource"))
    }

    /// Its document is an inline policy of the identities that it names.
    pub fn is_inline_policy(&self) -> bool {
        self.model == Model::Document && self.role == Role::Identity && self.kind != ResourceKind::Policy
    }

    /// It only puts a policy on something else, so it has no name of its own in AWS.
    pub fn is_attachment(&self) -> bool {
        !self.targets.is_empty() && self.kind != ResourceKind::Policy
    }

    /// A change to it is likely to be about access, whatever the input shows of it.
    pub fn is_about_access(&self) -> bool {
        !matches!(self.model, Model::Searched | Model::NotIam) || self.role != Role::Unstated
    }
}

/// Such a resource removes from its target whatever it does not list. Destroying it only ends that watch.
pub fn is_exclusive(type_name: &str) -> bool {
    type_name.ends_with("_exclusive") && type_name.contains("polic")
}

/// The section of an identity that an attribute lists, in any form's spelling.
pub fn section_listed_by(attribute: &str) -> Option<Section> {
    Some(match folded(attribute).as_str() {
        "assumerolepolicy" | "assumerolepolicydocument" => Section::Trust,
        "inlinepolicy" | "inlinepolicies" | "policies" | "rolepolicylist" | "userpolicylist" | "grouppolicylist" => {
            Section::Inline
        }
        "managedpolicyarns"
        | "attachedmanagedpolicies"
        | "attachedpolicies"
        | "managedpolicies"
        | "customermanagedpolicyreferences" => Section::Attached,
        "permissionsboundary" => Section::Boundary,
        "groups" | "grouplist" => Section::Groups,
        _ => return None,
    })
}

pub fn is_label(attribute: &str) -> bool {
    is_named(attribute, LABELS)
}

/// The section that an attribute of the aws provider manages only while it is set: it is optional and computed.
pub fn section_managed_by(type_name: &str, attribute: &str) -> Option<Section> {
    const KEEP_POLICY: [&str; 9] = [
        "aws_api_gateway_rest_api",
        "aws_kms_external_key",
        "aws_kms_replica_key",
        "aws_s3_access_point",
        "aws_s3_bucket",
        "aws_secretsmanager_secret",
        "aws_sns_topic",
        "aws_sqs_queue",
        "aws_vpc_endpoint",
    ];
    match (type_name, attribute) {
        ("aws_iam_role", "inline_policy") => Some(Section::Inline),
        ("aws_iam_role", "managed_policy_arns") => Some(Section::Attached),
        ("aws_opensearch_domain" | "aws_elasticsearch_domain", "access_policies") => Some(Section::Policy),
        (_, "policy") if KEEP_POLICY.contains(&type_name) => Some(Section::Policy),
        _ => None,
    }
}
