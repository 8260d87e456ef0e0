//! No secret reaches a report, wherever in the changeset it is.

use policy_diff_report::{Cause, Ignored, Reason, Side, Verdict, Warning};

use super::content::arguments;
use super::*;

const SECRET: &str = "hush\"hush";

fn with_secret(secret: &str, parts: Vec<PairedPart>) -> Changeset {
    let mut changeset = changeset(parts);
    changeset.secrets.add(&text(secret));
    changeset
}

#[test]
fn a_part_with_a_copy_is_decided_on_and_not_shown() {
    let copy = [when(allow(&["*"], &["*"]), "StringEquals", "k", SECRET)];
    let parts = vec![
        inline(&[], &copy),
        inline(&[], &[json!({ "Effect": "Allow", SECRET: 1 })]),
        attached(vec![], vec![named(text(SECRET))]),
        arguments(&[], &[("token", Unknown::call("upper", [text(SECRET)], Shape::Scalar).at(NOWHERE))]),
        PairedPart { pending: documents(&copy), ..inline(&[], &[]) },
    ];
    let report = report(&with_secret(SECRET, parts));
    assert_eq!(report.verdict, Verdict::Widened);
    assert!(report.subjects.iter().all(|subject| subject.parts[0].sensitive));
    assert!(!json!(report).to_string().contains("hush"));
}

#[test]
fn every_other_text_is_withheld_if_it_holds_one() {
    let said = || format!("It is {SECRET}.");
    let part = |content, is_marked| PairedPart {
        name: said(),
        is_marked,
        assumptions: vec![said()],
        ignored: vec![Ignored { reason: Reason::Echo, detail: said(), count: 1 }],
        warnings: vec![Warning { code: "code".into(), side: Side::After, message: said() }],
        ..paired(content)
    };
    let contents = [Content::Gap(Cause::Reference, said()), arguments(&[], &[(SECRET, text("1"))]).content];
    let mut changeset = with_secret(
        SECRET,
        contents.into_iter().flat_map(|content| [part(content.clone(), false), part(content, true)]).collect(),
    );
    changeset.notes.push(said());
    changeset.subjects.iter_mut().for_each(|subject| (subject.id, subject.event) = (said(), Some(said())));
    let report = report(&changeset);
    assert_eq!(report.subjects[0].parts[0].name, "bare");
    assert!(!json!(report).to_string().contains("hush"));
}

#[test]
fn an_address_keeps_its_names_and_loses_a_secret_key() {
    let id = |id: &str| {
        let mut changeset = with_secret("admin", vec![inline(&[], &[])]);
        changeset.subjects[0].id = id.into();
        report(&changeset).subjects.remove(0).id
    };
    assert_eq!(id("aws_iam_role.admin"), "aws_iam_role.admin");
    assert_eq!(id("module.m[\"admin\"].aws_iam_role.r"), "module.m[(sensitive)].aws_iam_role.r");
    assert_eq!(id("admin"), "(sensitive)");
}

#[test]
fn a_refusal_quotes_none() {
    let changeset = with_secret(SECRET, vec![inline(&[], &[json!({ "Effect": "Allow", SECRET: 1 })])]);
    let files = PerSide::new(FileId(0), FileId(1)).map(FileSet::empty);
    let refusal = policy_diff_analysis::report(
        &changeset,
        files.as_ref(),
        &Options::default(),
        &Default::default(),
        &Data::default(),
    )
    .unwrap_err();
    assert_eq!((&*refusal.message, refusal.suggestion), ("This sensitive value is not a valid policy.", None));
}
