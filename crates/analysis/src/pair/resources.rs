//! Decides which resource of one side is which of the other: by what AWS calls it, and failing that by its address.

use std::borrow::Cow;
use std::hash::Hash;

use policy_diff_inventory::{AttachedTo, Custody, Listing, PendingMoves, Resource, ResourceKind, Role, Sameness};
use policy_diff_report::{PerSide, Side};
use rustc_hash::FxHashMap;

use super::arguments::changed_locators;
use super::sides::{Bond, ResourcePair, Sides};

/// How many resources with the same key are tried.
const MOST_TRIED: usize = 64;

struct Matcher<'a> {
    sides: Sides<'a>,
    resources: PerSide<&'a [Resource]>,
    /// For each resource, the index of its twin on the other side.
    twins: PerSide<Vec<Option<(usize, Bond)>>>,
}

/// The pairs are in the before side's order, followed by the added resources.
pub fn pair<'a>(sides: Sides<'a>) -> Vec<ResourcePair<'a>> {
    let resources = sides.inventories.map(|inventory| &inventory.resources[..]);
    let mut matcher = Matcher { sides, resources, twins: resources.map(|side| vec![None; side.len()]) };
    let moves = PendingMoves::between(&sides.inventories.before.moves, &sides.inventories.after.moves);
    let address = |side: Side, resource: &'a Resource| {
        let address =
            if side == Side::Before { moves.follow(&resource.address) } else { Cow::Borrowed(&*resource.address) };
        // Terraform moves a resource to its first instance by itself.
        let bare =
            address.strip_suffix("[0]").filter(|_| sides.events().is_none()).map(|bare| Cow::Owned(bare.to_owned()));
        Some((&resource.kind, bare.unwrap_or(address)))
    };
    let name = |_, resource: &'a Resource| {
        Some((&resource.kind, resource.name.as_ref().filter(|_| resource.custody != Custody::LookedUp)?))
    };
    matcher.join_by(Bond::Address, address, |old, new| {
        old.name == new.name && sameness(sides, old, new) == Sameness::Same
    });
    matcher.join_by(Bond::Name, name, |old, new| sameness(sides, old, new) == Sameness::Same);
    matcher.join_by(Bond::Address, address, |old, new| sameness(sides, old, new) != Sameness::Different);
    matcher.join_only_ones();

    let both = |old: usize, (new, bond): (usize, Bond)| {
        let sides = PerSide::new(&resources.before[old], &resources.after[new]);
        let sameness =
            if bond == Bond::OnlyOnes { Sameness::Same } else { sameness(matcher.sides, sides.before, sides.after) };
        ResourcePair { sides: sides.map(Some), sameness, bond }
    };
    let alone = |side: Side, index: usize| ResourcePair {
        sides: PerSide::from_fn(|each| (each == side).then(|| &resources[side][index])),
        sameness: Sameness::Same,
        bond: Bond::Address,
    };
    let olds = matcher
        .twins
        .before
        .iter()
        .enumerate()
        .map(|(old, twin)| twin.map_or_else(|| alone(Side::Before, old), |new| both(old, new)));
    olds.chain(matcher.unpaired(Side::After).map(|new| alone(Side::After, new))).collect()
}

fn sameness(sides: Sides, old: &Resource, new: &Resource) -> Sameness {
    let is_looked_up = [old, new].iter().any(|resource| resource.custody == Custody::LookedUp);
    let sameness = match old.kind {
        _ if is_looked_up && old.aliases != new.aliases => Sameness::Different,
        // A policy's name grants nothing.
        ResourceKind::Policy => old.scope.sameness(&new.scope),
        _ => old.sameness(new),
    };
    // An unknown in one form is a value in another, so across forms only known values tell resources apart.
    let sameness = if sameness == Sameness::Unsure && !sides.are_alike() { Sameness::Same } else { sameness };
    let is_elsewhere = changed_locators(sides, PerSide::new(old, new)).iter().any(|side| !side.is_empty());
    if is_elsewhere { sameness.max(Sameness::Unsure) } else { sameness }
}

impl<'a> Matcher<'a> {
    fn unpaired(&self, side: Side) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.resources[side].len()).filter(move |&index| self.twins[side][index].is_none())
    }

    fn join(&mut self, old: usize, new: usize, bond: Bond) {
        (self.twins.before[old], self.twins.after[new]) = (Some((new, bond)), Some((old, bond)));
    }

    fn join_by<K: Eq + Hash>(
        &mut self,
        bond: Bond,
        key: impl Fn(Side, &'a Resource) -> Option<K>,
        agree: impl Fn(&Resource, &Resource) -> bool,
    ) {
        let PerSide { before, after } = self.resources;
        let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for new in self.unpaired(Side::After).rev() {
            key(Side::After, &after[new]).into_iter().for_each(|key| waiting.entry(key).or_default().push(new));
        }
        for old in self.unpaired(Side::Before).collect::<Vec<_>>() {
            let Some(candidates) = key(Side::Before, &before[old]).and_then(|key| waiting.get_mut(&key)) else {
                continue;
            };
            if let Some(at) =
                (0..candidates.len()).rev().take(MOST_TRIED).find(|&at| agree(&before[old], &after[candidates[at]]))
            {
                self.join(old, candidates.remove(at), bond);
            }
        }
    }

    /// If each side holds just one resource, the user means those two to be compared.
    fn join_only_ones(&mut self) {
        let Some((old, new)) = only_one(self.resources.before).zip(only_one(self.resources.after)) else { return };
        let both = PerSide::new(&self.resources.before[old], &self.resources.after[new]);
        let are_samples =
            !self.sides.are_alike() || self.sides.inventories.iter().any(|side| side.listing == Listing::Sample);
        // An attachment on a named target is matched by that name instead, since the tool deletes the old resource.
        let is_followed = |resource: &&Resource| {
            resource.attachments.iter().any(|each| {
                each.to != AttachedTo::Itself
                    && (each.role == Role::Resource || each.document().is_some_and(|own| own.name.is_some()))
            })
        };
        let are_documents = both.iter().all(|resource| resource.is_one_document() && !resource.kind.is_identity())
            && !(self.sides.will_be_deployed() && both.iter().all(is_followed))
            && (both.before.kind == both.after.kind
                || both.iter().any(|resource| resource.kind == ResourceKind::Document))
            && sameness(self.sides, both.before, both.after) == Sameness::Same;
        let are_free = self.twins.before[old].is_none() && self.twins.after[new].is_none();
        if are_free && self.sides.events().is_none() && (are_samples || are_documents) {
            self.join(old, new, Bond::OnlyOnes);
        }
    }
}

/// The one resource that an input is about. What is put on an identity counts as part of it.
pub fn only_one(resources: &[Resource]) -> Option<usize> {
    let bearing =
        || resources.iter().enumerate().filter(|(_, resource)| resource.is_compared() && resource.is_about_access());
    let noun = bearing().find(|(_, resource)| resource.kind.is_identity()).map(|(_, identity)| identity.kind.noun());
    let is_put_on_it = |resource: &Resource| {
        let mut targets = resource.attachments.iter().map(|attachment| &attachment.to);
        !resource.attachments.is_empty()
            && targets.all(|to| matches!(to, AttachedTo::Other { noun: own, .. } if Some(*own) == noun))
    };
    let mut others = bearing().filter(|(_, resource)| !is_put_on_it(resource)).map(|(index, _)| index);
    others.next().filter(|_| others.next().is_none())
}
