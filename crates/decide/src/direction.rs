//! The two ways that access can move, and one thing for each.

use std::ops::{Index, IndexMut};

use policy_diff_report::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    More,
    Less,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerDirection<T> {
    pub more: T,
    pub less: T,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::More, Self::Less];

    /// That of a request which stands higher on this side.
    pub fn towards(high: Side) -> Self {
        if high == Side::After { Self::More } else { Self::Less }
    }

    /// The side on which such a request stands higher.
    pub fn high(self) -> Side {
        if self == Self::More { Side::After } else { Side::Before }
    }

    pub fn opposite(self) -> Self {
        Self::towards(self.high().other())
    }
}

impl<T> PerDirection<T> {
    /// More first.
    pub fn from_fn(mut make: impl FnMut(Direction) -> T) -> Self {
        Self { more: make(Direction::More), less: make(Direction::Less) }
    }

    pub fn contains(&self, value: &T) -> bool
    where
        T: PartialEq,
    {
        self.more == *value || self.less == *value
    }
}

impl<T> Index<Direction> for PerDirection<T> {
    type Output = T;

    fn index(&self, direction: Direction) -> &T {
        if direction == Direction::More { &self.more } else { &self.less }
    }
}

impl<T> IndexMut<Direction> for PerDirection<T> {
    fn index_mut(&mut self, direction: Direction) -> &mut T {
        if direction == Direction::More { &mut self.more } else { &mut self.less }
    }
}
