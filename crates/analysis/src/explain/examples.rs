//! Puts into each example the real action that a reviewer would most want to hear of.

use policy_diff_catalogue::Action;
use policy_diff_core::Target;
use policy_diff_decide::evaluate::decide;
use policy_diff_decide::{Direction, Formula, Witness};
use policy_diff_report::{AccessLevel, Level, Request};

use super::touched::{Touch, matches};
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
        let mut moves = Fit::to("*").best_of(classes).filter(is_touched).take(MOST_TRIED).filter_map(|name| {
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
            statement.clause(&Target::Action).is_none_or(|list| {
                budget.spend(10 * list.set.len()) && list.set.iter().any(|entry| matches(entry, name)) != list.negated
            })
        };
        Fit::to(&example.request.resource).best_of(classes).filter(is_governed).take(MOST_TRIED).find_map(|name| {
            let request = Request { action: name.into(), ..example.request.clone() };
            let found = self.comparison.replay(example.direction(), request)?;
            ((found.before, found.after) == (example.before, example.after)).then_some(found)
        })
    }
}

/// What makes an action read well beside a resource.
struct Fit<'a> {
    service: &'a str,
    /// The resource's type in lower case, which the names of its actions tend to hold.
    noun: String,
}

impl<'a> Fit<'a> {
    fn to(resource: &'a str) -> Self {
        let (service, noun) = match resource.splitn(6, ':').collect::<Vec<_>>()[..] {
            [_, _, "s3", "", _, name] => ("s3", if name.contains('/') { "object" } else { "bucket" }),
            [_, _, service, _, _, name] => (service, name.split_once(['/', ':']).map_or("", |(kind, _)| kind)),
            _ => ("", ""),
        };
        Self { service, noun: noun.replace('-', "").to_ascii_lowercase() }
    }

    /// The best action of each class, best first.
    fn best_of<'c>(&self, classes: &[Vec<Action<'c>>]) -> impl Iterator<Item = &'c str> + use<'c> {
        let best = classes.iter().filter_map(|class| class.iter().map(|action| self.rank(*action)).min());
        let mut best: Vec<_> = best.collect();
        tiny_sort::stable::sort(&mut best);
        best.into_iter().map(|(.., name)| name)
    }

    /// Lowest first: it suits the resource, then it is dangerous, then familiar, then short.
    fn rank<'c>(&self, action: Action<'c>) -> (bool, bool, AccessLevel, usize, usize, &'c str) {
        let (service, name) = action.split();
        let is_near = service == self.service;
        let suits = is_near && name.to_ascii_lowercase().contains(&self.noun);
        let familiar = FAMILIAR_SERVICES.iter().position(|known| *known == service).unwrap_or(usize::MAX);
        (!is_near, !suits, action.level, familiar, name.len(), action.name)
    }
}
