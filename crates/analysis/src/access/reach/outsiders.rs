//! Outsiders: principals that a trust policy names and the input does not hold.
//!
//! Each is one caller that stands for many: a subject's wildcards are filled with text that no policy is expected to
//! name.

use policy_diff_core::principal::{EVERYONE, is_account_id};
use policy_diff_core::unknown::has_symbol;
use policy_diff_core::{Clause, Entry, OperatorFamily, Target};
use policy_diff_report::{IdentityKind, PerSide, Side};
use policy_diff_source::Text;
use rustc_hash::FxHashMap;

use super::parties::Party;
use super::rules::Rule;
use crate::access::arns::{ANY_TEXT, IdentityArns, account_in, last_field};
use crate::access::facts::{Caller, Tags, claim_name, key_of};
use crate::access::shelf::Shelf;
use crate::directory::HeldAs;

pub struct Outsider {
    /// The two differ only if a reference is spelt alike on both sides but depends on something that changed.
    pub callers: PerSide<Caller>,
    /// The roles that name the outsider on either side, sorted. Other roles admit it only as part of a wider outsider.
    pub roles: Vec<usize>,
    pub identity: String,
    pub name: String,
    pub is_sensitive: bool,
}

/// One value of one condition on the caller.
#[derive(Clone, Copy)]
struct Claim<'a> {
    test: &'a Clause,
    entry: &'a Entry,
}

struct Named {
    caller: Caller,
    identity: String,
    name: String,
}

/// The outsiders that either side names.
pub fn outsiders(shelf: &Shelf, arns: &IdentityArns, parties: &PerSide<Vec<Option<Party>>>) -> Vec<Outsider> {
    let (mut outsiders, mut places) = (Vec::<Outsider>::new(), FxHashMap::default());
    for own in (0..shelf.directory.identities.len()).flat_map(|role| of_role(shelf, arns, parties, role)) {
        let place = *places.entry((own.callers.before.clone(), own.callers.after.clone())).or_insert(outsiders.len());
        match outsiders.get_mut(place) {
            Some(known) => {
                known.is_sensitive |= own.is_sensitive;
                known.roles.extend(own.roles.last().filter(|role| known.roles.last() != Some(role)));
            }
            None => outsiders.push(own),
        }
    }
    outsiders
}

/// The outsiders in one role's trust policy. Names that are spelt alike on both sides are one outsider.
fn of_role(shelf: &Shelf, arns: &IdentityArns, parties: &PerSide<Vec<Option<Party>>>, at: usize) -> Vec<Outsider> {
    let (mut outsiders, mut earlier) = (Vec::<Outsider>::new(), FxHashMap::default());
    for (side, role) in Side::BOTH.into_iter().filter_map(|side| Some((side, parties[side][at].as_ref()?))) {
        let policies = shelf.directory.identities[at].policies();
        let is_sensitive = policies[side].iter().any(|held| held.layer == HeldAs::Trust && shelf.is_sensitive(held));
        for Named { caller, identity, name } in named_by(arns, role, shelf.directory.is_whole_account) {
            let known = Some(&caller.subject).filter(|own| !has_symbol(own)).cloned().unwrap_or_default();
            let place = *earlier.entry(format!("{identity} {known}")).or_insert(outsiders.len());
            if place == outsiders.len() {
                let callers = PerSide::from_fn(|_| caller.clone());
                outsiders.push(Outsider { callers, roles: vec![at], identity, name, is_sensitive });
            }
            let own = &mut outsiders[place];
            (own.callers[side], own.is_sensitive) = (caller, own.is_sensitive || is_sensitive);
        }
    }
    outsiders
}

/// For each principal of each Allow: one caller that meets the Allow's conditions, and a variant for each other value
/// that the Allow or a Deny tests.
fn named_by(arns: &IdentityArns, role: &Party, is_whole_account: bool) -> Vec<Named> {
    let mut named = Vec::new();
    for rule in role.trust.iter().filter(|rule| !rule.is_deny && rule.is_written) {
        let wanted = rule.caller_tests.iter().filter(|test| !test.excludes());
        let usual: Vec<_> = wanted.filter_map(|test| claims(test).next()).collect();
        let rules = role.trust.iter().map(|own| &**own).filter(|own| own.is_deny).chain([&**rule]);
        let all: Vec<_> = rules.flat_map(|own: &Rule| &own.caller_tests).flat_map(claims).collect();
        for principal in rule.principals.iter().filter(|list| !list.negated).flat_map(|list| &list.entries) {
            named.extend(outsider(principal, &usual));
            for claim in &all {
                let others = usual.iter().filter(|own| key_of(own.test) != key_of(claim.test));
                named.extend(outsider(principal, &others.chain([claim]).copied().collect::<Vec<_>>()));
            }
        }
    }
    named.retain(|Named { caller, .. }| {
        let is_at_home = caller.account == role.caller.account && !caller.is_federated();
        let is_whole = last_field(&caller.subject) == "root";
        !arns.is_known(&caller.subject) && !(is_at_home && (is_whole || is_whole_account))
    });
    named
}

