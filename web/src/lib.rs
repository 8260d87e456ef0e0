//! The page and the widget: Yew components that draw a report. They hold no policy logic, and reach the engine
//! and the browser through [`host::Host`]. `web/js/element.js` mounts them in `<policy-diff>`.

mod answer;
mod app;
mod banner;
mod comparison;
mod examples;
mod export;
mod history;
mod host;
mod icons;
mod input_box;
mod inputs;
mod js_reader;
mod report;
mod settings;
mod words;

use policy_diff_report::Side;
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::Element;
use yew::{AppHandle, Renderer};

use app::{App, Msg, Props};
use host::Host;
use inputs::Content;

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

    /// No text is "no policy".
    #[wasm_bindgen(js_name = setText)]
    pub fn set_text(&self, is_after: bool, text: Option<String>) {
        self.set(is_after, text.map_or(Content::NoPolicy, |text| Content::Text(text.into())));
    }

    /// `json` has the text of each file by its path.
    #[wasm_bindgen(js_name = setFiles)]
    pub fn set_files(&self, is_after: bool, json: String) {
        self.set(is_after, Content::Files(json.into()));
    }

    /// The side comes from a URL that has not answered yet or, with a problem, has failed.
    #[wasm_bindgen(js_name = setFetching)]
    pub fn set_fetching(&self, is_after: bool, problem: Option<String>) {
        self.set(is_after, problem.map_or(Content::Fetching, Content::Unavailable));
    }

    #[wasm_bindgen(js_name = setOptions)]
    pub fn set_options(&self, json: &str) -> Result<(), String> {
        self.0.send_message(Msg::SetOptions(host::from_json(json)?));
        Ok(())
    }

    pub fn destroy(self) {
        self.0.destroy();
    }

    fn set(&self, is_after: bool, content: Content) {
        self.0.send_message(Msg::Set(if is_after { Side::After } else { Side::Before }, content));
    }
}
