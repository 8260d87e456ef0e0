//! Principal ids, and the part of their normal form that needs both sides.

use std::collections::BTreeMap;
use std::rc::Rc;

pub use policy_diff_report::is_account_id;
use policy_diff_report::{CallerKind, Cause};
use policy_diff_source::Text;
use policy_diff_source::sorting::distinct;
use rustc_hash::FxHashMap;

use crate::policy::{Clause, Entry, Statement, Target};
use crate::unknown::UnknownText;

pub const EVERYONE: &str = "*";

pub const TYPES: [(&str, CallerKind); 4] = [
    ("AWS", CallerKind::Aws),
    ("Service", CallerKind::Service),
    ("Federated", CallerKind::Federated),
    ("CanonicalUser", CallerKind::CanonicalUser),
];

/// The type and id in a principal's normal spelling. `None` for everyone, and for one that is wholly unknown.
pub fn split(normal: &str) -> Option<(CallerKind, &str)> {
    let (name, id) = normal.split_once(':')?;
    TYPES.iter().find(|(known, _)| *known == name).map(|(_, kind)| (*kind, id))
}

pub fn type_name(kind: CallerKind) -> &'static str {
    TYPES.iter().find(|(_, known)| *known == kind).map_or("Anonymous", |(name, _)| name)
}

/// An IAM or STS ARN in an account.
#[derive(Clone, Copy, Debug)]
pub struct Identity<'a> {
    pub partition: &'a str,
    pub account: &'a str,
    /// `root`, `role/path/name`, `assumed-role/name/session` and so on.
    pub name: &'a str,
    is_iam: bool,
}

impl<'a> Identity<'a> {
    pub fn parse(arn: &'a str) -> Option<Self> {
        let (partition, rest) = arn.strip_prefix("arn:")?.split_once(':')?;
        let (service, rest) = rest.split_once("::")?;
        let (account, name) = rest.split_once(':')?;
        (matches!(service, "iam" | "sts") && is_account_id(account)).then_some(Self {
            partition,
            account,
            name,
            is_iam: service == "iam",
        })
    }

    /// The identity in a principal's normal spelling.
    pub fn of_principal(normal: &'a str) -> Option<Self> {
        Self::parse(normal.strip_prefix("AWS:")?)
    }

    pub fn is_root(&self) -> bool {
        self.is_iam && self.name == "root"
    }

    pub fn root(&self) -> String {
        format!("arn:{}:iam::{}:root", self.partition, self.account)
    }

    /// A role's name without its path, as its sessions carry it.
    pub fn role(&self) -> Option<&'a str> {
        self.name.strip_prefix("role/").filter(|_| self.is_iam)?.rsplit('/').next()
    }

    /// The role that a session belongs to.
    pub fn session_role(&self) -> Option<&'a str> {
        self.name.strip_prefix("assumed-role/")?.split('/').next()
    }
}

/// An Allow for this principal only hands the decision to its account's own policies.
/// Callers from outside the resource's own account, where that is known, have one strength only.
pub fn delegates(normal: &str, own_account: Option<&str>) -> bool {
    Identity::of_principal(normal).is_some_and(|who| who.is_root() && own_account.is_none_or(|own| own == who.account))
}

pub fn principals(statements: &[Statement]) -> impl Iterator<Item = &Entry> {
    statements.iter().filter_map(|statement| statement.clause(&Target::Principal)).flat_map(|clause| &clause.entries)
}

fn rewrite(statements: &mut [Statement], mut edit: impl FnMut(&mut Entry) -> bool) {
    let is_principal = |clause: &&mut Clause| clause.target == Target::Principal;
    for clause in statements.iter_mut().flat_map(|statement| &mut statement.clauses).filter(is_principal) {
        if clause.entries.iter_mut().fold(false, |edited, entry| edit(entry) | edited) {
            clause.refresh_set();
        }
    }
}

