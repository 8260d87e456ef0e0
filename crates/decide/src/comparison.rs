//! Two policies, and the questions that can be asked about the difference between them.

use std::borrow::Cow;

use policy_diff_core::{Clause, Entry, Statement, Target};
use policy_diff_report::{Cause, Level, Proof, Request, Side};
use policy_diff_source::Unknown;
use rustc_hash::FxHashSet;

use crate::Answer;
use crate::budget::Budget;
use crate::direction::{Direction, PerDirection};
use crate::evaluate::decide;
use crate::moves::{EVERY_RISE, Rise};
use crate::reading::{Bound, bounded};
use crate::space::{Group, Space, conjunction};

/// A request that the two sides decide differently, as the plain evaluator confirms.
/// Its texts may hold symbols, which a `Legend` spells for a person.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub before: Level,
    pub after: Level,
    pub request: Request,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub proofs: PerDirection<Proof>,
    /// One for each kind of move that can happen: access gained or lost, `deny` against `none`, `delegated` against `allow`.
    pub examples: Vec<Move>,
    /// Why a direction is only possible.
    pub cause: Option<Cause>,
}

/// The two sides with nothing unknown left, read so that a move in one direction is certain.
struct Witnesses<'a> {
    sides: [Cow<'a, [Statement]>; 2],
    /// The opposite bounds. Where both give one level, it is exact.
    opposite: Option<[Vec<Statement>; 2]>,
    /// `None` when the comparison's own space serves.
    space: Option<Space>,
}

