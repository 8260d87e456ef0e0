//! Settings under which a side cannot be deployed, because a look-up finds no key.
//!
//! There, a value may be any of its other alternatives, or none. One fact stands for that and survives negation, so
//! that each statement can later be read in the way that allows least. A new key then never looks like no change.

use super::{Fact, Guard, Property};
use crate::span::Span;
use crate::value::{Guarded, Origin, Unknown};

impl Guard {
    /// Makes each alternative possible under this guard, which is where the look-up fails.
    pub fn share_as_failure<T>(&self, alternatives: &mut [Guarded<T>]) {
        if !self.is_never() {
            let anyhow = self.and(&Self::that(Unknown::failure().at(Span::BUILT_IN), Property::True));
            alternatives.iter_mut().for_each(|(own, _)| *own = own.or(&anyhow));
        }
    }

    /// The guard with its failure fact settled: made to hold wherever it can or, without `holds`, to fail.
    pub fn on_failure(&self, holds: bool) -> Self {
        let is_failure = |fact: &Fact| fact.predicate.subject().is_unknown_by(&Origin::Failure);
        if !self.facts().any(is_failure) {
            return self.clone();
        }
        let [one, other] =
            [true, false].map(|way| self.replacing(&|fact| is_failure(fact).then_some(fact.holds == way)));
        if holds { one.or(&other) } else { one.and(&other) }
    }
}
