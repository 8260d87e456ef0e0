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
            let quoted = texts.iter().flat_map(|text| text.match_indices("\".").map(|(at, _)| &text[at + 1..]));
            let of_module = texts.iter().flat_map(|text| text.split("${path.module}/").skip(1));
            let named = quoted.chain(of_module).filter_map(|rest| resolved(path, rest.split(['"', '\n']).next()?));
            SourceFolder { path, named: named.collect(), texts, outline: OnceCell::new() }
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
        let uses_files = || ["file(", "fileset(", "file (", "local_"].iter().any(|word| self.mentions(word));
        if paths.is_empty() || (self.named.is_empty() && !uses_files() && !self.mentions("path.")) {
            return false;
        }
        paths.iter().any(|path| match kind_of(path) {
            _ if self.mentions(name_of(path)) => true,
            Kind::Code | Kind::Inert => false,
            _ if is_within(path, self.path) => true,
            // A path that is put together still spells out its folder or its ending.
            _ => {
                let (folder, ending) = (folder_of(path), format!(".{}\"", extension_of(path)));
                let mut steps = folder.split('/').filter(|step| !self.path.split('/').any(|own| own == *step));
                (is_within(self.path, folder) && self.mentions(&ending) && self.mentions(".."))
                    || steps.any(|step| self.mentions(&format!("/{step}")) || self.mentions(&format!("{step}/")))
            }
        })
    }
}
