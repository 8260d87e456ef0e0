//! Values that the input does not show.

use policy_diff_core::unknown::symbol;
use policy_diff_core::{Earlier, Surroundings, parse};
use policy_diff_report::Verdict::{Equivalent, Narrowed, Widened};
use policy_diff_report::{Cause, Proof};
use policy_diff_source::Origin;

use super::*;

fn roots(before: Node, after: Node) -> Part {
    let [part] =
        judged([paired(Content::Documents(PerSide::new(before, after).map(|root| vec![Document::new(root)])))]);
    part
}

/// With `var.x` for each `@`.
fn edit(before: Json, after: Json) -> Part {
    roots(filled(&node(&before), &variable("var.x")), filled(&node(&after), &variable("var.x")))
}

#[test]
fn an_unknown_in_any_place_is_equal_to_itself_and_to_no_other() {
    let with = |key: &str, value: Json| {
        let mut statement = allow(&["s3:*"], &["*"]);
        statement[key] = value;
        statement
    };
    for shape in [
        json!("@"),
        json!({ "Statement": "@" }),
        json!({ "Statement": ["@"] }),
        json!({ "Statement": [], "@": 0 }),
        json!({ "Version": "@", "Statement": [] }),
        with("@", json!(0)),
        with("Not@", json!("x")),
        with("Effect", json!("@")),
        with("Action", json!("s3:@")),
        with("Principal", json!("@")),
        with("Principal", json!({ "@": 0 })),
        with("Principal", json!({ "AWS": "arn:aws:iam::@:root" })),
        with("Condition", json!("@")),
        with("Condition", json!({ "@": 0 })),
        with("Condition", json!({ "String@": { "k": "v" } })),
        with("Condition", json!({ "StringEquals": "@" })),
        with("Condition", json!({ "StringEquals": { "@": 0 } })),
        with("Condition", json!({ "StringEquals": { "aws:PrincipalTag/@": "v" } })),
        with("Condition", json!({ "NumericLessThan": { "k": "@" } })),
    ] {
        let [x, y] = ["var.x", "var.y"].map(|name| filled(&node(&shape), &variable(name)));
        assert_ne!(roots(x, y).more_access, Proof::RuledOut, "{shape}");
        let [x, y] =
            ["x", "y"].map(|name| filled(&node(&shape), &Unknown::attribute("data.a.b", name, [], Shape::Any)));
        assert_eq!(roots(x.clone(), x.clone()).verdict, Equivalent, "{shape}");
        let part = roots(x, y);
        assert_eq!(
            (part.more_access, part.doubt.as_ref().unwrap().cause),
            (Proof::Possible, Cause::Reference),
            "{shape}"
        );
        assert!(!json!(part).to_string().contains(|c| c >= '\u{E000}'), "{shape}");
    }
}

#[test]
fn an_example_names_the_unknown() {
    let part = edit(allow(&["s3:GetObject"], &["@/*"]), allow(&["s3:GetObject", "s3:PutObject"], &["@/*"]));
    assert_eq!(part.examples[0].sentence, "Now allowed: s3:PutObject on ${var.x}/example");
    assert!(part.examples[0].request.context.is_empty());
}

#[test]
fn a_redefined_unknown_says_so() {
    let side =
        |default| filled(&node(&allow(&["s3:*"], &["@"])), &Unknown::input("var.x", [text(default)], Shape::Any));
    assert_eq!(changes(&roots(side("a"), side("b"))), ["- Resource ${var.x}", "+ Resource ${var.x (redefined)}"]);
}

#[test]
fn text_cannot_pass_for_an_unknown() {
    for forged in [symbol(&variable("var.x")), "${var.x}".into()] {
        assert_ne!(edit(allow(&["s3:*"], &["@"]), allow(&["s3:*"], &[&forged])).more_access, Proof::RuledOut);
    }
}

#[test]
fn an_unknown_is_no_policy_variable() {
    let side = |version, resources| json!({ "Version": version, "Statement": allow(&["s3:*"], resources) });
    assert_eq!(changes(&edit(side("2008-10-17", &["a"]), side("2012-10-17", &["a", "@"]))), ["+ Resource ${var.x}"]);
}

