//! Which files a folder of Terraform source could read. A folder is skipped only if its text rules the file out.

use std::cell::RefCell;

use policy_diff_source::files::{FileSet, is_within, resolved};

use super::kinds::extension_of;
use super::{signs, text_of};

pub enum Read<'a> {
    /// A literal path, relative to the root module's folder.
    FromRoot(&'a str),
    /// A literal path after `${path.module}/`.
    FromModule(&'a str),
    /// A path of which only the extension is literal.
    WithExtension(&'a str),
    /// Only evaluating the source shows which file is read.
    Any,
}

pub struct Reach<'a> {
    files: &'a FileSet<'a>,
    /// For each extension asked about, whether some file with it reads another.
    leads_on: RefCell<Vec<(&'a str, bool)>>,
}

impl<'a> Reach<'a> {
    pub fn new(files: &'a FileSet<'a>) -> Self {
        Self { files, leads_on: RefCell::default() }
    }

    /// `paths` are files, or submodules and links with files below them.
    pub fn may_read(&self, read: &Read<'a>, paths: &[&str], root: &str, module: &str) -> bool {
        let path = match *read {
            Read::FromRoot(path) => resolved(root, path),
            Read::FromModule(path) => resolved(module, path),
            Read::WithExtension(extension) => {
                let may_be_it = |path: &&str| extension_of(path) == extension || self.files.leads_outside(path);
                return paths.iter().any(may_be_it) || self.any_reads_another(extension);
            }
            Read::Any => return true,
        };
        path.is_some_and(|path| {
            let target = self.files.written_link(&path).flatten();
            paths.iter().any(|own| is_within(&path, own) || target.as_deref() == Some(own)) || self.reads_another(&path)
        })
    }

    /// A file that is read may be a template.
    fn reads_another(&self, path: &str) -> bool {
        let text = text_of(self.files, path);
        let first = ["${", "%{"].iter().filter_map(|opening| text.find(opening)).min();
        first.is_some_and(|at| reads_in(&text[at..], false).next().is_some())
    }

    fn any_reads_another(&self, extension: &'a str) -> bool {
        let mut known = self.leads_on.borrow_mut();
        known.iter().find(|(own, _)| *own == extension).map(|(_, answer)| *answer).unwrap_or_else(|| {
            let answer = self.files.paths().any(|path| extension_of(path) == extension && self.reads_another(path));
            known.push((extension, answer));
            answer
        })
    }
}

/// One for each call of `templatefile`, `file` and its like, and for each data source that reads a file.
pub fn reads_in(text: &str, is_source: bool) -> impl Iterator<Item = Read<'_>> {
    let is_of_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices("file").filter_map(move |(at, _)| {
        let (before, rest) = (text[..at].trim_end_matches(is_of_name), text[at..].trim_start_matches(is_of_name));
        let name = &text[before.len()..text.len() - rest.len()];
        if matches!(name, "local_file" | "local_sensitive_file") {
            return (is_source
                && before.ends_with(['"', ' '])
                && !before.ends_with("resource \"")
                && !rest.starts_with('.'))
            .then_some(Read::Any);
        }
        let is_called = rest.trim_start().starts_with('(') || rest.trim_start_matches([' ', '\t']).starts_with("/*");
        let is_called = is_called && !(name == "file" && is_prose(rest));
        let is_function = name == "templatefile" || (name.starts_with("file") && !name.contains('_'));
        // A line with a brace does not count as a comment, since a heredoc would interpolate it.
        let is_remark = |line: &str| !line.is_empty() && signs::is_remark(line) && !line.contains('{');
        if !is_called || !is_function || before.rsplit('\n').next().is_some_and(|line| is_remark(line.trim_start())) {
            return None;
        }
        let arguments = rest.trim_start().strip_prefix('(').filter(|_| name != "fileset");
        Some(arguments.and_then(first_argument).and_then(written).unwrap_or(Read::Any))
    })
}

/// Whether the brackets hold prose, as in "a file (of any kind)", and not arguments.
fn is_prose(brackets: &str) -> bool {
    let words = brackets.strip_prefix(" (").filter(|words| words.starts_with(char::is_alphabetic));
    let rest = words.unwrap_or_default().trim_start_matches(char::is_alphabetic);
    rest.strip_prefix(", ").or(rest.strip_prefix(' ')).is_some_and(|next| next.starts_with(char::is_alphabetic))
}

/// The content of the first argument, if that is one string on one line.
fn first_argument(arguments: &str) -> Option<&str> {
    let (text, mut depth) = (arguments.trim_start().strip_prefix('"')?, 0);
    let end = text.bytes().take_while(|byte| !b"\n\\".contains(byte)).position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        byte == b'"' && depth == 0
    })?;
    text[end + 1..].trim_start().starts_with([',', ')']).then_some(&text[..end])
}

fn written(path: &str) -> Option<Read<'_>> {
    let (path, read): (_, fn(_) -> _) = match path.strip_prefix("${path.module}/") {
        Some(path) => (path, Read::FromModule),
        None => (path.strip_prefix("${path.root}/").unwrap_or(path), Read::FromRoot),
    };
    match path.rsplit_once('}') {
        Some((_, end)) => Some(extension_of(end)).filter(|own| !own.is_empty()).map(Read::WithExtension),
        None => Some(read(path)),
    }
}
