use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use serde_json::json;

use crate::{changed_values, edit, pair, try_compare, verdicts};

const TEMPLATE: &str = r#"
Parameters:
  Bucket: {Type: String, Default: reports}
  Stage: {Type: String, Default: test}
Mappings:
  Queues: {main: {arn: "arn:aws:sqs:eu-west-1:111122223333:a"}}
Conditions:
  IsLive: !Equals [!Ref Stage, live]
Resources:
  Worker:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !Ref Cap
      AssumeRolePolicyDocument:
        Statement: {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ecs.amazonaws.com}}
  Other:
    Type: AWS::IAM::Role
    Properties: {}
  Cap:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Statement:
          - &all {Effect: Allow, Action: "s3:*", Resource: "*"}
          - !If [IsLive, {<<: *all, Action: "kms:Decrypt"}, !Ref AWS::NoValue]
  Read:
    Type: AWS::IAM::Policy
    Properties:
      PolicyName: read
      Roles: [!Ref Worker]
      PolicyDocument:
        Statement:
          - Effect: Allow
            Action: [s3:GetObject]
            Resource:
              - !Sub arn:aws:s3:::${Bucket}/*
              - !FindInMap [Queues, main, arn]
"#;

#[test]
fn edits_to_a_template() {
    let edits = [
        (Widened, "[s3:GetObject]", "[s3:GetObject, s3:PutObject]"),
        (Equivalent, "!Sub arn:aws:s3:::${Bucket}/*", r#"!Join ["", ["arn:aws:s3:::", {Ref: Bucket}, "/*"]]"#),
        (Equivalent, "!Sub arn:aws:s3:::${Bucket}/*", r#"{"Fn::Sub": ["arn:aws:s3:::${B}/*", {B: !Ref Bucket}]}"#),
        (Equivalent, "  Read:", "  Renamed:"),
        (Widened, "      PermissionsBoundary: !Ref Cap\n", ""),
        (Mixed, "[!Ref Worker]", "[!Ref Other]"),
        (Mixed, "Default: reports", "Default: payroll"),
        (Widened, "Default: test", "Default: live"),
        (Mixed, "Stage, live", "Stage, test"),
        (Mixed, "111122223333:a", "111122223333:b"),
        (Widened, "kms:Decrypt", "kms:*"),
        (Narrowed, "    Type: AWS::IAM::Policy", "    Condition: IsLive\n    Type: AWS::IAM::Policy"),
    ];
    for (verdict, old, new) in edits {
        assert_eq!(edit(TEMPLATE, old, new), verdict, "{old} to {new}");
    }
}

#[test]
fn json_and_yaml_spell_one_reference() {
    let yaml = "Effect: Allow\nAction: s3:GetObject\nResource: !GetAtt Data.Arn";
    let as_json = |resource| json!({"Effect": "Allow", "Action": "s3:GetObject", "Resource": resource}).to_string();
    assert_eq!(pair(yaml, &as_json(json!({"Fn::GetAtt": ["Data", "Arn"]}))).verdict, Equivalent);
    assert_eq!(pair(yaml, &as_json(json!([{"Fn::Sub": "${Data.Arn}"}]))).verdict, Equivalent);
    assert_eq!(pair(yaml, &as_json(json!({"Ref": "Data"}))).verdict, Unknown);
}

#[test]
fn a_sam_function_has_policies_of_every_kind() {
    let template = "
Transform: AWS::Serverless-2016-10-31
Resources:
  Job:
    Type: AWS::Serverless::Function
    Properties:
      Policies:
        - AWSLambdaExecute
        - S3ReadPolicy: {BucketName: reports}
        - Statement: [{Effect: Allow, Action: 'sqs:SendMessage', Resource: '*'}]
";
    assert_eq!(verdicts(&pair(template, template)), [("Job", Equivalent)]);
    assert_eq!(edit(template, "S3ReadPolicy", "S3CrudPolicy"), Widened);
    assert_eq!(edit(template, "AWSLambdaExecute", "AdministratorAccess"), Unknown);
    assert_eq!(
        edit(
            template,
            "Resources:",
            "Globals: {Function: {PermissionsBoundary: 'arn:aws:iam::111122223333:policy/cap'}}\nResources:"
        ),
        Narrowed
    );
    let without_template = template.replace("        - S3ReadPolicy: {BucketName: reports}\n", "");
    assert_eq!(edit(&without_template, "sqs:SendMessage", "sqs:*"), Widened);
}

#[test]
fn a_conditional_statement_shows_its_own_edit() {
    assert_eq!(edit(TEMPLATE, r#""kms:Decrypt""#, r#"["KMS:Decrypt"]"#), Equivalent);
    let report = pair(TEMPLATE, &TEMPLATE.replace(r#""kms:Decrypt""#, r#"["kms:Decrypt", "kms:Sign"]"#));
    assert_eq!((report.verdict, changed_values(&report)), (Widened, vec!["kms:Sign"]));
    let branches = r#"{<<: *all, Action: "kms:Decrypt"}, !Ref AWS::NoValue"#;
    assert_eq!(edit(TEMPLATE, branches, r#"!Ref AWS::NoValue, {<<: *all, Action: "kms:Decrypt"}"#), Mixed);
}

#[test]
fn what_a_template_makes_at_deployment_is_not_passed_over() {
    let resources = [
        "Fn::ForEach::R: [N, [a, OLD], {'R${N}': {Type: AWS::IAM::Role}}]",
        "R: {Type: AWS::IAM::Role, Properties: !If [IsLive, {ManagedPolicyArns: [OLD]}, {}]}",
        "R: {Type: AWS::IAM::Role, Properties: {Path: /, Fn::Transform: {Name: AWS::Include, Parameters: {Location: OLD}}}}",
        "A: {Type: AWS::Serverless::Api, Properties: {Auth: {ResourcePolicy: {SourceVpcWhitelist: [OLD]}}}}",
        "S: {Type: AWS::CloudFormation::Stack, Properties: {Parameters: {TrustedAccount: OLD}}}",
    ];
    for resource in resources {
        assert_eq!(edit(&format!("{TEMPLATE}  {resource}\n"), "OLD", "NEW"), Unknown, "{resource}");
    }
}

#[test]
fn yaml_is_not_misread_for_its_spaces_or_its_last_line() {
    let error = try_compare(&TEMPLATE.replace("Type: ", "Type:\u{A0}"), Some(TEMPLATE)).unwrap_err();
    assert!(error.message.contains("no-break space") && error.line == 3, "{error}");
    let like_a_prompt = "Effect: Allow\nAction: s3:GetObject\nResource:\n- arn:aws:s3:::a\n- arn:aws:s3:::b/old$";
    assert_eq!(edit(like_a_prompt, "old", "new"), Mixed);
}

#[test]
fn a_reference_rests_on_all_that_decides_it() {
    let text = |resource: &str, reference: &str| {
        let statement = format!("{{Effect: Allow, Action: 's3:*', Resource: {reference}}}");
        let policy =
            format!("{{Type: AWS::IAM::ManagedPolicy, Properties: {{PolicyDocument: {{Statement: [{statement}]}}}}}}");
        format!(
            "Parameters:\n  S: {{Type: String, Description: OLD}}\nMappings:\n  M: {{a: {{k: x}}, b: {{k: y, other: OLD}}}}\nResources:\n  P: {policy}\n  R: {resource}\n"
        )
    };
    let cases = [
        (Unknown, "{Type: AWS::S3::Bucket, Properties: {BucketName: OLD}}", "!GetAtt R.Arn"),
        (Equivalent, "{Type: AWS::Lambda::Function, Properties: {Handler: OLD}}", "!GetAtt R.Arn"),
        (Unknown, "{Type: AWS::SSM::Parameter, Properties: {Value: OLD}}", "!GetAtt R.Value"),
        (Unknown, "{Type: 'Custom::Lookup', Properties: {Query: OLD}}", "!Ref R"),
        (Unknown, "{Type: AWS::S3::Bucket, Properties: {BucketName: !FindInMap [M, !Ref S, other]}}", "!GetAtt R.Arn"),
        (Equivalent, "{Type: AWS::S3::Bucket}", "!FindInMap [M, !Ref S, k]"),
    ];
    for (verdict, resource, reference) in cases {
        assert_eq!(edit(&text(resource, reference), "OLD", "NEW"), verdict, "{resource}");
    }
    // Nothing keeps two APIs from having one name.
    let api = "{Type: AWS::ApiGateway::RestApi, Properties: {Name: api}}";
    assert_eq!(edit(&format!("{}  Q: {api}\n", text(api, "!Ref R")), "!Ref R", "!Ref Q"), Mixed);
}

#[test]
fn a_macro_is_given_the_whole_template() {
    let text =
        "Transform: Expand\nDescription: a\nResources:\n  Q: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: 1}}\n";
    assert_eq!([edit(text, "Seconds: 1", "Seconds: 2"), edit(text, "n: a", "n: b")], [Unknown, Equivalent]);
}

#[test]
fn a_bare_no_is_false() {
    let text = "Effect: Deny\nAction: '*'\nResource: '*'\nCondition: {Bool: {'aws:SecureTransport': 'false'}}";
    assert_eq!([edit(text, "'false'", "no"), edit(text, "'false'", "on")], [Equivalent, Mixed]);
}

#[test]
fn loops_includes_and_computed_names_keep_what_they_depend_on() {
    let role = |arn: &str| format!("{{Type: AWS::IAM::Role, Properties: {{ManagedPolicyArns: [{arn}]}}}}");
    let each = |body: &str| format!("Fn::ForEach::L: [N, [A], {{{body}}}]");
    let include = |file: &str| format!("Fn::Transform: {{Name: AWS::Include, Parameters: {{Location: {file}}}}}");
    let looped = |arn: &str| each(&format!("'R${{N}}': {}", role(arn)));
    let plain = |arn: &str| format!("R: {}", role(arn));
    let guarded = |name: &str| each(&format!("'R${{N}}': {{Type: AWS::IAM::Role, Condition: {name}}}"));
    let parameter = || "Parameters: {ArnA: {Type: String, Default: OLD}}".to_owned();
    let condition = || "Conditions: {IsA: !Equals [!Ref S, OLD]}".to_owned();
    let (choice, function) = (plain("!If [IsA, a, b]"), "F: {Type: AWS::Serverless::Function}".to_owned());
    let logs = each("'B${N}': {Type: AWS::Logs::LogGroup, Properties: {LogGroupName: OLD}}");
    let cases = [
        (Unknown, condition(), guarded("IsA")),
        (Unknown, condition(), guarded("!Sub 'Is${N}'")),
        (Equivalent, condition(), guarded("!Sub 'Has${N}'")),
        (Unknown, format!("Conditions: {{{}}}", each("'Is${N}': !Equals [!Ref S, OLD]")), choice.clone()),
        (Unknown, format!("Conditions: {{{}}}", include("OLD")), choice),
        (Unknown, parameter(), looped("{Ref: !Sub 'Arn${N}'}")),
        (Unknown, parameter(), looped("!Sub '${Arn${N}}'")),
        (Equivalent, parameter(), looped("{Ref: !Sub 'Other${N}'}")),
        (Equivalent, parameter(), looped("!Ref N")),
        (Unknown, parameter(), include("file")),
        (Unknown, format!("{}\nMappings: {{{}}}", parameter(), include("file")), plain("!FindInMap [M, a, b]")),
        (Unknown, format!("Parameters: {{{}}}", include("OLD")), plain("!Ref ArnA")),
        (Unknown, format!("Globals: {{{}}}", include("OLD")), function.clone()),
        (Unknown, format!("Globals: {{Api: {{{}}}}}", include("OLD")), function),
        (Unknown, String::new(), format!("{logs}, {}", plain("!Ref BA"))),
        (Equivalent, String::new(), format!("{logs}, {}", plain("!Ref Elsewhere"))),
    ];
    for (verdict, sections, resources) in cases {
        let text = format!("AWSTemplateFormatVersion: '2010-09-09'\n{sections}\nResources: {{{resources}}}\n");
        assert_eq!(edit(&text, "OLD", "NEW"), verdict, "{text}");
    }
}

#[test]
fn no_value_overrides_the_global_boundary() {
    let text = "Globals: {Function: {PermissionsBoundary: 'arn:aws:iam::111122223333:policy/cap'}}
Resources: {F: {Type: AWS::Serverless::Function, Properties: {Handler: h}}}";
    assert_eq!(edit(text, "Handler: h", "PermissionsBoundary: !Ref AWS::NoValue"), Widened);
}

#[test]
fn two_roles_named_no_value_are_two() {
    let role = "{Type: AWS::IAM::Role, Properties: {RoleName: !Ref AWS::NoValue}}";
    let text =
        format!("{TEMPLATE}  A: {role}\n  Z: {role}\n").replace("!FindInMap [Queues, main, arn]", "!GetAtt A.Arn");
    assert_eq!(edit(&text, "A.Arn", "Z.Arn"), Mixed);
}
