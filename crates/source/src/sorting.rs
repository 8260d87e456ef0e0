//! Replacements for standard functions that each add a copy of the standard sort, about 2 kB of the page.

pub trait Inserted: Iterator + Sized {
    /// Like `collect` for a `BTreeSet` or a `BTreeMap`, but without sorting the items first.
    fn inserted<C: Default + Extend<Self::Item>>(self) -> C {
        let mut collection = C::default();
        collection.extend(self);
        collection
    }
}

impl<I: Iterator> Inserted for I {}

pub fn sort_by_cached_key<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut keyed: Vec<_> = items.drain(..).map(|item| (key(&item), item)).collect();
    tiny_sort::stable::sort_by(&mut keyed, |one, other| one.0.cmp(&other.0));
    items.extend(keyed.into_iter().map(|(_, item)| item));
}

/// The items sorted, each once. Use it for a set that is only iterated, since each type of `BTreeSet` adds about 1 kB.
pub fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    tiny_sort::stable::sort(&mut items);
    items.dedup();
    items
}

/// The values of each key, sorted by key. It replaces a `BTreeMap` of lists, as [`distinct`] does a set.
pub fn grouped<K: Ord, V>(mut pairs: Vec<(K, V)>) -> Vec<(K, Vec<V>)> {
    tiny_sort::stable::sort_by(&mut pairs, |one, other| one.0.cmp(&other.0));
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups
}
