//! Which root module a file of variables is for.

use policy_diff_report::PerSide;
use policy_diff_source::files::{folder_of, is_within, name_of};

use super::sources::{SourceFolder, Sources};

/// Terraform reads it without `-var-file`, if it lies in a root module.
pub fn is_loaded_unasked(path: &str) -> bool {
    let name = name_of(path).trim_end_matches(".json");
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// The module beside it, or else the nearest roots that declare a variable that it sets.
pub fn roots_of<'a>(sources: &PerSide<Sources<'a>>, path: &str, texts: PerSide<&str>) -> Vec<&'a str> {
    let names: Vec<_> = texts.iter().flat_map(|text| names_in(text)).collect();
    let mut above = folder_of(path);
    if let Some(own) = sources.iter().find_map(|side| side.folder(above)) {
        return vec![own.path];
    }
    loop {
        let mut roots = Vec::new();
        for side in sources.iter() {
            let near = side.folders.iter().filter(|folder| is_within(folder.path, above));
            let takers = near.filter(|folder| declares_any(folder, &names) && side.is_root(folder.path));
            roots.extend(
                takers.map(|folder| folder.path).filter(|root| is_within(path, root) || !side.is_example(root)),
            );
        }
        if roots.contains(&above) {
            roots.retain(|root| *root == above);
        }
        if !roots.is_empty() || above.is_empty() {
            tiny_sort::stable::sort(&mut roots);
            roots.dedup();
            return roots;
        }
        above = folder_of(above);
    }
}

/// Each word before `=` or `":`. The keys of its maps are among them, which at worst has a root read for nothing.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let is_of_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let heads = text.match_indices(['=', ':']).map(|(at, _)| text[..at].trim_end_matches([' ', '\t', '"']));
    heads.filter_map(move |head| head.rsplit(|c| !is_of_name(c)).next()).filter(|name| !name.is_empty())
}

fn declares_any(folder: &SourceFolder, names: &[&str]) -> bool {
    let blocks = folder.texts.iter().flat_map(|text| text.split("variable").skip(1));
    blocks.into_iter().any(|block| match block.strip_prefix('"') {
        // In JSON, all of them are members of one object.
        Some(members) => names_in(members).any(|name| names.contains(&name)),
        None => {
            block.split([' ', '\t', '"', '{']).find(|word| !word.is_empty()).is_some_and(|name| names.contains(&name))
        }
    })
}
