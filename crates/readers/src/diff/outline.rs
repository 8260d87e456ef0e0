//! The nesting of one side of a hunk, in JSON, HCL or YAML, which may start and end anywhere in its file.

use policy_diff_report::Side;
use policy_diff_source::{Span, Value, json};

use super::{Hunk, Line};

/// The limit on brackets that open in a hunk, and also on those that only close in it.
const MOST_LEVELS: usize = 48;
/// What starts a directive of a template, or a loop.
pub const DIRECTIVES: [&str; 5] = ["{{", "{%", "%{", "<%", "for "];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// Equal only to the same text.
    Expression,
    List,
    Object,
    /// The part of a list or object that lies outside the hunk. Its text is equal on both sides if those lines are.
    Cut,
}

pub struct Item {
    /// Empty for a list item, and if the key is outside the hunk. For an HCL block, its whole header.
    pub key: String,
    /// The function or tag that the item is passed to.
    pub call: String,
    pub kind: Kind,
    pub text: String,
    pub items: Vec<Item>,
    /// The item starts above the hunk.
    pub is_headless: bool,
    pub span: Span,
    pub line: usize,
    /// The item's first line is on this side only.
    pub is_edited: bool,
}

struct Outliner<'a> {
    is_yaml: bool,
    line: &'a Line,
    /// The open lists and objects, each with its YAML column, or `None` if a bracket opened it. The first is headless.
    open: Vec<(Item, Option<usize>)>,
    /// A key and a call that are waiting for their value.
    key: String,
    call: String,
    /// The line of the last key. A YAML list or object starts below its key, but is identified by the key's line.
    key_line: &'a Line,
    /// How many lists and objects that start above the hunk have ended.
    ended: usize,
}

/// The outermost list or object in the hunk, and how much deeper the hunk ends than it starts. `None` if the brackets
/// do not match.
pub fn outline(hunk: &Hunk, side: Side) -> Option<(Item, isize)> {
    let is_of_yaml = |line: &Line| {
        let body = line.body();
        body.starts_with("- ")
            || (!body.starts_with(['"', '\'']) && !body.ends_with(',') && key_of(body, true).is_some())
    };
    let is_yaml = hunk.lines.iter().any(is_of_yaml) && !hunk.lines.iter().any(|line| line.text.contains(" = "));
    let (line, open) = (hunk.lines.first()?, Vec::new());
    let mut outliner =
        Outliner { is_yaml, line, open, key: String::new(), call: String::new(), key_line: line, ended: 0 };
    outliner.open_headless(Kind::Object, None);
    for line in hunk.lines.iter().filter(|line| line.is_on(side) && !line.body().starts_with('#')) {
        outliner.line = line;
        let in_brackets = outliner.open.len() > 1 && outliner.open.last()?.1.is_none();
        if is_yaml && !in_brackets { outliner.indented() } else { outliner.bracketed(line.body()) }?;
    }
    // With no line below them, the last edited lines are taken to be whole values, unless the diff gives no context.
    let last_edits =
        hunk.lines.iter().rev().filter(|line| !line.body().is_empty()).take_while(|line| line.only.is_some());
    let has_context = !hunk.is_intact || hunk.context() != (0, 0);
    let floor = last_edits.map(Line::indent).min().filter(|_| has_context).unwrap_or(usize::MAX);
    let depth = outliner.open.len() as isize - outliner.ended as isize;
    if !outliner.key.is_empty() {
        outliner.add(Kind::Cut, "value");
    }
    loop {
        let (level, column) = (outliner.open.len() as isize - outliner.ended as isize, outliner.open.last()?.1);
        if column.is_none_or(|column| column <= floor) {
            outliner.add(Kind::Cut, &format!("below {}", column.map_or(level, |column| column as isize)));
        }
        let (item, _) = outliner.open.pop()?;
        match outliner.open.last_mut() {
            Some((holder, _)) => holder.items.push(item),
            None => return Some((item, if is_yaml { 0 } else { depth })),
        }
    }
}

