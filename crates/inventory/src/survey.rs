//! What two trees of files come to: units that are each paired alone, and what could not be read.

use policy_diff_report::{Location, PerSide};
use policy_diff_source::Node;

use crate::inventory::Inventory;
use crate::resource::Argument;

/// Holds only what a changed file bears on.
#[derive(Default)]
pub struct Survey {
    pub units: Vec<Unit>,
    pub unread: Vec<Unread>,
    /// Sentences about the trees as a whole.
    pub notes: Vec<String>,
}

/// Another tool's diff, which shows pieces of two trees in one text. A refusal in it says what it leaves out.
pub struct Diff {
    pub form: &'static str,
    /// What would show all that it leaves out.
    pub next_step: &'static str,
    pub survey: Survey,
}

/// What is deployed by itself: a root module, a template or a policy file.
pub struct Unit {
    /// Its folder or file.
    pub name: String,
    pub inventories: PerSide<Inventory>,
}

/// A file that may bear on access, and that no reader understood.
pub struct Unread {
    pub path: String,
    /// The place and the reason, if it is of a form that should have been read.
    pub refusal: Option<String>,
    pub fault: Option<Location>,
    /// The words of IAM in its edited lines.
    pub lines: PerSide<Vec<Argument>>,
    /// The texts that went unread, where the input holds them whole. They are never shown.
    pub texts: Vec<Node>,
}
