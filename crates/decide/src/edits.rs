//! Whether one edit to one statement changes any decision.
//!
//! A request that moves is matched by some statement on one side and not by its counterpart on the
//! other, so it fails one of the counterpart's clauses, and through some value that differs. Asking
//! about each such value in turn therefore accounts for every move.

use policy_diff_core::{Clause, Entry, Statement};
use policy_diff_report::Side;

use crate::atoms::Literal;
use crate::comparison::Comparison;
use crate::direction::Direction;
use crate::evaluate::Asked;
use crate::search::{Model, Rule, holds};
use crate::space::{Group, Space, Truth, conjunction};

/// The requests that one statement matches and, optionally, a clause of its counterpart does not.
#[derive(Clone, Copy)]
pub struct Probe {
    side: Side,
    statement: usize,
    outside: Truth,
}

/// Why some of a statement's requests do not move.
pub struct Cover<'a> {
    /// `None` when it takes several statements.
    pub statement: Option<&'a Statement>,
    /// The cover is a Deny on the probe's own side. Otherwise it does on the other side what the probe's statement does.
    pub cancels: bool,
    /// The statement's entry that takes in the value asked about, if one does so alone.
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
        let (own, opposite) = (probe.side, probe.side.other());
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

    fn goal(&mut self, probe: Probe, group: Group, value: Option<(&Clause, &Entry)>) -> Option<Vec<Literal>> {
        let mut goal =
            self.space.statements[probe.side as usize][probe.statement].group(group).first()?.literals.clone();
        let named = value.map(|(clause, entry)| self.space.names(clause, &entry.normal));
        goal.extend(conjunction([probe.outside].into_iter().chain(named))?);
        Some(goal)
    }

    /// For a value that does not matter: what settles its requests.
    pub fn cover(&mut self, side: Side, statement: usize, (clause, entry): (&Clause, &Entry)) -> Option<Cover<'a>> {
        let probe = self.probe(side, statement, None);
        let mut goals = [Group::Allow, Group::Deny].into_iter();
        let (group, goal) = goals.find_map(|group| Some((group, self.goal(probe, group, Some((clause, entry)))?)))?;
        let Space { search, atoms, statements, .. } = &mut self.space;
        let candidates = [Some((side.other(), group)), (group == Group::Allow).then_some((side, Group::Deny))];
        let settling = |model: &Model| {
            let matches = |rule: &Rule| rule.literals.iter().all(|literal| holds(atoms, model, *literal));
            candidates.into_iter().flatten().find_map(|(side, group)| {
                let index =
                    statements[side as usize].iter().position(|rules| rules.group(group).iter().any(matches))?;
                Some((side, index, statements[side as usize][index].group(group)))
            })
        };
        let (found_on, index, rules) = search.run(atoms, &goal, &[], settling).found()??;
        let cancels = found_on == side;
        if !search.run(atoms, &goal, &[rules], |_| ()).is_impossible() {
            return Some(Cover { statement: None, cancels, entry: None });
        }
        let statement = &self.sides[found_on as usize][index];
        let entry = statement.clause(&clause.target).and_then(|twin| self.wider_entry((clause, entry), twin));
        Some(Cover { statement: Some(statement), cancels, entry })
    }

    /// The entry of another clause on the same element that alone takes in all that the value does.
    pub fn wider_entry(&mut self, (clause, entry): (&Clause, &Entry), twin: &'a Clause) -> Option<&'a Entry> {
        if twin.excludes() {
            return None;
        }
        if let Some(same) = twin.entries.iter().find(|other| other.normal == entry.normal) {
            return Some(same);
        }
        let named = self.space.names(clause, &entry.normal);
        let typical = self.space.seek(&conjunction([named])?, &[]).found()?;
        let asked = Asked::new(&typical);
        let wider = twin.entries.iter().find(|other| asked.value_matches(twin, &other.normal))?;
        let beyond = conjunction([named, !self.space.names(twin, &wider.normal)]);
        beyond.is_none_or(|goal| self.space.seek(&goal, &[]).is_impossible()).then_some(wider)
    }
}
