//! How a finding names a grant: in the policy's own patterns, not in an example's made-up values.

use policy_diff_core::{Statement, Target};
use policy_diff_decide::evaluate::{Asked, decide};
use policy_diff_report::Request;

use super::region::tests;

const MOST_LISTED: usize = 4;
/// A condition on one of these still leaves every resource of the account within reach.
const WIDE_KEYS: [&str; 5] = [
    "aws:ResourceAccount",
    "s3:ResourceAccount",
    "aws:RequestedRegion",
    "aws:SecureTransport",
    "aws:MultiFactorAuthPresent",
];

pub struct Grant {
    pub action: String,
    /// Absent in a trust policy.
    resource: Option<String>,
    keys: Vec<String>,
    /// It holds for every resource of a type, with no condition that narrows them.
    pub is_broad: bool,
}

impl Grant {
    /// As the statement that decides the request words it.
    pub fn of(statements: &[Statement], request: &Request) -> Self {
        let (asked, statement) = (Asked::new(request), decide(statements, request, None).1);
        let written = |target: &Target, rest: &str| {
            let clause = statement?.clause(target)?;
            let matching = clause.entries.iter().filter(|entry| asked.value_matches(clause, &entry.normal));
            let widest = matching.min_by_key(|entry| entry.normal.len());
            Some(widest.map_or(rest.into(), |entry| entry.written.to_string()))
        };
        let resource = written(&Target::Resource, "*");
        let keys = statement.into_iter().flat_map(tests).filter(|(test, _)| &*test.key != "iam:passedtoservice");
        let mut keys: Vec<_> = keys.map(|(test, _)| test.written_key.to_string()).collect();
        tiny_sort::stable::sort(&mut keys);
        keys.dedup();
        let excepts = |target| statement.and_then(|found| found.clause(target)).is_some_and(|clause| clause.negated);
        Self {
            action: match written(&Target::Action, "any action that it does not list") {
                Some(action) if action != "*" => action,
                _ => "any action".into(),
            },
            is_broad: keys.iter().all(|key| WIDE_KEYS.iter().any(|wide| wide.eq_ignore_ascii_case(key)))
                && resource.as_deref().is_none_or(covers_a_type),
            resource: resource.map(|resource| match &*resource {
                "*" if excepts(&Target::Resource) => "any resource that it does not list".into(),
                "*" => "any resource".into(),
                _ => resource,
            }),
            keys,
        }
    }

    /// " on any resource".
    pub fn target(&self) -> String {
        self.resource.as_ref().map(|resource| format!(" on {resource}")).unwrap_or_default()
    }

    /// " on any resource, with a condition on aws:SourceIp".
    pub fn scope(&self) -> String {
        match self.keys.is_empty() {
            true => self.target(),
            false => format!("{}, with a condition on {}", self.target(), listed(&self.keys)),
        }
    }

    pub fn call(&self) -> String {
        format!("{}{}", self.action, self.scope())
    }
}

/// `*`, `…:role/*` or `…:function:*`, but not `…:role/app-*`.
fn covers_a_type(resource: &str) -> bool {
    let name = resource.splitn(6, ':').nth(5).unwrap_or("*");
    name.split_once(['/', ':']).map_or(name, |(_, id)| id) == "*"
}

/// "a, b and c", or the first few "and 5 more".
pub fn listed(items: &[impl AsRef<str>]) -> String {
    let mut shown: Vec<String> = items.iter().take(MOST_LISTED).map(|item| item.as_ref().into()).collect();
    if items.len() > MOST_LISTED {
        shown[MOST_LISTED - 1] = format!("{} more", items.len() - (MOST_LISTED - 1));
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}
