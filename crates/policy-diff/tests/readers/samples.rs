//! Inputs for the properties that take any text: the samples, and generated ones in each form.

use std::fs;
use std::path::{Path, PathBuf};

use crate::edits::Change;
use crate::forms::Form;
use crate::seeds;
use crate::unknowns::account_with_inputs;

pub struct Sample {
    pub name: String,
    pub text: String,
    pub is_plan: bool,
}

/// Each side and each plan under `tests/samples`.
pub fn on_disk() -> Vec<Sample> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    let sample = |path: PathBuf| {
        let (stem, _) = path.file_name()?.to_str()?.split_once('.')?;
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        let text = ["before", "after", "plan"].contains(&stem).then(|| fs::read_to_string(&path).unwrap())?;
        Some(Sample { name, text, is_plan: stem == "plan" })
    };
    let samples: Vec<_> = files_below(&root).into_iter().filter_map(sample).collect();
    assert!(samples.len() > 100);
    samples
}

/// Every other source and template has inputs that a user chooses.
pub fn generated(usual_accounts: u64) -> Vec<Sample> {
    let mut samples = Vec::new();
    for (seed, mut rng) in seeds(usual_accounts) {
        let plain = Change::random(rng.u64(..), &mut rng);
        let open = Change::of(rng.u64(..), &mut rng, account_with_inputs);
        for form in Form::ALL {
            let change = if seed % 2 == 1 && matches!(form, Form::Source | Form::Template) { &open } else { &plain };
            let text = form.write(&change.before, &change.after, &mut rng).before;
            samples.push(Sample { name: format!("{form:?} of seed {seed}"), text, is_plan: form == Form::Plan });
        }
    }
    samples
}

fn files_below(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    let mut files: Vec<_> = entries.flat_map(|entry| files_below(&entry.unwrap().path())).collect();
    files.sort();
    files
}
