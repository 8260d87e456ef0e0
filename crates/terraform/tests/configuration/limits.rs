//! No source takes more time, memory or stack than its size allows for.

use crate::try_read;

/// An unoptimised frame is several times the size of the one that ships.
const STACK: usize = if cfg!(debug_assertions) { 4 << 20 } else { 1 << 20 };

fn outcome(text: String) -> Result<usize, String> {
    let run = move || try_read(&text).map(|inventory| inventory.resources.len()).map_err(|refusal| refusal.message);
    std::thread::Builder::new().stack_size(STACK).spawn(run).unwrap().join().unwrap()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// Locals, each made of the one before, which is written `@`.
fn chain(first: &str, count: usize, next: &str) -> String {
    let lines = numbered(count, |i| format!("a{} = {}\n", i + 1, next.replace('@', &format!("local.a{i}"))));
    format!("locals {{\na0 = {first}\n{lines}}}")
}

#[track_caller]
fn assert_refused(limit: &str, texts: impl IntoIterator<Item = String>) {
    for text in texts {
        let start: String = text.chars().take(80).collect();
        let outcome = outcome(text);
        assert!(outcome.as_ref().is_err_and(|message| message.contains(limit)), "{start}: {outcome:?}");
    }
}

#[test]
fn nesting() {
    let backwards = |next: &str| {
        format!(
            "locals {{\n{}}}",
            numbered(500, |i| format!("a{i} = {}\n", next.replace('@', &format!("local.a{}", i + 1))))
        )
    };
    assert_refused("nesting limit", ["@", "\"a${@}\"", "try(@, 1)", "[for x in @ : x]", "true ? 1 : @"].map(backwards));
    assert_refused(
        "nesting limit",
        [chain("1", 200, "[@]"), chain("var.x", 2000, "f(@)"), chain("var.x", 2000, "[f(@)][0]")],
    );
    assert_refused(
        "nesting limit",
        [format!("a = var.x{}", ".b".repeat(5000)), format!("a = var.x{}", "[*]".repeat(5000))],
    );
}

#[test]
fn expansion() {
    let doubling = ["\"${@}${@}\"", "[@, @]", "replace(@, \"x\", \"xxx\")", "format(\"%[1]s%[1]s\", @)"];
    assert_refused("expansion limit", doubling.map(|next| chain("\"x\"", 60, next)));
    let wide = ["setproduct(@, @, @)", "[for a in @ : [for b in @ : [for c in @ : 1]]]"];
    assert_refused("expansion limit", wide.map(|next| chain("range(1000)", 1, next)));
    assert_refused("expansion limit", ["resource \"a_b\" \"c\" { count = 99999999999 }".to_owned()]);
}

#[test]
fn a_long_chain_of_resources_is_read() {
    let link = |i| format!("resource \"aws_iam_role\" \"r{i}\" {{ name = aws_iam_role.r{}.arn }}\n", i + 1);
    assert_eq!(outcome(numbered(200, link)), Ok(200));
}

#[test]
fn one_piece_of_a_large_local_costs_one_piece() {
    let names = numbered(2000, |i| format!("n{i} = \"b{i}\"\n"));
    let uses = "[for key, _ in local.all : [local.all[key], lookup(local.all, key, \"\")]]";
    assert_eq!(outcome(format!("locals {{\nall = {{\n{names}}}\n}}\nmodule \"m\" {{ a = {uses} }}")), Ok(1));
}

#[test]
fn a_local_made_of_itself_is_refused() {
    assert_refused("in terms of itself", [chain("local.a2", 2, "[@]")]);
}
