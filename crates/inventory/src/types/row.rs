//! One line of `data/resource-types.txt`: `NAME MODEL;FIELD=VALUE,VALUE;…`. The lines are sorted by name.

use std::cmp::Ordering;

const TABLE: &str = include_str!("../../data/resource-types.txt");

/// Fields that say something of the type, or add to another field, and so give no attribute a meaning.
const ABOUT_THE_TYPE: [&str; 6] = ["as", "lends", "noun", "default", "grant", "computed"];

/// A line without its name.
#[derive(Clone, Copy, Default)]
pub struct Row(&'static str);

impl Row {
    /// Searches the text itself, so that a comparison pays nothing for the rows that it does not use.
    pub fn of(name: &str) -> Option<Self> {
        let mut lines = TABLE;
        while !lines.is_empty() {
            let start = lines[..lines.len() / 2].rfind('\n').map_or(0, |end| end + 1);
            let (line, later) = lines[start..].split_once('\n')?;
            let (own, row) = line.split_once(' ').unwrap_or((line, ""));
            lines = match name.cmp(own) {
                Ordering::Less => &lines[..start],
                Ordering::Equal => return Some(Self(row)),
                Ordering::Greater => later,
            };
        }
        None
    }

    /// Empty for a harmless type.
    pub fn model(self) -> &'static str {
        self.0.split(';').next().unwrap_or_default()
    }

    pub fn fields(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.0.split(';').filter_map(|field| field.split_once('='))
    }

    pub fn fact(self, wanted: &str) -> Option<&'static str> {
        self.fields().find(|(field, _)| *field == wanted).map(|(_, values)| values)
    }

    pub fn attribute_paths(self) -> impl Iterator<Item = &'static str> {
        self.fields().filter(|(field, _)| !ABOUT_THE_TYPE.contains(field)).flat_map(|(_, paths)| paths.split(','))
    }
}

#[cfg(test)]
mod tests {
    use super::{ABOUT_THE_TYPE, Row, TABLE};
    use crate::types::{Model, resource_type};
    use crate::{ResourceKind, Role};

    #[test]
    fn each_row_is_found_and_uses_only_words_that_are_read() {
        let fields = "document read ignore setting qualifier attached boundary groups";
        for line in TABLE.lines() {
            let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
            let row = Row::of(name).expect(name);
            assert_eq!(row.0, rest);
            let read = resource_type(&format!("aws_{name}"));
            let is_unmodelled = read.model == Model::Unmodelled && read.kind != ResourceKind::Call;
            assert_eq!(is_unmodelled, row.model() == "access", "{line}");
            assert_eq!(read.role == Role::Unstated, row.fact("as").is_none_or(|word| word == "unstated"), "{line}");
            assert!(row.fact("default").is_none() || read.default_policy().is_some(), "{line}");
            assert!(read.attributes("grant").iter().all(|grant| crate::read::is_grant(grant)), "{line}");
            for (field, _) in row.fields() {
                let is_known = ABOUT_THE_TYPE.contains(&field)
                    || fields.split(' ').any(|known| known == field)
                    || ["target ", "runs as ", "session arns"].iter().any(|start| field.starts_with(start));
                assert!(is_known, "{line}");
            }
        }
        assert!(["", "a", "iamrol", "zzz"].iter().all(|name| Row::of(name).is_none()));
    }
}
