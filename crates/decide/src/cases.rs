//! Splits a formula into cases, and searches each. What the two sides share cancels first.

use policy_diff_core::TextSet;
use policy_diff_report::{Request, Side};
use policy_diff_source::Text;
use rustc_hash::FxHashMap;

use crate::answer::Answer;
use crate::atoms::Literal;
use crate::demands::{Demands, Rulings};
use crate::fields::ACTION;
use crate::formula::{Formula, Ruling};
use crate::search::Conjunction;
use crate::sets::{Known, SetKind, ValueSet, WordSyntax, Words};
use crate::space::{Space, Truth};

/// Each goal first gets this many steps, so that a hard one cannot starve an easy one behind it.
const FIRST_ROUND_STEPS: u64 = 2_000_000;

/// One way for a formula to hold. All of it must.
#[derive(Clone, Default)]
pub struct Case {
    pub demands: Demands,
    /// Those of the required rulings that the literals already ensure.
    ensured: Rulings,
    literals: Vec<Literal>,
    /// Single statements that must not match.
    avoided: Vec<Conjunction>,
}

/// A rule with no twin on the other side, or just its actions that the twin lacks.
struct Unshared {
    literals: Vec<Literal>,
    /// The actions to try one at a time in place of the first literal; `None` tries the rule whole.
    actions: Vec<Option<Text>>,
}

impl Case {
    /// Every request of the other case is one of this.
    fn takes_in(&self, other: &Self) -> bool {
        other.demands.includes(self.demands) && self.avoided.is_empty() && self.literals == other.literals
    }
}

fn assume(cases: &mut Vec<Case>, truth: Truth) {
    match truth {
        Truth::Always(true) => {}
        Truth::Always(false) => cases.clear(),
        Truth::When(literal) => cases.iter_mut().for_each(|case| case.literals.push(literal)),
    }
}

impl Space {
    /// Between them, they hold exactly the formula's requests.
    pub fn cases(&mut self, formula: &Formula) -> Vec<Case> {
        let mut cases = self.narrowed(vec![Case::default()], formula, true);
        cases.retain(|case| !case.demands.is_contradictory());
        if cases.len() < 2 {
            return cases;
        }
        let mut kept: Vec<Case> = Vec::with_capacity(cases.len());
        for case in cases {
            if !kept.iter().any(|wider| wider.takes_in(&case)) {
                kept.retain(|narrower| !case.takes_in(narrower));
                kept.push(case);
            }
        }
        kept
    }

    /// What is left of the cases where the formula holds or, without `holds`, where it fails.
    fn narrowed(&mut self, mut cases: Vec<Case>, formula: &Formula, holds: bool) -> Vec<Case> {
        let signed = |truth: Truth| if holds { truth } else { !truth };
        match (formula, holds) {
            _ if cases.is_empty() => {}
            (Formula::Not(inner), _) => return self.narrowed(cases, inner, !holds),
            (Formula::All(parts), true) | (Formula::Any(parts), false) => {
                return parts.iter().fold(cases, |cases, part| self.narrowed(cases, part, holds));
            }
            (Formula::All(parts), false) | (Formula::Any(parts), true) => {
                return parts.iter().flat_map(|part| self.narrowed(cases.clone(), part, holds)).collect();
            }
            (Formula::Passes(clauses), true) | (Formula::Passes(clauses @ [_]), false) => {
                clauses.iter().for_each(|clause| assume(&mut cases, signed(self.asked_clause(clause))));
            }
            (Formula::Passes(clauses), false) => {
                return clauses
                    .chunks(1)
                    .flat_map(|one| self.narrowed(cases.clone(), &Formula::Passes(one), false))
                    .collect();
            }
            (Formula::Names(clause, value), _) => assume(&mut cases, signed(self.names(clause, value))),
            (&Formula::Policy(side, ruling), _) => {
                for Case { demands, .. } in &mut cases {
                    let rulings = if holds { &mut demands.required } else { &mut demands.opposed };
                    *rulings = rulings.with(side, self.plainest(ruling));
                }
            }
            (&Formula::WithinCaps(side), _) => {
                let each = (0..self.caps).map(|cap| Formula::Policy(side, Ruling::LetsThrough(cap)));
                return self.narrowed(cases, &Formula::All(each.collect()), holds);
            }
            (&Formula::Statement(side, index, ruling), _) => {
                let ruling = self.plainest(ruling);
                match self.statements[side].get(index).and_then(|rules| rules.group(ruling).first()) {
                    None => assume(&mut cases, signed(Truth::Always(false))),
                    Some(rule) if !holds => cases.iter_mut().for_each(|case| case.avoided.push(rule.clone())),
                    Some(rule) => cases.iter_mut().for_each(|case| {
                        case.literals.reserve(rule.literals.len() + 2);
                        case.literals.extend(&rule.literals);
                        case.demands.required = case.demands.required.with(side, ruling);
                        case.ensured = case.ensured.with(side, ruling);
                    }),
                }
            }
        }
        cases
    }

    /// Where every Allow is direct, the two rulings are one.
    fn plainest(&self, ruling: Ruling) -> Ruling {
        if ruling == Ruling::AllowsDirectly && !self.has_strengths { Ruling::Allows } else { ruling }
    }

