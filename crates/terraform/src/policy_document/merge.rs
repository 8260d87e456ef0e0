//! A later statement replaces an earlier one with the same Sid. One that may be replaced gets a guard.

use policy_diff_source::sorting::sort_by_cached_key;
use policy_diff_source::{Guard, Node, Property, Shape, Span, Text, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guarded;

pub struct Layers {
    pub sources: Vec<Node>,
    pub own: Vec<Node>,
    /// Each of these replaces earlier statements, even those of its own document.
    pub overrides: Vec<Node>,
}

/// The statements after some position, which may replace earlier ones.
#[derive(Default)]
struct Later {
    /// The guard under which each known Sid is replaced.
    named: FxHashMap<Text, Guard>,
    /// Statements whose Sid is unknown.
    open: Option<Rivals>,
    /// All statements that have a Sid.
    all: Option<Rivals>,
}

struct Rivals {
    /// A digest of the statements' Sids and guards.
    digest: Node,
    /// The guard under which any of the statements exists.
    guard: Guard,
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
        let guard = guard_of(statement);
        let joined = |earlier: &Option<Rivals>| {
            let parts =
                [sid.clone(), guard.at(sid.span)].into_iter().chain(earlier.iter().map(|own| own.digest.clone()));
            let digest = Node::text(format!("{:x}", Node::list(parts, sid.span).digest().0), Span::BUILT_IN);
            Some(Rivals { digest, guard: earlier.as_ref().map_or(guard.clone(), |own| own.guard.or(&guard)) })
        };
        self.all = joined(&self.all);
        match sid.as_str() {
            None => self.open = joined(&self.open),
            Some(name) => {
                let any = self.named.get(name).map_or(guard.clone(), |others| others.or(&guard));
                self.named.insert(name.into(), any);
            }
        }
    }

    fn left_of(&self, statement: &Node) -> Option<Node> {
        let Some(sid) = sid(statement) else { return Some(statement.clone()) };
        let (named, rivals) = sid.as_str().map_or((None, &self.all), |name| (self.named.get(name), &self.open));
        let mut replaced = named.cloned().unwrap_or_else(Guard::never);
        if let Some(Rivals { digest, guard }) = rivals {
            // No input can decide this, so the unknown has no operands.
            let does = Unknown::call_depending_on("overrides", [], [sid.clone(), digest.clone()], Shape::Scalar);
            let does = does.labelled("\"a later statement has its Sid\"").at(statement.span);
            replaced = replaced.or(&guard.and(&Guard::that(does, Property::True)));
        }
        (!replaced.is_always()).then(|| guarded(statement.clone(), &replaced.not()))
    }
}

/// An unknown statement stands for its own Sid.
fn sid(statement: &Node) -> Option<&Node> {
    if statement.is_object() { statement.get("Sid").filter(|sid| !sid.is_unset()) } else { Some(statement) }
}

fn guard_of(statement: &Node) -> Guard {
    let tests = statement.members_at("Condition").iter().filter_map(|test| test.node.as_guard());
    let own = statement.as_choice().filter(|(.., no)| no.is_null()).map(|(guard, ..)| guard);
    tests.chain(own).fold(Guard::always(), |all, guard| all.and(guard))
}

fn repeats_a_sid(statements: &[Node]) -> bool {
    let mut seen = FxHashSet::default();
    let certain = statements.iter().filter(|statement| guard_of(statement).is_always());
    !certain.filter_map(|statement| sid(statement)?.as_str()).all(|sid| seen.insert(sid))
}
