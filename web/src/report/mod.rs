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

use web_sys::HtmlInputElement;
use yew::prelude::*;

use folds::{Folds, Place};
pub use props::Mode;
use props::Props;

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
                { subjects::view(props, &place, &filter, on_filter) }
                for note in &report.notes {
                    <p class="note">{ note }</p>
                }
            }
        </>
    }
}
