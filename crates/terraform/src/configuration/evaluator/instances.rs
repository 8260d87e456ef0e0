//! The instances that `count` and `for_each` make of a block.

use std::ops::Range;
use std::rc::Rc;

use hcl_edit::structure::{Block, Structure};
use policy_diff_inventory::types::MODULE;
use policy_diff_source::{Member, Node, Origin, Parsed, Shape, Span, Unknown, Value};

use super::loops::iterator;
use super::{BlockInstance, Evaluator, Repetition};
use crate::configuration::definitions::{address_of, provider_of, type_of};
use crate::configuration::syntax::{argument, key_in_address};
use crate::configuration::term::{HclTerm, Referent, TermField};
use crate::configuration::types::TermType;
use crate::policy_document;
use crate::strict_json::decode;

/// Terraform's own, which are no attributes of the resource.
const META_ARGUMENTS: [&str; 4] = ["count", "for_each", "depends_on", "providers"];
const META_BLOCKS: [&str; 3] = ["lifecycle", "provisioner", "connection"];

/// An instance takes about as much memory as this many values.
pub(super) const INSTANCE_COST: usize = 32;

impl<'a> Evaluator<'a> {
    pub fn places_of(&self, address: &str) -> Range<usize> {
        self.blocks.get(&self.key(address)).map_or(0..0, |block| block.1.clone())
    }

