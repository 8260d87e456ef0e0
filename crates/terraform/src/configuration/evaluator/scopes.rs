//! Instances of modules. Each has its own names, and evaluates its arguments and outputs one by one, so modules may use
//! each other in a cycle as long as no value does.

use std::rc::Rc;

use policy_diff_inventory::types::MODULE;
use policy_diff_source::{Diagnostic, Node, Parsed, Shape, Span, Text, Unknown};

use super::{BlockInstance, Evaluator, Existence, Repetition};
use crate::configuration::hcl::{Block, TraversalOperator};
use crate::configuration::modules::{MAX_MODULE_DEPTH, MAX_MODULE_INSTANCES, Module};
use crate::configuration::moves;
use crate::configuration::syntax::{argument, flag};
use crate::configuration::term::{HclTerm, TermField};
use crate::configuration::types::TermType;

/// One instance of a module. The first is the root.
#[derive(Default)]
pub struct ModuleScope<'a> {
    pub(super) module: usize,
    /// `module.x["key"].`
    prefix: String,
    pub(super) caller: Option<Caller<'a>>,
    pub(super) existence: Existence,
    /// The keys of the enclosing calls that the address does not show.
    pub(super) keys: Vec<Node>,
    /// How many of those keys are unknown.
    pub(super) unknown_loops: usize,
}

#[derive(Clone)]
pub(super) struct Caller<'a> {
    pub scope: usize,
    pub block: &'a Block,
    /// Its `each` or `count`.
    binding: Option<(&'a str, HclTerm)>,
    unknown_loops: usize,
}

/// What an instance of an opened call has instead of attributes.
#[derive(Clone)]
pub(super) struct Opened {
    pub scope: usize,
    /// The one output that a reference asks for, unless it takes all.
    pub wanted: Option<Text>,
    pub outputs: HclTerm,
}

impl<'a> Evaluator<'a> {
    /// Makes a module instance the current one.
    pub fn enter(&mut self, scope: usize) {
        let module = self.scopes[scope].module;
        (self.scope, self.syntax, self.definitions) = (scope, &self.root.modules[module].syntax, &self.tables[module]);
    }

