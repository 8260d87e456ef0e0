//! Finds the edit behind a value whose own line is untouched: text keeps no record of the locals that it was made of.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::{File, Span, Text};
use rustc_hash::FxHashSet;

use super::Locator;

/// A shorter word is found in a value by chance.
const SHORTEST_WORD: usize = 3;
/// Each is tried against every value that is asked about.
const MOST_WORDS: usize = 2_000;

/// For each side, the words of the lines that the other side has in none of its files.
pub type NewWords = PerSide<Vec<(Text, Span)>>;

impl Locator<'_> {
    /// Where the piece of `value` is written that tells it from the value that it replaces, or is replaced by.
    pub fn edited_piece(&self, span: Span, value: &str, other: &str) -> Span {
        let Some((side, ..)) = self.file(span.file).filter(|_| !is_written(self.text_at(span), value)) else {
            return span;
        };
        let words = self.new_words.get_or_init(|| PerSide::from_fn(|side| self.words_new_to(side)));
        let (mut best, mut longest) = (span, 0);
        for (word, place) in &words[side] {
            if place.file == span.file && place.start() < span.range().end && span.start() < place.range().end {
                return span;
            }
            if word.len() > longest && value.contains(&**word) && !other.contains(&**word) {
                (best, longest) = (*place, word.len());
            }
        }
        best
    }

    /// A file may have been read on one side only.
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
                    if word.len() >= SHORTEST_WORD && words.len() < MOST_WORDS {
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

/// Most values are all that their span holds, but for the quotes, which is quicker to see than a search is.
fn is_written(text: &str, value: &str) -> bool {
    text.get(1..=value.len()) == Some(value) || text.contains(value)
}

fn is_separator(character: char) -> bool {
    character.is_ascii_whitespace() || "\"',=[](){}$".contains(character)
}
