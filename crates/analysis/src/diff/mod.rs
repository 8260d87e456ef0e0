//! The diff of one part: which edits are real changes, which are noise, and the rows that show them.

mod expressions;
mod guards;
mod hidden;
mod judged;
mod lookalikes;
mod pairing;
mod rows;
mod statement;
mod successors;
mod values;

use std::collections::BTreeSet;

use expressions::opened_expressions;
use hidden::Hidden;
use judged::{Differ, Origin};
pub use pairing::{Pairing, Partner};
use policy_diff_core::{Statement, Test};
use policy_diff_decide::Comparison;
use policy_diff_decide::evaluate::{Asked, decide};
use policy_diff_report::{AccessEffect, Cause, Change, Ignored, Op, PerSide, Reason, Request, Side, StatementView};
use rustc_hash::{FxHashMap, FxHashSet};
pub use statement::lone_view;
use successors::ChangedActions;
pub use successors::is_action_list;
pub use values::{ValueDiffer, by_name};

use crate::load::{Envelope, Loaded};
use crate::locate::Locator;

const VERSION: &str = "Version";

pub struct Diff<'a> {
    pub changes: Vec<Change>,
    /// What each of the first changes was made from.
    origins: Vec<Origin<'a>>,
    pub ignored: Vec<Ignored>,
    pub statements: Vec<StatementView>,
    pub unchanged_statements: usize,
    pub changed_tests: Vec<(&'a Statement, &'a Test)>,
    /// Readings of unclear AWS rules that the differing text touches.
    pub readings: BTreeSet<&'static str>,
    /// Every visible edit could be a statement being moved, split or merged.
    pub only_moves: bool,
}

impl<'a> Diff<'a> {
    /// The change that does most to let a request through: one that names it, in a statement that matches it.
    pub fn cause_of(&self, request: &Request) -> Option<&Change> {
        let asked = Asked::new(request);
        let mut latest: Option<(&Statement, bool)> = None;
        let mut matches = |statement: &'a Statement| match latest {
            Some((known, matches)) if std::ptr::eq(known, statement) => matches,
            _ => latest.insert((statement, decide(std::slice::from_ref(statement), request, None).1.is_some())).1,
        };
        let giving = self.changes.iter().zip(&self.origins).filter(|(change, _)| change.effect == AccessEffect::Gives);
        let best = giving.min_by_key(|(_, Origin { statement, partner, value })| {
            let is_named = value.is_some_and(|(clause, entry)| asked.value_matches(clause, &entry.normal));
            (!(matches(statement) || partner.is_some_and(&mut matches)), !is_named)
        });
        best.map(|(change, _)| change)
    }
}

pub fn op(side: Side) -> Op {
    if side == Side::After { Op::Added } else { Op::Removed }
}

/// `comparison` is `None` for an exact pairing.
pub fn diff<'a>(
    loaded: &'a Loaded,
    pairing: &Pairing,
    comparison: Option<&mut Comparison<'a>>,
    locator: &Locator,
    views: bool,
) -> Diff<'a> {
    let (sides, mut drawn) = (loaded.sides(), Vec::new());
    let mut differ = Differ::new(loaded, pairing, comparison, locator, views);
    let (opened, inner_changes) = opened_expressions(loaded, pairing, locator);
    differ.inner_changes = inner_changes;
    for (side, index) in display_order(pairing) {
        let view = match pairing.partners[side][index] {
            Partner::Same(before) | Partner::Similar(before) => differ.paired(PerSide::new(before, index)),
            // It is on the other side too, within the statement that it was cut from.
            _ if index >= loaded.own_count(side) => continue,
            Partner::Alone if opened[side].binary_search(&index).is_ok() => continue,
            Partner::Alone => differ.alone(side, index),
            Partner::Repeat => {
                differ.hidden.add(Reason::Duplicate, || format!("{} repeats another", sides[side][index].title()));
                continue;
            }
        };
        drawn.push((view, (side, index), std::mem::take(&mut differ.quiet_edits)));
    }
    let (mut statements, mut unchanged_statements) = (Vec::new(), 0);
    let only_moves = differ.only_moves() && differ.inner_changes.is_empty();
    let mut changed_actions = ChangedActions::of(&differ.origins);
    for (mut view, place @ (side, index), mut quiet_edits) in drawn {
        if let Some(view) = view.as_mut().filter(|view| !view.changed && !quiet_edits.is_empty()) {
            let named: Option<Vec<_>> = quiet_edits.iter().map(|edit| edit.action).collect();
            view.changed = changed_actions.overlap(&named.unwrap_or_else(|| successors::actions(&sides[side][index])));
            quiet_edits.retain(|_| !view.changed);
            if view.changed && pairing.partners[side][index] == Partner::Alone {
                differ.record_succession(place);
            }
        }
        quiet_edits.into_iter().for_each(|edit| differ.hidden.add(edit.reason, || edit.detail));
        unchanged_statements += usize::from(!view.as_ref().is_some_and(|view| view.changed));
        statements.extend(view.filter(|view| view.changed || views));
    }
    let may_have_variables = differ.has_changed_variable() || differ.changes.iter().any(is_hidden_text);
    differ.note_readings();
    let Differ { mut changes, inner_changes, origins, mut hidden, changed_tests, .. } = differ;
    changes.extend(inner_changes);
    placement(sides, pairing, loaded, &mut hidden);
    moves(loaded, &mut hidden);

    for pair @ PerSide { before, after } in paired_documents(&loaded.policies) {
        let expansions = before.version.expands().zip(after.version.expands());
        let version_matters = may_have_variables && expansions.is_some_and(|(old, new)| old != new);
        if version_matters {
            changes.extend(
                Side::BOTH.into_iter().zip(pair).filter_map(|(side, policy)| version_change(side, policy, locator)),
            );
        }
        hidden.rewrapped(pair, version_matters, changes.is_empty());
    }
    Diff {
        changes,
        origins,
        ignored: hidden.take(),
        statements,
        unchanged_statements,
        changed_tests,
        readings: hidden.readings,
        only_moves,
    }
}

