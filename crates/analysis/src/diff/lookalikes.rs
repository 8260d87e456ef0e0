//! Values that differ only where a reference stands, and so may be one value.

use policy_diff_core::Entry;
use policy_diff_core::unknown::{SYMBOL_END, SYMBOL_START, has_symbol};
use policy_diff_report::Cause;

pub fn may_be_equal(a: &Entry, b: &Entry) -> bool {
    if ![a, b].iter().any(|entry| entry.unknown_cause() == Some(Cause::Reference)) {
        return false;
    }
    let [a, b] = [a, b].map(|entry| units(&entry.normal));
    let head = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [a, b] = [&a, &b].map(|units| &units[head..units.len() - tail]);
    // What is left differs at both ends, so at each a reference must make up for it.
    let is_open = |ends: [Option<&&str>; 2]| ends.into_iter().flatten().any(|unit| has_symbol(unit));
    is_open([a.first(), b.first()]) && is_open([a.last(), b.last()])
}

/// Each character, and each symbol whole.
fn units(text: &str) -> Vec<&str> {
    let (mut units, mut start, mut is_in_symbol) = (Vec::new(), 0, false);
    for (at, character) in text.char_indices() {
        is_in_symbol = character == SYMBOL_START || (is_in_symbol && character != SYMBOL_END);
        if !is_in_symbol {
            units.push(&text[start..at + character.len_utf8()]);
            start = at + character.len_utf8();
        }
    }
    units
}
