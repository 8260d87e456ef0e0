//! Model-labelled pairs, each confirmed by an SMT solver: traps that look the same or different, and small
//! cases written after public bug reports.

use policy_diff::Op;
use serde_json::Value;

use crate::{DATA, report};

#[test]
fn every_labelled_pair_gets_its_verdict_and_changes() {
    let lines =
        [include_str!("cases/traps.jsonl"), include_str!("cases/reports.jsonl")].into_iter().flat_map(str::lines);
    for case in lines.map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let text = |side: &str| case[side].as_str().map_or_else(|| case[side].to_string(), String::from);
        let report = report(&text("before"), Some(&text("after")), None, &DATA);
        assert_eq!(serde_json::to_value(report.verdict).unwrap(), case["verdict"], "{}", case["name"]);
        let changes = &report.subjects[0].parts[0].changes;
        assert_eq!(changes.is_empty(), case["verdict"] == "equivalent", "{}", case["name"]);
        for (op, listed) in [(Op::Added, &case["added"]), (Op::Removed, &case["removed"])] {
            let Some(listed) = listed.as_array() else { continue };
            let values: Vec<_> = changes.iter().filter(|change| change.op == op).map(|change| &*change.value).collect();
            assert!(values.iter().all(|value| listed.contains(&Value::from(*value))), "{}: {values:?}", case["name"]);
            assert!(listed.iter().all(|value| values.contains(&value.as_str().unwrap())), "{}", case["name"]);
        }
    }
}
