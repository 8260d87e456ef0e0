//! Gathers the evaluated blocks of a configuration into an inventory.

mod documents;
mod lifecycle;
mod others;
mod resources;

use policy_diff_inventory::{Argument, Attached, Declaration, Document, Inventory, Listing, Provenance, Resource};
use policy_diff_source::wording::some_of;
use policy_diff_source::{Member, Node, Parsed, Unknown};

use super::definitions::Defined;
use super::evaluator::Evaluator;
use super::term::{HclTerm, TermField};

struct SourceReader<'a> {
    evaluator: Evaluator<'a>,
    inventory: Inventory,
}

pub fn read(mut evaluator: Evaluator) -> Parsed<Inventory> {
    evaluator.evaluate_blocks()?;
    let inventory = Inventory::new("Terraform source", Provenance::Source, Listing::Whole, Vec::new());
    let mut reader = SourceReader { evaluator, inventory };
    reader.in_each_module(SourceReader::read_loose_lines)?;
    reader.in_each_module(SourceReader::read_resources)?;
    reader.in_each_module(SourceReader::read_other_blocks)?;
    // Which documents are used is known only once every local has been evaluated.
    reader.in_each_module(|reader| reader.locals().map(drop))?;
    reader.in_each_module(SourceReader::read_documents)?;
    // Assumptions are noted first, since an output that only passes a value on assumes nothing about it.
    reader.note_assumptions();
    reader.read_outputs_and_defaults()?;
    reader.in_each_module(SourceReader::read_secrets)?;
    Ok(Inventory { secrets: reader.evaluator.secrets, ..reader.inventory })
}

/// A value as the document of a policy.
pub fn document(evaluator: Evaluator, policy: HclTerm) -> Parsed<Option<Document>> {
    let (span, mut reader) = (policy.span, SourceReader { evaluator, inventory: Inventory::default() });
    let resource = reader.declare("", "aws_iam_policy", &HclTerm::object([TermField::new("policy", policy)], span))?;
    Ok(resource.documents().next().cloned())
}

impl SourceReader<'_> {
    fn in_each_module(&mut self, read: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.evaluator.listed_scopes.clone().into_iter().try_for_each(|scope| {
            self.evaluator.enter(scope);
            read(self)
        })
    }

    /// A sensitive value is a secret even where nothing uses it.
    fn read_secrets(&mut self) -> Parsed<()> {
        for definition in &self.evaluator.definitions.all {
            if let Defined::Variable(body) = definition.defined {
                self.evaluator.default_of(body)?;
                self.evaluator.setting_of(&definition.address, body)?;
            }
        }
        Ok(())
    }

    fn declare(&mut self, address: &str, type_name: &str, arguments: &HclTerm) -> Parsed<Resource> {
        let mut resource = self.declared(address, type_name, arguments)?;
        for attachment in &mut resource.attachments {
            if let Attached::Inline(document) = &mut attachment.policy {
                document.root = self.evaluator.placed(&document.root);
            }
        }
        Ok(resource)
    }

    fn declared(&mut self, address: &str, type_name: &str, arguments: &HclTerm) -> Parsed<Resource> {
        let fields = arguments.fields().unwrap_or_default().iter();
        let sensitive = fields.filter(|field| field.value.is_sensitive).map(|field| field.name.clone()).collect();
        let attributes = self.evaluator.node(arguments)?;
        self.evaluator.secrets.add_from_stack(&attributes);
        let read = |attributes: &Node| {
            Declaration { address, type_name, attributes, sensitive: &sensitive, is_authored: true }.read()
        };
        let resource = read(&attributes);
        if resource.is_ok() || !self.evaluator.is_whole() {
            return resource;
        }
        // An invalid policy makes only its own resource unknown.
        let mut faults = Vec::new();
        let members = attributes.members().iter().map(|member| {
            let Err(refusal) = read(&Node::object([member.clone()], attributes.span)) else { return member.clone() };
            faults.push(format!("Its {} is compared as text. {}", member.name(), refusal.message));
            Member { key: member.key.clone(), node: Unknown::unreadable(member.node.clone()).at(member.node.span) }
        });
        let mut resource = read(&Node::object(members, attributes.span))?;
        resource.assumptions.extend(faults);
        Ok(resource)
    }

    fn argument(&mut self, path: &str, value: &HclTerm) -> Parsed<Argument> {
        Ok(Argument { path: path.into(), value: self.evaluator.node(value)?, is_sensitive: value.is_sensitive })
    }

    fn note_assumptions(&mut self) {
        let Evaluator { defaults_used, settings_used, reads_unseen_files, .. } = &self.evaluator;
        if !defaults_used.is_empty() {
            self.inventory.assumptions.push(format!("The default value is used for {}.", some_of(defaults_used)));
        }
        if !settings_used.is_empty() {
            self.inventory
                .assumptions
                .push(format!("The value in a .tfvars file is used for {}.", some_of(settings_used)));
        }
        if *reads_unseen_files {
            self.inventory.assumptions.push("The files that the source reads are taken to be unchanged.".to_owned());
        }
    }
}
