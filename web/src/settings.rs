//! The panel for what the documents cannot say: the resource's account, and the ARN behind each unique id.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::comparison::Outcome;
use crate::focus;
use crate::options::{Options, account_problem, principal_problem};

pub fn view(options: &Options, outcome: &Outcome, on_edit: &Callback<Options>, on_done: Callback<MouseEvent>) -> Html {
    let base = Rc::new(with_open_ids(options, outcome));
    let edit = |id: Option<String>| {
        let base = base.clone();
        on_edit.reform(move |event: InputEvent| {
            let value = event.target_unchecked_into::<HtmlInputElement>().value();
            let mut options = Options::clone(&base);
            match &id {
                Some(id) => drop(options.principals.insert(id.clone(), value)),
                None => options.account = Some(value),
            }
            options
        })
    };
    let account = options.account.clone().unwrap_or_default();
    let not_used = |why: &str| format!("Not used: {why}.");
    html! {
        <Panel label="Account and ids">
            <div>
                { field("Own account", &account, "111122223333", account_problem(&account).map(not_used), edit(None)) }
                <p class="muted">{ "The account that owns the resource." }</p>
            </div>
            <div>
                for (id, arn) in &base.principals {
                    { field(id, arn, "arn:aws:iam::111122223333:role/name", principal_problem(arn).map(not_used), edit(Some(id.clone()))) }
                }
                <p class="muted">{ if base.principals.is_empty() {
                    "A unique id (AIDA…, AROA…) that leaves the verdict open gets a field here, for the ARN it stands for."
                } else {
                    "The ARN that each unique id stands for. Check it: a principal that was deleted and recreated has a new id."
                } }</p>
            </div>
            <button onclick={on_done}>{ "Done" }</button>
        </Panel>
    }
}

pub fn field(
    label: &str,
    value: &str,
    placeholder: &'static str,
    problem: Option<String>,
    oninput: Callback<InputEvent>,
) -> Html {
    let id = format!("{}-problem", label.replace(' ', "-"));
    html! {
        <div>
            <label class="field">
                <span>{ label }</span>
                <input
                    value={value.to_owned()}
                    aria-invalid={problem.is_some().to_string()}
                    aria-describedby={problem.as_ref().map(|_| id.clone())}
                    {placeholder}
                    {oninput}
                    spellcheck="false"
                    autocapitalize="off"
                    autocomplete="off"
                />
            </label>
            <p class="field-problem" id={problem.as_ref().map(|_| id.clone())} aria-live="polite">{ problem.unwrap_or_default() }</p>
        </div>
    }
}

/// Adds an empty entry for each id in doubt. An edit keeps them all, so that a field stays once its doubt is gone.
fn with_open_ids(options: &Options, outcome: &Outcome) -> Options {
    let doubts = outcome.answer().into_iter().flat_map(|answer| answer.doubts());
    let mut options = options.clone();
    for id in doubts.flat_map(|doubt| &doubt.unique_ids) {
        options.principals.entry(id.clone()).or_default();
    }
    options
}

#[derive(Properties, PartialEq)]
pub struct PanelProps {
    pub label: &'static str,
    pub children: Html,
}

/// Takes the focus when it opens, since the button that opens it may be far down the report.
#[component]
pub fn Panel(props: &PanelProps) -> Html {
    let panel = use_node_ref();
    use_effect_with(panel.clone(), |panel| panel.cast().iter().for_each(focus::to));
    html! {
        <div ref={panel} class="settings" role="group" aria-label={props.label} tabindex="-1">{ props.children.clone() }</div>
    }
}
