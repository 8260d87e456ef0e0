//! Statements that an attachment, a group or a role only brings along. They are no edit, and get little room.

use super::blocks::text_of;
use super::edits::{row_edits, unchanged_text};
use crate::{Change, ElementView, Row, StatementView};

/// Whether no one wrote it for this change: it is AWS's, or that of a role or group which is only named.
pub fn is_brought(statement: &StatementView, changes: &[&Change]) -> bool {
    let brings = |change: &Change, document: &str| {
        matches!(&*change.element, "Role" | "Group")
            || (change.value.contains(":aws:policy/") && change.value.rsplit('/').next() == Some(document))
            || change.value.ends_with(&format!("}} ({document})"))
    };
    let mut headings = statement.before.iter().chain(&statement.after);
    let links = || changes.iter().take_while(|change| change.is_link());
    headings.all(|heading| links().any(|change| brings(change, heading.document.as_deref().unwrap_or_default())))
}

/// The statement that says no more than that something runs as a role.
pub fn restates_role(statement: &StatementView, changes: &[&Change]) -> bool {
    let is_assuming = |row: &Row| match unchanged_text(row) {
        Some(action) => action == "sts:AssumeRole",
        None => row_edits(row).all(|edit| text_of(&edit.cell.spans) == "sts:AssumeRole"),
    };
    let names_role = |row: &Row| row_edits(row).all(|edit| !text_of(&edit.cell.spans).contains('*'));
    let is_plain = |element: &ElementView| match &*element.name {
        "Action" => element.rows.iter().all(is_assuming),
        "Resource" => element.rows.iter().all(names_role),
        name => name == "Effect",
    };
    changes.first().is_some_and(|change| change.element == "Role") && statement.elements.iter().all(is_plain)
}
