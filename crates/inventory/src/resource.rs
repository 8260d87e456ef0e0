//! One resource on one side: a role, a bucket, a module call, a bare document.

use policy_diff_report::PolicyKind;
use policy_diff_source::limits::{BYTES_PER_VALUE, Size};
use policy_diff_source::tally::Tally;
use policy_diff_source::{Diagnostic, Digest, Guard, Node, Parsed, Span, Text, Unknown};
use rustc_hash::FxHashSet;

use crate::attachment::{Attached, AttachedTo, Attachment, Document, Role, Section};

pub const UNSEEN_IMPORT: &str =
    "The source does not show what the imported resource has now, so it cannot show what that gains or loses.";

/// How many values of a policy take as much memory as a resource does, and as an attachment or an argument does.
const RESOURCE_COST: usize = 6;
const PART_COST: usize = 6;
/// These are only held, and never judged.
const DEPENDENCIES_PER_VALUE: usize = 4;

#[derive(Clone, Debug)]
pub struct Resource {
    /// What the input calls it: a Terraform address, a logical id, an entity's name, or `policy`.
    pub address: Text,
    /// What the report calls it instead: the role that SAM makes goes by its function's logical id.
    pub shown_as: Option<Text>,
    pub span: Span,
    /// For a plan's resource, its block in the source that came with the plan.
    pub written_at: Option<Span>,
    pub kind: ResourceKind,
    /// `aws_iam_role`, `AWS::IAM::Role`, or empty if the input does not say.
    pub type_name: Text,
    /// Its name in AWS.
    pub name: Option<Node>,
    /// An identity's path, unless it is `/`.
    pub path: Option<Node>,
    /// An identity's, since a condition may test them.
    pub tags: Option<Node>,
    /// Other values by which an attachment may name it.
    pub aliases: Vec<Node>,
    /// The arguments that may say which thing it is, where it is no identity and names no target.
    pub locators: Vec<Argument>,
    pub scope: Scope,

    /// It exists only where this holds.
    pub guard: Guard,
    /// It stands for one instance for each item of these unknown collections.
    pub repeated_over: Vec<Node>,
    /// Those that it declares, on itself or on others.
    pub attachments: Vec<Attachment>,
    /// Values that bear on access in a way that is not modelled. Any change to one is `unknown`.
    pub arguments: Vec<Argument>,
    /// The same, for values that only say who may use it, and so lapse when it is removed.
    pub settings: Vec<Argument>,
    /// By path: what stands where the other side may show a policy.
    pub stand_ins: Vec<(Text, StandIn)>,
    /// Sections that an attribute manages only while it is set. Unset, it leaves them in AWS as they are.
    pub managed_sections: Vec<Section>,
    pub exclusive: Option<Exclusive>,
    /// It hands its role to callers, as a Transfer user does, and runs nothing itself.
    pub lends_role: bool,
    pub visibility: Visibility,
    pub custody: Custody,
    /// It was in AWS before the input declared it, with policies that the input does not show.
    pub is_imported: bool,
    pub gaps: Vec<Gap>,
    /// Why a policy that a person wrote is no JSON. It refuses a single input, and in a tree costs only this resource.
    pub refusal: Option<Box<Diagnostic>>,
    /// Guesses that the reader made, as sentences.
    pub assumptions: Vec<String>,
    /// Data blocks that may feed a document that is not known until apply.
    pub pending: Vec<Attachment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ResourceKind {
    Role,
    User,
    Group,
    PermissionSet,
    /// A managed policy, or one of an organisation.
    Policy,
    /// A document that the input puts on nothing.
    Document,
    /// A module, a nested stack or a macro, whose code is not in the input.
    Call,
    /// By a noun such as `bucket`, or else by its type.
    Other(Text),
}

/// Where a resource lives. Each part is there only if the input says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub account: Option<Text>,
    /// Stands for the account that its provider signs in to.
    pub provider: Option<Unknown>,
    /// Never set for IAM's own resources.
    pub region: Option<Node>,
}

/// Whether two things are one thing in AWS. Worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sameness {
    Same,
    Unsure,
    Different,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    /// `version`, `node_groups.main.policies`.
    pub path: Text,
    pub value: Node,
    pub is_sensitive: bool,
}

