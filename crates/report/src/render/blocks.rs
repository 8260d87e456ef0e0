//! What the outline is made of, and a format draws. Any text in here may hold the user's.

use super::shorten::sentence;
use super::signal::Signal;
use crate::{Example, Span, Verdict};

/// How much is said.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Short,
    /// Short, for a format that can fold more away behind one line.
    Folded,
    Whole,
}

/// The blocks of one subject, or of what follows the subjects.
pub struct Chapter {
    pub verdict: Option<Verdict>,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Heading(Heading),
    /// What a reviewer must see.
    Lead(Vec<Item>),
    /// Detail, under a title that holds none of the user's text.
    List(String, Vec<Item>),
    Diff(Vec<DiffLine>),
    /// Small print, which holds none of the user's text.
    Aside(String),
}

pub struct Heading {
    pub signal: Signal,
    pub headline: String,
    /// The subject or part that it is about.
    pub about: String,
}

pub struct Item {
    pub signal: Signal,
    /// Without one, the signal's symbol leads the text.
    pub label: String,
    pub text: String,
    /// Names that follow the text. A format may break the line between two.
    pub names: Vec<String>,
    pub separator: &'static str,
    /// A second line.
    pub note: Option<String>,
    /// A list under it.
    pub below: Vec<Item>,
}

pub struct DiffLine {
    /// `+`, `-`, a space, or `~` for an untouched value that rests on a change.
    pub sign: char,
    pub signal: Signal,
    /// Indentation and the element's name.
    pub head: String,
    pub spans: Vec<Span>,
    pub note: Option<String>,
    /// `iam/app.tf:12`.
    pub place: Option<String>,
    pub is_heading: bool,
}

impl Length {
    /// How many of a list are shown, where a short report shows `short`.
    pub fn at_most(self, short: usize) -> usize {
        if self == Self::Whole { usize::MAX } else { short }
    }
}

impl Block {
    pub fn has_content(&self) -> bool {
        match self {
            Self::Heading(_) | Self::Aside(_) => true,
            Self::Lead(items) | Self::List(_, items) => !items.is_empty(),
            Self::Diff(lines) => !lines.is_empty(),
        }
    }
}

impl Item {
    pub fn new(signal: Signal, label: &str, text: &str) -> Self {
        let (label, text) = (sentence(label), sentence(text));
        Self { signal, label, text, names: Vec::new(), separator: ", ", note: None, below: Vec::new() }
    }

    pub fn of_example(example: &Example) -> Self {
        Self::new(if example.is_gain() { Signal::More } else { Signal::Less }, "", &example.sentence)
    }

    /// With the first few names, and a count of the rest.
    pub fn naming(self, names: &[String], most: usize) -> Self {
        let mut shown: Vec<_> = names.iter().take(most).map(|name| sentence(name)).collect();
        if let Some(last) = shown.last_mut().filter(|_| names.len() > most) {
            *last += &format!(" and {} more", names.len() - most);
        }
        Self { names: shown, ..self }
    }
}

/// Keeps the first few items, and counts the rest in one more.
pub fn capped(mut items: Vec<Item>, most: usize) -> Vec<Item> {
    // A count in place of one item would save nothing.
    if items.len() - most.min(items.len()) > 1 {
        let more = items.drain(most..).count();
        items.push(Item::new(Signal::Plain, "", &format!("and {more} more")));
    }
    items
}

impl DiffLine {
    pub fn plain(head: String, text: &str) -> Self {
        let spans = vec![Span { text: text.into(), marked: false }];
        Self { sign: ' ', signal: Signal::Plain, head, spans, note: None, place: None, is_heading: false }
    }

    pub fn remark(head: String, note: String) -> Self {
        Self { note: Some(note), ..Self::plain(head, "") }
    }

    pub fn value(&self) -> String {
        text_of(&self.spans)
    }

    /// What follows the value: its note and its place.
    pub fn tail(&self) -> String {
        let gap = if self.spans.iter().all(|span| span.text.is_empty()) { "" } else { "  " };
        let note = self.note.as_ref().map(|note| format!("{gap}({})", sentence(note))).unwrap_or_default();
        note + &self.place.as_ref().map(|place| format!("  {place}")).unwrap_or_default()
    }
}

pub fn text_of(spans: &[Span]) -> String {
    spans.iter().map(|span| span.text.as_str()).collect()
}
