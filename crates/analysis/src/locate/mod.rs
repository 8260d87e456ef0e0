//! From spans to files, lines and columns.

mod embedded;
mod pieces;
mod positions;

use std::cell::{OnceCell, RefCell};

use policy_diff_report::{Location, PerSide, Side};
use policy_diff_source::files::FileSet;
use policy_diff_source::{FileId, Span};

use self::pieces::NewWords;
use self::positions::Positions;

/// In bytes. Many values may share one long span, and each search starts at its beginning.
const MOST_SEARCHED: usize = 1 << 15;

pub struct Locator<'a> {
    files: PerSide<&'a FileSet<'a>>,
    /// Cached for each file asked about, sorted by id.
    positions: RefCell<Vec<(FileId, Positions)>>,
    new_words: OnceCell<NewWords>,
}

impl<'a> Locator<'a> {
    pub fn new(files: PerSide<&'a FileSet>) -> Self {
        Self { files, positions: RefCell::default(), new_words: OnceCell::new() }
    }

    /// A file's side, path and text.
    pub fn file(&self, id: FileId) -> Option<(Side, Option<&'a str>, &'a str)> {
        Side::BOTH.into_iter().find_map(|side| self.files[side].find(id).map(|(path, text)| (side, path, text)))
    }

    /// `None` for a span that is in no input file.
    pub fn location(&self, span: Span) -> Option<Location> {
        let (side, path, text) = self.file(span.file)?;
        let mut known = self.positions.borrow_mut();
        let at = known.partition_point(|(id, _)| *id < span.file);
        if known.get(at).is_none_or(|(id, _)| *id != span.file) {
            known.insert(at, (span.file, Positions::of(text)));
        }
        let [(line, column), (end_line, end_column)] =
            [span.start(), span.range().end].map(|to| known[at].1.at(text, to));
        Some(Location { side, file: path.map(String::from), line, column, end_line, end_column })
    }

    /// Empty for a span that is in no input file.
    pub fn text_at(&self, span: Span) -> &'a str {
        self.file(span.file).and_then(|(.., text)| text.get(span.range())).unwrap_or_default()
    }

    /// In a span of several lines, the first place where a word stands alone. Otherwise the whole span.
    pub fn word_in(&self, span: Span, word: &str) -> Span {
        let text = self.text_at(span);
        let text = &text[..text.floor_char_boundary(MOST_SEARCHED)];
        let stands_alone = |at: &usize| {
            text[..*at].ends_with(['"', '\'', ' ', '\t', '\n'])
                && !text[at + word.len()..].starts_with(char::is_alphanumeric)
        };
        if word.is_empty() || !text.contains('\n') {
            return span;
        }
        let found = text.match_indices(word).map(|(at, _)| at).find(stands_alone).map(|at| span.start() + at);
        found.map_or(span, |at| span.file.span(at..at + word.len()))
    }
}
