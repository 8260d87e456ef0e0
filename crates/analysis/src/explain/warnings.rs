//! Warnings that need more than the grammar: names that AWS does not list, and sizes over a quota.

use policy_diff_catalogue::Actions;
use policy_diff_core::{Entry, Target, closest};
use policy_diff_inventory::Document;
use policy_diff_report::{PolicyKind, Side, Warning};
use policy_diff_source::{Node, Value};
use rustc_hash::FxHashSet;

use super::touched::{is_wildcard, real};
use super::wording::listed;
use super::{Inquiry, region};

/// Past this many, unknown actions share one warning.
const MOST_WARNINGS: usize = 3;

fn warning(code: &str, message: String) -> Warning {
    Warning { code: code.into(), side: Side::After, message }
}

impl<'p> Inquiry<'_, 'p> {
    /// The `Action` and `NotAction` entries that the before side has nowhere.
    pub(super) fn introduced_actions(&self) -> Vec<&'p Entry> {
        let new = self.touches.iter().filter(|touch| touch.side == Side::After).flat_map(|touch| match touch.entry {
            Some(entry) => std::slice::from_ref(entry),
            None => touch.statement.clause(&Target::Action).map_or(&[][..], |clause| &clause.entries),
        });
        let mut new: Vec<_> = new.filter(|entry| entry.unknown_cause().is_none() && &*entry.normal != "*").collect();
        let mut unlisted: FxHashSet<_> = new.iter().map(|entry| &entry.normal).collect();
        for old in region::clauses(self.before, &Target::Action) {
            if unlisted.len() * 8 < old.set.len() {
                unlisted.retain(|action| !old.contains(action));
            } else {
                old.set.iter().for_each(|action| _ = unlisted.remove(action));
            }
        }
        new.retain(|entry| unlisted.remove(&entry.normal));
        new
    }

    pub(super) fn unknown_actions(&self, entries: &[&Entry], catalogue: &Actions) -> Vec<Warning> {
        let budget = self.comparison.budget();
        let is_unknown = |entry: &Entry| real(catalogue, &entry.normal, budget).next().is_none() && !budget.is_spent();
        let unknown: Vec<&str> =
            entries.iter().filter(|entry| is_unknown(entry)).map(|entry| &*entry.written).collect();
        let list = format!("AWS's list of actions of {}", catalogue.date());
        let (mut messages, mut plain) = (Vec::new(), Vec::new());
        for (index, name) in unknown.iter().enumerate() {
            // A suggestion may read the whole catalogue.
            let may_suggest = index < 10 * MOST_WARNINGS && messages.len() < MOST_WARNINGS;
            match may_suggest.then(|| suggestion(name, catalogue)).flatten() {
                Some(meant) => messages.push(format!("Nothing in {list} matches {name}. Did you mean {meant}?")),
                None => plain.push(*name),
            }
        }
        if !plain.is_empty() {
            let names = listed(&plain);
            messages.push(format!(
                "Nothing in {list} matches {names}. The list lacks some real names; check the spelling."
            ));
        }
        messages.into_iter().map(|message| warning("unknown-action", message)).collect()
    }
}

/// A near name in the same service, or the same name in a near service.
fn suggestion(written: &str, catalogue: &Actions) -> Option<String> {
    let (service, name) = written.trim().split_once(':')?;
    let mut siblings = catalogue.starting_with(&format!("{service}:")).map(|action| action.split()).peekable();
    if let Some(&(service, _)) = siblings.peek() {
        // Another verb is another action, however few letters apart: Update is no misspelt Create.
        let initial = |name: &str| name.bytes().next().map(|letter| letter.to_ascii_lowercase());
        let alike = siblings.map(|(_, known)| known).filter(|known| initial(known) == initial(name));
        let meant = closest(name, alike).filter(|_| !is_wildcard(name))?;
        return Some(format!("{service}:{meant}"));
    }
    let fitting = catalogue.starting_with("").map(|action| action.split());
    let fitting = fitting.filter(|(_, known)| is_wildcard(name) || known.eq_ignore_ascii_case(name));
    let mut services: Vec<_> = fitting.map(|(service, _)| service).collect();
    services.dedup();
    Some(format!("{}:{name}", closest(service, services)?))
}

