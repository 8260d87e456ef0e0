//! The parts that are worth a heading. Those that share one change make one entry.

use std::collections::BTreeMap;
use std::ptr;

use super::blocks::{DiffLine, Length};
use super::statements::Lines;
use crate::{Originals, Part, Report, Subject, Verdict};

pub struct Entry<'a> {
    pub subject: &'a Subject,
    pub part: &'a Part,
    pub lines: Vec<DiffLine>,
    /// The other parts with the same change.
    pub others: Vec<(&'a Subject, &'a Part)>,
    /// Some of those differ from it in the values around the change.
    pub has_other_context: bool,
    /// An earlier entry that shows its statements. It has an entry of its own for its findings or warnings.
    pub original: Option<(&'a Subject, &'a Part)>,
}

pub fn entries(report: &Report, length: Length) -> Vec<Entry<'_>> {
    let (mut entries, mut known) = (Vec::<Entry>::new(), BTreeMap::<String, usize>::new());
    let (originals, mut entry_of) = (Originals::of(report), BTreeMap::<*const Part, usize>::new());
    for (subject, part) in report.subjects_and_parts().filter(|(_, part)| is_worth_a_heading(report, part, length)) {
        let (lines, remarks) = (Lines::of(report, part, length), remarks(subject, part));
        let as_repeat_of = |entry: usize| format!("{remarks}\0repeats {entry}");
        let original = originals.behind(part);
        let keys = match original.and_then(|(_, original)| entry_of.get(&ptr::from_ref(original))) {
            Some(entry) => vec![as_repeat_of(*entry)],
            None => keys(&remarks, part, &lines),
        };
        let at = match keys.iter().enumerate().find_map(|(kind, key)| Some((kind, *known.get(key)?))) {
            Some((kind, at)) if length != Length::Whole || kind == 0 => {
                entries[at].others.push((subject, part));
                entries[at].has_other_context |= kind > 0;
                at
            }
            _ => {
                known.extend(keys.into_iter().map(|key| (key, entries.len())));
                entries.push(Entry { subject, part, lines, others: Vec::new(), has_other_context: false, original });
                entries.len() - 1
            }
        };
        entry_of.insert(part, at);
        known.insert(as_repeat_of(at), at);
    }
    entries
}

/// A fault in a policy that no one touched is no part of the change. Why a removal changes nothing
/// is said where that is the whole answer.
fn is_worth_a_heading(report: &Report, part: &Part, length: Length) -> bool {
    part.verdict != Verdict::Equivalent
        || (report.verdict == Verdict::Equivalent && part.warnings.iter().any(|own| own.code == "stays-in-aws"))
        || (!part.warnings.is_empty() && (length == Length::Whole || !part.ignored.is_empty()))
}

/// All that an entry says of a part besides its lines.
fn remarks(subject: &Subject, part: &Part) -> String {
    let mut remarks = format!("{} {}", subject.drift, part.full_headline());
    let findings = part.findings.iter().flat_map(|finding| [&finding.title].into_iter().chain(&finding.held_back));
    let warnings = part.warnings.iter().map(|warning| &warning.message);
    for sentence in
        findings.chain(warnings).chain(&part.accepted).chain(part.doubt.iter().map(|doubt| &doubt.explanation))
    {
        remarks.extend(["\0", sentence]);
    }
    // Lines may be cut short, and changes are not.
    part.changes.iter().for_each(|change| remarks.extend(["\0", &change.value]));
    remarks
}

/// Two parts share a change if all their lines are alike, or if the same edits are written at the same places.
fn keys(remarks: &str, part: &Part, lines: &[DiffLine]) -> Vec<String> {
    // Masked values only look alike.
    if part.sensitive {
        return Vec::new();
    }
    let (mut edits, mut context) = (remarks.to_owned(), String::new());
    for line in lines {
        let value = line.value();
        // A heading's first word is its statement's effect, and the rest is a label.
        let value = if line.is_heading { value.split(' ').next().unwrap_or_default() } else { &value };
        if line.sign == ' ' { &mut context } else { &mut edits }
            .push_str(&format!("\0{}{}{value}", line.sign, line.head));
    }
    let places =
        part.changes.iter().map(|change| change.location.as_ref().map(|own| format!("\0{own}:{}", own.column)));
    let places: Option<String> = places.collect();
    let by_place = places.filter(|places| !places.is_empty()).map(|places| format!("{edits}\0at{places}"));
    [edits + &context].into_iter().chain(by_place).collect()
}