/// A watch on one section of an identity, which removes from it whatever is not listed.
#[derive(Clone, Debug)]
pub struct Exclusive {
    pub target: AttachedTo,
    pub section: Section,
    /// Names of inline policies, or ARNs.
    pub listed: Vec<Node>,
}

#[derive(Clone, Debug)]
pub enum StandIn {
    /// May be any policy.
    Unknown(Node),
    /// Called a policy, but not IAM's.
    Foreign(Node),
}

/// Which of its sections the input shows. One that is shown and has no attachment is known to be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Visibility {
    #[default]
    Whole,
    /// These, and those that have an attachment.
    Only(Vec<Section>),
}

/// How far the input answers for a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Custody {
    #[default]
    Managed,
    /// What it put in AWS stays there once it is gone from the input.
    Retained,
    /// One of AWS's own policies. It is listed only while something uses it, so its coming and going is no change.
    Borrowed,
    /// A data source. Attachments may name it, and it is never compared.
    LookedUp,
    /// A document that another resource takes in, and that is judged there.
    Used,
}

/// Something that the input is known to leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    /// Planning stopped at an error.
    Failed,
    /// A plan's summary counts more resources than are shown.
    Truncated,
    /// Some changes are left to a later run.
    Deferred,
    /// A list goes on in another page.
    Paged,
    /// The paste starts or ends inside a resource.
    Cut,
    /// The paste has a policy document that is read during apply, and no policy that takes one.
    Untaken,
    /// A drift report lists a resource without its properties.
    Unshown,
    /// This line, from 1, could not be understood.
    UnreadLine(usize),
}

impl Resource {
    pub fn new(address: &str, kind: ResourceKind, span: Span) -> Self {
        Self {
            address: address.into(),
            shown_as: None,
            span,
            written_at: None,
            kind,
            type_name: Text::default(),
            name: None,
            path: None,
            tags: None,
            aliases: Vec::new(),
            locators: Vec::new(),
            scope: Scope::default(),
            guard: Guard::always(),
            repeated_over: Vec::new(),
            attachments: Vec::new(),
            arguments: Vec::new(),
            settings: Vec::new(),
            stand_ins: Vec::new(),
            managed_sections: Vec::new(),
            exclusive: None,
            lends_role: false,
            visibility: Visibility::Whole,
            custody: Custody::Managed,
            is_imported: false,
            gaps: Vec::new(),
            refusal: None,
            assumptions: Vec::new(),
            pending: Vec::new(),
        }
    }

    /// Documents that stand alone, and are judged together.
    pub fn of_documents(address: &str, documents: impl IntoIterator<Item = Document>, span: Span) -> Self {
        let attach = |document| {
            Attachment::new(Role::Unstated, PolicyKind::Unstated, Section::Policy, Attached::Inline(document))
        };
        let mut resource = Self::new(address, ResourceKind::Document, span);
        // Once the count is over its limit the comparison is refused, so the rest is not needed.
        let attachments = documents.into_iter().map(attach);
        resource.attachments.extend(attachments.take_while(|own| Tally::Kept.add(own.cost(), span).is_ok()));
        resource
    }

    /// Adds it to what the comparison keeps.
    pub(crate) fn count(&self) -> Parsed<()> {
        let arguments = self.arguments.iter().chain(&self.settings).map(|own| PART_COST + Size::of(&own.value).values);
        let parts: usize = self.attachments.iter().map(Attachment::cost).chain(arguments).sum();
        // It is made while all that was parsed is still held.
        Tally::Read.add(RESOURCE_COST, self.span)?;
        Tally::Kept.add(RESOURCE_COST + parts, self.span)
    }

    /// Adds all that its unknown values depend on, which outlives the source that it was read from. Those in `counted`
    /// are shared with another resource.
    pub fn count_dependencies(&self, counted: &mut FxHashSet<Digest>) -> Parsed<()> {
        let mut values = 0;
        let mut count = |node: &Node| {
            values += 1 + node.as_str().map_or(0, str::len) / BYTES_PER_VALUE;
            false
        };
        let mut enter = |node: &Node| node.unknowns().any(|unknown| unknown.any_below(true, counted, &mut count));
        self.aliases.iter().chain(&self.name).chain(&self.tags).for_each(|node| _ = node.any(&mut enter));
        self.documents().for_each(|document| _ = document.root.any(&mut enter));
        self.arguments.iter().chain(&self.settings).for_each(|argument| _ = argument.value.any(&mut enter));
        Tally::Kept.add(values / DEPENDENCIES_PER_VALUE, self.span)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.attachments.iter().filter_map(Attachment::document)
    }

