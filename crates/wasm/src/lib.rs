//! The engine's calls for JavaScript. Structured values cross as one JSON string, which is the fastest way over.
//!
//! With `paired` false, `before` holds both sides, and files in `after` are the source that it was made from. A failed
//! call throws a JSON string: an [`Error`] for input that cannot be compared, the same with the side `forbid` for rules
//! that cannot be read, or only a `message` for a bad argument.

mod arguments;
mod side;

use std::cell::RefCell;

use policy_diff::{Contents, Data, Error, Forbidden, Review};
use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::arguments::{CallOptions, Question, Read};
use crate::side::Input;

/// Smaller and faster than the default, and a comparison is many small allocations.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

thread_local! {
    static DATA: RefCell<Data> = RefCell::default();
}

#[derive(Serialize)]
struct BadArgument {
    message: String,
}

#[derive(Serialize)]
struct BadRules {
    side: &'static str,
    line: usize,
    column: usize,
    message: String,
    suggestion: Option<String>,
}

#[wasm_bindgen]
pub fn compare(before: Option<Vec<u8>>, after: Option<Vec<u8>>, paired: bool, options: &str) -> Result<String, String> {
    let CallOptions { options, forbid, repeats } = argument("options", arguments::options(options))?;
    let (before, after) = (argument("side", Input::read(&before))?, argument("side", Input::read(&after))?);
    let review = review(&before, &after, paired).options(&options).repeats(repeats);
    let rules = forbid.map(|text| Forbidden::parse("", &text)).transpose().map_err(in_rules)?;
    let review = rules.iter().fold(review, Review::forbid);
    DATA.with_borrow(|data| answer(review.report(data)))
}

#[wasm_bindgen]
pub fn evaluate(
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    paired: bool,
    options: &str,
    question: &str,
) -> Result<String, String> {
    let CallOptions { options, .. } = argument("options", arguments::options(options))?;
    let Question { subject, part, request } = argument("question", arguments::question(question))?;
    let (before, after) = (argument("side", Input::read(&before))?, argument("side", Input::read(&after))?);
    let review = review(&before, &after, paired).options(&options);
    DATA.with_borrow(|data| answer(review.evaluate(data, &subject, &part, &request)))
}

#[wasm_bindgen]
pub fn normalize(text: &str) -> Result<String, String> {
    policy_diff::normalize(text).map_err(|error| json(&error))
}

#[wasm_bindgen(js_name = textDiff)]
pub fn text_diff(before: &str, after: &str) -> String {
    json(&policy_diff::text_diff(before, after))
}

/// This and the next say whether the text could be read.
#[wasm_bindgen(js_name = loadActions)]
pub fn load_actions(text: String) -> bool {
    DATA.with_borrow_mut(|data| data.load_actions(text).is_ok())
}

#[wasm_bindgen(js_name = loadManagedPolicies)]
pub fn load_managed_policies(text: String) -> bool {
    DATA.with_borrow_mut(|data| data.load_managed_policies(text).is_ok())
}

fn review<'a>(before: &'a Input, after: &'a Input, paired: bool) -> Review<'a> {
    let review = Review::of(before.contents());
    match after.contents() {
        after if paired => review.against(after),
        Contents::Folder(source) => review.source(source),
        _ => review,
    }
}

fn argument<T>(name: &str, read: Read<T>) -> Result<T, String> {
    read.map_err(|problem| json(&BadArgument { message: format!("Bad {name}: {problem}") }))
}

fn in_rules(Error { line, column, message, suggestion, .. }: Error) -> String {
    json(&BadRules { side: "forbid", line, column, message, suggestion })
}

fn answer(result: Result<impl Serialize, Error>) -> Result<String, String> {
    result.map(|value| json(&value)).map_err(|error| json(&error))
}

/// Only a map with keys that are not text can fail to serialise, and the report has none.
fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
