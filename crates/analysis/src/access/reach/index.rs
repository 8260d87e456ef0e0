//! Finds the few identities that a caller may have a step to, so that no caller is tried against all.

use policy_diff_core::principal::{EVERYONE, Identity};
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Clause, OperatorFamily, Target, Test};
use policy_diff_decide::StepBudget;
use policy_diff_source::Text;
use policy_diff_source::sorting::distinct;
use rustc_hash::FxHashMap;

use super::calls::{ASSUME, ON_IDENTITIES};
use super::chance::Source;
use super::parties::{Class, Party};
use super::rules::Rule;
use super::steps::is_about_individuals;
use crate::access::arns::{IdentityArns, head, is_opaque_name, last_field};
use crate::access::facts::key_of;

/// Accounts are left out of every key, since one may be written as a wildcard or not be known.
pub struct Index<'p> {
    arns: &'p IdentityArns,
    /// Sorted: the last field of each handle, its identity, and its index among that identity's handles.
    handles: Vec<(&'p str, usize, usize)>,
    /// The handles whose last field is not wholly known.
    vague: Vec<(usize, usize)>,
    /// Roles that trust everyone.
    open: Vec<usize>,
    /// By a principal's [`key`], the roles that trust only some callers with that key. Each comes with the prefix of
    /// the subjects that it accepts, in sorted order.
    trusting: FxHashMap<&'p str, Vec<(&'p str, usize)>>,
}

/// The key shared by all the principals that a trust policy may mean by `name`.
fn key<'n>(arns: &IdentityArns, name: &'n str) -> &'n str {
    match name.strip_prefix("AWS:") {
        Some(arn) if has_symbol(last_field(arn)) && !arns.is_known(arn) && !is_opaque_name(arn) => EVERYONE,
        Some(arn) => Identity::parse(arn).and_then(|who| who.session_role().or(who.role())).unwrap_or(last_field(arn)),
        None => name,
    }
}

/// The literal prefix of the last field of each `aws:PrincipalArn` that the rule accepts.
fn starts(rule: &Rule) -> Vec<&str> {
    let narrows = |test: &&Clause| {
        let is_plain = |own: &Test| {
            !matches!(own.operator.family, OperatorFamily::Null | OperatorFamily::StringIgnoreCase)
                && !own.operator.negated
        };
        key_of(test) == "aws:principalarn" && matches!(&test.target, Target::Condition(own) if is_plain(own))
    };
    let start = |value| head(searched(value).unwrap_or_default());
    rule.caller_tests.iter().find(narrows).map_or(vec![""], |test| test.set.iter().map(|value| start(value)).collect())
}

/// The text to index a subject by: an ARN's last field. `None` for a pattern that does not show where that starts.
fn searched(subject: &str) -> Option<&str> {
    if subject.starts_with("arn:") {
        subject.splitn(6, ':').nth(5)
    } else {
        Some(subject).filter(|own| !"arn:".starts_with(head(own)))
    }
}

impl<'p> Index<'p> {
    pub fn new(arns: &'p IdentityArns, parties: &'p [Option<Party>]) -> Self {
        let mut index =
            Self { arns, handles: Vec::new(), vague: Vec::new(), open: Vec::new(), trusting: FxHashMap::default() };
        for (at, party) in parties.iter().enumerate().filter_map(|(at, party)| Some((at, party.as_ref()?))) {
            for (place, (_, arn)) in party.handles.iter().enumerate() {
                index.handles.push((last_field(arn), at, place));
                index.vague.extend(has_symbol(last_field(arn)).then_some((at, place)));
            }
            let singles_out = party.trust.iter().any(|rule| rule.is_deny && is_about_individuals(rule));
            for rule in party.trust.iter().filter(|rule| !rule.is_deny) {
                let Some(list) = &rule.principals else { continue };
                let names =
                    list.set.iter().filter(|name| list.negated || name.starts_with("AWS:") || ***name == *EVERYONE);
                let keys = names.map(|name| if list.negated { EVERYONE } else { key(arns, name) });
                for key in keys {
                    let is_for_all = !(singles_out || rule.is_personal() || list.negated)
                        && (key == "root" || (key == EVERYONE && list.contains(EVERYONE)));
                    index.open.extend((is_for_all && key == EVERYONE).then_some(at));
                    let own = starts(rule).into_iter().filter(|_| !is_for_all).map(|start| (start, at));
                    index.trusting.entry(key).or_default().extend(own);
                }
            }
        }
        tiny_sort::stable::sort(&mut index.handles);
        for roles in index.trusting.values_mut() {
            tiny_sort::stable::sort(roles);
        }
        index
    }

