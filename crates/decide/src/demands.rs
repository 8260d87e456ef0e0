//! What one case of a formula asks of the two policies as wholes.

use policy_diff_report::{PerSide, Side};

use crate::direction::Direction;
use crate::formula::Ruling;

/// A set of pairs of a side and a ruling.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rulings(u32);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Demands {
    /// For each, some statement of that side rules so.
    pub required: Rulings,
    /// None does.
    pub opposed: Rulings,
}

impl Rulings {
    fn bit(side: Side, ruling: Ruling) -> u32 {
        let place = match ruling {
            Ruling::AllowsDirectly => 0,
            Ruling::Allows => 1,
            Ruling::Denies => 2,
            Ruling::LetsThrough(cap) => 3 + cap,
        };
        1 << (2 * place + u8::from(side == Side::After))
    }

    pub fn with(self, side: Side, ruling: Ruling) -> Self {
        Self(self.0 | Self::bit(side, ruling))
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn has(self, side: Side, ruling: Ruling) -> bool {
        self.0 & Self::bit(side, ruling) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = (Side, Ruling)> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let bit = (left != 0).then(|| left.trailing_zeros() as u8)?;
            left &= left - 1;
            let ruling =
                Ruling::PLAIN.get(usize::from(bit / 2)).copied().unwrap_or_else(|| Ruling::LetsThrough(bit / 2 - 3));
            Some((Side::BOTH[usize::from(bit % 2)], ruling))
        })
    }
}

impl Demands {
    pub fn is_contradictory(self) -> bool {
        self.required.0 & self.opposed.0 != 0
    }

    pub fn includes(self, other: Self) -> bool {
        other.required.0 & !self.required.0 == 0 && other.opposed.0 & !self.opposed.0 == 0
    }

    /// Towards the side that is asked to allow the most.
    pub fn direction(self) -> Direction {
        let mut favour = PerSide::new(0, 0);
        for (rulings, sign) in [(self.required, 1), (self.opposed, -1)] {
            rulings
                .iter()
                .for_each(|(side, ruling)| favour[side] += if ruling == Ruling::Denies { -sign } else { sign });
        }
        if favour.after >= favour.before { Direction::More } else { Direction::Less }
    }
}
