//! What a folder's source says of its place among others, without evaluating it.

use policy_diff_source::Parsed;
use policy_diff_source::files::{FileSet, resolved};
use policy_diff_source::tally::Scope;

use super::installed::Manifest;
use super::{calls_in, folder, is_local, text_at};
use crate::configuration::files::SourceFiles;

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// The folders of the local modules that it calls itself, and of all that are installed for it.
    pub modules: Vec<String>,
    /// Where it says that its state is kept, as only a root module does: the words of that block.
    pub backend: Option<String>,
}

pub fn outline(files: &FileSet, folder: &str) -> Parsed<Outline> {
    let (files, _scope) = (SourceFiles::new(files), Scope::open());
    let (syntax, manifest) = (folder::parse(&files, folder)?, Manifest::read(&files, folder));
    let local = calls_in(&syntax).filter_map(|(_, block)| text_at(block, "source")).filter(|source| is_local(source));
    let mut modules: Vec<_> = local.chain(manifest.folders()).filter_map(|path| resolved(folder, path)).collect();
    tiny_sort::stable::sort(&mut modules);
    modules.dedup();
    let mut settings = syntax.body.get_blocks("terraform").flat_map(|block| block.body.blocks());
    let backend = settings.find(|block| matches!(block.ident.as_str(), "backend" | "cloud"));
    let words = |text: &str| {
        text.lines().filter(|line| !line.trim_start().starts_with(['#', '/'])).flat_map(str::split_whitespace).collect()
    };
    Ok(Outline { modules, backend: backend.map(|block| words(syntax.text_of(block))) })
}
