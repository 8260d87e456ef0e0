//! Who may do what in an account, found by trying every request. It shares no code with the product.

use std::collections::BTreeSet;

use crate::account::{Account, Identity, Kind, Statement};

const ACTIONS: [&str; 8] = [
    "s3:GetObject",
    "s3:GetObjectAcl",
    "s3:PutObject",
    "sqs:SendMessage",
    "sqs:PurgeQueue",
    "sns:Publish",
    "kms:Decrypt",
    "logs:PutLogEvents",
];
const RESOURCES: [&str; 4] =
    ["arn:aws:s3:::logs/a", "arn:aws:s3:::logs/été/a", "arn:aws:s3:::site/a", "arn:aws:s3:::other/a"];
const REGIONS: [&str; 3] = ["eu-west-1", "us-east-1", "ap-south-1"];

/// An action, a resource and a region.
type Request = [&'static str; 3];

/// Whether someone gains access, and whether someone loses it.
pub fn gain_and_loss(before: &Account, after: &Account) -> [bool; 2] {
    let (before, after) = (allowed(before), allowed(after));
    [!after.is_subset(&before), !before.is_subset(&after)]
}

/// Each role and user, with each request that it may make and each caller that may assume it.
fn allowed(account: &Account) -> BTreeSet<(&str, [&str; 3])> {
    let mut allowed = BTreeSet::new();
    for identity in account.identities.iter().filter(|identity| identity.kind != Kind::Group) {
        let groups = identity.groups.iter().map(|group| account.identity(*group));
        let grants: Vec<_> = groups.chain([identity]).flat_map(|holder| statements_of(account, holder)).collect();
        let boundary = identity.boundary.as_ref().map(|boundary| account.statements(boundary));
        let passes = |request: &Request| boundary.iter().chain([&grants]).all(|layer| allows(layer, *request));
        let assumptions = identity.trusted.iter().map(|caller| ["assumed by", caller, ""]);
        allowed.extend(requests().filter(passes).map(|request| (&*identity.name, request)));
        allowed.extend(assumptions.map(|assumption| (&*identity.name, assumption)));
    }
    allowed
}

fn requests() -> impl Iterator<Item = Request> {
    let on_each_resource = |action| RESOURCES.map(|resource| REGIONS.map(|region| [action, resource, region]));
    ACTIONS.into_iter().flat_map(on_each_resource).flatten()
}

fn statements_of(account: &Account, holder: &Identity) -> Vec<Statement> {
    let attached = holder.attached.iter().flat_map(|attachment| account.statements(&attachment.policy));
    holder.inline.iter().flat_map(|policy| policy.statements.clone()).chain(attached).collect()
}

fn allows(statements: &[Statement], request: Request) -> bool {
    let effects: Vec<_> = statements.iter().filter(|it| applies(it, request)).map(|it| it.allows).collect();
    effects.contains(&true) && !effects.contains(&false)
}

fn applies(statement: &Statement, [action, resource, region]: Request) -> bool {
    let matches = |patterns: &[String], value: &str| {
        patterns
            .iter()
            .any(|pattern| pattern.strip_suffix('*').map_or(pattern == value, |stem| value.starts_with(stem)))
    };
    matches(&statement.actions, action)
        && matches(&statement.resources, resource)
        && statement.region.as_ref().is_none_or(|only| only == region)
}
