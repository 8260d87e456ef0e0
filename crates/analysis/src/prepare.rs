//! Finds, for each part, the statements that moved to or from the other parts of its identity.

use std::cell::OnceCell;

use policy_diff_core::Statement;
use policy_diff_decide::StepBudget;
use policy_diff_inventory::Secrets;
use policy_diff_source::Text;
use policy_diff_source::sorting::grouped;

use crate::changeset::{Changeset, HeldBy, PairedPart, PartId};
use crate::load::{Borrowed, Loaded, Loader, Moved};
use crate::moves::{self, EditedPart, Loan};
use crate::project::Names;
use crate::sensitive::is_sensitive;

#[derive(Default)]
pub struct Prepared {
    pub borrowed: Borrowed,
    /// It holds a secret, or has borrowed from a part that does.
    pub is_sensitive: bool,
}

/// Parts go by their place in [`Changeset::parts`].
pub struct Preparer<'a> {
    loader: Loader<'a>,
    secrets: &'a Secrets,
    names: &'a Names,
    parts: Vec<(PartId, &'a PairedPart)>,
    /// See [`crate::likeness::copies`]. Empty if none were sought.
    classes: &'a [Option<usize>],
    /// The changed parts that one identity has in one role, where it has several.
    families: Vec<Vec<usize>>,
    /// For a part that only one identity holds, until the moves in its family have been sought.
    family_of: Vec<Option<usize>>,
    /// Kept for the parts that several families need: a shared policy, and the first of some copies.
    kept: Vec<OnceCell<Box<EditedPart>>>,
    found: Vec<Prepared>,
    budget: StepBudget,
}

impl<'a> Preparer<'a> {
    pub fn new(changeset: &'a Changeset, loader: Loader<'a>, names: &'a Names, classes: &'a [Option<usize>]) -> Self {
        let parts: Vec<_> = changeset.parts().map(|(id, _, part)| (id, part)).collect();
        let (families, mut family_of) = (families(changeset), vec![None; parts.len()]);
        for (family, members) in families.iter().enumerate() {
            members.iter().filter(|at| parts[**at].1.is_exclusive()).for_each(|at| family_of[*at] = Some(family));
        }
        let (kept, found) = parts.iter().map(|_| Default::default()).unzip();
        let (secrets, budget) = (&changeset.secrets, StepBudget::new(moves::STEPS));
        Self { loader, secrets, names, parts, classes, families, family_of, kept, found, budget }
    }

    /// The parts of a family come together, so that only one family's statements are in memory at a time.
    pub fn order(&self) -> Vec<usize> {
        let first_of_family = |at: usize| self.family_of[at].map_or(at, |family| self.families[family][0]);
        let families = grouped((0..self.parts.len()).map(|at| (first_of_family(at), at)).collect());
        families.into_iter().flat_map(|(_, members)| members).collect()
    }

    /// Each part may be taken once.
    pub fn take(&mut self, at: usize) -> Prepared {
        if let Some(family) = self.family_of[at] {
            let members = std::mem::take(&mut self.families[family]);
            self.loans(&members).into_iter().for_each(|loan| self.lend(&members, loan));
        }
        let mut prepared = std::mem::take(&mut self.found[at]);
        prepared.is_sensitive |= is_sensitive(self.parts[at].1, self.secrets);
        prepared
    }

    /// A first search lets one copy stand for all. Only if it finds a move are the family's own copies loaded, since a
    /// statement that is lent must say where it is written.
    fn loans(&self, members: &[usize]) -> Vec<Loan> {
        let class = |classes: &[Option<usize>], at: usize| classes.get(at).copied().flatten();
        let search = |classes: &[Option<usize>]| {
            let unkept: Vec<_> = members.iter().map(|_| OnceCell::new()).collect();
            let edited = members.iter().zip(&unkept).map(|(&at, unkept)| {
                let part = self.parts[at].1;
                let kept = class(classes, at).or((!part.is_exclusive()).then_some(at));
                let load = || Box::new(EditedPart::new(self.load(kept.unwrap_or(at)).statements));
                (&**kept.map_or(unkept, |kept| &self.kept[kept]).get_or_init(load), part.is_exclusive())
            });
            moves::loans(&edited.collect::<Vec<_>>(), &self.budget)
        };
        let loans = search(self.classes);
        if loans.is_empty() || members.iter().all(|at| class(self.classes, *at).is_none()) {
            loans
        } else {
            search(&[])
        }
    }

    /// A document outside the grammar has no statement to move.
    fn load(&self, at: usize) -> Loaded {
        self.loader.part(self.parts[at].1, Borrowed::default()).unwrap_or_default()
    }

    fn lend(&mut self, members: &[usize], Loan { part, side, statement, lender, is_whole }: Loan) {
        let ((lender_id, lender), borrower) = (self.parts[members[lender]], members[part]);
        // What a policy only seems to hold accounts for no edit to another.
        if !lender.is_foreseen() {
            let other_part = Text::from(self.names.seen_from(self.parts[borrower].0, lender_id));
            let statement = Statement { document: Some(other_part.clone()), ..statement };
            self.found[borrower].borrowed[side].push((statement, Moved { other_part, is_whole }));
            self.found[borrower].is_sensitive |= is_sensitive(lender, self.secrets);
        }
    }
}

fn families(changeset: &Changeset) -> Vec<Vec<usize>> {
    let mut held = Vec::new();
    for (at, (_, subject, part)) in changeset.parts().enumerate() {
        let identities = match &part.held_by {
            // An identity has one cap of such a role, so nothing pools there.
            _ if part.has_unknown_use || part.role.is_open_when_absent() || part.is_identical() => &[],
            HeldBy::Nobody => &[],
            HeldBy::Only(identity) => std::slice::from_ref(identity),
            HeldBy::AmongOthers(identities) => &identities[..],
        };
        held.extend(identities.iter().map(|identity| ((*identity, part.role as u8, subject.drift), at)));
    }
    grouped(held).into_iter().map(|(_, members)| members).filter(|members| members.len() > 1).collect()
}
