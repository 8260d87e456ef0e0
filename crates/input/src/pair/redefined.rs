//! A reference is equal only to itself, and is not itself once its definition has changed.

use crate::value::{Node, REFERENCE_END, REFERENCE_START, Text, Value, has_reference, reference};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Document;
use crate::snapshot::Snapshot;
use crate::wording::some_of;

/// `data.type.name` is the longest name that has a definition.
const MOST_NAME_PARTS: usize = 3;

struct Redefined<'a>(FxHashSet<&'a str>);

/// Renames each reference of `after` that rests on a definition that differs from the one in `before`.
pub fn mark_redefined(before: &Snapshot, after: &mut Snapshot) {
    let definitions = &after.definitions;
    let differs = |name: &&String| before.definitions.get(*name).is_some_and(|old| *old != definitions[*name]);
    let mut waiting: Vec<&str> = definitions.keys().filter(differs).map(String::as_str).collect();
    if waiting.is_empty() {
        return;
    }
    let mut modules: Vec<_> = waiting.iter().filter(|name| name.starts_with("module.")).collect();
    if !modules.is_empty() {
        modules.sort_unstable();
        after.notes.push(format!(
            "The arguments of {} changed. What a module makes of them is not in the input: compare a plan to see it.",
            some_of(&modules)
        ));
    }
    let mut users: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for (name, definition) in definitions {
        mentions(definition).for_each(|used| users.entry(used).or_default().push(name));
    }
    let mut redefined = Redefined(FxHashSet::default());
    while let Some(name) = waiting.pop() {
        redefined.0.insert(name);
        waiting.extend(users.remove(name).unwrap_or_default());
    }
    for holder in &mut after.holders {
        holder.aliases.iter_mut().for_each(|alias| redefined.rename_in(alias));
        redefined.rename_in_documents(&mut holder.conditions);
        for slot in &mut holder.slots {
            redefined.rename_in_documents(&mut slot.documents);
            slot.owners.iter_mut().flatten().for_each(|owner| redefined.rename_in(&mut owner.name));
            for link in &mut slot.links {
                redefined.rename_in(&mut link.target);
                redefined.rename_in_documents(&mut link.documents);
            }
        }
    }
}

/// Every name that an expression may be using: `a.b.c` may be `a`, `a.b` or `a.b.c`.
fn mentions(expression: &str) -> impl Iterator<Item = &str> {
    expression
        .split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c))
        .flat_map(|word| word.match_indices('.').map(|(end, _)| &word[..end]).chain([word]).take(MOST_NAME_PARTS))
}

impl Redefined<'_> {
    fn renamed(&self, name: &str) -> Option<String> {
        mentions(name).any(|used| self.0.contains(used)).then(|| format!("{name} (redefined)"))
    }

    fn rename_in(&self, text: &mut Text) {
        if !has_reference(text) {
            return;
        }
        let piece = |piece: &str| {
            let (plain, name) = piece.strip_suffix(REFERENCE_END)?.rsplit_once(REFERENCE_START)?;
            Some(format!("{plain}{}", reference(&self.renamed(name)?)))
        };
        let pieces = text.split_inclusive(REFERENCE_END).map(|old| piece(old).unwrap_or_else(|| old.to_owned()));
        *text = pieces.collect::<String>().into();
    }

    fn rename_in_documents(&self, documents: &mut [Document]) {
        documents.iter_mut().for_each(|document| self.rename_in_tree(&mut document.root));
    }

    fn rename_in_tree(&self, node: &mut Node) {
        match &mut node.value {
            Value::Text(text) => self.rename_in(text),
            Value::Opaque(opaque) => opaque.name = self.renamed(&opaque.name).map_or(opaque.name.clone(), Text::from),
            Value::List(items) => items.iter_mut().for_each(|item| self.rename_in_tree(item)),
            Value::Object(members) => members.iter_mut().for_each(|member| {
                self.rename_in(&mut member.key);
                self.rename_in_tree(&mut member.node);
            }),
            _ => {}
        }
    }
}
