//! Loops over a collection. A turn is one iteration.

use policy_diff_source::{Guard, Node, Parsed, Span};

use super::Evaluator;
use crate::configuration::term::{HclTerm, MOST_LEAVES, PossibleEntry, Referent, TermField};
use crate::configuration::types::TermType;

pub(super) struct Turns {
    /// Keys and values.
    pub pairs: Vec<(HclTerm, HclTerm)>,
    /// The collection, if it is unknown. One pair then stands for all of its items.
    pub over: Option<HclTerm>,
    /// Some pairs may turn out to be equal, and they come in no known order.
    pub is_unordered: bool,
}

/// One key and value, which the collection has only under a guard.
pub(super) struct Turn {
    pub pair: (HclTerm, HclTerm),
    pub guard: Guard,
    /// The unknown collection, if the pair stands for all of its items.
    pub over: Option<HclTerm>,
}

impl<'a> Evaluator<'a> {
    /// The turns of a loop whose order does not matter, each guarded by whether the collection has its item.
    pub(super) fn possible_turns(&mut self, collection: &HclTerm, names: [&str; 2]) -> Parsed<Vec<Turn>> {
        let mut all = Vec::new();
        for (guard, own) in collection.alternatives(&self.frame.assumed, MOST_LEAVES) {
            let mut found = Vec::new();
            match own.entries() {
                Some(entries) => {
                    for (place, entry) in entries.iter().enumerate() {
                        found.push(self.turn_of_entry(&own, place, entry, names)?);
                    }
                }
                None => {
                    let Turns { pairs, over, .. } = self.turns(&own, names)?;
                    let guard = if over.is_some() { own.filled() } else { Guard::always() };
                    found.extend(pairs.into_iter().map(|pair| Turn { pair, guard: guard.clone(), over: over.clone() }));
                }
            }
            all.extend(found.into_iter().map(|turn| Turn { guard: guard.and(&turn.guard), ..turn }));
        }
        all.retain(|turn| !turn.guard.is_never());
        Ok(all)
    }

    fn turn_of_entry(
        &mut self,
        collection: &HclTerm,
        place: usize,
        entry: &PossibleEntry,
        names: [&str; 2],
    ) -> Parsed<Turn> {
        let span = collection.span;
        let mut turn = match entry.is_spliced {
            true => self.unknown_turn(&entry.value, names)?,
            false => Turn { pair: (entry.value.clone(), entry.value.clone()), guard: Guard::always(), over: None },
        };
        turn.pair.0 = match &entry.key {
            // The members of a set are its keys.
            Some(_) if entry.is_spliced => turn.pair.1.clone(),
            Some(key) => key.clone(),
            None => {
                let operands = [collection.clone(), HclTerm::count(place, span), turn.pair.0];
                self.derive("index of", &operands, TermType::Number, span)?.labelled(names[0])
            }
        };
        Ok(Turn { guard: entry.guard.and(&turn.guard), ..turn })
    }

    /// `names` are what to call the key and the value of an unknown collection.
    pub(super) fn turns(&mut self, collection: &HclTerm, names: [&str; 2]) -> Parsed<Turns> {
        let span = collection.span;
        let known = |pairs: Vec<_>, is_unordered| Turns { pairs, over: None, is_unordered };
        let turns = if let Ok(fields) = collection.fields() {
            known(fields.iter().map(|field| (field.key.clone(), field.value.clone())).collect(), false)
        } else if let Ok(items) = collection.items() {
            let key = |place, item: &HclTerm| match HclTerm::count(place, span) {
                _ if collection.is_set() => item.clone(),
                index if self.may_be_set(collection) => {
                    HclTerm::derived("key", &[index, item.clone()], TermType::Unknown, span).labelled(names[0])
                }
                index => index,
            };
            known(items.iter().enumerate().map(|(place, item)| (key(place, item), item.clone())).collect(), false)
        } else if let Some(members) = collection.as_unknown().and_then(|unknown| unknown.members.as_ref()) {
            known(members.iter().map(|member| (member.clone(), member.clone())).collect(), true)
        } else if let Some(Referent::Instances(place, 1)) = collection.referent()
            && let Some(turns) = self.turns_of_instance(place, span).filter(|_| self.frame.unknown_loops == 0)
        {
            turns
        } else {
            self.observed(collection.items());
            self.unknown_turns(collection, names)?
        };
        self.expansion.spend(turns.pairs.len(), span)?;
        Ok(turns)
    }

