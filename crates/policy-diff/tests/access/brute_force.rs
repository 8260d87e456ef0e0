//! What a random account allows, found by trying every request. It shares no code with the product.

use std::collections::BTreeSet;

use crate::account::{Account, Identity, LAMBDA, Policy, ROLES, Statement, Test, USERS};
use crate::{ROOT, arn};

/// One of each kind that the accounts' patterns tell apart.
const ACTIONS: [&str; 10] = [
    "other:Any",
    "s3:Other",
    "s3:GetOther",
    "s3:PutObject",
    "sts:AssumeRole",
    "sts:Other",
    "iam:PassRole",
    "lambda:CreateFunction",
    "iam:UpdateAssumeRolePolicy",
    "iam:CreateAccessKey",
];

#[derive(Clone, Debug)]
pub struct Request {
    pub action: String,
    pub resource: String,
    pub is_in_region: bool,
    pub caller: String,
}

impl Request {
    fn in_each_region(who: &Identity, action: &str, resource: &str) -> [Self; 2] {
        [true, false].map(|is_in_region| Self {
            action: action.into(),
            resource: resource.into(),
            is_in_region,
            caller: arn(who.name),
        })
    }
}

/// No pattern here has a star but at its end.
fn is_like(pattern: &str, text: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == text, |start| text.starts_with(start))
}

/// Every request of one identity.
pub fn requests(who: &Identity) -> Vec<Request> {
    let own = ROLES.into_iter().chain(USERS).chain(["role/app-other"]).map(arn);
    let resources: Vec<_> =
        own.chain(["arn:aws:s3:::a/y", "arn:aws:s3:::a/x/y", "arn:aws:sqs:::other"].map(String::from)).collect();
    let mut all = Vec::new();
    for (action, resource) in ACTIONS.iter().flat_map(|action| resources.iter().map(move |own| (action, own))) {
        all.extend(Request::in_each_region(who, action, resource));
    }
    all
}

fn passes(statement: &Statement, request: &Request) -> bool {
    is_like(&statement.action.to_lowercase(), &request.action.to_lowercase())
        && match &statement.test {
            Some(Test::InRegion(is)) => request.is_in_region == *is,
            Some(Test::Caller(is, like)) => is_like(like, &request.caller) == *is,
            None => true,
        }
}

fn rules(policy: &Policy, allows: bool, request: &Request) -> bool {
    policy.iter().any(|own| {
        own.allows == allows && passes(own, request) && is_like(&own.object, &request.resource) != own.is_negated
    })
}

impl Account {
    fn grants<'a>(&'a self, who: &'a Identity) -> Vec<&'a Policy> {
        [Some(&who.inline), who.is_attached.then_some(&self.managed), who.is_member.then_some(&self.group)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn denies(&self, who: &Identity, request: &Request) -> bool {
        let caps = who.boundary.map(|at| &self.boundaries[at]).into_iter().chain([&self.organisation]);
        self.grants(who).into_iter().chain(caps).any(|policy| rules(policy, false, request))
    }

    fn is_within_boundary(&self, who: &Identity, request: &Request) -> bool {
        who.boundary.is_none_or(|at| rules(&self.boundaries[at], true, request))
    }

    pub fn allows(&self, who: &Identity, request: &Request) -> bool {
        self.grants(who).into_iter().any(|policy| rules(policy, true, request))
            && self.is_within_boundary(who, request)
            && !self.denies(who, request)
    }

    /// In some region.
    fn tries(who: &Identity, action: &str, resource: &str, test: impl Fn(&Request) -> bool) -> bool {
        Request::in_each_region(who, action, resource).iter().any(test)
    }

    pub fn can(&self, who: &Identity, action: &str, resource: &str) -> bool {
        Self::tries(who, action, resource, |request| self.allows(who, request))
    }

    pub fn can_assume(&self, who: &Identity, role: &Identity) -> bool {
        Self::tries(who, "sts:AssumeRole", &arn(role.name), |request| {
            let names = |allows, object: &str| {
                role.trust.iter().any(|own| own.allows == allows && own.object == object && passes(own, request))
            };
            let is_denied =
                [ROOT, "*", &request.caller].iter().any(|object| names(false, object)) || self.denies(who, request);
            let is_within = self.is_within_boundary(who, request) || who.name.starts_with("user");
            !is_denied
                && (names(true, "*")
                    || (names(true, &request.caller) && is_within)
                    || (names(true, ROOT) && self.allows(who, request)))
        })
    }

    pub fn can_pass(&self, who: &Identity, role: &Identity) -> bool {
        role.trust.iter().any(|own| own.object == LAMBDA)
            && self.can(who, "iam:PassRole", &arn(role.name))
            && self.can(who, "lambda:CreateFunction", "arn:aws:lambda:eu:1:function:f")
    }

    pub fn can_take_over(&self, who: &Identity, other: &Identity) -> bool {
        self.can_enter(who, other) || self.can_edit(who, other)
    }

    /// Only `*` among the accounts' actions matches the others that would do.
    fn can_enter(&self, who: &Identity, other: &Identity) -> bool {
        let named = if other.name.starts_with("role") { "iam:UpdateAssumeRolePolicy" } else { "iam:CreateAccessKey" };
        self.can(who, named, &arn(other.name))
    }

    fn can_edit(&self, who: &Identity, other: &Identity) -> bool {
        let shared = [other.is_attached.then_some("policy/shared"), other.is_member.then_some("group/staff")];
        shared.into_iter().flatten().chain([other.name]).any(|name| self.can(who, "iam:PutAnyPolicy", &arn(name)))
    }

    pub fn is_administrator(&self, who: &Identity) -> bool {
        let (action, resource) = ("other:Any", "arn:aws:sqs:::other");
        let is_uncapped = |own: &Identity| {
            Self::tries(own, action, resource, |any| self.is_within_boundary(own, any) && !self.denies(own, any))
        };
        let can_act_as = |own: &Identity| {
            own.name == who.name || self.can_assume(who, own) || self.can_pass(who, own) || self.can_enter(who, own)
        };
        (self.can(who, action, resource) && self.can(who, "iam:PutAnyPolicy", &arn("role/other")))
            || self.identities.iter().any(|own| self.can_edit(who, own) && is_uncapped(own) && can_act_as(own))
    }

    /// By their places in the account.
    pub fn reachable(&self, start: usize, steps: impl Fn(&Identity, &Identity) -> bool) -> BTreeSet<usize> {
        let (mut found, mut waiting) = (BTreeSet::from([start]), vec![start]);
        while let Some(from) = waiting.pop() {
            let next = (0..self.identities.len()).filter(|to| steps(&self.identities[from], &self.identities[*to]));
            waiting.extend(next.filter(|to| found.insert(*to)));
        }
        found.remove(&start);
        found
    }
}
