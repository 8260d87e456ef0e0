//! Changes and statements as the lines of a one-column diff.

use super::blocks::{DiffLine, Length, text_of};
use super::brought::{is_brought, restates_role};
use super::edits::{Edit, edits, plain_effect, row_edits, unchanged_text};
use super::shorten::{LONGEST_VALUE, around_difference, cut, sentence};
use super::signal::Signal;
use super::{counted, needs_quotes, visible};
use crate::{AccessEffect, Cell, Change, ElementView, Location, Op, Part, Report, Side, Span, StatementView, Verdict};

/// Unchanged values of one element that stand among its changed ones.
const SHORT_LIST: usize = 3;
/// From this many changed actions on, several share a line.
const PACKED_FROM: usize = 5;
/// Of the actions on one line, in bytes.
const PACKED_WIDTH: usize = 96;
/// A row this many lines from the last place named needs none of its own.
const NEARBY: usize = 12;
/// Of a document, in bytes.
const LONGEST_NAME: usize = 64;
/// Statements that a link only brings along are summed up if they would take more lines.
const MOST_BROUGHT_LINES: usize = 6;
/// Of the values that one argument gains or loses.
const MOST_VALUES: usize = 20;

pub struct Lines<'a> {
    report: &'a Report,
    part: &'a Part,
    length: Length,
    lines: Vec<DiffLine>,
    /// The last place named.
    place: Option<&'a Location>,
}

/// Says which side a line is of, where there are two.
pub fn place(report: &Report, location: &Location) -> String {
    let is_old = location.side == Side::Before && report.sources.after.is_some();
    sentence(&format!("{location}{}", if is_old { " (before)" } else { "" }))
}

impl<'a> Lines<'a> {
    /// Changes that no statement shows come first: a boundary, an attachment, an argument, a masked value.
    pub fn of(report: &'a Report, part: &'a Part, length: Length) -> Vec<DiffLine> {
        let mut this = Self { report, part, length, lines: Vec::new(), place: None };
        let loose = part.undrawn_changes();
        let mut first = 0;
        let is_of_same_list = |one: &&Change, other: &&Change| {
            one.place == "arguments" && (one.op, &one.element, &one.place) == (other.op, &other.element, &other.place)
        };
        for list in loose.chunk_by(is_of_same_list) {
            let shown = list.len().min(length.at_most(MOST_VALUES));
            for (at, change) in (first..).zip(&list[..shown]) {
                if loose.get(at + 1).is_some_and(|next| change.is_redefined_as(next)) {
                    continue;
                }
                let neighbour = if change.op == Op::Added { at.wrapping_sub(1) } else { at + 1 };
                this.change(change, loose.get(neighbour).filter(|other| other.op != change.op).copied());
            }
            if shown < list.len() {
                this.lines.push(DiffLine::remark(String::new(), format!("and {} more", list.len() - shown)));
            }
            first += list.len();
        }
        let changed = || part.statements.iter().filter(|statement| statement.changed);
        let start = this.lines.len();
        let mut brought: Vec<_> = changed().filter(|statement| is_brought(statement, &loose)).collect();
        brought.retain(|statement| length == Length::Whole || !restates_role(statement, &loose));
        brought.iter().for_each(|statement| this.statement(statement, false));
        if this.lines.len() - start > length.at_most(MOST_BROUGHT_LINES) {
            this.lines.truncate(start);
            this.sum_up(&brought);
        }
        let own: Vec<_> = changed().filter(|statement| !is_brought(statement, &loose)).collect();
        for alike in own.chunk_by(|one, other| {
            length != Length::Whole && guard_edits(one).is_some_and(|own| Some(own) == guard_edits(other))
        }) {
            if alike.len() > 1 { this.reguarded(alike) } else { this.statement(alike[0], true) }
        }
        if part.shows_pending() {
            this.lines.push(DiffLine::plain(String::new(), "Statements that may feed it:"));
            part.pending.iter().for_each(|statement| this.statement(statement, true));
        }
        this.lines
    }

