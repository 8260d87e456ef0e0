//! The layout that both data files share: a header, then `key value` lines sorted by lower-cased key.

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
    /// Every key in lower case, one after another.
    folded_keys: Vec<u8>,
}

struct Line {
    start: usize,
    space: usize,
    end: usize,
    folded_start: usize,
}

impl Table {
    pub fn parse(kind: &'static str, text: String) -> Result<Self, Malformed> {
        let (mut lines, mut folded_keys) = (Vec::new(), Vec::new());
        let mut start = 0;
        for line in text.split_terminator('\n') {
            let space = start + line.find(' ').ok_or(Malformed { kind })?;
            lines.push(Line { start, space, end: start + line.len(), folded_start: folded_keys.len() });
            folded_keys.extend_from_slice(&text.as_bytes()[start..space]);
            start += line.len() + 1;
        }
        if lines.len() < 2 || text[..lines[0].space] != *kind || !text.ends_with('\n') {
            return Err(Malformed { kind });
        }
        let header = lines.remove(0);
        folded_keys.make_ascii_lowercase();
        Ok(Self { text, date: header.space + 1..header.end, lines, folded_keys })
    }

    pub fn date(&self) -> &str {
        &self.text[self.date.clone()]
    }

    /// The entries whose key starts with `prefix`, in any letter case. An equal key comes first.
    pub fn starting_with<'a>(&'a self, prefix: &str) -> impl ExactSizeIterator<Item = (&'a str, &'a str)> + use<'a> {
        let prefix = prefix.as_bytes().to_ascii_lowercase();
        let key = |line: &Line| &self.folded_keys[line.folded_start..][..line.space - line.start];
        let rest = &self.lines[self.lines.partition_point(|line| key(line) < &prefix[..])..];
        // Most prefixes have few entries, so the search for their end starts near.
        let mut near = 1;
        while rest.get(near).is_some_and(|line| key(line).starts_with(&prefix)) {
            near *= 2;
        }
        let found = &rest[..rest[..near.min(rest.len())].partition_point(|line| key(line).starts_with(&prefix))];
        found.iter().map(|line| (&self.text[line.start..line.space], &self.text[line.space + 1..line.end]))
    }

    /// The entry with this key, in any letter case.
    pub fn get(&self, key: &str) -> Option<(&str, &str)> {
        self.starting_with(key).next().filter(|(found, _)| found.len() == key.len())
    }
}
