//! Where in the input something is written.

use std::fmt;

use crate::Side;

data! {
    /// Lines and columns count from 1, and columns count characters. The end is just past the last character.
    pub struct Location {
        /// One input that holds both sides counts as `before`.
        pub side: Side,
        /// From the root of the folder or repository, or as given for one file. `null` for a paste.
        pub file: Option<String>,
        pub line: usize,
        pub column: usize,
        pub end_line: usize,
        pub end_column: usize,
    }
}

impl Location {
    pub fn of_character(side: Side, file: Option<String>, line: usize, column: usize) -> Self {
        Self { side, file, line, column, end_line: line, end_column: column + 1 }
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        (self.side, &self.file) == (other.side, &other.file)
            && (self.line, self.column) <= (other.line, other.column)
            && (other.end_line, other.end_column) <= (self.end_line, self.end_column)
    }
}

/// `iam/app.tf:12`, which terminals and editors follow, or `line 12` in a paste.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file}:{}", self.line),
            None => write!(f, "line {}", self.line),
        }
    }
}