    /// It is an identity, or declares something about access.
    pub fn bears_on_access(&self) -> bool {
        self.kind.is_identity() || !self.attachments.is_empty() || self.has_unmodelled_values()
    }

    /// It declares more about access than its settings and the role that it runs as.
    pub fn is_about_access(&self) -> bool {
        let is_policy = |attachment: &Attachment| attachment.runs_as().is_none();
        self.kind.is_identity() || !self.arguments.is_empty() || self.attachments.iter().any(is_policy)
    }

    pub fn has_unmodelled_values(&self) -> bool {
        !self.arguments.is_empty() || !self.settings.is_empty()
    }

    /// It is not only there to be named by others.
    pub fn is_compared(&self) -> bool {
        !matches!(self.custody, Custody::LookedUp | Custody::Used)
    }

    /// It has one document, and says nothing else about access. A whole role also says what it does not have.
    pub fn is_one_document(&self) -> bool {
        let shows_more = self.kind.is_identity() && self.visibility != Visibility::Only(Vec::new());
        !shows_more
            && !self.has_unmodelled_values()
            && matches!(&self.attachments[..], [only] if only.document().is_some())
    }

    /// What stands at a section's path, or is unknown above it.
    pub fn stand_in(&self, section: &Section) -> Option<&StandIn> {
        let covers = |(path, stand_in): &&(Text, StandIn)| match section.name().strip_prefix(&**path) {
            Some("") => true,
            Some(below) => matches!(stand_in, StandIn::Unknown(_)) && below.starts_with(['.', '[', ':']),
            None => false,
        };
        self.stand_ins.iter().find(covers).map(|(_, stand_in)| stand_in)
    }

    pub fn shows(&self, section: &Section) -> bool {
        match &self.visibility {
            Visibility::Whole => true,
            Visibility::Only(sections) => {
                sections.contains(section) || self.attachments.iter().any(|attachment| attachment.section == *section)
            }
        }
    }

    /// By name and scope. Where either does not say, nothing speaks against it.
    pub fn sameness(&self, other: &Self) -> Sameness {
        Sameness::of(self.name.as_ref(), other.name.as_ref()).max(self.scope.sameness(&other.scope))
    }
}

impl Attachment {
    fn cost(&self) -> usize {
        PART_COST + self.document().map_or(0, |document| Size::of(&document.root).values)
    }
}

impl ResourceKind {
    /// Policies that other resources put on it count as its own.
    pub fn is_identity(&self) -> bool {
        matches!(self, Self::Role | Self::User | Self::Group | Self::PermissionSet)
    }

    /// It lives in an account, and in no region.
    pub fn is_global(&self) -> bool {
        matches!(self, Self::Role | Self::User | Self::Group | Self::Policy)
    }

    /// A bucket, a queue or the like, as opposed to what goes by its type.
    pub fn has_own_noun(&self) -> bool {
        matches!(self, Self::Other(noun) if !noun.is_empty() && !noun.contains(['_', ':']))
    }

    pub fn noun(&self) -> &str {
        match self {
            Self::Role => "role",
            Self::User => "user",
            Self::Group => "group",
            Self::PermissionSet => "permission set",
            Self::Policy => "policy",
            Self::Document => "document",
            Self::Call => "module or stack",
            Self::Other(noun) => noun,
        }
    }
}

impl Scope {
    pub fn sameness(&self, other: &Self) -> Sameness {
        let account = match (self.account.as_ref().zip(other.account.as_ref()), &self.provider, &other.provider) {
            (Some((own, theirs)), ..) if own != theirs => Sameness::Different,
            (None, Some(own), Some(theirs)) if own != theirs => Sameness::Unsure,
            _ => Sameness::Same,
        };
        account.max(Sameness::of(self.region.as_ref(), other.region.as_ref()))
    }
}

impl Sameness {
    fn of(one: Option<&Node>, other: Option<&Node>) -> Self {
        match one.zip(other) {
            Some((one, other)) if one != other && one.is_known() && other.is_known() => Self::Different,
            Some((one, other)) if one != other => Self::Unsure,
            _ => Self::Same,
        }
    }
}
