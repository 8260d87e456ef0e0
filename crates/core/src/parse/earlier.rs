//! Most statements are the same in both versions of a policy, so they are read once.

use crate::policy::{Policy, Standing, Statement, Target, Version};
use crate::text_set::same;
use crate::value::{Node, Value};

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
        Some(Statement { standing: Standing::Applies, ..twin.clone() })
    }
}

fn is_identical(a: &Node, b: &Node) -> bool {
    match (&a.value, &b.value) {
        (Value::Text(a), Value::Text(b)) => same(a, b),
        (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_identical(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(&a.key, &b.key) && is_identical(&a.node, &b.node))
        }
        (a, b) => a == b,
    }
}
