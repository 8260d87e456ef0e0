//! What can be asked about a request, of two policies.

use policy_diff_core::Clause;
use policy_diff_report::{Level, Side};
use policy_diff_source::Text;

use crate::direction::Direction;

/// What a statement does to a request that it matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// It allows the request, and names the caller other than through its account.
    AllowsDirectly,
    Allows,
    Denies,
}

/// A set of requests. The search takes a case for each way to choose among its `Any`s, so keep those few.
#[derive(Clone, Debug)]
pub enum Formula<'f> {
    /// The request passes all of these clauses.
    Passes(&'f [Clause]),
    /// This normal value of the clause matches the request, whatever the clause's negation.
    Names(&'f Clause, &'f Text),
    /// The statement at this index of the side matches the request, and rules so.
    Statement(Side, usize, Ruling),
    /// Some statement of the side does.
    Policy(Side, Ruling),
    Not(Box<Formula<'f>>),
    All(Vec<Formula<'f>>),
    Any(Vec<Formula<'f>>),
}

impl Ruling {
    pub const ALL: [Self; 3] = [Self::AllowsDirectly, Self::Allows, Self::Denies];
}

impl std::ops::Not for Formula<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl<'f> Formula<'f> {
    pub fn and(self, other: Self) -> Self {
        let Self::All(mut all) = self else { return Self::All(vec![self, other]) };
        all.push(other);
        Self::All(all)
    }

    pub fn within(self, region: &'f [Clause]) -> Self {
        self.and(Self::Passes(region))
    }

    /// The side gives the request this level, or a higher one.
    pub fn at_least(side: Side, level: Level) -> Self {
        let is_not_denied = !Self::Policy(side, Ruling::Denies);
        match level {
            Level::Deny => Self::All(Vec::new()),
            Level::None => is_not_denied,
            Level::Delegated => Self::Policy(side, Ruling::Allows).and(is_not_denied),
            Level::Allow => Self::Policy(side, Ruling::AllowsDirectly).and(is_not_denied),
        }
    }

    pub fn allowed(side: Side) -> Self {
        Self::at_least(side, Level::Delegated)
    }

    /// The request reaches this level on the direction's high side, and not on the other.
    pub fn crosses(direction: Direction, level: Level) -> Self {
        Self::at_least(direction.high(), level).and(!Self::at_least(direction.high().other(), level))
    }

    /// The direction's high side allows the request, and the other does not.
    pub fn access_moves(direction: Direction) -> Self {
        Self::crosses(direction, Level::Delegated)
    }

    /// The request's level differs, in this direction.
    pub fn moves(direction: Direction) -> Self {
        Self::Any([Level::Delegated, Level::None, Level::Allow].map(|level| Self::crosses(direction, level)).into())
    }

    /// The statement rules so and the other side does not, and no Deny of its own side undoes that.
    pub fn decided_by(side: Side, statement: usize, ruling: Ruling) -> Self {
        let undone = (ruling != Ruling::Denies).then(|| !Self::Policy(side, Ruling::Denies));
        // With room for what the caller adds.
        let mut all = Vec::with_capacity(5);
        all.extend(
            [Self::Statement(side, statement, ruling), !Self::Policy(side.other(), ruling)].into_iter().chain(undone),
        );
        Self::All(all)
    }
}
