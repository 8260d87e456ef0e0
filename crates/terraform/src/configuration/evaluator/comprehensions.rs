//! `for` expressions.

use policy_diff_source::sorting::grouped;
use policy_diff_source::{Guard, Node, Parsed, Shape, Span};
use rustc_hash::FxHashSet;

use super::Evaluator;
use super::loops::{Turn, Turns, bindings};
use crate::configuration::hcl::Comprehension;
use crate::configuration::term::{Form, HclTerm, PossibleEntry, TermField};
use crate::configuration::types::TermType;

struct LoopEntry {
    key: Option<HclTerm>,
    value: HclTerm,
    /// The condition under which the collection has the item and the `if` holds.
    guard: Guard,
}

impl<'a> Evaluator<'a> {
    pub(super) fn for_expression(&mut self, each: &'a Comprehension, span: Span) -> Parsed<HclTerm> {
        let collection = self.evaluate(&each.head.collection)?;
        self.distributed(&[collection], span, &|this, own| this.comprehension(each, &own[0], span))
    }

    fn comprehension(&mut self, each: &'a Comprehension, collection: &HclTerm, span: Span) -> Parsed<HclTerm> {
        let (key_name, value_name) = (each.head.key.as_deref(), each.head.value.as_str());
        let names = [key_name.unwrap_or("key"), value_name];
        let (turns, is_unordered) = if collection.entries().is_some_and(|all| all.iter().all(|own| !own.is_spliced)) {
            (self.possible_turns(collection, names)?, true)
        } else {
            let Turns { pairs, over, is_unordered } = self.turns(collection, names)?;
            (
                pairs.into_iter().map(|pair| Turn { pair, guard: Guard::always(), over: over.clone() }).collect(),
                is_unordered,
            )
        };
        let mut entries = Vec::new();
        for Turn { pair, guard, over } in &turns {
            entries.extend(
                self.turn(over.is_some(), bindings(key_name, value_name, pair), |this| this.entry(each, guard))?,
            );
        }
        let over = turns.first().and_then(|turn| turn.over.as_ref());
        let ignores_order = each.key.is_some() && !each.grouping && turns.iter().all(|turn| turn.pair.1.is_known());
        let is_whole = entries.iter().all(|entry| self.frame.assumed.implies(&entry.guard));
        if (entries.is_empty() || (over.is_none() && (ignores_order || !is_unordered) && is_whole))
            && let Some(result) = self.collected(&entries, each, span)?
        {
            return Ok(result);
        }
        // An `if` that does not depend on the item keeps all items or none.
        if let ([only], [turn]) = (&mut entries[..], &turns[..])
            && over.is_some()
            && !is_whole
            && !rests_on(&only.guard, &turn.pair)
        {
            let guard = std::mem::take(&mut only.guard);
            let all = self.unknown_entries(&entries, over, is_unordered, each, span)?;
            let none = if each.key.is_some() { HclTerm::object([], span) } else { HclTerm::tuple([], span) };
            return self.either(&guard, all, none, span);
        }
        self.unknown_entries(&entries, over, is_unordered, each, span)
    }

    fn entry(&mut self, each: &'a Comprehension, exists: &Guard) -> Parsed<Option<LoopEntry>> {
        let mut guard = exists.clone();
        if let Some(condition) = &each.condition {
            let own = self.only_where(exists, |this| {
                let value = this.evaluate(condition)?;
                this.guard_of(&value, this.syntax.span(condition))
            })?;
            guard = guard.and(&own);
        }
        if guard.is_never() {
            return Ok(None);
        }
        let evaluate = |this: &mut Self| {
            Ok((each.key.as_ref().map(|key| this.evaluate(key)).transpose()?, this.evaluate(&each.value)?))
        };
        let (key, value) = self.only_where(&guard, evaluate)?;
        Ok(Some(LoopEntry { key, value, guard }))
    }

