//! The condition under which something exists, as a formula over facts about unknown values.

mod fact;
mod failure;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use fact::in_words;
pub use fact::{Fact, Predicate, Property};

use crate::sorting::sort_by_cached_key;
use crate::span::Span;
use crate::value::{Node, Shape, Text, Unknown};

/// A larger formula is folded into one opaque fact.
const MOST_SCENARIOS: usize = 24;
/// The limit on case splits for one implication. Past it, the answer is no.
const MOST_SPLITS: usize = 256;

/// Holds if all the facts of one of its scenarios do.
#[derive(Clone, PartialEq)]
pub struct Guard(Rc<[Scenario]>);

/// Facts that all hold, sorted by predicate.
pub type Scenario = Vec<Fact>;

impl Guard {
    pub fn always() -> Self {
        Self::constant(true)
    }

    pub fn never() -> Self {
        Self::constant(false)
    }

    pub fn constant(holds: bool) -> Self {
        Self(holds.then(Scenario::new).into_iter().collect())
    }

    /// Holds if the subject has the property.
    pub fn that(subject: Node, property: Property) -> Self {
        Self([vec![Fact { span: subject.span, predicate: Predicate::new(subject, property), holds: true }]].into())
    }

    /// Holds if an unknown list is not empty.
    pub fn has_items(list: &Unknown, span: Span) -> Self {
        Self::that(list.with_shape(Shape::List).at(span), Property::Empty).not()
    }

    /// Holds if the value counts as true.
    pub fn is_true(value: &Node) -> Self {
        match (value.as_guard(), value.as_scalar()) {
            (Some(guard), _) => guard.clone(),
            (_, Some(known @ ("true" | "1" | "false" | "0"))) => Self::constant(matches!(known, "true" | "1")),
            _ if value.is_null() => Self::never(),
            _ => Self::that(value.clone(), Property::True),
        }
    }

    /// Holds if the text equals `known`.
    pub fn is_text(text: &Node, known: &str) -> Self {
        let mut pieces = text.known_pieces();
        match text.as_scalar() {
            Some(own) => Self::constant(own == known),
            None if !pieces.all(|piece| known.contains(piece)) => Self::never(),
            None => Self::that(text.clone(), Property::Is(Node::text(known, text.span))),
        }
    }

    /// The same guard, with its facts placed at `span`.
    pub fn used_at(&self, span: Span) -> Self {
        let placed = |scenario: &Scenario| scenario.iter().map(|fact| Fact { span, ..fact.clone() }).collect();
        Self(self.0.iter().map(placed).collect())
    }

    pub fn is_always(&self) -> bool {
        self.0.first().is_some_and(Vec::is_empty)
    }

    pub fn is_never(&self) -> bool {
        self.0.is_empty()
    }

