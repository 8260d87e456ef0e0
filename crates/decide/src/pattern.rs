//! Wildcard patterns, and whether one covers a word or another pattern.

use crate::budget::StepBudget;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Char(char),
    /// An ASCII letter in either case, held in lower case.
    Either(char),
    /// `?`. Inside an ARN's first five fields it takes no colon.
    One {
        colon: bool,
    },
    Star {
        colon: bool,
    },
    /// Text that is not known, the same wherever the id is.
    Symbol {
        id: u32,
        fold: bool,
        /// A `*` or `?` in it is a wildcard.
        wild: bool,
    },
}

pub const ANY: Token = Token::Star { colon: true };

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pattern(pub Vec<Token>);

impl Token {
    pub fn literal(c: char, fold: bool) -> Self {
        if fold && c.is_ascii_alphabetic() { Self::Either(c.to_ascii_lowercase()) } else { Self::Char(c) }
    }

    pub fn is_star(self) -> bool {
        matches!(self, Self::Star { .. })
    }

    pub fn is_symbol(self) -> bool {
        matches!(self, Self::Symbol { .. })
    }

    /// Whether this token takes everything that `other` can stand for; a star, as part of its run.
    /// A symbol is taken to stay inside its ARN field.
    pub fn takes(self, other: Token) -> bool {
        let may_hold_colon = matches!(other, Self::Char(':') | Self::One { colon: true } | ANY);
        match (self, other) {
            (Self::Char(mine), Self::Char(c)) | (Self::Either(mine), Self::Either(c)) => mine == c,
            (Self::Either(mine), Self::Char(c)) => mine == c.to_ascii_lowercase(),
            (Self::One { colon }, Self::Char(_) | Self::Either(_) | Self::One { .. }) | (Self::Star { colon }, _) => {
                colon || !may_hold_colon
            }
            (Self::Symbol { id, fold, wild }, Self::Symbol { id: other_id, fold: other_fold, wild: other_wild }) => {
                id == other_id && (fold || !other_fold) && (wild || !other_wild)
            }
            _ => false,
        }
    }

    fn with_colon(self, colon: bool) -> Self {
        match self {
            Self::One { .. } => Self::One { colon },
            Self::Star { .. } => Self::Star { colon },
            other => other,
        }
    }
}

impl Pattern {
    pub fn word(text: &str) -> Self {
        Self(text.chars().map(Token::Char).collect())
    }

    pub fn has_symbol(&self) -> bool {
        self.0.iter().any(|token| token.is_symbol())
    }

    /// The characters before the first token that is not one.
    pub fn head(&self) -> String {
        let mut head = String::with_capacity(self.0.len());
        for token in &self.0 {
            let Token::Char(c) = token else { break };
            head.push(*c);
        }
        head
    }

    /// Keeps each wildcard of the first five ARN fields inside its field. The last field of a short pattern takes the rest.
    pub fn confined(mut self) -> Self {
        let colons = self.0.iter().enumerate().filter(|(_, token)| **token == Token::Char(':'));
        let (count, end) = colons.take(5).fold((0, 0), |(count, _), (index, _)| (count + 1, index));
        // A symbol may hold the missing colons, and then the fields cannot be told.
        if count == 5 || !self.has_symbol() {
            self.0[..end].iter_mut().for_each(|token| *token = token.with_colon(false));
        }
        self
    }

    /// Matches every word that this pattern matches under some value of its symbols.
    pub fn widened(&self) -> Self {
        let first = self.0.iter().position(|token| token.is_symbol()).unwrap_or(self.0.len());
        let rest = self.0[first..].iter().map(|token| if token.is_symbol() { ANY } else { token.with_colon(true) });
        let mut tokens: Vec<Token> = self.0[..first].iter().copied().chain(rest).collect();
        tokens.dedup_by(|a, b| *a == ANY && *b == ANY);
        Self(tokens)
    }

    pub fn matches(&self, word: &str, budget: &StepBudget) -> bool {
        // Most patterns are plain text up to a last star, and most words differ early.
        let is_same = |(token, byte): &(&Token, &u8)| {
            byte.is_ascii() && matches!(token, Token::Char(c) if *c == char::from(**byte))
        };
        let shared = self.0.iter().zip(word.as_bytes()).take_while(is_same).count();
        budget.spend(shared);
        Self::takes_all(&self.0[shared..], word[shared..].chars().map(Token::Char), budget)
    }

    /// True only if every word of `other` is a word of this. May miss a cover that needs `?` to be counted.
    pub fn covers(&self, other: &Pattern, budget: &StepBudget) -> bool {
        Self::takes_all(&self.0, other.0.iter().copied(), budget)
    }

    /// Going back to the last star alone is enough, since stars that take no colon come before those that do.
    fn takes_all(tokens: &[Token], mut subject: impl Iterator<Item = Token> + Clone, budget: &StepBudget) -> bool {
        let (mut position, mut retry, mut steps) = (0, None, 1);
        let taken = loop {
            steps += 1;
            match tokens.get(position) {
                Some(&ANY) if position + 1 == tokens.len() => break true,
                Some(token) if token.is_star() => retry = Some((position, subject.clone())),
                token => match (token, subject.next()) {
                    (None, None) => break true,
                    (Some(token), Some(next)) if token.takes(next) => {}
                    _ => {
                        let Some((star, rest)) = &mut retry else { break false };
                        if !rest.next().is_some_and(|next| tokens[*star].takes(next)) || steps as u64 > budget.left() {
                            break false;
                        }
                        (position, subject) = (*star, rest.clone());
                    }
                },
            }
            position += 1;
        };
        budget.spend(steps);
        taken
    }
}
