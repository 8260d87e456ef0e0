//! Gathers the lines of plan text into nested entries. Brackets decide the nesting, since indentation gets lost.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::limits::{MAX_NESTING, too_deep};
use policy_diff_source::{Origin, Parsed, Span, Text, Value};

use super::header;
use crate::plan::line::{Bracket, LineContent, PlanLine, Sign, Term, ending};

/// An attribute is printed at least this far in, unless the indentation was lost.
const ATTRIBUTE_COLUMN: usize = 6;
const INDENT: usize = 4;

pub struct DiffEntry {
    pub sign: Sign,
    pub key: Option<Text>,
    pub is_block: bool,
    pub first: Printed,
    /// What follows an arrow.
    pub second: Option<Printed>,
    pub span: Span,
    pub line: usize,
}

pub enum Printed {
    Scalar(Value),
    /// Lines that are hidden, and the same on both sides. The text tells them from others at the same span.
    Hidden(Origin, String),
    AfterApply,
    Sensitive {
        unchanged: bool,
    },
    Group(Bracket, Vec<DiffEntry>),
    Heredoc(PerSide<String>),
}

pub struct Cursor<'a> {
    pub lines: &'a [PlanLine<'a>],
    pub next: usize,
    /// The first line that made no sense, since this was last taken.
    pub unread_line: Option<usize>,
    /// A bracket was left open, since this was last taken.
    pub is_cut: bool,
    /// The start offsets of documents that differ only in whitespace.
    pub respaced: Vec<usize>,
    value_is_unchanged: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(lines: &'a [PlanLine<'a>]) -> Self {
        Self { lines, next: 0, unread_line: None, is_cut: false, respaced: Vec::new(), value_is_unchanged: false }
    }

    pub fn peek(&self) -> Option<&'a PlanLine<'a>> {
        self.lines.get(self.next)
    }

    /// The span of the last line that was taken.
    pub fn last_span(&self) -> Span {
        self.lines[..self.next].last().map_or(Span::BUILT_IN, |last| last.span)
    }

    pub fn mark_unread(&mut self, line: usize) {
        self.unread_line.get_or_insert(line);
    }

    /// Reads up to and including the closing bracket, and returns what follows its arrow too.
    pub fn group(&mut self, bracket: Bracket, depth: usize) -> Parsed<(Printed, Option<Term>)> {
        let mut entries = Vec::new();
        let mut is_withheld = false;
        while let Some(line) = self.peek().filter(|line| !header::ends_resource(line)) {
            if depth > MAX_NESTING {
                return Err(too_deep(line.span));
            }
            match line.content() {
                LineContent::Close { bracket: closer, second } if closer == bracket => {
                    self.next += 1;
                    let printed = if is_withheld {
                        Printed::Sensitive { unchanged: false }
                    } else {
                        Printed::Group(bracket, entries)
                    };
                    return Ok((printed, second));
                }
                // This bracket closes an outer group, so the lines that closed this one are missing.
                LineContent::Close { .. } if depth > 1 => {
                    self.mark_unread(line.number);
                    break;
                }
                content => {
                    is_withheld |=
                        content == LineContent::Comment && line.body().contains("contents will not be displayed");
                    entries.extend(self.entry(content, depth)?);
                }
            }
        }
        self.is_cut = true;
        entries.push(cut(&format!("after, at level {depth}"), self.last_span()));
        Ok((Printed::Group(bracket, entries), None))
    }

    /// Takes the next line, whose content is given, and the lines that belong to it.
    pub fn entry(&mut self, content: LineContent, depth: usize) -> Parsed<Option<DiffEntry>> {
        let Some(line) = self.peek() else { return Ok(None) };
        self.next += 1;
        let (span, number) = (line.span, line.number);
        Ok(match content {
            LineContent::Entry { key, is_block, first, second } => {
                let (first, after_closer) = self.value(first, line, depth)?;
                let second = match second.or(after_closer) {
                    Some(term) => Some(self.second_value(term, line, depth)?),
                    None => None,
                };
                self.value_is_unchanged = false;
                Some(DiffEntry {
                    sign: line.sign,
                    key,
                    is_block,
                    first,
                    second,
                    span: span.to(self.last_span()),
                    line: number,
                })
            }
            LineContent::Hidden => Some(hidden(Origin::Elided, "", span)),
            LineContent::Ellipsis => {
                self.is_cut = true;
                Some(cut("", span))
            }
            LineContent::Comment => {
                self.value_is_unchanged |= line.body().ends_with("The value is unchanged.");
                None
            }
            LineContent::Blank => None,
            LineContent::Other if header::is_relay_seam(line) => None,
            LineContent::Close { .. } | LineContent::Other => {
                self.mark_unread(number);
                Some(cut("", span))
            }
        })
    }

    pub fn second_value(&mut self, term: Term, line: &PlanLine, depth: usize) -> Parsed<Printed> {
        let (printed, third) = self.value(term, line, depth)?;
        if third.is_some() {
            self.mark_unread(line.number);
        }
        Ok(printed)
    }

    fn value(&mut self, term: Term, line: &PlanLine, depth: usize) -> Parsed<(Printed, Option<Term>)> {
        Ok(match term {
            Term::Scalar(value) => (Printed::Scalar(value), None),
            Term::AfterApply => (Printed::AfterApply, None),
            Term::Sensitive => (Printed::Sensitive { unchanged: self.value_is_unchanged }, None),
            Term::Heredoc => self.heredoc(line),
            Term::Open(bracket) => {
                if line.body().contains("# whitespace changes") {
                    self.respaced.push(line.span.start());
                }
                self.group(bracket, depth + 1)?
            }
        })
    }

    /// A heredoc's lines may imitate anything, including its own end.
    fn heredoc(&mut self, opener: &PlanLine) -> (Printed, Option<Term>) {
        let is_indented = opener.column >= ATTRIBUTE_COLUMN;
        let is_inside = |line: &PlanLine| is_indented && line.column >= opener.column + INDENT;
        let mut texts = PerSide::<String>::default();
        for (index, line) in self.lines.iter().enumerate().skip(self.next) {
            let end = line.body().strip_prefix("EOT").filter(|_| line.sign == Sign::None && !is_inside(line));
            if let Some(second) = end.and_then(ending) {
                self.next = index + 1;
                return (Printed::Heredoc(texts), second);
            }
            let is_outside = is_indented && line.column <= opener.column && !line.body().is_empty();
            if is_outside || (!is_inside(line) && line.body().contains("<<") && line.body().contains("EOT")) {
                break;
            }
            for side in Side::BOTH.into_iter().filter(|side| line.sign.is_on(*side)) {
                texts[side].extend([line.body(), "\n"]);
            }
        }
        // The heredoc's end is missing, so lines that are not plainly inside it are read as ordinary ones.
        self.mark_unread(opener.number);
        while self.peek().is_some_and(is_inside) {
            self.next += 1;
        }
        (Printed::Hidden(Origin::Cut, String::new()), None)
    }
}

fn hidden(origin: Origin, key: &str, span: Span) -> DiffEntry {
    DiffEntry {
        sign: Sign::None,
        key: None,
        is_block: false,
        first: Printed::Hidden(origin, key.into()),
        second: None,
        span,
        line: 0,
    }
}

pub fn cut(key: &str, span: Span) -> DiffEntry {
    hidden(Origin::Cut, key, span)
}

impl DiffEntry {
    pub fn is_hidden(&self) -> bool {
        self.key.is_none() && matches!(self.first, Printed::Hidden(..))
    }

    /// Whether the entry, or anything in it, differs between the sides.
    pub fn has_change(&self) -> bool {
        self.sign != Sign::None || self.second.is_some() || self.children().iter().any(Self::has_change)
    }

    pub fn children(&self) -> &[DiffEntry] {
        match &self.first {
            Printed::Group(_, entries) => entries,
            _ => &[],
        }
    }
}
