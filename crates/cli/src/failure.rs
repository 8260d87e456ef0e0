//! Why there is no report.

pub struct Failure {
    pub message: String,
    pub suggestion: Option<String>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), suggestion: None }
    }
}
