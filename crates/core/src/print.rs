//! The normal form as JSON text. Normalising it again gives the same text.

use std::collections::{BTreeMap, BTreeSet};

use policy_diff_report::{CallerKind, Cause};
use policy_diff_source::sorting::Inserted;
use serde_json::Value as Json;

use crate::legend::Legend;
use crate::policy::{Applicability, Clause, Effect, Notation, Statement, Target};
use crate::principal::{self, EVERYONE, Identity};

/// Statements are sorted and stand once each; `Sid` and `Id` are dropped, and `Version` is always the current one.
pub fn normal_text(statements: &[Statement]) -> String {
    let principals = statements.iter().filter_map(|statement| statement.clause(&Target::Principal));
    let identities = principals.flat_map(|clause| &clause.set).filter_map(|normal| Identity::of_principal(normal));
    // With two partitions in sight, a bare id would lose which one its account is in.
    let bare_accounts = identities.map(|who| who.partition).inserted::<BTreeSet<_>>().len() <= 1;
    let applied = statements.iter().filter(|statement| statement.applicability != Applicability::Inert);
    let texts: BTreeSet<String> = applied.map(|statement| statement_text(statement, bare_accounts)).inserted();
    let members = [("Version".into(), quoted("2012-10-17")), ("Statement".into(), block('[', texts, ']'))];
    object(members) + "\n"
}

fn statement_text(statement: &Statement, bare_accounts: bool) -> String {
    let (mut members, legend) = (Vec::new(), &Legend::of([statement]));
    if !statement.has_unknown_members() || !matches!(statement.effect, Effect::Unknown(_)) {
        members.push(("Effect".to_string(), quoted(statement.effect.label())));
    }
    for target in [Target::Principal, Target::Action, Target::Resource] {
        if let Some(clause) = statement.clause(&target) {
            let text = if target == Target::Principal {
                principal_text(clause, bare_accounts, legend)
            } else {
                list(values(clause), legend)
            };
            members.push((clause.element().into(), text));
        }
    }
    members.extend(condition_text(statement, legend).map(|text| ("Condition".into(), text)));
    for clause in &statement.clauses {
        if let Target::Members(unknown) | Target::Tests(unknown) = &clause.target {
            members.push(("…".into(), quoted(&unknown.shown)));
        }
    }
    object(members)
}

fn values(clause: &Clause) -> BTreeSet<&str> {
    clause
        .entries
        .iter()
        .map(|entry| match (entry.notation, entry.unknown_cause()) {
            (Notation::Placeholder, _) | (_, Some(Cause::Unreadable)) => &*entry.written,
            _ => &*entry.normal,
        })
        .inserted()
}

fn principal_text(clause: &Clause, bare_accounts: bool, legend: &Legend) -> String {
    let mut by_type: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for normal in values(clause) {
        let (kind, id) = principal::split(normal).unwrap_or((CallerKind::Aws, normal));
        let account =
            Identity::of_principal(normal).filter(|who| who.is_root() && bare_accounts).map(|who| who.account);
        by_type.entry(principal::type_name(kind)).or_default().insert(account.unwrap_or(id));
    }
    if clause.contains(EVERYONE) {
        by_type = [("AWS", [EVERYONE].into_iter().inserted())].into_iter().inserted();
    }
    object(by_type.into_iter().map(|(name, ids)| (name.into(), list(ids, legend))))
}

fn condition_text(statement: &Statement, legend: &Legend) -> Option<String> {
    let mut tests: BTreeMap<(String, &str), Vec<_>> = BTreeMap::new();
    for clause in &statement.clauses {
        if let Target::Condition(test) = &clause.target {
            tests.entry((test.operator.name(), &test.key)).or_default().push((test, clause));
        }
    }
    let mut blocks: BTreeMap<String, BTreeMap<String, String>> = BTreeMap::new();
    for ((operator, key), twins) in &tests {
        for (test, clause) in twins {
            // Two tests that differ only in spelling must both hold, so they keep their spellings.
            let (operator, key) =
                if twins.len() > 1 { (&*test.written_operator, &*test.written_key) } else { (&**operator, *key) };
            blocks
                .entry(legend.spell(operator).into())
                .or_default()
                .insert(legend.spell(key).into(), list(values(clause), legend));
        }
    }
    (!blocks.is_empty()).then(|| object(blocks.into_iter().map(|(operator, keys)| (operator, object(keys)))))
}

fn quoted(text: &str) -> String {
    Json::from(text).to_string()
}

fn list(values: BTreeSet<&str>, legend: &Legend) -> String {
    let spelt: BTreeSet<_> = values.into_iter().map(|value| legend.spell(value)).inserted();
    block('[', spelt.iter().map(|value| quoted(value)), ']')
}

fn object(members: impl IntoIterator<Item = (String, String)>) -> String {
    block('{', members.into_iter().map(|(key, value)| format!("{}: {value}", quoted(&key))), '}')
}

fn block(open: char, items: impl IntoIterator<Item = String>, close: char) -> String {
    let items: Vec<String> = items.into_iter().map(|item| format!("\n{item}").replace('\n', "\n  ")).collect();
    if items.is_empty() { format!("{open}{close}") } else { format!("{open}{}\n{close}", items.join(",")) }
}
