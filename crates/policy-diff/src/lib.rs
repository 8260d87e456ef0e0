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

mod assumptions;
mod diff;
mod doubt;
mod engine;
mod examples;
mod explain;
mod judge;
mod links;
mod load;
mod summary;
mod text_diff;

pub use policy_diff_catalogue::Data;
pub use policy_diff_core::MAX_STATEMENTS;
pub use policy_diff_input::{MAX_ALIAS_EXPANSION, MAX_INPUT_BYTES, MAX_NESTING};
pub use policy_diff_report::*;

use crate::engine::Engine;
pub use crate::engine::STEP_BUDGET;
pub use crate::text_diff::text_diff;

/// Compares two inputs of any form. Without `after`, `before` holds both sides, as a Terraform plan does.
pub fn compare(before: Input, after: Option<Input>, options: &Options, data: &Data) -> Result<Report, Error> {
    let mut engine = Engine::new(before, after, options, data)?;
    engine.report(policy_diff_input::read(before, after)?)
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
    let mut engine = Engine::new(before, after, options, data)?;
    engine.decisions(&policy_diff_input::read(before, after)?, subject, part, request)
}

/// The normal form of one policy, as JSON. Normalising it again changes nothing.
pub fn normalize(text: &str) -> Result<String, Error> {
    let (options, data) = (Options::default(), Data::default());
    Engine::new(Input::Text(text), None, &options, &data)?.normal_form(policy_diff_input::read_policy(text)?)
}
