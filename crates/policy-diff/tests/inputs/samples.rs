//! Real output of Terraform, OpenTofu and the AWS CLI, against its model-labelled verdicts.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{as_json, try_compare};

pub struct Sample {
    pub name: String,
    pub before: String,
    pub after: Option<String>,
    pub expected: Value,
}

pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The folders of samples. Each holds one change, in one or more spellings.
pub fn cases() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    children(&root).iter().filter(|path| path.is_dir()).flat_map(|set| children(set)).collect()
}

/// Each `plan.*` alone, and each `before.*` with the `after.*` of its own spelling or else the only one.
pub fn spellings(case: &Path) -> Vec<Sample> {
    let read = |name: &str| fs::read_to_string(case.join(name)).ok();
    let expected: Value = read("expect.json").map_or(Value::Null, |text| serde_json::from_str(&text).unwrap());
    let root = case.ancestors().nth(2).unwrap();
    let sample = |file: PathBuf| {
        let file_name = file.file_name()?.to_str()?;
        let after = match file_name.split_once('.')? {
            ("plan", _) => None,
            ("before", own) => Some([own, "json", "tf"].iter().find_map(|end| read(&format!("after.{end}"))).unwrap()),
            _ => return None,
        };
        let name = file.strip_prefix(root).unwrap().display().to_string();
        Some(Sample { name, before: read(file_name).unwrap(), after, expected: expected.clone() })
    };
    children(case).into_iter().filter_map(sample).collect()
}

pub fn all() -> Vec<Sample> {
    let samples: Vec<_> = cases().iter().flat_map(|case| spellings(case)).collect();
    assert!(samples.len() > 60);
    samples
}

pub fn plan_texts() -> Vec<Sample> {
    let is_plan_text = |sample: &Sample| sample.after.is_none() && sample.name.ends_with(".txt");
    all().into_iter().filter(|sample| is_plan_text(sample) && sample.expected["verdict"] != "error").collect()
}

fn accepts(expected: &Value, found: &Value) -> bool {
    expected == found || expected.as_array().is_some_and(|choices| choices.contains(found))
}

#[test]
fn each_sample_has_its_verdicts() {
    for Sample { name, before, after, expected } in all() {
        let report = match try_compare(&before, after.as_deref()) {
            Ok(report) => report,
            Err(error) => {
                let may_refuse = expected["may_refuse"].is_array() && error.to_string().contains("--output json");
                let must_refuse = expected["message"].as_str().is_some_and(|words| error.to_string().contains(words));
                assert!(may_refuse || must_refuse, "{name}: {error}");
                continue;
            }
        };
        assert!(expected["verdict"].is_null() || accepts(&expected["verdict"], &json!(report.verdict)), "{name}");
        for secret in expected["secrets"].as_array().into_iter().flatten() {
            assert!(!as_json(&report).contains(secret.as_str().unwrap()), "{name} reveals {secret}");
        }
        for (id, verdict) in expected["resources"].as_object().into_iter().flatten() {
            let found = report.subjects.iter().find(|subject| subject.id == *id);
            let found = found.map_or(json!("absent"), |subject| json!(subject.verdict));
            let is_exact = name.ends_with(".json")
                || name.contains("tf013")
                || accepts(&expected["provable_from_text"], &json!(id));
            let may_be_absent = id.starts_with("drift:") != name.contains("refresh-only") && !name.ends_with(".json");
            let is_excused = (found == "unknown" && !is_exact) || (found == "absent" && may_be_absent);
            assert!(accepts(verdict, &found) || is_excused, "{name}: {id} is {found}");
        }
    }
}
