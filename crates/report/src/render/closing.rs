//! What follows the changes: what several of them rest on, and a count of all that is not shown.

use std::collections::BTreeMap;

use super::blocks::{Block, Chapter, Item, Length, capped};
use super::counted;
use super::entries::Entry;
use super::outline::subject_name;
use super::signal::Signal;
use crate::{Part, Reason, Report, Subject, Verdict};

const MOST_ASSUMPTIONS: usize = 3;
const MOST_NOTES: usize = 5;
const MOST_REASONS: usize = 8;

/// Doubts, next steps and assumptions, each once. One that a single entry has stands with it, and the rest close the report.
#[derive(Default)]
pub struct Caveats<'a> {
    all: Vec<Caveat<'a>>,
    /// By gist.
    places: BTreeMap<String, usize>,
}

struct Caveat<'a> {
    label: &'static str,
    text: String,
    /// The subject of each entry that has it.
    holders: Vec<&'a Subject>,
    /// The part of the last of those entries.
    latest: &'a Part,
}

fn caveats(part: &Part) -> impl Iterator<Item = (&'static str, &str)> {
    let doubt = part.doubt.iter().flat_map(|own| [("Not settled", &*own.explanation), ("Next step", &*own.next_step)]);
    let masking = part.masking.iter().map(|why| ("Masked", &**why));
    doubt.chain(masking).chain(part.assumptions.iter().map(|assumption| ("Assumption", &**assumption)))
}

/// The sentence without the references that it lists in brackets.
fn gist(sentence: &str) -> String {
    match sentence.split_once(" (${").and_then(|(head, rest)| Some((head, rest.rsplit_once(") has ")?.1))) {
        Some((head, tail)) => format!("{head} has {tail}"),
        None => sentence.into(),
    }
}

impl<'a> Caveats<'a> {
    pub fn of(entries: &[Entry<'a>]) -> Self {
        let mut caveats = Self::default();
        for entry in entries {
            for part in parts(entry) {
                caveats.add(entry.subject, entry.part, part);
            }
        }
        caveats
    }

    /// Those of `part`, for the entry that `leader` heads.
    fn add(&mut self, subject: &'a Subject, leader: &'a Part, part: &Part) {
        for (label, text) in caveats(part) {
            let at = *self.places.entry(gist(text)).or_insert(self.all.len());
            match self.all.get_mut(at) {
                None => self.all.push(Caveat { label, text: gist(text), holders: vec![subject], latest: leader }),
                Some(known) => {
                    known.holders.extend((!std::ptr::eq(known.latest, leader)).then_some(subject));
                    known.latest = leader;
                }
            }
        }
    }

    /// Those that no other entry has.
    pub fn own(&self, entry: &Entry, length: Length) -> Vec<Item> {
        let mut places = Vec::new();
        for at in parts(entry).flat_map(caveats).filter_map(|(_, text)| self.places.get(&gist(text))) {
            if self.all[*at].holders.len() == 1 && !self.is_implied(&self.all[*at]) && !places.contains(at) {
                places.push(*at);
            }
        }
        let (assumptions, mut items): (Vec<_>, Vec<_>) =
            places.into_iter().map(|at| self.all[at].item()).partition(|item| item.label == "Assumption");
        items.extend(capped(assumptions, length.at_most(MOST_ASSUMPTIONS)));
        items
    }

    /// Whether another sentence says the same, and goes on.
    fn is_implied(&self, caveat: &Caveat) -> bool {
        let start = format!("{}, and ", caveat.text.trim_end_matches('.'));
        self.places.range(start.clone()..).next().is_some_and(|(other, _)| other.starts_with(&start))
    }

    fn shared(&self, length: Length) -> Vec<Item> {
        let shared = || self.all.iter().filter(|caveat| caveat.holders.len() > 1);
        let is_doubt = |caveat: &&Caveat| caveat.label == "Not settled";
        let mut items = Vec::new();
        for caveat in
            shared().filter(is_doubt).chain(shared().filter(|own| matches!(own.label, "Next step" | "Masked")))
        {
            // Among several doubts, each has to say whose it is.
            let needs_names = is_doubt(&caveat) && self.all.iter().filter(is_doubt).nth(1).is_some();
            let mut names: Vec<_> = caveat.holders.iter().filter(|_| needs_names).map(|own| own.id.clone()).collect();
            names.dedup();
            let mut item = caveat.item().naming(&names, length.at_most(3));
            item.text += if needs_names { " For " } else { "" };
            items.push(item);
        }
        let assumptions =
            shared().filter(|own| own.label == "Assumption" && !self.is_implied(own)).map(Caveat::item).collect();
        items.extend(capped(assumptions, length.at_most(MOST_ASSUMPTIONS)));
        items
    }
}

impl Caveat<'_> {
    fn item(&self) -> Item {
        Item::new(Signal::Unknown, self.label, &self.text)
    }
}

