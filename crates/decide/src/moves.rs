//! The ways a request can stand higher on one side than on the other.

use policy_diff_core::TextSet;
use policy_diff_report::{Request, Side};
use policy_diff_source::Text;
use rustc_hash::FxHashMap;

use crate::Answer;
use crate::atoms::{ACTION, Literal};
use crate::sets::{Kind, Known, Syntax, ValueSet, Words};
use crate::space::{Group, Space};

/// Each goal first gets this many steps, so that a hard one cannot starve an easy one behind it.
const FIRST_ROUND_STEPS: u64 = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rise {
    /// An Allow that the low side lacks grants what nothing there did.
    Granted,
    /// A Deny that the high side lacks no longer applies.
    Lifted,
    /// A grant through the account became a direct one.
    Strengthened,
    /// [`Rise::Lifted`], and the request is now allowed.
    LiftedToAllowed,
    /// [`Rise::Lifted`], and the request is still not allowed.
    LiftedToNone,
    /// [`Rise::Strengthened`], and exactly from `delegated` to `allow`.
    DelegatedToAllowed,
}

/// Between them, these cover every request that moves.
pub const EVERY_RISE: [Rise; 3] = [Rise::Granted, Rise::Lifted, Rise::Strengthened];

/// A rule with no twin on the other side, or just its actions that the twin lacks.
struct Novelty {
    literals: Vec<Literal>,
    /// The actions to try one at a time in place of the first literal; `None` tries the rule whole.
    actions: Vec<Option<Text>>,
}

impl Space {
    /// A request within `region` that stands higher on the `high` side in this way.
    pub fn rise(&mut self, high: Side, rise: Rise, region: &[Literal]) -> Answer<Request> {
        let low = high.other();
        let (source, opposing, partners): (_, &[_], _) = match rise {
            Rise::Strengthened | Rise::DelegatedToAllowed if !self.has_strengths => return Answer::Impossible,
            Rise::Granted => ((high, Group::Allow), &[(low, Group::Allow), (high, Group::Deny)], None),
            Rise::Lifted => ((low, Group::Deny), &[(high, Group::Deny)], None),
            Rise::LiftedToAllowed => ((low, Group::Deny), &[(high, Group::Deny)], Some(high)),
            Rise::LiftedToNone => ((low, Group::Deny), &[(high, Group::Deny), (high, Group::Allow)], None),
            Rise::Strengthened => ((high, Group::Direct), &[(low, Group::Direct), (high, Group::Deny)], None),
            Rise::DelegatedToAllowed => {
                ((high, Group::Direct), &[(low, Group::Direct), (high, Group::Deny), (low, Group::Deny)], Some(low))
            }
        };
        let budget = self.atoms.budget.clone();
        let (mut is_sure, mut hard) = (true, Vec::new());
        let mut novelties = self.novelties(source.0, source.1, region.is_empty());
        novelties.retain(|novelty| !self.differ_in_action(region, &novelty.literals));
        for novelty in novelties {
            let mut goal = [&novelty.literals[..], region].concat();
            for action in novelty.actions.into_iter().take_while(|_| !budget.is_spent()) {
                if let Some(action) = action {
                    goal[0] = self.atoms.any_of(ACTION, Kind::Words(Syntax::Action), TextSet::from_iter([action]));
                }
                match budget
                    .capped(FIRST_ROUND_STEPS, || (self.seek_with(&goal, opposing, partners), budget.is_spent()))
                {
                    (Answer::Found(request), _) => return Answer::Found(request),
                    (_, true) => hard.push(goal.clone()),
                    (answer, false) => is_sure &= answer.is_impossible(),
                }
            }
        }
        let so_far = if is_sure && !budget.is_spent() { Answer::Impossible } else { Answer::Unknown };
        hard.iter().fold(so_far, |answer, goal| answer.or_else(|| self.seek_with(goal, opposing, partners)))
    }

    /// Like [`Space::seek`]; with `allowed_on`, some Allow of that side must match as well.
    pub fn seek_with(
        &mut self,
        goal: &[Literal],
        opposing: &[(Side, Group)],
        allowed_on: Option<Side>,
    ) -> Answer<Request> {
        let alone = self.seek(goal, opposing);
        let Some(side) = allowed_on.filter(|_| !alone.is_impossible()) else { return alone };
        (0..self.rules[side as usize].allow.len()).fold(Answer::Impossible, |answer, index| {
            answer.or_else(|| match &self.rules[side as usize].allow[index].literals {
                rule if self.differ_in_action(goal, rule) => Answer::Impossible,
                rule => self.seek(&[goal, rule].concat(), opposing),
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
    fn novelties<'s>(&'s self, side: Side, group: Group, by_action: bool) -> Vec<Novelty> {
        let mine = self.rules[side as usize].group(group);
        if mine.is_empty() {
            return Vec::new();
        }
        // A rule's literals are in field order, so its action list comes first.
        let split = |literals: &'_ [Literal]| {
            literals.first().is_some_and(|first| first.holds && self.atoms.field_of(*first) == ACTION)
        };
        let mut twins: FxHashMap<&[Literal], Vec<Option<Literal>>> = FxHashMap::default();
        for rule in self.rules[side.other() as usize].group(group) {
            let at = usize::from(split(&rule.literals));
            twins.entry(&rule.literals[at..]).or_default().push(rule.literals[..at].first().copied());
            self.atoms.budget.spend(10 + rule.literals.len());
        }
        let mut twin_actions: FxHashMap<&[Literal], TextSet> = FxHashMap::default();
        let mut novelty = |literals: &'s [Literal]| {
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
            Some(Novelty { literals: literals.to_vec(), actions: actions.unwrap_or(vec![None]) })
        };
        mine.iter().filter_map(|rule| novelty(&rule.literals)).collect()
    }
}
