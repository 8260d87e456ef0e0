//! Which arguments identify a resource in AWS.

use policy_diff_source::names::{folded, is_named};

use super::{is_label, resource_type, without_prefix};
use crate::resource::ResourceKind;

/// Beside its name, these can be part of a resource's ARN.
const QUALIFIERS: &[&str] = &["path", "region", "eventbusname", "instancearn", "catalogid"];

/// Whether an argument of a resource can decide one of its attributes. An ARN or an id rests on what names the
/// resource, so that a new timeout does not change it. Anything else may rest on any argument.
pub fn decides(type_name: &str, argument: &str, attribute: &str) -> bool {
    if rests_on_naming(type_name, attribute) { is_naming(type_name, argument) } else { may_decide(argument, attribute) }
}

/// Whether only the arguments that name the resource decide this attribute.
pub fn rests_on_naming(type_name: &str, attribute: &str) -> bool {
    let runs_code = || type_name.ends_with("CustomResource") || resource_type(type_name).kind == ResourceKind::Call;
    without_prefix(type_name).is_some() && is_own_identifier(type_name, attribute) && !runs_code()
}

/// Any argument may decide any other attribute, except that a label decides only labels.
pub fn may_decide(argument: &str, attribute: &str) -> bool {
    !is_label(argument) || is_label(attribute)
}

/// Whether the attribute identifies the resource or something made with it: `stream_arn`, but not `vpc_id`.
fn is_own_identifier(type_name: &str, attribute: &str) -> bool {
    const WHOLE: &[&str] =
        &["", "keyid", "bucket", "alias", "version", "identity", "endpoint", "arnwithoutrevision", "masterusersecret"];
    const OWN: &str = "unique execution invoke qualified stream resource canonical iam domain owner registry \
                       provider masterusersecret";
    let name = folded(attribute);
    let stem = ["arn", "id", "name", "url"].iter().find_map(|ending| name.strip_suffix(ending));
    is_named(attribute, WHOLE)
        || stem.is_some_and(|stem| folded(type_name).contains(stem) || OWN.split(' ').any(|word| stem.contains(word)))
}

/// Whether AWS generates the type's id, so that its `name` is only a label.
pub fn has_generated_id(type_name: &str) -> bool {
    const TYPES: &[&str] = &[
        "apigatewayrestapi",
        "apigatewayv2api",
        "serverlessapi",
        "serverlesshttpapi",
        "appsyncgraphqlapi",
        "cloudfrontdistribution",
        "cognitouserpool",
        "efsfilesystem",
    ];
    without_prefix(type_name).is_some_and(|name| TYPES.contains(&folded(name).as_str()))
}

/// Whether the argument may help to identify the resource. Unless the type has a [`naming_argument`], this is guessed
/// from the argument's name.
pub fn is_naming(type_name: &str, argument: &str) -> bool {
    const ENDINGS: &str = "name id identifier arn key path part url prefix domain email input bucket family alias \
                           qualifier cluster method namespace identity directory";
    // These name something that the resource only uses.
    const USED: &str = "filename display kms s3key keyname role certificate parametergroup subnet image revision \
                        webacl deployment snapshot version";
    let name = folded(argument);
    let is_own = match naming_argument(type_name).map(folded) {
        _ if has_generated_id(type_name) => false,
        Some(own) => name.strip_suffix("prefix").unwrap_or(&name) == own,
        None => {
            let is_like_name =
                ENDINGS.split(' ').any(|ending| name.ends_with(ending)) || folded(type_name).ends_with(&name);
            is_like_name && !USED.split(' ').any(|word| name.contains(word) && !folded(type_name).contains(word))
        }
    };
    is_own || QUALIFIERS.contains(&name.as_str())
}

/// Whether the type only lets its holder sign in as a user.
pub fn is_credential(type_name: &str) -> bool {
    const TYPES: &[&str] = &["iamaccesskey", "iamuserloginprofile", "iamusersshkey", "iamservicespecificcredential"];
    without_prefix(type_name).is_some_and(|name| TYPES.contains(&folded(name).as_str()))
}

/// Whether the type's names are unique only within a region.
pub fn is_regional(type_name: &str) -> bool {
    let is_global = |name: &str| ["iam_", "organizations_", "s3_bucket"].iter().any(|start| name.starts_with(start));
    type_name.strip_prefix("aws_").is_some_and(|name| !is_global(name))
}

/// The argument that tells a resource from all others of its type in one account and region, so that its ARN follows
/// from it and not from its address. Many types have a `name` that does not.
pub fn naming_argument(type_name: &str) -> Option<&'static str> {
    const BY_NAME: &str = "athena_workgroup backup_vault cloudtrail cloudwatch_event_bus cloudwatch_event_rule \
                           cloudwatch_log_group codebuild_project codepipeline dynamodb_table ecr_repository \
                           ecs_cluster eks_cluster glue_catalog_database iam_group iam_instance_profile iam_policy \
                           iam_role iam_saml_provider iam_user kinesis_firehose_delivery_stream kinesis_stream \
                           kms_alias secretsmanager_secret sfn_state_machine sns_topic sqs_queue ssm_parameter \
                           ssoadmin_permission_set";
    Some(match type_name {
        "aws_s3_bucket" => "bucket",
        "aws_lambda_function" => "function_name",
        "aws_iam_openid_connect_provider" => "url",
        "aws_db_instance" => "identifier",
        "aws_rds_cluster" => "cluster_identifier",
        "aws_ecs_task_definition" => "family",
        "aws_opensearch_domain" | "aws_elasticsearch_domain" => "domain_name",
        "AWS::IAM::Role" => "RoleName",
        "AWS::IAM::User" => "UserName",
        "AWS::IAM::Group" => "GroupName",
        "AWS::IAM::ManagedPolicy" => "ManagedPolicyName",
        "AWS::S3::Bucket" => "BucketName",
        "AWS::SQS::Queue" => "QueueName",
        "AWS::SNS::Topic" => "TopicName",
        "AWS::DynamoDB::Table" => "TableName",
        "AWS::Logs::LogGroup" => "LogGroupName",
        "AWS::Lambda::Function" | "AWS::Serverless::Function" => "FunctionName",
        _ if BY_NAME.split(' ').any(|known| type_name.strip_prefix("aws_") == Some(known)) => "name",
        _ => return None,
    })
}

/// The argument that holds a resource's name in AWS, in any form's spelling.
pub const NAMES: &[&str] = &[
    "name",
    "rolename",
    "username",
    "groupname",
    "managedpolicyname",
    "queuename",
    "topicname",
    "bucket",
    "bucketname",
];
