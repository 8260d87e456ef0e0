//! Plain text diffs: lines side by side, and the characters that differ within a line or value.

use std::ops::Range;

use policy_diff_report::{PerSide, Side, Span, TextLine, TextRow};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

/// Plain Myers is the smallest to download, and quadratic in the number of differences. So larger stretches are shown as
/// replaced whole.
const MOST_LINES_DIFFED: usize = 12_000;
const MOST_CHARACTERS_DIFFED: usize = 200;

/// The two texts, line against line.
pub fn text_diff(before: &str, after: &str) -> Vec<TextRow> {
    rows(before, after, |line| line)
}

/// The same for JSON, in which a line does not change by gaining or losing the comma before its neighbour.
pub fn json_diff(before: &str, after: &str) -> Vec<TextRow> {
    rows(before, after, |line| line.trim_end_matches(','))
}

fn rows(before: &str, after: &str, compared: fn(&str) -> &str) -> Vec<TextRow> {
    let (old, new): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let [old_keys, new_keys] = [&old, &new].map(|lines| lines.iter().map(|line| compared(line)).collect::<Vec<_>>());
    let mut rows = Vec::with_capacity(old.len().max(new.len()));
    for (is_equal, old_range, new_range) in aligned(&old_keys, &new_keys) {
        for offset in 0..old_range.len().max(new_range.len()) {
            let numbers = PerSide::new(old_range.clone().nth(offset), new_range.clone().nth(offset));
            let spans = match (numbers.before.map(|at| old[at]), numbers.after.map(|at| new[at])) {
                (Some(old), Some(new)) if !is_equal => marked(old, new),
                (old, new) => PerSide::new(old, new).map(|line| unmarked(line.unwrap_or_default())),
            };
            let line = |at: Option<usize>, spans| at.map(|at| TextLine { number: at + 1, spans });
            rows.push(TextRow {
                changed: !is_equal,
                before: line(numbers.before, spans.before),
                after: line(numbers.after, spans.after),
            });
        }
    }
    rows
}

/// The indices of the lines of each text that the other lacks there, whatever their indentation and last comma.
pub fn differing_lines(texts: PerSide<&[&str]>) -> Vec<(Side, usize)> {
    let [old, new] = [texts.before, texts.after]
        .map(|lines| lines.iter().map(|line| line.trim().trim_end_matches(',')).collect::<Vec<_>>());
    let mut lines = Vec::new();
    for (_, old_range, new_range) in aligned(&old, &new).into_iter().filter(|(is_equal, ..)| !is_equal) {
        lines.extend(old_range.map(|at| (Side::Before, at)).chain(new_range.map(|at| (Side::After, at))));
    }
    lines
}

/// Ranges of two lists of texts that correspond, and whether they are equal.
pub fn aligned(old: &[&str], new: &[&str]) -> Vec<(bool, Range<usize>, Range<usize>)> {
    let (mut ids, mut next_id) = (FxHashMap::default(), 0..);
    let [old_ids, new_ids] = [old, new].map(|lines| {
        lines.iter().zip(&mut next_id).map(|(line, id)| *ids.entry(*line).or_insert(id)).collect::<Vec<u32>>()
    });
    stretches(&old_ids, &new_ids, MOST_LINES_DIFFED)
}

/// Lines and characters both come as numbers, so that the page downloads one copy of the algorithm.
fn stretches(old: &[u32], new: &[u32], most: usize) -> Vec<(bool, Range<usize>, Range<usize>)> {
    let (head, tail) = common_ends(old, new);
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    let mut found = vec![(true, 0..head, 0..head)];
    if old_end + new_end - 2 * head > most {
        found.push((false, head..old_end, head..new_end));
    } else {
        let shifted = |range: Range<usize>| range.start + head..range.end + head;
        let stretch = |op: &DiffOp| (op.tag() == DiffTag::Equal, shifted(op.old_range()), shifted(op.new_range()));
        found.extend(
            capture_diff_slices(Algorithm::RawMyers, &old[head..old_end], &new[head..new_end]).iter().map(stretch),
        );
    }
    found.push((true, old_end..old.len(), new_end..new.len()));
    found
}

/// How many items the two share at the start, and how many more at the end.
fn common_ends<T: Eq>(old: &[T], new: &[T]) -> (usize, usize) {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    (head, old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count())
}

/// From 0 to 100: how much of the longer text the two share at their ends.
pub fn likeness(old: &str, new: &str) -> usize {
    let (head, tail) = common_ends(old.as_bytes(), new.as_bytes());
    100 * (head + tail) / old.len().max(new.len()).max(1)
}

pub fn unmarked(text: &str) -> Vec<Span> {
    vec![Span { text: text.into(), marked: false }]
}

/// Both texts with the characters that differ marked, unless they have too little in common for that to help.
pub fn marked(old: &str, new: &str) -> PerSide<Vec<Span>> {
    /// A shorter run in common between two differences is chance.
    const SHORTEST_RUN: usize = 4;
    let texts = PerSide::new(old, new);
    let chars = texts.map(|text| text.chars().collect::<Vec<char>>());
    let codes = texts.map(|text| text.chars().map(u32::from).collect::<Vec<_>>());
    let stretches = stretches(&codes.before, &codes.after, MOST_CHARACTERS_DIFFED);
    let (mut spans, mut shared) = (PerSide::<Vec<Span>>::default(), 0);
    for (index, (is_equal, old_range, new_range)) in stretches.iter().cloned().enumerate() {
        let marked = !is_equal || (old_range.len() < SHORTEST_RUN && index != 0 && index + 1 != stretches.len());
        shared += if marked { 0 } else { old_range.len() };
        for ((spans, chars), range) in [&mut spans.before, &mut spans.after]
            .into_iter()
            .zip(chars.iter())
            .zip([old_range, new_range])
            .filter(|(_, range)| !range.is_empty())
        {
            match spans.last_mut() {
                Some(last) if last.marked == marked => last.text.extend(&chars[range]),
                _ => spans.push(Span { text: chars[range].iter().collect(), marked }),
            }
        }
    }
    if 5 * shared < 2 * chars.before.len().min(chars.after.len()) { texts.map(unmarked) } else { spans }
}
