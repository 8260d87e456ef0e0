//! Conditions that switch a template's settings and grants, and what only looks like a change to them.

use policy_diff::Verdict::{Equivalent, Narrowed, Unknown, Widened};

use crate::{edit, pair};

fn template(resources: &str) -> String {
    format!(
        "Parameters: {{Mode: {{Type: String}}}}
Conditions:
  IsOpen: !Equals [!Ref Mode, open]
  IsWide: !Or [!Condition IsOpen, !Equals [!Ref Mode, wide]]
  IsAny: !Or [!Condition IsWide, !Equals [!Ref Mode, ajar]]
Resources:
  Queue: {{Type: AWS::SQS::Queue}}
  {resources}
"
    )
}

#[test]
fn a_grant_without_a_document_follows_its_condition() {
    let all = "{BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}";
    let bucket = |properties: &str| format!("B: {{Type: AWS::S3::Bucket, Properties: {{{properties}}}}}");
    for resource in [
        bucket(&format!("PublicAccessBlockConfiguration: !If [IsOpen, !Ref AWS::NoValue, {all}]")),
        bucket(&format!("PublicAccessBlockConfiguration: !If [IsOpen, {{BlockPublicAcls: true}}, {all}]")),
        bucket("PublicAccessBlockConfiguration: {BlockPublicPolicy: !If [IsOpen, false, true]}"),
        bucket("AccessControl: !If [IsOpen, PublicRead, !Ref AWS::NoValue]"),
        bucket("AccessControl: !If [IsOpen, PublicRead, Private]"),
        "U: {Type: AWS::Lambda::Url, Properties: {TargetFunctionArn: f, AuthType: !If [IsOpen, NONE, AWS_IAM]}}".into(),
    ] {
        let (narrow, wide) = (template(&resource), template(&resource.replace("IsOpen", "IsWide")));
        let verdicts = [(&narrow, &wide), (&wide, &narrow), (&wide, &wide)].map(|(old, new)| pair(old, new).verdict);
        assert_eq!(verdicts, [Widened, Narrowed, Equivalent], "{resource}");
    }
}

#[test]
fn many_values_of_one_parameter_are_said_at_once() {
    let when = |branches: &str| {
        let statement = "{Effect: Allow, Action: 's3:GetObject', Resource: '*'}";
        let choice = format!("!If [IsAny, {}]", branches.replace("IT", statement));
        let text = template(&format!(
            "P: {{Type: AWS::IAM::ManagedPolicy, Properties: {{PolicyDocument: {{Statement: [{choice}]}}}}}}"
        ));
        pair(&text, &text.replace("GetObject", "*")).subjects[0].parts[0].when.clone().unwrap()
    };
    assert_eq!(when("IT, !Ref AWS::NoValue"), r#"Mode is one of ["ajar", "open", "wide"]"#);
    assert_eq!(when("!Ref AWS::NoValue, IT"), r#"Mode is none of ["ajar", "open", "wide"]"#);
}

#[test]
fn a_secret_does_not_rest_on_a_stored_parameter() {
    let text = |reference: &str, store: &str| {
        let statement = format!("{{Effect: Allow, Action: 's3:*', Resource: !Sub '{{{{resolve:{reference}}}}}'}}");
        template(&format!(
            "P: {{Type: AWS::IAM::ManagedPolicy, Properties: {{PolicyDocument: {{Statement: [{statement}]}}}}}}
  S: {{Type: {store}, Properties: {{Name: !Ref Mode, Value: OLD, SecretString: OLD}}}}"
        ))
    };
    for (verdict, reference, store) in [
        (Equivalent, "secretsmanager:key", "AWS::SSM::Parameter"),
        (Equivalent, "secretsmanager:${Mode}", "AWS::SSM::Parameter"),
        (Unknown, "secretsmanager:${Mode}", "AWS::SecretsManager::Secret"),
        (Unknown, "ssm:${Mode}", "AWS::SSM::Parameter"),
        (Unknown, "${Mode}:key", "AWS::SSM::Parameter"),
    ] {
        assert_eq!(edit(&text(reference, store), "OLD", "NEW"), verdict, "{reference} {store}");
    }
}

#[test]
fn a_custom_resource_s_version_and_a_service_linked_role_give_no_access() {
    let target = |path: &str| {
        let role = format!("!Sub 'arn:${{AWS::Partition}}:iam::${{AWS::AccountId}}:role/{path}'");
        format!("T: {{Type: AWS::ApplicationAutoScaling::ScalableTarget, Properties: {{RoleARN: {role}}}}}")
    };
    let added = |resource: &str| pair(&template(""), &template(resource)).verdict;
    assert_eq!(added("C: {Type: 'Custom::Sum', Version: '1.0', Properties: {ServiceToken: t}}"), Equivalent);
    assert_eq!(added(&target("aws-service-role/scaling.amazonaws.com/Scaler")), Equivalent);
    assert_ne!(added(&target("scaler")), Equivalent);
}
