//! Tells the changed values of an element from the unchanged.

use super::blocks::text_of;
use crate::{Cell, ElementView, Row};

/// One changed value.
pub struct Edit<'a> {
    pub sign: char,
    pub cell: &'a Cell,
    /// What stands beside it on the other side.
    pub other: Option<&'a Cell>,
}

pub fn edits(element: &ElementView) -> Vec<Edit<'_>> {
    element.rows.iter().filter(|row| unchanged_text(row).is_none()).flat_map(row_edits).collect()
}

pub fn row_edits(row: &Row) -> impl Iterator<Item = Edit<'_>> {
    let [before, after] = match row {
        Row::Same(_) => [None, None],
        Row::Differs(pair) => [pair.before.as_ref(), pair.after.as_ref()],
    };
    [('-', before, after), ('+', after, before)]
        .into_iter()
        .filter_map(|(sign, cell, other)| Some(Edit { sign, cell: cell?, other }))
}

/// The value of a row that is the same on both sides, or only spelled or placed differently.
pub fn unchanged_text(row: &Row) -> Option<String> {
    match row {
        Row::Same(text) => Some(text.clone()),
        Row::Differs(pair) => {
            let (before, after) = (pair.before.as_ref()?, pair.after.as_ref()?);
            [before, after]
                .iter()
                .all(|cell| cell.effect.is_none() && cell.note.is_none())
                .then(|| text_of(&after.spans))
        }
    }
}

/// `Allow` or `Deny`, if the element is an `Effect` that the heading can say.
pub fn plain_effect(element: &ElementView) -> Option<String> {
    let text = match &element.rows[..] {
        _ if element.name != "Effect" => return None,
        [Row::Same(text)] => text.clone(),
        [Row::Differs(pair)] => text_of(&pair.before.as_ref().xor(pair.after.as_ref())?.spans),
        _ => return None,
    };
    matches!(&*text, "Allow" | "Deny").then_some(text)
}
