//! Findings about a resource's or role's policy: who can newly get in.

use std::collections::BTreeSet;

use policy_diff_core::principal::{Identity, is_account_id};
use policy_diff_core::template::{Segment, segments};
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Clause, Effect, Statement, Target};
use policy_diff_decide::Answer;
use policy_diff_report::{PolicyKind, Request, Side};
use policy_diff_source::sorting::{Inserted, distinct, grouped};

use super::region::{clauses, condition, tests};
use super::wording::{Grant, listed};
use super::{Evidence, Inquiry};

/// An account and an address that no policy is expected to name.
const STRANGER: &str = "918273645546";
const STRANGER_ADDRESSES: [&str; 2] = ["93.184.216.77", "2606:2800:220::77"];
/// What a stranger has in keys that name an organisation, a network, a principal or a token's subject.
const FOREIGN: [&str; 9] = [
    "stranger",
    "o-stranger",
    "vpc-stranger",
    "vpce-stranger",
    "AROASTRANGER:*",
    "repo:stranger/stranger:*",
    "project_path:stranger/stranger:*",
    "organization:stranger:*",
    "system:serviceaccount:stranger:stranger",
];
/// Claims of a token that its holder chooses, or that all of a provider's users share.
const OPEN_CLAIMS: [&str; 5] = ["aud", "amr", "ref", "environment", "workflow"];

/// What a condition key can hold for a caller from some account. It may also be absent.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    CallerAccount,
    SourceAccount,
    CallerArn,
    SourceArn,
    Organisation,
    Address,
    False,
    /// Something that the caller cannot forge or guess.
    Foreign,
    /// A fact about the resource, which is not the caller's.
    Owner,
}

/// Whether a condition key that starts with this is a claim of an OIDC provider's token.
pub fn is_provider_host(start: &str) -> bool {
    start.contains('.') || has_symbol(start)
}

fn holds(key: &str) -> Option<Holds> {
    Some(match key {
        "aws:principalaccount" | "kms:calleraccount" | "s3:dataaccesspointaccount" => Holds::CallerAccount,
        "aws:sourceaccount" | "aws:sourceowner" | "aws:vpceaccount" => Holds::SourceAccount,
        "aws:principalarn" => Holds::CallerArn,
        "aws:sourcearn" | "s3:dataaccesspointarn" | "aws:sourcevpcarn" | "sns:endpoint" => Holds::SourceArn,
        "aws:sourceip" => Holds::Address,
        "aws:principalisawsservice" => Holds::False,
        "aws:principalorgid" | "aws:principalorgpaths" | "aws:sourceorgid" | "aws:sourceorgpaths" => {
            Holds::Organisation
        }
        "aws:sourcevpc"
        | "aws:sourcevpce"
        | "aws:vpceorgid"
        | "aws:vpceorgpaths"
        | "aws:userid"
        | "aws:principalservicename"
        | "aws:principalservicenameslist"
        | "sts:externalid" => Holds::Foreign,
        "aws:resourceaccount" | "aws:resourceorgid" | "aws:resourceorgpaths" | "s3:resourceaccount" => Holds::Owner,
        _ => {
            let (provider, claim) = key.rsplit_once(':')?;
            (is_provider_host(provider) && !OPEN_CLAIMS.contains(&claim)).then_some(Holds::Foreign)?
        }
    })
}

/// The key is absent, or holds what it would for a caller from `account` in someone else's organisation.
fn from_account(key: &str, account: &str) -> Option<Clause> {
    let arn = format!("arn:*:*:*:{account}:*");
    Some(match holds(key)? {
        Holds::CallerAccount | Holds::SourceAccount => condition("StringEqualsIfExists", key, &[account]),
        Holds::SourceArn if account == STRANGER => condition("ArnLikeIfExists", key, &[&arn, "arn:*:s3:::stranger"]),
        Holds::CallerArn | Holds::SourceArn => condition("ArnLikeIfExists", key, &[&arn]),
        Holds::Address => condition("IpAddressIfExists", key, &STRANGER_ADDRESSES),
        Holds::False => condition("BoolIfExists", key, &["false"]),
        Holds::Organisation | Holds::Foreign => condition("StringLikeIfExists", key, &FOREIGN),
        Holds::Owner => condition("StringNotLike", key, &[&FOREIGN[..], &[account]].concat()),
    })
}

/// The condition keys that the statements test, or read as variables in a test.
fn keys(statements: &[Statement]) -> impl Iterator<Item = &str> {
    statements.iter().flat_map(tests).flat_map(|(test, clause)| {
        let variables = clause.set.iter().flat_map(|value| segments(value));
        variables
            .filter_map(|piece| if let Segment::Variable { key, .. } = piece { Some(key) } else { None })
            .chain([&*test.key])
    })
}

