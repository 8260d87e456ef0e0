//! The diff of the guards under which two paired statements exist.

use policy_diff_core::Clause;
use policy_diff_report::{ElementView, PerSide, Row, Side};
use policy_diff_source::{Fact, Text};

use super::judged::{Differ, access};
use super::rows::{Mark, label, row};

impl Differ<'_, '_> {
    /// What both guards need stands once, and the rest is the change. One that many statements share is listed once.
    pub(super) fn reguarded(
        &mut self,
        pair: PerSide<usize>,
        clauses: PerSide<Option<&Clause>>,
        matches_more: PerSide<bool>,
    ) -> ElementView {
        let guards = clauses.map(|clause| clause.and_then(Clause::as_guard).cloned().unwrap_or_default());
        let is_shared = |fact: &Fact| guards.iter().all(|guard| guard.necessary_facts().any(|own| own == fact));
        let is_marked = |side: Side| clauses[side].is_some_and(|clause| label(clause) != &*guards[side].words());
        let alternatives = guards
            .as_ref()
            .map(|guard| guard.replacing(&|fact| guard.necessary_facts().find(|own| *own == fact).map(|_| true)));
        let is_same = |fact: &Fact| {
            is_shared(fact)
                || (alternatives.before == alternatives.after && alternatives.after.facts().any(|own| own == fact))
        };
        let part = |side: Side, same: bool| guards[side].replacing(&|fact| (is_same(fact) != same).then_some(true));
        let texts = PerSide::from_fn(|side| match part(side, false) {
            _ if is_marked(side) => clauses[side].map(|clause| Text::from(label(clause))),
            own => (!own.is_always()).then(|| own.words()),
        });
        let marks = PerSide::from_fn(|side| {
            let Some((text, clause)) = texts[side].as_ref().zip(clauses[side]) else { return Mark::Plain };
            let place = (side, pair[side]);
            let effect = access(self.statement(place), matches_more[side]);
            self.record_once(place, clause.element(), text, clause.span, effect);
            Mark::Real(effect, self.locator.location(clause.span))
        });
        let shared = part(Side::After, true);
        let same = (!shared.is_always()).then(|| Row::Same(shared.words().to_string()));
        let rows = same.into_iter().chain([row(texts.as_ref().map(Option::as_deref), marks)]).collect();
        ElementView { name: "When".into(), qualifier: None, rows }
    }
}
