//! Looks up the documents that attachments, boundaries and groups bring.

use policy_diff_inventory::{Attached, Document, Listing, MAX_ATTACHED_VALUES, Provenance, ResourceKind};
use policy_diff_report::Side;
use policy_diff_source::limits::Size;
use policy_diff_source::{Node, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use super::placement::{ItemKey, Placement};
use super::sides::Sides;
use super::targets::{TargetId, Targets};
use crate::changeset::Link;

pub struct Library<'a, 'p> {
    sides: Sides<'a>,
    targets: &'p Targets<'a>,
    /// What is on each managed policy and group.
    contents: FxHashMap<(Side, TargetId), Vec<&'p Placement<'a>>>,
    values_left: usize,
    /// The policies whose documents some link has brought.
    pub brought: FxHashSet<TargetId>,
}

impl<'a, 'p> Library<'a, 'p> {
    pub fn new(sides: Sides<'a>, targets: &'p Targets<'a>, placements: &'p [Placement<'a>]) -> Self {
        let mut contents: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for placement in placements {
            let kind = targets.resource(placement.target, placement.side).map(|target| &target.kind);
            if matches!(kind, Some(ResourceKind::Policy | ResourceKind::Group)) {
                contents.entry((placement.side, placement.target)).or_default().push(placement);
            }
        }
        Self { sides, targets, contents, values_left: MAX_ATTACHED_VALUES, brought: FxHashSet::default() }
    }

    /// Also says whether anything that it brings is marked as sensitive.
    pub fn link(&mut self, placement: &Placement) -> Option<(Link, bool)> {
        let (Attached::Managed(name) | Attached::Group(name), ItemKey::Link(named)) =
            (&placement.attachment.policy, placement.item)
        else {
            return None;
        };
        let is_group = matches!(placement.attachment.policy, Attached::Group(_));
        let found = if is_group { self.group(placement.side, named) } else { self.policy(placement.side, named) };
        let (documents, is_marked) = found.unwrap_or_else(|| (vec![missing(name)], false));
        Some((Link { name: name.clone(), documents }, is_marked))
    }

    fn policy(&mut self, side: Side, policy: TargetId) -> Option<(Vec<Document>, bool)> {
        let resource = self.targets.resource(policy, side).filter(|resource| resource.kind == ResourceKind::Policy)?;
        let named = |document: &Document| Document { name: resource.name.clone(), ..document.clone() };
        let documents =
            self.paid_for(resource.documents().map(named).collect()).filter(|documents| !documents.is_empty())?;
        self.brought.insert(policy);
        Some((documents, resource.attachments.iter().any(|attachment| attachment.is_sensitive)))
    }

    fn group(&mut self, side: Side, group: TargetId) -> Option<(Vec<Document>, bool)> {
        let inventory = self.sides.inventories[side];
        self.targets.resource(group, side).filter(|resource| resource.kind == ResourceKind::Group)?;
        let contents = self.contents.get(&(side, group)).cloned().unwrap_or_default();
        // Only AWS itself can say that a group has no policies, and plan text leaves out those that do not change.
        let is_whole =
            inventory.listing == Listing::Whole && (inventory.provenance == Provenance::Aws || !contents.is_empty());
        if !is_whole || contents.iter().any(|placement| placement.is_optional) {
            return None;
        }
        self.values_left = self.values_left.checked_sub(contents.len())?;
        let (mut documents, mut is_marked) = (Vec::new(), false);
        for placement in contents {
            is_marked |= placement.attachment.is_sensitive;
            match (&placement.attachment.policy, placement.item) {
                (Attached::Inline(document), _) => documents.extend(self.paid_for(vec![document.clone()])?),
                (Attached::Managed(name), ItemKey::Link(policy)) => {
                    let (brought, is_sensitive) =
                        self.policy(side, policy).unwrap_or_else(|| (vec![missing(name)], false));
                    documents.extend(brought);
                    is_marked |= is_sensitive;
                }
                (Attached::Group(name), _) => documents.push(missing(name)),
                _ => {}
            }
        }
        Some((documents, is_marked))
    }

    /// Past the limit, an attachment is judged as if the input did not hold its document.
    fn paid_for(&mut self, documents: Vec<Document>) -> Option<Vec<Document>> {
        let values =
            (self.values_left > 0).then(|| documents.iter().map(|document| Size::of(&document.root).values).sum())?;
        let is_affordable = values <= self.values_left;
        self.values_left = self.values_left.saturating_sub(values);
        is_affordable.then_some(documents)
    }
}

fn missing(name: &Node) -> Document {
    let is_withheld = name.as_unknown().is_some_and(|unknown| !unknown.is_expression());
    Document::new(if is_withheld { name.clone() } else { Unknown::missing(name.clone()).at(name.span) })
}
