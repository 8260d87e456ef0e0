//! Every reader refuses by name what is past a limit, on a stack no larger than WebAssembly's.

use policy_diff::{MAX_INPUT_BYTES, Verdict};
use serde_json::json;

use crate::{allow, edit, try_compare};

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
fn one_piece_of_a_large_local_costs_one_piece() {
    let names = numbered(2000, |i| format!("n{i} = \"arn:aws:s3:::b{i}\"\n"));
    let text = format!(
        "locals {{\nbuckets = {{\n{names}}}\n}}\n\
         statement {{\nactions = [\"s3:GetObject\"]\nresources = [for key, _ in local.buckets : local.buckets[key]]\n}}"
    );
    assert_eq!(edit(&text, "b1999", "b1999*"), Verdict::Widened);
}
