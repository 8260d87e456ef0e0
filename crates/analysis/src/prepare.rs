//! Each part's statements as they are judged: its own, and those that moved to or from its identity's other parts.

use policy_diff_core::Statement;
use policy_diff_inventory::Secrets;
use policy_diff_source::{Parsed, Text};
use rustc_hash::FxHashMap;

use crate::changeset::{Changeset, HeldBy, PairedPart, PartId};
use crate::load::{Loaded, Loader, Moved};
use crate::moves::{HeldPart, Loan, loans};
use crate::project::Names;
use crate::sensitive::is_sensitive;

pub struct Prepared {
    pub loaded: Parsed<Loaded>,
    pub is_sensitive: bool,
}

pub struct Preparer<'a> {
    loader: Loader<'a>,
    secrets: &'a Secrets,
    /// The parts that take part in moves, which have to be loaded together. Any other is loaded when it is asked for.
    held: FxHashMap<PartId, Prepared>,
}

impl<'a> Preparer<'a> {
    pub fn new(changeset: &'a Changeset, loader: Loader<'a>, names: &Names) -> Self {
        let mut preparer = Self { loader, secrets: &changeset.secrets, held: FxHashMap::default() };
        let (mut ids, mut held, mut loads, mut sensitive) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut foreseen = Vec::new();
        for (id, part, identities) in with_siblings(changeset) {
            if let Prepared { loaded: Ok(loaded), is_sensitive } = preparer.take(id, part) {
                ids.push(id);
                held.push((identities, matches!(part.held_by, HeldBy::Only(_))));
                foreseen.push(part.is_foreseen());
                loads.push(loaded);
                sensitive.push(is_sensitive);
            }
        }
        let parts = loads.iter().zip(held).map(|(loaded, (identities, is_exclusive))| HeldPart {
            statements: loaded.sides(),
            identities,
            is_exclusive,
        });
        let mut borrows_secret = vec![false; ids.len()];
        for Loan { part, side, statement, lender, is_whole } in loans(&parts.collect::<Vec<_>>()) {
            // What a policy only seems to hold accounts for no edit to another.
            if foreseen[lender] {
                continue;
            }
            let other_part = Text::from(names.seen_from(ids[part], ids[lender]));
            loads[part].statements[side].push(Statement { document: Some(other_part.clone()), ..statement });
            loads[part].moves[side].push(Moved { other_part, is_whole });
            borrows_secret[part] |= sensitive[lender];
        }
        for (at, loaded) in loads.into_iter().enumerate() {
            preparer
                .held
                .insert(ids[at], Prepared { loaded: Ok(loaded), is_sensitive: sensitive[at] || borrows_secret[at] });
        }
        preparer
    }

    /// Each part may be taken once.
    pub fn take(&mut self, id: PartId, part: &PairedPart) -> Prepared {
        self.held.remove(&id).unwrap_or_else(|| Prepared {
            loaded: self.loader.part(part),
            is_sensitive: is_sensitive(part, self.secrets),
        })
    }
}

/// The parts that share an identity and a role with another, each with a number for every such pair.
fn with_siblings(changeset: &Changeset) -> Vec<(PartId, &PairedPart, Vec<usize>)> {
    let (mut numbers, mut sizes, mut parts) = (FxHashMap::default(), Vec::new(), Vec::new());
    // An identity has one cap of such a role, so nothing pools there.
    for (id, subject, part) in
        changeset.parts().filter(|(.., part)| !part.has_unknown_use && !part.role.is_open_when_absent())
    {
        let identities = match &part.held_by {
            HeldBy::Nobody => continue,
            HeldBy::Only(identity) => std::slice::from_ref(identity),
            HeldBy::AmongOthers(identities) => identities,
        };
        let number = |identity: &usize| {
            let number = *numbers.entry((*identity, part.role, subject.drift)).or_insert(sizes.len());
            sizes.resize(sizes.len().max(number + 1), 0);
            sizes[number] += 1;
            number
        };
        parts.push((id, part, identities.iter().map(number).collect::<Vec<_>>()));
    }
    parts.retain(|(.., numbers)| numbers.iter().any(|number| sizes[*number] > 1));
    parts
}
