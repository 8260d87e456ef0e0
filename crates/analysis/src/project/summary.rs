//! Verdicts, headlines and counts, from parts up to the report.

use policy_diff_report::{Cause, Change, Doubt, Part, Severity, Subject, Verdict};

use super::doubt::NO_DIRECTION;
use crate::changeset::Changeset;

/// Lower is worse.
fn part_rank(part: &Part) -> u8 {
    match part.verdict {
        Verdict::Widened | Verdict::Mixed => 0,
        Verdict::Unknown if !part.looks_like_reorder() => 1,
        Verdict::Narrowed => 2,
        Verdict::Unknown if !part.changes.is_empty() => 3,
        Verdict::Unknown => 4,
        Verdict::Equivalent => 5,
    }
}

/// Sorts subjects worst first.
pub fn rank(subject: &Subject) -> (Option<u8>, bool, Option<Severity>, bool) {
    let severity = subject.parts.iter().flat_map(|part| &part.findings).map(|finding| finding.severity).min();
    (subject.parts.iter().map(part_rank).chain([u8::MAX]).min(), severity.is_none(), severity, subject.drift)
}

fn headline<'a>(verdict: Verdict, parts: impl Iterator<Item = &'a Part>) -> String {
    let worst_unknown = parts.filter(|part| part.verdict == Verdict::Unknown).min_by_key(|part| part_rank(part));
    match worst_unknown.filter(|_| verdict == Verdict::Unknown) {
        // Its own headline may count its edits, which says nothing of the other parts.
        Some(Part { doubt: Some(Doubt { cause: Cause::HiddenByPlan, .. }), .. }) => NO_DIRECTION,
        Some(part) => &part.headline,
        None => verdict.label(),
    }
    .into()
}

pub fn of_parts(parts: &[Part]) -> (Verdict, String) {
    let verdict = Verdict::join(parts.iter().map(|part| part.verdict));
    (verdict, headline(verdict, parts.iter()))
}

pub fn of_subjects(subjects: &[Subject], changeset: &Changeset) -> (Verdict, String) {
    let verdict = Verdict::join(subjects.iter().map(|subject| subject.verdict));
    if changeset.sources.plan && subjects.is_empty() {
        return (verdict, "No policy changes in this plan".into());
    }
    if changeset.is_of_trees && subjects.is_empty() {
        let input = if changeset.sources.after.is_some() { "these files" } else { "this diff" };
        return (verdict, format!("No policy changes in {input}"));
    }
    (verdict, headline(verdict, subjects.iter().flat_map(|subject| &subject.parts)))
}

/// Not a label such as "(known after apply)", standing for statements.
fn is_visible(change: &Change) -> bool {
    change.unknown_statements.is_none_or(|cause| cause == Cause::Reference)
}

/// "1 real change, 7 cosmetic differences hidden". Drift is counted apart, since a plan often undoes it.
pub fn counts(subjects: &[Subject]) -> String {
    let (mut real, mut possible, mut unproved, mut redefined, mut moved, mut hidden) = (0, 0, 0, 0, 0, 0);
    let mut drifted = 0;
    for (subject, part) in subjects.iter().flat_map(|subject| subject.parts.iter().map(move |part| (subject, part))) {
        match part.verdict {
            Verdict::Unknown if part.looks_like_reorder() => moved += 1,
            _ if subject.drift => drifted += part.changes.iter().filter(|change| is_visible(change)).count(),
            Verdict::Unknown => {
                let pairs = part.changes.windows(2).filter(|pair| pair[0].is_redefined_as(&pair[1])).count();
                let visible = part.changes.iter().filter(|change| is_visible(change)).count();
                (unproved, redefined) = (unproved + visible.saturating_sub(2 * pairs), redefined + pairs);
            }
            _ => {
                let unsure = part.changes.iter().filter(|change| change.may_be_none()).count();
                (real, possible) = (real + part.changes.len() - unsure, possible + unsure);
            }
        }
        hidden += part.ignored.iter().map(|ignored| ignored.count).sum::<usize>();
    }
    let phrases = [
        (real, "real change", "real changes"),
        (possible, "possible change", "possible changes"),
        (unproved, "visible edit", "visible edits"),
        (redefined, "redefined reference", "redefined references"),
        (drifted, "change outside Terraform", "changes outside Terraform"),
        (moved, "likely reorder", "likely reorders"),
        (hidden, "cosmetic difference hidden", "cosmetic differences hidden"),
    ];
    let present = phrases.into_iter().filter(|(count, ..)| *count > 0);
    let phrases: Vec<_> =
        present.map(|(count, one, many)| format!("{count} {}", if count == 1 { one } else { many })).collect();
    match phrases.is_empty() {
        false => phrases.join(", "),
        true if subjects.iter().all(|subject| subject.verdict == Verdict::Equivalent) => {
            "No differences in any policy".into()
        }
        true => "No edit is visible".into(),
    }
}
