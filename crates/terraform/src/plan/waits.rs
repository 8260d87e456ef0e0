//! Where a plan's late values come from, and which data blocks are late only because they wait for something else.

use policy_diff_inventory::Wait;
use policy_diff_source::sorting::distinct;
use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{PlanAction, ResourceChange, VARIABLE, holds_late};
use crate::address::{split_key, without_keys};
use crate::policy_document;

/// How many blocks are followed from one attribute, and how many changes are named as what one may wait for.
const MOST_FOLLOWED: usize = 32;

/// What a block's address stands for when several of its instances are late.
const SEVERAL: usize = usize::MAX;

pub struct LateSources<'a> {
    /// The changes that may make another change's value late.
    pub all: Vec<&'a ResourceChange>,
    /// Indexes into `all`, by the address of an instance and of its block.
    places: FxHashMap<String, usize>,
    /// The addresses of the resources that change, without keys.
    changed: FxHashSet<String>,
    /// The resources that change in more than a late policy.
    edited: Vec<String>,
    are_all_read: bool,
}

impl<'a> LateSources<'a> {
    pub fn of(changes: &'a [ResourceChange]) -> Self {
        let (all, edited, places, changed) = Default::default();
        let mut sources = Self { all, places, changed, edited, are_all_read: true };
        for change in changes.iter().filter(|change| !change.drift && change.action != PlanAction::Nothing) {
            if !change.is_data {
                sources.changed.insert(without_keys(&change.address));
                if !change.has_late_value() && change.settled.is_empty() && sources.edited.len() < MOST_FOLLOWED {
                    sources.edited.push(change.address.clone());
                }
            }
            if is_late_source(change) {
                let (block, _) = split_key(&change.address);
                let place = if sources.places.contains_key(block) { SEVERAL } else { sources.all.len() };
                sources.places.insert(block.to_owned(), place);
                sources.places.insert(change.address.clone(), sources.all.len());
                sources.all.push(change);
                sources.are_all_read &= change.is_data;
            }
        }
        sources
    }

    /// The indexes of the late sources that an attribute reads, in order. `None` if that cannot be told.
    pub fn feeding(&self, change: &ResourceChange, attribute: &str) -> Option<Vec<usize>> {
        let (mut found, feeds) = (Vec::new(), change.feeds(attribute)?);
        for feed in feeds {
            match self.places.get(feed) {
                _ if feed.is_empty() => return None,
                // A plan leaves out a computed key. Unless a variable may give it, it is the key of the reading
                // instance.
                Some(&SEVERAL) if feeds.iter().any(|own| own == VARIABLE) => return None,
                Some(&SEVERAL) => found.push(*self.places.get(&format!("{feed}{}", split_key(&change.address).1))?),
                place => found.extend(place),
            }
        }
        found.dedup();
        (!found.contains(&SEVERAL)).then_some(found)
    }

    /// The waiting data blocks that alone make the attribute late. `block` is the index of one that it is seen to read.
    pub fn waits(&self, change: &ResourceChange, attribute: &str, block: Option<usize>) -> Vec<Wait> {
        let followed = block.map(|block| vec![block]).or_else(|| self.feeding(change, attribute));
        let mut waiting = followed.and_then(|places| self.traced(places)).unwrap_or_default();
        if waiting.is_empty() && self.are_all_read {
            let all = self.all.iter().copied().filter(|own| only_waits(own));
            waiting.extend(all.clone().filter(|own| own.module() == change.module()).take(MOST_FOLLOWED));
            if waiting.is_empty() {
                waiting.extend(all.take(MOST_FOLLOWED));
            }
        }
        waiting.into_iter().map(|block| self.wait(block)).collect()
    }

    /// Traces back through blocks whose own arguments are late, to those that only wait. `None` if it ends anywhere
    /// else.
    fn traced(&self, mut places: Vec<usize>) -> Option<Vec<&'a ResourceChange>> {
        let (mut waiting, mut next) = (Vec::new(), 0);
        while let Some(&place) = places.get(next) {
            let block = self.all[place];
            if only_waits(block) {
                waiting.push(block);
            } else {
                let configured = block.configured.as_ref().filter(|own| !own.feeds.is_empty());
                for (attribute, _) in &configured.filter(|_| block.is_data && next < MOST_FOLLOWED)?.feeds {
                    let feeding = self.feeding(block, attribute).filter(|own| !own.is_empty())?;
                    places = distinct_in_order(places, feeding);
                }
            }
            next += 1;
        }
        Some(waiting)
    }

    fn wait(&self, block: &ResourceChange) -> Wait {
        let depends_on = block.configured.as_ref().and_then(|own| own.depends_on.clone());
        let reads = block.configured.iter().flat_map(|own| &own.reads);
        let changed = distinct(reads.filter(|read| self.changed.contains(*read)).cloned());
        let is_unexplained = depends_on.is_none() && changed.is_empty();
        let changed = if is_unexplained { self.edited.clone() } else { changed };
        Wait { block: block.address.clone(), depends_on, changed, is_unexplained }
    }
}

fn distinct_in_order(mut places: Vec<usize>, more: Vec<usize>) -> Vec<usize> {
    for place in more {
        places.extend((!places.contains(&place)).then_some(place));
    }
    places
}

/// A late policy does not make a change a source, since it is late only because of another value.
fn is_late_source(change: &ResourceChange) -> bool {
    let mut members = change.attributes.after.iter().flat_map(|after| after.members());
    matches!(change.action, PlanAction::Create | PlanAction::Replace { .. } | PlanAction::Read)
        || members.any(|member| !member.name().contains("polic") && holds_late(&member.node))
}

/// Before Terraform 1.2 a plan does not say so, but a block that shows no late argument can have no other reason.
fn only_waits(block: &ResourceChange) -> bool {
    let mut members = block.attributes.after.iter().flat_map(|after| after.members());
    let is_result = |name| matches!(name, "id" | "json" | "minified_json");
    let shows_it = match &*block.type_name {
        policy_document::TYPE => !block.is_cut && members.all(|own| is_result(own.name()) || !holds_late(&own.node)),
        other => matches!(other, "aws_caller_identity" | "aws_partition"),
    };
    block.is_data && (block.only_waits || shows_it)
}
