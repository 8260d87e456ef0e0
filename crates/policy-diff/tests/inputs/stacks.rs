//! Templates in a tree: nested stacks, files of parameters and CDK's output.

use policy_diff::Verdict::{Narrowed, Unknown, Widened};
use serde_json::json;

use crate::tree::{Tree, doubt, places};
use crate::{allow, as_json, changed_values, verdicts};

const PARENT: &str = "Parameters:
  Stage: {Type: String}
Conditions:
  IsProd: !Equals [!Ref Stage, prod]
Resources:
  App:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: ./stacks/app.yaml
      Parameters:
        Actions: s3:GetObject,s3:ListBucket
  Reader:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Statement:
          - {Effect: Allow, Action: 'sqs:ReceiveMessage', Resource: !GetAtt App.Outputs.Queues}
";

const CHILD: &str = "Parameters:
  Actions: {Type: CommaDelimitedList}
  Bucket: {Type: String, Default: data}
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Statement: [{Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: ec2.amazonaws.com}}]
  Policy:
    Type: AWS::IAM::Policy
    Properties:
      PolicyName: app
      Roles: [!Ref Role]
      PolicyDocument:
        Statement:
          - {Effect: Allow, Action: !Ref Actions, Resource: !Sub 'arn:aws:s3:::${Bucket}/in/*'}
Outputs:
  Queues: {Value: 'arn:aws:sqs:*:*:app-*'}
";

fn nested() -> Tree {
    Tree::of("main.yaml", PARENT).with("stacks/app.yaml", CHILD)
}

#[test]
fn a_child_is_judged_with_its_parents_parameters_and_its_defaults() {
    let report = nested().edit("main.yaml", "s3:ListBucket", "s3:ListBucket, s3:PutObject");
    assert_eq!(verdicts(&report), [("App/Role", Widened)]);
    assert_eq!((changed_values(&report), places(&report)), (vec!["s3:PutObject"], vec![("main.yaml", 11)]));
    assert!(as_json(&report).contains("arn:aws:s3:::data/in/"));
    assert_eq!(verdicts(&nested().edit("stacks/app.yaml", "/in/*", "/*")), [("App/Role", Widened)]);
    let explicit = nested().edit("main.yaml", "        Actions:", "        Bucket: data\n        Actions:");
    assert_eq!(verdicts(&explicit), []);
}

#[test]
fn outputs_flow_back_to_the_parent() {
    assert_eq!(verdicts(&nested().edit("stacks/app.yaml", "app-*", "app-in")), [("Reader", Narrowed)]);
}

#[test]
fn a_child_exists_only_under_its_stacks_condition() {
    let report = nested().edit("main.yaml", "Stack\n", "Stack\n    Condition: IsProd\n");
    assert!(report.verdict == Narrowed && report.subjects.iter().any(|own| own.id == "App/Role"));
}

#[test]
fn two_stacks_of_one_template_and_stacks_of_stacks_stay_apart() {
    let stack = |id, url| format!("  {id}: {{Type: AWS::Serverless::Application, Properties: {{Location: {url}}}}}\n");
    let tree = nested().with("top.yaml", format!("Resources:\n{}{}", stack("A", "main.yaml"), stack("B", "main.yaml")));
    let report = tree.edit("stacks/app.yaml", "/in/*", "/*");
    assert_eq!(verdicts(&report), [("A/App/Role", Widened), ("B/App/Role", Widened)]);
}

#[test]
fn a_child_that_cannot_be_opened_is_judged_alone() {
    for url in ["https://example.com/stacks/app.yaml", "../stacks/app.yaml"] {
        let tree = nested().edited("main.yaml", "./stacks/app.yaml", url);
        assert_eq!(changed_values(&tree.edit("stacks/app.yaml", "ec2.", "ecs.")).len(), 2);
        assert_eq!(verdicts(&tree.edit("main.yaml", "s3:ListBucket", "s3:*"))[0], ("App", Unknown));
    }
    let with_macro = nested().edited("stacks/app.yaml", "Outputs:", "Transform: Ours\nOutputs:");
    assert!(verdicts(&with_macro.edit("stacks/app.yaml", "ec2.", "ecs.")).iter().any(|(id, _)| *id == "Role"));
}

