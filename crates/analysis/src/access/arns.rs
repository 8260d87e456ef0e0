//! Gives each identity an ARN to match policies against, and spells references to it the same way.

use policy_diff_core::principal::{Identity, is_account_id, principals};
use policy_diff_core::unknown::{SYMBOL_END, SYMBOL_START, has_symbol, symbol};
use policy_diff_core::{Clause, Entry, Target, UnknownText};
use policy_diff_decide::is_place;
use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Node, Origin, Shape, Span, Text, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use super::shelf::Shelf;
use crate::directory::{HeldAs, Holdings, PairedIdentity, Shared};

/// The limit on how many instances of one block an expression is taken to name.
const MOST_MENTIONED: usize = 500;
/// Text that no policy is expected to name, so that only a wildcard matches it.
pub const ANY_TEXT: &str = "0anything0";

pub struct IdentityArns {
    pub partition: Text,
    /// Indexed by identity.
    pub accounts: Vec<Text>,
    by_provider: Vec<(Option<Unknown>, Text)>,
    /// Invented account ids, for accounts that the input does not name.
    stand_ins: Vec<Text>,
    /// The ARN and the name of each identity, group and policy.
    by_address: PerSide<FxHashMap<Text, (Text, Text)>>,
    /// The ARNs of the instances of each block, by its address without keys.
    by_block: PerSide<FxHashMap<String, Vec<Text>>>,
    /// The ARN of each role and user, by its noun and its name.
    by_name: FxHashMap<Text, Text>,
    /// Every ARN, with whether its name is wholly unknown, as a generated one is. No literal is taken to match such a
    /// name.
    known: FxHashMap<Text, bool>,
}

/// How surely a pattern matches a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Fit {
    No,
    Maybe,
    Yes,
}

