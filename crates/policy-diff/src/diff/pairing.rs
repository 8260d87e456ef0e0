//! Pairs statements by content: never by position, nor by `Sid` alone.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use policy_diff_core::value::Text;
use policy_diff_core::{Clause, Effect, Standing, Statement, Target};
use policy_diff_report::Side;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Up to this many pairs are all scored. Past it, only statements that share a rare value are.
const MOST_PAIRS_SCORED: usize = 2_500;
const RARE: usize = 4;
const MOST_CANDIDATES: usize = 16;
/// Of 100.
const LEAST_SCORE: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Partner {
    /// The statement at this index on the other side has the same normal form.
    Same(usize),
    Similar(usize),
    /// It repeats a statement that has a twin on the other side.
    Repeat,
    Alone,
}

pub struct Pairing {
    /// By side, then statement.
    pub partners: [Vec<Partner>; 2],
}

impl Partner {
    pub fn index(self) -> Option<usize> {
        if let Self::Same(index) | Self::Similar(index) = self { Some(index) } else { None }
    }
}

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

fn same_statement(a: &Statement, b: &Statement) -> bool {
    a.effect == b.effect && a.standing == b.standing && same_clauses(a, b)
}

fn fingerprint(statement: &Statement) -> u64 {
    let hash = |clause: &Clause| FxBuildHasher.hash_one((&clause.target, clause.negated, &clause.set));
    statement.clauses.iter().map(hash).fold(FxBuildHasher.hash_one(&statement.effect), u64::wrapping_add)
}

impl Pairing {
    pub fn new(sides: [&[Statement]; 2]) -> Self {
        let mut pairing = Self { partners: sides.map(|side| vec![Partner::Alone; side.len()]) };
        pairing.pair_same(sides);
        pairing.pair_similar(sides);
        pairing
    }

    /// The two sides hold the same statements.
    pub fn is_exact(&self) -> bool {
        self.partners.iter().flatten().all(|partner| matches!(partner, Partner::Same(_) | Partner::Repeat))
    }

    /// Those of a side's statements that have no twin on the other.
    pub fn differing<'a>(&self, side: Side, statements: &'a [Statement]) -> impl Iterator<Item = &'a Statement> {
        let paired = statements.iter().zip(&self.partners[side as usize]);
        paired
            .filter(|(_, partner)| matches!(partner, Partner::Similar(_) | Partner::Alone))
            .map(|(statement, _)| statement)
    }

    fn join(&mut self, before: usize, after: usize, partner: fn(usize) -> Partner) {
        (self.partners[0][before], self.partners[1][after]) = (partner(after), partner(before));
    }

    fn pair_same(&mut self, [before, after]: [&[Statement]; 2]) {
        // For each fingerprint: its first statement, and those like it that are still unpaired.
        let mut groups: FxHashMap<u64, (usize, VecDeque<usize>)> = FxHashMap::default();
        for (index, statement) in before.iter().enumerate() {
            let (first, waiting) = groups.entry(fingerprint(statement)).or_insert((index, VecDeque::new()));
            if *first == index || same_statement(&before[*first], statement) {
                waiting.push_back(index);
            }
        }
        for (index, statement) in after.iter().enumerate() {
            let group =
                groups.get_mut(&fingerprint(statement)).filter(|(first, _)| same_statement(&before[*first], statement));
            match group.map(|(_, waiting)| waiting.pop_front()) {
                Some(Some(twin)) => self.join(twin, index, Partner::Same),
                Some(None) => self.partners[1][index] = Partner::Repeat,
                None => {}
            }
        }
        for (first, waiting) in groups.into_values() {
            if self.partners[0][first] != Partner::Alone {
                waiting.into_iter().for_each(|index| self.partners[0][index] = Partner::Repeat);
            }
        }
    }

    fn pair_similar(&mut self, sides @ [before, after]: [&[Statement]; 2]) {
        let alone = self
            .partners
            .each_ref()
            .map(|side| (0..side.len()).filter(|index| side[*index] == Partner::Alone).collect::<Vec<_>>());
        let is_only = |effect: &Effect| {
            let count = |side: usize| alone[side].iter().filter(|at| sides[side][**at].effect == *effect).count();
            count(0) == 1 && count(1) == 1
        };
        let only_ones: Vec<_> = [Effect::Allow, Effect::Deny].into_iter().filter(is_only).collect();
        // With no rival, the least likeness will do.
        let has_no_rival = |b: usize, a: usize| {
            alone.iter().all(|side| side.len() == 1)
                || (before[b].effect == after[a].effect && only_ones.contains(&after[a].effect))
        };
        let scored = candidates(sides, &alone).into_iter().map(|(b, a)| (score(&before[b], &after[a]), b, a));
        let mut scored: Vec<_> =
            scored.filter(|(score, b, a)| *score >= if has_no_rival(*b, *a) { 1 } else { LEAST_SCORE }).collect();
        scored.sort_unstable_by_key(|(score, b, a)| (std::cmp::Reverse(*score), b.abs_diff(*a), *b, *a));
        for (_, b, a) in scored {
            if self.partners[0][b] == Partner::Alone && self.partners[1][a] == Partner::Alone {
                self.join(b, a, Partner::Similar);
            }
        }
    }
}

