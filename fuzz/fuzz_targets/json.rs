//! JSON, and the policies, templates, states and replies made of it.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| policy_diff_fuzz::check_reading(text));
