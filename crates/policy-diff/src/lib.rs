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

mod forbid;
mod review;

use policy_diff_analysis as analysis;
pub use policy_diff_analysis::{Progress, STEP_BUDGET, text_diff};
pub use policy_diff_catalogue::Data;
pub use policy_diff_core::MAX_STATEMENTS;
use policy_diff_readers as readers;
pub use policy_diff_report::*;
pub use policy_diff_source::files::Folder;
pub use policy_diff_source::limits::{MAX_ALIAS_EXPANSION, MAX_FILES, MAX_INPUT_BYTES, MAX_NESTING};
use policy_diff_source::{File, FileId};

pub use crate::forbid::Forbidden;
pub use crate::review::{Contents, MAX_REPEATED_ROWS, Repeats, Review};

/// The credit and licences that must go wherever the built-in data goes.
pub const NOTICES: [&str; 3] = [policy_diff_catalogue::NOTICE, readers::SAM_NOTICE, policy_diff_inventory::NOTICE];

/// Compares two inputs of any form. Without `after`, `before` holds both sides, as a Terraform plan does.
///
/// [`Review`] does the same for named files and for folders.
pub fn compare(before: Input, after: Option<Input>, options: &Options, data: &Data) -> Result<Report, Error> {
    Review::of(before.into()).against(after.map(Contents::from)).options(options).report(data)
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
    Review::of(before.into()).against(after.map(Contents::from)).options(options).evaluate(data, subject, part, request)
}

/// The normal form of one policy, as JSON. Normalising it again changes nothing.
pub fn normalize(text: &str) -> Result<String, Error> {
    readers::read_document(File { id: FileId(0), text })
        .and_then(|document| analysis::normal_form(&document))
        .map_err(|diagnostic| review::error(*diagnostic, Side::Before, text))
}
