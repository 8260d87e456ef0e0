//! Terraform source: whole files, single blocks, or the expression of one policy.

mod definitions;
mod evaluator;
mod functions;
mod moves;
mod number;
mod reader;
#[cfg(test)]
mod recorded_tests;
mod syntax;
mod term;
mod types;

use policy_diff_inventory::{Inventory, Move, PendingMoves};
use policy_diff_source::{File, Node, Parsed};
use rustc_hash::{FxHashMap, FxHashSet};

use definitions::{Defined, DefinitionTable};
use evaluator::Evaluator;
use syntax::SyntaxTree;
pub use syntax::{MAX_SOURCE_KEYS, starts_like_source};

pub struct Configuration {
    syntax: SyntaxTree,
    /// The `moved` blocks of the source that follows it.
    later_moves: Vec<Move>,
}

/// Which variables take their defaults. The others are unknown, so a verdict holds for any value of them.
pub enum Variables {
    /// All, as against a side that is not source.
    Defaults,
    /// Those with these addresses.
    Changed(FxHashSet<String>),
}

impl Variables {
    /// Those whose defaults differ.
    pub fn between(one: &Configuration, other: &Configuration) -> Self {
        // A side that cannot be evaluated is refused when it is read.
        let [own, theirs] = [one, other].map(|side| side.defaults().unwrap_or_default());
        let changed = own.into_iter().filter(|(address, own)| theirs.get(address).is_some_and(|theirs| theirs != own));
        Self::Changed(changed.map(|(address, _)| address).collect())
    }
}

impl Configuration {
    pub fn parse(file: File, is_expression: bool) -> Parsed<Self> {
        Ok(Self { syntax: SyntaxTree::parse(file, is_expression)?, later_moves: Vec::new() })
    }

    /// Terraform moves what the old source made before it plans, so a reference follows its resource.
    pub fn follow_moves_to(&mut self, after: &Self) {
        self.later_moves = moves::all_in(&after.syntax.body);
    }

    pub fn inventory(&self, variables: &Variables) -> Parsed<Inventory> {
        let definitions = DefinitionTable::of(&self.syntax)?;
        let only = if let Variables::Changed(addresses) = variables { Some(addresses) } else { None };
        let moves = moves::pending(&self.syntax.body, &definitions, &self.later_moves);
        reader::read(Evaluator::new(&self.syntax, &definitions, only, &moves))
    }

    fn defaults(&self) -> Parsed<FxHashMap<String, Node>> {
        let definitions = DefinitionTable::of(&self.syntax)?;
        // A default refers to no resource.
        let moves = PendingMoves::default();
        let mut evaluator = Evaluator::new(&self.syntax, &definitions, None, &moves);
        let mut defaults = FxHashMap::default();
        for definition in &definitions.all {
            if let Defined::Variable(body) = definition.defined
                && let Some(default) = evaluator.default_of(body)?
            {
                defaults.insert(definition.address.clone(), evaluator.node(&default)?);
            }
        }
        Ok(defaults)
    }
}
