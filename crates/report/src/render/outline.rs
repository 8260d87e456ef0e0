//! What a reviewer is told, and in which order: each change, and then what is left to say of them all.

use super::blocks::{Block, Chapter, Heading, Item, Length, capped};
use super::closing::{Caveats, closing};
use super::entries::{Entry, entries};
use super::remedies::Advice;
use super::shorten::{cut, sentence};
use super::signal::Signal;
use super::statements::place;
use super::who::who;
use crate::{ActionGroup, Cause, Part, Report, Side, Subject};

/// With more entries than this, each says less.
const FEW_ENTRIES: usize = 3;
const MOST_SHARERS_NAMED: usize = 12;
/// In bytes. One may hold the whole expression that names its target.
const LONGEST_PART_NAME: usize = 120;
const MOST_WARNINGS: usize = 3;

struct Outline<'a> {
    report: &'a Report,
    length: Length,
    is_crowded: bool,
    /// The rules whose reason has been given.
    explained: Vec<&'a str>,
    advice: Advice<'a>,
}

pub fn chapters(report: &Report, length: Length) -> Vec<Chapter> {
    let entries = entries(report, length);
    let caveats = Caveats::of(&entries);
    let is_crowded = entries.len() > length.at_most(FEW_ENTRIES);
    let mut outline =
        Outline { report, length, is_crowded, explained: Vec::new(), advice: Advice::new(report, length) };
    let (mut chapters, mut latest) = (Vec::<Chapter>::new(), None);
    for entry in entries {
        if latest.replace(entry.subject).is_none_or(|latest| !std::ptr::eq(latest, entry.subject)) {
            chapters.push(Chapter { verdict: Some(entry.subject.verdict), blocks: Vec::new() });
        }
        let blocks = outline.entry(entry, &caveats).into_iter().filter(Block::has_content);
        if let Some(chapter) = chapters.last_mut() {
            chapter.blocks.extend(blocks);
        }
    }
    chapters.extend(who(report, length));
    chapters.push(closing(report, &caveats, outline.advice.rest(), length));
    chapters
}

pub fn subject_name(subject: &Subject) -> String {
    match &subject.event {
        Some(event) => format!("{} ({event})", subject.id),
        None if subject.drift => format!("{} (changed outside Terraform)", subject.id),
        None => subject.id.clone(),
    }
}

pub fn part_name(subject: &str, part: &str) -> String {
    if part == "policy" { subject.into() } else { format!("{subject}, {}", cut(part, LONGEST_PART_NAME)) }
}

impl<'a> Outline<'a> {
    fn entry(&mut self, entry: Entry<'a>, caveats: &Caveats) -> Vec<Block> {
        let (part, about) = (entry.part, part_name(&subject_name(entry.subject), &entry.part.name));
        let mut blocks = Vec::new();
        // A bare pair of documents has no name, and the report's headline is its own.
        if self.report.subjects.len() > 1 || about != "policy" {
            let (signal, headline) = (Signal::of(part.verdict), sentence(&part.full_headline()));
            blocks.push(Block::Heading(Heading { signal, headline, about: sentence(&about) }));
        }
        let mut lead: Vec<_> = part.accepted.iter().map(|reason| Item::new(Signal::Same, "Accepted", reason)).collect();
        lead.extend(self.sharers(&entry).into_iter().chain(self.findings(part)));
        let named = |(subject, part): (&Subject, &Part)| part_name(&subject_name(subject), &part.name);
        lead.extend(
            entry.original.map(|original| Item::new(Signal::Plain, "The same statements as", &named(original))),
        );
        // A statement that comes or goes whole is its own example.
        let is_plain =
            entry.lines.iter().all(|line| line.sign != ' ' || line.spans.iter().all(|own| own.text.is_empty()));
        if !(self.is_crowded && is_plain) {
            lead.extend(part.examples.iter().map(Item::of_example));
        }
        let mut small_print = self.advice.on(part, None);
        small_print.extend(caveats.own(&entry, self.length));
        small_print.extend(capped(warnings(part), self.length.at_most(MOST_WARNINGS)));
        blocks.extend([Block::Lead(lead), Block::Diff(entry.lines), self.actions(part), Block::Lead(small_print)]);
        blocks
    }

    fn sharers(&self, entry: &Entry) -> Option<Item> {
        let first_place = |part: &Part| part.first_location().map(|own| place(self.report, own));
        let name = |&(subject, part): &(&Subject, &Part)| {
            let name = subject_name(subject);
            let name = if part.name == entry.part.name { name } else { part_name(&name, &part.name) };
            match first_place(part).filter(|own| Some(own) != first_place(entry.part).as_ref()) {
                Some(place) => format!("{name} at {place}"),
                None => name,
            }
        };
        let names: Vec<_> = entry.others.iter().map(name).collect();
        let is_withheld = |cause| {
            matches!(cause, Cause::HiddenByPlan | Cause::LooksLikeReorder | Cause::AfterApply | Cause::Sensitive)
        };
        let is_seen =
            !entry.lines.is_empty() && !entry.part.doubt.as_ref().is_some_and(|doubt| is_withheld(doubt.cause));
        let likeness = if is_seen { "The same" } else { "Looks the same" };
        let aside = if entry.has_other_context { ", among other values" } else { "" };
        let item = Item::new(Signal::Plain, &format!("{likeness} in {} more{aside}", names.len()), "");
        let item = Item { separator: "; ", ..item.naming(&names, self.length.at_most(MOST_SHARERS_NAMED)) };
        (!names.is_empty()).then_some(item)
    }

    fn findings(&mut self, part: &'a Part) -> Vec<Item> {
        let mut items = Vec::new();
        for finding in &part.findings {
            let mut item = Item::new(Signal::More, finding.severity.label(), &finding.title);
            item.text.extend(finding.location.iter().map(|location| format!(", at {}", place(self.report, location))));
            if !self.explained.contains(&&*finding.rule) {
                self.explained.push(&finding.rule);
                item.note = Some(finding.why.clone());
            }
            item.below.extend(finding.held_back.iter().map(|sentence| Item::new(Signal::Same, "", sentence)));
            items.push(item);
        }
        items
    }

    fn actions(&self, part: &Part) -> Block {
        let Some(delta) = &part.actions else { return Block::Lead(Vec::new()) };
        // Service names in the summary come from the catalogue, not from the user.
        let title = format!("{} (AWS's list of {})", delta.summary, delta.catalogue_date);
        let (most_groups, most_names) = match self.length {
            Length::Short => (if self.is_crowded { 0 } else { 2 }, 4),
            Length::Folded => (10, 10),
            Length::Whole => (usize::MAX, usize::MAX),
        };
        let mut items = Vec::new();
        for (signal, groups) in [(Signal::More, &delta.gained), (Signal::Less, &delta.lost)] {
            let item = |group: &ActionGroup| {
                let text = format!("{}, {} ({}): ", group.service, group.level.label(), group.actions.len());
                Item::new(signal, "", &text).naming(&group.actions, most_names)
            };
            items.extend(capped(groups.iter().map(item).collect(), most_groups));
        }
        if items.is_empty() || most_groups == 0 { Block::Aside(title) } else { Block::List(title, items) }
    }
}

fn warnings(part: &Part) -> Vec<Item> {
    let label = |side| if side == Side::After { "Warning" } else { "Warning about the old side" };
    part.warnings.iter().map(|warning| Item::new(Signal::Unknown, label(warning.side), &warning.message)).collect()
}
