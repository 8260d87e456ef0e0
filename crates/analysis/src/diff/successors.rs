//! Statements that move no request themselves, and are half of a change all the same: the narrower grant that is left
//! of a removed one, or the one that a new wider grant swallows.

use policy_diff_core::{Clause, Statement, Target};

use super::judged::Origin;
use crate::explain::may_overlap;

/// Past this many comparisons of two actions, a statement is shown unasked.
const MOST_COMPARED: usize = 200_000;

/// The actions that the real changes concern.
pub struct ChangedActions<'a> {
    patterns: Vec<&'a str>,
    compared: usize,
}

impl<'a> ChangedActions<'a> {
    pub fn of(origins: &[Origin<'a>]) -> Self {
        let (mut patterns, mut latest) = (Vec::new(), None);
        for Origin { statement, value, .. } in origins {
            match value {
                Some((clause, entry)) if is_action_list(clause) => patterns.push(&*entry.normal),
                _ if latest.is_some_and(|latest| std::ptr::eq(latest, *statement)) => {}
                _ => {
                    patterns.extend(actions(statement));
                    latest = Some(*statement);
                }
            }
        }
        Self { patterns, compared: 0 }
    }

    pub fn overlap(&mut self, actions: &[&str]) -> bool {
        self.compared += actions.len() * self.patterns.len();
        self.compared > MOST_COMPARED
            || actions.iter().any(|action| self.patterns.iter().any(|pattern| may_overlap(action, pattern)))
    }
}

pub fn is_action_list(clause: &Clause) -> bool {
    clause.target == Target::Action && !clause.negated
}

pub fn actions(statement: &Statement) -> Vec<&str> {
    let list = statement.clauses.iter().find(|clause| is_action_list(clause));
    list.map_or(vec!["*"], |list| list.set.iter().map(|action| &**action).collect())
}
