//! What must hold of any input, whether it is read or refused.

use policy_diff::{Error, Input};
use policy_diff_input::{Content, Paired, read};

/// Reads the text alone and against "no policy".
pub fn check_reading(text: &str) {
    for after in [None, Some(Input::NoPolicy)] {
        match read(Input::Text(text), after) {
            Ok(paired) => check_places(&paired, text),
            Err(error) => check_error(&error),
        }
    }
}

pub fn check_error(error: &Error) {
    assert!(error.line >= 1 && error.column >= 1 && !error.message.is_empty(), "{error:?}");
}

fn check_places(paired: &Paired, text: &str) {
    for part in paired.subjects.iter().flat_map(|subject| &subject.parts) {
        if let Content::Documents { before, after, .. } = &part.content {
            assert!(before.iter().chain(after).all(|document| document.root.at <= text.len()));
        }
    }
}
