//! JSON with comments and trailing commas. `jsonc-parser` scans all but the plainest tokens.

use std::borrow::Cow;

use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Parsed};
use crate::limits::{MAX_NESTING, too_deep};
use crate::scan::{blank_length, plain_length};
use crate::span::{File, Span};
use crate::tally::Tally;
use crate::value::{Member, Node, Text, Value};

/// Up to this many keys, comparing each pair is quicker than hashing.
const FEW_KEYS: usize = 12;
const RECENT_KEYS: usize = 64;
/// Past this many, keys seldom repeat, and each takes as much memory as a value.
const MANY_KEYS: usize = 1000;

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The one value from `start` to the end. Statements copied out of a list, commas and all, come back as that list.
pub fn parse(file: File, start: usize) -> Parsed<Node> {
    Parser::new(file, start, None).only_value()
}

/// The same, but a key may come twice in an object.
pub fn parse_with_repeats(file: File) -> Parsed<Node> {
    Parser { keeps_repeats: true, ..Parser::new(file, 0, None) }.only_value()
}

/// Members that were copied out of an object, perhaps with the brackets that close it, as that object.
pub fn parse_members(file: File) -> Parsed<Node> {
    let mut parser = Parser::new(file, 0, None);
    let start = file.text.len() - file.text.trim_start().len();
    let members = parser.object(1, true)?;
    while let Some(token) = parser.next()? {
        if !matches!(token, Token::Comma | Token::CloseBrace | Token::CloseBracket) {
            return Err(parser.more_text());
        }
    }
    Ok(Node::new(members, file.id.span(start..file.text.trim_end().len())))
}

/// What the text has that this reader forgives and JSON does not. The text is one that was read.
pub fn leniency(text: &str) -> Option<&'static str> {
    let (mut rest, mut last) = (text.as_bytes(), [b' '; 2]);
    loop {
        let (&byte, after) = rest[blank_length(rest)..].split_first()?;
        rest = after;
        match byte {
            b'"' => rest = after_string(rest)?,
            // All of it is escaped.
            b'\\' => return None,
            b']' | b'}' if last[1] == b',' => return Some("a trailing comma"),
            b'/' | b'#' => return Some("a comment"),
            b'0'..=b'9' if matches!(last, [b':' | b'[' | b',', b'0']) => return Some("a number with a leading zero"),
            0x80.. => return Some("a no-break space or an invisible character"),
            _ => {}
        }
        last = [last[1], byte];
    }
}

/// `rest` starts inside a string.
fn after_string(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        match &rest[plain_length(rest)..] {
            [b'"', after @ ..] => return Some(after),
            [b'\\', _, after @ ..] | [_, after @ ..] => rest = after,
            [] => return None,
        }
    }
}

/// The value at `start`, whatever follows it.
pub fn parse_leading(file: File, start: usize) -> Parsed<Node> {
    let mut parser = Parser::new(file, start, None);
    let token = parser.next()?;
    parser.value(token, 0)
}

/// The one value in a string's content. Every place in it is the string's.
pub fn parse_embedded(text: &str, span: Span) -> Parsed<Node> {
    Parser::new(File { id: span.file, text }, 0, Some(span)).only_value()
}

/// The content of the quoted string that `text` starts with, and its length in `text`.
pub fn unquote(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let mut scanner = Scanner::new(text, &STRICT);
    match scanner.scan() {
        Ok(Some(Token::String(content))) if scanner.token_start() == 0 => Some((content, scanner.token_end())),
        _ => None,
    }
}

/// `null`, `true`, `false` or a number.
pub fn literal(word: &str) -> Option<Value> {
    parse_embedded(word, Span::BUILT_IN).ok().map(|node| node.value).filter(|_| !word.starts_with(['"', '[', '{']))
}

/// Keys that are not known may repeat.
pub fn refuse_repeated_keys(members: &[Member]) -> Parsed<()> {
    let mut seen = FxHashMap::default();
    for (index, member) in members.iter().enumerate().filter(|(_, member)| member.as_rest().is_none()) {
        let first = if members.len() <= FEW_KEYS {
            members[..index].iter().find(|earlier| earlier.key == member.key).map(|earlier| earlier.key.span)
        } else {
            seen.insert(&member.key, member.key.span)
        };
        if let Some(first) = first {
            return Err(Diagnostic::repeated("key", &member.key.shown(), first, member.key.span));
        }
    }
    Ok(())
}