    /// The handles that a class's own policies may allow something on, and the roles that need no such Allow.
    pub fn for_class(&self, class: &Class, budget: &StepBudget) -> Vec<(usize, usize)> {
        let grants = class.rules.iter().filter(|(source, rule)| *source == Source::Grant && !rule.is_deny);
        let mut patterns = Vec::new();
        for (_, rule) in grants.filter(|(_, rule)| rule.calls & ON_IDENTITIES != 0) {
            let list = rule.resources.as_ref().filter(|list| !list.negated);
            patterns.extend(list.map_or(vec![EVERYONE], |list| list.set.iter().map(|own: &Text| &**own).collect()));
        }
        let mut found: Vec<_> = self.open.iter().map(|role| (*role, 0)).collect();
        for pattern in distinct(patterns.into_iter()).into_iter().filter(|own| !is_opaque_name(own)) {
            let is_exact = self.arns.is_known(pattern);
            let start =
                if is_exact { last_field(pattern) } else { head(pattern.splitn(6, ':').nth(5).unwrap_or_default()) };
            let from = self.handles.partition_point(|(own, ..)| *own < start);
            let is_literal = pattern.ends_with(start) && !start.is_empty();
            let near = self.handles[from..]
                .iter()
                .take_while(|(own, ..)| if is_literal { *own == start } else { own.starts_with(start) });
            let count = found.len();
            found.extend(
                near.map(|(_, at, place)| (*at, *place)).chain(self.vague.iter().copied().filter(|_| !is_exact)),
            );
            if !budget.spend(20 + 10 * (found.len() - count)) {
                break;
            }
        }
        distinct(found.into_iter())
    }

    /// The roles whose trust policy may name the identity, except those that its class reaches.
    pub fn for_member(&self, Party { caller, class, .. }: &Party, budget: &StepBudget) -> Vec<usize> {
        let asks_itself = class.rules.iter().any(|(source, rule)| *source == Source::Grant && rule.has(ASSUME));
        let mut keys = vec![key(self.arns, caller.principal.as_deref().unwrap_or_default()), EVERYONE];
        keys.extend(asks_itself.then_some("root"));
        // A name that is partly unknown may be any of the trusted ones.
        if self.arns.is_partly_named(&caller.subject) {
            keys.extend(self.trusting.keys().filter(|key| !has_symbol(key) && **key != "root"));
        }
        let subject = searched(&caller.subject).unwrap_or_default();
        let mut found = Vec::new();
        for roles in keys.into_iter().filter_map(|key| self.trusting.get(key)) {
            for (end, _) in subject.char_indices().chain([(subject.len(), ' ')]).take(head(subject).chars().count() + 1)
            {
                let (start, is_last) = (&subject[..end], end == head(subject).len());
                let is_open = is_last && has_symbol(subject);
                let from = roles.partition_point(|(own, _)| *own < start);
                let near =
                    roles[from..].iter().take_while(|(own, _)| *own == start || (is_open && own.starts_with(start)));
                found.extend(near.map(|(_, role)| *role));
            }
        }
        budget.spend(200 + 10 * found.len());
        distinct(found.into_iter())
    }
}
