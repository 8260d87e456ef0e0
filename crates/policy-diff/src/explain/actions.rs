//! Real actions: those gained and lost behind a wildcard, and those that stand in examples.

use std::collections::BTreeMap;

use policy_diff_catalogue::{Action, Actions};
use policy_diff_core::{Effect, Target};
use policy_diff_decide::{Direction, Move};
use policy_diff_report::{AccessLevel, ActionDelta, ActionGroup, Request};
use rustc_hash::{FxHashMap, FxHashSet};

use super::touched::{head, is_wildcard, real};
use super::wording::listed;
use super::{Inquiry, region};

/// Where any service would do, an example reads best in one of these.
const FAMILIAR_SERVICES: [&str; 3] = ["s3", "iam", "ec2"];
/// How many classes of actions are tried in an example.
const MOST_TRIED: usize = 16;

impl Inquiry<'_, '_> {
    /// Whether a wildcard or `NotAction` came or went, as opposed to staying while its resources changed.
    pub(super) fn has_changed_wildcard(&self) -> bool {
        let mut directions: FxHashMap<_, [bool; 2]> = FxHashMap::default();
        for touch in self.touches.iter().filter(|touch| is_wildcard(touch.pattern())) {
            let Some(clause) = touch.statement.clause(&Target::Action) else { continue };
            let exceptions = if clause.negated { &clause.set[..] } else { &[] };
            directions.entry((touch.pattern(), exceptions)).or_default()[touch.direction() as usize] = true;
        }
        directions.values().any(|[more, less]| more != less)
    }

    /// The real actions that may have moved, in classes that every statement treats alike, so that
    /// one question settles a class.
    pub(super) fn classes<'c>(&self, catalogue: &'c Actions) -> Vec<Vec<Action<'c>>> {
        let budget = self.comparison.budget();
        let patterns: FxHashSet<&str> = self.touches.iter().map(|touch| touch.pattern()).collect();
        let mut listed_by: FxHashMap<&str, (Action, Vec<usize>)> = FxHashMap::default();
        for action in patterns.iter().flat_map(|pattern| real(catalogue, pattern, budget)) {
            listed_by.insert(action.name, (action, Vec::new()));
        }
        let services: FxHashSet<_> = listed_by.values().map(|(action, _)| action.split().0).collect();
        let is_near =
            |pattern: &str| head(pattern).split_once(':').is_none_or(|(service, _)| services.contains(service));
        let lists = region::clauses(self.before, &Target::Action).chain(region::clauses(self.after, &Target::Action));
        for (index, list) in lists.enumerate().filter(|(_, list)| !list.contains("*")) {
            let patterns = list.set.iter().filter(|pattern| is_near(pattern));
            for action in patterns.flat_map(|pattern| real(catalogue, pattern, budget)) {
                let lists = listed_by.get_mut(action.name).map(|(_, lists)| lists);
                lists.into_iter().filter(|lists| lists.last() != Some(&index)).for_each(|lists| lists.push(index));
            }
        }
        let mut classes: BTreeMap<Vec<usize>, Vec<Action>> = BTreeMap::new();
        listed_by.into_values().for_each(|(action, lists)| classes.entry(lists).or_default().push(action));
        classes.into_values().collect()
    }

    /// `None` when the steps ran out, since a partial count would mislead.
    pub(super) fn action_delta(&mut self, catalogue: &Actions, classes: &[Vec<Action>]) -> Option<ActionDelta> {
        // Where nothing is ever allowed, as in many organisation policies, what is denied is all that moves.
        let only_denies = self.before.iter().chain(self.after).all(|statement| statement.effect == Effect::Deny);
        let (mut moved, mut other_moves) = ([Vec::new(), Vec::new()], false);
        for class in classes {
            let region = [region::action(class.first()?.name)];
            for direction in [Direction::More, Direction::Less] {
                if self.comparison.moved_within(direction, &region).is_none() {
                    continue;
                }
                match only_denies || self.comparison.access_within(direction, &region).is_some() {
                    true => moved[direction as usize].extend(class),
                    false => other_moves = true,
                }
            }
        }
        if self.comparison.budget().is_spent() {
            return None;
        }
        let verbs = if only_denies { ["no longer denies", "now denies"] } else { ["gains", "loses"] };
        let counts = verbs.iter().zip(&moved).filter(|(_, actions)| !actions.is_empty());
        let mut summary = counts.map(|(verb, actions)| count(verb, actions)).collect::<Vec<_>>().join("; ");
        match summary.get_mut(..1) {
            Some(first) => first.make_ascii_uppercase(),
            None if other_moves || self.moves_an_unlisted_name(catalogue) => return None,
            None => summary = "Differs only in future actions".into(),
        }
        let [gained, lost] = moved.map(groups);
        Some(ActionDelta { summary, gained, lost, catalogue_date: catalogue.date().into() })
    }

    /// The catalogue lacks some real names, so one that is spelled out is no future action.
    fn moves_an_unlisted_name(&mut self, catalogue: &Actions) -> bool {
        let mut names = self.touches.iter().filter(|touch| !is_wildcard(touch.pattern()));
        names.any(|touch| {
            catalogue.get(touch.pattern()).is_none()
                && self.comparison.moved_within(touch.direction(), &[region::action(touch.pattern())]).is_some()
        })
    }

    /// Whether the search made the request's action up, rather than taking it from a statement.
    pub(super) fn is_made_up(&self, request: &Request) -> bool {
        !self.touches.iter().any(|touch| touch.pattern().eq_ignore_ascii_case(&request.action))
    }

    /// The same move with a real action, if one replays to the same levels.
    pub(super) fn with_real_action(&mut self, example: &Move, classes: &[Vec<Action>]) -> Option<Move> {
        let fit = Fit::to(&example.request);
        let best = classes.iter().filter_map(|class| class.iter().map(|action| fit.rank(*action)).min());
        let mut best: Vec<_> = best.collect();
        best.sort_unstable();
        best.into_iter().take(MOST_TRIED).find_map(|(.., name)| {
            let request = Request { action: name.into(), ..example.request.clone() };
            let found = self.comparison.replay(example.direction(), request)?;
            ((found.before, found.after) == (example.before, example.after)).then_some(found)
        })
    }
}

