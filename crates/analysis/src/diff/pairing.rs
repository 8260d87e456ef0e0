//! Pairs statements by content: never by position, nor by `Sid` alone.

use std::collections::VecDeque;

use policy_diff_core::{Applicability, Clause, Effect, Statement, Target};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::Text;
use rustc_hash::FxHashMap;

use crate::load::Loaded;
use crate::text_diff::likeness;
use crate::twins::{fingerprint, same_statement};

/// Up to this many pairs are all scored. Past it, only statements that share a rare value are.
const MOST_PAIRS_SCORED: usize = 2_500;
const RARE: usize = 4;
const MOST_CANDIDATES: usize = 16;
/// Of 100.
const LEAST_SCORE: usize = 30;
/// What is left of a statement is a better partner for it than what moved away, even if it is less alike.
const OWN_BONUS: usize = 30;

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
    /// In the order of the statements.
    pub partners: PerSide<Vec<Partner>>,
}

impl Partner {
    pub fn index(self) -> Option<usize> {
        if let Self::Same(index) | Self::Similar(index) = self { Some(index) } else { None }
    }
}

impl Pairing {
    pub fn new(loaded: &Loaded) -> Self {
        let sides = loaded.sides();
        let mut pairing = Self { partners: sides.map(|side| vec![Partner::Alone; side.len()]) };
        pairing.pair_same(sides);
        pairing.pair_similar(sides, PerSide::from_fn(|side| loaded.own_count(side)));
        pairing
    }

    /// The two sides hold the same statements.
    pub fn is_exact(&self) -> bool {
        self.partners.iter().flatten().all(|partner| matches!(partner, Partner::Same(_) | Partner::Repeat))
    }

    /// Those of a side's statements that have no twin on the other.
    pub fn differing<'a>(&self, side: Side, statements: &'a [Statement]) -> impl Iterator<Item = &'a Statement> {
        let paired = statements.iter().zip(&self.partners[side]);
        paired
            .filter(|(_, partner)| matches!(partner, Partner::Similar(_) | Partner::Alone))
            .map(|(statement, _)| statement)
    }

    fn join(&mut self, before: usize, after: usize, partner: fn(usize) -> Partner) {
        (self.partners.before[before], self.partners.after[after]) = (partner(after), partner(before));
    }

    fn pair_same(&mut self, PerSide { before, after }: PerSide<&[Statement]>) {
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
                Some(None) => self.partners.after[index] = Partner::Repeat,
                None => {}
            }
        }
        for (first, waiting) in groups.into_values() {
            if self.partners.before[first] != Partner::Alone {
                waiting.into_iter().for_each(|index| self.partners.before[index] = Partner::Repeat);
            }
        }
    }

    fn pair_similar(&mut self, sides @ PerSide { before, after }: PerSide<&[Statement]>, own_counts: PerSide<usize>) {
        let alone = self
            .partners
            .as_ref()
            .map(|side| (0..side.len()).filter(|index| side[*index] == Partner::Alone).collect::<Vec<_>>());
        let is_only = |effect: &Effect| {
            let count = |side: Side| alone[side].iter().filter(|at| sides[side][**at].effect == *effect).count();
            count(Side::Before) == 1 && count(Side::After) == 1
        };
        let only_ones: Vec<_> = [Effect::Allow, Effect::Deny].into_iter().filter(is_only).collect();
        // With no rival, the least likeness will do.
        let has_no_rival = |b: usize, a: usize| {
            alone.iter().all(|side| side.len() == 1)
                || (before[b].effect == after[a].effect && only_ones.contains(&after[a].effect))
        };
        let pairs =
            candidates(sides, &alone).into_iter().filter(|(b, a)| *b < own_counts.before || *a < own_counts.after);
        let scored = pairs.map(|(b, a)| (score(&before[b], &after[a]), b, a));
        let mut scored: Vec<_> =
            scored.filter(|(score, b, a)| *score >= if has_no_rival(*b, *a) { 1 } else { LEAST_SCORE }).collect();
        let bonus = |b: usize, a: usize| if b < own_counts.before && a < own_counts.after { OWN_BONUS } else { 0 };
        tiny_sort::stable::sort_by_key(&mut scored, |(score, b, a)| {
            (std::cmp::Reverse(score + bonus(*b, *a)), b.abs_diff(*a), *b, *a)
        });
        for (_, b, a) in scored {
            if self.partners.before[b] == Partner::Alone && self.partners.after[a] == Partner::Alone {
                self.join(b, a, Partner::Similar);
            }
        }
    }
}

