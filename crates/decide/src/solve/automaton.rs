//! The complete search for a word: all patterns run as one automaton, built only as far as it is explored.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::budget::StepBudget;
use crate::pattern::{ANY, Pattern, Token};

/// A pattern's index, and how many of its tokens are behind us.
type Position = (u32, u32);

/// Steps charged for each position kept, which also bounds the memory.
const STORAGE_COST: usize = 12;

struct Automaton<'a> {
    /// Each pattern with its group. The excluded ones come last, in no group.
    patterns: Vec<(&'a [Token], Option<usize>)>,
    groups: usize,
}

/// A word that matches some pattern of every group, and none of the excluded.
pub fn find(groups: &[Vec<&Pattern>], excluded: &[&Pattern], budget: &StepBudget) -> Option<String> {
    let grouped = groups
        .iter()
        .enumerate()
        .flat_map(|(group, patterns)| patterns.iter().map(move |pattern| (&pattern.0[..], Some(group))));
    let patterns = grouped.chain(excluded.iter().map(|pattern| (&pattern.0[..], None))).collect();
    let automaton = Automaton { patterns, groups: groups.len() };

    let mut start = Vec::new();
    (0..automaton.patterns.len() as u32).for_each(|pattern| automaton.enter((pattern, 0), &mut start));
    budget.spend(start.len() * STORAGE_COST);
    let start: Rc<[Position]> = start.into();
    let mut queue = BinaryHeap::from([(Reverse(automaton.distance(&start)?), Reverse(0))]);
    let mut seen = FxHashSet::from_iter([start.clone()]);
    // Each state, with the state and character that led to it.
    let mut states = vec![(start, 0, ' ')];
    let mut next = Vec::new();
    while let Some((_, Reverse(index))) = queue.pop() {
        let state = states[index].0.clone();
        if automaton.accepts(&state) {
            let path =
                std::iter::successors(Some(index), |index| Some(states[*index].1)).take_while(|index| *index != 0);
            return Some(path.map(|index| states[index].2).collect::<Vec<_>>().into_iter().rev().collect());
        }
        for c in automaton.alphabet(&state) {
            budget.spend(10 + 3 * state.len()).then_some(())?;
            automaton.step(&state, c, &mut next);
            if let Some(distance) = automaton.distance(&next).filter(|_| !seen.contains(&next[..])) {
                budget.spend(100 + next.len() * STORAGE_COST);
                let reached: Rc<[Position]> = next[..].into();
                seen.insert(reached.clone());
                queue.push((Reverse(distance), Reverse(states.len())));
                states.push((reached, index, c));
            }
        }
    }
    None
}

impl Automaton<'_> {
    fn rest(&self, (pattern, done): Position) -> &[Token] {
        &self.patterns[pattern as usize].0[done as usize..]
    }

    fn group(&self, position: Position) -> Option<usize> {
        self.patterns[position.0 as usize].1
    }

    /// Adds a position and those reached by empty stars. Positions arrive in rising order of their start.
    fn enter(&self, mut position: Position, state: &mut Vec<Position>) {
        loop {
            let token = self.rest(position).first().copied();
            if state.last().is_none_or(|last| *last < position) {
                // A star that takes anything can do whatever an earlier position in its pattern can.
                while token == Some(ANY) && state.last().is_some_and(|last| last.0 == position.0) {
                    state.pop();
                }
                state.push(position);
            }
            if !token.is_some_and(Token::is_star) {
                return;
            }
            position.1 += 1;
        }
    }

    fn step(&self, state: &[Position], c: char, next: &mut Vec<Position>) {
        next.clear();
        for &position in state {
            if let Some(token) = self.rest(position).first().filter(|token| token.takes(Token::Char(c))) {
                self.enter((position.0, position.1 + u32::from(!token.is_star())), next);
            }
        }
    }

    /// The characters that the state tells apart, after one that stands for all the rest.
    fn alphabet(&self, state: &[Position]) -> Vec<char> {
        let mut named = vec![':'];
        for position in state {
            match self.rest(*position).first() {
                Some(Token::Char(c)) => named.push(*c),
                Some(Token::Either(c)) => named.extend([*c, c.to_ascii_uppercase()]),
                _ => {}
            }
        }
        tiny_sort::stable::sort(&mut named);
        named.dedup();
        let mut plain = ('x'..='z').chain('0'..='9').chain('a'..='w').chain(['-', '_']).chain('\u{E0}'..);
        plain.find(|c| named.binary_search(c).is_err()).into_iter().chain(named).collect()
    }

    /// Roughly how many tokens the groups still have to pass. `None` when no word from here will do.
    fn distance(&self, state: &[Position]) -> Option<usize> {
        let (mut total, mut alive, mut current) = (0, 0, (usize::MAX, 0));
        for &position in state {
            let rest = self.rest(position);
            match self.group(position) {
                None if rest == [ANY] => return None,
                None => {}
                Some(group) if group == current.0 => current.1 = current.1.min(rest.len()),
                Some(group) => {
                    (total, alive, current) = (total + current.1, alive + 1, (group, rest.len()));
                }
            }
        }
        (alive == self.groups).then_some(total + current.1)
    }

    fn accepts(&self, state: &[Position]) -> bool {
        let mut ended: Vec<_> = state
            .iter()
            .filter(|position| self.rest(**position).is_empty())
            .map(|position| self.group(*position))
            .collect();
        ended.dedup();
        ended.len() == self.groups && !ended.contains(&None)
    }
}
