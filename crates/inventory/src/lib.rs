//! What one input says about access at one moment. Knows nothing of the other side.
//!
//! A reader hands each resource's attributes to [`Declaration::read`], which finds its [`Attachment`]s with the help
//! of the table in [`types`], and gathers the [`Resource`]s into an [`Inventory`].

mod attachment;
mod defaults;
mod inventory;
mod late;
pub mod made;
mod moves;
pub mod policy;
mod read;
mod resource;
mod secrets;
mod survey;
pub mod template;
pub mod types;

/// The credit and licences that go with the table of resource types.
pub const NOTICE: &str = include_str!("../data/NOTICE.txt");

pub use attachment::{Attached, AttachedTo, Attachment, Document, Role, Section};
pub use defaults::DefaultPolicy;
pub use inventory::{Event, Inventory, Listing, Plan, Provenance};
pub use late::{DependsOn, Late, SettledBy, Wait};
pub use moves::{Move, PendingMoves};
pub use read::{Declaration, MAX_ATTACHED_VALUES, is_service_linked, speaks_of_access};
pub use resource::{
    Argument, Custody, Exclusive, Gap, Resource, ResourceKind, Sameness, Scope, StandIn, UNSEEN_IMPORT, Visibility,
};
pub use secrets::{Marked, Secrets};
pub use survey::{Diff, Survey, Unit, Unread};
