//! One document against an input that holds more: which of its documents is meant?

use crate::value::display;
use policy_diff_report::PolicyKind;

use super::holders::{likeness, names_principals, words_in};
use crate::Document;
use crate::snapshot::{Holder, Slot, SlotKind, Snapshot};
use crate::tree::as_opaque;
use crate::wording::some_of;

/// The input is one document and says nothing else about access.
pub fn lone_document(snapshot: &Snapshot) -> Option<&Document> {
    let [holder] = &snapshot.holders[..] else { return None };
    let [slot] = &holder.slots[..] else { return None };
    slot.documents.first().filter(|_| slot.documents.len() == 1)
}

/// Reduces `snapshot` to the document that is most like the only one of `lone`, and says what it left out.
/// Returns whether it has a document at all.
pub fn narrow_to_counterpart(snapshot: &mut Snapshot, lone: &Snapshot) -> bool {
    let Some(wanted) = lone_document(lone) else { return false };
    let (words, wanted_holder) = (words_in([wanted]), &lone.holders[0]);
    let wanted_name = wanted.name.as_ref().or(wanted_holder.name.as_ref());
    let mut candidates: Vec<(&Holder, &Slot, &Document)> = Vec::new();
    for holder in &snapshot.holders {
        candidates.extend(holder.slots.iter().flat_map(|slot| slot.documents.iter().map(move |d| (holder, slot, d))));
    }
    let has_principals = names_principals(&wanted.root);
    let best = candidates.iter().rev().max_by_key(|(holder, slot, document)| {
        let same_name = wanted_name.is_some() && document.name.as_ref().or(holder.name.as_ref()) == wanted_name;
        let same_owner = holder.name.as_deref() == Some(&wanted_holder.id);
        let is_for_principals = slot.kind == SlotKind::Documents(PolicyKind::Trust) || names_principals(&document.root);
        let same_sort = is_for_principals == has_principals || as_opaque(&wanted.root).is_some();
        (same_sort, same_owner, same_name, likeness(&words, &words_in([*document])))
    });
    let Some(&(holder, slot, document)) = best else { return false };
    let mut left_out = Vec::new();
    for other in &snapshot.holders {
        let has_more = |s: &&Slot| if std::ptr::eq(*s, slot) { s.documents.len() > 1 } else { !s.is_empty() };
        let label =
            |s: &Slot| format!("the {}{} of {}", if std::ptr::eq(s, slot) { "other " } else { "" }, s.name, other.id);
        left_out.extend(other.slots.iter().filter(has_more).map(label));
    }
    let kept = Slot { documents: vec![document.clone()], ..Slot::new(&slot.name, slot.kind) };
    let mut kept = Slot { sensitive: slot.sensitive, assumptions: slot.assumptions.clone(), ..kept };
    if !left_out.is_empty() {
        let name = document.name.as_ref().filter(|_| !slot.sensitive).map(|name| format!(" ({})", display(name)));
        kept.assumptions.push(format!(
            "One side is a single document, so it is compared only with the {}{} of {}. Not compared: {}.",
            slot.name,
            name.unwrap_or_default(),
            holder.id,
            some_of(&left_out)
        ));
    }
    let kept =
        Holder { id: holder.id.clone(), account: holder.account.clone(), slots: vec![kept], ..Holder::default() };
    snapshot.holders = vec![kept];
    true
}
