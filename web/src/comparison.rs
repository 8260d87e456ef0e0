//! One run of the engine, and where it leaves the page.

use std::rc::Rc;

use policy_diff_report::{Error, Report, Side};

use crate::host::{Failure, Host, parse};
use crate::inputs::{Content, Inputs, SIDES, other};

pub const CHANNEL: &str = "compare";

/// A report, with the inputs it was made from.
pub struct Answer {
    pub inputs: Inputs,
    pub report: Report,
    pub json: String,
}

/// Components are told apart by which answer they draw, never by walking a large report.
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
    /// One box holds a good policy, and the other nothing yet.
    Waiting {
        empty: Side,
        read_as: String,
    },
    Answered(Rc<Answer>),
    Refused(Error),
    Broken(String),
}

impl Outcome {
    /// The outcome of inputs that leave the engine nothing to do.
    pub fn without_engine(inputs: &Inputs) -> Option<Self> {
        let sides = SIDES.map(|side| inputs.side(side));
        let problem = sides.iter().find_map(|content| match content {
            Content::Unavailable(problem) => Some(problem.clone()),
            _ => None,
        });
        if problem.is_some() {
            problem.map(Self::Broken)
        } else if sides.contains(&&Content::Fetching) {
            Some(Self::Fetching)
        } else {
            (!sides.iter().any(|content| content.has_text())).then_some(Self::Blank)
        }
    }

    pub fn answer(&self) -> Option<&Rc<Answer>> {
        match self {
            Self::Answered(answer) => Some(answer),
            _ => None,
        }
    }

    /// What one box was read as.
    pub fn read_as(&self, side: Side) -> Option<&str> {
        match self {
            Self::Waiting { empty, read_as } if *empty != side => Some(read_as),
            Self::Answered(answer) if answer.inputs.side(side).has_text() => {
                let sources = &answer.report.sources;
                Some(sources.after.as_ref().filter(|_| side == Side::After).unwrap_or(&sources.before))
            }
            _ => None,
        }
    }
}

/// `None` if a newer run took over.
pub async fn compare(host: &Host, inputs: Inputs) -> Option<Outcome> {
    let lone = inputs.lone_side();
    let failure = match (answer(host, inputs.clone()).await, lone) {
        (Ok(answer), _) => return Some(Outcome::Answered(Rc::new(answer))),
        (Err(Failure::Refused(error)), Some(filled)) => {
            // A policy that reads well against nothing is no mistake: its partner has not been pasted yet.
            let alone = Inputs { before: inputs.side(filled).clone(), after: Content::NoPolicy, ..inputs };
            match answer(host, alone).await {
                Ok(answer) => {
                    return Some(Outcome::Waiting { empty: other(filled), read_as: answer.report.sources.before });
                }
                Err(Failure::Refused(_)) => Failure::Refused(Error { side: filled, ..error }),
                Err(failure) => failure,
            }
        }
        (Err(failure), _) => failure,
    };
    match failure {
        Failure::Cancelled => None,
        Failure::Refused(error) => Some(Outcome::Refused(error)),
        Failure::Broken(message) => Some(Outcome::Broken(message)),
    }
}

async fn answer(host: &Host, inputs: Inputs) -> Result<Answer, Failure> {
    let json = host.call(CHANNEL, "compare", &inputs.arguments()).await?;
    Ok(Answer { report: parse(&json)?, inputs, json })
}
