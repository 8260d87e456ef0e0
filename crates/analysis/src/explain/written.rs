//! The policies as they are where each variable has the widest value that the input writes for it.
//!
//! A finding reads a reference as a value of its own, which would let a default of `*` pass for one resource.

use policy_diff_core::principal::is_account_id;
use policy_diff_core::unknown::{has_marker, symbol};
use policy_diff_core::{Clause, Entry, Statement, Target};
use policy_diff_report::PerSide;
use policy_diff_source::{Origin, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

/// `None` if that is no different.
pub fn with_widest_values(sides: PerSide<&[Statement]>) -> Option<PerSide<Vec<Statement>>> {
    let mut values = FxHashMap::default();
    for unknown in sides.into_iter().flatten().flat_map(Statement::unknowns) {
        values.entry(unknown).or_insert_with(|| widest_value(unknown));
    }
    let is_open = |own: &Statement| own.clause(&Target::Action).is_some_and(|list| list.negated || list.contains("*"));
    let spelt = |statement: &Statement, target: &Target, entry: &Entry| {
        let mut text = entry.normal.to_string();
        for unknown in entry.unknowns() {
            let own_symbol = symbol(unknown);
            // With every action, a resource that is wholly the user's choice makes an administrator at one word.
            let is_any = *target == Target::Resource && text == own_symbol && is_open(statement) && is_chosen(unknown);
            text = text.replace(&own_symbol, if is_any { "*" } else { values.get(unknown)?.as_deref()? });
        }
        let text = match text.strip_prefix("AWS:").filter(|_| *target == Target::Principal) {
            Some(account) if is_account_id(account) => format!("AWS:arn:aws:iam::{account}:root"),
            Some("*") => "*".to_owned(),
            _ => text,
        };
        Clause::of(target.clone(), [&*text]).entries.pop()
    };
    let differs = |own: &Statement| {
        own.clauses.iter().any(|clause| {
            clause.entries.iter().any(|entry| entry.unknown.is_some() && spelt(own, &clause.target, entry).is_some())
        })
    };
    sides.after.iter().any(differs).then_some(())?;
    let widened = |statement: &Statement| {
        let mut copy = statement.clone();
        for clause in &mut copy.clauses {
            for entry in clause.entries.iter_mut().filter(|entry| entry.unknown.is_some()) {
                spelt(statement, &clause.target, entry).into_iter().for_each(|known| *entry = known);
            }
            clause.refresh_set();
        }
        copy
    };
    Some(sides.map(|side| side.iter().map(widened).collect()))
}

fn is_chosen(unknown: &Unknown) -> bool {
    *unknown.origin() == Origin::Input
}

/// Among the defaults and arguments that it is worked out from: a pattern, a network or an account.
fn widest_value(unknown: &Unknown) -> Option<String> {
    let (mut waiting, mut entered, mut texts) = (vec![unknown], FxHashSet::default(), Vec::new());
    while let Some(own) = waiting.pop() {
        // What a resource is made from is not what its attributes hold.
        if own.is_expression() && !matches!(own.origin(), Origin::Attribute { .. }) && entered.insert(own.digest()) {
            for value in own.operands().iter().chain(own.dependencies().iter().filter(|_| is_chosen(own))) {
                value.for_each(&mut |node| {
                    waiting.extend(node.unknowns());
                    texts.extend(node.as_scalar());
                });
            }
        }
    }
    let is_wide = |text: &&str| {
        let is_pattern =
            *text == "*" || (text.contains('*') && text.contains(':') && !text.contains(char::is_whitespace));
        (is_pattern || text.ends_with("/0") || text.split(':').any(is_account_id)) && !has_marker(text)
    };
    texts.into_iter().filter(is_wide).min_by_key(|text| (!text.contains('*'), text.len())).map(str::to_owned)
}
