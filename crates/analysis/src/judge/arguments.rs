//! Values that differ, and whose effect on access is not modelled.

use policy_diff_core::unknown::cause_of;
use policy_diff_inventory::Argument;
use policy_diff_report::{AccessEffect, Cause, Change, PerSide, Side};
use policy_diff_source::{Node, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assumption, Judgement, Unsettled};
use crate::changeset::Unjudged;
use crate::diff::op;
use crate::locate::Locator;
use crate::redefined::OldUnknowns;

pub fn judge(arguments: &PerSide<Vec<Argument>>, why: Unjudged, locator: &Locator) -> Judgement {
    let old = OldUnknowns::in_values(arguments.before.iter().map(|argument| &argument.value));
    let mut changes = Vec::new();
    for (path, values) in by_path(arguments) {
        for (side, values) in Side::BOTH.into_iter().zip(differing(values)) {
            changes.extend(values.into_iter().map(|value| Change {
                op: op(side),
                element: path.to_string(),
                value: if side == Side::After { old.mark(value).shown() } else { value.shown() }.to_string(),
                qualifier: None,
                place: "arguments".into(),
                effect: AccessEffect::Unknown,
                location: locator.location(value.span),
                unknown_statements: None,
            }));
        }
    }
    let redefined = old.explain(arguments.after.iter().map(|argument| &argument.value));
    let assumptions = redefined.into_iter().map(Assumption::Redefined).collect();
    let unsettled = match why {
        Unjudged::Unmodelled => Unsettled::Unmodelled(cause(arguments)),
        Unjudged::Because(why) => Unsettled::Explained(cause(arguments), why.into()),
    };
    Judgement { changes, assumptions, ..Judgement::either_way(unsettled) }
}

/// In the order in which the paths first stand.
fn by_path(arguments: &PerSide<Vec<Argument>>) -> Vec<(&Text, PerSide<Vec<&Node>>)> {
    let (mut paths, mut places) = (Vec::<(_, PerSide<Vec<_>>)>::new(), FxHashMap::default());
    for side in Side::BOTH {
        for argument in &arguments[side] {
            let place = *places.entry(&argument.path).or_insert_with(|| {
                paths.push((&argument.path, PerSide::default()));
                paths.len() - 1
            });
            paths[place].1[side].push(&argument.value);
        }
    }
    paths
}

/// Of lists of scalars, the items that the other side lacks. If only their order differs, the whole lists.
fn differing(values: PerSide<Vec<&Node>>) -> PerSide<Vec<&Node>> {
    if values.before == values.after {
        return PerSide::default();
    }
    let is_flat = |value: &&Node| value.items().iter().all(|item| !item.is_list() && !item.is_object());
    let items = values.as_ref().map(|side| side.iter().flat_map(|value| value.items()).collect::<Vec<_>>());
    let own: PerSide<Vec<_>> = PerSide::from_fn(|side| {
        let mut seen: FxHashSet<&Node> = items[side.other()].iter().copied().collect();
        items[side].iter().copied().filter(|item| seen.insert(item)).collect()
    });
    if values.iter().flatten().all(is_flat) && own.iter().any(|side| !side.is_empty()) { own } else { values }
}

fn cause(arguments: &PerSide<Vec<Argument>>) -> Cause {
    let mut causes = Vec::new();
    for argument in arguments.iter().flatten() {
        argument.value.for_each(&mut |node| causes.extend(node.unknowns().map(cause_of)));
    }
    let withheld = [Cause::AfterApply, Cause::Sensitive, Cause::HiddenByPlan];
    withheld.into_iter().find(|cause| causes.contains(cause)).unwrap_or(Cause::Reference)
}
