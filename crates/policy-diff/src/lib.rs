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

use policy_diff_analysis as analysis;
use policy_diff_analysis::changeset::Changeset;
pub use policy_diff_analysis::{STEP_BUDGET, text_diff};
pub use policy_diff_catalogue::Data;
pub use policy_diff_core::MAX_STATEMENTS;
use policy_diff_readers as readers;
pub use policy_diff_report::*;
use policy_diff_source::files::FileSet;
pub use policy_diff_source::limits::{MAX_ALIAS_EXPANSION, MAX_INPUT_BYTES, MAX_NESTING};
use policy_diff_source::{Diagnostic, File, FileId, Parsed};

/// The credit and licences that must go wherever the built-in data goes.
pub const NOTICES: [&str; 3] = [policy_diff_catalogue::NOTICE, readers::SAM_NOTICE, policy_diff_inventory::NOTICE];

const FILES: PerSide<FileId> = PerSide { before: FileId(0), after: FileId(1) };

/// Compares two inputs of any form. Without `after`, `before` holds both sides, as a Terraform plan does.
pub fn compare(before: Input, after: Option<Input>, options: &Options, data: &Data) -> Result<Report, Error> {
    let files = PerSide::from_fn(|side| match PerSide::new(Some(before), after)[side] {
        Some(Input::Text(text)) => FileSet::of_text(FILES[side], "", text),
        _ => FileSet::empty(FILES[side]),
    });
    let report = changeset(before, after, options)
        .and_then(|changeset| analysis::report(&changeset, files.as_ref(), options, data));
    report.map_err(|diagnostic| error(*diagnostic, before, after))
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
    changeset(before, after, options)
        .and_then(|changeset| analysis::decisions(&changeset, options, data, subject, part, request))
        .map_err(|diagnostic| error(*diagnostic, before, after))
}

/// The normal form of one policy, as JSON. Normalising it again changes nothing.
pub fn normalize(text: &str) -> Result<String, Error> {
    readers::read_document(File { id: FILES.before, text })
        .and_then(|document| analysis::normal_form(&document))
        .map_err(|diagnostic| error(*diagnostic, Input::Text(text), None))
}

fn changeset(before: Input, after: Option<Input>, options: &Options) -> Parsed<Changeset> {
    analysis::check_options(options)?;
    let (before, account) = (file(Side::Before, before), options.account.as_deref());
    match after {
        None => Ok(analysis::pair_plan(readers::read_plan(before, FILES.before.at(0))?, account)),
        Some(after) => {
            let inventories = readers::read_sides(PerSide::new(before, file(Side::After, after)))?;
            analysis::pair_sides(inventories, FILES.after.at(0), account)
        }
    }
}

fn file(side: Side, input: Input<'_>) -> Option<File<'_>> {
    if let Input::Text(text) = input { Some(File { id: FILES[side], text }) } else { None }
}

fn error(diagnostic: Diagnostic, before: Input, after: Option<Input>) -> Error {
    let Diagnostic { span, message, suggestion, first, .. } = diagnostic;
    let (side, input) = if span.file == FILES.after { (Side::After, after) } else { (Side::Before, Some(before)) };
    let text = input.and_then(|input| file(side, input)).map_or("", |file| file.text);
    let mut error = Error { suggestion, ..Error::at(side, text, span.start(), message) };
    if let Some(first) = first.filter(|first| *first != span) {
        let (line, column) = line_and_column(text, first.start());
        error.message += &format!(
            " It stands at line {line}, column {column} and again at line {}, column {}.",
            error.line, error.column
        );
    }
    error
}
