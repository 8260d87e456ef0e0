//! Condition keys that no caller can choose, because they describe the caller or the resource.

use std::rc::Rc;

use policy_diff_core::principal::EVERYONE;
use policy_diff_core::template::{Segment, segments};
use policy_diff_core::{Clause, Target};
use policy_diff_decide::evaluate::Asked;
use policy_diff_report::{ContextValue, IdentityKind, Request};
use policy_diff_source::{Node, Text};

use super::arns::{Fit, IdentityArns, account_in, is_opaque_name};
use crate::directory::Holdings;
use crate::explain::is_provider_host;

const PRINCIPAL_TAG: &str = "aws:principaltag/";
const RESOURCE_TAGS: [&str; 2] = ["aws:resourcetag/", "iam:resourcetag/"];

/// What a condition key describes.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyKind {
    Caller,
    /// The caller's organisation, which only tells outsiders apart. The account's own identities are taken to be in
    /// whichever organisation is tested.
    Organisation,
    Object,
    /// A fact that no reader keeps.
    Unread,
    /// Anything that a caller may be able to arrange.
    Circumstance,
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Is(&'a str),
    Absent,
    Unknown,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Tags {
    /// Keys are in lower case, and a value is `None` if it is not known.
    known: Rc<[(String, Option<Text>)]>,
    /// The identity has no tags beyond `known`.
    is_whole: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Caller {
    pub kind: IdentityKind,
    /// In a principal's normal spelling. `None` is a member of the account whom no policy names.
    pub principal: Option<Text>,
    pub account: Text,
    /// The caller's `aws:PrincipalArn`, or its token's `sub`.
    pub subject: Text,
    /// An outsider's other claims and its organisation, each by [`claim_name`].
    pub claims: Vec<(Text, Text)>,
    pub tags: Tags,
}

/// The resource that a request acts on.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub arn: &'a str,
    /// The service that a role is passed to.
    pub service: Option<&'a str>,
    pub tags: Option<&'a Tags>,
}

pub fn key_of(clause: &Clause) -> &str {
    if let Target::Condition(test) = &clause.target { &test.key } else { "" }
}

/// The part of a provider's key that follows the provider, such as `sub`.
pub fn claim_name(key: &str) -> &str {
    key.rsplit(':').next().unwrap_or(key)
}

/// Whether the key is a claim of a federated token. `aud` does not count: it describes the provider, not the caller.
fn is_claim(key: &str) -> bool {
    key.rsplit_once(':').is_some_and(|(provider, claim)| {
        (is_provider_host(provider) || provider == "saml") && claim != "aud" && !provider.starts_with("aws:")
    })
}

pub fn kind_of(key: &str) -> KeyKind {
    match key {
        "aws:principalarn"
        | "aws:principalaccount"
        | "aws:principaltype"
        | "aws:username"
        | "aws:principalisawsservice" => KeyKind::Caller,
        "aws:principalorgid" | "aws:principalorgpaths" => KeyKind::Organisation,
        "aws:resourceaccount" | "iam:passedtoservice" => KeyKind::Object,
        "aws:userid" | "iam:permissionsboundary" | "iam:policyarn" => KeyKind::Unread,
        _ if key.starts_with(PRINCIPAL_TAG) || is_claim(key) => KeyKind::Caller,
        _ if RESOURCE_TAGS.iter().any(|start| key.starts_with(start)) => KeyKind::Object,
        _ => KeyKind::Circumstance,
    }
}

/// Whether a resource list or a condition holds for this value.
pub fn fit(arns: &IdentityArns, clause: &Clause, value: Value) -> Fit {
    if clause.target == Target::Resource && clause.contains(EVERYONE) {
        return Fit::of(!clause.negated);
    }
    let mut request = Request::default();
    match (&clause.target, value) {
        (_, Value::Unknown) => return Fit::Maybe,
        (_, Value::Absent) => return Fit::of(Asked::new(&request).holds(clause)),
        (Target::Condition(test), Value::Is(text)) => {
            _ = request.context.insert(test.key.to_string(), ContextValue::One(text.into()))
        }
        (_, Value::Is(text)) => request.resource = text.into(),
    }
    let holds = Asked::new(&request).holds(clause);
    let is_outside = |pattern: &str| clause.target == Target::Resource && !clause.negated && is_opaque_name(pattern);
    let may_match =
        |pattern: &Text| matches!(value, Value::Is(text) if !is_outside(pattern) && arns.may_match(pattern, text));
    if holds == clause.excludes() && clause.set.iter().any(may_match) { Fit::Maybe } else { Fit::of(holds) }
}

impl Tags {
    /// From a map, or from a list of keys and values.
    pub fn of(identity: &Holdings) -> Self {
        let node = identity.tags.as_ref();
        let pairs = node
            .iter()
            .flat_map(|own| own.items())
            .filter_map(|item| Some((&item.find(&["key"])?.node, &item.find(&["value"])?.node)));
        let members = node.iter().flat_map(|own| own.members()).map(|member| (&member.key, &member.node));
        let tag = |(key, value): (&Node, &Node)| {
            Some((key.as_str()?.to_ascii_lowercase(), value.as_scalar().map(Text::from)))
        };
        let is_whole = identity.shows_all_tags && node.is_none_or(Node::is_known);
        Self {
            known: members.chain(pairs.filter(|_| node.is_some_and(Node::is_list))).filter_map(tag).collect(),
            is_whole,
        }
    }

    fn get(&self, key: &str) -> Value<'_> {
        match self.known.iter().find(|(own, _)| own == key) {
            Some((_, value)) => value.as_deref().map_or(Value::Unknown, Value::Is),
            None if self.is_whole => Value::Absent,
            None => Value::Unknown,
        }
    }
}

