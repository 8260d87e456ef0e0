//! Numbers the targets of attachments, so that a role, bucket or policy has the same number on both sides.

use policy_diff_inventory::{Resource, ResourceKind, Sameness, Scope};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::names::{folded, is_named};
use policy_diff_source::{Guard, Guarded, Node, Origin};
use rustc_hash::FxHashMap;

use super::sides::{ResourcePair, Sides};

/// An index into the pairs or, past their end, something outside the input that attachments name.
pub type TargetId = usize;

const IDENTITY_NOUNS: [&str; 4] = ["role", "user", "group", "permission set"];

/// The attributes that stand for their resource.
const IDENTIFIERS: &[&str] =
    &["", "arn", "id", "name", "bucket", "url", "keyid", "policyarn", "queueurl", "topicarn", "permissionsetarn"];

/// A name that more resources than this share identifies none of them.
const MOST_NAMESAKES: usize = 64;

pub struct Targets<'a> {
    pub pairs: &'a [ResourcePair<'a>],
    are_alike: bool,
    by_address: PerSide<FxHashMap<&'a str, usize>>,
    by_name: PerSide<FxHashMap<&'a Node, Vec<usize>>>,
    outside: Vec<Outside<'a>>,
    outside_by_name: FxHashMap<(&'static str, &'a Node, Option<usize>), Vec<usize>>,
}

/// Something that the input names and does not hold.
pub struct Outside<'a> {
    pub noun: &'static str,
    pub name: &'a Node,
    scope: Scope,
}

/// How an attachment names something.
#[derive(Clone, Copy)]
pub struct Naming<'a> {
    pub side: Side,
    /// The pair whose resource does the naming.
    pub by: usize,
    pub noun: &'static str,
    pub name: &'a Node,
}

