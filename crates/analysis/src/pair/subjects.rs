//! Gathers parts and remarks into the subjects that the report lists.

use std::mem::take;

use policy_diff_inventory::{AttachedTo, Event, Gap, Resource, ResourceKind, Section};
use policy_diff_report::{Ignored, PerSide, Reason, Side};
use policy_diff_source::Origin;
use policy_diff_source::wording::some_of;
use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{PlacedPart, shown_on};
use super::placements::{destroy_may_undo, is_left_behind, stays_in_aws};
use super::targets::Targets;
use super::{Bond, Occasion, Remark, RemarkKind, ResourcePair, Sides, arguments, distinct, gap_part};
use crate::changeset::{Content, PairedPart, PairedSubject};

#[derive(Default)]
pub struct Listed {
    pub subjects: Vec<PairedSubject>,
    /// Resources that do not bear on access.
    pub skipped: usize,
    /// Those that a plan changes, but in none of their policies.
    pub untouched: Vec<String>,
    /// What only one side's form shows.
    pub not_compared: Vec<String>,
}

/// All that is to be shown under one id.
#[derive(Default)]
struct Draft<'a> {
    /// Two, if the thing at one address is replaced by another.
    pairs: Vec<&'a ResourcePair<'a>>,
    parts: Vec<PairedPart>,
    /// The pairs that its parts rest on, its own first.
    rests_on: Vec<usize>,
    remarks: Vec<RemarkKind>,
}

pub fn list<'a>(sides: Sides<'a>, targets: &Targets<'a>, parts: Vec<PlacedPart>, remarks: Vec<Remark>) -> Listed {
    let (mut drafts, mut by_id, mut places) = (Vec::<Draft>::new(), FxHashMap::default(), Vec::new());
    for (index, pair) in targets.pairs.iter().enumerate() {
        let place = *by_id.entry((pair.latest().map(|resource| &resource.kind), pair.id())).or_insert(drafts.len());
        drafts.resize_with(drafts.len().max(place + 1), Draft::default);
        drafts[place].pairs.extend(pair.is_compared().then_some(pair));
        drafts[place].rests_on.push(index);
        places.push(place);
    }
    for PlacedPart { shown_on, rests_on, mut part } in parts {
        let draft = &mut drafts[places[shown_on]];
        if let Some(own) =
            targets.pairs[shown_on].latest().filter(|_| draft.pairs.len() > 1 && part.name == part.bare_name)
        {
            part.name.extend(own.name.as_ref().map(|name| format!(" of {} {}", own.kind.noun(), name.shown())));
        }
        draft.parts.push(part);
        draft.rests_on.extend(rests_on);
    }
    for Remark { pair, target, kind } in remarks {
        drafts[places[shown_on(sides, targets, pair, target)]].remarks.push(kind);
    }
    if sides.events().is_some() {
        drafts.sort_by_cached_key(|draft| draft.resources().map(|resource| resource.span).min());
    }
    let mut listed = Listed::default();
    for mut draft in drafts.into_iter().filter(|draft| !draft.pairs.is_empty()) {
        draft.add_unmodelled_changes(sides, targets);
        draft.warn_of_recreation(sides);
        match sides.events() {
            Some(events) => draft.list_in_plan(sides, events, &mut listed),
            None => draft.list_in_comparison(sides, &mut listed),
        }
    }
    listed.not_compared = distinct_in_order(take(&mut listed.not_compared));
    listed
}

