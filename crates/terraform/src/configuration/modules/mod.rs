//! The modules of a configuration: the root, and all that it calls and that can be opened.

mod folder;
mod installed;
mod outline;

use std::cell::Cell;
use std::rc::Rc;

use policy_diff_inventory::Move;
use policy_diff_source::files::resolved;
use policy_diff_source::{Digest, Parsed};
use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::DefinitionTable;
use super::files::SourceFiles;
use super::syntax::{SyntaxTree, argument};
use crate::configuration::hcl::{Block, Expression};
pub use folder::is_source_path;
use installed::Manifest;
pub use outline::{Outline, outline};

/// How deep module calls may nest.
pub const MAX_MODULE_DEPTH: usize = 16;

/// How many instances of modules one root may have.
pub const MAX_MODULE_INSTANCES: usize = 5_000;

pub struct Module {
    pub folder: String,
    pub syntax: Rc<SyntaxTree>,
    /// Sorted by name. A remote module that is not installed is not among them.
    pub calls: Vec<Call>,
    /// The `moved` blocks of the module's after side.
    pub later_moves: Vec<Move>,
    /// Some call of the module has been evaluated to at least one instance.
    pub has_instance: Cell<bool>,
}

pub struct Call {
    pub name: String,
    /// The called module's index, or why it cannot be opened.
    pub module: Result<usize, String>,
    /// For a local module, a digest of its source files.
    pub digest: Option<Digest>,
    /// For a remote module: what the call asks for, and what is installed.
    versions: Option<[String; 2]>,
}

impl Module {
    pub fn new(folder: &str, syntax: Rc<SyntaxTree>) -> Self {
        Self {
            folder: folder.to_owned(),
            syntax,
            calls: Vec::new(),
            later_moves: Vec::new(),
            has_instance: false.into(),
        }
    }

    pub fn call(&self, name: &str) -> Option<&Call> {
        self.calls.binary_search_by(|call| call.name.as_str().cmp(name)).ok().map(|place| &self.calls[place])
    }

    pub fn opened(&self, name: &str) -> Option<usize> {
        self.call(name)?.module.as_ref().ok().copied()
    }

    /// The key that identifies a call on both sides.
    pub fn key_of(&self, name: &str) -> String {
        format!("{}/module.{name}", self.folder)
    }
}

/// The name and the block of each call.
fn calls_in(syntax: &SyntaxTree) -> impl Iterator<Item = (&str, &Block)> {
    syntax.body.get_blocks("module").filter_map(|block| Some((block.labels.first()?.as_str(), block)))
}

fn text_at<'a>(block: &'a Block, key: &str) -> Option<&'a str> {
    argument(&block.body, key).and_then(Expression::as_str)
}

fn is_local(source: &str) -> bool {
    ["./", "../"].iter().any(|start| source.starts_with(start)) || matches!(source, "." | "..")
}

/// The root comes first. A folder is parsed once, however often it is called.
pub fn load(files: &SourceFiles, root: &str) -> Parsed<Vec<Module>> {
    let manifest = Manifest::read(files, root);
    let mut modules = vec![Module::new(root, folder::parse(files, root)?.into())];
    // Each module's key in the manifest, with a dot. `None` if the manifest lists nothing below it.
    let mut keys = vec![Some(String::new())];
    let mut known = FxHashMap::<String, (Result<usize, String>, Digest)>::default();
    let mut next = 0;
    while let Some(Module { folder: own, syntax, .. }) = modules.get(next) {
        let (own, syntax, mut calls) = (own.clone(), syntax.clone(), Vec::new());
        for (name, block) in calls_in(&syntax) {
            let (Some(source), version) = (text_at(block, "source"), text_at(block, "version")) else { continue };
            let key = keys[next].as_ref().map(|above| format!("{above}{name}"));
            let (folder, versions) = match key.as_ref().and_then(|key| manifest.installed(key, source, version)) {
                _ if is_local(source) => (resolved(&own, source), None),
                Some((folder, installed)) if version.is_some() || !block.body.has_attribute("version") => {
                    (resolved(root, folder), Some([format!("{source} {version:?}"), installed]))
                }
                _ => continue,
            };
            let name = name.to_owned();
            let Some(folder) = folder else {
                calls.push(Call { name, module: Err("it lies outside the input".to_owned()), digest: None, versions });
                continue;
            };
            let key = key.map(|key| key + ".").filter(|key| manifest.lists_below(key));
            let (module, digest) = known.entry(format!("{folder} {key:?}")).or_insert_with(|| {
                let module = parsed(files, &folder).map(|syntax| {
                    modules.push(Module::new(&folder, syntax.into()));
                    keys.push(key);
                    modules.len() - 1
                });
                (module, folder::digest(files, &folder))
            });
            calls.push(Call { name, module: module.clone(), digest: versions.is_none().then_some(*digest), versions });
        }
        tiny_sort::stable::sort_by(&mut calls, |one, other| one.name.cmp(&other.name));
        modules[next].calls = calls;
        next += 1;
    }
    Ok(modules)
}

fn parsed(files: &SourceFiles, folder: &str) -> Result<SyntaxTree, String> {
    if !files.paths_in(folder).into_iter().any(is_source_path) {
        return Err(format!("the input has no source in {folder}"));
    }
    let checked =
        folder::parse(files, folder).and_then(|syntax| DefinitionTable::of(&syntax).map(drop).map(|()| syntax));
    checked.map_err(|refusal| format!("{folder} cannot be read. {}", refusal.message.trim_end_matches('.')))
}

/// The indexes of the modules that the two sides reach by the same names.
pub fn paired(one: &[Module], other: &[Module]) -> Vec<(usize, usize)> {
    let (mut pairs, mut seen, mut next) = (vec![(0, 0)], FxHashSet::default(), 0);
    while let Some(&(own, theirs)) = pairs.get(next) {
        let both = |call: &Call| one[own].opened(&call.name).zip(other[theirs].opened(&call.name));
        pairs.extend(one[own].calls.iter().filter_map(both).filter(|pair| seen.insert(pair.0 * other.len() + pair.1)));
        next += 1;
    }
    pairs
}

/// The keys of the calls that both sides make and neither may open. If only one side opened a module, all its resources
/// would seem added or removed. If the requested version changes and the installed one does not, that may be stale.
pub fn lopsided(one: &[Module], other: &[Module]) -> Vec<String> {
    let mut keys = Vec::new();
    for (own, theirs) in paired(one, other) {
        let (own, theirs) = (&one[own], &other[theirs]);
        let mut names = FxHashSet::default();
        names.extend(calls_in(&theirs.syntax).map(|call| call.0));
        for (name, _) in calls_in(&own.syntax).filter(|call| names.contains(call.0)) {
            let versions = [own, theirs].map(|module| module.call(name).and_then(|call| call.versions.as_ref()));
            let is_stale = matches!(versions, [Some(old), Some(new)] if old[0] != new[0] && old[1] == new[1]);
            if is_stale || own.opened(name).is_some() != theirs.opened(name).is_some() {
                keys.extend([own.key_of(name), theirs.key_of(name)]);
            }
        }
    }
    keys
}
