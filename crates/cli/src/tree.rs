//! A folder or a revision as the engine reads it: a list of files, each read only when it is asked for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use policy_diff::{Folder, MAX_FILES};

use crate::failure::Failure;
use crate::git::{Hash, Objects};
use crate::links;
use crate::source::{decoded, read_within_limit};

/// By path from the root, with forward slashes.
pub type Entries = BTreeMap<String, Entry>;

#[derive(Clone)]
pub enum Entry {
    File(PathBuf),
    /// By its object id.
    Blob(Rc<Objects>, String),
    /// A symbolic link, by its target. One that is left in a [`Tree`] leads to none of its files.
    Link(String),
    /// By its commit.
    Submodule(String),
}

pub struct Tree {
    entries: Entries,
    hash: Hash,
}

impl Tree {
    /// `hash` makes the stamp of a file on disk, which is the id that git would give it.
    pub fn new(mut entries: Entries, hash: Hash) -> Result<Self, Failure> {
        links::follow(&mut entries);
        if entries.len() > MAX_FILES {
            return Err(too_many_files());
        }
        Ok(Self { entries, hash })
    }
}

pub fn too_many_files() -> Failure {
    Failure::new(format!("A side is over the limit of {MAX_FILES} files.")).suggest("Compare a part of it.")
}

/// What a tool keeps for itself, apart from the modules that Terraform installs.
pub fn is_skipped(path: &str) -> bool {
    let is_cache = |(step, next): (&str, &str)| step == ".terraform" && next != "modules";
    path.split('/').any(|step| matches!(step, ".git" | "node_modules" | ".terragrunt-cache"))
        || path.split('/').zip(path.split('/').skip(1)).any(is_cache)
}

impl Folder for Tree {
    fn paths(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    fn read(&self, path: &str) -> Result<String, String> {
        let bytes = match self.entries.get(path).ok_or("There is no such file.")? {
            Entry::File(file) => read_within_limit(file),
            Entry::Blob(objects, id) => objects.read(id),
            Entry::Link(_) => return Err("This is a link that leads to no file inside the tree.".into()),
            Entry::Submodule(_) => return Err("This is a submodule, whose files are in another repository.".into()),
        };
        decoded(&bytes.map_err(|error| error.to_string())?)
            .map_err(|(line, _)| format!("Line {line} is not valid UTF-8 or UTF-16 text."))
    }

    fn is_stray_link(&self, path: &str) -> bool {
        matches!(self.entries.get(path), Some(Entry::Link(_)))
    }

    fn is_submodule(&self, path: &str) -> bool {
        matches!(self.entries.get(path), Some(Entry::Submodule(_)))
    }

    fn stamp(&self, path: &str) -> Option<String> {
        match self.entries.get(path)? {
            Entry::File(file) => self.hash.of_file(file).ok(),
            Entry::Blob(_, id) | Entry::Submodule(id) => Some(id.clone()),
            Entry::Link(target) => Some(format!("link to {target}")),
        }
    }
}
