//! Reading a side from a file or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use policy_diff::{Error, Input, MAX_INPUT_BYTES};

use crate::failure::Failure;

const LIMIT: u64 = MAX_INPUT_BYTES as u64;

pub struct Source {
    name: String,
    /// `None` is "no policy".
    text: Option<String>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let name = if is_standard_input(path) { "standard input".into() } else { path.display().to_string() };
        // Git passes `/dev/null` on Windows too, where the native spelling is `nul`.
        if name == "/dev/null" || (cfg!(windows) && name.eq_ignore_ascii_case("nul")) {
            return Ok(Self { name, text: None });
        }
        let bytes = read_within_limit(path).map_err(|error| Failure::new(format!("{name}: {error}")))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self { name, text: Some(text.into_owned()) };
        // Two different bad bytes decode alike, and would pass for no change.
        if malformed {
            let text = source.text.as_deref().unwrap_or_default();
            let (line, column) = policy_diff::line_and_column(text, text.find('\u{FFFD}').unwrap_or(0));
            return Err(Failure {
                message: format!("{}:{line}:{column}: This is not valid UTF-8 or UTF-16 text.", source.name),
                suggestion: Some("Save it as UTF-8. For a saved Terraform plan, use `terraform show -json`.".into()),
            });
        }
        Ok(source)
    }

    pub fn input(&self) -> Input<'_> {
        self.text.as_deref().map_or(Input::NoPolicy, Input::Text)
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// The place only, never the line itself: a plan's JSON is one line, with its secrets in clear.
    pub fn failure(&self, error: Error) -> Failure {
        let message = format!("{}:{}:{}: {}", self.name, error.line, error.column, error.message);
        Failure { message, suggestion: error.suggestion }
    }
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("This input is over the limit of {} MiB.", LIMIT >> 20));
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
