//! The subject for access that moves though no policy does, as when a role gets a path that a wildcard takes in.

use policy_diff_decide::{Direction, PerDirection};
use policy_diff_inventory::Secrets;
use policy_diff_report::{Access, AccessEffect, Cause, Change, Doubt, Finding, Op, Part, Proof, Subject, Verdict};

use super::access::UNSURE_PATH;
use crate::Team;
use crate::explain::unchecked::anything;
use crate::fingerprint::Fingerprinter;

const ID: &str = "who the policies apply to";
const WHY: &str = "A name, a path or a tag changes, or an identity comes or goes, so the same policies take in others.";
const NEXT_STEP: &str = "Give the account's id, or compare a plan in JSON or the account's details.";
const NOT_ENFORCED: &str = "Forbid rules are held against policies, and no policy changes here.";
const MOST_LISTED: usize = 100;

fn change(own: &Access, direction: Direction) -> Change {
    let is_gain = direction == Direction::More;
    let (op, effect) = if is_gain { (Op::Added, AccessEffect::Gives) } else { (Op::Removed, AccessEffect::Takes) };
    let path = own.reaches.iter().find(|reach| reach.op == op).map(|reach| reach.sentence());
    let example = own.examples.iter().find(|example| example.is_gain() == is_gain);
    let what = path.or(example.map(|example| example.sentence.clone())).unwrap_or(own.headline.clone());
    Change {
        op,
        element: "Identity".into(),
        value: format!("{}: {what}", own.name),
        qualifier: None,
        place: ID.into(),
        effect,
        location: None,
        unknown_statements: None,
    }
}

fn all_that_moves(own: &Access) -> impl Iterator<Item = String> {
    let examples = own.examples.iter().map(|example| example.sentence.clone());
    let sentences = own.reaches.iter().map(|reach| reach.sentence()).chain(examples).chain([own.headline.clone()]);
    sentences.map(|sentence| format!("{} {}: {sentence}", own.unit.as_deref().unwrap_or_default(), own.identity))
}

/// Each identity comes with what no part shows of it.
pub fn subject(identities: &[(Access, PerDirection<Proof>)], secrets: &Secrets, team: &Team) -> Option<Subject> {
    let mut proofs = PerDirection::from_fn(|_| Proof::RuledOut);
    let (mut changes, mut findings) = (Vec::new(), Vec::<Finding>::new());
    for (own, unexplained) in identities {
        for direction in Direction::BOTH.into_iter().filter(|own| unexplained[*own] > Proof::RuledOut) {
            proofs[direction] = proofs[direction].max(unexplained[direction]);
            changes.extend((changes.len() < MOST_LISTED).then(|| change(own, direction)));
        }
        for finding in own.findings.iter().filter(|_| unexplained.more > Proof::RuledOut) {
            findings.extend(findings.iter().all(|other| other.rule != finding.rule).then(|| finding.clone()));
        }
    }
    let verdict = Some(Verdict::of(proofs.more, proofs.less)).filter(|own| *own != Verdict::Equivalent)?;
    let headline = verdict.label().to_owned();
    let doubt = proofs.contains(&Proof::Possible).then(|| Doubt {
        cause: Cause::Reference,
        explanation: UNSURE_PATH.into(),
        next_step: NEXT_STEP.into(),
        unique_ids: Vec::new(),
        location: None,
    });
    let moved = identities.iter().filter(|(_, own)| own.more.max(own.less) > Proof::RuledOut).map(|(own, _)| own);
    let is_masked = moved.clone().any(|own| own.sensitive);
    let fingerprinter = Fingerprinter { key: team.key, secrets };
    let part = Part {
        name: "policy".into(),
        verdict,
        headline: headline.clone(),
        more_access: proofs.more,
        less_access: proofs.less,
        when: None,
        fingerprint: fingerprinter.of_sentences(ID, moved.flat_map(all_that_moves).collect(), is_masked),
        accepted: None,
        doubt,
        sensitive: false,
        masking: None,
        changes,
        ignored: Vec::new(),
        examples: Vec::new(),
        assumptions: vec![WHY.into()],
        warnings: Vec::new(),
        findings,
        unchecked: (proofs.more == Proof::Proven && !team.rules.is_empty()).then(|| anything(NOT_ENFORCED)),
        remedies: Vec::new(),
        same_as: None,
        actions: None,
        statements: Vec::new(),
        unchanged_statements: 0,
        pending: Vec::new(),
        normalised: Vec::new(),
    };
    Some(Subject { id: ID.into(), verdict, headline, event: None, drift: false, parts: vec![part] })
}
