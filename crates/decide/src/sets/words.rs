//! Sets of literal words and wildcard patterns.

use policy_diff_core::template::{Segment, segments};
use policy_diff_core::text_set::order;
use policy_diff_core::unknown::{SYMBOL_END, SYMBOL_START};
use policy_diff_source::Text;
use policy_diff_source::scan::is_ascii_without;

use crate::budget::StepBudget;
use crate::fields::Symbols;
use crate::pattern::{ANY, Pattern, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WordSyntax {
    Exact,
    Folded,
    Glob,
    Arn,
    /// A glob without policy variables.
    Action,
}

#[derive(Debug, Default)]
pub struct Words {
    /// Sorted.
    pub literals: Vec<Text>,
    /// Sorted by head.
    pub globs: Vec<Glob>,
}

#[derive(Debug)]
pub struct Glob {
    pub pattern: Pattern,
    head: String,
    /// The nearest earlier glob whose head is a prefix of this one's.
    parent: Option<usize>,
}

impl WordSyntax {
    fn has_wildcards(self) -> bool {
        !matches!(self, Self::Exact | Self::Folded)
    }

    /// The last step for a pattern whose variables have been replaced.
    pub fn finish(self, pattern: Pattern) -> Pattern {
        if self == Self::Arn { pattern.confined() } else { pattern }
    }

    fn tokens(self, text: &str, symbols: &mut Symbols) -> Pattern {
        let (mut tokens, fold) = (Vec::with_capacity(text.len()), self == Self::Folded);
        if self == Self::Action {
            self.push_text(text, symbols, &mut tokens);
            return Pattern(tokens);
        }
        for piece in segments(text) {
            match piece {
                Segment::Text(text) => self.push_text(text, symbols, &mut tokens),
                Segment::Escaped(c) => tokens.push(Token::Char(c)),
                Segment::Variable { key, fallback } => {
                    tokens.push(Token::Symbol { id: symbols.variable(key, fallback), fold, wild: false })
                }
            }
        }
        Pattern(tokens)
    }

    fn push_text(self, text: &str, symbols: &mut Symbols, tokens: &mut Vec<Token>) {
        let (mut chars, fold) = (text.chars(), self == Self::Folded);
        while let Some(c) = chars.next() {
            tokens.push(match c {
                '*' if self.has_wildcards() => ANY,
                '?' if self.has_wildcards() => Token::One { colon: true },
                SYMBOL_START if symbols.is_free => {
                    let name: String = chars.by_ref().take_while(|c| *c != SYMBOL_END).collect();
                    Token::Symbol { id: symbols.unknown(&name), fold, wild: self.has_wildcards() }
                }
                c => Token::literal(c, fold),
            });
        }
    }
}

impl Words {
    /// Values with a variable or an unknown go to `templates`.
    pub fn new(syntax: WordSyntax, source: &[Text], symbols: &mut Symbols, templates: &mut Vec<Pattern>) -> Self {
        let (mut literals, mut patterns) = (Vec::with_capacity(source.len()), Vec::new());
        let mut has_escapes = false;
        for text in source {
            if syntax != WordSyntax::Folded && is_ascii_without(*b"*?$", text.as_bytes()) {
                literals.push(text.clone());
                continue;
            }
            let pattern = syntax.tokens(text, symbols);
            if pattern.has_symbol() {
                templates.push(pattern);
            } else if pattern.0.iter().all(|token| matches!(token, Token::Char(_))) {
                literals.push(pattern.head().into());
                has_escapes = true;
            } else {
                patterns.push(syntax.finish(pattern));
            }
        }
        if has_escapes {
            tiny_sort::stable::sort(&mut literals);
        }
        Self::of(literals, patterns)
    }

    /// `literals` must be sorted.
    pub fn of(literals: Vec<Text>, patterns: Vec<Pattern>) -> Self {
        let mut globs: Vec<Glob> =
            patterns.into_iter().map(|pattern| Glob { head: pattern.head(), pattern, parent: None }).collect();
        tiny_sort::stable::sort_by(&mut globs, |a, b| order(&a.head, &b.head));
        for index in 1..globs.len() {
            let mut earlier = std::iter::successors(Some(index - 1), |earlier| globs[*earlier].parent);
            globs[index].parent = earlier.find(|earlier| globs[index].head.starts_with(&globs[*earlier].head));
        }
        Self { literals, globs }
    }

    /// Includes every glob whose head is a prefix of `word`.
    fn globs_near(&self, word: &str) -> impl Iterator<Item = &Pattern> {
        let last = self.globs.partition_point(|glob| order(&glob.head, word).is_le()).checked_sub(1);
        std::iter::successors(last, |index| self.globs[*index].parent).map(|index| &self.globs[index].pattern)
    }

    pub fn contains(&self, word: &str, budget: &StepBudget) -> bool {
        budget.spend(4 + 2 * (self.literals.len() + self.globs.len() + 1).ilog2() as usize + word.len() / 64);
        self.literals.binary_search_by(|literal| order(literal, word)).is_ok()
            || self.globs_near(word).any(|pattern| pattern.matches(word, budget))
    }

    pub fn covers(&self, other: &Pattern, budget: &StepBudget) -> bool {
        budget.spend(4 + other.0.len());
        !self.globs.is_empty() && self.globs_near(&other.head()).any(|pattern| pattern.covers(other, budget))
    }

    pub fn has_bare_star(&self) -> bool {
        self.globs.iter().take_while(|glob| glob.head.is_empty()).any(|glob| glob.pattern.0 == [ANY])
    }
}
