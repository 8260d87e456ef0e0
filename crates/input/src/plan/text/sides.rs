//! Rebuilds the value before and the value after from a diff's entries.

use crate::value::{Member, Node, OpaqueKind, Text, Value};
use policy_diff_report::Side;
use rustc_hash::FxHashMap;

use super::entries::{Entry, Shape};
use super::line::{Bracket, Sign};
use crate::plan::{AFTER, BEFORE, hidden_name};
use crate::tree::{list, member, object, opaque, text};

pub struct Rebuilder {
    input: Side,
    moment: usize,
    /// Inside a document whose `Version` turns policy variables on or off.
    changes_variables: bool,
    /// The first line that contradicts its surroundings.
    pub unread_line: Option<usize>,
}

impl Rebuilder {
    pub fn new(input: Side, unread_line: Option<usize>) -> Self {
        Self { input, moment: BEFORE, changes_variables: false, unread_line }
    }

    /// `sign` is that of the group as a whole.
    pub fn both(&mut self, bracket: Bracket, entries: &[Entry], sign: Sign, at: usize) -> [Option<Node>; 2] {
        [BEFORE, AFTER].map(|moment| {
            self.moment = moment;
            self.exists(sign).then(|| self.group(bracket, entries, is_one_sided(sign), at))
        })
    }

    fn exists(&self, sign: Sign) -> bool {
        sign != [Sign::Add, Sign::Remove][self.moment]
    }

    fn contradicts(&mut self, entry: &Entry) {
        self.unread_line.get_or_insert(entry.line);
    }

    /// `alone` says that what holds the entry exists on this side only.
    fn value(&mut self, entry: &Entry, alone: bool) -> Option<Node> {
        let replaced = entry.second.as_ref().filter(|second| !matches!(second, Shape::Scalar(Value::Null)));
        let is_plain = matches!(entry.first, Shape::Scalar(_)) && entry.second.is_none();
        if (alone && (!self.exists(entry.sign) || replaced.is_some()))
            || (entry.sign == Sign::Add && entry.second.is_some())
            || (entry.sign == Sign::Change && is_plain && !is_empty(&entry.first))
        {
            self.contradicts(entry);
        }
        let shape = match &entry.second {
            Some(_) if self.moment == AFTER => replaced?,
            _ if !self.exists(entry.sign) => return None,
            // A set of blocks that becomes unknown is announced above its old blocks.
            _ if self.moment == BEFORE && entry.sign != Sign::None && matches!(entry.first, Shape::AfterApply) => {
                return None;
            }
            _ => &entry.first,
        };
        let alone = alone || is_one_sided(entry.sign) || entry.second.is_some();
        let named = |kind, name: &str| opaque(kind, hidden_name(name, self.input), entry.at);
        Some(match shape {
            Shape::Scalar(value) => Node::new(value.clone(), entry.at),
            // The same hidden text may then mean something else.
            Shape::Hidden(kind, name) if self.changes_variables && self.moment == AFTER => {
                named(*kind, &format!("{name}, under the new Version"))
            }
            Shape::Hidden(kind, name) => named(*kind, name),
            Shape::AfterApply => named(OpaqueKind::AfterApply, &format!("known after apply, line {}", entry.line)),
            Shape::Sensitive { unchanged } => {
                let differs = !unchanged && (entry.sign != Sign::None || entry.second.is_some());
                let moment = if differs { [", before", ", after"][self.moment] } else { "" };
                named(OpaqueKind::Sensitive, &format!("sensitive value, line {}{moment}", entry.line))
            }
            Shape::Heredoc(texts) => text(texts[self.moment].as_str(), entry.at),
            Shape::Group(bracket, entries) => self.group(*bracket, entries, alone, entry.at),
        })
    }

    fn group(&mut self, bracket: Bracket, entries: &[Entry], alone: bool, at: usize) -> Node {
        let fits = |entry: &&Entry| entry.is_hidden() || entry.key.is_some() == (bracket == Bracket::Curly);
        let mut values = Vec::with_capacity(entries.len());
        let outer = self.changes_variables;
        self.changes_variables |= !alone && entries.iter().any(switches_variables);
        for entry in entries {
            if fits(&entry) {
                values.extend(self.value(entry, alone).map(|node| (entry, node)));
            } else {
                self.contradicts(entry);
                let name = hidden_name(&format!("lines cut at line {}", entry.line), self.input);
                values.push((entry, opaque(OpaqueKind::Cut, name, entry.at)));
            }
        }
        self.changes_variables = outer;
        match bracket {
            Bracket::Curly => object(self.members(values), at),
            Bracket::Square => list(values.into_iter().map(|(_, node)| node).collect(), at),
            Bracket::Json => {
                // Only one object or list is ever printed in this form.
                let is_stray = |(index, (entry, node)): &(usize, &(&Entry, Node))| {
                    !entry.is_hidden() && (*index > 0 || matches!(node.value, Value::Text(_)))
                };
                if let Some((_, (stray, _))) = values.iter().enumerate().find(is_stray) {
                    self.contradicts(stray);
                }
                Node::new(values.into_iter().next().map_or(Value::Null, |(_, node)| node.value), at)
            }
        }
    }

    /// Blocks of one name become a list, as they are in a plan's JSON.
    fn members(&mut self, values: Vec<(&Entry, Node)>) -> Vec<Member> {
        let mut members: Vec<Member> = Vec::with_capacity(values.len());
        let mut places: FxHashMap<&Text, usize> = FxHashMap::default();
        for (entry, node) in values.into_iter().filter(|(_, node)| node.value != Value::Null) {
            let Some(key) = &entry.key else {
                members.push(member("", node));
                continue;
            };
            let place = *places.entry(key).or_insert(members.len());
            match members.get_mut(place).map(|earlier| &mut earlier.node.value) {
                None if entry.is_block => members.push(member(key.clone(), list(vec![node], entry.at))),
                None => members.push(member(key.clone(), node)),
                Some(Value::List(blocks)) if entry.is_block => blocks.push(node),
                Some(_) => self.contradicts(entry),
            }
        }
        members
    }
}

pub fn switches_variables(entry: &Entry) -> bool {
    let is_current = |shape: &Shape| matches!(shape, Shape::Scalar(Value::Text(text)) if &**text == "2012-10-17");
    entry.key.as_deref() == Some("Version")
        && match &entry.second {
            Some(second) => is_current(&entry.first) != is_current(second),
            None => is_one_sided(entry.sign) && is_current(&entry.first),
        }
}

fn is_one_sided(sign: Sign) -> bool {
    matches!(sign, Sign::Add | Sign::Remove)
}

fn is_empty(shape: &Shape) -> bool {
    matches!(shape, Shape::Scalar(Value::Object(_) | Value::List(_)))
}
