//! Finds a word inside several unions of patterns and outside others.
//!
//! Nearly always the answer is a pattern's most general word, or one pattern plainly covers another.
//! The automaton is for what is left.

use super::automaton;
use super::filler::Filler;
use crate::budget::StepBudget;
use crate::pattern::{ANY, Pattern};
use crate::sets::Words;
use policy_diff_source::Text;

pub struct Union<'a> {
    pub words: &'a Words,
    pub extra: Vec<Pattern>,
}

impl Union<'_> {
    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.words.globs.iter().map(|glob| &glob.pattern).chain(&self.extra)
    }

    fn contains(&self, word: &str, budget: &StepBudget) -> bool {
        self.words.contains(word, budget) || self.extra.iter().any(|pattern| pattern.matches(word, budget))
    }

    fn covers(&self, other: &Pattern, budget: &StepBudget) -> bool {
        self.words.covers(other, budget) || self.extra.iter().any(|pattern| pattern.covers(other, budget))
    }
}

/// `domain` is the field's usual shape, and whether the word must have it.
pub fn find_word(
    inside: Vec<Union>,
    (shape, is_strict): (&Words, bool),
    outside: &[Union],
    filler: &Filler,
    budget: &StepBudget,
) -> Option<Text> {
    let nothing = Words::default();
    let restricts =
        |union: &Union| !union.words.has_bare_star() && !union.extra.iter().any(|pattern| pattern.0 == [ANY]);
    let mut inside: Vec<Union> = inside.into_iter().filter(restricts).collect();
    tiny_sort::stable::sort_by_key(&mut inside, |union| {
        (union.words.globs.len() + union.extra.len(), union.words.literals.len())
    });
    let shape = Union { words: shape, extra: Vec::new() };
    if is_strict {
        inside.push(shape);
    } else if inside.is_empty() {
        let shaped = try_plain_words(
            &shape,
            &|word| !outside.iter().any(|union| union.contains(word, budget)),
            outside,
            filler,
            budget,
        );
        if let Ok(word) = shaped {
            return Some(word);
        }
        inside.push(Union { words: &nothing, extra: vec![Pattern(vec![ANY])] });
    }
    let accepts = |word: &str| {
        !outside.iter().any(|union| union.contains(word, budget))
            && inside.iter().all(|union| union.contains(word, budget))
    };
    let mut groups = Vec::with_capacity(inside.len());
    for union in &inside {
        match try_plain_words(union, &accepts, outside, filler, budget) {
            Ok(word) => return Some(word),
            Err(uncovered) if uncovered.is_empty() => return None,
            Err(uncovered) => groups.push(uncovered),
        }
    }
    // Every literal has been tried, so only the patterns are left, and only literals that they match stand in the way.
    let in_reach = |word: &&Text| budget.spend(1) && inside.iter().all(|union| union.contains(word, budget));
    let literals: Vec<_> = outside
        .iter()
        .flat_map(|union| &union.words.literals)
        .filter(in_reach)
        .map(|word| Pattern::word(word))
        .collect();
    let excluded: Vec<_> = outside.iter().flat_map(Union::patterns).chain(&literals).collect();
    automaton::find(&groups, &excluded, budget).map(Text::from)
}

/// An accepted literal or most general word; failing that, the patterns that may still hold one.
fn try_plain_words<'u>(
    union: &'u Union,
    accepts: &dyn Fn(&str) -> bool,
    outside: &[Union],
    filler: &Filler,
    budget: &StepBudget,
) -> Result<Text, Vec<&'u Pattern>> {
    if let Some(word) = union.words.literals.iter().take_while(|_| !budget.is_spent()).find(|word| accepts(word)) {
        return Ok(word.clone());
    }
    let mut uncovered = Vec::new();
    for pattern in union.patterns().take_while(|_| !budget.is_spent()) {
        if outside.iter().any(|union| union.covers(pattern, budget)) {
            continue;
        }
        if let Some(word) = filler.words(pattern).find(|word| budget.spend(20 + word.len()) && accepts(word)) {
            return Ok(word.into());
        }
        uncovered.push(pattern);
    }
    Err(uncovered)
}
