//! Where the report points in the boxes: the marks in their text, and the place that the reader is taken to.

use policy_diff_report::{Change, Location, Op, Part, Side, StatementHeading, visible};
use serde::Serialize;

use crate::comparison::{Answer, Outcome, location_of};
use crate::icons::{effect_tone, severity_tone};

/// The limit for one text. A change beyond it is still outlined when visited.
const MOST_MARKS: usize = 20_000;

const ERROR: &str = "problem error";

/// As `web/js/editor/marks.js` reads it.
#[derive(Serialize)]
pub struct Mark {
    location: Location,
    classes: String,
    note: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    /// The user did not ask to go there, so only the editor scrolls.
    Quiet,
    /// The page scrolls to the box too.
    Scroll,
    Focus,
}

/// A place to take the reader to. The `side` of each location names a box, not a side of the report.
pub struct Target {
    pub location: Location,
    /// The same statement in the other box, or failing that the same line.
    pub counterpart: Option<Location>,
    pub arrival: Arrival,
}

/// Compares by address, so that going to the same place again counts as a new target.
impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Target {
    pub fn of(answer: &Answer, location: &Location, arrival: Arrival) -> Self {
        let in_box = |location: &Location| answer.inputs.in_box(location);
        let owner = answer.changes().find(|(.., change)| change.location.as_ref() == Some(location));
        let counterpart = owner.and_then(|(_, part, _)| counterpart(part, location));
        let same_line = || Location { side: location.side.other(), column: 1, ..location.clone() };
        let counterpart = counterpart.map(in_box).or_else(|| answer.inputs.lone_side().is_none().then(same_line));
        Self { location: in_box(location), counterpart, arrival }
    }
}

fn counterpart<'a>(part: &'a Part, location: &Location) -> Option<&'a Location> {
    let place = |heading: &'a Option<StatementHeading>| heading.as_ref()?.location.as_ref();
    let holds = |own: &Location| {
        (own.side, &own.file) == (location.side, &location.file) && (own.line..=own.end_line).contains(&location.line)
    };
    part.statements.iter().find_map(|statement| {
        let (before, after) = (place(&statement.before)?, place(&statement.after)?);
        let other = if holds(after) { before } else { holds(before).then_some(after)? };
        (other.side != location.side).then_some(other)
    })
}

/// The marks for one box. `path` is the file on show, if the box holds a folder.
pub fn marks(outcome: &Outcome, side: Side, path: Option<&str>) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut add = |in_box: Side, location: &Location, classes: String, note: Option<String>| {
        if in_box == side && (path.is_none() || location.file.as_deref() == path) && marks.len() < MOST_MARKS {
            marks.push(Mark { location: location.clone(), classes, note });
        }
    };
    match outcome {
        Outcome::Refused(error) => add(error.side, &location_of(error), ERROR.into(), Some(error.message.clone())),
        Outcome::Answered(answer) => {
            for doubt in answer.doubts() {
                let Some(location) = &doubt.location else { continue };
                add(answer.inputs.box_of(location.side), location, ERROR.into(), Some(doubt.explanation.clone()));
            }
            for finding in answer.findings() {
                let Some(location) = &finding.location else { continue };
                let (tone, severity) = severity_tone(finding.severity);
                let note = format!("{severity}: {}", finding.title);
                add(answer.inputs.box_of(location.side), location, format!("{tone} found"), Some(note));
            }
            for (.., change) in answer.changes() {
                let Some(location) = &change.location else { continue };
                let op = if change.op == Op::Added { "added" } else { "removed" };
                let classes = format!("{} {op}", effect_tone(change.effect).0.0);
                add(answer.inputs.box_of(location.side), location, classes, None);
            }
        }
        _ => {}
    }
    marks
}

/// "Action s3:GetObject".
pub fn change_in_words(change: &Change) -> String {
    let qualifier = change.qualifier.as_ref().map(|qualifier| format!(" {qualifier}")).unwrap_or_default();
    format!("{}{qualifier} {}", change.element, visible(&change.value))
}