#[test]
fn a_broken_or_endless_child_is_unknown_and_the_parent_is_still_judged() {
    let broken = nested().edited("stacks/app.yaml", "[!Ref Role]", "[!Ref Role");
    assert!(doubt(&nested().to(&broken)).starts_with("stacks/app.yaml:1"));
    let report = nested().to(&broken.edited("main.yaml", "ReceiveMessage", "*"));
    assert_eq!(verdicts(&report), [("Reader", Widened), ("stacks/app.yaml", Unknown)]);
    assert!(doubt(&nested().edit("main.yaml", "./stacks/app.yaml", "main.yaml")).contains("nest more than 8 deep"));
}

#[test]
fn a_template_that_stops_being_one_is_unknown() {
    let tree = Tree::of("app.yaml", CHILD);
    for text in ["", "Resorces: {}", "\0"] {
        assert_eq!(verdicts(&tree.to(&tree.with("app.yaml", text))), [("app.yaml", Unknown)], "{text}");
    }
    assert_eq!(verdicts(&tree.to(&tree.with("app.yaml", format!("\u{FEFF}{}", CHILD.replace('\n', "\r\n"))))), []);
}

#[test]
fn a_policy_text_that_is_no_json_costs_only_its_own_resource() {
    let raw = "  Raw: {Type: AWS::IAM::ManagedPolicy, Properties: {PolicyDocument: '{\"Statement\": [oops'}}\nOutputs:";
    let tree = Tree::of("app.yaml", CHILD.replace("Outputs:", raw));
    let report = tree.to(&tree.edited("app.yaml", "oops", "whoops").edited("app.yaml", "/in/*", "/*"));
    assert_eq!(verdicts(&report), [("Raw", Unknown), ("Role", Widened), ("app.yaml", Unknown)]);
    assert_eq!(verdicts(&tree.edit("app.yaml", "/in/*", "/*")), [("Role", Widened)]);
}

#[test]
fn a_file_of_parameters_is_judged_with_its_template() {
    let forms = [
        json!([{"ParameterKey": "Actions", "ParameterValue": "s3:GetObject"}]),
        json!({"Parameters": {"Actions": "s3:GetObject"}}),
        json!([
            {"ParameterKey": "Actions", "ParameterValue": "s3:GetObject"},
            {"ParameterKey": "Bucket", "UsePreviousValue": true},
        ]),
        json!(["Actions=s3:GetObject"]),
    ];
    for form in forms {
        let alone = Tree::of("params/prod.json", form.to_string());
        assert_eq!(
            verdicts(&alone.with("app.yaml", CHILD).edit("params/prod.json", "GetObject", "*")),
            [("Role", Widened)]
        );
        assert_eq!(alone.edit("params/prod.json", "GetObject", "*").verdict, Unknown);
    }
}

#[test]
fn a_secret_that_a_parent_passes_stays_masked() {
    let tree = nested().edited("stacks/app.yaml", "Default: data", "NoEcho: true").edited(
        "main.yaml",
        "        Actions:",
        "        Bucket: hunter2hunter2\n        Actions:",
    );
    let report = tree.edit("stacks/app.yaml", "/in/*", "/*");
    assert!(report.verdict == Widened && !as_json(&report).contains("hunter2"));
}