#[test]
fn one_unknown_under_two_operators_is_two_tests() {
    let test = |operator| when(allow(&["s3:*"], &["*"]), operator, "k", "@");
    for (before, after) in
        [("NumericLessThan", "NumericGreaterThan"), ("DateEquals", "DateLessThan"), ("StringEquals", "StringLike")]
    {
        assert_ne!(edit(test(before), test(after)).more_access, Proof::RuledOut, "{after}");
    }
    assert_eq!(edit(test("StringLike"), test("StringEquals")).more_access, Proof::RuledOut);
}

#[test]
fn a_policy_variable_under_a_typed_operator_hides_no_edit() {
    for operator in ["Bool", "Null", "NumericEquals", "DateLessThan", "IpAddress", "BinaryEquals"] {
        let side = |action| when(allow(&[action], &["*"]), operator, "k", "${aws:PrincipalTag/x}");
        assert_ne!(edit(side("s3:GetObject"), side("*")).more_access, Proof::RuledOut, "{operator}");
    }
}

#[test]
fn an_account_is_not_said_to_have_had_no_access_if_an_unknown_may_be_it() {
    let trust = |principals: &[&str]| json!({ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "AWS": principals } });
    let title = |old| {
        let part = edit(trust(&[old]), trust(&[old, "444455556666"]));
        assert_eq!(part.verdict, Widened);
        part.findings[0].title.clone()
    };
    assert_eq!(title("111122223333"), "A new account: 444455556666 had no access, and can now call sts:AssumeRole");
    assert_eq!(title("@"), "A new account: 444455556666 can now call sts:AssumeRole");
}

#[test]
fn a_change_says_that_it_stands_for_statements() {
    let later = Unknown::withheld(Origin::AfterApply, NOWHERE, "", Shape::Any);
    let part = roots(node(&json!([])), later.at(NOWHERE));
    assert_eq!(part.changes[0].unknown_statements, Some(Cause::AfterApply));
}

#[test]
fn an_added_boundary_narrows_unless_it_may_be_null() {
    let (arn, x) = (text("arn:aws:iam::111122223333:policy/null"), variable("var.x").at(NOWHERE));
    let call = |shape| Unknown::call("f", [x.clone()], shape).at(NOWHERE);
    let later = Unknown::withheld(Origin::AfterApply, NOWHERE, "", Shape::Any).at(NOWHERE);
    let is_narrowed = |name: Node| {
        let links = Content::Links(LinkKind::Boundary, PerSide::new(vec![], vec![named(name)]));
        let [part] = judged([PairedPart { role: Role::Boundary, ..paired(links) }]);
        assert_eq!(part.more_access, Proof::RuledOut);
        part.verdict == Narrowed
    };
    assert_eq!([arn.clone(), x.clone(), call(Shape::Scalar)].map(is_narrowed), [true; 3]);
    assert_eq!([call(Shape::Any), later].map(is_narrowed), [false; 2]);
}

#[test]
fn a_statement_that_is_read_once_for_both_sides_has_each_side_s_places() {
    let mut statement = when(allow(&["s3:GetObject", "s3:PutObject"], &["*"]), "Bool", "k", "true");
    statement["Principal"] = json!({ "AWS": ["111122223333"], "Service": "s3.amazonaws.com" });
    let policy = json!({ "Version": "2012-10-17", "Statement": [statement] });
    let (old_root, text) = (node(&policy), format!("{policy:#}"));
    let earlier = Earlier { root: &old_root, policy: &parse(&old_root, Surroundings::default()).unwrap() };
    let root = json::parse(File { id: FileId(1), text: &text }, 0).unwrap();
    let new = parse(&root, Surroundings { earlier: Some(earlier), ..Surroundings::default() }).unwrap();
    let entries = new.statements[0].clauses.iter().flat_map(|clause| &clause.entries);
    assert_eq!(
        entries
            .filter(
                |entry| entry.span.file == FileId(1) && text[entry.span.range()].trim_matches('"') == &*entry.written
            )
            .count(),
        6
    );
}
