//! What two statements both surely match, told from their text alone.

use policy_diff_core::{Applicability, Clause, Effect, Entry, Statement, Target};
use policy_diff_source::Guard;
use policy_diff_source::sorting::sort_by_cached_key;

use crate::twins::{same_clause, same_statement};

const LISTS: [Target; 2] = [Target::Action, Target::Resource];

/// A statement that matches only requests that both match. It keeps the Sid and span of `own`.
pub fn overlap(own: &Statement, other: &Statement) -> Option<Statement> {
    if !are_comparable(own, other) {
        return None;
    }
    let guard = Some(guard_of(own).and(&guard_of(other))).filter(|both| !both.is_never())?;
    let stricter = [(own, other), (other, own)].into_iter().find(|(a, b)| has_tests_of(a, b))?.0;
    let mut clauses = Vec::new();
    for target in &LISTS {
        match (own.clause(target), other.clause(target)) {
            (Some(own), Some(other)) => clauses.push(common_list(own, other)?),
            (None, None) => {}
            _ => return None,
        }
    }
    clauses.extend(tests(stricter).cloned());
    // In the author's order, so that it shows no reordering against `own`.
    let place = |clause: &Clause| own.clauses.iter().position(|own| own.target == clause.target).unwrap_or(usize::MAX);
    sort_by_cached_key(&mut clauses, place);
    Some(Statement { clauses, ..own.clone() }.guarded_by(guard))
}

/// Whether `wide` surely does all that `narrow` does.
pub fn covers(wide: &Statement, narrow: &Statement) -> bool {
    let covers_list = |target| match (wide.clause(target), narrow.clause(target)) {
        (Some(wide), Some(narrow)) if wide.negated || narrow.negated => {
            same_clause(wide, narrow) || is_everything(wide)
        }
        (Some(wide), Some(narrow)) => covered(narrow, wide).count() == narrow.entries.len(),
        (wide, narrow) => wide.is_none() && narrow.is_none(),
    };
    same_statement(wide, narrow)
        || (are_comparable(wide, narrow)
            && has_tests_of(narrow, wide)
            && LISTS.iter().all(covers_list)
            && guard_of(narrow).implies(&guard_of(wide)))
}

/// Comparing two statements costs at most about the product of their sizes.
pub fn size(statement: &Statement) -> usize {
    statement.clauses.iter().map(|clause| 1 + clause.entries.len()).sum()
}

/// Whether both have the same known effect and the same principals, and neither has an unknown element.
fn are_comparable(a: &Statement, b: &Statement) -> bool {
    let is_plain =
        |statement: &Statement| statement.applicability == Applicability::Applies && !statement.has_unknown_members();
    let same_callers = match (a.clause(&Target::Principal), b.clause(&Target::Principal)) {
        (Some(a), Some(b)) => same_clause(a, b),
        (a, b) => a.is_none() && b.is_none(),
    };
    a.effect == b.effect && !matches!(a.effect, Effect::Unknown(_)) && same_callers && is_plain(a) && is_plain(b)
}

fn guard_of(statement: &Statement) -> Guard {
    statement.guard().cloned().unwrap_or_default()
}

fn tests(statement: &Statement) -> impl Iterator<Item = &Clause> {
    statement.clauses.iter().filter(|clause| !LISTS.contains(&clause.target) && clause.as_guard().is_none())
}

fn has_tests_of(stricter: &Statement, looser: &Statement) -> bool {
    tests(looser).all(|test| stricter.clauses.iter().any(|other| same_clause(test, other)))
}

fn is_everything(list: &Clause) -> bool {
    !list.negated && list.contains("*")
}

fn common_list(own: &Clause, other: &Clause) -> Option<Clause> {
    match () {
        () if same_clause(own, other) || is_everything(other) => Some(own.clone()),
        () if is_everything(own) => Some(other.clone()),
        () if own.negated || other.negated => None,
        () => {
            let theirs = covered(other, own).filter(|entry| !own.contains(&entry.normal));
            let entries: Vec<_> = covered(own, other).chain(theirs).cloned().collect();
            (!entries.is_empty()).then(|| Clause {
                lists: own.lists,
                span: own.span,
                ..Clause::new(own.target.clone(), false, entries)
            })
        }
    }
}

/// The entries of `list` that `by` also has, or matches with a plain prefix and a star.
fn covered<'a>(list: &'a Clause, by: &Clause) -> impl Iterator<Item = &'a Entry> {
    let prefixes: Vec<_> = by
        .set
        .iter()
        .filter_map(|value| value.strip_suffix('*'))
        .filter(|head| !head.contains(['*', '?', '$']))
        .collect();
    list.entries
        .iter()
        .filter(move |entry| by.contains(&entry.normal) || prefixes.iter().any(|head| entry.normal.starts_with(head)))
}
