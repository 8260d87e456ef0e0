//! What is known about a late document: one that a plan does not know until apply.

use policy_diff_source::{Node, Span};

#[derive(Debug, PartialEq)]
pub struct Late {
    /// The statements are taken from the data block that the document reads. A function may still rewrite them.
    pub is_foreseen: bool,
    pub settled_by: SettledBy,
    /// The data blocks that are the only reason why the document is late.
    pub waits: Vec<Wait>,
    /// What the plan shows of the document's expression, and the values of the variables that it reads.
    pub made_from: Vec<Node>,
}

/// The input or step that would reveal a late document.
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
    /// The changed resources that the block refers to.
    pub changed: Vec<String>,
    /// The input does not show the block's references or `depends_on`, so `changed` lists all that it may wait for.
    pub is_unexplained: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DependsOn {
    /// The block's own `depends_on`, with its span if the source was given.
    Own(Option<Span>),
    /// The `depends_on` of the module call at this address, which contains the block.
    Module(String),
}
