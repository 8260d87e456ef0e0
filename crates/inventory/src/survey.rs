//! The result of reading two trees of files: units that are each paired alone, and files that could not be read.

use policy_diff_report::{Location, PerSide};
use policy_diff_source::Node;

use crate::inventory::Inventory;
use crate::resource::Argument;

/// Holds only the units and files that a change affects.
#[derive(Default)]
pub struct Survey {
    pub units: Vec<Unit>,
    pub unread: Vec<Unread>,
    /// Sentences about the trees as a whole.
    pub notes: Vec<String>,
}

/// Another tool's diff, which shows pieces of two trees in one text. Each refusal in `survey` names something left out.
pub struct Diff {
    pub form: &'static str,
    /// Advice on how to show what the diff leaves out.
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
    /// The position and reason of the error, if the file is of a form that should have been read.
    pub refusal: Option<String>,
    pub fault: Option<Location>,
    /// The IAM terms in the file's edited lines.
    pub lines: PerSide<Vec<Argument>>,
    /// The texts that went unread, where the input holds them whole. They are never shown.
    pub texts: Vec<Node>,
}
