//! The table of resource types. Terraform's and CloudFormation's names fold to one spelling.

mod naming;
mod row;

use policy_diff_report::PolicyKind;
use policy_diff_source::names::{folded, is_named};

use crate::attachment::{Role, Section};
use crate::defaults::DefaultPolicy;
use crate::resource::ResourceKind;

pub use naming::{
    NAMES, decides, has_generated_id, is_credential, is_naming, is_regional, may_decide, naming_argument,
    rests_on_naming,
};
use row::Row;

/// What the table says of a type.
#[derive(Clone)]
pub struct ResourceType {
    pub kind: ResourceKind,
    pub model: Model,
    /// The kind of the type's documents, other than a trust policy.
    pub policy_kind: PolicyKind,
    pub role: Role,
    row: Row,
}

/// How a type's attributes are read. A policy that is found under any of them is judged, whatever the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    /// Has a trust policy, inline policies, attachments or a boundary.
    Identity,
    /// Exists to hold one IAM policy.
    Document,
    /// Exists to put managed policies or groups on its targets.
    Links,
    /// Exists to grant something without a document. An attribute that the table does not name is a setting.
    Grant,
    /// Bears on access in a way that is not modelled, so every attribute counts.
    Unmodelled,
    /// Only the attributes that the table names count.
    Harmless,
    /// The table lacks the type, so its attributes are judged by their names and values.
    Unlisted,
}

/// Stands for the type of a module's call.
pub const MODULE: &str = "module";

/// Stands for the type of another tool's file, whose values may feed its policies or say what they are put on.
pub const FOREIGN_FILE: &str = "file";

/// On a type that the table lacks, these hold an IAM policy even when the input does not show their value.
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

/// Attributes that only describe a resource.
const LABELS: &[&str] = &["tags", "tagsall", "description"];

fn without_prefix(type_name: &str) -> Option<&str> {
    ["aws_", "awscc_", "AWS::"].iter().find_map(|prefix| type_name.strip_prefix(prefix))
}

pub fn is_aws(type_name: &str) -> bool {
    without_prefix(type_name).is_some()
}

pub fn resource_type(type_name: &str) -> ResourceType {
    let row = match type_name {
        "AWS::IAM::Policy" => Row::of("iaminlinepolicy"),
        MODULE | FOREIGN_FILE => Row::of(type_name),
        // One of CloudFormation's modules.
        _ if type_name.ends_with("::MODULE") => Row::of(MODULE),
        _ => without_prefix(type_name).and_then(|name| Row::of(&folded(name))),
    };
    let other = || ResourceKind::Other(row.and_then(|row| row.fact("noun")).unwrap_or(type_name).into());
    let (kind, model) = match row.map(Row::model) {
        None => (other(), Model::Unlisted),
        Some("") => (other(), Model::Harmless),
        Some("role") => (ResourceKind::Role, Model::Identity),
        Some("user") => (ResourceKind::User, Model::Identity),
        Some("group") => (ResourceKind::Group, Model::Identity),
        Some("permission set") => (ResourceKind::PermissionSet, Model::Identity),
        Some("managed policy") => (ResourceKind::Policy, Model::Document),
        Some("policy") => (other(), Model::Document),
        Some("links") => (other(), Model::Links),
        Some("grant") => (other(), Model::Grant),
        Some("call") => (ResourceKind::Call, Model::Unmodelled),
        Some(_) => (other(), Model::Unmodelled),
    };
    let row = row.unwrap_or_default();
    let (policy_kind, role) = kind_and_role(row.fact("as").unwrap_or_default());
    ResourceType { kind, model, policy_kind, role, row }
}

fn kind_and_role(word: &str) -> (PolicyKind, Role) {
    use PolicyKind::*;
    let kind = match word {
        "identity" => return (Unstated, Role::Identity),
        "boundary" => return (Unstated, Role::Boundary),
        "session" => return (Unstated, Role::Session),
        "endpoint" => return (Unstated, Role::Endpoint),
        "managed" => Managed,
        "role inline" => RoleInline,
        "user inline" => UserInline,
        "group inline" => GroupInline,
        "bucket" => Bucket,
        "key" => Key,
        "queue" => Queue,
        "topic" => Topic,
        "resource" => Resource,
        "service control" => ServiceControl,
        _ => Unstated,
    };
    (kind, Role::of(kind))
}

