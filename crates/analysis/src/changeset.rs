//! Two inventories once they are paired: what is to be judged, and where the report will show it.

use policy_diff_inventory::{Argument, Document, Late, Role, Secrets};
use policy_diff_report::{Cause, Ignored, Location, PerSide, PolicyKind, Remedy, Side, Sources, Warning};
use policy_diff_source::{Guard, Node, Span, Text};

use crate::directory::Directory;

pub struct Changeset {
    pub sources: Sources,
    pub subjects: Vec<PairedSubject>,
    /// One for each unit.
    pub directories: Vec<Directory>,
    /// Resources that do not bear on access.
    pub skipped: usize,
    /// Sentences about the input as a whole.
    pub notes: Vec<String>,
    /// Those of both sides. Any text in here may still hold one.
    pub secrets: Secrets,
    /// It comes from folders or revisions, so it lists only what changed, and no one document refuses the whole.
    pub is_of_trees: bool,
    pub relation: Relation,
}

/// How the two sides came about, which decides what can be advised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// Two versions of what people write.
    Edit,
    /// Two reports of what is in AWS.
    Observed,
    /// What AWS has, against what a tool will make of the configuration. In drift, the reverse.
    Plan { shows_all_drift: bool },
    /// A tool's report of what it asked for, against what it found in AWS.
    Found,
    /// This side is what people wrote, and the other is what AWS has.
    Live(Side),
    /// Two bare documents, of which either may have come from AWS.
    Unsaid,
}

/// The resource that writes a part's policies to AWS.
#[derive(Clone, Debug)]
pub struct Writer {
    pub type_name: Text,
    pub span: Span,
    pub written_at: Option<Span>,
}

/// A role, a plan's resource or a bare document.
#[derive(Clone, Debug)]
pub struct PairedSubject {
    /// A plan address, `drift:` and an address, an entity's name, or `policy`. Two may have the same.
    pub id: String,
    /// With its root module or file, which `id` names only where several changed.
    pub full_id: String,
    /// What happens to it, in a word or two: `created`, `replaced`, `moved from x`.
    pub event: Option<String>,
    pub drift: bool,
    /// The resource's own account, where the input states it.
    pub account: Option<Text>,
    pub parts: Vec<PairedPart>,
}

impl PairedSubject {
    pub fn new(id: String, parts: Vec<PairedPart>) -> Self {
        Self { full_id: id.clone(), id, event: None, drift: false, account: None, parts }
    }
}

#[derive(Clone, Debug)]
pub struct PairedPart {
    /// `trust policy`, `inline policies of role app`, an attribute's path. Two of one subject may have the same.
    pub name: String,
    /// The name with nothing in it that was read from a value.
    pub bare_name: String,
    pub role: Role,
    pub kind: PolicyKind,
    pub content: Content,
    /// The input marks it as sensitive. One that is not marked may still hold a copy of a secret.
    pub is_marked: bool,
    /// Code that is not in the input takes the policies in, so an edit that is no noise may go either way.
    pub has_unknown_use: bool,
    /// Its after side is AWS's default, and something that the input does not show may allow less.
    pub may_allow_less: bool,
    /// The setting of Block Public Access that stops it from letting everyone in, after the change.
    pub blocked_by: Option<&'static str>,
    /// Where what its policies are put on is surely not there, so that nothing is denied or allowed.
    pub lacks_target: PerSide<Guard>,
    /// The identities that hold its policies. What leaves one part and arrives in another of the same identity has moved.
    pub held_by: HeldBy,
    /// The one role or user that it is put on, as the last field of its ARN: `role/ci`.
    pub put_on: Option<String>,
    /// The address of that one, if this change creates it.
    pub new_identity: Option<Text>,
    /// Only its fingerprint is made of these: the names and providers of what it is put on, or all that is not judged.
    pub context: Vec<Node>,
    /// Guesses that the readers or the pairing made, as sentences.
    pub assumptions: Vec<String>,
    /// Noise that the pairing removed.
    pub ignored: Vec<Ignored>,
    pub warnings: Vec<Warning>,
    /// Those that take more than the part's own statements to see.
    pub remedies: Vec<Remedy>,
    /// Set where both sides have the resource, so that the part is edited in place.
    pub writer: Option<Writer>,
    /// Data blocks that may feed a document that is not known until apply.
    pub pending: Vec<Document>,
    /// It was read from a diff or a piece of a policy, and this would show what that leaves out.
    pub step_to_rest: Option<&'static str>,
    /// Where its file could not be read.
    pub fault: Option<Location>,
}

impl PairedPart {
    /// With a name that holds nothing from a value.
    pub fn new(name: &str, content: Content) -> Self {
        Self {
            name: name.to_owned(),
            bare_name: name.to_owned(),
            role: Role::Unstated,
            kind: PolicyKind::Unstated,
            content,
            is_marked: false,
            has_unknown_use: false,
            may_allow_less: false,
            blocked_by: None,
            lacks_target: PerSide::from_fn(|_| Guard::never()),
            held_by: HeldBy::Nobody,
            put_on: None,
            new_identity: None,
            context: Vec::new(),
            assumptions: Vec::new(),
            ignored: Vec::new(),
            warnings: Vec::new(),
            remedies: Vec::new(),
            writer: None,
            pending: Vec::new(),
            step_to_rest: None,
            fault: None,
        }
    }