    fn change(&mut self, change: &'a Change, other: Option<&Change>) {
        let sign = match change.op {
            Op::Removed => '-',
            Op::Added if other.is_some_and(|other| other.is_redefined_as(change)) => '~',
            Op::Added => '+',
        };
        let other = other.map_or("", |other| &other.value);
        let mut head = head(&change.element, if change.is_link() { &None } else { &change.qualifier }, 0);
        // A path of any length needs a mark where it ends.
        if !change.is_link() && (change.place == "arguments" || change.qualifier.is_some()) && !head.ends_with("= ") {
            head = format!("{}: ", head.trim_end());
        }
        let as_note = change
            .qualifier
            .as_deref()
            .filter(|own| change.is_link() && own.strip_prefix("when ") != self.part.when.as_deref());
        let effect = Some(change.effect).filter(|_| self.part.has_own_effect(change));
        let notes: Vec<_> = as_note
            .into_iter()
            .chain(self.remark(sign, effect).filter(|_| effect != Some(AccessEffect::Unknown)))
            .collect();
        let line = DiffLine {
            sign,
            signal: signal(effect),
            spans: self.value(&[Span { text: change.value.clone(), marked: false }], other),
            note: Some(notes.join("; ")).filter(|note| !note.is_empty()),
            place: self.new_place(change.location.as_ref()),
            ..DiffLine::plain(head, "")
        };
        self.lines.push(line);
    }

