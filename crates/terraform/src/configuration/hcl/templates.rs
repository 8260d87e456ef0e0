//! Quoted strings, heredocs and templates, with their `${ }` and `%{ }`.

use policy_diff_source::tally::Tally;
use policy_diff_source::{Diagnostic, Parsed};

use super::parser::{Parser, leading_name};
use super::{Directive, Element, ElementKind, Quoting, Strip, Syntax};

/// What ends a template.
#[derive(Clone, Copy)]
pub enum Ending<'t> {
    Quote,
    /// A line that starts with this name.
    Line(&'t str),
    OfText,
}

impl Parser<'_> {
    pub fn quoted(&mut self) -> Parsed<Syntax> {
        let start = self.at;
        self.take(1);
        let elements = self.elements(Ending::Quote)?;
        let inside = &self.file.text[start + 1..self.at];
        if !self.eat_adjacent("\"") {
            return Err(self.unclosed(start, "this string is never closed"));
        }
        Ok(match elements.iter().all(Element::is_literal) {
            true => Syntax::String(unescaped(inside, Quoting::Quoted)),
            false => Syntax::Template(elements, Quoting::Quoted),
        })
    }

    pub fn heredoc(&mut self) -> Parsed<Syntax> {
        let start = self.at;
        self.take(2);
        let quoting = if self.eat_adjacent("-") { Quoting::Indented } else { Quoting::Heredoc };
        let name = self.take(leading_name(self.rest()).len());
        if name.is_empty() || !(self.eat_adjacent("\n") || self.eat_adjacent("\r\n")) {
            return Err(self.refusal("a heredoc starts with a name and a line break"));
        }
        let elements = self.elements(Ending::Line(name))?;
        if !self.eat_word(name) {
            return Err(self.unclosed(start, &format!("this heredoc has no line `{name}` to end it")));
        }
        Ok(Syntax::Template(elements, quoting))
    }

    fn unclosed(&self, start: usize, cause: &str) -> Box<Diagnostic> {
        if self.rest().is_empty() { self.refusal_at(start, cause) } else { self.refusal("this closes no directive") }
    }

    /// Stops at the template's end, or at a `%{ }` that opens nothing.
    pub fn elements(&mut self, ending: Ending) -> Parsed<Vec<Element>> {
        let mut elements = Vec::new();
        loop {
            let start = self.at;
            self.literal(ending)?;
            let kind = if self.at > start {
                ElementKind::Literal
            } else if let Some(kind) = self.marked(ending)? {
                kind
            } else {
                return Ok(elements);
            };
            // A text that is all one literal keeps no elements.
            if !elements.is_empty() {
                self.count_part()?;
            }
            elements.push(Element { kind, range: start..self.at });
        }
    }

    fn literal(&mut self, ending: Ending) -> Parsed<()> {
        let text = self.file.text.as_bytes();
        loop {
            if let Ending::Line(name) = ending
                && text[..self.at].ends_with(b"\n")
                && leading_name(self.rest().trim_start_matches([' ', '\t'])) == name
            {
                return Ok(());
            }
            self.at += match (&text[self.at..], ending) {
                ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => 3,
                ([] | [b'$' | b'%', b'{', ..], _) | ([b'"', ..], Ending::Quote) => return Ok(()),
                ([b'\\', ..], Ending::Quote) => match escape(self.rest()) {
                    Some((_, length)) => length,
                    None => return Err(self.refusal(r#"the escapes are \n, \r, \t, \", \\, \uNNNN and \UNNNNNNNN"#)),
                },
                // Each line is held apart while the margin is taken off.
                ([b'\n', ..], _) => Tally::Read.add(1, self.file.id.at(self.at)).map(|()| 1)?,
                _ => 1,
            };
        }
    }

    /// An interpolation or a whole directive, if one starts here.
    fn marked(&mut self, ending: Ending) -> Parsed<Option<ElementKind>> {
        let start = self.at;
        let is_interpolation = self.eat_adjacent("${");
        if !is_interpolation && !self.eat_adjacent("%{") {
            return Ok(None);
        }
        let (outer, before) = (self.enter(true)?, self.eat_adjacent("~"));
        let kind = if is_interpolation {
            Some(ElementKind::Interpolation(self.expression()?, self.marker_end(before)?))
        } else if self.eat_word("if") {
            Some(ElementKind::If(self.expression()?, self.directive(before, "endif", ending)?))
        } else if self.eat_word("for") {
            Some(ElementKind::For(Box::new(self.loop_head()?), self.directive(before, "endfor", ending)?))
        } else if matches!(leading_name(self.rest()), "else" | "endif" | "endfor") {
            self.at = start;
            None
        } else {
            return Err(self.refusal("expected `if` or `for`"));
        };
        self.leave(outer);
        Ok(kind)
    }

    /// From the end of its first marker.
    fn directive(&mut self, mut before: bool, closer: &str, ending: Ending) -> Parsed<Directive> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.marker_end(before)?, self.elements(ending)?));
            let has_marker = self.eat_adjacent("%{");
            before = self.eat_adjacent("~");
            if has_marker && self.eat_word(closer) {
                return Ok(Directive { branches, end: self.marker_end(before)? });
            }
            if !(has_marker && closer == "endif" && branches.len() == 1 && self.eat_word("else")) {
                return Err(self.missing(closer));
            }
        }
    }

    fn marker_end(&mut self, before: bool) -> Parsed<Strip> {
        let after = self.eat("~}");
        if !after {
            self.expect("}")?;
        }
        Ok(Strip { before, after })
    }
}

/// The character that a text's first backslash stands for, and how long its escape is.
fn escape(written: &str) -> Option<(char, usize)> {
    let length = match written.as_bytes().get(1)? {
        b'n' => return Some(('\n', 2)),
        b'r' => return Some(('\r', 2)),
        b't' => return Some(('\t', 2)),
        own @ (b'\\' | b'"') => return Some((char::from(*own), 2)),
        b'u' => 6,
        b'U' => 10,
        _ => return None,
    };
    let code = written.get(2..length)?.chars().try_fold(0, |code, digit| Some(code << 4 | digit.to_digit(16)?))?;
    Some((char::from_u32(code)?, length))
}

/// What a literal piece of a template says.
pub fn unescaped(mut written: &str, quoting: Quoting) -> String {
    let mut out = String::with_capacity(written.len());
    while let Some(first) = written.chars().next() {
        let escape = match written.as_bytes() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => Some((first, 2)),
            [b'\\', ..] if quoting == Quoting::Quoted => escape(written),
            _ => None,
        };
        let (character, length) = escape.unwrap_or((first, first.len_utf8()));
        out.push(character);
        written = &written[length..];
    }
    out
}
