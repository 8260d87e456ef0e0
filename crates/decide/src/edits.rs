//! Whether one edit to one statement changes any decision.
//!
//! A request that moves is matched by some statement on one side and not by its counterpart on the
//! other, so it fails one of the counterpart's clauses, and through some value that differs. Asking
//! about each such value in turn therefore accounts for every move.

use policy_diff_core::{Clause, Entry};
use policy_diff_report::{Request, Side};

use crate::comparison::{Comparison, Direction};
use crate::evaluate::Asked;
use crate::search::holds;
use crate::space::{Group, Space, Truth, conjunction, other};

/// The requests that one statement matches and, optionally, a clause of its counterpart does not.
#[derive(Clone, Copy)]
pub struct Probe {
    side: Side,
    statement: usize,
    outside: Truth,
}

/// Why some of a statement's requests do not move.
pub struct Cover<'a> {
    pub statement: &'a policy_diff_core::Statement,
    /// That statement is a Deny on the probe's own side. Otherwise it does on the other side what the probe's does.
    pub cancels: bool,
    /// Its entry that takes in the value asked about.
    pub entry: Option<&'a Entry>,
}

impl<'a> Comparison<'a> {
    /// `statement` is an index into that side's statements.
    pub fn probe(&mut self, side: Side, statement: usize, not_matching: Option<&Clause>) -> Probe {
        let outside = not_matching.map_or(Truth::Always(true), |clause| !self.space.clause(clause));
        Probe { side, statement, outside }
    }

    /// False only when it is proved that the statement moves none of the probe's requests that `value` matches.
    pub fn may_matter(&mut self, probe: Probe, value: Option<(&Clause, &Entry)>) -> bool {
        let (own, opposite) = (probe.side, other(probe.side));
        let rises = if own == Side::After { Direction::More } else { Direction::Less } as usize;
        let cases: [(_, _, &[_]); 3] = [
            (Group::Allow, self.ruled_out[rises], &[(opposite, Group::Allow), (own, Group::Deny)]),
            (
                Group::Direct,
                self.ruled_out[rises] || !self.space.has_strengths,
                &[(opposite, Group::Direct), (own, Group::Deny)],
            ),
            (Group::Deny, self.ruled_out[1 - rises], &[(opposite, Group::Deny)]),
        ];
        cases.into_iter().any(|(group, is_ruled_out, opposing)| {
            !is_ruled_out
                && self.goal(probe, group, value).is_some_and(|goal| !self.space.seek(&goal, opposing).is_impossible())
        })
    }

    fn goal(
        &mut self,
        probe: Probe,
        group: Group,
        value: Option<(&Clause, &Entry)>,
    ) -> Option<Vec<crate::atoms::Literal>> {
        let mut goal =
            self.space.statements[probe.side as usize][probe.statement].group(group).first()?.literals.clone();
        let named = value.map(|(clause, entry)| self.space.names(clause, &entry.normal));
        goal.extend(conjunction([probe.outside].into_iter().chain(named))?);
        Some(goal)
    }

    /// For a value that does not matter: a statement that settles a typical request of it.
    pub fn cover(&mut self, side: Side, statement: usize, (clause, entry): (&Clause, &Entry)) -> Option<Cover<'a>> {
        let probe = self.probe(side, statement, None);
        let (group, goal) = [Group::Allow, Group::Deny]
            .into_iter()
            .find_map(|group| Some((group, self.goal(probe, group, Some((clause, entry)))?)))?;
        let Space { search, atoms, statements, .. } = &mut self.space;
        let settling = |model: &_| -> Option<(Side, usize, Request)> {
            let candidates = [Some((other(side), group)), (group == Group::Allow).then_some((side, Group::Deny))];
            candidates.into_iter().flatten().find_map(|(side, group)| {
                let matches =
                    |rule: &crate::search::Rule| rule.literals.iter().all(|literal| holds(atoms, model, *literal));
                let index =
                    statements[side as usize].iter().position(|rules| rules.group(group).iter().any(matches))?;
                Some((side, index, Space::request(atoms, true, model)))
            })
        };
        let (found_on, index, request) = search.run(atoms, &goal, &[], settling).found()??;
        let (statement, asked) = (&self.sides[found_on as usize][index], Asked::new(&request));
        let twin = statement.clause(&clause.target).filter(|twin| !twin.excludes());
        let entry = twin.and_then(|twin| {
            let same = twin.entries.iter().find(|other| other.normal == entry.normal);
            same.or_else(|| twin.entries.iter().find(|other| asked.value_matches(twin, &other.normal)))
        });
        Some(Cover { statement, cancels: found_on == side, entry })
    }
}
