//! Policies that are one expression, and so have no statements to pair.

use policy_diff_report::{Change, PerSide};

use super::pairing::{Pairing, Partner};
use super::values::{self, ValueDiffer};
use crate::load::Loaded;
use crate::locate::Locator;
use crate::redefined::OldUnknowns;

/// Where an expression stands for statements on each side, the edits inside the two. Also gives the indices of those.
pub fn opened_expressions(loaded: &Loaded, pairing: &Pairing, locator: &Locator) -> (PerSide<Vec<usize>>, Vec<Change>) {
    let PerSide { before, after } = PerSide::from_fn(|side| {
        let own = loaded.statements[side][..loaded.own_count(side)].iter().enumerate();
        let lone = own.filter(|(index, own)| own.is_unknown() && pairing.partners[side][*index] == Partner::Alone);
        lone.filter_map(|(index, own)| Some((index, own.unknowns().next()?, own.span))).collect::<Vec<_>>()
    });
    let (mut opened, old) = (PerSide::<Vec<usize>>::default(), OldUnknowns::default());
    let mut differ = ValueDiffer::new(&old, locator, "the document");
    for ((old_index, old, old_span), (new_index, new, new_span)) in before.into_iter().zip(after) {
        if old.is_expression() && values::are_worth_opening(old, new) {
            differ.compare("", PerSide::new(&[&old.at(old_span)], &[&new.at(new_span)]));
            opened.before.push(old_index);
            opened.after.push(new_index);
        }
    }
    (opened, differ.within("Document"))
}
