//! The report as SARIF 2.1.0, for code scanning: a result for each finding, and one for each other changed part.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::outline::part_name;
use super::printable;
use crate::{Location, Part, Proof, Report, Severity, Side, Subject, Verdict};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone, Copy)]
struct Rule<'a> {
    id: &'a str,
    name: &'a str,
    why: &'a str,
    severity: Option<Severity>,
}

const UNSETTLED: Rule = Rule {
    id: "unsettled",
    name: "A change that could not be settled",
    why: "The input or the step budget leaves open what it allows.",
    severity: None,
};
const MORE_ACCESS: Rule =
    Rule { id: "more-access", name: "More access", why: "Some request gains access.", severity: None };
const LESS_ACCESS: Rule = Rule {
    id: "less-access",
    name: "Less access",
    why: "No request gains access, and some may lose it.",
    severity: None,
};

struct Note<'a> {
    rule: Rule<'a>,
    text: String,
    location: Option<&'a Location>,
}

pub fn sarif(report: &Report) -> Value {
    let (mut rules, mut results) = (Vec::<Rule>::new(), Vec::new());
    for (subject, part) in report.subjects_and_parts() {
        for note in notes(part) {
            let index = rules.iter().position(|rule| rule.id == note.rule.id).unwrap_or(rules.len());
            rules.extend((index == rules.len()).then_some(note.rule));
            rules[index].severity = rules[index].severity.min(note.rule.severity);
            results.push(result(subject, part, &note, index));
        }
    }
    let unmatched = report.gate.iter().flat_map(|gate| &gate.unmatched).map(|line| ("warning", line.warning()));
    let remarks = unmatched.chain(report.notes.iter().map(|note| ("note", note.clone())));
    let remarks: Vec<_> = remarks.map(|(level, text)| json!({ "level": level, "message": message(&text) })).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "policy-diff",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(descriptor).collect::<Vec<_>>(),
            } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": remarks }],
            "results": results,
            "properties": { "verdict": report.verdict, "gatePassed": report.gate.as_ref().map(|gate| gate.passed) },
        }],
    })
}

fn notes(part: &Part) -> Vec<Note<'_>> {
    let fault = part.doubt.as_ref().and_then(|doubt| doubt.location.as_ref());
    let location = part.first_location().or(fault);
    let mut notes = Vec::new();
    for finding in &part.findings {
        // A title is the rule's name, and then what is particular to the policy.
        let name = finding.title.split(": ").next().unwrap_or_default();
        notes.push(Note {
            rule: Rule { id: &finding.rule, name, why: &finding.why, severity: Some(finding.severity) },
            text: format!("{}. {}", finding.title, finding.held_back.as_deref().unwrap_or_default()),
            location: finding.location.as_ref().or(location),
        });
    }
    let doubt = part.doubt.as_ref().filter(|_| part.more_access == Proof::Possible);
    let doubt = doubt.map(|own| format!("{}. {} {}", part.headline, own.explanation, own.next_step));
    let unchecked = part.unchecked.as_ref().map(|own| format!("{}. {}", part.full_headline(), own.explanation));
    notes.extend(doubt.or(unchecked).map(|text| Note { rule: UNSETTLED, text, location }));
    if notes.is_empty() && part.verdict != Verdict::Equivalent {
        let rule = match part.more_access {
            Proof::Proven => MORE_ACCESS,
            Proof::Possible => UNSETTLED,
            Proof::RuledOut => LESS_ACCESS,
        };
        let example = part.examples.first().map_or("", |own| &own.sentence);
        notes.push(Note { rule, text: format!("{}. {example}", part.full_headline()), location });
    }
    notes
}

fn level(rule: &Rule) -> &'static str {
    match rule.severity {
        Some(Severity::Critical | Severity::High) => "error",
        Some(Severity::Medium) => "warning",
        None if rule.id == UNSETTLED.id => "warning",
        None => "note",
    }
}

fn descriptor(rule: &Rule) -> Value {
    let mut descriptor = json!({
        "id": rule.id,
        "shortDescription": { "text": rule.name },
        "fullDescription": { "text": rule.why },
        "help": { "text": rule.why },
        "defaultConfiguration": { "level": level(rule) },
    });
    if let Some(severity) = rule.severity {
        // GitHub ranks by this score.
        let score = match severity {
            Severity::Critical => "9.5",
            Severity::High => "8.0",
            Severity::Medium => "5.5",
        };
        descriptor["properties"] = json!({ "tags": ["security"], "security-severity": score });
    }
    descriptor
}

fn result(subject: &Subject, part: &Part, note: &Note, rule_index: usize) -> Value {
    let name = part_name(&subject.id, &part.name);
    let mut place = json!({ "logicalLocations": [{ "fullyQualifiedName": name, "kind": "resource" }] });
    let is_old = note.location.is_some_and(|own| own.side == Side::Before);
    if let Some(Location { file: Some(file), line, column, end_line, end_column, .. }) = note.location {
        place["physicalLocation"] = json!({
            "artifactLocation": { "uri": utf8_percent_encode(&file.replace('\\', "/"), ESCAPED).to_string() },
            "region": { "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column },
        });
    }
    let mut result = json!({
        "ruleId": note.rule.id,
        "ruleIndex": rule_index,
        "level": level(&note.rule),
        "message": message(&format!("{name}: {}", note.text.trim_end())),
        "locations": [place],
        "properties": { "severity": note.rule.severity, "side": if is_old { Side::Before } else { Side::After }, "drift": subject.drift },
    });
    if let Some(fingerprint) = &part.fingerprint {
        result["partialFingerprints"] = json!({ "policyDiff/v1": fingerprint });
    }
    if let Some(reason) = &part.accepted {
        result["suppressions"] = json!([{ "kind": "external", "status": "accepted", "justification": reason }]);
    }
    result
}

/// In a message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let text = printable(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}
