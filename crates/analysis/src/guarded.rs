//! Turns the choices in documents into plain statements, each with the guard under which it exists.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Digest, Guard, Guarded, Member, Node, Origin, Property, Shape, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

/// A statement with more forms than this keeps its choices, as unknown values.
const MOST_VARIANTS: usize = 64;

/// The elements that match what any of their items does.
const LISTS: [&str; 3] = ["Action", "Resource", "Principal"];

/// One form of a written statement.
pub struct Variant {
    pub guard: Guard,
    /// That of the written statement, from 1.
    pub number: usize,
    pub statement: Node,
}

/// Which choices of values are made. Each one more shows an edit to its statement twice.
#[derive(Clone, Copy, PartialEq)]
pub enum Choices {
    Changed,
    All,
}

/// The forms of each document's statements. `None` where those are as they are written.
pub fn variants(documents: PerSide<Vec<(&Node, &Guard)>>, made: Choices) -> PerSide<Vec<Option<Vec<Variant>>>> {
    let is_conditional = |node: &Node| {
        node.as_guard().is_some()
            || list_of_statements(node).is_some()
            || node.unknowns().any(|own| own.as_choice().is_some())
    };
    let is_plain = |(root, guard): &(&Node, &Guard)| {
        guard.is_always() && (root.is_known() || !root.any(&mut |node| is_conditional(node)))
    };
    if documents.iter().flatten().all(is_plain) {
        return documents.map(|side| side.iter().map(|_| None).collect());
    }
    let mut sides = documents.map(|side| side.into_iter().map(|(root, guard)| listed(root, guard)).collect::<Vec<_>>());
    let all = |side: Side| sides[side].iter().flatten().flatten();
    let choices = PerSide::from_fn(|side| {
        let mut digests = FxHashSet::default();
        all(side)
            .for_each(|own| own.statement.for_each(&mut |node| digests.extend(node.unknowns().map(Unknown::digest))));
        digests
    });
    let facts = Side::BOTH.into_iter().flat_map(all).flat_map(|own| own.guard.facts());
    let measured = facts.filter(|fact| *fact.predicate.property() == Property::Empty);
    let splitter = Splitter {
        shared: choices.before.intersection(&choices.after).copied().filter(|_| made == Choices::Changed).collect(),
        measured: measured.filter_map(|fact| fact.predicate.subject().as_unknown()).map(Unknown::digest).collect(),
    };
    for side in Side::BOTH {
        for variants in sides[side].iter_mut().flatten() {
            *variants = merged(variants.drain(..).flat_map(|variant| splitter.split(variant)));
        }
    }
    sides
}

/// The document with these statements in place of its own.
pub fn with_statements(root: &Node, variants: &[Variant]) -> Node {
    let statements = variants.iter().map(|variant| variant.statement.clone());
    match root.get("Statement") {
        _ if statements.clone().eq(root.get("Statement").unwrap_or(root).items().iter().cloned()) => root.clone(),
        Some(own) => {
            let statements = Node::list(statements, own.span);
            let replaced = |member: &Member| match member.name() {
                "Statement" => Member { key: member.key.clone(), node: statements.clone() },
                _ => member.clone(),
            };
            Node::object(root.members().iter().map(replaced), root.span)
        }
        None => Node::list(statements, root.span),
    }
}

/// The statements that a document may have. `None` if it is plain.
fn listed(root: &Node, guard: &Guard) -> Option<Vec<Variant>> {
    let is_statement = root.has("Effect") || !root.is_object();
    let body = root.get("Statement").or(is_statement.then_some(root))?;
    if guard.is_always() && body.is_known() {
        return None;
    }
    let mut found = Vec::new();
    for (index, (guard, written)) in body.possible_items(guard).into_iter().enumerate() {
        let (own, statement) = without_guards(written);
        let guard = guard.and(&own);
        found.extend((!guard.is_never()).then(|| Variant {
            number: index + 1,
            statement: statement.under(&guard),
            guard,
        }));
    }
    Some(found)
}

/// What the guards among a statement's tests come to, and the statement without them.
fn without_guards(statement: &Node) -> Guarded<Node> {
    if let Some(list) = list_of_statements(statement) {
        return (Guard::has_items(list, statement.span), statement.clone());
    }
    let guards: Vec<_> = statement.members_at("Condition").iter().filter_map(|test| test.node.as_guard()).collect();
    let Some(tests) = statement.get("Condition").filter(|_| !guards.is_empty()) else {
        return (Guard::always(), statement.clone());
    };
    let plain = match tests.retaining(|test| test.node.as_guard().is_none()) {
        none if none.is_unset() => statement.retaining(|member| member.name() != "Condition"),
        others => statement.with_member("Condition", others),
    };
    (guards.into_iter().fold(Guard::always(), |all, guard| all.and(guard)), plain)
}

/// The user's own list of statements that this stands for, which they may leave empty.
fn list_of_statements(statements: &Node) -> Option<&Unknown> {
    let unknown = statements.as_unknown().filter(|unknown| unknown.shape() == Shape::Items)?;
    (*unknown.origin() == Origin::Input).then_some(unknown)
}

