//! Draws a report. Only what is unfolded is built, and every list is capped.

mod context_keys;
mod draft;
mod examples;
mod explanation;
mod folds;
pub mod hidden;
mod lines;
mod part;
mod props;
mod request;
mod statement;
mod subjects;
mod who;

use policy_diff_report::{Remedy, Report, Verdict};
use yew::prelude::*;

pub use draft::Drafts;
pub use folds::Folds;
use folds::Place;
use props::Props;
pub use props::{Actions, Mode};
pub use statement::sign;

const MOST_LEADING_REMEDIES: usize = 200;

#[component]
pub fn ReportView(props: &Props) -> Html {
    let place = Place::top(props);
    let report = &props.answer.report;
    html! {
        <>
            if props.hidden_open && hidden::any(report) {
                { hidden::of_report(&place.within(&"hidden"), report) }
            }
            if props.mode == Mode::Raw {
                <lines::RawText ..props.clone() />
            } else if props.mode == Mode::Who {
                { who::view(&place.within(&"who")) }
            } else {
                { explanation::remedies(&place.within(&"remedies"), &leading_remedies(report)) }
                { subjects::view(&place) }
                for note in &report.notes {
                    <p class="note">{ note }</p>
                }
            }
        </>
    }
}

/// With no real change, the remedies that remove the diff matter most, so they go above the folded subjects.
fn leading_remedies(report: &Report) -> Vec<&Remedy> {
    let parts = report.subjects.iter().filter(|_| report.verdict == Verdict::Equivalent).flat_map(|own| &own.parts);
    let mut remedies = Vec::new();
    for remedy in parts.flat_map(|part| &part.remedies) {
        remedies.extend((remedies.len() < MOST_LEADING_REMEDIES && !remedies.contains(&remedy)).then_some(remedy));
    }
    remedies
}
