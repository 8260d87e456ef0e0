//! Which module a Terragrunt file gives its inputs to.

use policy_diff_source::files::{folder_of, name_of, resolved};

use super::kinds::extension_of;
use super::sources::Sources;

pub fn is_its_file(path: &str, text: &str) -> bool {
    name_of(path) == "terragrunt.hcl"
        || (extension_of(path) == "hcl" && text.lines().any(|line| line.starts_with("inputs")))
}

/// A guess from the words in the module and in those that it calls.
pub fn has_iam<'a>(sources: &Sources<'a>, module: &'a str) -> bool {
    let mut folders = sources.with_named(vec![module]).into_iter().filter_map(|path| sources.folder(path));
    folders.any(|folder| ["iam", "policy", "permission", "grant"].iter().any(|word| folder.mentions(word)))
}

/// The folder that the file's `source` names, or else the file's own.
pub fn module_of<'a>(sources: &Sources<'a>, path: &str, text: &str) -> Option<&'a str> {
    let named = text.split("source").skip(1).find_map(|rest| {
        let (source, _) =
            rest.lines().next()?.trim_start().strip_prefix('=')?.trim_start().strip_prefix('"')?.rsplit_once('"')?;
        let Some((_, below)) = source.rsplit_once('}') else {
            return sources.folder(&resolved(folder_of(path), source)?);
        };
        // Terragrunt's functions give the file's own folder, or one above it.
        let mut above = std::iter::successors(Some(folder_of(path)), |own| (!own.is_empty()).then(|| folder_of(own)));
        above.find_map(|folder| sources.folder(&resolved(folder, below.strip_prefix('/')?.trim_start_matches('/'))?))
    });
    Some(named.or_else(|| sources.folder(folder_of(path)))?.path)
}
