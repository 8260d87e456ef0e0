//! The result of a call whose arguments are known except for their guards.

use policy_diff_source::{Guard, Span};

use crate::configuration::term::{Form, HclTerm, MOST_LEAVES, PossibleEntry, TermField};
use crate::configuration::types::TermType;

/// With more entries than this, a merge of maps that may lack some is one unknown value.
const MOST_MERGED: usize = 256;

/// Whether the function keeps each item under its own guard, so that many choices add up and do not multiply.
pub fn keeps_items(name: &str) -> bool {
    matches!(name, "compact" | "concat" | "distinct" | "flatten" | "setunion" | "sort" | "tolist" | "toset")
}

/// Adds to a call's unknown result whatever its arguments still imply.
pub fn refined(name: &str, arguments: &[HclTerm], result: HclTerm, span: Span) -> HclTerm {
    let truths = |list: &HclTerm| Some(list.items().ok()?.iter().map(HclTerm::truth).collect::<Vec<_>>());
    let truth = match (name, arguments) {
        ("anytrue", [list]) => truths(list).map(|all| Guard::any(&all)),
        ("alltrue", [list]) => truths(list).map(|all| all.iter().fold(Guard::always(), |all, own| all.and(own))),
        ("contains", [list, value]) if !value.is_null() => contained(list, value),
        ("length", [text]) if text.of_type() == TermType::String => {
            return result.formed(Form::Filled(text.has_text()));
        }
        ("length" | "keys" | "values", [collection]) => return result.formed(Form::Filled(collection.filled())),
        ("merge", maps) if let Some(all) = merged(maps) => return result.formed(Form::Entries(all.into())),
        _ if keeps_items(name) => return with_entries(name, arguments, result),
        _ => None,
    };
    truth.map_or(result.clone(), |truth| HclTerm::boolean(&truth, span).sensitive_if(result.is_sensitive))
}

/// The merged entries of maps whose keys are all known, each guarded by no later entry replacing it.
fn merged(maps: &[HclTerm]) -> Option<Vec<PossibleEntry>> {
    let mut all = Vec::<PossibleEntry>::new();
    for map in maps.iter().filter(|map| !map.is_null()) {
        let certain = |field: &TermField| PossibleEntry {
            guard: Guard::always(),
            key: Some(field.key.clone()),
            value: field.value.clone(),
            is_spliced: false,
        };
        let own = map.fields().ok().map(|fields| fields.iter().map(certain).collect());
        for entry in own.or_else(|| map.entries().map(<[_]>::to_vec))? {
            let key = entry.key.as_ref().filter(|_| !entry.is_spliced && !map.is_sensitive)?.as_str()?;
            if all.len() == MOST_MERGED {
                return None;
            }
            for earlier in all.iter_mut().filter(|own| own.key.as_ref().and_then(HclTerm::as_str) == Some(key)) {
                earlier.guard = earlier.guard.and_not(&entry.guard);
            }
            all.push(entry);
        }
    }
    all.retain(|entry| !entry.guard.is_never());
    Some(all)
}

fn contained(list: &HclTerm, value: &HclTerm) -> Option<Guard> {
    let entries = entries(list, &Guard::always());
    let is_equal = |entry: &PossibleEntry| match entry.value.equals(value) {
        _ if entry.is_spliced => None,
        Ok(is_equal) => Some(Guard::constant(is_equal)),
        Err(_) => value.is_where(&entry.value).or_else(|| entry.value.is_where(value)),
    };
    entries.iter().try_fold(Guard::never(), |any, entry| Some(any.or(&entry.guard.and(&is_equal(entry)?))))
}

/// Adds the possible entries to the result of a function that [`keeps_items`].
pub fn with_entries(name: &str, arguments: &[HclTerm], result: HclTerm) -> HclTerm {
    let mut all: Vec<_> = arguments.iter().flat_map(|list| entries(list, &Guard::always())).collect();
    let is_set = matches!(name, "toset" | "setunion");
    match name {
        "compact" => all = all.into_iter().flat_map(compacted).collect(),
        "flatten" => all = all.into_iter().flat_map(flattened).collect(),
        _ => {}
    }
    all.iter_mut().for_each(|entry| entry.key = is_set.then(|| entry.value.clone()));
    let is_list = |list: &HclTerm| list.items().is_ok() || list.as_unknown().is_some();
    match result.as_unknown().and_then(|unknown| unknown.outline.as_ref()) {
        _ if !arguments.iter().all(is_list) => result,
        _ if matches!(name, "compact" | "flatten") && arguments.len() == 1 => result.listing(all),
        Some(_) if all.iter().any(|entry| !entry.guard.is_always() || (entry.is_spliced && all.len() > 1)) => {
            result.listing(all)
        }
        _ => result,
    }
}

/// The entries that a list may have where the guard holds.
fn entries(list: &HclTerm, guard: &Guard) -> Vec<PossibleEntry> {
    let mut found = Vec::new();
    for (guard, own) in list.alternatives(guard, MOST_LEAVES) {
        let entry = |value: &HclTerm, is_spliced| PossibleEntry {
            guard: guard.clone(),
            key: None,
            value: value.clone(),
            is_spliced,
        };
        match (own.items(), own.entries()) {
            (Ok(items), _) => found.extend(items.iter().map(|item| entry(item, false))),
            (_, Some(all)) => {
                found.extend(all.iter().map(|each| PossibleEntry { guard: guard.and(&each.guard), ..each.clone() }))
            }
            _ => found.push(entry(&own, true)),
        }
    }
    found
}

/// Each value that the entry may have, guarded by its being neither null nor empty.
fn compacted(entry: PossibleEntry) -> Vec<PossibleEntry> {
    if entry.is_spliced {
        return vec![spliced_through("compact", entry)];
    }
    let alternatives = entry.value.alternatives(&entry.guard, MOST_LEAVES).into_iter();
    let kept = alternatives.map(|(guard, value)| PossibleEntry {
        guard: guard.and(&value.has_text()),
        value,
        ..entry.clone()
    });
    kept.filter(|own| !own.guard.is_never()).collect()
}

fn flattened(entry: PossibleEntry) -> Vec<PossibleEntry> {
    let mut found = Vec::new();
    for (guard, value) in entry.value.alternatives(&entry.guard, MOST_LEAVES) {
        let own = PossibleEntry { guard, value, ..entry.clone() };
        match own.value.of_type() {
            _ if own.value.items().is_ok() || own.value.entries().is_some() => {
                found.extend(entries(&own.value, &own.guard).into_iter().flat_map(flattened));
            }
            TermType::List(of) | TermType::Set(of) if of.is_primitive() => {
                found.push(PossibleEntry { is_spliced: true, ..own })
            }
            of if of.is_sequence()
                || (of == TermType::Unknown && !own.value.referent().is_some_and(|to| to.is_one())) =>
            {
                found.push(spliced_through("flatten", own));
            }
            _ => found.push(own),
        }
    }
    found
}

/// Applies the function to one unknown entry alone.
fn spliced_through(name: &str, entry: PossibleEntry) -> PossibleEntry {
    let span = entry.value.span;
    let argument = if name == "flatten" { HclTerm::tuple([entry.value], span) } else { entry.value };
    PossibleEntry { value: super::opaque(name, &[argument], span), is_spliced: true, ..entry }
}
