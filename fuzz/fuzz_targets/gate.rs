//! The same text as a forbid file and as an accept file, on a change that opens a role and widens its policy.
#![no_main]

use policy_diff::{Contents, Data, Forbidden, Gate, Review, Severity, accept_lines};
use policy_diff_fuzz::{check_error, render};

const AFTER: &str = r#"
resource "aws_iam_role" "app" {
  assume_role_policy = jsonencode({
    Statement = { Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "444455556666" } }
  })
  inline_policy {
    policy = jsonencode({ Statement = { Effect = "Allow", Action = ["s3:*", "iam:Put*"], Resource = "*" } })
  }
}"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let rules = Forbidden::parse("rules.json", text).inspect_err(|error| check_error(error, text, None)).ok();
    let accepted = accept_lines(text).ok();
    if rules.is_none() && accepted.is_none() {
        return;
    }
    let review = rules.iter().fold(Review::of(Contents::NoPolicy).against(Contents::Text(AFTER)), Review::forbid);
    let report = review.report(&Data::default()).expect("rules that were read refuse a comparison");
    render(&Gate::new(Severity::High).accept(accepted.unwrap_or_default()).apply(report));
});
