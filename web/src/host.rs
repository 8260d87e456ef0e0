//! The browser and the engine, as `web/js/host.js` offers them.

use std::time::Duration;

use js_sys::{Array, JSON, Promise, Reflect};
use policy_diff_report::{Error, Side};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use crate::js_reader::Reader;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Host;

    #[wasm_bindgen(method, js_name = call)]
    fn call_engine(this: &Host, channel: &str, method: &str, arguments: &Array) -> Promise;
    #[wasm_bindgen(method)]
    pub fn cancel(this: &Host, channel: &str);
    #[wasm_bindgen(method, js_name = loadData)]
    pub fn load_data(this: &Host, name: &str) -> Promise;

    #[wasm_bindgen(method, js_name = textEdited)]
    pub fn text_edited(this: &Host, side: &str, text: &JsValue);
    #[wasm_bindgen(method, js_name = optionsEdited)]
    pub fn options_edited(this: &Host, json: &str);
    #[wasm_bindgen(method)]
    pub fn reported(this: &Host, json: &str);
    #[wasm_bindgen(method)]
    pub fn failed(this: &Host, json: &str);

    #[wasm_bindgen(method, js_name = readFile)]
    pub fn read_file(this: &Host, file: &File) -> Promise;
    #[wasm_bindgen(method)]
    pub fn copy(this: &Host, text: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn download(this: &Host, name: &str, json: &str);
    #[wasm_bindgen(method, js_name = shareLink)]
    pub fn share_link(this: &Host, site: &str, before: Option<&str>, after: Option<&str>, options: &str) -> Promise;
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

/// A failure that has no line and column in the input.
#[derive(Serialize)]
pub struct Problem {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
}

impl Host {
    /// The result's JSON. A call cancels the earlier one on its channel.
    pub async fn call(&self, channel: &str, method: &str, arguments: &Array) -> Result<String, Failure> {
        let outcome = JsFuture::from(self.call_engine(channel, method, arguments))
            .await
            .map_err(|error| Failure::Broken(format!("The engine could not be loaded: {}.", message_of(&error))))?;
        if let Some(value) = text_field(&outcome, "value") {
            Ok(value)
        } else if let Some(refusal) = text_field(&outcome, "refusal") {
            Err(parse(&refusal).map_or_else(|_| Failure::Broken(refusal), Failure::Refused))
        } else if let Some(trap) = text_field(&outcome, "trap") {
            Err(Failure::Broken(format!(
                "The engine stopped on this input ({trap}). This is a fault in policy-diff. Your text is untouched, \
                 and the next edit runs on a fresh engine."
            )))
        } else {
            Err(Failure::Cancelled)
        }
    }
}

/// The text that a promise gives, if any, or the message of its error.
pub async fn settle(promise: Promise) -> Result<String, String> {
    let value = JsFuture::from(promise).await.map_err(|error| message_of(&error))?;
    Ok(value.as_string().unwrap_or_default())
}

pub async fn pause(milliseconds: u64) {
    yew::platform::time::sleep(Duration::from_millis(milliseconds)).await;
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, Failure> {
    from_json(json)
        .map_err(|error| Failure::Broken(format!("The engine's answer could not be read ({error}). Reload the page.")))
}

pub fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let value = JSON::parse(json).map_err(|error| message_of(&error))?;
    T::deserialize(Reader(value)).map_err(|error| error.0.into())
}

/// Only a map with keys that are not text can fail to serialise, and none of ours has one.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn text_field(object: &JsValue, name: &str) -> Option<String> {
    Reflect::get(object, &name.into()).ok()?.as_string()
}

fn message_of(error: &JsValue) -> String {
    text_field(error, "message").unwrap_or_else(|| "the browser gave no reason".into())
}
