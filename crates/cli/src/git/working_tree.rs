//! The working tree as a side: what git tracks, and what it would add.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use policy_diff::PerSide;

use super::{Objects, records, run, stored, text};
use crate::failure::Failure;
use crate::folder::{self, escaped};
use crate::tree::{Entries, Entry, is_skipped};

pub fn list(top: &Path, objects: &Rc<Objects>) -> Result<Entries, Failure> {
    let mut entries = Entries::new();
    let (tracked, untracked) = (
        run(top, &["ls-files", "-z", "-t", "--stage"])?,
        run(top, &["ls-files", "-z", "--others", "--exclude-standard"])?,
    );
    let untracked = untracked.split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(|name| (Vec::new(), name));
    let mut real_folders = BTreeSet::new();
    for (fields, name) in records(&tracked).chain(untracked) {
        let (path, file) = (escaped(name), top.join(native(name)));
        if is_skipped(&path) {
            continue;
        }
        let found = file.symlink_metadata().ok().filter(|_| is_in_real_folder(&file, &mut real_folders));
        let entry = match (&fields[..], found) {
            ([_, "160000", id, _], found) => {
                let is_checked_out = found.is_some_and(|found| found.is_dir()) && file.join(".git").exists();
                let head = is_checked_out.then(|| run(&file, &["rev-parse", "HEAD"]).ok()).flatten();
                Some(Entry::Submodule(head.map_or_else(|| id.to_string(), |head| text(&head))))
            }
            // A sparse checkout leaves files out, and Windows may write a link as a file.
            (["S", mode, id, _], None) => Some(stored(objects, mode, id)?),
            ([_, mode @ "120000", id, _], Some(found)) if cfg!(windows) && found.is_file() => {
                Some(stored(objects, mode, id)?)
            }
            (_, Some(found)) => {
                folder::entry(top, &file, found.file_type()).map_err(|error| Failure::at(&file, &error))?
            }
            (_, None) => None,
        };
        entries.extend(entry.map(|entry| (path, entry)));
    }
    Ok(entries)
}

/// The modules that `terraform init` put beside the working tree's roots serve both sides.
pub fn lend_installed_modules(top: &Path, sides: &mut PerSide<Entries>) -> Result<(), Failure> {
    let sources =
        sides.iter().flat_map(Entries::keys).filter(|path| path.ends_with(".tf") || path.ends_with(".tf.json"));
    let folders: BTreeSet<_> =
        sources.filter_map(|path| Some(top.join(path).parent()?.join(".terraform/modules"))).collect();
    for modules in folders.iter().filter(|modules| is_real(modules)) {
        let installed = folder::list(top, modules)?;
        let start = format!("{}/", folder::slashed(modules.strip_prefix(top).unwrap_or(modules)));
        for side in [&mut sides.before, &mut sides.after] {
            // A repository that commits its modules has its own for each revision.
            if !side.range(start.clone()..).next().is_some_and(|(path, _)| path.starts_with(&start)) {
                side.extend(installed.clone());
            }
        }
    }
    Ok(())
}

/// A tracked folder may have been replaced by a link, which would lead its files outside.
fn is_in_real_folder(file: &Path, known: &mut BTreeSet<PathBuf>) -> bool {
    file.parent().is_some_and(|folder| known.contains(folder) || (is_real(folder) && known.insert(folder.to_owned())))
}

fn is_real(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|real| real == folder && real.is_dir())
}

#[cfg(unix)]
fn native(name: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
fn native(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).split('/').collect()
}
