//! The files of one side. Each is read at most once, and only when something asks for it.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Parsed};
use crate::limits::{MAX_INPUT_BYTES, too_large};
use crate::span::{File, FileId};
use crate::tally::Tally;

/// A tree of files: a folder, a revision, or texts in memory.
pub trait Folder {
    /// Of every file, from the root and with forward slashes.
    fn paths(&self) -> Vec<String>;

    /// The text of one of [`Folder::paths`], or a sentence that says why it has none.
    fn read(&self, path: &str) -> Result<String, String>;

    /// Stands for a file's content, as git's object id does. Two files with one stamp are not read to be compared.
    fn stamp(&self, _path: &str) -> Option<String> {
        None
    }

    /// It is a symbolic link that leads to none of the tree's files.
    fn is_stray_link(&self, _path: &str) -> bool {
        false
    }

    /// It stands for the files of another repository.
    fn is_submodule(&self, _path: &str) -> bool {
        false
    }
}

/// Texts by path.
impl Folder for BTreeMap<String, String> {
    fn paths(&self) -> Vec<String> {
        self.keys().cloned().collect()
    }

    fn read(&self, path: &str) -> Result<String, String> {
        self.get(path).cloned().ok_or_else(|| "There is no such file.".into())
    }
}

pub struct FileSet<'a> {
    /// Ids go up from it in twos, so that those of the two sides never meet.
    first: FileId,
    folder: Option<&'a dyn Folder>,
    /// Sorted by path.
    entries: Vec<Entry>,
    /// The text of the one entry of a set without a folder.
    given: &'a str,
}

struct Entry {
    /// Empty for a paste.
    path: String,
    text: OnceCell<Result<String, String>>,
    is_hidden: Cell<bool>,
}

impl<'a> FileSet<'a> {
    /// `first` is 0 for one side and 1 for the other.
    pub fn of_folder(first: FileId, folder: &'a dyn Folder) -> Self {
        let mut paths = folder.paths();
        tiny_sort::stable::sort(&mut paths);
        paths.dedup();
        let entries =
            paths.into_iter().map(|path| Entry { path, text: OnceCell::new(), is_hidden: false.into() }).collect();
        Self { first, folder: Some(folder), entries, given: "" }
    }

    /// One text with nothing around it. Its id is `first`.
    pub fn of_text(first: FileId, name: &str, text: &'a str) -> Self {
        let entry = Entry { path: name.into(), text: OnceCell::new(), is_hidden: false.into() };
        Self { first, folder: None, entries: vec![entry], given: text }
    }

    pub fn empty(first: FileId) -> Self {
        Self { first, folder: None, entries: Vec::new(), given: "" }
    }

    /// In order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter_map(Entry::shown_path)
    }

    /// Those directly in a folder, in order. The root is the empty path.
    pub fn paths_in(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let (first, length) = (self.entries.partition_point(|entry| entry.path < prefix), prefix.len());
        let below = self.entries[first..].iter().filter_map(Entry::shown_path);
        below.take_while(move |path| path.starts_with(&prefix)).filter(move |path| !path[length..].contains('/'))
    }

    /// `None` if there is no such file, and a refusal if it is no text.
    pub fn file(&self, path: &str) -> Option<Parsed<File<'_>>> {
        self.written_link(path).and_then(|target| self.stored(&target?)).or_else(|| self.stored(path))
    }

    /// Where symbolic links are off, git writes one as a file that holds only its target. That is `Some(None)` if it
    /// lies outside the root.
    pub fn written_link(&self, path: &str) -> Option<Option<String>> {
        let (text, (_, extension)) = (self.stored(path)?.ok()?.text, name_of(path).rsplit_once('.')?);
        let is_path = text.chars().all(|c| c.is_alphanumeric() || "./_-@+".contains(c));
        let is_alike = || text.rsplit_once('.').is_some_and(|(_, own)| own == extension);
        (is_path && is_alike() && self.folder.is_some()).then(|| resolved(folder_of(path), text))
    }

    /// It is a link, of either kind, that leads to no file of this set.
    pub fn is_stray_link(&self, path: &str) -> bool {
        self.folder.is_some_and(|folder| folder.is_stray_link(path))
            || self.written_link(path).is_some_and(|target| !target.is_some_and(|target| self.has(&target)))
    }

    /// It stands for files that are not in this set: it is a submodule or a stray link.
    pub fn leads_outside(&self, path: &str) -> bool {
        self.is_stray_link(path) || self.folder.is_some_and(|folder| folder.is_submodule(path))
    }

    fn stored(&self, path: &str) -> Option<Parsed<File<'_>>> {
        let index = self.index(path)?;
        let (entry, id) = (&self.entries[index], FileId(self.first.0 + 2 * u32::try_from(index).ok()?));
        let Some(folder) = self.folder else { return Some(Ok(File { id, text: self.given })) };
        let read = || {
            let count = |bytes| Tally::FolderBytes.add(bytes, id.at(0)).map_err(|refusal| refusal.message);
            let text = count(0).and_then(|()| folder.read(path))?;
            if text.len() > MAX_INPUT_BYTES {
                return Err(too_large(id.at(0)).message);
            }
            count(text.len()).map(|()| text)
        };
        Some(match entry.text.get_or_init(read) {
            Ok(text) => Ok(File { id, text }),
            Err(why) => Err(Diagnostic::at(id.at(0), why.clone()).certain()),
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.index(path).is_some()
    }

    pub fn stamp(&self, path: &str) -> Option<String> {
        self.folder?.stamp(path)
    }

    /// From now on the set goes without this file, so that what stands beside a broken one can be read.
    pub fn hide(&self, path: &str) {
        self.index(path).into_iter().for_each(|index| self.entries[index].is_hidden.set(true));
    }

    fn index(&self, path: &str) -> Option<usize> {
        let index = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()?;
        (!self.entries[index].is_hidden.get()).then_some(index)
    }

    /// Those that have been read.
    pub fn opened(&self) -> Vec<File<'_>> {
        let ids = (self.first.0..).step_by(2).map(FileId);
        let texts = self.entries.iter().map(|entry| match self.folder {
            Some(_) => entry.text.get().and_then(|text| text.as_deref().ok()),
            None => Some(self.given),
        });
        ids.zip(texts).filter_map(|(id, text)| Some(File { id, text: text? })).collect()
    }

    /// The path, unless it is a paste, and the text of a file of this set.
    pub fn find(&self, id: FileId) -> Option<(Option<&str>, &str)> {
        let offset = id.0.checked_sub(self.first.0).filter(|offset| offset % 2 == 0)?;
        let entry = self.entries.get(offset as usize / 2)?;
        let text = entry.text.get().and_then(|text| text.as_deref().ok()).unwrap_or(self.given);
        Some((Some(entry.path.as_str()).filter(|path| !path.is_empty()), text))
    }
}

impl Entry {
    fn shown_path(&self) -> Option<&str> {
        (!self.is_hidden.get()).then_some(&self.path)
    }
}

/// The last step of a path.
pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Whether a path is a folder, or lies anywhere below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The folder that a path lies in.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The path that `relative` names from a folder. `None` if that lies outside the root.
pub fn resolved(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut steps = Vec::new();
    for step in folder.split('/').chain(relative.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            name => steps.push(name),
        }
    }
    Some(steps.join("/"))
}
