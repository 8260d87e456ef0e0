//! Which actions move on a resource that they really act on. A statement pairs each of its actions with each of its
//! resources, and AWS never sends most of those pairs.

use policy_diff_catalogue::Action;
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Clause, Entry, Statement, Target};
use policy_diff_decide::{Formula, StepBudget};
use policy_diff_report::PolicyKind;
use policy_diff_source::sorting::distinct;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arns::{self, Arns, NO_RESOURCE};
use super::touched::governs;
use super::{Inquiry, region};

/// A resource other than `*`, from a statement.
struct Named<'p> {
    entry: &'p Entry,
    arns: Arns,
}

impl<'p> Inquiry<'_, 'p> {
    /// Of a class that is known to move, the actions that may do so on a resource of their own.
    pub(super) fn fitting<'c>(&mut self, class: &[Action<'c>], moves: &Formula) -> Vec<Action<'c>> {
        let budget = self.comparison.budget().clone();
        let named = class.first().map_or(Vec::new(), |action| self.resources_beside(action.name));
        let holder = holder(self.kind).map(Arns::of_format);
        if named.is_empty() && holder.is_none() {
            return class.to_vec();
        }
        let partitions = partitions(&named);
        let mut answers: FxHashMap<(Vec<bool>, &str), bool> = FxHashMap::default();
        let mut moves_on = |format: &'c str| {
            let arns = Arns::of_format(format);
            if holder.as_ref().is_some_and(|holder| !holder.overlaps(&arns, &budget)) {
                return false;
            }
            let overlaps: Vec<_> = named.iter().map(|named| named.arns.overlaps(&arns, &budget)).collect();
            let among = |wanted| named.iter().zip(&overlaps).filter(move |(_, is)| **is == wanted).map(|(own, _)| own);
            // Formats that no known resource reaches differ in nothing that the policy tests, so they share a question.
            let told = if among(true).any(|named| named.entry.unknown.is_none()) { format } else { NO_RESOURCE };
            *answers.entry((overlaps.clone(), told)).or_insert_with(|| {
                let others = Clause::of(Target::Resource, among(false).map(|named| &*named.entry.normal));
                let mut region = vec![region::not(others)];
                region.extend((told != NO_RESOURCE).then(|| of_format(told, &partitions)));
                region.retain(|clause| !clause.entries.is_empty());
                !self.comparison.rules_out(&moves.clone().within(&region))
            })
        };
        let mut by_format = FxHashMap::default();
        let fits = |action: &Action<'c>| {
            budget.spend(50);
            any_format(*action, |format| *by_format.entry(format).or_insert_with(|| moves_on(format)))
        };
        class.iter().copied().filter(fits).collect()
    }

    /// The resources of the statements that may govern an action, each once.
    fn resources_beside(&self, action: &str) -> Vec<Named<'p>> {
        let mut seen = FxHashSet::from_iter(["*"]);
        let lists = self.before.iter().chain(self.after).filter_map(|statement| {
            let list = statement.clause(&Target::Resource).filter(|list| list.set.iter().any(|own| &**own != "*"))?;
            may_govern(statement, action, self.comparison.budget()).then_some(list)
        });
        let entries = lists.flat_map(|list| &list.entries).filter(|entry| seen.insert(&entry.normal));
        entries.map(|entry| Named { entry, arns: Arns::of_resource(&entry.normal, entry.unknowns()) }).collect()
    }
}

/// Whether the action acts on a format that passes the test. It is taken to, where the catalogue does not say.
pub fn any_format<'c>(action: Action<'c>, mut test: impl FnMut(&'c str) -> bool) -> bool {
    match action.arn_formats() {
        Some(formats) if formats.is_empty() => test(NO_RESOURCE),
        Some(formats) => formats.into_iter().any(test),
        None => true,
    }
}

fn may_govern(statement: &Statement, action: &str, budget: &StepBudget) -> bool {
    statement.clause(&Target::Action).is_none_or(|list| {
        budget.spend(4 * list.set.len());
        governs(list, action) || list.set.iter().any(|entry| has_symbol(entry))
    })
}

/// The format of the one resource that such a policy governs, even where it says `*` or has no `Resource`.
fn holder(kind: PolicyKind) -> Option<&'static str> {
    match kind {
        PolicyKind::Trust => Some(arns::ROLE),
        PolicyKind::Key => Some(arns::KEY),
        PolicyKind::Queue => Some(arns::QUEUE),
        PolicyKind::Topic => Some(arns::TOPIC),
        _ => None,
    }
}

/// Those that the resources are written for. Left open, the partition would make `*` more than `arn:aws:…`.
fn partitions<'p>(named: &[Named<'p>]) -> Vec<&'p str> {
    let partition = |named: &Named<'p>| match named.entry.normal.strip_prefix("arn:")?.split(':').next()? {
        partition if has_symbol(partition) => None,
        partition if partition.contains('$') => Some("*"),
        partition => Some(partition),
    };
    let partitions = distinct(named.iter().filter_map(partition));
    if partitions.is_empty() { vec!["*"] } else { partitions }
}

/// The format as nearly as a policy can write it.
fn of_format(format: &str, partitions: &[&str]) -> Clause {
    let rest = format.replace('%', "*");
    let patterns: Vec<_> = partitions.iter().map(|partition| format!("arn:{partition}:{rest}")).collect();
    Clause::of(Target::Resource, patterns.iter().map(String::as_str))
}
