//! A team's own rules: the statements of a policy, each read as a set of requests.

use policy_diff_catalogue::Data;
use policy_diff_core::{Applicability, Statement, Target};
use policy_diff_inventory::Document;
use policy_diff_report::Options;
use policy_diff_source::{Diagnostic, Parsed};

use crate::explain::governs;
use crate::load::Loader;

/// No one may newly gain a request that the statement matches, whatever its `Effect`.
#[derive(Clone)]
pub struct ForbidRule {
    /// Its `Sid`, or else its place in its file.
    pub(super) name: String,
    pub(super) statement: Statement,
}

/// Refuses whatever could be read as fewer rules than its author meant.
pub fn forbid_rules(document: &Document, file: &str) -> Parsed<Vec<ForbidRule>> {
    let loaded = Loader { options: &Options::default(), data: &Data::default() }.document(document)?;
    if loaded.statements.after.is_empty() {
        let error = Diagnostic::at(document.root.span, "This policy has no statement, so it forbids nothing.");
        return Err(error.suggest("Add a statement that matches the requests that no one may gain."));
    }
    let rule = |statement: Statement| {
        if let Some(fault) = fault_of(&statement) {
            return Err(Diagnostic::at(statement.span, format!("{} {fault}.", statement.title())));
        }
        let of_file = if file.is_empty() { String::new() } else { format!(" of {file}") };
        let name = statement.sid.as_deref().filter(|sid| !sid.is_empty()).map(str::to_owned);
        Ok(ForbidRule { name: name.unwrap_or_else(|| format!("statement {}{of_file}", statement.number)), statement })
    };
    loaded.statements.after.into_iter().map(rule).collect()
}

fn fault_of(statement: &Statement) -> Option<&'static str> {
    if statement.unknown_causes().next().is_some() || statement.guard().is_some() {
        return Some("holds a reference, or an operator or a value that IAM does not define");
    }
    let lists_nothing = statement.clauses.iter().any(|clause| clause.set.is_empty() && !clause.excludes());
    (lists_nothing || statement.applicability != Applicability::Applies).then_some("matches no request")
}

/// A misspelt action would forbid nothing, and nothing else would say so.
pub fn notes(rules: &[ForbidRule], data: &Data) -> Vec<String> {
    let Some(catalogue) = (!rules.is_empty()).then(|| data.actions()).flatten() else { return Vec::new() };
    let mut notes = Vec::new();
    for ForbidRule { name, statement } in rules {
        let Some(list) = statement.clause(&Target::Action).filter(|list| !list.negated) else { continue };
        for entry in &list.entries {
            let start = entry.normal.split(['*', '?']).next().unwrap_or_default();
            let alone = policy_diff_core::Clause::of(Target::Action, [&*entry.normal]);
            if !catalogue.starting_with(start).any(|action| governs(&alone, action.name)) {
                notes.push(format!(
                    "The forbid rule {name} names {}, which matches no action in AWS's list.",
                    entry.written
                ));
            }
        }
    }
    notes
}
