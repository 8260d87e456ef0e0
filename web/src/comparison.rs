//! One run of the engine, and where it leaves the page.

use std::rc::Rc;

use js_sys::JsString;
use policy_diff_report::{Change, Doubt, Error, Finding, Location, Part, Report, Side, Subject};
use wasm_bindgen::JsValue;

use crate::content::{Content, note_secrecy};
use crate::host::{Failure, Host};
use crate::inputs::{Inputs, Slot};

pub const CHANNEL: &str = "compare";

/// A report, with the inputs it was made from.
pub struct Answer {
    pub inputs: Inputs,
    pub report: Report,
    pub json: JsString,
    /// The report as JavaScript objects, which the host may modify.
    pub for_host: JsValue,
}

/// Compares by address, so that a redraw never walks a large report.
impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    /// Both boxes are empty.
    Blank,
    Fetching,
    /// One box holds a good policy or a folder, and the other nothing yet.
    Waiting {
        empty: Side,
        read_as: Option<String>,
    },
    Answered(Rc<Answer>),
    /// The error's side is the box that it is in.
    Refused(Error),
    /// One box holds both sides, and the other is not empty.
    Crowded {
        error: Error,
        whole: Side,
        read_as: String,
    },
    Stopped,
    Broken(String),
}

impl Answer {
    /// In the report's order.
    pub fn changes(&self) -> impl Iterator<Item = (&Subject, &Part, &Change)> {
        let parts = self.report.subjects_and_parts();
        parts.flat_map(|(subject, part)| part.changes.iter().map(move |change| (subject, part, change)))
    }

    pub fn doubts(&self) -> impl Iterator<Item = &Doubt> {
        self.report.parts().filter_map(|part| part.doubt.as_ref())
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.report.parts().flat_map(|part| &part.findings)
    }
}

impl Outcome {
    /// The outcome of inputs that leave the engine nothing to do.
    pub fn without_engine(inputs: &Inputs) -> Option<Self> {
        let problem = inputs.sides.iter().find_map(|content| match content {
            Content::Unavailable(problem) => Some(problem.clone()),
            _ => None,
        });
        if problem.is_some() {
            problem.map(Self::Broken)
        } else if inputs.sides.iter().any(|content| *content == Content::Fetching) {
            Some(Self::Fetching)
        } else if let Some(lone) = inputs.lone_side().filter(|&lone| inputs.sides[lone].is_folder()) {
            Some(Self::Waiting { empty: lone.other(), read_as: None })
        } else {
            (!inputs.sides.iter().any(Content::has_text)).then_some(Self::Blank)
        }
    }

    pub fn answer(&self) -> Option<&Rc<Answer>> {
        match self {
            Self::Answered(answer) => Some(answer),
            _ => None,
        }
    }

    /// The boxes that hold both sides, though the other one is not empty. Such a plan stands for its result.
    pub fn crowded_sides(&self) -> impl Iterator<Item = Side> {
        Side::BOTH.into_iter().filter(move |&side| match self {
            Self::Crowded { whole, .. } => *whole == side,
            Self::Answered(answer) if answer.inputs.lone_side().is_none() => {
                self.read_as(side).is_some_and(|form| form.contains(" plan "))
            }
            _ => false,
        })
    }

    /// What one box was read as.
    pub fn read_as(&self, side: Side) -> Option<&str> {
        match self {
            Self::Waiting { empty, read_as } if *empty != side => read_as.as_deref(),
            Self::Crowded { whole, read_as, .. } if *whole == side => Some(read_as),
            Self::Answered(answer) if answer.inputs.sides[side].has_text() => {
                let sources = &answer.report.sources;
                Some(sources.after.as_ref().filter(|_| side == Side::After).unwrap_or(&sources.before))
            }
            _ => None,
        }
    }
}

/// An error has no field for its file. Within a folder its message starts with the file, line and column.
pub fn location_of(error: &Error) -> Location {
    let Error { side, line, column, .. } = *error;
    let file = error.message.split_once(&format!(":{line}:{column}: ")).map(|(path, _)| path.to_owned());
    Location::of_character(side, file, line, column)
}

/// `None` if a newer run took over. With `may_rearrange`, a folder beside a plan becomes that plan's source.
pub async fn compare(host: &Host, inputs: Inputs, may_rearrange: bool) -> Option<Outcome> {
    let outcome = async {
        let outcome = match answer(host, inputs.clone()).await {
            Err(Failure::Refused(error)) => reconsider(host, &inputs, error).await?,
            answered => Outcome::Answered(answered?),
        };
        let beside_folder =
            outcome.crowded_sides().find(|side| may_rearrange && inputs.sides[side.other()].is_folder());
        let Some(plan) = beside_folder else { return Ok(outcome) };
        Ok(attempt(host, inputs.with_source_for(plan)).await?.map_or(outcome, Outcome::Answered))
    };
    match outcome.await {
        Ok(outcome) => Some(outcome),
        Err(Failure::Cancelled) => None,
        Err(failure) => Some(Outcome::Broken(failure.message().into())),
    }
}

/// Tries each refused input alone, since both may be valid and only not go together.
async fn reconsider(host: &Host, inputs: &Inputs, error: Error) -> Result<Outcome, Failure> {
    let error = Error { side: inputs.box_of(error.side), ..error };
    if let Some(lone) = inputs.lone_side() {
        if inputs.slot_in(lone.other()) == Slot::Source {
            return Ok(Outcome::Refused(error));
        }
        // A valid policy alone is not an error: the other side has not been pasted yet.
        let alone = attempt(host, inputs.with(Slot::Side(lone.other()), Content::NoPolicy)).await?;
        return Ok(alone.map_or(Outcome::Refused(error), |answer| {
            let read_as = Outcome::Answered(answer).read_as(lone).map(str::to_owned);
            Outcome::Waiting { empty: lone.other(), read_as }
        }));
    }
    for side in [error.side, error.side.other()] {
        if !matches!(inputs.sides[side], Content::Text(_)) {
            continue;
        }
        let alone = inputs.with(Slot::Side(side.other()), Content::default()).with(Slot::Source, Content::NoPolicy);
        if let Some(answer) = attempt(host, alone).await? {
            return Ok(Outcome::Crowded { error, whole: side, read_as: answer.report.sources.before.clone() });
        }
    }
    Ok(Outcome::Refused(error))
}

/// `None` if the inputs are refused.
async fn attempt(host: &Host, inputs: Inputs) -> Result<Option<Rc<Answer>>, Failure> {
    match answer(host, inputs).await {
        Err(Failure::Refused(_)) => Ok(None),
        result => result.map(Some),
    }
}

async fn answer(host: &Host, inputs: Inputs) -> Result<Rc<Answer>, Failure> {
    let json = host.call(CHANNEL, "compare", &inputs.arguments()).await?;
    let (report, for_host) = host.read_report(CHANNEL, &json).await?;
    note_secrecy(inputs.shown(), &report);
    Ok(Rc::new(Answer { report, inputs, json, for_host }))
}
