//! Line against line: the Normalised and Raw text views.

use std::rc::Rc;

use js_sys::Array;
use policy_diff_report::{Op, TextLine, TextRow};
use yew::platform::spawn_local;
use yew::prelude::*;

use super::folds::{Folds, Place};
use super::statement::{gap, sign, spans};
use crate::comparison::Answer;
use crate::host::{Failure, Host, parse};
use crate::inputs::Content;

const CHANNEL: &str = "raw text";

pub fn view(place: &Place, rows: &[TextRow]) -> Html {
    let changed: Vec<bool> = rows.iter().map(|row| row.changed).collect();
    let row = |index: usize| {
        let TextRow { changed, before, after } = &rows[index];
        html! {
            <div class={classes!("row", (!changed).then_some("both"))}>
                { line(before.as_ref(), changed.then_some(Op::Removed)) }
                { line(after.as_ref(), changed.then_some(Op::Added)) }
            </div>
        }
    };
    html! {
        <>
            if !changed.contains(&true) {
                <p class="note">{ "The two sides are the same, line for line." }</p>
            }
            <div class="diff lines">{ place.diff_rows(&changed, &row) }</div>
        </>
    }
}

/// A line says nothing of access, so both directions share one neutral colour.
fn line(line: Option<&TextLine>, op: Option<Op>) -> Html {
    let Some(line) = line else { return gap() };
    html! {
        <div class={classes!("cell", op.map(|_| "changed unsure"))}>
            <span class="name">{ line.number }</span>
            { op.map_or_else(|| html! { <span class="sign" /> }, sign) }
            <span class="value">{ spans(&line.spans) }</span>
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub answer: Rc<Answer>,
}

/// The two texts as an ordinary diff tool would show them.
#[component]
pub fn RawText(props: &Props) -> Html {
    let folds = use_reducer(Folds::default);
    let rows = use_state(|| None::<Result<Vec<TextRow>, Failure>>);
    let (host, set_rows) = (props.host.clone(), rows.setter());
    use_effect_with(props.answer.clone(), move |answer| {
        set_rows.set(None);
        if why_not_drawn(answer).is_none() {
            let text = |content: &Content| content.text().unwrap_or_default().into();
            let (host, arguments) =
                (host.clone(), Array::of2(&text(&answer.inputs.before), &text(&answer.inputs.after)));
            spawn_local(async move {
                match host.call(CHANNEL, "textDiff", &arguments).await.and_then(|json| parse(&json)) {
                    Err(Failure::Cancelled) => {}
                    result => set_rows.set(Some(result)),
                }
            });
        }
        move || host.cancel(CHANNEL)
    });
    let note = |text: &str| html! { <p class="note">{ text }</p> };
    match (why_not_drawn(&props.answer), &*rows) {
        (Some(why), _) => note(why),
        (_, Some(Ok(rows))) => view(&Place::top(&folds), rows),
        (_, Some(Err(failure))) => note(failure.message()),
        (_, None) => note("Comparing lines…"),
    }
}

fn why_not_drawn(answer: &Answer) -> Option<&'static str> {
    if answer.report.sources.sensitive {
        Some("The raw text is not drawn, because it holds values marked sensitive. The other views mask them.")
    } else if answer.inputs.has_files() {
        Some("A folder has no one text to draw. Normalised shows each policy line against line.")
    } else if answer.inputs.lone_side().is_some() {
        Some(
            "One text holds both sides, so there is no second text to set beside it. Normalised shows each policy line against line.",
        )
    } else {
        None
    }
}
