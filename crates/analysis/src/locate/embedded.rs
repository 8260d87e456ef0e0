//! Locates statements inside a heredoc or a template, where all values were read with one span.

use std::ops::Range;

use policy_diff_core::{Clause, Statement, Target};
use policy_diff_source::Span;

use super::Locator;
use crate::text_diff::aligned;

impl Locator<'_> {
    /// Narrows the spans of statements and values that share one span, by finding their words in its text.
    pub fn sharpen(&self, statements: &mut [Statement]) {
        for group in statements.chunk_by_mut(|a, b| a.span == b.span) {
            let whole = group[0].span;
            if group[0].clauses.iter().any(|clause| clause.span == whole) {
                sharpen(group, whole, self.text_at(whole));
            }
        }
    }

    /// The span within `whole` of each of `lines`, which are given without indentation.
    pub fn lines_in(&self, whole: Span, lines: &[&str]) -> Vec<Span> {
        let (mut written, mut places, mut start) = (Vec::new(), Vec::new(), whole.start());
        for line in self.text_at(whole).split_inclusive('\n') {
            let first = start + line.len() - line.trim_start().len();
            written.push(line.trim());
            places.push(whole.file.span(first..first + line.trim().len()));
            start += line.len();
        }
        if written.len() < 2 {
            return vec![whole; lines.len()];
        }
        counterparts(&aligned(&written, lines)).map(|at| places[at]).collect()
    }
}

/// For each item read, the index of the written item that it came from. An interpolated item gets the one written in
/// its place, or else the one before.
fn counterparts(stretches: &[(bool, Range<usize>, Range<usize>)]) -> impl Iterator<Item = usize> {
    stretches
        .iter()
        .flat_map(|(_, from, to)| (0..to.len()).map(|offset| (from.start + offset).min(from.end.saturating_sub(1))))
}

fn sharpen(statements: &mut [Statement], whole: Span, text: &str) {
    let written = if text.contains('{') && text.contains('\n') { words(text) } else { return };
    let mut read = Vec::new();
    for clause in statements.iter().flat_map(|statement| &statement.clauses) {
        read.push(key(clause));
        read.extend(clause.entries.iter().map(|entry| &*entry.written));
    }
    let stretches = aligned(&written.iter().map(|word| &text[word.clone()]).collect::<Vec<_>>(), &read);
    if !stretches.iter().any(|(is_equal, range, _)| *is_equal && !range.is_empty()) {
        return;
    }
    let mut places = counterparts(&stretches).map(|at| written[at].clone());
    let span = |range: Range<usize>| whole.file.span(whole.start() + range.start..whole.start() + range.end);
    let mut previous_end = 0;
    for statement in statements {
        let mut extent: Option<Range<usize>> = None;
        for clause in &mut statement.clauses {
            let values = clause.entries.iter_mut().map(|entry| &mut entry.span);
            for (own, place) in std::iter::once(&mut clause.span).chain(values).zip(&mut places) {
                extent.get_or_insert(place.clone()).end = place.end;
                if *own == whole {
                    *own = span(place);
                }
            }
        }
        if let Some(Range { start, end }) = extent {
            let brace = text.get(previous_end..start).and_then(|gap| gap.rfind('{')).map(|at| previous_end + at);
            (statement.span, previous_end) = (span(brace.unwrap_or(start)..end), end);
        }
    }
}

fn key(clause: &Clause) -> &str {
    if let Target::Condition(test) = &clause.target { &test.written_key } else { clause.element() }
}

/// The ranges of double-quoted strings, and of each `${…}` outside them.
fn words(text: &str) -> Vec<Range<usize>> {
    let (mut words, mut start, mut is_quoted, mut depth) = (Vec::new(), 0, false, 0_usize);
    let mut bytes = text.bytes().enumerate().peekable();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'$' if bytes.next_if(|(_, next)| *next == b'{').is_some() => {
                start = if is_quoted || depth > 0 { start } else { at };
                depth += 1;
            }
            b'{' if depth > 0 => depth += 1,
            b'}' if depth > 0 => {
                depth -= 1;
                words.extend((depth == 0 && !is_quoted).then_some(start..at + 1));
            }
            b'"' if depth == 0 => {
                words.extend(is_quoted.then_some(start..at));
                (start, is_quoted) = (at + 1, !is_quoted);
            }
            _ => {}
        }
    }
    words
}
