//! Line against line: the Normalised and Raw text views.

use js_sys::Array;
use policy_diff_report::{Op, TextLine, TextRow};
use yew::platform::spawn_local;
use yew::prelude::*;

use super::folds::Place;
use super::props::Props;
use super::statement::{gap, sign, spans};
use crate::comparison::Answer;
use crate::content::Content;
use crate::host::{Failure, parse};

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

/// The two texts, or the file on show, as an ordinary diff tool would show them.
#[component]
pub fn RawText(props: &Props) -> Html {
    let rows = use_state(|| None::<Result<Vec<TextRow>, Failure>>);
    let (host, set_rows) = (props.host.clone(), rows.setter());
    use_effect_with((props.answer.clone(), props.path.clone()), move |(answer, path)| {
        set_rows.set(None);
        if why_not_drawn(answer, path).is_none() {
            let text = |content: &Content| content.text_at(path).unwrap_or_else(|| "".into());
            let (host, arguments) =
                (host.clone(), Array::of2(&text(&answer.inputs.sides.before), &text(&answer.inputs.sides.after)));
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
    match (why_not_drawn(&props.answer, &props.path), &*rows) {
        (Some(why), _) => note(why),
        (_, Some(Ok(rows))) => html! {
            <>
                if props.answer.inputs.sides.iter().any(Content::is_folder) {
                    <p class="note"><code>{ &*props.path }</code></p>
                }
                { view(&Place::top(props).within(&"raw text"), rows) }
            </>
        },
        (_, Some(Err(failure))) => note(failure.message()),
        (_, None) => note("Comparing lines…"),
    }
}

fn why_not_drawn(answer: &Answer, path: &str) -> Option<&'static str> {
    let sides = &answer.inputs.sides;
    if sides.iter().any(|content| content.holds_secrets(path)) {
        Some("The raw text is not drawn, because it holds values marked sensitive. The other views mask them.")
    } else if sides.iter().any(|content| content.is_unread(path)) {
        Some("The file on show is not text.")
    } else if answer.inputs.lone_side().is_some() {
        Some(
            "One text holds both sides, so there is no second text to set beside it. Normalised shows each policy line against line.",
        )
    } else {
        None
    }
}
