//! Terraform source: a root module and all that it uses, one file, single blocks, or the expression of one policy.

mod definitions;
mod evaluator;
mod files;
mod functions;
mod hcl;
mod json_syntax;
mod modules;
mod moves;
mod number;
mod overrides;
mod paths;
mod policy_template;
mod reader;
#[cfg(test)]
mod recorded_tests;
mod settings;
mod source_map;
mod syntax;
mod templates;
mod term;
mod types;
mod written;

use policy_diff_inventory::Inventory;
use policy_diff_source::files::FileSet;
use policy_diff_source::{File, Node, Parsed};
use rustc_hash::{FxHashMap, FxHashSet};

use definitions::{Defined, DefinitionTable};
use evaluator::Evaluator;
pub use evaluator::PlannedValues;
use files::SourceFiles;
pub use hcl::MAX_SOURCE_KEYS;
use modules::Module;
pub use modules::{MAX_MODULE_DEPTH, MAX_MODULE_INSTANCES, Outline, is_source_path, outline};
pub use policy_template::read_policy_template;
pub use settings::{BESIDE_INPUTS, settings_in};
pub use syntax::starts_like_source;
use syntax::{SourceFile, SourceKind, SyntaxTree};
pub use templates::MAX_TEMPLATES;
use templates::TemplateStore;
pub use written::{WrittenBlock, WrittenSource};

pub struct Configuration<'f> {
    /// `None` for one text with nothing around it.
    files: Option<SourceFiles<'f>>,
    /// The root comes first.
    modules: Vec<Module>,
    /// The files that set the root's variables. A later one wins.
    settings: Vec<SyntaxTree>,
    /// A variable file was named explicitly, so the settings describe one deployment and are not mere defaults.
    has_named_settings: bool,
    templates: TemplateStore,
}

/// Which of the root's variables take the value that a file sets, or else their defaults. The others are unknown, so a
/// verdict holds for any value of them.
pub enum Variables {
    /// All of them, as against a side that is not source.
    Defaults,
    Changed {
        /// The variables that a file sets, and the keys of the module calls that both sides leave unopened.
        fixed: FxHashSet<String>,
        /// The variables that take their defaults only when they are not set.
        defaults: FxHashSet<String>,
    },
    /// None of them, since a plan may have been given any value. The plan's values count instead, for resources too.
    Planned(PlannedValues),
}

impl Variables {
    /// Picks the variables whose defaults differ, and all that the files set if one was named or their values differ. A
    /// value in an unchanged `terraform.tfvars` is as open to the user's choice as an unchanged default.
    pub fn between(one: &Configuration, other: &Configuration) -> Self {
        // A side that cannot be evaluated is refused when it is read.
        let [own, theirs] = [one, other].map(|side| side.defaults().unwrap_or_default());
        let changed = own.into_iter().filter(|(address, own)| theirs.get(address).is_some_and(|theirs| theirs != own));
        let [own, theirs] = [one, other].map(|side| side.settings.iter().flat_map(settings::written));
        let are_given = one.has_named_settings || other.has_named_settings || !own.clone().eq(theirs.clone());
        let set = own.chain(theirs).filter(|_| are_given).map(|(name, _)| format!("var.{name}"));
        let fixed = set.chain(modules::lopsided(&one.modules, &other.modules)).collect();
        Self::Changed { fixed, defaults: changed.map(|(address, _)| address).collect() }
    }

    /// Whether the variable has one fixed value on each side, rather than any value.
    pub fn is_fixed(&self, name: &str) -> bool {
        let address = format!("var.{name}");
        self.takes_default(&address) && !self.may_be_set(&address)
    }

    fn takes_default(&self, address: &str) -> bool {
        matches!(self, Self::Defaults) || self.leaves_shut(address) || self.may_be_set(address)
    }

    fn may_be_set(&self, address: &str) -> bool {
        matches!(self, Self::Changed { fixed, defaults } if defaults.contains(address) && !fixed.contains(address))
    }

    fn leaves_shut(&self, call: &str) -> bool {
        matches!(self, Self::Changed { fixed, .. } if fixed.contains(call))
    }
}

