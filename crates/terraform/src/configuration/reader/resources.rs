//! Resources and module calls.

use policy_diff_inventory::types::{self, MODULE};
use policy_diff_inventory::{Custody, Resource};
use policy_diff_source::Parsed;

use super::SourceReader;
use crate::configuration::definitions::{Defined, type_of};
use crate::configuration::evaluator::BlockInstance;
use crate::configuration::hcl::Block;

/// The attributes by which an attachment may name a resource.
const ALIASES: [&str; 5] = ["name", "id", "arn", "url", "key_id"];

/// A change to one of these runs a resource's provisioners again.
const TRIGGERS: [&str; 2] = ["triggers", "triggers_replace"];

impl SourceReader<'_> {
    pub(super) fn read_resources(&mut self) -> Parsed<()> {
        for definition in &self.evaluator.definitions.all {
            let Defined::Block(block) = definition.defined else { continue };
            for place in self.evaluator.places_of(&definition.address) {
                let resource = match (block.ident.as_str(), type_of(block)) {
                    _ if self.evaluator.instance(place).is_opened() => break,
                    ("resource" | MODULE, _) => self.resource(place, block)?,
                    // This data source runs a program, which may do anything.
                    (_, "external") => {
                        let instance = self.evaluator.instance(place);
                        self.declare(&instance.address, MODULE, &instance.arguments)?
                    }
                    (_, "aws_iam_policy") => Resource { custody: Custody::LookedUp, ..self.resource(place, block)? },
                    _ => break,
                };
                self.inventory.resources.push(resource);
            }
        }
        Ok(())
    }

    fn resource(&mut self, place: usize, block: &Block) -> Parsed<Resource> {
        let instance = self.evaluator.instance(place);
        let mut resource = self.declare(&instance.address, &instance.type_name, &instance.arguments)?;
        instance.existence.apply_to(&mut resource);
        set_scope(&mut resource, &instance);
        if let Some(Err(why)) = self.evaluator.callee(block) {
            resource.assumptions.push(format!("The module is not opened: {why}."));
        }
        let resource_type = types::resource_type(&instance.type_name);
        if instance.type_name.starts_with("aws") && !resource_type.is_attachment() {
            for name in ALIASES {
                let alias = self.evaluator.attribute(place, name, resource.span)?;
                let alias = self.evaluator.node(&alias)?;
                if !resource.aliases.contains(&alias) && resource.name.as_ref() != Some(&alias) {
                    resource.aliases.push(alias);
                }
            }
        }
        let triggers = TRIGGERS.iter().filter_map(|name| Some((*name, instance.arguments.field(name)?)));
        let provisioners = instance.provisioners.iter().map(|(path, value)| (path.as_str(), value));
        for (path, value) in provisioners.chain(triggers.filter(|_| !instance.provisioners.is_empty())) {
            resource.arguments.push(self.argument(path, value)?);
        }
        self.read_lifecycle(&mut resource, &instance, block);
        Ok(resource)
    }
}

fn set_scope(resource: &mut Resource, instance: &BlockInstance) {
    let Some(provider) = &instance.provider else { return };
    resource.scope.provider = Some(provider.account.clone());
    // An attachment on a role or a user is global, as they are.
    if !resource.kind.is_global() && !instance.type_name.starts_with("aws_iam_") {
        let own =
            instance.arguments.field("region").filter(|own| !own.is_null() && instance.type_name.starts_with("aws_"));
        resource.scope.region = own.map(|own| own.node()).or_else(|| provider.region.clone());
    }
}