fn is_hidden_text(change: &Change) -> bool {
    change.unknown_statements == Some(Cause::HiddenByPlan)
}

/// All that differs is what another `Version` makes of the lines that the input leaves out.
pub fn is_only_version(changes: &[Change]) -> bool {
    let is_version = |change: &Change| change.element == VERSION;
    changes.iter().any(is_version) && changes.iter().all(|change| is_version(change) || is_hidden_text(change))
}

fn version_change(side: Side, policy: &Envelope, locator: &Locator) -> Option<Change> {
    let place = "the policy, where it decides whether ${…} is a variable".into();
    Some(Change {
        op: op(side),
        element: VERSION.into(),
        value: policy.version.text()?.into(),
        qualifier: None,
        place,
        effect: AccessEffect::Unknown,
        location: locator.location(locator.word_in(policy.span, policy.version.text()?)),
        unknown_statements: None,
    })
}

/// The statements of the after side in order, each removed one behind its old predecessor.
fn display_order(pairing: &Pairing) -> Vec<(Side, usize)> {
    let mut order: Vec<_> =
        (0..pairing.partners.after.len()).map(|index| ((index + 1, 0), (Side::After, index))).collect();
    let mut behind = 0;
    for (index, partner) in pairing.partners.before.iter().enumerate() {
        match partner.index() {
            Some(after) => behind = after + 1,
            None => order.push(((behind, index + 1), (Side::Before, index))),
        }
    }
    tiny_sort::stable::sort(&mut order);
    order.into_iter().map(|(_, statement)| statement).collect()
}

/// One document on each side pairs whatever its name; several pair by name.
fn paired_documents(PerSide { before, after }: &PerSide<Vec<Envelope>>) -> Vec<PerSide<&Envelope>> {
    if let ([before], [after]) = (&before[..], &after[..]) {
        return vec![PerSide::new(before, after)];
    }
    let by_name: FxHashMap<_, _> = before.iter().map(|policy| (&policy.name, policy)).collect();
    after.iter().filter_map(|policy| Some(PerSide::new(*by_name.get(&policy.name)?, policy))).collect()
}

/// Statements that changed order or document.
fn placement(
    PerSide { before, after }: PerSide<&[Statement]>,
    pairing: &Pairing,
    loaded: &Loaded,
    hidden: &mut Hidden,
) {
    let names = loaded.policies.as_ref().map(|side| side.iter().map(|policy| &policy.name).collect::<FxHashSet<_>>());
    let (mut latest, mut is_reordered, mut renamed) = (FxHashMap::default(), false, FxHashSet::default());
    for (new, partner) in after[..loaded.own_count(Side::After)].iter().zip(&pairing.partners.after) {
        let Some(old) =
            partner.index().filter(|index| *index < loaded.own_count(Side::Before)).map(|index| &before[index])
        else {
            continue;
        };
        is_reordered |=
            latest.insert((&old.document, &new.document), old.number).is_some_and(|latest| latest > old.number);
        let (Some(from), Some(to)) = (&old.document, &new.document) else { continue };
        if names.after.contains(&old.document) || names.before.contains(&new.document) {
            if from != to {
                hidden.add(Reason::MovedBetweenPolicies, || format!("{} moved from {from} to {to}", new.title()));
            }
        } else if renamed.insert((from, to)) {
            hidden.add(Reason::PolicyRenamed, || format!("{from} is now {to}"));
        }
    }
    if is_reordered {
        hidden.add(Reason::StatementOrder, || "The statements are in another order".into());
    }
}

/// What moved to or from another part of the same identity.
fn moves(loaded: &Loaded, hidden: &mut Hidden) {
    for side in Side::BOTH {
        for (statement, moved) in loaded.moved(side) {
            let part = if moved.is_whole { "" } else { "Part of " };
            let title = if statement.is_unknown() { statement.effect.label().into() } else { statement.title() };
            hidden.add(Reason::MovedBetweenPolicies, || format!("{part}{title} {}", moved.note(side)));
        }
    }
}
