//! Evaluating on both sides of a guard, so that an operation on a choice is the choice of its results.

use policy_diff_source::{Guard, Node, Parsed, Span};

use super::Evaluator;
use crate::configuration::hcl::{Conditional, Expression, Syntax};
use crate::configuration::term::{HclTerm, MOST_LEAVES, SequenceKind, TermContent};
use crate::configuration::types::{Computed, NoValue, TermType, unify};

/// An operation on values that are not choices, unless there were too many branches to split.
type Operation<'o, 'a> = &'o dyn Fn(&mut Evaluator<'a>, &[HclTerm]) -> Parsed<HclTerm>;

impl<'a> Evaluator<'a> {
    /// Evaluates what Terraform evaluates only where the guard holds. Also returns whether it is rejected there.
    pub(super) fn assuming<T>(
        &mut self,
        guard: &Guard,
        work: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(T, bool)> {
        let (inner, errors) = (self.frame.assumed.and(guard), self.frame.errors);
        let (outer, risks) =
            (std::mem::replace(&mut self.frame.assumed, inner), self.frame.risks.as_ref().map(Vec::len));
        let result = work(self)?;
        let is_rejected = std::mem::replace(&mut self.frame.errors, errors) > errors;
        if is_rejected {
            self.fail_where(&Guard::always());
            // A certain failure is not a risk, which is an uncertain one.
            self.frame.risks.iter_mut().zip(risks).for_each(|(own, earlier)| own.truncate(earlier));
        }
        self.frame.assumed = outer;
        Ok((result, is_rejected))
    }

    /// Like [`Self::assuming`], but if the guard is sure to hold, an error stays certain.
    pub(super) fn only_where<T>(&mut self, guard: &Guard, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.frame.assumed.implies(guard) { work(self) } else { self.assuming(guard, work).map(|done| done.0) }
    }

    /// Notes that Terraform rejects what is being evaluated where the guard holds, so that `try` learns of it.
    pub(super) fn fail_where(&mut self, guard: &Guard) {
        if self.frame.risks.is_some() && !guard.is_never() {
            self.frame.failures.push(self.frame.assumed.and(guard));
        }
    }

    /// The guard under which a condition holds.
    pub(super) fn guard_of(&mut self, condition: &HclTerm, span: Span) -> Parsed<Guard> {
        self.expansion.spend(condition.leaves().min(MOST_LEAVES), span)?;
        if !condition.is_known() {
            self.risk(condition)?;
        }
        self.observed(condition.to_bool());
        let guard = condition.truth().used_at(span);
        Ok(self.frame.assumed.settles(&guard).map_or(guard, Guard::constant))
    }

    pub(super) fn distributed(
        &mut self,
        operands: &[HclTerm],
        span: Span,
        operation: Operation<'_, 'a>,
    ) -> Parsed<HclTerm> {
        let leaves = operands.iter().map(HclTerm::leaves).fold(1, usize::saturating_mul);
        let first = operands.iter().enumerate().find_map(|(place, own)| Some((place, own.branches()?.guard.clone())));
        let Some((place, guard)) = first.filter(|_| leaves <= MOST_LEAVES) else {
            return operands.iter().find(|own| own.is_failure()).cloned().map_or_else(|| operation(self, operands), Ok);
        };
        let branch = |this: &mut Self, holds| {
            let mut own = operands.to_vec();
            own[place] = own[place].branch(holds);
            this.nested(span, |this| this.distributed(&own, span, operation))
        };
        if let Some(holds) = self.frame.assumed.settles(&guard) {
            return branch(self, holds);
        }
        // Terraform deploys nothing where it fails, so the result there may be anything.
        match [
            self.assuming(&guard, |this| branch(this, true))?,
            self.assuming(&guard.not(), |this| branch(this, false))?,
        ] {
            [(only, false), (_, true)] | [(_, true), (only, false)] => Ok(only),
            [(yes, is_rejected), (no, _)] => {
                self.frame.errors += usize::from(is_rejected);
                self.either(&guard, yes, no, span)
            }
        }
    }

    pub(super) fn either(&mut self, guard: &Guard, yes: HclTerm, no: HclTerm, span: Span) -> Parsed<HclTerm> {
        self.expansion.spend(yes.size().saturating_add(no.size()), span)?;
        Ok(HclTerm::choice(guard, yes, no, span))
    }

    /// A choice of the table's values, by which key the unknown one is. `None` if the table is too large, or is not a
    /// map.
    pub(super) fn looked_up(
        &mut self,
        table: &HclTerm,
        key: &HclTerm,
        default: Option<&HclTerm>,
        span: Span,
    ) -> Parsed<Option<HclTerm>> {
        let fields = table.fields().unwrap_or_default();
        let is_text = key.as_unknown().is_some() && matches!(key.of_type(), TermType::String | TermType::Unknown);
        if !is_text || table.has_secret_keys() || !(1..MOST_LEAVES).contains(&fields.len()) {
            return Ok(None);
        }
        let guards: Option<Vec<_>> = fields.iter().map(|field| key.is_where(&field.key)).collect();
        let Some(guards) = guards else { return Ok(None) };
        match default {
            Some(_) => self.risk(key)?,
            None => self.fail_where(&Guard::any(&guards).not()),
        }
        let mut found = default.cloned().unwrap_or_else(|| HclTerm::failure(span));
        for (field, guard) in fields.iter().zip(guards).rev() {
            found = self.either(&guard.used_at(field.key.span), field.value.clone(), found, span)?;
        }
        Ok(Some(found.sensitive_if(key.is_sensitive)))
    }

    pub(super) fn conditional(&mut self, choice: &'a Conditional, span: Span) -> Parsed<HclTerm> {
        let condition = self.evaluate(&choice.condition)?;
        let guard = self.guard_of(&condition, self.syntax.span(&choice.condition))?;
        let Some(holds) = Guard::always().settles(&guard) else {
            let (yes, _) = self.assuming(&guard, |this| this.evaluate(&choice.yes))?;
            let (no, _) = self.assuming(&guard.not(), |this| this.evaluate(&choice.no))?;
            let [yes, no] = [(&yes, &no), (&no, &yes)].map(|(own, other)| converted(own, Some(other.of_type()), span));
            return Ok(self.either(&guard, yes, no, span)?.sensitive_if(condition.is_sensitive));
        };
        let [taken, other] = if holds { [&choice.yes, &choice.no] } else { [&choice.no, &choice.yes] };
        let taken = self.evaluate(taken)?;
        let other = self.type_of_branch(other)?;
        self.pay_for(&taken)?;
        Ok(if condition.is_known() { taken_branch(taken, other, span) } else { converted(&taken, other, span) })
    }

    /// The branch that is not taken still decides the type of the result.
    fn type_of_branch(&mut self, branch: &'a Expression) -> Parsed<Option<TermType>> {
        let outer = (self.frame.risks.take(), std::mem::replace(&mut self.frame.is_aside, true));
        let (term, is_rejected) = self.tentatively(|this| this.evaluate(branch))?;
        (self.frame.risks, self.frame.is_aside) = outer;
        self.pay_for(&term)?;
        Ok(match branch.syntax {
            Syntax::Traversal(..) | Syntax::Call(_) if is_rejected => None,
            _ if is_rejected => Some(TermType::Unknown),
            _ => Some(term.of_type()),
        })
    }
}

/// Converts a known branch. An unknown one is left as it is, since a policy reads it alike in any type.
fn converted(own: &HclTerm, other: Option<TermType>, span: Span) -> HclTerm {
    let has_only_text = || !own.node().any(&mut |node| node.as_scalar().is_some() && node.as_str().is_none());
    let as_list = |of: TermType, items: &[HclTerm]| HclTerm::sequence(SequenceKind::List(of), items.to_vec(), own.span);
    match (&other, own.items()) {
        _ if own.as_unknown().is_some() => own.clone(),
        (Some(TermType::Tuple(none)), Ok(items @ [only])) if none.is_empty() && !own.is_set() => {
            as_list(only.of_type(), items)
        }
        (Some(TermType::Unknown), Ok(items)) if has_only_text() && !own.is_set() => as_list(TermType::Unknown, items),
        _ => taken_branch(own.clone(), other, span),
    }
}

fn common_type(one: &TermType, other: &TermType) -> Computed<TermType> {
    match (one, other) {
        (TermType::Any, of) | (of, TermType::Any) => Ok(of.clone()),
        _ => unify(&[one, other]),
    }
}

fn taken_branch(taken: HclTerm, other: Option<TermType>, span: Span) -> HclTerm {
    let Some(other) = other.filter(|other| *other != TermType::Any) else { return taken };
    let common = common_type(&taken.of_type(), &other);
    let is_rejected = common == Err(NoValue::Invalid);
    if taken.is_null() && !is_rejected {
        return HclTerm::new(TermContent::Null(common.unwrap_or(TermType::Unknown)), taken.span);
    }
    if let Ok(converted) = common.and_then(|common| taken.convert(&common)) {
        return converted;
    }
    let other_type = HclTerm::text(&format!("{:x}", Node::text(other.to_string(), span).digest().0), span);
    let keeps_length = matches!(other, TermType::Tuple(_) | TermType::List(_)) && !taken.is_set();
    match (taken.items(), &other) {
        _ if is_rejected => outlined(&taken, &other_type),
        (Ok([]), TermType::Unknown | TermType::Set(_)) => {
            HclTerm::sequence(SequenceKind::List(TermType::Unknown), [], taken.span)
        }
        (Ok(items), _) if keeps_length => {
            let items = items.iter().map(|item| somehow_converted(item, &other_type));
            HclTerm::sequence(SequenceKind::List(TermType::Unknown), items, taken.span)
        }
        (_, TermType::Unknown | TermType::Map(_) | TermType::Object(_)) => somehow_converted(&taken, &other_type),
        _ => outlined(&taken, &other_type),
    }
}

/// No conversion changes text, or the keys of a mapping.
fn somehow_converted(value: &HclTerm, other_type: &HclTerm) -> HclTerm {
    match value.fields() {
        Ok(fields) => {
            let fields = fields.iter().map(|field| field.with(somehow_converted(&field.value, other_type)));
            HclTerm::mapping(Some(TermType::Unknown), fields, value.span)
        }
        _ if value.of_type() == TermType::String => value.clone(),
        _ if value.is_null() => HclTerm::new(TermContent::Null(TermType::Unknown), value.span),
        _ => outlined(value, other_type),
    }
}

fn outlined(value: &HclTerm, other_type: &HclTerm) -> HclTerm {
    if value.referent().is_some() {
        return value.clone();
    }
    let (unknown, outline) = (
        HclTerm::derived("convert", &[value.clone(), other_type.clone()], TermType::Unknown, value.span),
        value.node(),
    );
    let unknown = unknown.labelled(&outline.label()).outlined(outline);
    match value.as_unknown().and_then(|own| own.members.as_ref()) {
        Some(members) => unknown.with_members(members),
        None => unknown,
    }
}
