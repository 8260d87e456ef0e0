//! What can be told of a document that a plan does not know until apply.

use policy_diff_source::{Node, Span};

#[derive(Debug, PartialEq)]
pub struct Late {
    /// The statements are those of the data block that it reads. A function may yet rewrite them on the way.
    pub is_foreseen: bool,
    pub settled_by: SettledBy,
    /// The data blocks that alone make it late.
    pub waits: Vec<Wait>,
    /// What the plan shows of the expression that makes it, and the values of the variables that this reads.
    pub made_from: Vec<Node>,
}

/// What would tell more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SettledBy {
    Source,
    PlanJson,
    Apply,
}

/// A data block whose arguments are known, and that Terraform still reads only during apply.
#[derive(Debug, PartialEq)]
pub struct Wait {
    pub block: String,
    pub depends_on: Option<DependsOn>,
    /// The resources that it refers to and that the plan changes.
    pub changed: Vec<String>,
    /// The input does not show what it refers to or depends on, so `changed` has all that it may wait for.
    pub is_unexplained: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DependsOn {
    /// With its place, if the source is at hand.
    Own(Option<Span>),
    /// That of the call with this address, which the block is in.
    Module(String),
}