    fn collected(&mut self, entries: &[LoopEntry], each: &Comprehension, span: Span) -> Parsed<Option<HclTerm>> {
        if each.key.is_none() {
            return Ok(Some(HclTerm::tuple(entries.iter().map(|entry| entry.value.clone()), span)));
        }
        let pairs: Vec<_> =
            entries.iter().filter_map(|entry| Some((entry.key.clone()?, entry.value.clone()))).collect();
        let mut fields = Vec::new();
        for (key, value) in &pairs {
            let Ok(field) = TermField::keyed(key, value.clone()) else {
                return (!each.grouping).then(|| self.object_of(pairs.clone(), span)).transpose();
            };
            fields.push((field.name.clone(), (field, value)));
        }
        let groups = grouped(fields);
        if !each.grouping && groups.len() < pairs.len() {
            self.frame.errors += 1;
            return Ok(None);
        }
        let field = |(_, group): &(_, Vec<(TermField, &HclTerm)>)| {
            let (first, values) = (group[0].0.clone(), group.iter().map(|(_, value)| (*value).clone()));
            if each.grouping { first.with(HclTerm::tuple(values, span)) } else { first }
        };
        Ok(Some(HclTerm::object(groups.iter().map(field), span)))
    }

    fn unknown_entries(
        &mut self,
        entries: &[LoopEntry],
        over: Option<&HclTerm>,
        is_unordered: bool,
        each: &Comprehension,
        span: Span,
    ) -> Parsed<HclTerm> {
        let mut items = Vec::new();
        for entry in entries {
            let mut item = entry.value.clone();
            if let Some(key) = &entry.key {
                item = HclTerm::tuple([key.clone(), item], span);
            }
            if !self.frame.assumed.implies(&entry.guard) {
                let condition = &HclTerm::boolean(&entry.guard, span);
                let kept = self.derive("if", &[item.clone(), condition.clone()], TermType::Unknown, span)?;
                item = kept.shaped(Shape::Items).labelled(&format!("{} if {}", item.label(), entry.guard));
            }
            items.push(item);
        }
        let (items, is_list) = (HclTerm::tuple(items, span), each.key.is_none());
        let function = match (is_list, each.grouping, is_unordered) {
            (true, _, false) => "for",
            (true, _, true) => "for, unordered",
            (_, false, _) => "for, by key",
            (_, true, _) => "for, grouped by key",
        };
        let result = self.for_each_of(function, &items, over, span)?;
        let result = if is_list { result.shaped(Shape::List) } else { result };
        let possible = |entry: &LoopEntry| PossibleEntry {
            guard: entry.guard.clone(),
            key: entry.key.clone(),
            value: entry.value.clone(),
            is_spliced: false,
        };
        Ok(match over {
            Some(over) if entries.iter().all(|entry| self.frame.assumed.implies(&entry.guard)) => {
                result.formed(Form::Filled(over.filled().and(&Guard::constant(!entries.is_empty()))))
            }
            Some(over) => result.clone().formed(Form::Filled(over.filled().and(&result.filled()))),
            None if is_list => result.listing(entries.iter().map(possible).collect()),
            None if !each.grouping => result.formed(Form::Entries(entries.iter().map(possible).collect())),
            _ => result,
        })
    }
}

/// Whether the guard depends on a turn's key or value.
fn rests_on(guard: &Guard, (key, value): &(HclTerm, HclTerm)) -> bool {
    let own = [key.node(), value.node()];
    let mut waiting: Vec<_> = guard.operands().collect();
    let mut entered = FxHashSet::default();
    while let Some(next) = waiting.pop() {
        let is_own =
            |node: &Node| node.unknowns().any(|unknown| own.iter().any(|own| own.as_unknown() == Some(unknown)));
        let found = next.any(&mut |node| {
            let below = node.unknowns().filter(|unknown| entered.insert(unknown.digest()));
            waiting.extend(below.flat_map(|unknown| unknown.operands().iter().chain(unknown.dependencies())).cloned());
            is_own(node)
        });
        if found {
            return true;
        }
    }
    own.iter().any(|own| own.as_unknown().is_none())
}