    pub(super) fn unknown_turns(&mut self, collection: &HclTerm, names: [&str; 2]) -> Parsed<Turns> {
        let Turn { pair, over, .. } = self.unknown_turn(collection, names)?;
        Ok(Turns { pairs: vec![pair], over, is_unordered: false })
    }

    pub(super) fn unknown_turn(&mut self, collection: &HclTerm, names: [&str; 2]) -> Parsed<Turn> {
        let span = collection.span;
        self.pay_for(collection)?;
        let level = Node::text(self.frame.unknown_loops.to_string(), span);
        let part = |what, name, of_type| {
            let operands = std::slice::from_ref(collection);
            HclTerm::derived_with(what, operands, vec![level.clone()], of_type, span).labelled(name)
        };
        let (key_type, value_type) = match collection.of_type() {
            TermType::List(of) => (TermType::Number, (*of).clone()),
            TermType::Map(of) => (TermType::String, (*of).clone()),
            TermType::Set(of) => (TermType::Unknown, (*of).clone()),
            _ => (TermType::Unknown, TermType::Unknown),
        };
        let value = part("each value", names[1], value_type);
        let is_set = matches!(collection.of_type(), TermType::Set(_));
        let key = if is_set { value.clone() } else { part("each key", names[0], key_type).never_null() };
        Ok(Turn { pair: (key, value), guard: collection.filled(), over: Some(collection.clone()) })
    }

    /// The turn that the instance of a block with an unknown `count` or `for_each` stands for.
    pub(super) fn turns_of_instance(&mut self, place: usize, span: Span) -> Option<Turns> {
        let repetition = self.instances[place].repetition.clone()?;
        let pairs = vec![(repetition.key, self.reference(place, span))];
        Some(Turns { pairs, over: Some(repetition.over?), is_unordered: false })
    }

    /// Runs one turn. A turn over an unknown collection may never run, so its errors are not certain.
    pub(super) fn turn<T>(
        &mut self,
        is_unknown: bool,
        bindings: Vec<(&'a str, HclTerm)>,
        work: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let (outer, loops) = (self.frame.bindings.len(), self.frame.unknown_loops);
        self.frame.bindings.extend(bindings);
        self.frame.unknown_loops += usize::from(is_unknown);
        let result = if is_unknown { self.tentatively(work).map(|done| done.0) } else { work(self) };
        self.frame.bindings.truncate(outer);
        self.frame.unknown_loops = loops;
        result
    }

    /// The unknown result of a loop over an unknown collection.
    pub(super) fn for_each_of(
        &mut self,
        function: &str,
        made: &HclTerm,
        over: Option<&HclTerm>,
        span: Span,
    ) -> Parsed<HclTerm> {
        let operands: Vec<_> = [made].into_iter().chain(over).cloned().collect();
        let result = self.derive(function, &operands, TermType::Unknown, span)?;
        Ok(result.labelled(&operands.iter().map(HclTerm::label).collect::<Vec<_>>().join(" for each of ")))
    }
}

pub(super) fn bindings<'a>(
    key_name: Option<&'a str>,
    value_name: &'a str,
    pair: &(HclTerm, HclTerm),
) -> Vec<(&'a str, HclTerm)> {
    key_name.map(|name| (name, pair.0.clone())).into_iter().chain([(value_name, pair.1.clone())]).collect()
}

/// The value of `each`, or of a dynamic block's iterator.
pub(super) fn iterator((key, value): &(HclTerm, HclTerm)) -> HclTerm {
    HclTerm::object([TermField::new("key", key.clone()), TermField::new("value", value.clone())], value.span)
}
