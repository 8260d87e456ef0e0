//! Rebuilds the value before and the value after from a diff's entries.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Member, Node, Origin, Shape, Span, Text, Unknown, Value};
use rustc_hash::FxHashMap;

use super::entries::{DiffEntry, Printed};
use crate::plan::line::{Bracket, Sign};

pub struct Rebuilder {
    side: Side,
    /// Inside a document whose `Version` turns policy variables on or off.
    changes_variables: bool,
    /// The first line that contradicts its surroundings.
    pub unread_line: Option<usize>,
}

impl Rebuilder {
    pub fn new(unread_line: Option<usize>) -> Self {
        Self { side: Side::Before, changes_variables: false, unread_line }
    }

    /// `sign` is that of the group as a whole.
    pub fn both(&mut self, bracket: Bracket, entries: &[DiffEntry], sign: Sign, span: Span) -> PerSide<Option<Node>> {
        PerSide::from_fn(|side| {
            self.side = side;
            sign.is_on(side).then(|| self.group(bracket, entries, is_one_sided(sign), span))
        })
    }

    fn contradicts(&mut self, entry: &DiffEntry) {
        self.unread_line.get_or_insert(entry.line);
    }

    /// `alone` says that the entry's parent exists on this side only.
    fn value(&mut self, entry: &DiffEntry, alone: bool) -> Option<Node> {
        let (exists, is_after) = (entry.sign.is_on(self.side), self.side == Side::After);
        let replaced = entry.second.as_ref().filter(|second| !matches!(second, Printed::Scalar(Value::Null)));
        let is_plain = matches!(entry.first, Printed::Scalar(_)) && entry.second.is_none();
        if (alone && (!exists || replaced.is_some()))
            || (entry.sign == Sign::Add && entry.second.is_some())
            || (entry.sign == Sign::Change && is_plain && !is_empty(&entry.first))
        {
            self.contradicts(entry);
        }
        let printed = match &entry.second {
            Some(_) if is_after => replaced?,
            _ if !exists => return None,
            // A set of blocks that becomes unknown is announced above its old blocks.
            _ if !is_after && entry.sign != Sign::None && matches!(entry.first, Printed::AfterApply) => return None,
            _ => &entry.first,
        };
        let alone = alone || is_one_sided(entry.sign) || entry.second.is_some();
        let withheld = |origin, key: &str, shape| Unknown::withheld(origin, entry.span, key, shape).at(entry.span);
        Some(match printed {
            // Terraform prints an arrow only between values that differ.
            Printed::Scalar(Value::Text(text)) if is_after && is_masked_edit(entry) => {
                Unknown::withheld(Origin::Cut, entry.span, "masked", Shape::Scalar)
                    .labelled(&format!("{text} (another value, which the paste masks)"))
                    .at(entry.span)
            }
            Printed::Scalar(value) => Node::new(value.clone(), entry.span),
            // The same hidden text may then mean something else.
            Printed::Hidden(origin, key) if self.changes_variables && is_after => {
                withheld(origin.clone(), &format!("{key}, under the new Version"), Shape::Items)
            }
            Printed::Hidden(origin, key) => withheld(origin.clone(), key, Shape::Items),
            Printed::AfterApply => withheld(Origin::AfterApply, "", Shape::Any),
            Printed::Sensitive { unchanged } => {
                let differs = !unchanged && (entry.sign != Sign::None || entry.second.is_some());
                withheld(Origin::Sensitive, if differs && is_after { "after" } else { "" }, Shape::Any)
            }
            Printed::Heredoc(texts) => Node::text(texts[self.side].as_str(), entry.span),
            Printed::Group(bracket, entries) => self.group(*bracket, entries, alone, entry.span),
        })
    }

