//! Chooses the document to compare when one side is a single document and the other holds more.

use policy_diff_inventory::policy::names_principals;
use policy_diff_inventory::{AttachedTo, Attachment, Inventory, Listing, Provenance, Resource, ResourceKind, Section};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::Node;
use policy_diff_source::wording::some_of;
use rustc_hash::{FxHashMap, FxHashSet};

use super::resources::only_one;

/// An attachment, with the identity that it is put on or else the resource that declares it.
type Owned<'a> = (&'a Resource, &'a Attachment);

/// Reduces the larger side to the document that is most like the other's only one, and says what it left out.
pub fn narrow_to_lone_document(inventories: &mut PerSide<Inventory>) {
    let PerSide { before, after } = &*inventories;
    // Between two inputs of the same kind, a document that only one has was added or removed.
    let are_whole =
        before.provenance == Provenance::Bare || inventories.iter().all(|side| side.listing == Listing::Whole);
    if before.provenance == after.provenance && (are_whole || before.has_form_of(after)) {
        return;
    }
    let (lone, side) = match inventories.as_ref().map(lone_document) {
        PerSide { before: Some(lone), after: None } => (lone, Side::After),
        PerSide { before: None, after: Some(lone) } => (lone, Side::Before),
        _ => return,
    };
    if let Some(counterpart) = counterpart(lone, &inventories[side]) {
        inventories[side].resources = vec![counterpart];
        inventories[side].listing = Listing::Sample;
    }
}

fn lone_document(inventory: &Inventory) -> Option<&Resource> {
    let mut bearing =
        inventory.resources.iter().filter(|resource| resource.is_compared() && resource.is_about_access());
    bearing.next().filter(|only| only.is_one_document() && bearing.next().is_none())
}

fn counterpart(lone: &Resource, inventory: &Inventory) -> Option<Resource> {
    let (wanted, section) = (lone.documents().next()?, &lone.attachments.first()?.section);
    let all = owned_attachments(inventory);
    // If the one identity has nothing in this section, it has gained or lost the document.
    let is_one_identity =
        only_one(&inventory.resources).is_some_and(|index| inventory.resources[index].kind.is_identity());
    if is_one_identity
        && *section != Section::Policy
        && all.iter().all(|(_, attachment)| attachment.section != *section)
    {
        return None;
    }
    let (words, wanted_name) = (words_in(&wanted.root), wanted.name.as_ref().or(lone.name.as_ref()));
    let candidates =
        all.iter().rev().filter_map(|&(owner, attachment)| Some((owner, attachment, attachment.document()?)));
    let (owner, attachment, document) = candidates.max_by_key(|(owner, attachment, document)| {
        let is_for_principals = attachment.section == Section::Trust || names_principals(&document.root);
        let same_sort = is_for_principals == names_principals(&wanted.root) || wanted.root.as_unknown().is_some();
        let same_owner = owner.name.as_ref().and_then(Node::as_str) == Some(&lone.address);
        let same_name = wanted_name.is_some() && document.name.as_ref().or(owner.name.as_ref()) == wanted_name;
        (same_sort, same_owner, same_name, likeness(&words, &words_in(&document.root)))
    })?;
    let label = |(other, each): &Owned| {
        let is_beside = std::ptr::eq(*other, owner) && each.section == attachment.section;
        format!("the {}{} of {}", if is_beside { "other " } else { "" }, each.section.name(), called(other))
    };
    let unmodelled = inventory.resources.iter().filter(|resource| resource.has_unmodelled_values());
    let unmodelled = unmodelled.map(|resource| match called(resource) {
        name if std::ptr::eq(resource, owner) => format!("the other values of {name}"),
        name => name.to_owned(),
    });
    let mut left_out: Vec<_> =
        all.iter().filter(|(_, each)| !std::ptr::eq(*each, attachment)).map(label).chain(unmodelled).collect();
    let mut seen = FxHashSet::default();
    left_out.retain(|label| seen.insert(label.clone()));
    let mut kept = Resource::new(&owner.address, ResourceKind::Document, owner.span);
    (kept.scope.account, kept.assumptions) = (owner.scope.account.clone(), owner.assumptions.clone());
    kept.type_name = owner.type_name.clone();
    kept.attachments.push(Attachment { to: AttachedTo::Itself, ..attachment.clone() });
    if !left_out.is_empty() {
        let name =
            document.name.as_ref().filter(|_| !attachment.is_sensitive).map(|name| format!(" ({})", name.shown()));
        kept.assumptions.push(format!(
            "One side is a single document, so it is compared only with the {}{} of {}. Not compared: {}.",
            attachment.section.name(),
            name.unwrap_or_default(),
            called(owner),
            some_of(&left_out)
        ));
    }
    Some(kept)
}

/// A reply or another tool's file has no address of its own.
fn called(resource: &Resource) -> &str {
    if &*resource.address == Section::Policy.name() { "the larger side" } else { &resource.address }
}

fn owned_attachments(inventory: &Inventory) -> Vec<Owned<'_>> {
    let compared = || inventory.resources.iter().filter(|resource| resource.is_compared());
    let identities = compared().filter(|resource| resource.kind.is_identity());
    let identities: FxHashMap<_, _> =
        identities.filter_map(|identity| Some(((identity.kind.noun(), identity.name.as_ref()?), identity))).collect();
    let owner = |declarer, attachment: &Attachment| match &attachment.to {
        AttachedTo::Other { noun, name, .. } => identities.get(&(*noun, name)).copied().unwrap_or(declarer),
        AttachedTo::Itself => declarer,
    };
    compared()
        .flat_map(|resource| {
            resource.attachments.iter().map(move |attachment| (owner(resource, attachment), attachment))
        })
        .collect()
}

/// The values that tell one policy from another.
fn words_in(root: &Node) -> FxHashSet<&Node> {
    let mut words = FxHashSet::default();
    root.for_each(&mut |node| {
        let values = node.members().iter().flat_map(|member| member.node.items()).filter(|value| !value.is_object());
        words.extend(values.filter(|value| !matches!(value.as_str(), Some("Allow" | "2012-10-17"))));
    });
    words
}

/// From 0 to 100.
fn likeness(one: &FxHashSet<&Node>, other: &FxHashSet<&Node>) -> usize {
    let shared = one.intersection(other).count();
    100 * shared / (one.len() + other.len() - shared).max(1)
}
