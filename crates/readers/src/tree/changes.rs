//! Which files differ between two trees.

use policy_diff_report::PerSide;
use policy_diff_source::files::FileSet;

use super::kinds::{Kind, kind_of};

/// The paths that were added, removed or edited, sorted.
pub fn between<'a>(files: PerSide<&'a FileSet<'a>>) -> Vec<&'a str> {
    let removed = files.before.paths().filter(|path| !files.after.has(path));
    let mut changed: Vec<_> =
        files.after.paths().filter(|path| !files.before.has(path) || differs(files, path)).chain(removed).collect();
    tiny_sort::stable::sort(&mut changed);
    let leads_to_changed = |path: &&str| {
        let target = files.after.written_link(path).flatten();
        target.is_some_and(|target| changed.binary_search(&&*target).is_ok())
    };
    let is_shared = |path: &&str| !changed.is_empty() && matches!(kind_of(path), Kind::Terraform | Kind::Variables);
    let links: Vec<_> = files.after.paths().filter(is_shared).filter(leads_to_changed).collect();
    changed.extend(links);
    tiny_sort::stable::sort(&mut changed);
    changed.dedup();
    changed
}

fn differs(files: PerSide<&FileSet>, path: &str) -> bool {
    let stamps = files.map(|side| side.stamp(path));
    if stamps.before.is_some() && stamps.before == stamps.after {
        return false;
    }
    if files.before.written_link(path) != files.after.written_link(path) {
        return true;
    }
    match files.map(|side| side.file(path)) {
        // A checkout may have other line endings than its repository.
        PerSide { before: Some(Ok(old)), after: Some(Ok(new)) } => {
            old.text != new.text && !old.text.split("\r\n").flat_map(lines).eq(new.text.split("\r\n").flat_map(lines))
        }
        _ => true,
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n')
}
