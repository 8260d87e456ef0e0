//! Functions on numbers.

use std::cmp::Ordering;

use policy_diff_source::Span;

use crate::configuration::number::ExactNumber;
use crate::configuration::term::{HclTerm, SequenceKind};
use crate::configuration::types::{Computed, NoValue, TermType};

pub const NAMES: &str = "abs ceil floor max min range sum";

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;

pub fn call(name: &str, arguments: &[HclTerm], span: Span) -> Computed<HclTerm> {
    let operands = match (name, arguments) {
        ("sum", [list]) => list.items()?,
        _ => arguments,
    };
    let numbers = operands.iter().map(HclTerm::to_number).collect::<Computed<Vec<_>>>()?;
    let (zero, one) = (ExactNumber::whole(0), ExactNumber::whole(1));
    let towards = |start: ExactNumber, end| {
        ExactNumber::whole(if start.compare(end) == Some(Ordering::Greater) { -1 } else { 1 })
    };
    let number = match (name, &numbers[..]) {
        ("abs", &[number]) if number.is_negative() => number.negated(),
        ("abs", &[number]) => Some(number),
        ("ceil", [number]) => Some(number.ceiling()),
        ("floor", [number]) => Some(number.floor()),
        ("max" | "min", [first, rest @ ..]) => rest.iter().try_fold(*first, |best, &next| {
            Some(if next.compare(best)?.is_gt() == (name == "max") { next } else { best })
        }),
        ("sum", [first, rest @ ..]) if arguments.len() == 1 && operands.iter().all(|item| item.as_str().is_none()) => {
            rest.iter().try_fold(*first, |sum, &next| sum.apply("+", next))
        }
        ("range", &[end]) => return range(zero, end, if end.is_negative() { towards(zero, end) } else { one }, span),
        ("range", &[start, end]) => return range(start, end, towards(start, end), span),
        ("range", &[start, end, step]) => return range(start, end, step, span),
        _ => None,
    };
    Ok(HclTerm::number(number.ok_or(NoValue::Unknown)?, span))
}

fn range(start: ExactNumber, end: ExactNumber, step: ExactNumber, span: Span) -> Computed<HclTerm> {
    let before = if step.is_negative() { Ordering::Greater } else { Ordering::Less };
    if step.as_whole() == Some(0) || start.compare(end) == Some(before.reverse()) {
        return Err(NoValue::Unknown);
    }
    let (mut items, mut next) = (Vec::new(), start);
    while next.compare(end).ok_or(NoValue::Unknown)? == before {
        if items.len() == LONGEST_RANGE {
            return Err(NoValue::Invalid);
        }
        items.push(HclTerm::number(next, span));
        next = next.apply("+", step).ok_or(NoValue::Unknown)?;
    }
    Ok(HclTerm::sequence(SequenceKind::List(TermType::Number), items, span))
}
