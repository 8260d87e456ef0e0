//! Reads each side of a plan's changes into an inventory.

use policy_diff_inventory::types::resource_type;
use policy_diff_inventory::{
    Custody, Declaration, Event, Gap, Inventory, Listing, Marked, Plan, Provenance, Resource, Section,
};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Parsed, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{ChangeList, PlanAction, ResourceChange};
use super::computed::{LateValues, as_configured};
use super::pending::Pending;
use super::settle::relocate;
use crate::Configuration;
use crate::state::is_looked_up;

/// The resources of two sides, as they are gathered.
#[derive(Default)]
struct Gathered {
    resources: PerSide<Vec<Resource>>,
    events: FxHashMap<Text, Event>,
    uses_of_address: FxHashMap<String, usize>,
}

impl ChangeList {
    /// `sources` are the candidate root modules, one of which the plan should be made from.
    pub fn into_plan(mut self, sources: &[Configuration]) -> Parsed<Plan> {
        self.settle(sources)?;
        let marks = self.spread_marks();
        let all = self.changes.iter().flat_map(|change| change.attributes.iter().flatten());
        all.for_each(|attributes| self.secrets.add_from_stack(attributes));
        let (late_values, mut pending) =
            (LateValues::of(&self.changes), Pending::of(&self.changes, self.is_whole, self.is_partial));
        let (mut planned, mut drift) = (Gathered::default(), Gathered::default());
        if let Some(fragments) = self.fragments.take() {
            let event = Event { is_notable: true, ..Event::default() };
            let address = planned.unique(&fragments.after.address);
            planned.add(address, fragments.map(Some), Some(event));
        }
        for change in self.changes.iter().filter(|change| !change.is_data || is_looked_up(&change.type_name)) {
            let sides = if change.drift { &mut drift } else { &mut planned };
            let address = sides.unique(&change.address);
            let sensitive = marks.get(&change.address).cloned().unwrap_or_default();
            let before = read(change, &address, Side::Before, &sensitive)?;
            let is_resting =
                change.action == PlanAction::Nothing && change.attributes.before == change.attributes.after;
            let mut after = if is_resting { before.clone() } else { read(change, &address, Side::After, &sensitive)? };
            if let Some(after) = after.as_mut().filter(|_| !is_resting) {
                late_values.drop_computed(change, before.as_ref(), after);
                pending.add_to(change, before.as_ref(), after);
                relocate(change, after);
            }
            sides.add(address, PerSide::new(before, after), change.event());
        }
        let drifted: FxHashSet<_> = drift.events.keys().cloned().collect();
        for resource in planned.resources.before.iter().filter(|r| !drifted.is_empty() && !drifted.contains(&r.address))
        {
            let resting = Resource { gaps: Vec::new(), ..resource.clone() };
            drift.add(resource.address.clone(), PerSide::from_fn(|_| Some(resting.clone())), None);
        }
        let listing = if self.is_whole { Listing::Whole } else { Listing::Sample };
        let provenance = if self.is_found { Provenance::Aws } else { Provenance::State };
        let inventory = |resources| Inventory::new(self.form, provenance, listing, resources);
        let mut plan = Plan {
            planned: planned.resources.map(inventory),
            drift: (!drifted.is_empty()).then(|| drift.resources.map(inventory)),
            events: planned.events,
            drift_events: drift.events,
        };
        let after = &mut plan.planned.after;
        (after.gaps, after.secrets) = (self.gap.or(pending.gap()).into_iter().collect(), self.secrets);
        (after.notes, after.assumptions) = (self.notes, self.assumptions);
        Ok(plan)
    }

    /// An attribute that is sensitive anywhere in a plan is sensitive on both sides, and in the resource's drift.
    fn spread_marks(&mut self) -> FxHashMap<String, Marked> {
        let mut marks: FxHashMap<String, Marked> = FxHashMap::default();
        for change in self.changes.iter().filter(|change| change.sensitive.iter().any(|marked| !marked.is_empty())) {
            for address in change.moved_from.iter().chain([&change.address]) {
                marks.entry(address.clone()).or_default().extend(change.sensitive.iter().flatten().cloned());
            }
        }
        for change in &self.changes {
            let Some(marked) = marks.get(&change.address) else { continue };
            for side in Side::BOTH {
                let is_unmarked = |name: &str| marked.contains(name) && !change.sensitive[side].contains(name);
                let members = change.attributes[side].iter().flat_map(|attributes| attributes.members());
                // In a list or a map, the mark was on one part, and the rest is not secret.
                let texts = members.filter(|member| is_unmarked(member.name()) && member.node.as_str().is_some());
                texts.for_each(|member| self.secrets.add(&member.node));
            }
        }
        marks
    }
}

impl Gathered {
    /// A deposed object, or a paste of several plans, repeats an address.
    fn unique(&mut self, address: &str) -> Text {
        let address = if address.is_empty() { Section::Policy.name() } else { address };
        let uses = self.uses_of_address.entry(address.to_owned()).or_default();
        *uses += 1;
        if *uses == 1 { address.into() } else { format!("{address} ({uses})").into() }
    }

    fn add(&mut self, address: Text, resources: PerSide<Option<Resource>>, event: Option<Event>) {
        self.resources.before.extend(resources.before);
        self.resources.after.extend(resources.after);
        self.events.extend(event.map(|event| (address, event)));
    }
}

fn read(change: &ResourceChange, address: &str, side: Side, sensitive: &Marked) -> Parsed<Option<Resource>> {
    let Some(attributes) = &change.attributes[side] else { return Ok(None) };
    let type_name = &change.type_name;
    let attributes = &as_configured(change, side, attributes);
    let mut resource = Declaration { address, type_name, attributes, sensitive, is_authored: false }.read()?;
    resource.scope.provider.clone_from(&change.provider);
    if change.is_data {
        resource.custody = Custody::LookedUp;
    } else if change.action == PlanAction::Forget {
        resource.custody = Custody::Retained;
    }
    let is_about_access = resource.is_about_access() || resource_type(type_name).is_about_access();
    resource.gaps.extend((change.is_cut && is_about_access && !change.address.is_empty()).then_some(Gap::Cut));
    resource.gaps.extend(change.is_unshown.then_some(Gap::Unshown));
    resource.gaps.extend(change.unread_line.map(Gap::UnreadLine));
    Ok(Some(resource))
}
