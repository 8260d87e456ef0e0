//! The page and the widget: Yew components that draw a report. They hold no policy logic, and reach the engine
//! and the browser through [`host::Host`]. `web/js/element.js` mounts them in `<policy-diff>`.

mod answer;
mod app;
mod banner;
mod comparison;
mod content;
mod editor;
mod examples;
mod export;
mod file_list;
mod focus;
mod history;
mod host;
mod icons;
mod input_box;
mod inputs;
mod js_reader;
mod options;
mod places;
mod report;
mod rules;
mod settings;
mod words;

use js_sys::JsString;
use policy_diff_report::{PerSide, Side};
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::Element;
use yew::{AppHandle, Renderer};

use app::{App, Msg, Props};
use content::{Content, Held};
use host::Host;
use inputs::{Inputs, Slot};

/// Smaller and faster than the default.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// The app, as the custom element sees it.
#[wasm_bindgen]
pub struct Widget(AppHandle<App>);

#[wasm_bindgen]
impl Widget {
    #[wasm_bindgen(constructor)]
    pub fn new(root: Element, host: Host) -> Self {
        Self(Renderer::with_root_and_props(root, Props { host }).render())
    }

    pub fn configure(&self, readonly: bool, share_url: Option<String>) {
        self.0.send_message(Msg::Configure { readonly, share_url: share_url.map(Into::into) });
    }

    /// `None` means "no policy".
    #[wasm_bindgen(js_name = setSide)]
    pub fn set_side(&self, is_after: bool, held: Option<Held>) {
        self.set(is_after, held.into());
    }

    #[wasm_bindgen(js_name = setSource)]
    pub fn set_source(&self, held: Option<Held>) {
        self.0.send_message(Msg::Set(Slot::Source, held.into()));
    }

    /// The side comes from a URL that has not answered yet or, with a problem, has failed.
    #[wasm_bindgen(js_name = setFetching)]
    pub fn set_fetching(&self, is_after: bool, problem: Option<String>) {
        self.set(is_after, problem.map_or(Content::Fetching, Content::Unavailable));
    }

    #[wasm_bindgen(js_name = setOptions)]
    pub fn set_options(&self, json: &JsString) -> Result<(), String> {
        self.0.send_message(Msg::SetOptions(host::from_json(json)?));
        Ok(())
    }

    pub fn open(
        &self,
        before: Option<Held>,
        after: Option<Held>,
        source: Option<Held>,
        options: &JsString,
    ) -> Result<(), String> {
        let sides = PerSide::new(before.into(), after.into());
        self.0.send_message(Msg::Open(Inputs {
            sides,
            source: source.into(),
            is_users_source: true,
            options: host::from_json(options)?,
        }));
        Ok(())
    }

    pub fn cancel(&self) {
        self.0.send_message(Msg::Cancel);
    }

    pub fn destroy(self) {
        self.0.destroy();
    }

    fn set(&self, is_after: bool, content: Content) {
        self.0.send_message(Msg::Set(Slot::Side(if is_after { Side::After } else { Side::Before }), content));
    }
}
