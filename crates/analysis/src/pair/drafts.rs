//! Gathers all that is to be shown under each subject.

use std::hash::Hash;

use policy_diff_inventory::{AttachedTo, Attachment, Resource, Section};
use policy_diff_report::{Ignored, PerSide, Remedy, Side, Warning};
use policy_diff_source::{Node, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments;
use super::parts::PlacedPart;
use super::pools::shown_on;
use super::remarks::{Remark, RemarkKind};
use super::sides::{Bond, ResourcePair, Sides};
use super::targets::Targets;
use crate::changeset::{Content, PairedPart, PairedSubject};

#[derive(Default)]
pub struct Draft<'a> {
    pub id: &'a str,
    /// Two, if the thing at one address is replaced by another.
    pub pairs: Vec<&'a ResourcePair<'a>>,
    pub parts: Vec<PairedPart>,
    /// This field and the next three go on the subject's first part.
    pub assumptions: Vec<String>,
    pub ignored: Vec<Ignored>,
    pub warnings: Vec<Warning>,
    remedies: Vec<Remedy>,
    /// What only one side's form shows.
    pub not_compared: Vec<String>,
    /// The accounts of the subject's resources and of their targets.
    accounts: Vec<Text>,
    /// The pairs that the subject's parts depend on, its own first.
    rests_on: Vec<usize>,
}

pub fn gather<'a>(
    sides: Sides<'a>,
    targets: &Targets<'a>,
    parts: Vec<PlacedPart>,
    remarks: Vec<Remark>,
) -> Vec<Draft<'a>> {
    let (mut drafts, mut by_id, mut places) = (Vec::<Draft>::new(), FxHashMap::default(), Vec::new());
    for (index, pair) in targets.pairs.iter().enumerate() {
        // A SAM function and the role that is made for it are one subject.
        let kind = pair.latest().filter(|own| own.shown_as.is_none()).map(|own| &own.kind);
        let place = *by_id.entry((kind, pair.id())).or_insert_with(|| {
            drafts.push(Draft::new(pair.id()));
            drafts.len() - 1
        });
        drafts[place].pairs.extend(pair.is_compared().then_some(pair));
        drafts[place].rests_on.push(index);
        places.push(place);
    }
    for PlacedPart { shown_on, rests_on, mut part } in parts {
        let draft = &mut drafts[places[shown_on]];
        if let Some(own) = targets.pairs[shown_on]
            .latest()
            .filter(|own| draft.pairs.len() > 1 && own.shown_as.is_none() && part.name == part.bare_name)
        {
            part.name.extend(own.name.as_ref().map(|name| format!(" of {} {}", own.kind.noun(), name.shown())));
        }
        draft.parts.push(part);
        draft.rests_on.extend(rests_on);
    }
    for Remark { pair, target, kind } in remarks {
        drafts[places[shown_on(sides, targets, pair, target)]].add(kind);
    }
    drafts.retain(|draft| !draft.pairs.is_empty());
    for draft in &mut drafts {
        draft.add_changed_arguments(sides);
        draft.add_what_it_rests_on(sides, targets);
        let recreated = draft.recreated().filter(|both| sides.will_be_applied() && !sides.leaves_behind(both.before));
        recreated.into_iter().for_each(|both| draft.add(RemarkKind::destroy_may_undo(both.before, both.after)));
    }
    drafts
}

/// A resource's values that may bear on access.
fn declared_values(resource: &Resource) -> impl Iterator<Item = Node> {
    let arguments = resource.arguments.iter().chain(&resource.locators).map(|argument| argument.value.clone());
    let exists = resource.guard.at(resource.span);
    resource
        .attachments
        .iter()
        .filter_map(Attachment::written)
        .cloned()
        .chain(arguments)
        .chain(resource.name.clone())
        .chain([exists])
}

impl<'a> Draft<'a> {
    pub fn new(id: &'a str) -> Self {
        Self { id, ..Self::default() }
    }

