//! What a reviewer is told, and in which order. Any text in here may hold the user's.

use std::collections::{BTreeMap, BTreeSet};

use super::counted;
use super::signal::Signal;
use super::statements::{DiffLine, change_lines, statement_lines};
use crate::{ActionGroup, Example, Part, Reason, Report, Severity, Side, Subject, Verdict};

pub enum Block {
    Heading(Heading),
    /// What a reviewer must see.
    Lead(Vec<Item>),
    /// Detail, under a title that holds none of the user's text.
    List(String, Vec<Item>),
    Diff(String, Vec<DiffLine>),
}

pub struct Heading {
    pub signal: Signal,
    pub headline: String,
    /// The subject or part that it is about.
    pub about: String,
    pub is_part: bool,
}

pub struct Item {
    pub signal: Signal,
    /// Without one, the signal's symbol leads the text.
    pub label: String,
    pub text: String,
    /// Names that follow the text, of which a short form shows the first few.
    pub names: Vec<String>,
    pub separator: &'static str,
    /// A second line.
    pub note: Option<String>,
}

/// The blocks of one subject, or of what follows the subjects.
pub struct Chapter {
    pub verdict: Option<Verdict>,
    pub blocks: Vec<Block>,
}

impl Item {
    fn new(signal: Signal, label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { signal, label: label.into(), text: text.into(), names: Vec::new(), separator: ", ", note: None }
    }

    /// The text, then at most `limit` of the names.
    pub fn text_with_names(&self, limit: usize) -> String {
        let shown = &self.names[..self.names.len().min(limit)];
        match self.names.len() - shown.len() {
            0 => format!("{}{}", self.text, shown.join(self.separator)),
            more => format!("{}{} and {more} more", self.text, shown.join(self.separator)),
        }
    }
}

/// The line under the headline.
pub fn read_as(report: &Report) -> String {
    let forms = match &report.sources.after {
        Some(after) if *after != report.sources.before => format!("{} against {after}", report.sources.before),
        _ => report.sources.before.clone(),
    };
    match report.skipped {
        0 => format!("Read as {forms}."),
        count => format!("Read as {forms}; skipped {} with no IAM policy.", counted(count, "resource")),
    }
}

pub fn chapters(report: &Report) -> Vec<Chapter> {
    let alone = report.subjects.len() == 1;
    let (quiet, shown): (Vec<_>, Vec<_>) = report.subjects.iter().partition(|subject| !alone && is_quiet(subject));
    let mut chapters: Vec<_> = shown.into_iter().map(|subject| subject_chapter(subject, alone)).collect();
    let unchanged = quiet.into_iter().map(unchanged_item).collect::<Vec<_>>();
    // Collecting into a set would bring a sort into the page.
    let mut assumed = BTreeSet::new();
    assumed.extend(report.subjects.iter().flat_map(|subject| &subject.parts).flat_map(|part| &part.assumptions));
    let notes = report
        .notes
        .iter()
        .filter(|note| !assumed.contains(note))
        .map(|note| Item::new(Signal::Plain, "Note", note))
        .collect();
    let mut blocks =
        vec![Block::List(format!("{} with no real change", unchanged.len()), unchanged), Block::Lead(notes)];
    blocks.retain(has_content);
    chapters.push(Chapter { verdict: None, blocks });
    chapters
}

fn is_quiet(subject: &Subject) -> bool {
    subject.verdict == Verdict::Equivalent
        && subject.parts.iter().all(|part| part.assumptions.is_empty() && part.warnings.is_empty())
}

fn unchanged_item(subject: &Subject) -> Item {
    let mut reasons = BTreeSet::new();
    reasons.extend(subject.parts.iter().flat_map(|part| &part.ignored).map(|hidden| hidden.reason));
    let titles: Vec<_> = reasons.into_iter().map(|reason| reason.title()).collect();
    let text = if titles.is_empty() { "identical".into() } else { titles.join("; ") };
    Item::new(Signal::Plain, subject_name(subject), text)
}

fn subject_name(subject: &Subject) -> String {
    match &subject.event {
        Some(event) => format!("{} ({event})", subject.id),
        None if subject.drift => format!("{} (changed outside Terraform)", subject.id),
        None => subject.id.clone(),
    }
}

