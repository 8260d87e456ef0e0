//! The actions that an edit may have moved: a cheap filter in front of the decision engine.

use std::hash::BuildHasher;

use policy_diff_catalogue::{Action, Actions};
use policy_diff_core::text_set::order;
use policy_diff_core::{Clause, Effect, Entry, Statement, Target, TextSet};
use policy_diff_decide::evaluate::Asked;
use policy_diff_decide::{Direction, StepBudget};
use policy_diff_report::{PerSide, Request, Side};
use policy_diff_source::sorting::grouped;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::diff::{Pairing, is_action_list};

/// Part of a statement that no statement of the other side has, with the same effect and other clauses.
pub struct Touch<'a> {
    pub side: Side,
    pub statement: &'a Statement,
    /// One entry of its `Action`. `None` is the whole of a statement that has no such list.
    pub entry: Option<&'a Entry>,
}

pub fn touches<'a>(sides: PerSide<&'a [Statement]>, pairing: &Pairing) -> Vec<Touch<'a>> {
    let action_list = |statement: &'a Statement| statement.clauses.iter().find(|clause| is_action_list(clause));
    let mut touches = Vec::new();
    for side in [Side::After, Side::Before] {
        let mut twins: FxHashMap<u64, Vec<Option<&TextSet>>> = FxHashMap::default();
        for other in sides[side.other()] {
            twins.entry(body_hash(other)).or_default().push(action_list(other).map(|list| &list.set));
        }
        let mut twin_actions = FxHashMap::default();
        for statement in pairing.differing(side, sides[side]) {
            let body = body_hash(statement);
            let twins = twins.get(&body).map_or(&[][..], Vec::as_slice);
            let Some(list) = action_list(statement) else {
                touches.extend((!twins.contains(&None)).then_some(Touch { side, statement, entry: None }));
                continue;
            };
            let shared = twin_actions.entry(body).or_insert_with(|| TextSet::union(twins.iter().flatten().copied()));
            let own: TextSet = list.set.without(shared).cloned().collect();
            let is_own = |entry: &&Entry| own.len() == list.set.len() || own.contains(&entry.normal);
            let entries = list.entries.iter().filter(is_own);
            touches.extend(entries.map(|entry| Touch { side, statement, entry: Some(entry) }));
        }
    }
    touches
}

/// Of everything but the action list, in any order.
fn body_hash(statement: &Statement) -> u64 {
    let clauses = statement.clauses.iter().filter(|clause| !is_action_list(clause));
    let hashes = clauses.map(|clause| FxBuildHasher.hash_one((&clause.target, clause.negated, &clause.set)));
    // Squaring keeps values that swap between two clauses from cancelling out.
    let mixed = hashes.map(|hash| hash.wrapping_mul(hash.rotate_left(32)));
    mixed.fold(FxBuildHasher.hash_one((&statement.effect, statement.applicability, statement.cap)), u64::wrapping_add)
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

/// Action patterns by service, since each rule asks about a few actions and a policy may list thousands.
pub struct Patterns<'a> {
    /// The service is empty for a pattern that does not spell one out.
    by_service: Vec<(&'a str, Vec<&'a str>)>,
}

impl<'a> Patterns<'a> {
    pub fn new(patterns: impl Iterator<Item = &'a str>) -> Self {
        Self { by_service: grouped(patterns.map(|pattern| (service(head(pattern)), pattern)).collect()) }
    }

    pub fn match_action(&self, action: &str) -> bool {
        let any_of = |service: &str| {
            let group = self.by_service.binary_search_by(|(own, _)| order(own, service));
            group.is_ok_and(|at| self.by_service[at].1.iter().any(|pattern| matches(pattern, action)))
        };
        any_of("") || any_of(&service(action).to_ascii_lowercase())
    }
}

fn service(action: &str) -> &str {
    &action[..action.bytes().position(|byte| byte == b':').unwrap_or(0)]
}

pub fn is_wildcard(pattern: &str) -> bool {
    head(pattern).len() < pattern.len()
}

/// The text before the first wildcard.
pub fn head(pattern: &str) -> &str {
    &pattern[..pattern.bytes().position(|byte| matches!(byte, b'*' | b'?')).unwrap_or(pattern.len())]
}

/// Whether an action pattern in its normal spelling matches a name. Most are settled by their head.
pub fn matches(pattern: &str, action: &str) -> bool {
    let is_shared = |(wanted, byte): &(u8, u8)| !matches!(wanted, b'*' | b'?') && wanted.eq_ignore_ascii_case(byte);
    let shared = pattern.bytes().zip(action.bytes()).take_while(is_shared).count();
    match pattern.as_bytes()[shared..] {
        [] => action.len() == shared,
        [b'*'] => true,
        [b'*' | b'?', ..] => Asked::new(&Request { action: action.into(), ..Request::default() })
            .value_matches(&Clause::of(Target::Action, []), pattern),
        _ => false,
    }
}

/// Whether an `Action` or a `NotAction` applies to a name.
pub fn governs(list: &Clause, action: &str) -> bool {
    list.set.iter().any(|pattern| matches(pattern, action)) != list.negated
}

/// Whether two action patterns may match one name.
pub fn may_overlap(a: &str, b: &str) -> bool {
    match (is_wildcard(a), is_wildcard(b)) {
        (true, true) => head(a).starts_with(head(b)) || head(b).starts_with(head(a)),
        (true, false) => matches(a, b),
        (false, _) => matches(b, a),
    }
}

/// The real actions that a pattern matches. It spends a step for each character that it may read.
pub fn real<'c, 'p>(
    catalogue: &'c Actions,
    pattern: &'p str,
    budget: &StepBudget,
) -> impl Iterator<Item = Action<'c>> + use<'c, 'p> {
    let nearby = catalogue.starting_with(head(pattern));
    let count = if is_wildcard(pattern) { nearby.len() } else { 1 };
    let affordable = budget.spend(200 + count * (20 + pattern.len()));
    nearby.take(if affordable { count } else { 0 }).filter(|action| matches(pattern, action.name))
}
