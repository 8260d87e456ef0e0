//! Follows symbolic links within a list of files. The file system is never asked, so none leads outside.

use std::collections::{BTreeMap, VecDeque};

use policy_diff::MAX_FILES;

use crate::tree::{Entries, Entry};

/// How many links one path may pass through, as on Linux.
const MOST_HOPS: usize = 40;

/// How many linked folders may lie one inside another.
const MOST_LEVELS: usize = 4;

/// How many files may be listed through a linked folder inside another. Their number grows as a power of the depth.
const MOST_NESTED_COPIES: usize = 20_000;

/// A link to a folder, at its own path or at one that other links give it.
struct LinkedFolder<'a> {
    path: String,
    /// The real paths of the links followed to get here, ending with this folder's link.
    through: Vec<&'a str>,
}

/// Replaces each link with the file or folder that it leads to.
pub fn follow(entries: &mut Entries) {
    let links = entries.iter().filter(|(_, entry)| matches!(entry, Entry::Link(_)));
    let targets: Vec<_> = links.filter_map(|(path, _)| Some((path.clone(), target(entries, path)?))).collect();
    let mut folders = BTreeMap::new();
    for (path, target) in targets {
        match entries.get(&target).cloned() {
            Some(entry) => drop(entries.insert(path, entry)),
            None if target.is_empty() => {}
            None => drop(folders.insert(path, format!("{target}/"))),
        }
    }
    let (copies, followed) = copies_through(entries, &folders);
    entries.extend(copies);
    followed.iter().for_each(|path| drop(entries.remove(path)));
}

/// Copies of the files under each linked folder, and the links that they replace. Copies are never copied again.
fn copies_through(entries: &Entries, targets: &BTreeMap<String, String>) -> (Vec<(String, Entry)>, Vec<String>) {
    let mut waiting: VecDeque<_> =
        targets.keys().map(|path| LinkedFolder { path: path.clone(), through: vec![path] }).collect();
    let (mut copies, mut followed, mut nested) = (Vec::new(), Vec::new(), 0);
    while let Some(LinkedFolder { path, through }) = waiting.pop_front() {
        let target = &targets[through[through.len() - 1]];
        // A link back to a folder that it was reached from would loop forever.
        if through.iter().any(|link| link.starts_with(target)) {
            continue;
        }
        if entries.len() + copies.len() > MAX_FILES || nested > MOST_NESTED_COPIES {
            break;
        }
        let so_far = copies.len();
        for (own, entry) in entries.range(target.clone()..).take_while(|(own, _)| own.starts_with(target)) {
            let copy = format!("{path}/{}", &own[target.len()..]);
            if through.len() < MOST_LEVELS && targets.contains_key(own) {
                waiting.push_back(LinkedFolder { path: copy.clone(), through: [&through[..], &[own]].concat() });
            }
            copies.push((copy, entry.clone()));
        }
        nested += if through.len() > 1 { copies.len() - so_far } else { 0 };
        followed.extend((copies.len() > so_far).then_some(path));
    }
    (copies, followed)
}

/// Resolves every link in `path`. `None` if it leaves the tree or loops.
fn target(entries: &Entries, path: &str) -> Option<String> {
    let (mut steps, mut pending, mut hops) = (Vec::new(), path.rsplit('/').collect::<Vec<_>>(), 0);
    while let Some(step) = pending.pop() {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            name => {
                steps.push(name);
                if let Some(Entry::Link(target)) = entries.get(&steps.join("/")) {
                    hops += 1;
                    if hops > MOST_HOPS || target.starts_with('/') {
                        return None;
                    }
                    steps.pop();
                    pending.extend(target.rsplit('/'));
                }
            }
        }
    }
    Some(steps.join("/"))
}