impl Outliner<'_> {
    fn item(&mut self, kind: Kind, text: &str) -> Item {
        Item {
            key: std::mem::take(&mut self.key),
            call: std::mem::take(&mut self.call),
            kind,
            text: text.into(),
            items: Vec::new(),
            is_headless: false,
            span: self.line.span_from(self.line.indent()),
            line: self.line.number,
            is_edited: self.line.only.is_some(),
        }
    }

    fn add(&mut self, kind: Kind, text: &str) {
        let item = self.item(kind, text);
        if let Some((holder, _)) = self.open.last_mut() {
            holder.items.push(item);
        }
    }

    /// A key with no value after it gets an empty one.
    fn end_member(&mut self) {
        if !self.key.is_empty() || !self.call.is_empty() {
            self.add(Kind::Expression, "");
        }
    }

    fn open(&mut self, kind: Kind, column: Option<usize>) -> Option<()> {
        let line = if column.is_some() && !self.key.is_empty() { self.key_line } else { self.line };
        let item = Item { line: line.number, is_edited: line.only.is_some(), ..self.item(kind, "") };
        self.open.push((item, column));
        (self.open.len() <= MOST_LEVELS).then_some(())
    }

    fn open_headless(&mut self, kind: Kind, column: Option<usize>) {
        let item = Item { is_headless: true, ..self.item(kind, "") };
        self.open.push((item, column));
        self.add(Kind::Cut, &format!("above {}", column.unwrap_or(self.ended)));
    }

    /// Closes the innermost item. If that was the outermost in sight, its parent is opened with `kind` and `column`.
    fn close(&mut self, kind: Kind, column: Option<usize>) -> Option<()> {
        self.end_member();
        let (item, _) = self.open.pop()?;
        if self.open.is_empty() {
            self.ended += 1;
            self.open_headless(kind, column);
        }
        self.open.last_mut()?.0.items.push(item);
        (self.ended <= MOST_LEVELS).then_some(())
    }

    /// A line of YAML.
    fn indented(&mut self) -> Option<()> {
        let mut text = self.line.body();
        loop {
            let column = self.line.text.len() - text.len();
            if let Some(rest) = text.strip_prefix('-').filter(|rest| rest.is_empty() || rest.starts_with(' ')) {
                self.move_to(Kind::List, column)?;
                text = rest.trim_start();
            } else if let Some((key, rest)) = key_of(text, true) {
                self.move_to(Kind::Object, column)?;
                (self.key, self.key_line, text) = (key, self.line, rest);
                break;
            } else {
                break;
            }
        }
        text = self.without_tag(text);
        if text.starts_with(['[', '{']) {
            return self.bracketed(text);
        }
        let quoted = string_length(text).unwrap_or(0);
        let length = text[quoted..].find(" #").map_or(text.len(), |comment| quoted + comment);
        if !matches!(text[..length].trim_end_matches(['-', '+', ' ']), "" | "|" | ">") && !text.starts_with('#') {
            self.scalar(text[..length].trim_end());
        }
        Some(())
    }

    /// Makes the list or the object in this column the innermost.
    fn move_to(&mut self, kind: Kind, column: usize) -> Option<()> {
        if let [(_, None)] = self.open[..] {
            // What came before the first key or dash is the end of a value.
            let (first, _) = self.open.pop()?;
            self.open_headless(kind, Some(column));
            self.open.last_mut()?.0.items.extend((first.items.len() > 1).then_some(first));
        }
        loop {
            let (holder, own) = self.open.last().map(|(holder, own)| (holder.kind, own.unwrap_or(0)))?;
            if own == column && holder == kind {
                self.end_member();
                return Some(());
            } else if own < column || (own == column && kind == Kind::List && !self.key.is_empty()) {
                return self.open(kind, Some(column));
            }
            self.close(kind, Some(column))?;
        }
    }

    fn without_tag<'t>(&mut self, mut text: &'t str) -> &'t str {
        while self.is_yaml && text.starts_with(['!', '&']) {
            let (tag, rest) = text.split_once(' ').unwrap_or((text, ""));
            self.call += tag;
            text = rest.trim_start();
        }
        text
    }

    fn bracketed(&mut self, mut text: &str) -> Option<()> {
        loop {
            text = self.without_tag(text.trim_start_matches([' ', '\t', ',']));
            let mut length = 1;
            match text.bytes().next() {
                _ if text.is_empty() || ["#", "//", "<<"].iter().any(|start| text.starts_with(start)) => {
                    return Some(());
                }
                _ if DIRECTIVES.iter().any(|start| text.starts_with(start)) && !text.starts_with("for ") => {
                    self.add(Kind::Expression, text);
                    return Some(());
                }
                Some(opener @ (b'{' | b'[' | b'(')) => {
                    self.call.extend((opener == b'(').then_some('('));
                    self.open(if opener == b'{' { Kind::Object } else { Kind::List }, None)?;
                }
                Some(closer @ (b'}' | b']' | b')')) => {
                    let (kind, (holder, column)) =
                        (if closer == b'}' { Kind::Object } else { Kind::List }, self.open.last_mut()?);
                    if column.is_some() || (!holder.is_headless && holder.kind != kind) {
                        return None;
                    }
                    holder.kind = kind;
                    holder.call.extend((holder.is_headless && closer == b')').then_some('('));
                    self.close(Kind::Object, None)?;
                }
                _ if let Some((key, rest)) = key_of(text, self.is_yaml) => {
                    self.end_member();
                    (self.key, length) = (key, text.len() - rest.len());
                }
                _ => {
                    length = expression_length(text);
                    let written = text[..length].trim_end();
                    match text.as_bytes().get(length) {
                        Some(b'{') if self.key.is_empty() && !written.ends_with([':', '?', '>']) => {
                            self.key = written.into()
                        }
                        Some(b'{' | b'[' | b'(') => self.call += written,
                        _ => self.scalar(written),
                    }
                }
            }
            text = &text[length..];
        }
    }

    fn scalar(&mut self, written: &str) {
        let is_plain = (self.is_yaml && !written.starts_with(['*', '"', '\'']) && !written.contains("{{"))
            || json::literal(written).is_some_and(|value| value != Value::Null);
        match string_length(written) {
            Some(length) if length == written.len() => self.add(Kind::Text, &unquoted(written)),
            _ => self.add(if is_plain { Kind::Text } else { Kind::Expression }, written),
        }
    }
}

