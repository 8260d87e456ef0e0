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
    /// It is an Allow of this cap.
    LetsThrough(u8),
}

/// Which moves of a request make a verdict.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Counted {
    /// For one policy among others, where a Deny is more than no Allow.
    EveryLevel,
    /// For all the policies that decide: allowed against not allowed.
    Access,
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
    /// Each cap of the side lets the request through.
    WithinCaps(Side),
    Not(Box<Formula<'f>>),
    All(Vec<Formula<'f>>),
    Any(Vec<Formula<'f>>),
}

impl Ruling {
    /// Those of a policy that is under no cap.
    pub const PLAIN: [Self; 3] = [Self::AllowsDirectly, Self::Allows, Self::Denies];
}

impl Counted {
    /// Those that a request moves by crossing.
    pub(crate) fn levels(self) -> &'static [Level] {
        if self == Self::Access { &[Level::Delegated] } else { &[Level::Delegated, Level::None, Level::Allow] }
    }

    pub(crate) fn moves<'f>(self, direction: Direction) -> Formula<'f> {
        Formula::Any(self.levels().iter().map(|level| Formula::crosses(direction, *level)).collect())
    }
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
        let ruling = match level {
            Level::Deny => return Self::All(Vec::new()),
            Level::None => return is_not_denied,
            Level::Delegated => Ruling::Allows,
            Level::Allow => Ruling::AllowsDirectly,
        };
        Self::All(vec![Self::Policy(side, ruling), is_not_denied, Self::WithinCaps(side)])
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
        Counted::EveryLevel.moves(direction)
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
