//! A team's own rules.

use policy_diff_analysis::{ForbidRule, forbid_rules};
use policy_diff_readers::read_document;
use policy_diff_report::{Error, Side};
use policy_diff_source::{File, FileId};

use crate::review::error;

/// The statements of one policy. No one may newly gain a request that one of them matches, whatever its `Effect`.
///
/// ```
/// use policy_diff::{Contents, Data, Forbidden, Gate, Review, Severity};
///
/// let rules = r#"{"Statement": {"Sid": "NoDeletes", "Effect": "Deny", "Action": "s3:Delete*", "Resource": "*"}}"#;
/// let rules = Forbidden::parse("rules.json", rules)?;
/// let after = Contents::Text(r#"{"Effect": "Allow", "Action": "s3:DeleteObject", "Resource": "*"}"#);
/// let report = Review::of(Contents::NoPolicy).against(after).forbid(&rules).report(&Data::default())?;
///
/// assert_eq!(report.subjects[0].parts[0].findings[0].rule, "forbidden");
/// assert!(!Gate::new(Severity::High).check(&report).passed);
/// # Ok::<(), policy_diff::Error>(())
/// ```
#[derive(Clone)]
pub struct Forbidden(pub(crate) Vec<ForbidRule>);

impl Forbidden {
    /// `name` is what a finding calls the file of a statement that has no `Sid`. The side of an error means nothing.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        if text.trim_start_matches('\u{FEFF}').trim().is_empty() {
            let error = Error::at(Side::Before, text, 0, "This file is empty, so it forbids nothing.");
            return Err(error.suggest("Write a policy whose statements match the requests that no one may gain."));
        }
        let rules = read_document(File { id: FileId(0), text }).and_then(|document| forbid_rules(&document, name));
        rules.map(Self).map_err(|diagnostic| error(*diagnostic, Side::Before, text))
    }
}
