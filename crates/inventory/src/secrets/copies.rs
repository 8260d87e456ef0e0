//! Finds copies of texts and policies, in time that grows only with the text searched.
//!
//! Only hashes are kept. A collision may find a false copy, but never misses one.

use std::hash::BuildHasher;

use policy_diff_source::{Node, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Shorter values, such as `*` or `1`, occur everywhere by chance.
const SHORTEST: usize = 4;
/// A longer text is sought by its end, where ARNs and URLs differ. This bounds the work at each byte.
const LONGEST: usize = 64;
/// Any policy has these, so they give nothing away.
const GRAMMAR: [&str; 6] = ["Allow", "Deny", "true", "false", "2012-10-17", "2008-10-17"];

#[derive(Default)]
pub struct Sought {
    hashes: FxHashSet<u64>,
    /// By the first bytes of the texts sought, a bit for each length that they have.
    lengths: FxHashMap<[u8; SHORTEST], u64>,
}

impl Sought {
    pub fn add_text(&mut self, text: &str) {
        // A value that was read from a file often loses its last newline on the way.
        let text = Some(text.trim()).filter(|trimmed| trimmed.len() >= SHORTEST).unwrap_or(text);
        let end = &text.as_bytes()[text.len().saturating_sub(LONGEST)..];
        if let Some(start) = end.first_chunk().filter(|_| !GRAMMAR.contains(&text)) {
            *self.lengths.entry(*start).or_default() |= 1 << (end.len() - SHORTEST);
            self.hashes.insert(hash(0, end));
            self.hashes.insert(hash(0, text.as_bytes()));
        }
    }

    /// Statements get merged into other policies, so each distinctive one is also sought alone.
    pub fn add_policy(&mut self, statements: &Node) {
        for statement in statements.items() {
            let mut resources = ["Resource", "NotResource"].into_iter().flat_map(|key| statement.items_at(key));
            if statement.has("Condition") || resources.any(|resource| resource.as_str() != Some("*")) {
                self.hashes.insert(fingerprint(statement));
            }
        }
        if !statements.items().is_empty() {
            self.hashes.insert(fingerprint(statements));
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.hashes.extend(other.hashes);
        other.lengths.into_iter().for_each(|(start, lengths)| *self.lengths.entry(start).or_default() |= lengths);
    }

    pub fn is_text(&self, text: &str) -> bool {
        self.hashes.contains(&hash(0, text.trim().as_bytes()))
    }

    pub fn is_in_text(&self, text: &str) -> bool {
        (0..text.len()).any(|start| {
            let rest = &text.as_bytes()[start..];
            let mut lengths = rest.first_chunk().and_then(|start| self.lengths.get(start)).copied().unwrap_or(0);
            while lengths != 0
                && let Some(piece) = rest.get(..SHORTEST + lengths.trailing_zeros() as usize)
            {
                if self.hashes.contains(&hash(0, piece)) {
                    return true;
                }
                lengths &= lengths - 1;
            }
            false
        })
    }

    pub fn is_in_policy(&self, statements: &Node) -> bool {
        statements.items().iter().chain([statements]).any(|node| self.hashes.contains(&fingerprint(node)))
    }
}

fn hash(seed: u64, bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one((seed, bytes))
}

/// Hashes the set of values, each with its keys, so that every spelling by Terraform or AWS gives the same hash.
fn fingerprint(statements: &Node) -> u64 {
    let mut leaves = FxHashSet::default();
    add_leaves(statements, 0, &mut leaves);
    leaves.into_iter().fold(0, u64::wrapping_add)
}

fn add_leaves(node: &Node, path: u64, leaves: &mut FxHashSet<u64>) {
    let below = |text: &str| hash(path, text.to_ascii_lowercase().as_bytes());
    match &node.value {
        Value::Null => {}
        Value::List(items) => items.iter().for_each(|item| add_leaves(item, path, leaves)),
        Value::Object(members) => members.iter().for_each(|member| match &*member.key.shown() {
            "Sid" => {}
            // The principal "*" comes back as {"AWS": "*"}.
            "AWS" => add_leaves(&member.node, path, leaves),
            key => add_leaves(&member.node, below(key), leaves),
        }),
        _ => {
            // An account's number comes back as its root's ARN.
            let text = node.shown();
            leaves.insert(below(text.strip_suffix(":root").and_then(|arn| arn.rsplit(':').next()).unwrap_or(&text)));
        }
    }
}
