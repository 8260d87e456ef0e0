//! Aligns the values of two clauses, and draws them as rows.

use policy_diff_core::text_set::same;
use policy_diff_core::{Clause, Entry, Notation, Statement, Target, principal};
use policy_diff_report::{
    AccessEffect, Cell, ElementView, Location, PerSide, Row, RowPair, Side, Span, StatementHeading,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hidden::qualifier;
use crate::locate::Locator;
use crate::text_diff::{likeness, marked, unmarked};

/// Of 100.
const NEAR_IDENTICAL: usize = 65;
const MOST_PAIRS_COMPARED: usize = 400;

/// What a value on one side only comes to.
#[derive(Clone, Default)]
pub enum Mark {
    #[default]
    Plain,
    Real(AccessEffect, Option<Location>),
    /// No change, and why.
    Quiet(String),
}

/// One row: for each side, an entry and its mark.
#[derive(Default)]
pub struct AlignedValue<'a> {
    pub entries: PerSide<Option<&'a Entry>>,
    pub marks: PerSide<Mark>,
}

impl<'a> AlignedValue<'a> {
    pub fn lone(side: Side, entry: &'a Entry, mark: Mark) -> Self {
        let mut line = Self::default();
        (line.entries[side], line.marks[side]) = (Some(entry), mark);
        line
    }

    fn kept(before: &'a Entry, after: &'a Entry) -> Self {
        Self { entries: PerSide::new(Some(before), Some(after)), ..Self::default() }
    }
}

/// The values of both clauses in the order of `after`, each removed one near its old neighbours.
/// Also says whether the values in common changed order.
pub fn align<'a>(before: &'a Clause, after: &'a Clause) -> (Vec<AlignedValue<'a>>, bool) {
    let mut lines = Vec::with_capacity(after.entries.len());
    let (mut old, mut new) = (distinct(before).into_iter().peekable(), distinct(after).into_iter().peekable());
    let mut by_normal: Option<FxHashMap<&str, &Entry>> = None;
    loop {
        match (old.peek().copied(), new.peek().copied()) {
            (Some(b), Some(a)) if same(&b.normal, &a.normal) => lines.push(AlignedValue::kept(b, a)),
            (Some(b), _) if !after.contains(&b.normal) => {
                lines.extend(old.next().map(|b| AlignedValue::lone(Side::Before, b, Mark::Plain)));
                continue;
            }
            (_, Some(a)) if !before.contains(&a.normal) => {
                lines.extend(new.next().map(|a| AlignedValue::lone(Side::After, a, Mark::Plain)));
                continue;
            }
            (Some(_), Some(a)) => {
                let by_normal = by_normal
                    .get_or_insert_with(|| before.entries.iter().map(|entry| (&*entry.normal, entry)).collect());
                lines.extend(by_normal.get(&*a.normal).map(|b| AlignedValue::kept(b, a)));
            }
            _ => return (lines, by_normal.is_some()),
        }
        old.next();
        new.next();
    }
}

pub fn distinct(clause: &Clause) -> Vec<&Entry> {
    let (mut entries, mut seen) = (Vec::from_iter(&clause.entries), FxHashSet::default());
    if entries.len() != clause.set.len() {
        entries.retain(|entry| seen.insert(&entry.normal));
    }
    entries
}

fn principal_type(entry: &Entry) -> Option<&'static str> {
    let everyone = (entry.notation != Notation::BareStar && &*entry.normal == principal::EVERYONE).then_some("AWS");
    principal::split(&entry.normal).map(|(kind, _)| principal::type_name(kind)).or(everyone)
}

/// A principal's type, or a condition's operator and key.
pub fn qualifier_of(clause: &Clause, entry: &Entry) -> Option<String> {
    if clause.target == Target::Principal { principal_type(entry).map(String::from) } else { qualifier(clause) }
}