    pub fn instance(&self, place: usize) -> Rc<BlockInstance<'a>> {
        self.instances[place].clone()
    }

    /// Adds the block's instances last to the list. Returns what a reference to it gives, and how many they are.
    pub(super) fn expand(&mut self, address: &str, block: &'a Block) -> Parsed<(HclTerm, usize)> {
        let (each, count) = (argument(&block.body, "for_each"), argument(&block.body, "count"));
        let made = match each.or(count).map(|written| self.evaluate(written)).transpose()? {
            Some(collection) if each.is_some() => self.for_each_instances(address, block, &collection)?,
            Some(count) => self.counted_instances(address, block, &count)?,
            None => vec![self.new_instance(address, block, None, None)?],
        };
        Ok(self.gathered(address, block, made))
    }

    pub(super) fn gathered(&mut self, address: &str, block: &Block, made: Vec<BlockInstance<'a>>) -> (HclTerm, usize) {
        let span = self.syntax.span(block);
        let (each, count) = (argument(&block.body, "for_each"), argument(&block.body, "count"));
        let (first, length) = (self.instances.len(), made.len());
        let keys: Vec<_> = made.iter().filter_map(|instance| instance.repetition.clone()).collect();
        self.instances.extend(made.into_iter().map(Rc::new));
        let references: Vec<_> = (first..first + length).map(|place| self.reference(place, span)).collect();
        let fields = keys.iter().zip(&references).map(|(own, reference)| TermField::keyed(&own.key, reference.clone()));
        let value = match fields.collect::<Result<Vec<_>, _>>() {
            _ if each.or(count).is_none() => references[0].clone(),
            Ok(fields) if keys.iter().all(|own| own.unknown.is_none()) => match each {
                Some(_) => HclTerm::object(fields, span),
                None => HclTerm::tuple(references, span),
            },
            _ => {
                let conditions = keys.iter().filter_map(|own| Some(own.unknown.as_ref()?.1.at(span)));
                let dependencies = references.iter().flat_map(|own| [own.node(), own.signature()]);
                let dependencies = dependencies.chain(keys.iter().map(|own| own.key.node()));
                let all = Unknown::attribute(address, "", dependencies.chain(conditions), Shape::Any);
                HclTerm::reference(all, Referent::Instances(first, length), span)
            }
        };
        (value, length)
    }

    fn for_each_instances(
        &mut self,
        address: &str,
        block: &'a Block,
        collection: &HclTerm,
    ) -> Parsed<Vec<BlockInstance<'a>>> {
        let names = ["each.key", "each.value"];
        // Terraform takes no list here.
        let is_list = collection.items().is_ok_and(|items| !items.is_empty()) && !collection.is_set();
        let turns = if is_list { self.unknown_turns(collection, names)? } else { self.turns(collection, names)? };
        let unknown = match &turns.over {
            Some(over) => Some((over.clone(), Unknown::guard("for each of", self.node(over)?))),
            None => None,
        };
        let mut made = Vec::new();
        for pair in &turns.pairs {
            let own = if unknown.is_some() { String::new() } else { key_in_address(&self.node(&pair.0)?.shown()) };
            let repetition = Repetition { key: pair.0.clone(), unknown: unknown.clone() };
            made.push(self.new_instance(
                &format!("{address}{own}"),
                block,
                Some(repetition),
                Some(("each", iterator(pair))),
            )?);
        }
        Ok(made)
    }

    fn counted_instances(
        &mut self,
        address: &str,
        block: &'a Block,
        count: &HclTerm,
    ) -> Parsed<Vec<BlockInstance<'a>>> {
        let (span, node) = (count.span, self.node(count)?);
        let mut counted = |address: &str, key: HclTerm, unknown| {
            self.new_instance(address, block, Some(Repetition { key: key.clone(), unknown }), Some(count_binding(key)))
        };
        if let Some(count) = node.as_scalar().and_then(|digits| digits.parse::<u64>().ok()) {
            let indexes = 0..usize::try_from(count).unwrap_or(usize::MAX);
            return indexes
                .map(|index| counted(&format!("{address}[{index}]"), HclTerm::count(index, span), None))
                .collect();
        }
        let choice = node.as_unknown().filter(|unknown| *unknown.origin() == Origin::Choice).map(Unknown::operands);
        let (key, condition) =
            match choice.map(|operands| (operands, operands.iter().map(Node::as_scalar).collect::<Vec<_>>())) {
                Some(([flag, ..], results)) if results[1..] == [Some("1"), Some("0")] => {
                    (HclTerm::count(0, span), Unknown::guard("if", flag.clone()))
                }
                Some(([flag, ..], results)) if results[1..] == [Some("0"), Some("1")] => {
                    (HclTerm::count(0, span), Unknown::guard("unless", flag.clone()))
                }
                _ => {
                    let indexes = Unknown::call("range", [node], Shape::List).at(span);
                    let index = Unknown::call("each value", [indexes.clone()], Shape::Scalar).labelled("count.index");
                    (HclTerm::unknown(index, TermType::Number, span), Unknown::guard("for each of", indexes))
                }
            };
        Ok(vec![counted(address, key, Some((count.clone(), condition)))?])
    }

    fn new_instance(
        &mut self,
        address: &str,
        block: &'a Block,
        repetition: Option<Repetition>,
        binding: Option<(&'a str, HclTerm)>,
    ) -> Parsed<BlockInstance<'a>> {
        let (span, type_name) = (self.syntax.span(block), type_of(block));
        self.expansion.spend(INSTANCE_COST, span)?;
        self.in_new_frame(is_aside(block), |this| {
            this.frame.unknown_loops += usize::from(repetition.as_ref().is_some_and(|own| !own.key.is_known()));
            this.frame.bindings.extend(binding.clone());
            let enabled = block.body.get_blocks("lifecycle").find_map(|own| argument(&own.body, "enabled"));
            let bare = BlockInstance {
                enabled: enabled.map(|flag| this.evaluate(flag).and_then(|flag| this.node(&flag))).transpose()?,
                block: Some(block),
                repetition,
                ..this.bare_instance(address, type_name, HclTerm::object([], span))
            };
            if let Some(Ok(module)) = this.callee(block) {
                return this.open(bare, module, block, binding);
            }
            let is_own = |line: &&Structure| match line {
                Structure::Attribute(own) if own.key.as_str() == "provider" => type_name == MODULE,
                Structure::Attribute(own) => !META_ARGUMENTS.contains(&own.key.as_str()),
                Structure::Block(own) => !META_BLOCKS.contains(&own.ident.as_str()),
            };
            let mut arguments = this.body(block.body.iter().filter(is_own), span)?;
            if type_name == MODULE {
                let passed = argument(&block.body, "providers").map(|written| this.passed_providers(written));
                let passed = passed.transpose()?.map(|providers| TermField::new("providers", providers));
                let written = arguments.fields().unwrap_or_default().iter().cloned();
                arguments = HclTerm::object(written.chain(passed).chain(this.unread_code(block, span)), span);
            }
            this.pay_for(&arguments)?;
            let (provider, named) = provider_of(block);
            let is_document = type_name == policy_document::TYPE && block.ident.as_str() == "data";
            Ok(BlockInstance {
                provider: Some(this.provider(&provider, named, span)?),
                provisioners: this.provisioners(block)?,
                document: is_document.then(|| this.policy_document(&arguments.node())),
                reads: this.read_by(block, &arguments)?,
                arguments,
                ..bare
            })
        })
    }

    pub(super) fn bare_instance(&self, address: &str, type_name: &str, arguments: HclTerm) -> BlockInstance<'a> {
        BlockInstance {
            address: address.into(),
            type_name: type_name.into(),
            block: None,
            arguments,
            provider: None,
            provisioners: Vec::new(),
            document: None,
            enabled: None,
            repetition: None,
            reads: Vec::new(),
            scope: self.scope,
            outer_conditions: self.module_conditions(),
            outer_keys: self.scopes[self.scope].keys.clone(),
            opened: None,
        }
    }

    pub fn provisioners(&mut self, block: &'a Block) -> Parsed<Vec<(String, HclTerm)>> {
        let mut provisioners = Vec::new();
        for (place, own) in block.body.get_blocks("provisioner").enumerate() {
            let kind = own.labels.first().map_or("", |label| label.as_str());
            provisioners.push((format!("provisioner[{place}].{kind}"), self.body(&own.body, self.syntax.span(own))?));
        }
        Ok(provisioners)
    }

    pub fn policy_document(&self, block: &Node) -> Node {
        let member = |member: &Member| {
            if !policy_document::MERGED.as_flattened().contains(&member.name()) || member.node.is_null() {
                return member.clone();
            }
            let documents = member
                .node
                .items()
                .iter()
                .map(|text| decode(text).filter(Node::is_object).map_or(text.clone(), |root| self.placed(&root)));
            let documents = documents.map(|document| self.with_listed_texts(&document, 0));
            Member { key: member.key.clone(), node: Node::list(documents, member.node.span) }
        };
        policy_document::build(&Node::object(block.members().iter().map(member), block.span))
    }

    /// The provider drops a condition whose value is a number. One that is known to be text goes in a list, to say so.
    fn with_listed_texts(&self, node: &Node, below_condition: usize) -> Node {
        let member = |member: &Member| {
            let below = if below_condition > 0 || member.name() == "Condition" { below_condition + 1 } else { 0 };
            Member { key: member.key.clone(), node: self.with_listed_texts(&member.node, below) }
        };
        match &node.value {
            Value::Unknown(own) if below_condition == 3 && self.texts.contains(&own.digest()) => {
                Node::list([node.clone()], node.span)
            }
            Value::List(items) if below_condition == 0 => {
                Node::list(items.iter().map(|item| self.with_listed_texts(item, 0)), node.span)
            }
            Value::Object(members) => Node::object(members.iter().map(member), node.span),
            _ => node.clone(),
        }
    }

    /// The instance with this key, among some whose keys are unknown.
    pub(super) fn pick(&mut self, places: Range<usize>, key: &HclTerm, span: Span) -> Parsed<Option<HclTerm>> {
        self.expansion.spend(places.len().saturating_mul(key.size()), span)?;
        let first = self.instance(places.start);
        if let Some(block) = first.block.filter(|_| !self.frame.is_aside) {
            let address = self.in_scope(first.scope, |this| this.address(&address_of(block)));
            self.uses.insert((address, None));
        }
        let unknown = first.repetition.as_ref().and_then(|own| own.unknown.clone());
        self.risk(unknown.as_ref().map_or(key, |unknown| &unknown.0))?;
        let has_key =
            |place: &usize| self.instances[*place].repetition.as_ref().is_some_and(|own| own.key.node() == key.node());
        if let Some(place) = places.clone().find(has_key) {
            return Ok(Some(self.reference(place, span)));
        }
        let (Some(block), Some((over, _))) = (first.block, &unknown) else { return Ok(None) };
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
        let repetition = Repetition { key: key.clone(), unknown };
        let make = |this: &mut Self| this.new_instance(&first.address, block, Some(repetition), Some(binding));
        let instance = self.nested(span, |this| this.in_scope(first.scope, make))?;
        let instance = self.with_outputs(instance, first.opened.as_ref().and_then(|own| own.wanted.clone()), span)?;
        self.instances.push(Rc::new(instance));
        let picked = self.reference(self.instances.len() - 1, span);
        self.picked.insert(which, picked.clone());
        Ok(Some(picked))
    }
}

/// A document that a data source takes in is not judged there, unless that merges documents.
pub(super) fn is_aside(block: &Block) -> bool {
    !matches!(block.ident.as_str(), "resource" | MODULE) && type_of(block) != policy_document::TYPE
}

fn count_binding(index: HclTerm) -> (&'static str, HclTerm) {
    let span = index.span;
    ("count", HclTerm::object([TermField::new("index", index)], span))
}
