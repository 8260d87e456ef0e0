//! What a team gives the gate: its forbid files, its accept file and its key.

use std::path::Path;

use policy_diff::{Error, FailOn, Forbidden, Gate, Review, Threshold, accept_lines};

use crate::arguments::Compare;
use crate::failure::Failure;
use crate::source::{Source, is_standard_input};

const KEY_VARIABLE: &str = "POLICY_DIFF_KEY";

pub struct Rules {
    forbidden: Vec<Forbidden>,
    key: Option<String>,
    pub gate: Gate,
}

impl Rules {
    pub fn read(arguments: &Compare) -> Result<Self, Failure> {
        let files = arguments.paths.iter().chain(&arguments.forbid).chain(&arguments.accept);
        if files.filter(|path| is_standard_input(path)).count() > 1 {
            return Err(Failure::new("Only one side can be standard input, or one file of rules."));
        }
        let forbidden = |path: &Path| parsed(path, |text| Forbidden::parse(&path.display().to_string(), text));
        let accepted = arguments.accept.as_deref().map(|path| parsed(path, accept_lines)).transpose()?;
        // With no gate named, the exit status is that of a diff, which drift is part of.
        let gate = Gate::new(arguments.fail_on.map_or(Threshold::Verdict(FailOn::Change), Threshold::from))
            .include_drift(arguments.include_drift || arguments.fail_on.is_none())
            .allow_unknown(arguments.allow_unknown)
            .accept(accepted.unwrap_or_default());
        Ok(Self {
            forbidden: arguments.forbid.iter().map(|path| forbidden(path)).collect::<Result<_, _>>()?,
            key: std::env::var(KEY_VARIABLE).ok(),
            gate,
        })
    }

    pub fn add_to<'a>(&'a self, review: Review<'a>) -> Review<'a> {
        self.forbidden.iter().fold(review.key(self.key.as_deref()), Review::forbid)
    }
}

fn parsed<T>(path: &Path, parse: impl Fn(&str) -> Result<T, Error>) -> Result<T, Failure> {
    if path.is_dir() {
        return Err(Failure::new(format!("{}: This is a folder, and not a file.", path.display())));
    }
    let source = Source::read(path)?;
    parse(source.text()?).map_err(|error| source.failure(error))
}
