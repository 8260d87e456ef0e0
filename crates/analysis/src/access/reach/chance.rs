//! Whether the rules that match a step let some request through.

use std::rc::Rc;

use policy_diff_core::{Clause, Effect, Statement, Target};
use policy_diff_decide::evaluate::Asked;
use policy_diff_decide::{Answer, Comparison, StepBudget};
use policy_diff_report::{PerSide, Proof};
use policy_diff_source::sorting::distinct;
use policy_diff_source::{Guard, Text};
use rustc_hash::FxHashMap;

use super::rules::Rest;

/// The settings of the user's inputs under which a step can be taken.
#[derive(PartialEq)]
pub struct Chance {
    /// Where the step can be taken whatever the unshown values are.
    pub sure: Guard,
    pub possible: Guard,
    /// The condition keys that a caller has to meet.
    pub keys: Vec<Text>,
}

/// Which of the policies that decide a step a rule is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Source {
    Grant,
    Boundary,
    Organisation,
    Trust,
}

/// A rule that matches a step's caller, action and resource.
#[derive(Clone)]
pub struct Match {
    pub source: Source,
    pub is_deny: bool,
    pub is_sure: bool,
    pub rest: Rc<Rest>,
}

type Question = (&'static [Source], Vec<(Source, bool, bool, usize)>);

/// A cache, since most steps ask one of a few questions.
#[derive(Default)]
pub struct Chances(FxHashMap<Question, Option<Rc<Chance>>>);

impl Chances {
    /// Each of `needed` must allow the request, and none may deny it. `None` if that is impossible.
    pub fn of(&mut self, needed: &'static [Source], matches: &[Match], budget: &StepBudget) -> Option<Rc<Chance>> {
        let counts = |own: &&Match| own.is_deny || needed.contains(&own.source);
        if !needed.iter().all(|source| matches.iter().any(|own| own.source == *source && !own.is_deny)) {
            return None;
        }
        let key =
            distinct(matches.iter().filter(counts).map(|own| (own.source, own.is_deny, own.is_sure, own.rest.id)));
        let settle = || {
            let bounded = |is_least: bool| -> Vec<_> {
                matches.iter().filter(counts).filter(|own| own.is_sure || own.is_deny == is_least).collect()
            };
            let (least, most) = (bounded(true), bounded(false));
            let passing = passing(needed, &least, budget).found().unwrap_or_default();
            let is_firm = |own: &&Match| !own.is_deny || own.rest.guard.is_always();
            let is_open = !passing.is_empty()
                || !self::passing(needed, &most.iter().copied().filter(is_firm).collect::<Vec<_>>(), budget)
                    .is_impossible();
            let unavoidable: Vec<_> =
                most.into_iter().filter(|own| !own.is_deny || own.rest.tests.is_empty()).collect();
            let possible = Some(guard(needed, &unavoidable)).filter(|own| is_open && !own.is_never())?;
            let keys = keys(needed, if passing.is_empty() { &unavoidable } else { &passing });
            Some(Rc::new(Chance { sure: guard(needed, &passing), possible, keys }))
        };
        self.0.entry((needed, key)).or_insert_with(settle).clone()
    }
}

/// Finds a request that is allowed if all of `matches` are in force, and returns the rules that it matches.
fn passing<'m>(needed: &[Source], matches: &[&'m Match], budget: &StepBudget) -> Answer<Vec<&'m Match>> {
    if matches.iter().all(|own| own.rest.tests.is_empty()) {
        return Answer::Found(matches.to_vec());
    }
    let statement = |own: &&Match| {
        let cap = needed.iter().position(|source| *source == own.source).and_then(|at| at.checked_sub(1));
        let effect = if own.is_deny { Effect::Deny } else { Effect::Allow };
        Statement { cap: cap.map(|cap| cap as u8), ..Statement::new(effect, own.rest.tests.clone()) }
    };
    let caps = || (1..needed.len()).map(|cap| Statement::inert(Some(cap as u8 - 1)));
    // A Deny with no tests is left out here, since its guard alone decides.
    let tested = matches.iter().filter(|own| !own.is_deny || !own.rest.tests.is_empty());
    let sides = PerSide::new(caps().collect::<Vec<_>>(), tested.map(statement).chain(caps()).collect());
    let mut comparison = Comparison::of_access(sides.as_ref().map(Vec::as_slice), budget.clone());
    let conclusion = comparison.conclusion();
    match conclusion.examples.first().map(|found| Asked::new(&found.request)) {
        Some(asked) => Answer::Found(
            matches.iter().copied().filter(|own| own.rest.tests.iter().all(|test| asked.holds(test))).collect(),
        ),
        None if conclusion.proofs.more == Proof::RuledOut => Answer::Impossible,
        None => Answer::Undecided,
    }
}

fn guard(needed: &[Source], matches: &[&Match]) -> Guard {
    let any =
        |test: &dyn Fn(&Match) -> bool| Guard::any(matches.iter().filter(|own| test(own)).map(|own| &own.rest.guard));
    let allowed = |all: Guard, source: &Source| all.and(&any(&|own| own.source == *source && !own.is_deny));
    needed.iter().fold(Guard::always(), allowed).and_not(&any(&|own| own.is_deny))
}

fn keys(needed: &[Source], matches: &[&Match]) -> Vec<Text> {
    let loosest = |source: &Source| {
        matches.iter().filter(|own| own.source == *source && !own.is_deny).min_by_key(|own| own.rest.tests.len())
    };
    let tests = needed.iter().filter_map(loosest).flat_map(|own| &own.rest.tests);
    let key = |clause: &Clause| match &clause.target {
        Target::Condition(test) if !test.key.ends_with(":aud") => Some(test.written_key.clone()),
        _ => None,
    };
    distinct(tests.filter_map(key))
}

impl Chance {
    pub fn certain() -> Rc<Self> {
        Rc::new(Self { sure: Guard::always(), possible: Guard::always(), keys: Vec::new() })
    }

    pub fn and(&self, other: &Self) -> Option<Rc<Self>> {
        let (sure, possible) = (self.sure.and(&other.sure), self.possible.and(&other.possible));
        let keys = distinct(self.keys.iter().chain(&other.keys).cloned());
        (!possible.is_never()).then(|| Rc::new(Self { sure, possible, keys }))
    }

    /// Whether this step can be taken under every setting that `other` can.
    pub fn covers(&self, other: &Self) -> bool {
        other.sure.implies(&self.sure) && other.possible.implies(&self.possible)
    }

    pub fn either(one: Option<Rc<Self>>, other: Option<Rc<Self>>) -> Option<Rc<Self>> {
        let (Some(first), Some(second)) = (&one, &other) else { return one.or(other) };
        match () {
            () if first.covers(second) && (first.keys.len() <= second.keys.len() || !second.covers(first)) => one,
            () if second.covers(first) => other,
            () => {
                let (sure, possible) = (first.sure.or(&second.sure), first.possible.or(&second.possible));
                Some(Rc::new(Self { sure, possible, keys: first.keys.clone() }))
            }
        }
    }
}
