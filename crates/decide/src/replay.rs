//! Checks a request against a formula with the plain evaluator.

use std::cell::OnceCell;

use policy_diff_core::Statement;
use policy_diff_report::{Level, PerSide, Side};

use crate::bounds::Bound;
use crate::evaluate::{Asked, count_caps};
use crate::formula::{Formula, Ruling};

/// One side with no unknown left but trusted ones. Statements keep their places.
#[derive(Clone, Copy)]
pub struct Extremes<'a> {
    pub least: &'a [Statement],
    pub most: &'a [Statement],
}

/// The level that a statement gives, and the cap that it is in.
type Outcome = (Level, Option<u8>);

pub struct Replay<'a> {
    asked: Asked<'a>,
    account: Option<&'a str>,
    sides: PerSide<Extremes<'a>>,
    /// What single statements give, each once.
    at_least: PerSide<OnceCell<Vec<Outcome>>>,
    at_most: PerSide<OnceCell<Vec<Outcome>>>,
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
                statement.is_some_and(|statement| is_ruled(self.outcome(statement), ruling)) == holds
            }
            (&Formula::Policy(side, ruling), _) => self.rules(side, bound(ruling), ruling) == holds,
            (&Formula::WithinCaps(side), _) => self.is_within_caps(side, bound(Ruling::Allows)) == holds,
        }
    }

    pub fn level(&self, side: Side, bound: Bound) -> Level {
        match () {
            () if self.rules(side, bound, Ruling::Denies) => Level::Deny,
            () if !self.rules(side, bound, Ruling::Allows) || !self.is_within_caps(side, bound) => Level::None,
            () if self.rules(side, bound, Ruling::AllowsDirectly) => Level::Allow,
            () => Level::Delegated,
        }
    }

    fn rules(&self, side: Side, bound: Bound, ruling: Ruling) -> bool {
        self.outcomes(side, bound).iter().any(|outcome| is_ruled(*outcome, ruling))
    }

    fn is_within_caps(&self, side: Side, bound: Bound) -> bool {
        (0..count_caps(self.statements(side, bound))).all(|cap| self.rules(side, bound, Ruling::LetsThrough(cap)))
    }

    fn outcome(&self, statement: &Statement) -> Outcome {
        (self.asked.level(statement, self.account), statement.cap)
    }

    fn statements(&self, side: Side, bound: Bound) -> &'a [Statement] {
        if bound == Bound::Least { self.sides[side].least } else { self.sides[side].most }
    }

    fn outcomes(&self, side: Side, bound: Bound) -> &[Outcome] {
        let is_least = bound == Bound::Least || std::ptr::eq(self.sides[side].least, self.sides[side].most);
        let known = if is_least { &self.at_least } else { &self.at_most };
        known[side].get_or_init(|| {
            let mut outcomes = Vec::new();
            for outcome in self.statements(side, bound).iter().map(|statement| self.outcome(statement)) {
                if !outcomes.contains(&outcome) {
                    outcomes.push(outcome);
                }
            }
            outcomes
        })
    }
}

fn is_ruled((level, cap): Outcome, ruling: Ruling) -> bool {
    match ruling {
        Ruling::Denies => level == Level::Deny,
        Ruling::Allows => level >= Level::Delegated && cap.is_none(),
        Ruling::AllowsDirectly => level == Level::Allow && cap.is_none(),
        Ruling::LetsThrough(own) => level >= Level::Delegated && cap == Some(own),
    }
}
