//! Other tools' diffs, which hold both sides in one text: unified diffs, bare hunks and `cdk diff`.

mod bare;
mod cdk;
mod edits;
mod outline;
mod statement;
mod unified;
mod whole;

use policy_diff_inventory::{Diff, Survey};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::decoration::{lines, log_prefix_length, without_colours};
use policy_diff_source::limits::MAX_INPUT_BYTES;
use policy_diff_source::tally::{Scope, count_lines, counted};
use policy_diff_source::{File, Parsed, Span};

/// CDK's lines and branches, each with what code pages 437, 850 and 1252 make of it.
const GARBLED: [(&str, [&str; 3]); 5] = [
    ("│", ["Γöé", "Ôöé", "â”‚"]),
    ("─", ["ΓöÇ", "ÔöÇ", "â”€"]),
    ("└", ["Γöö", "Ôöö", "â””"]),
    ("├", ["Γö£", "Ôö£", "â”œ"]),
    ("┌", ["Γöî", "Ôöî", "â”Œ"]),
];

/// A line without colours and without a log's prefix.
#[derive(Clone)]
struct Line {
    /// From 1.
    number: usize,
    /// Of its text. Colour codes inside the text make it start a little late.
    span: Span,
    text: String,
    /// The side that has it, if only one does.
    only: Option<Side>,
}

/// Lines that follow each other in both files. Each has a space in place of its sign.
#[derive(Default)]
struct Hunk {
    lines: Vec<Line>,
    /// Its header counts from the first line of the file.
    is_first: bool,
    /// Its header counts the lines that it has.
    is_intact: bool,
}

/// The hunks of one file.
#[derive(Default)]
struct Patch {
    /// Empty if the diff gives none.
    path: String,
    hunks: Vec<Hunk>,
    /// A line of it that fits nowhere, or says that more has changed than is shown.
    unread_line: Option<usize>,
}

/// `None` if the text shows no sign of being a diff.
pub fn read(file: File) -> Parsed<Option<Diff>> {
    counted(|| diff_in(file))
}

fn diff_in(file: File) -> Parsed<Option<Diff>> {
    let Some(lines) = lines_of(file) else { return Ok(None) };
    let (form, patches) = match unified::patches(&lines) {
        Some(patches) => ("unified diff", patches),
        None if cdk::is_output(&lines) => return cdk::read(&lines).map(Some),
        None if let Some(patch) = bare::patch(&lines) => ("lines of a diff", vec![patch]),
        None => return Ok(None),
    };
    let mut survey = Survey::default();
    edits::add_patches(whole::add_units(file, patches, &mut survey), &mut survey);
    let next_step = "Give the whole files before and after, or a diff that holds them whole: git diff -U9999.";
    Ok(Some(Diff { form, next_step, survey }))
}

/// For text that no strict grammar has read.
pub fn is_diff(file: File) -> bool {
    let _scope = Scope::open();
    lines_of(file).is_some_and(|lines| {
        unified::patches(&lines).is_some() || cdk::is_output(&lines) || bare::patch(&lines).is_some()
    })
}

