//! Whether a report should stop a pipeline, and why.

mod accept;

use std::collections::{BTreeMap, BTreeSet};

pub use self::accept::{AcceptLine, accept_lines};
use crate::render::{accept_line, part_name};
use crate::{Finding, Part, Proof, Report, Severity, Subject, Verdict};

/// What fails the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailOn {
    /// Anything but a proof of no change.
    Change,
    /// Anything but a proof that nothing gains access.
    MoreAccess,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threshold {
    Verdict(FailOn),
    /// A finding this severe or worse, and whatever may hide one.
    Finding(Severity),
}

#[derive(Clone, Debug)]
pub struct Gate {
    threshold: Threshold,
    include_drift: bool,
    allow_unknown: bool,
    accepted: Vec<AcceptLine>,
}

data! {
    pub struct GateResult {
        /// As `--fail-on` spells it.
        pub fail_on: String,
        pub passed: bool,
        pub stops: Vec<Stop>,
        pub accepted: Vec<AcceptedPart>,
        /// Lines of the accept file that name no change in this report.
        pub unmatched: Vec<AcceptLine>,
        /// How many parts pass only because unknowns are allowed.
        pub allowed_unknown: usize,
    }

    /// A part that fails the gate.
    pub struct Stop {
        pub subject: String,
        pub part: String,
        pub reasons: Vec<String>,
        /// Nothing is proved against it, so allowing unknowns would pass it.
        pub is_unknown: bool,
        pub sensitive: bool,
        /// What to add to the accept file. `null` if the part has no fingerprint.
        pub accept_line: Option<String>,
    }

    pub struct AcceptedPart {
        pub subject: String,
        pub part: String,
        pub fingerprint: String,
        pub reason: String,
        pub line: usize,
    }
}

/// Why a part would fail.
#[derive(Default)]
struct Objections {
    proved: Vec<String>,
    unknown: Option<String>,
}

impl From<FailOn> for Threshold {
    fn from(fail_on: FailOn) -> Self {
        Self::Verdict(fail_on)
    }
}

impl From<Severity> for Threshold {
    fn from(severity: Severity) -> Self {
        Self::Finding(severity)
    }
}

impl Threshold {
    fn name(self) -> String {
        match self {
            Self::Verdict(FailOn::Change) => "change".into(),
            Self::Verdict(FailOn::MoreAccess) => "more-access".into(),
            Self::Verdict(FailOn::Never) => "never".into(),
            Self::Finding(severity) => severity.label().to_ascii_lowercase(),
        }
    }
}

impl Gate {
    pub fn new(threshold: impl Into<Threshold>) -> Self {
        Self { threshold: threshold.into(), include_drift: false, allow_unknown: false, accepted: Vec::new() }
    }

    /// Drift is no part of the change under review, so it counts only on request.
    pub fn include_drift(self, include_drift: bool) -> Self {
        Self { include_drift, ..self }
    }

    /// Fails only on what is proved.
    pub fn allow_unknown(self, allow_unknown: bool) -> Self {
        Self { allow_unknown, ..self }
    }

    pub fn accept(self, accepted: Vec<AcceptLine>) -> Self {
        Self { accepted, ..self }
    }

    /// The same report with its `gate`, and with each accepted part marked.
    pub fn apply(&self, mut report: Report) -> Report {
        let result = self.check(&report);
        let reasons: BTreeMap<_, _> = result.accepted.iter().map(|own| (&own.fingerprint, &own.reason)).collect();
        for part in report.subjects.iter_mut().flat_map(|subject| &mut subject.parts) {
            part.accepted = part.fingerprint.as_ref().and_then(|own| reasons.get(own)).map(|reason| (*reason).clone());
        }
        Report { gate: Some(result), ..report }
    }

