//! The current version of each AWS-managed policy.

use crate::table::{Malformed, Table};

/// Other partitions have policies of the same names with other contents.
const ARN_PREFIX: &str = "arn:aws:iam::aws:policy/";

pub struct ManagedPolicies(Table);

impl ManagedPolicies {
    pub(crate) fn parse(text: String) -> Result<Self, Malformed> {
        Table::parse("managed-policies", text).map(Self)
    }

    /// Whether the data could hold this ARN, to be asked before loading it.
    pub fn may_hold(arn: &str) -> bool {
        arn.starts_with(ARN_PREFIX)
    }

    /// The day of the newest policy version in the data, as `2026-08-26`.
    pub fn date(&self) -> &str {
        self.0.date()
    }

    /// The policy's JSON text. The ARN must be exact, with its path.
    pub fn document(&self, arn: &str) -> Option<&str> {
        let name = arn.strip_prefix(ARN_PREFIX)?;
        self.0.get(name).filter(|(found, _)| *found == name).map(|(_, document)| document)
    }
}