/// `None` for what cannot be a diff, such as a plan's JSON, which may quote anything.
fn lines_of(file: File) -> Option<Vec<Line>> {
    let is_json =
        file.text.starts_with('{') && !file.text.lines().any(|line| line.trim_start().starts_with(['+', '-']));
    let line = |((at, raw), number): ((usize, &str), usize)| {
        let plain = without_colours(raw, false);
        let unmarked = plain.trim_start_matches('\u{FEFF}');
        let prefix = &unmarked[..log_prefix_length(unmarked)];
        // A time in a table's cell or a hunk's heading is no log's.
        let is_own = prefix.starts_with(['|', '<', '>', '@']) || prefix.contains(['│', '─', '~']);
        let mut text = unmarked[if is_own { 0 } else { prefix.len() }..].trim_end().replace('\u{A0}', " ");
        if text.contains(['ö', 'â']) {
            for (meant, spellings) in GARBLED {
                spellings.iter().for_each(|spelling| text = text.replace(spelling, meant));
            }
        }
        let last_word = text.rsplit([' ', '+', '-']).next().unwrap_or_default();
        let end = raw.rfind(last_word).map_or(raw.len(), |start| start + last_word.len());
        let start = raw.ceil_char_boundary(end.saturating_sub(text.len()));
        Line { number, span: file.id.span(at + start..at + end), text, only: None }
    };
    if is_json || file.text.len() > MAX_INPUT_BYTES {
        return None;
    }
    count_lines(file).ok()?;
    let mut all: Vec<_> = lines(file.text).zip(1..).map(line).collect();
    if all.iter().all(|line| line.text.is_empty() || line.text.starts_with('>')) {
        all.iter_mut().for_each(|line| *line = line.after(2));
    }
    if all.windows(2).any(|pair| is_command(&pair[0].text) && pair[1].text.starts_with(['<', '>'])) {
        all.retain(|line| line.text != "---" && !line.text.starts_with('\\'));
        for line in &mut all {
            match line.text.bytes().next() {
                Some(b'<') => line.text.replace_range(..1, "-"),
                Some(b'>') => line.text.replace_range(..1, "+"),
                _ if is_command(&line.text) => line.text = "@@".into(),
                _ => {}
            }
        }
    }
    Some(all)
}

/// `6,7c6`, which heads a hunk of `diff` without `-u`.
fn is_command(text: &str) -> bool {
    let is_range = |text: &str| text.split(',').all(|number| number.parse::<usize>().is_ok());
    text.split_once(['a', 'c', 'd']).is_some_and(|(before, after)| is_range(before) && is_range(after))
}

impl Line {
    fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    fn body(&self) -> &str {
        self.text.trim_start()
    }

    /// Without its first bytes.
    fn after(&self, length: usize) -> Self {
        let length = self.text.floor_char_boundary(length);
        Self { text: self.text[length..].into(), span: self.span_from(length), ..*self }
    }

    fn span_from(&self, offset: usize) -> Span {
        let range = self.span.range();
        self.span.file.span(range.end.min(range.start + offset)..range.end)
    }

    /// With the sign in this column, if it has one there, turned to a space.
    fn signed_at(&self, column: usize) -> Self {
        let mut line = self.clone();
        line.only = match self.text.as_bytes().get(column) {
            Some(b'+') => Some(Side::After),
            Some(b'-') => Some(Side::Before),
            _ => return line,
        };
        line.text.replace_range(column..=column, " ");
        line
    }

    fn is_on(&self, side: Side) -> bool {
        self.only != Some(side.other())
    }

    /// Dots that someone put in place of lines.
    fn is_ellipsis(&self) -> bool {
        matches!(self.text.trim_matches(['[', ']', '(', ')', '<', '>', ',', ' ', '\t']), "..." | "…" | "...." | "snip")
    }
}

impl Hunk {
    fn first_edit(&self) -> Option<&Line> {
        self.lines.iter().find(|line| line.only.is_some())
    }

    /// How many unedited lines it starts with, and how many it ends with.
    fn context(&self) -> (usize, usize) {
        let is_context = |line: &&Line| line.only.is_none();
        (self.lines.iter().take_while(is_context).count(), self.lines.iter().rev().take_while(is_context).count())
    }

    /// Its header counts lines that it lacks, and they are more than the rest of its context.
    fn lacks_edits(&self, counts: PerSide<usize>) -> bool {
        let seen = |side| self.lines.iter().filter(|line| line.is_on(side)).count();
        let lacking = PerSide::from_fn(|side| counts[side].saturating_sub(seen(side)));
        let is_context =
            lacking.before == lacking.after && (lacking.after == 0 || lacking.after <= 3 - self.context().1.min(3));
        self.first_edit().is_none() || !is_context
    }
}
