//! The headline. Its `role="status"` is always in the page, so that screen readers announce each new one.

use policy_diff_report::Severity;
use yew::prelude::*;

use crate::comparison::{Answer, Outcome};
use crate::icons::{Icon, Tone, severity_tone, verdict_tone};
use crate::words;

const NEUTRAL: Tone = ("plain", Icon::Dots);
const PROBLEM: Tone = ("problem", Icon::Alert);

#[derive(Clone, Copy, PartialEq)]
pub struct Progress {
    /// In characters.
    pub size: usize,
    pub seconds: u64,
}

/// The state of the AWS data (action names or managed policies) that a report still needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Lack {
    Loading,
    Failed,
}

pub fn view(outcome: &Outcome, progress: Option<Progress>, lack: Option<Lack>, readonly: bool, button: Html) -> Html {
    let ((tone, icon), headline, detail) = match progress {
        Some(Progress { size, .. }) => (NEUTRAL, "Comparing…".into(), format!("{} of text", words::size(size))),
        None => describe(outcome, readonly),
    };
    html! {
        <div class={classes!("banner", tone)}>
            <span class="disc">{ icon.view() }</span>
            <div role="status">
                <h2>{ headline }</h2>{ " " }
                if let Some(answer) = outcome.answer().filter(|_| progress.is_none()) {
                    { severities(answer) }
                }
                <p>{ detail }</p>
                if let Some(lack) = lack.filter(|_| progress.is_none()) {
                    { " " }<span class="tag">{ if lack == Lack::Loading { "Incomplete: loading AWS's data…" } else { "Incomplete" } }</span>
                }
            </div>
            if let Some(Progress { seconds, .. }) = progress {
                if seconds > 0 {
                    <span class="muted">{ format!("{seconds} s") }</span>
                }
                <div class="progress" role="progressbar" aria-label="Comparing" />
            }
            { button }
        </div>
    }
}

/// "1 Critical", "2 High".
fn severities(answer: &Answer) -> Html {
    let one = |severity| {
        let ((tone, word), number) =
            (severity_tone(severity), answer.findings().filter(|own| own.severity == severity).count());
        (number > 0).then(|| html! { <><span class={classes!("severity", tone)}>{ words::grouped(number) }{ " " }{ word }</span>{ " " }</> })
    };
    [Severity::Critical, Severity::High, Severity::Medium].into_iter().filter_map(one).collect()
}

fn describe(outcome: &Outcome, readonly: bool) -> (Tone, String, String) {
    match outcome {
        Outcome::Blank if readonly => (NEUTRAL, "Nothing to compare yet".into(), String::new()),
        Outcome::Blank => (NEUTRAL, "Paste two policies or one plan".into(), "Or try one of these.".into()),
        Outcome::Fetching => (NEUTRAL, "Loading…".into(), String::new()),
        Outcome::Waiting { empty, .. } => {
            let advice =
                if readonly { "There is only one side to compare." } else { "Paste or open the other version there." };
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
        Outcome::Crowded { whole, read_as, .. } => {
            let detail = format!("It was read as {read_as}, which is compared alone. {} is not empty.", whole.other());
            (PROBLEM, format!("{whole} holds both sides"), detail)
        }
        Outcome::Stopped => (NEUTRAL, "Not compared".into(), "The inputs are as they were.".into()),
        Outcome::Broken(message) => (PROBLEM, "Not compared".into(), message.clone()),
    }
}
