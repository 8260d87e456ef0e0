//! Decides which holder of one side is which of the other: by id, then by name, then by content.

use std::hash::BuildHasher;

use crate::value::{Node, has_reference};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Document;
use crate::snapshot::Holder;
use crate::tree::{for_each_text, items_of};

/// Past this many candidate pairs, only equal content pairs.
const MOST_COMPARISONS: usize = 2_500;
/// In percent of the values that two holders have between them.
const LEAST_LIKENESS: usize = 50;

pub type Words = FxHashSet<u64>;

pub struct Match {
    pub before: Option<Holder>,
    pub after: Option<Holder>,
    pub by_content: bool,
}

struct Matcher<'a> {
    before: &'a [Holder],
    after: &'a [Holder],
    twins: Vec<Option<usize>>,
    taken: Vec<bool>,
}

pub fn match_holders(before: Vec<Holder>, after: Vec<Holder>) -> Vec<Match> {
    let (twins, taken) = (vec![None; before.len()], vec![false; after.len()]);
    let mut matcher = Matcher { before: &before, after: &after, twins, taken };
    matcher.by_key(
        |holder| Some(FxBuildHasher.hash_one((holder.noun, &holder.id))),
        |old, new| (old.noun, &old.id) == (new.noun, &new.id),
    );
    matcher.by_key(
        |holder| holder.name.as_ref().map(|name| FxBuildHasher.hash_one((holder.noun, name))),
        |old, new| (old.noun, &old.name) == (new.noun, &new.name),
    );
    let by_name = matcher.twins.clone();
    matcher.by_key(|holder| Some(words_of(holder).into_iter().fold(0, u64::wrapping_add)), may_be_one);
    matcher.by_likeness();
    let twins = matcher.twins;
    let mut after: Vec<_> = after.into_iter().map(Some).collect();
    let paired = before.into_iter().zip(twins).zip(by_name).map(|((holder, twin), by_name)| Match {
        before: Some(holder),
        after: twin.and_then(|twin| after[twin].take()),
        by_content: twin != by_name,
    });
    let mut matches: Vec<_> = paired.collect();
    matches.extend(after.into_iter().flatten().map(|new| Match { before: None, after: Some(new), by_content: false }));
    matches
}

impl Matcher<'_> {
    fn free_before(&self) -> Vec<usize> {
        (0..self.before.len()).filter(|&old| self.twins[old].is_none()).collect()
    }

    fn free_after(&self) -> Vec<usize> {
        (0..self.after.len()).filter(|&new| !self.taken[new]).collect()
    }

    fn join(&mut self, old: usize, new: usize) {
        (self.twins[old], self.taken[new]) = (Some(new), true);
    }

    fn by_key(&mut self, key: fn(&Holder) -> Option<u64>, agree: fn(&Holder, &Holder) -> bool) {
        let mut waiting: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for new in self.free_after().into_iter().rev() {
            key(&self.after[new]).into_iter().for_each(|key| waiting.entry(key).or_default().push(new));
        }
        for old in self.free_before() {
            let candidates = key(&self.before[old]).and_then(|key| waiting.get_mut(&key));
            if let Some(new) =
                candidates.and_then(|all| all.pop_if(|&mut new| agree(&self.before[old], &self.after[new])))
            {
                self.join(old, new);
            }
        }
    }

    fn by_likeness(&mut self) {
        let (olds, news) = (self.free_before(), self.free_after());
        if olds.len().saturating_mul(news.len()) > MOST_COMPARISONS {
            return;
        }
        let new_words: Vec<_> = news.iter().map(|&new| words_of(&self.after[new])).collect();
        let mut scores = Vec::new();
        for old in olds {
            let old_words = words_of(&self.before[old]);
            let candidates =
                news.iter().zip(&new_words).filter(|(new, _)| may_be_one(&self.before[old], &self.after[**new]));
            scores.extend(candidates.map(|(&new, words)| (100 - likeness(&old_words, words), old, new)));
        }
        scores.sort_unstable();
        for (distance, old, new) in scores {
            if 100 - distance >= LEAST_LIKENESS && self.twins[old].is_none() && !self.taken[new] {
                self.join(old, new);
            }
        }
    }
}

/// Two roles or queues with different names are two things, however alike. A policy's name grants nothing.
fn may_be_one(old: &Holder, new: &Holder) -> bool {
    let is_named = |holder: &Holder| holder.name.as_ref().is_some_and(|name| !has_reference(name));
    if old.noun == "policy" || new.noun == "policy" {
        return [old, new].iter().all(|holder| matches!(holder.noun, "policy" | "") && !holder.is_borrowed);
    }
    let same_sort = old.noun == new.noun || (!old.is_identity() && !new.is_identity());
    same_sort && !(is_named(old) && is_named(new))
}

fn words_of(holder: &Holder) -> Words {
    let mut words = words_in(holder.documents());
    words.extend(holder.slots.iter().flat_map(|slot| &slot.links).map(|link| FxBuildHasher.hash_one(&link.target)));
    words
}

/// The values that tell one policy from another.
pub fn words_in<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Words {
    let mut words = Words::default();
    for document in documents {
        for_each_text(&document.root, &mut |text| {
            words.extend((!matches!(&**text, "Allow" | "2012-10-17")).then(|| FxBuildHasher.hash_one(text)));
        });
    }
    words
}

/// From 0 to 100.
pub fn likeness(one: &Words, other: &Words) -> usize {
    let shared = one.intersection(other).count();
    100 * shared / (one.len() + other.len() - shared).max(1)
}

pub fn names_principals(root: &Node) -> bool {
    let statements = items_of(root.get("Statement").or(Some(root)));
    statements.iter().any(|statement| statement.get("Principal").or(statement.get("NotPrincipal")).is_some())
}
