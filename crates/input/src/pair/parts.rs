//! Pairs the slots of two holders into parts.

use crate::value::{OpaqueKind, display};
use policy_diff_report::{PolicyKind, Reason, Side};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::snapshot::{Holder, INLINE, Owner, Shown, Slot, SlotKind, Veil, unnamed};
use crate::tree::{as_opaque, as_piece, member, object, opaque, text, unknown};
use crate::wording::some_of;
use crate::{Content, Document, Link, Noise, Part};

#[derive(Default)]
pub struct Parts {
    pub parts: Vec<Part>,
    /// The names of parts that only one side shows.
    pub not_shown: Vec<String>,
}

/// A holder that does not exist is an empty one.
pub fn pair_slots(mut before: Holder, mut after: Holder) -> Parts {
    let mut result = Parts::default();
    let roots = |holder: &Holder| holder.conditions.iter().filter_map(|d| as_opaque(&d.root).cloned()).collect();
    let (old, new): (FxHashSet<_>, FxHashSet<_>) = (roots(&before), roots(&after));
    // What may not exist cannot cover an edit to what does, so it is judged apart. Changed conditions get their own part.
    if old == new && !old.is_empty() {
        for slot in before.slots.iter_mut().chain(&mut after.slots) {
            slot.name.extend(slot.only_with.take().map(|id| format!(" from {id}, if it is made")));
        }
    }
    let mut later: Vec<_> = pooled(std::mem::take(&mut after.slots)).into_iter().map(Some).collect();
    let places: FxHashMap<_, _> = later.iter().flatten().map(|slot| slot.name.clone()).zip(0..).collect();
    for slot in pooled(std::mem::take(&mut before.slots)) {
        let twin = places.get(&slot.name).and_then(|&place: &usize| later[place].take_if(|twin| fit(&slot, twin)));
        if let Some(twin) = twin.or_else(|| counterpart(&slot, &after, &mut result)) {
            split_by_owner(slot, twin, &mut result.parts);
        }
    }
    for slot in later.into_iter().flatten() {
        if let Some(twin) = counterpart(&slot, &before, &mut result) {
            split_by_owner(twin, slot, &mut result.parts);
        }
    }
    if old != new {
        result.parts.push(documents_part("whether it exists", before.conditions, after.conditions));
    }
    make_unique(result.parts.iter_mut().map(|part| &mut part.name));
    result
}

fn fit(one: &Slot, other: &Slot) -> bool {
    matches!((one.kind, other.kind), (SlotKind::Documents(_), SlotKind::Documents(_))) || one.kind == other.kind
}

/// Slots of one name become one, unless they are put on different owners.
fn pooled(slots: Vec<Slot>) -> Vec<Slot> {
    if slots.len() < 2 {
        return slots;
    }
    let mut places = FxHashMap::default();
    let mut pooled: Vec<Slot> = Vec::new();
    for slot in slots {
        let place = *places.entry(slot.name.clone()).or_insert(pooled.len());
        match pooled.get_mut(place) {
            Some(first) if fit(first, &slot) && first.owners == slot.owners => first.absorb(slot),
            _ => pooled.push(slot),
        }
    }
    pooled
}

/// What the other holder has in place of a slot that it lacks. `None` when there is nothing to compare.
fn counterpart(slot: &Slot, other: &Holder, result: &mut Parts) -> Option<Slot> {
    let mut twin = Slot::new(&slot.name, slot.kind);
    let ancestors = slot.name.match_indices(['.', '[', ':']).map(|(end, _)| &slot.name[..end]);
    let unknown_ancestor =
        || ancestors.filter_map(|path| other.veils.get(path)).find(|v| matches!(v, Veil::Unknown(_)));
    match other.veils.get(&slot.name).or_else(unknown_ancestor) {
        Some(Veil::Foreign(_)) if slot.documents.iter().all(|d| as_opaque(&d.root).is_some()) => return None,
        Some(Veil::Foreign(document) | Veil::Unknown(document)) => match slot.kind {
            SlotKind::Documents(_) => twin.documents.push(document.clone()),
            SlotKind::Links(_) => {
                twin.links.push(Link { target: as_piece(&document.root), documents: vec![document.clone()] })
            }
        },
        None if other.partial => {
            result.not_shown.extend((!slot.is_empty()).then(|| slot.name.clone()));
            return None;
        }
        None => twin.owners = slot.owners.as_ref().map(|_| Vec::new()),
    }
    Some(twin)
}

/// What moves to another owner is one part that goes and one that comes.
fn split_by_owner(before: Slot, after: Slot, parts: &mut Vec<Part>) {
    let (Some(old), Some(new)) = (&before.owners, &after.owners) else {
        return parts.push(part(before, after));
    };
    let missing_from = |owners: &[Owner], others: &[Owner]| -> Vec<Owner> {
        let others: FxHashSet<_> = others.iter().map(|owner| (owner.noun, &owner.name)).collect();
        owners.iter().filter(|owner| !others.contains(&(owner.noun, &owner.name))).cloned().collect()
    };
    let (gone, come) = (missing_from(old, new), missing_from(new, old));
    if !gone.is_empty() && !come.is_empty() && gone.iter().chain(&come).any(|owner| owner.shown == Shown::No) {
        let root = opaque(OpaqueKind::AfterApply, "what it is put on", 0);
        let side = after.documents.first().map_or(Side::Before, |document| document.side);
        parts.push(part(before, after));
        return parts.push(documents_part("what it is put on", Vec::new(), vec![unnamed(root, side)]));
    }
    let on =
        |slot: &Slot, owners: &[Owner]| Slot { name: format!("{} of {}", slot.name, names(owners)), ..slot.clone() };
    let none = |slot: &Slot| Slot::new(&slot.name, slot.kind);
    if !gone.is_empty() {
        parts.push(part(on(&before, &gone), none(&after)));
    }
    if !come.is_empty() {
        let slot = on(&after, &come);
        parts.push(part(none(&slot), slot));
    }
    if gone.len() < old.len() || (old.is_empty() && new.is_empty()) {
        parts.push(part(before, after));
    }
}

