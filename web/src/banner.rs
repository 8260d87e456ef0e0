//! The headline. Its `role="status"` is always in the page, so that screen readers announce each new one.

use yew::prelude::*;

use crate::comparison::Outcome;
use crate::icons::{Icon, Tone, verdict_tone};
use crate::words;

const NEUTRAL: Tone = ("plain", Icon::Dots);
const PROBLEM: Tone = ("problem", Icon::Alert);

#[derive(Clone, Copy, PartialEq)]
pub struct Progress {
    pub bytes: usize,
    pub seconds: u64,
}

pub fn view(outcome: &Outcome, progress: Option<Progress>, readonly: bool, button: Html) -> Html {
    let ((tone, icon), headline, detail) = match progress {
        Some(Progress { bytes, .. }) => (NEUTRAL, "Comparing…".into(), format!("{} of text", words::size(bytes))),
        None => describe(outcome, readonly),
    };
    html! {
        <div class={classes!("banner", tone)}>
            <span class="disc">{ icon.view() }</span>
            <div role="status"><h2>{ headline }</h2>{ " " }<p>{ detail }</p></div>
            if let Some(Progress { seconds, .. }) = progress {
                if seconds > 0 {
                    <span class="muted">{ format!("{seconds} s") }</span>
                }
                <div class="progress" role="progressbar" aria-label="Comparing" />
            } else {
                { button }
            }
        </div>
    }
}

fn describe(outcome: &Outcome, readonly: bool) -> (Tone, String, String) {
    match outcome {
        Outcome::Blank if readonly => (NEUTRAL, "Nothing to compare yet".into(), String::new()),
        Outcome::Blank => (NEUTRAL, "Paste two policies or one plan".into(), "Or try one of these.".into()),
        Outcome::Fetching => (NEUTRAL, "Loading…".into(), String::new()),
        Outcome::Waiting { empty, .. } => {
            let advice = if readonly { "There is only one side to compare." } else { "Paste the other version there." };
            (NEUTRAL, format!("{empty} is empty"), advice.into())
        }
        Outcome::Answered(answer) => {
            let report = &answer.report;
            (verdict_tone(report.verdict), report.full_headline(), report.summary.clone())
        }
        Outcome::Refused(error) => {
            let place = format!("{}, line {}, column {}", error.side, error.line, error.column);
            (PROBLEM, place, format!("{} {}", error.message, error.suggestion.as_deref().unwrap_or_default()))
        }
        Outcome::Broken(message) => (PROBLEM, "Not compared".into(), message.clone()),
    }
}
