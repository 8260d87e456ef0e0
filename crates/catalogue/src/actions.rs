//! The names and access levels of AWS's actions. The list lacks some real names, so it never decides a verdict.

use policy_diff_report::AccessLevel;

use crate::table::{Malformed, Table};

pub struct Actions(Table);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Action<'a> {
    /// As AWS spells it: `s3:GetObject`.
    pub name: &'a str,
    pub level: AccessLevel,
}

impl<'a> Action<'a> {
    fn from_entry((name, letter): (&'a str, &str)) -> Self {
        let level = match letter {
            "P" => AccessLevel::PermissionsManagement,
            "T" => AccessLevel::Tagging,
            "R" => AccessLevel::Read,
            "L" => AccessLevel::List,
            _ => AccessLevel::Write,
        };
        Self { name, level }
    }

    /// The service prefix, and the name after it.
    pub fn split(self) -> (&'a str, &'a str) {
        self.name.split_once(':').unwrap_or(("", self.name))
    }
}

/// Look-ups ignore letter case, as IAM does, and answer in alphabetical order.
impl Actions {
    pub(crate) fn parse(text: String) -> Result<Self, Malformed> {
        Table::parse("actions", text).map(Self)
    }

    /// The day the list was read from AWS's reference, as `2026-09-26`.
    pub fn date(&self) -> &str {
        self.0.date()
    }

    pub fn get(&self, name: &str) -> Option<Action<'_>> {
        self.0.get(name).map(Action::from_entry)
    }

    /// Every action for `""`, and one service's for `"s3:"`.
    pub fn starting_with<'a>(&'a self, prefix: &str) -> impl ExactSizeIterator<Item = Action<'a>> + use<'a> {
        self.0.starting_with(prefix).map(Action::from_entry)
    }
}