impl<'a> Targets<'a> {
    pub fn new(sides: Sides, pairs: &'a [ResourcePair<'a>]) -> Self {
        let (mut by_address, mut by_name) =
            (PerSide::<FxHashMap<_, _>>::default(), PerSide::<FxHashMap<_, Vec<_>>>::default());
        for (index, pair) in pairs.iter().enumerate() {
            for (side, resource) in Side::BOTH.into_iter().filter_map(|side| Some((side, pair.sides[side]?))) {
                by_address[side].insert(&*resource.address, index);
                for name in resource.name.iter().chain(&resource.aliases) {
                    let namesakes = by_name[side].entry(name).or_default();
                    if namesakes.last() != Some(&index) && namesakes.len() < MOST_NAMESAKES {
                        namesakes.push(index);
                    }
                }
            }
        }
        Self {
            pairs,
            are_alike: sides.are_alike(),
            by_address,
            by_name,
            outside: Vec::new(),
            outside_by_name: FxHashMap::default(),
        }
    }

    pub fn outside(&self, target: TargetId) -> Option<&Outside<'a>> {
        self.outside.get(target.checked_sub(self.pairs.len())?)
    }

    pub fn resource(&self, target: TargetId, side: Side) -> Option<&'a Resource> {
        self.pairs.get(target)?.sides[side]
    }

    /// How many targets have a number so far.
    pub fn count(&self) -> usize {
        self.pairs.len() + self.outside.len()
    }

    pub fn scope(&self, target: TargetId) -> Scope {
        let declared = self.pairs.get(target).and_then(ResourcePair::latest).map(|own| &own.scope);
        declared.or(self.outside(target).map(|own| &own.scope)).cloned().unwrap_or_default()
    }

    pub fn is_identity(&self, target: TargetId) -> bool {
        match self.outside(target) {
            Some(outside) => IDENTITY_NOUNS.contains(&outside.noun),
            None => self.pairs[target].sides.iter().flatten().any(|resource| resource.kind.is_identity()),
        }
    }

    /// Each target that the name may stand for under the guard. A choice is not split if it is some resource's own
    /// name.
    pub fn resolve_each(&mut self, naming: Naming<'a>, guard: Guard) -> Vec<Guarded<TargetId>> {
        if naming.name.as_choice().is_none() || self.by_name.iter().any(|side| side.contains_key(naming.name)) {
            return vec![(guard, self.resolve(naming))];
        }
        let names = naming.name.possible_items(&guard).into_iter().filter(|(_, name)| !name.is_unset());
        names.map(|(guard, name)| (guard, self.resolve(Naming { name, ..naming }))).collect()
    }

    /// The condition under which a target exists. One outside the input always does.
    pub fn guard(&self, target: TargetId, side: Side) -> Guard {
        let of_pair = |pair: &ResourcePair| pair.sides[side].map_or_else(Guard::never, |own| own.guard.clone());
        self.pairs.get(target).map_or_else(Guard::always, of_pair)
    }

    pub fn resolve(&mut self, naming: Naming<'a>) -> TargetId {
        let Naming { side, by, noun, name } = naming;
        let scope = self.scope_of(naming);
        if let Some(Origin::Attribute { address, name: attribute }) = name.as_unknown().map(|unknown| unknown.origin())
            && let Some(&index) = self.by_address[side].get(&**address).filter(|_| is_named(attribute, IDENTIFIERS))
            && self
                .resource(index, side)
                .is_some_and(|resource| is_called(resource, noun) && !has_alias_for(resource, attribute))
        {
            return index;
        }
        let mut found = self.namesakes(side, noun, name, &scope);
        if found.is_empty() {
            found = self.namesakes(side.other(), noun, name, &scope);
            found.retain(|&index| self.pairs[index].sides[side].is_none());
        }
        if found.is_empty() && noun == "policy" && !self.are_alike {
            found.extend(self.policy_by_last_name(name, side.other()));
        }
        // A data source may look up what the input also holds.
        if found.len() > 1 && found.iter().any(|&index| self.pairs[index].is_compared()) {
            found.retain(|&index| self.pairs[index].is_compared());
        }
        match found[..] {
            [only] => only,
            // The name is ambiguous, so it is the same target only when the same resource uses it.
            _ => self.outside_target(noun, name, scope, (!found.is_empty()).then_some(by)),
        }
    }

    /// An ARN or a URL says where it is. Any other name is in the account of the resource that uses it.
    fn scope_of(&self, Naming { side, by, noun, name }: Naming) -> Scope {
        let is_url = name.as_str().is_some_and(|name| name.starts_with("https://"));
        match self.resource(by, side).filter(|_| !is_arn(name) && !is_url) {
            Some(user) if noun == "policy" || IDENTITY_NOUNS.contains(&noun) => {
                Scope { region: None, ..user.scope.clone() }
            }
            Some(user) => user.scope.clone(),
            None => Scope::default(),
        }
    }

    fn is_within(&self, one: &Scope, other: &Scope) -> bool {
        one.sameness(other) <= if self.are_alike { Sameness::Same } else { Sameness::Unsure }
    }

    fn namesakes(&self, side: Side, noun: &str, name: &Node, scope: &Scope) -> Vec<usize> {
        let fits = |index: &usize| {
            self.resource(*index, side)
                .is_some_and(|found| (is_called(found, noun) || is_arn(name)) && self.is_within(&found.scope, scope))
        };
        self.by_name[side].get(name).into_iter().flatten().copied().filter(fits).collect()
    }

    /// Matches a policy by the name at the end of its ARN, since source does not know the ARN.
    fn policy_by_last_name(&self, arn: &Node, side: Side) -> Option<usize> {
        let (_, name) = arn.as_str().filter(|arn| !arn.contains(":aws:policy/"))?.rsplit_once('/')?;
        let found = self.namesakes(side, "policy", &Node::text(name, arn.span), &Scope::default());
        found
            .into_iter()
            .find(|&index| self.resource(index, side).is_some_and(|policy| !policy.aliases.iter().any(is_arn)))
    }

    fn outside_target(
        &mut self,
        noun: &'static str,
        name: &'a Node,
        scope: Scope,
        only_for: Option<usize>,
    ) -> TargetId {
        let key = (noun, name, only_for);
        let mut known = self.outside_by_name.get(&key).into_iter().flatten().take(MOST_NAMESAKES).copied();
        let index = known.find(|&index| self.is_within(&self.outside[index].scope, &scope)).unwrap_or_else(|| {
            self.outside_by_name.entry(key).or_default().push(self.outside.len());
            self.outside.push(Outside { noun, name, scope });
            self.outside.len() - 1
        });
        self.pairs.len() + index
    }
}

/// Whether an alias stands for this attribute. Only the alias then names the resource, since one address may cover the
/// instances of an unknown set.
fn has_alias_for(resource: &Resource, attribute: &str) -> bool {
    let mut origins = resource.aliases.iter().filter_map(|alias| Some(alias.as_unknown()?.origin()));
    origins.any(|origin| matches!(origin, Origin::Attribute { name, .. } if **name == *attribute))
}

fn is_arn(name: &Node) -> bool {
    name.known_pieces().next().is_some_and(|start| start.starts_with("arn:"))
}

/// Whether the resource is a `noun`. A type with no noun of its own is matched by the end of its name.
fn is_called(resource: &Resource, noun: &str) -> bool {
    match &resource.kind {
        kind if kind.noun() == noun => true,
        ResourceKind::Other(type_name) if noun != "policy" && !IDENTITY_NOUNS.contains(&noun) => {
            noun == "resource" || folded(type_name).ends_with(&folded(&noun.replace(' ', "")))
        }
        _ => false,
    }
}
