//! Stand-ins for what brings a copy of a standard sort with it, which is about 2 kB of the page each time.

pub trait Inserted: Iterator + Sized {
    /// `collect` for a `BTreeSet` or a `BTreeMap`, whose own sorts the items first.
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

/// The items in order, each once. For a set that is only read through, as each type of `BTreeSet` is about 1 kB.
pub fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    tiny_sort::stable::sort(&mut items);
    items.dedup();
    items
}

/// The values of each key, in the order of the keys. The same for a `BTreeMap` of lists.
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