/// Puts each removed value beside the added one that it resembles.
fn join_near_identical(lines: &mut Vec<AlignedValue>) {
    if !lines.iter().any(|line| line.entries.after.is_none()) {
        return;
    }
    let lone = |side: Side| -> Vec<(usize, &Entry)> {
        lines
            .iter()
            .enumerate()
            .filter_map(|(at, line)| Some((at, line.entries[side].filter(|_| line.entries[side.other()].is_none())?)))
            .collect()
    };
    let (removed, added) = (lone(Side::Before), lone(Side::After));
    if added.is_empty() || removed.len() * added.len() > MOST_PAIRS_COMPARED {
        return;
    }
    let least = if removed.len() + added.len() == 2 { 0 } else { NEAR_IDENTICAL };
    let pairs = removed
        .iter()
        .flat_map(|(from, old)| added.iter().map(move |(to, new)| (likeness(&old.written, &new.written), *from, *to)));
    let mut pairs: Vec<_> = pairs.filter(|(likeness, ..)| *likeness >= least).collect();
    tiny_sort::stable::sort_by_key(&mut pairs, |(likeness, ..)| std::cmp::Reverse(*likeness));
    for (_, from, to) in pairs {
        if lines[from].entries.before.is_some() && lines[to].entries.before.is_none() {
            lines[to].entries.before = lines[from].entries.before.take();
            lines[to].marks.before = std::mem::take(&mut lines[from].marks.before);
        }
    }
    lines.retain(|line| line.entries.iter().any(Option::is_some));
}

pub fn row(texts: PerSide<Option<&str>>, marks: PerSide<Mark>) -> Row {
    let is_plain = marks.iter().all(|mark| matches!(mark, Mark::Plain));
    let spans = match (texts.before, texts.after) {
        (Some(old), Some(new)) if is_plain && same(old, new) => return Row::Same(new.into()),
        (Some(old), Some(new)) if !is_plain => marked(old, new).map(Some),
        _ => texts.map(|text| text.map(unmarked)),
    };
    let cell = |spans: Option<Vec<Span>>, mark| {
        let (effect, note, location) = match mark {
            Mark::Plain => (None, None, None),
            Mark::Real(effect, location) => (Some(effect), None, location),
            Mark::Quiet(note) => (None, Some(note), None),
        };
        spans.map(|spans| Cell { spans, effect, note, location })
    };

    Row::Differs(Box::new(RowPair { before: cell(spans.before, marks.before), after: cell(spans.after, marks.after) }))
}

/// One view, or one for each type of principal.
pub fn draw(clause: &Clause, lines: Vec<AlignedValue>, views: &mut Vec<ElementView>) {
    let mut groups: Vec<(Option<&str>, Vec<AlignedValue>)> = Vec::new();
    if clause.target == Target::Principal {
        for line in lines {
            let kind = line.entries.iter().rev().flatten().next().and_then(|entry| principal_type(entry));
            match groups.iter_mut().find(|(other, _)| *other == kind) {
                Some((_, lines)) => lines.push(line),
                None => groups.push((kind, vec![line])),
            }
        }
    } else {
        groups.push((None, lines));
    }
    for (kind, mut lines) in groups {
        join_near_identical(&mut lines);
        let rows =
            lines.into_iter().map(|line| row(line.entries.map(|entry| entry.map(|entry| &*entry.written)), line.marks));
        views.push(ElementView {
            name: clause.element().into(),
            qualifier: kind.map(String::from).or_else(|| qualifier(clause)),
            rows: rows.collect(),
        });
    }
}

/// What stands in a row for a clause with no values.
pub fn label(clause: &Clause) -> &str {
    match &clause.target {
        Target::Members(unknown) | Target::Tests(unknown) => &unknown.shown,
        Target::When(when) => &when.shown,
        _ => "(empty list)",
    }
}

pub fn draw_label(clause: &Clause, sides: PerSide<bool>, mark: &Mark, views: &mut Vec<ElementView>) {
    let rows = vec![row(sides.map(|is_there| is_there.then(|| label(clause))), PerSide::from_fn(|_| mark.clone()))];
    views.push(ElementView { name: clause.element().into(), qualifier: qualifier(clause), rows });
}

/// Nothing for an effect that the statement's unknown members already stand for.
pub fn draw_effect(statements: PerSide<Option<&Statement>>, mark: &Mark) -> Vec<ElementView> {
    let is_shown = |statement: &&Statement| {
        !matches!(statement.effect, policy_diff_core::Effect::Unknown(_)) || !statement.has_unknown_members()
    };
    let texts = statements.map(|statement| statement.filter(is_shown).map(|statement| statement.effect.label()));
    let view = || ElementView {
        name: "Effect".into(),
        qualifier: None,
        rows: vec![row(texts, PerSide::from_fn(|_| mark.clone()))],
    };
    texts.iter().any(Option::is_some).then(view).into_iter().collect()
}

pub fn heading(statement: &Statement, locator: &Locator) -> StatementHeading {
    let title = if statement.is_unknown() { "Not shown".into() } else { statement.title() };
    StatementHeading {
        title,
        document: statement.document.as_deref().map(String::from),
        location: locator.location(statement.span),
    }
}
