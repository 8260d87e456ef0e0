//! Gathers the lines of plan text into nested entries. Brackets decide the nesting, since indentation gets lost.

use crate::value::{OpaqueKind, Text, Value};

use super::header;
use super::line::{Bracket, Content, Line, Sign, Term, ending};
use crate::fault::Parsed;
use crate::limits::{MAX_NESTING, too_deep};

/// An attribute is printed at least this far in, unless the indentation was lost.
const ATTRIBUTE_COLUMN: usize = 6;
const INDENT: usize = 4;

pub struct Entry {
    pub sign: Sign,
    pub key: Option<Text>,
    pub is_block: bool,
    pub first: Shape,
    /// What follows an arrow.
    pub second: Option<Shape>,
    pub at: usize,
    pub line: usize,
}

pub enum Shape {
    Scalar(Value),
    /// Stands for the same lines on both sides.
    Hidden(OpaqueKind, Text),
    AfterApply,
    Sensitive {
        unchanged: bool,
    },
    Group(Bracket, Vec<Entry>),
    /// The text before and after.
    Heredoc([String; 2]),
}

pub struct Cursor<'a> {
    pub lines: &'a [Line<'a>],
    pub next: usize,
    /// The first line that made no sense, since this was last taken.
    pub unread_line: Option<usize>,
    /// A bracket was left open, since this was last taken.
    pub is_cut: bool,
    /// Where the documents start that differ only in whitespace.
    pub respaced: Vec<usize>,
    value_is_unchanged: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(lines: &'a [Line<'a>]) -> Self {
        Self { lines, next: 0, unread_line: None, is_cut: false, respaced: Vec::new(), value_is_unchanged: false }
    }

    pub fn peek(&self) -> Option<&'a Line<'a>> {
        self.lines.get(self.next)
    }

    pub fn mark_unread(&mut self, line: usize) {
        self.unread_line.get_or_insert(line);
    }

    /// Reads up to and including the closing bracket, and returns what follows its arrow too.
    pub fn group(&mut self, bracket: Bracket, depth: usize) -> Parsed<(Shape, Option<Term>)> {
        let mut entries = Vec::new();
        let mut is_withheld = false;
        while let Some(line) = self.peek().filter(|line| !header::ends_resource(line)) {
            if depth > MAX_NESTING {
                return Err(too_deep(line.at));
            }
            match line.content() {
                Content::Close { bracket: closer, second } if closer == bracket => {
                    self.next += 1;
                    let shape = if is_withheld {
                        Shape::Sensitive { unchanged: false }
                    } else {
                        Shape::Group(bracket, entries)
                    };
                    return Ok((shape, second));
                }
                // It closes something further out, so the lines that closed this are missing.
                Content::Close { .. } if depth > 1 => {
                    self.mark_unread(line.number);
                    break;
                }
                content => {
                    is_withheld |=
                        content == Content::Comment && line.body().contains("contents will not be displayed");
                    entries.extend(self.entry(content, depth)?);
                }
            }
        }
        self.is_cut = true;
        let (at, line) = self.lines[..self.next].last().map_or((0, 0), |last| (last.at, last.number));
        entries.push(cut(&format!("after line {line}, level {depth}"), at));
        Ok((Shape::Group(bracket, entries), None))
    }

    /// Takes the next line, whose content is given, and the lines that belong to it.
    pub fn entry(&mut self, content: Content, depth: usize) -> Parsed<Option<Entry>> {
        let Some(line) = self.peek() else { return Ok(None) };
        self.next += 1;
        let (at, number) = (line.at, line.number);
        Ok(match content {
            Content::Entry { key, is_block, first, second } => {
                let (first, after_closer) = self.shape(first, line, depth)?;
                let second = match second.or(after_closer) {
                    Some(term) => Some(self.second_shape(term, line, depth)?),
                    None => None,
                };
                self.value_is_unchanged = false;
                Some(Entry { sign: line.sign, key, is_block, first, second, at, line: number })
            }
            Content::Hidden(words) => Some(hidden(OpaqueKind::Elided, &format!("{words} (line {number})"), at)),
            Content::Ellipsis => {
                self.is_cut = true;
                Some(cut(&format!("at line {number}"), at))
            }
            Content::Comment => {
                self.value_is_unchanged |= line.body().ends_with("The value is unchanged.");
                None
            }
            Content::Blank => None,
            Content::Other if header::is_relay_seam(line) => None,
            Content::Close { .. } | Content::Other => {
                self.mark_unread(number);
                Some(cut(&format!("at line {number}"), at))
            }
        })
    }

    pub fn second_shape(&mut self, term: Term, line: &Line, depth: usize) -> Parsed<Shape> {
        let (shape, third) = self.shape(term, line, depth)?;
        if third.is_some() {
            self.mark_unread(line.number);
        }
        Ok(shape)
    }

    fn shape(&mut self, term: Term, line: &Line, depth: usize) -> Parsed<(Shape, Option<Term>)> {
        Ok(match term {
            Term::Scalar(value) => (Shape::Scalar(value), None),
            Term::AfterApply => (Shape::AfterApply, None),
            Term::Sensitive => (Shape::Sensitive { unchanged: self.value_is_unchanged }, None),
            Term::Heredoc => self.heredoc(line),
            Term::Open(bracket) => {
                if line.body().contains("# whitespace changes") {
                    self.respaced.push(line.at);
                }
                self.group(bracket, depth + 1)?
            }
        })
    }

    /// Its lines may imitate anything, its own end included.
    fn heredoc(&mut self, opener: &Line) -> (Shape, Option<Term>) {
        let is_indented = opener.column >= ATTRIBUTE_COLUMN;
        let is_inside = |line: &Line| is_indented && line.column >= opener.column + INDENT;
        let mut texts = [String::new(), String::new()];
        for (index, line) in self.lines.iter().enumerate().skip(self.next) {
            let end = line.body().strip_prefix("EOT").filter(|_| line.sign == Sign::None && !is_inside(line));
            if let Some(second) = end.and_then(ending) {
                self.next = index + 1;
                return (Shape::Heredoc(texts), second);
            }
            let is_outside = is_indented && line.column <= opener.column && !line.body().is_empty();
            if is_outside || (!is_inside(line) && line.body().contains("<<") && line.body().contains("EOT")) {
                break;
            }
            for (text, absent) in texts.iter_mut().zip([Sign::Add, Sign::Remove]) {
                if line.sign != absent {
                    text.extend([line.body(), "\n"]);
                }
            }
        }
        // Its end is missing, so what is not plainly inside it is read as ordinary lines.
        self.mark_unread(opener.number);
        while self.peek().is_some_and(is_inside) {
            self.next += 1;
        }
        (Shape::Hidden(OpaqueKind::Cut, format!("lines cut at line {}", opener.number).into()), None)
    }
}

fn hidden(kind: OpaqueKind, name: &str, at: usize) -> Entry {
    Entry {
        sign: Sign::None,
        key: None,
        is_block: false,
        first: Shape::Hidden(kind, name.into()),
        second: None,
        at,
        line: 0,
    }
}

pub fn cut(place: &str, at: usize) -> Entry {
    hidden(OpaqueKind::Cut, &format!("lines cut {place}"), at)
}

impl Entry {
    pub fn is_hidden(&self) -> bool {
        self.key.is_none() && matches!(self.first, Shape::Hidden(..))
    }

    /// It, or something in it, differs between the sides.
    pub fn has_change(&self) -> bool {
        self.sign != Sign::None || self.second.is_some() || self.children().iter().any(Self::has_change)
    }

    pub fn children(&self) -> &[Entry] {
        match &self.first {
            Shape::Group(_, entries) => entries,
            _ => &[],
        }
    }
}
