//! Where a value is written.

use std::ops::Range;

/// Tells the files of one comparison apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug)]
pub struct File<'a> {
    pub id: FileId,
    pub text: &'a str,
}

/// A range of bytes in a file. A value inside an escaped string has the string's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl FileId {
    /// The file id of values that no input wrote, such as the built-in copy of a document.
    pub const BUILT_IN: Self = Self(u32::MAX);

    /// Inputs are far below 4 GiB, so offsets fit.
    pub fn span(self, range: Range<usize>) -> Span {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Span { file: self, start: narrow(range.start), end: narrow(range.end.max(range.start)) }
    }

    pub fn at(self, offset: usize) -> Span {
        self.span(offset..offset)
    }
}

impl File<'_> {
    pub fn whole(self) -> Span {
        self.id.span(0..self.text.len())
    }
}

impl Span {
    pub const BUILT_IN: Self = Self { file: FileId::BUILT_IN, start: 0, end: 0 };

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end as usize
    }

    /// From the start of this one to the end of another, if that is in the same file.
    pub fn to(self, last: Self) -> Self {
        if last.file == self.file { Self { end: self.end.max(last.end), ..self } } else { self }
    }
}