struct Parser<'a> {
    file: File<'a>,
    /// Where the latest token starts and ends in the file.
    start: usize,
    end: usize,
    /// The place of everything, when the text is not the input itself.
    fixed_span: Option<Span>,
    /// Keys repeat all through a document, so the latest are shared.
    recent_keys: [Option<Text>; RECENT_KEYS],
    /// The items and members of all that is still open, so that each list is allocated once, at its final size.
    items: Vec<Node>,
    members: Vec<Member>,
    keeps_repeats: bool,
}

/// `None` is the end of the text.
type Next<'a> = Option<Token<'a>>;

impl<'a> Parser<'a> {
    fn new(file: File<'a>, start: usize, fixed_span: Option<Span>) -> Self {
        let (items, members, recent_keys) = (Vec::new(), Vec::new(), [const { None }; RECENT_KEYS]);
        Self { file, start, end: start, fixed_span, recent_keys, items, members, keeps_repeats: false }
    }

    fn only_value(&mut self) -> Parsed<Node> {
        let token = self.next()?;
        let mut values = vec![self.value(token, 0)?];
        loop {
            match self.next()? {
                None => break,
                Some(Token::Comma) => match self.next()? {
                    None => break,
                    token => values.push(self.value(token, 1)?),
                },
                Some(_) => return Err(self.more_text()),
            }
        }
        Ok(match <[Node; 1]>::try_from(values) {
            Ok([only]) => only,
            Err(values) => {
                let span = values[0].span.to(self.span());
                Node::list(values, span)
            }
        })
    }

    fn more_text(&self) -> Box<Diagnostic> {
        Diagnostic::at(self.span(), "More text follows the end of the JSON value.").suggest("Give one document a side.")
    }