    pub fn resources(&self) -> impl Iterator<Item = &'a Resource> {
        self.pairs.iter().flat_map(|pair| pair.sides.into_iter().flatten())
    }

    /// The resource that is destroyed, and the one that is created under its name.
    pub fn recreated(&self) -> Option<PerSide<&'a Resource>> {
        let is_about_access = self.resources().any(Resource::is_about_access);
        self.pairs.iter().filter(|pair| pair.bond == Bond::Name && is_about_access).find_map(|pair| pair.both())
    }

    pub fn add(&mut self, remark: RemarkKind) {
        match remark {
            RemarkKind::Ignored(noise) => self.ignored.push(noise),
            RemarkKind::Warning(warning) => self.warnings.push(warning),
            RemarkKind::Remedy(remedy) => self.remedies.push(remedy),
            RemarkKind::Part(part) => self.parts.push(*part),
            RemarkKind::NotCompared(what) => self.not_compared.push(what),
        }
    }

    fn add_changed_arguments(&mut self, sides: Sides) {
        for pair in self.pairs.clone() {
            let Some(changed) = arguments::changed(pair) else { continue };
            let absent_from = Side::BOTH.into_iter().find(|side| pair.sides[*side].is_none());
            self.add(match (absent_from, pair.sides.before) {
                (Some(Side::After), Some(old)) if sides.leaves_behind(old) => RemarkKind::stays_in_aws(old),
                (Some(side), _) if !sides.proves_absence(side) => RemarkKind::NotCompared(pair.id().to_owned()),
                _ => RemarkKind::Part(changed.into()),
            });
        }
    }

    /// Adds changes to the resources that declare the parts or are their targets, since those may change what a part
    /// does.
    fn add_what_it_rests_on(&mut self, sides: Sides, targets: &Targets) {
        let rests_on: Vec<_> = without_repeats(std::mem::take(&mut self.rests_on))
            .into_iter()
            .map(|index| &targets.pairs[index])
            .collect();
        let is_shared = |section: &Section| {
            let mut attachments =
                rests_on.iter().filter_map(|pair| pair.sides.after).flat_map(|other| &other.attachments);
            attachments.any(|attachment| attachment.to != AttachedTo::Itself && attachment.section == *section)
        };
        self.parts.extend(self.pairs.iter().filter_map(|pair| arguments::new_takeover(sides, pair, is_shared)));
        self.parts.extend(self.pairs.iter().filter_map(|pair| arguments::new_import(sides, pair)));
        let has_content = !self.parts.is_empty() || self.resources().any(Resource::has_unmodelled_values);
        for pair in rests_on {
            self.parts.extend(arguments::changed_identity(sides, pair).filter(|_| has_content));
            self.assumptions.extend(assumptions_of(sides, pair));
            self.accounts.extend(pair.sides.iter().flatten().filter_map(|resource| resource.scope.account.clone()));
        }
    }

    /// Makes sure that the subject is listed, even with nothing to judge.
    pub fn keep_listed(&mut self) {
        let blank = || PairedPart::new(Section::Policy.name(), Content::Documents(PerSide::default()));
        self.parts.extend(self.parts.is_empty().then(blank));
    }

    /// `None` if there is nothing to show.
    pub fn into_subject(mut self, event: Option<String>, drift: bool) -> Option<PairedSubject> {
        if !self.ignored.is_empty() || !self.warnings.is_empty() {
            self.keep_listed();
        }
        let is_gap = |part: &PairedPart| matches!(part.content, Content::Gap(..));
        if self.parts.iter().any(is_gap) {
            let declared: Vec<_> = self.resources().flat_map(declared_values).collect();
            self.parts.iter_mut().filter(|part| is_gap(part)).for_each(|part| part.context = declared.clone());
        }
        let accounts = without_repeats(std::mem::take(&mut self.accounts));
        self.ignored.dedup();
        self.warnings.dedup();
        self.remedies.dedup();
        let first = self.parts.first_mut()?;
        first.assumptions.extend(without_repeats(self.assumptions));
        first.ignored.extend(self.ignored);
        first.warnings.extend(self.warnings);
        first.remedies.extend(self.remedies);
        let id = format!("{}{}", if drift { "drift:" } else { "" }, self.id);
        let account = accounts.first().filter(|_| accounts.len() == 1).cloned();
        Some(PairedSubject { event, drift, account, ..PairedSubject::new(id, self.parts) })
    }
}

fn assumptions_of(sides: Sides, pair: &ResourcePair) -> Vec<String> {
    let resources = || pair.sides.into_iter().flatten();
    let mut assumptions: Vec<_> = resources().flat_map(|resource| resource.assumptions.clone()).collect();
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
    if let Some(both) = pair.both().filter(|both| sides.are_alike() && both.before.path != both.after.path) {
        assumptions.push(format!(
            "The {}'s path changes, and so does its ARN. Policies elsewhere that match either are not compared.",
            both.after.kind.noun()
        ));
    }
    assumptions
}

/// Keeps the order.
pub fn without_repeats<T: Clone + Eq + Hash>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.clone()));
    items
}
