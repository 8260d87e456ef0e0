//! Finds the edit that changed a value whose own line is untouched. A string does not record which locals it came from.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::{File, Span, Text};
use rustc_hash::FxHashSet;

use super::Locator;

/// A shorter word may occur in a value by chance, so it counts only if it is the whole difference.
const SHORTEST_WORD: usize = 3;
/// Limited, because each word is tried against every value that is located.
const MOST_WORDS: usize = 4_000;
/// How far before a value its condition is sought, in bytes.
const LONGEST_CONDITION: usize = 200;

/// For each side, the words of the lines that occur in none of the other side's files.
pub type NewWords = PerSide<Vec<(Text, Span)>>;

impl Locator<'_> {
    /// The span of the edited word that makes `value` differ from `other`, its counterpart on the other side.
    pub fn edited_piece(&self, span: Span, value: &str, other: &str) -> Span {
        let Some((side, _, text)) = self.file(span.file) else { return span };
        // A literal value may still have been switched on by the condition before it.
        let is_whole = is_written(self.text_at(span), value);
        let condition = if is_whole { condition_before(text, span.start()) } else { "" };
        if is_whole && condition.is_empty() {
            return span;
        }
        let words = self.new_words.get_or_init(|| PerSide::from_fn(|side| self.words_new_to(side)));
        let own = span.start() - condition.len()..span.range().end;
        let (mut best, mut longest) = (span, 0);
        for (word, place) in &words[side] {
            if place.file == span.file && place.start() < own.end && own.start < place.range().end {
                return span;
            }
            let tells_apart = match word.len() {
                _ if is_whole => is_named_in(condition, word),
                SHORTEST_WORD.. => value.contains(&**word) && !other.contains(&**word),
                _ => is_all_that_differs(word, value, other),
            };
            if word.len() > longest && tells_apart {
                (best, longest) = (*place, word.len());
            }
        }
        best
    }

    /// Compares the files themselves, since one may have been opened on one side only.
    fn is_unchanged(&self, side: Side, file: File) -> bool {
        let (own, other) = (self.files[side], self.files[side.other()]);
        let Some((Some(path), _)) = own.find(file.id) else { return false };
        own.stamp(path).is_some_and(|stamp| other.stamp(path) == Some(stamp))
            || other.file(path).and_then(Result::ok).is_some_and(|theirs| theirs.text == file.text)
    }

    fn words_new_to(&self, side: Side) -> Vec<(Text, Span)> {
        let others = self.files[side.other()].opened();
        let known: FxHashSet<&str> = others.iter().flat_map(|file| file.text.lines()).map(str::trim).collect();
        let mut words = Vec::new();
        for file in self.files[side].opened().into_iter().filter(|file| !self.is_unchanged(side, *file)) {
            let mut start = 0;
            for line in file.text.split_inclusive('\n') {
                let (mut at, is_new) = (start, !known.contains(line.trim()));
                for word in line.split(is_separator).take_while(|_| is_new) {
                    if !word.is_empty() && words.len() < MOST_WORDS {
                        words.push((word.into(), file.id.span(at..at + word.len())));
                    }
                    at += word.len() + 1;
                }
                start += line.len();
            }
        }
        words
    }
}

/// The first test is a fast path: most spans hold just the value in quotes.
fn is_written(text: &str, value: &str) -> bool {
    text.get(1..=value.len()) == Some(value) || text.contains(value)
}

/// The line up to `offset` if it holds a `?`, and otherwise nothing.
fn condition_before(text: &str, offset: usize) -> &str {
    let near = text.get(offset.saturating_sub(LONGEST_CONDITION)..offset).unwrap_or_default();
    near.rsplit('\n').next().filter(|line| line.contains('?')).unwrap_or_default()
}

fn is_named_in(condition: &str, name: &str) -> bool {
    let mut references = condition.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    references.any(|own| own.strip_prefix("var.").or(own.strip_prefix("local.")) == Some(name))
}

fn is_all_that_differs(word: &str, value: &str, other: &str) -> bool {
    let shared = value.bytes().zip(other.bytes()).take_while(|(one, other)| one == other).count();
    value.get(shared..).and_then(|rest| rest.strip_prefix(word)).is_some_and(|end| other.ends_with(end))
}

fn is_separator(character: char) -> bool {
    character.is_ascii_whitespace() || "\"',=[](){}$".contains(character)
}