impl Caller {
    pub fn is_federated(&self) -> bool {
        self.principal.as_ref().is_some_and(|own| own.starts_with("Federated:"))
    }

    pub fn passes(&self, arns: &IdentityArns, tests: &[Clause]) -> Fit {
        let is_asked = |test: &&Clause| kind_of(key_of(test)) == KeyKind::Caller || self.kind == IdentityKind::Outsider;
        tests.iter().filter(is_asked).map(|test| fit(arns, test, self.value_of(key_of(test)))).min().unwrap_or(Fit::Yes)
    }

    fn value_of(&self, key: &str) -> Value<'_> {
        let is_user = self.subject.contains(":user/");
        let claim = || self.claims.iter().find(|(name, _)| **name == *claim_name(key)).map(|(_, value)| &**value);
        let value = match key {
            _ if let Some(tag) = key.strip_prefix(PRINCIPAL_TAG) => return self.tags.get(tag),
            _ if is_claim(key) != self.is_federated() => None,
            _ if key.ends_with(":sub") || key == "aws:principalarn" => Some(&*self.subject),
            "aws:principalaccount" => Some(&*self.account),
            "aws:principaltype" => Some(if is_user { "User" } else { "AssumedRole" }),
            "aws:username" => self.subject.rsplit('/').next().filter(|_| is_user),
            "aws:principalisawsservice" => Some("false"),
            _ => claim(),
        };
        value.map_or(Value::Absent, Value::Is)
    }

    /// Fills in the clause's policy variables that describe the caller. A value whose key is absent is dropped.
    pub fn fill_in(&self, clause: &mut Clause) {
        clause.entries.retain_mut(|entry| {
            let mut filled = entry.normal.to_string();
            for piece in segments(&entry.normal) {
                let Segment::Variable { key, fallback: None } = piece else { continue };
                match if kind_of(key) == KeyKind::Caller { self.value_of(key) } else { Value::Unknown } {
                    Value::Is(value) => filled = filled.replace(&format!("${{{key}}}"), value),
                    Value::Absent => return false,
                    Value::Unknown => {}
                }
            }
            entry.normal = filled.into();
            true
        });
        clause.refresh_set();
    }
}

impl<'a> Object<'a> {
    pub fn new(arn: &'a str) -> Self {
        Self { arn, service: None, tags: None }
    }

    pub fn passes(&self, arns: &IdentityArns, tests: &[Clause]) -> Fit {
        let value = |key: &str| match RESOURCE_TAGS.iter().find_map(|start| key.strip_prefix(start)) {
            Some(tag) => self.tags.map_or(Value::Unknown, |tags| tags.get(tag)),
            None if key == "aws:resourceaccount" => Value::Is(account_in(self.arn)),
            None => self.service.map_or(Value::Absent, Value::Is),
        };
        tests.iter().map(|test| fit(arns, test, value(key_of(test)))).min().unwrap_or(Fit::Yes)
    }
}
