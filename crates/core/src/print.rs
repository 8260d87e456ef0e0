//! The normal form as JSON text. Normalising it again gives the same text.

use policy_diff_report::{CallerKind, Cause};
use policy_diff_source::sorting::{distinct, sort_by_cached_key};

use crate::legend::Legend;
use crate::policy::{Applicability, Clause, Effect, Notation, Statement, Target};
use crate::principal::{self, EVERYONE, Identity};

/// Statements are sorted and stand once each; `Sid` and `Id` are dropped, and `Version` is always the current one.
pub fn normal_text(statements: &[Statement]) -> String {
    let principals = statements.iter().filter_map(|statement| statement.clause(&Target::Principal));
    let identities = principals.flat_map(|clause| &clause.set).filter_map(|normal| Identity::of_principal(normal));
    // With two partitions in sight, a bare id would lose which one its account is in.
    let bare_accounts = distinct(identities.map(|who| who.partition)).len() <= 1;
    let applied = statements.iter().filter(|statement| statement.applicability != Applicability::Inert);
    let texts = distinct(applied.map(|statement| statement_text(statement, bare_accounts)));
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
        } else if let Target::When(when) = &clause.target {
            members.push((clause.element().into(), quoted(&when.shown)));
        }
    }
    object(members)
}

fn values(clause: &Clause) -> Vec<&str> {
    let values = clause.entries.iter().map(|entry| match (entry.notation, entry.unknown_cause()) {
        (Notation::Placeholder, _) | (_, Some(Cause::Unreadable)) => &*entry.written,
        _ => &*entry.normal,
    });
    values.collect()
}

fn principal_text(clause: &Clause, bare_accounts: bool, legend: &Legend) -> String {
    if clause.contains(EVERYONE) {
        return object([("AWS".into(), list(vec![EVERYONE], legend))]);
    }
    let typed = distinct(values(clause).into_iter().map(|normal| {
        let (kind, id) = principal::split(normal).unwrap_or((CallerKind::Aws, normal));
        let account =
            Identity::of_principal(normal).filter(|who| who.is_root() && bare_accounts).map(|who| who.account);
        (principal::type_name(kind), account.unwrap_or(id))
    }));
    let by_type = typed.chunk_by(|one, other| one.0 == other.0);
    object(by_type.map(|ids| (ids[0].0.into(), list(ids.iter().map(|(_, id)| *id).collect(), legend))))
}

fn condition_text(statement: &Statement, legend: &Legend) -> Option<String> {
    let mut tests = Vec::new();
    for clause in &statement.clauses {
        if let Target::Condition(test) = &clause.target {
            tests.push(((test.operator.name(), &*test.key), test, clause));
        }
    }
    sort_by_cached_key(&mut tests, |(name, ..)| name.clone());
    let mut lines: Vec<((String, String), String)> = Vec::new();
    for twins in tests.chunk_by(|one, other| one.0 == other.0) {
        for ((operator, key), test, clause) in twins {
            // Two tests that differ only in spelling must both hold, so they keep their spellings.
            let (operator, key) =
                if twins.len() > 1 { (&*test.written_operator, &*test.written_key) } else { (&**operator, *key) };
            lines.push(((legend.spell(operator).into(), legend.spell(key).into()), list(values(clause), legend)));
        }
    }
    // JSON has room for one line of a name, which is the last.
    lines.reverse();
    sort_by_cached_key(&mut lines, |(name, _)| name.clone());
    lines.dedup_by(|one, other| one.0 == other.0);
    let blocks = lines.chunk_by(|((one, _), _), ((other, _), _)| one == other).map(|block| {
        let ((operator, _), _) = &block[0];
        (operator.clone(), object(block.iter().map(|((_, key), values)| (key.clone(), values.clone()))))
    });
    (!lines.is_empty()).then(|| object(blocks))
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

fn list(values: Vec<&str>, legend: &Legend) -> String {
    let spelt = distinct(values.into_iter().map(|value| legend.spell(value)));
    block('[', spelt.iter().map(|value| quoted(value)), ']')
}

fn object(members: impl IntoIterator<Item = (String, String)>) -> String {
    block('{', members.into_iter().map(|(key, value)| format!("{}: {value}", quoted(&key))), '}')
}

fn block(open: char, items: impl IntoIterator<Item = String>, close: char) -> String {
    let items: Vec<String> = items.into_iter().map(|item| format!("\n{item}").replace('\n', "\n  ")).collect();
    if items.is_empty() { format!("{open}{close}") } else { format!("{open}{}\n{close}", items.join(",")) }
}
