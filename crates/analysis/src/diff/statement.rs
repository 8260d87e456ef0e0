//! The diff of one statement against its partner, or against nothing.

use policy_diff_core::text_set::same;
use policy_diff_core::{Applicability, Clause, Effect, Statement, Target};
use policy_diff_report::{AccessEffect, ElementView, PerSide, Reason, Side, StatementView};
use policy_diff_source::Unknown;

use super::hidden::clause_name;
use super::judged::{Differ, QuietEdit, StatementId, access, values_of};
use super::lookalikes::may_be_equal;
use super::pairing::{Partner, same_subject};
use super::rows::{AlignedValue, Mark, align, distinct, draw, draw_effect, draw_label, heading};
use crate::locate::Locator;
use crate::text_diff::likeness;
use crate::twins::same_clause;

/// How many values of the other side each changed value is held against.
const MOST_LOOKALIKES: usize = 32;

/// The index of each statement of a pair.
type Pair = PerSide<usize>;

/// The clauses of two statements, side by side in the order of `after`.
fn align_clauses<'a>(before: &'a Statement, after: &'a Statement) -> Vec<PerSide<Option<&'a Clause>>> {
    let mut unused: Vec<Option<&Clause>> = before.clauses.iter().map(Some).collect();
    let mut aligned: Vec<_> = after.clauses.iter().map(|clause| PerSide::only(Side::After, clause)).collect();
    let same_test = |a: &Clause, b: &Clause| a.target == b.target && a.negated == b.negated;
    let both_unknown =
        |a: &Clause, b: &Clause| matches!((&a.target, &b.target), (Target::Members(_), Target::Members(_)));
    let passes = [same_clause, same_test, same_subject, both_unknown];
    for fits in passes {
        for (at, PerSide { before: old, after: new }) in
            aligned.iter_mut().enumerate().filter(|(_, pair)| pair.before.is_none())
        {
            let is_fit = |index: &usize| unused[*index].zip(*new).is_some_and(|(old, new)| fits(old, new));
            *old =
                (at..unused.len()).chain(0..at.min(unused.len())).find(is_fit).and_then(|index| unused[index].take());
        }
    }
    aligned.extend(unused.into_iter().flatten().map(|clause| PerSide::only(Side::Before, clause)));
    aligned
}

fn is_verbatim(before: &Statement, after: &Statement) -> bool {
    let same_spelling = |a: &Clause, b: &Clause| {
        let same_test = match (&a.target, &b.target) {
            (Target::Condition(a), Target::Condition(b)) => {
                a.written_key == b.written_key && a.written_operator == b.written_operator
            }
            (a, b) => a == b,
        };
        same_test
            && a.lists == b.lists
            && a.entries.len() == b.entries.len()
            && a.entries.iter().zip(&b.entries).all(|(a, b)| a.notation == b.notation && same(&a.written, &b.written))
    };
    before.clauses.len() == after.clauses.len()
        && before.clauses.iter().zip(&after.clauses).all(|(a, b)| same_spelling(a, b))
}

fn view(
    statements: PerSide<Option<&Statement>>,
    changed: bool,
    elements: Vec<ElementView>,
    locator: &Locator,
) -> StatementView {
    let PerSide { before, after } = statements.map(|statement| statement.map(|statement| heading(statement, locator)));
    StatementView { changed, before, after, elements }
}

fn draw_lone(side: Side, clause: &Clause, mark: &Mark, views: &mut Vec<ElementView>) {
    if clause.entries.is_empty() {
        return draw_label(clause, PerSide::from_fn(|each| each == side), mark, views);
    }
    draw(
        clause,
        distinct(clause).into_iter().map(|entry| AlignedValue::lone(side, entry, mark.clone())).collect(),
        views,
    );
}

/// A statement shown on one side, with nothing said about it.
pub fn lone_view(side: Side, statement: &Statement, locator: &Locator) -> StatementView {
    let mut elements = draw_effect(PerSide::only(side, statement), &Mark::Plain);
    statement.clauses.iter().for_each(|clause| draw_lone(side, clause, &Mark::Plain, &mut elements));
    view(PerSide::only(side, statement), false, elements, locator)
}

