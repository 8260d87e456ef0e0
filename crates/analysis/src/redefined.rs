//! Marks unknowns that changed but kept their label, as `var.x` does when its default changes, and says what changed.

use std::collections::BTreeSet;

use policy_diff_report::REDEFINED;
use policy_diff_source::sorting::{Inserted, distinct};
use policy_diff_source::wording::some_of;
use policy_diff_source::{FileId, Member, Node, Origin, Piece, Span, Unknown, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// In bytes. Long labels are cut for display, so the label is cut first to leave room for the mark.
const LONGEST_MARKED: usize = 200;

/// In bytes: how much of a label a sentence quotes.
const LONGEST_NAMED: usize = 80;

const MOST_EXPLAINED: usize = 8;

/// The expressions of the before side.
#[derive(Default)]
pub struct OldUnknowns<'a> {
    unknowns: FxHashSet<&'a Unknown>,
    labels: FxHashMap<&'a str, &'a Unknown>,
}

impl<'a> OldUnknowns<'a> {
    pub fn new(unknowns: impl IntoIterator<Item = &'a Unknown>) -> Self {
        let expressions: Vec<_> = unknowns.into_iter().filter(|unknown| unknown.is_expression()).collect();
        Self {
            labels: expressions.iter().map(|&unknown| (&**unknown.label(), unknown)).collect(),
            unknowns: expressions.into_iter().collect(),
        }
    }

    pub fn in_values(values: impl IntoIterator<Item = &'a Node>) -> Self {
        Self::new(unknowns_in(values))
    }

    pub fn is_redefined(&self, unknown: &Unknown) -> bool {
        unknown.is_expression() && self.labels.contains_key(&**unknown.label()) && !self.unknowns.contains(unknown)
    }

    /// Copies a value of the after side, adding " (redefined)" to each redefined unknown. A value that holds one gets
    /// the span of the edit that redefined it.
    pub fn mark(&self, node: &Node) -> Node {
        if self.labels.is_empty() || !node.any(&mut |node| node.unknowns().any(|unknown| self.is_redefined(unknown))) {
            return node.clone();
        }
        let piece = |piece: &Piece| match piece {
            Piece::Unknown(unknown) => Piece::Unknown(self.mark_unknown(unknown)),
            Piece::Text(_) => piece.clone(),
        };
        let member = |member: &Member| Member { key: self.mark(&member.key), node: self.mark(&member.node) };
        let value = match &node.value {
            Value::Unknown(unknown) => Value::Unknown(self.mark_unknown(unknown)),
            Value::Interpolated(pieces) => Value::Interpolated(pieces.iter().map(piece).collect()),
            Value::List(items) => Value::List(items.iter().map(|item| self.mark(item)).collect()),
            Value::Object(members) => Value::Object(members.iter().map(member).collect()),
            known => known.clone(),
        };
        let first = node.unknowns().find(|unknown| self.is_redefined(unknown));
        let place = first.and_then(|new| changed_place(self.labels[&**new.label()], new));
        Node::new(value, place.unwrap_or(node.span))
    }

    /// A sentence for each unknown that [`Self::mark`] marks. Beyond its label, it quotes names and no values.
    pub fn explain<'n>(&self, values: impl IntoIterator<Item = &'n Node>) -> BTreeSet<String> {
        let mut seen = FxHashSet::default();
        let all = unknowns_in(values.into_iter().filter(|_| !self.labels.is_empty())).into_iter();
        let redefined = all.filter(|unknown| self.is_redefined(unknown) && seen.insert(*unknown)).take(MOST_EXPLAINED);
        // Two cut labels may match only by their start. Then nothing was redefined, and the changes show the edit.
        let redefined = redefined.filter(|new| {
            !new.label().ends_with('…') || difference(self.labels[&**new.label()], new) != "its definition"
        });
        let sentence = |new: &Unknown| {
            let (name, rest) = new.label().split_at(new.label().floor_char_boundary(LONGEST_NAMED));
            format!(
                "{name}{} rests on {}, which changed.",
                if rest.is_empty() { "" } else { "…" },
                difference(self.labels[&**new.label()], new)
            )
        };
        redefined.map(sentence).inserted()
    }

    fn mark_unknown(&self, unknown: &Unknown) -> Unknown {
        if !self.is_redefined(unknown) {
            return unknown.clone();
        }
        let (head, rest) = unknown.label().split_at(unknown.label().floor_char_boundary(LONGEST_MARKED));
        unknown.labelled(&format!("{head}{}{REDEFINED}", if rest.is_empty() { "" } else { "…" }))
    }
}

