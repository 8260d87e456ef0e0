//! The diff of two values that have no meaning as statements, down to the innermost ones that differ.

use policy_diff_report::{AccessEffect, Change, Op, PerSide, Side};
use policy_diff_source::embedded::decode;
use policy_diff_source::limits::MAX_NESTING;
use policy_diff_source::{Node, Span, Unknown, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::op;
use crate::locate::Locator;
use crate::redefined::OldUnknowns;
use crate::text_diff::differing_lines;

/// In bytes. A call with a shorter label and plain operands reads best whole.
const SHORT_CALL: usize = 80;

/// Unknowns share their operands, so a walk through them could take far more steps than the input has values.
const MOST_CALLS_OPENED: usize = 200;

pub struct ValueDiffer<'a> {
    old: &'a OldUnknowns<'a>,
    locator: &'a Locator<'a>,
    place: &'a str,
    calls_opened: usize,
    /// The `element` of each is its path.
    pub changes: Vec<Change>,
}

impl<'a> ValueDiffer<'a> {
    pub fn new(old: &'a OldUnknowns<'a>, locator: &'a Locator<'a>, place: &'a str) -> Self {
        Self { old, locator, place, calls_opened: 0, changes: Vec::new() }
    }

    /// The changes as those of one element, each with its path as the qualifier, which a masked part leaves out.
    pub fn within(self, element: &str) -> Vec<Change> {
        let qualified = |change: Change| Change {
            qualifier: Some(change.element).filter(|path| !path.is_empty()),
            element: element.into(),
            ..change
        };
        self.changes.into_iter().map(qualified).collect()
    }

    /// All that each side has at one path.
    pub fn compare(&mut self, path: &str, values: PerSide<&[&Node]>) {
        self.several(path, values, 0);
    }

    /// What both hold cancels. Lists and objects that are left are paired in order.
    fn several(&mut self, path: &str, values: PerSide<&[&Node]>, depth: usize) {
        if let ([before], [after]) = (values.before, values.after) {
            return self.pair(path, PerSide::new(before, after), depth);
        }
        let own = PerSide::from_fn(|side| {
            let mut seen: FxHashSet<&Node> = values[side.other()].iter().copied().collect();
            values[side].iter().copied().filter(|value| seen.insert(value)).collect::<Vec<_>>()
        });
        let mut nested = PerSide::<Vec<&Node>>::default();
        for side in Side::BOTH {
            for value in &own[side] {
                if is_nested(value) { nested[side].push(value) } else { self.whole(path, side, value) }
            }
        }
        for at in 0..nested.before.len().max(nested.after.len()) {
            match (nested.before.get(at), nested.after.get(at)) {
                (Some(before), Some(after)) => self.pair(path, PerSide::new(before, after), depth),
                (Some(before), None) => self.lone(path, Side::Before, before, depth),
                (None, after) => after.into_iter().for_each(|after| self.lone(path, Side::After, after, depth)),
            }
        }
    }

    fn pair(&mut self, path: &str, values: PerSide<&Node>, depth: usize) {
        let so_far = self.changes.len();
        if values.before == values.after {
            return;
        }
        if depth < MAX_NESTING {
            self.open(path, values, depth + 1);
        }
        // Only their order or layout differs, or what they depend on.
        if self.changes.len() == so_far && values.before.digest() != values.after.digest() {
            Side::BOTH.into_iter().for_each(|side| self.whole(path, side, values[side]));
        }
    }

    fn open(&mut self, path: &str, values @ PerSide { before, after }: PerSide<&Node>, depth: usize) {
        match (&before.value, &after.value) {
            (Value::Object(_), Value::Object(_)) => self.members(path, values, depth),
            (Value::List(_), _) | (_, Value::List(_)) => {
                let items = values.map(|value| value.items().iter().collect::<Vec<_>>());
                self.several(path, items.as_ref().map(Vec::as_slice), depth);
            }
            (Value::Unknown(old), Value::Unknown(new)) if are_worth_opening(old, new) => {
                self.calls_opened += 1;
                if self.calls_opened > MOST_CALLS_OPENED {
                    return;
                }
                let operands = PerSide::new(old, new).map(|call| call.operands().iter().collect::<Vec<_>>());
                let so_far = self.changes.len();
                if operands.before.len() != operands.after.len() {
                    self.several(path, operands.as_ref().map(Vec::as_slice), depth);
                } else {
                    for (before, after) in operands.before.into_iter().zip(operands.after) {
                        self.pair(path, PerSide::new(before, after), depth);
                    }
                }
                self.drop_lookalikes(so_far);
            }
            _ => match (as_json(before), as_json(after)) {
                (Some(before), Some(after)) => self.pair(path, PerSide::new(&before, &after), depth),
                _ if has_lines(before) || has_lines(after) => self.lines(path, values.map(Some)),
                _ => {}
            },
        }
    }

