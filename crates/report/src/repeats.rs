//! Parts that repeat an earlier one. A compact report names that part, and a whole report copies its detail.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::{Location, Part, Report, Row, StatementView, Subject};

data! {
    /// An earlier part of the report, which has the `statements`, `actions` and `normalised` that this part leaves out.
    pub struct SameAs {
        /// That part's subject, by its id.
        pub subject: String,
        /// That part's name.
        pub part: String,
        /// For each document that the two parts have in different places.
        pub shifts: Vec<Shift>,
    }

    /// The same text in two places.
    pub struct Shift {
        /// In the earlier part.
        pub from: Location,
        /// In the part that repeats it.
        pub to: Location,
    }
}

impl Shift {
    /// Pairs two lists of places in order.
    pub fn between(from: &[Location], to: &[Location]) -> Vec<Self> {
        let pairs = from.iter().zip(to).filter(|(from, to)| from != to);
        pairs.map(|(from, to)| Self { from: from.clone(), to: to.clone() }).collect()
    }

    /// Moves a location that lies within a shift's `from` to the same characters of its `to`.
    pub fn apply(shifts: &[Self], location: &mut Option<Location>) {
        let Some(own) = location else { return };
        let Some(Self { from, to }) = shifts.iter().find(|shift| shift.from.contains(own)) else { return };
        for (line, column) in [(&mut own.line, &mut own.column), (&mut own.end_line, &mut own.end_column)] {
            if *line == from.line {
                *column = to.column.saturating_add(column.saturating_sub(from.column));
            }
            *line = to.line.saturating_add(line.saturating_sub(from.line));
        }
        own.side = to.side;
        own.file.clone_from(&to.file);
    }

    /// The same for every location in the statements.
    pub fn apply_to_all(shifts: &[Self], statements: &mut [StatementView]) {
        for StatementView { before, after, elements, .. } in statements {
            before.iter_mut().chain(after).for_each(|heading| Self::apply(shifts, &mut heading.location));
            for row in elements.iter_mut().flat_map(|element| &mut element.rows) {
                if let Row::Differs(pair) = row {
                    let cells = pair.before.iter_mut().chain(&mut pair.after);
                    cells.for_each(|cell| Self::apply(shifts, &mut cell.location));
                }
            }
        }
    }
}

/// Finds the part that [`Part::same_as`] names.
pub struct Originals<'a>(BTreeMap<&'a str, &'a Subject>);

impl<'a> Originals<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut by_id = BTreeMap::new();
        if report.is_compact() {
            by_id.extend(report.subjects.iter().map(|subject| (&*subject.id, subject)));
        }
        Self(by_id)
    }

    /// `None` for a part that repeats no other.
    pub fn behind(&self, repeat: &Part) -> Option<(&'a Subject, &'a Part)> {
        let same_as = repeat.same_as.as_ref()?;
        let subject = self.0.get(&*same_as.subject)?;
        Some((subject, subject.parts.iter().find(|part| part.name == same_as.part)?))
    }

    /// The part as a whole report has it.
    pub fn whole<'p>(&self, part: &'p Part) -> Cow<'p, Part> {
        let Some((same_as, (_, original))) = part.same_as.as_ref().zip(self.behind(part)) else {
            return Cow::Borrowed(part);
        };
        let (mut statements, normalised) = (original.statements.clone(), original.normalised.clone());
        Shift::apply_to_all(&same_as.shifts, &mut statements);
        Cow::Owned(Part { same_as: None, actions: original.actions.clone(), statements, normalised, ..part.clone() })
    }
}

impl Report {
    /// Whether some part leaves its detail to an earlier one.
    pub fn is_compact(&self) -> bool {
        self.parts().any(|part| part.same_as.is_some())
    }

    /// How many rows and action names [`Report::into_whole`] would copy.
    pub fn repeated_rows(&self) -> usize {
        let originals = Originals::of(self);
        let rows = |(_, part): (&Subject, &Part)| {
            let elements = part.statements.iter().flat_map(|statement| &statement.elements);
            let groups = part.actions.iter().flat_map(|delta| delta.gained.iter().chain(&delta.lost));
            let counts = elements.map(|element| element.rows.len()).chain(groups.map(|group| group.actions.len()));
            counts.sum::<usize>() + part.normalised.len()
        };
        self.parts().filter_map(|part| originals.behind(part)).map(rows).fold(0, usize::saturating_add)
    }

    /// The report with every part's own statements and actions.
    pub fn into_whole(mut self) -> Self {
        let originals = Originals::of(&self);
        let repeats = self.parts().filter(|part| part.same_as.is_some());
        let filled: Vec<_> = repeats.map(|part| originals.whole(part).into_owned()).collect();
        let parts = self.subjects.iter_mut().flat_map(|subject| &mut subject.parts);
        parts.filter(|part| part.same_as.is_some()).zip(filled).for_each(|(part, whole)| *part = whole);
        self
    }
}
