//! The instances that `count` and `for_each` make of a block, and where each exists.

use std::ops::Range;
use std::rc::Rc;

use policy_diff_source::{Guard, Parsed, Shape, Span, Unknown};

use super::instances::INSTANCE_COST;
use super::loops::{Turn, iterator};
use super::{BlockInstance, Evaluator, Repetition};
use crate::configuration::definitions::address_of;
use crate::configuration::hcl::Block;
use crate::configuration::syntax::{argument, key_in_address};
use crate::configuration::term::{Form, HclTerm, MOST_LEAVES, PossibleEntry, Referent, TermField};
use crate::configuration::types::TermType;

impl<'a> Evaluator<'a> {
    /// Appends the block's instances to the list. Returns what a reference to the block gives, and how many there are.
    pub(super) fn expand(&mut self, address: &str, block: &'a Block) -> Parsed<(HclTerm, usize)> {
        let (each, count) = (argument(&block.body, "for_each"), argument(&block.body, "count"));
        let made = match each.or(count).map(|written| (self.repeated_by(address, written), self.syntax.span(written))) {
            Some((collection, span)) if each.is_some() => {
                self.for_each_instances(address, block, &collection?, span)?
            }
            Some((count, span)) => self.counted_instances(address, block, &count?, span)?,
            None => vec![self.new_instance(address, block, None, None)?],
        };
        Ok(self.gathered(address, block, made))
    }

    pub(super) fn gathered(&mut self, address: &str, block: &Block, made: Vec<BlockInstance<'a>>) -> (HclTerm, usize) {
        let (span, is_keyed) = (self.syntax.span(block), block.body.has_attribute("for_each"));
        let (first, length) = (self.instances.len(), made.len());
        let keys: Vec<_> = made.iter().filter_map(|instance| instance.repetition.clone()).collect();
        self.instances.extend(made.into_iter().map(Rc::new));
        let references: Vec<_> = (first..first + length).map(|place| self.reference(place, span)).collect();
        let fields = keys.iter().zip(&references).map(|(own, reference)| TermField::keyed(&own.key, reference.clone()));
        let (exists, is_listed) = (self.module_existence().guard, keys.iter().all(|own| own.over.is_none()));
        let value = match (fields.collect::<Result<Vec<_>, _>>(), &keys[..]) {
            _ if keys.len() < length => references[0].clone(),
            (Ok(fields), _) if is_listed && keys.iter().all(|own| exists.implies(&own.guard)) => {
                if is_keyed {
                    HclTerm::object(fields, span)
                } else {
                    HclTerm::tuple(references, span)
                }
            }
            (_, [only]) if is_listed && !is_keyed => {
                HclTerm::choice(&only.guard, HclTerm::tuple(references, span), HclTerm::tuple([], span), span)
            }
            _ => {
                let dependencies = references.iter().flat_map(|own| [own.node(), own.signature()]);
                let dependencies = dependencies.chain(keys.iter().flat_map(|own| [own.key.node(), own.guard.at(span)]));
                let all = Unknown::attribute(address, "", dependencies, Shape::Any);
                let entry = |(own, value): (&Repetition, HclTerm)| PossibleEntry {
                    guard: own.guard.clone(),
                    key: is_keyed.then(|| own.key.clone()),
                    value,
                    is_spliced: false,
                };
                let form = match is_listed {
                    true => Form::Entries(keys.iter().zip(references).map(entry).collect()),
                    false => Form::Filled(Guard::any(keys.iter().map(|own| &own.guard))),
                };
                HclTerm::reference(all, Referent::Instances(first, length), span).formed(form)
            }
        };
        (value, length)
    }

