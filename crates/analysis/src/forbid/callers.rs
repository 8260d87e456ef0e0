//! Ties a request's principal to the condition keys that say who calls.
//!
//! The search takes the two to be unrelated. A rule on `aws:PrincipalAccount` would then fire for a grant to the team's
//! own role, and a rule on `Principal` for a grant that tests that key.

use policy_diff_core::principal::{EVERYONE, Identity, is_account_id};
use policy_diff_core::{Clause, Quantifier, Statement, Target, Test};
use policy_diff_decide::Formula;
use policy_diff_source::sorting::distinct;

const ACCOUNT_KEYS: [&str; 2] = ["aws:PrincipalAccount", "kms:CallerAccount"];
const ARN_KEY: &str = "aws:PrincipalArn";
const SERVICE_KEY: &str = "aws:PrincipalIsAWSService";
/// Only a request from a service has these keys.
const SOURCE_KEYS: [&str; 2] = ["aws:SourceArn", "aws:SourceAccount"];
const ORGANISATION_KEYS: [&str; 2] = ["aws:PrincipalOrgID", "aws:PrincipalOrgPaths"];

/// The requests that pass all of `is`, and none of `is_not`.
#[derive(Clone, Default)]
pub struct Region {
    pub is: Vec<Clause>,
    pub is_not: Vec<Clause>,
}

impl Region {
    /// A rule's `NotPrincipal` excludes every caller that the same `Principal` would match. This is simpler than IAM's,
    /// which needs every level of the caller listed.
    pub fn of_rule(rule: &Statement) -> Self {
        let is_anyone = |own: &Clause| own.target == Target::Principal && !own.negated && own.contains(EVERYONE);
        let clauses = rule.clauses.iter().filter(|own| !is_anyone(own)).cloned();
        let (is_not, is): (Vec<_>, _) = clauses.partition(|own| own.target == Target::Principal && own.negated);
        Self { is, is_not: is_not.into_iter().map(|own| Clause { negated: false, ..own }).collect() }
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.is.iter().chain(&self.is_not)
    }

    pub fn formula(&self) -> Formula<'_> {
        self.is_not.chunks(1).fold(Formula::Passes(&self.is), |all, one| all.and(!Formula::Passes(one)))
    }
}

fn tests_one_of(clause: &Clause, keys: &[&str]) -> bool {
    matches!(&clause.target, Target::Condition(test) if keys.iter().any(|key| key.eq_ignore_ascii_case(&test.key)))
}

pub fn tests_the_caller(clause: &Clause) -> bool {
    [&ACCOUNT_KEYS[..], &[ARN_KEY, SERVICE_KEY], &ORGANISATION_KEYS].iter().any(|keys| tests_one_of(clause, keys))
}

/// Whether the clause passes only for callers outside an organisation, which is taken to be the team's own.
pub fn is_for_other_organisations(clause: &Clause) -> bool {
    clause.excludes() && tests_one_of(clause, &ORGANISATION_KEYS) && !is_about_units(clause)
}

/// Whether the clause tests organisational units. No input says which unit an account is in.
pub fn is_about_units(clause: &Clause) -> bool {
    tests_one_of(clause, &ORGANISATION_KEYS) && clause.set.iter().any(|path| path.contains("/ou-"))
}

/// The `aws:PrincipalOrgID` test that an `aws:PrincipalOrgPaths` test implies, since each path starts with that id.
pub fn organisation_implied_by(clause: &Clause) -> Option<Clause> {
    let Target::Condition(test) = &clause.target else { return None };
    let needs_a_path =
        !clause.excludes() && !test.operator.if_exists && test.operator.quantifier != Some(Quantifier::All);
    let ids = clause
        .entries
        .iter()
        .map(|path| path.normal.split_once('/').filter(|_| path.unknown.is_none()).map(|own| own.0));
    let ids: Vec<_> =
        ids.collect::<Option<_>>().filter(|_| needs_a_path && tests_one_of(clause, &ORGANISATION_KEYS[1..]))?;
    let is_plain = ids.iter().all(|id| !id.contains(['*', '?', '$']));
    is_plain.then(|| Clause::of(Target::Condition(Test::of("StringEquals", ORGANISATION_KEYS[0])), ids))
}

/// The ARNs of the accounts, roles and users that a clause names as callers. A pattern names its account at most.
pub fn named_by(clause: &Clause) -> Vec<String> {
    let root = |account: &str| format!("arn:aws:iam::{account}:root");
    let name = |value: &str| match &clause.target {
        Target::Principal => Identity::of_principal(value).and(value.strip_prefix("AWS:")).map(str::to_owned),
        _ if tests_one_of(clause, &ACCOUNT_KEYS) => is_account_id(value).then(|| root(value)),
        _ if !tests_one_of(clause, &[ARN_KEY]) => None,
        _ if Identity::parse(value).is_some() && !value.contains(['*', '?']) => Some(value.to_owned()),
        _ => value.split(':').nth(4).filter(|account| is_account_id(account)).map(root),
    };
    clause.set.iter().filter_map(|value| name(value)).collect()
}

