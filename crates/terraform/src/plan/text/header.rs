//! The lines around and above resources: headers, section titles and the summary.

use policy_diff_source::decoration::is_fence;
use policy_diff_source::json::unquote;

use crate::address::steps;
use crate::plan::change::{PlanAction, ResourceChange};
use crate::plan::line::PlanLine;

/// What a header says after the address, and whether that is drift.
const PHRASES: [(&str, PlanAction, bool); 18] = [
    ("will be updated in-place", PlanAction::Update, false),
    ("will be created", PlanAction::Create, false),
    ("will be destroyed", PlanAction::Destroy, false),
    ("must be replaced", PlanAction::Replace { destroys_last: false }, false),
    ("will be replaced", PlanAction::Replace { destroys_last: false }, false),
    ("is tainted", PlanAction::Replace { destroys_last: false }, false),
    ("will be read during apply", PlanAction::Read, false),
    ("will be imported", PlanAction::Nothing, false),
    ("has moved to ", PlanAction::Nothing, false),
    ("will no longer be managed", PlanAction::Forget, false),
    ("will be removed from", PlanAction::Forget, false),
    ("has changed", PlanAction::Update, true),
    ("has been changed", PlanAction::Update, true),
    ("has been deleted", PlanAction::Destroy, true),
    ("has been created", PlanAction::Create, true),
    ("will be opened during apply", PlanAction::Read, false),
    ("will be forgotten", PlanAction::Forget, false),
    ("will be updated", PlanAction::Update, false),
];

/// `# aws_iam_role.app will be updated in-place`
pub fn header(line: &PlanLine) -> Option<ResourceChange> {
    let (address, rest) = split_address(line.comment()?)?;
    let rest = rest.strip_prefix("(deposed object ").and_then(|rest| rest.split_once(") ")).map_or(rest, |cut| cut.1);
    let &(phrase, action, drift) = PHRASES.iter().find(|(phrase, ..)| rest.starts_with(phrase))?;
    let moved_to = rest.strip_prefix("has moved to ");
    let new_address = moved_to.unwrap_or(address);
    Some(ResourceChange {
        action,
        drift,
        is_data: steps(new_address).iter().nth_back(2).is_some_and(|step| step == "data") && action == PlanAction::Read,
        imported: phrase == "will be imported",
        moved_from: moved_to.map(|_| address.to_owned()),
        ..ResourceChange::of(new_address)
    })
}

/// An address ends at the first space outside its keys, which may hold anything.
fn split_address(text: &str) -> Option<(&str, &str)> {
    let mut end = 0;
    loop {
        end += text[end..].find([' ', '"'])?;
        if text[end..].starts_with(' ') {
            return Some((&text[..end], text[end..].trim_start())).filter(|(address, _)| address.contains('.'));
        }
        end += unquote(&text[end..])?.1;
    }
}

/// `# (moved from aws_iam_role.old)`, under a header.
pub fn add_remark(change: &mut ResourceChange, remark: &str) {
    let moved_from = remark.strip_prefix("(moved from ").and_then(|rest| rest.strip_suffix(')'));
    change.moved_from = moved_from.map(str::to_owned).or(change.moved_from.take());
    change.imported |= remark.starts_with("(imported from");
    change.only_waits |= remark.starts_with("(depends on a resource");
}

/// `~ resource "aws_iam_role" "app" {`, as the change that it shows without a header.
pub fn opening(line: &PlanLine) -> Option<ResourceChange> {
    let (mode, rest) =
        line.body().split_once(" \"").filter(|(mode, _)| matches!(*mode, "resource" | "data" | "ephemeral"))?;
    let (type_name, rest) = rest.split_once("\" \"")?;
    // Older versions give a data block two spaces before its brace.
    let (name, _) = rest.split_once('"').filter(|(_, rest)| rest.trim_start().starts_with('{'))?;
    let is_data = mode != "resource";
    Some(ResourceChange {
        address: format!("{}{type_name}.{name}", if is_data { "data." } else { "" }),
        type_name: type_name.to_owned(),
        action: line.sign.action().unwrap_or(PlanAction::Nothing),
        is_data,
        ..ResourceChange::default()
    })
}

/// `Plan: 1 to add, 2 to change, 0 to destroy.`, as the sum of those three.
pub fn summary(line: &PlanLine) -> Option<usize> {
    let counts = line.body().strip_prefix("Plan:")?.split(',').filter_map(|count| count.trim().split_once(" to "));
    let counted = counts.filter(|(_, what)| ["add", "change", "destroy"].iter().any(|word| what.starts_with(word)));
    counted.filter_map(|(count, _)| count.parse::<usize>().ok()).reduce(usize::saturating_add)
}

pub fn is_outputs_title(line: &PlanLine) -> bool {
    line.body() == "Changes to Outputs:"
}

pub fn is_no_changes(line: &PlanLine) -> bool {
    ["No changes.", "You can apply this plan to save these new output"].iter().any(|s| line.body().starts_with(s))
}

pub fn is_refresh_only_ending(line: &PlanLine) -> bool {
    line.body().starts_with("This is a refresh-only plan")
}

/// No resource goes on past such a line, whatever brackets are open.
pub fn ends_resource(line: &PlanLine) -> bool {
    let is_prose = || {
        ["Unless you have made equivalent", "Terraform ", "OpenTofu ", "─"].iter().any(|s| line.body().starts_with(s))
    };
    header(line).is_some()
        || opening(line).is_some()
        || summary(line).is_some()
        || is_outputs_title(line)
        || is_refresh_only_ending(line)
        || is_prose()
}

/// What a relay such as Atlantis puts in where it splits a long plan between comments.
pub fn is_relay_seam(line: &PlanLine) -> bool {
    let starts =
        ["<details", "</details", "<summary", "<br>", "**Warning**: Output length", "Continued ", "Show Output"];
    // HTML can put a whole plan on one line.
    let holds_values = line.body().contains(" = ");
    is_fence(line.body()) || (!holds_values && starts.iter().any(|start| line.body().starts_with(start)))
}
