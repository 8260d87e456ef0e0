//! What the report calls each subject and part: never a secret, and no two alike.

use rustc_hash::{FxHashMap, FxHashSet};

use super::gate;
use crate::changeset::{Changeset, PairedPart, PairedSubject, PartId};

pub struct Names {
    subjects: Vec<String>,
    /// By subject.
    parts: Vec<Vec<String>>,
}

impl Names {
    pub fn of(changeset: &Changeset) -> Self {
        let Changeset { subjects, secrets, sources, .. } = changeset;
        let name =
            |part: &PairedPart| if secrets.is_in_text(&part.name) { &part.bare_name } else { &part.name }.clone();
        Self {
            subjects: unique(subjects.iter().map(|subject| gate::id(&subject.id, sources.plan, secrets)).collect()),
            parts: subjects.iter().map(|subject| unique(subject.parts.iter().map(name).collect())).collect(),
        }
    }

    pub fn subject(&self, index: usize) -> &str {
        &self.subjects[index]
    }

    pub fn part(&self, id: PartId) -> &str {
        &self.parts[id.subject][id.part]
    }

    /// Apart from the number that tells two alike apart, one of its two names is not the one that the input gives.
    pub fn hide_a_secret(&self, id: PartId, subject: &PairedSubject, part: &PairedPart) -> bool {
        !self.subject(id.subject).starts_with(&subject.id) || !self.part(id).starts_with(&part.name)
    }

    /// What tells a reader of one part where another is.
    pub fn seen_from(&self, reader: PartId, other: PartId) -> &str {
        if reader.subject == other.subject { self.part(other) } else { self.subject(other.subject) }
    }
}

/// A repeat gets " (2)", or the first number after it that makes no other name.
fn unique(names: Vec<String>) -> Vec<String> {
    let given: FxHashSet<&String> = names.iter().collect();
    if given.len() == names.len() {
        return names;
    }
    let mut counts: FxHashMap<&String, usize> = FxHashMap::default();
    let numbered = |name| {
        let count = counts.entry(name).or_default();
        loop {
            *count += 1;
            let candidate = if *count == 1 { name.clone() } else { format!("{name} ({count})") };
            if *count == 1 || !given.contains(&candidate) {
                return candidate;
            }
        }
    };
    names.iter().map(numbered).collect()
}