fn candidates([before, after]: [&[Statement]; 2], alone: &[Vec<usize>; 2]) -> Vec<(usize, usize)> {
    if alone[0].len().saturating_mul(alone[1].len()) <= MOST_PAIRS_SCORED {
        return alone[0].iter().flat_map(|b| alone[1].iter().map(move |a| (*b, *a))).collect();
    }
    fn values(statement: &Statement) -> impl Iterator<Item = &Text> {
        statement.sid.iter().chain(statement.clauses.iter().flat_map(|clause| &clause.set))
    }
    let mut holders: FxHashMap<&Text, Vec<usize>> = FxHashMap::default();
    alone[0].iter().for_each(|b| values(&before[*b]).for_each(|value| holders.entry(value).or_default().push(*b)));
    let mut pairs = Vec::new();
    for &a in &alone[1] {
        let sharing = values(&after[a]).filter_map(|value| holders.get(value)).filter(|holders| holders.len() <= RARE);
        let mut sharing: Vec<usize> = sharing.flatten().copied().take(MOST_CANDIDATES).collect();
        sharing.sort_unstable();
        sharing.dedup();
        pairs.extend(sharing.into_iter().map(|b| (b, a)));
    }
    pairs
}

/// Whether two clauses speak of the same element or condition key.
pub fn same_subject(a: &Clause, b: &Clause) -> bool {
    match (&a.target, &b.target) {
        (Target::Condition(a), Target::Condition(b)) => a.key == b.key,
        (a, b) => a == b,
    }
}

/// Roughly out of 100; 0 for statements that must not pair.
fn score(before: &Statement, after: &Statement) -> usize {
    /// Enough conditions to tell statements apart.
    const MOST_CLAUSES: usize = 32;
    let (mut earned, mut possible, mut shares_hidden) = (0, 0, false);
    for (own, other) in [(before, after), (after, before)] {
        for clause in own.clauses.iter().take(MOST_CLAUSES) {
            let twin = other.clauses.iter().take(MOST_CLAUSES).find(|twin| same_subject(clause, twin));
            let weight = match clause.target {
                Target::Members(_) | Target::Tests(_) => 0,
                _ if clause.contains("*") => 1,
                Target::Action => 3,
                Target::Principal | Target::Resource => 2,
                Target::Condition(_) => 1,
            };
            shares_hidden |= weight == 0 && twin.is_some();
            possible += weight;
            earned += weight * twin.map_or(0, |twin| overlap(clause, twin));
        }
    }
    let content = earned.checked_div(possible).unwrap_or(0);
    let shares_sid = before.sid == after.sid && before.sid.as_ref().is_some_and(|sid| !sid.is_empty());
    let flips =
        matches!((&before.effect, &after.effect), (Effect::Allow, Effect::Deny) | (Effect::Deny, Effect::Allow));
    let one_is_inert = (before.standing == Standing::Inert) != (after.standing == Standing::Inert);
    if one_is_inert || before.is_unseen() != after.is_unseen() || (flips && content < 100 && !shares_hidden) {
        return 0;
    }
    // A plan pairs by position, which counts only when nothing visible says otherwise.
    let score = if shares_hidden { content.max(LEAST_SCORE) + 1 } else { content };
    score + if shares_sid && score > 0 { 25 } else { 0 }
}

/// Of 100: the share of values in common, or for short lists with none, a little for values that look alike.
fn overlap(a: &Clause, b: &Clause) -> usize {
    let (short, long) = if a.set.len() <= b.set.len() { (a, b) } else { (b, a) };
    let shared = short.set.len() - short.set.without(&long.set).count();
    match (&a.set[..], &b.set[..]) {
        ([], []) => 100,
        ([a], [b]) if shared == 0 => crate::text_diff::likeness(a, b).saturating_sub(40),
        // Halfway between the share of the shorter list and of the longer, so that a list that grew a lot still pairs.
        _ => (50 * shared).checked_div(short.set.len()).unwrap_or(0) + 50 * shared / long.set.len(),
    }
}
