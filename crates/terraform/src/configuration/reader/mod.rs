//! Gathers the evaluated blocks of a file into an inventory.

mod documents;
mod lifecycle;
mod others;
mod resources;

use policy_diff_inventory::{Argument, Declaration, Inventory, Listing, Provenance, Resource};
use policy_diff_source::Parsed;
use policy_diff_source::wording::some_of;

use super::definitions::Defined;
use super::evaluator::Evaluator;
use super::term::HclTerm;

struct SourceReader<'a> {
    evaluator: Evaluator<'a>,
    inventory: Inventory,
}

pub fn read(mut evaluator: Evaluator) -> Parsed<Inventory> {
    evaluator.evaluate_blocks()?;
    let inventory = Inventory::new("Terraform source", Provenance::Source, Listing::Whole, Vec::new());
    let mut reader = SourceReader { evaluator, inventory };
    reader.read_loose_lines()?;
    reader.read_resources()?;
    reader.read_other_blocks()?;
    reader.read_documents()?;
    // An output that only passes a value on assumes nothing of it.
    reader.note_assumptions();
    reader.read_outputs_and_defaults()?;
    let SourceReader { mut evaluator, mut inventory } = reader;
    // A sensitive default is a secret even where nothing uses it.
    for definition in &evaluator.definitions.all {
        if let Defined::Variable(body) = definition.defined {
            evaluator.default_of(body)?;
        }
    }
    inventory.secrets = evaluator.secrets;
    Ok(inventory)
}

impl SourceReader<'_> {
    fn declare(&mut self, address: &str, type_name: &str, arguments: &HclTerm) -> Parsed<Resource> {
        let fields = arguments.fields().unwrap_or_default().iter();
        let sensitive = fields.filter(|field| field.value.is_sensitive).map(|field| field.name.clone()).collect();
        let attributes = self.evaluator.node(arguments)?;
        self.evaluator.secrets.add_from_stack(&attributes);
        Declaration { address, type_name, attributes: &attributes, sensitive: &sensitive, is_authored: true }.read()
    }

    fn argument(&mut self, path: &str, value: &HclTerm) -> Parsed<Argument> {
        Ok(Argument { path: path.into(), value: self.evaluator.node(value)?, is_sensitive: value.is_sensitive })
    }

    fn note_assumptions(&mut self) {
        let Evaluator { defaults_used, reads_files, .. } = &self.evaluator;
        if !defaults_used.is_empty() {
            self.inventory.assumptions.push(format!("The default value is used for {}.", some_of(defaults_used)));
        }
        if *reads_files {
            self.inventory.assumptions.push("The files that the source reads are taken to be unchanged.".to_owned());
        }
    }
}
