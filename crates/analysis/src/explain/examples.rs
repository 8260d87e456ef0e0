//! Puts into each example the real action that a reviewer would most want to hear of.

use policy_diff_catalogue::Action;
use policy_diff_core::{Entry, Target};
use policy_diff_decide::evaluate::decide;
use policy_diff_decide::{Direction, Formula, StepBudget, Witness};
use policy_diff_report::{Level, Request};
use rustc_hash::FxHashMap;

use super::arns::Arns;
use super::fit::any_format;
use super::touched::{Touch, governs, matches};
use super::{Inquiry, region};

/// Where any service would do, an example reads best in one of these.
const FAMILIAR_SERVICES: [&str; 3] = ["iam", "s3", "ec2"];
/// How many classes of actions are replayed.
const MOST_TRIED: usize = 16;

impl Inquiry<'_, '_> {
    /// Whether the search made the request's action up, rather than taking it from a statement.
    pub(super) fn is_made_up(&self, request: &Request) -> bool {
        !self.touches.iter().any(|touch| touch.pattern().eq_ignore_ascii_case(&request.action))
    }

    /// A move of the same kind, with the most dangerous real action that suits its resource.
    pub(super) fn most_telling(&mut self, example: &Witness, classes: &[Vec<Action>]) -> Option<Witness> {
        let changes_access = (example.before > Level::None) != (example.after > Level::None);
        let worst = if changes_access { self.worst_access(example.direction(), classes) } else { None };
        self.with_real_action(worst.as_ref().unwrap_or(example), classes).or(worst)
    }

    /// The search stops at the first statement that moves, which need not be the one that matters.
    fn worst_access(&mut self, direction: Direction, classes: &[Vec<Action>]) -> Option<Witness> {
        let budget = self.comparison.budget().clone();
        let patterns: Vec<_> =
            self.touches.iter().filter(|touch| touch.direction() == direction).map(Touch::pattern).collect();
        let is_touched =
            |name: &&str| budget.spend(10 * patterns.len()) && patterns.iter().any(|pattern| matches(pattern, name));
        let mut moves = best_of(classes, "*", None, &budget).filter(is_touched).take(MOST_TRIED).filter_map(|name| {
            let found =
                self.comparison.find(&Formula::access_moves(direction).within(&[region::action(name)])).found()?;
            self.comparison.replay(direction, Request { action: name.into(), ..found.request })
        });
        // A statement pairs each of its actions with each resource, and AWS never sends most of those pairs.
        let is_likely = |Witness { request, .. }: &Witness| {
            request.resource.split(':').nth(2).is_none_or(|service| request.action.split(':').next() == Some(service))
        };
        let first = moves.next()?;
        if is_likely(&first) { Some(first) } else { moves.find(is_likely).or(Some(first)) }
    }

    /// The same request with the best real action that replays to the same levels.
    fn with_real_action(&mut self, example: &Witness, classes: &[Vec<Action>]) -> Option<Witness> {
        // The statement behind the move is the Deny on one side, or else the stronger Allow.
        let is_before =
            example.before == Level::Deny || (example.after != Level::Deny && example.before > example.after);
        let statement = decide(if is_before { self.before } else { self.after }, &example.request, self.account).1?;
        let budget = self.comparison.budget().clone();
        let is_governed = |name: &&str| {
            statement
                .clause(&Target::Action)
                .is_none_or(|list| budget.spend(10 * list.set.len()) && governs(list, name))
        };
        let resource = &example.request.resource;
        let entries = statement.clause(&Target::Resource).into_iter().flat_map(|list| &list.entries);
        let unknowns: Vec<_> = entries.flat_map(Entry::unknowns).cloned().collect();
        let arns = (resource != "*").then(|| Arns::of_resource(resource, &unknowns));
        best_of(classes, resource, arns, &budget).filter(is_governed).take(MOST_TRIED).find_map(|name| {
            let request = Request { action: name.into(), ..example.request.clone() };
            let found = self.comparison.replay(example.direction(), request)?;
            ((found.before, found.after) == (example.before, example.after)).then_some(found)
        })
    }
}

/// The best action of each class, best first: it is of the resource's service, then it acts on the resource, then it
/// is dangerous, then familiar, then short. Without `arns`, any action suits.
fn best_of<'c>(
    classes: &[Vec<Action<'c>>],
    resource: &str,
    arns: Option<Arns>,
    budget: &StepBudget,
) -> impl Iterator<Item = &'c str> + use<'c> {
    let own_service = resource.split(':').nth(2);
    let mut by_format = FxHashMap::default();
    let mut rank = |action: &Action<'c>| {
        let (service, name) = action.split();
        let is_near = own_service.is_none_or(|own| own == service);
        let suits = arns.as_ref().is_none_or(|arns| {
            let overlaps = |format| arns.overlaps(&Arns::of_format(format), budget);
            is_near && any_format(*action, |format| *by_format.entry(format).or_insert_with(|| overlaps(format)))
        });
        let familiar = FAMILIAR_SERVICES.iter().position(|known| *known == service).unwrap_or(usize::MAX);
        (!is_near, !suits, action.level, familiar, name.len(), action.name)
    };
    let mut best: Vec<_> = classes.iter().filter_map(|class| class.iter().map(&mut rank).min()).collect();
    tiny_sort::stable::sort(&mut best);
    best.into_iter().map(|(.., name)| name)
}
