//! Values that an input marks as sensitive. Terraform loses the mark when it copies one, so copies are sought by value.

use policy_diff_core::value::{Node, Text, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pair::make_unique;
use crate::snapshot::POLICY;
use crate::tree::{by_key, for_each_text};
use crate::{Content, Document, Part};

/// Shorter values, such as `*` or `1`, occur everywhere by chance.
const SHORTEST_SOUGHT: usize = 4;
/// Past this many that start alike, trying each would not be linear, so whatever starts like them is masked.
const MOST_SOUGHT_ALIKE: usize = 64;

/// The attributes of a resource that hold something sensitive.
pub type Marked = FxHashSet<Text>;

#[derive(Default)]
pub struct Secrets {
    /// The input holds at least one in clear.
    pub in_clear: bool,
    whole: FxHashSet<Text>,
    /// Those that may stand inside a longer string, by their first bytes.
    within: FxHashMap<[u8; SHORTEST_SOUGHT], FxHashSet<Text>>,
}

impl Secrets {
    pub fn add(&mut self, value: &Node) {
        for_each_text(value, &mut |text| {
            self.in_clear |= !text.is_empty();
            if text.len() >= SHORTEST_SOUGHT {
                self.whole.insert(text.clone());
            }
        });
    }

    /// A variable's value may also have been put inside a longer string.
    pub fn add_variable(&mut self, value: &Node) {
        self.add(value);
        for_each_text(value, &mut |text| {
            if let Some(start) = text.as_bytes().first_chunk() {
                self.within.entry(*start).or_default().insert(text.clone());
            }
        });
    }

    /// What a password or a secret marks is sought like a variable. Other types mark values that are often plain.
    pub fn add_credentials(&mut self, resource_type: &str, attributes: &Node, marked: &Marked) {
        if resource_type.contains("password") || resource_type.contains("secret") {
            let values = attributes.members().iter().filter(|member| marked.contains(&member.key));
            values.for_each(|member| self.add_variable(&member.node));
        }
    }

    /// `marks` has the shape of `value`, with `true` where it is sensitive. Returns whether anything is marked.
    pub fn add_marked(&mut self, value: &Node, marks: &Node) -> bool {
        match &marks.value {
            Value::Bool(true) => {
                self.add(value);
                true
            }
            Value::List(marks) => {
                value.items().iter().zip(marks).filter(|(item, marks)| self.add_marked(item, marks)).count() > 0
            }
            _ => !self.add_marked_members(value, marks).is_empty(),
        }
    }

    /// The same for a resource. Returns the attributes that hold a mark.
    pub fn add_marked_members(&mut self, value: &Node, marks: &Node) -> Marked {
        if marks.value != Value::Bool(true) && marks.members().is_empty() {
            return Marked::default();
        }
        let by_key = by_key(marks);
        let marks_of =
            |key: &str| if marks.value == Value::Bool(true) { Some(marks) } else { by_key.get(key).copied() };
        let marked = value.members().iter().filter(|m| marks_of(&m.key).is_some_and(|of| self.add_marked(&m.node, of)));
        marked.map(|member| member.key.clone()).collect()
    }

    pub fn absorb(&mut self, other: Self) {
        self.in_clear |= other.in_clear;
        self.whole.extend(other.whole);
        other.within.into_iter().for_each(|(start, alike)| self.within.entry(start).or_default().extend(alike));
    }

    /// Marks the parts that hold a secret, and keeps secrets out of what is shown even of those.
    pub fn mask(&self, parts: &mut [Part]) {
        if !self.whole.is_empty() {
            parts.iter_mut().for_each(|part| self.mask_part(part));
            make_unique(parts.iter_mut().map(|part| &mut part.name));
        }
    }

    fn mask_part(&self, part: &mut Part) {
        // The name of what it is put on is the only value in a part's name.
        if self.is_in_text(&part.name) {
            part.name = part.name.split_once(" of ").map_or(POLICY, |(own, _)| own).to_owned();
        }
        for assumption in part.assumptions.iter_mut().filter(|assumption| self.is_in_text(assumption)) {
            *assumption = "An assumption is not shown, because it holds a sensitive value.".to_owned();
        }
        let in_document = |document: &Document| self.is_in(document);
        part.sensitive |= part.pending.iter().any(in_document)
            || match &part.content {
                Content::Documents { before, after, .. } => before.iter().chain(after).any(in_document),
                Content::Links { before, after, .. } => before
                    .iter()
                    .chain(after)
                    .any(|link| self.is_in_text(&link.target) || link.documents.iter().any(in_document)),
            };
    }

    fn is_in(&self, document: &Document) -> bool {
        document.text.as_ref().is_some_and(|text| self.whole.contains(text))
            || document.name.as_ref().is_some_and(|name| self.is_in_text(name))
            || self.is_in_tree(&document.root)
    }

    fn is_in_tree(&self, node: &Node) -> bool {
        match &node.value {
            Value::Text(text) | Value::Number(text) => self.is_in_text(text),
            Value::Opaque(opaque) => self.is_in_text(&opaque.name),
            Value::List(items) => items.iter().any(|item| self.is_in_tree(item)),
            Value::Object(members) => members.iter().any(|m| self.is_in_text(&m.key) || self.is_in_tree(&m.node)),
            Value::Null | Value::Bool(_) => false,
        }
    }

    fn is_in_text(&self, text: &str) -> bool {
        let starts_with_one = |rest: &[u8]| {
            rest.first_chunk().and_then(|start| self.within.get(start)).is_some_and(|alike| {
                alike.len() > MOST_SOUGHT_ALIKE || alike.iter().any(|secret| rest.starts_with(secret.as_bytes()))
            })
        };
        self.whole.contains(text)
            || (!self.within.is_empty() && (0..text.len()).any(|start| starts_with_one(&text.as_bytes()[start..])))
    }
}
