//! Lines of a diff without their header, as they are copied from a pull request.

use policy_diff_source::decoration::{is_fence, is_prompt};

use super::{Hunk, Line, Patch};
use crate::recognise::is_of_pulumi;
use crate::tree::signs::{has_word_of_access, holds_policy};

/// Only a plan prints these.
const OF_PLANS: [&str; 9] =
    [" -> ", " => ", " hidden)", " will be ", " must be ", "(known after", "(sensitive", "Terraform ", "OpenTofu "];
/// A plan prints none of these.
const OF_SOURCE: [&str; 7] = ["= [\"", "var.", "local.", "= data.", "= aws_", "jsonencode({", "<<EOF"];

const OF_STATEMENTS: [&str; 6] = ["ffect", "Resource", "Condition", "aws:", "principals", "identifiers"];

/// `None` unless the lines have a diff's signs, mention access, and could not be from a plan.
pub fn patch(lines: &[Line]) -> Option<Patch> {
    let has = |words: &[&str]| lines.iter().any(|line| words.iter().any(|word| line.text.contains(word)));
    let is_update = |line: &Line| line.body().starts_with(['~', '!']) && line.text.contains(" = ");
    if has(&OF_PLANS) || lines.iter().any(|line| is_update(line) || is_of_pulumi(&line.text)) {
        return None;
    }
    let (has_assignments, has_json_keys) = (has(&[" = "]), has(&["\": ", "\" : "]));
    let is_fenced = lines.iter().filter(|line| is_fence(&line.text)).count() > 1;
    let margin = lines.iter().filter(|line| line.body().starts_with(['+', '-'])).map(Line::indent).min()?;
    // In JSON a leading `+` or `-` can only be a diff's sign, so it may be in any column.
    let signs_float = has_json_keys && !has_assignments && !lines.iter().any(|line| line.text.ends_with(':'));
    let (mut hunks, mut hunk, mut is_inside) = (Vec::new(), Hunk::default(), !is_fenced);
    for line in lines {
        is_inside ^= is_fenced && is_fence(&line.text);
        let is_aside = !is_inside || is_fence(&line.text) || is_prompt(&line.text) || line.is_ellipsis();
        let is_option = line.body().strip_prefix("--").is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        if is_aside || is_option || ["@@", "---", "+++ ", "+--"].iter().any(|start| line.body().starts_with(start)) {
            hunks.push(std::mem::take(&mut hunk));
        } else if line.indent() < margin && !signs_float && !line.text.is_empty() {
            return None;
        } else {
            hunk.lines.push(line.signed_at(if signs_float { line.indent() } else { margin }));
        }
    }
    hunks.push(hunk);
    hunks.retain(|hunk| hunk.first_edit().is_some());
    let all = || hunks.iter().flat_map(|hunk| &hunk.lines);
    // The items of a YAML list, or of a list in prose, look like removals.
    let is_edit = |line: &Line| {
        let is_added = line.only == Some(policy_diff_report::Side::After);
        let is_code =
            line.body().starts_with("- ") || line.text.ends_with([',', '{', '[']) || line.text.contains(" = ");
        line.only.is_some() && (is_added || is_code || all().next().is_some_and(|first| first.indent() > margin + 4))
    };
    // A plan indents by four, and puts one space after a sign unless a tool has moved the sign to the first column.
    let nests_by_two = |pair: &[Line]| pair[0].text.ends_with(['{', '[']) && pair[1].indent() == pair[0].indent() + 2;
    let is_unlike_plan = match has_assignments {
        _ if all().any(|line| line.body().starts_with("+ ")) => false,
        true => {
            let is_indented = all().any(|line| line.only.is_some() && line.indent() > margin + 2);
            has(&OF_SOURCE) || (is_indented && hunks.iter().any(|hunk| hunk.lines.windows(2).any(nests_by_two)))
        }
        false => {
            has_json_keys
                || all().any(|line| {
                    line.only.is_some()
                        && (line.indent() != margin + 2 || !line.body().starts_with(['"', '{', '}', '[', ']']))
                })
        }
    };
    let is_about_access = all().any(|Line { text, .. }| {
        holds_policy(text) || has_word_of_access(text) || OF_STATEMENTS.iter().any(|word| text.contains(word))
    });
    (is_unlike_plan && is_about_access && all().any(is_edit)).then(|| Patch { hunks, ..Patch::default() })
}