pub fn invalid_json(documents: &[Document]) -> Option<Warning> {
    let fault = documents.iter().find_map(|document| document.leniency)?;
    Some(warning("invalid-json", format!("The policy has {fault}, which JSON does not allow. AWS would refuse it.")))
}

/// The most characters that AWS takes, and what the limit is on.
fn quota(kind: PolicyKind) -> Option<(usize, &'static str)> {
    Some(match kind {
        PolicyKind::Managed | PolicyKind::Unstated => (6_144, "a customer managed policy"),
        PolicyKind::RoleInline => (10_240, "a role's inline policies together"),
        PolicyKind::UserInline => (2_048, "a user's inline policies together"),
        PolicyKind::GroupInline => (5_120, "a group's inline policies together"),
        PolicyKind::Trust => (2_048, "a trust policy, unless that quota was raised"),
        PolicyKind::Bucket => (20_480, "a bucket policy"),
        PolicyKind::Key => (32_768, "a key policy"),
        PolicyKind::Queue => (8_192, "a queue policy"),
        PolicyKind::Topic => (30_720, "a topic policy"),
        PolicyKind::ServiceControl => (10_240, "a service control policy"),
        PolicyKind::ResourceControl => (5_120, "a resource control policy"),
        PolicyKind::Resource => return None,
    })
}

/// A before side that is over the limit shows that the limit does not apply.
pub fn over_quota(kind: PolicyKind, before: &[Document], after: &[Document]) -> Option<Warning> {
    let (limit, what) = quota(kind)?;
    let total = |documents: &[Document], most| sum_up_to(most, documents, |document| least_size(&document.root, most));
    let is_short = matches!(after, [Document { text: Some(text), .. }] if text.starts_with('{') && text.len() <= limit);
    if is_short || total(before, limit) > limit {
        return None;
    }
    let size = Some(total(after, usize::MAX)).filter(|size| *size > limit)?;
    let names_principals = |document: &Document| {
        let statements = document.root.get("Statement").unwrap_or(&document.root).items();
        statements.iter().any(|statement| statement.get("Principal").is_some())
    };
    if kind == PolicyKind::Unstated && after.iter().any(names_principals) {
        return None;
    }
    Some(warning(
        "over-quota",
        format!("The text has {size} characters without whitespace; AWS takes {limit} for {what}."),
    ))
}

/// Stops counting once past `most`.
fn sum_up_to<T>(most: usize, items: &[T], size: impl Fn(&T) -> usize) -> usize {
    let add = |sum: usize, item| if sum > most { Err(sum) } else { Ok(sum + size(item)) };
    items.iter().try_fold(0, add).unwrap_or_else(|sum| sum)
}

/// Characters of JSON without whitespace, exact up to `most`. What the input does not show counts as nothing.
fn least_size(node: &Node, most: usize) -> usize {
    let count = |piece: &str| piece.chars().count() - piece.bytes().filter(u8::is_ascii_whitespace).count();
    match &node.value {
        Value::Null | Value::Bool(true) => 4,
        Value::Bool(false) => 5,
        Value::Number(text) => text.len(),
        Value::Text(text) => 2 + count(text),
        Value::Interpolated(_) => 2 + node.known_pieces().map(count).sum::<usize>(),
        Value::List(items) => 1 + items.len().max(1) + sum_up_to(most, items, |item| least_size(item, most)),
        Value::Object(members) => {
            let sizes = members.iter().map(|member| least_size(&member.key, most) + 1 + least_size(&member.node, most));
            1 + members.len().max(1) + sizes.sum::<usize>()
        }
        Value::Unknown(_) => 0,
    }
}
