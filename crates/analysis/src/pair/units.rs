//! Pairs each unit of two trees alone, and merges the results.

use policy_diff_inventory::{Diff, Secrets, Survey, Unit, Unread};
use policy_diff_report::{Cause, PerSide, Sources};
use policy_diff_source::Span;
use policy_diff_source::wording::some_of;

use super::drafts::without_repeats;
use super::pair_whole;
use crate::changeset::{Changeset, Content, HeldBy, PairedPart, PairedSubject, Relation, Unjudged};
use crate::directory::Directory;

const OTHER_FORM: &str = "This file speaks of access, in a form that is not read.";
const UNPLACED: &str =
    "These edits lie outside any statement, and the diff does not show what they are part of or feed.";

pub fn pair_survey(survey: Survey, account: Option<&str>) -> Changeset {
    let Survey { units, mut unread, mut notes } = survey;
    let (mut changed, mut forms, mut secrets) = (Vec::new(), Vec::new(), Secrets::default());
    let (mut skipped, mut identical, mut identities) = (0, 0, 0);
    for Unit { name, inventories } in units {
        forms.extend(inventories.iter().filter(|side| !side.resources.is_empty()).map(|side| side.form));
        let mut own = match pair_whole(inventories, Span::BUILT_IN, account) {
            Ok(own) => own,
            Err(refusal) => {
                unread.push(Unread {
                    path: name,
                    refusal: Some(refusal.message),
                    fault: None,
                    lines: PerSide::default(),
                    texts: Vec::new(),
                });
                continue;
            }
        };
        let count = own.subjects.len();
        own.subjects.retain(|subject| subject.event.is_some() || !subject.parts.iter().all(PairedPart::is_identical));
        identical += count - own.subjects.len();
        identities = renumber(&mut own.subjects, identities);
        skipped += own.skipped;
        notes.append(&mut own.notes);
        secrets.absorb(own.secrets);
        own.directories.retain(Directory::may_differ);
        changed.push((name, own.subjects, own.directories));
    }
    let are_several = changed.iter().filter(|(_, subjects, _)| !subjects.is_empty()).count() > 1;
    let (mut subjects, mut directories) = (Vec::new(), Vec::new());
    for (name, own, own_directories) in changed {
        let prefix = if are_several { format!("{name}: ") } else { String::new() };
        directories.extend(own_directories.into_iter().map(|own| Directory { prefix: prefix.clone(), ..own }));
        for mut subject in own {
            subject.full_id = if subject.id == "policy" { name.clone() } else { format!("{name}: {}", subject.id) };
            if are_several {
                subject.id = subject.full_id.clone();
            }
            subjects.push(subject);
        }
    }
    subjects.extend(unread.into_iter().map(unread_subject));
    match identical {
        0 => {}
        1 => notes.push("1 subject is identical on both sides, and is not listed.".into()),
        count => notes.push(format!("{count} subjects are identical on both sides, and are not listed.")),
    }
    let form = if forms.is_empty() { "files".into() } else { some_of(&without_repeats(forms)) };
    let sources = Sources { before: form.clone(), after: Some(form), plan: false, sensitive: secrets.in_clear() };
    Changeset {
        sources,
        subjects,
        directories,
        skipped,
        notes: without_repeats(notes),
        secrets,
        is_of_trees: true,
        relation: Relation::Edit,
    }
}

pub fn pair_diff(Diff { form, next_step, mut survey }: Diff, account: Option<&str>) -> Changeset {
    let unread = std::mem::take(&mut survey.unread);
    let mut changeset = pair_survey(survey, account);
    for Unread { path, refusal, lines, .. } in unread {
        let gap = refusal.map(|why| PairedPart::new("what is not shown", Content::Gap(Cause::HiddenByPlan, why)));
        let has_lines = lines.iter().any(|side| !side.is_empty());
        let edits =
            has_lines.then(|| PairedPart::new("edited lines", Content::Arguments(lines, Unjudged::Because(UNPLACED))));
        let parts = gap.into_iter().chain(edits).collect();
        changeset.subjects.push(PairedSubject::new(path, parts));
    }
    let parts = changeset.subjects.iter_mut().flat_map(|subject| &mut subject.parts);
    parts.for_each(|part| part.step_to_rest = Some(next_step));
    changeset.directories.iter_mut().for_each(Directory::leave_open);
    (changeset.sources.before, changeset.sources.after) = (form.into(), None);
    changeset
}

/// Renumbers one unit's identities to follow those of earlier units. Returns the first number that is still free.
fn renumber(subjects: &mut [PairedSubject], first: usize) -> usize {
    let mut free = first;
    for part in subjects.iter_mut().flat_map(|subject| &mut subject.parts) {
        let identities = match &mut part.held_by {
            HeldBy::Nobody => continue,
            HeldBy::Only(identity) => std::slice::from_mut(identity),
            HeldBy::AmongOthers(identities) => identities,
        };
        for identity in identities {
            *identity += first;
            free = free.max(*identity + 1);
        }
    }
    free
}

fn unread_subject(Unread { path, refusal, fault, lines, texts }: Unread) -> PairedSubject {
    let has_lines = lines.iter().any(|side| !side.is_empty());
    // A file of another form is not at fault, so the next step is not to correct it.
    let cause = if refusal.is_some() { Cause::Unreadable } else { Cause::Reference };
    let why = refusal.or_else(|| (!has_lines).then(|| OTHER_FORM.into()));
    let gap = why.map(|why| PairedPart { fault, ..PairedPart::new("file", Content::Gap(cause, why)) });
    let edits =
        has_lines.then(|| PairedPart::new("edited lines", Content::Arguments(lines, Unjudged::Because(OTHER_FORM))));
    let parts = gap.into_iter().chain(edits).map(|part| PairedPart { context: texts.clone(), ..part });
    PairedSubject::new(path, parts.collect())
}