pub struct Comparison<'a> {
    pub(crate) sides: [&'a [Statement]; 2],
    account: Option<&'a str>,
    budget: Budget,
    /// Leaves all that is unknown free, so what is impossible here is impossible.
    pub(crate) space: Space,
    doubts: Vec<Cause>,
    /// By direction.
    witnesses: [Option<Witnesses<'a>>; 2],
    /// By direction, once [`Comparison::outcome`] has run.
    pub(crate) ruled_out: [bool; 2],
}

impl Outcome {
    pub fn no_change() -> Self {
        Self { proofs: PerDirection::from_fn(|_| Proof::RuledOut), examples: Vec::new(), cause: None }
    }
}

impl Move {
    pub fn direction(&self) -> Direction {
        if self.after > self.before { Direction::More } else { Direction::Less }
    }

    /// The lower level and the higher, with `deny` and `none` as one where access is gained or lost.
    fn kind(&self) -> (Direction, Level, Level) {
        match (self.before.min(self.after), self.before.max(self.after)) {
            (Level::Deny | Level::None, Level::Delegated | Level::Allow) => {
                (self.direction(), Level::None, Level::Allow)
            }
            (low, high) => (self.direction(), low, high),
        }
    }
}

impl<'a> Comparison<'a> {
    /// `account` is the resource's own, if known. Principals must have been through `resolve_principals`.
    pub fn new(before: &'a [Statement], after: &'a [Statement], account: Option<&'a str>, budget: Budget) -> Self {
        let mut doubts: Vec<Cause> = before.iter().chain(after).flat_map(Statement::unknown_causes).collect();
        doubts.sort_unstable();
        doubts.dedup();
        let space = Space::new([before, after], account, !doubts.is_empty(), budget.clone());
        Self { sides: [before, after], account, budget, space, doubts, witnesses: [None, None], ruled_out: [false; 2] }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn outcome(&mut self) -> Outcome {
        let mut spent = false;
        let candidates = Direction::BOTH.map(|direction| {
            let budget = self.budget.clone();
            let share = if direction == Direction::More { budget.left() / 3 * 2 } else { budget.left() };
            budget.capped(share, || {
                let answer = any_rise(&mut self.space, direction);
                spent |= matches!(answer, Answer::Unknown) && budget.is_spent();
                answer
            })
        });
        self.ruled_out = candidates.each_ref().map(Answer::is_impossible);
        let (mut proofs, mut examples) = (PerDirection::from_fn(|_| Proof::RuledOut), Vec::new());
        for (direction, candidate) in
            Direction::BOTH.into_iter().zip(candidates).filter(|(_, answer)| !answer.is_impossible())
        {
            let request =
                if self.doubts.is_empty() { candidate } else { any_rise(self.witness_space(direction), direction) };
            let proof = request.found().and_then(|request| self.replay_bounds(direction, request));
            proofs[direction] = if proof.is_some() { Proof::Proven } else { Proof::Possible };
            examples.extend(proof.and_then(|(found, is_exact)| is_exact.then_some(found)));
        }
        let cause =
            proofs.contains(&Proof::Possible).then(|| if spent { Cause::StepBudget } else { self.chief_doubt() });
        for direction in Direction::BOTH.into_iter().filter(|direction| proofs[*direction] == Proof::Proven) {
            self.add_other_kinds(direction, &mut examples);
        }
        examples.sort_by_key(|found| (found.direction() as usize, found.kind().1 != Level::None));
        Outcome { proofs, examples, cause }
    }

    /// The doubt that a person can do most about.
    fn chief_doubt(&self) -> Cause {
        use Cause::*;
        let ranked = [AfterApply, Sensitive, MissingDocument, UniqueId, HiddenByPlan, Unreadable, Reference];
        ranked.into_iter().find(|cause| self.doubts.contains(cause)).unwrap_or(Undecided)
    }

    fn add_other_kinds(&mut self, direction: Direction, examples: &mut Vec<Move>) {
        let wanted = [
            (Rise::LiftedToAllowed, Level::None, Level::Allow),
            (Rise::LiftedToNone, Level::Deny, Level::None),
            (Rise::DelegatedToAllowed, Level::Delegated, Level::Allow),
        ];
        for (rise, low, high) in wanted {
            if !examples.iter().any(|found| found.kind() == (direction, low, high)) {
                let budget = self.budget.clone();
                let request = budget
                    .capped(budget.left() / 4, || self.witness_space(direction).rise(direction.high(), rise, &[]));
                examples.extend(request.found().and_then(|request| self.replay(direction, request)));
            }
        }
    }

    /// A request that moves this way and matches all of `region`. `None` when none was found.
    pub fn moved_within(&mut self, direction: Direction, region: &[Clause]) -> Option<Move> {
        self.find(direction, region, &EVERY_RISE)
    }

    /// Like [`Comparison::moved_within`], for a request that one side allows and the other does not.
    pub fn access_within(&mut self, direction: Direction, region: &[Clause]) -> Option<Move> {
        self.find(direction, region, &[Rise::Granted, Rise::LiftedToAllowed])
    }

    fn find(&mut self, direction: Direction, region: &[Clause], rises: &[Rise]) -> Option<Move> {
        if self.ruled_out[direction as usize] {
            return None;
        }
        let space = self.witness_space(direction);
        let region = conjunction(region.iter().map(|clause| space.clause(clause)))?;
        let request = rises.iter().find_map(|rise| space.rise(direction.high(), *rise, &region).found())?;
        self.replay_bounds(direction, request).map(|(found, _)| found)
    }

    /// A request that matches all of `region` and that this side surely allows. `None` when none was found.
    pub fn allowed_within(&mut self, side: Side, region: &[Clause]) -> Option<Request> {
        let space = self.witness_space(if side == Side::After { Direction::More } else { Direction::Less });
        let region = conjunction(region.iter().map(|clause| space.clause(clause)))?;
        space.seek_with(&region, &[(side, Group::Deny)], Some(side)).found()
    }

    /// The request's levels on both sides, if they are exact and it moves this way.
    pub fn replay(&mut self, direction: Direction, request: Request) -> Option<Move> {
        self.replay_bounds(direction, request).and_then(|(found, is_exact)| is_exact.then_some(found))
    }

    fn replay_bounds(&mut self, direction: Direction, request: Request) -> Option<(Move, bool)> {
        let (account, clauses) =
            (self.account, self.sides.into_iter().flatten().flat_map(|statement| &statement.clauses));
        // The evaluator counts no steps itself, and most actions cost it one glance.
        let weight = |clause: &Clause| if clause.target == Target::Action { 4 } else { 40 };
        self.budget.spend(clauses.map(|clause| weight(clause) * clause.set.len()).sum());
        let witnesses = self.witnesses(direction);
        let level = |statements: &[Statement]| decide(statements, &request, account).0;
        let levels = witnesses.sides.each_ref().map(|side| level(side));
        let is_exact =
            witnesses.opposite.as_ref().is_none_or(|sides| sides.each_ref().map(|side| level(side)) == levels);
        let found = Move { before: levels[0], after: levels[1], request };
        (found.before != found.after && found.direction() == direction).then_some((found, is_exact))
    }

    fn witness_space(&mut self, direction: Direction) -> &mut Space {
        self.witnesses(direction);
        self.witnesses[direction as usize]
            .as_mut()
            .and_then(|witnesses| witnesses.space.as_mut())
            .unwrap_or(&mut self.space)
    }

    fn witnesses(&mut self, direction: Direction) -> &Witnesses<'a> {
        let Self { sides, account, budget, doubts, ruled_out, .. } = self;
        self.witnesses[direction as usize].get_or_insert_with(|| {
            if doubts.is_empty() {
                return Witnesses { sides: sides.map(Cow::Borrowed), opposite: None, space: None };
            }
            // A reference on one side only may be another name for something on the other. That
            // cannot be so when the change runs one way, since then nothing was replaced.
            let [before, after] = sides.map(unknowns);
            let trust = |unknown: &Unknown| {
                ruled_out[1 - direction as usize] || (before.contains(unknown) && after.contains(unknown))
            };
            let read = |high: Side| {
                Side::BOTH.map(|side| {
                    bounded(sides[side as usize], if side == high { Bound::Least } else { Bound::Most }, &trust)
                })
            };
            let certain = read(direction.high());
            let space = Space::new([&certain[0], &certain[1]], *account, false, budget.clone());
            Witnesses {
                sides: certain.map(Cow::Owned),
                opposite: Some(read(direction.high().other())),
                space: Some(space),
            }
        })
    }
}

fn any_rise(space: &mut Space, direction: Direction) -> Answer<Request> {
    EVERY_RISE
        .into_iter()
        .fold(Answer::Impossible, |answer, rise| answer.or_else(|| space.rise(direction.high(), rise, &[])))
}

fn unknowns(statements: &[Statement]) -> FxHashSet<&Unknown> {
    statements
        .iter()
        .flat_map(|statement| &statement.clauses)
        .flat_map(|clause| &clause.entries)
        .flat_map(Entry::unknowns)
        .collect()
}