    fn group(&mut self, bracket: Bracket, entries: &[DiffEntry], alone: bool, span: Span) -> Node {
        let mut values = Vec::with_capacity(entries.len());
        let outer = self.changes_variables;
        self.changes_variables |= !alone && entries.iter().any(switches_variables);
        for entry in entries {
            if entry.is_hidden() || entry.key.is_some() == (bracket == Bracket::Curly) {
                values.extend(self.value(entry, alone).map(|node| (entry, node)));
            } else {
                self.contradicts(entry);
                values.push((entry, Unknown::withheld(Origin::Cut, entry.span, "", Shape::Items).at(entry.span)));
            }
        }
        self.changes_variables = outer;
        masked_item(entries).into_iter().for_each(|entry| self.contradicts(entry));
        match bracket {
            Bracket::Curly => Node::object(self.members(values), span),
            Bracket::Square => Node::list(values.into_iter().map(|(_, node)| node), span),
            Bracket::Json => {
                // Only one object or list is ever printed in this form.
                let is_stray = |(index, (entry, node)): &(usize, &(&DiffEntry, Node))| {
                    !entry.is_hidden() && (*index > 0 || node.as_str().is_some())
                };
                if let Some((_, (stray, _))) = values.iter().enumerate().find(is_stray) {
                    self.contradicts(stray);
                }
                Node::new(values.into_iter().next().map_or(Value::Null, |(_, node)| node.value), span)
            }
        }
    }

    /// Blocks of one name become a list, as they are in a plan's JSON.
    fn members(&mut self, values: Vec<(&DiffEntry, Node)>) -> Vec<Member> {
        let mut gathered: Vec<(&DiffEntry, Vec<Node>)> = Vec::with_capacity(values.len());
        let mut places: FxHashMap<&Text, usize> = FxHashMap::default();
        for (entry, node) in values.into_iter().filter(|(_, node)| !node.is_null()) {
            let place = entry.key.as_ref().map_or(gathered.len(), |key| *places.entry(key).or_insert(gathered.len()));
            match gathered.get_mut(place) {
                None => gathered.push((entry, vec![node])),
                Some((first, blocks)) if first.is_block && entry.is_block => blocks.push(node),
                Some(_) => self.contradicts(entry),
            }
        }
        let member = |(entry, mut nodes): (&DiffEntry, Vec<Node>)| {
            let span = entry.span.to(nodes.last()?.span);
            Some(match &entry.key {
                Some(key) if entry.is_block => Member::new(key.clone(), Node::list(nodes, span)),
                Some(key) => Member::new(key.clone(), nodes.pop()?),
                None => Member::rest(nodes.last()?.as_unknown()?, span),
            })
        };
        gathered.into_iter().filter_map(member).collect()
    }
}

fn is_same_scalar(one: &Printed, other: &Printed) -> bool {
    matches!((one, other), (Printed::Scalar(one), Printed::Scalar(other)) if one == other)
}

fn is_masked_edit(entry: &DiffEntry) -> bool {
    entry.second.as_ref().is_some_and(|second| is_same_scalar(&entry.first, second))
}

/// Terraform never takes an item out of a list only to put it back in the same place.
fn masked_item(entries: &[DiffEntry]) -> Option<&DiffEntry> {
    let edited = entries.iter().find(|entry| is_one_sided(entry.sign))?;
    let on = |side| entries.iter().filter(move |entry| entry.sign.is_on(side));
    let is_same = |(old, new): (&DiffEntry, &DiffEntry)| {
        std::ptr::eq(old, new) || (old.key == new.key && is_same_scalar(&old.first, &new.first))
    };
    (on(Side::Before).count() == on(Side::After).count() && on(Side::Before).zip(on(Side::After)).all(is_same))
        .then_some(edited)
}

pub fn switches_variables(entry: &DiffEntry) -> bool {
    let is_current =
        |printed: &Printed| matches!(printed, Printed::Scalar(Value::Text(text)) if &**text == "2012-10-17");
    entry.key.as_deref() == Some("Version")
        && match &entry.second {
            Some(second) => is_current(&entry.first) != is_current(second),
            None => is_one_sided(entry.sign) && is_current(&entry.first),
        }
}

fn is_one_sided(sign: Sign) -> bool {
    matches!(sign, Sign::Add | Sign::Remove)
}

fn is_empty(printed: &Printed) -> bool {
    matches!(printed, Printed::Scalar(Value::Object(_) | Value::List(_)))
}
