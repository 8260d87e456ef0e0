//! The subject for access that grows though no policy does, as when a role moves to a path that a wildcard takes in.

use policy_diff_report::{Access, AccessEffect, Change, Finding, Op, Part, Proof, Subject, Verdict};

const ID: &str = "who the policies apply to";
const MOST_LISTED: usize = 100;

/// `gaining` are the identities whose gain no part shows.
pub fn subject(gaining: &[&Access]) -> Option<Subject> {
    let change = |own: &&Access| {
        let path = own.reaches.first().filter(|reach| reach.op == Op::Added).map(|reach| reach.sentence());
        let gain =
            path.or(own.examples.first().map(|example| example.sentence.clone())).unwrap_or(own.headline.clone());
        Change {
            op: Op::Added,
            element: "Identity".into(),
            value: format!("{}: {gain}", own.name),
            qualifier: None,
            place: ID.into(),
            effect: AccessEffect::Gives,
            location: own.reaches.iter().flat_map(|reach| &reach.steps).find_map(|step| step.location.clone()),
            unknown_statements: None,
        }
    };
    let mut findings: Vec<Finding> = Vec::new();
    for finding in gaining.iter().flat_map(|own| &own.findings) {
        findings.extend(findings.iter().all(|other| other.rule != finding.rule).then(|| finding.clone()));
    }
    let (verdict, headline) = (Verdict::Widened, Verdict::Widened.label().to_owned());
    let why =
        "A name, a path or a tag changes, or an identity is new, so policies that stay as they were take in more.";
    let part = Part {
        name: "policy".into(),
        verdict,
        headline: headline.clone(),
        more_access: Proof::Proven,
        less_access: Proof::RuledOut,
        when: None,
        doubt: None,
        sensitive: false,
        masking: None,
        changes: gaining.iter().take(MOST_LISTED).map(change).collect(),
        ignored: Vec::new(),
        examples: Vec::new(),
        assumptions: vec![why.into()],
        warnings: Vec::new(),
        findings,
        remedies: Vec::new(),
        actions: None,
        statements: Vec::new(),
        unchanged_statements: 0,
        pending: Vec::new(),
        normalised: Vec::new(),
    };
    (!gaining.is_empty()).then(|| Subject {
        id: ID.into(),
        verdict,
        headline,
        event: None,
        drift: false,
        parts: vec![part],
    })
}
