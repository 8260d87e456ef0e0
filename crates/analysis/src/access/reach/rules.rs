//! Rules: statements cut down to what bears on a step, and deduplicated across policies.

use std::rc::Rc;

use policy_diff_core::{Applicability, Clause, Effect, Statement, Target, TextSet};
use policy_diff_report::Side;
use policy_diff_source::Guard;
use rustc_hash::FxHashMap;

use super::calls::{self, Call};
use crate::access::arns::IdentityArns;
use crate::access::facts::{KeyKind, key_of, kind_of};
use crate::access::shelf::Shelf;
use crate::explain::governs;

#[derive(Clone)]
pub struct Rule {
    pub id: usize,
    pub is_deny: bool,
    /// False if the rule depends on something that the input does not show.
    pub is_sure: bool,
    /// False if the resources or principals are only inferred from what an expression depends on.
    pub is_written: bool,
    /// A bit for each [`Call`].
    pub calls: u64,
    pub resources: Option<Clause>,
    pub principals: Option<Clause>,
    pub caller_tests: Vec<Clause>,
    pub object_tests: Vec<Clause>,
    pub rest: Rc<Rest>,
}

/// A rule's remaining conditions: tests that a caller may be able to meet, and a guard on the user's inputs.
pub struct Rest {
    pub id: usize,
    pub tests: Vec<Clause>,
    pub guard: Guard,
}

#[derive(Default)]
pub struct Rules {
    pub rules: Vec<Rc<Rule>>,
    /// Some statement is too vague to become a rule.
    pub is_partial: bool,
}

type Content = Vec<(Target, bool, TextSet)>;

#[derive(Default)]
pub struct RuleBook {
    by_document: FxHashMap<(Side, usize), Rc<Rules>>,
    rules: FxHashMap<(bool, bool, u64, usize, Content), Rc<Rule>>,
    rests: FxHashMap<(Content, Guard), Rc<Rest>>,
}

fn content<'a>(clauses: impl Iterator<Item = &'a Clause>) -> Content {
    clauses.map(|clause| (clause.target.clone(), clause.negated, clause.set.clone())).collect()
}

impl Rule {
    pub fn has(&self, call: Call) -> bool {
        self.calls & (1 << call) != 0
    }

    /// Whether the rule's effect depends on which identity of an account calls.
    pub fn is_personal(&self) -> bool {
        self.caller_tests.iter().any(|test| kind_of(key_of(test)) == KeyKind::Caller)
    }
}

impl RuleBook {
    pub fn of_document(&mut self, shelf: &Shelf, arns: &IdentityArns, side: Side, document: usize) -> Rc<Rules> {
        if let Some(known) = self.by_document.get(&(side, document)) {
            return known.clone();
        }
        let mut own = Rules::default();
        for statement in shelf.get(document).statements.iter().filter(|own| own.applicability != Applicability::Inert) {
            let actions = statement.clause(&Target::Action);
            let is_vague = actions.is_some_and(|list| list.entries.iter().any(|entry| entry.unknown.is_some()));
            let is_unread = matches!(statement.effect, Effect::Unknown(_))
                || statement.has_unknown_members()
                || (is_vague && actions.is_some_and(|list| list.negated));
            own.is_partial |= is_vague || is_unread;
            let Some(rule) = (!is_unread).then(|| self.of_statement(arns, side, statement)).flatten() else { continue };
            let [resources, principals] =
                [&rule.resources, &rule.principals].map(|list| arns.mentioned(side, list.as_ref()?));
            if resources.is_some() || principals.is_some() {
                own.rules.push(self.kept(Rule {
                    is_sure: false,
                    is_written: false,
                    resources,
                    principals,
                    ..(*rule).clone()
                }));
            }
            own.rules.push(rule);
        }
        self.by_document.entry((side, document)).or_insert(Rc::new(own)).clone()
    }

    /// `None` if the statement matches none of the [`calls`].
    pub fn of_statement(&mut self, arns: &IdentityArns, side: Side, statement: &Statement) -> Option<Rc<Rule>> {
        let is_listed = |name: &str| statement.clause(&Target::Action).is_none_or(|list| governs(list, name));
        let calls = calls::names().zip(0..).filter(|(name, _)| is_listed(name)).fold(0, |all, (_, at)| all | (1 << at));
        if calls == 0 {
            return None;
        }
        let (mut resources, mut principals, mut is_sure) = (None, None, true);
        let (mut caller_tests, mut object_tests, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        for clause in &statement.clauses {
            let spelt = || arns.spell_clause(side, clause);
            match (&clause.target, kind_of(key_of(clause))) {
                (Target::Action | Target::When(_), _) => {}
                (Target::Resource, _) => resources = Some(spelt()),
                (Target::Principal, _) => principals = Some(spelt()),
                (_, kind) if kind == KeyKind::Unread || clause.is_opaque() => is_sure = false,
                (_, KeyKind::Caller) => caller_tests.push(spelt()),
                (_, KeyKind::Object) => object_tests.push(spelt()),
                (_, KeyKind::Organisation) => {
                    caller_tests.push(spelt());
                    tests.push(clause.clone());
                }
                _ => tests.push(clause.clone()),
            }
        }
        let (guard, id) = (statement.guard().cloned().unwrap_or_default(), self.rests.len());
        let rest = self.rests.entry((content(tests.iter()), guard.clone()));
        let rest = rest.or_insert_with(|| Rc::new(Rest { id, tests, guard })).clone();
        let is_deny = statement.effect == Effect::Deny;
        Some(self.kept(Rule {
            id: 0,
            is_deny,
            is_sure,
            is_written: true,
            calls,
            resources,
            principals,
            caller_tests,
            object_tests,
            rest,
        }))
    }

    pub fn kept(&mut self, rule: Rule) -> Rc<Rule> {
        let clauses = rule.resources.iter().chain(&rule.principals).chain(&rule.caller_tests).chain(&rule.object_tests);
        let (key, id) = ((rule.is_deny, rule.is_sure, rule.calls, rule.rest.id, content(clauses)), self.rules.len());
        self.rules.entry(key).or_insert_with(|| Rc::new(Rule { id, ..rule })).clone()
    }
}