impl ResourceType {
    /// The attributes that the table lists under this field, each as its folded path.
    pub fn attributes(&self, field: &str) -> Vec<&'static str> {
        self.row.fact(field).into_iter().flat_map(|names| names.split(',')).collect()
    }

    /// Each attribute of the fields that start with these words, and the noun that follows them.
    pub fn attributes_with_noun(
        &self,
        start: &'static str,
    ) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let fields = self.row.fields().filter_map(move |(field, names)| Some((field.strip_prefix(start)?, names)));
        fields.flat_map(|(noun, names)| names.split(',').map(|name| (name, noun.trim_start())))
    }

    /// Whether the table says anything of the attribute.
    pub fn names(&self, attribute: &str) -> bool {
        self.row.attribute_paths().any(|path| is_named(attribute, &[path.split('.').next().unwrap_or(path)]))
    }

    /// Whether the attribute holds an IAM policy even when the input does not show its value.
    pub fn holds_document(&self, attribute: &str) -> bool {
        match self.model {
            Model::Harmless | Model::Document | Model::Grant => self.lists("document", attribute),
            _ => is_named(attribute, POLICY_ATTRIBUTES) || self.lists("document", attribute),
        }
    }

    pub fn lists(&self, field: &str, attribute: &str) -> bool {
        self.row.fact(field).is_some_and(|names| names.split(',').any(|name| is_named(attribute, &[name])))
    }

    /// The noun of what the attribute names, if it names something that the resource's policy is put on.
    pub fn target_named_by(&self, key: &str) -> Option<&'static str> {
        self.attributes_with_noun("target").find(|(name, _)| is_named(key, &[name])).map(|(_, noun)| noun)
    }

    /// Whether the attribute names a role that the resource runs as.
    pub fn runs_as(&self, key: &str) -> bool {
        self.attributes_with_noun("runs as").any(|(path, _)| is_named(key, &[path]))
    }

    /// The policy that AWS applies once the one that this type sets is removed.
    pub fn default_policy(&self) -> Option<DefaultPolicy> {
        Some(match self.row.fact("default") {
            _ if matches!(self.role, Role::ServiceControl) && self.kind != ResourceKind::Policy => {
                DefaultPolicy::FullAccess
            }
            Some("key") => DefaultPolicy::Key,
            Some("topic") => DefaultPolicy::Topic,
            Some("file system") => DefaultPolicy::FileSystem,
            Some("API") => DefaultPolicy::Api,
            _ => return None,
        })
    }

    /// Whether the type hands the role that it names to others, and runs nothing itself.
    pub fn lends_role(&self) -> bool {
        self.role == Role::Session || self.row.fact("lends").is_some()
    }

    /// Whether the type has a noun of its own, and so one policy.
    pub fn has_noun(&self) -> bool {
        self.row.fact("noun").is_some()
    }

    /// Whether the type's document is an inline policy of the identities that it names.
    pub fn is_inline_policy(&self) -> bool {
        self.model == Model::Document && self.role == Role::Identity && self.kind != ResourceKind::Policy
    }

    /// Whether the type only puts a policy on something else, and so has no name of its own in AWS.
    pub fn is_attachment(&self) -> bool {
        self.attributes_with_noun("target").next().is_some() && self.kind != ResourceKind::Policy
    }

    /// Whether a change to this type is likely to be about access, whatever the input shows of it.
    pub fn is_about_access(&self) -> bool {
        !matches!(self.model, Model::Harmless | Model::Unlisted) || self.has_noun() || self.role.is_cap()
    }
}

/// An exclusive resource removes from its target whatever it does not list. Destroying it removes nothing.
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
        ("aws_s3_bucket", "acl" | "grant") => Some(Section::Grants),
        ("aws_opensearch_domain" | "aws_elasticsearch_domain", "access_policies") => Some(Section::Policy),
        (_, "policy") if KEEP_POLICY.contains(&type_name) => Some(Section::Policy),
        _ => None,
    }
}
