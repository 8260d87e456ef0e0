//! What a caller passes in, and how a call fails.

use std::collections::BTreeMap;
use std::fmt;

codes! {
    /// One input that holds both sides counts as `before`.
    pub enum Side {
        Before,
        After,
    }
}

data! {
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Options {
        /// The 12-digit account that owns the resource.
        pub account: Option<String>,
        /// Unique id (`AIDA…`, `AROA…`) or canonical user id, to the ARN it stands for.
        pub principals: BTreeMap<String, String>,
        /// Also report unchanged statements and the normalised text.
        pub views: bool,
    }

    /// Input that cannot be compared.
    pub struct Error {
        pub side: Side,
        /// From 1.
        pub line: usize,
        /// From 1, in characters.
        pub column: usize,
        /// The cause.
        pub message: String,
        /// What to do about it, where that is obvious.
        pub suggestion: Option<String>,
    }
}

/// One side of a comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input<'a> {
    Text(&'a str),
    /// Nothing is there, as opposed to an empty file, which is refused.
    NoPolicy,
}

impl Error {
    /// An error at a byte offset of `text`.
    pub fn at(side: Side, text: &str, offset: usize, message: impl Into<String>) -> Self {
        let (line, column) = line_and_column(text, offset);
        Self { side, line, column, message: message.into(), suggestion: None }
    }

    pub fn suggest(self, suggestion: impl Into<String>) -> Self {
        Self { suggestion: Some(suggestion.into()), ..self }
    }
}

pub fn is_account_id(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The 12 digits of an account id, which AWS's console writes as `1111-2222-3333`.
pub fn account_id(text: &str) -> Option<String> {
    let groups: Vec<&str> = text.trim().split('-').collect();
    let digits = groups.concat();
    let is_grouped = groups.len() == 1 || groups.iter().all(|group| group.len() == 4);
    (is_grouped && is_account_id(&digits)).then_some(digits)
}

/// Both count from 1.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let head = &text[..text.floor_char_boundary(offset)];
    let last_line = head.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{FEFF}');
    (head.matches('\n').count() + 1, last_line.chars().count() + 1)
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Before, Self::After];

    pub fn other(self) -> Self {
        if self == Self::Before { Self::After } else { Self::Before }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Before => "Before",
            Self::After => "After",
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}, column {}: {}", self.side, self.line, self.column, self.message)?;
        self.suggestion.iter().try_for_each(|suggestion| write!(f, " {suggestion}"))
    }
}

impl std::error::Error for Error {}
