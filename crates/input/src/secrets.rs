//! Values that an input marks as sensitive. Terraform loses the mark when it copies one, so copies are sought by value.

use policy_diff_core::value::{Node, Text, Value};
use rustc_hash::FxHashSet;

use crate::tree::{by_key, for_each_text};
use crate::{Content, Document, Part};

/// Shorter values, such as `*` or `1`, occur everywhere by chance.
const SHORTEST_SOUGHT: usize = 4;
/// Past this many, looking for each inside every string would not be linear, so everything is masked.
const MOST_SOUGHT_WITHIN: usize = 256;

#[derive(Default)]
pub struct Secrets {
    /// The input holds at least one in clear.
    pub in_clear: bool,
    whole: FxHashSet<Text>,
    within: FxHashSet<Text>,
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
        for_each_text(value, &mut |text| self.within.extend((text.len() >= SHORTEST_SOUGHT).then(|| text.clone())));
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
    pub fn add_marked_members(&mut self, value: &Node, marks: &Node) -> Vec<Text> {
        if marks.value != Value::Bool(true) && marks.members().is_empty() {
            return Vec::new();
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
        self.within.extend(other.within);
    }

    pub fn mask(&self, part: &mut Part) {
        if self.whole.is_empty() || part.sensitive {
            return;
        }
        let in_document = |document: &Document| self.is_in(document);
        part.sensitive = part.pending.iter().any(in_document)
            || match &part.content {
                Content::Documents { before, after, .. } => before.iter().chain(after).any(in_document),
                Content::Links { before, after, .. } => before
                    .iter()
                    .chain(after)
                    .any(|link| self.is_in_text(&link.target) || link.documents.iter().any(in_document)),
            };
    }

    fn is_in(&self, document: &Document) -> bool {
        let mut found = document.text.iter().chain(&document.name).any(|text| self.whole.contains(text));
        for_each_text(&document.root, &mut |text| found = found || self.is_in_text(text));
        found
    }

    fn is_in_text(&self, text: &str) -> bool {
        self.whole.contains(text)
            || self.within.len() > MOST_SOUGHT_WITHIN
            || self.within.iter().any(|secret| text.contains(&**secret))
    }
}
