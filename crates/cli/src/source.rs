//! Reading a side from a file, a folder or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use policy_diff::{Contents, Error, MAX_INPUT_BYTES};

use crate::failure::Failure;
use crate::folder;
use crate::git::Hash;
use crate::tree::Tree;

const LIMIT: u64 = MAX_INPUT_BYTES as u64;

pub enum Source {
    File { name: String, text: String },
    StandardInput(String),
    Tree(Tree),
    NoPolicy,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let name = if is_standard_input(path) { STANDARD_INPUT.into() } else { path.display().to_string() };
        // Git passes `/dev/null` on Windows too, where the native spelling is `nul`.
        if name == "/dev/null" || (cfg!(windows) && name.eq_ignore_ascii_case("nul")) {
            return Ok(Self::NoPolicy);
        }
        if !is_standard_input(path) && path.is_dir() {
            return Self::read_folder(path).map(Self::Tree);
        }
        let bytes = read_within_limit(path).map_err(|error| Failure::new(format!("{name}: {error}")))?;
        let text = decoded(&bytes).map_err(|(line, column)| {
            Failure::new(format!("{name}:{line}:{column}: This is not valid UTF-8 or UTF-16 text."))
                .suggest("Save it as UTF-8. For a saved Terraform plan, use `terraform show -json`.")
        })?;
        Ok(if is_standard_input(path) { Self::StandardInput(text) } else { Self::File { name, text } })
    }

    pub fn read_folder(path: &Path) -> Result<Tree, Failure> {
        if !path.is_dir() {
            return Err(Failure::new(format!("{}: This is not a folder.", path.display())));
        }
        Tree::new(folder::list(path, path)?, Hash::Sha256)
    }

    pub fn contents(&self) -> Contents<'_> {
        match self {
            Self::File { name, text } => Contents::File { name, text },
            Self::StandardInput(text) => Contents::Text(text),
            Self::Tree(tree) => Contents::Folder(tree),
            Self::NoPolicy => Contents::NoPolicy,
        }
    }

    pub fn text(&self) -> Result<&str, Failure> {
        match self {
            Self::File { text, .. } | Self::StandardInput(text) => Ok(text),
            Self::NoPolicy => Ok(""),
            Self::Tree(_) => Err(Failure::new("This is a folder, and not one policy.")),
        }
    }

    /// The place only, never the line itself: a plan's JSON is one line, with its secrets in clear.
    pub fn failure(&self, error: Error) -> Failure {
        let name = match self {
            Self::File { name, .. } => name,
            Self::StandardInput(_) => STANDARD_INPUT,
            Self::NoPolicy => "/dev/null",
            Self::Tree(_) => return error.into(),
        };
        let message = format!("{name}:{}:{}: {}", error.line, error.column, error.message);
        Failure { message, suggestion: error.suggestion }
    }
}

const STANDARD_INPUT: &str = "standard input";

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Fails with the line and column of a bad byte. Two different ones decode alike, and would pass for no change.
pub fn decoded(bytes: &[u8]) -> Result<String, (usize, usize)> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, true) => Err(policy_diff::line_and_column(&text, text.find('\u{FFFD}').unwrap_or(0))),
        (text, ..) => Ok(text.into_owned()),
    }
}

pub fn too_large() -> io::Error {
    io::Error::other(format!("This input is over the limit of {} MiB.", LIMIT >> 20))
}

pub fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if is_standard_input(path) {
        io::stdin().take(LIMIT + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        if file.metadata()?.len() > LIMIT {
            return Err(too_large());
        }
        file.take(LIMIT + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 > LIMIT { Err(too_large()) } else { Ok(bytes) }
}