impl<'a> Draft<'a> {
    fn resources(&self) -> impl Iterator<Item = &'a Resource> {
        self.pairs.iter().flat_map(|pair| pair.sides.into_iter().flatten())
    }

    fn recreated(&self) -> Option<PerSide<&'a Resource>> {
        self.pairs.iter().filter(|pair| pair.bond == Bond::Name).find_map(|pair| pair.both())
    }

    fn warn_of_recreation(&mut self, sides: Sides) {
        let recreated =
            self.recreated().filter(|both| both.after.bears_on_access() && !is_left_behind(sides, both.before));
        let warning =
            recreated.filter(|_| sides.will_be_applied()).map(|both| destroy_may_undo(both.before, both.after));
        self.remarks.extend(warning.map(RemarkKind::Warning));
    }

    fn add_unmodelled_changes(&mut self, sides: Sides, targets: &Targets) {
        for pair in self.pairs.clone() {
            let Some(changed) = arguments::changed(pair) else { continue };
            let absent_from = Side::BOTH.into_iter().find(|side| pair.sides[*side].is_none());
            match (absent_from, pair.sides.before) {
                (Some(Side::After), Some(old)) if is_left_behind(sides, old) => self.remarks.push(stays_in_aws(old)),
                (Some(side), _) if !sides.proves_absence(side) => {
                    self.remarks.push(RemarkKind::NotCompared(pair.id().to_owned()))
                }
                _ => self.parts.push(changed),
            }
        }
        let rests_on = distinct_in_order(take(&mut self.rests_on));
        let others = || rests_on.iter().filter_map(|&index| targets.resource(index, Side::After));
        let is_shared = |section: &Section| {
            others()
                .flat_map(|other| &other.attachments)
                .any(|each| each.to != AttachedTo::Itself && each.section == *section)
        };
        self.parts.extend(self.pairs.iter().filter_map(|pair| arguments::new_takeover(sides, pair, is_shared)));
        if self.parts.is_empty() && self.resources().all(|resource| resource.arguments.is_empty()) {
            return;
        }
        let mut assumptions = Vec::new();
        for pair in rests_on.iter().map(|&index| &targets.pairs[index]) {
            self.parts.extend(arguments::changed_identity(sides, pair));
            assumptions.extend(assumptions_of(sides, pair));
        }
        self.parts
            .iter_mut()
            .take(1)
            .for_each(|first| first.assumptions.extend(distinct_in_order(take(&mut assumptions))));
    }

    fn list_in_comparison(mut self, sides: Sides, listed: &mut Listed) {
        let is_identity = self.resources().any(|resource| resource.kind.is_identity());
        let is_shown = self
            .pairs
            .iter()
            .any(|pair| Side::BOTH.iter().all(|side| pair.sides[*side].is_some() || sides.proves_absence(*side)));
        let left_out = self.remarks.extract_if(.., |remark| matches!(remark, RemarkKind::NotCompared(_)));
        let left_out =
            left_out.filter_map(|remark| if let RemarkKind::NotCompared(what) = remark { Some(what) } else { None });
        let left_out = distinct_in_order(left_out.collect());
        let id = self.pairs[0].id();
        if !is_shown && self.parts.is_empty() {
            listed.not_compared.extend((is_identity || !left_out.is_empty()).then(|| id.to_owned()));
        } else if self.parts.is_empty()
            && self.remarks.is_empty()
            && left_out.is_empty()
            && self.is_an_empty_side(is_identity)
        {
            self.parts.push(blank_part());
        }
        listed.skipped +=
            usize::from(self.resources().all(|resource| !resource.bears_on_access()) && self.parts.is_empty());
        if let Some(first) = self.parts.first_mut().filter(|_| !left_out.is_empty()) {
            first
                .assumptions
                .push(format!("Only one side shows {}, which the verdict leaves out.", some_of(&left_out)));
        }
        listed.not_compared.extend(left_out.into_iter().filter(|_| is_shown));
        let event = match self.pairs[..] {
            _ if id == Section::Policy.name() => None,
            [ResourcePair { sides: PerSide { before: None, .. }, .. }] => Some("added"),
            [ResourcePair { sides: PerSide { before: Some(old), after: None }, .. }] => {
                Some(if is_left_behind(sides, old) { "forgotten" } else { "removed" })
            }
            [_] => None,
            _ => Some("replaced"),
        };
        listed.subjects.extend(self.into_subject(sides, id.to_owned(), event.map(str::to_owned)));
    }

    /// It is there to be compared, and has no policy at all.
    fn is_an_empty_side(&self, is_identity: bool) -> bool {
        is_identity
            || self
                .resources()
                .any(|resource| !resource.arguments.is_empty() || &*resource.address == Section::Policy.name())
    }

    /// A plan lists a resource only if there is something to say of it.
    fn list_in_plan(mut self, sides: Sides, events: &FxHashMap<policy_diff_source::Text, Event>, listed: &mut Listed) {
        let (id, is_drift) = (self.pairs[0].id(), matches!(sides.occasion, Occasion::Drifted(_)));
        let resting = Event::default();
        let event = events.get(id).unwrap_or(&resting);
        let bears_on_access = self.resources().any(Resource::bears_on_access)
            || self.resources().any(|r| r.kind == ResourceKind::Document);
        let gaps = distinct(self.resources().flat_map(|resource| resource.gaps.clone()).collect());
        let assumptions = self.parts.first_mut().map(|first| take(&mut first.assumptions));
        let assumptions =
            assumptions.unwrap_or_else(|| distinct(self.resources().flat_map(|r| r.assumptions.clone()).collect()));
        for part in &mut self.parts {
            if documents_in(part).any(|document| event.respaced.binary_search(&document.root.span.start()).is_ok()) {
                part.ignored.push(Ignored {
                    reason: Reason::Layout,
                    detail: "The plan says that only whitespace changes".into(),
                    count: 1,
                });
            }
        }
        // Plan text prints a sensitive value only when something about it changes.
        let has_news = |part: &PairedPart| {
            !part.is_identical()
                || (events.contains_key(id)
                    && documents_in(part).any(|document| document.root.is_unknown_by(&Origin::Sensitive)))
        };
        if self.parts.iter().any(has_news) {
            self.parts.retain(has_news);
        } else {
            self.parts.retain(|part| {
                event.is_notable
                    && !part.is_blank()
                    && documents_in(part).all(|document| document.root.as_unknown().is_none())
            });
            self.parts.extend(gaps.iter().filter(|gap| **gap == Gap::Cut).copied().map(gap_part));
        }
        self.parts.extend(gaps.into_iter().filter(|gap| *gap != Gap::Cut).map(gap_part));
        let is_worth_saying =
            events.contains_key(id) && ((bears_on_access && event.is_notable) || !assumptions.is_empty());
        self.parts.extend((self.parts.is_empty() && is_worth_saying).then(blank_part));
        self.parts.iter_mut().take(1).for_each(|first| first.assumptions.clone_from(&assumptions));
        let prefix = if is_drift { "drift:" } else { "" };
        let replaced = self.recreated();
        if let Some(both) = replaced.filter(|_| bears_on_access) {
            let detail = format!("{} takes its place, under the same name", both.after.address);
            let part = PairedPart {
                ignored: vec![Ignored { reason: Reason::PolicyRecreated, detail, count: 1 }],
                ..blank_part()
            };
            let event = events.get(&both.before.address).and_then(|event| event.words.clone());
            listed.subjects.push(PairedSubject {
                id: format!("{prefix}{}", both.before.address),
                event,
                drift: is_drift,
                account: None,
                parts: vec![part],
            });
        }
        match self.into_subject(sides, format!("{prefix}{id}"), event.words.clone()) {
            Some(subject) => listed.subjects.push(subject),
            None if !events.contains_key(id) => {}
            None if bears_on_access && id != Section::Policy.name() => listed.untouched.push(id.to_owned()),
            None => listed.skipped += 1,
        }
    }

    /// `None` if there is nothing to show.
    fn into_subject(mut self, sides: Sides, id: String, event: Option<String>) -> Option<PairedSubject> {
        let accounts = distinct(self.resources().filter_map(|resource| resource.scope.account.clone()).collect());
        let (mut ignored, mut warnings) = (Vec::new(), Vec::new());
        for remark in self.remarks {
            match remark {
                RemarkKind::Ignored(noise) => ignored.push(noise),
                RemarkKind::Warning(warning) => warnings.push(warning),
                RemarkKind::Gap(name, cause, why) => self.parts.push(PairedPart::new(name, Content::Gap(cause, why))),
                RemarkKind::NotCompared(_) => {}
            }
        }
        ignored.dedup();
        warnings.dedup();
        self.parts.extend((self.parts.is_empty() && !(ignored.is_empty() && warnings.is_empty())).then(blank_part));
        let first = self.parts.first_mut()?;
        first.ignored.extend(ignored);
        first.warnings.extend(warnings);
        let account = accounts.first().filter(|_| accounts.len() == 1).cloned();
        Some(PairedSubject {
            id,
            event,
            drift: matches!(sides.occasion, Occasion::Drifted(_)),
            account,
            parts: self.parts,
        })
    }
}

