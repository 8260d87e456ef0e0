//! A reader's refusal, before it is tied to a side and a line.

use policy_diff_report::{Error, Side, line_and_column};

pub type Parsed<T> = Result<T, Box<Fault>>;

#[derive(Debug)]
pub struct Fault {
    /// A byte offset into the input.
    pub at: usize,
    pub message: String,
    pub suggestion: Option<String>,
    /// Where a repeated name first stands.
    pub first: Option<usize>,
    /// The text is certainly of the form that was tried, so no other reader need try it.
    pub certain: bool,
}

pub fn fault(at: usize, message: impl Into<String>) -> Box<Fault> {
    Box::new(Fault { at, message: message.into(), suggestion: None, first: None, certain: false })
}

/// `what` is "key" or the like.
pub fn repeated(what: &str, name: &str, first: usize, second: usize) -> Box<Fault> {
    let mut fault = fault(second, format!("The {what} \"{name}\" is repeated."));
    fault.first = Some(first);
    fault.suggest("Keep one of the two: tools disagree on which one counts.").certain()
}

impl Fault {
    pub fn suggest(mut self: Box<Self>, suggestion: impl Into<String>) -> Box<Self> {
        self.suggestion = Some(suggestion.into());
        self
    }

    pub fn certain(mut self: Box<Self>) -> Box<Self> {
        self.certain = true;
        self
    }

    pub fn into_error(self, side: Side, text: &str) -> Error {
        let mut error = Error::at(side, text, self.at, self.message);
        if let Some(first) = self.first.filter(|&first| first != self.at) {
            let (line, column) = line_and_column(text, first);
            error.message += &format!(
                " It stands at line {line}, column {column} and again at line {}, column {}.",
                error.line, error.column
            );
        }
        Error { suggestion: self.suggestion, ..error }
    }
}
