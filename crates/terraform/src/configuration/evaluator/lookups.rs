//! Data sources that read a resource of the same input.

use std::rc::Rc;

use policy_diff_inventory::types::{is_label, naming_argument};
use policy_diff_source::{Origin, Parsed, Span};

use super::{BlockInstance, Evaluator};
use crate::configuration::hcl::Block;
use crate::configuration::term::{HclTerm, TermField};

impl<'a> Evaluator<'a> {
    /// The instances that a data source with these arguments finds.
    pub(super) fn read_by(&mut self, block: &Block, arguments: &HclTerm) -> Parsed<Vec<Rc<BlockInstance<'a>>>> {
        let candidates = self.definitions.readable_by(block).iter();
        let places: Vec<_> = candidates.flat_map(|&own| self.places_of(&self.definitions.all[own].address)).collect();
        self.expansion.spend_search(places.len().saturating_mul(arguments.size()), arguments.span)?;
        let found: Vec<_> =
            places.into_iter().map(|place| self.instance(place)).filter(|own| own.is_found_by(arguments)).collect();
        found.iter().try_for_each(|managed| self.pay_for(&managed.arguments))?;
        Ok(found)
    }
}

impl BlockInstance<'_> {
    /// Whether a data source's arguments find this instance: by one of its attributes, or by its name. If the type has
    /// no name, by all the arguments that both set.
    fn is_found_by(&self, query: &HclTerm) -> bool {
        let fields = || query.fields().unwrap_or_default().iter().filter(|field| !field.value.is_null());
        let is_own_attribute = |field: &TermField| {
            let origin = field.value.as_unknown().map(|unknown| unknown.identity.origin());
            matches!(origin, Some(Origin::Attribute { address, .. }) if *address == self.address)
        };
        let naming = naming_argument(&self.type_name);
        let keys = fields().filter(|field| naming.map_or(!is_label(&field.name), |key| key == &*field.name));
        let agreements: Vec<_> =
            keys.filter_map(|key| Some(self.arguments.field(&key.name)?.node() == key.value.node())).collect();
        fields().any(is_own_attribute) || (!agreements.is_empty() && !agreements.contains(&false))
    }

    /// The arguments that decide an attribute in the resources that this data source reads, other than the name it asks
    /// for.
    pub(super) fn found(&self, name: &str, span: Span) -> Option<TermField> {
        let deciding = self.reads.iter().filter_map(|managed| {
            let all = managed.deciding(name, span);
            let is_asked = |field: &&TermField| naming_argument(&self.type_name) == Some(&*field.name);
            let others: Vec<_> = all.fields().ok()?.iter().filter(|field| !is_asked(field)).cloned().collect();
            (!others.is_empty()).then(|| HclTerm::object(others, span))
        });
        let deciding: Vec<_> = deciding.collect();
        (!deciding.is_empty()).then(|| TermField::new("the resource that it reads", HclTerm::tuple(deciding, span)))
    }
}
