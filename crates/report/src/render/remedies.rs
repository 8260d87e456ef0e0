//! Advice, each piece once, with its edits.

use super::blocks::{Item, Length, capped};
use super::shorten::cut;
use super::signal::Signal;
use super::statements::place;
use crate::{Edit, Part, Remedy, Report, Subject, Verdict};

const MOST_REMEDIES: usize = 6;
const MOST_EDITS: usize = 5;
/// In bytes. Advice may quote several values.
const LONGEST_ADVICE: usize = 900;

pub struct Advice<'a> {
    report: &'a Report,
    length: Length,
    given: Vec<&'a Remedy>,
}

impl<'a> Advice<'a> {
    pub fn new(report: &'a Report, length: Length) -> Self {
        Self { report, length, given: Vec::new() }
    }

    /// What has not been said yet. `subject` is named where no heading does that.
    pub fn on(&mut self, part: &'a Part, subject: Option<&Subject>) -> Vec<Item> {
        let mut items = Vec::new();
        for remedy in &part.remedies {
            if self.given.len() >= self.length.at_most(MOST_REMEDIES) || self.given.contains(&remedy) {
                continue;
            }
            self.given.push(remedy);
            let label = subject.map_or("What to do".into(), |subject| format!("What to do about {}", subject.id));
            // As names, the words may go on in a new line.
            let words = cut(&remedy.advice, LONGEST_ADVICE).split(' ').map(String::from).collect();
            items.push(Item { names: words, separator: " ", ..Item::new(Signal::Plain, &label, "") });
            let edits = remedy.edits.iter().map(|edit| self.edit(edit)).collect();
            items.extend(capped(edits, self.length.at_most(MOST_EDITS)));
        }
        items
    }

    /// That of the parts which have no heading. Beside real changes, a short report leaves it out.
    pub fn rest(&mut self) -> Vec<Item> {
        let Report { subjects, verdict, .. } = self.report;
        let is_wanted = *verdict == Verdict::Equivalent || self.length == Length::Whole;
        let mut items = Vec::new();
        for subject in subjects.iter().filter(|_| is_wanted) {
            for part in &subject.parts {
                items.extend(self.on(part, (subjects.len() > 1).then_some(subject)));
            }
        }
        items
    }

    fn edit(&self, edit: &Edit) -> Item {
        let place = place(self.report, &edit.location);
        match edit.replacement.trim() {
            "" => Item::new(Signal::Plain, edit.verb(), &format!("the text at {place}")),
            text => Item::new(Signal::Plain, &format!("{} at {place}", edit.verb()), text),
        }
    }
}
