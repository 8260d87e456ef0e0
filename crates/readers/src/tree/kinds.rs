//! What a file is, as far as its path says.

use policy_diff_source::files::{FileSet, folder_of, name_of};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Terraform,
    Variables,
    /// JSON, YAML or a template, which should be text.
    Structured,
    Snapshot,
    /// A program, which only running it could read.
    Code,
    /// Prose, pictures, lock files, and what a tool installs or keeps for itself.
    Inert,
    Other,
}

const CODE: &str = "ts tsx mts cts js jsx mjs cjs py go java kt scala groovy cs fs rb rs php swift c h cc cpp ex exs \
                    clj dart lua pl sh bash zsh ps1 bat vue svelte ipynb rego sentinel guard";
const INERT: &str = "md mdx markdown rst adoc html htm css scss svg png jpg jpeg gif ico webp pdf drawio excalidraw \
                     lock sum log map zip gz tgz jar woff woff2 ttf patch diff example sample";
const INERT_ENDINGS: [&str; 7] =
    ["-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "npm-shrinkwrap.json", ".tftest.hcl", ".tfmock.hcl"];
const INERT_STARTS: [&str; 4] = ["README", "CHANGELOG", "LICENSE", "NOTICE"];

/// What CDK writes beside its templates. Some of it repeats their policies.
const ASSEMBLY_ENDINGS: [&str; 5] = ["manifest.json", "tree.json", "integ.json", ".assets.json", ".metadata.json"];

pub fn kind_of(path: &str) -> Kind {
    let (name, extension) = (name_of(path), extension_of(path));
    let is_among = |list: &str| list.split(' ').any(|each| each.eq_ignore_ascii_case(extension));
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    match () {
        _ if ends(&[".tf", ".tf.json", ".tofu", ".tofu.json"]) => Kind::Terraform,
        _ if ends(&[".tfvars", ".tfvars.json"]) => Kind::Variables,
        _ if is_among(INERT) || ends(&INERT_ENDINGS) => Kind::Inert,
        _ if is_installed(path) || folder_of(path).split('/').any(is_asset) => Kind::Inert,
        _ if is_among("json yaml yml template") => Kind::Structured,
        _ if is_among("snap") => Kind::Snapshot,
        _ if is_among(CODE) => Kind::Code,
        _ if INERT_STARTS.iter().any(|start| name.starts_with(start)) => Kind::Inert,
        _ => Kind::Other,
    }
}

pub fn extension_of(path: &str) -> &str {
    name_of(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether a tool installed the file. Such a file counts only through the code that calls it.
pub fn is_installed(path: &str) -> bool {
    path.split('/').any(|step| matches!(step, ".terraform" | ".terragrunt-cache" | "node_modules"))
}

/// A folder in which CDK stages a function's code.
fn is_asset(folder: &str) -> bool {
    folder
        .strip_prefix("asset.")
        .is_some_and(|hash| !hash.is_empty() && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

pub fn is_of_assembly(files: &FileSet, path: &str) -> bool {
    ASSEMBLY_ENDINGS.iter().any(|ending| path.ends_with(ending))
        && files.paths_in(folder_of(path)).any(|other| other.ends_with(".template.json") || name_of(other) == "cdk.out")
}

/// Whether the folder's path says that it demonstrates or tests a module.
pub fn is_example(folder: &str) -> bool {
    is_showcase(folder) || folder.split('/').any(|step| matches!(step, "test" | "tests"))
}

/// Like [`is_example`], but only by names that no environment has. An environment may be called `test`.
pub fn is_showcase(folder: &str) -> bool {
    folder.split('/').any(|step| matches!(step, "example" | "examples" | "fixture" | "fixtures" | "testdata"))
}
