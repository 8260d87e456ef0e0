//! The guesses that a verdict rests on.

use std::collections::BTreeSet;

use policy_diff_core::{Clause, Entry, Statement, Version};
use policy_diff_decide::{Direction, PerDirection, Witness};
use policy_diff_report::{Cause, Level, Proof};
use policy_diff_source::sorting::Inserted;

use crate::load::Loaded;

#[derive(Clone)]
pub enum Assumption {
    /// A sentence that quotes nothing from the input.
    General(String),
    /// A sentence that names an unknown, and the dependency of it that differs.
    Redefined(String),
    /// These expressions have one value on both sides. A proof may take it to overlap no other, too.
    SameValues { shown: BTreeSet<String>, overlap_nothing: bool },
}

/// `readings` are those of unclear AWS rules that the verdict rests on.
pub fn list(
    loaded: &Loaded,
    proofs: PerDirection<Proof>,
    examples: &[Witness],
    readings: &[&str],
    account: Option<&str>,
) -> Vec<Assumption> {
    let mut general = Vec::new();
    let statements = || loaded.statements.iter().flatten();
    let entries = || statements().flat_map(|statement| &statement.clauses).flat_map(|clause| &clause.entries);
    if let Some(date) = &loaded.managed_date {
        general.push(format!("AWS-managed policies are read as AWS published them on {date}."));
    }
    general
        .extend(readings.iter().map(|reading| format!("AWS leaves this unclear, and the verdict assumes: {reading}")));
    if account.is_none() && rests_on_strength(examples) {
        general.push(
            "The resource's own account is not known, so the principal is taken to be in it. Only there does naming it grant more than naming its account."
                .into(),
        );
    }
    let hides_version =
        loaded.policies.iter().flatten().any(|policy| policy.version == Version::NotShown && policy.rest.is_some());
    if hides_version && entries().any(|entry| entry.symbolic().contains("${")) {
        general.push("The plan hides the Version, which is taken to be 2012-10-17.".into());
    }
    let same_values =
        statements().flat_map(Statement::unknown_causes).any(|cause| cause == Cause::Reference).then(|| {
            let in_keys = statements().flat_map(|statement| &statement.clauses).flat_map(Clause::key_unknowns);
            let expressions = entries().flat_map(Entry::unknowns).chain(in_keys).filter(|own| own.is_expression());
            Assumption::SameValues {
                shown: expressions.map(ToString::to_string).inserted(),
                overlap_nothing: proofs.contains(&Proof::Proven),
            }
        });
    let redefined = loaded.redefinitions.iter().cloned().map(Assumption::Redefined);
    general.into_iter().map(Assumption::General).chain(redefined).chain(same_values).collect()
}

/// Some direction is shown only by a request that is allowed on both sides.
fn rests_on_strength(examples: &[Witness]) -> bool {
    Direction::BOTH.into_iter().any(|direction| {
        let mut examples = examples.iter().filter(|found| found.direction() == direction).peekable();
        examples.peek().is_some() && examples.all(|found| found.before.min(found.after) == Level::Delegated)
    })
}
