//! Twins: statements with the same normal form.

use std::hash::BuildHasher;

use policy_diff_core::{Clause, Statement};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub fn same_clause(a: &Clause, b: &Clause) -> bool {
    a.negated == b.negated && a.target == b.target && a.set == b.set
}

fn same_clauses(a: &Statement, b: &Statement) -> bool {
    let within = |a: &Statement, b: &Statement| {
        // Clauses mostly keep their place, so each search starts there.
        a.clauses
            .iter()
            .enumerate()
            .all(|(at, clause)| b.clauses.iter().skip(at).chain(&b.clauses).any(|other| same_clause(clause, other)))
    };
    let in_step =
        a.clauses.len() == b.clauses.len() && a.clauses.iter().zip(&b.clauses).all(|(a, b)| same_clause(a, b));
    in_step || (within(a, b) && within(b, a))
}

pub fn same_statement(a: &Statement, b: &Statement) -> bool {
    (&a.effect, a.applicability, a.cap) == (&b.effect, b.applicability, b.cap) && same_clauses(a, b)
}

/// A hash that is equal for twins.
pub fn fingerprint(statement: &Statement) -> u64 {
    let hash = |clause: &Clause| FxBuildHasher.hash_one((&clause.target, clause.negated, &clause.set));
    statement
        .clauses
        .iter()
        .map(hash)
        .fold(FxBuildHasher.hash_one((&statement.effect, statement.cap)), u64::wrapping_add)
}

/// A set of statements in which to look up twins.
pub struct Twins<'a>(FxHashMap<u64, &'a Statement>);

impl<'a> Twins<'a> {
    /// If two fingerprints collide, a twin may be missed, but a false one is never found.
    pub fn among(statements: impl IntoIterator<Item = &'a Statement>) -> Self {
        Self(statements.into_iter().map(|statement| (fingerprint(statement), statement)).collect())
    }

    pub fn has(&self, statement: &Statement) -> bool {
        self.0.get(&fingerprint(statement)).is_some_and(|twin| same_statement(twin, statement))
    }
}
