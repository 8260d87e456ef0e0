//! Which files a folder of Terraform source could read. It is passed over only if its text rules a file out.

use policy_diff_source::files::{FileSet, is_within, resolved};

use super::text_of;

pub enum Read<'a> {
    /// A path that is written out, from the root module's folder.
    FromRoot(&'a str),
    /// One that is written out after `${path.module}/`.
    FromModule(&'a str),
    /// Only evaluating the source shows which.
    Any,
}

impl Read<'_> {
    /// `paths` are files, or submodules and links with files below them.
    pub fn may_be_of(&self, paths: &[&str], files: &FileSet, root: &str, module: &str) -> bool {
        let path = match self {
            Self::FromRoot(path) => resolved(root, path),
            Self::FromModule(path) => resolved(module, path),
            Self::Any => return true,
        };
        // A file that is read may be a template, which reads others.
        path.is_some_and(|path| {
            let target = files.written_link(&path).flatten();
            paths.iter().any(|own| is_within(&path, own) || target.as_deref() == Some(own))
                || reads_in(text_of(files, &path)).next().is_some()
        })
    }
}

/// One for each call of a function whose name has `file` in it, and for each data source that reads one.
pub fn reads_in(text: &str) -> impl Iterator<Item = Read<'_>> {
    text.match_indices("file").filter_map(|(at, _)| {
        if ["local_", "local_sensitive_"].iter().any(|start| text[..at].ends_with(start)) {
            return Some(Read::Any);
        }
        let rest = text[at..].trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        let is_of_one_file = !text[at..].starts_with("fileset");
        match rest.trim_start().strip_prefix('(') {
            Some(arguments) => Some(written_out(arguments).filter(|_| is_of_one_file).unwrap_or(Read::Any)),
            None => rest.trim_start_matches([' ', '\t']).starts_with("/*").then_some(Read::Any),
        }
    })
}

fn written_out(arguments: &str) -> Option<Read<'_>> {
    let (path, rest) = arguments.trim_start().strip_prefix('"')?.split_once('"')?;
    let (path, read): (_, fn(_) -> _) = match path.strip_prefix("${path.module}/") {
        Some(path) => (path, Read::FromModule),
        None => (path.strip_prefix("${path.root}/").unwrap_or(path), Read::FromRoot),
    };
    (rest.trim_start().starts_with([',', ')']) && !path.contains(['$', '%', '\\'])).then(|| read(path))
}
