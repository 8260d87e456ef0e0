//! JSON with comments and trailing commas, read straight into the value tree in one pass.

use std::borrow::Cow;

use crate::value::{Member, Node, REFERENCE_END, REFERENCE_START, Text, Value};
use rustc_hash::FxHashMap;

use crate::fault::{Fault, Parsed, fault, repeated};
use crate::limits::{MAX_NESTING, too_deep};
use crate::tree::unknown;

/// Up to this many keys, comparing each pair is quicker than hashing.
const FEW_KEYS: usize = 12;
const RECENT_KEYS: usize = 64;

pub struct Parser<'a> {
    text: &'a str,
    position: usize,
    /// The place to report for everything, when `text` is not the input itself.
    fixed_place: Option<usize>,
    /// Keys repeat all through a document, so the latest are shared.
    recent_keys: [Option<Text>; RECENT_KEYS],
}

/// The one value in a string's content. Every place in it is `at`.
pub fn parse_embedded(text: &str, at: usize) -> Parsed<Node> {
    let mut parser = Parser::new(text, 0);
    parser.fixed_place = Some(at);
    parser.only_value()
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        Self { text, position: start, fixed_place: None, recent_keys: [const { None }; RECENT_KEYS] }
    }

    /// Reads to the end. Statements copied out of a list, commas and all, come back as that list.
    pub fn only_value(&mut self) -> Parsed<Node> {
        let mut node = self.value(0)?;
        let mut more = Vec::new();
        while self.peek()? == Some(b',') {
            self.position += 1;
            if self.peek()?.is_some() {
                more.push(self.value(1)?);
            }
        }
        if self.peek()?.is_some() {
            return Err(self
                .fault("More text follows the end of the JSON value.")
                .suggest("Give one document a side."));
        }
        if !more.is_empty() {
            let at = node.at;
            more.insert(0, node);
            node = Node::new(Value::List(more), at);
        }
        Ok(node)
    }

    /// The next value, and the offset where it ends.
    pub fn leading_value(&mut self) -> Parsed<(Node, usize)> {
        Ok((self.value(0)?, self.position))
    }

    /// The next byte that is neither space nor comment.
    fn peek(&mut self) -> Parsed<Option<u8>> {
        let bytes = self.text.as_bytes();
        loop {
            match bytes.get(self.position) {
                Some(b' ') if bytes[self.position..].starts_with(b"    ") => self.position += 4,
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.position += 1,
                Some(b'/' | b'#' | 0x80..) if self.skip_rare_filler()? => {}
                other => return Ok(other.copied()),
            }
        }
    }

    /// Comments, and the no-break spaces that a copy from a web page brings.
    #[cold]
    fn skip_rare_filler(&mut self) -> Parsed<bool> {
        let rest = &self.text[self.position..];
        let length = if rest.starts_with("//") || rest.starts_with('#') {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").ok_or_else(|| self.fault("This comment is never closed."))? + 4
        } else {
            let blank = |c: &char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}');
            rest.chars().next().filter(blank).map_or(0, char::len_utf8)
        };
        self.position += length;
        Ok(length > 0)
    }

    fn value(&mut self, depth: usize) -> Parsed<Node> {
        let first = self.peek()?;
        let at = self.place();
        let value = match first {
            Some(b'"') => Value::Text(self.string()?.into()),
            Some(b'{' | b'[') if depth >= MAX_NESTING => return Err(too_deep(at)),
            Some(b'{') => self.object(depth + 1)?,
            Some(b'[') => self.list(depth + 1)?,
            _ => self.word()?,
        };
        Ok(Node::new(value, at))
    }

    fn list(&mut self, depth: usize) -> Parsed<Value> {
        self.position += 1;
        let mut items = Vec::new();
        while self.peek()? != Some(b']') {
            items.push(self.value(depth)?);
            self.separator(b']', "a comma or \"]\"")?;
        }
        self.position += 1;
        Ok(Value::List(items))
    }

    fn object(&mut self, depth: usize) -> Parsed<Value> {
        self.position += 1;
        let mut members = Vec::new();
        loop {
            match self.peek()? {
                Some(b'}') => break,
                Some(b'"') => {}
                _ => return Err(self.unexpected("a key in double quotes")),
            }
            let key_at = self.place();
            let key = self.key()?;
            if self.peek()? != Some(b':') {
                return Err(self.unexpected("a colon after the key"));
            }
            self.position += 1;
            members.push(Member { key, key_at, node: self.value(depth)? });
            self.separator(b'}', "a comma or \"}\"")?;
        }
        self.position += 1;
        refuse_repeated_keys(&members)?;
        Ok(Value::Object(members))
    }

    fn separator(&mut self, closer: u8, expected: &str) -> Parsed<()> {
        match self.peek()? {
            Some(b',') => self.position += 1,
            Some(byte) if byte == closer => {}
            _ => return Err(self.unexpected(expected)),
        }
        Ok(())
    }

    fn key(&mut self) -> Parsed<Text> {
        let key = self.string()?;
        let first = key.bytes().next().map_or(0, usize::from);
        Ok(match &mut self.recent_keys[(first + 7 * key.len()) % RECENT_KEYS] {
            Some(known) if **known == *key => known.clone(),
            slot => slot.insert(key.into()).clone(),
        })
    }

    fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let (content, length) = unquote(&self.text[self.position..]).map_err(|(offset, message)| {
            self.position += offset;
            self.fault(message)
        })?;
        self.position += length;
        Ok(content)
    }

    fn word(&mut self) -> Parsed<Value> {
        let rest = &self.text[self.position..];
        // A template may put an unknown where a whole value belongs.
        if let Some((name, _)) = rest.strip_prefix(REFERENCE_START).and_then(|rest| rest.split_once(REFERENCE_END)) {
            self.position += REFERENCE_START.len_utf8() + name.len() + REFERENCE_END.len_utf8();
            return Ok(unknown(name, 0).value);
        }
        let length = rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b)).count();
        let value = literal(&rest[..length]).ok_or_else(|| self.unexpected("a value"))?;
        self.position += length;
        Ok(value)
    }

    fn place(&self) -> usize {
        self.fixed_place.unwrap_or(self.position)
    }

    fn fault(&self, message: impl Into<String>) -> Box<Fault> {
        fault(self.place(), message)
    }

    /// Names no more than punctuation, since the text may be a sensitive value.
    #[cold]
    fn unexpected(&self, expected: &str) -> Box<Fault> {
        let rest = &self.text[self.position..];
        let fault = self.fault(format!("This is not valid JSON: expected {expected}."));
        match rest.chars().next() {
            None => self
                .fault(format!("The JSON ends too early: expected {expected}."))
                .suggest("Check that all of it was copied, down to the last bracket."),
            Some('“' | '”' | '„' | '‘' | '’') => {
                fault.suggest("Replace the curly quotes with straight ones (\").")
            }
            Some('\'') => fault.suggest("Replace the single quotes with double ones."),
            Some('"' | '{' | '[') if expected.contains("comma") => fault.suggest("A comma may be missing before this."),
            Some('+' | '-') if rest[1..].starts_with(' ') => {
                fault.suggest("This looks like a line diff. Give the whole text before and the whole text after.")
            }
            _ if rest.starts_with("...") || rest.starts_with('…') => {
                fault.suggest("The dots leave something out. Paste the whole policy, or remove them.")
            }
            _ if rest.starts_with("${") || rest.starts_with("{{") => {
                fault.suggest("This looks like a template. Render it first, or put the placeholder in quotes.")
            }
            _ => fault,
        }
    }
}

