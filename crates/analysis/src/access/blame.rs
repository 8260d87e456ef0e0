//! Finds the part and the change behind something that an identity gains or loses.

use policy_diff_core::{Effect, Statement, Target};
use policy_diff_decide::Direction;
use policy_diff_report::{AccessEffect, Change, Location, Proof, Side};
use policy_diff_source::{Span, Text};
use rustc_hash::FxHashMap;

use super::shelf::Shelf;
use crate::changeset::Changeset;
use crate::directory::{Held, HeldAs, PairedIdentity};
use crate::explain::action_matches;
use crate::project::JudgedPart;
use crate::twins::Twins;

/// Refers to parts by their index in [`Changeset::parts`].
pub struct Blame<'a> {
    judged: &'a [JudgedPart],
    /// Changed parts by span and subject, since the instances of one block share their spans. `""` is any subject.
    changed: FxHashMap<(Span, &'a str), usize>,
    first_of_subject: FxHashMap<&'a str, usize>,
}

/// What is gained or lost.
pub struct Gain<'a> {
    pub direction: Direction,
    /// The trust policy is the likely cause, rather than the other policies.
    pub is_trust: bool,
    /// The actions at stake. Any one of them will do.
    pub actions: &'a [&'a str],
    /// In a step, the name of the other identity.
    pub name: &'a str,
}

#[derive(Clone)]
pub struct Culprit {
    pub part: usize,
    pub location: Option<Location>,
    /// How surely the part moves access in the gain's direction.
    pub proof: Proof,
}

impl Culprit {
    pub fn may_move_access(&self) -> bool {
        self.proof > Proof::RuledOut
    }
}

impl<'a> Blame<'a> {
    pub fn new(changeset: &'a Changeset, judged: &'a [JudgedPart]) -> Self {
        let (mut changed, mut first_of_subject) = (FxHashMap::default(), FxHashMap::default());
        for (at, (_, subject, part)) in changeset.parts().enumerate().filter(|(_, (_, subject, _))| !subject.drift) {
            first_of_subject.entry(&*subject.id).or_insert(at);
            for span in part.spans().into_iter().filter(|_| !judged[at].judgement.is_equivalent()) {
                [&*subject.id, ""].into_iter().for_each(|id| _ = changed.entry((span, id)).or_insert(at));
            }
        }
        Self { judged, changed, first_of_subject }
    }

    /// The changed parts that hold the policy or a link to it, links first.
    pub fn parts_of(&self, shelf: &Shelf, identity: &PairedIdentity, held: &Held) -> Vec<usize> {
        let address = identity.latest().map_or("", |own| &own.address);
        let of_source = |(span, declarer): &(Span, Text)| {
            let ids = [declarer, address].map(|id| format!("{}{id}", shelf.directory.prefix));
            ids.iter().map(String::as_str).chain([""]).find_map(|id| self.changed.get(&(*span, id)).copied())
        };
        held.sources.iter().filter_map(of_source).collect()
    }

    pub fn culprit(&self, shelf: &Shelf, identity: &PairedIdentity, gain: &Gain) -> Option<Culprit> {
        let (contents, policies, high) = (identity.contents(), identity.policies(), gain.direction.high());
        let mut suspects = Vec::new();
        for side in [high, high.other()] {
            let others = contents[side.other()].iter().flat_map(|(_, other)| &shelf.get(*other).statements);
            let twins = Twins::among(others);
            let effect = if side == high { Effect::Allow } else { Effect::Deny };
            let is_involved = |own: &Statement| own.effect == effect && gain.concerns(own) && !twins.has(own);
            let is_new = |held: &&Held| contents[side.other()].binary_search(&(held.layer, held.document)).is_err();
            for held in policies[side].iter().filter(is_new) {
                let is_involved = shelf.get(held.document).statements.iter().any(is_involved);
                let rank = ((held.layer == HeldAs::Trust) != gain.is_trust, !is_involved, held.layer == HeldAs::Grant);
                let is_cleared = |part: usize| self.judged[part].judgement.proofs[gain.direction] == Proof::RuledOut;
                suspects.extend(
                    self.parts_of(shelf, identity, held).into_iter().map(|part| ((is_cleared(part), rank), part)),
                );
            }
        }
        let own_subject = || {
            let id = format!("{}{}", shelf.directory.prefix, identity.latest()?.address);
            self.first_of_subject.get(&*id).copied()
        };
        let part = suspects.into_iter().min_by_key(|(rank, _)| *rank).map(|(_, part)| part).or_else(own_subject)?;
        let best = self.judged[part].judgement.changes.iter().min_by_key(|change| gain.rank(change));
        let (location, proof) =
            (best.and_then(|change| change.location.clone()), self.judged[part].judgement.proofs[gain.direction]);
        Some(Culprit { part, location, proof })
    }
}

impl Gain<'_> {
    fn is_matched_by(&self, pattern: &str) -> bool {
        self.actions.iter().any(|action| action_matches(pattern, action))
    }

    fn concerns(&self, statement: &Statement) -> bool {
        let list = statement.clause(&Target::Action);
        list.is_none_or(|list| list.set.iter().any(|pattern| self.is_matched_by(pattern)) != list.negated)
    }

    /// How well the change explains the gain. Lower is better.
    fn rank(&self, change: &Change) -> [bool; 4] {
        let effect = if self.direction == Direction::More { AccessEffect::Gives } else { AccessEffect::Takes };
        let is_named = !self.name.is_empty() && change.element != "Action" && change.value.contains(self.name);
        let is_at_stake = match &*change.element {
            "Action" => !self.is_trust && self.is_matched_by(&change.value.to_ascii_lowercase()),
            element => self.is_trust && element == "Principal",
        };
        let is_old = change.location.as_ref().is_some_and(|place| place.side == Side::Before);
        [change.effect != effect, !is_named, !is_at_stake, is_old]
    }
}
