//! Everything under the headline: the choice of view, the exports, and the report itself.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::comparison::Answer;
use crate::export::Export;
use crate::host::Host;
use crate::report::{Mode, ReportView};

const MODES: [(Mode, &str); 3] =
    [(Mode::Semantic, "Semantic"), (Mode::Normalised, "Normalised"), (Mode::Raw, "Raw text")];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub answer: Rc<Answer>,
    /// The answer is for the text now in the boxes.
    pub current: bool,
    pub share_url: Option<AttrValue>,
    pub hidden_open: bool,
    pub on_settings: Callback<()>,
}

#[component]
pub fn AnswerView(props: &Props) -> Html {
    let mode = use_state(|| Mode::Semantic);
    let tablist = use_node_ref();
    let onkeydown = {
        let (mode, tablist) = (mode.clone(), tablist.clone());
        move |event: KeyboardEvent| {
            let next = match event.key().as_str() {
                "ArrowRight" => *mode as usize + 1,
                "ArrowLeft" => *mode as usize + MODES.len() - 1,
                "Home" => 0,
                "End" => MODES.len() - 1,
                _ => return,
            } % MODES.len();
            event.prevent_default();
            mode.set(MODES[next].0);
            focus_child(&tablist, next);
        }
    };
    let tab = |(this, label): (Mode, &'static str)| {
        let (selected, mode) = (this == *mode, mode.clone());
        html! {
            <button role="tab" aria-selected={selected.to_string()} tabindex={if selected { "0" } else { "-1" }} onclick={move |_| mode.set(this)}>
                { label }
            </button>
        }
    };
    html! {
        <>
            <div class="views">
                <div ref={tablist} role="tablist" aria-label="View" {onkeydown}>{ for MODES.into_iter().map(tab) }</div>
                <Export host={props.host.clone()} answer={props.answer.clone()} current={props.current} share_url={props.share_url.clone()} />
            </div>
            <div class="report" role="tabpanel" aria-label={MODES[*mode as usize].1}>
                <ReportView
                    host={props.host.clone()}
                    answer={props.answer.clone()}
                    mode={*mode}
                    hidden_open={props.hidden_open}
                    on_settings={props.on_settings.clone()}
                />
            </div>
        </>
    }
}

fn focus_child(parent: &NodeRef, index: usize) {
    let child = parent.get().and_then(|parent| parent.child_nodes().get(index as u32));
    if let Some(child) = child.as_ref().and_then(JsCast::dyn_ref::<HtmlElement>) {
        let _ = child.focus();
    }
}
