//! Writes an account in each form that the product reads, in a random spelling.

mod document;
mod dump;
mod plan;
mod resources;
mod source;
mod state;
mod syntax;
mod template;

use fastrand::Rng;

use crate::Inputs;
use crate::account::Account;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Source,
    Plan,
    State,
    Template,
    Dump,
}

impl Form {
    pub const ALL: [Self; 5] = [Self::Source, Self::Plan, Self::State, Self::Template, Self::Dump];

    pub fn write(self, before: &Account, after: &Account, rng: &mut Rng) -> Inputs {
        let side = match self {
            Self::Plan => return Inputs::plan(plan::write(before, after, rng)),
            Self::Source => source::write,
            Self::State => state::write,
            Self::Template => template::write,
            Self::Dump => dump::write,
        };
        Inputs::pair(side(before, rng), side(after, rng))
    }
}

/// The names of the holes in a text.
fn holes(text: &str) -> impl Iterator<Item = &str> {
    text.split('@').skip(1).step_by(2)
}

/// Each hole as `${PREFIXname}`.
fn interpolated(text: &str, prefix: &str) -> String {
    let piece = |(at, piece): (usize, &str)| if at % 2 == 0 { piece.into() } else { format!("${{{prefix}{piece}}}") };
    text.split('@').enumerate().map(piece).collect::<Vec<String>>().concat()
}

fn shuffled<T>(rng: &mut Rng, items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    rng.shuffle(&mut items);
    items
}