/// Whether the clause tells roles or users of one account apart.
pub fn names_roles(clause: &Clause) -> bool {
    tests_one_of(clause, &[ARN_KEY]) || named_by(clause).iter().any(|arn| !arn.ends_with(":root"))
}

fn principals<'a>(arns: impl IntoIterator<Item = &'a str>) -> Clause {
    let names: Vec<_> = arns.into_iter().map(|arn| format!("AWS:{arn}")).collect();
    Clause::of(Target::Principal, names.iter().map(String::as_str))
}

/// Splits callers into regions. A region tests only the keys that the rule or the policies test.
pub struct Callers {
    keys: Vec<&'static str>,
    named: Vec<String>,
}

impl Callers {
    pub fn among<'a>(clauses: impl Iterator<Item = &'a Clause> + Clone) -> Self {
        let keys = ACCOUNT_KEYS.into_iter().chain([ARN_KEY, SERVICE_KEY]).chain(SOURCE_KEYS);
        let keys = keys.filter(|key| clauses.clone().any(|own| tests_one_of(own, &[key]))).collect();
        Self { keys, named: distinct(clauses.flat_map(named_by)) }
    }

    fn test<'a>(&self, operator: &str, key: &str, values: impl IntoIterator<Item = &'a str>) -> Option<Clause> {
        let clause = Clause::of(Target::Condition(Test::of(operator, key)), values);
        (self.keys.contains(&key) && !clause.set.is_empty()).then_some(clause)
    }

    fn identities(&self) -> impl Iterator<Item = (&str, Identity<'_>)> {
        self.named.iter().filter_map(|arn| Some((&**arn, Identity::parse(arn)?)))
    }

    /// The region of one role or user. For an account's root, that of the account's members that no clause names.
    pub fn one(&self, arn: &str) -> Region {
        let Some(who) = Identity::parse(arn) else { return Region::default() };
        let mut region = Region { is: vec![principals([arn])], is_not: Vec::new() };
        region.is.extend(ACCOUNT_KEYS.iter().filter_map(|key| self.test("StringEquals", key, [who.account])));
        region.is.extend(self.test("Bool", SERVICE_KEY, ["false"]));
        let members = format!("arn:{}:iam::{}:*", who.partition, who.account);
        // For a session, `aws:PrincipalArn` is the role's ARN, whose path the session's ARN does not show.
        let roles = who.session_role().map(|role| [format!("{members}role/{role}"), format!("{members}/{role}")]);
        let patterns =
            roles.as_ref().map_or(vec![if who.is_root() { &members } else { arn }], |own| vec![&own[0], &own[1]]);
        region.is.extend(self.test("ArnLike", ARN_KEY, patterns));
        if who.is_root() {
            let others = || {
                self.identities().filter(|(_, own)| !own.is_root() && own.account == who.account).map(|(arn, _)| arn)
            };
            region.is.extend(self.test("ArnNotLike", ARN_KEY, others()));
            region.is_not.extend(others().next().map(|_| principals(others())));
        }
        region
    }

    /// Regions that together cover every member of the account.
    pub fn of_account(&self, root: &str) -> Vec<Region> {
        let members = self.identities().filter(|(_, who)| !who.is_root() && who.root() == root);
        members.map(|(arn, _)| arn).chain([root]).map(|arn| self.one(arn)).collect()
    }

    /// The root ARN of each named account.
    pub fn accounts(&self) -> Vec<String> {
        distinct(self.identities().map(|(_, who)| who.root()))
    }

    /// Two regions: services, and all other callers outside the named accounts.
    pub fn outside(&self) -> [Region; 2] {
        let (roots, accounts) = (self.accounts(), distinct(self.identities().map(|(_, who)| who.account)));
        let members: Vec<_> = accounts.iter().map(|account| format!("arn:*:*::{account}:*")).collect();
        let mut is: Vec<_> =
            ACCOUNT_KEYS.iter().filter_map(|key| self.test("StringNotEquals", key, accounts.iter().copied())).collect();
        is.extend(self.test("ArnNotLike", ARN_KEY, members.iter().map(String::as_str)));
        let service = Clause::of(Target::Principal, ["Service:*"]);
        let mut services = Region { is: [&is[..], std::slice::from_ref(&service)].concat(), is_not: Vec::new() };
        services.is.extend(self.test("Bool", SERVICE_KEY, ["true"]));
        let mut others = Region { is, is_not: vec![service] };
        others.is.extend(self.test("BoolIfExists", SERVICE_KEY, ["false"]));
        others.is.extend(SOURCE_KEYS.iter().filter_map(|key| self.test("Null", key, ["true"])));
        others.is_not.extend((!roots.is_empty()).then(|| principals(roots.iter().map(String::as_str))));
        [services, others]
    }
}
