//! Decides, value by value, whether an edit is a real change, and records it either way.
//!
//! A request that moves is matched by some statement on one side and not by its counterpart on the other, so it fails
//! one of the counterpart's clauses, and through some value that differs. Asking about each such value in turn
//! therefore accounts for every move.

use std::cell::OnceCell;

use policy_diff_core::{
    Clause, Effect, Entry, Statement, Target, Test, TextSet, unclear_mix, unclear_operator, unclear_voiding,
};
use policy_diff_decide::{Comparison, Cover, Formula};
use policy_diff_report::{AccessEffect, Change, PerSide, Reason, Side, visible};
use policy_diff_source::sorting::grouped;
use policy_diff_source::{Span, Text};
use rustc_hash::FxHashSet;

use super::hidden::{Hidden, clause_name, qualifier};
use super::pairing::{Pairing, Partner};
use super::rows::{Mark, distinct, label, qualifier_of};
use super::successors::is_action_list;
use super::values::{ValueDiffer, are_worth_opening};
use crate::load::Loaded;
use crate::locate::Locator;
use crate::redefined::OldUnknowns;
use crate::twins::same_clause;

/// Naming what covers a value takes several searches, so later values get a general reason.
const MOST_COVERS_NAMED: usize = 40;

/// A statement's side and index.
pub type StatementId = (Side, usize);

/// What a change was made from.
pub struct Origin<'a> {
    pub statement: &'a Statement,
    /// Its counterpart on the other side.
    pub partner: Option<&'a Statement>,
    pub value: Option<(&'a Clause, &'a Entry)>,
}

pub struct QuietEdit<'a> {
    pub reason: Reason,
    pub detail: String,
    /// The one action that it concerns, if not all of its statement's.
    pub action: Option<&'a str>,
}

pub struct Differ<'a, 'c> {
    pub sides: PerSide<&'a [Statement]>,
    pub loaded: &'a Loaded,
    pub pairing: &'c Pairing,
    pub views: bool,
    pub locator: &'c Locator<'c>,
    pub changes: Vec<Change>,
    /// The edits inside values whose labels are too long to show them.
    pub inner_changes: Vec<Change>,
    /// One for each change.
    pub origins: Vec<Origin<'a>>,
    pub hidden: Hidden,
    /// The edits to the statement at hand that move no request. They are hidden unless it takes over from a change.
    pub quiet_edits: Vec<QuietEdit<'a>>,
    pub changed_tests: Vec<(&'a Statement, &'a Test)>,
    /// The side has statements that the input does not show, so one that is missing there may not be gone.
    pub may_be_hidden_on: PerSide<bool>,
    comparison: Option<&'c mut Comparison<'a>>,
    covers_named: usize,
    /// Every value of the statements that differ, by element.
    lists: PerSide<OnceCell<Vec<(&'static str, TextSet)>>>,
    /// The statement, element and value of each real change; no value for a change of a whole clause.
    real: Vec<(StatementId, Option<(&'static str, &'a Text)>)>,
}

/// What it does to access that a statement matches more requests, or fewer.
pub fn access(statement: &Statement, matches_more: bool) -> AccessEffect {
    match statement.effect {
        Effect::Unknown(_) => AccessEffect::Unknown,
        _ if (statement.effect == Effect::Allow) == matches_more => AccessEffect::Gives,
        _ => AccessEffect::Takes,
    }
}

impl<'a, 'c> Differ<'a, 'c> {
    pub fn new(
        loaded: &'a Loaded,
        pairing: &'c Pairing,
        comparison: Option<&'c mut Comparison<'a>>,
        locator: &'c Locator<'c>,
        views: bool,
    ) -> Self {
        let sides = loaded.sides();
        let is_lone_unknown =
            |(statement, partner): (&Statement, &Partner)| *partner == Partner::Alone && statement.is_unknown();
        Self {
            sides,
            loaded,
            pairing,
            views,
            locator,
            changes: Vec::new(),
            inner_changes: Vec::new(),
            origins: Vec::new(),
            hidden: Hidden::default(),
            quiet_edits: Vec::new(),
            changed_tests: Vec::new(),
            may_be_hidden_on: PerSide::from_fn(|side| {
                sides[side].iter().zip(&pairing.partners[side]).any(is_lone_unknown)
            }),
            comparison,
            covers_named: 0,
            lists: Default::default(),
            real: Vec::new(),
        }
    }

