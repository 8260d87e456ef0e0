//! The source files of one folder, as one body.

use policy_diff_source::{Digest, Node, Parsed, Span};

use crate::configuration::files::SourceFiles;
use crate::configuration::syntax::{SourceFile, SourceKind, SyntaxTree};

/// Whether Terraform or OpenTofu reads a file with this path as source.
pub fn is_source_path(path: &str) -> bool {
    stem(path).is_some()
}

/// The name of a source file, without its ending.
fn stem(path: &str) -> Option<&str> {
    let name = path.rsplit('/').next().filter(|name| !name.starts_with('.'))?;
    let name = name.strip_suffix(".json").unwrap_or(name);
    name.strip_suffix(".tf").or_else(|| name.strip_suffix(".tofu"))
}

/// OpenTofu reads `x.tofu` in place of `x.tf`.
fn source_paths<'f>(files: &SourceFiles<'f>, folder: &str) -> Vec<&'f str> {
    let paths = files.paths_in(folder);
    let is_shadowed = |path: &str| {
        let twin = path.rsplit_once(".tf").filter(|(_, end)| matches!(*end, "" | ".json"));
        twin.is_some_and(|(start, end)| paths.binary_search(&format!("{start}.tofu{end}").as_str()).is_ok())
    };
    paths.iter().copied().filter(|path| is_source_path(path) && !is_shadowed(path)).collect()
}

pub fn parse(files: &SourceFiles, folder: &str) -> Parsed<SyntaxTree> {
    let source = |path: &str| {
        let is_override = stem(path).is_some_and(|name| name == "override" || name.ends_with("_override"));
        let kind = if is_override { SourceKind::Override } else { SourceKind::Plain };
        Some(files.file(path)?.map(|file| SourceFile { file, kind, is_json: path.ends_with(".json") }))
    };
    // Ask for every file before refusing one, so that all are recorded as read.
    let sources: Vec<_> = source_paths(files, folder).into_iter().filter_map(source).collect();
    SyntaxTree::of_files(&sources.into_iter().collect::<Parsed<Vec<_>>>()?)
}

/// A digest of the folder's source files.
pub fn digest(files: &SourceFiles, folder: &str) -> Digest {
    let digests = source_paths(files, folder).into_iter().map(|path| Node::text(files.digest(path), Span::BUILT_IN));
    Node::list(digests, Span::BUILT_IN).digest()
}
