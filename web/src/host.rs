//! The browser and the engine, as `web/js/host.js` offers them.

use std::time::Duration;

use js_sys::{Array, Date, JsString, Object, Promise, Reflect};
use policy_diff_report::{Error, Report, Side};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::inputs::Inputs;
use crate::js_reader::Reader;
use crate::options;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Host;

    #[wasm_bindgen(method, js_name = call)]
    fn call_engine(this: &Host, channel: &str, method: &str, arguments: &Array) -> Promise;
    #[wasm_bindgen(method)]
    pub fn cancel(this: &Host, channel: &str);
    #[wasm_bindgen(method, js_name = giveWay)]
    fn give_way(this: &Host, channel: &str) -> Promise;
    #[wasm_bindgen(method, js_name = loadData)]
    pub fn load_data(this: &Host, name: &str) -> Promise;

    #[wasm_bindgen(method)]
    fn edited(this: &Host, contents: &Array, options: &str, is_by_user: bool);
    #[wasm_bindgen(method)]
    pub fn reported(this: &Host, report: &JsValue);
    #[wasm_bindgen(method)]
    pub fn failed(this: &Host, json: &str);

    #[wasm_bindgen(method, js_name = readFiles)]
    pub fn read_files(
        this: &Host,
        channel: &str,
        picked: &JsValue,
        progress: &Closure<dyn Fn(usize, usize)>,
    ) -> Promise;
    #[wasm_bindgen(method)]
    pub fn copy(this: &Host, text: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn download(this: &Host, name: &str, json: &JsString);
    #[wasm_bindgen(method, js_name = shareLink)]
    pub fn share_link(this: &Host, site: &str) -> Promise;

    /// Takes a string that stays in JavaScript, since a report may be megabytes long.
    #[wasm_bindgen(catch, js_namespace = JSON, js_name = parse)]
    fn parse_json(json: &JsString) -> Result<JsValue, JsValue>;
}

/// Why a call to the engine has no result.
#[derive(Clone, PartialEq)]
pub enum Failure {
    /// A newer call on the same channel took its place.
    Cancelled,
    Refused(Error),
    /// The engine trapped, or could not be loaded.
    Broken(String),
}

impl Failure {
    pub fn message(&self) -> &str {
        match self {
            Self::Cancelled => "",
            Self::Refused(error) => &error.message,
            Self::Broken(message) => message,
        }
    }
}

/// An error in the forbid rules, whose position is on neither side.
#[derive(Deserialize)]
struct BadRules {
    line: usize,
    column: usize,
    message: String,
}

/// A failure that has no line and column in the input.
#[derive(Serialize)]
struct Problem {
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    side: Option<Side>,
}

impl Host {
    pub fn fail(&self, message: String, side: Option<Side>) {
        self.failed(&json(&Problem { message, side }));
    }

    /// Tells the element of inputs that it did not set.
    pub fn follow(&self, old: &Inputs, inputs: &Inputs, is_by_user: bool) {
        let contents = Array::of3(&inputs.sides.before.to_js(), &inputs.sides.after.to_js(), &inputs.source.to_js());
        let options = (inputs.options != old.options).then(|| options::in_use(&inputs.options));
        self.edited(&contents, &json(&options), is_by_user);
    }

    /// Parses the report into Rust and JavaScript values. A large one is read in slices, so that typing is not blocked.
    pub async fn read_report(&self, channel: &str, json: &JsString) -> Result<(Report, JsValue), Failure> {
        const SLICE_MS: f64 = 12.0;
        let whole = parse_json(json).map_err(|error| unreadable(message_of(&error)))?;
        let outline = Object::assign(&Object::new(), whole.unchecked_ref());
        let [subjects, access] = ["subjects", "access"].map(|key| {
            let _ = Reflect::set(&outline, &key.into(), &Array::new());
            Reflect::get(&whole, &key.into()).unwrap_or_default().unchecked_into::<Array>()
        });
        let mut report: Report = read(outline.into()).map_err(unreadable)?;
        let mut since = Date::now();
        for (index, item) in (0..).zip(subjects.concat(&access).iter()) {
            if Date::now() - since > SLICE_MS {
                settle(self.give_way(channel)).await.ok().filter(JsValue::is_truthy).ok_or(Failure::Cancelled)?;
                since = Date::now();
            }
            match index < subjects.length() {
                true => report.subjects.push(read(item).map_err(unreadable)?),
                false => report.access.push(read(item).map_err(unreadable)?),
            }
        }
        Ok((report, whole))
    }

    /// The result's JSON. A call cancels the earlier one on its channel.
    pub async fn call(&self, channel: &str, method: &str, arguments: &Array) -> Result<JsString, Failure> {
        let outcome = JsFuture::from(self.call_engine(channel, method, arguments))
            .await
            .map_err(|error| Failure::Broken(format!("The engine could not be loaded: {}.", message_of(&error))))?;
        if let Some(value) = text_field(&outcome, "value") {
            Ok(value)
        } else if let Some(refusal) = text_field(&outcome, "refusal") {
            let in_rules =
                |BadRules { line, column, message }| format!("Forbid rules, line {line}, column {column}: {message}");
            let other = |_| Failure::Broken(parse(&refusal).map_or_else(|_| String::from(&refusal), in_rules));
            Err(parse(&refusal).map_or_else(other, Failure::Refused))
        } else if let Some(trap) = text_field(&outcome, "trap") {
            let trap = String::from(trap);
            Err(Failure::Broken(format!(
                "The engine stopped on this input ({trap}). This is a fault in policy-diff. Your text is untouched, \
                 and the next edit runs on a fresh engine."
            )))
        } else {
            Err(Failure::Cancelled)
        }
    }
}

/// What a promise gives, or the message of its error.
pub async fn settle(promise: Promise) -> Result<JsValue, String> {
    JsFuture::from(promise).await.map_err(|error| message_of(&error))
}

pub async fn pause(milliseconds: u64) {
    yew::platform::time::sleep(Duration::from_millis(milliseconds)).await;
}

pub fn parse<T: DeserializeOwned>(json: &JsString) -> Result<T, Failure> {
    from_json(json).map_err(unreadable)
}

fn unreadable(why: String) -> Failure {
    Failure::Broken(format!("The engine's answer could not be read ({why}). Reload the page."))
}

pub fn from_json<T: DeserializeOwned>(json: &JsString) -> Result<T, String> {
    read(parse_json(json).map_err(|error| message_of(&error))?)
}

fn read<T: DeserializeOwned>(value: JsValue) -> Result<T, String> {
    T::deserialize(Reader(value)).map_err(|error| error.0.into())
}

/// Only a map with keys that are not text can fail to serialise, and none of ours has one.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn text_field(object: &JsValue, name: &str) -> Option<JsString> {
    Reflect::get(object, &name.into()).ok()?.dyn_into().ok()
}

fn message_of(error: &JsValue) -> String {
    text_field(error, "message").map_or_else(|| "the browser gave no reason".into(), String::from)
}
