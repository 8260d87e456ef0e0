//! The folders of Terraform source in a tree, and which calls which. A folder is parsed only if its text could matter.

use std::cell::OnceCell;

use policy_diff_source::files::{FileSet, folder_of, is_within, resolved};
use policy_diff_source::sorting::sort_by_cached_key;
use policy_diff_terraform::{Outline, is_source_path, is_variables_path, outline};
use rustc_hash::FxHashSet;

use super::kinds::{is_example, is_installed};
use super::reads::{Reach, Read, reads_in};

pub struct Sources<'a> {
    files: &'a FileSet<'a>,
    reach: Reach<'a>,
    /// Sorted by path.
    pub folders: Vec<SourceFolder<'a>>,
}

pub struct SourceFolder<'a> {
    pub path: &'a str,
    /// The texts of the folder's source and variable files.
    pub texts: Vec<&'a str>,
    /// The targets of the folder's quoted relative paths, which include its module calls.
    pub named: Vec<String>,
    reads: OnceCell<Vec<Read<'a>>>,
    /// `None` if the folder does not parse.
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
            SourceFolder { path, named, texts, reads: OnceCell::new(), outline: OnceCell::new() }
        };
        Self { files, reach: Reach::new(files), folders: paths.into_iter().map(folder).collect() }
    }

    pub fn folder(&self, path: &str) -> Option<&SourceFolder<'a>> {
        self.folders.binary_search_by(|folder| folder.path.cmp(path)).ok().map(|at| &self.folders[at])
    }

    fn outline(&self, path: &str) -> Option<&Outline> {
        self.folder(path)?.outline.get_or_init(|| outline(self.files, path).ok()).as_ref()
    }

    /// These folders, and then every folder that they name, at any depth.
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

    /// A folder with a backend is deployed, whatever its path.
    pub fn is_example(&self, path: &str) -> bool {
        is_example(path) && !self.has_backend(path)
    }

    fn has_backend(&self, path: &str) -> bool {
        self.backend(path).is_some()
    }

    pub fn backend(&self, path: &str) -> Option<&str> {
        self.outline(path)?.backend.as_deref()
    }

    /// Whether `root`, as a root module, could read one of these non-source files, itself or through a module.
    pub fn may_read_any(&self, root: &'a str, paths: &[&str]) -> bool {
        let may_read = |module: &str, paths: &[&str]| {
            let Some(own) = self.folder(module).filter(|_| !paths.is_empty()) else { return false };
            let reads = own.reads.get_or_init(|| own.texts.iter().flat_map(|text| reads_in(text, true)).collect());
            reads.iter().any(|read| self.reach.may_read(read, paths, root, module))
        };
        // For an example, only its own files count. An edit to any other is reported on the module that reads it.
        let is_example = is_example(root) && self.is_example(root);
        let passed: Vec<_> = paths.iter().copied().filter(|path| !is_example || is_within(path, root)).collect();
        let has_installed = resolved(root, ".terraform/modules/modules.json").is_some_and(|own| self.files.has(&own));
        may_read(root, paths)
            || (has_installed && !passed.is_empty())
            || self.with_named(vec![root]).into_iter().skip(1).any(|module| may_read(module, &passed))
    }

    /// A module that only examples call is a library, and is judged as a root, for any value of its variables. So is
    /// one whose caller cannot be read.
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

    /// Declaring a variable is not enough, since several roots may share one file of declarations.
    pub fn uses(&self, variable: &str) -> bool {
        let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let mut references = self.texts.iter().flat_map(|text| text.split("var.").skip(1));
        references.any(|rest| rest.strip_prefix(variable).is_some_and(|rest| !goes_on(rest)))
    }
}

/// The strings that start with a dot, and what follows `${path.module}/` or the like.
fn relative_paths<'t>(texts: &'t [&str]) -> impl Iterator<Item = &'t str> {
    let after = |opening: &'static str, length| {
        texts.iter().flat_map(move |text| text.match_indices(opening).map(move |(at, _)| &text[at + length..]))
    };
    let written = after("\".", 1).chain(after("}/..", 2)).chain(after("path.module}/", 13));
    written.filter_map(|rest| rest.split(['"', '\n']).next())
}