fn candidates(PerSide { before, after }: PerSide<&[Statement]>, alone: &PerSide<Vec<usize>>) -> Vec<(usize, usize)> {
    if alone.before.len().saturating_mul(alone.after.len()) <= MOST_PAIRS_SCORED {
        return alone.before.iter().flat_map(|b| alone.after.iter().map(move |a| (*b, *a))).collect();
    }
    fn values(statement: &Statement) -> impl Iterator<Item = &Text> {
        statement.sid.iter().chain(statement.clauses.iter().flat_map(|clause| &clause.set))
    }
    let mut holders: FxHashMap<&Text, Vec<usize>> = FxHashMap::default();
    alone.before.iter().for_each(|b| values(&before[*b]).for_each(|value| holders.entry(value).or_default().push(*b)));
    let mut pairs = Vec::new();
    for &a in &alone.after {
        let sharing = values(&after[a]).filter_map(|value| holders.get(value)).filter(|holders| holders.len() <= RARE);
        let mut sharing: Vec<usize> = sharing.flatten().copied().take(MOST_CANDIDATES).collect();
        tiny_sort::stable::sort(&mut sharing);
        sharing.dedup();
        pairs.extend(sharing.into_iter().map(|b| (b, a)));
    }
    pairs
}

/// Whether two clauses speak of the same element or condition key.
pub fn same_subject(a: &Clause, b: &Clause) -> bool {
    match (&a.target, &b.target) {
        (Target::Condition(a), Target::Condition(b)) => a.key == b.key,
        (Target::When(_), Target::When(_)) => true,
        (a, b) => a == b,
    }
}

/// Roughly out of 100; 0 for statements that must not pair.
fn score(before: &Statement, after: &Statement) -> usize {
    /// Enough conditions to tell statements apart.
    const MOST_CLAUSES: usize = 32;
    let (mut earned, mut possible, mut shares_hidden) = (0, 0, false);
    for (own, other) in [(before, after), (after, before)] {
        for clause in own.clauses.iter().take(MOST_CLAUSES).filter(|clause| clause.as_guard().is_none()) {
            let twin = other.clauses.iter().take(MOST_CLAUSES).find(|twin| same_subject(clause, twin));
            let weight = match clause.target {
                Target::Members(_) | Target::Tests(_) | Target::When(_) => 0,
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
    let one_is_inert = (before.applicability == Applicability::Inert) != (after.applicability == Applicability::Inert);
    if one_is_inert || before.is_unknown() != after.is_unknown() || (flips && content < 100 && !shares_hidden) {
        return 0;
    }
    // A plan pairs by position, which counts only when nothing visible says otherwise.
    let score = if shares_hidden { content.max(LEAST_SCORE) + 1 } else { content };
    let bonus =
        if shares_sid { 25 } else { 0 } + usize::from(before.guard().is_some() && before.guard() == after.guard());
    score + if score > 0 { bonus } else { 0 }
}

/// Of 100: the share of values in common, or for short lists with none, a little for values that look alike.
fn overlap(a: &Clause, b: &Clause) -> usize {
    let (short, long) = if a.set.len() <= b.set.len() { (a, b) } else { (b, a) };
    let shared = short.set.count_shared(&long.set);
    match (&a.set[..], &b.set[..]) {
        ([], []) => 100,
        ([a], [b]) if shared == 0 => likeness(a, b).saturating_sub(40),
        // Halfway between the share of the shorter list and of the longer, so that a list that grew a lot still pairs.
        _ => (50 * shared).checked_div(short.set.len()).unwrap_or(0) + 50 * shared / long.set.len(),
    }
}
