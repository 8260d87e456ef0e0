//! The names, access levels and resources of AWS's actions. The list has gaps, so it never decides a verdict.

use std::cmp::Ordering;
use std::fmt;

use policy_diff_report::AccessLevel;

use crate::table::{Malformed, Table};

pub struct Actions {
    /// Each action's level, as a letter, and then the positions of its formats among those of its service.
    names: Table,
    formats: Option<Table>,
}

/// Actions are compared by name.
#[derive(Clone, Copy)]
pub struct Action<'a> {
    /// As AWS spells it: `s3:GetObject`.
    pub name: &'a str,
    pub level: AccessLevel,
    positions: &'a str,
    formats: Option<&'a Table>,
}

impl<'a> Action<'a> {
    /// The service prefix, and the name after it.
    pub fn split(self) -> (&'a str, &'a str) {
        self.name.split_once(':').unwrap_or(("", self.name))
    }

    /// The ARNs that it acts on, from their service field on: `s3:::%/*`. A `*` is any text, and a `%` is any
    /// without a slash. Empty for an action that takes no resource, and `None` if the list gives no resources.
    pub fn arn_formats(self) -> Option<Vec<&'a str>> {
        let of_service = self.formats?.get(self.split().0).map_or("", |(_, formats)| formats);
        let positions = self.positions.split_terminator(',');
        positions.map(|position| of_service.split(' ').nth(position.parse().ok()?)).collect()
    }
}

impl PartialEq for Action<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Action<'_> {}

impl PartialOrd for Action<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Action<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(other.name)
    }
}

impl fmt::Debug for Action<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Look-ups ignore letter case, as IAM does, and answer in alphabetical order.
impl Actions {
    pub(crate) fn parse(mut text: String) -> Result<Self, Malformed> {
        let appendix = text.find("\nformats ").map(|end| text.split_off(end + 1));
        let formats = appendix.map(|text| Table::parse("formats", text).map_err(|_| Malformed { kind: "actions" }));
        Ok(Self { names: Table::parse("actions", text)?, formats: formats.transpose()? })
    }

    /// The day the list was read from AWS's reference, as `2026-09-26`.
    pub fn date(&self) -> &str {
        self.names.date()
    }

    pub fn get(&self, name: &str) -> Option<Action<'_>> {
        self.names.get(name).map(|entry| self.action(entry))
    }

    /// Every action for `""`, and one service's for `"s3:"`.
    pub fn starting_with<'a>(&'a self, prefix: &str) -> impl ExactSizeIterator<Item = Action<'a>> + use<'a> {
        self.names.starting_with(prefix).map(|entry| self.action(entry))
    }

    fn action<'a>(&'a self, (name, facts): (&'a str, &'a str)) -> Action<'a> {
        let (letter, positions) = facts.split_at_checked(1).unwrap_or_default();
        let level = match letter {
            "P" => AccessLevel::PermissionsManagement,
            "T" => AccessLevel::Tagging,
            "R" => AccessLevel::Read,
            "L" => AccessLevel::List,
            _ => AccessLevel::Write,
        };
        Action { name, level, positions, formats: self.formats.as_ref() }
    }
}
