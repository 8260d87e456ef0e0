//! Those whom a trust policy names, and whom the input does not hold.

use policy_diff_core::principal::{EVERYONE, is_account_id};
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Clause, Entry, OperatorFamily, Target};
use policy_diff_report::IdentityKind;
use policy_diff_source::Text;

use super::arns::{Arns, account_in, last_field};
use super::parties::{Caller, Party};
use super::rules::{Rule, is_subject, key_of};

pub struct Outsider {
    pub caller: Caller,
    pub identity: String,
    pub name: String,
    pub is_sensitive: bool,
}

/// A rule that tests who calls lets in each of the subjects that it names, and one that does not lets in any.
pub fn named_by(arns: &Arns, role: &Party, is_whole_account: bool) -> Vec<Outsider> {
    // A Deny of all but some callers names those.
    let spared: Vec<_> = role.trust.iter().filter(|rule| rule.is_deny).flat_map(|rule| subjects(rule)).collect();
    let mut outsiders = Vec::new();
    for rule in role.trust.iter().filter(|rule| !rule.is_deny) {
        let tested: Vec<_> = subjects(rule).map(Some).collect();
        let all = if tested.is_empty() { spared.iter().copied().map(Some).chain([None]).collect() } else { tested };
        for principal in rule.principals.iter().filter(|list| !list.negated).flat_map(|list| &list.entries) {
            outsiders.extend(all.iter().filter_map(|subject| outsider(principal, *subject)));
        }
    }
    outsiders.retain(|Outsider { caller, .. }| {
        let is_at_home = caller.account == role.caller.account && !caller.is_federated();
        let is_whole = last_field(&caller.subject) == "root";
        !arns.is_known(&caller.subject) && !(is_at_home && (is_whole || is_whole_account))
    });
    outsiders
}

fn subjects(rule: &Rule) -> impl Iterator<Item = &Entry> {
    let says_who = |test: &&Clause| {
        let (key, is_null) = (
            key_of(test),
            matches!(&test.target, Target::Condition(own) if own.operator.family == OperatorFamily::Null),
        );
        (is_subject(key) || matches!(key, "aws:principalarn" | "aws:principalaccount"))
            && test.excludes() == rule.is_deny
            && !is_null
    };
    rule.caller_tests.iter().filter(says_who).flat_map(|test| &test.entries)
}

fn outsider(principal: &Entry, subject: Option<&Entry>) -> Option<Outsider> {
    let made = |account: &str, subject: &str, identity: String, name: String| {
        let (principal, account, subject) = (Some(principal.normal.clone()), account.into(), subject.into());
        let caller = Caller { kind: IdentityKind::Outsider, principal, account, subject };
        Some(Outsider { caller, identity, name, is_sensitive: false })
    };
    if principal.normal.starts_with("Federated:") {
        let (shown, host) = (&principal.written, principal.written.split_once("-provider/").map(|(_, host)| host));
        return match subject {
            Some(own) => made("", &own.normal, format!("{shown} ({})", own.written), own.written.to_string()),
            None => made("", EVERYONE, shown.to_string(), format!("any user of {}", host.unwrap_or(shown))),
        };
    }
    let arn = principal
        .normal
        .strip_prefix("AWS:")
        .or(Some(&*principal.normal).filter(|own| *own == EVERYONE || has_symbol(own)))?;
    let is_many = arn == EVERYONE || last_field(arn) == "root";
    let named = subject.filter(|_| is_many).unwrap_or(principal);
    let (text, shown): (&str, &Text) = (named.normal.strip_prefix("AWS:").unwrap_or(&named.normal), &named.written);
    let account = [account_in(arn), account_in(text), text].into_iter().find(|own| !own.is_empty())?;
    match last_field(text) {
        _ if text == EVERYONE => made(EVERYONE, EVERYONE, EVERYONE.into(), "any AWS principal".into()),
        _ if principal.normal.starts_with("Service:") => None,
        field if field == "root" || is_account_id(text) => {
            let id = Some(account_in(shown)).filter(|id| is_account_id(id)).unwrap_or(shown);
            let root = if field == "root" { text.to_owned() } else { format!("arn:aws:iam::{text}:root") };
            made(
                account,
                &root,
                if has_symbol(text) { shown.to_string() } else { root.clone() },
                format!("account {id}"),
            )
        }
        _ if text.starts_with("arn:") || has_symbol(text) => made(account, text, shown.to_string(), shown.to_string()),
        _ => None,
    }
}
