//! The least and the most that a policy with unknown pieces can allow.

use policy_diff_core::unknown::{SYMBOL_END, SYMBOL_START, symbol};
use policy_diff_core::{Applicability, Clause, Effect, Entry, OperatorFamily, Statement, Target};
use policy_diff_report::{Cause, ContextValue, Decision, Request};
use policy_diff_source::Unknown;
use rustc_hash::FxHashSet;

use crate::choosable::Choosable;
use crate::evaluate;
use crate::origins::is_place;
use crate::settings::{key_of, premises};

#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Least,
    Most,
}

/// What a bound need not allow for.
#[derive(Clone, Copy)]
pub struct Trust<'a> {
    /// The expressions that may be read as ordinary text.
    pub values: &'a dyn Fn(&Unknown) -> bool,
    pub facts: &'a Choosable<'a>,
}

/// A policy with nothing unknown but trusted expressions, whose level for every request bounds the real one.
pub fn bounded(statements: &[Statement], bound: Bound, trust: Trust) -> Vec<Statement> {
    // One that cannot be counted on keeps its place, so that an index means the same statement in every bound.
    statements
        .iter()
        .map(|own| bounded_statement(own, bound, trust).unwrap_or_else(|| Statement::inert(own.cap)))
        .collect()
}

fn bounded_statement(statement: &Statement, bound: Bound, trust: Trust) -> Option<Statement> {
    let effect = match (&statement.effect, bound) {
        (Effect::Unknown(_), Bound::Least) => Effect::Deny,
        (Effect::Unknown(_), Bound::Most) => Effect::Allow,
        (stated, _) => stated.clone(),
    };
    let generous = (effect == Effect::Allow) == (bound == Bound::Most);
    let applicability = match statement.applicability {
        Applicability::Unknown => generous.then_some(Applicability::Applies)?,
        known => known,
    };
    let mut clauses = Vec::new();
    statement.clauses.iter().try_for_each(|clause| add_bounded(clause, generous, trust, &mut clauses))?;
    Some(Statement { effect, clauses, applicability, ..statement.clone() })
}

/// Adds clauses that match all that this one may or, without `generous`, only what it must. `None` if that is nothing.
fn add_bounded(clause: &Clause, generous: bool, trust: Trust, clauses: &mut Vec<Clause>) -> Option<()> {
    if let Some(guard) = clause.as_guard() {
        clauses.push(Clause::when(guard.replacing(&|fact| trust.facts.bound(fact, generous))));
        return Some(());
    }
    if let Some(all) = clause.strictest.as_ref().filter(|_| !generous) {
        return all.iter().try_for_each(|test| add_bounded(test, generous, trust, clauses));
    }
    let is_null_test =
        matches!(&clause.target, Target::Condition(test) if test.operator.family == OperatorFamily::Null);
    let is_usable = |entry: &Entry| match entry.unknown_cause() {
        None => true,
        Some(cause) => !is_null_test && cause == Cause::Reference && entry.unknowns().iter().all(trust.values),
    };
    let is_widened = generous && clause.target == Target::Resource && !clause.negated;
    let usable = |entry: &Entry| {
        if is_usable(entry) { Some(entry.clone()) } else { widest(entry, trust).filter(|_| is_widened) }
    };
    let usable: Vec<_> = clause.entries.iter().filter_map(usable).collect();
    // Unknown values may be none that matter, or may match everything.
    let is_enough = usable.len() == clause.entries.len() || generous == clause.excludes();
    if !clause.is_opaque() && clause.key_unknowns().iter().all(trust.values) && is_enough {
        clauses.push(Clause::new(clause.target.clone(), clause.negated, usable));
        return Some(());
    }
    generous.then_some(())
}

/// A pattern that takes in whatever an ARN with unknown pieces turns out to be.
fn widest(entry: &Entry, trust: Trust) -> Option<Entry> {
    let is_plain = entry.unknown_cause() == Some(Cause::Reference) && entry.normal.starts_with("arn:");
    let (mut rest, mut pattern) =
        (Some(&*entry.normal).filter(|text| is_plain && !text.contains("${"))?, String::new());
    for unknown in entry.unknowns().iter().filter(|unknown| !(trust.values)(unknown)) {
        let (head, tail) = rest.split_once(&symbol(unknown))?;
        pattern = format!("{pattern}{head}*");
        // Before the last field, a piece with a colon in it would shift the others.
        rest = if is_place(unknown) || pattern.matches(':').count() >= 5 { tail } else { "" };
        if rest.is_empty() {
            break;
        }
    }
    Clause::of(Target::Resource, [&*(pattern + rest)]).entries.pop()
}

/// What the statements decide for a request as a person typed it, where `${name}` may stand for an unknown.
pub fn decision(statements: &[Statement], request: &Request, account: Option<&str>) -> Decision {
    let clauses = || statements.iter().flat_map(|statement| &statement.clauses);
    let entries = clauses().flat_map(|clause| &clause.entries);
    let (mut request, mut typed) = (request.clone(), FxHashSet::default());
    request.texts_mut().for_each(|text| *text = text.replace([SYMBOL_START, SYMBOL_END], "\u{FFFD}"));
    for unknown in entries.flat_map(Entry::unknowns).filter(|unknown| unknown.is_expression()) {
        let shown = unknown.to_string();
        for text in request.texts_mut().filter(|text| text.contains(&shown)) {
            *text = text.replace(&shown, &symbol(unknown));
            typed.insert(unknown);
        }
    }
    for clause in clauses() {
        let Some(key) = clause.symbolic_key() else { continue };
        let named = request.context.iter().find(|(name, _)| name.eq_ignore_ascii_case(&key.shown));
        if let Some(value) = named.map(|(_, value)| value.clone()) {
            request.context.insert(key.symbolic.to_string(), value);
            typed.extend(&key.unknowns);
        }
    }
    // Whoever asks means the policy where it exists.
    let premises = premises(statements);
    let held = premises.iter().filter(|fact| fact.holds);
    request.context.extend(held.map(|fact| (key_of(&fact.predicate), ContextValue::One(String::new()))));
    let facts = Choosable::among(premises.iter().map(|fact| &fact.predicate).collect());
    let trust = Trust { values: &|unknown| typed.contains(unknown), facts: &facts };
    let [least, most] = [Bound::Least, Bound::Most].map(|bound| {
        let statements = bounded(statements, bound, trust);
        let (level, decider) = evaluate::decide(&statements, &request, account);
        Decision { level: Some(level), statement: decider.map(Statement::place) }
    });
    if least.level == most.level { least } else { Decision { level: None, statement: None } }
}
