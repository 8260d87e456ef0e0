//! Going through a collection, and `for` expressions.

use std::collections::BTreeMap;

use hcl_edit::expr::ForExpr;
use policy_diff_source::{Node, Parsed, Shape, Span};

use super::Evaluator;
use crate::configuration::term::{HclTerm, Referent, TermField};
use crate::configuration::types::TermType;

pub(super) struct Turns {
    /// Keys and values.
    pub pairs: Vec<(HclTerm, HclTerm)>,
    /// The collection, if it is unknown. One pair then stands for each of its own.
    pub over: Option<HclTerm>,
    /// Some pairs may turn out to be one, and they come in no known order.
    pub is_unordered: bool,
}

impl<'a> Evaluator<'a> {
    /// `names` are what to call the key and the value of an unknown collection.
    pub(super) fn turns(&mut self, collection: &HclTerm, names: [&str; 2]) -> Parsed<Turns> {
        let span = collection.span;
        let known = |pairs: Vec<_>, is_unordered| Turns { pairs, over: None, is_unordered };
        let turns = if let Ok(fields) = collection.fields() {
            known(fields.iter().map(|field| (field.key.clone(), field.value.clone())).collect(), false)
        } else if let Ok(items) = collection.items() {
            let key =
                |place, item: &HclTerm| if collection.is_set() { item.clone() } else { HclTerm::count(place, span) };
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
        Ok(Turns { pairs: vec![(key, value)], over: Some(collection.clone()), is_unordered: false })
    }

    /// The turn that the instance of a block with an unknown `count` or `for_each` stands for.
    pub(super) fn turns_of_instance(&mut self, place: usize, span: Span) -> Option<Turns> {
        let repetition = self.instances[place].repetition.clone()?;
        let pairs = vec![(repetition.key, self.reference(place, span))];
        Some(Turns { pairs, over: Some(repetition.unknown?.0), is_unordered: false })
    }

    /// Runs one turn. That of an unknown collection may never be run, so its errors are not certain.
    pub(super) fn turn<T>(
        &mut self,
        turns: &Turns,
        bindings: Vec<(&'a str, HclTerm)>,
        work: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let (outer, loops) = (self.frame.bindings.len(), self.frame.unknown_loops);
        self.frame.bindings.extend(bindings);
        self.frame.unknown_loops += usize::from(turns.over.is_some());
        let result = if turns.over.is_some() { self.tentatively(work).map(|done| done.0) } else { work(self) };
        self.frame.bindings.truncate(outer);
        self.frame.unknown_loops = loops;
        result
    }

    pub(super) fn for_expression(&mut self, each: &'a ForExpr, span: Span) -> Parsed<HclTerm> {
        let collection = self.evaluate(&each.intro.collection_expr)?;
        let (key_name, value_name) =
            (each.intro.key_var.as_ref().map(|name| name.as_str()), each.intro.value_var.as_str());
        let turns = self.turns(&collection, [key_name.unwrap_or("key"), value_name])?;
        let mut entries = Vec::new();
        for pair in &turns.pairs {
            entries.extend(self.turn(&turns, bindings(key_name, value_name, pair), |this| this.entry(each))?);
        }
        let ignores_order =
            each.key_expr.is_some() && !each.grouping && turns.pairs.iter().all(|pair| pair.1.is_known());
        let is_exact = turns.over.is_none()
            && (ignores_order || !turns.is_unordered)
            && entries.iter().all(|entry| entry.condition.is_none());
        if is_exact && let Some(result) = self.collected(&entries, each, span)? {
            return Ok(result);
        }
        self.unknown_entries(&entries, &turns, each, span)
    }

    fn entry(&mut self, each: &'a ForExpr) -> Parsed<Option<LoopEntry>> {
        let mut condition = each.cond.as_ref().map(|condition| self.evaluate(&condition.expr)).transpose()?;
        match condition.as_ref().and_then(|condition| self.observed(condition.to_bool())) {
            Some(false) => return Ok(None),
            Some(true) => condition = None,
            None => {}
        }
        let evaluate = |this: &mut Self| {
            Ok((each.key_expr.as_ref().map(|key| this.evaluate(key)).transpose()?, this.evaluate(&each.value_expr)?))
        };
        let (key, value) = if condition.is_some() { self.tentatively(evaluate)?.0 } else { evaluate(self)? };
        Ok(Some(LoopEntry { key, value, condition }))
    }

    fn collected(&mut self, entries: &[LoopEntry], each: &ForExpr, span: Span) -> Parsed<Option<HclTerm>> {
        if each.key_expr.is_none() {
            return Ok(Some(HclTerm::tuple(entries.iter().map(|entry| entry.value.clone()), span)));
        }
        let pairs: Vec<_> =
            entries.iter().filter_map(|entry| Some((entry.key.clone()?, entry.value.clone()))).collect();
        let mut groups = BTreeMap::<_, (TermField, Vec<HclTerm>)>::new();
        for (key, value) in &pairs {
            let Ok(field) = TermField::keyed(key, value.clone()) else {
                return (!each.grouping).then(|| self.object_of(pairs.clone(), span)).transpose();
            };
            groups.entry(field.name.clone()).or_insert((field, Vec::new())).1.push(value.clone());
        }
        if !each.grouping && groups.len() < pairs.len() {
            self.frame.errors += 1;
            return Ok(None);
        }
        let field = |(field, values): (TermField, _)| {
            if each.grouping { field.with(HclTerm::tuple(values, span)) } else { field }
        };
        Ok(Some(HclTerm::object(groups.into_values().map(field), span)))
    }

    fn unknown_entries(&mut self, entries: &[LoopEntry], turns: &Turns, each: &ForExpr, span: Span) -> Parsed<HclTerm> {
        let mut items = Vec::new();
        for entry in entries {
            let mut item = entry.value.clone();
            if let Some(key) = &entry.key {
                item = HclTerm::tuple([key.clone(), item], span);
            }
            if let Some(condition) = &entry.condition {
                let kept = self.derive("if", &[item.clone(), condition.clone()], TermType::Unknown, span)?;
                item = kept.shaped(Shape::Items).labelled(&format!("{} if {}", item.label(), condition.label()));
            }
            items.push(item);
        }
        let (items, is_list) = (HclTerm::tuple(items, span), each.key_expr.is_none());
        let function = match (is_list, each.grouping, turns.is_unordered) {
            (true, _, false) => "for",
            (true, _, true) => "for, unordered",
            (_, false, _) => "for, by key",
            (_, true, _) => "for, grouped by key",
        };
        let result = self.for_each_of(function, &items, turns.over.as_ref(), span)?;
        Ok(match (is_list, &turns.over) {
            (true, None) => result.shaped(Shape::List).outlined(items.node()),
            (true, Some(_)) => result.shaped(Shape::List),
            _ => result,
        })
    }

    /// What is made by going through an unknown collection.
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

struct LoopEntry {
    key: Option<HclTerm>,
    value: HclTerm,
    /// Its `if`, where that is unknown.
    condition: Option<HclTerm>,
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