    /// The actions that come and go, on a line each.
    fn sum_up(&mut self, statements: &[&'a StatementView]) {
        let elements = statements.iter().flat_map(|statement| &statement.elements);
        let edits: Vec<_> = elements.filter(|element| element.name == "Action").flat_map(edits).collect();
        for sign in ['-', '+'] {
            let real: Vec<_> = edits.iter().filter(|edit| edit.sign == sign && edit.cell.effect.is_some()).collect();
            if let Some(first) = real.first() {
                let mut actions: Vec<_> = real.iter().map(|edit| text_of(&edit.cell.spans)).collect();
                // A wildcard says most.
                actions = [true, false]
                    .iter()
                    .flat_map(|wild| actions.iter().filter(|own| own.contains('*') == *wild))
                    .cloned()
                    .collect();
                actions.dedup();
                let line = DiffLine::plain(head("Action", &None, 2), &first_few(&actions));
                let note = self.remark(sign, first.cell.effect).map(String::from);
                self.lines.push(DiffLine { sign, signal: signal(first.cell.effect), note, ..line });
            }
        }
        let note = format!("summed up from {}", counted(statements.len(), "statement"));
        self.lines.push(DiffLine::remark("  ".into(), note));
    }

    /// Statements that differ only in the condition under which they exist, and all alike.
    fn reguarded(&mut self, statements: &[&'a StatementView]) {
        let elements = || statements.iter().flat_map(|statement| &statement.elements);
        let mut actions: Vec<_> = elements()
            .filter(|own| own.name == "Action")
            .flat_map(|own| &own.rows)
            .filter_map(unchanged_text)
            .collect();
        actions.dedup();
        self.place = None;
        self.lines.push(DiffLine {
            is_heading: true,
            ..DiffLine::plain(String::new(), &counted(statements.len(), "statement"))
        });
        self.lines.push(DiffLine::plain(head("Action", &None, 2), &first_few(&actions)));
        let start = self.lines.len();
        statements[0].elements.iter().flat_map(edits).for_each(|edit| self.edit(&edit, false));
        self.lines[start..].iter_mut().for_each(|line| line.head = head("When", &None, 2));
    }

    fn statement(&mut self, statement: &'a StatementView, has_place: bool) {
        let Some(heading) = statement.after.as_ref().or(statement.before.as_ref()) else { return };
        let edits: Vec<_> = statement.elements.iter().flat_map(edits).collect();
        let effect = edits.iter().find_map(|edit| edit.cell.effect);
        let (sign, event) = match (&statement.before, &statement.after) {
            _ if !statement.changed => (' ', None),
            (None, _) => ('+', Some("new".into())),
            (_, None) => ('-', Some("removed".into())),
            // A number changes whenever a statement above it comes or goes.
            (Some(old), _) => (
                ' ',
                (old.title != heading.title && old.title.contains('"'))
                    .then(|| old.title.replacen("Statement", "was", 1)),
            ),
        };
        let notes: Vec<_> = event.as_deref().into_iter().chain(self.remark(sign, effect)).collect();
        let kind = statement.elements.iter().find_map(plain_effect);
        let title = match kind.as_ref().zip(heading.title.strip_prefix("Statement")) {
            Some((kind, label)) => format!("{kind} statement{label}"),
            None => heading.title.clone(),
        };
        let document =
            heading.document.as_ref().map(|name| format!(" in {}", cut(name, LONGEST_NAME))).unwrap_or_default();
        let places = || edits.iter().filter_map(|edit| edit.cell.location.as_ref());
        let is_lone = statement.before.is_none() || statement.after.is_none();
        let whole = heading
            .location
            .as_ref()
            .filter(|own| is_lone && places().next().is_none_or(|first| first.file == own.file));
        let first =
            whole.or(places().find(|own| own.side == Side::After)).or(places().next()).or(heading.location.as_ref());
        self.place = None;
        let line = DiffLine {
            sign,
            signal: if sign == ' ' { Signal::Plain } else { signal(effect) },
            note: Some(notes.join("; ")).filter(|note| !note.is_empty()),
            place: self.new_place(first).filter(|_| has_place),
            is_heading: true,
            ..DiffLine::plain(String::new(), &sentence(&(title + &document)))
        };
        self.lines.push(line);
        let part = self.part;
        let is_said = |element: &ElementView| {
            let texts = || {
                element
                    .rows
                    .iter()
                    .filter_map(unchanged_text)
                    .chain(self::edits(element).into_iter().map(|own| text_of(&own.cell.spans)))
            };
            plain_effect(element).is_some() || (element.name == "When" && texts().eq(part.when.clone()))
        };
        for element in statement.elements.iter().filter(|element| !is_said(element)) {
            self.element(element, is_lone);
        }
    }

    fn element(&mut self, element: &'a ElementView, is_lone: bool) {
        let (start, is_action) = (self.lines.len(), element.name.ends_with("Action"));
        let unchanged: Vec<_> = element.rows.iter().filter_map(unchanged_text).collect();
        let all = edits(element);
        let is_packed = is_action && (is_lone || all.len() >= PACKED_FROM);
        let most = self.length.at_most(SHORT_LIST + 1);
        let mut context = match unchanged.len() {
            _ if is_action && self.length != Length::Whole => 0,
            count if count <= most => count,
            _ => SHORT_LIST - 1,
        };
        let folded = &unchanged[context..];
        if is_action && !folded.is_empty() {
            self.lines.push(DiffLine::plain(String::new(), &first_few(folded)));
        }
        for row in &element.rows {
            match unchanged_text(row) {
                Some(text) if context > 0 => {
                    context -= 1;
                    let spans = self.value(&[Span { text, marked: false }], "");
                    self.lines.push(DiffLine { spans, ..DiffLine::plain(String::new(), "") });
                }
                None if !is_packed => row_edits(row).for_each(|edit| self.edit(&edit, is_lone)),
                _ => {}
            }
        }
        for sign in ['-', '+'].into_iter().filter(|_| is_packed) {
            all.iter().filter(|edit| edit.sign == sign).for_each(|edit| self.pack(edit, is_lone, start));
        }
        if !is_action && !folded.is_empty() {
            self.lines.push(DiffLine::remark(String::new(), format!("and {} unchanged", folded.len())));
        }
        let named = head(&element.name, &element.qualifier, 2);
        // An operator and key can be of any length, and every further value is indented by it.
        let indent = " ".repeat(named.chars().count().min(60));
        let mut above = None;
        for line in &mut self.lines[start..] {
            // A value of a condition means nothing without its key.
            let needs_name =
                above.is_none() || (element.name == "Condition" && line.sign != ' ' && above != Some(line.sign));
            line.head.clone_from(if needs_name { &named } else { &indent });
            above = Some(line.sign);
        }
    }

    /// In a statement on one side only, the heading has said what each row does.
    fn edit(&mut self, &Edit { sign, cell, other }: &Edit<'a>, is_lone: bool) {
        let line = DiffLine {
            sign,
            signal: signal(cell.effect),
            spans: self.value(&cell.spans, &other.map(|other| text_of(&other.spans)).unwrap_or_default()),
            note: self.note(sign, cell, is_lone),
            place: self.new_place(cell.location.as_ref().filter(|_| sign == '+' || other.is_none())),
            ..DiffLine::plain(String::new(), "")
        };
        self.lines.push(line);
    }

    /// Adds an action to the last line, if that is its like and has room.
    fn pack(&mut self, edit: &Edit<'a>, is_lone: bool, start: usize) {
        let (text, note) = (text_of(&edit.cell.spans), self.note(edit.sign, edit.cell, is_lone));
        let is_near = edit.cell.location.as_ref().zip(self.place).is_none_or(|(own, last)| own.file == last.file);
        match self.lines[start..].last_mut() {
            Some(last)
                if (last.sign, last.signal, &last.note) == (edit.sign, signal(edit.cell.effect), &note)
                    && is_near
                    && last.value().len() + text.len() < PACKED_WIDTH =>
            {
                last.spans = vec![Span { text: format!("{}, {}", last.value(), visible(&text)), marked: false }];
                self.place = edit.cell.location.as_ref().or(self.place);
            }
            _ => self.edit(edit, is_lone),
        }
    }

    fn note(&self, sign: char, cell: &Cell, is_lone: bool) -> Option<String> {
        cell.note.as_deref().or(self.remark(sign, cell.effect).filter(|_| !is_lone)).map(String::from)
    }

    /// The effect in words where the sign does not tell it, so that colour is never the only signal.
    fn remark(&self, sign: char, effect: Option<AccessEffect>) -> Option<&'static str> {
        match (sign, effect?) {
            ('-', AccessEffect::Gives) => Some("gives access"),
            ('+', AccessEffect::Takes) => Some("takes access"),
            ('+' | '-', AccessEffect::Unknown) if self.part.verdict != Verdict::Unknown => Some("may be no change"),
            _ => None,
        }
    }

    fn value(&self, spans: &[Span], other: &str) -> Vec<Span> {
        let text = text_of(spans);
        // Each character of a plain value counts, unlike those of an expression.
        let is_long =
            text.len() > self.length.at_most(if text.contains("${") { LONGEST_VALUE } else { 2 * LONGEST_VALUE });
        let mut spans = if is_long { around_difference(&text, other) } else { spans.to_vec() };
        if needs_quotes(&text) {
            let quote = Span { text: "\"".into(), marked: false };
            spans.insert(0, quote.clone());
            spans.push(quote);
        }
        spans
    }

    /// `None` if it follows on from the last.
    fn new_place(&mut self, location: Option<&'a Location>) -> Option<String> {
        let location = location?;
        let is_near = self.place.is_some_and(|last| {
            last.file == location.file && (last.side != location.side || last.line.abs_diff(location.line) <= NEARBY)
        });
        // A line of the old side does not tell where the next one of the new side is.
        let is_known = is_near && self.place.is_some_and(|last| last.side >= location.side);
        if !is_near || self.place.is_some_and(|last| last.side <= location.side) {
            self.place = Some(location);
        }
        (!is_known).then(|| place(self.report, location))
    }
}

/// The edits to a statement's `When`, if it has no others.
fn guard_edits(statement: &StatementView) -> Option<Vec<(char, String)>> {
    let (guard, others) = statement.elements.split_last().filter(|(last, _)| last.name == "When")?;
    let is_only = others.iter().all(|element| edits(element).is_empty());
    is_only.then(|| edits(guard).iter().map(|edit| (edit.sign, text_of(&edit.cell.spans))).collect())
}

fn head(name: &str, qualifier: &Option<String>, indent: usize) -> String {
    let qualifier = qualifier.as_ref().map(|own| format!("{} ", visible(own))).unwrap_or_default();
    let equals = if name == "Condition" && !qualifier.is_empty() { "= " } else { "" };
    cut(&format!("{:indent$}{name:9} {qualifier}{equals}", ""), LONGEST_VALUE)
}

/// As many as fit on a line, and a count of the rest.
fn first_few(actions: &[String]) -> String {
    let mut line = String::new();
    for (at, action) in actions.iter().enumerate() {
        if at > 0 && line.len() + action.len() >= PACKED_WIDTH {
            return format!("{line} and {} more", actions.len() - at);
        }
        line.extend([if at > 0 { ", " } else { "" }, &cut(&visible(action), LONGEST_VALUE)]);
    }
    line
}

fn signal(effect: Option<AccessEffect>) -> Signal {
    match effect {
        Some(AccessEffect::Gives) => Signal::More,
        Some(AccessEffect::Takes) => Signal::Less,
        Some(AccessEffect::Unknown) => Signal::Unknown,
        None => Signal::Plain,
    }
}
