//! Fills a pattern's wildcards with text that a person can read.

use crate::pattern::{Pattern, Token};

struct Style {
    word: &'static str,
    letter: char,
    partition: &'static str,
    region: &'static str,
    account: &'static str,
}

/// Later ones get past patterns that happen to match the earlier ones.
const STYLES: [Style; 4] = [
    Style { word: "example", letter: 'x', partition: "aws", region: "us-east-1", account: "111122223333" },
    Style { word: "other", letter: 'y', partition: "aws", region: "eu-west-3", account: "444455556666" },
    Style { word: "example", letter: 'x', partition: "aws-cn", region: "cn-north-1", account: "111122223333" },
    Style { word: "0", letter: '0', partition: "0", region: "0", account: "0" },
];

pub struct Filler<'a> {
    key: &'a str,
    service: &'a str,
}

impl<'a> Filler<'a> {
    /// `key` is the condition key being filled, if any, and `service` that of the request's action.
    pub fn new(key: &'a str, service: &'a str) -> Self {
        Self { key, service }
    }

    pub fn words(&self, pattern: &Pattern) -> impl Iterator<Item = String> {
        STYLES.iter().map(move |style| self.fill(pattern, style))
    }

    fn fill(&self, pattern: &Pattern, style: &Style) -> String {
        let (mut word, mut colons) = (String::with_capacity(pattern.0.len() + 16), 0);
        for (index, token) in pattern.0.iter().enumerate() {
            match *token {
                Token::Char(c) | Token::Either(c) => {
                    colons += usize::from(c == ':');
                    word.push(c);
                }
                // The wildcard beside it supplies the readable text.
                Token::One { .. } if pattern.0.get(index + 1).is_some_and(|next| next.is_star()) => {
                    word.extend(style.word.chars().next())
                }
                Token::One { .. } => word.push(style.letter),
                _ if index > 0 && matches!(pattern.0[index - 1], Token::One { .. }) => word.push_str(&style.word[1..]),
                Token::Star { .. } if index > 0 && pattern.0[index - 1].is_star() => {}
                _ if pattern.0.len() == 1 => word.push_str(self.whole_value(style)),
                _ if word.starts_with("arn:") && colons < 5 && word.ends_with(':') => {
                    let filling = self.arn_field(&word, colons, style);
                    word.push_str(filling);
                }
                _ if colons >= 5 && style.word != "0" && word.ends_with(char::is_alphanumeric) => {
                    word.extend(["-", style.word])
                }
                _ => word.push_str(style.word),
            }
        }
        word
    }

    fn whole_value(&self, style: &Style) -> &'static str {
        let key = self.key.to_ascii_lowercase();
        match () {
            () if key.ends_with("account") || key.ends_with("owner") => style.account,
            () if key.ends_with("region") => style.region,
            () => style.word,
        }
    }

    fn arn_field(&self, so_far: &str, field: usize, style: &Style) -> &'a str {
        let service = so_far.split(':').nth(2).unwrap_or_default();
        match field {
            _ if style.word == "0" => style.word,
            1 => style.partition,
            2 if style.word == "example" && !self.service.is_empty() => self.service,
            3 if matches!(service, "s3" | "iam" | "sts") => "",
            3 => style.region,
            4 if service == "s3" && so_far.ends_with("::") => "",
            4 => style.account,
            _ => style.word,
        }
    }
}
