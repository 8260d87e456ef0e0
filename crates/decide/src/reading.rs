//! The least and the most that a policy with unseen pieces can allow.

use policy_diff_core::value::{display, references};
use policy_diff_core::{Clause, Effect, Entry, Standing, Statement};
use policy_diff_report::{Cause, Decision, Request};

use crate::evaluate;

#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Least,
    Most,
}

/// Says which references may be read as ordinary text, by name.
pub type Trust<'a> = &'a dyn Fn(&str) -> bool;

/// A policy with nothing unseen but trusted references, whose level for every request bounds the real one.
pub fn bounded(statements: &[Statement], bound: Bound, trust: Trust) -> Vec<Statement> {
    statements.iter().filter_map(|statement| bounded_statement(statement, bound, trust)).collect()
}

fn bounded_statement(statement: &Statement, bound: Bound, trust: Trust) -> Option<Statement> {
    let effect = match (&statement.effect, bound) {
        (Effect::Unseen(_), Bound::Least) => Effect::Deny,
        (Effect::Unseen(_), Bound::Most) => Effect::Allow,
        (stated, _) => stated.clone(),
    };
    let generous = (effect == Effect::Allow) == (bound == Bound::Most);
    let is_usable = |entry: &&Entry| match entry.doubt {
        None => true,
        Some(cause) => cause == Cause::Reference && references(&entry.written).all(trust),
    };
    let standing = match statement.standing {
        Standing::Unsure => generous.then_some(Standing::Applies)?,
        known => known,
    };
    let mut clauses = Vec::new();
    for clause in &statement.clauses {
        let is_null_test = matches!(&clause.target, policy_diff_core::Target::Condition(test) if test.operator.family == policy_diff_core::Family::Null);
        let usable: Vec<Entry> = clause
            .entries
            .iter()
            .filter(is_usable)
            .filter(|entry| !is_null_test || entry.doubt.is_none())
            .cloned()
            .collect();
        // Unseen values may be none that matter, or may match everything.
        let is_enough = usable.len() == clause.entries.len() || generous == clause.excludes();
        if clause.doubt().is_none() && is_enough {
            clauses.push(Clause::new(clause.target.clone(), clause.negated, usable));
        } else if !generous {
            return None;
        }
    }
    Some(Statement { effect, clauses, standing, ..statement.clone() })
}

/// What the statements decide for a request as a person typed it, where `${name}` may stand for a reference.
pub fn decision(statements: &[Statement], request: &Request, account: Option<&str>) -> Decision {
    let entries = statements.iter().flat_map(|statement| &statement.clauses).flat_map(|clause| &clause.entries);
    let (mut request, mut typed) = (request.clone(), Vec::new());
    for name in
        entries.filter(|entry| entry.doubt == Some(Cause::Reference)).flat_map(|entry| references(&entry.written))
    {
        let stored = policy_diff_core::value::stored_reference(name);
        let shown = display(&stored);
        for text in request.texts_mut().filter(|text| text.contains(&*shown)) {
            *text = text.replace(&*shown, &stored);
            typed.push(name);
        }
    }
    let [least, most] = [Bound::Least, Bound::Most].map(|bound| {
        let statements = bounded(statements, bound, &|name| typed.contains(&name));
        let (level, decider) = evaluate::decide(&statements, &request, account);
        Decision { level: Some(level), statement: decider.map(Statement::place) }
    });
    if least.level == most.level { least } else { Decision { level: None, statement: None } }
}
