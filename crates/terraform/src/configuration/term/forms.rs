//! Unknown terms that are known but for a guard: choices, and collections whose entries may be missing.

use std::rc::Rc;

use policy_diff_source::{Guard, Guarded, Node, Origin, Shape, Span, Unknown};

use super::{HclTerm, TermContent};
use crate::configuration::types::{TermType, unify};

#[derive(Clone)]
pub enum Form {
    Choice(Rc<Branches>),
    Entries(Rc<[PossibleEntry]>),
    /// All that is known of this number or collection is that it is zero, or empty, unless the guard holds.
    Filled(Guard),
}

pub struct Branches {
    pub guard: Guard,
    pub yes: HclTerm,
    pub no: HclTerm,
    leaves: usize,
}

#[derive(Clone)]
pub struct PossibleEntry {
    pub guard: Guard,
    /// `None` in a list, where the entry's index is not known.
    pub key: Option<HclTerm>,
    pub value: HclTerm,
    /// The value is an unknown collection, and stands for its own entries.
    pub is_spliced: bool,
}

impl HclTerm {
    pub fn choice(guard: &Guard, yes: Self, no: Self, span: Span) -> Self {
        if let Some((holds, fails)) = yes.as_boolean().zip(no.as_boolean()) {
            return Self::boolean(&guard.and(&holds).or(&fails.and_not(guard)), span);
        }
        match Guard::always().settles(guard) {
            Some(false) => no,
            None if !yes.is_identical(&no) => Self::of_branches(guard, yes, no, span),
            _ => yes,
        }
    }

    pub fn boolean(guard: &Guard, span: Span) -> Self {
        match Guard::always().settles(guard) {
            Some(truth) => Self::bool(truth, span),
            None => Self::of_branches(guard, Self::bool(true, span), Self::bool(false, span), span),
        }
    }

    /// What a look-up gives for a key that its table lacks.
    pub fn failure(span: Span) -> Self {
        Self::unknown(Unknown::failure(), TermType::Any, span)
    }

    pub fn is_failure(&self) -> bool {
        self.as_unknown().is_some_and(|unknown| *unknown.identity.origin() == Origin::Failure)
    }

    fn of_branches(guard: &Guard, yes: Self, no: Self, span: Span) -> Self {
        let of_type = match (yes.of_type(), no.of_type()) {
            (TermType::Any, of) | (of, TermType::Any) => of.resolved(),
            (one, other) => unify(&[&one, &other]).unwrap_or(TermType::Unknown),
        };
        let is_scalar = |term: &Self| term.is_failure() || (term.of_type().is_primitive() && !term.may_be_null());
        let shape = match [&yes, &no] {
            branches if branches.into_iter().all(is_scalar) => Shape::Scalar,
            branches if branches.iter().any(|branch| branch.of_type().is_sequence()) => Shape::List,
            _ => Shape::Any,
        };
        let outline = Unknown::choice(guard, yes.node(), no.node(), shape);
        let test = Self::unknown(Unknown::guard(guard), TermType::Bool, span);
        let term = Self::derived("?:", &[test, yes.clone(), no.clone()], of_type, span);
        let branches = Branches { guard: guard.clone(), leaves: yes.leaves().saturating_add(no.leaves()), yes, no };
        term.shaped(shape).labelled(outline.label()).outlined(outline.at(span)).formed(Form::Choice(branches.into()))
    }

    pub fn form(&self) -> Option<&Form> {
        self.as_unknown()?.form.as_ref()
    }

    pub fn branches(&self) -> Option<&Branches> {
        if let Form::Choice(branches) = self.form()? { Some(branches) } else { None }
    }

    /// How many values the term may have.
    pub fn leaves(&self) -> usize {
        self.branches().map_or(1, |branches| branches.leaves)
    }

    /// One branch of a choice. A branch of a sensitive choice is sensitive too.
    pub fn branch(&self, holds: bool) -> Self {
        let own = self.branches().map_or(self, |branches| if holds { &branches.yes } else { &branches.no });
        own.clone().sensitive_if(self.is_sensitive)
    }

    /// The term with each outermost choice resolved that the guard settles.
    pub fn under(mut self, guard: &Guard) -> Self {
        while let Some(holds) = self.branches().and_then(|branches| guard.settles(&branches.guard)) {
            self = self.branch(holds);
        }
        self
    }

    /// The values that the term may have under the guard. A choice of more than `most` values is not split.
    pub fn alternatives(&self, guard: &Guard, most: usize) -> Vec<Guarded<Self>> {
        let (mut found, mut waiting, mut fails) = (Vec::new(), vec![(guard.clone(), self.clone())], Guard::never());
        while let Some((guard, term)) = waiting.pop() {
            match term.branches().filter(|branches| branches.leaves <= most) {
                _ if guard.is_never() => {}
                _ if term.is_failure() => fails = fails.or(&guard),
                Some(own) => waiting.extend([
                    (guard.and_not(&own.guard), term.branch(false)),
                    (guard.and(&own.guard), term.branch(true)),
                ]),
                None => found.push((guard, term)),
            }
        }
        fails.share_as_failure(&mut found);
        found
    }

    /// The guard under which the term is true, if it is a Boolean that is known except for a guard.
    fn as_boolean(&self) -> Option<Guard> {
        match (&self.content, self.branches()) {
            (TermContent::Bool(truth), _) => Some(Guard::constant(*truth)),
            (_, Some(own))
                if matches!((&own.yes.content, &own.no.content), (TermContent::Bool(_), TermContent::Bool(_))) =>
            {
                Some(own.guard.clone())
            }
            _ => None,
        }
    }

    pub fn entries(&self) -> Option<&[PossibleEntry]> {
        if let Form::Entries(entries) = self.form()? { Some(entries) } else { None }
    }

    /// The same list, now known to have these entries. A policy reads it as those entries.
    pub fn listing(self, entries: Vec<PossibleEntry>) -> Self {
        let items = |PossibleEntry { guard, value, is_spliced, .. }: &PossibleEntry| {
            let items = if *is_spliced { value.spliced().unwrap_or_default() } else { vec![value.node()] };
            let optional = |item: Node| {
                let span = item.span;
                Unknown::choice(guard, Node::list([item], span), Node::list([], span), Shape::Items).at(span)
            };
            items.into_iter().map(|item| if guard.is_always() { item } else { optional(item) }).collect::<Vec<_>>()
        };
        let outline = Node::list(entries.iter().flat_map(items), self.span);
        self.outlined(outline).formed(Form::Entries(entries.into()))
    }
}
