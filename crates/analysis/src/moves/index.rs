//! The statements that left, or those that arrived in, the parts of one identity.

use policy_diff_core::{Statement, Target};
use policy_diff_source::Text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::twins::{fingerprint, same_statement};

/// How many candidates a statement is compared with, and how many statements are scanned to find them.
const MOST_CANDIDATES: usize = 64;
const MOST_SCANNED: usize = 4 * MOST_CANDIDATES;

/// A statement with no twin on the other side of its part.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub part: usize,
    pub statement: &'a Statement,
}

#[derive(Default)]
pub struct EditIndex<'a> {
    edits: Vec<Edit<'a>>,
    by_fingerprint: FxHashMap<u64, Vec<usize>>,
    by_value: FxHashMap<&'a Text, Vec<usize>>,
}

fn listed_values(statement: &Statement) -> impl Iterator<Item = &Text> {
    let lists = statement.clauses.iter().filter(|clause| matches!(clause.target, Target::Action | Target::Resource));
    lists.flat_map(|clause| &clause.set)
}

impl<'a> EditIndex<'a> {
    pub fn new(edits: Vec<Edit<'a>>) -> Self {
        let mut index = Self::default();
        for (at, edit) in edits.iter().enumerate() {
            index.by_fingerprint.entry(fingerprint(edit.statement)).or_default().push(at);
            listed_values(edit.statement).for_each(|value| index.by_value.entry(value).or_default().push(at));
        }
        Self { edits, ..index }
    }

    /// The same statement in another part.
    pub fn twin(&self, of: Edit) -> Option<Edit<'a>> {
        let alike = self.by_fingerprint.get(&fingerprint(of.statement))?.iter().take(MOST_SCANNED);
        alike
            .map(|at| self.edits[*at])
            .find(|edit| edit.part != of.part && same_statement(edit.statement, of.statement))
    }

    /// Statements of other parts that may overlap `of`. Those that share its rarest values come first.
    pub fn candidates(&self, of: Edit) -> impl Iterator<Item = Edit<'a>> {
        let mut sharing: Vec<_> = listed_values(of.statement).filter_map(|value| self.by_value.get(value)).collect();
        tiny_sort::stable::sort_by_key(&mut sharing, |edits| edits.len());
        let mut seen = FxHashSet::default();
        let places =
            sharing.into_iter().flatten().copied().chain(0..self.edits.len()).filter(move |at| seen.insert(*at));
        let edits = places.take(MOST_SCANNED).map(|at| self.edits[at]);
        edits
            .filter(move |edit| edit.part != of.part && edit.statement.effect == of.statement.effect)
            .take(MOST_CANDIDATES)
    }
}
