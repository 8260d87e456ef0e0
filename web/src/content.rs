//! What one box holds. The text itself stays in JavaScript, so that a keystroke copies none of it.

use js_sys::{Array, JsString};
use policy_diff_report::{Edit, PerSide, Report};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::host::json;
use crate::js_reader::Reader;

#[wasm_bindgen(raw_module = "../contents.js")]
extern "C" {
    /// A text or a folder, which never changes.
    #[derive(Clone)]
    pub type Held;

    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Held) -> Option<String>;

    #[wasm_bindgen(js_name = ofText)]
    fn of_text(text: &JsString) -> Held;
    #[wasm_bindgen(js_name = isFolder)]
    fn is_folder(held: &Held) -> bool;
    #[wasm_bindgen(js_name = isBlank)]
    fn is_blank(held: &Held) -> bool;
    #[wasm_bindgen(js_name = isSame)]
    fn is_same(one: &Held, other: &Held) -> bool;
    #[wasm_bindgen(js_name = isUnread)]
    fn is_unread(held: &Held, path: &str) -> bool;
    fn size(held: &Held) -> usize;
    #[wasm_bindgen(js_name = textAt)]
    fn text_at(held: &Held, path: &str) -> Option<JsString>;
    #[wasm_bindgen(js_name = withText)]
    fn with_text(held: &Held, path: &str, text: &JsString) -> Held;
    #[wasm_bindgen(js_name = withEdits)]
    fn with_edits(held: &Held, json: &str) -> Held;
    #[wasm_bindgen(js_name = listFiles)]
    fn list_files(before: &Held, after: &Held) -> JsValue;
}

#[wasm_bindgen(raw_module = "../secrets.js")]
extern "C" {
    #[wasm_bindgen(js_name = noteSecrecy)]
    fn note_secrecy_of(sides: &Array, is_sensitive: bool, is_masked: bool);
    #[wasm_bindgen(js_name = holdsSecrets)]
    fn holds_secrets(held: &Held, path: &str) -> bool;
}

impl PartialEq for Held {
    fn eq(&self, other: &Self) -> bool {
        is_same(self, other)
    }
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Text(Held),
    Folder(Held),
    NoPolicy,
    /// On its way from a URL.
    Fetching,
    /// Its URL failed, for this reason.
    Unavailable(String),
}

#[derive(Deserialize, PartialEq)]
pub struct ListedFile {
    pub path: String,
    pub fate: Fate,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Added,
    Removed,
    Changed,
    Same,
}

impl Default for Content {
    fn default() -> Self {
        Self::of_text(&"".into())
    }
}

impl From<Option<Held>> for Content {
    fn from(held: Option<Held>) -> Self {
        held.map_or(Self::NoPolicy, |held| if is_folder(&held) { Self::Folder(held) } else { Self::Text(held) })
    }
}

/// A `path` picks a file of a folder, and is ignored for a text.
impl Content {
    pub fn of_text(text: &JsString) -> Self {
        Self::Text(of_text(text))
    }

    pub fn held(&self) -> Option<&Held> {
        match self {
            Self::Text(held) | Self::Folder(held) => Some(held),
            _ => None,
        }
    }

    pub fn to_js(&self) -> JsValue {
        match self {
            Self::NoPolicy => JsValue::NULL,
            _ => self.held().cloned().into(),
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder(_))
    }

    pub fn is_blank(&self) -> bool {
        self.held().map_or(*self != Self::NoPolicy, is_blank)
    }

    pub fn has_text(&self) -> bool {
        self.held().is_some_and(|held| !is_blank(held))
    }

    pub fn size(&self) -> usize {
        self.held().map_or(0, size)
    }

    pub fn text_at(&self, path: &str) -> Option<JsString> {
        text_at(self.held()?, path)
    }

    /// The folder has this file, and it is not text.
    pub fn is_unread(&self, path: &str) -> bool {
        self.held().is_some_and(|held| is_unread(held, path))
    }

    pub fn with_text(&self, path: &str, text: &JsString) -> Self {
        self.held().map_or_else(|| Self::of_text(text), |held| Some(with_text(held, path, text)).into())
    }

    pub fn with_edits(&self, edits: &[&Edit]) -> Self {
        self.held().map_or_else(|| self.clone(), |held| Some(with_edits(held, &json(&edits))).into())
    }

    pub fn holds_secrets(&self, path: &str) -> bool {
        self.has_text() && self.held().is_some_and(|held| holds_secrets(held, path))
    }
}

/// The files of whichever sides are folders, sorted by path.
pub fn files_of(before: &Content, after: &Content) -> Vec<ListedFile> {
    let listed = match (before, after) {
        (Content::Folder(before), Content::Folder(after)) => list_files(before, after),
        (Content::Folder(only), _) | (_, Content::Folder(only)) => list_files(only, only),
        _ => return Vec::new(),
    };
    Vec::deserialize(Reader(listed)).unwrap_or_default()
}

/// Records which of a report's inputs may hold secrets.
pub fn note_secrecy(contents: PerSide<&Content>, report: &Report) {
    let is_masked = report.parts().any(|part| part.sensitive);
    note_secrecy_of(
        &Array::of2(&contents.before.to_js(), &contents.after.to_js()),
        report.sources.sensitive,
        is_masked,
    );
}
