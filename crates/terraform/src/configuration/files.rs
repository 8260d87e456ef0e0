//! The files that a configuration may read, and which of them it has asked for.

use std::cell::{OnceCell, RefCell};

use policy_diff_source::files::FileSet;
use policy_diff_source::{File, Node, Parsed, Span};
use rustc_hash::FxHashSet;

/// A [`FileSet`] without its own lifetime.
trait AnyFileSet {
    fn file(&self, path: &str) -> Option<Parsed<File<'_>>>;
    fn paths_in(&self, folder: &str) -> Vec<&str>;
    fn paths(&self) -> Vec<&str>;
}

impl AnyFileSet for FileSet<'_> {
    fn file(&self, path: &str) -> Option<Parsed<File<'_>>> {
        FileSet::file(self, path)
    }

    fn paths_in(&self, folder: &str) -> Vec<&str> {
        FileSet::paths_in(self, folder).collect()
    }

    fn paths(&self) -> Vec<&str> {
        FileSet::paths(self).collect()
    }
}

pub struct SourceFiles<'f> {
    set: &'f dyn AnyFileSet,
    paths: OnceCell<Vec<String>>,
    asked: RefCell<FxHashSet<String>>,
}

impl<'f> SourceFiles<'f> {
    pub fn new(set: &'f FileSet) -> Self {
        Self { set, paths: OnceCell::new(), asked: RefCell::default() }
    }

    pub fn file(&self, path: &str) -> Option<Parsed<File<'f>>> {
        self.asked.borrow_mut().insert(path.to_owned());
        self.set.file(path)
    }

    pub fn paths_in(&self, folder: &str) -> Vec<&'f str> {
        self.set.paths_in(folder)
    }

    /// Sorted.
    pub fn paths(&self) -> &[String] {
        self.paths.get_or_init(|| self.set.paths().into_iter().map(str::to_owned).collect())
    }

    /// Counts as asking for the file, though it is not read.
    pub fn has(&self, path: &str) -> bool {
        self.asked.borrow_mut().insert(path.to_owned());
        self.paths().binary_search_by(|own| own.as_str().cmp(path)).is_ok()
    }

    /// A digest of the file's text. An unreadable file gives its id, which is unique, so it never passes for unchanged.
    pub fn digest(&self, path: &str) -> String {
        match self.file(path) {
            Some(Ok(file)) => format!("{:x}", Node::text(file.text, Span::BUILT_IN).digest().0),
            Some(Err(refusal)) => refusal.span.file.0.to_string(),
            None => String::new(),
        }
    }

    pub fn asked(&self) -> Vec<String> {
        let mut paths: Vec<_> = self.asked.borrow().iter().cloned().collect();
        tiny_sort::stable::sort(&mut paths);
        paths
    }
}
