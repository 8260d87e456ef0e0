//! YAML. The first line steers any text to this reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| policy_diff_fuzz::check_reading(&format!("---\n{text}")));
