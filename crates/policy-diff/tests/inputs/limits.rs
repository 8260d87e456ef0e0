//! Every reader refuses by name what is past a limit, on a stack no larger than WebAssembly's.

use policy_diff::{MAX_INPUT_BYTES, Verdict};
use serde_json::json;

use crate::tree::{Tree, doubt};
use crate::{allow, edit, plan, try_compare};

const FAR: usize = 5000;

/// An unoptimised frame of the HCL parser is several times the size of the one that ships.
const STACK: usize = if cfg!(debug_assertions) { 4 << 20 } else { 1 << 20 };

fn outcome(text: String) -> Result<Verdict, String> {
    let run = move || try_compare(&text, Some(&text)).map(|report| report.verdict).map_err(|error| error.message);
    std::thread::Builder::new().stack_size(STACK).spawn(run).unwrap().join().unwrap()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[track_caller]
fn assert_refused(limit: &str, texts: impl IntoIterator<Item = String>) {
    for text in texts {
        let start: String = text.chars().take(60).collect();
        let outcome = outcome(text);
        assert!(outcome.as_ref().is_err_and(|message| message.contains(limit)), "{start}: {outcome:?}");
    }
}

#[test]
fn nesting() {
    let endless = [
        ("", "["),
        ("", "{\"a\":"),
        ("", "%7B%22a%22%3A"),
        ("a: ", "["),
        ("a:\n", "- "),
        ("a = ", "["),
        ("a = ", "f("),
        ("a = ", "!"),
        ("a = ", "1 + "),
        ("a = ", "b ? 1 : "),
        ("a = ", "\"${"),
        ("a = \"", "%{if b}"),
        ("", "a {\n"),
        ("", "~ [\n"),
        ("~ resource \"a_b\" \"c\" {\n", "~ a = {\n"),
    ];
    assert_refused("nesting limit", endless.map(|(start, level)| start.to_owned() + &level.repeat(FAR)));
    let inside = [json!("[".repeat(FAR)), json!({"TemplateBody": format!("a: {}", "[".repeat(FAR))})];
    assert_refused("nesting limit", inside.map(|text| text.to_string()));
    let chain = numbered(500, |i| format!("a{i} = local.a{}\n", i + 1));
    assert_refused("nesting limit", [format!("locals {{\n{chain}}}")]);
}

#[test]
fn what_is_just_inside_the_nesting_limit_is_read() {
    let within =
        |levels: usize, open: &str, inner: &str, close: &str| open.repeat(levels) + inner + &close.repeat(levels);
    let texts = [
        within(120, "{\"a\":", &allow("*"), "}"),
        format!("Effect: Allow\nResource: x\nAction: {}", within(120, "!If [a, b, ", "c", "]")),
        format!("policy = {}", within(60, "trimspace(", &json!(allow("*")).to_string(), ")")),
    ];
    for text in texts {
        assert_eq!(outcome(text), Ok(Verdict::Equivalent));
    }
}

#[test]
fn expansion() {
    let aliases = numbered(40, |i| format!("a{}: &a{0} [*a{i}, *a{i}]\n", i + 1));
    assert_refused("alias expansion limit", [format!("a0: &a0 x\n{aliases}")]);
    let doubled = numbered(40, |i| format!("a{} = \"${{local.a{i}}}${{local.a{i}}}\"\n", i + 1));
    let substituted = "!Sub ['${a}${a}', {a: ".repeat(40) + "x" + &"}]".repeat(40);
    let texts = [
        format!("locals {{\na0 = \"x\"\n{doubled}}}"),
        "resource \"a_b\" \"c\" {\n count = 99999999999\n}".to_owned(),
        format!("Effect: Allow\nAction: {substituted}"),
    ];
    assert_refused("expression expansion limit", texts);
}

#[test]
fn width() {
    let keys = numbered(5001, |i| format!("a{i} = 1\n"));
    assert_refused("limit of 5000 keys", [format!("tags = {{\n{keys}}}")]);
}

#[test]
fn size() {
    assert_refused("size limit of 128 MiB", [" ".repeat(MAX_INPUT_BYTES + 1)]);
}

#[test]
fn a_yaml_value_that_the_parser_must_hold_whole() {
    assert_refused("limit of 1000000 punctuation marks", [format!("Statement:\n- ['{}']", ",".repeat(1_100_000))]);
}

#[test]
fn policies_too_large_to_judge_are_never_the_same_as_others() {
    let long = |end: &str| allow("s3:GetObject").replace('*', &("a".repeat(16 << 20) + end));
    let (before, after) = (long(""), long("*"));
    let message = try_compare(&before, Some(&after)).unwrap_err().message;
    assert!(message.contains("limit of 500000 values compared at once"), "{message}");
    let report = Tree::of("a.json", before).to(&Tree::of("a.json", after));
    assert_eq!(report.verdict, Verdict::Unknown);
    assert!(doubt(&report).contains(&message), "{}", doubt(&report));
}

#[test]
fn the_rows_of_a_stack() {
    let table = |rows: usize| {
        let row = "│ + │ * │ Allow │ s3:GetObject │ AWS:${Role} │ │\n└───┴───┴───┴───┴───┴───┘\n";
        format!("Stack app\nIAM Statement Changes\n{}", row.repeat(rows))
    };
    assert_eq!(plan(&table(2)).verdict, Verdict::Widened);
    let message = try_compare(&table(10_002), None).unwrap_err().message;
    assert!(message.contains("limit of 10000 rows"), "{message}");
}

#[test]
fn a_file_too_long_to_compare_by_line_does_not_pass_unread() {
    let report =
        |path, line: &str| Tree::of(path, "\n").to(&Tree::of(path, format!("{line}\n#{}", "-".repeat(16 << 20))));
    assert_eq!(report("a.txt", "s3:GetObject").verdict, Verdict::Unknown);
    assert_eq!(report("a.txt", "nothing").verdict, Verdict::Equivalent);
    assert!(doubt(&report("a.hcl", "a = 1")).contains("limit of 16 MiB"));
}

#[test]
fn one_piece_of_a_large_local_costs_one_piece() {
    let names = numbered(2000, |i| format!("n{i} = \"arn:aws:s3:::b{i}\"\n"));
    let text = format!(
        "locals {{\nbuckets = {{\n{names}}}\n}}\n\
         statement {{\nactions = [\"s3:GetObject\"]\nresources = [for key, _ in local.buckets : local.buckets[key]]\n}}"
    );
    assert_eq!(edit(&text, "b1999", "b1999*"), Verdict::Widened);
}
