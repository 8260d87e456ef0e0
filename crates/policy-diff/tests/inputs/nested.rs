//! Access that stands inside something else: a module's arguments, a stack's body, another tool's file.

use policy_diff::Verdict::{self, Equivalent, Unknown, Widened};
use serde_json::{Value, json};

use crate::plans::{change, plan_json};
use crate::{allow, edit, plan};

const CAP: &str = "arn:aws:iam::111122223333:policy/cap";

fn update(address: &str, before: Value, after: Value) -> Verdict {
    plan(&plan_json(&[change(address, &["update"], before, after, json!({}))], json!([])).to_string()).verdict
}

#[test]
fn a_module_is_unknown_when_any_argument_but_a_label_changes() {
    let text = r#"
        module "ci" {
          source                        = "./modules/iam-role"
          subjects                      = ["repo:acme/app:*"]
          role_permissions_boundary_arn = "arn:aws:iam::111122223333:policy/cap"
          tags                          = { team = "a" }
        }
        module "job" {
          source           = "./modules/function"
          memory           = 128
          trusted_entities = ["edgelambda.amazonaws.com"]
          extra            = { s3 = { actions = ["s3:GetObject"], resources = ["*"] } }
        }"#;
    let edits = [
        (Unknown, "acme/app", "acme/*"),
        (Unknown, "policy/cap", "policy/other"),
        (Widened, "role_permissions_boundary_arn =", "#"),
        (Unknown, "edgelambda", "ec2"),
        (Unknown, "s3:GetObject", "s3:*"),
        (Unknown, "128", "256"),
        (Equivalent, "team = \"a\"", "team = \"b\""),
    ];
    for (verdict, old, new) in edits {
        assert_eq!(edit(text, old, new), verdict, "{old} to {new}");
    }
}

#[test]
fn a_stack_in_a_plan_holds_its_template() {
    let stack = |before: String, after: String| {
        update("aws_cloudformation_stack.s", json!({"template_body": before}), json!({"template_body": after}))
    };
    let as_json = |role, action| {
        let properties = json!({"Roles": [role], "PolicyDocument": allow(action)});
        json!({"Resources": {"P": {"Type": "AWS::IAM::Policy", "Properties": properties}}}).to_string()
    };
    assert_eq!(stack(as_json("a", "s3:GetObject"), as_json("a", "s3:*")), Widened);
    assert_eq!(stack(as_json("a", "s3:*"), as_json("b", "s3:*")), Widened);
    let as_yaml =
        |arn| format!("Resources:\n  R:\n    Type: AWS::IAM::Role\n    Properties: {{ManagedPolicyArns: [{arn}]}}");
    assert_eq!(stack(as_yaml("a"), as_yaml("b")), Unknown);
}

#[test]
fn boundaries_and_attachments_count_under_any_provider() {
    let manifest = |spec| json!({"manifest": {"spec": spec}});
    let capped = manifest(json!({"permissionsBoundary": CAP}));
    assert_eq!(update("kubernetes_manifest.r", capped, manifest(json!({}))), Widened);
    assert_eq!(update("vault_aws_secret_backend_role.r", json!({}), json!({"policy_arns": [CAP]})), Unknown);
    let scaling = |name| json!({"policy_arn": format!("arn:aws:autoscaling:eu-west-1:111122223333:{name}")});
    assert_eq!(update("acme_alarm.a", scaling("a"), scaling("b")), Equivalent);
}

#[test]
fn statements_count_outside_a_document() {
    let text = "
service: reports
provider:
  iam:
    role:
      statements: [{Effect: Allow, Action: 's3:PutObject', Resource: '*'}]
resources:
  Resources:
    Bus:
      Type: AWS::Events::EventBusPolicy
      Properties:
        Statement: {Effect: Allow, Principal: '*', Action: 'events:PutEvents', Resource: '*'}
";
    assert_eq!(edit(text, "s3:PutObject", "s3:*"), Widened);
    assert_eq!(edit(text, "events:PutEvents", "events:*"), Widened);
}
