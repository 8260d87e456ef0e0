//! CDK's templates in Jest's snapshot files.

use policy_diff::Verdict::{Equivalent, Unknown, Widened};

use crate::tree::{Tree, doubt, places};
use crate::{allow, changed_values, pair, try_compare, verdicts};

const PATH: &str = "test/__snapshots__/app.test.ts.snap";

const SNAPSHOT: &str = r#"// Jest Snapshot v1, https://goo.gl/fbAQLP

exports[`the \`app\` stack 1`] = `
{
  "Description": "Says "hello",
  "to": "all",
over two lines",
  "Resources": {
    "Handler": {
      "Properties": {
        "Code": Any<Object>,
        "Layers": [],
        "Timeout": 3,
      },
      "Type": "AWS::Lambda::Function",
    },
    "Policy": {
      "Properties": {
        "PolicyDocument": {
          "Statement": [
            {
              "Action": [
                "s3:GetObject",
              ],
              "Effect": "Allow",
              "Resource": {
                "Fn::Sub": "arn:\${AWS::Partition}:s3:::data/*",
              },
            },
          ],
          "Version": "2012-10-17",
        },
      },
      "Type": "AWS::IAM::ManagedPolicy",
    },
  },
}
`;

exports[`a button 1`] = `
<div>
  Hello
</div>
`;
"#;

/// Its text has an inner line that is indented as a member would be.
fn snapshot() -> String {
    SNAPSHOT.replace("\n  \"to\"", "\n \"to\"")
}

fn widened(text: &str) -> String {
    text.replace("\"s3:GetObject\",", "\"s3:GetObject\",\n                \"s3:PutObject\",")
}

fn as_older_jest(text: &str) -> String {
    let text = text.replace("{\n", "Object {\n").replace("[\n", "Array [\n").replace("[],", "Array [],");
    text.replace("\"hello\"", r#"\\"hello\\""#).replace("\"to\": \"all\"", r#"\\"to\\": \\"all\\""#)
}

#[test]
fn an_edit_is_judged_and_placed_in_each_style() {
    for text in [snapshot(), as_older_jest(SNAPSHOT), snapshot().replace('\n', "\r\n"), snapshot().replace('\n', " \n")]
    {
        let report = Tree::of(PATH, &text).to(&Tree::of(PATH, widened(&text)));
        assert_eq!((verdicts(&report), places(&report)), (vec![("Policy", Widened)], vec![(PATH, 24)]));
        assert_eq!(changed_values(&pair(&text, &widened(&text))), ["s3:PutObject"]);
    }
}

#[test]
fn a_newer_jest_a_renamed_test_and_other_exports_are_no_change() {
    let others =
        [as_older_jest(SNAPSHOT), snapshot().replace("stack 1", "synth 1"), snapshot().replace("Hello", "Bye")];
    for other in others {
        assert_eq!(pair(&snapshot(), &other).verdict, Equivalent);
    }
}

#[test]
fn a_snapshot_that_gives_parameters_is_no_file_of_parameters() {
    let text = snapshot().replace("\"Layers\": [],", "\"ParameterKey\": \"ParameterValue\",");
    assert_eq!(Tree::of(PATH, &text).to(&Tree::of(PATH, widened(&text))).verdict, Widened);
}

#[test]
fn each_export_is_a_unit() {
    let both = snapshot() + &snapshot().replace("stack 1", "stack 2").replace("button", "link");
    let report = pair(&both, &widened(&both));
    assert_eq!(verdicts(&report), [("the `app` stack 1: Policy", Widened), ("the `app` stack 2: Policy", Widened)]);
}

#[test]
fn one_export_stands_for_its_template_against_another_form() {
    let one = snapshot().split("exports[`a button").next().unwrap().to_owned();
    assert_eq!(pair(&one, &allow("*")).verdict, Widened);
    assert!(try_compare(&snapshot(), Some(&allow("*"))).unwrap_err().message.contains("exactly one"));
}

#[test]
fn a_template_that_the_test_printed_itself_is_read() {
    let printed = |action| {
        let resource =
            format!(r#"{{"Type": "AWS::IAM::ManagedPolicy", "Properties": {{"PolicyDocument": {}}}}}"#, allow(action));
        format!("exports[`app 1`] = `\n\"{{\n  \"Resources\": {{\"P\": {resource}}}\n}}\"\n`;\n")
    };
    assert_eq!(verdicts(&pair(&printed("s3:GetObject"), &printed("s3:*"))), [("P", Widened)]);
}

#[test]
fn no_cut_of_a_snapshot_passes_or_panics() {
    let (text, tree) = (snapshot(), Tree::of(PATH, snapshot()));
    for end in (0..text.find("`;").unwrap()).step_by(7) {
        for close in ["", "`;"] {
            assert_eq!(tree.to(&tree.with(PATH, format!("{}{close}", &text[..end]))).verdict, Unknown, "{end}");
        }
    }
    let report = tree.edit(PATH, "\"Timeout\": 3,", "Timeout");
    assert!(report.verdict == Unknown && doubt(&report).starts_with(&format!("{PATH}:13:9")));
}
