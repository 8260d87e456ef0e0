//! Finds values for one field of a request that satisfy all the literals on it.

mod automaton;
mod caller;
mod filler;
mod member;
mod variables;
mod word;

use member::{Constraint, Wish};
pub use variables::solve_together;

use crate::answer::Answer;
use crate::atoms::{Atoms, Binding, Bindings, Count, Literal};
use crate::fields::{FIRST_KEY, FieldId};
use crate::sets::FieldValue;

/// A field, and the literals that must hold on it.
#[derive(Clone, Copy)]
pub struct FieldProblem<'a> {
    pub atoms: &'a Atoms,
    pub field: FieldId,
    pub literals: &'a [Literal],
    /// The service of the request's action, to make a resource look right.
    pub service: &'a str,
}

impl FieldProblem<'_> {
    /// The field's values; none for an absent key. If the field has a binding, they agree with it.
    pub fn solve(&self, bindings: Bindings) -> Answer<Vec<FieldValue>> {
        self.atoms.budget.spend(60 + 4 * self.literals.len());
        let binding = bindings(self.field);
        let exactly = match &binding {
            None | Some(Binding::Absent) if self.allows_absence() => return Answer::Found(Vec::new()),
            Some(Binding::Absent) => return Answer::Impossible,
            Some(Binding::Shape(shape)) if !shape.has_symbol() => Some(shape.head()),
            _ => None,
        };
        let wish = exactly.as_deref().map_or(Wish::Anything, Wish::Exactly);
        let single = self
            .member(&self.constraints(|_, _| true), bindings, wish)
            .map(|member| vec![FieldValue { is_listed: binding == Some(Binding::Several), ..member }]);
        let must_be_alone = |literal: &Literal| literal.holds && self.atoms.atoms[literal.atom].count != Count::Some;
        let is_one_value =
            matches!(binding, Some(Binding::Shape(_))) || !self.atoms.symbols.fields[self.field].is_multi;
        if is_one_value || self.literals.iter().any(must_be_alone) {
            return single;
        }
        single.or_else(|| self.several(bindings))
    }

    /// For a field of several values that meet every literal but `lacking`: one more value that meets it too.
    pub fn one_more(&self, lacking: Literal) -> Option<FieldValue> {
        let atom = self.atoms.atoms[lacking.atom];
        if !lacking.holds || atom.count != Count::Some {
            return None;
        }
        self.atoms.budget.spend(60 + 4 * self.literals.len());
        let mut constraints = self.constraints(|count, holds| count == Count::Some && !holds);
        constraints.push(Constraint { set: &self.atoms.sets[atom.set], inside: !atom.outside });
        self.member(&constraints, &|_| None, Wish::Anything).found()
    }

    fn allows_absence(&self) -> bool {
        let when_absent = |literal: &Literal| self.atoms.atoms[literal.atom].count == Count::NoneOrOnly;
        self.field >= FIRST_KEY && self.literals.iter().all(|literal| literal.holds == when_absent(literal))
    }

    /// What the chosen literals ask of a value that stands alone.
    fn constraints(&self, chosen: impl Fn(Count, bool) -> bool) -> Vec<Constraint<'_>> {
        let constraint = |literal: &Literal| {
            let atom = self.atoms.atoms[literal.atom];
            chosen(atom.count, literal.holds)
                .then(|| Constraint { set: &self.atoms.sets[atom.set], inside: literal.holds != atom.outside })
        };
        self.literals.iter().filter_map(constraint).collect()
    }

    /// Two values or more: one for each test that some value must pass, all within the tests that every value must pass.
    fn several(&self, bindings: Bindings) -> Answer<Vec<FieldValue>> {
        let for_all = self.constraints(|count, holds| count == Count::Some && !holds);
        let mut members: Vec<FieldValue> = Vec::new();
        let mut is_sure = true;
        for wanted in self.constraints(|count, holds| count == Count::Some && holds) {
            if members
                .iter()
                .any(|member| self.atoms.contains(self.field, wanted.set, member, bindings) == wanted.inside)
            {
                continue;
            }
            match self.member(&[&for_all[..], &[wanted]].concat(), bindings, Wish::Anything) {
                Answer::Found(member) => members.push(member),
                Answer::Impossible => return Answer::Impossible,
                Answer::Undecided => is_sure = false,
            }
        }
        while members.len() < 2 {
            let wish = members.first().map_or(Wish::Anything, |first| Wish::Unlike(&first.text));
            match (self.member(&for_all, bindings, wish), members.first()) {
                (Answer::Found(member), _) => members.push(member),
                (_, Some(first)) => members.push(first.clone()),
                (failure, None) => return failure.map(|member| vec![member]),
            }
        }
        if is_sure { Answer::Found(members) } else { Answer::Undecided }
    }
}
