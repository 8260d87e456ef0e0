//! Seeded properties of the readers and the pairing. `PROPERTY_CASES=100000` runs more of them.
#![cfg(test)]

mod access;
mod account;
mod agreement;
mod conditions;
mod edits;
mod forms;
mod hidden_lines;
mod mutations;
mod places;
mod ranges;
mod samples;
mod unknowns;
mod values;

use std::sync::LazyLock;

use fastrand::Rng;
use policy_diff::{Data, Error, Input, Options, Proof, Report, compare};

/// What `PROPERTY_CASES` is unless it is set, as for the properties of the search.
const USUAL_CASES: u64 = 600;

fn scaled(usual: u64) -> u64 {
    let cases = std::env::var("PROPERTY_CASES").map_or(USUAL_CASES, |count| count.parse().unwrap());
    // Any fewer would not reach all that the properties assert they reach.
    usual * cases.max(USUAL_CASES) / USUAL_CASES
}

fn seeds(usual: u64) -> impl Iterator<Item = (u64, Rng)> {
    (0..scaled(usual)).map(|seed| (seed, Rng::with_seed(seed)))
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// The inputs of one comparison. A plan has no `after`.
#[derive(Clone)]
struct Inputs {
    before: String,
    after: Option<String>,
}

impl Inputs {
    fn pair(before: String, after: String) -> Self {
        Self { before, after: Some(after) }
    }

    fn plan(text: String) -> Self {
        Self { before: text, after: None }
    }

    fn compare(&self) -> Result<Report, Error> {
        self.compare_with(&Options::default())
    }

    fn compare_with(&self, options: &Options) -> Result<Report, Error> {
        static DATA: LazyLock<Data> = LazyLock::new(managed_policies);
        let after = self.after.as_deref().map(Input::Text);
        compare(Input::Text(&self.before), after, options, &DATA)
    }

    #[track_caller]
    fn report(&self) -> Report {
        self.compare().unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}

impl std::fmt::Display for Inputs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}", self.before)?;
        self.after.iter().try_for_each(|after| writeln!(f, "-------- after --------\n{after}"))
    }
}

/// Without the list of actions, which decides nothing and takes a third of the time.
fn managed_policies() -> Data {
    let packed: &[u8] = include_bytes!("../../../catalogue/data/managed-policies.txt.gz");
    let mut data = Data::default();
    data.load_managed_policies(std::io::read_to_string(flate2::read::GzDecoder::new(packed)).unwrap()).unwrap();
    data
}

/// What a report knows of more access, and of less.
fn directions(report: &Report) -> [Proof; 2] {
    let parts = report.subjects.iter().flat_map(|subject| &subject.parts);
    parts.fold([Proof::RuledOut; 2], |[more, less], part| [more.max(part.more_access), less.max(part.less_access)])
}
