//! The report as a pull-request comment: the answer first, the rest folded, within GitHub's limit.

use std::collections::BTreeMap;

use super::blocks::{Block, Chapter, DiffLine, Item, Length};
use super::outline::chapters;
use super::shorten::sentence;
use super::signal::Signal;
use super::{counted, gate, printable};
use crate::{GateResult, Report};

/// GitHub's limit on a comment, in characters. It is kept in bytes, which are never fewer.
pub const COMMENT_LIMIT: usize = 65_536;
/// Kept free for the sentence that says what was cut.
const FOOTER_ROOM: usize = 600;
/// Kept free beside a gate, for what the program that posts the comment adds.
const POSTER_ROOM: usize = 4_000;
const GATE_ROOM: usize = 24_000;

/// A diff with more lines is folded.
const LONGEST_OPEN_DIFF: usize = 40;

/// How much of each block is written.
#[derive(Clone, Copy)]
struct Detail {
    rows: usize,
    characters: usize,
    folds: bool,
}

/// Tried in turn. Every subject keeps its answer before any keeps its detail.
const DETAILS: [Detail; 5] = [
    Detail { rows: usize::MAX, characters: 1500, folds: true },
    Detail { rows: 200, characters: 1000, folds: true },
    Detail { rows: 40, characters: 500, folds: true },
    Detail { rows: 10, characters: 300, folds: true },
    Detail { rows: 5, characters: 300, folds: false },
];

pub fn markdown(report: &Report) -> String {
    let chapters = chapters(report, Length::Folded);
    let gate = report.gate.as_ref().map(gate_section).unwrap_or_default();
    let room = COMMENT_LIMIT - FOOTER_ROOM - if gate.is_empty() { 0 } else { gate.len() + POSTER_ROOM };
    let mut text = String::new();
    for detail in DETAILS {
        let mut comment = Comment::new(detail, room);
        comment.opening(report);
        let written = chapters.iter().take_while(|chapter| comment.chapter(chapter)).count();
        text = comment.finish(&chapters[written..]);
        if written == chapters.len() {
            break;
        }
    }
    text + &gate
}

/// It comes last, and takes its room first.
fn gate_section(result: &GateResult) -> String {
    let chapter = gate::chapter(result, Length::Folded, true);
    let fitting = DETAILS.into_iter().find_map(|detail| {
        let mut comment = Comment::new(detail, GATE_ROOM);
        comment.chapter(&chapter).then_some(comment.text)
    });
    fitting.unwrap_or_else(|| Comment::new(DETAILS[0], 0).block(&chapter.blocks[0]))
}

struct Comment {
    text: String,
    detail: Detail,
    /// In bytes.
    room: usize,
    lines_cut: usize,
    lines_shortened: usize,
}

impl Comment {
    fn new(detail: Detail, room: usize) -> Self {
        Self { text: String::new(), detail, room, lines_cut: 0, lines_shortened: 0 }
    }

    fn opening(&mut self, report: &Report) {
        let symbol = Signal::of(report.verdict).symbol();
        self.text =
            format!("### {symbol} {}\n\n{}\n", prose(&sentence(&report.full_headline())), prose(&report.summary));
    }

    /// Writes all of a chapter or none of it, and says which.
    fn chapter(&mut self, chapter: &Chapter) -> bool {
        let counts = (self.lines_cut, self.lines_shortened);
        let blocks = chapter.blocks.iter().map(|block| self.block(block)).filter(|block| !block.is_empty());
        let text: String = blocks.map(|block| format!("\n{block}")).collect();
        let fits = self.text.len() + text.len() < self.room;
        if fits {
            self.text += &text;
        } else {
            (self.lines_cut, self.lines_shortened) = counts;
        }
        fits
    }

    fn block(&mut self, block: &Block) -> String {
        match block {
            Block::Heading(heading) => {
                let (symbol, headline) = (heading.signal.symbol(), prose(&heading.headline));
                format!(
                    "#### {}: {}\n",
                    format!("{symbol} {headline}").trim_start(),
                    prose(&self.shortened(&heading.about))
                )
            }
            Block::Lead(items) => self.rows(items, Self::item, "- and "),
            Block::List(_, items) if !self.detail.folds => self.leave_out(items.len()),
            Block::Diff(lines) if !self.detail.folds => self.leave_out(lines.len()),
            Block::List(title, items) => fold(title, &self.rows(items, Self::item, "- and ")),
            Block::Diff(lines) => {
                let body = self.rows(lines, Self::diff_line, "  and ");
                let fence = "`".repeat(longest_backtick_run(&body).max(2) + 1);
                let diff = format!("{fence}diff\n{body}{fence}\n");
                if lines.len() > LONGEST_OPEN_DIFF { fold(&counted(lines.len(), "line"), &diff) } else { diff }
            }
            Block::Aside(text) => format!("{}\n", prose(text)),
        }
    }

