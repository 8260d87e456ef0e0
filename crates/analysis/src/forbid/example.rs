//! Finds the request that shows a breach, and describes it.

use policy_diff_core::{Clause, Statement, Target};
use policy_diff_decide::evaluate::decide;
use policy_diff_decide::{Answer, Comparison, Direction, Formula, Witness};
use policy_diff_inventory::Role;
use policy_diff_report::{ContextValue, Level, Request};
use policy_diff_source::sorting::sort_by_cached_key;

use super::Enforcer;
use crate::explain::{governs, tests};

const MOST_ACTIONS_TRIED: usize = 16;

impl Enforcer<'_> {
    /// A request in `region` that gains access. Prefers one that is newly allowed, and one with a real action.
    pub(super) fn gain(&self, comparison: &mut Comparison, region: Formula, rule: &Statement) -> Answer<Witness> {
        let moves = [Formula::access_moves(Direction::More), Formula::moves(Direction::More)];
        let [allowed, any] = moves.map(|moves| moves.and(region.clone()));
        let (formula, found) = match comparison.find(&allowed) {
            Answer::Found(found) => (allowed, found),
            _ => match comparison.find(&any) {
                Answer::Found(found) => (any, found),
                other => return other,
            },
        };
        let real = self.real_actions(&found, rule).into_iter().find_map(|name| {
            let action = [Clause::of(Target::Action, [name])];
            let found = comparison.find(&formula.clone().within(&action)).found()?;
            Some(Witness { request: Request { action: name.into(), ..found.request }, ..found })
        });
        Answer::Found(real.unwrap_or(found))
    }

    /// Catalogue actions that both the rule and the deciding statement match, the most dangerous first.
    fn real_actions(&self, found: &Witness, rule: &Statement) -> Vec<&str> {
        let Some(catalogue) = self.data.actions() else { return Vec::new() };
        if let Some(action) = catalogue.get(&found.request.action) {
            return vec![action.name];
        }
        let side = if found.after == Level::None { self.sides.before } else { self.sides.after };
        let lists = [Some(rule), decide(side, &found.request, None).1].map(|own| own?.clause(&Target::Action));
        let service = found.request.action.split_inclusive(':').next().unwrap_or_default();
        // If any service would do, the search invents one, so fall back on IAM's actions.
        let services = [service, "iam:"].map(|service| catalogue.starting_with(service));
        let actions = services.into_iter().find(|actions| actions.len() > 0).into_iter().flatten();
        let mut actions: Vec<_> =
            actions.filter(|own| lists.iter().flatten().all(|list| governs(list, own.name))).collect();
        sort_by_cached_key(&mut actions, |action| (action.level, action.name.len()));
        actions.into_iter().take(MOST_ACTIONS_TRIED).map(|action| action.name).collect()
    }

    pub(super) fn in_words(&self, rule: &Statement, witness: &Witness, request: &Request) -> String {
        let mut words = request.action.clone();
        if self.circumstances.role != Role::Trust && self.names(&Target::Resource) {
            words += &format!(" on {}", request.resource);
        }
        if let Some(caller) = request.principal.as_ref().filter(|_| self.names(&Target::Principal)) {
            words += &format!(" for {}", if caller.id.is_empty() { "anyone" } else { &caller.id });
        }
        let is_ruled = |key: &str| tests(rule).any(|(test, _)| test.key.eq_ignore_ascii_case(key));
        for (key, value) in request.context.iter().filter(|(key, _)| is_ruled(key)) {
            let values = match value {
                ContextValue::One(value) => std::slice::from_ref(value),
                ContextValue::Many(values) => values,
            };
            words += &format!(", with {key} = {}", values.join(" and "));
        }
        match witness.after {
            Level::None => words + ", which is no longer denied",
            _ if self.circumstances.role.is_cap() => words + ", which is now let through",
            _ => words,
        }
    }
}