    fn for_each_instances(
        &mut self,
        address: &str,
        block: &'a Block,
        collection: &HclTerm,
        span: Span,
    ) -> Parsed<Vec<BlockInstance<'a>>> {
        let names = ["each.key", "each.value"];
        let mut turns = self.possible_turns(collection, names)?;
        // Terraform takes no list here, and one address cannot stand for the items of two unknown collections.
        let is_list = collection.items().is_ok_and(|items| !items.is_empty()) && !collection.is_set();
        if is_list || turns.iter().filter(|turn| turn.over.is_some()).count() > 1 {
            turns = vec![self.unknown_turn(collection, names)?];
        }
        let mut made = Vec::new();
        for Turn { pair, guard, over } in self.by_key(turns, span)? {
            let own = if over.is_some() { String::new() } else { key_in_address(&self.node(&pair.0)?.shown()) };
            let repetition = Repetition { key: pair.0.clone(), guard: guard.used_at(span), over };
            made.push(self.new_instance(
                &format!("{address}{own}"),
                block,
                Some(repetition),
                Some(("each", iterator(&pair))),
            )?);
        }
        Ok(made)
    }

    /// One turn for each key, whose value is a choice if the guards give it several.
    fn by_key(&mut self, turns: Vec<Turn>, span: Span) -> Parsed<Vec<Turn>> {
        let mut kept: Vec<Turn> = Vec::new();
        for turn in turns {
            let rivals = if self.frame.assumed.implies(&turn.guard) { &mut [][..] } else { &mut kept[..] };
            self.expansion.spend(rivals.len(), span)?;
            match rivals.iter_mut().find(|own| own.pair.0.node() == turn.pair.0.node()) {
                Some(own) => {
                    own.pair.1 = self.either(&turn.guard, turn.pair.1, own.pair.1.clone(), span)?;
                    own.guard = own.guard.or(&turn.guard);
                }
                None => kept.push(turn),
            }
        }
        Ok(kept)
    }

    fn counted_instances(
        &mut self,
        address: &str,
        block: &'a Block,
        count: &HclTerm,
        span: Span,
    ) -> Parsed<Vec<BlockInstance<'a>>> {
        let as_number = |own: &HclTerm| {
            own.node().as_scalar()?.parse::<u64>().ok().map(|number| usize::try_from(number).unwrap_or(usize::MAX))
        };
        let mut counts = count.alternatives(&self.frame.assumed, MOST_LEAVES);
        counts.retain(|(_, own)| as_number(own) != Some(0));
        let Some(numbers) = counts.iter().map(|(_, own)| as_number(own)).collect::<Option<Vec<_>>>() else {
            let (guard, count) = if let [only] = &counts[..] { only.clone() } else { (Guard::always(), count.clone()) };
            let is_positive = self.compared(">", &[count.clone(), HclTerm::count(0, span)], span)?.truth();
            let indexes = Unknown::call("range", [self.node(&count)?], Shape::List).at(span);
            let index = Unknown::call("each value", [indexes], Shape::Scalar).labelled("count.index");
            let key = HclTerm::unknown(index, TermType::Number, span);
            let repetition =
                Repetition { key: key.clone(), guard: guard.and(&is_positive).used_at(span), over: Some(count) };
            return Ok(vec![self.new_instance(address, block, Some(repetition), Some(count_binding(key)))?]);
        };
        let most = numbers.iter().copied().max().unwrap_or(0);
        self.expansion.spend(most.saturating_mul(INSTANCE_COST / 8), span)?;
        let mut made = Vec::new();
        for index in 0..most {
            let reaching = counts.iter().zip(&numbers).filter(|(_, number)| index < **number);
            let (key, guard) = (HclTerm::count(index, span), Guard::any(reaching.map(|(own, _)| &own.0)).used_at(span));
            // A count that only switches a block on leaves its address as it is written.
            let is_switch = most == 1 && !self.frame.assumed.implies(&guard);
            let own = if is_switch { address.to_owned() } else { format!("{address}[{index}]") };
            made.push(self.new_instance(
                &own,
                block,
                Some(Repetition { key: key.clone(), guard, over: None }),
                Some(count_binding(key)),
            )?);
        }
        Ok(made)
    }

    /// The instance with this key, among some whose keys are unknown.
    pub(super) fn pick(&mut self, places: Range<usize>, key: &HclTerm, span: Span) -> Parsed<Option<HclTerm>> {
        self.expansion.spend(places.len().saturating_mul(key.size()), span)?;
        let first = self.instance(places.start);
        if let Some(block) = first.block.filter(|_| !self.frame.is_aside) {
            let address = self.in_scope(first.scope, |this| this.address(&address_of(block)));
            self.uses.insert((address, None));
        }
        let repetitions = places.clone().filter_map(|place| self.instances[place].repetition.as_ref());
        let generic = repetitions.clone().find(|own| own.over.is_some()).cloned();
        let is_sure = key.is_known() && repetitions.clone().all(|own| own.key.is_known());
        if !is_sure {
            self.risk(generic.as_ref().and_then(|own| own.over.as_ref()).unwrap_or(key))?;
        }
        let has_key =
            |place: &usize| self.instances[*place].repetition.as_ref().is_some_and(|own| own.key.node() == key.node());
        if let Some(place) = places.clone().find(has_key) {
            self.fail_where(&self.instances[place].existence.guard.not());
            return Ok(Some(self.reference(place, span)));
        }
        let (Some(block), Some(generic @ Repetition { over: Some(over), .. })) = (first.block, &generic) else {
            return Ok(None);
        };
        let address = self.in_scope(first.scope, |this| this.address(&address_of(block)));
        let which = (places.start, key.node().digest());
        if let Some(picked) = self.picked.get(&which) {
            return Ok(Some(picked.clone()));
        }
        let binding = match argument(&block.body, "for_each") {
            Some(_) => (
                "each",
                iterator(&(
                    key.clone(),
                    self.derive("value at", &[over.clone(), key.clone()], TermType::Unknown, span)?,
                )),
            ),
            None => count_binding(key.clone()),
        };
        let repetition = Repetition { key: key.clone(), ..generic.clone() };
        let make = |this: &mut Self| this.new_instance(&address, block, Some(repetition), Some(binding));
        let instance = self.nested(span, |this| this.in_scope(first.scope, make))?;
        let instance = self.with_outputs(instance, first.opened.as_ref().and_then(|own| own.wanted.clone()), span)?;
        self.instances.push(Rc::new(instance));
        let picked = self.reference(self.instances.len() - 1, span);
        self.picked.insert(which, picked.clone());
        Ok(Some(picked))
    }
}

fn count_binding(index: HclTerm) -> (&'static str, HclTerm) {
    let span = index.span;
    ("count", HclTerm::object([TermField::new("index", index)], span))
}