/// Each statement once, wherever any of its copies exists.
fn merged(variants: impl Iterator<Item = Variant>) -> Vec<Variant> {
    let (mut kept, mut places) = (Vec::<Variant>::new(), FxHashMap::<Digest, usize>::default());
    for variant in variants {
        let place = *places.entry(variant.statement.digest()).or_insert(kept.len());
        match kept.get_mut(place).filter(|earlier| earlier.guard != variant.guard) {
            Some(earlier) => earlier.guard = earlier.guard.or(&variant.guard),
            None => kept.push(variant),
        }
    }
    kept
}

struct Splitter {
    /// The unknowns that may stay whole, since both sides hold them.
    shared: FxHashSet<Digest>,
    /// The lists of which some guard asks whether they are empty.
    measured: FxHashSet<Digest>,
}

impl Splitter {
    fn split(&self, Variant { guard, number, statement }: Variant) -> Vec<Variant> {
        let forms =
            statement.is_object().then(|| statement.variants(&guard, MOST_VARIANTS, &|form| self.next_choice(form)));
        let mut forms = forms.flatten().unwrap_or_else(|| vec![(guard, statement)]);
        for element in LISTS {
            let split: Vec<_> = forms.iter().flat_map(|form| self.split_list(form, element)).collect();
            if split.len() <= 2 * MOST_VARIANTS {
                forms = split;
            }
        }
        let variant = |(guard, statement): Guarded<Node>| {
            let guard = LISTS
                .iter()
                .filter_map(|key| statement.get(key))
                .fold(guard, |all, list| all.and(&self.is_filled(list)));
            (!guard.is_never()).then_some(Variant { guard, number, statement })
        };
        forms.into_iter().filter_map(variant).collect()
    }

    /// A choice of names that did not change is shown as it is written, and once. One that may give everything is not.
    fn is_wanted(&self, choice: &Unknown, element: &str) -> bool {
        let is_everything = &mut |node: &Node| node.as_str() == Some("*");
        choice.as_choice().is_some()
            && (!self.shared.contains(&choice.digest())
                || matches!(element, "Action" | "NotAction" | "Effect")
                || (LISTS.contains(&element) && choice.any_operand(&mut FxHashSet::default(), is_everything)))
    }

    /// The items of the lists are left to [`Self::split_list`], which adds forms where this would multiply them.
    fn next_choice(&self, statement: &Node) -> Option<Guard> {
        let in_element = |member: &Member| {
            let is_wanted = |choice: &Unknown| self.is_wanted(choice, member.name());
            if !LISTS.contains(&member.name()) {
                return member.node.first_choice(&is_wanted).cloned();
            }
            lists_in(&member.node).into_iter().find_map(|list| {
                let mut others = list.items().iter().filter(|item| !list.is_list() || item.as_choice().is_none());
                others.find_map(|item| item.first_choice(&is_wanted).cloned())
            })
        };
        statement.members().iter().filter(|member| member.name() != "Sid").find_map(in_element)
    }

    /// One statement for the items of each guard.
    fn split_list(&self, (guard, statement): &Guarded<Node>, element: &str) -> Vec<Guarded<Node>> {
        let is_wanted = |item: &Node| item.as_unknown().is_some_and(|own| self.is_wanted(own, element));
        let has_choice =
            |value: &&Node| lists_in(value).iter().any(|list| list.is_list() && list.items().iter().any(is_wanted));
        let Some(value) = statement.get(element).filter(|value| value.rest().is_none()).filter(has_choice) else {
            return vec![(guard.clone(), statement.clone())];
        };
        let (lists, mut groups) = (lists_in(value), Vec::<Guarded<Vec<Vec<Node>>>>::new());
        for (at, list) in lists.iter().enumerate() {
            let possible =
                |item| if is_wanted(item) { item.possible_items(guard) } else { vec![(guard.clone(), item)] };
            for (own, item) in list.items().iter().flat_map(possible) {
                let place = groups.iter().position(|group| group.0 == own).unwrap_or(groups.len());
                groups.extend((place == groups.len()).then(|| (own, vec![Vec::new(); lists.len()])));
                groups[place].1[at].push(item.clone());
            }
        }
        let with_items = |(guard, items): Guarded<Vec<Vec<Node>>>| {
            let mut lists = items.into_iter().zip(&lists).map(|(items, list)| Node::list(items, list.span));
            let made = if value.is_object() {
                let kinds =
                    value.members().iter().zip(lists).map(|(kind, node)| Member { key: kind.key.clone(), node });
                Node::object(kinds.filter(|kind| !kind.node.is_unset()), value.span)
            } else {
                lists.next()?
            };
            let replaced = |member: &Member| Member {
                key: member.key.clone(),
                node: if member.name() == element { &made } else { &member.node }.clone(),
            };
            let statement = Node::object(statement.members().iter().map(replaced), statement.span).under(&guard);
            Some((guard, statement))
        };
        groups.into_iter().filter_map(with_items).collect()
    }

    /// A statement whose list is empty matches nothing. That is said only where another guard asks the same.
    fn is_filled(&self, value: &Node) -> Guard {
        let mut filled = Guard::never();
        for item in lists_in(value).into_iter().flat_map(Node::items) {
            match item.as_unknown().filter(|list| self.measured.contains(&list.digest())) {
                Some(list) => filled = filled.or(&Guard::has_items(list, item.span)),
                None => return Guard::always(),
            }
        }
        if filled.is_never() { Guard::always() } else { filled }
    }
}

/// An element's value, or that of each type of principal.
fn lists_in(value: &Node) -> Vec<&Node> {
    if value.is_object() { value.members().iter().map(|kind| &kind.node).collect() } else { vec![value] }
}
