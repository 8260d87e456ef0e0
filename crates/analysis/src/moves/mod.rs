//! A move is no change.
//!
//! Say a statement left one part of an identity, and another arrived in a second part. What both surely match holds
//! of the identity on both sides. So it may be added to the after side of the first part, and to the before side of
//! the second, and the identity's access stays what it was on each side. Each part is then judged alone, and shows
//! what is left over. To miss a move is safe: it is shown as a removal and an addition.

mod index;
mod overlap;

use index::{Edit, EditIndex};
use overlap::{covers, overlap, size};
use policy_diff_core::Statement;
use policy_diff_decide::StepBudget;
use policy_diff_report::{PerSide, Side};

use crate::twins::{Twins, same_statement};

/// The budget for comparing statements in one changeset. Once it is spent, only identical statements count as moved.
pub const STEPS: u64 = 50_000_000;
/// How many of a part's statements are checked for already covering one that seems to have moved.
const MOST_CHECKED_FOR_COVER: usize = 128;

/// A part that statements may move into or out of.
pub struct EditedPart {
    statements: PerSide<Vec<Statement>>,
    /// The indices of the statements with no twin on the other side.
    edits: PerSide<Vec<usize>>,
}

impl EditedPart {
    pub fn new(statements: PerSide<Vec<Statement>>) -> Self {
        let edits = PerSide::from_fn(|side| {
            let others = Twins::among(&statements[side.other()]);
            (0..statements[side].len()).filter(|at| !others.has(&statements[side][*at])).collect()
        });
        Self { statements, edits }
    }

    fn edits(&self, side: Side) -> impl Iterator<Item = &Statement> {
        self.edits[side].iter().map(move |at| &self.statements[side][*at])
    }
}

/// A statement added to one side of a part, because another part of the identity holds it on that side.
pub struct Loan {
    pub part: usize,
    pub side: Side,
    pub statement: Statement,
    pub lender: usize,
    /// The loan covers a whole statement of the part's other side.
    pub is_whole: bool,
}

struct Finder<'a> {
    parts: &'a [(&'a EditedPart, bool)],
    budget: &'a StepBudget,
}

/// The loans among the parts of one identity, which a loan names by their index. Each part comes with whether no other
/// identity holds it, since only such a part may borrow.
pub fn loans(parts: &[(&EditedPart, bool)], budget: &StepBudget) -> Vec<Loan> {
    let finder = Finder { parts, budget };
    Side::BOTH.into_iter().flat_map(|side| finder.loans(side)).collect()
}

impl<'a> Finder<'a> {
    fn edits_of(&self, part: usize, side: Side) -> impl Iterator<Item = Edit<'a>> {
        self.parts[part].0.edits(side).map(move |statement| Edit { part, statement })
    }

    fn loans(&self, side: Side) -> Vec<Loan> {
        let (members, is_exclusive) = (0..self.parts.len(), |part: &usize| self.parts[*part].1);
        let borrowers = members.clone().filter(is_exclusive);
        let lacking: Vec<_> = borrowers.flat_map(|part| self.edits_of(part, side.other())).collect();
        if lacking.is_empty() {
            return Vec::new();
        }
        // A shared part is indexed again for each holder, so that is charged to the budget.
        let is_affordable = |edit: &Edit| is_exclusive(&edit.part) || self.budget.spend(100 + size(edit.statement));
        let offered =
            EditIndex::new(members.flat_map(|part| self.edits_of(part, side).take_while(is_affordable)).collect());
        lacking.into_iter().flat_map(|own| self.loans_for(own, side, &offered)).collect()
    }

    fn loans_for(&self, own: Edit, side: Side, offered: &EditIndex) -> Vec<Loan> {
        let lend = |statement: Statement, lender: usize| {
            let is_whole = same_statement(&statement, own.statement) || self.surely_covers(&statement, own.statement);
            let is_needed = !self.is_in(own.part, side, &statement);
            is_needed.then_some(Loan { part: own.part, side, statement, lender, is_whole })
        };
        // A piece that stays in the lender did not move. A whole statement did, even if another one there covers it.
        let lend_piece = |piece: Statement, lender: usize| {
            lend(piece, lender).filter(|loan| !self.is_in(lender, side.other(), &loan.statement))
        };
        if let Some(whole) = offered.twin(own).and_then(|twin| lend(own.statement.clone(), twin.part)) {
            return vec![whole];
        }
        let mut loans: Vec<Loan> = Vec::new();
        for other in offered.candidates(own).filter(|other| self.can_compare(own.statement, other.statement)) {
            let is_new =
                |common: &Statement| !loans.iter().any(|earlier| self.surely_covers(&earlier.statement, common));
            match overlap(own.statement, other.statement)
                .filter(is_new)
                .and_then(|common| lend_piece(common, other.part))
            {
                Some(whole) if whole.is_whole => return vec![whole],
                partial => loans.extend(partial),
            }
        }
        loans
    }

    fn is_in(&self, part: usize, side: Side, statement: &Statement) -> bool {
        let edited = self.parts[part].0.edits(side).take(MOST_CHECKED_FOR_COVER);
        edited
            .chain(self.parts[part].0.statements[side].iter().take(MOST_CHECKED_FOR_COVER))
            .any(|held| self.surely_covers(held, statement))
    }

    fn surely_covers(&self, wide: &Statement, narrow: &Statement) -> bool {
        self.can_compare(wide, narrow) && covers(wide, narrow)
    }

    /// Charges the budget. One large pair may take at most a quarter of what is left.
    fn can_compare(&self, a: &Statement, b: &Statement) -> bool {
        let cost = size(a).saturating_mul(size(b));
        cost as u64 <= self.budget.left() / 4 && self.budget.spend(cost)
    }
}