    pub fn scenarios(&self) -> &[Scenario] {
        &self.0
    }

    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.0.iter().flatten()
    }

    /// The facts that every scenario has.
    pub fn necessary_facts(&self) -> impl Iterator<Item = &Fact> {
        self.0.iter().take(1).flatten().filter(|fact| self.0.iter().all(|scenario| scenario.contains(fact)))
    }

    pub fn and(&self, other: &Self) -> Self {
        match (self.0.len(), other.0.len()) {
            _ if other.is_always() || self == other => self.clone(),
            _ if self.is_always() => other.clone(),
            (own, theirs) if own * theirs > 4 * MOST_SCENARIOS && own >= theirs => self.folded().and(other),
            (own, theirs) if own * theirs > 4 * MOST_SCENARIOS => other.and(self),
            _ => Self::simplified(
                self.0.iter().flat_map(|own| other.0.iter().filter_map(|theirs| joined(own, theirs))).collect(),
            ),
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        match () {
            () if other.is_never() || self == other => self.clone(),
            () if self.is_never() => other.clone(),
            () => Self::simplified(self.0.iter().chain(&*other.0).cloned().collect()),
        }
    }

    pub fn not(&self) -> Self {
        let mut result = Self::always();
        for scenario in self.0.iter() {
            if result.0.len() * scenario.len() > 4 * MOST_SCENARIOS {
                return self.folded().not();
            }
            result = result.and(&Self::simplified(scenario.iter().map(|fact| vec![fact.negated()]).collect()));
        }
        result
    }

    pub fn and_not(&self, other: &Self) -> Self {
        if self.implies(other) { Self::never() } else { self.and(&other.not()) }
    }

    pub fn any<'a>(guards: impl IntoIterator<Item = &'a Self>) -> Self {
        guards.into_iter().fold(Self::never(), |any, guard| any.or(guard))
    }

    /// True only if the implication is proved.
    pub fn implies(&self, other: &Self) -> bool {
        let mut splits = MOST_SPLITS;
        let covers = |scenario: &Scenario| {
            is_exhaustive(&scenario.iter().fold(other.0.to_vec(), |left, fact| given(&left, fact)), &mut splits)
        };
        other.is_always() || self == other || self.0.iter().all(covers)
    }

    /// The two never hold together.
    pub fn excludes(&self, other: &Self) -> bool {
        self.0.iter().all(|own| other.0.iter().all(|theirs| joined(own, theirs).is_none()))
    }

    /// `Some(true)` if `other` holds wherever this guard does, and `Some(false)` if it holds nowhere there.
    pub fn settles(&self, other: &Self) -> Option<bool> {
        if self.implies(other) { Some(true) } else { self.excludes(other).then_some(false) }
    }

    /// With each fact replaced by the truth that is given for it, if any.
    pub fn replacing(&self, truth: &dyn Fn(&Fact) -> Option<bool>) -> Self {
        let possible = self.0.iter().filter(|scenario| scenario.iter().all(|fact| truth(fact) != Some(false)));
        let open = |scenario: &Scenario| scenario.iter().filter(|fact| truth(fact).is_none()).cloned().collect();
        Self::simplified(possible.map(open).collect())
    }

    pub fn holds(&self, answer: &dyn Fn(&Predicate) -> bool) -> bool {
        self.0.iter().any(|scenario| scenario.iter().all(|fact| answer(&fact.predicate) == fact.holds))
    }

    /// Equal only for equal guards.
    pub fn key(&self) -> String {
        let mut key = String::new();
        for scenario in self.0.iter() {
            scenario.iter().for_each(|fact| key += &format!("{}{}", u8::from(fact.holds), fact.predicate.key()));
            key.push('|');
        }
        key
    }

    /// The values that the guard's facts are about.
    pub fn operands(&self) -> impl Iterator<Item = Node> {
        self.facts().flat_map(|fact| fact.predicate.operands()).cloned()
    }

    pub fn span(&self) -> Span {
        self.facts().next().map_or(Span::BUILT_IN, |fact| fact.span)
    }

    /// The guard in words, cut short if it is long.
    pub fn words(&self) -> Text {
        Unknown::guard(self).label().clone()
    }

    /// The guard as a value, to stand among a statement's conditions or to decide a choice.
    pub fn at(&self, span: Span) -> Node {
        Unknown::guard(self).at(span)
    }

    fn folded(&self) -> Self {
        Self::that(self.at(self.span()), Property::True)
    }

    /// Drops each scenario that another covers, and each fact that another scenario makes needless.
    fn simplified(mut scenarios: Vec<Scenario>) -> Self {
        let mut next = 0;
        while next < scenarios.len() {
            let own = scenarios.remove(next);
            if scenarios.iter().any(|wider| takes_in(wider, &own)) {
                continue;
            }
            let is_needless = |at: &usize| {
                let mut flipped = own.clone();
                flipped[*at] = own[*at].negated();
                scenarios.iter().any(|other| takes_in(other, &flipped))
            };
            let needless = (0..own.len()).find(is_needless);
            scenarios.insert(next, own);
            next = needless.map_or(next + 1, |at| {
                scenarios[next].remove(at);
                0
            });
        }
        sort_by_cached_key(&mut scenarios, |own| {
            (own.len(), own.iter().map(|fact| (fact.predicate.rank(), fact.holds)).collect::<Vec<_>>())
        });
        let guard = Self(scenarios.into());
        if guard.0.len() > MOST_SCENARIOS { guard.folded() } else { guard }
    }
}