    pub fn solve(&mut self, case: &Case) -> Answer<Request> {
        if self.ruled_out.iter().any(|demands| case.demands.includes(*demands)) {
            return Answer::Impossible;
        }
        let required = case.demands.required.without(case.ensured);
        // A rule that the opposed side has too cannot be the one that matches.
        let answer = match required.iter().find(|(side, ruling)| case.demands.opposed.has(side.other(), *ruling)) {
            Some((side, ruling)) => {
                self.seek_unshared(case, side, ruling, required.without(Rulings::default().with(side, ruling)))
            }
            None => self.seek_with(&case.literals, case, required),
        };
        if answer.is_impossible()
            && case.literals.is_empty()
            && case.avoided.is_empty()
            && case.ensured == Rulings::default()
        {
            self.ruled_out.push(case.demands);
        }
        answer
    }

    fn seek_unshared(&mut self, case: &Case, side: Side, ruling: Ruling, required: Rulings) -> Answer<Request> {
        let (budget, region) = (self.atoms.budget.clone(), &case.literals[..]);
        let (mut is_sure, mut hard) = (true, Vec::new());
        let mut unshared = self.unshared(side, ruling, region.is_empty());
        if unshared.is_empty() {
            return Answer::Impossible;
        }
        unshared.retain(|rule| !self.differ_in_action(region, &rule.literals));
        for rule in unshared {
            let mut goal = [&rule.literals[..], region].concat();
            for action in rule.actions.into_iter().take_while(|_| !budget.is_spent()) {
                if let Some(action) = action {
                    goal[0] =
                        self.atoms.any_of(ACTION, SetKind::Words(WordSyntax::Action), TextSet::from_iter([action]));
                }
                match budget.capped(FIRST_ROUND_STEPS, || (self.seek_with(&goal, case, required), budget.is_spent())) {
                    (Answer::Found(request), _) => return Answer::Found(request),
                    (_, true) => hard.push(goal.clone()),
                    (answer, false) => is_sure &= answer.is_impossible(),
                }
            }
        }
        let so_far = if is_sure && !budget.is_spent() { Answer::Impossible } else { Answer::Undecided };
        hard.iter().fold(so_far, |answer, goal| answer.or_else(|| self.seek_with(goal, case, required)))
    }

    /// A request that satisfies the goal, matches some rule of each required ruling, and none that the case opposes.
    fn seek_with(&mut self, goal: &[Literal], case: &Case, required: Rulings) -> Answer<Request> {
        let alone = self.seek(goal, case.demands, &case.avoided);
        let Some((side, ruling)) = required.iter().next().filter(|_| !alone.is_impossible()) else { return alone };
        let rest = required.without(Rulings::default().with(side, ruling));
        (0..self.rules[side].group(ruling).len()).fold(Answer::Impossible, |answer, index| {
            answer.or_else(|| match &self.rules[side].group(ruling)[index].literals {
                rule if self.differ_in_action(goal, rule) => Answer::Impossible,
                rule => self.seek_with(&[goal, rule].concat(), case, rest),
            })
        })
    }

    /// The goal names one action and the rule does not match it, which settles most rules without a search.
    fn differ_in_action(&self, goal: &[Literal], rule: &[Literal]) -> bool {
        let action_list = |literal: &Literal| match self.atoms.set_of(*literal) {
            ValueSet { known: Known::Words(words), templates, .. } if templates.is_empty() => {
                (self.atoms.field_of(*literal) == ACTION).then_some(words)
            }
            _ => None,
        };
        let named = goal.iter().filter(|literal| literal.holds).filter_map(action_list);
        let mut named = named.filter(|words| words.globs.is_empty() && words.literals.len() == 1);
        let budget = &self.atoms.budget;
        let differs = |(named, first): (&Words, &Literal)| {
            action_list(first).is_some_and(|listed| listed.contains(&named.literals[0], budget) != first.holds)
        };
        named.next().zip(rule.first()).is_some_and(differs) && !budget.is_spent()
    }

    /// Cancels the (body, action) pairs that both sides share. Without `by_action`, rules stay whole.
    fn unshared<'s>(&'s self, side: Side, group: Ruling, by_action: bool) -> Vec<Unshared> {
        let mine = self.rules[side].group(group);
        if mine.is_empty() {
            return Vec::new();
        }
        // A rule's literals are in field order, so its action list comes first.
        let split = |literals: &'_ [Literal]| {
            literals.first().is_some_and(|first| first.holds && self.atoms.field_of(*first) == ACTION)
        };
        let mut twins: FxHashMap<&[Literal], Vec<Option<Literal>>> = FxHashMap::default();
        for rule in self.rules[side.other()].group(group) {
            let at = usize::from(split(&rule.literals));
            twins.entry(&rule.literals[at..]).or_default().push(rule.literals[..at].first().copied());
            self.atoms.budget.spend(10 + rule.literals.len());
        }
        let mut twin_actions: FxHashMap<&[Literal], TextSet> = FxHashMap::default();
        let mut own_part = |literals: &'s [Literal]| {
            let (action, body) = literals.split_at(usize::from(split(literals)));
            let twins = twins.get(body).map_or(&[][..], Vec::as_slice);
            if twins.contains(&None) || twins.contains(&action.first().copied()) {
                return None;
            }
            let actions = action.first().filter(|_| by_action).map(|list| {
                let listed = |list: &Literal| &self.atoms.set_of(*list).source;
                let shared =
                    twin_actions.entry(body).or_insert_with(|| TextSet::union(twins.iter().flatten().map(listed)));
                self.atoms.budget.spend(10 * listed(list).len());
                listed(list).without(shared).cloned().map(Some).collect()
            });
            Some(Unshared { literals: literals.to_vec(), actions: actions.unwrap_or(vec![None]) })
        };
        mine.iter().filter_map(|rule| own_part(&rule.literals)).collect()
    }
}
