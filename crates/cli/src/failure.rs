//! Why there is no report.

use std::io;
use std::path::Path;

pub struct Failure {
    pub message: String,
    pub suggestion: Option<String>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), suggestion: None }
    }

    pub fn at(path: &Path, error: &io::Error) -> Self {
        Self::new(format!("{}: {error}", path.display()))
    }

    pub fn suggest(self, suggestion: &str) -> Self {
        Self { suggestion: Some(suggestion.into()), ..self }
    }
}

/// For folders, whose errors name their own file.
impl From<policy_diff::Error> for Failure {
    fn from(error: policy_diff::Error) -> Self {
        Self { message: error.message, suggestion: error.suggestion }
    }
}
