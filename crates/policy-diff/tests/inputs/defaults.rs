//! A template's parameter whose default changes.

use policy_diff::Report;
use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};

use crate::tree::{Tree, places};
use crate::{as_json, edit, pair};

const TEMPLATE: &str = r#"Parameters:
  Debug: {Type: String, Default: "false", AllowedValues: ["true", "false"]}
  Tier: {Type: String, Default: bronze}
  Shelves: {Type: CommaDelimitedList, Default: "arn:aws:s3:::a"}
  Verbs: {Type: String, Default: "sqs:SendMessage"}
  Memory: {Type: Number, Default: 128}
Conditions:
  IsDebug: !Equals [!Ref Debug, "true"]
  IsGold: !Equals [!Ref Tier, gold]
  IsRich: !Or [!Condition IsGold, !Equals [!Ref Tier, platinum]]
Resources:
  Job: {Type: AWS::Lambda::Function, Properties: {MemorySize: !Ref Memory}}
  Access:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Statement:
          - {Effect: Allow, Action: "s3:ListBucket", Resource: !Ref Shelves}
          - {Effect: Allow, Action: !Split [",", !Ref Verbs], Resource: "*"}
          - !If [IsDebug, {Effect: Allow, Action: "ssm:StartSession", Resource: "*"}, !Ref AWS::NoValue]
          - !If [IsRich, {Effect: Allow, Action: "kms:Decrypt", Resource: "*"}, !Ref AWS::NoValue]
"#;

fn in_tree(old: &str, new: &str) -> Report {
    Tree::of("stack.yaml", TEMPLATE).edit("stack.yaml", old, new)
}

#[test]
fn a_changed_default_counts_where_the_parameter_is_not_set() {
    for (verdict, old, new) in [
        (Widened, r#"Default: "false""#, "Default: true"),
        (Widened, "bronze", "gold"),
        (Equivalent, "bronze", "silver"),
        (Widened, ":::a", ":::a, arn:aws:s3:::b"),
        (Mixed, ":::a", ":::b"),
        (Widened, "sqs:SendMessage", "sqs:SendMessage,sqs:PurgeQueue"),
        (Equivalent, "128", "256"),
    ] {
        assert_eq!([edit(TEMPLATE, old, new), in_tree(old, new).verdict], [verdict; 2], "{new}");
    }
    assert_eq!(pair(&TEMPLATE.replace("bronze", "gold"), TEMPLATE).verdict, Narrowed);
}

#[test]
fn the_report_names_the_parameter_and_points_at_its_default() {
    let report = in_tree("bronze", "gold");
    assert_eq!(report.subjects[0].parts[0].when.as_deref(), Some("Tier is not set"));
    assert!(as_json(&report).contains("is used for Tier when it is not set"));
    assert!(places(&report).contains(&("stack.yaml", 3)), "{:?}", places(&report));
    assert!(places(&in_tree(":::a", ":::b")).contains(&("stack.yaml", 4)));
    assert!(places(&in_tree("sqs:SendMessage", "sqs:*")).contains(&("stack.yaml", 5)));
    let table = "Mappings: {Keys: {bronze: {verb: 'kms:Verify'}, silver: {verb: 'kms:Sign'}}}";
    let looked_up = format!("{}{table}", TEMPLATE.replace(r#""s3:ListBucket""#, "!FindInMap [Keys, !Ref Tier, verb]"));
    let report = Tree::of("stack.yaml", looked_up).edit("stack.yaml", "Default: bronze", "Default: silver");
    assert!(report.verdict == Mixed && places(&report).contains(&("stack.yaml", 3)), "{:?}", places(&report));
    let elsewhere = pair(TEMPLATE, &TEMPLATE.replace("128", "256").replace("kms:Decrypt", "kms:*"));
    assert!(!as_json(&elsewhere).contains("Memory"));
}

#[test]
fn a_changed_default_hides_no_edit_that_needs_another_value() {
    let after = TEMPLATE.replace("bronze", "silver").replace("kms:Decrypt", "kms:*");
    assert_eq!(pair(TEMPLATE, &after).verdict, Widened);
}

#[test]
fn a_default_that_is_secret_or_looked_up_stays_unknown() {
    for declared in ["Type: String, NoEcho: true", "Type: 'AWS::SSM::Parameter::Value<String>'"] {
        let text = TEMPLATE.replace("Tier: {Type: String", &format!("Tier: {{{declared}"));
        assert!(!matches!(edit(&text, "bronze", "silver"), Equivalent | Narrowed), "{declared}");
    }
    let secret = TEMPLATE.replace("Type: CommaDelimitedList", "Type: CommaDelimitedList, NoEcho: true");
    assert_eq!(edit(&secret, ":::a", ":::b"), Unknown);
}

#[test]
fn an_edited_condition_is_located_at_its_definition() {
    let report = in_tree("!Ref Tier, gold", "!Ref Tier, iron");
    assert_eq!(report.verdict, Mixed);
    assert!(places(&report).iter().all(|place| *place == ("stack.yaml", 9)), "{:?}", places(&report));
}