impl<'a> Differ<'a, '_> {
    /// `None` for an unchanged statement that no one asked to see.
    pub fn paired(&mut self, pair: Pair) -> Option<StatementView> {
        let statements @ PerSide { before, after } = PerSide::from_fn(|side| self.statement((side, pair[side])));
        let is_same = matches!(self.pairing.partners.after[pair.after], Partner::Same(_));
        if is_same && !self.views && is_verbatim(before, after) {
            self.hidden.relabelled(statements, false);
            return None;
        }
        let (edits_so_far, aligned) = (self.real_edits(), align_clauses(before, after));
        let is_reordered =
            !aligned.iter().filter_map(|pair| pair.after.and(pair.before)).map(std::ptr::from_ref).is_sorted();
        self.hidden.relabelled(statements, is_reordered);

        // Where the statements differ in what they do, no clause's edit can be judged on its own.
        let both_unknown = statements
            .iter()
            .all(|statement| matches!(statement.effect, Effect::Unknown(_)) && statement.has_unknown_members());
        let flips = before.effect != after.effect && !both_unknown;
        let is_recast = (flips || (before.applicability != after.applicability && !both_unknown_differ(before, after)))
            && Side::BOTH.into_iter().any(|side| self.matters_outside((side, pair[side]), None));
        let effect_mark = if flips { self.flipped(pair, is_recast) } else { Mark::Plain };
        let mut elements = draw_effect(statements.map(Some), &effect_mark);
        for clauses in aligned {
            match (clauses.before, clauses.after) {
                (Some(old), Some(new))
                    if old.entries.is_empty()
                        && new.entries.is_empty()
                        && (same_clause(old, new) || matches!(new.target, Target::Members(_))) =>
                {
                    draw_label(new, PerSide::new(true, true), &Mark::Plain, &mut elements);
                }
                (Some(old), Some(new)) if old.target == new.target && old.negated == new.negated => {
                    self.edited(pair, PerSide::new(old, new), is_recast, &mut elements);
                }
                _ => self.replaced(pair, clauses, is_recast, &mut elements),
            }
        }
        Some(view(statements.map(Some), self.real_edits() > edits_so_far, elements, self.locator))
    }

    fn flipped(&mut self, pair: Pair, is_real: bool) -> Mark {
        let statements @ PerSide { before, after } = PerSide::from_fn(|side| self.statement((side, pair[side])));
        if !is_real {
            self.hidden.add(Reason::NoEffect, || format!("The Effect of {} decides no request", after.title()));
            return Mark::Plain;
        }
        let effect =
            if matches!(before.effect, Effect::Unknown(_)) { AccessEffect::Unknown } else { access(after, true) };
        let mut location = None;
        for (side, statement) in Side::BOTH.into_iter().zip(statements) {
            let label = statement.effect.label();
            let span = self.locator.word_in(statement.span, label);
            location = self.record((side, pair[side]), "Effect", label, span, effect).location.clone();
        }
        Mark::Real(effect, location)
    }

    /// One clause whose list of values may differ.
    fn edited(
        &mut self,
        pair: Pair,
        clauses @ PerSide { before: old, after: new }: PerSide<&'a Clause>,
        is_recast: bool,
        views: &mut Vec<ElementView>,
    ) {
        let after = self.statement((Side::After, pair.after));
        let (mut lines, is_reordered) = align(old, new);
        self.hidden.reshaped(clauses, after);
        if is_reordered {
            self.hidden.add(Reason::ListOrder, || format!("{} in {}", clause_name(new), after.title()));
        }
        // Naming a caller whose account is already listed can still strengthen an Allow.
        let is_ranked = new.target == Target::Principal && !new.negated && after.effect != Effect::Deny;

        let lone = PerSide::from_fn(|side| {
            let own = lines.iter().filter(|line| line.entries[side.other()].is_none());
            own.filter_map(|line| line.entries[side]).take(MOST_LOOKALIKES).collect::<Vec<_>>()
        });
        for line in &mut lines {
            let (side, entry) = match (line.entries.before, line.entries.after) {
                (Some(before), Some(entry)) => {
                    self.hidden.respelled(new, PerSide::new(before, entry), after);
                    continue;
                }
                (Some(entry), None) => (Side::Before, entry),
                (_, Some(entry)) => (Side::After, entry),
                (None, None) => continue,
            };
            // The side whose statement matches the requests that this value decides.
            let wider = if new.excludes() { side.other() } else { side };
            let narrower = Some(clauses[wider.other()]).filter(|_| !is_ranked);
            let (place, clause) = ((side, pair[side]), clauses[side]);
            line.marks[side] = if is_recast || self.may_matter((wider, pair[wider]), narrower, Some((clause, entry))) {
                let others = &lone[side.other()];
                let may_be_none = others.iter().any(|other| may_be_equal(entry, other))
                    && !self.surely_matters((wider, pair[wider]), narrower, (clause, entry));
                let effect = if may_be_none {
                    AccessEffect::Unknown
                } else {
                    access(self.statement(place), wider == Side::After)
                };
                let replaced = others.iter().copied().max_by_key(|other| likeness(&entry.written, &other.written));
                if let Some(old) = replaced.filter(|_| side == Side::After && entry.unknown.is_some()) {
                    self.look_inside(place, clause, PerSide::new(old, entry));
                }
                self.real(place, clause, Some(entry), replaced.or(clauses[side.other()].entries.first()), effect)
            } else {
                self.quiet(place, clause, entry, Some(clauses[side.other()]))
            };
        }
        if old.entries.is_empty() != new.entries.is_empty() {
            self.hidden.touch(new, None);
        }
        draw(new, lines, views);
    }

    /// A clause that was added, removed, or replaced by another test of the same thing.
    fn replaced(
        &mut self,
        pair: Pair,
        clauses: PerSide<Option<&'a Clause>>,
        is_recast: bool,
        views: &mut Vec<ElementView>,
    ) {
        // For each side: the other statement matches requests that this side's clause does not, and it matters.
        let binds = PerSide::from_fn(|side| {
            let place = (side.other(), pair[side.other()]);
            clauses[side].is_some_and(|clause| {
                is_recast || self.matters_outside(place, Some(clause)) || self.strengthens(place, clause)
            })
        });
        // Each matches what the other does not, as when Action becomes NotAction: the old one's requests are lost, and the
        // new one's gained. Two lists of exceptions read the other way, as one that ends and one that starts.
        let is_swap = binds.before
            && binds.after
            && clauses.iter().flatten().all(|clause| clause.unknown_cause().is_none())
            && !clauses.iter().flatten().all(|clause| clause.excludes());
        let matches_more =
            |side: Side| if is_swap { side == Side::After } else { (side == Side::Before) == binds[side] };
        if (binds.before || binds.after) && clauses.iter().flatten().all(|clause| clause.as_guard().is_some()) {
            return views.push(self.reguarded(pair, clauses, PerSide::from_fn(matches_more)));
        }
        for (side, clause) in Side::BOTH.into_iter().zip(clauses).filter_map(|(side, clause)| Some((side, clause?))) {
            let place = (side, pair[side]);
            let statement = self.statement(place);
            // Of a list that gives way to exceptions, only the values among those exceptions come or go.
            let exceptions = clauses[side.other()].filter(|other| other.excludes() && !clause.excludes());
            if (binds.before || binds.after)
                && !is_recast
                && clauses.iter().flatten().all(|own| own.unknown_cause().is_none())
                && exceptions.is_some()
                && matches!(clause.target, Target::Action | Target::Resource)
            {
                let mut lines = Vec::new();
                for entry in distinct(clause) {
                    let mark = if self.may_matter(place, exceptions, Some((clause, entry))) {
                        self.real(place, clause, Some(entry), None, access(statement, matches_more(side)))
                    } else {
                        self.quiet(place, clause, entry, None)
                    };
                    lines.push(AlignedValue::lone(side, entry, mark));
                }
                draw(clause, lines, views);
                continue;
            }
            let is_paired_apart = clause.unknown_cause().is_some()
                && both_unknown_differ(statement, self.statement((side.other(), pair[side.other()])));
            let mark = if is_paired_apart && clause.entries.is_empty() {
                Mark::Plain
            } else if binds.before || binds.after {
                let other = self.statement((side.other(), pair[side.other()]));
                // KMS applies no statement that lacks a Resource, so there one that comes may only add.
                let effect = match clause.target == Target::Resource && other.applicability == Applicability::Unknown {
                    true if clause.contains("*") && !clause.negated => access(statement, side == Side::After),
                    true => AccessEffect::Unknown,
                    false => access(statement, matches_more(side)),
                };
                self.real_clause(place, clause, effect)
            } else {
                self.quiet_clause(place, clause, clauses[side.other()])
            };
            draw_lone(side, clause, &mark, views);
        }
    }

    /// A `Principal` that went, or became a `NotPrincipal`, may match the same callers at another strength.
    fn strengthens(&mut self, place: StatementId, clause: &Clause) -> bool {
        clause.target == Target::Principal
            && self.statement(place).effect != Effect::Deny
            && self.matters_outside(place, None)
    }

    fn real_clause(&mut self, place: StatementId, clause: &'a Clause, effect: AccessEffect) -> Mark {
        if clause.entries.is_empty() {
            return self.real(place, clause, None, None, effect);
        }
        let marks = distinct(clause).into_iter().map(|entry| self.real(place, clause, Some(entry), None, effect));
        marks.reduce(|first, _| first).unwrap_or_default()
    }

    fn quiet_clause(&mut self, place @ (side, _): StatementId, clause: &Clause, twin: Option<&Clause>) -> Mark {
        self.touch_all(clause);
        let title = self.statement(place).title();
        match twin {
            Some(_) if side == Side::Before => {}
            Some(twin) => {
                let reason = if twin.set == clause.set { Reason::OperatorSynonym } else { Reason::NoEffect };
                let detail = format!("{} against {} in {title}", clause_name(twin), clause_name(clause));
                self.quiet_edits.push(QuietEdit { reason, detail, action: None });
            }
            None => {
                let detail = format!("{} in {title} decides no request", clause_name(clause));
                self.quiet_edits.push(QuietEdit { reason: Reason::NoEffect, detail, action: None });
            }
        }
        Mark::Quiet("without effect on any request".into())
    }

    fn touch_all(&mut self, clause: &Clause) {
        clause.entries.iter().for_each(|entry| self.hidden.touch(clause, Some(entry)));
        if clause.entries.is_empty() {
            self.hidden.touch(clause, None);
        }
    }

    /// A statement on one side only. Its changes are the values of the one clause that says most about it, and of
    /// its conditions.
    pub fn alone(&mut self, side: Side, index: usize) -> Option<StatementView> {
        let (place, changes_so_far) = ((side, index), self.changes.len());
        let statement = self.statement(place);
        if !statement.is_unknown() && self.may_be_hidden_on[side.other()] {
            // What an expression has become, or was, is half of the edit. A plan's hidden values are no edit at all.
            let mut others = self.pairing.differing(side.other(), self.sides[side.other()]);
            let changed = others.any(|other| other.is_unknown() && other.unknowns().any(Unknown::is_expression));
            return Some(StatementView { changed, ..lone_view(side, statement, self.locator) });
        }
        let effect = access(statement, side == Side::After);
        let key = self.key_clause(side, statement);
        let mut lines = Vec::new();
        if let Some(clause) = key {
            for entry in distinct(clause) {
                let is_real = self.may_matter(place, None, Some((clause, entry)));
                let mark = if is_real {
                    self.real(place, clause, Some(entry), None, effect)
                } else {
                    self.quiet(place, clause, entry, None)
                };
                lines.push(AlignedValue::lone(side, entry, mark));
            }
        } else if let Some(clause) = statement
            .clause(&Target::Action)
            .or(statement.clauses.first())
            .filter(|_| self.may_matter(place, None, None))
        {
            self.real_clause(place, clause, effect);
        } else {
            let detail = format!("{} decides no request", statement.title());
            self.quiet_edits.push(QuietEdit { reason: Reason::NoEffect, detail, action: None });
        }
        let changed = self.changes.len() > changes_so_far;
        if changed {
            statement.clauses.iter().for_each(|clause| self.record_condition(place, clause, effect));
        }
        let mark = if changed { Mark::Real(effect, None) } else { Mark::Plain };
        let mut elements = draw_effect(PerSide::only(side, statement), &mark);
        for clause in &statement.clauses {
            if key.is_some_and(|key| std::ptr::eq(key, clause)) {
                draw(clause, std::mem::take(&mut lines), &mut elements);
                continue;
            }
            if !changed {
                self.touch_all(clause);
            }
            draw_lone(side, clause, &mark, &mut elements);
        }
        Some(view(PerSide::only(side, statement), changed, elements, self.locator))
    }

    /// The first positive list with a value that is new to the other side's differing statements, else the actions.
    fn key_clause(&self, side: Side, statement: &'a Statement) -> Option<&'a Clause> {
        let list = |target| statement.clause(&target).filter(|clause| !clause.negated && !clause.entries.is_empty());
        let is_new = |clause: &&Clause| values_of(clause).any(|value| !self.occurs(side.other(), value));
        let actions = list(Target::Action)?;
        // Who may assume a role says more than that they may assume it.
        let principals =
            list(Target::Principal).filter(|_| statement.effect == Effect::Allow && actions.set.len() == 1);
        [principals, Some(actions), list(Target::Principal), list(Target::Resource)]
            .into_iter()
            .flatten()
            .find(is_new)
            .or(Some(actions))
    }
}

/// Both hide members, and not the same ones: the plan printed them in different places.
fn both_unknown_differ(a: &Statement, b: &Statement) -> bool {
    let unknown = |statement: &'_ Statement| {
        statement
            .clauses
            .iter()
            .find(|clause| matches!(clause.target, Target::Members(_)))
            .map(|clause| clause.target.clone())
    };
    unknown(a).zip(unknown(b)).is_some_and(|(a, b)| a != b)
}