fn parts<'a>(entry: &Entry<'a>) -> impl Iterator<Item = &'a Part> {
    std::iter::once(entry.part).chain(entry.others.iter().map(|(_, part)| *part))
}

pub fn closing(report: &Report, said: &Caveats, advice: Vec<Item>, length: Length) -> Chapter {
    let is_equivalent = report.verdict == Verdict::Equivalent;
    // What the proofs of no change rest on matters most when they are the whole answer.
    let mut unsaid = Caveats::default();
    for subject in report.subjects.iter().filter(|_| is_equivalent || length == Length::Whole) {
        subject.parts.iter().for_each(|part| unsaid.add(subject, part, part));
    }
    let is_unsaid = |text: &str| !said.places.contains_key(&gist(text));
    let assumptions = unsaid
        .all
        .iter()
        .filter(|caveat| is_unsaid(&caveat.text) && !said.is_implied(caveat))
        .map(Caveat::item)
        .collect();
    let notes = report.notes.iter().filter(|note| is_unsaid(note) && !unsaid.places.contains_key(&gist(note)));
    let notes = notes.map(|note| Item::new(Signal::Plain, "Note", note)).collect();
    let mut lead = said.shared(length);
    lead.extend(capped(assumptions, length.at_most(MOST_ASSUMPTIONS)));
    lead.extend(capped(notes, length.at_most(MOST_NOTES)));

    let unchanged: Vec<_> = report.subjects.iter().filter(|subject| subject.verdict == Verdict::Equivalent).collect();
    let mut blocks = vec![Block::Lead(advice), hidden(report, length), Block::Lead(lead)];
    if length == Length::Whole && report.subjects.len() > 1 {
        let items = unchanged.iter().map(|subject| Item::new(Signal::Same, "", &subject_name(subject))).collect();
        blocks.push(Block::List(format!("{} with no real change", unchanged.len()), items));
    }
    let unlisted = if length == Length::Whole || report.subjects.len() == 1 { 0 } else { unchanged.len() };
    blocks.push(Block::Aside(last_line(report, unlisted, length)));
    blocks.retain(Block::has_content);
    Chapter { verdict: None, blocks }
}

/// One item for each reason, the least obvious first. Beside real changes, a short report keeps only the edits that
/// would pass for real in a plain diff.
fn hidden(report: &Report, length: Length) -> Block {
    let is_brief = length == Length::Short && report.verdict != Verdict::Equivalent;
    let mut reasons: BTreeMap<_, (usize, Vec<String>)> = BTreeMap::new();
    for subject in &report.subjects {
        // What comes or goes with no change of its own is judged through another subject.
        let is_edited = |part: &Part| part.verdict == Verdict::Equivalent && subject.event.is_none();
        for part in subject.parts.iter().filter(|part| !is_brief || is_edited(part)) {
            for hidden in part.ignored.iter().filter(|hidden| !is_brief || looks_real(hidden.reason)) {
                let (count, details) = reasons.entry(hidden.reason).or_default();
                *count += hidden.count;
                let is_bare = subject.id == "policy" || hidden.count > 1;
                details.push(if is_bare {
                    hidden.detail.clone()
                } else {
                    format!("{} ({})", hidden.detail, subject.id)
                });
            }
        }
    }
    let total = reasons.values().map(|(count, _)| count).sum();
    let most_names = if length == Length::Folded { 20 } else { length.at_most(if is_brief { 1 } else { 3 }) };
    let item = |(reason, (count, mut details)): (Reason, (usize, Vec<String>))| {
        details.dedup();
        let label = if count > 1 { format!("{} ({count})", reason.title()) } else { reason.title().into() };
        Item { separator: "; ", ..Item::new(Signal::Plain, &label, "").naming(&details, most_names) }
    };
    let items = reasons.into_iter().rev().map(item).collect();
    let title =
        if is_brief { "Edits that change nothing".into() } else { format!("{} hidden", counted(total, "difference")) };
    Block::List(title, if length == Length::Short { capped(items, MOST_REASONS) } else { items })
}

fn looks_real(reason: Reason) -> bool {
    use Reason::*;
    matches!(reason, MovedBetweenPolicies | AlreadyCovered | CancelledByDeny | NoEffect)
}

fn last_line(report: &Report, unlisted: usize, length: Length) -> String {
    let mut line = match &report.sources.after {
        Some(after) if *after != report.sources.before => format!("Read as {} against {after}", report.sources.before),
        _ => format!("Read as {}", report.sources.before),
    };
    if unlisted > 0 {
        line += &format!("; {} with no real change", counted(unlisted, "subject"));
    }
    if report.skipped > 0 {
        line += &format!("; skipped {} with no IAM policy", counted(report.skipped, "resource"));
    }
    let is_hiding = report.verdict != Verdict::Equivalent
        && report.parts().any(|part| !part.ignored.is_empty() || part.actions.is_some());
    line + if length == Length::Short && (unlisted > 0 || is_hiding) { ". --all lists what is left out." } else { "." }
}