/// `None` if the two contradict each other.
fn joined(one: &[Fact], other: &[Fact]) -> Option<Scenario> {
    let mut all = one.to_vec();
    for fact in other {
        match all.iter().find_map(|known| fact.given(known)) {
            Some(true) => continue,
            None if all.iter().all(|known| known.given(fact) != Some(false)) => {}
            _ => return None,
        }
        all.retain(|known| known.given(fact).is_none());
        all.insert(all.partition_point(|known| known.predicate.rank() < fact.predicate.rank()), fact.clone());
    }
    Some(all)
}

fn takes_in(wide: &[Fact], narrow: &[Fact]) -> bool {
    wide.iter().all(|fact| narrow.iter().any(|known| fact.given(known) == Some(true)))
}

fn given(scenarios: &[Scenario], known: &Fact) -> Vec<Scenario> {
    let possible = scenarios.iter().filter(|scenario| scenario.iter().all(|fact| fact.given(known) != Some(false)));
    possible.map(|scenario| scenario.iter().filter(|fact| fact.given(known).is_none()).cloned().collect()).collect()
}

/// Whether one of the scenarios always holds.
fn is_exhaustive(scenarios: &[Scenario], splits_left: &mut usize) -> bool {
    match scenarios.first().and_then(|scenario| scenario.first()) {
        _ if scenarios.iter().any(Vec::is_empty) => true,
        Some(fact) if *splits_left > 0 => {
            *splits_left -= 1;
            [fact.negated(), fact.clone()].iter().all(|known| is_exhaustive(&given(scenarios, known), splits_left))
        }
        _ => false,
    }
}

impl Default for Guard {
    fn default() -> Self {
        Self::always()
    }
}

impl Eq for Guard {}

impl Hash for Guard {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.facts().for_each(|fact| (fact.predicate.rank(), fact.holds).hash(state));
    }
}

/// `var.a is true and (var.b is set or var.c is not empty)`.
impl fmt::Display for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let deployed = self.on_failure(false);
        let shared: Vec<_> = deployed.necessary_facts().collect();
        let (mut lone, mut others) = (Vec::new(), Vec::new());
        for scenario in deployed.0.iter() {
            let own: Vec<_> = scenario.iter().filter(|fact| !shared.contains(fact)).collect();
            if let [only] = own[..] { lone.push(only) } else { others.push(all_of(own)) }
        }
        others.extend(in_words(&lone, true));
        tiny_sort::stable::sort(&mut others);
        let separator = if others.iter().any(|own| own.contains(" and ")) { ", or " } else { " or " };
        match (all_of(shared.clone()), others.join(separator)) {
            _ if deployed.facts().next().is_none() => f.write_str(if self.is_always() { "always" } else { "never" }),
            (shared, others) if shared.is_empty() || others.is_empty() => write!(f, "{shared}{others}"),
            (shared, others) if !others.contains(" or ") => write!(f, "{shared} and {others}"),
            (shared, others) => write!(f, "{shared} and ({others})"),
        }
    }
}

/// Joins facts with "and". "x is set" is left out if another fact about `x`, or a part of it, implies it.
fn all_of(facts: Vec<&Fact>) -> String {
    let is_implied = |fact: &Fact| {
        let says_more = |other: &&Fact| {
            let is_part = other.predicate.subject().label().starts_with(&(fact.predicate.subject().label() + "."));
            let is_filled = !matches!(other.predicate.property(), Property::Is(value) if value.as_str() != Some(""));
            let is_same = other.predicate.subject().label() == fact.predicate.subject().label();
            is_part || (is_same && (is_filled || other.holds))
        };
        fact.is_set() && facts.iter().any(says_more)
    };
    let said: Vec<_> = facts.iter().copied().filter(|fact| !is_implied(fact)).collect();
    in_words(&said, false).join(" and ")
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