    /// The next token that is not a comment.
    fn next(&mut self) -> Parsed<Next<'a>> {
        let (text, bytes) = (self.file.text, self.file.text.as_bytes());
        self.start = self.end + blank_length(&bytes[self.end..]);
        self.end = self.start + 1;
        Ok(Some(match bytes.get(self.start) {
            Some(b'{') => Token::OpenBrace,
            Some(b'}') => Token::CloseBrace,
            Some(b'[') => Token::OpenBracket,
            Some(b']') => Token::CloseBracket,
            Some(b':') => Token::Colon,
            Some(b',') => Token::Comma,
            Some(b'"')
                if let close = self.end + plain_length(&bytes[self.end..])
                    && bytes.get(close) == Some(&b'"') =>
            {
                self.end = close + 1;
                Token::String(text[self.start + 1..close].into())
            }
            _ => return self.scanned(),
        }))
    }

    /// The same from `start`, for any token. Text that the scanner refuses comes back as a word.
    #[inline(never)]
    fn scanned(&mut self) -> Parsed<Next<'a>> {
        self.end = self.start;
        loop {
            let base = self.end;
            let mut scanner = Scanner::new(&self.file.text[base..], &STRICT);
            let token = scanner.scan();
            (self.start, self.end) = (base + scanner.token_start(), base + scanner.token_end());
            let rest = &self.file.text[self.start..];
            match token {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(Some(Token::Word(_))) | Err(_) if let length @ 1.. = filler_length(rest) => {
                    self.end = self.start + length
                }
                // An account id may have leading zeros.
                Ok(Some(Token::Number("0")))
                    if let digits @ 2.. = rest.bytes().take_while(u8::is_ascii_digit).count() =>
                {
                    self.end = self.start + digits;
                    return Ok(Some(Token::Number(&rest[..digits])));
                }
                Ok(token) => return Ok(token),
                Err(error) => {
                    return match error.kind() {
                        ParseErrorKind::UnterminatedCommentBlock => {
                            Err(Diagnostic::at(self.span(), "This comment is never closed."))
                        }
                        ParseErrorKind::String(_) if self.file.text[base + error.range().start..].starts_with('\\') => {
                            self.start = base + error.range().start;
                            Err(Diagnostic::at(self.span(), "This is not a valid escape."))
                        }
                        ParseErrorKind::String(_) => Err(Diagnostic::at(
                            self.span(),
                            "This string is not closed on its line, or holds a tab or another control character.",
                        )),
                        _ => Ok(Some(Token::Word(""))),
                    };
                }
            }
        }
    }

    /// Of the latest token.
    fn span(&self) -> Span {
        self.fixed_span.unwrap_or_else(|| self.file.id.span(self.start..self.end))
    }

    fn value(&mut self, token: Next, depth: usize) -> Parsed<Node> {
        let first = self.span();
        Tally::Read.add(1 + usize::from(self.members.len() > MANY_KEYS), first)?;
        let value = match token {
            Some(Token::String(text)) => Value::Text(text.into()),
            Some(Token::Number(digits)) => Value::Number(digits.into()),
            Some(Token::Boolean(truth)) => Value::Bool(truth),
            Some(Token::Null) => Value::Null,
            Some(Token::OpenBrace | Token::OpenBracket) if depth >= MAX_NESTING => return Err(too_deep(first)),
            Some(Token::OpenBrace) => self.object(depth + 1, false)?,
            Some(Token::OpenBracket) => self.list(depth + 1)?,
            _ => return Err(self.unexpected("a value")),
        };
        Ok(Node::new(value, first.to(self.span())))
    }

    fn list(&mut self, depth: usize) -> Parsed<Value> {
        let first = self.items.len();
        loop {
            let item = match self.next()? {
                Some(Token::CloseBracket) => break,
                token => self.value(token, depth)?,
            };
            self.items.push(item);
            match self.next()? {
                Some(Token::Comma) => {}
                Some(Token::CloseBracket) => break,
                _ => return Err(self.unexpected("a comma or \"]\"")),
            }
        }
        Ok(Value::List(self.items.drain(first..).collect()))
    }

    /// A piece may end with the text.
    fn object(&mut self, depth: usize, is_piece: bool) -> Parsed<Value> {
        let first = self.members.len();
        loop {
            let key = match self.next()? {
                Some(Token::CloseBrace) => break,
                None if is_piece => break,
                Some(Token::String(key)) => Node::text(self.shared(&key), self.span()),
                _ => return Err(self.unexpected("a key in double quotes")),
            };
            if !matches!(self.next()?, Some(Token::Colon)) {
                return Err(self.unexpected("a colon after the key"));
            }
            let token = self.next()?;
            let node = self.value(token, depth)?;
            self.members.push(Member { key, node });
            match self.next()? {
                Some(Token::Comma) => {}
                Some(Token::CloseBrace) => break,
                None if is_piece => break,
                _ => return Err(self.unexpected("a comma or \"}\"")),
            }
        }
        if !self.keeps_repeats {
            refuse_repeated_keys(&self.members[first..])?;
        }
        Ok(Value::Object(self.members.drain(first..).collect()))
    }

    fn shared(&mut self, key: &str) -> Text {
        let first = key.bytes().next().map_or(0, usize::from);
        match &mut self.recent_keys[(first + 7 * key.len()) % RECENT_KEYS] {
            Some(known) if **known == *key => known.clone(),
            place => place.insert(key.into()).clone(),
        }
    }

    /// Names no more than punctuation, since the text may be a sensitive value.
    #[cold]
    fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        let rest = &self.file.text[self.start..];
        let invalid = Diagnostic::at(self.span(), format!("This is not valid JSON: expected {expected}."));
        match rest.chars().next() {
            None => Diagnostic::at(self.span(), format!("The JSON ends too early: expected {expected}."))
                .suggest("Check that all of it was copied, down to the last bracket."),
            Some('“' | '”' | '„' | '‘' | '’') => {
                invalid.suggest("Replace the curly quotes with straight ones (\").")
            }
            Some('\'') => invalid.suggest("Replace the single quotes with double ones."),
            Some('"' | '{' | '[') if expected.contains("comma") => {
                invalid.suggest("A comma may be missing before this.")
            }
            Some('+' | '-') if rest[1..].starts_with(' ') => {
                invalid.suggest("This looks like a line diff. Give it with its @@ header, or give the whole text before and the whole text after.")
            }
            _ if rest.starts_with("...") || rest.starts_with('…') => {
                invalid.suggest("The dots leave something out. Paste the whole policy, or remove them.")
            }
            _ if rest.starts_with("${") || rest.starts_with("{{") => {
                invalid.suggest("This looks like a template. Render it first, or put the placeholder in quotes.")
            }
            _ => invalid,
        }
    }
}

/// A `#` comment, or an invisible character that a copy from a web page brings.
fn filler_length(text: &str) -> usize {
    match text.chars().next() {
        Some('#') => text.find(['\n', '\r']).unwrap_or(text.len()),
        Some(blank @ ('\u{FEFF}' | '\u{200B}')) => blank.len_utf8(),
        _ => 0,
    }
}