    /// Those of both sides, if it is made of documents.
    pub(crate) fn documents(&self) -> impl Iterator<Item = &Document> {
        let sides = if let Content::Documents(sides) = &self.content { Some(sides) } else { None };
        sides.into_iter().flat_map(|sides| sides.iter().flatten())
    }

    /// The links of both sides, if it is made of links.
    pub(crate) fn links(&self) -> impl Iterator<Item = &Link> {
        let sides = if let Content::Links(_, sides) = &self.content { Some(sides) } else { None };
        sides.into_iter().flat_map(|sides| sides.iter().flatten())
    }

    /// Only one identity holds it, so it may be judged in the light of that identity's other parts.
    pub(crate) fn is_exclusive(&self) -> bool {
        matches!(self.held_by, HeldBy::Only(_))
    }

    /// Those of the after side that a plan prints as not known until apply, its links' too.
    pub(crate) fn late(&self) -> Vec<&Late> {
        let documents: Vec<_> = match &self.content {
            Content::Documents(sides) => sides.after.iter().collect(),
            Content::Links(_, sides) => sides.after.iter().flat_map(|link| &link.documents).collect(),
            Content::Arguments(..) | Content::Gap(..) => Vec::new(),
        };
        documents.into_iter().filter_map(|document| document.late.as_deref()).collect()
    }

    pub(crate) fn is_foreseen(&self) -> bool {
        self.late().iter().any(|late| late.is_foreseen)
    }

    /// Of its documents, names and values, the after side's first.
    pub(crate) fn spans(&self) -> Vec<Span> {
        let of = |side| -> Vec<Span> {
            match &self.content {
                Content::Documents(sides) => sides[side].iter().map(|document| document.root.span).collect(),
                Content::Links(_, sides) => sides[side].iter().map(|link| link.name.span).collect(),
                Content::Arguments(sides, _) => sides[side].iter().map(|argument| argument.value.span).collect(),
                Content::Gap(..) => Vec::new(),
            }
        };
        [of(Side::After), of(Side::Before)].concat()
    }

    /// It says what some attributes grant, and holds no document that the input wrote.
    pub(crate) fn is_made(&self) -> bool {
        matches!(self.content, Content::Documents(_)) && self.documents().all(|document| document.is_made)
    }

    /// Not even the spelling differs.
    pub(crate) fn is_identical(&self) -> bool {
        self.ignored.is_empty()
            && self.warnings.is_empty()
            && match &self.content {
                Content::Documents(sides) => sides.before == sides.after,
                Content::Links(_, sides) => sides.iter().all(Vec::is_empty),
                Content::Arguments(..) | Content::Gap(..) => false,
            }
    }
}

#[derive(Clone, Debug)]
pub enum Content {
    /// The documents of a side pool. None at all means "no policy".
    Documents(PerSide<Vec<Document>>),
    /// Only those that the other side lacks.
    Links(LinkKind, PerSide<Vec<Link>>),
    /// Values that differ, and whose effect on access is not modelled.
    Arguments(PerSide<Vec<Argument>>, Unjudged),
    /// Something may have changed, and the input does not show what. The text says why.
    Gap(Cause, String),
}

/// Why some [`Content::Arguments`] are not judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unjudged {
    /// No other input would settle them.
    Unmodelled,
    /// A sentence that says what this input lacks.
    Because(&'static str),
    /// They are those of a credential that is deleted, which can only take access away.
    Revoked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LinkKind {
    Boundary,
    Attachment,
    Group,
    /// What something runs as, or someone may become.
    Role,
}

/// Something that brings policies by name.
#[derive(Clone, Debug)]
pub struct Link {
    /// An ARN, a group's name, or an unknown.
    pub name: Node,
    /// Where it is there, and the other side lacks it. Each of its documents has this guard too.
    pub guard: Guard,
    /// Only its guard has changed.
    pub is_on_both_sides: bool,
    /// What it brings. For a document that the input does not hold, the root is `Unknown::missing(name)`, or the name
    /// itself where that is withheld.
    pub documents: Vec<Document>,
}

impl Link {
    pub fn new(name: Node, documents: Vec<Document>, guard: &Guard) -> Self {
        let documents = documents.into_iter().map(|own| own.guarded_by(guard)).collect();
        Self { name, guard: guard.clone(), is_on_both_sides: false, documents }
    }
}

/// Identities are numbered within one changeset, and anew within its drift.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum HeldBy {
    /// It takes no part in moves.
    #[default]
    Nobody,
    /// This identity, and no other.
    Only(usize),
    /// A managed policy that these hold on both sides. It may have other holders, so it is judged alone, but what
    /// leaves it or arrives in it still accounts for edits to their other parts.
    AmongOthers(Vec<usize>),
}

/// Where a part is in its changeset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PartId {
    pub subject: usize,
    pub part: usize,
}

impl Changeset {
    /// In order.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (PartId, &PairedSubject, &PairedPart)> {
        self.subjects.iter().enumerate().flat_map(|(at, subject)| {
            subject
                .parts
                .iter()
                .enumerate()
                .map(move |(index, part)| (PartId { subject: at, part: index }, subject, part))
        })
    }
}
