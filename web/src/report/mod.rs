//! Draws a report. Only what is unfolded is built, and every list is capped.

mod context_keys;
mod explanation;
mod folds;
pub mod hidden;
mod lines;
mod part;
mod props;
mod request;
mod statement;
mod subjects;

use policy_diff_report::{Remedy, Report, Verdict};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use folds::{Folds, Place};
pub use props::Mode;
use props::Props;

const MOST_LEADING_REMEDIES: usize = 200;

#[component]
pub fn ReportView(props: &Props) -> Html {
    let folds = use_reducer(Folds::default);
    let filter = use_state(String::new);
    let on_filter = {
        let filter = filter.clone();
        Callback::from(move |event: InputEvent| filter.set(event.target_unchecked_into::<HtmlInputElement>().value()))
    };
    let place = Place::top(&folds);
    let report = &props.answer.report;
    html! {
        <>
            if props.hidden_open && hidden::any(report) {
                { hidden::of_report(&place.within(&"hidden"), report) }
            }
            if props.mode == Mode::Raw {
                <lines::RawText host={props.host.clone()} answer={props.answer.clone()} />
            } else {
                { explanation::remedies(&place.within(&"remedies"), &leading_remedies(report)) }
                { subjects::view(props, &place, &filter, on_filter) }
                for note in &report.notes {
                    <p class="note">{ note }</p>
                }
            }
        </>
    }
}

/// With no real change, what ends the diff is the rest of the answer, so it stands above the folded subjects.
fn leading_remedies(report: &Report) -> Vec<&Remedy> {
    let parts = report.subjects.iter().filter(|_| report.verdict == Verdict::Equivalent).flat_map(|own| &own.parts);
    let mut remedies = Vec::new();
    for remedy in parts.flat_map(|part| &part.remedies) {
        remedies.extend((remedies.len() < MOST_LEADING_REMEDIES && !remedies.contains(&remedy)).then_some(remedy));
    }
    remedies
}
