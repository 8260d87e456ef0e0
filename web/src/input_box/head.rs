//! The line above an editor: what it holds, and its buttons.

use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::{Event, InputBox, Msg, Secrets, opening};
use crate::content::{Content, Held};
use crate::icons::Icon;

pub fn view(ctx: &Context<InputBox>, is_empty: bool) -> Html {
    let props = ctx.props();
    let no_policy = props.content == Content::NoPolicy;
    let name = match (props.content.held().and_then(Held::name), props.file()) {
        (Some(folder), Some(path)) => Some(format!("{folder}/{path}")),
        (name, path) => name.or(path.as_deref().map(str::to_owned)),
    };
    let form = match props.outcome.read_as(props.side) {
        _ if props.is_source => Some("the plan's source".to_owned()),
        form => form.filter(|_| !props.content.is_folder()).map(|form| format!("read as {form}")),
    };
    html! {
        <div class="box-head">
            <strong>{ props.side.to_string() }</strong>
            <span class="held">
                if let Some(name) = name {
                    <span class="path" title={name.clone()}><bdi>{ name }</bdi></span>
                }
                if let Some(form) = form {
                    <span class="read-as" title={form.clone()}>{ form }</span>
                }
            </span>
            <span class="box-buttons">
                if props.secrets == Secrets::Shown {
                    <button class="quiet" onclick={props.emit(|| Event::ShowSecrets(false))}>{ "Hide" }</button>
                }
                if !is_empty {
                    <button class="quiet" aria-label="Find" title="Find" onclick={ctx.link().callback(|_| Msg::Search)}>
                        { Icon::Search.view() }
                    </button>
                }
                if props.content.has_text() {
                    <button class="quiet" onclick={props.emit(|| Event::Replace(Content::default()))}>{ "Clear" }</button>
                } else {
                    <button
                        class="quiet"
                        aria-pressed={no_policy.to_string()}
                        onclick={props.emit(move || Event::Replace(if no_policy { Content::default() } else { Content::NoPolicy }))}
                    >
                        { "No policy" }
                    </button>
                }
                { chooser(ctx, "Open file", false) }
                { chooser(ctx, "Open folder", true) }
            </span>
        </div>
    }
}

fn chooser(ctx: &Context<InputBox>, label: &'static str, is_for_folder: bool) -> Html {
    let onclick = |event: MouseEvent| {
        let input = event.target_unchecked_into::<HtmlElement>().next_element_sibling();
        input.iter().for_each(|input| input.unchecked_ref::<HtmlElement>().click());
    };
    let start = opening::starts(ctx);
    let onchange = move |event: yew::Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        input.files().into_iter().for_each(|files| start.emit(files.into()));
        // Reset, so that choosing the same file again fires another change event.
        input.set_value("");
    };
    html! {
        <>
            <button class="quiet" {onclick}>{ label }</button>
            <input type="file" hidden=true webkitdirectory={is_for_folder} {onchange} />
        </>
    }
}