fn subject_chapter(subject: &Subject, alone: bool) -> Chapter {
    let parts: Vec<_> =
        subject.parts.iter().map(|part| (part, part_blocks(part))).filter(|(_, blocks)| !blocks.is_empty()).collect();
    let mut about = subject_name(subject);
    let several = parts.len() > 1;
    if let [(part, _)] = &parts[..]
        && part.name != "policy"
    {
        about = format!("{about}, {}", part.name);
    }
    let heading = |verdict, headline: &str, about, is_part| {
        Block::Heading(Heading { signal: Signal::of(verdict), headline: headline.into(), about, is_part })
    };
    let mut blocks = Vec::new();
    // A bare pair of documents has no name, and the report's headline is its own.
    if !(alone && about == "policy") {
        blocks.push(heading(subject.verdict, &subject.full_headline(), about, false));
    }
    for (part, body) in parts {
        blocks.extend(several.then(|| heading(part.verdict, &part.full_headline(), part.name.clone(), true)));
        blocks.extend(body);
    }
    Chapter { verdict: Some(subject.verdict), blocks }
}

fn part_blocks(part: &Part) -> Vec<Block> {
    let hidden_count = part.ignored.iter().map(|hidden| hidden.count).sum();
    let mut blocks = vec![
        Block::Lead(findings(part).chain(examples(part)).collect()),
        Block::Diff(changes_title(part), change_lines(part)),
        actions(part),
        Block::Diff("Statements that may feed it".into(), part.pending.iter().flat_map(statement_lines).collect()),
        Block::List(format!("{} hidden", counted(hidden_count, "difference")), hidden(part)),
        Block::Lead(caveats(part).collect()),
    ];
    blocks.retain(has_content);
    blocks
}

/// One line for each reason, the least obvious first.
fn hidden(part: &Part) -> Vec<Item> {
    let mut reasons: BTreeMap<_, (usize, Vec<String>)> = BTreeMap::new();
    for hidden in &part.ignored {
        let (count, details) = reasons.entry(hidden.reason).or_default();
        *count += hidden.count;
        details.push(hidden.detail.clone());
    }
    let item = |(reason, (count, mut details)): (Reason, (usize, Vec<String>))| {
        details.dedup();
        let label = if count > 1 { format!("{} ({count})", reason.title()) } else { reason.title().into() };
        Item { names: details, separator: "; ", ..Item::new(Signal::Plain, label, "") }
    };
    reasons.into_iter().rev().map(item).collect()
}

fn has_content(block: &Block) -> bool {
    match block {
        Block::Heading(_) => true,
        Block::Lead(items) | Block::List(_, items) => !items.is_empty(),
        Block::Diff(_, lines) => !lines.is_empty(),
    }
}

fn changes_title(part: &Part) -> String {
    let noun = if part.verdict == Verdict::Unknown { "edit" } else { "change" };
    counted(part.changes.len(), noun)
}

fn findings(part: &Part) -> impl Iterator<Item = Item> {
    part.findings.iter().map(|finding| {
        let label = match finding.severity {
            Severity::Critical => "Critical",
            Severity::High => "High",
            Severity::Medium => "Medium",
        };
        Item { note: Some(finding.why.clone()), ..Item::new(Signal::More, label, &finding.title) }
    })
}

fn examples(part: &Part) -> impl Iterator<Item = Item> {
    let signal = |example: &Example| if example.before < example.after { Signal::More } else { Signal::Less };
    part.examples.iter().map(move |example| Item::new(signal(example), "", &example.sentence))
}

fn actions(part: &Part) -> Block {
    let Some(delta) = &part.actions else { return Block::Lead(Vec::new()) };
    // Service names in the summary come from the catalogue, not from the user.
    let title = format!("{} (AWS's list of {})", delta.summary, delta.catalogue_date);
    if delta.gained.is_empty() && delta.lost.is_empty() {
        return Block::Lead(vec![Item::new(Signal::Same, "", title)]);
    }
    let item = |signal, group: &ActionGroup| {
        let text = format!("{}, {} ({}): ", group.service, group.level.label(), group.actions.len());
        Item { names: group.actions.clone(), ..Item::new(signal, "", text) }
    };
    let gained = delta.gained.iter().map(|group| item(Signal::More, group));
    let lost = delta.lost.iter().map(|group| item(Signal::Less, group));
    Block::List(title, gained.chain(lost).collect())
}

fn caveats(part: &Part) -> impl Iterator<Item = Item> {
    let doubt = part.doubt.iter().flat_map(|doubt| {
        [
            Item::new(Signal::Unknown, "Not settled", &doubt.explanation),
            Item::new(Signal::Unknown, "Next step", &doubt.next_step),
        ]
    });
    let assumptions = part.assumptions.iter().map(|assumption| Item::new(Signal::Unknown, "Assumption", assumption));
    let warnings = part.warnings.iter().map(|warning| {
        let label = if warning.side == Side::After { "Warning" } else { "Warning about the old side" };
        Item::new(Signal::Unknown, label, &warning.message)
    });
    doubt.chain(assumptions).chain(warnings)
}
