//! One thing for each side of a comparison.

use std::ops::{Index, IndexMut};

use crate::call::Side;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PerSide<T> {
    pub before: T,
    pub after: T,
}

impl<T> PerSide<T> {
    pub fn new(before: T, after: T) -> Self {
        Self { before, after }
    }

    /// Before first.
    pub fn from_fn(mut make: impl FnMut(Side) -> T) -> Self {
        Self { before: make(Side::Before), after: make(Side::After) }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> PerSide<U> {
        PerSide { before: change(self.before), after: change(self.after) }
    }

    pub fn as_ref(&self) -> PerSide<&T> {
        PerSide { before: &self.before, after: &self.after }
    }

    pub fn zip<U>(self, other: PerSide<U>) -> PerSide<(T, U)> {
        PerSide { before: (self.before, other.before), after: (self.after, other.after) }
    }

    pub fn iter(&self) -> std::array::IntoIter<&T, 2> {
        self.as_ref().into_iter()
    }
}

impl<T> PerSide<Option<T>> {
    /// The value on one side, and nothing on the other.
    pub fn only(side: Side, value: T) -> Self {
        let mut sides = Self::new(None, None);
        sides[side] = Some(value);
        sides
    }
}

impl<T> IntoIterator for PerSide<T> {
    type Item = T;
    type IntoIter = std::array::IntoIter<T, 2>;

    fn into_iter(self) -> Self::IntoIter {
        [self.before, self.after].into_iter()
    }
}

impl<T> Index<Side> for PerSide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        if side == Side::Before { &self.before } else { &self.after }
    }
}

impl<T> IndexMut<Side> for PerSide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        if side == Side::Before { &mut self.before } else { &mut self.after }
    }
}
