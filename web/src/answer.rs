//! Everything under the headline: the choice of view, the exports, and the report itself.

use std::rc::Rc;

use policy_diff_report::Location;
use yew::prelude::*;

use crate::comparison::Answer;
use crate::export::Export;
use crate::focus;
use crate::host::Host;
use crate::report::{Actions, Drafts, Folds, Mode, ReportView};
use crate::words::grouped;

const MODES: [(Mode, &str); 4] =
    [(Mode::Semantic, "Semantic"), (Mode::Who, "Who"), (Mode::Normalised, "Normalised"), (Mode::Raw, "Raw text")];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub answer: Option<Rc<Answer>>,
    /// The answer is for the text now in the boxes, and waits for no data.
    pub is_final: bool,
    pub share_url: Option<AttrValue>,
    pub hidden_open: bool,
    pub actions: Option<Actions>,
    pub visited: Option<Location>,
    pub path: Rc<str>,
}

/// Stays mounted while there is no answer, so that the chosen view and folds survive a typing mistake.
#[component]
pub fn AnswerView(props: &Props) -> Html {
    let mode = use_state(|| Mode::Semantic);
    let (folds, filter, drafts) = (use_reducer(Folds::default), use_state(String::new), use_state(Drafts::default));
    let tablist = use_node_ref();
    let Some(answer) = &props.answer else { return Html::default() };

    let onkeydown = {
        let (mode, tablist) = (mode.clone(), tablist.clone());
        move |event: KeyboardEvent| {
            if let Some(next) = focus::by_arrow(&event, &tablist, *mode as usize, MODES.len()) {
                mode.set(MODES[next].0);
            }
        }
    };
    let changed_identities = answer.report.access.iter().filter(|own| own.has_news()).count();
    let tab = |(this, label): (Mode, &'static str)| {
        let (selected, mode) = (this == *mode, mode.clone());
        html! {
            <button role="tab" aria-selected={selected.to_string()} tabindex={if selected { "0" } else { "-1" }} onclick={move |_| mode.set(this)}>
                { label }
                if this == Mode::Who && changed_identities > 0 {
                    <span class="tag" aria-hidden="true">{ grouped(changed_identities) }</span>
                }
            </button>
        }
    };
    html! {
        <>
            <div class="views" tabindex="-1">
                <div ref={tablist} role="tablist" aria-label="View" {onkeydown}>{ for MODES.into_iter().map(tab) }</div>
                <Export host={props.host.clone()} answer={answer.clone()} is_final={props.is_final} share_url={props.share_url.clone()} />
            </div>
            <div class="report" role="tabpanel" aria-label={MODES[*mode as usize].1} tabindex="-1">
                <ReportView
                    host={props.host.clone()}
                    answer={answer.clone()}
                    mode={*mode}
                    hidden_open={props.hidden_open}
                    actions={props.actions.clone()}
                    visited={props.visited.clone()}
                    path={props.path.clone()}
                    {folds}
                    {filter}
                    drafts={(*drafts).clone()}
                />
            </div>
        </>
    }
}
