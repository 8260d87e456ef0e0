//! The remote modules that `terraform init` has put under `.terraform/modules`.

use std::cmp::Ordering;

use policy_diff_source::files::resolved;
use policy_diff_source::{Node, json};

use crate::configuration::files::SourceFiles;

/// The entries of `modules.json`.
pub struct Manifest(Vec<Node>);

impl Manifest {
    /// An unreadable manifest lists nothing.
    pub fn read(files: &SourceFiles, root: &str) -> Self {
        let file = resolved(root, ".terraform/modules/modules.json").and_then(|path| files.file(&path)?.ok());
        let manifest = file.and_then(|file| json::parse(file, 0).ok());
        Self(manifest.map(|manifest| manifest.items_at("Modules").to_vec()).unwrap_or_default())
    }

    /// The installed modules' folders, relative to the root module.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|entry| entry.text_at("Dir")).filter(|folder| folder.starts_with(".terraform/"))
    }

    pub fn lists_below(&self, prefix: &str) -> bool {
        self.0.iter().filter_map(|entry| entry.text_at("Key")).any(|key| key.starts_with(prefix))
    }

    /// The folder of a call's module, and its source and version, if the installed module is the one that the call asks
    /// for.
    pub fn installed(&self, key: &str, source: &str, constraints: Option<&str>) -> Option<(&str, String)> {
        let entry = self.0.iter().find(|entry| entry.text_at("Key") == Some(key))?;
        let (own, version) = (plain(entry.text_at("Source")?), entry.text_at("Version").unwrap_or_default());
        let fits = constraints.is_none_or(|all| all.split(',').all(|one| meets(version, one.trim()) == Some(true)));
        (fits && own == plain(source)).then_some((entry.text_at("Dir")?, format!("{own} {version}")))
    }
}

/// The source without what Terraform adds to its short forms.
fn plain(source: &str) -> String {
    let hosts = ["registry.terraform.io/", "registry.opentofu.org/"];
    let source = hosts.iter().find_map(|host| source.strip_prefix(host)).unwrap_or(source);
    match source.strip_prefix("git::https://").unwrap_or(source) {
        short if short.starts_with("github.com/") => short.replacen(".git", "", 1),
        _ => source.to_owned(),
    }
}

/// `None` if the version or the constraint is not made of numbers.
fn meets(version: &str, constraint: &str) -> Option<bool> {
    let bound = constraint.trim_start_matches(['=', '!', '<', '>', '~']);
    let (operator, bound) = (&constraint[..constraint.len() - bound.len()], bound.trim());
    if matches!(operator, "" | "=") && bound == version {
        return Some(true);
    }
    let numbers = |text: &str| {
        text.trim_start_matches('v').split('.').map(|number| number.parse::<u64>().ok()).collect::<Option<Vec<_>>>()
    };
    let (version, mut bound) = (numbers(version)?, numbers(bound)?);
    let fixed = (bound.len() - 1).max(1);
    bound.resize(bound.len().max(version.len()), 0);
    Some(match (operator, version.cmp(&bound)) {
        ("~>", order) => order.is_ge() && version.get(..fixed) == bound.get(..fixed),
        ("" | "=" | ">=" | "<=", Ordering::Equal)
        | (">" | ">=" | "!=", Ordering::Greater)
        | ("<" | "<=" | "!=", Ordering::Less) => true,
        _ => false,
    })
}