fn assembly(hash: &str, action: &str) -> Tree {
    let url = json!({"Fn::Join": ["", ["https://s3.", {"Ref": "AWS::URLSuffix"}, format!("/assets/{hash}.json")]]});
    let parent = json!({"Resources": {
        "Inner": {
            "Type": "AWS::CloudFormation::Stack",
            "Properties": {"TemplateURL": url},
            "Metadata": {"aws:asset:path": "AppInner.nested.template.json"},
        },
        "Handler": {
            "Type": "AWS::Lambda::Function",
            "Properties": {"Code": {"S3Key": format!("{hash}.zip")}, "Role": "arn:aws:iam::111122223333:role/app"},
            "Metadata": {"aws:asset:path": format!("asset.{hash}")},
        },
        "Deployment": {"Type": "Custom::CDKBucketDeployment", "Properties": {"SourceObjectKeys": [format!("{hash}.zip")]}},
        "CDKMetadata": {"Type": "AWS::CDK::Metadata", "Properties": {"Analytics": format!("v2:deflate64:{hash}")}},
    }});
    let document: serde_json::Value = serde_json::from_str(&allow(action)).unwrap();
    let child =
        json!({"Resources": {"P": {"Type": "AWS::IAM::ManagedPolicy", "Properties": {"PolicyDocument": document}}}});
    Tree::of("cdk.out/App.template.json", parent.to_string())
        .with("cdk.out/AppInner.nested.template.json", child.to_string())
        .with("cdk.out/tree.json", json!({"tree": {"props": document, "hash": hash}}).to_string())
        .with("cdk.out/manifest.json", json!({"assumeRoleArn": hash}).to_string())
        .with(&format!("cdk.out/asset.{hash}/policy.json"), allow(action))
}

#[test]
fn in_cdk_out_only_the_templates_count_and_new_hashes_are_no_change() {
    let before = assembly("0a1b", "s3:GetObject");
    assert_eq!(verdicts(&before.to(&assembly("2c3d", "s3:GetObject"))), []);
    assert_eq!(verdicts(&before.to(&assembly("2c3d", "s3:*"))), [("Inner/P", Widened)]);
}

#[test]
fn a_stacks_metadata_counts_only_while_its_url_is_that_of_the_asset() {
    let (before, path) = (assembly("0a1b", "s3:GetObject"), "cdk.out/App.template.json");
    assert_eq!(verdicts(&before.edit(path, "/assets/", "/theirs/")), [(path, Unknown)]);
    let plain = before.edited(path, "0a1b.json", "v1.yaml");
    assert_eq!(verdicts(&plain.edit(path, "v1.yaml", "v2.yaml")), [("Inner", Unknown)]);
}

#[test]
fn sams_overrides_are_judged_with_their_template() {
    let files = [
        ("samconfig.toml", "[prod.deploy.parameters]\nparameter_overrides = \"Actions=\\\"s3:GetObject\\\" Old=1\"\n"),
        ("samconfig.toml", "[a.deploy.parameters]\nparameter_overrides = [\n  # Ours\n  'Actions=s3:GetObject',\n]\n"),
        ("samconfig.yaml", "prod:\n  deploy:\n    parameters:\n      parameter_overrides: [Actions=s3:GetObject]\n"),
    ];
    for (path, text) in files {
        let tree = Tree::of("template.yaml", CHILD).with(path, text);
        assert_eq!(verdicts(&tree.edit(path, "GetObject", "*")), [("Role", Widened)], "{text}");
        assert_eq!(verdicts(&tree.to(&tree.with(path, format!("{text}# More\n")))), [], "{text}");
    }
}

#[test]
fn a_pick_keeps_what_its_template_includes_or_cannot_open() {
    let include = "{'Fn::Transform': {Name: 'AWS::Include', Parameters: {Location: ../shared/a.json}}}";
    let including =
        format!("Resources:\n  P: {{Type: AWS::IAM::ManagedPolicy, Properties: {{PolicyDocument: {include}}}}}");
    let nesting = "Resources:\n  S: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: ../shared/a.json}}";
    let child = json!({"Transform": "Ours", "Resources": {"P": {"Type": "AWS::IAM::ManagedPolicy", "Properties": {
        "PolicyDocument": serde_json::from_str::<serde_json::Value>(&allow("s3:GetObject")).unwrap(),
    }}}});
    for (parent, used) in [(&*including, allow("s3:GetObject")), (nesting, child.to_string())] {
        let tree = Tree::of("app/main.yaml", parent).with("shared/a.json", &used).with("shared/b.json", &used);
        let picked = |path| tree.picking(&tree.edited(path, "GetObject", "*"), &["app"]).unwrap();
        assert!(verdicts(&picked("shared/a.json")).iter().any(|(_, verdict)| *verdict == Widened), "{parent}");
        assert_eq!(verdicts(&picked("shared/b.json")), []);
    }
}
