//! Most statements are the same in both versions of a policy, so they are read once.

use policy_diff_source::{Node, Value};

use crate::policy::{Applicability, Clause, Policy, Statement, Target, Version};
use crate::text_set::same;

/// Another version of the document being read, and what it was read as.
#[derive(Clone, Copy, Debug)]
pub struct Earlier<'a> {
    pub root: &'a Node,
    pub policy: &'a Policy,
}

impl<'a> Earlier<'a> {
    /// Its statements as written, unless reading them again might say or mean something else.
    pub(super) fn reusable(self, version: &Version) -> &'a [Node] {
        let is_plain = self.policy.notices.is_empty() && self.policy.version == *version && version.expands().is_some();
        self.root.get("Statement").filter(|_| is_plain).map_or(&[], Node::items)
    }

    /// The statement written exactly like `items[index]`, if it is as far from the start or from the end.
    pub(super) fn twin(self, written: &[Node], items: &[Node], index: usize) -> Option<Statement> {
        let places = [Some(index), (written.len() + index).checked_sub(items.len())];
        let is_twin = |at: &usize| written.get(*at).is_some_and(|old| is_identical(old, &items[index]));
        let twin = self.policy.statements.get(places.into_iter().flatten().find(is_twin)?)?;
        twin.clause(&Target::Action)?;
        let mut twin = Statement { applicability: Applicability::Applies, ..twin.clone() };
        relocate(&mut twin, &items[index]);
        Some(twin)
    }
}

fn is_identical(a: &Node, b: &Node) -> bool {
    match (&a.value, &b.value) {
        (Value::Text(a), Value::Text(b)) => same(a, b),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_identical(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter().zip(b.iter()).all(|(a, b)| is_identical(&a.key, &b.key) && is_identical(&a.node, &b.node))
        }
        // Equal unknowns may be shown differently.
        (Value::Unknown(_) | Value::Interpolated(_), _) => false,
        (a, b) => a == b,
    }
}

/// Gives a statement the places of the node that is written exactly like it.
fn relocate(statement: &mut Statement, node: &Node) {
    statement.span = node.span;
    let mut clauses = statement.clauses.iter_mut();
    let mut place = |node: &Node| clauses.next().into_iter().for_each(|clause| relocate_clause(clause, node));
    for member in node.members() {
        match member.name() {
            "Sid" | "Effect" => {}
            "Condition" => {
                member.node.members().iter().flat_map(|block| block.node.members()).for_each(|test| place(&test.node))
            }
            _ => place(&member.node),
        }
    }
}

fn relocate_clause(clause: &mut Clause, node: &Node) {
    clause.span = node.span;
    let of_principals = node.members().iter().flat_map(|member| member.node.items());
    let values = of_principals.chain(if node.is_object() { &[] } else { node.items() });
    clause.entries.iter_mut().zip(values).for_each(|(entry, value)| entry.span = value.span);
}
