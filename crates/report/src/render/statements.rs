//! Changed statements as the lines of a one-column diff.

use super::signal::Signal;
use crate::{AccessEffect, Cell, Change, ElementView, Op, Part, Row, Span, StatementView};

/// An element with more unchanged values than this has them folded.
const SHORT_LIST: usize = 5;
const STATEMENT_ELEMENTS: [&str; 8] =
    ["Effect", "Action", "NotAction", "Resource", "NotResource", "Principal", "NotPrincipal", "Condition"];

pub struct DiffLine {
    /// `+`, `-` or a space.
    pub sign: char,
    pub signal: Signal,
    /// Indentation and the element's name.
    pub head: String,
    pub spans: Vec<Span>,
    pub note: Option<String>,
}

impl DiffLine {
    fn plain(head: String, text: impl Into<String>) -> Self {
        Self {
            sign: ' ',
            signal: Signal::Plain,
            head,
            spans: vec![Span { text: text.into(), marked: false }],
            note: None,
        }
    }

    fn remark(head: String, note: String) -> Self {
        Self { note: Some(note), ..Self::plain(head, "") }
    }

    /// What goes after the value: its effect in words, so that colour is never the only signal.
    pub fn remark_text(&self) -> Option<&str> {
        self.note.as_deref().or(match (self.sign, self.signal) {
            ('-', Signal::More) => Some("gives access"),
            ('+', Signal::Less) => Some("takes access"),
            _ => None,
        })
    }
}

/// Changes that no statement shows come first: a boundary, an attachment, a masked value.
pub fn change_lines(part: &Part) -> Vec<DiffLine> {
    let statements: Vec<_> = part.statements.iter().filter(|statement| statement.changed).collect();
    let is_drawn =
        |change: &Change| change.unknown_statements.is_some() || STATEMENT_ELEMENTS.contains(&change.element.as_str());
    let outside = |change: &&Change| statements.is_empty() || !is_drawn(change);
    let loose = part.changes.iter().filter(outside).map(|change| DiffLine {
        sign: if change.op == Op::Added { '+' } else { '-' },
        signal: signal(change.effect),
        ..DiffLine::plain(format!("{} ", element_name(&change.element, &change.qualifier)), &change.value)
    });
    loose.chain(statements.iter().flat_map(|statement| statement_lines(statement))).collect()
}

pub fn statement_lines(statement: &StatementView) -> Vec<DiffLine> {
    let mut lines = Vec::new();
    if let Some(heading) = statement.after.as_ref().or(statement.before.as_ref()) {
        let document = heading.document.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        let note = match (&statement.before, &statement.after) {
            _ if !statement.changed => None,
            (None, _) => Some("new".into()),
            (_, None) => Some("removed".into()),
            (Some(before), _) => (before.title != heading.title).then(|| format!("was {}", before.title)),
        };
        lines.push(DiffLine { note, ..DiffLine::plain(String::new(), format!("{}{document}", heading.title)) });
    }
    for element in &statement.elements {
        element_lines(element, &mut lines);
    }
    lines
}

fn element_name(name: &str, qualifier: &Option<String>) -> String {
    qualifier.as_ref().map_or_else(|| name.into(), |qualifier| format!("{name:9} {qualifier}"))
}

fn element_lines(element: &ElementView, lines: &mut Vec<DiffLine>) {
    let named = format!("  {:9} ", element_name(&element.name, &element.qualifier));
    // An operator and key can be of any length, and every further value is indented by it.
    let mut heads = std::iter::once(named.clone()).chain(std::iter::repeat(" ".repeat(named.chars().count().min(60))));
    let mut head = || heads.next().unwrap_or_default();
    let unchanged = element.rows.iter().filter(|row| unchanged_text(row).is_some()).count();
    let mut context = match unchanged {
        ..=SHORT_LIST => unchanged,
        // With no change of its own, the list is here to say what the statement is about.
        _ if unchanged == element.rows.len() => SHORT_LIST - 1,
        _ => 0,
    };
    let folded = unchanged - context;
    for row in &element.rows {
        match (unchanged_text(row), row) {
            (Some(text), _) if context > 0 => {
                context -= 1;
                lines.push(DiffLine::plain(head(), text));
            }
            (None, Row::Differs(pair)) => {
                for (sign, cell) in [('-', &pair.before), ('+', &pair.after)] {
                    lines.extend(cell.iter().map(|cell| cell_line(sign, head(), cell)));
                }
            }
            _ => {}
        }
    }
    if folded > 0 {
        lines.push(DiffLine::remark(head(), format!("and {folded} unchanged")));
    }
}

/// The value of a row that is the same on both sides, or only spelled or placed differently.
fn unchanged_text(row: &Row) -> Option<String> {
    match row {
        Row::Same(text) => Some(text.clone()),
        Row::Differs(pair) => {
            let (before, after) = (pair.before.as_ref()?, pair.after.as_ref()?);
            [before, after]
                .iter()
                .all(|cell| cell.effect.is_none() && cell.note.is_none())
                .then(|| after.spans.iter().map(|span| span.text.as_str()).collect())
        }
    }
}

fn cell_line(sign: char, head: String, cell: &Cell) -> DiffLine {
    DiffLine {
        sign,
        signal: cell.effect.map_or(Signal::Plain, signal),
        head,
        spans: cell.spans.clone(),
        note: cell.note.clone(),
    }
}

fn signal(effect: AccessEffect) -> Signal {
    match effect {
        AccessEffect::Gives => Signal::More,
        AccessEffect::Takes => Signal::Less,
        AccessEffect::Unknown => Signal::Unknown,
    }
}
