//! The real actions gained and lost behind a wildcard.

use policy_diff_catalogue::{Action, Actions};
use policy_diff_core::{Effect, Target};
use policy_diff_decide::{Answer, Direction, Formula, PerDirection};
use policy_diff_report::{ActionDelta, ActionGroup};
use policy_diff_source::sorting::grouped;
use rustc_hash::{FxHashMap, FxHashSet};

use super::touched::{head, is_wildcard, real};
use super::wording::listed;
use super::{Inquiry, region};

impl Inquiry<'_, '_> {
    /// Whether a wildcard or `NotAction` came or went, as opposed to staying while its resources changed.
    pub(super) fn has_changed_wildcard(&self) -> bool {
        let mut directions: FxHashMap<_, PerDirection<bool>> = FxHashMap::default();
        for touch in self.touches.iter().filter(|touch| is_wildcard(touch.pattern())) {
            let Some(clause) = touch.statement.clause(&Target::Action) else { continue };
            let exceptions = if clause.negated { &clause.set[..] } else { &[] };
            directions.entry((touch.pattern(), exceptions)).or_default()[touch.direction()] = true;
        }
        directions.values().any(|touched| touched.more != touched.less)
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
        let classes = grouped(listed_by.into_values().map(|(action, lists)| (lists, action)).collect());
        classes.into_iter().map(|(_, actions)| actions).collect()
    }

    /// `None` when the steps ran out, since a partial count would mislead.
    pub(super) fn action_delta(&mut self, catalogue: &Actions, classes: &[Vec<Action>]) -> Option<ActionDelta> {
        // Where nothing is ever allowed, as in many organisation policies, what is denied is all that moves.
        let only_denies = self.before.iter().chain(self.after).all(|statement| statement.effect == Effect::Deny);
        let (mut moved, mut others_may_move) = (PerDirection::<Vec<Action>>::default(), false);
        let mut left_out = Vec::new();
        let budget = self.comparison.budget().clone();
        for class in classes.iter().take_while(|_| !budget.is_spent()) {
            let region = [region::action(class.first()?.name)];
            let (mut class_moves, mut listed) = (false, FxHashSet::default());
            for direction in Direction::BOTH {
                let counted = if only_denies { Formula::moves(direction) } else { Formula::access_moves(direction) };
                let counted = counted.within(&region);
                match self.comparison.find(&counted) {
                    Answer::Found(_) => {
                        let fitting = self.fitting(class, &counted);
                        class_moves = true;
                        listed.extend(fitting.iter().map(|action| action.name));
                        moved[direction].extend(fitting);
                    }
                    _ => {
                        others_may_move =
                            others_may_move || !self.comparison.rules_out(&Formula::moves(direction).within(&region))
                    }
                }
            }
            left_out.extend(class.iter().filter(|action| class_moves && !listed.contains(action.name)));
        }
        if budget.is_spent() {
            return None;
        }
        let verbs = if only_denies { ["no longer denies", "now denies"] } else { ["gains", "loses"] };
        let counts = verbs.iter().zip([&moved.more, &moved.less]).filter(|(_, actions)| !actions.is_empty());
        let mut summary =
            counts.map(|(verb, actions)| format!("{verb} {}", count(actions))).collect::<Vec<_>>().join("; ");
        // The catalogue lacks some formats, so this does not say that they stay as they were.
        let in_vain = match left_out.len() {
            1 => "changes only on resources it is not known to act on",
            _ => "change only on resources they are not known to act on",
        };
        match summary.get_mut(..1) {
            Some(first) => {
                first.make_ascii_uppercase();
                summary.extend((!left_out.is_empty()).then(|| format!("; {} more {in_vain}", number(left_out.len()))));
            }
            None if others_may_move || self.may_move_something_unlisted(catalogue) => return None,
            None if left_out.is_empty() => summary = "Differs only in future actions".into(),
            None => summary = format!("{} {in_vain}", count(&left_out)),
        }
        let (gained, lost) = (groups(moved.more), groups(moved.less));
        Some(ActionDelta { summary, gained, lost, catalogue_date: catalogue.date().into() })
    }

    /// The catalogue lacks some real names and retired services, and neither is a future action.
    fn may_move_something_unlisted(&mut self, catalogue: &Actions) -> bool {
        let is_listed = |pattern: &str| match head(pattern).split_inclusive(':').next() {
            Some(service) if is_wildcard(pattern) => catalogue.starting_with(service).len() > 0,
            _ => is_wildcard(pattern) || catalogue.get(pattern).is_some(),
        };
        let mut unlisted = self.touches.iter().filter(|touch| !is_listed(touch.pattern()));
        unlisted.any(|touch| {
            !self.comparison.rules_out(&Formula::moves(touch.direction()).within(&[region::action(touch.pattern())]))
        })
    }
}

/// "31 actions in s3 and sqs".
fn count(actions: &[Action]) -> String {
    let mut services: Vec<_> = actions.iter().map(|action| action.split().0).collect();
    tiny_sort::stable::sort(&mut services);
    services.dedup();
    let place = if services.len() > 3 { format!("{} services", services.len()) } else { listed(&services) };
    format!("{} action{} in {place}", number(actions.len()), if actions.len() == 1 { "" } else { "s" })
}

fn number(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", count / 1000, count % 1000) }
}

fn groups(mut actions: Vec<Action>) -> Vec<ActionGroup> {
    tiny_sort::stable::sort_by_key(&mut actions, |action| (action.level, action.name));
    let group = |actions: &[Action]| ActionGroup {
        service: actions[0].split().0.into(),
        level: actions[0].level,
        actions: actions.iter().map(|action| action.split().1.into()).collect(),
    };
    actions.chunk_by(|a, b| (a.level, a.split().0) == (b.level, b.split().0)).map(group).collect()
}
