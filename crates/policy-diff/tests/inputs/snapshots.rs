//! The rendered report of every sample. `INSTA_UPDATE=always` rewrites the snapshots; say why in the commit.

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use policy_diff::{Data, Input, Options, Report, TerminalOptions, compare, markdown, terminal};

use crate::samples::{Sample, cases, children, spellings};

static DATA: LazyLock<Data> = LazyLock::new(Data::built_in);

/// Between them: each verdict, each family of input, drift, a finding and a masked value.
const IN_EVERY_FORMAT: [&str; 12] = [
    "cli/get-role-boundary-removed/before.json",
    "cli/kms-get-key-policy/before.json",
    "cli/s3-no-policy-to-public/before.json",
    "forms/unique-id/before.json",
    "inputs/one-real-change/before.json",
    "inputs/shuffled-principals/plan.txt",
    "inputs/swapped-digits/before.json",
    "plans/drift-section/plan.json",
    "plans/sensitive/plan.json",
    "source/inline-policy/before.tf",
    "source/variable-default/before.tf",
    "templates/sub/before.yaml",
];

fn cases_and_examples() -> Vec<PathBuf> {
    [cases(), children(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/inputs"))].concat()
}

fn rendered(sample: &Sample, render: fn(&Report) -> String) -> String {
    let (before, after) = (Input::Text(&sample.before), sample.after.as_deref().map(Input::Text));
    compare(before, after, &Options::default(), &DATA)
        .map_or_else(|error| format!("{error}\n"), |report| render(&report))
}

/// Takes a sample's name and its text. Goes on after a mismatch, so that one run shows them all.
fn assert_snapshots(format: &str, snapshots: impl IntoIterator<Item = (String, String)>) {
    let mut changed = Vec::new();
    for (sample, text) in snapshots {
        let case = sample.rsplit_once('/').unwrap().0.replace("inputs/", "examples/").replace('/', "-");
        let outcome = catch_unwind(|| {
            insta::with_settings!(
                { snapshot_path => format!("../snapshots/{format}"), prepend_module_to_snapshot => false, omit_expression => true },
                { insta::assert_snapshot!(case.as_str(), text) }
            );
        });
        changed.extend(outcome.err().map(|_| case));
    }
    assert!(changed.is_empty(), "these reports changed: {changed:?}");
}

fn assert_chosen_snapshots(format: &str, render: fn(&Report) -> String) {
    let samples: Vec<_> = cases_and_examples().iter().flat_map(|case| spellings(case)).collect();
    let named = |name| samples.iter().find(|sample| sample.name == name).expect(name);
    assert_snapshots(format, IN_EVERY_FORMAT.map(|name| (name.into(), rendered(named(name), render))));
}

/// Each distinct report once, under the names of the spellings that give it.
fn text_reports(samples: &[Sample]) -> String {
    let mut reports: Vec<(Vec<&str>, String)> = Vec::new();
    for sample in samples {
        let text = rendered(sample, |report| terminal(report, TerminalOptions::default()));
        let file = sample.name.rsplit('/').next().unwrap();
        match reports.iter_mut().find(|(_, earlier)| *earlier == text) {
            Some((files, _)) => files.push(file),
            None => reports.push((vec![file], text)),
        }
    }
    reports.iter().map(|(files, text)| format!("==== {}\n{text}\n", files.join(", "))).collect()
}

#[test]
fn text() {
    let cases = cases_and_examples().into_iter().map(|case| spellings(&case));
    assert_snapshots("text", cases.map(|samples| (samples[0].name.clone(), text_reports(&samples))));
}

#[test]
fn markdown_comment() {
    assert_chosen_snapshots("markdown", markdown);
}

#[test]
fn json() {
    assert_chosen_snapshots("json", |report| serde_json::to_string_pretty(report).unwrap());
}
