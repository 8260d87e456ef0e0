//! Plan JSON, kept apart from other JSON so that it has a corpus of its own.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| if text.contains("resource_changes") {
    policy_diff_fuzz::check_reading(text);
});
