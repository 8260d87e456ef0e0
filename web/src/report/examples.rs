//! A part's example requests, and the one form that opens under them.

use policy_diff_report::{Part, Request, Subject};
use yew::prelude::*;

use super::folds::Place;
use super::request::{Form, Question};
use crate::focus;
use crate::icons::{GIVES, Icon, TAKES};

/// The place holds 0 while the form is closed, and otherwise the number of the example that it was opened from.
pub fn view(place: &Place, subject: &Subject, part: &Part) -> Html {
    place.capped(part.examples.len(), 3, "example", &|index| {
        let example = &part.examples[index];
        let (tone, icon) = if example.is_gain() { GIVES } else { TAKES };
        // A new report may have fewer examples, and the form stays.
        let is_open = place.get().unwrap_or(0).min(part.examples.len()) == index + 1;
        let line = html! {
            <div class={classes!("example", tone)}>
                { icon.view() }
                <p>{ &example.sentence }</p>
                { toggle(place, "quiet", "Edit request", is_open, index + 1) }
            </div>
        };
        with_form(place, line, is_open.then(|| question(subject, part, example.request.clone())))
    })
}

/// For a part that has no example to start from.
pub fn blank(place: &Place, subject: &Subject, part: &Part) -> Html {
    let is_open = place.is_open(false);
    let request = Request { resource: "*".into(), ..Request::default() };
    let line = toggle(place, "fold-line", "Try a request", is_open, 1);
    html! { <div class="fold">{ with_form(place, line, is_open.then(|| question(subject, part, request))) }</div> }
}

fn question(subject: &Subject, part: &Part, request: Request) -> Question {
    Question { subject: subject.id.clone(), part: part.name.clone(), request }
}

fn toggle(place: &Place, class: &'static str, label: &'static str, is_open: bool, number: usize) -> Html {
    let onclick = place.set(if is_open { 0 } else { number });
    html! { <button {class} aria-expanded={is_open.to_string()} {onclick}>{ Icon::Chevron.view() }{ label }</button> }
}

fn with_form(place: &Place, line: Html, question: Option<Question>) -> Html {
    let (group, close, is_open) = (NodeRef::default(), place.set(0), question.is_some());
    let onkeydown = {
        let group = group.clone();
        move |event: KeyboardEvent| {
            if is_open && focus::takes_escape(&event) {
                focus::first_within(&group, "[aria-expanded]");
                close.emit(());
            }
        }
    };
    let props = place.props;
    html! {
        <div ref={group} class="trial" {onkeydown}>
            { line }
            if let Some(question) = question {
                <Form
                    host={props.host.clone()}
                    answer={props.answer.clone()}
                    drafts={props.drafts.clone()}
                    place={place.within(&place.get().unwrap_or(0)).path}
                    {question}
                />
            }
        </div>
    }
}
