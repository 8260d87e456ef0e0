//! Joins the resources that make up one role, user or group, and removes Terraform's copies of them.

use crate::value::Text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::MAX_ATTACHED_VALUES;
use crate::snapshot::{BOUNDARY, Holder, Slot};
use crate::tree::{Size, as_opaque};

/// What separate resources put on an owner: its noun, its name, and a policy's name or a link's target.
#[derive(Default)]
pub struct Claims(FxHashSet<(&'static str, Text, Text)>);

impl Claims {
    pub fn add(&mut self, noun: &'static str, owner: Text, item: Text) {
        self.0.insert((noun, owner, item));
    }

    pub fn add_holder(&mut self, holder: &Holder) {
        for slot in &holder.slots {
            let names = slot.documents.iter().map(|document| document.name.clone().unwrap_or_default());
            let items: Vec<_> = names.chain(slot.links.iter().map(|link| link.target.clone())).collect();
            let pairs = slot.owners.iter().flatten().flat_map(|owner| items.iter().map(move |item| (owner, item)));
            for (owner, item) in pairs.take(MOST_CLAIMS_A_SLOT) {
                self.add(owner.noun, owner.name.clone(), item.clone());
            }
        }
    }

    /// A role's attributes mirror the resources that are put on it. Returns whether it removed any such copy.
    pub fn remove_echoes(&self, holder: &mut Holder) -> bool {
        let (noun, is_identity) = (holder.noun, holder.is_identity());
        let is_claimed =
            |item: &Text| holder.aliases.iter().any(|alias| self.0.contains(&(noun, alias.clone(), item.clone())));
        let mut removed = false;
        for slot in holder.slots.iter_mut().filter(|slot| slot.owners.is_none()) {
            let count = slot.documents.len() + slot.links.len();
            slot.documents.retain(|document| match &document.name {
                Some(name) => !is_claimed(name),
                None => is_identity || !is_claimed(&Text::default()),
            });
            if slot.name != BOUNDARY {
                slot.links.retain(|link| !is_claimed(&link.target));
            }
            removed |= slot.documents.len() + slot.links.len() < count;
        }
        removed
    }
}

const MOST_CLAIMS_A_SLOT: usize = 1000;

/// Each without the holder's id, which it starts with.
fn conditions_of(holder: &Holder) -> Vec<String> {
    let names = holder.conditions.iter().filter_map(|condition| as_opaque(&condition.root));
    names.map(|unknown| unknown.name.chars().skip(holder.id.chars().count()).collect()).collect()
}

/// Moves inline policies, attachments and memberships into the identities that they are put on.
pub fn gather(holders: &mut Vec<Holder>) {
    let mut places = FxHashMap::default();
    for (place, holder) in holders.iter().enumerate().filter(|(_, holder)| holder.is_identity()) {
        places.extend(holder.aliases.iter().map(|alias| ((holder.noun, alias.clone()), place)));
    }
    let own_conditions: Vec<_> = holders.iter().map(conditions_of).collect();
    let mut values_left = MAX_ATTACHED_VALUES;
    for index in 0..holders.len() {
        let mut kept = Vec::new();
        for mut slot in std::mem::take(&mut holders[index].slots) {
            let Some(owners) = slot.owners.take_if(|owners| !owners.is_empty()) else {
                kept.push(slot);
                continue;
            };
            let values = slot.links.len() + slot.documents.iter().map(|d| Size::of(&d.root).values).sum::<usize>();
            let mut absent = Vec::new();
            for owner in owners {
                let place = places.get(&(owner.noun, owner.name.clone())).filter(|_| values <= values_left);
                let Some(&place) = place else {
                    absent.push(owner);
                    continue;
                };
                values_left -= values;
                let conditions = holders[index].conditions.clone();
                let is_optional = own_conditions[index].iter().any(|own| !own_conditions[place].contains(own));
                let only_with = is_optional.then(|| holders[index].id.clone());
                let identity = &mut holders[place];
                identity.conditions.extend(conditions);
                let takes_it = |open: &&mut Slot| open.name == slot.name && open.only_with.is_none();
                let shared = if is_optional { None } else { identity.slots.iter_mut().find(takes_it) };
                match shared {
                    Some(open) => open.absorb(slot.clone()),
                    None => identity.slots.push(Slot { only_with, ..slot.clone() }),
                }
            }
            if !absent.is_empty() {
                kept.push(Slot { owners: Some(absent), ..slot });
            }
        }
        holders[index].slots = kept;
    }
    holders.retain(|holder| !holder.slots.is_empty());
}