fn principal(names: &[&str]) -> Clause {
    Clause::of(Target::Principal, names.iter().copied())
}

impl Inquiry<'_, '_> {
    pub(super) fn stranger(&mut self) -> Option<Evidence> {
        let is_open = |clause: &Clause| clause.negated || clause.contains("*");
        let allows = self.after.iter().filter(|statement| statement.effect == Effect::Allow);
        allows.filter_map(|statement| statement.clause(&Target::Principal)).find(|clause| is_open(clause))?;
        let request = self.newly_for(&format!("AWS:arn:aws:iam::{STRANGER}:root"), STRANGER)?;
        Some(Evidence::new(format!("anyone can call {}", Grant::of(self.after, &request).call()), request))
    }

    pub(super) fn shared_provider(&mut self, hosts: &[&str]) -> Option<Evidence> {
        let providers = distinct(self.after.iter().flat_map(|statement| providers_at(statement, hosts)));
        providers.into_iter().find_map(|(name, host)| {
            Some(Evidence::new(format!("any account at {host} can assume the role"), self.newly_for(name, STRANGER)?))
        })
    }

    pub(super) fn new_account(&mut self) -> Option<Evidence> {
        let named = named_accounts(self.after.iter());
        // A key policy must name its own account, or nobody could manage the key.
        if self.account.is_none() && self.kind == PolicyKind::Key && named.len() == 1 {
            return None;
        }
        let resources = clauses(self.after, &Target::Resource).flat_map(|clause| &clause.set);
        let guessed = resources.filter_map(|arn| arn.split(':').nth(4)).filter(|_| self.account.is_none());
        let mut known: BTreeSet<_> = guessed.chain(self.account).inserted();
        known.extend(
            named_accounts(self.before.iter().filter(|old| old.effect == Effect::Allow))
                .into_iter()
                .map(|(account, _)| account),
        );
        let (mut found, mut had_none) = (Vec::new(), true);
        for (account, mentions) in named.into_iter().filter(|(account, _)| !known.contains(account)) {
            if self.comparison.budget().is_spent() {
                break;
            }
            let from = self.coming_from(account);
            let source_keys = distinct(mentions.iter().filter_map(|mention| mention.source_key));
            let mut ways = vec![[vec![principal(&[&mentions[0].root])], from.clone()].concat()];
            let through_a_service = |key| [principal(&["Service:*"]), condition("Null", key, &["false"])];
            ways.extend(source_keys.into_iter().map(|key| [&through_a_service(key)[..], &from].concat()));
            let Some(gain) = ways.iter().find_map(|way| self.gained(way).found()) else {
                continue;
            };
            let earlier =
                ways.iter().fold(Answer::Impossible, |answer, way| answer.or_else(|| self.allowed(Side::Before, way)));
            if !matches!(earlier, Answer::Found(_)) {
                had_none &= earlier.is_impossible();
                found.push((account, gain.request));
            }
        }
        let accounts: Vec<_> = found.iter().map(|(account, _)| *account).collect();
        let (_, request) = found.into_iter().next()?;
        let call = Grant::of(self.after, &request).call();
        let detail = match accounts.len() {
            1 if !had_none => format!("{} can now call {call}", accounts[0]),
            _ if !had_none => format!("{} gain access; the first can now call {call}", listed(&accounts)),
            1 => format!("{} had no access, and can now call {call}", accounts[0]),
            _ if self.comparison.budget().is_spent() => {
                format!("{} and others had no access; the first can now call {call}", accounts[0])
            }
            _ => format!("{} had no access; the first can now call {call}", listed(&accounts)),
        };
        // Without the resource's own account, this may be it.
        Some(Evidence { is_limited: self.account.is_none(), ..Evidence::new(detail, request) })
    }

