//! Findings about the subjects of an identity provider that a trust policy lets in.

use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Clause, Effect, Entry, OperatorFamily, Statement, Test};

use super::region::tests;
use super::{Evidence, Inquiry};

/// How a subject starts at the providers where anyone can sign up, under any name that is free.
const OWNERS: [&str; 3] = ["repo:", "project_path:", "organization:"];

fn subject_tests(statements: &[Statement]) -> impl Iterator<Item = (&Test, &Clause)> {
    let allows = statements.iter().filter(|statement| statement.effect == Effect::Allow);
    allows.flat_map(tests).filter(|(test, _)| test.key.ends_with(":sub") && !test.operator.negated)
}

/// Its first wildcard stands before the owner's name has ended.
fn takes_other_owners(pattern: &str) -> bool {
    let Some((head, _)) = pattern.split_once(['*', '?']) else { return false };
    let is_open = |name: &str| !name.contains(['/', ':', '@']) && !has_symbol(name);
    OWNERS.iter().any(|start| head.strip_prefix(start).is_some_and(is_open))
}

impl Inquiry<'_, '_> {
    /// A new wildcard is news where the role had a subject already, and anywhere if it lets other owners in.
    pub(super) fn widened_subject(&mut self) -> Option<Evidence> {
        let had_one = subject_tests(self.before).next().is_some();
        let is_old = |entry: &Entry| subject_tests(self.before).any(|(_, old)| old.contains(&entry.normal));
        let like = subject_tests(self.after).filter(|(test, _)| test.operator.family == OperatorFamily::StringLike);
        let entries = like.flat_map(|(test, clause)| clause.entries.iter().map(move |entry| (test, clause, entry)));
        let is_news = |entry: &Entry| takes_other_owners(&entry.normal) || (had_one && entry.normal.contains('*'));
        let mut patterns: Vec<_> = entries.filter(|(.., entry)| is_news(entry) && !is_old(entry)).collect();
        tiny_sort::stable::sort_by_key(&mut patterns, |(.., entry)| !takes_other_owners(&entry.normal));
        let budget = self.comparison.budget().clone();
        patterns.into_iter().take_while(|_| !budget.is_spent()).find_map(|(_, clause, entry)| {
            let (is_open, normal) = (takes_other_owners(&entry.normal), entry.normal.replacen('*', "-stranger*", 1));
            let normal = if is_open { normal.into() } else { entry.normal.clone() };
            let request = self
                .gained(&[Clause::new(clause.target.clone(), false, vec![Entry { normal, ..entry.clone() }])])
                .found()?
                .request;
            let whose = if is_open { ", which takes in owners that anyone can register" } else { "" };
            Some(Evidence { is_limited: !is_open, ..Evidence::new(format!("{}{whose}", entry.written), request) })
        })
    }
}
