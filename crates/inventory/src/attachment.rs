//! A policy put on something, and what it does there.

use std::rc::Rc;

use policy_diff_report::PolicyKind;
use policy_diff_source::{Guard, Node, Text, Unknown};

use crate::defaults::DefaultPolicy;
use crate::late::Late;
use crate::policy::statements;

/// What a policy does where it is attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The input does not say, as for a bare document.
    Unstated,
    Identity,
    Trust,
    Resource,
    Boundary,
    ServiceControl,
    ResourceControl,
    Session,
    Endpoint,
    /// S3's Block Public Access.
    PublicAccessBlock,
}

impl Role {
    /// Whether a policy in this role is a cap: its Allows grant nothing, and only let through what other policies
    /// grant.
    pub fn is_cap(self) -> bool {
        !matches!(self, Self::Unstated | Self::Identity | Self::Trust | Self::Resource)
    }

    /// Whether having no policy in this role lets everything through. SCPs and RCPs differ: AWS keeps its own
    /// full-access policy attached beside them.
    pub fn is_open_when_absent(self) -> bool {
        matches!(self, Self::Boundary | Self::Session | Self::Endpoint)
    }

    /// Whether the policy's statements name their callers.
    pub fn names_principals(self) -> bool {
        matches!(self, Self::Trust | Self::Resource | Self::ResourceControl | Self::Endpoint | Self::PublicAccessBlock)
    }

    /// The role of a document that is known to be of this kind.
    pub fn of(kind: PolicyKind) -> Self {
        use PolicyKind::*;
        match kind {
            Unstated => Self::Unstated,
            Managed | RoleInline | UserInline | GroupInline => Self::Identity,
            Trust => Self::Trust,
            Bucket | Key | Queue | Topic | Resource => Self::Resource,
            ServiceControl => Self::ServiceControl,
            ResourceControl => Self::ResourceControl,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Attachment {
    pub role: Role,
    /// Decides the quota, and the rules that only some services have.
    pub kind: PolicyKind,
    pub policy: Attached,
    pub to: AttachedTo,
    pub section: Section,
    /// The condition under which the resource declares the attachment.
    pub guard: Guard,
    /// The top-level attribute that the attachment was read from.
    pub attribute: Text,
    /// The input marks that attribute as sensitive.
    pub is_sensitive: bool,
    /// The policy that AWS applies once this one is removed.
    pub default: Option<DefaultPolicy>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Attached {
    Inline(Document),
    /// A managed policy, by its ARN or a reference to it.
    Managed(Node),
    /// The policies of a group, by its name or a reference to it.
    Group(Node),
    /// The policies of an identity that the target runs as or may become: its noun, and its name or a reference to it.
    Role(&'static str, Node),
    /// An inline policy block with no document, which grants nothing.
    EmptyBlock,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttachedTo {
    /// The declaring resource, or a target that a plan hides as unchanged.
    Itself,
    Other {
        /// `role`, `bucket`: the [`noun`](crate::ResourceKind::noun) of what is named.
        noun: &'static str,
        name: Node,
        /// The input marks the name as sensitive.
        is_sensitive: bool,
    },
}

/// Which of a target's policies an attachment is among. Those of one section are judged together.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Section {
    Trust,
    Inline,
    Attached,
    Boundary,
    Groups,
    /// Grants that have no document, such as ACLs.
    Grants,
    /// The target's only policy.
    Policy,
    /// Found at this path among the attributes.
    Path(Text),
}

impl Section {
    pub fn name(&self) -> &str {
        match self {
            Self::Trust => "trust policy",
            Self::Inline => "inline policies",
            Self::Attached => "attached policies",
            Self::Boundary => "permissions boundary",
            Self::Groups => "groups",
            Self::Grants => "grants",
            Self::Policy => "policy",
            Self::Path(path) => path,
        }
    }

    pub fn at(path: &str) -> Self {
        if path == Self::Policy.name() { Self::Policy } else { Self::Path(path.into()) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// An inline policy's name, or a data block's address.
    pub name: Option<Node>,
    /// A policy, one statement, a list of statements, or an unknown. The last three are fragments, which take the
    /// other side's `Version`.
    pub root: Node,
    /// The policy's own text where it had one, to tell a change of layout from no change at all.
    pub text: Option<Text>,
    /// What makes the text invalid JSON, if it is sent to AWS as written: "a trailing comma".
    pub leniency: Option<&'static str>,
    /// The document is not in the input, but was made to express what some attributes grant.
    pub is_made: bool,
    /// The condition under which the document is in force. Pairing fills it in.
    pub guard: Guard,
    /// Set if a plan prints the document as known after apply, even if it has been worked out since.
    pub late: Option<Rc<Late>>,
}

impl Document {
    pub fn new(root: Node) -> Self {
        Self { name: None, root, text: None, leniency: None, is_made: false, guard: Guard::always(), late: None }
    }

    /// Whether the statements are predicted from a data block. They can then show a gain, but prove nothing else.
    pub fn is_foreseen(&self) -> bool {
        self.late.as_ref().is_some_and(|late| late.is_foreseen)
    }

    /// An unknown document that stands for the managed policy of this name. A withheld name serves as that unknown
    /// itself.
    pub fn named_by(name: &Node) -> Self {
        let is_withheld = name.as_unknown().is_some_and(|unknown| !unknown.is_expression());
        Self::new(if is_withheld { name.clone() } else { Unknown::missing(name.clone()).at(name.span) })
    }

    pub fn guarded_by(self, guard: &Guard) -> Self {
        Self { guard: self.guard.and(guard), ..self }
    }

    /// Whether some statement is not plainly an Allow.
    pub fn may_deny(&self) -> bool {
        self.possible_statements().any(|statement| statement.text_at("Effect") != Some("Allow"))
    }

    /// The statements in every branch of the document's choices.
    pub fn possible_statements(&self) -> impl Iterator<Item = &Node> {
        statements(&self.root).iter().flat_map(|item| item.possible_items(&self.guard)).map(|(_, statement)| statement)
    }
}

impl Attachment {
    /// An attachment on the declaring resource.
    pub fn new(role: Role, kind: PolicyKind, section: Section, policy: Attached) -> Self {
        let (to, attribute) = (AttachedTo::Itself, Text::default());
        Self { role, kind, policy, to, section, guard: Guard::always(), attribute, is_sensitive: false, default: None }
    }

    /// The inline document, or the name of the policy, group or role.
    pub fn written(&self) -> Option<&Node> {
        match &self.policy {
            Attached::Inline(document) => Some(&document.root),
            Attached::Managed(name) | Attached::Group(name) | Attached::Role(_, name) => Some(name),
            Attached::EmptyBlock => None,
        }
    }

    pub fn runs_as(&self) -> Option<&Node> {
        if let Attached::Role(_, name) = &self.policy { Some(name) } else { None }
    }

    pub fn document(&self) -> Option<&Document> {
        match &self.policy {
            Attached::Inline(document) => Some(document),
            _ => None,
        }
    }
}
