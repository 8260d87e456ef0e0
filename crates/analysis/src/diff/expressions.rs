//! Policies that are one expression, and so have no statements to pair.

use policy_diff_report::{Change, PerSide, Side};

use super::pairing::{Pairing, Partner};
use super::values::{ValueDiffer, are_worth_opening, has_lines};
use crate::load::Loaded;
use crate::locate::Locator;
use crate::redefined::OldUnknowns;

/// The edits inside the expressions that stand for statements, and the sorted indices of those that were opened.
pub fn opened_expressions(loaded: &Loaded, pairing: &Pairing, locator: &Locator) -> (PerSide<Vec<usize>>, Vec<Change>) {
    let mut lone = PerSide::from_fn(|side| {
        let own = loaded.statements[side][..loaded.own_count(side)].iter().enumerate();
        let lone = own.filter(|(index, own)| own.is_unknown() && pairing.partners[side][*index] == Partner::Alone);
        let lone = lone.filter_map(|(index, own)| Some((index, own, own.unknowns().next()?)));
        lone.filter(|(.., unknown)| unknown.is_expression()).collect::<Vec<_>>()
    });
    let (mut opened, old) = (PerSide::<Vec<usize>>::default(), OldUnknowns::default());
    let mut differ = ValueDiffer::new(&old, locator, "the document");
    // One document on each side pairs whatever its name; several pair by name.
    let are_single = loaded.policies.iter().all(|side| side.len() == 1);
    lone.after.retain(|&(index, statement, new)| {
        let twin = lone.before.iter().position(|(_, other, old)| {
            (are_single || other.document == statement.document) && are_worth_opening(old, new)
        });
        let Some((old_index, other, old)) = twin.map(|at| lone.before.remove(at)) else { return true };
        differ.compare("", PerSide::new(&[&old.at(other.span)], &[&new.at(statement.span)]));
        opened.before.push(old_index);
        opened.after.push(index);
        false
    });
    for side in Side::BOTH {
        // Text that is no JSON reads better line by line than as one label.
        for (index, _, unknown) in &lone[side] {
            if let [text] = unknown.operands()
                && has_lines(text)
            {
                differ.lines("", PerSide::only(side, text));
                opened[side].push(*index);
            }
        }
        tiny_sort::stable::sort(&mut opened[side]);
    }
    (opened, differ.within("Document"))
}
