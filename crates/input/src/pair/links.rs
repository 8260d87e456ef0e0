//! Looks up the documents that attachments, boundaries and groups bring.

use std::rc::Rc;

use crate::value::{Text, has_reference};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::MAX_ATTACHED_VALUES;
use crate::snapshot::{ATTACHED, Family, Holder, Snapshot};
use crate::tree::Size;
use crate::{Content, Document, Link, LinkKind, Part};

struct Entry {
    name: Option<Text>,
    documents: Vec<Document>,
    /// A group's attachments.
    attached: Vec<Link>,
    sensitive: bool,
    values: usize,
}

/// The managed policies and groups of one side, by every name that a link may use.
pub struct Library {
    policies: FxHashMap<Text, Rc<Entry>>,
    groups: FxHashMap<Text, Rc<Entry>>,
    values_left: usize,
}

impl Library {
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut library =
            Self { policies: FxHashMap::default(), groups: FxHashMap::default(), values_left: MAX_ATTACHED_VALUES };
        for holder in snapshot.background.iter().chain(&snapshot.holders) {
            let shelf = match holder.noun {
                "policy" if holder.documents().next().is_some() => &mut library.policies,
                // Only AWS itself can say that a group has no policies.
                "group" if snapshot.family == Family::Aws || holder.slots.iter().any(|slot| !slot.is_empty()) => {
                    &mut library.groups
                }
                _ => continue,
            };
            let entry = Rc::new(Entry::of(holder));
            shelf.extend(holder.aliases.iter().map(|alias| (alias.clone(), entry.clone())));
        }
        library
    }

    /// Returns whether what it found is sensitive.
    fn resolve(&mut self, kind: LinkKind, link: &mut Link) -> bool {
        let shelf = if kind == LinkKind::Group { &self.groups } else { &self.policies };
        let Some(entry) = shelf.get(&link.target).filter(|entry| entry.values <= self.values_left).cloned() else {
            return false;
        };
        self.values_left -= entry.values;
        link.documents.clone_from(&entry.documents);
        let mut sensitive = entry.sensitive;
        for mut attached in entry.attached.iter().cloned() {
            sensitive |= self.resolve(LinkKind::Attachment, &mut attached);
            link.documents.extend(attached.documents);
        }
        sensitive
    }

    /// A reference to a policy of this side is taken for the other side's ARN that ends in that policy's name.
    fn adopt_arns(&self, links: &mut [Link], others: &[Link], assumptions: &mut Vec<String>) {
        if !links.iter().any(|link| has_reference(&link.target)) {
            return;
        }
        let own_arns =
            others.iter().map(|link| &link.target).filter(|arn| !has_reference(arn) && !arn.contains(":aws:policy/"));
        let arns: FxHashMap<_, _> = own_arns.filter_map(|arn| Some((arn.rsplit_once('/')?.1, arn))).collect();
        for link in links.iter_mut().filter(|link| has_reference(&link.target)) {
            let name = self.policies.get(&link.target).and_then(|entry| entry.name.as_deref());
            if let Some(&arn) = name.and_then(|name| arns.get(name)) {
                link.target = arn.clone();
                assumptions
                    .push("A policy in the source is taken to be the policy of the same name in AWS.".to_owned());
            }
        }
        assumptions.dedup();
    }
}

impl Entry {
    fn of(holder: &Holder) -> Self {
        let named =
            |document: &Document| Document { name: document.name.clone().or(holder.name.clone()), ..document.clone() };
        let documents: Vec<_> = holder.documents().map(named).collect();
        let attached = holder.slots.iter().filter(|slot| slot.name == ATTACHED && holder.noun == "group");
        let attached: Vec<_> = attached.flat_map(|slot| slot.links.clone()).collect();
        Self {
            name: holder.name.clone(),
            values: attached.len() + documents.iter().map(|document| Size::of(&document.root).values).sum::<usize>(),
            sensitive: holder.slots.iter().any(|slot| slot.sensitive),
            documents,
            attached,
        }
    }
}

pub fn match_references_to_arns(part: &mut Part, [old, new]: &[Library; 2]) {
    if let Content::Links { before, after, .. } = &mut part.content {
        old.adopt_arns(before, after, &mut part.assumptions);
        new.adopt_arns(after, before, &mut part.assumptions);
    }
}

/// Links that cancel are left as they are.
pub fn resolve_links(part: &mut Part, [old, new]: &mut [Library; 2]) {
    let Content::Links { kind, before, after } = &mut part.content else { return };
    let targets = |links: &[Link]| links.iter().map(|link| link.target.clone()).collect::<FxHashSet<_>>();
    let (old_targets, new_targets) = (targets(before), targets(after));
    for (links, library, others) in [(before, old, new_targets), (after, new, old_targets)] {
        for link in links.iter_mut().filter(|link| !others.contains(&link.target)) {
            part.sensitive |= library.resolve(*kind, link);
        }
    }
}
