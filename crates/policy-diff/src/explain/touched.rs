//! The actions that an edit may have moved: a cheap filter in front of the decision engine.

use std::hash::BuildHasher;

use policy_diff_catalogue::{Action, Actions};
use policy_diff_core::{Clause, Effect, Entry, Statement, Target};
use policy_diff_decide::evaluate::Asked;
use policy_diff_decide::{Budget, Direction};
use policy_diff_report::{Request, Side};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Part of a statement that no statement of the other side has, with the same effect and other clauses.
pub struct Touch<'a> {
    pub side: Side,
    pub statement: &'a Statement,
    /// One entry of its `Action`. `None` is the whole of a statement that has no such list.
    pub entry: Option<&'a Entry>,
}

pub fn touches<'a>(before: &'a [Statement], after: &'a [Statement]) -> Vec<Touch<'a>> {
    let [before, after] = [(Side::Before, before), (Side::After, after)].map(|(side, statements)| {
        let mut pieces = Vec::new();
        for statement in statements {
            let body = body_hash(statement);
            let piece = |entry: Option<&'a Entry>| {
                (FxBuildHasher.hash_one((body, entry.map(|entry| &entry.normal))), Touch { side, statement, entry })
            };
            match statement.clauses.iter().find(|clause| is_action_list(clause)) {
                Some(list) => pieces.extend(list.entries.iter().map(Some).map(piece)),
                None => pieces.push(piece(None)),
            }
        }
        pieces
    });
    let [in_before, in_after] =
        [&before, &after].map(|pieces| pieces.iter().map(|(hash, _)| *hash).collect::<FxHashSet<_>>());
    let pieces = after.into_iter().chain(before);
    pieces.filter(|(hash, _)| !in_before.contains(hash) || !in_after.contains(hash)).map(|(_, touch)| touch).collect()
}

fn is_action_list(clause: &Clause) -> bool {
    clause.target == Target::Action && !clause.negated
}

/// Of everything but the action list, in any order.
fn body_hash(statement: &Statement) -> u64 {
    let clauses = statement.clauses.iter().filter(|clause| !is_action_list(clause));
    let hashes = clauses.map(|clause| FxBuildHasher.hash_one((&clause.target, clause.negated, &clause.set)));
    // Squaring keeps values that swap between two clauses from cancelling out.
    let mixed = hashes.map(|hash| hash.wrapping_mul(hash.rotate_left(32)));
    mixed.fold(FxBuildHasher.hash_one((&statement.effect, statement.standing)), u64::wrapping_add)
}

impl<'a> Touch<'a> {
    pub fn direction(&self) -> Direction {
        if (self.side == Side::After) == (self.statement.effect != Effect::Deny) {
            Direction::More
        } else {
            Direction::Less
        }
    }

    /// The actions that it may concern.
    pub fn pattern(&self) -> &'a str {
        self.entry.map_or("*", |entry| &entry.normal)
    }
}

pub fn is_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}

/// The text before the first wildcard.
pub fn head(pattern: &str) -> &str {
    pattern.split(['*', '?']).next().unwrap_or_default()
}

/// Whether an action pattern in its normal spelling matches a name. Most are settled by their head.
pub fn matches(pattern: &str, action: &str) -> bool {
    let head = head(pattern);
    action.get(..head.len()).is_some_and(|start| start.eq_ignore_ascii_case(head))
        && match &pattern[head.len()..] {
            "" => action.len() == head.len(),
            "*" => true,
            _ => Asked::new(&Request { action: action.into(), ..Request::default() })
                .value_matches(&Clause::of(Target::Action, []), pattern),
        }
}

/// The real actions that a pattern matches. It spends a step for each character that it may read.
pub fn real<'c, 'p>(
    catalogue: &'c Actions,
    pattern: &'p str,
    budget: &Budget,
) -> impl Iterator<Item = Action<'c>> + use<'c, 'p> {
    let nearby = catalogue.starting_with(head(pattern));
    let count = if is_wildcard(pattern) { nearby.len() } else { 1 };
    let affordable = budget.spend(200 + count * (20 + pattern.len()));
    nearby.take(if affordable { count } else { 0 }).filter(|action| matches(pattern, action.name))
}
