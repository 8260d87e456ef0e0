//! Judges each part of a changeset, and gives its copies the same judgement.

use policy_diff_report::{ActionGroup, Location, Shift};
use policy_diff_source::limits::MAX_CHANGES;
use policy_diff_source::{Diagnostic, Parsed, Span};

use crate::Team;
use crate::changeset::{Changeset, PairedPart, PairedSubject};
use crate::fingerprint::{Edits, Fingerprinter};
use crate::judge::{Judge, Judgement};
use crate::likeness::{copies, places};
use crate::load::{Loaded, Loader};
use crate::locate::Locator;
use crate::prepare::Preparer;
use crate::project::{self, Names};

/// So many names of actions take as much memory as a change.
const NAMES_PER_CHANGE: usize = 32;

pub struct JudgedPart {
    pub judgement: Judgement,
    pub is_sensitive: bool,
    pub fingerprint: Option<String>,
    /// Set if it shares its judgement. Only the first of those parts to be judged has statements and actions.
    pub sharing: Option<Sharing>,
}

pub struct Sharing {
    /// The same for all that share the judgement, and less than the number of parts.
    pub class: usize,
    pub places: Vec<Location>,
}

/// What the copies of a part take from it.
struct Original {
    judgement: Judgement,
    edits: Edits,
    places: Vec<Location>,
}

/// In the order of [`Changeset::parts`].
pub fn judge(
    changeset: &Changeset,
    loader: Loader,
    locator: &Locator,
    names: &Names,
    team: &Team,
) -> Parsed<Vec<JudgedPart>> {
    // Among many subjects, one invalid document should not cost the answer for the rest.
    let is_lenient = changeset.sources.plan || changeset.is_of_trees || changeset.subjects.len() > 1;
    let classes = copies(changeset, locator, !team.rules.is_empty());
    let mut preparer = Preparer::new(changeset, loader, names, &classes);
    let mut judge = Judge::new(loader, locator, changeset.relation, &team.rules);
    let fingerprinter = Fingerprinter { key: team.key, secrets: &changeset.secrets };
    let parts: Vec<_> = changeset.parts().collect();
    let mut originals: Vec<Option<Box<Original>>> = parts.iter().map(|_| None).collect();
    let mut judged: Vec<_> = parts.iter().map(|_| None).collect();
    let mut prints = vec![None; parts.len()];
    let mut changes = 0;
    for (done, at) in preparer.order().into_iter().enumerate() {
        team.tell(crate::Progress::Judging { done, total: parts.len() });
        let ((id, subject, part), prepared) = (parts[at], preparer.take(at));
        let is_sensitive = prepared.is_sensitive;
        let class = classes[at].filter(|_| !is_sensitive && prepared.borrowed.iter().all(Vec::is_empty));
        let copy = class.map(|class| Sharing { class, places: places(part, locator) });
        let (judgement, edits) = match copy.as_ref().and_then(|copy| Some((copy, originals[copy.class].as_ref()?))) {
            Some((copy, original)) => {
                let judgement = original.judgement.clone().shifted(&Shift::between(&original.places, &copy.places));
                (judge.with_own_remedies(subject, part, judgement), original.edits.clone())
            }
            None => {
                let loaded = match loader.part(part, prepared.borrowed) {
                    Err(invalid) if !is_lenient => {
                        return Err(project::refusal(invalid, is_sensitive, &changeset.secrets));
                    }
                    loaded => loaded,
                };
                let edits = fingerprinter.edits_to_documents(part, loaded.as_ref().ok());
                let mut judgement = judge_choices(&mut judge, loader, (subject, part), loaded, is_sensitive);
                if let Some(Sharing { class, places }) = &copy {
                    let (judgement, edits, places) = (judgement.outline(), edits.clone(), places.clone());
                    originals[*class] = Some(Box::new(Original { judgement, edits, places }));
                }
                (judgement, edits)
            }
        };
        changes += judgement.changes.len() + action_names(&judgement) / NAMES_PER_CHANGE;
        if changes > MAX_CHANGES {
            let message = format!("The report is over the limit of {MAX_CHANGES} changes.");
            return Err(Diagnostic::at(Span::BUILT_IN, message).suggest("Compare a part of the input."));
        }
        let is_masked = is_sensitive || names.hide_a_secret(id, subject, part);
        prints[at] =
            fingerprinter.of_part(subject, part, Some(edits).filter(|_| !judgement.is_equivalent()), is_masked);
        judged[at] = Some(JudgedPart { judgement, is_sensitive, fingerprint: None, sharing: copy });
    }
    let with_print = |(part, fingerprint)| JudgedPart { fingerprint, ..part };
    Ok(judged.into_iter().flatten().zip(fingerprinter.of_all(changeset, &prints)).map(with_print).collect())
}

fn action_names(judgement: &Judgement) -> usize {
    let count = |groups: &[ActionGroup]| groups.iter().map(|group| group.actions.len()).sum::<usize>();
    judgement.actions.as_ref().map_or(0, |delta| count(&delta.gained) + count(&delta.lost))
}

/// A choice that both sides hold is shown whole, unless making it gives another verdict.
fn judge_choices(
    judge: &mut Judge,
    loader: Loader,
    (subject, part): (&PairedSubject, &PairedPart),
    loaded: Parsed<Loaded>,
    is_sensitive: bool,
) -> Judgement {
    let borrowed = loaded.as_ref().ok().and_then(Loaded::borrowed_beside_choices);
    let judgement = judge.part(subject, part, loaded, is_sensitive);
    match borrowed.filter(|_| !judgement.is_equivalent()) {
        Some(borrowed) => {
            judgement.corrected_by(judge.part(subject, part, loader.exhaustively(part, borrowed), is_sensitive))
        }
        None => judgement,
    }
}
