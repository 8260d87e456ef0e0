//! The whole comparison. A form feed divides the two sides.
#![no_main]

use policy_diff::{Data, Input, Options, Verdict, compare};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let options = Options { views: true, ..Options::default() };
    let run =
        |before, after: Option<_>| compare(Input::Text(before), after.map(Input::Text), &options, &Data::default());
    let (before, after) = text.split_once('\u{C}').map_or((text, None), |(before, after)| (before, Some(after)));
    if let Err(error) = run(before, after) {
        policy_diff_fuzz::check_error(&error, before, after);
    }
    if let Ok(report) = run(before, Some(before)) {
        assert!(matches!(report.verdict, Verdict::Equivalent | Verdict::Unknown), "an input differs from itself");
    }
});