    pub fn statement(&self, (side, index): StatementId) -> &'a Statement {
        &self.sides[side][index]
    }

    /// False only when it is proved that the statement decides no request that `not_matching` fails and `value` matches.
    pub fn may_matter(
        &mut self,
        (side, index): StatementId,
        not_matching: Option<&Clause>,
        value: Option<(&Clause, &Entry)>,
    ) -> bool {
        self.any_ruling((side, index), not_matching, value, |comparison, formula| !comparison.rules_out(formula))
    }

    /// Whether it does so whatever the unknowns are.
    pub fn surely_matters(
        &mut self,
        place: StatementId,
        not_matching: Option<&Clause>,
        value: (&Clause, &Entry),
    ) -> bool {
        self.any_ruling(place, not_matching, Some(value), |comparison, formula| {
            comparison.find(formula).found().is_some()
        })
    }

    fn any_ruling(
        &mut self,
        (side, index): StatementId,
        not_matching: Option<&Clause>,
        value: Option<(&Clause, &Entry)>,
        test: fn(&mut Comparison, &Formula) -> bool,
    ) -> bool {
        let Some(comparison) = &mut self.comparison else { return false };
        comparison.rulings(side, index).any(|ruling| {
            let outside = not_matching.map(|clause| !Formula::Passes(std::slice::from_ref(clause)));
            let named = value.map(|(clause, entry)| Formula::Names(clause, &entry.normal));
            test(
                comparison,
                &outside.into_iter().chain(named).fold(Formula::decided_by(side, index, ruling), Formula::and),
            )
        })
    }

    /// Whether the statement moves some request that `not_matching` does not match.
    pub fn matters_outside(&mut self, place: StatementId, not_matching: Option<&Clause>) -> bool {
        self.may_matter(place, not_matching, None)
    }

