//! The roles and users of one unit once they are paired, each with every policy that decides its requests.

use policy_diff_inventory::Document;
use policy_diff_report::{Cause, IdentityKind, PerSide};
use policy_diff_source::sorting::distinct;
use policy_diff_source::{Guard, Node, Span, Text, Unknown};

#[derive(Default)]
pub struct Directory {
    /// What stands before its addresses in the report, where several units changed.
    pub prefix: String,
    pub identities: Vec<PairedIdentity>,
    /// Each content once, so a policy is unchanged exactly if both sides have its index.
    pub documents: Vec<Document>,
    /// It lists a whole account, so an identity of that account that it lacks does not exist.
    pub is_whole_account: bool,
}

pub struct PairedIdentity {
    pub kind: IdentityKind,
    /// `None` where it does not exist.
    pub sides: PerSide<Option<Holdings>>,
    pub account: Option<Text>,
    /// Stands for its account where that is not known.
    pub provider: Option<Unknown>,
    /// It may have policies that the input does not show.
    pub hides_policies: bool,
    pub hides_boundary: bool,
    /// Why the change may do to it what its policies do not show.
    pub doubt: Option<(Cause, String)>,
    pub assumptions: Vec<&'static str>,
}

/// An identity on one side.
#[derive(Clone)]
pub struct Holdings {
    pub address: Text,
    /// `None` if AWS makes one up.
    pub name: Option<Node>,
    pub path: Option<Node>,
    pub arn: Option<Text>,
    pub tags: Option<Node>,
    /// Source and templates may get more from their provider or their stack.
    pub shows_all_tags: bool,
    /// The input marks its name as sensitive.
    pub is_marked: bool,
    /// It exists only where this holds.
    pub guard: Guard,
    pub policies: Vec<Held>,
    /// Its groups and its customer managed policies: whoever edits one edits its permissions.
    pub shared: Vec<Shared>,
}

#[derive(Clone)]
pub struct Held {
    pub layer: HeldAs,
    /// An index into [`Directory::documents`].
    pub document: usize,
    /// Where each link on the way to it is written, and last the document, each with the resource that declares it.
    pub sources: Vec<(Span, Text)>,
    pub is_marked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HeldAs {
    /// Inline or attached, its own or a group's.
    Grant,
    Boundary,
    Trust,
    /// `level` tells the organisation's roots, units and accounts apart. The input may not show what is under one.
    ServiceControl {
        level: usize,
        is_sure: bool,
    },
}

#[derive(Clone)]
pub struct Shared {
    pub is_group: bool,
    pub address: Text,
    pub name: Option<Node>,
    pub arn: Option<Text>,
}

impl Directory {
    pub fn may_differ(&self) -> bool {
        self.identities.iter().any(PairedIdentity::may_differ)
    }

    /// The input is an excerpt, so every identity may have more than it shows.
    pub fn leave_open(&mut self) {
        for identity in &mut self.identities {
            (identity.hides_policies, identity.hides_boundary) = (true, true);
        }
    }
}

impl PairedIdentity {
    /// As it is after the change, or else as it was.
    pub fn latest(&self) -> Option<&Holdings> {
        self.sides.after.as_ref().or(self.sides.before.as_ref())
    }

    pub fn policies(&self) -> PerSide<&[Held]> {
        self.sides.as_ref().map(|side| side.as_ref().map_or(&[][..], |own| &own.policies))
    }

    /// Each policy as its layer and its content, in one order.
    pub fn contents(&self) -> PerSide<Vec<(HeldAs, usize)>> {
        let content = |held: &Held| (held.layer, held.document);
        self.policies().map(|side| distinct(side.iter().map(content)))
    }

    pub fn trust_differs(&self) -> bool {
        let trusts = self
            .policies()
            .map(|side| side.iter().filter(|held| held.layer == HeldAs::Trust).map(|held| held.document));
        trusts.before.ne(trusts.after)
    }

    /// A new tag changes nothing unless some condition tests it.
    pub fn may_differ(&self) -> bool {
        let tags = self.sides.as_ref().map(|side| side.as_ref().map(|own| &own.tags));
        tags.before != tags.after || self.is_touched()
    }

    pub fn is_touched(&self) -> bool {
        let contents = self.contents();
        let place = self.sides.as_ref().map(|side| side.as_ref().map(|own| (&own.name, &own.path, &own.guard)));
        contents.before != contents.after || place.before != place.after || self.doubt.is_some()
    }
}