fn claims(test: &Clause) -> impl Iterator<Item = Claim<'_>> {
    let is_null = matches!(&test.target, Target::Condition(own) if own.operator.family == OperatorFamily::Null);
    let says_who = !matches!(key_of(test), "aws:principaltype" | "aws:username" | "aws:principalisawsservice");
    let is_tag = key_of(test).starts_with("aws:principaltag/");
    test.entries.iter().filter(move |_| says_who && !is_null && !is_tag).map(move |entry| Claim { test, entry })
}

impl Claim<'_> {
    fn name(&self) -> &str {
        claim_name(key_of(self.test))
    }

    fn value(&self) -> Text {
        let is_pattern = matches!(&self.test.target, Target::Condition(own) if matches!(own.operator.family, OperatorFamily::StringLike | OperatorFamily::Arn));
        if is_pattern {
            self.entry.normal.replace('*', ANY_TEXT).replace('?', "0").into()
        } else {
            self.entry.normal.clone()
        }
    }
}

fn outsider(principal: &Entry, claims: &[Claim]) -> Option<Named> {
    let find = |names: &[&str]| claims.iter().find(|claim| names.contains(&claim.name()));
    let others = claims.iter().filter(|claim| !matches!(claim.name(), "sub" | "principalarn" | "principalaccount"));
    let mut others: Vec<_> = others.collect();
    tiny_sort::stable::sort_by_key(&mut others, |claim| claim.name());
    let with: Vec<_> = others
        .iter()
        .map(|claim| format!("{} {}", claim.name().trim_start_matches("principal"), claim.entry.written))
        .collect();
    let with = if with.is_empty() { String::new() } else { format!(" ({})", with.join(", ")) };
    let (account, subject, identity, name) = match principal.normal.starts_with("Federated:") {
        true => token(principal, find(&["sub"])),
        false => signer(principal, find(&["principalarn", "principalaccount"]))?,
    };
    let claims = others.iter().map(|claim| (claim.name().into(), claim.value())).collect();
    let (kind, principal, tags) = (IdentityKind::Outsider, Some(principal.normal.clone()), Tags::default());
    Some(Named {
        caller: Caller { kind, principal, account, subject, claims, tags },
        identity: identity + &with,
        name: name + &with,
    })
}

/// An account, a subject, an identity for the report and a name.
type Who = (Text, Text, String, String);

fn token(provider: &Entry, subject: Option<&Claim>) -> Who {
    let shown = &*provider.written;
    let host = shown
        .rsplit_once("-provider/")
        .filter(|_| provider.normal.contains("-provider/"))
        .map_or(shown, |(_, host)| host);
    let Some(subject) = subject else {
        return (Text::default(), ANY_TEXT.into(), shown.into(), format!("any user of {host}"));
    };
    let written = &subject.entry.written;
    // A subject with a colon is clear without its provider's name.
    let name = if written.contains(':') { written.to_string() } else { format!("{written} of {host}") };
    (Text::default(), subject.value(), format!("{shown} ({written})"), name)
}

fn signer(principal: &Entry, tested: Option<&Claim>) -> Option<Who> {
    let is_whole = |own: &&str| *own == EVERYONE || (has_symbol(own) && !own.contains(':'));
    let arn = principal.normal.strip_prefix("AWS:").or(Some(&*principal.normal).filter(is_whole))?;
    let tested = tested.filter(|_| arn == EVERYONE || last_field(arn) == "root");
    let (text, shown) =
        tested.map_or_else(|| (arn.into(), &*principal.written), |claim| (claim.value(), &*claim.entry.written));
    let account: Text = [account_in(arn), account_in(&text), &text].into_iter().find(|own| !own.is_empty())?.into();
    match last_field(&text) {
        EVERYONE => Some((ANY_TEXT.into(), ANY_TEXT.into(), EVERYONE.into(), "any AWS principal".into())),
        field if field == "root" || is_account_id(&text) => {
            let id = shown.rsplit("iam::").next().unwrap_or(shown).trim_end_matches(":root");
            let root = if field == "root" { text.to_string() } else { format!("arn:aws:iam::{text}:root") };
            let identity = if has_symbol(&text) || shown.starts_with("arn:") { shown.into() } else { root.clone() };
            Some((account, root.into(), identity, format!("account {id}")))
        }
        _ => {
            (text.starts_with("arn:") || has_symbol(&text)).then(|| (account, text.clone(), shown.into(), shown.into()))
        }
    }
}
