//! Checks a request against a formula with the plain evaluator.

use std::cell::OnceCell;

use policy_diff_core::Statement;
use policy_diff_report::{Level, PerSide, Side};

use crate::bounds::Bound;
use crate::evaluate::Asked;
use crate::formula::{Formula, Ruling};

/// One side with no unknown left but trusted ones. Statements keep their places.
#[derive(Clone, Copy)]
pub struct Extremes<'a> {
    pub least: &'a [Statement],
    pub most: &'a [Statement],
}

pub struct Replay<'a> {
    asked: Asked<'a>,
    account: Option<&'a str>,
    sides: PerSide<Extremes<'a>>,
    /// The levels that single statements give, each once.
    at_least: PerSide<OnceCell<Vec<Level>>>,
    at_most: PerSide<OnceCell<Vec<Level>>>,
}

impl<'a> Replay<'a> {
    pub fn new(asked: Asked<'a>, account: Option<&'a str>, sides: PerSide<Extremes<'a>>) -> Self {
        Self { asked, account, sides, at_least: PerSide::default(), at_most: PerSide::default() }
    }

    /// Whether the formula holds or, without `holds`, fails, whatever the unknowns are.
    pub fn is_sure(&self, formula: &Formula, holds: bool) -> bool {
        // A Deny is sure if the side that allows the most has it, and an Allow if the one that allows the least has.
        let bound = |ruling| if (ruling == Ruling::Denies) == holds { Bound::Most } else { Bound::Least };
        match (formula, holds) {
            (Formula::Not(inner), _) => self.is_sure(inner, !holds),
            (Formula::All(parts), true) | (Formula::Any(parts), false) => {
                parts.iter().all(|part| self.is_sure(part, holds))
            }
            (Formula::All(parts), false) | (Formula::Any(parts), true) => {
                parts.iter().any(|part| self.is_sure(part, holds))
            }
            (Formula::Passes(clauses), _) => {
                let mut truths = clauses.iter().map(|clause| (!clause.is_opaque()).then(|| self.asked.holds(clause)));
                if holds { truths.all(|truth| truth == Some(true)) } else { truths.any(|truth| truth == Some(false)) }
            }
            (Formula::Names(clause, value), _) => {
                !clause.is_opaque() && self.asked.value_matches(clause, value) == holds
            }
            (&Formula::Statement(side, index, ruling), _) => {
                let statement = self.statements(side, bound(ruling)).get(index);
                statement.is_some_and(|statement| is_ruled(self.asked.level(statement, self.account), ruling)) == holds
            }
            (&Formula::Policy(side, ruling), _) => {
                self.levels(side, bound(ruling)).iter().any(|level| is_ruled(*level, ruling)) == holds
            }
        }
    }

    pub fn level(&self, side: Side, bound: Bound) -> Level {
        let levels = self.levels(side, bound);
        if levels.contains(&Level::Deny) { Level::Deny } else { levels.iter().copied().max().unwrap_or(Level::None) }
    }

    fn statements(&self, side: Side, bound: Bound) -> &'a [Statement] {
        if bound == Bound::Least { self.sides[side].least } else { self.sides[side].most }
    }

    fn levels(&self, side: Side, bound: Bound) -> &[Level] {
        let is_least = bound == Bound::Least || std::ptr::eq(self.sides[side].least, self.sides[side].most);
        let levels = if is_least { &self.at_least } else { &self.at_most };
        levels[side].get_or_init(|| {
            let mut levels = Vec::new();
            for level in self.statements(side, bound).iter().map(|statement| self.asked.level(statement, self.account))
            {
                if !levels.contains(&level) {
                    levels.push(level);
                }
            }
            levels
        })
    }
}

/// Whether a statement that gives this level rules so.
fn is_ruled(level: Level, ruling: Ruling) -> bool {
    match ruling {
        Ruling::Denies => level == Level::Deny,
        Ruling::Allows => level >= Level::Delegated,
        Ruling::AllowsDirectly => level == Level::Allow,
    }
}