/// Whether a file with this path holds values for variables.
pub fn is_variables_path(path: &str) -> bool {
    path.strip_suffix(".json").unwrap_or(path).ends_with(".tfvars")
}

impl<'f> Configuration<'f> {
    pub fn parse(file: File, is_expression: bool) -> Parsed<Self> {
        SyntaxTree::parse(file, is_expression).map(Self::alone)
    }

    /// One text in Terraform's JSON syntax.
    pub fn parse_json(file: File) -> Parsed<Self> {
        SyntaxTree::of_files(&[SourceFile { file, kind: SourceKind::Plain, is_json: true }]).map(Self::alone)
    }

    fn alone(syntax: SyntaxTree) -> Self {
        Self::new(None, vec![Module::new("", syntax.into())])
    }

    fn new(files: Option<SourceFiles<'f>>, modules: Vec<Module>) -> Self {
        Self { files, modules, settings: Vec::new(), has_named_settings: false, templates: TemplateStore::default() }
    }

    /// The root module in a folder, with the variable files that Terraform loads automatically. A folder without source
    /// is an empty module.
    pub fn open(set: &'f FileSet, folder: &str) -> Parsed<Self> {
        let files = SourceFiles::new(set);
        let (modules, paths) = (modules::load(&files, folder)?, files.paths_in(folder));
        let name = |path: &'f str| path.rsplit('/').next().unwrap_or(path).trim_end_matches(".json");
        let plain = paths.iter().filter(|path| name(path) == "terraform.tfvars");
        let mut automatic = plain.chain(paths.iter().filter(|path| name(path).ends_with(".auto.tfvars")));
        let bare = Self::new(Some(files), modules);
        automatic.try_fold(bare, |configuration, path| configuration.with_settings(path))
    }

    /// Adds a variable file, as `-var-file` does, by its path in the file set. A missing file sets nothing.
    pub fn with_variables_from(self, path: &str) -> Parsed<Self> {
        Self { has_named_settings: true, ..self }.with_settings(path)
    }

    fn with_settings(mut self, path: &str) -> Parsed<Self> {
        if let Some(file) = self.files.as_ref().and_then(|files| files.file(path)).transpose()? {
            self.settings.push(settings::parse(file, path)?);
        }
        Ok(self)
    }

    /// The folders of the modules that have had an instance so far. One called with `count = 0` has none.
    pub fn folders_in_use(&self) -> impl Iterator<Item = &str> {
        self.modules.iter().filter(|module| module.has_instance.get()).map(|module| &*module.folder)
    }

    /// The sorted paths that were read or looked for so far. Only [`Configuration::inventory`] follows `file` calls.
    pub fn paths_read(&self) -> Vec<String> {
        self.files.as_ref().map(SourceFiles::asked).unwrap_or_default()
    }

    /// Terraform moves what the old source made before it plans, so a reference follows its resource.
    pub fn follow_moves_to(&mut self, after: &Configuration) {
        for (own, theirs) in modules::paired(&self.modules, &after.modules) {
            self.modules[own].later_moves = moves::all_in(&after.modules[theirs].syntax.body);
        }
    }

    pub fn inventory(&self, variables: &Variables) -> Parsed<Inventory> {
        reader::read(Evaluator::new(self, &self.definitions()?, variables))
    }

    /// The values that the source gives each block. `variables` are those of a plan.
    pub(crate) fn written(&self, variables: &Variables) -> Parsed<WrittenSource> {
        written::read(Evaluator::new(self, &self.definitions()?, variables))
    }

    fn definitions(&self) -> Parsed<Vec<DefinitionTable<'_>>> {
        self.modules.iter().map(|module| DefinitionTable::of(&module.syntax)).collect()
    }

    fn defaults(&self) -> Parsed<FxHashMap<String, Node>> {
        let tables = self.definitions()?;
        let mut evaluator = Evaluator::new(self, &tables, &Variables::Defaults);
        let mut defaults = FxHashMap::default();
        for definition in &tables[0].all {
            if let Defined::Variable(body) = definition.defined
                && let Some(default) = evaluator.default_of(body)?
            {
                defaults.insert(definition.address.clone(), evaluator.node(&default)?);
            }
        }
        Ok(defaults)
    }
}
