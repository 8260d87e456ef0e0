//! The folders of Terraform source in a tree, and which calls which. A folder is parsed only if its text could matter.

use std::cell::OnceCell;

use policy_diff_source::files::{FileSet, folder_of, is_within, name_of, resolved};
use policy_diff_source::sorting::sort_by_cached_key;
use policy_diff_terraform::{Outline, is_source_path, is_variables_path, outline};
use rustc_hash::FxHashSet;

use super::kinds::{Kind, extension_of, is_example, is_installed, kind_of};

pub struct Sources<'a> {
    files: &'a FileSet<'a>,
    /// In order.
    pub folders: Vec<SourceFolder<'a>>,
}

pub struct SourceFolder<'a> {
    pub path: &'a str,
    /// Of its source and its variable files.
    pub texts: Vec<&'a str>,
    /// Where its quoted relative paths lead. Those of its module calls are among them.
    pub named: Vec<String>,
    /// `None` if it does not parse.
    outline: OnceCell<Option<Outline>>,
}

impl<'a> Sources<'a> {
    /// `text` may take a file that has not changed from the other side.
    pub fn new(files: &'a FileSet<'a>, text: &dyn Fn(&str) -> &'a str) -> Self {
        let mut paths: Vec<_> =
            files.paths().filter(|path| is_source_path(path) && !is_installed(path)).map(folder_of).collect();
        paths.dedup();
        sort_by_cached_key(&mut paths, |path| *path);
        paths.dedup();
        let folder = |path| {
            let own = files.paths_in(path).filter(|own| is_source_path(own) || is_variables_path(own));
            let texts: Vec<_> = own.map(text).collect();
            let named = relative_paths(&texts).filter_map(|relative| resolved(path, relative)).collect();
            SourceFolder { path, named, texts, outline: OnceCell::new() }
        };
        Self { files, folders: paths.into_iter().map(folder).collect() }
    }

    pub fn folder(&self, path: &str) -> Option<&SourceFolder<'a>> {
        self.folders.binary_search_by(|folder| folder.path.cmp(path)).ok().map(|at| &self.folders[at])
    }

    fn outline(&self, path: &str) -> Option<&Outline> {
        self.folder(path)?.outline.get_or_init(|| outline(self.files, path).ok()).as_ref()
    }

    /// Some folders, and then all that they name, at any depth.
    pub fn with_named(&self, mut paths: Vec<&'a str>) -> Vec<&'a str> {
        let (mut seen, mut next) = (FxHashSet::from_iter(paths.iter().copied()), 0);
        while let Some(folder) = paths.get(next).and_then(|path| self.folder(path)) {
            let named = folder.named.iter().filter_map(|path| self.folder(path));
            paths.extend(named.map(|module| module.path).filter(|path| seen.insert(path)));
            next += 1;
        }
        paths
    }

    /// A folder that does not parse counts if it names the module.
    pub fn callers(&self, module: &str) -> Vec<&'a str> {
        let lists = |paths: &[String]| paths.iter().any(|path| path == module);
        let naming = self.folders.iter().filter(|folder| folder.path != module && lists(&folder.named));
        naming
            .map(|folder| folder.path)
            .filter(|path| self.outline(path).is_none_or(|own| lists(&own.modules)))
            .collect()
    }

    /// One with a backend is deployed, whatever its path.
    pub fn is_example(&self, path: &str) -> bool {
        is_example(path) && !self.has_backend(path)
    }

    fn has_backend(&self, path: &str) -> bool {
        self.outline(path).is_some_and(|own| own.has_backend)
    }

    /// A module that only examples call is a library, and is judged for any value of its variables. So is one whose
    /// caller cannot be read.
    pub fn is_root(&self, path: &str) -> bool {
        let mut callers = self.callers(path);
        callers.retain(|caller| self.is_example(path) || !self.is_example(caller));
        self.folder(path).is_some()
            && (callers.is_empty() || self.has_backend(path) || callers.iter().any(|own| self.outline(own).is_none()))
    }
}

impl SourceFolder<'_> {
    pub fn mentions(&self, word: &str) -> bool {
        self.texts.iter().any(|text| text.contains(word))
    }

    /// Of some files that are not source, whether it could read one, or hand its path to a module that does. Only
    /// evaluating it shows whether it does.
    pub fn may_read_any(&self, paths: &[&str]) -> bool {
        let uses_paths = || !self.named.is_empty() || ["file", "path."].iter().any(|word| self.mentions(word));
        paths.iter().any(|path| {
            let is_in_reach = if is_within(path, self.path) {
                uses_paths()
            } else {
                self.named.iter().any(|pattern| may_lead_to(pattern, path))
            };
            is_in_reach && (!matches!(kind_of(path), Kind::Code | Kind::Inert) || self.mentions(name_of(path)))
        })
    }
}

/// The strings that start with a dot, and what follows `${path.module}/` or the like. `dirname` goes up as `..` does.
fn relative_paths<'t>(texts: &'t [&str]) -> impl Iterator<Item = &'t str> {
    let after = |opening: &'static str, length| {
        texts.iter().flat_map(move |text| text.match_indices(opening).map(move |(at, _)| &text[at + length..]))
    };
    let written = after("\".", 1).chain(after("}/..", 2)).chain(after("path.module}/", 13));
    let ups = texts.iter().filter(|text| text.contains("dirname(")).flat_map(|_| ["..", "../..", "../../.."]);
    written.filter_map(|rest| rest.split(['"', '\n']).next()).chain(ups)
}

/// A path that is put together still spells out its start, and often its ending.
fn may_lead_to(pattern: &str, path: &str) -> bool {
    let Some(open) = pattern.find(['$', '%', '*']) else { return is_within(path, pattern) };
    let ending = extension_of(pattern);
    let is_spelt_out = !ending.is_empty()
        && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && pattern.matches('{').count() == pattern.matches('}').count();
    path.starts_with(&pattern[..open]) && (!is_spelt_out || ending == extension_of(path))
}
