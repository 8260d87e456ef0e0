//! Folders in memory, for the tests of trees.

use std::cell::RefCell;
use std::collections::BTreeMap;

use policy_diff::{Contents, Data, Error, Folder, Report, Review};

#[derive(Clone, Default)]
pub struct Tree {
    files: BTreeMap<String, String>,
    pub read: RefCell<Vec<String>>,
}

impl Folder for Tree {
    fn paths(&self) -> Vec<String> {
        self.files.paths()
    }

    fn read(&self, path: &str) -> Result<String, String> {
        self.read.borrow_mut().push(path.into());
        self.files.read(path)
    }

    fn stamp(&self, path: &str) -> Option<String> {
        self.files.get(path).cloned()
    }
}

impl Tree {
    pub fn of(path: &str, text: impl AsRef<str>) -> Self {
        Self::default().with(path, text)
    }

    pub fn with(&self, path: &str, text: impl AsRef<str>) -> Self {
        let mut tree = self.clone();
        tree.files.insert(path.into(), text.as_ref().into());
        tree
    }

    #[track_caller]
    pub fn edited(&self, path: &str, old: &str, new: &str) -> Self {
        assert!(self.files[path].contains(old), "nothing to replace");
        self.with(path, self.files[path].replace(old, new))
    }

    /// Renames each path that starts with `old`.
    pub fn moved(&self, old: &str, new: &str) -> Self {
        let renamed = |path: &String| path.strip_prefix(old).map_or(path.clone(), |rest| format!("{new}{rest}"));
        Self { files: self.files.iter().map(|(path, text)| (renamed(path), text.clone())).collect(), ..Self::default() }
    }

    #[track_caller]
    pub fn to(&self, after: &Self) -> Report {
        self.picking(after, &[]).unwrap()
    }

    pub fn picking(&self, after: &Self, picks: &[&str]) -> Result<Report, Error> {
        let picks: Vec<_> = picks.iter().map(|pick| pick.to_string()).collect();
        Review::of(Contents::Folder(self)).against(Contents::Folder(after)).only(&picks).report(&Data::default())
    }

    /// The report on one edit.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) -> Report {
        self.to(&self.edited(path, old, new))
    }
}

/// The file and line of each change.
pub fn places(report: &Report) -> Vec<(&str, usize)> {
    let changes = report.subjects.iter().flat_map(|subject| &subject.parts).flat_map(|part| &part.changes);
    changes
        .filter_map(|change| change.location.as_ref())
        .map(|at| (at.file.as_deref().unwrap_or(""), at.line))
        .collect()
}

/// Why the first subject is not settled.
pub fn doubt(report: &Report) -> &str {
    &report.subjects[0].parts[0].doubt.as_ref().unwrap().explanation
}
