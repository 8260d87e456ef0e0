//! Statements, cut down to what bears on a step, and kept once however many policies have them.

use std::rc::Rc;

use policy_diff_core::principal::EVERYONE;
use policy_diff_core::{Applicability, Clause, Effect, Statement, Target, TextSet};
use policy_diff_decide::evaluate::Asked;
use policy_diff_report::{ContextValue, Request, Side};
use policy_diff_source::{Guard, Text};
use rustc_hash::FxHashMap;

use super::arns::{Arns, Fit, is_opaque_name};
use super::calls::{self, Call};
use crate::access::shelf::Shelf;
use crate::explain::action_matches;

/// Keys that say who calls. A token's `sub` is one too.
const CALLER_KEYS: [&str; 5] =
    ["aws:principalarn", "aws:principalaccount", "aws:principaltype", "aws:username", "aws:principalisawsservice"];
/// Keys whose values are facts that no reader keeps, so a caller cannot pick them.
const UNREAD_KEYS: [&str; 5] =
    ["aws:principaltag/", "aws:resourcetag/", "iam:resourcetag/", "aws:userid", "iam:permissionsboundary"];

#[derive(Clone)]
pub struct Rule {
    pub id: usize,
    pub is_deny: bool,
    /// Not if it rests on something that the input does not show.
    pub is_sure: bool,
    /// A bit for each [`Call`].
    pub calls: u64,
    pub resources: Option<Clause>,
    pub principals: Option<Clause>,
    pub caller_tests: Vec<Clause>,
    /// Those of `iam:PassedToService`.
    pub service_tests: Vec<Clause>,
    pub rest: Rc<Rest>,
}

/// What a rule asks beside who calls what: a caller may be able to meet the tests, and a user the guard.
pub struct Rest {
    pub id: usize,
    pub tests: Vec<Clause>,
    pub guard: Guard,
}

#[derive(Default)]
pub struct Rules {
    pub rules: Vec<Rc<Rule>>,
    /// Some statement says too little to be a rule.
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

pub fn key_of(clause: &Clause) -> &str {
    if let Target::Condition(test) = &clause.target { &test.key } else { "" }
}

pub fn is_subject(key: &str) -> bool {
    key.ends_with(":sub")
}

/// Whether a list of resources, or a test, holds of this value. `None` is a key that is absent.
pub fn fit(arns: &Arns, clause: &Clause, value: Option<&str>) -> Fit {
    if clause.target == Target::Resource && clause.contains(EVERYONE) {
        return Fit::of(!clause.negated);
    }
    let mut request = Request::default();
    match (&clause.target, value) {
        (Target::Condition(test), Some(value)) => {
            request.context.insert(test.key.to_string(), ContextValue::One(value.into()));
        }
        (_, value) => request.resource = value.unwrap_or_default().into(),
    }
    let asked = Asked::new(&request);
    let holds = asked.holds(clause);
    let may_match = |pattern: &&Text| {
        value.is_some_and(|value| (clause.excludes() || !is_opaque_name(pattern)) && arns.may_match(pattern, value))
    };
    let is_matched = holds != clause.excludes();
    if !is_matched && clause.set.iter().any(|pattern| may_match(&pattern)) { Fit::Maybe } else { Fit::of(holds) }
}

impl Rule {
    pub fn has(&self, call: Call) -> bool {
        self.calls & (1 << call) != 0
    }

    /// What it does depends on which identity of an account calls.
    pub fn is_personal(&self) -> bool {
        !self.caller_tests.is_empty()
    }
}

impl RuleBook {
    pub fn of_document(&mut self, shelf: &Shelf, arns: &Arns, side: Side, document: usize) -> Rc<Rules> {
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
            own.rules.extend((!is_unread).then(|| self.of_statement(arns, side, statement)).flatten());
        }
        self.by_document.entry((side, document)).or_insert(Rc::new(own)).clone()
    }

    /// `None` if it is about other actions.
    pub fn of_statement(&mut self, arns: &Arns, side: Side, statement: &Statement) -> Option<Rc<Rule>> {
        let is_listed = |name: &str| {
            let list = statement.clause(&Target::Action);
            list.is_none_or(|list| list.set.iter().any(|pattern| action_matches(pattern, name)) != list.negated)
        };
        let calls = calls::names().zip(0..).filter(|(name, _)| is_listed(name)).fold(0, |all, (_, at)| all | (1 << at));
        if calls == 0 {
            return None;
        }
        let (mut resources, mut principals, mut is_sure) = (None, None, true);
        let (mut caller_tests, mut service_tests, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        for clause in &statement.clauses {
            let (key, spelt) = (key_of(clause), || arns.spell_clause(side, clause));
            match &clause.target {
                Target::Action | Target::When(_) => {}
                Target::Resource => resources = Some(spelt()),
                Target::Principal => principals = Some(spelt()),
                _ if clause.is_opaque() || UNREAD_KEYS.iter().any(|unread| key.starts_with(unread)) => is_sure = false,
                _ if CALLER_KEYS.contains(&key) || is_subject(key) => caller_tests.push(spelt()),
                _ if key == "iam:passedtoservice" => service_tests.push(spelt()),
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
            calls,
            resources,
            principals,
            caller_tests,
            service_tests,
            rest,
        }))
    }

    pub fn kept(&mut self, rule: Rule) -> Rc<Rule> {
        let clauses =
            rule.resources.iter().chain(&rule.principals).chain(&rule.caller_tests).chain(&rule.service_tests);
        let (key, id) = ((rule.is_deny, rule.is_sure, rule.calls, rule.rest.id, content(clauses)), self.rules.len());
        self.rules.entry(key).or_insert_with(|| Rc::new(Rule { id, ..rule })).clone()
    }
}
