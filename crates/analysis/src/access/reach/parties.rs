//! Each identity on one side, as the start or the end of a step.

use std::rc::Rc;

use policy_diff_core::Entry;
use policy_diff_core::principal::EVERYONE;
use policy_diff_inventory::Role;
use policy_diff_report::{IdentityKind, Side};
use policy_diff_source::sorting::sort_by_cached_key;
use policy_diff_source::{Guard, Text};
use rustc_hash::FxHashMap;

use super::calls::{ANYTHING, ASSUME};
use super::chance::Source;
use super::rules::{Rule, RuleBook};
use crate::access::arns::{Fit, IdentityArns, is_opaque_name, last_field};
use crate::access::facts::{Caller, Object, Tags};
use crate::access::holder::Holder;
use crate::access::layers::has_allow_list;
use crate::access::shelf::Shelf;
use crate::directory::{HeldAs, Holdings};
use crate::load::no_cap;

/// Only AWS can edit roles under these paths.
const PROTECTED: [&str; 2] = ["role/aws-service-role/", "role/aws-reserved/"];

/// Identities of one account and kind with the same rules. They take the same steps, unless a policy names one.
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
    /// The ARNs that others can act on to reach the identity, each with its noun: itself, its groups and its policies.
    pub handles: Vec<(&'static str, Text)>,
    pub tags: Tags,
    /// The input does not show every policy that decides the identity's own requests.
    pub hides_policies: bool,
    pub hides_trust: bool,
}

/// A class's typical member, and the ids of its rules.
type ClassKey = (Caller, Vec<(Source, usize)>);

pub struct Parties<'a> {
    shelf: &'a Shelf<'a>,
    arns: &'a IdentityArns,
    book: RuleBook,
    classes: FxHashMap<ClassKey, Rc<Class>>,
}

impl Party {
    pub fn as_object(&self) -> Object<'_> {
        Object { tags: Some(&self.tags), ..Object::new(&self.caller.subject) }
    }
}

impl Class {
    /// The individual roles that the class's policies name for `sts:AssumeRole`.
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
    pub fn new(shelf: &'a Shelf<'a>, arns: &'a IdentityArns) -> Self {
        Self { shelf, arns, book: RuleBook::default(), classes: FxHashMap::default() }
    }

    /// `None` if the identity does not exist on this side.
    pub fn party(&mut self, holder: &Holder, side: Side) -> Option<Party> {
        let (identity, caller) = (holder.identity, holder.callers[side].clone()?);
        let (own, kind) = (identity.sides[side].as_ref()?, identity.kind);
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
        hides_policies |= has_allow_list(self.shelf, own);
        let (class, handles) =
            (self.class(&caller, rules), self.handles(side, kind.noun(), caller.subject.clone(), own));
        Some(Party { caller, class, trust, handles, tags: Tags::of(own), hides_policies, hides_trust })
    }

    /// The rule with its caller tests decided and its variables filled in. `None` if it does not apply to this caller.
    fn for_caller(&mut self, rule: &Rc<Rule>, caller: &Caller, is_sure: bool) -> Option<Rc<Rule>> {
        let mut values = rule.resources.iter().chain(&rule.object_tests).flat_map(|list| &list.set);
        if is_sure && !rule.is_personal() && !values.any(|value| value.contains("${")) {
            return Some(rule.clone());
        }
        let passes = Some(caller.passes(self.arns, &rule.caller_tests)).filter(|fit| *fit > Fit::No)?;
        let is_sure = is_sure && rule.is_sure && passes == Fit::Yes;
        let mut own = Rule { is_sure, caller_tests: Vec::new(), ..(**rule).clone() };
        own.resources.iter_mut().chain(&mut own.object_tests).for_each(|clause| caller.fill_in(clause));
        Some(self.book.kept(own))
    }

    fn class(&mut self, caller: &Caller, mut rules: Vec<(Source, Rc<Rule>)>) -> Rc<Class> {
        sort_by_cached_key(&mut rules, |(source, rule)| (*source, rule.id));
        rules.dedup_by_key(|(source, rule)| (*source, rule.id));
        let member = Caller { principal: None, subject: EVERYONE.into(), tags: Tags::default(), ..caller.clone() };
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

/// AWS shows a unique id for a deleted principal, but a tool may show one for a live principal too.
fn names_unique_id(rule: &Rule) -> bool {
    rule.principals
        .iter()
        .flat_map(|list| &list.set)
        .any(|name| name.starts_with("AWS:AROA") || name.starts_with("AWS:AIDA"))
}
