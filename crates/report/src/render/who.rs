//! Who can now do what: each identity with what it gains and loses, and its paths drawn in text.

use super::blocks::{Block, Chapter, Heading, Item, Length, capped};
use super::shorten::{cut, sentence};
use super::signal::Signal;
use super::statements::place;
use crate::{Access, Cause, Example, Op, Proof, Reach, Report, Verdict};

const MOST_IDENTITIES: usize = 5;
const MOST_PATHS: usize = 3;
const MOST_DOUBTS: usize = 2;
/// In bytes. An outsider's name may be a long expression.
const LONGEST_NAME: usize = 90;
const MOST_NAMED: usize = 5;
/// A comment has room for more than a terminal does.
const FOLDED_FACTOR: usize = 4;

/// `None` if no identity has news.
pub fn who(report: &Report, length: Length) -> Option<Chapter> {
    let most = |short: usize| length.at_most(if length == Length::Folded { FOLDED_FACTOR * short } else { short });
    let with_news = report.access.iter().filter(|own| own.has_news());
    let (mut told, counted_only): (Vec<_>, Vec<_>) =
        with_news.partition(|own| length == Length::Whole || is_worth_lines(own));
    let changed = told.len() + counted_only.len();
    let rest = told.split_off(told.len().min(most(MOST_IDENTITIES)));
    let mut items: Vec<_> =
        told.iter().map(|own| identity(own, gains(report, own, length, most(MOST_PATHS)))).collect();
    let named = |signal, label, identities: &[&Access]| {
        let names: Vec<_> = identities.iter().map(|own| cut(&own.name, LONGEST_NAME)).collect();
        (!names.is_empty()).then(|| Item::new(signal, label, "").naming(&names, most(MOST_NAMED)))
    };
    let (mut unsettled, heirs): (Vec<_>, Vec<_>) = counted_only.into_iter().partition(|own| own.doubt.is_some());
    items.extend(named(Signal::Plain, "Also changed", &rest));
    items.extend(named(Signal::Plain, "Can assume a role that changes", &heirs));
    for _ in 0..most(MOST_DOUBTS).min(unsettled.len()) {
        let Some(doubt) = unsettled.first().and_then(|own| own.doubt.as_ref()) else { break };
        let alike: Vec<_> = unsettled.extract_if(.., |own| own.doubt.as_ref() == Some(doubt)).collect();
        let note = Some(sentence(&doubt.explanation));
        items.extend(named(Signal::Unknown, "Not settled for", &alike).map(|item| Item { note, ..item }));
    }
    items.extend(named(Signal::Unknown, "Also not settled for", &unsettled));
    let about = format!("{changed} {}", if changed == 1 { "identity" } else { "identities" });
    let heading = Block::Heading(Heading { signal: Signal::Plain, headline: "Who".into(), about });
    let blocks = [heading, Block::Lead(items), assumptions(report, length)];
    (changed > 0).then(|| Chapter { verdict: None, blocks: blocks.into_iter().filter(Block::has_content).collect() })
}

/// One line if there is one thing to say.
fn identity(own: &Access, gains: Vec<Item>) -> Item {
    let (signal, title) = (Signal::of(own.lead()), cut(&own.title(), 2 * LONGEST_NAME));
    match &gains[..] {
        [only] if only.note.is_none() && only.label.is_empty() => {
            Item::new(signal, &title, format!("{} {}", only.signal.symbol(), only.text).trim_start())
        }
        _ => Item { below: gains, ..Item::new(signal, &title, &own.headline) },
    }
}

/// The rest are named in one line for all that are like them.
fn is_worth_lines(own: &Access) -> bool {
    !matches!(own.verdict, Verdict::Equivalent | Verdict::Unknown)
        || !own.reaches.is_empty()
        || !own.held_back.is_empty()
}

fn gains(report: &Report, own: &Access, length: Length, most_paths: usize) -> Vec<Item> {
    let mut items = capped(own.drawn_reaches().into_iter().map(|reach| path(report, own, reach)).collect(), most_paths);
    // A finding says more than the example of the same gain.
    let findings: Vec<_> = own.other_findings().take(length.at_most(1)).collect();
    items.extend(findings.iter().map(|found| Item::new(Signal::More, found.severity.label(), &found.title)));
    let is_told = |example: &&Example| length == Length::Whole || findings.is_empty() || !example.is_gain();
    items.extend(own.examples.iter().filter(is_told).map(Item::of_example));
    items.extend(own.held_back.iter().map(|held| Item::new(Signal::Same, "", &held.sentence)));
    items.extend(own.inheritance().filter(|_| length == Length::Whole).map(|text| Item::new(Signal::Plain, "", &text)));
    let is_main = |cause| own.verdict == Verdict::Unknown || cause == Cause::StepBudget || length == Length::Whole;
    let doubt = own.doubt.as_ref().filter(|doubt| is_main(doubt.cause));
    items.extend(doubt.map(|doubt| Item::new(Signal::Unknown, "Not settled", &doubt.explanation)));
    items
}

/// `ci ━━▶ deploy ──▶ admin`, where the heavy arrow is the new step, and a crossed one is gone.
fn path(report: &Report, own: &Access, reach: &Reach) -> Item {
    let (mut picture, mut changes) = (cut(&own.name, LONGEST_NAME), Vec::new());
    for step in &reach.steps {
        let arrow = match (step.changed, reach.op) {
            (false, _) => "──▶",
            (true, Op::Added) => "━━▶",
            (true, Op::Removed) => "─╳▶",
        };
        picture += &format!(" {arrow} {}", cut(&step.to, LONGEST_NAME));
        let at = step.location.as_ref().map(|location| format!("{}, ", place(report, location))).unwrap_or_default();
        changes.extend(step.changed.then(|| format!("{at}{}", reach.change_at(step))));
    }
    let signal = match reach.op {
        _ if reach.proof != Proof::Proven => Signal::Unknown,
        Op::Added => Signal::More,
        Op::Removed => Signal::Less,
    };
    let when = reach.when.as_ref().map(|when| format!(", when {when}")).unwrap_or_default();
    let (text, changes) = (reach.sentence() + &when, sentence(&changes.join("; ")));
    // One step to an ordinary role is its own picture.
    if reach.steps.len() == 1 && !reach.administrator {
        return Item::new(signal, "", &format!("{text}  ({changes})"));
    }
    Item { note: Some(format!("{}  ({changes})", sentence(&picture))), ..Item::new(signal, "", &text) }
}

/// Those that every identity shares say the same of each report, so a short one leaves them out.
fn assumptions(report: &Report, length: Length) -> Block {
    let mut sentences: Vec<(&String, Vec<String>)> = Vec::new();
    for own in report.access.iter().filter(|own| own.has_news() && length != Length::Short) {
        for sentence in &own.assumptions {
            match sentences.iter_mut().take(MOST_IDENTITIES * FOLDED_FACTOR).find(|(known, _)| *known == sentence) {
                Some((_, names)) => names.push(own.name.clone()),
                None => sentences.push((sentence, vec![own.name.clone()])),
            }
        }
    }
    let item = |(sentence, names): (&String, Vec<String>)| {
        Item::new(Signal::Unknown, "", &format!("{sentence} For ")).naming(&names, MOST_NAMED)
    };
    Block::List(
        "What the input does not show".into(),
        capped(sentences.into_iter().map(item).collect(), length.at_most(MOST_IDENTITIES * FOLDED_FACTOR)),
    )
}
