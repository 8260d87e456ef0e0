//! Parts that are not plain grants: caps, arguments, gaps, and policies that unknown code takes in.

use policy_diff_analysis::changeset::Unjudged;
use policy_diff_inventory::Argument;
use policy_diff_report::{Cause, DataSet, Proof, Verdict};
use policy_diff_source::Origin;

use super::*;

pub fn arguments(before: &[(&str, Node)], after: &[(&str, Node)]) -> PairedPart {
    let argument =
        |(path, value): &(&str, Node)| Argument { path: (*path).into(), value: value.clone(), is_sensitive: false };
    paired(Content::Arguments(
        PerSide::new(before, after).map(|side| side.iter().map(argument).collect()),
        Unjudged::Because("Not modelled."),
    ))
}

#[test]
fn each_differing_argument_is_a_change() {
    let before = [("version", text("1")), ("arns", node(&json!(["a", "b"]))), ("order", node(&json!(["a", "b"])))];
    let after = [("version", text("2")), ("arns", node(&json!(["b", "c"]))), ("order", node(&json!(["b", "a"])))];
    let [part] = judged([arguments(&before, &after)]);
    assert_eq!(
        changes(&part),
        ["- version 1", "+ version 2", "- arns a", "+ arns c", r#"- order ["a", "b"]"#, r#"+ order ["b", "a"]"#]
    );
    let doubt = part.doubt.unwrap();
    assert_eq!((part.verdict, doubt.cause, &*doubt.explanation), (Verdict::Unknown, Cause::Reference, "Not modelled."));
}

#[test]
fn a_withheld_argument_gives_its_cause() {
    let later = Unknown::withheld(Origin::AfterApply, NOWHERE, "", Shape::Any).at(NOWHERE);
    let [part] = judged([arguments(&[], &[("arn", later)])]);
    assert_eq!(part.headline, "Not known until apply");
}

#[test]
fn a_gap_may_go_either_way() {
    let [part] = judged([paired(Content::Gap(Cause::HiddenByPlan, "The list is paged.".into()))]);
    assert_eq!((part.more_access, part.less_access, part.changes.len()), (Proof::Possible, Proof::Possible, 0));
}

#[test]
fn unknown_use_leaves_only_noise_settled() {
    let used =
        |after| PairedPart { has_unknown_use: true, ..inline(&[allow(&["s3:*"], &["*"])], &[allow(&[after], &["*"])]) };
    let [noise, less] = judged([used("S3:*"), used("s3:GetObject")]);
    assert_eq!(
        (noise.verdict, less.more_access, less.less_access),
        (Verdict::Equivalent, Proof::Possible, Proof::Proven)
    );
}

#[test]
fn an_absent_endpoint_policy_allows_everything() {
    let open = |action| json!({ "Effect": "Allow", "Principal": "*", "Action": action, "Resource": "*" });
    let endpoint = |before: &[Json], after: &[Json]| PairedPart { role: Role::Endpoint, ..inline(before, after) };
    let parts = judged([endpoint(&[open("s3:*")], &[]), endpoint(&[], &[open("s3:*")]), endpoint(&[], &[open("*")])]);
    assert!(parts[0].findings.is_empty(), "a cap grants nothing");
    assert_eq!(parts.map(|part| part.verdict), [Verdict::Widened, Verdict::Narrowed, Verdict::Equivalent]);
}

#[test]
fn an_aws_managed_policy_is_found_by_its_name() {
    let changeset = changeset(vec![attached(vec![], vec![named(text("arn:aws:iam::aws:policy/AdministratorAccess"))])]);
    assert_eq!(report(&changeset).wants, [DataSet::ManagedPolicies]);
    assert_eq!(
        report_with(&changeset, &Data::built_in()).subjects[0].parts[0].findings[0].rule,
        "administrator-access"
    );
}

#[test]
fn names_are_made_unique() {
    let mut changeset = changeset(vec![inline(&[], &[]); 3]);
    changeset.subjects.iter_mut().zip(["a", "a", "a (2)"]).for_each(|(subject, id)| subject.id = id.into());
    changeset.subjects[0].parts.push(inline(&[], &[]));
    let subjects = report(&changeset).subjects;
    assert_eq!(subjects.iter().map(|subject| &subject.id).collect::<Vec<_>>(), ["a", "a (3)", "a (2)"]);
    assert_eq!(subjects[0].parts[1].name, "policy (2)");
}
