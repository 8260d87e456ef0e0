//! The verdict on two policies: what is known of each direction, with examples.

use policy_diff_report::{Cause, Level, Proof};

use crate::answer::Answer;
use crate::comparison::{Comparison, Witness};
use crate::direction::{Direction, PerDirection};
use crate::formula::{Counted, Formula};

#[derive(Clone, Debug)]
pub struct Conclusion {
    pub proofs: PerDirection<Proof>,
    /// One for each kind of move that can happen: access gained or lost, `deny` against `none`, `delegated` against `allow`.
    pub examples: Vec<Witness>,
    /// Why a direction is only possible.
    pub cause: Option<Cause>,
}

/// A lower level and a higher.
type Levels = (Level, Level);

/// Stands for every move in which access is gained or lost.
const ACCESS: Levels = (Level::None, Level::Allow);

impl Conclusion {
    pub fn no_change() -> Self {
        Self { proofs: PerDirection::from_fn(|_| Proof::RuledOut), examples: Vec::new(), cause: None }
    }
}

fn kind(example: &Witness) -> (Direction, Levels) {
    match (example.before.min(example.after), example.before.max(example.after)) {
        (Level::Deny | Level::None, Level::Delegated | Level::Allow) => (example.direction(), ACCESS),
        levels => (example.direction(), levels),
    }
}

impl Comparison<'_> {
    /// Finds a move in each direction. Both are first tried for being impossible, as one that is helps prove the other.
    pub fn conclusion(&mut self) -> Conclusion {
        let (budget, mut is_spent, mut examples) = (self.budget().clone(), false, Vec::new());
        let mut candidates = PerDirection::from_fn(|direction| {
            let share = if direction == Direction::More { budget.left() / 3 * 2 } else { budget.left() };
            budget.capped(share, || {
                let answer = self.candidate(&self.counted.moves(direction));
                is_spent |= matches!(answer, Answer::Undecided) && budget.is_spent();
                answer
            })
        });
        self.ruled_out = PerDirection::from_fn(|direction| candidates[direction].is_impossible());
        let proofs = PerDirection::from_fn(|direction| {
            match self
                .prove(&self.counted.moves(direction), std::mem::replace(&mut candidates[direction], Answer::Undecided))
            {
                Answer::Impossible => Proof::RuledOut,
                Answer::Undecided => Proof::Possible,
                Answer::Found(witness) => {
                    examples.extend(witness.is_exact.then_some(witness));
                    Proof::Proven
                }
            }
        });
        let cause =
            proofs.contains(&Proof::Possible).then(|| if is_spent { Cause::StepBudget } else { self.chief_cause() });
        for direction in Direction::BOTH.into_iter().filter(|direction| proofs[*direction] == Proof::Proven) {
            self.add_other_kinds(direction, &mut examples);
        }
        tiny_sort::stable::sort_by_key(&mut examples, |example| (example.direction(), kind(example).1 != ACCESS));
        Conclusion { proofs, examples, cause }
    }

    /// The one that a person can do most about.
    fn chief_cause(&self) -> Cause {
        use Cause::*;
        let ranked = [AfterApply, Sensitive, MissingDocument, UniqueId, HiddenByPlan, Unreadable, Reference];
        ranked.into_iter().find(|cause| self.causes.contains(cause)).unwrap_or(Undecided)
    }

    fn add_other_kinds(&mut self, direction: Direction, examples: &mut Vec<Witness>) {
        let (high, budget) = (direction.high(), self.budget().clone());
        // Each other kind needs a Deny that is lifted, or an Allow that only delegates. Most policies have neither.
        let has_others = !self.space.rules[high.other()].deny.is_empty() || self.space.has_strengths;
        if !has_others || self.counted == Counted::Access {
            return;
        }
        let lifted = || Formula::crosses(direction, Level::None);
        let wanted = [
            (ACCESS, lifted().and(Formula::allowed(high))),
            ((Level::Deny, Level::None), lifted().and(!Formula::allowed(high))),
            (
                (Level::Delegated, Level::Allow),
                Formula::crosses(direction, Level::Allow).and(Formula::allowed(high.other())),
            ),
        ];
        for (levels, formula) in wanted {
            if !examples.iter().any(|example| kind(example) == (direction, levels)) {
                let answer = budget.capped(budget.left() / 4, || self.find(&formula));
                examples.extend(answer.found().filter(|witness| witness.is_exact));
            }
        }
    }
}
