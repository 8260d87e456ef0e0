//! A team's own rules: the statements of a policy, each read as a set of requests.

use policy_diff_catalogue::Data;
use policy_diff_core::{Applicability, Clause, Statement, Target};
use policy_diff_decide::{Comparison, StepBudget};
use policy_diff_inventory::Document;
use policy_diff_report::{Options, PerSide};
use policy_diff_source::{Diagnostic, Parsed};

use super::callers::Region;
use crate::explain::{Arns, any_format, governs};
use crate::load::Loader;
use crate::steps::STEP_BUDGET;

/// No one may newly gain a request that the statement matches, whatever its `Effect`.
#[derive(Clone)]
pub struct ForbidRule {
    /// Its `Sid`, or else its place in its file.
    pub(super) name: String,
    pub(super) statement: Statement,
}

/// Refuses a document that could forbid less than its author meant.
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
    let values =
        |target| statement.clause(&target).into_iter().flat_map(|clause| &clause.set).filter(|own| &***own != "*");
    let mut resources = statement.clause(&Target::Resource).into_iter().flat_map(|clause| &clause.entries);
    let is_arn = |text: &str| text.starts_with("arn:") && (text.splitn(6, ':').count() == 6 || text.ends_with(":*"));
    if values(Target::Action).any(|action| !action.contains([':', '*'])) {
        return Some("has an action without its service, as in s3:GetObject");
    } else if resources.any(|own| !is_arn(&own.written) && !own.written.starts_with('*')) {
        return Some("has a resource that is no whole ARN, such as arn:aws:s3:::bucket/*");
    } else if values(Target::Principal).any(|name| name.starts_with("AWS:") && name.contains(['*', '?'])) {
        return Some("has a wildcard in a principal, which IAM does not match. Test aws:PrincipalArn instead");
    }
    let (region, alone) = (Region::of_rule(statement), std::slice::from_ref(statement));
    let mut comparison = Comparison::new(PerSide::new(alone, alone), None, StepBudget::new(STEP_BUDGET));
    let is_empty = statement.applicability != Applicability::Applies || comparison.rules_out(&region.formula());
    is_empty.then_some("matches no request")
}

/// Warns of a misspelt action, or one with the wrong kind of resource, since it would silently forbid nothing.
pub fn notes(rules: &[ForbidRule], data: &Data) -> Vec<String> {
    let Some(catalogue) = (!rules.is_empty()).then(|| data.actions()).flatten() else { return Vec::new() };
    let (mut notes, budget) = (Vec::new(), StepBudget::new(STEP_BUDGET));
    for ForbidRule { name, statement } in rules {
        let listed = |target| statement.clause(&target).filter(|list| !list.negated);
        let resources = listed(Target::Resource).filter(|list| !list.contains("*"));
        let resources =
            resources.map(|list| list.set.iter().map(|own| Arns::of_resource(own, &[])).collect::<Vec<_>>());
        let is_listed =
            |format| resources.iter().flatten().any(|arns| arns.overlaps(&Arns::of_format(format), &budget));
        for entry in listed(Target::Action).iter().flat_map(|list| &list.entries) {
            let start = entry.normal.split(['*', '?']).next().unwrap_or_default();
            let alone = Clause::of(Target::Action, [&*entry.normal]);
            let mut actions = catalogue.starting_with(start).filter(|own| governs(&alone, own.name)).peekable();
            let fault = match actions.peek().copied() {
                None => "matches no action in AWS's list",
                _ if resources.is_none() || actions.any(|action| any_format(action, is_listed)) => continue,
                _ => "acts on none of its resources",
            };
            notes.push(format!("The forbid rule {name} names {}, which {fault}.", entry.written));
        }
    }
    notes
}
