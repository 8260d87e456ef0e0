//! Reads `moved` blocks.

use policy_diff_inventory::{Move, PendingMoves};
use policy_diff_source::Text;

use super::definitions::DefinitionTable;
use super::hcl::{Block, Body, Syntax, TraversalOperator};
use super::modules::Module;
use super::number::ExactNumber;
use super::syntax::{argument, key_in_address};
use crate::address::steps;

/// `None` unless both of its addresses are literal.
pub fn read(block: &Block) -> Option<Move> {
    Some(Move { from: address_at(block, "from")?, to: address_at(block, "to")? })
}

pub fn all_in(body: &Body) -> Vec<Move> {
    body.get_blocks("moved").filter_map(read).collect()
}

pub fn below(prefix: &str, Move { from, to }: &Move) -> Move {
    Move { from: format!("{prefix}{from}").into(), to: format!("{prefix}{to}").into() }
}

/// The after side's moves that surely take one of this module's resources to a new address. Terraform moves nothing to
/// an address that is taken.
pub fn pending(modules: &[Module], tables: &[DefinitionTable], module: usize, prefix: &str) -> PendingMoves {
    let is_free = |Move { from, to }: &&Move| {
        let ((from_block, from_key), (to_block, to_key)) = (block_and_key(from), block_and_key(to));
        // The instances of one block all have one kind of key.
        !may_be_declared(modules, tables, module, &steps(to)) || (from_block == to_block && from_key != to_key)
    };
    let Module { syntax, later_moves, .. } = &modules[module];
    let done: Vec<_> = all_in(&syntax.body).iter().map(|own| below(prefix, own)).collect();
    PendingMoves::between(&done, &later_moves.iter().filter(is_free).map(|own| below(prefix, own)).collect::<Vec<_>>())
}

fn may_be_declared(modules: &[Module], tables: &[DefinitionTable], mut module: usize, mut steps: &[String]) -> bool {
    while let [mode, name, rest @ ..] = steps
        && let Some(inner) = modules[module].opened(name).filter(|_| mode == "module" && !rest.is_empty())
    {
        (module, steps) = (inner, rest);
    }
    tables[module].get(&steps[..steps.len().min(2)].join(".")).is_some()
}

/// The block that an address lies in, and whether its key, if it has one, is text.
fn block_and_key(address: &str) -> (&str, Option<bool>) {
    let (plain, key) = address.split_once('[').map_or((address, None), |(plain, key)| (plain, Some(key)));
    match plain.match_indices('.').nth(1) {
        Some((end, _)) => (&plain[..end], None),
        None => (plain, key.map(|key| key.starts_with('"'))),
    }
}

/// An address whose keys are all literal.
pub fn address_at(block: &Block, key: &str) -> Option<Text> {
    let Syntax::Traversal(root, steps) = &argument(&block.body, key)?.syntax else { return None };
    let mut address = root.as_variable()?.to_owned();
    for step in steps {
        address += &match step {
            TraversalOperator::GetAttr(name) => format!(".{name}"),
            TraversalOperator::LegacyIndex(index) => format!("[{index}]"),
            TraversalOperator::Index(key) => match &key.syntax {
                Syntax::Number(index) => format!("[{}]", ExactNumber::parse(index)?),
                _ => key_in_address(key.as_str()?),
            },
            _ => return None,
        };
    }
    Some(address.into())
}
