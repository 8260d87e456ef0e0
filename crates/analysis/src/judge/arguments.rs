//! Values that differ, and whose effect on access is not modelled.

use policy_diff_core::unknown::cause_of;
use policy_diff_decide::Direction;
use policy_diff_inventory::{Argument, Document};
use policy_diff_report::{AccessEffect, Cause, Change, PerSide};
use policy_diff_source::Guard;

use super::{Assumption, Judgement, Unsettled};
use crate::changeset::Unjudged;
use crate::diff::{ValueDiffer, by_name};
use crate::locate::Locator;
use crate::redefined::OldUnknowns;

pub fn judge(arguments: &PerSide<Vec<Argument>>, why: Unjudged, locator: &Locator) -> Judgement {
    let old = OldUnknowns::in_values(arguments.before.iter().map(|argument| &argument.value));
    let mut differ = ValueDiffer::new(&old, locator, "arguments");
    for (path, values) in
        by_name(arguments.as_ref().map(|side| side.iter().map(|own| (&*own.path, &own.value)).collect()))
    {
        differ.compare(path, values.as_ref().map(Vec::as_slice));
    }
    let mut changes = differ.changes;
    let redefined = old.explain(arguments.after.iter().map(|argument| &argument.value));
    let assumptions = redefined.into_iter().map(Assumption::Redefined).collect();
    let unsettled = match why {
        Unjudged::Unmodelled => Unsettled::Unmodelled(cause(arguments)),
        Unjudged::Because(why) => Unsettled::Explained(cause(arguments), why.into()),
        Unjudged::Revoked => {
            changes.iter_mut().for_each(|change| change.effect = AccessEffect::Takes);
            let mut judgement = Judgement { changes, ..Judgement::no_change() };
            judgement.settle(Direction::Less, &Guard::always());
            return judgement;
        }
    };
    Judgement { changes, assumptions, ..Judgement::either_way(unsettled) }
}

/// The edits to documents that are outside the grammar.
pub fn edits(documents: &PerSide<Vec<Document>>, locator: &Locator) -> Vec<Change> {
    let roots = documents.as_ref().map(|side| side.iter().map(|document| &document.root).collect::<Vec<_>>());
    let old = OldUnknowns::in_values(roots.before.iter().copied());
    let mut differ = ValueDiffer::new(&old, locator, "the document");
    differ.compare("", roots.as_ref().map(Vec::as_slice));
    differ.within("Document")
}

fn cause(arguments: &PerSide<Vec<Argument>>) -> Cause {
    let mut causes = Vec::new();
    for argument in arguments.iter().flatten() {
        argument.value.for_each(&mut |node| causes.extend(node.unknowns().map(cause_of)));
    }
    let withheld = [Cause::AfterApply, Cause::Sensitive, Cause::HiddenByPlan];
    withheld.into_iter().find(|cause| causes.contains(cause)).unwrap_or(Cause::Reference)
}