    pub(super) fn lost_test(&mut self, endings: &[&str]) -> Option<Evidence> {
        let is_guard = |key: &str| endings.iter().any(|ending| key.ends_with(ending));
        // A statement that stays can still be bypassed by a new one without the test.
        let mut guarded: Vec<_> = self.before.iter().filter(|statement| statement.effect == Effect::Allow).collect();
        guarded.retain(|statement| tests(statement).any(|(test, _)| is_guard(&test.key)));
        let from = if guarded.is_empty() { return None } else { self.coming_from(STRANGER) };
        let budget = self.comparison.budget().clone();
        guarded.into_iter().take_while(|guarded| budget.spend(from.len() * guarded.clauses.len())).find_map(
            |statement| {
                let tests_guard =
                    |clause: &&Clause| matches!(&clause.target, Target::Condition(test) if is_guard(&test.key));
                let (lost, kept): (Vec<_>, Vec<_>) = statement.clauses.iter().partition(tests_guard);
                // The statement's other tests stay as they were; any other key is a stranger's.
                let is_free =
                    |clause: &&Clause| tests_guard(clause) || !kept.iter().any(|other| same_key(clause, other));
                let known = kept.iter().copied().filter(|clause| clause.unknown_cause().is_none());
                let region: Vec<_> = known.chain(from.iter().filter(is_free)).cloned().collect();
                let request = self.gained(&region).found()?.request;
                let keys = tests(statement).filter(|(_, clause)| lost.iter().any(|other| same_key(clause, other)));
                let keys: Vec<_> = keys.map(|(test, _)| &*test.written_key).collect();
                let caller = request.principal.as_ref().map(|caller| caller.id.as_str()).filter(|id| !id.is_empty());
                let detail = format!(
                    "{} can call {} without passing the test on {}",
                    caller.unwrap_or("anyone"),
                    Grant::of(self.after, &request).action,
                    listed(&keys)
                );
                Some(Evidence::new(detail, request))
            },
        )
    }

    fn newly_for(&mut self, caller: &str, account: &str) -> Option<Request> {
        let region = [vec![principal(&[caller])], self.coming_from(account)].concat();
        Some(self.gained(&region).found()?.request)
    }

    fn coming_from(&self, account: &str) -> Vec<Clause> {
        let keys: BTreeSet<_> = keys(self.before).chain(keys(self.after)).inserted();
        // A named account is taken to have the network and the secrets that are asked of it.
        let is_fixed = |key: &&str| account == STRANGER || !matches!(holds(key), Some(Holds::Address | Holds::Foreign));
        // A bucket's ARN names no account, so a wildcard in that field lets no one in.
        let no_bucket = |key| condition("ArnNotLike", key, &[&format!("arn:*:s3:*:{STRANGER}:*")]);
        let sources = keys.iter().filter(|key| holds(key) == Some(Holds::SourceArn)).map(|key| no_bucket(key));
        keys.iter().copied().filter(is_fixed).filter_map(|key| from_account(key, account)).chain(sources).collect()
    }
}

/// Each identity provider that it names at one of these hosts. Of a reference, the keys that it tests tell the host.
fn providers_at<'a>(statement: &'a Statement, hosts: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a str)> {
    let names = statement.clause(&Target::Principal).into_iter().flat_map(|clause| &clause.set);
    names.filter(|name| name.starts_with("Federated:")).filter_map(move |name| {
        let is_at = |host: &&&str| {
            let is_tested = || tests(statement).any(|(test, _)| test.key.split(':').next() == Some(host));
            name.strip_suffix(**host).is_some_and(|rest| rest.ends_with('/')) || (has_symbol(name) && is_tested())
        };
        Some((&**name, *hosts.iter().find(is_at)?))
    })
}

fn same_key(a: &Clause, b: &Clause) -> bool {
    matches!((&a.target, &b.target), (Target::Condition(a), Target::Condition(b)) if a.key == b.key)
}

/// One place that names an account.
struct Mention<'a> {
    /// The account's root, as a principal.
    root: String,
    /// The key that names it as a source.
    source_key: Option<&'a str>,
}

/// Each account that a principal or a test names.
fn named_accounts<'a>(statements: impl Iterator<Item = &'a Statement> + Clone) -> Vec<(&'a str, Vec<Mention<'a>>)> {
    let mut mentions = Vec::new();
    let principals =
        statements.clone().filter_map(|statement| statement.clause(&Target::Principal)).flat_map(|clause| &clause.set);
    for who in principals.filter_map(|name| Identity::of_principal(name)) {
        mentions.push((who.account, Mention { root: format!("AWS:{}", who.root()), source_key: None }));
    }
    for (test, clause) in statements.flat_map(tests) {
        let is_source = match holds(&test.key) {
            Some(Holds::SourceAccount | Holds::SourceArn) => true,
            Some(Holds::CallerAccount | Holds::CallerArn) => false,
            _ => continue,
        };
        let ids = clause.set.iter().map(|value| value.split(':').nth(4).unwrap_or(value));
        for id in ids.filter(|id| is_account_id(id)) {
            let root = format!("AWS:arn:aws:iam::{id}:root");
            mentions.push((id, Mention { root, source_key: is_source.then_some(&*test.key) }));
        }
    }
    grouped(mentions)
}
