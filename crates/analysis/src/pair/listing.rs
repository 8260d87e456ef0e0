//! Decides which subjects and parts the report lists, and counts the rest.

use policy_diff_inventory::{Event, Gap, Resource, ResourceKind, Section};
use policy_diff_report::{PerSide, Reason, Side};
use policy_diff_source::sorting::sort_by_cached_key;
use policy_diff_source::wording::some_of;
use policy_diff_source::{Origin, Text};
use rustc_hash::FxHashMap;

use super::drafts::{Draft, without_repeats};
use super::remarks::{RemarkKind, gap_part, noise};
use super::sides::{Occasion, ResourcePair, Sides};
use crate::changeset::{PairedPart, PairedSubject};
use crate::directory::Directory;

#[derive(Default)]
pub struct Listed {
    pub subjects: Vec<PairedSubject>,
    pub directory: Directory,
    /// Resources that do not bear on access.
    pub skipped: usize,
    /// Resources that a plan changes, but not in any policy.
    pub untouched: Vec<String>,
    /// What only one side's form shows.
    pub not_compared: Vec<String>,
}

pub fn list(sides: Sides, mut drafts: Vec<Draft>) -> Listed {
    let mut listed = Listed::default();
    let Some(events) = sides.events() else {
        drafts.into_iter().for_each(|draft| listed.add_compared(draft, sides));
        return listed;
    };
    sort_by_cached_key(&mut drafts, |draft| draft.resources().map(|resource| resource.span).min());
    let is_drift = matches!(sides.occasion, Occasion::Drifted(_));
    drafts.into_iter().for_each(|draft| listed.add_planned(draft, events, is_drift));
    listed
}

impl Listed {
    /// For two inputs, lists everything that both can show, changed or not.
    fn add_compared(&mut self, mut draft: Draft, sides: Sides) {
        let is_shown = |pair: &&ResourcePair| {
            Side::BOTH.iter().all(|side| pair.sides[*side].is_some() || sides.proves_absence(*side))
        };
        let is_identity = draft.resources().any(|resource| resource.kind.is_identity());
        let left_out = without_repeats(std::mem::take(&mut draft.not_compared));
        if draft.parts.is_empty() && !draft.pairs.iter().any(is_shown) {
            self.not_compared.extend((is_identity || !left_out.is_empty()).then(|| draft.id.to_owned()));
        } else if !left_out.is_empty() {
            draft
                .assumptions
                .push(format!("Only one side shows {}, which the verdict leaves out.", some_of(&left_out)));
            self.not_compared.extend(left_out);
        } else if is_identity || is_bare(&draft) || draft.resources().any(|resource| !resource.arguments.is_empty()) {
            draft.keep_listed();
        }
        if !draft.resources().any(Resource::is_about_access) {
            draft.parts.retain(|part| !part.is_identical());
            self.skipped += usize::from(draft.parts.is_empty());
        }
        let is_owner = |own: &Resource| own.shown_as.as_ref() == Some(&own.address);
        let owner = draft.pairs.iter().find(|pair| pair.latest().is_some_and(is_owner));
        let event = match (owner, &draft.pairs[..]) {
            _ if is_bare(&draft) => None,
            (Some(pair), _) | (_, [pair]) => match pair.sides {
                PerSide { before: None, .. } => Some("added"),
                PerSide { before: Some(old), after: None } if sides.leaves_behind(old) => Some("forgotten"),
                PerSide { after: None, .. } => Some("removed"),
                _ => None,
            },
            _ => Some("replaced"),
        };
        self.subjects.extend(draft.into_subject(event.map(str::to_owned), false));
    }

    /// For a plan, lists a resource only if there is something to report.
    fn add_planned(&mut self, mut draft: Draft, events: &FxHashMap<Text, Event>, is_drift: bool) {
        let words = |address: &str| events.get(address).and_then(|event| event.words.clone());
        if let Some(PerSide { before, after }) = draft.recreated() {
            let mut old = Draft::new(&before.address);
            old.add(RemarkKind::ignored(
                Reason::PolicyRecreated,
                format!("{} takes its place, under the same name", after.address),
            ));
            self.subjects.extend(old.into_subject(words(&before.address), is_drift));
        }
        let (id, event) = (draft.id, events.get(draft.id));
        let holds_policy =
            draft.resources().any(|resource| resource.is_about_access() || resource.kind == ResourceKind::Document);
        match event {
            Some(event) => keep_news(&mut draft, event, holds_policy),
            None => draft.parts.retain(|part| !part.is_identical()),
        }
        let is_untouched = holds_policy && !is_bare(&draft);
        match draft.into_subject(words(id), is_drift) {
            Some(subject) => self.subjects.push(subject),
            None if event.is_none() => {}
            None if is_untouched => self.untouched.push(id.to_owned()),
            None => self.skipped += 1,
        }
    }
}

/// Whether the subject is a bare document, with no address of its own.
fn is_bare(draft: &Draft) -> bool {
    draft.id == Section::Policy.name()
}

/// Keeps the parts that differ, and adds what the paste leaves unjudged.
fn keep_news(draft: &mut Draft, event: &Event, holds_policy: bool) {
    for part in &mut draft.parts {
        if part.documents().any(|document| event.respaced.binary_search(&document.root.span.start()).is_ok()) {
            part.ignored.push(noise(Reason::Layout, "The plan says that only whitespace changes"));
        }
    }
    // Plan text prints a sensitive value only when something about it changes.
    let is_news = |part: &PairedPart| {
        !part.is_identical() || part.documents().any(|document| document.root.is_unknown_by(&Origin::Sensitive))
    };
    let is_visible = |part: &PairedPart| part.documents().all(|document| document.root.as_unknown().is_none());
    let has_news = draft.parts.iter().any(is_news);
    draft.parts.retain(|part| if has_news { is_news(part) } else { event.is_notable && is_visible(part) });
    let gaps = without_repeats(draft.resources().flat_map(|resource| resource.gaps.clone()).collect());
    // A cut paste keeps its verdict over the lines that it has.
    draft.parts.extend(gaps.into_iter().filter(|gap| *gap != Gap::Cut || !has_news).map(gap_part));
    if (holds_policy && event.is_notable) || !draft.assumptions.is_empty() {
        draft.keep_listed();
    }
}
