//! Values that an input marks as sensitive. Terraform loses the mark when it copies one, so copies are sought by value.

use crate::value::{Node, Text, Value};
use rustc_hash::FxHashSet;

use crate::copies::Sought;
use crate::pair::make_unique;
use crate::policy::{decode, is_policy, is_statement};
use crate::snapshot::POLICY;
use crate::tree::{by_key, for_each_text};
use crate::{Content, Document, Part};

/// How many times JSON is read out of a string inside JSON. Each time reads the same bytes again.
const MOST_DECODINGS: usize = 4;

/// The attributes of a resource that hold something sensitive.
pub type Marked = FxHashSet<Text>;

#[derive(Default)]
pub struct Secrets {
    /// The input holds at least one in clear.
    pub in_clear: bool,
    sought: Sought,
}

impl Secrets {
    pub fn add(&mut self, value: &Node) {
        self.add_texts(value, MOST_DECODINGS);
    }

    fn add_texts(&mut self, value: &Node, decodings_left: usize) {
        for_each_text(value, &mut |text| {
            self.in_clear |= !text.is_empty();
            self.sought.add_text(text);
            if decodings_left > 0
                && let Some(Ok(inner)) = decode(text, value.at)
            {
                self.add_decoded(&inner, decodings_left - 1);
            }
        });
    }

    /// A policy is sought by its statements, because its single values are in many others too.
    fn add_decoded(&mut self, node: &Node, decodings_left: usize) {
        match &node.value {
            _ if node.items().iter().all(is_statement) => self.sought.add_policy(node),
            Value::List(items) => items.iter().for_each(|item| self.add_decoded(item, decodings_left)),
            Value::Object(members) => {
                let is_policy = is_policy(node);
                for member in members {
                    match &*member.key {
                        "Statement" if is_policy => self.sought.add_policy(&member.node),
                        "Id" if is_policy => {}
                        _ => self.add_decoded(&member.node, decodings_left),
                    }
                }
            }
            _ => self.add_texts(node, decodings_left),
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
        self.sought.absorb(other.sought);
    }

    /// Marks the parts that hold a secret, and keeps secrets out of what is shown even of those.
    pub fn mask(&self, parts: &mut [Part]) {
        if self.in_clear {
            parts.iter_mut().for_each(|part| self.mask_part(part));
            make_unique(parts.iter_mut().map(|part| &mut part.name));
        }
    }

    fn mask_part(&self, part: &mut Part) {
        // The name of what it is put on is the only value in a part's name.
        if self.sought.is_in_text(&part.name) {
            part.name = part.name.split_once(" of ").map_or(POLICY, |(own, _)| own).to_owned();
        }
        for assumption in part.assumptions.iter_mut().filter(|assumption| self.sought.is_in_text(assumption)) {
            *assumption = "An assumption is not shown, because it holds a sensitive value.".to_owned();
        }
        let in_document = |document: &Document| self.is_in(document);
        part.sensitive |= part.pending.iter().any(in_document)
            || match &part.content {
                Content::Documents { before, after, .. } => before.iter().chain(after).any(in_document),
                Content::Links { before, after, .. } => before
                    .iter()
                    .chain(after)
                    .any(|link| self.sought.is_in_text(&link.target) || link.documents.iter().any(in_document)),
            };
    }

    fn is_in(&self, document: &Document) -> bool {
        document.text.as_ref().is_some_and(|text| self.sought.is_text(text))
            || self.sought.is_in_policy(document.root.get("Statement").unwrap_or(&document.root))
            || document.name.as_ref().is_some_and(|name| self.sought.is_in_text(name))
            || self.is_in_tree(&document.root)
    }

    fn is_in_tree(&self, node: &Node) -> bool {
        match &node.value {
            Value::Text(text) | Value::Number(text) => self.sought.is_in_text(text),
            Value::Opaque(opaque) => self.sought.is_in_text(&opaque.name),
            Value::List(items) => items.iter().any(|item| self.is_in_tree(item)),
            Value::Object(members) => {
                members.iter().any(|m| self.sought.is_in_text(&m.key) || self.is_in_tree(&m.node))
            }
            Value::Null | Value::Bool(_) => false,
        }
    }
}
