//! The two inventories, and their resources once paired.

use policy_diff_inventory::{Custody, Event, Gap, Inventory, Listing, Provenance, Resource, Sameness, Section};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::Text;
use rustc_hash::FxHashMap;

use crate::changeset::Relation;

/// The two sides, and how they came to be compared.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub inventories: PerSide<&'a Inventory>,
    pub occasion: Occasion<'a>,
    /// The account that the user says the resources are in.
    pub account: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    /// The user gave two inputs.
    Compared,
    /// What a plan will do, with its events by address.
    Planned(&'a FxHashMap<Text, Event>),
    /// What a plan found changed outside Terraform.
    Drifted(&'a FxHashMap<Text, Event>),
}

/// One resource, on the sides where it exists.
pub struct ResourcePair<'a> {
    pub sides: PerSide<Option<&'a Resource>>,
    /// Never `Different`.
    pub sameness: Sameness,
    pub bond: Bond,
}

/// Why two resources pair.
#[derive(Clone, Copy, PartialEq)]
pub enum Bond {
    /// They have one address, once moves are followed. Also used for a resource that is on one side only.
    Address,
    /// They have one name in AWS and two addresses, so the tool destroys one and creates the other.
    Name,
    /// Each side has nothing else.
    OnlyOnes,
}

impl<'a> Sides<'a> {
    /// Whether a resource that the after side lacks is only forgotten, so that what it made stays in AWS.
    pub fn leaves_behind(self, resource: &Resource) -> bool {
        let is_below = |address: &str| {
            resource.address.strip_prefix(address).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        self.are_alike()
            && (resource.custody == Custody::Retained
                || self.inventories.after.forgotten.iter().any(|address| is_below(address)))
    }

    /// Whether a plan makes a resource's replacement before it destroys the resource.
    pub fn destroys_last(self, resource: &Resource) -> bool {
        self.events().and_then(|events| events.get(&resource.address)).is_some_and(|event| event.destroys_last)
    }

    /// `None` unless it is a plan.
    pub fn events(self) -> Option<&'a FxHashMap<Text, Event>> {
        match self.occasion {
            Occasion::Compared => None,
            Occasion::Planned(events) | Occasion::Drifted(events) => Some(events),
        }
    }

    pub fn relation(self) -> Relation {
        // How surely a side is what AWS holds, rather than what someone wrote.
        let liveness = self.inventories.map(|inventory| match inventory.provenance {
            Provenance::Source | Provenance::Template | Provenance::Manifest => 0,
            Provenance::Bare => 1,
            Provenance::State | Provenance::Aws => 2,
        });
        match (liveness.before, liveness.after) {
            _ if self.events().is_some() && self.are_both(Provenance::Aws) => Relation::Found,
            _ if self.events().is_some() => {
                Relation::Plan { shows_all_drift: self.inventories.after.listing == Listing::Whole }
            }
            (0, 0) => Relation::Edit,
            (1, 1) => Relation::Unsaid,
            (2, 2) => Relation::Observed,
            (before, after) => Relation::Live(if before < after { Side::Before } else { Side::After }),
        }
    }

    pub fn are_alike(self) -> bool {
        self.inventories.before.provenance == self.inventories.after.provenance
    }

    pub fn are_both(self, provenance: Provenance) -> bool {
        self.inventories.iter().all(|inventory| inventory.provenance == provenance)
    }

    /// Whether Terraform will apply the change.
    pub fn will_be_applied(self) -> bool {
        matches!(self.occasion, Occasion::Planned(_)) || self.are_both(Provenance::Source)
    }

    /// Whether a tool will deploy the change, and so remove whatever only the before side declares.
    pub fn will_be_deployed(self) -> bool {
        self.will_be_applied() || self.are_both(Provenance::Template)
    }

    /// Whether both sides come from the same AWS command, so that each shows all that the other would.
    pub fn are_one_reply(self) -> bool {
        self.are_both(Provenance::Aws)
            && self.inventories.before.has_form_of(self.inventories.after)
            && self.inventories.before.listing == self.inventories.after.listing
    }

    /// Whether a resource that this side does not list surely does not exist. True of every resource that a plan shows.
    pub fn proves_absence(self, side: Side) -> bool {
        let inventory = self.inventories[side];
        self.events().is_some()
            || ((inventory.listing == Listing::Whole || self.are_one_reply()) && !inventory.gaps.contains(&Gap::Paged))
    }
}

impl<'a> ResourcePair<'a> {
    /// The after side, or the before side if the resource is removed.
    pub fn latest(&self) -> Option<&'a Resource> {
        self.sides.after.or(self.sides.before)
    }

    pub fn both(&self) -> Option<PerSide<&'a Resource>> {
        Some(PerSide::new(self.sides.before?, self.sides.after?))
    }

    pub fn is_compared(&self) -> bool {
        let is_own = |resource: &&Resource| {
            resource.is_compared() && (resource.custody != Custody::Borrowed || self.both().is_some())
        };
        self.sides.iter().flatten().any(is_own)
    }

    /// Whether the user picked one document for each side. Those are compared whatever each input calls them.
    pub fn are_single_documents(&self) -> bool {
        self.bond == Bond::OnlyOnes && self.sides.iter().flatten().all(|resource| resource.is_one_document())
    }

    /// For two single documents, the more specific of their sections.
    pub fn only_section(&self) -> Option<&'a Section> {
        let sections =
            self.both().filter(|_| self.are_single_documents())?.map(|resource| &resource.attachments[0].section);
        Some(if *sections.before == Section::Policy { sections.after } else { sections.before })
    }

    /// The pair's name in the report. A bare document takes the name of the resource that it is compared with.
    pub fn id(&self) -> &'a str {
        let mut addresses = [self.sides.after, self.sides.before]
            .into_iter()
            .flatten()
            .map(|resource| &**resource.shown_as.as_ref().unwrap_or(&resource.address));
        addresses.find(|address| *address != "policy").unwrap_or("policy")
    }
}