/// `null`, `true`, `false` or a number. Leading zeros are kept: an account id may have them.
pub fn literal(word: &str) -> Option<Value> {
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    match word {
        "null" => Some(Value::Null),
        "true" => Some(Value::Bool(true)),
        "false" => Some(Value::Bool(false)),
        _ => {
            let unsigned = word.strip_prefix('-').unwrap_or(word);
            let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
            let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            (digits(whole) && digits(fraction) && digits(exponent)).then(|| Value::Number(word.into()))
        }
    }
}

/// The content of the quoted string that `text` starts with, and its length in `text`.
/// A refusal is an offset into `text` and a message.
pub fn unquote(text: &str) -> Result<(Cow<'_, str>, usize), (usize, &'static str)> {
    let bytes = text.as_bytes();
    let mut unescaped = String::new();
    let mut start = 1;
    loop {
        let end = start + plain_length(&bytes[start..]);
        match bytes.get(end) {
            Some(b'"') if start == 1 => return Ok((Cow::Borrowed(&text[1..end]), end + 1)),
            Some(b'"') => return Ok((Cow::Owned(unescaped + &text[start..end]), end + 1)),
            Some(b'\\') => {
                let (character, length) = escape(&text[end..]).ok_or((end, "This is not a valid escape."))?;
                unescaped.push_str(&text[start..end]);
                unescaped.push(character);
                start = end + length;
            }
            _ => return Err((0, "This string is not closed on its line.")),
        }
    }
}

fn plain_length(bytes: &[u8]) -> usize {
    memchr::memchr3(b'"', b'\\', b'\n', bytes).unwrap_or(bytes.len())
}

fn escape(text: &str) -> Option<(char, usize)> {
    let unit = |start: usize| {
        let digits = text.get(start..start + 6)?.strip_prefix("\\u").filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let character = match *text.as_bytes().get(1)? {
        same @ (b'"' | b'\\' | b'/') => char::from(same),
        b'b' => '\u{8}',
        b'f' => '\u{C}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let character = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok()?;
            return Some((character, 6 * character.len_utf16()));
        }
    };
    Some((character, 2))
}

/// Members that stand for hidden ones have an empty key, and may repeat.
pub fn refuse_repeated_keys(members: &[Member]) -> Parsed<()> {
    let mut seen = FxHashMap::default();
    for (index, member) in members.iter().enumerate() {
        let first = if members.len() <= FEW_KEYS {
            members[..index].iter().find(|earlier| earlier.key == member.key).map(|earlier| earlier.key_at)
        } else {
            seen.insert(&*member.key, member.key_at)
        };
        if let Some(first) = first.filter(|_| !member.key.is_empty()) {
            return Err(repeated("key", &member.key, first, member.key_at));
        }
    }
    Ok(())
}
