//! Rules on which AWS's documentation is silent or at odds with itself, and the reading we take.

use crate::operator::{OperatorFamily, Quantifier};
use crate::policy::{Clause, Entry, Notation, Target, Test};
use crate::principal::{EVERYONE, Identity};
use crate::scalar;
use crate::template::has_variable;

const SETS: &str =
    "An empty set of values counts as an absent key, and a test with no set prefix fails on several values.";

/// The reading that gives this entry its meaning, where AWS might take another. `None` stands for an empty list.
pub fn unclear_rule(clause: &Clause, entry: Option<&Entry>) -> Option<&'static str> {
    let Some(entry) = entry else {
        return (clause.unknown_cause().is_none() && clause.as_guard().is_none())
            .then_some("An empty list matches nothing, so its negation matches everything.");
    };
    if entry.unknown_cause().is_some() {
        return None;
    }
    match &clause.target {
        Target::Action => action(entry),
        Target::Resource => variable(entry).or_else(|| arn(entry)),
        Target::Principal => principal(clause, entry),
        Target::Condition(test) => operator(test).or_else(|| condition_value(clause, test, entry)),
        Target::Members(_) | Target::Tests(_) | Target::When(_) => None,
    }
}

/// The reading of a typed operator on a key that may hold any text.
pub fn unclear_type(clause: &Clause) -> Option<&'static str> {
    let Target::Condition(Test { operator, key, .. }) = &clause.target else { return None };
    let typed_endings: &[&str] = match operator.family {
        OperatorFamily::Numeric(_) => {
            &["age", "epochtime", "max-keys", "tlsversion", "count", "size", "days", "seconds"]
        }
        OperatorFamily::Date(_) => &["time", "date"],
        OperatorFamily::Address => &["sourceip"],
        OperatorFamily::Bool => &["securetransport", "present", "awsservice", "awsresource", "encrypted"],
        OperatorFamily::Arn => &["arn"],
        OperatorFamily::Binary => &[],
        _ => return None,
    };
    // A key with a slash is named by its user, as a tag is.
    let is_typed = !key.contains('/') && typed_endings.iter().any(|ending| key.ends_with(ending));
    (!is_typed).then_some("A key under a numeric, date, Bool, IP, binary or ARN operator holds a value of that type.")
}

/// The reading under which a clause may match no request at all, and so hide an edit elsewhere in its statement.
pub fn unclear_voiding(clause: &Clause) -> Option<&'static str> {
    match clause.entries.iter().find(|entry| is_unparsable(clause, entry)) {
        None if !clause.entries.is_empty() => None,
        entry => unclear_rule(clause, entry),
    }
}

/// The reading of a rare operator, which may decide the direction of a real change.
pub fn unclear_operator(test: &Test) -> Option<&'static str> {
    let operator = &test.operator;
    match operator.quantifier? {
        _ if operator.family == OperatorFamily::Null => {
            Some("Under a set prefix, the prefix decides an absent key, not Null.")
        }
        Quantifier::Any if operator.if_exists => Some("ForAnyValue with IfExists is false for an absent key."),
        Quantifier::All if operator.negated => Some("ForAllValues with a negated operator tests each value in turn."),
        _ => None,
    }
}

/// The reading of one key under two tests that take it for different things.
pub fn unclear_mix(a: &Test, b: &Test) -> Option<&'static str> {
    let kind = |test: &Test| match test.operator.family {
        OperatorFamily::StringEquals
        | OperatorFamily::StringIgnoreCase
        | OperatorFamily::StringLike
        | OperatorFamily::Arn => None,
        ref typed => Some(std::mem::discriminant(typed)),
    };
    match () {
        () if a.key != b.key || [a, b].iter().any(|test| test.operator.family == OperatorFamily::Null) => None,
        () if a.operator.quantifier.is_some() != b.operator.quantifier.is_some() => Some(SETS),
        () => (kind(a) != kind(b))
            .then_some("A key tested as two types may hold any spelling of its value, such as TRUE."),
    }
}

fn action(entry: &Entry) -> Option<&'static str> {
    let odd = match entry.normal.split_once(':') {
        Some((service, name)) => service.contains(['*', '?', ' ']) || name.contains([' ', ':']) || !name.is_ascii(),
        None => &*entry.normal != "*",
    };
    odd.then_some("An action with a wildcard in its prefix, spaces or no colon is matched exactly as written.")
}

