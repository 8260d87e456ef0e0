//! Names what makes an edit no change: the statement, and the entry, that already take its requests in.

use policy_diff_core::{Clause, Entry, Statement};
use policy_diff_report::Side;

use crate::comparison::Comparison;
use crate::evaluate::Asked;
use crate::formula::{Formula, Ruling};
use crate::search::{Assignment, Conjunction, holds};
use crate::space::{Space, conjunction};

/// Why some of a statement's requests do not move.
pub struct Cover<'a> {
    /// `None` when it takes several statements.
    pub statement: Option<&'a Statement>,
    /// The cover is a Deny on the statement's own side. Otherwise it does on the other side what the statement does.
    pub cancels: bool,
    /// The statement's entry that takes in the value asked about, if one does so alone.
    pub entry: Option<&'a Entry>,
}

impl<'a> Comparison<'a> {
    /// For a value that decides nothing: what settles its requests. `index` is its statement's.
    pub fn cover(&mut self, side: Side, index: usize, (clause, entry): (&Clause, &Entry)) -> Option<Cover<'a>> {
        let named = conjunction([self.space.names(clause, &entry.normal)])?;
        let (group, goal) = [Ruling::Allows, Ruling::Denies].into_iter().find_map(|ruling| {
            Some((ruling, [&self.space.statements[side][index].group(ruling).first()?.literals[..], &named].concat()))
        })?;
        let Space { search, atoms, statements, settings, .. } = &mut self.space;
        let candidates = [Some((side.other(), group)), (group == Ruling::Allows).then_some((side, Ruling::Denies))];
        let settling = |model: &Assignment| {
            let matches = |rule: &Conjunction| rule.literals.iter().all(|literal| holds(atoms, model, *literal));
            candidates.into_iter().flatten().find_map(|(side, group)| {
                let index = statements[side].iter().position(|rules| rules.group(group).iter().any(matches))?;
                Some((side, index, group))
            })
        };
        let (found_on, found_at, ruling) = search.run(atoms, &goal, &[&settings.impossible], settling).found()??;
        let cancels = found_on == side;
        let requests = Formula::Statement(side, index, group).and(Formula::Names(clause, &entry.normal));
        if !self.rules_out(&requests.and(!Formula::Statement(found_on, found_at, ruling))) {
            return Some(Cover { statement: None, cancels, entry: None });
        }
        let statement = &self.sides[found_on][found_at];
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
        let named = Formula::Names(clause, &entry.normal);
        let (_, typical) = self.candidate(&named).found()?;
        let asked = Asked::new(&typical);
        let wider = twin.entries.iter().find(|other| asked.value_matches(twin, &other.normal))?;
        self.rules_out(&named.and(!Formula::Names(twin, &wider.normal))).then_some(wider)
    }
}
