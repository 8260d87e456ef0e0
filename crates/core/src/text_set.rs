//! A sorted set of texts that is cheap to copy, hash and compare.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use policy_diff_source::Text;
use rustc_hash::FxBuildHasher;

/// Reads as a slice in which each text stands once, in order.
#[derive(Clone, Debug)]
pub struct TextSet {
    texts: Rc<[Text]>,
    digest: u64,
}

/// `str::cmp`, eight bytes at a time: in WebAssembly the standard one takes them singly.
#[inline]
pub fn order(a: &str, b: &str) -> Ordering {
    let (shared, by_length) = (a.len().min(b.len()), a.len().cmp(&b.len()));
    let (a, b) = (&a.as_bytes()[..shared], &b.as_bytes()[..shared]);
    let Some(last) = a.last_chunk().zip(b.last_chunk()) else { return a.iter().cmp(b).then(by_length) };
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        if u64::from_ne_bytes(*a) != u64::from_ne_bytes(*b) {
            return order_of_words(a, b);
        }
    }
    order_of_words(last.0, last.1).then(by_length)
}

/// By the first byte that differs. WebAssembly has no instruction to read a word from its other end.
#[inline]
fn order_of_words(a: &[u8; 8], b: &[u8; 8]) -> Ordering {
    let at = (u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b)).trailing_zeros() as usize / 8 % 8;
    a[at].cmp(&b[at])
}

#[inline]
pub fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && (std::ptr::eq(a, b) || order(a, b).is_eq())
}

impl TextSet {
    fn new(mut texts: Rc<[Text]>) -> Self {
        if !texts.is_sorted_by(|a, b| order(a, b).is_lt()) {
            let mut sorted = texts.to_vec();
            // The standard sort is worth its size here: long lists come nearly sorted.
            sorted.sort_by(|a, b| order(a, b));
            sorted.dedup_by(|a, b| same(a, b));
            texts = sorted.into();
        }
        Self { digest: FxBuildHasher.hash_one(&texts), texts }
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        match sets.into_iter().collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            ref sets => sets.iter().flat_map(|set| set.iter().cloned()).collect(),
        }
    }

    pub fn contains(&self, text: &str) -> bool {
        self.binary_search_by(|member| order(member, text)).is_ok()
    }

    /// Lists for different services lie apart in the order, which two comparisons show.
    pub fn count_shared(&self, other: &Self) -> usize {
        let precedes =
            |a: &Self, b: &Self| a.last().zip(b.first()).is_none_or(|(last, first)| order(last, first).is_lt());
        if self.len() > 1 && (precedes(self, other) || precedes(other, self)) {
            0
        } else {
            self.len() - self.without(other).count()
        }
    }

    /// In order. Sets that are nearly alike take one comparison a text.
    pub fn without<'a>(&'a self, other: &Self) -> impl Iterator<Item = &'a Text> {
        let mut rest = &other[..];
        self.iter().filter(move |text| {
            let is_next = rest.first().is_some_and(|next| same(next, text));
            let place = if is_next { Ok(0) } else { rest.binary_search_by(|member| order(member, text)) };
            rest = &rest[place.map_or_else(|at| at, |at| at + 1)..];
            place.is_err()
        })
    }
}

impl FromIterator<Text> for TextSet {
    fn from_iter<I: IntoIterator<Item = Text>>(texts: I) -> Self {
        Self::new(texts.into_iter().collect())
    }
}

impl std::ops::Deref for TextSet {
    type Target = [Text];

    fn deref(&self) -> &[Text] {
        &self.texts
    }
}

impl<'a> IntoIterator for &'a TextSet {
    type Item = &'a Text;
    type IntoIter = std::slice::Iter<'a, Text>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for TextSet {
    fn eq(&self, other: &Self) -> bool {
        let is_alike = || self.len() == other.len() && self.iter().zip(other).all(|(a, b)| same(a, b));
        self.digest == other.digest && (Rc::ptr_eq(&self.texts, &other.texts) || is_alike())
    }
}

impl Eq for TextSet {}

impl Hash for TextSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(texts: &[&str]) -> TextSet {
        texts.iter().map(|text| Text::from(*text)).collect()
    }

    #[test]
    fn order_is_the_standard_one_at_every_offset() {
        let stem = "abcdefghijklmnopqrstuvwxyz";
        let texts: Vec<_> =
            (0..stem.len()).flat_map(|at| ["", "A", "é"].map(|end| [&stem[..at], end].concat())).collect();
        for (a, b) in texts.iter().flat_map(|a| texts.iter().map(move |b| (a, b))) {
            assert_eq!(order(a, b), a.cmp(b), "{a} against {b}");
        }
    }

    #[test]
    fn order_and_repeats_do_not_count() {
        assert_eq!(set(&["b", "a", "b"]), set(&["a", "b"]));
        assert_ne!(set(&["a", "b"]), set(&["ab"]));
    }

    #[test]
    fn shared_texts_are_counted_at_the_ends_too() {
        let counts = [&["a", "b"][..], &["a", "c"], &["d", "e"], &["e", "f"], &[]]
            .map(|texts| set(texts).count_shared(&set(&["c", "d"])));
        assert_eq!(counts, [0, 1, 1, 0, 0]);
    }

    #[test]
    fn without_keeps_what_the_other_lacks() {
        let (mine, other) = (set(&["a", "c", "d", "f", "g"]), set(&["b", "c", "e", "f"]));
        assert_eq!(mine.without(&other).map(|text| &**text).collect::<Vec<_>>(), ["a", "d", "g"]);
    }
}
