//! Changed files that no root module and no template reads.

use policy_diff::Verdict::{Equivalent, Narrowed, Unknown, Widened};

use crate::tree::{Tree, doubt, places};
use crate::{allow, changed_values, verdicts};

const SERVERLESS: &str = "service: shop
custom:
  bucket: orders
provider:
  name: aws
  memorySize: 128
  iam:
    role:
      statements:
        - Effect: Allow
          Action: [s3:GetObject]
          Resource: arn:aws:s3:::${self:custom.bucket}/${opt:stage}/*
functions:
  get:
    handler: get.main
";

#[test]
fn a_change_with_no_iam_in_it_is_only_counted() {
    let before = Tree::of("README.md", allow("s3:GetObject"))
        .with("package.json", r#"{"scripts": {"all": "run-s build:*"}}"#)
        .with("package-lock.json", "{")
        .with("ci.yml", "on: [push\n")
        .with("app.py", "print(1)");
    let after = Tree::of("README.md", allow("*")).with("package.json", "{}").with("ci.yml", "on: [pull\n");
    let report = before.to(&after);
    assert_eq!((report.verdict, &*report.headline), (Equivalent, "No policy changes in these files"));
    assert_eq!(report.notes, ["5 changed files hold no IAM that can be read."]);
}

#[test]
fn only_what_could_matter_is_read() {
    let tree = Tree::of("iam/app.json", allow("s3:GetObject")).with("src/app.ts", "").with("data/big.json", "{}");
    let after = tree.edited("iam/app.json", "GetObject", "*");
    assert_eq!(verdicts(&tree.to(&after)), [("policy", Widened)]);
    assert_eq!([tree.read.take(), after.read.take()], [["iam/app.json"]; 2]);
}

#[test]
fn policy_files_are_judged_alone_added_removed_and_renamed() {
    let before = Tree::of("a.json", allow("s3:GetObject"))
        .with("b.yaml", "Statement:\n- {Effect: Allow, Action: 'sqs:*', Resource: '*'}");
    let after = Tree::of("iam/a.json", allow("s3:GetObject")).with("c.json", allow("kms:Decrypt"));
    assert_eq!(verdicts(&before.to(&after)), [("b.yaml", Narrowed), ("c.json", Widened)]);
}

#[test]
fn a_policy_file_that_stops_parsing_is_unknown() {
    let tree = Tree::of("a.json", allow("s3:GetObject"));
    for text in ["", "{\n\"Statement\": [", "gone", &allow("*").replace("Resource", "Resorce")] {
        let report = tree.to(&tree.with("a.json", text));
        assert_eq!(report.verdict, Unknown, "{text}");
    }
    assert!(doubt(&tree.to(&tree.with("a.json", "{\n\"Statement\": ["))).starts_with("a.json:2:15, after the change:"));
}

#[test]
fn a_policy_template_is_judged_with_its_placeholders_unknown() {
    let text = r#"{"Version": "2012-10-17", "Statement": [
      {"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": "${lookup(arns, "data")}/$${aws:username}"},
      {"Effect": "Allow", "Action": "kms:Decrypt", "Resource": ${jsonencode(keys)}}]}"#;
    let tree = Tree::of("app.json.tpl", text);
    let report = tree.edit("app.json.tpl", "\"s3:GetObject\"", "\"s3:GetObject\", \"s3:PutObject\"");
    assert_eq!((report.verdict, places(&report)), (Widened, vec![("app.json.tpl", 2)]));
    assert_eq!(tree.edit("app.json.tpl", "(keys)", "(others)").verdict, Unknown);
    let branched =
        tree.edited("app.json.tpl", "\"kms:Decrypt\"", "%{ if wide }\"kms:*\"%{ else }\"kms:Decrypt\"%{ endif }");
    let report = branched.edit("app.json.tpl", "\"s3:GetObject\"", "\"s3:GetObject\", \"s3:PutObject\"");
    assert!(report.verdict != Equivalent && report.subjects[0].id == "policy");
    assert_eq!(tree.edit("app.json.tpl", "      {", "{").verdict, Equivalent);
}

#[test]
fn the_statements_of_serverless_yml_are_judged_and_its_other_settings_cost_nothing() {
    let edit = |old, new| Tree::of("serverless.yml", SERVERLESS).edit("serverless.yml", old, new);
    let report = edit("[s3:GetObject]", "[s3:GetObject, s3:PutObject]");
    assert_ne!(report.verdict, Equivalent);
    assert_eq!(changed_values(&report), ["s3:PutObject"]);
    assert_eq!(edit("128", "256").verdict, Equivalent);
    assert_ne!(edit("bucket: orders", "bucket: '*'").verdict, Equivalent);
    assert_ne!(edit("get.main", "get.main\n    role: Admin").verdict, Equivalent);
}

#[test]
fn a_manifest_with_a_policy_inside_does_not_pass() {
    let policy = format!("kind: Policy\nspec:\n  replicas: 1\n  document: |\n    {}\n", allow("s3:GetObject"));
    for text in
        [policy.clone(), format!("kind: Deployment\nreplicas: 1\n---\n{}", policy.replace("replicas: 1", "x: y"))]
    {
        let tree = Tree::of("k8s/app.yaml", text);
        assert_ne!(tree.edit("k8s/app.yaml", "GetObject", "*").verdict, Equivalent);
        assert_eq!(tree.edit("k8s/app.yaml", "replicas: 1", "replicas: 2").verdict, Equivalent);
    }
    let values = Tree::of("values.yaml", "attach:\n- arn:aws:iam::aws:policy/ReadOnlyAccess\n");
    assert_eq!(values.edit("values.yaml", "ReadOnly", "Administrator").verdict, Unknown);
}

#[test]
fn terragrunt_inputs_about_access_are_unknown_and_only_plain_iam_is_quoted() {
    let text = "inputs = {\n  password = \"Action hunter2\", actions = [\"s3:GetObject\"]\n}\n";
    let tree = Tree::of("terragrunt.hcl", text).with("net/terragrunt.hcl", "inputs = { size = 1 }");
    let after = tree.edited("terragrunt.hcl", "s3:GetObject", "s3:*").edited("terragrunt.hcl", "hunter2", "hunter3");
    let report = tree.to(&after);
    assert_eq!(verdicts(&report), [("terragrunt.hcl", Unknown)]);
    assert_eq!(changed_values(&report), ["s3:GetObject", "s3:*"]);
    assert!(!crate::as_json(&report).contains("hunter"));
    assert_eq!(tree.edit("net/terragrunt.hcl", "1", "2").verdict, Equivalent);
    assert_eq!(tree.edit("terragrunt.hcl", "inputs", "# Ours\ninputs").verdict, Equivalent);
}

#[test]
fn code_that_defines_iam_gets_one_note_unless_its_template_changed_too() {
    let before = Tree::of("lib/stack.ts", "bucket.grantRead(role);");
    let after = before.edited("lib/stack.ts", "Read", "ReadWrite");
    let report = before.to(&after);
    assert!(report.verdict == Equivalent && report.notes.len() == 1 && report.notes[0].contains("lib/stack.ts"));
    let template = r#"{"Resources": {"Queue": {"Type": "AWS::SQS::Queue"}}}"#;
    let synthesised = before.to(&after.with("cdk.out/App.template.json", template));
    assert!(!synthesised.notes.concat().contains("lib/stack.ts"));
}

#[test]
fn every_document_of_a_manifest_is_read() {
    let attachment = "kind: RolePolicyAttachment\nspec:\n  policyArnRef:\n    name: readonly\n";
    let policy = format!("kind: Policy\ndocument: |\n  {}\n---\n", allow("s3:GetObject"));
    for text in [attachment.into(), policy.clone() + attachment, format!("{policy}{attachment}{{{{- end }}}}\n")] {
        assert_eq!(Tree::of("k.yaml", &text).edit("k.yaml", "readonly", "admin").verdict, Unknown, "{text}");
    }
}

#[test]
fn a_word_with_a_colon_is_an_action_only_by_its_service_or_its_verb() {
    let added = |word| Tree::of("k.yaml", "a: b\n").edit("k.yaml", "b", word).verdict;
    assert_eq!(["dedicated=gpu:NoSchedule", "test:E2E"].map(added), [Equivalent; 2]);
    assert_eq!(["glue:GetTable", "kms:Decrypt", "athena:Start*"].map(added), [Unknown; 3]);
}
