//! Edits to JSON, YAML and HCL. An edit is offered only where the surrounding syntax is unambiguous.

use std::ops::Range;

use policy_diff_core::principal::{split, type_name};
use policy_diff_core::{Clause, Entry, Statement, Target};
use policy_diff_report::Edit;
use policy_diff_source::Span;

use crate::locate::Locator;

const QUOTES: [char; 2] = ['"', '\''];

/// A span, with the text of its file.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    locator: &'a Locator<'a>,
    span: Span,
    text: &'a str,
}

impl<'a> Source<'a> {
    pub fn at(locator: &'a Locator<'a>, span: Span) -> Option<Self> {
        let (.., text) = locator.file(span.file)?;
        text.get(span.range()).map(|_| Self { locator, span, text })
    }

    /// The span's start and text.
    pub fn spanned(self) -> (usize, &'a str) {
        (self.span.start(), &self.text[self.span.range()])
    }

    pub fn edit(self, range: Range<usize>, replacement: String) -> Option<Edit> {
        Some(Edit { location: self.locator.location(self.span.file.span(range))?, replacement })
    }

    /// Replaces the entry at this span with `value`, if given. With `unlists`, also takes it out of its list of one.
    pub fn rewrite(self, within: (&Statement, &Clause, &Entry), value: Option<&str>, unlists: bool) -> Option<Edit> {
        let (statement, clause, entry) = within;
        let Range { mut start, mut end } = self.span.range();
        // Inside a heredoc, a span leaves the quotes out.
        if self.text[..start].ends_with('"') && self.text[end..].starts_with('"') {
            (start, end) = (start - 1, end + 1);
        }
        // A value that is written elsewhere, as in a local, may have other uses.
        let is_inside = statement.span.file == self.span.file && statement.span.range().contains(&start);
        if !is_inside || self.text[start..end].trim_matches(QUOTES) != &*entry.written {
            return None;
        }
        let (key, argument) = keys(clause, entry);
        let head = &self.text[statement.span.start()..start];
        let (_, gap) = head.rsplit_once(key).or_else(|| head.rsplit_once(argument?).filter(|_| !unlists))?;
        let token = match value {
            _ if gap.contains(['(', '{', '}', ']', '?', '#']) || gap.contains("for ") => return None,
            Some(value) => quoted(value)?,
            None => self.text[start..end].into(),
        };
        if !unlists {
            return self.edit(start..end, token);
        }
        let list = gap.trim_start_matches(['"', '\'', ' ']).strip_prefix([':', '='])?;
        let rest = match list.trim() {
            "[" => self.text[end..].trim_start_matches([',', ' ', '\t', '\r', '\n']).strip_prefix(']')?,
            "-" => &self.text[end..],
            _ => return None,
        };
        self.edit(start - list.len()..self.text.len() - rest.len(), format!(" {token}"))
    }

    /// Removes the block argument at this span, and its lines if nothing else is on them.
    pub fn remove_argument(self, name: &str) -> Option<Edit> {
        let Range { start, end } = self.span.range();
        self.text[start..end].strip_prefix(name).filter(|rest| rest.ends_with(']'))?;
        let head = self.text[..start].trim_end_matches([' ', '\t']);
        match self.text[end..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n') {
            Some(rest) if head.ends_with('\n') => self.edit(head.len()..self.text.len() - rest.len(), String::new()),
            _ => self.edit(start..end, String::new()),
        }
    }

    /// Inserts a first member into the object at this span, named `key` in a policy and `argument` in an HCL block.
    pub fn insert(self, (key, argument): (&str, &str), value: &str) -> Option<Edit> {
        let (value, (start, _)) = (quoted(value)?, self.spanned());
        let whole = &self.text[start..];
        let block = whole.strip_prefix("statement").map(str::trim_start);
        let braced = block.unwrap_or(whole).strip_prefix('{');
        let first = braced.unwrap_or(whole).trim_start();
        let (name, rest) = first.split_at(first.find([':', '='])?);
        let at = self.text.len() - first.len();
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        let starts_line = line.trim_start_matches([' ', '\t', '-']).is_empty();
        let (member, is_hcl) = match name.trim_end() {
            name if !name.trim_matches('"').chars().all(|c| c.is_ascii_alphabetic() || c == '_') => return None,
            _ if block.is_some() => (format!("{argument} = {value}"), true),
            name if braced.is_some() && name.starts_with('"') => (format!("\"{key}\": {value}"), false),
            _ if braced.is_some() && rest.starts_with('=') => (format!("{key} = {value}"), true),
            name if rest.starts_with(':') && !name.starts_with('"') => (format!("{key}: {value}"), false),
            _ => return None,
        };
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let comma = if braced.is_some() && !is_hcl { "," } else { "" };
        match starts_line {
            true => self.edit(at..at, format!("{member}{comma}{line_end}{}", line.replace('-', " "))),
            false if braced.is_some() && block.is_none() => self.edit(at..at, format!("{member}, ")),
            false => None,
        }
    }
}

/// The key that an entry is written under in a policy, and its argument in an HCL block.
pub fn keys<'a>(clause: &'a Clause, entry: &Entry) -> (&'a str, Option<&'static str>) {
    match &clause.target {
        Target::Condition(test) => (&test.written_key, Some("values")),
        Target::Principal => (split(&entry.normal).map_or("AWS", |(kind, _)| type_name(kind)), Some("identifiers")),
        _ => (clause.element(), None),
    }
}

/// `None` for text that the three languages would escape differently.
fn quoted(value: &str) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " :/_-+=,.@*".contains(c);
    value.chars().all(is_plain).then(|| format!("\"{value}\""))
}
