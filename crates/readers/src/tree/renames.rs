//! Pairs a unit that only one side has with a similar one on the other, as git finds a rename.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::files::name_of;
use rustc_hash::FxHashSet;

use super::Places;

/// With more pairs than this to try, none is taken for a rename.
const MOST_PAIRS_TRIED: usize = 250_000;

/// Git's own threshold.
const LEAST_LIKENESS: usize = 500;

/// Like [`joined`], but a unit may also pair with one of `outside`, which are otherwise left out.
pub fn joined_across<'a>(
    units: Vec<Places<'a>>,
    outside: &dyn Fn() -> Vec<Places<'a>>,
    texts: &dyn Fn(Side, &str) -> Vec<&'a str>,
) -> Vec<Places<'a>> {
    let outside = if units.iter().any(|places| places.before != places.after) { outside() } else { Vec::new() };
    let is_inside = |places: &Places| {
        Side::BOTH.into_iter().any(|side| places[side].is_some() && outside.iter().all(|own| own[side] != places[side]))
    };
    let mut all = joined([&units[..], &outside].concat(), texts);
    all.retain(is_inside);
    all
}

/// `texts` gives the texts of a unit's files.
pub fn joined<'a>(mut units: Vec<Places<'a>>, texts: &dyn Fn(Side, &str) -> Vec<&'a str>) -> Vec<Places<'a>> {
    let lone: PerSide<Vec<_>> = PerSide::from_fn(|side| {
        let alone = units.iter().enumerate().filter(|(_, places)| places[side.other()].is_none());
        alone.filter_map(|(at, places)| Some((at, places[side]?))).collect()
    });
    let (olds, news) = (lone.before.len(), lone.after.len());
    if !(1..=MOST_PAIRS_TRIED).contains(&(olds * news)) {
        return units;
    }
    let lines: PerSide<Vec<FxHashSet<&str>>> = PerSide::from_fn(|side| {
        let lines = |path| texts(side, path).into_iter().flat_map(str::lines).map(str::trim).collect();
        lone[side].iter().map(|(_, path)| lines(path)).collect()
    });
    // A tie goes to the unit that kept its name.
    let score = |old: usize, new: usize| {
        let likeness = likeness(&lines.before[old], &lines.after[new]);
        let keeps_name = name_of(lone.before[old].1) == name_of(lone.after[new].1);
        if likeness < LEAST_LIKENESS { 0 } else { 2 * likeness + usize::from(keeps_name) }
    };
    for old in 0..olds {
        if let Some(new) = only_best(news, &|new| score(old, new))
            && only_best(olds, &|other| score(other, new)) == Some(old)
        {
            units[lone.before[old].0].after = units[lone.after[new].0].after.take();
        }
    }
    units.retain(|places| places.iter().any(Option::is_some));
    units
}

/// The share of their bytes that is in lines that both have, in thousandths.
fn likeness(one: &FxHashSet<&str>, other: &FxHashSet<&str>) -> usize {
    let size = |lines: &mut dyn Iterator<Item = &&str>| lines.map(|line| line.len() as u64).sum::<u64>();
    let larger = size(&mut one.iter()).max(size(&mut other.iter())).max(1);
    (1000 * size(&mut one.intersection(other)) / larger) as usize
}

fn only_best(count: usize, score: &dyn Fn(usize) -> usize) -> Option<usize> {
    let (mut best, mut highest) = (None, 0);
    for at in 0..count {
        match score(at) {
            own if own > highest => (best, highest) = (Some(at), own),
            own if own == highest => best = None,
            _ => {}
        }
    }
    best
}
