//! The current version of each AWS-managed policy.

use crate::table::{Malformed, Table};

const ARN_PREFIX: &str = "arn:aws:iam::aws:policy/";

pub struct ManagedPolicies(Table);

impl ManagedPolicies {
    pub(crate) fn parse(text: String) -> Result<Self, Malformed> {
        Table::parse("managed-policies", text).map(Self)
    }

    /// Whether the data could hold this ARN. It needs no data, so it can decide whether to load any.
    pub fn may_hold(arn: &str) -> bool {
        arn.starts_with(ARN_PREFIX)
    }

    /// The path and name in the ARN of an AWS-managed policy of any partition.
    pub fn path_in(arn: &str) -> Option<&str> {
        arn.strip_prefix("arn:")?.split_once(':')?.1.strip_prefix("iam::aws:policy/")
    }

    /// The day of the newest policy version in the data, as `2026-08-26`.
    pub fn date(&self) -> &str {
        self.0.date()
    }

    /// The policy's JSON text. The ARN must be exact, with its path.
    pub fn document(&self, arn: &str) -> Option<&str> {
        self.exactly(arn.strip_prefix(ARN_PREFIX)?)
    }

    /// The policy's JSON text, by path and name. Names are unique, so the path may be left out, as SAM allows.
    pub fn at_path(&self, path: &str) -> Option<&str> {
        let is_named = |(own, _): &(&str, &str)| own.rsplit('/').next() == Some(path);
        self.exactly(path).or_else(|| Some(self.0.starting_with("").find(is_named)?.1))
    }

    fn exactly(&self, path: &str) -> Option<&str> {
        self.0.get(path).filter(|(found, _)| *found == path).map(|(_, document)| document)
    }
}
