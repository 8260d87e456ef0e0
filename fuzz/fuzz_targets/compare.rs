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
        // The later plans of a log may be of any account, so those of two logs are not paired.
        let mut changes = report.subjects.iter().flat_map(|subject| &subject.parts).flat_map(|part| &part.changes);
        let is_unpaired = changes.any(|change| change.element == "provider");
        let is_proved = !matches!(report.verdict, Verdict::Equivalent | Verdict::Unknown);
        assert!(is_unpaired || !is_proved, "an input differs from itself");
    }
});