fn arn(entry: &Entry) -> Option<&'static str> {
    if entry.normal.len() > entry.written.len() && entry.normal.ends_with(":*") {
        return Some("An ARN of fewer than six fields is padded with * fields.");
    }
    let head = entry.normal.match_indices(':').nth(4).map_or("", |(end, _)| &entry.normal[..end]);
    let leading_star = entry.normal.starts_with('*') && entry.normal.len() > 1;
    (head.contains(['*', '?']) || leading_star)
        .then_some("A wildcard in an ARN's first five fields stays inside its field.")
        .or_else(|| (!entry.normal.is_ascii()).then_some("A ? takes one character, whatever its length in bytes."))
}

fn variable(entry: &Entry) -> Option<&'static str> {
    if entry.normal.contains("${$}{") && !entry.written.contains("${$}") {
        return Some("Without Version 2012-10-17, ${…} is plain text.");
    }
    has_variable(&entry.normal).then_some(
        "A policy variable is replaced by literal text that stays in its ARN field; with no single value, only its own pattern fails.",
    )
}

fn principal(clause: &Clause, entry: &Entry) -> Option<&'static str> {
    if clause.negated {
        return Some("NotPrincipal exempts a caller only when its account, role and session are all listed.");
    }
    let role_has_path = Identity::of_principal(&entry.normal)
        .is_some_and(|who| who.session_role().is_some() || (who.role().is_some() && who.name.matches('/').count() > 1));
    if role_has_path {
        return Some("A session belongs to the role with its account and final name, whatever the role's path.");
    }
    (entry.normal.contains('*') && &*entry.normal != EVERYONE)
        .then_some("A principal takes no partial wildcard; \"*\" under a type is every caller of that type.")
}

fn operator(test: &Test) -> Option<&'static str> {
    unclear_operator(test).or(test.operator.quantifier.and(Some(SETS)))
}

fn condition_value(clause: &Clause, test: &Test, entry: &Entry) -> Option<&'static str> {
    if is_unparsable(clause, entry) {
        return Some("A value that its operator cannot read matches nothing.");
    }
    let written = &*entry.written;
    let odd_spelling = match test.operator.family {
        OperatorFamily::Arn => return variable(entry).or_else(|| arn(entry)),
        OperatorFamily::StringIgnoreCase if !written.is_ascii() => return Some("Only ASCII letters have case."),
        OperatorFamily::StringEquals | OperatorFamily::StringLike | OperatorFamily::StringIgnoreCase => {
            let bare_decimal = entry.notation == Notation::Unquoted && written.contains(['.', 'E']);
            return variable(entry).or(bare_decimal.then_some("An unquoted number is compared as it is written."));
        }
        OperatorFamily::Date(_) => {
            let has_zone = written.split_once('T').is_some_and(|(_, time)| time.contains(['Z', '+', '-']));
            let is_plain =
                (has_zone && !written.contains('.')) || (written.len() > 4 && scalar::number(written).is_some());
            return (!is_plain)
                .then_some("A date without a time or zone starts its period in UTC, and time is continuous.");
        }
        OperatorFamily::Address if written.contains(':') => {
            return (!written.contains('/') || written.contains('.'))
                .then_some("An IPv6 address without a prefix is a /128, and never matches an IPv4 address.");
        }
        OperatorFamily::Address => written.split(['.', '/']).any(|octet| octet.len() > 1 && octet.starts_with('0')),
        OperatorFamily::Numeric(_) => {
            written.contains(['+', 'e', 'E']) || (written.starts_with('0') && !entry.normal.starts_with('0'))
        }
        OperatorFamily::Bool | OperatorFamily::Null | OperatorFamily::Binary => entry.written != entry.normal,
        OperatorFamily::Unknown(_) => false,
    };
    odd_spelling.then_some("An oddly spelled value, such as True, +5 or 05, has its obvious meaning.")
}

pub(crate) fn is_unparsable(clause: &Clause, entry: &Entry) -> bool {
    let Target::Condition(test) = &clause.target else { return false };
    let value = &*entry.normal;
    entry.unknown_cause().is_none()
        && match test.operator.family {
            OperatorFamily::Numeric(_) => scalar::number(value).is_none(),
            OperatorFamily::Date(_) => scalar::instant(value).is_none(),
            OperatorFamily::Address => scalar::network(value).is_none(),
            OperatorFamily::Binary => scalar::canonical_base64(value).is_none(),
            OperatorFamily::Bool | OperatorFamily::Null => !matches!(value, "true" | "false"),
            _ => false,
        }
}
