//! The last lines of a report: whether the gate passed, why not, and what would pass it.

use super::blocks::{Block, Chapter, DiffLine, Heading, Item, Length, capped};
use super::outline::part_name;
use super::shorten::cut;
use super::signal::Signal;
use super::{counted, printable};
use crate::{AcceptLine, GateResult, Stop};

const MOST_LISTED: usize = 10;
const MOST_REASONS: usize = 3;
/// In bytes.
const LONGEST_NAME: usize = 120;

/// It is valid as it stands, whatever the name holds.
pub fn accept_line(fingerprint: &str, name: &str) -> String {
    format!("{fingerprint} Reviewed: {}", cut(&printable(name), LONGEST_NAME))
}

impl AcceptLine {
    /// For a line that names no change.
    pub fn warning(&self) -> String {
        format!(
            "Line {} of the accept file matches no change. It was merged, or the change was edited since.",
            self.line
        )
    }
}

/// `with_warnings` is for a format that is read away from the log.
pub fn chapter(gate: &GateResult, length: Length, with_warnings: bool) -> Chapter {
    let (signal, headline) = if gate.passed { (Signal::Same, "Gate passed") } else { (Signal::More, "Gate failed") };
    let counts = [
        (gate.stops.len(), "stopped"),
        (gate.accepted.len(), "accepted"),
        (gate.allowed_unknown, "unknown and allowed"),
    ];
    let counts = counts
        .into_iter()
        .filter(|own| own.0 > 0)
        .map(|(count, word)| format!(", {} {word}", counted(count, "change")));
    let about = format!("--fail-on {}{}", gate.fail_on, counts.collect::<String>());
    let warnings = gate.unmatched.iter().filter(|_| with_warnings);
    let warnings = warnings.map(|own| Item::new(Signal::Unknown, "Warning", &own.warning())).collect();
    let lines = gate.stops.iter().filter_map(|stop| stop.accept_line.as_ref());
    let blocks = [
        Block::Heading(Heading { signal, headline: headline.into(), about }),
        Block::Lead(capped(warnings, length.at_most(MOST_LISTED))),
        Block::Lead(capped(gate.stops.iter().map(|own| why(own, length)).collect(), length.at_most(MOST_LISTED))),
        Block::Lead(ways_to_pass(&gate.stops)),
        Block::Diff(lines.map(|line| DiffLine::plain(String::new(), line)).collect()),
    ];
    Chapter { verdict: None, blocks: blocks.into_iter().filter(Block::has_content).collect() }
}

fn why(stop: &Stop, length: Length) -> Item {
    let signal = if stop.is_unknown { Signal::Unknown } else { Signal::More };
    let reasons = stop.reasons.iter().map(|reason| Item::new(signal, "", reason)).collect();
    let below = capped(reasons, length.at_most(MOST_REASONS));
    Item { below, ..Item::new(signal, "Stopped", &part_name(&stop.subject, &stop.part)) }
}

fn ways_to_pass(stops: &[Stop]) -> Vec<Item> {
    let any = |test: fn(&Stop) -> bool| stops.iter().any(test);
    let unknown = match stops.iter().all(|own| own.is_unknown) {
        true => "Give what the input does not show, or use --allow-unknown.",
        false => "For those marked ?, give what the input does not show, or use --allow-unknown.",
    };
    let ways = [
        (any(|own| !own.is_unknown), "Take back or narrow the change."),
        (any(|own| own.is_unknown), unknown),
        (
            any(|own| own.accept_line.is_none() && own.sensitive),
            "A change that holds a masked value gets a line to accept only if POLICY_DIFF_KEY is set to a secret.",
        ),
        (
            any(|own| own.accept_line.is_some()),
            "Or review each change, and add its line to the --accept file with your reason:",
        ),
    ];
    ways.into_iter().filter(|way| way.0).map(|(_, way)| Item::new(Signal::Plain, "To pass", way)).collect()
}
