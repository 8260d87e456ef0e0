//! The layout that both data files share: a header, then `key value` lines sorted by lower-cased key.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

/// The text is not the data file that it was given as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub(crate) kind: &'static str,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "This is not the inflated text of {}.txt.gz.", self.kind)
    }
}

impl std::error::Error for Malformed {}

pub struct Table {
    text: String,
    date: Range<usize>,
    lines: Vec<Line>,
}

struct Line {
    start: usize,
    space: usize,
    end: usize,
}

impl Table {
    pub fn parse(kind: &'static str, text: String) -> Result<Self, Malformed> {
        let mut lines = Vec::new();
        let mut start = 0;
        for line in text.split_terminator('\n') {
            let space = start + line.find(' ').ok_or(Malformed { kind })?;
            lines.push(Line { start, space, end: start + line.len() });
            start += line.len() + 1;
        }
        if lines.len() < 2 || text[..lines[0].space] != *kind || !text.ends_with('\n') {
            return Err(Malformed { kind });
        }
        let header = lines.remove(0);
        Ok(Self { text, date: header.space + 1..header.end, lines })
    }

    pub fn date(&self) -> &str {
        &self.text[self.date.clone()]
    }

    /// The entries whose key starts with `prefix`, in any letter case. An equal key comes first.
    pub fn starting_with<'a>(&'a self, prefix: &str) -> impl ExactSizeIterator<Item = (&'a str, &'a str)> + use<'a> {
        let order = |line: &Line| {
            let head = self.text[line.start..line.space].bytes().take(prefix.len());
            head.map(|byte| byte.to_ascii_lowercase()).cmp(prefix.bytes().map(|byte| byte.to_ascii_lowercase()))
        };
        let rest = &self.lines[self.lines.partition_point(|line| order(line) == Ordering::Less)..];
        let found = &rest[..rest.partition_point(|line| order(line) == Ordering::Equal)];
        found.iter().map(|line| (&self.text[line.start..line.space], &self.text[line.space + 1..line.end]))
    }

    /// The entry with this key, in any letter case.
    pub fn get(&self, key: &str) -> Option<(&str, &str)> {
        self.starting_with(key).next().filter(|(found, _)| found.len() == key.len())
    }
}
