//! One side, and a plan, which is two.

use policy_diff_report::PerSide;
use policy_diff_source::Text;
use rustc_hash::FxHashMap;

use crate::attachment::{Document, Section};
use crate::moves::Move;
use crate::resource::{Gap, Resource};
use crate::secrets::Secrets;

#[derive(Default)]
pub struct Inventory {
    /// What the input was read as: "policy JSON".
    pub form: &'static str,
    /// No reader recognised the input, so its policies were found by search. Its form is a guess that an edit may
    /// change.
    pub is_searched: bool,
    pub provenance: Provenance,
    /// Includes resources with no policy, since an attachment may name them.
    pub resources: Vec<Resource>,
    pub listing: Listing,
    pub gaps: Vec<Gap>,
    pub moves: Vec<Move>,
    /// Addresses that the tool is told to forget. Their resources stay in AWS.
    pub forgotten: Vec<Text>,
    /// Sentences about the input as a whole.
    pub notes: Vec<String>,
    /// Guesses that hold for every resource.
    pub assumptions: Vec<String>,
    pub secrets: Secrets,
    /// Advice on how to show the rest, if the input is only a piece of a policy.
    pub next_step: Option<&'static str>,
}

/// Inputs of one provenance name things alike, so addresses and unknowns can be compared between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Provenance {
    /// A bare document, or "no policy".
    #[default]
    Bare,
    Aws,
    Source,
    /// Terraform's state, or a side of its plan.
    State,
    Template,
    /// Crossplane's or ACK's.
    Manifest,
}

/// What it means that a resource is not listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Listing {
    /// Nothing: the form shows one thing, or a few.
    #[default]
    Sample,
    /// The resource does not exist, unless a [`Gap::Paged`] says that the list goes on.
    Whole,
}

/// Two pairs of inventories. Each includes the unchanged resources.
pub struct Plan {
    /// Notes, gaps and secrets about the whole plan are on the after side.
    pub planned: PerSide<Inventory>,
    /// The state as Terraform last saw it, against what it found. `None` if they are the same.
    pub drift: Option<PerSide<Inventory>>,
    /// By address, for each resource that the plan changes.
    pub events: FxHashMap<Text, Event>,
    pub drift_events: FxHashMap<Text, Event>,
}

/// What a plan says of a resource, beyond its two values.
#[derive(Clone, Debug, Default)]
pub struct Event {
    /// "created", "imported, replaced". `None` for an update.
    pub words: Option<String>,
    /// The resource is worth listing even if its policies stay the same.
    pub is_notable: bool,
    /// The resource is replaced, and the old one is destroyed after the new one is made.
    pub destroys_last: bool,
    /// The start offsets of documents that plan text prints once, as differing only in whitespace.
    pub respaced: Vec<usize>,
}

impl Inventory {
    pub fn new(form: &'static str, provenance: Provenance, listing: Listing, resources: Vec<Resource>) -> Self {
        Self { form, provenance, listing, resources, ..Self::default() }
    }

    pub fn bears_on_access(&self) -> bool {
        self.resources.iter().any(|resource| resource.is_compared() && resource.bears_on_access())
    }

    pub fn has_form_of(&self, other: &Self) -> bool {
        self.form == other.form || (self.is_searched && other.is_searched)
    }

    pub fn no_policy() -> Self {
        Self::new("no policy", Provenance::Bare, Listing::Whole, Vec::new())
    }

    pub fn of_documents(form: &'static str, documents: Vec<Document>) -> Self {
        let span = documents.first().map_or(policy_diff_source::Span::BUILT_IN, |document| document.root.span);
        let resource = Resource::of_documents(Section::Policy.name(), documents, span);
        Self::new(form, Provenance::Bare, Listing::Sample, vec![resource])
    }
}
