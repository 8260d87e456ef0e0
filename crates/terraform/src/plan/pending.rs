//! The data blocks that will be read during apply, and the policies that they may feed.

use policy_diff_inventory::{Attached, Attachment, Document, MAX_ATTACHED_VALUES, Resource, Role, Section};
use policy_diff_report::PolicyKind;
use policy_diff_source::limits::Size;
use policy_diff_source::{Node, Origin};
use rustc_hash::FxHashMap;

use super::change::{PlanAction, ResourceChange};
use crate::address::steps;
use crate::policy_document;

/// Where the text does not say which data block feeds a policy, up to this many are all shown.
const MOST_GUESSED_SOURCES: usize = 3;

#[derive(Default)]
pub struct Pending {
    /// Each with what showing it once costs.
    documents: Vec<(Attachment, usize)>,
    by_address: FxHashMap<String, usize>,
    by_name: FxHashMap<Vec<String>, usize>,
    values_left: usize,
}

impl Pending {
    pub fn of(changes: &[ResourceChange]) -> Self {
        let mut pending = Self { values_left: MAX_ATTACHED_VALUES, ..Self::default() };
        for change in changes.iter().filter(|change| change.action == PlanAction::Read) {
            let (Some(attributes), policy_document::TYPE) = (&change.attributes.after, &*change.type_name) else {
                continue;
            };
            let root = policy_document::build(attributes);
            let size = Size::of(&root).values;
            let document =
                Document { name: Some(Node::text(change.address.as_str(), root.span)), ..Document::new(root) };
            let attachment =
                Attachment::new(Role::Unstated, PolicyKind::Unstated, Section::Policy, Attached::Inline(document));
            pending.by_address.insert(steps(&change.address).join("."), pending.documents.len());
            pending.by_name.insert(module_and_name(&change.address, 3), pending.documents.len());
            pending
                .documents
                .push((Attachment { is_sensitive: !change.sensitive.after.is_empty(), ..attachment }, size));
        }
        pending
    }

    pub fn add_to(&mut self, change: &ResourceChange, resource: &mut Resource) {
        if self.documents.is_empty()
            || !resource.documents().any(|document| document.root.is_unknown_by(&Origin::AfterApply))
        {
            return;
        }
        let places: Vec<usize> = match (&change.configured, self.by_name.get(&module_and_name(&change.address, 2))) {
            (Some(configured), _) => {
                configured.reads.iter().filter_map(|read| self.by_address.get(read)).copied().collect()
            }
            (None, Some(&place)) => vec![place],
            (None, None) if self.documents.len() <= MOST_GUESSED_SOURCES => (0..self.documents.len()).collect(),
            (None, None) => Vec::new(),
        };
        for (attachment, size) in places.into_iter().map(|place| &self.documents[place]) {
            let Some(left) = self.values_left.checked_sub(*size) else { return };
            self.values_left = left;
            resource.pending.push(attachment.clone());
        }
    }
}

/// An address without the steps that give its type. `own_steps` counts those and the name.
fn module_and_name(address: &str, own_steps: usize) -> Vec<String> {
    let mut steps = steps(address);
    let name = steps.pop();
    steps.truncate((steps.len() + 1).saturating_sub(own_steps));
    steps.extend(name);
    steps
}
