//! Looks up the documents that attachments, boundaries, groups and roles bring.

use policy_diff_inventory::made::{self, MadeStatement};
use policy_diff_inventory::{
    Attached, AttachedTo, Custody, Document, Listing, MAX_ATTACHED_VALUES, Provenance, Resource, ResourceKind, Role,
    Section,
};
use policy_diff_report::Side;
use policy_diff_source::limits::Size;
use policy_diff_source::{Guard, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::placement::{ItemKey, Placement};
use super::pools::Pool;
use super::sides::Sides;
use super::targets::{TargetId, Targets};
use crate::changeset::Link;

pub struct Library<'a, 'p> {
    sides: Sides<'a>,
    targets: &'p Targets<'a>,
    /// The placements on each target that a link names.
    contents: FxHashMap<(Side, TargetId), Vec<&'p Placement<'a>>>,
    /// For each kind of resource, one that runs as each role.
    runners: FxHashMap<(Side, &'a ResourceKind, &'a Section, ItemKey<'a>), &'p Placement<'a>>,
    values_left: usize,
    /// The managed policies whose documents some link has looked up.
    pub brought: FxHashSet<TargetId>,
}

/// A managed policy's documents, each under the policy's name.
pub fn documents_of(policy: &Resource) -> Vec<Document> {
    match &policy.name {
        // A data source fails if the account has a policy of its own under one of AWS's names.
        Some(name) if policy.custody == Custody::LookedUp && policy.attachments.is_empty() => {
            vec![Document::named_by(&made::between("arn:aws:iam::aws:policy/", name, ""))]
        }
        name => policy.documents().map(|document| Document { name: name.clone(), ..document.clone() }).collect(),
    }
}

impl<'a, 'p> Library<'a, 'p> {
    pub fn new(sides: Sides<'a>, targets: &'p Targets<'a>, placements: &'p [Placement<'a>]) -> Self {
        let named: FxHashSet<_> = placements.iter().map(|placement| placement.item).collect();
        let (mut contents, mut runners) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for placement @ &Placement { attachment, side, target, item, .. } in placements {
            if named.contains(&ItemKey::Link(target)) {
                contents.entry((side, target)).or_default().push(placement);
            }
            let runs_itself = attachment.runs_as().is_some() && attachment.to == AttachedTo::Itself;
            if let Some(runner) = targets.resource(target, side).filter(|own| runs_itself && !own.lends_role) {
                let first = runners.entry((side, &runner.kind, &attachment.section, item)).or_insert(placement);
                *first = if placement.guard.implies(&first.guard) { first } else { placement };
            }
        }
        Self { sides, targets, contents, runners, values_left: MAX_ATTACHED_VALUES, brought: FxHashSet::default() }
    }

    /// The placement's link, and whether any of its documents is marked sensitive.
    pub fn link(&mut self, placement: &Placement, pool: &Pool, guard: &Guard) -> Option<(Link, bool)> {
        let (side, ItemKey::Link(named)) = (placement.side, placement.item) else { return None };
        let (name, found) = match &placement.attachment.policy {
            // An organisation's tag or backup policy holds no statements.
            Attached::Managed(name)
                if placement.attachment.role == Role::ServiceControl && self.is_blank(side, named) =>
            {
                (name, Some((Vec::new(), false)))
            }
            Attached::Managed(name) => (name, self.policy(side, named)),
            Attached::Group(name) => (name, self.identity(side, named, &[ResourceKind::Group])),
            Attached::Role(_, name) => (name, Some(self.role(placement, named, name, pool))),
            Attached::Inline(_) | Attached::EmptyBlock => return None,
        };
        let (documents, is_marked) = found.unwrap_or_else(|| (vec![Document::named_by(name)], false));
        Some((Link::new(name.clone(), documents, guard), is_marked))
    }

    /// For an added or removed resource, one of its type that runs as the same role on the other side. One more
    /// instance or function can do nothing that the first could not be made to do.
    pub fn also_runs_as(&self, placement: &Placement<'a>) -> Option<&'a Resource> {
        let (side, other) = (placement.side, placement.side.other());
        let own = self.targets.resource(placement.target, side)?;
        let twin = self.runners.get(&(other, &own.kind, &placement.attachment.section, placement.item));
        // A resource that may not exist cannot stand in for this one.
        let twin = twin.filter(|twin| placement.guard.implies(&twin.guard))?;
        self.targets.resource(twin.target, other).filter(|_| self.targets.resource(placement.target, other).is_none())
    }

    /// The documents for running as a role: one that allows assuming it, and the role's own policies.
    fn role(&mut self, placement: &Placement, role: TargetId, name: &Node, pool: &Pool) -> (Vec<Document>, bool) {
        let side = placement.side;
        // References to two of the input's roles must differ, though as unknowns they could be equal. So use addresses.
        let is_held = |each: &Placement| matches!(each.item, ItemKey::Link(own) if self.targets.outside(own).is_none());
        let held = self.targets.resource(role, side).filter(|_| !name.is_known() && pool.all().all(is_held));
        let resource = held.map_or_else(|| name.clone(), |held| Node::text(held.address.clone(), name.span));
        let becomes = MadeStatement::allow(name.span).actions("sts", "AssumeRole").with("Resource", resource);
        let mut documents =
            vec![Document { name: Some(name.clone()), ..made::document(vec![becomes.node()], name.span) }];

        let is_swap = pool.placements.iter().all(|side| !side.is_empty());
        let declarer = self.targets.resource(placement.declared_by, side);
        let is_capped = declarer.is_some_and(|own| own.attachments.iter().any(|each| each.role.is_cap()));
        // A new role's policies are judged on the role, and a role that is only dropped needs no listing of them.
        let role = self.through_profile(side, role);
        let is_old = self.targets.pairs.get(role).is_some_and(|pair| pair.both().is_some());
        let kinds = [ResourceKind::Role, ResourceKind::PermissionSet];
        let brought =
            (is_old && !is_capped && (is_swap || side == Side::After)).then(|| self.identity(side, role, &kinds));
        let (policies, is_marked) =
            brought.flatten().unwrap_or_else(|| (Vec::from_iter(is_swap.then(|| Document::named_by(name))), false));
        documents.extend(policies);
        (documents, is_marked)
    }

    fn is_blank(&self, side: Side, policy: TargetId) -> bool {
        self.targets.resource(policy, side).is_some_and(|own| own.is_compared() && own.documents().next().is_none())
    }

    /// The role in an instance profile.
    fn through_profile(&self, side: Side, target: TargetId) -> TargetId {
        match self.contents.get(&(side, target)).map(Vec::as_slice) {
            Some([only]) if let (Attached::Role(..), ItemKey::Link(role)) = (&only.attachment.policy, only.item) => {
                role
            }
            _ => target,
        }
    }

    fn policy(&mut self, side: Side, policy: TargetId) -> Option<(Vec<Document>, bool)> {
        let resource = self.targets.resource(policy, side).filter(|resource| resource.kind == ResourceKind::Policy)?;
        let documents = self.paid_for(documents_of(resource)).filter(|documents| !documents.is_empty())?;
        self.brought.insert(policy);
        Some((documents, resource.attachments.iter().any(|attachment| attachment.is_sensitive)))
    }

    /// All of an identity's policies, if the input shows them and nothing caps them.
    fn identity(&mut self, side: Side, identity: TargetId, kinds: &[ResourceKind]) -> Option<(Vec<Document>, bool)> {
        let inventory = self.sides.inventories[side];
        self.targets.resource(identity, side).filter(|resource| kinds.contains(&resource.kind))?;
        let mut contents = self.contents.get(&(side, identity)).cloned().unwrap_or_default();
        // Only AWS's own output proves that a group has no policies, and plan text leaves out unchanged ones.
        let is_whole =
            inventory.listing == Listing::Whole && (inventory.provenance == Provenance::Aws || !contents.is_empty());
        if !is_whole || contents.iter().any(|placement| placement.attachment.role.is_cap()) {
            return None;
        }
        contents.retain(|placement| placement.attachment.role != Role::Trust);
        self.values_left = self.values_left.checked_sub(contents.len())?;
        let (mut documents, mut is_marked) = (Vec::new(), false);
        for placement in contents {
            is_marked |= placement.attachment.is_sensitive;
            let first = documents.len();
            match (&placement.attachment.policy, placement.item) {
                (Attached::Inline(document), _) => documents.extend(self.paid_for(vec![document.clone()])?),
                (Attached::Managed(name), ItemKey::Link(policy)) => {
                    let (brought, is_sensitive) =
                        self.policy(side, policy).unwrap_or_else(|| (vec![Document::named_by(name)], false));
                    documents.extend(brought);
                    is_marked |= is_sensitive;
                }
                (Attached::Group(name), _) => documents.push(Document::named_by(name)),
                _ => {}
            }
            documents[first..].iter_mut().for_each(|own: &mut Document| own.guard = own.guard.and(&placement.guard));
        }
        Some((documents, is_marked))
    }

    /// Charges the documents' size. Past the limit, an attachment is judged as if the input did not hold its document.
    fn paid_for(&mut self, documents: Vec<Document>) -> Option<Vec<Document>> {
        let values =
            (self.values_left > 0).then(|| documents.iter().map(|document| Size::of(&document.root).values).sum())?;
        let is_affordable = values <= self.values_left;
        self.values_left = self.values_left.saturating_sub(values);
        is_affordable.then_some(documents)
    }
}