/// Applies the user's mapping of unique ids, spells accounts as root ARNs, and makes an unknown of each
/// unique id that may stand for a principal on the other side. Returns those ids.
pub fn resolve_principals(
    before: &mut [Statement],
    after: &mut [Statement],
    mapping: &BTreeMap<String, String>,
) -> Vec<String> {
    for side in [&mut *before, &mut *after] {
        rewrite(side, |entry| {
            let mapped = split(&entry.normal).and_then(|(_, id)| mapping.get(id));
            mapped.map(|arn| entry.normal = format!("AWS:{arn}").into()).is_some()
        });
    }
    spell_accounts_as_roots(before, after);
    let stand_ins =
        distinct(ids_that_may_stand_in(before, after).into_iter().chain(ids_that_may_stand_in(after, before)));
    let id_in = |normal: &Text| split(normal).map(|(_, id)| id.to_string()).unwrap_or_default();
    let ids: Vec<_> = stand_ins.iter().map(id_in).collect();
    for side in [before, after] {
        rewrite(side, |entry| {
            let Ok(id) = stand_ins.binary_search(&entry.normal).map(|at| &ids[at]) else { return false };
            let unknown =
                UnknownText { cause: Cause::UniqueId, ..(*UnknownText::unreadable(&id.as_str().into())).clone() };
            entry.normal = entry.normal.replace(id, &unknown.symbolic).into();
            entry.unknown = Some(Rc::new(unknown));
            true
        });
    }
    ids
}

/// A bare id takes the partition that its account has elsewhere, else the only one in sight, else `aws`.
fn spell_accounts_as_roots(before: &mut [Statement], after: &mut [Statement]) {
    let mut partitions: FxHashMap<String, String> = FxHashMap::default();
    for who in principals(before).chain(principals(after)).filter_map(|entry| Identity::of_principal(&entry.normal)) {
        partitions.entry(who.account.into()).or_insert_with(|| who.partition.into());
    }
    let first = partitions.values().next();
    let usual = first.filter(|first| partitions.values().all(|other| other == *first)).map_or("aws", String::as_str);
    for side in [before, after] {
        rewrite(side, |entry| {
            let Some(account) = entry.normal.strip_prefix("AWS:").filter(|id| is_account_id(id)) else { return false };
            let partition = partitions.get(account).map_or(usual, String::as_str);
            entry.normal = format!("AWS:arn:{partition}:iam::{account}:root").into();
            true
        });
    }
}

/// What the ARN behind a unique id or canonical user would hold.
fn arn_marker(normal: &str) -> Option<&'static str> {
    match split(normal)? {
        (CallerKind::CanonicalUser, id) if id != EVERYONE => Some(":"),
        (CallerKind::Aws, id) if id.bytes().all(|byte| byte.is_ascii_alphanumeric()) => match id.get(..4)? {
            "AIDA" => Some(":user/"),
            "AROA" => Some(":role/"),
            _ => None,
        },
        _ => None,
    }
}

/// Ids that this side names more often than the other, where the other names a fitting ARN more often.
fn ids_that_may_stand_in(side: &[Statement], other: &[Statement]) -> Vec<Text> {
    if !principals(side).any(|entry| arn_marker(&entry.normal).is_some()) {
        return Vec::new();
    }
    let mut surplus: FxHashMap<&Text, isize> = FxHashMap::default();
    for (statements, step) in [(side, 1), (other, -1)] {
        principals(statements).for_each(|entry| *surplus.entry(&entry.normal).or_default() += step);
    }
    let arns = || surplus.iter().filter(|(normal, count)| **count < 0 && normal.starts_with("AWS:arn:"));
    let fitting = [":", ":user/", ":role/"].map(|marker| arns().any(|(arn, _)| arn.contains(marker)).then_some(marker));
    let fits = |normal: &Text| arn_marker(normal).is_some_and(|marker| fitting.contains(&Some(marker)));
    surplus.iter().filter(|(normal, count)| **count > 0 && fits(normal)).map(|(normal, _)| (*normal).clone()).collect()
}