impl Fit {
    pub fn of(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

/// The last field of an ARN, or the whole text if it is not an ARN.
pub fn last_field(arn: &str) -> &str {
    arn.splitn(6, ':').nth(5).unwrap_or(arn)
}

/// Whether the value is a single unknown, such as a variable. It is then taken to name something outside the input.
pub fn is_opaque_name(value: &str) -> bool {
    value.starts_with(SYMBOL_START) && value.find(SYMBOL_END) == Some(value.len() - SYMBOL_END.len_utf8())
}

pub fn account_in(arn: &str) -> &str {
    arn.split(':').nth(4).unwrap_or_default()
}

/// The text before the first wildcard, variable or unknown.
pub fn head(pattern: &str) -> &str {
    pattern.split(['*', '?', '$', SYMBOL_START]).next().unwrap_or_default()
}

fn tail(pattern: &str) -> &str {
    pattern.rsplit(['*', '?', '}', SYMBOL_END]).next().unwrap_or_default()
}

/// `module.m.aws_iam_role.r` for `module.m["a"].aws_iam_role.r[0]`.
fn block_of(address: &str) -> String {
    address.split('[').map(|piece| piece.rsplit(']').next().unwrap_or(piece)).collect()
}

/// An identity's account, from the ARN of its federated provider or managed policy. Both serve only their own account.
fn evident_account(shelf: &Shelf, identity: &PairedIdentity) -> Option<Text> {
    let trusts = identity.policies().into_iter().flatten().filter(|held| held.layer == HeldAs::Trust);
    let named = trusts.flat_map(|held| principals(&shelf.get(held.document).statements));
    let providers = named.filter_map(|entry| entry.normal.strip_prefix("Federated:"));
    let policies = identity.sides.iter().flatten().flat_map(|own| &own.shared).filter_map(|own| own.arn.as_deref());
    providers.chain(policies).find_map(Identity::parse).map(|arn| arn.account.into())
}

impl IdentityArns {
    pub fn new(shelf: &Shelf) -> Self {
        let identities = &shelf.directory.identities;
        let stated = identities.iter().find_map(|own| Identity::parse(own.latest()?.arn.as_ref()?));
        let mut arns = Self {
            partition: stated.map_or("aws", |arn| arn.partition).into(),
            accounts: Vec::new(),
            by_provider: Vec::new(),
            stand_ins: Vec::new(),
            by_address: PerSide::default(),
            by_block: PerSide::default(),
            by_name: FxHashMap::default(),
            known: FxHashMap::default(),
        };
        for identity in identities {
            let account = identity.account.clone().unwrap_or_else(|| arns.account_of(shelf, &identity.provider));
            arns.accounts.push(account);
        }
        for (index, identity) in identities.iter().enumerate() {
            for (side, own) in Side::BOTH.into_iter().filter_map(|side| Some((side, identity.sides[side].as_ref()?))) {
                let Holdings { address, name, path, arn, .. } = own;
                arns.add(side, index, identity.kind.noun(), address, [name, path], arn);
                for Shared { is_group, address, name, arn } in own.shared.iter().filter(|own| !own.address.is_empty()) {
                    arns.add(side, index, if *is_group { "group" } else { "policy" }, address, [name, &None], arn);
                }
            }
        }
        arns
    }

    fn account_of(&mut self, shelf: &Shelf, provider: &Option<Unknown>) -> Text {
        if let Some((_, account)) = self.by_provider.iter().find(|(own, _)| own == provider) {
            return account.clone();
        }
        let mut siblings = shelf.directory.identities.iter().filter(|own| own.provider == *provider);
        let account = siblings.find_map(|own| evident_account(shelf, own)).unwrap_or_else(|| {
            self.stand_ins.push(format!("{:012}", self.stand_ins.len() + 1).into());
            self.stand_ins[self.stand_ins.len() - 1].clone()
        });
        self.by_provider.push((provider.clone(), account.clone()));
        account
    }

    fn add(
        &mut self,
        side: Side,
        owner: usize,
        noun: &str,
        address: &Text,
        [name, path]: [&Option<Node>; 2],
        arn: &Option<Text>,
    ) {
        let key = Self::key(noun, address);
        if self.by_address[side].contains_key(&key) {
            return;
        }
        let name = name.as_ref().filter(|name| name.unknowns().all(Unknown::is_expression));
        let made_up =
            || Unknown::attribute(address, "name", [Node::text(address.clone(), Span::BUILT_IN)], Shape::Scalar);
        let spelt = name.map_or_else(|| symbol(&made_up()).into(), |name| self.spell_node(side, name));
        let path = path.as_ref().map_or_else(|| "/".into(), |path| self.spell_node(side, path));
        let made = || format!("arn:{}:iam::{}:{noun}{path}{spelt}", self.partition, self.accounts[owner]).into();
        let arn = arn.clone().unwrap_or_else(made);
        self.known.insert(arn.clone(), is_opaque_name(&spelt) && has_symbol(&arn));
        if matches!(noun, "role" | "user") && address.contains('.') {
            self.by_block[side].entry(block_of(address)).or_default().push(arn.clone());
            self.by_name.insert(Self::key(noun, &spelt), arn.clone());
        }
        self.by_address[side].insert(key, (arn, spelt));
    }

    /// Includes the noun, since account details use names as addresses, and a role and a policy may share a name.
    fn key(noun: &str, address: &str) -> Text {
        format!("{noun} {address}").into()
    }

    pub fn get(&self, side: Side, noun: &str, address: &str) -> Option<&Text> {
        self.by_address[side].get(&Self::key(noun, address)).map(|(arn, _)| arn)
    }

    pub fn is_known(&self, arn: &str) -> bool {
        self.known.contains_key(arn)
    }

    /// Whether the ARN's name is partly known, so that a literal in a policy may match it.
    pub fn is_partly_named(&self, arn: &str) -> bool {
        has_symbol(last_field(arn)) && self.known.get(arn) == Some(&false)
    }

    /// Whether the two may be one account.
    pub fn same_account(&self, one: &str, other: &str) -> Fit {
        let is_made_up = |account: &str| self.stand_ins.iter().any(|own| **own == *account);
        let is_open = |account: &str| is_made_up(account) || has_symbol(account);
        match () {
            () if one == other => Fit::Yes,
            () if is_made_up(one) && is_made_up(other) => Fit::No,
            () if is_open(one) || is_open(other) => Fit::Maybe,
            () => Fit::No,
        }
    }

    /// Whether a pattern that does not match the text as written could match once the unknowns are filled in.
    pub fn may_match(&self, pattern: &str, text: &str) -> bool {
        let is_vague = |text: &str| has_symbol(text) || text.contains("${");
        if self.stand_ins.is_empty() && !is_vague(pattern) && !is_vague(text) {
            return false;
        }
        let is_literal = !pattern.contains(['*', '?']);
        if self.is_known(pattern) || (is_literal && self.known.get(text) == Some(&true)) {
            return false;
        }
        let fits = |pattern: &str, text: &str| {
            let shared = pattern.chars().zip(text.chars()).take_while(|(a, b)| a == b && *a != '*');
            let shared = pattern[..shared.map(|(c, _)| c.len_utf8()).sum()].rfind(SYMBOL_END);
            let start = shared.map_or(0, |at| at + SYMBOL_END.len_utf8());
            let (pattern, text) = (&pattern[start..], &text[start..]);
            let agree = |end: fn(&str) -> &str, starts: fn(&str, &str) -> bool| {
                let (wanted, own) = (end(pattern), end(text));
                (wanted.len() < pattern.len() && starts(own, wanted))
                    || (own.len() < text.len() && starts(wanted, own))
                    || wanted == own
            };
            agree(head, |all, part| all.starts_with(part)) && agree(tail, |all, part| all.ends_with(part))
        };
        // An unknown name holds no slash, so it cannot make up the rest of a path.
        let slashes = |text: &str| text.matches('/').count();
        let [wanted_depth, depth] = [pattern, text].map(|arn| slashes(head(last_field(arn))));
        if self.is_known(text) && depth == slashes(text) && (1..wanted_depth).contains(&depth) {
            return false;
        }
        let (wanted, own) = (account_in(pattern), account_in(text));
        match (pattern.starts_with("arn:"), text.starts_with("arn:")) {
            (true, true) if wanted.is_empty() != own.is_empty() && !is_vague(pattern) => false,
            (true, true) if pattern.splitn(6, ':').count() == 6 => {
                (!is_account_id(wanted) || self.same_account(wanted, own) > Fit::No)
                    && pattern.split(':').nth(2).zip(text.split(':').nth(2)).is_some_and(|(a, b)| fits(a, b))
                    && fits(last_field(pattern), last_field(text))
            }
            _ if is_account_id(pattern) => self.same_account(pattern, text) > Fit::No,
            _ => fits(pattern, text),
        }
    }

    /// The clause with each reference to an identity, to the account or to the partition filled in.
    pub fn spell_clause(&self, side: Side, clause: &Clause) -> Clause {
        let mut clause = clause.clone();
        for entry in clause.entries.iter_mut().filter(|entry| entry.unknown.is_some()) {
            entry.normal = self.spell(side, &entry.normal, entry.unknowns());
            let account = entry.normal.strip_prefix("AWS:").filter(|id| is_account_id(id));
            if let Some(account) = account.filter(|_| clause.target == Target::Principal) {
                entry.normal = format!("AWS:arn:{}:iam::{account}:root", self.partition).into();
            }
        }
        clause.refresh_set();
        clause
    }

    /// A clause of the identities that this one's expressions depend on, and so may name. `None` if there are none.
    pub fn mentioned(&self, side: Side, clause: &Clause) -> Option<Clause> {
        let prefix = if clause.target == Target::Principal { "AWS:" } else { "" };
        let is_opaque = |entry: &&Entry| is_opaque_name(entry.normal.trim_start_matches(prefix));
        let (mut entered, mut arns) = (FxHashSet::default(), Vec::new());
        let mut note = |unknown: &Unknown| {
            if let Origin::Attribute { address, .. } = unknown.origin() {
                arns.extend(self.by_block[side].get(&block_of(address)).into_iter().flatten().take(MOST_MENTIONED));
            }
        };
        for unknown in clause.entries.iter().filter(is_opaque).flat_map(Entry::unknowns) {
            note(unknown);
            unknown.any_operand(&mut entered, &mut |node| {
                node.unknowns().for_each(&mut note);
                false
            });
        }
        let names: Vec<_> = arns.into_iter().map(|arn| format!("{prefix}{arn}")).collect();
        (!names.is_empty() && !clause.negated)
            .then(|| Clause::of(clause.target.clone(), names.iter().map(String::as_str)))
    }

    fn spell_node(&self, side: Side, node: &Node) -> Text {
        UnknownText::of(node).map_or_else(|| node.shown(), |text| self.spell(side, &text.symbolic, &text.unknowns))
    }

    fn spell(&self, side: Side, text: &str, unknowns: &[Unknown]) -> Text {
        let distinct: FxHashSet<_> = unknowns.iter().collect();
        let known = distinct.into_iter().filter_map(|unknown| Some((symbol(unknown), self.value_of(side, unknown)?)));
        known.fold(text.to_owned(), |text, (symbol, value)| text.replace(&symbol, value)).into()
    }

    fn value_of(&self, side: Side, unknown: &Unknown) -> Option<&str> {
        let says = |words: [&str; 2]| is_place(unknown) && words.iter().any(|word| unknown.label().contains(word));
        let is_its =
            |provider: &Option<Unknown>| unknown.dependencies().iter().any(|own| own.as_unknown() == provider.as_ref());
        match unknown.origin() {
            _ if says(["dns_suffix", "URLSuffix"]) => Some("amazonaws.com"),
            _ if says(["aws_partition", "AWS::Partition"]) => Some(&self.partition),
            _ if says(["aws_caller_identity", "AWS::AccountId"]) => {
                let own = self.by_provider.iter().find(|(provider, _)| provider.is_none() || is_its(provider));
                own.map(|(_, account)| account)
                    .or(self.accounts.first().filter(|_| self.by_provider.is_empty()))
                    .map(|own| &**own)
            }
            Origin::Attribute { address, name } if address.contains("data.aws_iam_") && **name == *"arn" => {
                let noun = if address.contains("data.aws_iam_user") { "user" } else { "role" };
                let name = unknown.dependencies().iter().find_map(|own| own.find(&["name", "username"]))?;
                self.by_name.get(&Self::key(noun, &self.spell_node(side, &name.node))).map(|arn| &**arn)
            }
            Origin::Attribute { address, name } => {
                let found = |noun| Some((noun, self.by_address[side].get(&Self::key(noun, address))?));
                match (["role", "user", "group", "policy"].into_iter().find_map(found)?, &**name) {
                    ((_, (arn, _)), "arn" | "Arn" | "PolicyArn") | (("policy", (arn, _)), "id" | "") => Some(arn),
                    ((_, (_, name)), "name" | "id" | "") => Some(name),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
