//! What to do about a diff. Nothing here affects a verdict.

use crate::Location;

data! {
    /// A cause that the input shows, and what ends it.
    pub struct Remedy {
        /// A stable code, such as `as-returned`.
        pub code: String,
        pub advice: String,
        /// All or none are to be made. They do not overlap, and there are none unless the source is at hand.
        pub edits: Vec<Edit>,
        /// The edits may change what the policy allows, and the advice says so.
        pub changes_access: bool,
    }

    pub struct Edit {
        /// The text to replace, which is empty for an insertion.
        pub location: Location,
        pub replacement: String,
    }
}

impl Edit {
    /// What it does: `Insert`, `Remove` or `Write`.
    pub fn verb(&self) -> &'static str {
        let Location { line, column, end_line, end_column, .. } = self.location;
        match (line, column) == (end_line, end_column) {
            true => "Insert",
            false if self.replacement.is_empty() => "Remove",
            false => "Write",
        }
    }
}

impl Remedy {
    pub fn new(code: &str, advice: impl Into<String>) -> Self {
        Self { code: code.into(), advice: advice.into(), edits: Vec::new(), changes_access: false }
    }
}