/// What makes a real action read well beside a request's resource.
struct Fit<'a> {
    /// The resource's service, then that of the made-up action.
    services: [&'a str; 2],
    /// The resource's type in lower case, which the names of its actions tend to hold.
    noun: String,
}

impl<'a> Fit<'a> {
    fn to(request: &'a Request) -> Self {
        let fields: Vec<_> = request.resource.splitn(6, ':').collect();
        let (service, name) = if let [_, _, service, _, _, name] = fields[..] { (service, name) } else { ("", "") };
        let noun = match service {
            "s3" if fields[3].is_empty() => {
                if name.contains('/') {
                    "object"
                } else {
                    "bucket"
                }
            }
            _ => name.split_once(['/', ':']).map_or("", |(kind, _)| kind),
        };
        let services = [service, request.action.split(':').next().unwrap_or_default()];
        Self { services, noun: noun.replace('-', "").to_ascii_lowercase() }
    }

    /// Lowest first: it suits the resource, then it is dangerous, then it is short.
    fn rank<'c>(&self, action: Action<'c>) -> (usize, bool, AccessLevel, usize, &'c str) {
        let (service, name) = action.split();
        let place = self.services.iter().chain(&FAMILIAR_SERVICES).position(|wanted| *wanted == service);
        let suits = place.is_some() && name.to_ascii_lowercase().contains(&self.noun);
        (place.unwrap_or(usize::MAX), !suits, action.level, name.len(), action.name)
    }
}

/// "gains 31 actions in s3 and sqs".
fn count(verb: &str, actions: &[Action]) -> String {
    let mut services: Vec<_> = actions.iter().map(|action| action.split().0).collect();
    services.sort_unstable();
    services.dedup();
    let place = if services.len() > 3 { format!("{} services", services.len()) } else { listed(&services) };
    format!("{verb} {} action{} in {place}", actions.len(), if actions.len() == 1 { "" } else { "s" })
}

fn groups(mut actions: Vec<Action>) -> Vec<ActionGroup> {
    actions.sort_unstable_by_key(|action| (action.level, action.name));
    let group = |actions: &[Action]| ActionGroup {
        service: actions[0].split().0.into(),
        level: actions[0].level,
        actions: actions.iter().map(|action| action.split().1.into()).collect(),
    };
    actions.chunk_by(|a, b| (a.level, a.split().0) == (b.level, b.split().0)).map(group).collect()
}
