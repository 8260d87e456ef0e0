//! CodeMirror, as `web/js/editor/editor.js` offers it.

use js_sys::JsString;
use policy_diff_report::{Location, Side};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::Callback;

use crate::history::Step;
use crate::host::json;
use crate::places::Mark;

type Listener = Closure<dyn Fn(String, JsString)>;

#[wasm_bindgen(raw_module = "../editor/editor.js")]
extern "C" {
    #[wasm_bindgen(js_name = Editor)]
    pub type View;

    #[wasm_bindgen(constructor, js_class = Editor)]
    fn new(parent: &Element, name: &str, listener: &Listener) -> View;
    #[wasm_bindgen(method)]
    pub fn configure(this: &View, takes: &str, is_invalid: bool);
    #[wasm_bindgen(method)]
    pub fn show(this: &View, text: &JsString, is_other_file: bool);
    #[wasm_bindgen(method)]
    fn mark(this: &View, json: &str);
    #[wasm_bindgen(method)]
    fn reveal(this: &View, json: &str, is_outlined: bool, is_asked: bool);
    #[wasm_bindgen(method)]
    pub fn focus(this: &View);
    #[wasm_bindgen(method)]
    pub fn search(this: &View);
    #[wasm_bindgen(method)]
    fn destroy(this: &View);
}

/// How the user entered a text.
#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Typed,
    Pasted,
    /// Nothing of the old text is left.
    Replaced,
}

pub enum Event {
    Entered(Entry, JsString),
    Restore(Step),
}

pub struct Editor {
    pub view: View,
    _listener: Listener,
}

impl Editor {
    pub fn new(parent: &Element, side: Side, on_event: Callback<Event>) -> Self {
        let listener = Listener::new(move |act: String, text| {
            on_event.emit(match &*act {
                "undo" => Event::Restore(Step::Undo),
                "redo" => Event::Restore(Step::Redo),
                "typed" => Event::Entered(Entry::Typed, text),
                "pasted" => Event::Entered(Entry::Pasted, text),
                _ => Event::Entered(Entry::Replaced, text),
            });
        });
        Self { view: View::new(parent, &side.to_string(), &listener), _listener: listener }
    }

    pub fn mark(&self, marks: &[Mark]) {
        self.view.mark(&json(&marks));
    }

    pub fn reveal(&self, location: Option<&Location>, is_outlined: bool, is_asked: bool) {
        self.view.reveal(&json(&location), is_outlined, is_asked);
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.view.destroy();
    }
}
