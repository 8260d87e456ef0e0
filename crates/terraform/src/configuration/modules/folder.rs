//! The source files of one folder, as one body.

use policy_diff_source::{Digest, Node, Parsed, Span};

use crate::configuration::files::SourceFiles;
use crate::configuration::syntax::SyntaxTree;

/// Whether Terraform or OpenTofu reads a file with this path as source.
pub fn is_source_path(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    !name.starts_with('.') && [".tf", ".tofu"].iter().any(|end| name.ends_with(end))
}

fn source_paths<'f>(files: &SourceFiles<'f>, folder: &str) -> Vec<&'f str> {
    files.paths_in(folder).into_iter().filter(|path| is_source_path(path)).collect()
}

pub fn parse(files: &SourceFiles, folder: &str) -> Parsed<SyntaxTree> {
    // All are asked for before one is refused.
    let texts: Vec<_> = source_paths(files, folder).into_iter().filter_map(|path| files.file(path)).collect();
    SyntaxTree::of_files(&texts.into_iter().collect::<Parsed<Vec<_>>>()?)
}

/// Changes with any of its source files.
pub fn digest(files: &SourceFiles, folder: &str) -> Digest {
    let text = |path| match files.file(path)? {
        Ok(file) => Some(Node::text(file.text, Span::BUILT_IN)),
        // No two files have one id, so what cannot be read never passes for unchanged.
        Err(refusal) => Some(Node::text(refusal.span.file.0.to_string(), Span::BUILT_IN)),
    };
    Node::list(source_paths(files, folder).into_iter().filter_map(text), Span::BUILT_IN).digest()
}