fn assumptions_of(sides: Sides, pair: &ResourcePair) -> Vec<String> {
    let resources = || pair.sides.into_iter().flatten();
    let mut assumptions: Vec<_> = resources().flat_map(|resource| resource.assumptions.clone()).collect();
    if !sides.are_alike() || pair.both().is_none() {
        let conditional = resources().filter(|resource| !resource.conditions.is_empty());
        assumptions.extend(
            conditional.map(|resource| {
                format!("{} is made only under a condition, which is taken to hold.", resource.address)
            }),
        );
    }
    if let Some(PerSide { before, after }) = pair.both()
        && before.kind.is_identity()
        && sides.are_alike()
        && before.name != after.name
        && (pair.bond == Bond::OnlyOnes || after.name.is_none())
    {
        assumptions.push(format!(
            "The {}'s name differs between the sides. Only its policies are compared.",
            before.kind.noun()
        ));
    }
    assumptions
}

fn documents_in(part: &PairedPart) -> impl Iterator<Item = &policy_diff_inventory::Document> {
    let sides = if let Content::Documents(sides) = &part.content { Some(sides) } else { None };
    sides.into_iter().flat_map(|sides| sides.iter().flatten())
}

fn blank_part() -> PairedPart {
    PairedPart::new(Section::Policy.name(), Content::Documents(PerSide::default()))
}

fn distinct_in_order<T: Clone + Eq + std::hash::Hash>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.clone()));
    items
}
