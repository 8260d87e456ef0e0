//! Policies that stand outside any resource: in loose lines, data blocks, locals, outputs and defaults.

use policy_diff_inventory::policy::{STATEMENT_KEYS, is_meant_as_policy, is_policy, is_statement};
use policy_diff_inventory::types::MODULE;
use policy_diff_inventory::{Custody, Document, Resource, ResourceKind, Section};
use policy_diff_source::{Member, Node, Parsed};
use rustc_hash::FxHashSet;

use super::SourceReader;
use crate::configuration::definitions::Defined;
use crate::configuration::hcl::Structure;
use crate::configuration::syntax::{argument, flag};
use crate::configuration::term::{HclTerm, TermField};

impl<'a> SourceReader<'a> {
    /// Arguments and blocks that were pasted without the block around them.
    pub(super) fn read_loose_lines(&mut self) -> Parsed<()> {
        let syntax = self.evaluator.syntax;
        let is_loose = |line: &&Structure| {
            line.as_block().is_none_or(|block| match block.ident.as_str() {
                "locals" | "terraform" | "moved" | "import" | "removed" => false,
                name => name == "dynamic" || block.labels.is_empty(),
            })
        };
        let lines: Vec<_> = syntax.body.lines.iter().filter(is_loose).collect();
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return Ok(()) };
        let (span, is_all) = (syntax.span(*first).to(syntax.span(*last)), lines.len() == syntax.body.lines.len());
        let arguments = self.evaluator.body(lines, span)?;
        let (address, block) = (Section::Policy.name(), self.evaluator.node(&arguments)?);
        let root = if block.has("statement") {
            Some(self.evaluator.policy_document(&block))
        } else if block.has("actions") || block.has("not_actions") {
            let statement = Member::new("statement", Node::list([block.clone()], span));
            Some(self.evaluator.policy_document(&Node::object([statement], span)))
        } else {
            (block.has("Statement") || STATEMENT_KEYS.iter().any(|key| block.has(key))).then(|| block.clone())
        };
        let type_name = match block.members() {
            [only] if only.name() == address && only.node.is_list() && is_meant_as_policy(&only.node) => {
                "aws_iam_policy"
            }
            _ if block.has("policy_arn") => "aws_iam_policy_attachment",
            _ => "",
        };
        let mut resource = match root {
            Some(root) => standing_alone(address, root, arguments.is_sensitive),
            None => Resource { kind: ResourceKind::Document, ..self.declare(address, type_name, &arguments)? },
        };
        if resource.attachments.is_empty() {
            // Alone, the lines hold no policy and the input is refused. Beside whole blocks they must not pass unread.
            if is_all {
                return Ok(());
            }
            resource = self.declare("arguments", MODULE, &arguments)?;
        }
        self.inventory
            .resources
            .push(Resource { address: self.evaluator.address(&resource.address).into(), ..resource });
        Ok(())
    }

    pub(super) fn locals(&mut self) -> Parsed<Vec<(&'a str, HclTerm)>> {
        let mut locals = Vec::new();
        for definition in &self.evaluator.definitions.all {
            if let Defined::Local(written) = definition.defined {
                let span = self.evaluator.syntax.span(written);
                locals.push((definition.address.as_str(), self.evaluator.value_of(&definition.address, span)?));
            }
        }
        Ok(locals)
    }

    pub(super) fn read_documents(&mut self) -> Parsed<()> {
        for definition in &self.evaluator.definitions.all {
            for instance in self.evaluator.places_of(&definition.address).map(|place| self.evaluator.instance(place)) {
                let Some(root) = instance.document.clone() else { break };
                let mut resource = standing_alone(&instance.address, root, instance.arguments.is_sensitive);
                instance.existence.apply_to(&mut resource);
                if self.evaluator.is_used(&definition.address, None) {
                    resource.custody = Custody::Used;
                }
                self.inventory.resources.push(resource);
            }
        }
        self.locals()?.into_iter().try_for_each(|(address, value)| self.read_local(address, value))
    }

    fn read_local(&mut self, address: &str, mut value: HclTerm) -> Parsed<()> {
        let node = self.evaluator.node(&value)?;
        let is_taken = |field: &TermField| self.evaluator.is_used(address, Some(&field.name));
        let fields = value.fields().unwrap_or_default();
        // If one key of a document is used, all of it counts as used. Otherwise the rest would pass for the whole.
        let is_used = self.evaluator.is_used(address, None) || (is_policy(&node) && fields.iter().any(is_taken));
        if !is_used && !is_statement(&node) && fields.iter().any(is_taken) {
            value = HclTerm::object(fields.iter().filter(|field| !is_taken(field)).cloned(), value.span);
        }
        match self.holding(address, "value", value) {
            Ok(resource) if is_used => {
                self.inventory.resources.extend(resource.map(|own| Resource { custody: Custody::Used, ..own }));
            }
            // The local may be a piece of a document, which is judged where it is put together.
            Err(refusal) if is_used && !refusal.message.contains("limit") => {}
            other => self.inventory.resources.extend(other?),
        }
        Ok(())
    }

    /// A policy in an output or a default that nothing here uses must be used elsewhere, so it is read as a document.
    pub(super) fn read_outputs_and_defaults(&mut self) -> Parsed<()> {
        let declared = self.inventory.resources.len();
        self.in_each_module(Self::read_unused)?;
        let mut found = self.inventory.resources.split_off(declared);
        if !found.is_empty() {
            let documents = self.inventory.resources.iter().flat_map(Resource::documents);
            let known: FxHashSet<_> = documents.map(|document| document.root.digest()).collect();
            let is_new = |root: &Node| root.as_unknown().is_none() && !known.contains(&root.digest());
            found.retain(|resource| resource.documents().any(|document| is_new(&document.root)));
        }
        self.inventory.resources.extend(found);
        Ok(())
    }

    fn read_unused(&mut self) -> Parsed<()> {
        for block in self.evaluator.syntax.body.blocks() {
            let (address, key) = match (block.ident.as_str(), &block.labels[..]) {
                ("output", [name]) => (format!("output.{}", name.as_str()), "value"),
                ("variable", [name]) => (format!("var.{}", name.as_str()), "default"),
                _ => continue,
            };
            let Some(written) = argument(&block.body, key).filter(|_| !self.evaluator.is_used(&address, None)) else {
                continue;
            };
            let value = self.evaluator.aside(|evaluator| evaluator.evaluate(written))?;
            let found =
                self.holding(&address, key, value.sensitive_if(flag(&block.body, "sensitive") == Some(true)))?;
            self.inventory.resources.extend(found);
        }
        Ok(())
    }

    /// `None` if the value holds no policy.
    fn holding(&mut self, address: &str, key: &str, value: HclTerm) -> Parsed<Option<Resource>> {
        let span = value.span;
        let resource =
            self.declare(&self.evaluator.address(address), "", &HclTerm::object([TermField::new(key, value)], span))?;
        Ok((!resource.attachments.is_empty()).then_some(Resource {
            kind: ResourceKind::Document,
            guard: self.evaluator.module_existence().guard,
            ..resource
        }))
    }
}

fn standing_alone(address: &str, root: Node, is_sensitive: bool) -> Resource {
    let span = root.span;
    let mut resource = Resource::of_documents(address, [Document::new(root)], span);
    resource.attachments.iter_mut().for_each(|attachment| attachment.is_sensitive = is_sensitive);
    resource
}