/// The key that the text starts with, and what follows its `:` or `=`.
fn key_of(text: &str, is_yaml: bool) -> Option<(String, &str)> {
    let (key, rest) = match string_length(text) {
        Some(length) => (unquoted(&text[..length]), text[length..].trim_start().strip_prefix([':', '='])?),
        None if !text.starts_with(|c: char| c.is_ascii_alphanumeric() || "_$<".contains(c)) => return None,
        None => {
            let (word, rest) = text.split_at(text.find([' ', '=', '"', '(', '[', ',']).unwrap_or(text.len()));
            match word.strip_suffix(':') {
                Some(key) if rest.is_empty() || rest.starts_with(' ') => (key.into(), rest),
                _ => (word.into(), rest.trim_start().strip_prefix('=').filter(|_| !is_yaml)?),
            }
        }
    };
    (!rest.starts_with(['=', '>'])).then_some((key, rest.trim_start()))
}

/// The length of the quoted string that the text starts with. Its `${ }` may hold more quotes.
fn string_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let (quote, mut depth, mut at) = (*bytes.first().filter(|first| b"\"'".contains(first))?, 0, 1);
    while *bytes.get(at)? != quote || depth > 0 {
        depth += usize::from(bytes[at] == b'{' && (depth > 0 || bytes[at - 1] == b'$'));
        depth -= usize::from(bytes[at] == b'}' && depth > 0);
        at += 1 + usize::from(bytes[at] == b'\\' && quote == b'"');
    }
    Some(at + 1)
}

fn unquoted(string: &str) -> String {
    let whole = json::unquote(string).filter(|(_, length)| *length == string.len());
    whole.map_or_else(|| string[1..string.len() - 1].into(), |(content, _)| content.into())
}

/// The length up to a comma, a comment, a bracket that closes the parent, or a bracket that the line leaves open.
fn expression_length(text: &str) -> usize {
    let (mut at, mut depth, mut opener) = (0, 0, 0);
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b'"' | b'\'' => at += string_length(&text[at..]).unwrap_or(text.len() - at) - 1,
            b'(' if depth == 0 && text[..at].ends_with("jsonencode") => return at,
            b'{' | b'[' | b'(' => (opener, depth) = (if depth == 0 { at } else { opener }, depth + 1),
            b'}' | b']' | b')' if depth > 0 => depth -= 1,
            b'}' | b']' | b')' | b',' if depth == 0 => return at,
            b' ' if text[at + 1..].starts_with('#') || text[at + 1..].starts_with("//") => break,
            _ => {}
        }
        at += 1;
    }
    if depth > 0 { opener } else { at }
}
