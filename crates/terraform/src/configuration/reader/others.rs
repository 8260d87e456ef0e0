//! Top-level blocks that declare no resource: `moved`, `removed`, `import`, and those that are not recognised.

use policy_diff_inventory::types::MODULE;
use policy_diff_inventory::{Custody, Resource, ResourceKind, UNSEEN_IMPORT};
use policy_diff_source::Parsed;
use rustc_hash::FxHashMap;

use super::SourceReader;
use crate::address::steps;
use crate::configuration::definitions::type_of;
use crate::configuration::hcl::Block;
use crate::configuration::moves;
use crate::configuration::syntax::{argument, flag, leading_names};

impl<'a> SourceReader<'a> {
    pub(super) fn read_other_blocks(&mut self) -> Parsed<()> {
        // The indexes of the resources, by their addresses without keys.
        let mut declared = FxHashMap::<String, Vec<usize>>::default();
        let mut repeats = FxHashMap::<String, usize>::default();
        for block in self.evaluator.syntax.body.blocks() {
            let address = |key| moves::address_at(block, key);
            let labels = block.labels.iter().map(String::as_str);
            let own = [block.ident.as_str()].into_iter().chain(labels).collect::<Vec<_>>().join(".");
            let unread = match (block.ident.as_str(), block.labels.len()) {
                ("moved", 0) => match moves::read(block) {
                    Some(moved) => {
                        self.inventory.moves.push(moves::below(&self.evaluator.address(""), &moved));
                        continue;
                    }
                    None => own,
                },
                ("removed", 0) => {
                    let keeps = block.body.get_blocks("lifecycle").any(|own| flag(&own.body, "destroy") == Some(false));
                    self.inventory
                        .forgotten
                        .extend(address("from").filter(|_| keeps).map(|from| self.evaluator.address(&from).into()));
                    if block.body.get_blocks("provisioner").next().is_none() {
                        continue;
                    }
                    format!("removed.{}", address("from").unwrap_or_default())
                }
                ("import", 0) => {
                    let names = argument(&block.body, "to").map(leading_names).unwrap_or_default();
                    let to = names.join(".");
                    let written = argument(&block.body, "to").map_or("", |to| self.evaluator.syntax.text_of(to));
                    let target = steps(&self.evaluator.address(written.trim()));
                    if declared.is_empty() {
                        for (place, resource) in self.inventory.resources.iter().enumerate() {
                            declared.entry(steps(&resource.address).join(".")).or_default().push(place);
                        }
                    }
                    if let Some(places) = declared.get_mut(&target.join(".")) {
                        places.drain(..).for_each(|place| self.inventory.resources[place].is_imported = true);
                        continue;
                    }
                    format!("import.{}", address("to").unwrap_or(to.into()))
                }
                // A check may hold a data source that runs a program.
                ("check", 1) if block.body.get_blocks("data").any(|data| type_of(data) == "external") => own,
                // Terragrunt's way to call a module.
                ("terraform", 0) if block.body.has_attribute("source") => own,
                ("resource" | "data" | "ephemeral", 2)
                | ("module" | "variable" | "output" | "provider" | "check" | "dynamic", 1)
                | (_, 0) => continue,
                _ => own,
            };
            let earlier = repeats.entry(unread.clone()).or_default();
            let address = if *earlier == 0 { unread } else { format!("{unread}[{earlier}]") };
            *earlier += 1;
            let resource = self.as_call(&self.evaluator.address(&address), block)?;
            self.inventory.resources.push(if block.ident == "import" { as_import(resource) } else { resource });
        }
        Ok(())
    }

    /// Reads a block as if it were a module call: what it does is not in the input, so any change to it is unknown.
    fn as_call(&mut self, address: &str, block: &'a Block) -> Parsed<Resource> {
        let span = self.evaluator.syntax.span(block);
        let is_address = |key: &str| block.labels.is_empty() && matches!(key, "from" | "to");
        let lines =
            block.body.lines.iter().filter(|line| line.as_attribute().is_none_or(|own| !is_address(own.key.as_str())));
        let arguments = self.evaluator.aside(|evaluator| evaluator.body(lines, span))?;
        self.declare(address, MODULE, &arguments)
    }
}

/// An import of a resource that this file does not declare. It acts once, so deleting its block undoes nothing.
fn as_import(mut resource: Resource) -> Resource {
    resource.assumptions.push(UNSEEN_IMPORT.to_owned());
    Resource { kind: ResourceKind::Other("import".into()), custody: Custody::Retained, ..resource }
}
