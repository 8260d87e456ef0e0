//! Who takes a step, and who it leads to, on one side.

use std::rc::Rc;

use policy_diff_core::principal::EVERYONE;
use policy_diff_core::{Clause, Entry};
use policy_diff_inventory::Role;
use policy_diff_report::{IdentityKind, Side};
use policy_diff_source::sorting::sort_by_cached_key;
use policy_diff_source::{Guard, Text};
use rustc_hash::FxHashMap;

use super::arns::{Arns, Fit, account_in, is_opaque_name, last_field};
use super::calls::{ANYTHING, ASSUME};
use super::chance::Source;
use super::rules::{Rule, RuleBook, fit, is_subject, key_of};
use crate::access::shelf::Shelf;
use crate::directory::{HeldAs, Holdings};
use crate::load::no_cap;

/// Roles under these paths are AWS's to edit.
const PROTECTED: [&str; 2] = ["role/aws-service-role/", "role/aws-reserved/"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Caller {
    pub kind: IdentityKind,
    /// In a principal's normal spelling. `None` is a member of the account whom no policy names.
    pub principal: Option<Text>,
    pub account: Text,
    /// Its `aws:PrincipalArn`, or its token's `sub`.
    pub subject: Text,
}

/// The identities of one account and kind whose rules are the same, and so take the same steps unless they are named.
pub struct Class {
    pub id: usize,
    pub member: Caller,
    pub rules: Vec<(Source, Rc<Rule>)>,
}

/// An identity on one side.
pub struct Party {
    pub caller: Caller,
    pub class: Rc<Class>,
    pub trust: Vec<Rc<Rule>>,
    /// What others act on to reach it, each with its noun: itself, its groups and its policies.
    pub handles: Vec<(&'static str, Text)>,
    pub has_boundary: bool,
    /// The input does not show all that decides its own requests.
    pub hides_policies: bool,
    pub hides_trust: bool,
}

/// Its member, and the ids of its rules.
type ClassKey = (Caller, Vec<(Source, usize)>);

pub struct Parties<'a> {
    shelf: &'a Shelf<'a>,
    arns: &'a Arns,
    book: RuleBook,
    classes: FxHashMap<ClassKey, Rc<Class>>,
}

impl Caller {
    pub fn is_federated(&self) -> bool {
        self.principal.as_ref().is_some_and(|own| own.starts_with("Federated:"))
    }

    pub fn passes(&self, arns: &Arns, tests: &[Clause]) -> Fit {
        tests.iter().map(|test| fit(arns, test, self.value_of(key_of(test)))).min().unwrap_or(Fit::Yes)
    }

    fn value_of(&self, key: &str) -> Option<&str> {
        let is_user = self.subject.contains(":user/");
        match key {
            _ if self.is_federated() || is_subject(key) => {
                (self.is_federated() && is_subject(key)).then_some(&self.subject)
            }
            "aws:principalarn" => Some(&self.subject),
            "aws:principalaccount" => Some(&self.account),
            "aws:principaltype" => Some(if is_user { "User" } else { "AssumedRole" }),
            "aws:username" => self.subject.rsplit('/').next().filter(|_| is_user),
            _ => Some("false"),
        }
    }
}

impl Class {
    /// The single roles that its policies name for `sts:AssumeRole`.
    pub fn assumable(&self) -> impl Iterator<Item = &Entry> {
        let rules =
            self.rules.iter().filter(|(source, rule)| *source == Source::Grant && !rule.is_deny && rule.has(ASSUME));
        let lists = rules.filter(|(_, rule)| !rule.has(ANYTHING)).flat_map(|(_, rule)| &rule.resources);
        let is_one_role = |arn: &str| is_opaque_name(arn) || (arn.contains(":role/") && !last_field(arn).contains('*'));
        lists
            .filter(|list| !list.negated)
            .flat_map(|list| &list.entries)
            .filter(move |entry| is_one_role(&entry.normal))
    }
}

impl<'a> Parties<'a> {
    pub fn new(shelf: &'a Shelf<'a>, arns: &'a Arns) -> Self {
        Self { shelf, arns, book: RuleBook::default(), classes: FxHashMap::default() }
    }

    /// `None` where it does not exist.
    pub fn party(&mut self, index: usize, side: Side) -> Option<Party> {
        let identity = &self.shelf.directory.identities[index];
        let (own, kind) = (identity.sides[side].as_ref()?, identity.kind);
        let noun = kind.noun();
        let arn = self.arns.get(side, noun, &own.address)?.clone();
        let account = account_in(&arn).into();
        let caller = Caller { kind, principal: Some(format!("AWS:{arn}").into()), account, subject: arn.clone() };
        let (mut rules, mut trust, mut is_capped) = (Vec::new(), Vec::new(), Guard::never());
        let mut hides_policies = identity.hides_policies || identity.hides_boundary || identity.doubt.is_some();
        let mut hides_trust = kind == IdentityKind::Role && own.policies.iter().all(|held| held.layer != HeldAs::Trust);
        for held in &own.policies {
            let found = self.book.of_document(self.shelf, self.arns, side, held.document);
            let (source, is_sure) = match held.layer {
                HeldAs::Trust => {
                    hides_trust |= found.is_partial || found.rules.iter().any(|rule| names_unique_id(rule));
                    trust.extend(found.rules.iter().cloned());
                    continue;
                }
                HeldAs::Grant => (Source::Grant, true),
                HeldAs::Boundary => (Source::Boundary, true),
                HeldAs::ServiceControl { is_sure, .. } => (Source::Organisation, is_sure),
            };
            hides_policies |= found.is_partial;
            if source == Source::Boundary && !found.is_partial {
                is_capped = is_capped.or(&self.shelf.directory.documents[held.document].guard);
            }
            let counted = found.rules.iter().filter(|rule| rule.is_deny || source != Source::Organisation);
            rules.extend(counted.filter_map(|rule| Some((source, self.for_caller(rule, &caller, is_sure)?))));
        }
        if !is_capped.is_always() {
            let open = no_cap(Role::Boundary).guarded_by(is_capped.not());
            rules.extend(self.book.of_statement(self.arns, side, &open).map(|rule| (Source::Boundary, rule)));
        }
        let has_boundary = own.policies.iter().any(|held| held.layer == HeldAs::Boundary);
        let (class, handles) = (self.class(&caller, rules), self.handles(side, noun, arn, own));
        Some(Party { caller, class, trust, handles, has_boundary, hides_policies, hides_trust })
    }

    /// With all that depends on who calls worked out. `None` if it is not for this caller.
    fn for_caller(&mut self, rule: &Rc<Rule>, caller: &Caller, is_sure: bool) -> Option<Rc<Rule>> {
        let has_variable = rule.resources.iter().flat_map(|list| &list.set).any(|value| value.contains("${"));
        if is_sure && !has_variable && !rule.is_personal() {
            return Some(rule.clone());
        }
        let passes = Some(caller.passes(self.arns, &rule.caller_tests)).filter(|fit| *fit > Fit::No)?;
        let is_sure = is_sure && rule.is_sure && passes == Fit::Yes;
        let mut own = Rule { is_sure, caller_tests: Vec::new(), ..(**rule).clone() };
        for list in own.resources.iter_mut().filter(|_| has_variable) {
            for key in ["aws:principalarn", "aws:principalaccount", "aws:username"] {
                let (variable, value) = (format!("${{{key}}}"), caller.value_of(key));
                list.entries.retain(|entry| value.is_some() || !entry.normal.contains(&variable));
                let fill = |text: &str| text.replace(&variable, value.unwrap_or_default()).into();
                list.entries.iter_mut().for_each(|entry| entry.normal = fill(&entry.normal));
            }
            list.refresh_set();
        }
        Some(self.book.kept(own))
    }

    fn class(&mut self, caller: &Caller, mut rules: Vec<(Source, Rc<Rule>)>) -> Rc<Class> {
        sort_by_cached_key(&mut rules, |(source, rule)| (*source, rule.id));
        rules.dedup_by_key(|(source, rule)| (*source, rule.id));
        let member = Caller { principal: None, subject: EVERYONE.into(), ..caller.clone() };
        let key = (member.clone(), rules.iter().map(|(source, rule)| (*source, rule.id)).collect());
        let id = self.classes.len();
        self.classes.entry(key).or_insert_with(|| Rc::new(Class { id, member, rules })).clone()
    }

    fn handles(&self, side: Side, noun: &'static str, arn: Text, own: &Holdings) -> Vec<(&'static str, Text)> {
        let shared = own.shared.iter().filter_map(|shared| {
            let noun = if shared.is_group { "group" } else { "policy" };
            Some((noun, self.arns.get(side, noun, &shared.address).or(shared.arn.as_ref())?.clone()))
        });
        let is_protected = PROTECTED.iter().any(|path| last_field(&arn).starts_with(path));
        [(if is_protected { "" } else { noun }, arn)].into_iter().chain(shared).collect()
    }

    pub fn count_classes(&self) -> usize {
        self.classes.len()
    }
}

/// AWS shows the id of a principal that is deleted, and a tool may show it for one that is not.
fn names_unique_id(rule: &Rule) -> bool {
    rule.principals
        .iter()
        .flat_map(|list| &list.set)
        .any(|name| name.starts_with("AWS:AROA") || name.starts_with("AWS:AIDA"))
}
