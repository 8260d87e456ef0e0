//! One instance of a block.

use std::ops::Range;
use std::rc::Rc;

use policy_diff_inventory::types::MODULE;
use policy_diff_source::{Guard, Member, Node, Parsed, Shape, Unknown, Value};

use super::{BlockInstance, Evaluator, Existence, Repetition};
use crate::configuration::definitions::{provider_of, type_of};
use crate::configuration::hcl::{Block, Structure};
use crate::configuration::syntax::argument;
use crate::configuration::term::{HclTerm, TermField};
use crate::policy_document;
use crate::strict_json::decode;

/// Terraform's meta-arguments, which are not attributes of the resource.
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

    pub(super) fn new_instance(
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
            let existence = this.existence(block, repetition.as_ref())?;
            this.frame.assumed = existence.guard.clone();
            let bare = BlockInstance {
                existence,
                block: Some(block),
                repetition,
                ..this.bare_instance(address, type_name, HclTerm::object([], span))
            };
            if let Some(Ok(module)) = this.callee(block) {
                return this.open(bare, module, block, binding);
            }
            let is_own = |line: &&Structure| match line {
                Structure::Attribute(own) if own.key == "provider" => type_name == MODULE,
                Structure::Attribute(own) => !META_ARGUMENTS.contains(&own.key.as_str()),
                Structure::Block(own) => !META_BLOCKS.contains(&own.ident.as_str()),
            };
            let mut arguments = this.body(block.body.lines.iter().filter(is_own), span)?;
            if type_name == MODULE {
                let passed = argument(&block.body, "providers").map(|written| this.passed_providers(written));
                let passed = passed.transpose()?.map(|providers| TermField::new("providers", providers));
                let written = arguments.fields().unwrap_or_default().iter().cloned();
                arguments = HclTerm::object(written.chain(passed).chain(this.unread_code(block, span)), span);
            }
            this.pay_for(&arguments)?;
            let (provider, named) = provider_of(block);
            let is_document = type_name == policy_document::TYPE && block.ident == "data";
            let mut instance = BlockInstance {
                provider: Some(this.provider(&provider, named, span)?),
                provisioners: this.provisioners(block)?,
                document: is_document.then(|| this.policy_document(&arguments.node())),
                reads: this.read_by(block, &arguments)?,
                arguments,
                naming: Default::default(),
                ..bare
            };
            this.use_planned_document(&mut instance);
            Ok(instance)
        })
    }

    fn existence(&mut self, block: &'a Block, repetition: Option<&Repetition>) -> Parsed<Existence> {
        let mut existence = self.module_existence();
        if let Some(Repetition { guard, over, .. }) = repetition {
            existence.guard = existence.guard.and(guard);
            existence.repeated_over.extend(over.as_ref().map(|over| self.node(over)).transpose()?);
        }
        // `lifecycle.enabled` is OpenTofu's.
        if let Some(written) = block.body.get_blocks("lifecycle").find_map(|own| argument(&own.body, "enabled")) {
            let enabled = self.evaluate(written)?;
            existence.guard = existence.guard.and(&self.guard_of(&enabled, self.syntax.span(written))?);
        }
        Ok(existence)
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
            existence: self.module_existence(),
            repetition: None,
            reads: Vec::new(),
            scope: self.scope,
            outer_keys: self.scopes[self.scope].keys.clone(),
            opened: None,
            naming: Default::default(),
        }
    }

    pub fn provisioners(&mut self, block: &'a Block) -> Parsed<Vec<(String, HclTerm)>> {
        let mut provisioners = Vec::new();
        for (place, own) in block.body.get_blocks("provisioner").enumerate() {
            let kind = own.labels.first().map_or("", String::as_str);
            provisioners
                .push((format!("provisioner[{place}].{kind}"), self.body(&own.body.lines, self.syntax.span(own))?));
        }
        Ok(provisioners)
    }

    pub fn policy_document(&self, block: &Node) -> Node {
        let member = |member: &Member| {
            if !policy_document::MERGED.as_flattened().contains(&member.name()) || member.node.is_null() {
                return member.clone();
            }
            let document = |(guard, text): (Guard, &Node)| {
                let root = self.with_listed_texts(
                    &decode(text).filter(Node::is_object).map_or(text.clone(), |root| self.placed(&root)),
                    0,
                );
                let optional = |root| Unknown::choice(&guard, root, Node::null(text.span), Shape::Items).at(text.span);
                if guard.is_always() { root } else { optional(root) }
            };
            let documents = member.node.possible_items(&Guard::always()).into_iter().map(document);
            Member { key: member.key.clone(), node: Node::list(documents, member.node.span) }
        };
        policy_document::build(&Node::object(block.members().iter().map(member), block.span))
    }

    /// The provider drops a condition whose value is a number. An unknown that is surely text is put in a list, to say
    /// so.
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
}

/// Whether documents passed to this block are not judged there. True of data sources, except one that merges documents.
pub(super) fn is_aside(block: &Block) -> bool {
    !matches!(block.ident.as_str(), "resource" | MODULE) && type_of(block) != policy_document::TYPE
}
