//! Reads `moved` blocks.

use hcl_edit::expr::{Expression, TraversalOperator};
use hcl_edit::structure::{Block, Body};
use policy_diff_inventory::{Move, PendingMoves};
use policy_diff_source::Text;
use rustc_hash::FxHashSet;

use super::syntax::{argument, key_in_address};

/// `None` unless both of its addresses are literal.
pub fn read(block: &Block) -> Option<Move> {
    Some(Move { from: address_at(block, "from")?, to: address_at(block, "to")? })
}

/// Those that surely take a thing of `before` to its place in `after`. Terraform moves nothing to a place that is taken.
pub fn pending(before: &Body, after: &Body) -> PendingMoves {
    let all = |body: &Body| body.get_blocks("moved").filter_map(read).collect::<Vec<_>>();
    let address = |block: &Block| {
        let kind = block.has_ident("module").then_some("module");
        kind.into_iter().chain(block.labels.iter().map(|label| label.as_str())).collect::<Vec<_>>().join(".")
    };
    let declared = before.get_blocks("resource").chain(before.get_blocks("module"));
    let taken: FxHashSet<_> = declared.map(address).collect();
    let is_free = |Move { from, to }: &Move| {
        let ((from_block, from_key), (to_block, to_key)) = (block_and_key(from), block_and_key(to));
        // The instances of one block all have one kind of key.
        !taken.contains(to_block) || (from_block == to_block && from_key != to_key)
    };
    PendingMoves::between(&all(before), &all(after).into_iter().filter(is_free).collect::<Vec<_>>())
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
    let traversal = argument(&block.body, key)?.as_traversal()?;
    let mut address = traversal.expr.as_variable()?.as_str().to_owned();
    for operator in &traversal.operators {
        address += &match operator.value() {
            TraversalOperator::GetAttr(name) => format!(".{}", name.as_str()),
            TraversalOperator::LegacyIndex(index) => format!("[{}]", index.value()),
            TraversalOperator::Index(Expression::Number(index)) => format!("[{}]", index.value()),
            TraversalOperator::Index(key) => key_in_address(key.as_str()?),
            _ => return None,
        };
    }
    Some(address.into())
}