    /// Operands that read the same on both sides differ only in what they rest on, and are no edit.
    fn drop_lookalikes(&mut self, from: usize) {
        let recent = self.changes.split_off(from);
        let key = |change: &Change, is_added: bool| format!("{is_added}{}\0{}", change.element, change.value);
        let all: FxHashSet<_> = recent.iter().map(|change| key(change, change.op == Op::Added)).collect();
        self.changes.extend(recent.into_iter().filter(|change| !all.contains(&key(change, change.op != Op::Added))));
    }

    fn members(&mut self, path: &str, values: PerSide<&Node>, depth: usize) {
        let named =
            values.map(|value| value.members().iter().map(|own| (own.key.shown(), &own.node)).collect::<Vec<_>>());
        for (key, values) in
            by_name(named.as_ref().map(|side| side.iter().map(|(key, node)| (&**key, *node)).collect()))
        {
            self.several(&below(path, key), values.as_ref().map(Vec::as_slice), depth);
        }
    }

    pub fn lines(&mut self, path: &str, values: PerSide<Option<&Node>>) {
        let texts = values.map(|value| value.map(Node::shown).unwrap_or_default());
        let lines = texts.as_ref().map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
        let places = PerSide::from_fn(|side| {
            values[side].map(|own| self.locator.lines_in(own.span, &lines[side])).unwrap_or_default()
        });
        for (side, at) in differing_lines(lines.as_ref().map(Vec::as_slice)) {
            if let Some(place) = places[side].get(at).filter(|_| !lines[side][at].is_empty()) {
                self.record(path, side, lines[side][at], *place);
            }
        }
    }

    /// A value on one side only, as each of the plain values in it.
    fn lone(&mut self, path: &str, side: Side, value: &Node, depth: usize) {
        match &value.value {
            _ if value.is_unset() || depth >= MAX_NESTING => self.whole(path, side, value),
            Value::List(items) => items.iter().for_each(|item| self.lone(path, side, item, depth + 1)),
            Value::Object(members) => {
                members.iter().for_each(|own| self.lone(&below(path, &own.key.shown()), side, &own.node, depth + 1))
            }
            _ => match as_json(value) {
                Some(inner) => self.lone(path, side, &inner, depth + 1),
                None if has_lines(value) => self.lines(path, PerSide::only(side, value)),
                None => self.whole(path, side, value),
            },
        }
    }

    fn whole(&mut self, path: &str, side: Side, value: &Node) {
        let value = if side == Side::After { self.old.mark(value) } else { value.clone() };
        self.record(path, side, &value.shown(), value.span);
    }

    fn record(&mut self, path: &str, side: Side, value: &str, span: Span) {
        self.changes.push(Change {
            op: op(side),
            element: path.into(),
            value: value.into(),
            qualifier: None,
            place: self.place.into(),
            effect: AccessEffect::Unknown,
            location: self.locator.location(self.locator.word_in(span, value)),
            unknown_statements: None,
        });
    }
}

/// The values of each name, in the order in which the names first stand.
pub fn by_name<'v>(named: PerSide<Vec<(&'v str, &'v Node)>>) -> Vec<(&'v str, PerSide<Vec<&'v Node>>)> {
    let (mut groups, mut places) = (Vec::<(_, PerSide<Vec<_>>)>::new(), FxHashMap::default());
    for side in Side::BOTH {
        for &(name, value) in &named[side] {
            let place = *places.entry(name).or_insert_with(|| {
                groups.push((name, PerSide::default()));
                groups.len() - 1
            });
            groups[place].1[side].push(value);
        }
    }
    groups
}

/// Two calls of one function, which would be hard to tell apart as labels.
pub fn are_worth_opening(old: &Unknown, new: &Unknown) -> bool {
    old.origin() == new.origin() && old.operands() != new.operands() && (is_large(old) || is_large(new))
}

fn is_large(call: &Unknown) -> bool {
    let is_structure = |operand: &Node| operand.any(&mut |node| node.is_object() || has_lines(node));
    !call.operands().is_empty() && (call.label().len() > SHORT_CALL || call.operands().iter().any(is_structure))
}

fn is_nested(value: &Node) -> bool {
    let is_text = |text: &str| text.trim_start().starts_with(['{', '[']);
    value.is_list()
        || value.is_object()
        || has_lines(value)
        || value.known_pieces().next().is_some_and(is_text)
        || value.as_unknown().is_some_and(is_large)
}

pub fn has_lines(value: &Node) -> bool {
    value.known_pieces().any(|piece| piece.trim_end().contains('\n'))
}

fn as_json(text: &Node) -> Option<Node> {
    decode(text)?.ok().filter(|inner| inner.is_list() || inner.is_object())
}

fn below(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}
