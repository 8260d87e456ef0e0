//! The files that a configuration may read, and which of them it has asked for.

use std::cell::RefCell;

use policy_diff_source::files::FileSet;
use policy_diff_source::{File, Parsed};
use rustc_hash::FxHashSet;

/// A [`FileSet`] without its own lifetime.
trait AnyFileSet {
    fn file(&self, path: &str) -> Option<Parsed<File<'_>>>;
    fn paths_in(&self, folder: &str) -> Vec<&str>;
}

impl AnyFileSet for FileSet<'_> {
    fn file(&self, path: &str) -> Option<Parsed<File<'_>>> {
        FileSet::file(self, path)
    }

    fn paths_in(&self, folder: &str) -> Vec<&str> {
        FileSet::paths_in(self, folder).collect()
    }
}

pub struct SourceFiles<'f> {
    set: &'f dyn AnyFileSet,
    asked: RefCell<FxHashSet<String>>,
}

impl<'f> SourceFiles<'f> {
    pub fn new(set: &'f FileSet) -> Self {
        Self { set, asked: RefCell::default() }
    }

    pub fn file(&self, path: &str) -> Option<Parsed<File<'f>>> {
        self.asked.borrow_mut().insert(path.to_owned());
        self.set.file(path)
    }

    pub fn paths_in(&self, folder: &str) -> Vec<&'f str> {
        self.set.paths_in(folder)
    }

    pub fn asked(&self) -> Vec<String> {
        let mut paths: Vec<_> = self.asked.borrow().iter().cloned().collect();
        tiny_sort::stable::sort(&mut paths);
        paths
    }
}
