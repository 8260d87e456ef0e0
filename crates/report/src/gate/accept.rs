//! The accept file: one line for each reviewed change.

use crate::{Error, Side};

const FINGERPRINT_DIGITS: usize = 32;
const EXAMPLE: &str = "Copy the line that the report prints: a fingerprint, a space and a reason.";

data! {
    pub struct AcceptLine {
        pub fingerprint: String,
        pub reason: String,
        /// From 1.
        pub line: usize,
    }
}

/// Reads lines of `FINGERPRINT reason`. The side of an error means nothing.
pub fn accept_lines(text: &str) -> Result<Vec<AcceptLine>, Error> {
    let mut lines = Vec::new();
    for (whole, line) in text.trim_start_matches('\u{FEFF}').lines().zip(1..) {
        let refusal = |message: &str| {
            let column = whole.chars().take_while(|own| own.is_whitespace()).count() + 1;
            Error { side: Side::Before, line, column, message: message.into(), suggestion: Some(EXAMPLE.into()) }
        };
        if whole.trim().contains('\r') {
            return Err(refusal("This line holds a carriage return, which would hide the lines after it."));
        }
        let content = without_comment(whole.trim());
        let (fingerprint, reason) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
        if content.is_empty() {
            continue;
        } else if fingerprint.len() != FINGERPRINT_DIGITS || !fingerprint.bytes().all(|own| own.is_ascii_hexdigit()) {
            return Err(refusal("This line does not start with a fingerprint, which is 32 hexadecimal digits."));
        } else if reason.is_empty() {
            return Err(refusal("This fingerprint has no reason after it."));
        }
        lines.push(AcceptLine { fingerprint: fingerprint.to_ascii_lowercase(), reason: reason.trim().into(), line });
    }
    Ok(lines)
}

/// Within a line, a comment's `#` needs a space before it and no digit after, so `#12` and `page#top` are kept.
fn without_comment(line: &str) -> &str {
    let starts_comment = |at: &usize| {
        *at == 0
            || (line[..*at].ends_with(char::is_whitespace)
                && !line[at + 1..].starts_with(|own: char| own.is_ascii_digit()))
    };
    line[..line.match_indices('#').map(|(at, _)| at).find(starts_comment).unwrap_or(line.len())].trim_end()
}
