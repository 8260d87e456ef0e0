//! A value's span holds the value, and a refusal points at the damage.

use std::ops::Range;

use fastrand::Rng;
use policy_diff::Side;

use crate::edits::Change;
use crate::forms::Form;
use crate::places::{Found, check_refusal, check_spans};
use crate::samples::{self, Sample};
use crate::values::values;
use crate::{Inputs, pick, seeds};

#[rustfmt::skip]
const DEBRIS: [&str; 22] = [
    "{", "}", "[", "]", "\"", "\\", "\n", " -> ", "é", "\u{1B}[", "${", "%", "<<-EOT\n", "null", "*a ", "&a ",
    "\u{FDD0}", "\u{FDD1}", "\r", "\t", "12:00:00 ", "# ",
];

#[test]
fn each_span_holds_its_value() {
    let mut found = Found::default();
    for Sample { name, text, .. } in samples::on_disk().into_iter().chain(samples::generated(12)) {
        // Offsets must survive what the readers take out or pass over.
        for text in [text.replace('\n', "\r\n"), format!("\u{FEFF}\n{text}"), text] {
            check_spans(&text, &mut found).unwrap_or_else(|fault| panic!("{name}: {fault}"));
        }
    }
    println!("{found:?}");
    assert!(found.exactly > 5000 && found.within > 5000 && found.computed > 500);
}

#[test]
fn a_mangled_sample_is_read_with_true_spans_or_refused_at_a_place_in_it() {
    let (samples, mut found, mut refused) = (samples::on_disk(), Found::default(), 0);
    for (seed, mut rng) in seeds(700) {
        let sample = &samples[seed as usize % samples.len()];
        let mut text = sample.text.clone();
        for _ in 0..rng.usize(1..=3) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + pick(&mut rng, &[0, 1, 40, 4000]));
            text.replace_range(start..end, pick(&mut rng, &DEBRIS));
        }
        check_spans(&text, &mut found).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{text}"));
        let inputs = Inputs { before: text, after: (!sample.is_plan).then(|| sample.text.clone()) };
        if let Err(error) = inputs.compare() {
            let text = inputs.after.as_ref().filter(|_| error.side == Side::After).unwrap_or(&inputs.before);
            check_refusal(text, &error).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{text}"));
            refused += 1;
        }
    }
    assert!(refused > 200 && found.exactly > 1000, "{refused} refused, {found:?}");
}

/// Spoils one `Effect` that is not inside a string. Returns the offset of the damage.
fn damage(text: &mut String, rng: &mut Rng) -> Option<usize> {
    let effects: Vec<_> = values(text)?.into_iter().filter(|it| it.path.to_lowercase().ends_with("/effect")).collect();
    let Range { start, end } = rng.choice(effects)?.range;
    if text[..start].rfind("<<-EOT") > text[..start].rfind("\nEOT") || text[end..].starts_with('\\') {
        return None;
    }
    let quotes = usize::from(text[end..].starts_with(['"', '\'']));
    let (start, end) = (start - quotes, end + quotes);
    if text[..start].trim_end().ends_with("\"Effect\":") && rng.bool() {
        text.insert_str(end, ", \"Effect\": \"Deny\"");
        return Some(end + ", ".len());
    }
    // No syntax lets a value start with a backtick.
    text.insert(start, '`');
    Some(start)
}

#[test]
fn a_refusal_points_at_the_damage() {
    let mut damaged = 0;
    for (seed, mut rng) in seeds(150) {
        let Change { before, after, .. } = Change::random(seed, &mut rng);
        let mut inputs = pick(&mut rng, &[Form::Source, Form::Template, Form::Dump]).write(&before, &after, &mut rng);
        let side = pick(&mut rng, &Side::BOTH);
        let text = inputs.after.as_mut().filter(|_| side == Side::After).unwrap_or(&mut inputs.before);
        let Some(offset) = damage(text, &mut rng) else { continue };
        let line = text[..offset].split('\n').count();
        let column = text[..offset].chars().rev().take_while(|c| *c != '\n').count() + 1;
        let error = inputs.compare().err().unwrap_or_else(|| panic!("seed {seed} is not refused\n{inputs}"));
        assert_eq!((error.side, error.line, error.column), (side, line, column), "seed {seed}: {error}\n{inputs}");
        damaged += 1;
    }
    assert!(damaged > 100);
}
