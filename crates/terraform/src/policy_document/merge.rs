//! A later statement replaces an earlier one with the same Sid. One that may or may not be replaced is unknown.

use policy_diff_source::sorting::sort_by_cached_key;
use policy_diff_source::{Node, Origin, Shape, Span, Text, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Layers {
    pub sources: Vec<Node>,
    pub own: Vec<Node>,
    /// Each replaces those before it, even in its own document.
    pub overrides: Vec<Node>,
}

/// What the statements after some place may replace. Each digest sums up the statements that it stands for.
#[derive(Default)]
struct Later {
    /// Sids that are surely replaced.
    certain: FxHashSet<Text>,
    /// Sids of statements that may not exist.
    guarded: FxHashMap<Text, Node>,
    /// Statements whose Sid is unknown.
    open: Option<Node>,
    /// All that have a Sid.
    all: Option<Node>,
}

impl Layers {
    /// `None` where the provider refuses a repeated Sid.
    pub fn merge(self) -> Option<Vec<Node>> {
        if repeats_a_sid(&self.sources) || repeats_a_sid(&self.own) {
            return None;
        }
        let (mut later, mut kept) = (Later::default(), Vec::new());
        for statement in self.overrides.iter().rev() {
            kept.extend(later.left_of(statement));
            later.add(statement);
        }
        kept.extend(self.own.iter().rev().filter_map(|statement| later.left_of(statement)));
        let mut own: Vec<_> = self.own.iter().filter(|_| !self.sources.is_empty()).collect();
        sort_by_cached_key(&mut own, |statement| sid(statement).map(Node::digest));
        own.into_iter().for_each(|statement| later.add(statement));
        kept.extend(self.sources.iter().rev().filter_map(|statement| later.left_of(statement)));
        kept.reverse();
        Some(kept)
    }
}

impl Later {
    fn add(&mut self, statement: &Node) {
        let Some(sid) = sid(statement) else { return };
        let sum = |earlier: Option<&Node>| {
            let parts = [sid].into_iter().chain(guards(statement)).chain(earlier).cloned();
            Node::text(format!("{:x}", Node::list(parts, sid.span).digest().0), Span::BUILT_IN)
        };
        self.all = Some(sum(self.all.as_ref()));
        match sid.as_str() {
            None => self.open = Some(sum(self.open.as_ref())),
            Some(name) if guards(statement).next().is_none() => drop(self.certain.insert(name.into())),
            Some(name) => drop(self.guarded.insert(name.into(), sum(self.guarded.get(name)))),
        }
    }

    fn left_of(&self, statement: &Node) -> Option<Node> {
        let rivals: Vec<_> = match sid(statement).map(Node::as_str) {
            None => Vec::new(),
            Some(Some(name)) if self.certain.contains(name) => return None,
            Some(Some(name)) => self.guarded.get(name).into_iter().chain(&self.open).cloned().collect(),
            Some(None) => self.all.iter().cloned().collect(),
        };
        if rivals.is_empty() {
            return Some(statement.clone());
        }
        let left = Unknown::call_depending_on("unless overridden", [statement.clone()], rivals, Shape::Items);
        Some(left.labelled(&format!("{} unless overridden", statement.label())).at(statement.span))
    }
}

/// Statements that are unknown stand for their own Sids.
fn sid(statement: &Node) -> Option<&Node> {
    if statement.is_object() { statement.get("Sid").filter(|sid| !sid.is_unset()) } else { Some(statement) }
}

fn guards(statement: &Node) -> impl Iterator<Item = &Node> {
    statement.members_at("Condition").iter().map(|test| &test.node).filter(|test| test.is_unknown_by(&Origin::Guard))
}

fn repeats_a_sid(statements: &[Node]) -> bool {
    let mut seen = FxHashSet::default();
    let certain = statements.iter().filter(|statement| guards(statement).next().is_none());
    !certain.filter_map(|statement| sid(statement)?.as_str()).all(|sid| seen.insert(sid))
}
