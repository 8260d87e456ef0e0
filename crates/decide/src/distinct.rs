//! Which unknown values a proof may read as values of their own, unlike any other in the policies.

use policy_diff_core::{Clause, Entry, Statement, Target};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Origin, Unknown};
use rustc_hash::FxHashSet;

use crate::origins::{Origins, is_place};

/// With more than this many on one side only, none of those is looked into.
const MOST_TRACED: usize = 64;

/// These give whatever the user likes, if their operands do.
const OPEN_FUNCTIONS: &str = "[]|each key|each value|Join|Select|Split|coalesce|coalescelist|compact|convert|join|jsonencode|lookup|toset|tostring|try";

/// Those that both sides hold are. One on a single side may be another name for something on the other, unless it
/// replaces nothing, or the user may set it to anything, or it names a resource of the input and all that it could replace is as sure to differ.
pub fn distinct(sides: PerSide<&[Statement]>) -> FxHashSet<&Unknown> {
    let held: PerSide<FxHashSet<_>> = sides.map(|side| entries(side).flat_map(Entry::unknowns).collect());
    let own = PerSide::from_fn(|side| held[side].difference(&held[side.other()]).copied().collect::<Vec<_>>());
    let mut distinct: FxHashSet<_> = held.before.intersection(&held.after).copied().collect();
    let in_keys = |side: Side| sides[side].iter().flat_map(|own| &own.clauses).flat_map(Clause::key_unknowns);
    let in_old_keys: FxHashSet<_> = in_keys(Side::Before).collect();
    distinct.extend(in_keys(Side::After).filter(|unknown| in_old_keys.contains(unknown)));
    if own.iter().any(|side| side.len() > MOST_TRACED) {
        return distinct;
    }
    let origins = own.as_ref().map(|side| side.iter().map(|unknown| Origins::of([*unknown])).collect::<Vec<_>>());
    for side in Side::BOTH {
        let (rivals, kept): (_, FxHashSet<_>) =
            (&own[side.other()], entries(sides[side]).map(|entry| &entry.normal).collect());
        let is_sure = |rival: &Unknown| rivals.contains(&rival) && (is_chosen(rival) || names_a_resource(rival));
        let replaced =
            || entries(sides[side.other()]).filter(|entry| !kept.contains(&entry.normal) && &*entry.normal != "*");
        let (is_addition, are_all_sure) =
            (replaced().next().is_none(), replaced().all(|entry| entry.unknowns().iter().any(is_sure)));
        for (unknown, traced) in own[side].iter().zip(&origins[side]) {
            let may_be_same =
                |(rival, other): (&&Unknown, &Origins)| match names_a_resource(unknown) && names_a_resource(rival) {
                    true => rival.origin() == unknown.origin(),
                    false => traced.shares_input_with(other),
                };
            let is_unlike = is_addition || is_chosen(unknown) || (names_a_resource(unknown) && are_all_sure);
            distinct
                .extend((is_unlike && !rivals.iter().zip(&origins[side.other()]).any(may_be_same)).then_some(*unknown));
        }
    }
    distinct
}

/// Those that an unknown may stand beside or replace.
fn entries(statements: &[Statement]) -> impl Iterator<Item = &Entry> {
    let clauses = statements.iter().flat_map(|statement| &statement.clauses);
    let clauses =
        clauses.flat_map(|clause| [clause].into_iter().chain(clause.strictest.iter().flat_map(|all| all.iter())));
    clauses.flat_map(|clause| {
        clause.entries.iter().filter(|entry| clause.target != Target::Action || entry.unknown.is_some())
    })
}

/// A variable or a declared parameter, or a part of one.
fn is_chosen(unknown: &Unknown) -> bool {
    match unknown.origin() {
        Origin::Input => {
            unknown.name().starts_with("var.") || !(unknown.dependencies().is_empty() || is_place(unknown))
        }
        Origin::Call(function) if OPEN_FUNCTIONS.split('|').any(|open| open == &**function) => {
            let mut below = Vec::new();
            unknown.operands().iter().for_each(|operand| operand.for_each(&mut |node| below.extend(node.unknowns())));
            unknown.depth() < 16 && !below.is_empty() && below.into_iter().all(is_chosen)
        }
        _ => false,
    }
}

/// The ARN or the name of a resource that the input declares, which no other has.
fn names_a_resource(unknown: &Unknown) -> bool {
    let Origin::Attribute { address, name } = unknown.origin() else { return false };
    let Some((type_name, others)) = unknown.dependencies().split_first() else { return false };
    // A Terraform resource that is only named has no provider among its dependencies.
    let is_declared = type_name.mentions("AWS::")
        || (type_name.mentions("aws") && others.iter().any(|own| own.as_unknown().is_some()));
    is_declared
        && matches!(&**name, "" | "Arn" | "arn" | "id" | "name")
        && !address.split('.').any(|step| matches!(step, "data" | "ephemeral"))
}
