//! The roles and users of one unit once they are paired, each with every policy that decides its requests.

use policy_diff_inventory::Document;
use policy_diff_report::{Cause, IdentityKind, PerSide};
use policy_diff_source::sorting::distinct;
use policy_diff_source::{Guard, Node, Span, Text, Unknown};

#[derive(Default)]
pub struct Directory {
    /// The prefix of the unit's addresses in the report, when several units changed.
    pub prefix: String,
    pub identities: Vec<PairedIdentity>,
    /// Deduplicated, so a policy is unchanged exactly when both sides have the same index.
    pub documents: Vec<Document>,
    /// The input lists a whole account, so an identity of that account that is missing here does not exist.
    pub is_whole_account: bool,
}

pub struct PairedIdentity {
    pub kind: IdentityKind,
    /// `None` on a side where the identity does not exist.
    pub sides: PerSide<Option<Holdings>>,
    pub account: Option<Text>,
    /// Stands in for `account` when that is not known.
    pub provider: Option<Unknown>,
    /// The identity may have policies that the input does not show.
    pub hides_policies: bool,
    pub hides_boundary: bool,
    /// Why the change may affect the identity in ways that its policies do not show.
    pub doubt: Option<(Cause, String)>,
    pub assumptions: Vec<&'static str>,
}

/// An identity on one side.
#[derive(Clone)]
pub struct Holdings {
    pub address: Text,
    /// `None` if AWS generates the name.
    pub name: Option<Node>,
    pub path: Option<Node>,
    pub arn: Option<Text>,
    pub tags: Option<Node>,
    /// False for source and templates, whose provider or stack may add tags.
    pub shows_all_tags: bool,
    /// The input marks its name as sensitive.
    pub is_marked: bool,
    /// The condition under which the identity exists.
    pub guard: Guard,
    pub policies: Vec<Held>,
    /// The identity's groups and customer managed policies. Editing one of them edits its permissions.
    pub shared: Vec<Shared>,
}

#[derive(Clone)]
pub struct Held {
    pub layer: HeldAs,
    /// An index into [`Directory::documents`].
    pub document: usize,
    /// The span of each attachment on the way to the document, then of the document, each with its resource's address.
    pub sources: Vec<(Span, Text)>,
    pub is_marked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HeldAs {
    /// An inline or attached policy, of the identity or of one of its groups.
    Grant,
    Boundary,
    Trust,
    /// An SCP. `level` tells the organisation's roots, units and accounts apart. `is_sure` is false if the input does
    /// not show that the identity is under it.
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

    /// For an excerpt: every identity may have policies and a boundary that are not shown.
    pub fn leave_open(&mut self) {
        for identity in &mut self.identities {
            (identity.hides_policies, identity.hides_boundary) = (true, true);
        }
    }
}

impl PairedIdentity {
    /// The after side, or the before side if the identity is removed.
    pub fn latest(&self) -> Option<&Holdings> {
        self.sides.after.as_ref().or(self.sides.before.as_ref())
    }

    pub fn policies(&self) -> PerSide<&[Held]> {
        self.sides.as_ref().map(|side| side.as_ref().map_or(&[][..], |own| &own.policies))
    }

    /// Each side's policies as sorted pairs of layer and document index.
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

    /// Like [`Self::is_touched`], but also counts tags, which matter only if some condition tests them.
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
