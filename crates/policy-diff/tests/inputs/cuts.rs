//! However a plan is cut, a real change that is still visible is never called no change.

use policy_diff::Verdict;

use crate::samples::plan_texts;
use crate::{changed_values, plan, try_compare};

const CUTS_A_CHANGE: usize = 12;

/// The line with its last value replaced by one that occurs nowhere else, if it is a signed action or ARN.
fn with_fresh_value(line: &str) -> Option<(String, &'static str)> {
    let (head, tail) = line.rsplit_once('"')?;
    let (head, value) = head.rsplit_once('"')?;
    let fresh = if value.starts_with("arn:") { "arn:aws:iam::999900001111:role/fresh" } else { "fresh:Value" };
    let is_signed = line.trim_start().starts_with(['+', '-', '~']);
    (is_signed && value.contains(':') && !tail.contains('=')).then(|| (format!("{head}\"{fresh}\"{tail}"), fresh))
}

#[test]
fn a_changed_value_shows_through_any_cut() {
    let (mut random, mut tried, mut faults) = (fastrand::Rng::with_seed(7), 0, Vec::new());
    for sample in plan_texts() {
        let lines: Vec<_> = sample.before.lines().collect();
        for (place, line) in lines.iter().enumerate() {
            let Some((changed, fresh)) = with_fresh_value(line) else { continue };
            let mut lines = lines.clone();
            lines[place] = &changed;
            // Ids, outputs and data blocks hold such values too, and are no change to a policy.
            if !changed_values(&plan(&lines.join("\n"))).contains(&fresh) {
                continue;
            }
            for _ in 0..CUTS_A_CHANGE {
                let reach = [3, 12, lines.len()][random.usize(..3)];
                let (first, last) = (place.saturating_sub(random.usize(..reach)), place + random.usize(..reach));
                let (gap, length) = (first + random.usize(..last - first + 1), [0, 0, 1, 8][random.usize(..4)]);
                let is_kept = |index: &usize| *index == place || !(gap..gap + length).contains(index);
                let kept = (first..=last).filter(is_kept).filter_map(|index| lines.get(index).copied());
                let text = kept.collect::<Vec<_>>().join("\n");
                tried += 1;
                if try_compare(&text, None).is_ok_and(|report| report.verdict == Verdict::Equivalent) {
                    faults.push(text);
                }
            }
        }
    }
    assert!(tried > 1000, "only {tried} cuts");
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} of {tried} cuts hide the change:\n{}",
        faults.len(),
        faults[..faults.len().min(6)].join("\n======\n")
    );
}

#[test]
fn a_plan_that_stops_early_says_so() {
    for sample in plan_texts().into_iter().filter(|sample| sample.before.contains("\nPlan: ")) {
        let report = plan(sample.before.split("\nPlan: ").next().unwrap());
        assert!(report.notes.iter().any(|note| note.contains("only the pasted lines")), "{}", sample.name);
        assert!(
            !plan(&sample.before).notes.iter().any(|note| note.contains("only the pasted lines")),
            "{}",
            sample.name
        );
    }
}

#[test]
fn any_action_that_is_made_to_change_shows() {
    let mut tried = 0;
    for sample in plan_texts().into_iter().filter(|sample| !sample.name.contains("ansi")) {
        let lines: Vec<_> = sample.before.lines().collect();
        let mut address = None;
        for (place, line) in lines.iter().enumerate() {
            if let Some(header) = line.strip_prefix("  # ").filter(|header| !header.starts_with('(')) {
                address = header.strip_suffix(" will be updated in-place");
            }
            let Some(address) = address.filter(|_| line.trim_start().starts_with("Action ") && line.ends_with('"'))
            else {
                continue;
            };
            let changed = format!("~ {line} -> \"fresh:Value\"");
            let report = plan(&[&lines[..place], &[&changed], &lines[place + 1..]].concat().join("\n"));
            let subject = report.subjects.iter().find(|subject| subject.id == address);
            assert!(subject.is_some_and(|s| s.verdict != Verdict::Equivalent), "{}, line {}", sample.name, place + 1);
            tried += 1;
        }
    }
    assert!(tried > 10, "only {tried} changes");
}
