//! What a folder's source says of its place among others, without evaluating it.

use hcl_edit::expr::FuncCall;
use hcl_edit::visit::{Visit, visit_func_call};
use policy_diff_source::Parsed;
use policy_diff_source::files::{FileSet, resolved};

use super::installed::Manifest;
use super::{calls_in, folder, is_local, text_at};
use crate::configuration::definitions::type_of;
use crate::configuration::files::SourceFiles;

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// The folders of the local modules that it calls itself, and of all that are installed for it.
    pub modules: Vec<String>,
    /// It says where its state is kept, as only a root module does.
    pub has_backend: bool,
    /// Its own source reads other files. Only evaluating it shows which.
    pub reads_files: bool,
}

pub fn outline(files: &FileSet, folder: &str) -> Parsed<Outline> {
    let files = SourceFiles::new(files);
    let (syntax, manifest) = (folder::parse(&files, folder)?, Manifest::read(&files, folder));
    let local = calls_in(&syntax).filter_map(|(_, block)| text_at(block, "source")).filter(|source| is_local(source));
    let mut modules: Vec<_> = local.chain(manifest.folders()).filter_map(|path| resolved(folder, path)).collect();
    tiny_sort::stable::sort(&mut modules);
    modules.dedup();
    let mut settings = syntax.body.get_blocks("terraform").flat_map(|block| block.body.blocks());
    let mut outline = Outline {
        modules,
        has_backend: settings.any(|block| matches!(block.ident.as_str(), "backend" | "cloud")),
        reads_files: syntax.body.get_blocks("data").any(|block| type_of(block).starts_with("local_")),
    };
    outline.visit_body(&syntax.body);
    Ok(outline)
}

impl Visit for Outline {
    fn visit_func_call(&mut self, call: &FuncCall) {
        self.reads_files |= call.name.name.starts_with("file") || call.name.name.as_str() == "templatefile";
        visit_func_call(self, call);
    }
}
