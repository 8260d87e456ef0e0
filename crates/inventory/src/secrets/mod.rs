//! Values that an input marks as sensitive. Terraform loses the mark when it copies one, so copies are sought by value.

mod copies;
mod no_echo;

use policy_diff_source::embedded::decode;
use policy_diff_source::{Node, Text, Value};
use rustc_hash::FxHashSet;

use crate::attachment::Document;
use crate::policy::{is_policy, is_statement};
use copies::Sought;

/// How many times JSON is read out of a string inside JSON. Each time reads the same bytes again.
const MOST_DECODINGS: usize = 4;

/// The attributes of a resource that hold something sensitive.
pub type Marked = FxHashSet<Text>;

#[derive(Default)]
pub struct Secrets {
    in_clear: bool,
    sought: Sought,
}

impl Secrets {
    /// Whether the input holds at least one secret in clear.
    pub fn in_clear(&self) -> bool {
        self.in_clear
    }

    pub fn add(&mut self, value: &Node) {
        self.add_texts(value, MOST_DECODINGS);
    }

    fn add_texts(&mut self, value: &Node, decodings_left: usize) {
        match &value.value {
            Value::List(items) => items.iter().for_each(|item| self.add_texts(item, decodings_left)),
            Value::Object(members) => members.iter().for_each(|member| self.add_texts(&member.node, decodings_left)),
            Value::Number(digits) => self.add_text(digits),
            _ => {
                value.known_pieces().for_each(|text| self.add_text(text));
                if decodings_left > 0
                    && let Some(Ok(inner)) = decode(value)
                {
                    self.add_decoded(&inner, decodings_left - 1);
                }
            }
        }
    }

    /// JSON spells some characters in several ways, so each stretch between them is sought too.
    fn add_text(&mut self, text: &str) {
        self.in_clear |= !text.is_empty();
        self.sought.add_text(text);
        if !text.trim_start().starts_with(['{', '[']) {
            text.split(['"', '\\', '\n', '<', '>', '&']).for_each(|stretch| self.sought.add_text(stretch));
        }
    }

    /// A policy is sought by its statements, because its single values are in many others too.
    fn add_decoded(&mut self, node: &Node, decodings_left: usize) {
        match &node.value {
            _ if node.items().iter().all(is_statement) => self.sought.add_policy(node),
            Value::List(items) => items.iter().for_each(|item| self.add_decoded(item, decodings_left)),
            Value::Object(members) => {
                let is_policy = is_policy(node);
                for member in members.iter() {
                    match member.name() {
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
                value.items().iter().zip(marks.iter()).filter(|(item, marks)| self.add_marked(item, marks)).count() > 0
            }
            _ => !self.add_marked_members(value, marks).is_empty(),
        }
    }

    /// Like [`Self::add_marked`], for a resource. Returns the attributes that hold a mark.
    pub fn add_marked_members(&mut self, value: &Node, marks: &Node) -> Marked {
        let is_whole = marks.value == Value::Bool(true);
        if !is_whole && marks.members().is_empty() {
            return Marked::default();
        }
        let by_key = marks.by_key();
        let marks_of = |key: &str| if is_whole { Some(marks) } else { by_key.get(key).copied() };
        let marked =
            value.members().iter().filter(|m| marks_of(m.name()).is_some_and(|of| self.add_marked(&m.node, of)));
        marked.map(|member| member.key.shown()).collect()
    }

    pub fn absorb(&mut self, other: Self) {
        self.in_clear |= other.in_clear;
        self.sought.absorb(other.sought);
    }

    pub fn is_in_text(&self, text: &str) -> bool {
        self.in_clear && self.sought.is_in_text(text)
    }

    /// Also searches keys, and the values that an unknown's label is made from.
    pub fn is_in_value(&self, value: &Node) -> bool {
        self.is_below(value, false)
    }

    /// Like [`Self::is_in_value`], but also searches the dependencies of unknowns, since digests are made from them.
    pub fn is_in_digest_of(&self, value: &Node) -> bool {
        self.is_below(value, true)
    }

    fn is_below(&self, value: &Node, with_dependencies: bool) -> bool {
        let mut cleared = FxHashSet::default();
        let mut is_in_own_text = |node: &Node| match &node.value {
            Value::Number(digits) => self.sought.is_in_text(digits),
            Value::Object(_) => is_statement(node) && self.sought.is_in_policy(node),
            _ => {
                node.known_pieces().any(|text| self.sought.is_in_text(text))
                    || node.unknowns().any(|unknown| self.sought.is_in_text(unknown.label()))
            }
        };
        self.in_clear
            && value.any(&mut |node| {
                is_in_own_text(node)
                    || node
                        .unknowns()
                        .any(|unknown| unknown.any_below(with_dependencies, &mut cleared, &mut is_in_own_text))
            })
    }

    pub fn is_in_document(&self, document: &Document) -> bool {
        self.in_clear
            && (document.text.as_ref().is_some_and(|text| self.sought.is_text(text))
                || self.sought.is_in_policy(document.root.get("Statement").unwrap_or(&document.root))
                || document.name.iter().chain([&document.root]).any(|node| self.is_in_value(node)))
    }
}