    pub fn check(&self, report: &Report) -> GateResult {
        let lines: BTreeMap<_, _> = self.accepted.iter().rev().map(|own| (&own.fingerprint, own)).collect();
        let (mut stops, mut accepted, mut allowed_unknown) = (Vec::new(), Vec::new(), 0);
        let unplaced = unplaced_finding(report);
        for (subject, part) in report.subjects_and_parts() {
            if let Some(line) = part.fingerprint.as_ref().and_then(|own| lines.get(own)) {
                let AcceptLine { fingerprint, reason, line } = (*line).clone();
                accepted.push(AcceptedPart {
                    subject: subject.id.clone(),
                    part: part.name.clone(),
                    fingerprint,
                    reason,
                    line,
                });
            } else if self.include_drift || !subject.drift {
                let objections = self.objections(part, unplaced);
                match (objections.proved.is_empty(), &objections.unknown) {
                    (true, None) => {}
                    (true, Some(_)) if self.allow_unknown => allowed_unknown += 1,
                    _ => stops.push(stop(subject, part, objections)),
                }
            }
        }
        let mut unmatched = self.accepted.clone();
        let used: BTreeSet<_> = accepted.iter().map(|own| &own.fingerprint).collect();
        unmatched.retain(|line| !used.contains(&line.fingerprint));
        let (fail_on, passed) = (self.threshold.name(), stops.is_empty());
        GateResult { fail_on, passed, stops, accepted, unmatched, allowed_unknown }
    }

    fn objections(&self, part: &Part, unplaced: Option<&Finding>) -> Objections {
        let (worst_allowed, proof) = match self.threshold {
            Threshold::Verdict(FailOn::Never) => return Objections::default(),
            Threshold::Verdict(FailOn::Change) if part.verdict != Verdict::Unknown => {
                (None, part.more_access.max(part.less_access))
            }
            Threshold::Verdict(FailOn::Change) => (None, Proof::Possible),
            Threshold::Verdict(FailOn::MoreAccess) => (None, part.more_access),
            Threshold::Finding(severity) => (Some(severity), part.more_access),
        };
        let counts = |severity| worst_allowed.is_none_or(|limit| severity <= limit);
        // Any part that gains access may be the cause of an identity's finding that no part holds.
        let findings = part.findings.iter().chain(unplaced.filter(|_| part.more_access != Proof::RuledOut));
        let findings = findings.filter(|finding| counts(finding.severity));
        let mut proved: Vec<_> = findings.map(|own| format!("{}: {}", own.severity.label(), own.title)).collect();
        if proved.is_empty() && worst_allowed.is_none() && proof == Proof::Proven {
            proved.push(part.full_headline());
        }
        let doubt = || part.doubt.as_ref().map_or(&part.headline, |doubt| &doubt.explanation);
        let unchecked = part.unchecked.as_ref().filter(|own| counts(own.severity) && worst_allowed.is_some());
        let unknown = (proof == Proof::Possible).then(|| format!("Not settled: {}", doubt()));
        Objections { proved, unknown: unknown.or(unchecked.map(|own| format!("Not checked: {}", own.explanation))) }
    }
}

/// The worst finding on a whole identity, if it is worse than every finding on a part.
fn unplaced_finding(report: &Report) -> Option<&Finding> {
    let worst = report.parts().flat_map(|part| &part.findings).map(|own| own.severity).min();
    let findings = report.access.iter().flat_map(|own| &own.findings);
    findings.filter(|own| worst.is_none_or(|worst| own.severity < worst)).min_by_key(|own| own.severity)
}

fn stop(subject: &Subject, part: &Part, Objections { proved, unknown }: Objections) -> Stop {
    Stop {
        subject: subject.id.clone(),
        part: part.name.clone(),
        is_unknown: proved.is_empty(),
        sensitive: part.sensitive,
        reasons: proved.into_iter().chain(unknown).collect(),
        accept_line: part.fingerprint.as_ref().map(|own| accept_line(own, &part_name(&subject.id, &part.name))),
    }
}

impl Report {
    /// Drift is no part of the change under review, so it counts only with `include_drift`.
    pub fn fails(&self, fail_on: FailOn, include_drift: bool) -> bool {
        !Gate::new(fail_on).include_drift(include_drift).check(self).passed
    }
}
