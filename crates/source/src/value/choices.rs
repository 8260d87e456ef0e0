//! Takes apart the values that are one thing or another, as a guard decides.

use super::{Concatenation, Member, Node, Origin, Piece, Shape, Unknown, Value};
use crate::guard::Guard;

/// A value, and the guard under which it stands.
pub type Guarded<T> = (Guard, T);

/// Past this many, the choices of one value are left as they are.
const MOST_ALTERNATIVES: usize = 256;

impl Unknown {
    /// Its guard, what it is if that holds, and what it is otherwise.
    pub fn as_choice(&self) -> Option<(&Guard, &Node, &Node)> {
        match (self.origin(), self.operands()) {
            (Origin::Choice, [guard, yes, no]) => Some((guard.as_guard()?, yes, no)),
            _ => None,
        }
    }
}

impl Node {
    pub fn as_guard(&self) -> Option<&Guard> {
        if let Origin::Guard(guard) = self.as_unknown()?.origin() { Some(guard) } else { None }
    }

    pub fn as_choice(&self) -> Option<(&Guard, &Node, &Node)> {
        self.as_unknown()?.as_choice()
    }

    /// What it may be where the guard holds. Choices further inside stay, and what would fail is none of them.
    pub fn alternatives(&self, guard: &Guard) -> Vec<Guarded<&Node>> {
        self.taken_apart(guard, false)
    }

    /// The items that it may have where the guard holds, or itself if it is no list. Null is no item.
    pub fn possible_items(&self, guard: &Guard) -> Vec<Guarded<&Node>> {
        self.taken_apart(guard, true)
    }

    fn taken_apart(&self, guard: &Guard, into_items: bool) -> Vec<Guarded<&Node>> {
        let (mut found, mut waiting, mut splits) = (Vec::new(), vec![(guard.clone(), self)], 0);
        let mut fails = Guard::never();
        while let Some((guard, node)) = waiting.pop() {
            match (node.as_choice(), &node.value) {
                _ if guard.is_never() => {}
                _ if node.is_unknown_by(&Origin::Failure) => fails = fails.or(&guard),
                (Some((test, yes, no)), _) if splits < MOST_ALTERNATIVES => {
                    splits += 1;
                    waiting.extend([(guard.and_not(test), no), (guard.and(test), yes)]);
                }
                (_, Value::List(items)) if into_items && (splits > 0 || std::ptr::eq(node, self)) => {
                    waiting.extend(items.iter().rev().map(|item| (guard.clone(), item)));
                }
                (_, Value::Null) if into_items && splits > 0 => {}
                _ => found.push((guard, node)),
            }
        }
        fails.share_as_failure(&mut found);
        found
    }

    /// The guard of the first choice in it that is wanted. It does not look inside unknowns.
    pub fn first_choice(&self, is_wanted: &dyn Fn(&Unknown) -> bool) -> Option<&Guard> {
        let mut found = None;
        self.any(&mut |node| {
            let mut choices = node.unknowns().filter(|own| own.as_choice().is_some() && is_wanted(own));
            found = choices.next().and_then(Unknown::as_choice).map(|(guard, ..)| guard);
            found.is_some()
        });
        found
    }

    /// With each choice made that the guard settles. A chosen null takes its item or member away, and a chosen list
    /// gives its items to the list around it.
    pub fn under(&self, guard: &Guard) -> Node {
        if guard.is_always() { self.clone() } else { self.choosing(&|test| guard.settles(test)) }
    }

    /// The same, with the answer for each guard given.
    pub fn choosing(&self, answer: &dyn Fn(&Guard) -> Option<bool>) -> Node {
        let chosen = |unknown: &Unknown| {
            let (test, yes, no) = unknown.as_choice()?;
            Some(if answer(test)? { yes } else { no }.choosing(answer))
        };
        match &self.value {
            _ if self.first_choice(&|_| true).is_none() => self.clone(),
            Value::Unknown(unknown) => chosen(unknown).unwrap_or_else(|| self.clone()),
            Value::Interpolated(pieces) => {
                let mut text = Concatenation::default();
                pieces.iter().for_each(|piece| match piece {
                    Piece::Text(known) => text.push_str(known),
                    Piece::Unknown(unknown) => text.push(&chosen(unknown).unwrap_or_else(|| unknown.at(self.span))),
                });
                text.finish(self.span)
            }
            Value::List(items) => {
                let mut kept = Vec::new();
                for item in items.iter() {
                    match item.choosing(answer) {
                        made if item.as_choice().is_none() => kept.push(made),
                        made => kept.extend(made.items().iter().filter(|own| !own.is_null()).cloned()),
                    }
                }
                Node::list(kept, self.span)
            }
            _ => {
                let mut kept = Vec::new();
                for member in self.members() {
                    match member.node.choosing(answer) {
                        node if node.is_null() && !member.node.is_null() => {}
                        node if member.as_rest().is_none() => {
                            kept.push(Member { key: member.key.choosing(answer), node })
                        }
                        node if node.is_object() || node.is_unset() => kept.extend_from_slice(node.members()),
                        node => {
                            let others = || Unknown::call("members", [node.clone()], Shape::Items);
                            kept.push(Member::rest(&node.as_unknown().cloned().unwrap_or_else(others), node.span));
                        }
                    }
                }
                Node::object(kept, self.span)
            }
        }
    }

    /// The forms that it takes where the guard holds, once every choice is made that `next` asks for. `None` if they
    /// are more than `most`.
    pub fn variants(
        &self,
        guard: &Guard,
        most: usize,
        next: &dyn Fn(&Node) -> Option<Guard>,
    ) -> Option<Vec<Guarded<Node>>> {
        let (mut found, mut waiting, mut splits) = (Vec::new(), vec![(guard.clone(), self.clone())], 0);
        let mut fails = Guard::never();
        while let Some((guard, node)) = waiting.pop() {
            let Some(test) = next(&node) else {
                match node.any(&mut |part| part.unknowns().any(|own| *own.origin() == Origin::Failure)) {
                    true => fails = fails.or(&guard),
                    false => found.push((guard, node)),
                }
                continue;
            };
            splits += 1;
            if splits >= most {
                return None;
            }
            for (holds, guard) in [(false, guard.and_not(&test)), (true, guard.and(&test))] {
                let answer = |other: &Guard| if *other == test { Some(holds) } else { guard.settles(other) };
                let made = (!guard.is_never()).then(|| node.choosing(&answer));
                waiting.extend(made.map(|made| (guard, made)));
            }
        }
        fails.share_as_failure(&mut found);
        Some(found)
    }
}
