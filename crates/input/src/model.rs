//! What the readers hand to the engine: subjects and parts, already paired across the two sides.

use crate::value::{Node, Text};
use policy_diff_report::{PolicyKind, Side, Sources};

#[derive(Clone, Debug)]
pub struct Paired {
    pub sources: Sources,
    pub subjects: Vec<Subject>,
    /// Resources that hold no IAM policy.
    pub skipped: usize,
    /// Sentences about the input as a whole.
    pub notes: Vec<String>,
}

/// A role, a plan resource or a bare document.
#[derive(Clone, Debug)]
pub struct Subject {
    /// A plan address, `drift:` and an address, an entity's name, or `policy`.
    pub id: String,
    /// What happens to it, in a word or two: `created`, `replaced`, `moved from x`.
    pub event: Option<String>,
    pub drift: bool,
    /// It exists on one side only, so a boundary that comes or goes with it caps nothing old.
    pub one_sided: bool,
    /// The resource's own account, where the input states the resource's own ARN.
    pub account: Option<String>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Part {
    /// Unique within its subject: `trust policy`, `inline policies`, an attribute's name.
    pub name: String,
    pub content: Content,
    /// Decided on, but never shown.
    pub sensitive: bool,
    /// Guesses that the reader made, as sentences. They never quote a sensitive value.
    pub assumptions: Vec<String>,
    /// Noise that the reader itself removed.
    pub ignored: Vec<Noise>,
    /// Data blocks that may feed a document that is not known until apply.
    pub pending: Vec<Document>,
}

#[derive(Clone, Debug)]
pub struct Noise {
    pub reason: policy_diff_report::Reason,
    pub detail: String,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// The documents of a side pool. None at all means "no policy".
    Documents {
        kind: PolicyKind,
        before: Vec<Document>,
        after: Vec<Document>,
    },
    Links {
        kind: LinkKind,
        before: Vec<Link>,
        after: Vec<Link>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// At most one link a side.
    Boundary,
    Attachment,
    Group,
}

/// Something that brings policies by name. Links with the same target on both sides cancel.
#[derive(Clone, Debug)]
pub struct Link {
    /// An ARN, a group's name, or a reference.
    pub target: Text,
    /// What it brings. A document that the input does not hold is an opaque node.
    pub documents: Vec<Document>,
}

#[derive(Clone, Debug)]
pub struct Document {
    /// An inline policy's name, or a data block's address.
    pub name: Option<Text>,
    /// A policy, one statement, a list of statements, or an opaque node. The last three are
    /// fragments, which take the other side's `Version`.
    pub root: Node,
    /// The input that the offsets in `root` point into.
    pub side: Side,
    /// The policy's own text where it had one, to tell a change of layout from no change at all.
    pub text: Option<Text>,
}
