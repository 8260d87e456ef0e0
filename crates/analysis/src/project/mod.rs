//! Builds the compact report from the judgements, once.
//!
//! A sensitive part is built by `masked`, which names all that it lets through. Every other text from the changeset
//! passes `gate`.

mod access;
mod copies;
mod doubt;
mod gate;
mod masked;
mod names;
mod outlook;
mod shown;
mod summary;
mod unexplained;

pub use gate::refusal;
pub use names::Names;
use policy_diff_inventory::Secrets;
use policy_diff_report::{Part, Remedy, Report, SCHEMA, Subject};
use policy_diff_source::sorting::{distinct, sort_by_cached_key};

use crate::Team;
use crate::access::JudgedDirectory;
use crate::changeset::{Changeset, PairedPart, PartId};
use crate::judge::Assumption;
pub use crate::parts::JudgedPart;

/// `judged` is in the order of [`Changeset::parts`]. `notes` quote nothing of the changeset.
pub fn report(
    changeset: &Changeset,
    names: &Names,
    judged: Vec<JudgedPart>,
    directories: &[JudgedDirectory],
    team: &Team,
    notes: Vec<String>,
) -> Report {
    let secrets = &changeset.secrets;
    let wants = judged.iter().flat_map(|part| &part.judgement.wants);
    let wants = distinct(wants.chain(directories.iter().flat_map(|own| &own.wants)).copied());
    let part_count = judged.len();
    let (mut judged, mut subjects) = (judged.into_iter(), Vec::with_capacity(changeset.subjects.len()));
    let (mut outlooks, mut drifts) = (Vec::new(), Vec::new());
    for (at, subject) in changeset.subjects.iter().enumerate() {
        let first = outlooks.len();
        let parts = subject.parts.iter().enumerate().zip(&mut judged).map(|((index, paired), judged)| {
            if judged.judgement.is_edited() {
                outlooks.push(judged.judgement.outlook.clone().filter(|_| !judged.is_sensitive));
                drifts.push(subject.drift);
            }
            let project = if judged.is_sensitive { masked::part } else { shown::part };
            let name = names.part(PartId { subject: at, part: index });
            (
                Part { fingerprint: judged.fingerprint, ..project(name, paired, judged.judgement, secrets) },
                judged.sharing,
            )
        });
        let (parts, sharing): (Vec<_>, Vec<_>) = parts.unzip();
        let (verdict, headline) = summary::of_parts(&parts);
        let headline = outlook::headline(&outlooks[first..]).unwrap_or(headline);
        let event = subject.event.as_deref().map(|event| gate::text(event, secrets));
        let id = names.subject(at).into();
        subjects.push((Subject { id, verdict, headline, event, drift: subject.drift, parts }, sharing));
    }
    let (access, unexplained) = access::all(directories, secrets, team);
    outlooks.extend(unexplained.iter().map(|_| None));
    subjects.extend(unexplained.into_iter().map(|subject| (subject, Vec::new())));
    sort_by_cached_key(&mut subjects, |(subject, _)| summary::rank(subject));
    let subjects = copies::give_detail_once(subjects, part_count);
    let (verdict, headline) = summary::of_subjects(&subjects, changeset);
    // A plan's edits undo its drift, so the two do not add up.
    let is_one_way = drifts.iter().all(|drift| *drift == drifts[0]);
    let headline = outlook::headline(&outlooks).filter(|_| is_one_way).unwrap_or(headline);
    Report {
        schema: SCHEMA,
        verdict,
        headline,
        summary: summary::counts(&subjects),
        sources: changeset.sources.clone(),
        subjects,
        access,
        skipped: changeset.skipped,
        notes: changeset.notes.iter().map(|note| gate::sentence(note, secrets)).chain(notes).collect(),
        wants,
        gate: None,
    }
}

/// The pairing's, which quote addresses and no values. One that holds a secret all the same is left out.
fn paired_remedies(paired: &PairedPart, secrets: &Secrets) -> Vec<Remedy> {
    paired.remedies.iter().filter(|remedy| !secrets.is_in_text(&remedy.advice)).cloned().collect()
}

/// The judgement's own, then those of the readers and the pairing.
fn assumptions(own: Vec<Assumption>, paired: &PairedPart, may_quote: bool, secrets: &Secrets) -> Vec<String> {
    const MOST_NAMES: usize = 4;
    let sentence = |assumption| match assumption {
        Assumption::General(sentence) => sentence,
        Assumption::Redefined(sentence) if may_quote => gate::sentence(&sentence, secrets),
        Assumption::Redefined(_) => "A reference rests on something that changed.".into(),
        Assumption::SameValues { shown, overlap_nothing } => {
            let more = (shown.len() > MOST_NAMES).then(|| "…".to_owned());
            let names: Vec<_> = shown.into_iter().take(MOST_NAMES).chain(more).filter(|_| may_quote).collect();
            let names = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
            let overlap = if overlap_nothing { ", and that value overlaps no other in the policy" } else { "" };
            format!("Each reference{names} has the same value on both sides{overlap}.")
        }
    };
    own.into_iter().map(sentence).chain(paired.assumptions.iter().map(|text| gate::sentence(text, secrets))).collect()
}
