//! What one input says about one moment: the things that hold policies, before any pairing.

use crate::value::{Node, Text};
use policy_diff_report::{PolicyKind, Side};
use rustc_hash::FxHashMap;

use crate::secrets::Secrets;
use crate::{Document, Link, LinkKind};

pub const POLICY: &str = "policy";
pub const TRUST: &str = "trust policy";
pub const INLINE: &str = "inline policies";
pub const ATTACHED: &str = "attached policies";
pub const BOUNDARY: &str = "permissions boundary";
pub const GROUPS: &str = "groups";

/// Forms of one family name things alike, so ids and references can be compared between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Family {
    /// A bare document, or "no policy".
    #[default]
    Bare,
    Aws,
    Source,
    State,
    Template,
}

#[derive(Default)]
pub struct Snapshot {
    pub form: &'static str,
    pub family: Family,
    pub holders: Vec<Holder>,
    /// Looked up by links, and never compared.
    pub background: Vec<Holder>,
    /// What it does not list does not exist. Otherwise it is merely not shown.
    pub lists_everything: bool,
    pub skipped: usize,
    pub notes: Vec<String>,
    pub assumptions: Vec<String>,
    pub secrets: Secrets,
    /// What each name that a reference may use stands for.
    pub definitions: FxHashMap<String, String>,
}

/// A role, a resource or a bare document, on one side.
#[derive(Clone, Default)]
pub struct Holder {
    pub id: String,
    /// What it is, in a word: `role`, `bucket`, `policy`. Empty when that is not known.
    pub noun: &'static str,
    /// Its name in AWS.
    pub name: Option<Text>,
    /// Everything by which others may point at it.
    pub aliases: Vec<Text>,
    pub account: Option<String>,
    pub slots: Vec<Slot>,
    /// A slot that is missing is not shown, rather than empty.
    pub partial: bool,
    /// One of AWS's own policies. It is listed only while something uses it, so its coming and going is no change.
    pub is_borrowed: bool,
    /// Attribute paths that hold something other than a visible policy.
    pub veils: FxHashMap<String, Veil>,
    /// Unknowns that decide whether it exists.
    pub conditions: Vec<Document>,
}

#[derive(Clone)]
pub enum Veil {
    /// May hold any policy.
    Unknown(Document),
    /// Called a policy, but not IAM's.
    Foreign(Document),
}

/// One side of a part.
#[derive(Clone)]
pub struct Slot {
    pub name: String,
    pub kind: SlotKind,
    /// The top-level attribute that it was read from.
    pub attribute: Text,
    pub documents: Vec<Document>,
    pub links: Vec<Link>,
    /// What it is put on, when that is another resource.
    pub owners: Option<Vec<Owner>>,
    pub sensitive: bool,
    pub assumptions: Vec<String>,
    pub empty_blocks: usize,
    /// Its document only limits what others grant, so having none lets everything through.
    pub is_cap: bool,
    /// The resource that it came from, if that is made under a condition that its holder does not share.
    pub only_with: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlotKind {
    Documents(PolicyKind),
    Links(LinkKind),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Owner {
    pub noun: &'static str,
    pub name: Text,
    pub shown: Shown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shown {
    Yes,
    /// Known to be this one, but its name is hidden or sensitive.
    Nameless,
    /// It could be any.
    No,
}

impl Snapshot {
    pub fn new(form: &'static str, family: Family, holders: Vec<Holder>) -> Self {
        Self { form, family, holders, ..Self::default() }
    }

    pub fn no_policy() -> Self {
        Self { form: "no policy", lists_everything: true, ..Self::default() }
    }

    pub fn of_document(form: &'static str, document: Document) -> Self {
        Self::new(form, Family::Bare, vec![Holder::of_documents(POLICY, PolicyKind::Unstated, vec![document])])
    }
}

impl Holder {
    pub fn of_documents(id: &str, kind: PolicyKind, documents: Vec<Document>) -> Self {
        let slot = Slot { documents, ..Slot::new(POLICY, SlotKind::Documents(kind)) };
        Self { id: id.to_owned(), slots: vec![slot], ..Self::default() }
    }

    pub fn is_identity(&self) -> bool {
        matches!(self.noun, "role" | "user" | "group")
    }

    pub fn slot(&self, name: &str) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.name == name)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.slots.iter().flat_map(|slot| &slot.documents)
    }
}

impl Slot {
    pub fn new(name: &str, kind: SlotKind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            attribute: Text::default(),
            documents: Vec::new(),
            links: Vec::new(),
            owners: None,
            sensitive: false,
            assumptions: Vec::new(),
            empty_blocks: 0,
            is_cap: false,
            only_with: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.documents.is_empty() && self.links.is_empty()
    }

    pub fn absorb(&mut self, other: Slot) {
        self.documents.extend(other.documents);
        self.links.extend(other.links);
        self.assumptions.extend(other.assumptions);
        self.sensitive |= other.sensitive;
        self.empty_blocks += other.empty_blocks;
    }
}

pub fn unnamed(root: Node, side: Side) -> Document {
    Document { name: None, root, side, text: None }
}
