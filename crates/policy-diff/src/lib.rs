//! Shows what really changed in an AWS IAM policy, and proves whether access grew or shrank.
//!
//! ```
//! use policy_diff::{Data, Input, Options, Verdict, compare};
//!
//! let before = r#"{"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": "*"}"#;
//! let after = r#"{"Effect": "Allow", "Action": ["s3:PutObject", "S3:getobject"], "Resource": ["*"]}"#;
//! let report = compare(Input::Text(before), Some(Input::Text(after)), &Options::default(), &Data::default())?;
//!
//! assert_eq!(report.verdict, Verdict::Widened);
//! assert_eq!(report.subjects[0].parts[0].changes[0].value, "s3:PutObject");
//! # Ok::<(), policy_diff::Error>(())
//! ```

mod convert;

use policy_diff_analysis as analysis;
pub use policy_diff_analysis::{STEP_BUDGET, text_diff};
pub use policy_diff_catalogue::Data;
pub use policy_diff_core::MAX_STATEMENTS;
pub use policy_diff_input::{MAX_ALIAS_EXPANSION, MAX_INPUT_BYTES, MAX_NESTING};
pub use policy_diff_report::*;

use policy_diff_source::{FileId, Parsed};

/// Compares two inputs of any form. Without `after`, `before` holds both sides, as a Terraform plan does.
pub fn compare(before: Input, after: Option<Input>, options: &Options, data: &Data) -> Result<Report, Error> {
    located(analysis::check_options(options), before, after)?;
    let changeset = convert::changeset(policy_diff_input::read(before, after)?);
    located(analysis::report(&changeset, options, data), before, after)
}

/// What each side of one part of one subject decides for a request.
pub fn evaluate(
    before: Input,
    after: Option<Input>,
    options: &Options,
    data: &Data,
    subject: &str,
    part: &str,
    request: &Request,
) -> Result<Decisions, Error> {
    located(analysis::check_options(options), before, after)?;
    let changeset = convert::changeset(policy_diff_input::read(before, after)?);
    located(analysis::decisions(&changeset, options, data, subject, part, request), before, after)
}

/// The normal form of one policy, as JSON. Normalising it again changes nothing.
pub fn normalize(text: &str) -> Result<String, Error> {
    let document = convert::document(&policy_diff_input::read_policy(text)?);
    located(analysis::normal_form(&document), Input::Text(text), None)
}

fn located<T>(result: Parsed<T>, before: Input, after: Option<Input>) -> Result<T, Error> {
    result.map_err(|diagnostic| {
        let (side, input) =
            if diagnostic.span.file == FileId(1) { (Side::After, after) } else { (Side::Before, Some(before)) };
        let text = if let Some(Input::Text(text)) = input { text } else { "" };
        Error {
            suggestion: diagnostic.suggestion,
            ..Error::at(side, text, diagnostic.span.start(), diagnostic.message)
        }
    })
}