    fn leave_out(&mut self, lines: usize) -> String {
        self.lines_cut += lines;
        String::new()
    }

    fn rows<T>(&mut self, rows: &[T], write: fn(&mut Self, &T) -> String, more: &str) -> String {
        let (shown, cut) = rows.split_at(rows.len().min(self.detail.rows));
        let mut text: String = shown.iter().map(|row| write(self, row) + "\n").collect();
        if !cut.is_empty() {
            self.lines_cut += cut.len();
            text += &format!("{more}{} more\n", cut.len());
        }
        text
    }

    fn item(&mut self, item: &Item) -> String {
        let label = match &*item.label {
            "" => item.signal.symbol().into(),
            label => format!("**{}**:", prose(&self.shortened(label))),
        };
        let mut line =
            format!("- {label} {}", prose(&self.shortened(&(item.text.clone() + &item.names.join(item.separator)))));
        if let Some(note) = &item.note {
            line += &format!("<br>{}", prose(&self.shortened(note)));
        }
        let below = self.rows(&item.below, Self::item, "- and ");
        below.lines().fold(line, |line, next| format!("{line}\n  {next}"))
    }

    fn diff_line(&mut self, line: &DiffLine) -> String {
        printable(&self.shortened(&format!("{} {}{}{}", line.sign, line.head, line.value(), line.tail()))).into_owned()
    }

    fn shortened(&mut self, text: &str) -> String {
        let Some((end, _)) = text.char_indices().nth(self.detail.characters) else { return text.into() };
        self.lines_shortened += 1;
        format!("{}…", &text[..end])
    }

    fn finish(self, unwritten: &[Chapter]) -> String {
        let mut subjects = BTreeMap::new();
        for verdict in unwritten.iter().filter_map(|chapter| chapter.verdict) {
            *subjects.entry(verdict).or_insert(0) += 1;
        }
        let subjects = subjects.into_iter().rev();
        let mut cuts: Vec<_> =
            subjects.map(|(kind, n)| format!("{} ({})", counted(n, "subject"), kind.label())).collect();
        if unwritten.last().is_some_and(|closing| !closing.blocks.is_empty()) {
            cuts.push("the closing notes".into());
        }
        if self.lines_cut > 0 {
            cuts.push(format!("{} of detail", counted(self.lines_cut, "line")));
        }
        if self.lines_shortened > 0 {
            cuts.push(format!("the end of {}", counted(self.lines_shortened, "long line")));
        }
        if cuts.is_empty() {
            return self.text;
        }
        let cuts = cuts.join(", ");
        format!(
            "{}\n**Cut to fit a comment:** {cuts}. The verdict covers it all, and the JSON report has it.\n",
            self.text
        )
    }
}

fn fold(title: &str, body: &str) -> String {
    let title = printable(title).replace('&', "&amp;").replace('<', "&lt;");
    format!("<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

/// A sentence that may hold the user's text. Backslashes do not stop GitHub from linking mentions,
/// addresses and emoji codes, so whatever is not a plain word goes in a code span.
fn prose(text: &str) -> String {
    let words = printable(text).split(' ').filter(|word| !word.is_empty()).map(inert_word).collect::<Vec<_>>();
    words.join(" ")
}

fn inert_word(word: &str) -> String {
    let rest = word.trim_start_matches(['(', '"']);
    let core = rest.trim_end_matches([')', '"', '.', ',', ';', ':', '?']);
    let made_of = |is_member: fn(char) -> bool| {
        let is_joiner = |character| matches!(character, '-' | '\'' | ',');
        core.starts_with(is_member) && core.chars().all(|character| is_member(character) || is_joiner(character))
    };
    if matches!(word, "▲" | "▼" | "→")
        || made_of(char::is_alphabetic)
        || made_of(|character| character.is_ascii_digit())
    {
        return word.into();
    }
    // A question mark that ends a pattern is a wildcard, and a colon that ends an ARN is part of it.
    let mut core = rest.trim_end_matches([')', '"', '.', ',', ';']);
    let open = core.matches('(').count().saturating_sub(core.matches(')').count());
    core = &rest[..core.len() + rest[core.len()..].bytes().take(open).take_while(|byte| *byte == b')').count()];
    if core.is_empty() {
        return word.into();
    }
    let fence = "`".repeat(longest_backtick_run(core) + 1);
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{}{fence}{pad}{core}{pad}{fence}{}", &word[..word.len() - rest.len()], &rest[core.len()..])
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}