    pub(super) fn in_scope<T>(&mut self, scope: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, syntax) = (self.scope, self.syntax);
        self.enter(scope);
        let result = work(self);
        self.enter(outer);
        self.syntax = syntax;
        result
    }

    /// Evaluates a part of the block that calls this module.
    pub(super) fn as_caller<T>(&mut self, caller: &Caller<'a>, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let assumed = self.module_existence().guard;
        self.in_scope(caller.scope, |this| {
            this.in_new_frame(this.frame.is_aside, |this| {
                this.frame.assumed = assumed;
                this.frame.bindings.extend(caller.binding.clone());
                this.frame.unknown_loops = caller.unknown_loops;
                work(this)
            })
        })
    }

    pub(super) fn module(&self) -> &'a Module {
        &self.root.modules[self.scopes[self.scope].module]
    }

    pub fn module_existence(&self) -> Existence {
        self.scopes[self.scope].existence.clone()
    }

    /// The whole address of something in this module.
    pub fn address(&self, own: &str) -> String {
        format!("{}{own}", self.scopes[self.scope].prefix)
    }

    /// Tells apart even the instances that share an address because their keys are unknown.
    pub(super) fn key(&self, own: &str) -> String {
        format!("{} {own}", self.scope)
    }

    /// The module that a block calls, or why it cannot be opened. `None` for any other block, and for a remote module.
    pub fn callee(&self, block: &Block) -> Option<Result<usize, &'a str>> {
        let name = block.labels.first().filter(|_| block.ident == MODULE)?.as_str();
        Some(match &self.module().call(name)?.module {
            Err(why) => Err(why),
            Ok(_) if self.variables.leaves_shut(&self.module().key_of(name)) => {
                Err("it cannot be opened alike on both sides")
            }
            Ok(module) => self.obstacle_to(*module).map_or(Ok(*module), Err),
        })
    }

    fn obstacle_to(&self, module: usize) -> Option<&'static str> {
        let above = |scope: &usize| Some(self.scopes[*scope].caller.as_ref()?.scope);
        let mut chain = std::iter::successors(Some(self.scope), above).enumerate();
        chain.find_map(|(depth, scope)| match &self.root.modules[self.scopes[scope].module].folder {
            folder if *folder == self.root.modules[module].folder => Some("it calls itself"),
            _ => (depth + 1 > MAX_MODULE_DEPTH).then_some("it is past the limit on module depth"),
        })
    }

    /// Stands for the code of a local module that is not opened, so that an edit to it does not pass unread.
    pub(super) fn unread_code(&self, block: &Block, span: Span) -> Option<TermField> {
        let call = self.module().call(block.labels.first().filter(|_| block.ident == MODULE)?.as_str())?;
        let code = match call.module.as_ref().ok().and_then(|module| self.obstacle_to(*module)) {
            Some(why) => self.unlike_any(why, span),
            None => {
                let digest = Node::text(format!("{:x}", call.digest?.0), span);
                let files = Unknown::call_depending_on("files", [], [digest], Shape::Scalar);
                HclTerm::unknown(files.labelled("the module's source files"), TermType::String, span)
            }
        };
        Some(TermField::new("source_files", code))
    }

    /// An instance of a call that is opened. Nothing in it is evaluated yet.
    pub(super) fn open(
        &mut self,
        mut instance: BlockInstance<'a>,
        module: usize,
        block: &'a Block,
        binding: Option<(&'a str, HclTerm)>,
    ) -> Parsed<BlockInstance<'a>> {
        let span = self.syntax.span(block);
        let hidden = instance.repetition.as_ref().and_then(Repetition::hidden_key);
        let key = self.key(&format!("{} {:?}", instance.address, hidden.as_ref().map(|key| key.digest().0)));
        let scope = *self.scopes_by_key.entry(key).or_insert(self.scopes.len());
        if scope > MAX_MODULE_INSTANCES {
            let message = format!("The source is over the expansion limit of {MAX_MODULE_INSTANCES} module instances.");
            return Err(Diagnostic::at(span, message).suggest("Compare a plan of it instead.").certain());
        }
        if scope == self.scopes.len() {
            self.root.modules[module].has_instance.set(true);
            self.expansion.spend(self.tables[module].all.len(), span)?;
            let (prefix, unknown_loops) = (format!("{}.", instance.address), self.frame.unknown_loops);
            self.moves.absorb(moves::pending(&self.root.modules, self.tables, module, &prefix));
            self.scopes.push(ModuleScope {
                module,
                prefix,
                caller: Some(Caller { scope: self.scope, block, binding, unknown_loops }),
                existence: instance.existence.clone(),
                keys: instance.outer_keys.iter().cloned().chain(hidden).collect(),
                unknown_loops,
            });
        }
        instance.opened = Some(Opened { scope, wanted: None, outputs: HclTerm::object([], span) });
        Ok(instance)
    }

    /// The value of each variable of an opened call.
    pub fn variables_of(&mut self, call: &BlockInstance, span: Span) -> Parsed<Option<HclTerm>> {
        let Some(Opened { scope, .. }) = call.opened else { return Ok(None) };
        let mut fields = Vec::new();
        for definition in &self.tables[self.scopes[scope].module].all {
            let Some(name) = definition.address.strip_prefix("var.") else { continue };
            fields.push(TermField::new(name, self.in_scope(scope, |this| this.value_of(&definition.address, span))?));
        }
        Ok(Some(HclTerm::object(fields, span)))
    }

    /// What a reference to an opened call gives. Only the output that the following steps ask for is worked out.
    pub(super) fn outputs_of_call(
        &mut self,
        address: &str,
        block: &'a Block,
        steps: &[TraversalOperator],
        span: Span,
    ) -> Parsed<HclTerm> {
        let (is_keyed, is_counted) = (block.body.has_attribute("for_each"), block.body.has_attribute("count"));
        let wanted = match (steps, is_keyed || is_counted) {
            ([TraversalOperator::AttrSplat | TraversalOperator::FullSplat, ..], _) if is_keyed => None,
            ([_, TraversalOperator::GetAttr(name), ..], true) | ([TraversalOperator::GetAttr(name), ..], false) => {
                Some(Text::from(name.as_str()))
            }
            _ => None,
        };
        let key = self.key(&format!("{address} {wanted:?} {}", self.frame.is_aside));
        if let Some((value, _)) = self.blocks.get(&key) {
            return Ok(value.clone());
        }
        let mut made = Vec::new();
        for place in self.places_of(address) {
            self.expansion.spend(super::instances::INSTANCE_COST, span)?;
            made.push(self.with_outputs(Rc::unwrap_or_clone(self.instance(place)), wanted.clone(), span)?);
        }
        let (value, _) = self.gathered(&self.address(address), block, made);
        self.blocks.insert(key, (value.clone(), 0..0));
        Ok(value)
    }

    pub(super) fn with_outputs(
        &mut self,
        mut instance: BlockInstance<'a>,
        wanted: Option<Text>,
        span: Span,
    ) -> Parsed<BlockInstance<'a>> {
        let Some(Opened { scope, .. }) = instance.opened else { return Ok(instance) };
        let mut fields = Vec::new();
        for (name, block) in &self.tables[self.scopes[scope].module].outputs {
            if wanted.as_ref().is_none_or(|wanted| **wanted == **name) {
                fields.push(TermField::new(name, self.in_scope(scope, |this| this.output(name, block, span))?));
            }
        }
        instance.opened = Some(Opened { scope, wanted, outputs: HclTerm::object(fields, span) });
        Ok(instance)
    }

    fn output(&mut self, name: &str, block: &'a Block, span: Span) -> Parsed<HclTerm> {
        let (address, is_aside) = (format!("output.{name}"), self.frame.is_aside);
        if !is_aside {
            self.uses.insert((self.address(&address), None));
        }
        self.once(&address, is_aside, span, &|this| {
            let value = argument(&block.body, "value").map_or(Ok(HclTerm::null(span)), |value| this.evaluate(value))?;
            this.pay_for(&value)?;
            Ok(if flag(&block.body, "sensitive") == Some(true) { value.wholly_sensitive() } else { value })
        })
    }
}
