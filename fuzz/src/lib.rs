//! What must hold of any input, whether it is read or refused.

#[path = "../../crates/policy-diff/tests/readers/places.rs"]
mod places;

use policy_diff::{Error, Report, Side};
use policy_diff_readers::read_plan;
use policy_diff_source::{File, FileId};

/// Each value is where its span says. A refusal's span is in the text.
pub fn check_reading(text: &str) {
    assert_eq!(places::check_spans(text, &mut places::Found::default()), Ok(()));
    let file = File { id: FileId(0), text };
    if let Err(refusal) = read_plan(Some(file), file.id.at(0), None) {
        assert!(refusal.span.file == file.id && text.get(refusal.span.range()).is_some(), "{refusal:?}");
    }
}

pub fn check_error(error: &Error, before: &str, after: Option<&str>) {
    let text = if error.side == Side::Before { Some(before) } else { after };
    assert_eq!(text.map(|text| places::check_refusal(text, error)), Some(Ok(())), "{error:?}");
}

/// Whatever was read can be printed.
pub fn render(report: &Report) {
    policy_diff::markdown(report);
    policy_diff::sarif(report);
}
