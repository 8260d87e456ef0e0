//! Terraform's `moved` blocks, and where they take an address.

use std::borrow::Cow;

use policy_diff_source::Text;
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_FOLLOWED_IN_A_ROW: usize = 64;

/// A resource, or all that is below an address, has a new address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub from: Text,
    pub to: Text,
}

/// The moves that are still to be made, by the address that they move.
#[derive(Default)]
pub struct PendingMoves(FxHashMap<Text, Text>);

impl PendingMoves {
    /// Moves that the before side also lists have already been made.
    pub fn between(before: &[Move], after: &[Move]) -> Self {
        let done: FxHashSet<_> = before.iter().collect();
        let pending = after.iter().filter(|each| !done.contains(each));
        Self(pending.map(|each| (each.from.clone(), each.to.clone())).collect())
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn follow<'t>(&self, address: &'t str) -> Cow<'t, str> {
        let mut address = Cow::Borrowed(address);
        for _ in 0..MOST_FOLLOWED_IN_A_ROW.min(self.0.len()) {
            // A move of one instance says nothing of the others.
            let moved = |end: usize| {
                let (to, rest) = (self.0.get(&address[..end])?, &address[end..]);
                (!(to.ends_with(']') && rest.starts_with('['))).then(|| format!("{to}{rest}"))
            };
            let ends = address.rmatch_indices(['.', '[']).map(|(end, _)| end);
            let Some(next) = [address.len()].into_iter().chain(ends).find_map(moved) else { break };
            address = Cow::Owned(next);
        }
        address
    }
}
