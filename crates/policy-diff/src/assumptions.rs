//! The guesses that a verdict rests on.

use std::collections::BTreeSet;

use policy_diff_core::value::{display, references, stored_reference};
use policy_diff_core::{Statement, Version};
use policy_diff_decide::{Direction, Outcome};
use policy_diff_report::{Cause, Level, Proof};

use crate::load::Loaded;

const MOST_NAMES: usize = 4;

/// `readings` are those of unclear AWS rules that the differing text touches.
pub fn list(
    loaded: &Loaded,
    outcome: &Outcome,
    readings: &BTreeSet<&str>,
    account: Option<&str>,
    is_sensitive: bool,
) -> Vec<String> {
    let mut found = Vec::new();
    let statements = || loaded.statements.iter().flatten();
    if let Some(date) = &loaded.managed_date {
        found.push(format!("AWS-managed policies are read as AWS published them on {date}."));
    }
    // A reading is worth a reviewer's doubt when it is what rules out more access.
    if outcome.more == Proof::RuledOut {
        found.extend(
            readings.iter().map(|reading| format!("AWS leaves this unclear, and the verdict assumes: {reading}")),
        );
    }
    if account.is_none() && rests_on_strength(outcome) {
        found.push(
            "The resource's own account is not known, so the principal is taken to be in it. Only there does naming it grant more than naming its account."
                .into(),
        );
    }
    let hides_version = loaded
        .policies
        .iter()
        .flatten()
        .any(|policy| policy.version == Version::NotShown && policy.members.iter().any(|key| key.is_empty()));
    if hides_version && entries(statements()).any(|entry| entry.written.contains("${")) {
        found.push("The plan hides the Version, which is taken to be 2012-10-17.".into());
    }
    if statements().flat_map(Statement::doubts).any(|cause| cause == Cause::Reference) {
        let names: BTreeSet<_> =
            entries(statements()).flat_map(|entry| references(&entry.written)).filter(|_| !is_sensitive).collect();
        let mut shown: Vec<_> =
            names.iter().take(MOST_NAMES).map(|name| display(&stored_reference(name)).into_owned()).collect();
        shown.extend((names.len() > MOST_NAMES).then(|| "…".into()));
        let shown = if shown.is_empty() { String::new() } else { format!(" ({})", shown.join(", ")) };
        let overlap = if outcome.trusts_references { ", and that value overlaps no other in the policy" } else { "" };
        found.push(format!("Each reference{shown} has the same value on both sides{overlap}."));
    }
    found
}

fn entries<'a>(statements: impl Iterator<Item = &'a Statement>) -> impl Iterator<Item = &'a policy_diff_core::Entry> {
    statements.flat_map(|statement| &statement.clauses).flat_map(|clause| &clause.entries)
}

/// Some direction is shown only by a request that is allowed on both sides.
fn rests_on_strength(outcome: &Outcome) -> bool {
    [Direction::More, Direction::Less].into_iter().any(|direction| {
        let mut moves = outcome.examples.iter().filter(|found| found.direction() == direction).peekable();
        moves.peek().is_some() && moves.all(|found| found.before.min(found.after) == Level::Delegated)
    })
}
