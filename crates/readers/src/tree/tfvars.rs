//! Which root module a file of variables is for.

use policy_diff_report::PerSide;
use policy_diff_source::Parsed;
use policy_diff_source::files::{FileSet, folder_of, is_within, name_of};
use policy_diff_source::tally::Scope;
use policy_diff_terraform::settings_in;
use rustc_hash::FxHashSet;

use super::sources::Sources;

/// Terraform reads it without `-var-file`, if it lies in a root module.
pub fn is_loaded_unasked(path: &str) -> bool {
    let name = name_of(path).trim_end_matches(".json");
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// The variables that a file sets on either side.
pub struct Names {
    pub all: Vec<String>,
    /// Those that it does not set alike on both.
    pub edited: Vec<String>,
}

pub fn names_in(files: PerSide<&FileSet>, path: &str) -> Parsed<Names> {
    let _scope = Scope::open();
    let read = |side: &FileSet| side.file(path).map_or(Ok(Vec::new()), |file| settings_in(file?, path));
    let (old, new) = (read(files.before)?, read(files.after)?);
    let kept = |side: &[(String, String)]| -> FxHashSet<String> {
        side.iter().map(|(name, value)| format!("{name}={value}")).collect()
    };
    let (in_old, in_new) = (kept(&old), kept(&new));
    let (mut names, mut seen) = (Names { all: Vec::new(), edited: Vec::new() }, FxHashSet::default());
    for (name, value) in old.iter().chain(&new).filter(|(name, _)| seen.insert(name.as_str())) {
        let setting = format!("{name}={value}");
        names.all.push(name.clone());
        names.edited.extend((in_old.contains(&setting) != in_new.contains(&setting)).then(|| name.clone()));
    }
    Ok(names)
}

/// The nearest modules that use at least `least` of the variables: the one beside the file, and roots.
pub fn takers<'a>(sources: &PerSide<Sources<'a>>, path: &str, names: &[String], least: usize) -> Vec<&'a str> {
    let mut above = folder_of(path);
    loop {
        let mut roots = Vec::new();
        for side in sources.iter() {
            for folder in side.folders.iter().filter(|folder| is_within(folder.path, above)) {
                let (root, used) = (folder.path, names.iter().filter(|name| folder.uses(name)));
                let is_deployed = || side.is_root(root) && (is_within(path, root) || !side.is_example(root));
                if used.take(least).count() == least && (root == folder_of(path) || is_deployed()) {
                    roots.push(root);
                }
            }
        }
        if !roots.is_empty() || above.is_empty() {
            tiny_sort::stable::sort(&mut roots);
            roots.dedup();
            return roots;
        }
        above = folder_of(above);
    }
}

/// Those of the takers that use one of the variables. A root that loads the file unasked keeps what it uses to itself.
pub fn roots_of<'a>(sources: &PerSide<Sources<'a>>, path: &str, takers: &[&'a str], names: &[String]) -> Vec<&'a str> {
    let uses = |root, name| sources.iter().any(|side| side.folder(root).is_some_and(|own| own.uses(name)));
    let home = takers.iter().copied().find(|root| is_loaded_by(root, path));
    let is_for = |root, name| uses(root, name) && home.is_none_or(|home| home == root || !uses(home, name));
    takers.iter().copied().filter(|root| names.iter().any(|name| is_for(root, name))).collect()
}

pub fn is_loaded_by(root: &str, path: &str) -> bool {
    is_loaded_unasked(path) && folder_of(path) == root
}