fn unknowns_in<'a>(values: impl IntoIterator<Item = &'a Node>) -> Vec<&'a Unknown> {
    let mut unknowns = Vec::new();
    values.into_iter().for_each(|value| value.for_each(&mut |node| unknowns.extend(node.unknowns())));
    unknowns
}

/// Names what differs between two unknowns with one label: the first changed arguments or input in their dependencies.
fn difference<'a>(mut old: &'a Unknown, mut new: &'a Unknown) -> String {
    let below = |unknown: &'a Unknown| unknowns_in(unknown.operands().iter().chain(unknown.dependencies()));
    let mut owner = None;
    loop {
        let names =
            if matches!(new.origin(), Origin::Attribute { .. }) { changed_arguments(old, new) } else { Vec::new() };
        if !names.is_empty() {
            return owner.map_or_else(|| some_of(&names), |owner| format!("{} of {owner}", some_of(&names)));
        }
        let earlier = OldUnknowns::new(below(old));
        let Some(inner) = below(new).into_iter().find(|inner| earlier.is_redefined(inner)) else {
            let what = match new.origin() {
                Origin::Input if below(old).is_empty() && below(new).is_empty() => "type or default",
                Origin::Call(function) if &**function == "FindInMap" => return "Mappings".to_owned(),
                _ => "definition",
            };
            return owner.map_or_else(|| format!("its {what}"), |owner| format!("the {what} of {owner}"));
        };
        (old, new) = (earlier.labels[&**inner.label()], inner);
        // The label of a call may quote values, unless it is only a name.
        owner = match new.origin() {
            Origin::Attribute { address, .. } => Some(address),
            _ if new.operands().is_empty() => Some(new.label()),
            _ => owner,
        };
    }
}

/// The after side's span of the first value that differs among two unknowns' operands and dependencies.
fn changed_place(old: &Unknown, new: &Unknown) -> Option<Span> {
    fn below(node: &Node) -> Vec<&Node> {
        match &node.value {
            Value::List(items) => items.iter().collect(),
            Value::Object(members) => members.iter().map(|member| &member.node).collect(),
            _ => node.unknowns().flat_map(|unknown| unknown.operands().iter().chain(unknown.dependencies())).collect(),
        }
    }
    let [old, new] = [old, new].map(|unknown| unknown.at(Span::BUILT_IN));
    let (mut old, mut new, mut place) = (&old, &new, None);
    loop {
        let (earlier, later) = (below(old), below(new));
        let [in_earlier, in_later] = [&earlier, &later].map(|side| side.iter().copied().collect::<FxHashSet<&Node>>());
        let Some(added) = later.into_iter().find(|node| !in_earlier.contains(node)) else { return place };
        place = Some(added.span).filter(|span| span.file != FileId::BUILT_IN).or(place);
        let is_alike = |node: &&Node| {
            !in_later.contains(node) && (added.is_list() || added.is_object() || node.shown() == added.shown())
        };
        let Some(removed) = earlier.into_iter().find(is_alike) else { return place };
        (old, new) = (removed, added);
    }
}

/// The names of the changed arguments. Only the outermost keys are named, since deeper ones are parts of values.
fn changed_arguments<'a>(old: &'a Unknown, new: &'a Unknown) -> Vec<&'a str> {
    let [old, new] = [old, new].map(|unknown| {
        let members = unknown.dependencies().iter().flat_map(Node::members);
        distinct(members.map(|member| (member.name(), member.node.digest())))
    });
    let differing = old.iter().chain(&new).filter(|own| old.binary_search(own).and(new.binary_search(own)).is_err());
    distinct(differing.map(|(name, _)| *name))
}
