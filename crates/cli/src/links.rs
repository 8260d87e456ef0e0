//! Follows symbolic links within a list of files. The file system is never asked, so none leads outside.

use policy_diff::MAX_FILES;

use crate::tree::{Entries, Entry};

/// How many links one path may pass through, as on Linux.
const MOST_HOPS: usize = 40;

/// How many linked folders may lie one inside another.
const MOST_ROUNDS: usize = 4;

/// Puts what each link leads to in its place.
pub fn follow(entries: &mut Entries) {
    let links: Vec<_> = entries.iter().filter(|(_, entry)| matches!(entry, Entry::Link(_))).collect();
    let targets: Vec<_> =
        links.into_iter().filter_map(|(path, _)| Some((path.clone(), target(entries, path)?))).collect();
    let mut folders = Vec::new();
    for (path, target) in targets {
        match entries.get(&target).cloned() {
            Some(entry) => drop(entries.insert(path, entry)),
            // A link to a folder above itself would have no end.
            None if target.is_empty() || path.starts_with(&format!("{target}/")) => {}
            None => folders.push((path, format!("{target}/"))),
        }
    }
    for _ in 0..MOST_ROUNDS {
        for (path, target) in &folders {
            let below =
                entries.range(target.clone()..).map_while(|(own, entry)| Some((own.strip_prefix(target)?, entry)));
            let copies: Vec<_> = below.map(|(rest, entry)| (format!("{path}/{rest}"), entry.clone())).collect();
            if !copies.is_empty() && entries.len() <= MAX_FILES {
                entries.remove(path);
                entries.extend(copies);
            }
        }
    }
    let stands_for_folder = |path: &String| {
        entries.range(format!("{path}/")..).next().is_some_and(|(next, _)| next.starts_with(&format!("{path}/")))
    };
    let followed: Vec<_> =
        entries.keys().filter(|path| !folders.is_empty() && stands_for_folder(path)).cloned().collect();
    followed.iter().for_each(|path| drop(entries.remove(path)));
}

/// The path with no link in it. `None` if it leaves the tree, or goes round in a circle.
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