    /// Whether a statement that differs on this side holds the value in that element.
    pub fn occurs(&self, side: Side, value: (&'static str, &Text)) -> bool {
        let lists = self.lists[side].get_or_init(|| {
            let clauses = self.pairing.differing(side, self.sides[side]).flat_map(|statement| &statement.clauses);
            let by_element = grouped(clauses.map(|clause| (clause.element(), &clause.set)).collect());
            by_element.into_iter().map(|(element, sets)| (element, TextSet::union(sets))).collect()
        });
        lists.iter().any(|(element, values)| *element == value.0 && values.contains(value.1))
    }

    pub fn record(
        &mut self,
        place: StatementId,
        element: &str,
        value: &str,
        span: Span,
        effect: AccessEffect,
    ) -> &mut Change {
        let (value, statement) = (value.into(), self.statement(place));
        self.real.push((place, None));
        let partner = self.pairing.partners[place.0][place.1].index().map(|at| self.statement((place.0.other(), at)));
        self.origins.push(Origin { statement, partner, value: None });
        self.changes.push_mut(Change {
            op: super::op(place.0),
            element: element.into(),
            value,
            qualifier: None,
            place: statement.place(),
            effect,
            location: self.locator.location(span).or_else(|| self.locator.location(statement.span)),
            unknown_statements: None,
        })
    }

    /// The same, but an edit that many statements share is listed for the first alone.
    pub fn record_once(&mut self, place: StatementId, element: &str, value: &str, span: Span, effect: AccessEffect) {
        let is_same = |other: &Change| (other.op, other.effect, &*other.value) == (super::op(place.0), effect, value);
        if self.changes.iter().any(is_same) {
            self.real.push((place, None));
        } else {
            self.record(place, element, value, span, effect);
        }
    }

    pub fn real_edits(&self) -> usize {
        self.real.len()
    }

    /// Records a real change of one value, or of a clause that has none. `like` is a value of the other side's list.
    pub fn real(
        &mut self,
        place: StatementId,
        clause: &'a Clause,
        entry: Option<&'a Entry>,
        like: Option<&Entry>,
        effect: AccessEffect,
    ) -> Mark {
        let unknown_statements = if let Target::Members(members) = &clause.target { Some(members.cause) } else { None };
        let element = if unknown_statements.is_some() { "Statement" } else { clause.element() };
        let (value, span) = entry.map_or((label(clause), clause.span), |entry| (&entry.written, entry.span));
        let span = like.map_or(span, |other| self.locator.edited_piece(span, value, &other.written));
        let change = self.record(place, element, value, span, effect);
        change.unknown_statements = unknown_statements;
        change.qualifier = entry.map_or_else(|| qualifier(clause), |entry| qualifier_of(clause, entry));
        let location = change.location.clone();
        self.origins.last_mut().into_iter().for_each(|origin| origin.value = entry.map(|entry| (clause, entry)));
        self.real
            .last_mut()
            .into_iter()
            .for_each(|(_, value)| *value = entry.map(|entry| (clause.element(), &entry.normal)));
        if let Target::Condition(test) = &clause.target {
            self.changed_tests.push((self.statement(place), test));
        }
        Mark::Real(effect, location)
    }

    /// Records what differs inside two expressions, if a label is cut short.
    pub fn look_inside(&mut self, place: StatementId, clause: &Clause, entries: PerSide<&Entry>) {
        let (old, at) = (OldUnknowns::default(), self.statement(place).place());
        let mut differ = ValueDiffer::new(&old, self.locator, &at);
        for (before, after) in entries.before.unknowns().iter().zip(entries.after.unknowns()) {
            if [before, after].iter().any(|own| own.label().contains('…')) && are_worth_opening(before, after) {
                let values = PerSide::new(before.at(entries.before.span), after.at(entries.after.span));
                differ.compare(clause.element(), PerSide::new(&[&values.before], &[&values.after]));
            }
        }
        self.inner_changes.extend(differ.within("Inside"));
    }

    /// Records each value of a clause of a statement that comes or goes whole, if the clause is a condition.
    pub fn record_condition(&mut self, place: StatementId, clause: &Clause, effect: AccessEffect) {
        for entry in distinct(clause).into_iter().filter(|_| matches!(clause.target, Target::Condition(_))) {
            self.record(place, clause.element(), &entry.written, entry.span, effect).qualifier = qualifier(clause);
        }
    }

    /// Records the conditions that a statement which takes over from a change puts on what it takes over.
    pub fn record_succession(&mut self, place: StatementId) {
        /// Each condition is sought in every statement of the other side.
        const MOST_STATEMENTS: usize = 1_000;
        let statement = self.statement(place);
        let effect = access(statement, place.0 == Side::Before);
        // They only say how far a real change goes, so there must be one that runs their way.
        if self.sides[place.0.other()].len() > MOST_STATEMENTS || !self.changes.iter().any(|own| own.effect == effect) {
            return;
        }
        for clause in statement.clauses.iter().filter(|clause| matches!(clause.target, Target::Condition(_))) {
            let mut others = self.pairing.differing(place.0.other(), self.sides[place.0.other()]);
            if !others.any(|other| other.clauses.iter().any(|twin| same_clause(twin, clause))) {
                self.record_condition(place, clause, effect);
            }
        }
    }

    /// Records a value on one side only that changes nothing. `twin` is the clause's counterpart.
    pub fn quiet(
        &mut self,
        place @ (side, index): StatementId,
        clause: &Clause,
        entry: &'a Entry,
        twin: Option<&'a Clause>,
    ) -> Mark {
        self.covers_named += 1;
        let comparison =
            self.comparison.as_mut().filter(|_| self.covers_named <= MOST_COVERS_NAMED && !clause.excludes());
        let (cover, wider) = comparison.map_or((None, None), |comparison| {
            let cover = comparison.cover(side, index, (clause, entry));
            let twin = twin.filter(|_| cover.as_ref().is_none_or(|cover| cover.statement.is_none()));
            (cover, twin.and_then(|twin| comparison.wider_entry((clause, entry), twin)))
        });
        // The move itself is listed, once for all its values.
        if let Some(moved) = cover.as_ref().and_then(|cover| self.loaded.move_of(side.other(), cover.statement?)) {
            return Mark::Quiet(moved.note(side.other()));
        }
        let has_moved = match &cover {
            Some(Cover { cancels: false, entry: Some(twin), .. }) => twin.normal == entry.normal,
            Some(Cover { cancels: true, .. } | Cover { statement: Some(_), .. }) => false,
            _ => self.occurs(side.other(), (clause.element(), &entry.normal)),
        };
        let (reason, note) = match (cover, wider) {
            // The statements differ in more than this list, so "allowed by" would claim too much.
            (_, Some(wider)) => (Reason::AlreadyCovered, format!("part of {}", wider.written)),
            (cover, _) if has_moved => (Reason::Regrouped, moved_note(side, cover.and_then(|cover| cover.statement))),
            (Some(cover), _) => covered_note(side, &self.statement(place).effect, &cover),
            (None, _) => (Reason::NoEffect, "without effect on any request".into()),
        };
        if reason != Reason::Regrouped {
            self.hidden.touch(clause, Some(entry));
        }
        let verb = if reason == Reason::Regrouped { "was" } else { "is" };
        let detail = format!("{} {} {verb} {note}", clause_name(clause), visible(&entry.written));
        self.quiet_edits.push(QuietEdit { reason, detail, action: is_action_list(clause).then_some(&entry.normal) });
        Mark::Quiet(note)
    }

    /// Unclear rules outside the hidden text that may still decide the verdict.
    pub fn note_readings(&mut self) {
        /// Enough to find a reading, without comparing thousands of tests.
        const MOST_TESTS: usize = 64;
        let differing = PerSide::from_fn(|side| self.pairing.differing(side, self.sides[side]));
        let clauses = differing.into_iter().flatten().flat_map(|statement| &statement.clauses);
        self.hidden.readings.extend(clauses.filter_map(unclear_voiding));
        let tests = &self.changed_tests[..self.changed_tests.len().min(MOST_TESTS)];
        for (_, test) in tests {
            let mixes = tests.iter().filter_map(|(_, other)| unclear_mix(test, other));
            self.hidden.readings.extend(mixes.chain(unclear_operator(test)));
        }
    }

    /// Some value that really changed holds `${`, and not from the label of an unknown.
    pub fn has_changed_variable(&self) -> bool {
        self.real.iter().filter_map(|(_, value)| *value).any(|(_, normal)| normal.contains("${"))
    }

    /// Each real change moves a value between statements, or is in a statement that took such a value along.
    pub fn only_moves(&self) -> bool {
        let is_paired = |(side, index): StatementId| self.pairing.partners[side][index] != Partner::Alone;
        let edited: FxHashSet<_> = self
            .real
            .iter()
            .filter(|(place, _)| is_paired(*place))
            .filter_map(|((side, _), value)| Some((*side, (*value)?)))
            .collect();
        let mut lone: Vec<StatementId> =
            self.real.iter().map(|(place, _)| *place).filter(|place| !is_paired(*place)).collect();
        lone.dedup();
        let took_along = |place: &StatementId| {
            let is_moved = |clause: &Clause| {
                !clause.set.is_empty() && values_of(clause).all(|value| edited.contains(&(place.0.other(), value)))
            };
            self.statement(*place).clauses.iter().any(is_moved)
        };
        let mut edits = self.real.iter().filter(|(place, _)| is_paired(*place));
        edits.all(|((side, _), value)| value.is_some_and(|value| self.occurs(side.other(), value)))
            && lone.iter().all(took_along)
    }
}

pub fn values_of(clause: &Clause) -> impl Iterator<Item = (&'static str, &Text)> {
    clause.set.iter().map(|value| (clause.element(), value))
}

fn moved_note(side: Side, statement: Option<&Statement>) -> String {
    let other = statement.map_or("another statement".into(), Statement::title);
    // A number means another statement on each side, so the note says which side it counts on.
    let (old, new) =
        if statement.is_some_and(|other| other.sid.is_none()) { ("the old ", "the new ") } else { ("", "") };
    if side == Side::After { format!("moved from {old}{other}") } else { format!("moved to {new}{other}") }
}

fn covered_note(side: Side, effect: &Effect, cover: &Cover) -> (Reason, String) {
    let by = match (cover.entry, cover.statement) {
        (Some(entry), _) if !cover.cancels => entry.written.to_string(),
        (_, Some(statement)) => statement.place(),
        (_, None) => "several statements together".into(),
    };
    let when = if side == Side::After { "already" } else { "still" };
    match effect {
        _ if cover.cancels => (Reason::CancelledByDeny, format!("cancelled by {by}")),
        Effect::Allow => (Reason::AlreadyCovered, format!("{when} allowed by {by}")),
        Effect::Deny => (Reason::AlreadyCovered, format!("{when} denied by {by}")),
        Effect::Unknown(_) => (Reason::AlreadyCovered, format!("{when} covered by {by}")),
    }
}
