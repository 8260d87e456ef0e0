//! The limits on what one comparison reads and keeps. Most of a limit is spent first, so that small inputs reach it.

use policy_diff::{Error, Report, Verdict};
use policy_diff_source::Span;
use policy_diff_source::limits::{MAX_EXPRESSION_EXPANSION, MAX_FOLDER_BYTES, MAX_VALUES_KEPT, MAX_VALUES_READ};
use policy_diff_source::tally::{Scope, Tally};
use serde_json::json;

use crate::tree::Tree;
use crate::{allow, block, pair, try_compare};

const ROOM: usize = 2000;
const READ: &str = "limit of 10000000 values read";
const KEPT: &str = "limit of 4000000 values in resources and policies";

/// The verdict or the refusal, when only [`ROOM`] is left of one limit.
fn near_the_limit(tally: Tally, compare: impl FnOnce() -> Result<Report, Error>) -> Result<Verdict, String> {
    let limit = match tally {
        Tally::Read => MAX_VALUES_READ,
        Tally::Kept => MAX_VALUES_KEPT,
        Tally::FolderBytes => MAX_FOLDER_BYTES,
    };
    let _scope = Scope::open();
    tally.add(limit - ROOM, Span::BUILT_IN).unwrap();
    compare().map(|report| report.verdict).map_err(|error| error.message)
}

/// A widening is found beside one of something, and refused beside many.
#[track_caller]
fn assert_counts(tally: Tally, limit: &str, compare: impl Fn(usize) -> Result<Report, Error>) {
    assert_eq!(near_the_limit(tally, || compare(1)), Ok(Verdict::Widened));
    let outcome = near_the_limit(tally, || compare(ROOM));
    assert!(outcome.as_ref().is_err_and(|message| message.contains(limit)), "{outcome:?}");
}

fn widening(before: &str) -> Result<Report, Error> {
    try_compare(before, Some(&before.replace("s3:GetObject", "s3:*")))
}

fn widening_in(tree: &Tree, path: &str) -> Result<Report, Error> {
    tree.picking(&tree.edited(path, "s3:GetObject", "s3:*"), &[])
}

fn zeros(count: usize) -> String {
    json!(vec![0; count]).to_string()
}

fn source(rest: &str) -> String {
    block("aws_iam_policy", "a", &format!("policy = jsonencode({})", allow("s3:GetObject"))) + rest
}

fn state(others: &[serde_json::Value]) -> String {
    let policy = json!({"attributes": {"name": "a", "policy": allow("s3:GetObject")}});
    let others: Vec<_> = others.iter().zip(0..).map(|(own, at)| json!({"index_key": at, "attributes": own})).collect();
    let resources = [("aws_iam_policy", vec![policy]), ("aws_sqs_queue", others)]
        .map(|(name, instances)| json!({"mode": "managed", "type": name, "name": "a", "instances": instances}));
    json!({"version": 4, "lineage": "a", "resources": resources}).to_string()
}

#[test]
fn each_syntax_counts_what_it_reads() {
    let (policy, kind) = (allow("s3:GetObject"), "AWS::IAM::ManagedPolicy");
    let resources = format!(r#"{{"A": {{"Type": "{kind}", "Properties": {{"PolicyDocument": {policy}}}}}}}"#);
    let texts: [&dyn Fn(usize) -> String; 4] = [
        &|count| format!(r#"{{"Resources": {resources}, "Metadata": {}}}"#, zeros(count)),
        &|count| format!("Resources: {resources}\nMetadata: {}\n", zeros(count)),
        &|count| source(&format!("locals {{\na = {}\n}}", zeros(count))),
        &|count| source(&format!("locals {{\na = <<-E\n{}E\n}}", " a\n".repeat(count))),
    ];
    for text in texts {
        assert_counts(Tally::Read, READ, |count| widening(&text(count)));
    }
}

#[test]
fn a_diff_counts_its_lines() {
    let (old, new) = (allow("s3:GetObject"), allow("s3:*"));
    assert_counts(Tally::Read, READ, |count| {
        let prose = format!("--- a/a.md\n+++ b/a.md\n@@ -0,0 +1,{count} @@\n{}", "+a\n".repeat(count));
        try_compare(&format!("--- a/a.json\n+++ b/a.json\n@@ -1 +1 @@\n-{old}\n+{new}\n{prose}"), None)
    });
}

#[test]
fn a_refusal_inside_a_string_is_not_taken_for_plain_text() {
    assert_counts(Tally::Read, READ, |count| {
        widening(&state(&[json!({"description": format!("[\"Statement\", {}]", zeros(count))})]))
    });
    let decoded = |count| source(&format!("locals {{\na = try(jsondecode(\"{}\"), 0)\n}}", zeros(count)));
    assert_counts(Tally::Read, READ, |count| widening(&decoded(count)));
}

#[test]
fn resources_count_as_kept() {
    assert_counts(Tally::Kept, KEPT, |count| widening(&state(&vec![json!({}); count])));
}

#[test]
fn what_an_unknown_value_depends_on_is_kept_with_its_unit() {
    assert_counts(Tally::Kept, KEPT, |count| {
        let role = block("aws_iam_role", "a", &format!("assume_role_policy = f({})", zeros(4 * count)));
        widening_in(&Tree::of("main.tf", source(&role)), "main.tf")
    });
}

#[test]
fn the_units_of_a_tree_are_each_read_alone() {
    let root = source(&format!("locals {{\na = {}\n}}", zeros(ROOM / 10)));
    let [before, after] = [root.clone(), root.replace("s3:GetObject", "s3:*")]
        .map(|root| (0..5).fold(Tree::default(), |tree, at| tree.with(&format!("r{at}/main.tf"), &root)));
    assert_eq!(near_the_limit(Tally::Read, || before.picking(&after, &[])), Ok(Verdict::Widened));
}

#[test]
fn a_file_past_the_folder_limit_is_not_taken_for_unchanged() {
    assert_counts(Tally::FolderBytes, "limit of 256 MiB read from folders", |count| {
        widening_in(&Tree::of("a.json", allow("s3:GetObject") + &" ".repeat(count)), "a.json")
    });
}

#[test]
fn padding_buys_no_expansion_past_the_limit() {
    // Each of these instances is paid for before the first is made.
    let repeated = block("a_b", "c", &format!("count = {}", (MAX_EXPRESSION_EXPANSION + ROOM) / 4));
    let outcome = near_the_limit(Tally::Read, || widening(&(source(&repeated) + &"#".repeat(4 * ROOM))));
    assert!(outcome.as_ref().is_err_and(|message| message.contains(READ)), "{outcome:?}");
}

#[test]
fn a_later_comparison_starts_from_zero() {
    let text = state(&vec![json!({}); ROOM]);
    for tally in [Tally::Read, Tally::Kept] {
        assert!(near_the_limit(tally, || widening(&text)).is_err());
        assert_eq!(pair(&text, &text.replace("s3:GetObject", "s3:*")).verdict, Verdict::Widened);
    }
}
