//! Jest's snapshot files: exports whose values `pretty-format` printed, a member to a line and two spaces to a level.

use policy_diff_source::limits::{MAX_NESTING, too_deep};
use policy_diff_source::tally::Tally;
use policy_diff_source::{Diagnostic, File, Member, Node, Parsed, Shape, Span, Unknown, json};

const MAX_EXPORTS: usize = 10_000;

const OPENING: &str = "exports[`";

pub struct Export {
    pub name: String,
    /// Between the backticks.
    pub body: Span,
}

pub fn is_snapshot(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    ["// Jest Snapshot", "// Vitest Snapshot", "// Bun Snapshot", OPENING].iter().any(|start| text.starts_with(start))
}

pub fn exports(file: File) -> Parsed<Vec<Export>> {
    let (mut exports, mut rest) = (Vec::<Export>::new(), file.text.trim_start_matches('\u{FEFF}'));
    let offset = |rest: &str| file.text.len() - rest.len();
    loop {
        rest = rest.trim_start();
        // Jest deletes a file that would have no export, so one without is cut.
        if rest.is_empty() && !exports.is_empty() {
            return Ok(exports);
        }
        if rest.starts_with("//") {
            rest = rest.split_once(['\n', '\r']).map_or("", |(_, next)| next);
            continue;
        }
        let refusal = || Diagnostic::at(file.id.at(offset(rest)), "This is not a whole export of a snapshot file.");
        let (name, after_name) = rest.strip_prefix(OPENING).and_then(to_backtick).ok_or_else(refusal)?;
        let quoted = after_name.strip_prefix("] = `").ok_or_else(refusal)?;
        let (body, after) = to_backtick(quoted).ok_or_else(refusal)?;
        let (name, body) = (unescaped(name), file.id.span(offset(quoted)..offset(quoted) + body.len()));
        if exports.len() == MAX_EXPORTS {
            return Err(Diagnostic::at(body, format!("The snapshot file is over the limit of {MAX_EXPORTS} exports.")));
        }
        if let Some(first) = exports.iter().find(|export| export.name == name) {
            return Err(Diagnostic::repeated("export", &name, first.body, body));
        }
        exports.push(Export { name, body });
        rest = after.trim_start_matches(';');
    }
}

/// What stands before and after the first backtick that is not escaped.
fn to_backtick(text: &str) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    let at = text.bytes().position(|byte| {
        let ends = byte == b'`' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    })?;
    Some((&text[..at], &text[at + 1..]))
}

fn unescaped(text: &str) -> String {
    let (mut plain, mut characters) = (String::with_capacity(text.len()), text.chars());
    while let Some(character) = characters.next() {
        plain.extend(if character == '\\' { characters.next() } else { (character != '\r').then_some(character) });
    }
    plain
}

impl Export {
    pub fn value(&self, file: File) -> Parsed<Node> {
        let file = File { text: file.text[..self.body.range().end].trim_end(), ..file };
        let body = file.text.get(self.body.start()..).unwrap_or_default().trim_start();
        // The Jest that prints `Object {` also escapes the quotes in a string.
        let escapes = body.starts_with("Object {") || body.starts_with("Array [");
        let mut parser = Parser { file, rest: body, escapes };
        let value = parser.value(0)?;
        if parser.rest.is_empty() { Ok(value) } else { Err(parser.unexpected()) }
    }
}

struct Parser<'a> {
    /// It ends where the export does.
    file: File<'a>,
    rest: &'a str,
    escapes: bool,
}

impl Parser<'_> {
    fn at(&self) -> usize {
        self.file.text.len() - self.rest.len()
    }

    /// Moves on by so many bytes, and returns their place.
    fn take(&mut self, length: usize) -> Span {
        let start = self.at();
        self.rest = &self.rest[length..];
        self.file.id.span(start..start + length)
    }

    fn unexpected(&self) -> Box<Diagnostic> {
        Diagnostic::at(self.file.id.at(self.at()), "This is not how Jest prints a value.")
            .suggest("Write the snapshot again, with jest --updateSnapshot.")
    }

    fn value(&mut self, depth: usize) -> Parsed<Node> {
        Tally::Read.add(3, self.file.id.at(self.at()))?;
        if self.rest.starts_with('"') {
            return self.string(depth);
        }
        let line = self.rest.lines().next().unwrap_or_default().trim_end();
        let word = line.strip_suffix(',').unwrap_or(line);
        let span = self.take(word.len());
        // A class's name may stand before the bracket. That of a matcher says that there may be more.
        let (class, brackets) = word.split_at(word.find(['{', '[']).unwrap_or(word.len()));
        let whole = match brackets {
            "{" | "[" if depth >= MAX_NESTING => return Err(too_deep(span)),
            "{" | "[" => self.members(brackets == "{", span, depth + 1)?,
            "{}" => Node::object([], span),
            "[]" => Node::list([], span),
            _ if word.is_empty() => return Err(self.unexpected()),
            _ if word == "undefined" => Node::null(span),
            _ => json::literal(word).map_or_else(
                || Unknown::call(word, [], Shape::Any).labelled(word).at(span),
                |own| Node::new(own, span),
            ),
        };
        let is_matcher = class.contains("Containing") && !brackets.is_empty();
        Ok(if is_matcher { Unknown::call(class.trim(), [whole.clone()], Shape::Any).at(whole.span) } else { whole })
    }

    fn members(&mut self, is_object: bool, start: Span, depth: usize) -> Parsed<Node> {
        let (mut members, mut items) = (Vec::new(), Vec::new());
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.starts_with(if is_object { '}' } else { ']' }) {
                let span = start.to(self.take(1));
                json::refuse_repeated_keys(&members)?;
                return Ok(if is_object { Node::object(members, span) } else { Node::list(items, span) });
            }
            if is_object {
                let line = self.rest.strip_prefix('"').and_then(|rest| rest.lines().next());
                let (name, _) = line.and_then(|line| line.split_once("\": ")).ok_or_else(|| self.unexpected())?;
                let key = self.text(name.len() + 2);
                self.take(2);
                members.push(Member { key, node: self.value(depth)? });
            } else {
                items.push(self.value(depth)?);
            }
            self.rest = self.rest.strip_prefix(',').ok_or_else(|| self.unexpected())?;
        }
    }

    /// Quotes and new lines stand in it as they are, so it ends only where the next line is indented as a sibling or
    /// as the closing bracket.
    fn string(&mut self, depth: usize) -> Parsed<Node> {
        let ends_at = |at: &usize| {
            let after = &self.rest[at + 1..];
            let next =
                after.strip_prefix(',').and_then(|rest| rest.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n'));
            let is_escaped =
                self.escapes && self.rest[..*at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 4 == 2;
            match next.map(|next| (next.len() - next.trim_start_matches(' ').len(), next.trim_start_matches(' '))) {
                _ if depth == 0 => after.is_empty(),
                Some((indent, line)) if line.starts_with(['}', ']']) => indent + 2 == 2 * depth && !is_escaped,
                Some((indent, _)) => indent == 2 * depth && !is_escaped,
                None => false,
            }
        };
        let end = self.rest.match_indices('"').skip(1).map(|(at, _)| at).find(ends_at);
        Ok(self.text(end.ok_or_else(|| self.unexpected())? + 1))
    }

    /// `length` includes the quotes.
    fn text(&mut self, length: usize) -> Node {
        let text = unescaped(&self.rest[1..length - 1]);
        let is_escaped = self.escapes && !text.split("\\\"").any(|stretch| stretch.contains('"'));
        Node::text(if is_escaped { unescaped(&text) } else { text }, self.take(length))
    }
}
