//! Lists a folder on disk.

use std::fs::{self, FileType};
use std::io;
use std::path::{Component, Path};

use policy_diff::MAX_FILES;
use walkdir::WalkDir;

use crate::failure::Failure;
use crate::tree::{Entries, Entry, is_skipped, too_many_files};

/// The files at or below `start`, by their paths from `root`. What git ignores is listed too, since Terraform reads it.
pub fn list(root: &Path, start: &Path) -> Result<Entries, Failure> {
    let path_of = |file: &Path| slashed(file.strip_prefix(root).unwrap_or(file));
    let mut entries = Entries::new();
    for found in WalkDir::new(start).min_depth(1).into_iter().filter_entry(|found| !is_skipped(&path_of(found.path())))
    {
        let found = found.map_err(|error| Failure::new(error.to_string()))?;
        let entry = entry(root, found.path(), found.file_type()).map_err(|error| Failure::at(found.path(), &error))?;
        entries.extend(entry.map(|entry| (path_of(found.path()), entry)));
        if entries.len() > MAX_FILES {
            return Err(too_many_files());
        }
    }
    Ok(entries)
}

/// `None` for a folder, and for a pipe or a device, which has no end.
pub fn entry(root: &Path, file: &Path, file_type: FileType) -> io::Result<Option<Entry>> {
    if !file_type.is_symlink() {
        return Ok(file_type.is_file().then(|| Entry::File(file.to_owned())));
    }
    let target = fs::read_link(file)?;
    let depth = file.strip_prefix(root).map_or(0, |own| own.components().count().saturating_sub(1));
    Ok(Some(Entry::Link(match target.strip_prefix(root.canonicalize()?) {
        Ok(inside) => "../".repeat(depth) + &slashed(inside),
        Err(_) if target.has_root() => format!("/{}", slashed(&target)),
        Err(_) => slashed(&target),
    })))
}

/// Bytes of a name that are not UTF-8 are escaped, so that no two names become one.
pub fn slashed(path: &Path) -> String {
    let steps = path.components().filter(|step| *step != Component::RootDir);
    steps.map(|step| escaped(step.as_os_str().as_encoded_bytes())).collect::<Vec<_>>().join("/")
}

pub fn escaped(name: &[u8]) -> String {
    name.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
