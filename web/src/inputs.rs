//! What the user has entered.

use std::rc::Rc;

use js_sys::Array;
use policy_diff_report::{Options, Side};
use wasm_bindgen::JsValue;

use crate::host::json;

pub const SIDES: [Side; 2] = [Side::Before, Side::After];

#[derive(Clone, PartialEq)]
pub enum Content {
    Text(Rc<str>),
    /// The JSON of a folder's texts by path, which only the engine reads.
    Files(Rc<str>),
    NoPolicy,
    /// On its way from a URL.
    Fetching,
    /// Its URL failed, for this reason.
    Unavailable(String),
}

#[derive(Clone, Default, PartialEq)]
pub struct Inputs {
    pub before: Content,
    pub after: Content,
    pub options: Options,
}

impl Default for Content {
    fn default() -> Self {
        Self::Text("".into())
    }
}

impl Content {
    /// `None` is "no policy". Files are their JSON.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Files(text) => Some(text),
            Self::NoPolicy => None,
            Self::Fetching | Self::Unavailable(_) => Some(""),
        }
    }

    /// As `web/js/sides.js` packs it.
    pub fn packed(&self) -> JsValue {
        let text = self.text().into();
        if matches!(self, Self::Files(_)) { Array::of1(&text).into() } else { text }
    }

    pub fn is_blank(&self) -> bool {
        self.text().is_some_and(|text| text.trim_start().is_empty())
    }

    pub fn has_text(&self) -> bool {
        !self.is_blank() && self.text().is_some()
    }
}

impl Inputs {
    pub fn side(&self, side: Side) -> &Content {
        match side {
            Side::Before => &self.before,
            Side::After => &self.after,
        }
    }

    pub fn set(&mut self, side: Side, content: Content) {
        match side {
            Side::Before => self.before = content,
            Side::After => self.after = content,
        }
    }

    /// The side that holds text while the other box is empty. It may hold both sides, as a plan does.
    pub fn lone_side(&self) -> Option<Side> {
        SIDES.into_iter().find(|&side| self.side(side).has_text() && self.side(other(side)).is_blank())
    }

    pub fn has_files(&self) -> bool {
        SIDES.into_iter().any(|side| matches!(self.side(side), Content::Files(_)))
    }

    pub fn bytes(&self) -> usize {
        SIDES.into_iter().filter_map(|side| self.side(side).text()).map(str::len).sum()
    }

    /// The arguments that the engine's `compare` and `evaluate` start with.
    pub fn arguments(&self) -> Array {
        let lone = self.lone_side();
        let before = self.side(lone.unwrap_or(Side::Before)).packed();
        let options = Options { views: true, ..self.options_in_use() };
        Array::of4(&before, &self.after_argument(lone), &lone.is_none().into(), &json(&options).into())
    }

    fn after_argument(&self, lone: Option<Side>) -> JsValue {
        if lone.is_none() { self.after.packed() } else { JsValue::UNDEFINED }
    }

    /// Without the fields that are empty, or only half typed.
    pub fn options_in_use(&self) -> Options {
        let mut options = self.options.clone();
        options.account = options.account.filter(|account| is_account(account));
        options.principals.retain(|_, arn| !arn.is_empty());
        options
    }
}

pub fn is_account(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn other(side: Side) -> Side {
    match side {
        Side::Before => Side::After,
        Side::After => Side::Before,
    }
}
