//! The least and the most that a policy with unknown pieces can allow.

use policy_diff_core::unknown::{SYMBOL_END, SYMBOL_START, symbol};
use policy_diff_core::{Applicability, Clause, Effect, Entry, OperatorFamily, Statement, Target};
use policy_diff_report::{Cause, Decision, Request};
use policy_diff_source::Unknown;
use rustc_hash::FxHashSet;

use crate::evaluate;

#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Least,
    Most,
}

/// Says which expressions may be read as ordinary text.
pub type Trust<'a> = &'a dyn Fn(&Unknown) -> bool;

/// A policy with nothing unknown but trusted expressions, whose level for every request bounds the real one.
pub fn bounded(statements: &[Statement], bound: Bound, trust: Trust) -> Vec<Statement> {
    // One that cannot be counted on keeps its place, so that an index means the same statement in every bound.
    let inert = || Statement { applicability: Applicability::Inert, ..Statement::new(Effect::Allow, Vec::new()) };
    statements.iter().map(|statement| bounded_statement(statement, bound, trust).unwrap_or_else(inert)).collect()
}

fn bounded_statement(statement: &Statement, bound: Bound, trust: Trust) -> Option<Statement> {
    let effect = match (&statement.effect, bound) {
        (Effect::Unknown(_), Bound::Least) => Effect::Deny,
        (Effect::Unknown(_), Bound::Most) => Effect::Allow,
        (stated, _) => stated.clone(),
    };
    let generous = (effect == Effect::Allow) == (bound == Bound::Most);
    let is_usable = |entry: &&Entry| match entry.unknown_cause() {
        None => true,
        Some(cause) => cause == Cause::Reference && entry.unknowns().iter().all(trust),
    };
    let applicability = match statement.applicability {
        Applicability::Unknown => generous.then_some(Applicability::Applies)?,
        known => known,
    };
    let mut clauses = Vec::new();
    for clause in &statement.clauses {
        let is_null_test =
            matches!(&clause.target, Target::Condition(test) if test.operator.family == OperatorFamily::Null);
        let usable: Vec<Entry> = clause
            .entries
            .iter()
            .filter(is_usable)
            .filter(|entry| !is_null_test || entry.unknown_cause().is_none())
            .cloned()
            .collect();
        // Unknown values may be none that matter, or may match everything.
        let is_enough = usable.len() == clause.entries.len() || generous == clause.excludes();
        if clause.unknown_cause().is_none() && is_enough {
            clauses.push(Clause::new(clause.target.clone(), clause.negated, usable));
        } else if !generous {
            return None;
        }
    }
    Some(Statement { effect, clauses, applicability, ..statement.clone() })
}

/// What the statements decide for a request as a person typed it, where `${name}` may stand for an unknown.
pub fn decision(statements: &[Statement], request: &Request, account: Option<&str>) -> Decision {
    let entries = statements.iter().flat_map(|statement| &statement.clauses).flat_map(|clause| &clause.entries);
    let (mut request, mut typed) = (request.clone(), FxHashSet::default());
    request.texts_mut().for_each(|text| *text = text.replace([SYMBOL_START, SYMBOL_END], "\u{FFFD}"));
    for unknown in entries.flat_map(Entry::unknowns).filter(|unknown| unknown.is_expression()) {
        let shown = unknown.to_string();
        for text in request.texts_mut().filter(|text| text.contains(&shown)) {
            *text = text.replace(&shown, &symbol(unknown));
            typed.insert(unknown);
        }
    }
    let [least, most] = [Bound::Least, Bound::Most].map(|bound| {
        let statements = bounded(statements, bound, &|unknown| typed.contains(unknown));
        let (level, decider) = evaluate::decide(&statements, &request, account);
        Decision { level: Some(level), statement: decider.map(Statement::place) }
    });
    if least.level == most.level { least } else { Decision { level: None, statement: None } }
}
