//! Which predicates a proof may answer as it likes, because a user can.

use policy_diff_core::Statement;
use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Fact, Guard, Predicate, Property, Unknown};

use crate::origins::Origins;
use crate::settings::premises;

/// A predicate, and the sides that ask it.
struct Traced<'a> {
    predicate: &'a Predicate,
    origins: Origins<'a>,
    /// On each side, whether some guard wants it false, and whether some wants it true.
    wanted: PerSide<[bool; 2]>,
}

pub struct Choosable<'a> {
    free: Vec<&'a Predicate>,
    /// Each says that a collection which is not shown is empty. A loop is written for one that is not.
    false_ones: Vec<&'a Predicate>,
}

impl<'a> Choosable<'a> {
    pub fn among(free: Vec<&'a Predicate>) -> Self {
        Self { free, false_ones: Vec::new() }
    }

    /// `is_one_way` says that the opposite direction is ruled out, so that nothing was replaced.
    pub fn of(sides: PerSide<&'a [Statement]>, is_one_way: bool) -> Self {
        let (all, premises) = (all_traced(sides), premises(sides.into_iter().flatten()));
        let mut choosable = Self::among(Vec::new());
        for own in &all {
            let may_restate = |other: &Traced| {
                let replaces = Side::BOTH.into_iter().any(|side| other.is_held(side) && !own.is_held(side));
                // An attachment is judged where only its side has it, so its guard holds the other side's, negated.
                let both_turn = [own, other].iter().all(|each| each.wanted.before != each.wanted.after);
                (replaces || both_turn || own.looks_like(other)) && own.is_entangled_with(other)
            };
            match own.predicate.property() {
                _ if premises.iter().any(|fact| fact.predicate == *own.predicate) => choosable.free.push(own.predicate),
                _ if !is_one_way && all.iter().any(may_restate) => {}
                _ if !own.origins.is_hidden => choosable.free.push(own.predicate),
                Property::Empty => choosable.false_ones.push(own.predicate),
                _ => {}
            }
        }
        choosable
    }

    /// What to take a fact for, in a statement that is to match all that it may or, without `generous`, only what it
    /// must. `None` leaves it to the request.
    pub fn bound(&self, fact: &Fact, generous: bool) -> Option<bool> {
        match &&fact.predicate {
            own if self.free.contains(own) => None,
            own if self.false_ones.contains(own) => (generous || fact.holds).then_some(!fact.holds),
            _ => Some(generous),
        }
    }
}

fn all_traced(sides: PerSide<&[Statement]>) -> Vec<Traced<'_>> {
    let mut all = Vec::<Traced>::new();
    for side in Side::BOTH {
        for fact in sides[side].iter().filter_map(Statement::guard).flat_map(Guard::facts) {
            let known = all.iter().position(|own| *own.predicate == fact.predicate);
            let at = known.unwrap_or(all.len());
            all.extend(known.is_none().then(|| Traced::new(&fact.predicate)));
            all[at].wanted[side][usize::from(fact.holds)] = true;
        }
    }
    all
}

impl<'a> Traced<'a> {
    fn new(predicate: &'a Predicate) -> Self {
        Self { predicate, origins: Origins::of(predicate.subject().unknowns()), wanted: PerSide::default() }
    }

    fn is_held(&self, side: Side) -> bool {
        self.wanted[side].contains(&true)
    }

    /// As a variable does before and after its type is changed.
    fn looks_like(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|each| each.predicate.subject().as_unknown().map(Unknown::label));
        own.is_some() && own == theirs
    }

    fn is_entangled_with(&self, other: &Self) -> bool {
        let are_hidden = self.origins.is_hidden && other.origins.is_hidden;
        !self.predicate.shares_subject(other.predicate)
            && (are_hidden || self.origins.shares_input_with(&other.origins))
    }
}
