//! Turns pasted text into paired documents, recognising each form by its content.
//!
//! A reader for each format makes a snapshot of one side, or a plan that holds both. `resource` finds the policies
//! in any format's resources, and `pair` matches them across the sides.

mod aws_cli;
mod copies;
mod decoration;
mod excerpt;
mod fault;
mod hcl;
mod json;
mod limits;
mod model;
mod pair;
mod plan;
mod policy;
mod policy_document;
mod printed;
mod recognise;
mod resource;
mod secrets;
mod snapshot;
mod state;
mod template;
mod tree;
pub mod value;
mod wording;
mod yaml;

use policy_diff_report::{Error, Input, Side};

pub use limits::{
    MAX_ALIAS_EXPANSION, MAX_ATTACHED_VALUES, MAX_EXPRESSION_EXPANSION, MAX_INPUT_BYTES, MAX_NESTING, MAX_SOURCE_KEYS,
};
pub use model::*;

use fault::{Fault, Parsed, fault};
use recognise::{Form, no_policy, recognise};
use snapshot::{Family, Snapshot};

/// Reads both sides and pairs them. Without `after`, `before` must hold both sides.
pub fn read(before: Input, after: Option<Input>) -> Result<Paired, Error> {
    let old = Given { input: before, side: Side::Before };
    let Some(input) = after else { return old.located(both_sides(old.form()?)) };
    let new = Given { input, side: Side::After };
    let (old_form, new_form) = (old.form()?, new.form()?);
    let (old_snapshot, new_snapshot) = match (old_form, new_form) {
        (Form::Source(a), Form::Source(b)) => (a.read(Some(&b), old.side), b.read(Some(&a), new.side)),
        (a, b) => (one_side(a, old.side), one_side(b, new.side)),
    };
    let (before, after) = (old.located(old_snapshot)?, new.located(new_snapshot)?);
    // A file that holds no policy is "all removed" only beside a file of its own kind that holds some.
    for (given, snapshot, other) in [(old, &before, &after), (new, &after, &before)] {
        let is_comparable = snapshot.family == other.family && !other.holders.is_empty();
        if snapshot.holders.is_empty() && snapshot.family != Family::Bare && !is_comparable {
            let message = format!("This {} holds no IAM policy.", snapshot.form);
            return given.located(Err(Box::new(Fault { message, ..*no_policy() })));
        }
    }
    new.located(pair::pair(before, after))
}

/// Reads an input that holds exactly one document, in any form.
pub fn read_policy(text: &str) -> Result<Document, Error> {
    let given = Given { input: Input::Text(text), side: Side::Before };
    let snapshot = given.located(one_side(given.form()?, given.side))?;
    let is_secret =
        snapshot.secrets.in_clear || snapshot.holders.iter().flat_map(|h| &h.slots).any(|slot| slot.sensitive);
    let slots = snapshot.holders.into_iter().flat_map(|holder| holder.slots);
    let mut documents: Vec<_> = slots.flat_map(|slot| slot.documents).collect();
    given.located(match documents.pop() {
        None => Err(no_policy()),
        Some(_) if is_secret => Err(fault(0, "The input holds sensitive values, so its policy is not printed.")),
        Some(document) if documents.is_empty() => Ok(document),
        Some(_) => Err(fault(0, format!("This {} holds {} policies, not one.", snapshot.form, documents.len() + 1))
            .suggest("Give the one that you mean on its own.")),
    })
}

#[derive(Clone, Copy)]
struct Given<'a> {
    input: Input<'a>,
    side: Side,
}

impl Given<'_> {
    fn form(self) -> Result<Form, Error> {
        match self.input {
            Input::Text(text) => self.located(recognise(text, self.side)),
            Input::NoPolicy => Ok(Form::Side(Snapshot::no_policy())),
        }
    }

    fn located<T>(self, result: Parsed<T>) -> Result<T, Error> {
        let text = if let Input::Text(text) = self.input { text } else { "" };
        result.map_err(|fault| fault.into_error(self.side, text))
    }
}

fn one_side(form: Form, side: Side) -> Parsed<Snapshot> {
    match form {
        Form::Side(snapshot) => Ok(snapshot),
        Form::Source(source) => source.read(None, side),
        Form::Plan(plan) => plan.into_result(),
    }
}

fn both_sides(form: Form) -> Parsed<Paired> {
    if let Form::Plan(plan) = form {
        return plan.into_paired();
    }
    let snapshot = one_side(form, Side::Before)?;
    if snapshot.holders.is_empty() {
        return Err(no_policy());
    }
    Err(fault(
        0,
        format!("This is one side of a comparison ({}), and there is nothing to compare it with.", snapshot.form),
    )
    .suggest("Give the other side too. Only a Terraform plan holds both."))
}