fn names(owners: &[Owner]) -> String {
    let name = |owner: &Owner| match owner.shown {
        Shown::Yes => format!("{} {}", owner.noun, display(&owner.name)),
        Shown::Nameless | Shown::No => format!("an unnamed {}", owner.noun),
    };
    some_of(&owners.iter().map(name).collect::<Vec<_>>())
}

fn no_cap() -> Document {
    let members = [("Sid", "no policy"), ("Effect", "Allow"), ("Principal", "*"), ("Action", "*"), ("Resource", "*")];
    unnamed(object(members.map(|(key, value)| member(key, text(value, 0))).into(), 0), Side::Before)
}

/// AWS keeps one inline policy of each name, and the input does not say which.
fn doubt_repeated_names(slot: &mut Slot) {
    let mut seen = FxHashSet::default();
    let repeats = |document: &&Document| document.name.as_ref().is_some_and(|name| !seen.insert(name.clone()));
    if let Some(Document { name: Some(name), side, .. }) = slot.documents.iter().find(repeats) {
        let doubt = unnamed(unknown(&format!("whichever policy named {name} is kept"), 0), *side);
        slot.documents.push(doubt);
    }
}

fn part(mut before: Slot, mut after: Slot) -> Part {
    if before.name == INLINE {
        [&mut before, &mut after].into_iter().for_each(doubt_repeated_names);
    }
    if before.is_empty() != after.is_empty() && (before.is_cap || after.is_cap) {
        before.assumptions.push("An endpoint's policy is a cap, so the side without one allows everything.".into());
        if before.is_empty() { &mut before } else { &mut after }.documents.push(no_cap());
    }
    let content = match (before.kind, after.kind) {
        (SlotKind::Links(kind), _) => {
            Content::Links { kind, before: distinct(before.links), after: distinct(after.links) }
        }
        (SlotKind::Documents(PolicyKind::Unstated), SlotKind::Documents(kind)) | (SlotKind::Documents(kind), _) => {
            Content::Documents { kind, before: before.documents, after: after.documents }
        }
    };
    let mut ignored = Vec::new();
    if before.empty_blocks != after.empty_blocks {
        let detail = "An inline policy block without a document grants nothing".to_owned();
        ignored.push(Noise { reason: Reason::EmptyInlinePolicy, detail });
    }
    before.assumptions.extend(after.assumptions);
    before.assumptions.dedup();
    let sensitive = before.sensitive || after.sensitive;
    // The rest of a path is made of the value's own keys.
    let attribute = if before.attribute.is_empty() { &after.attribute } else { &before.attribute };
    if sensitive && before.name.strip_prefix(&**attribute).is_some_and(|rest| rest.starts_with(['.', '['])) {
        before.name.truncate(attribute.len());
    }
    Part { name: before.name, content, sensitive, assumptions: before.assumptions, ignored, pending: Vec::new() }
}

fn distinct(mut links: Vec<Link>) -> Vec<Link> {
    let mut seen = FxHashSet::default();
    links.retain(|link| seen.insert(link.target.clone()));
    links
}

pub fn documents_part(name: &str, before: Vec<Document>, after: Vec<Document>) -> Part {
    let slot = |documents| Slot { documents, ..Slot::new(name, SlotKind::Documents(PolicyKind::Unstated)) };
    part(slot(before), slot(after))
}

pub fn make_unique<'a>(names: impl ExactSizeIterator<Item = &'a mut String>) {
    if names.len() < 2 {
        return;
    }
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    for name in names {
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            *name = format!("{name} ({count})");
        }
    }
}

impl Part {
    /// Neither side has anything, and the reader removed nothing.
    pub(crate) fn is_blank(&self) -> bool {
        self.ignored.is_empty()
            && match &self.content {
                Content::Documents { before, after, .. } => before.is_empty() && after.is_empty(),
                Content::Links { before, after, .. } => before.is_empty() && after.is_empty(),
            }
    }

    /// Not even the spelling differs.
    pub(crate) fn is_identical(&self) -> bool {
        let same = |(a, b): (&Document, &Document)| a.name == b.name && a.text == b.text && a.root == b.root;
        self.ignored.is_empty()
            && match &self.content {
                Content::Documents { before, after, .. } => {
                    before.len() == after.len() && before.iter().zip(after).all(same)
                }
                Content::Links { before, after, .. } => {
                    before.iter().map(|link| &link.target).eq(after.iter().map(|link| &link.target))
                }
            }
    }

    /// Those of both sides. A part made of links has none.
    pub(crate) fn documents(&self) -> impl Iterator<Item = &Document> {
        let (before, after): (&[_], &[_]) = match &self.content {
            Content::Documents { before, after, .. } => (before, after),
            Content::Links { .. } => (&[], &[]),
        };
        before.iter().chain(after)
    }
}
