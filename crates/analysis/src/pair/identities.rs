//! Gathers the attachments of each role and user into a [`Directory`].

use policy_diff_core::principal::Identity;
use policy_diff_inventory::{
    Attached, AttachedTo, DefaultPolicy, Document, Listing, Provenance, Resource, ResourceKind, Role, Section,
};
use policy_diff_report::{Cause, IdentityKind, PerSide, Side};
use policy_diff_source::sorting::distinct;
use policy_diff_source::{Guard, Node, Text};
use rustc_hash::FxHashMap;

use super::links::documents_of;
use super::organisation::Organisation;
use super::placement::{ItemKey, Placement};
use super::placing::Placed;
use super::remarks::RemarkKind;
use super::sides::Sides;
use super::targets::{Naming, TargetId, Targets};
use crate::changeset::Content;
use crate::directory::{Directory, Held, HeldAs, Holdings, PairedIdentity, Shared};

/// The limit for all identities together. Attachments beyond it count as not shown.
const MOST_HELD: usize = 500_000;

const ATTACHED_ELSEWHERE: &str = "Policies that something outside the input attaches are not counted.";
const EXCLUSIVE: &str = "A list removes whatever it does not name, and the input does not show what that is.";
const IMPORTED: &str = "It is imported, and the input does not show what it had before.";

struct Gatherer<'a, 'p> {
    sides: Sides<'a>,
    targets: &'p Targets<'a>,
    on: FxHashMap<(Side, TargetId), Vec<&'p Placement<'a>>>,
    documents: Vec<Document>,
    by_content: FxHashMap<(Node, Option<Node>, Guard, bool), usize>,
    /// A cache, so that a long managed policy is hashed once however many identities hold it.
    by_policy: FxHashMap<(Side, TargetId, Guard), Vec<usize>>,
    held: usize,
}

pub fn directory<'a>(sides: Sides<'a>, targets: &mut Targets<'a>, placed: &Placed<'a>) -> Directory {
    let mut doubts = doubts(targets, placed);
    let targets = &*targets;
    let identities: Vec<_> = (0..targets.count()).filter_map(|id| Some((id, kind_of(targets, id)?))).collect();
    if identities.is_empty() {
        return Directory::default();
    }
    let mut on: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let staying = placed.staying.iter().flat_map(|each| Side::BOTH.map(|side| (side, each)));
    for (side, each) in placed.compared.iter().map(|each| (each.side, each)).chain(staying) {
        on.entry((side, each.target)).or_default().push(each);
    }
    let (by_content, by_policy) = Default::default();
    let mut gatherer = Gatherer { sides, targets, on, documents: Vec::new(), by_content, by_policy, held: 0 };
    let organisation = Organisation::of(sides, placed.compared.iter().chain(&placed.staying));
    let stated = identities.iter().filter_map(|(id, _)| targets.pairs.get(*id)?.latest()?.scope.account.clone());
    let usual = match &distinct(stated)[..] {
        [only] => Some(only.clone()),
        _ => sides.account.map(Text::from),
    };
    let one_sided = distinct(placed.one_sided.iter().map(|each| each.target));
    let identity = |(id, kind)| {
        let mut own = gatherer.identity(id, kind, usual.as_ref(), &organisation);
        own.hides_policies |= one_sided.binary_search(&id).is_ok();
        PairedIdentity { doubt: doubts.remove(&id).or(own.doubt), ..own }
    };
    let identities = identities.into_iter().map(identity).collect();
    let is_whole_account = sides.are_both(Provenance::Aws) && Side::BOTH.iter().all(|side| lists_all(sides, *side));
    Directory { prefix: String::new(), identities, documents: gatherer.documents, is_whole_account }
}

fn kind_of(targets: &Targets, id: TargetId) -> Option<IdentityKind> {
    let noun = match (targets.outside(id), targets.pairs.get(id)) {
        (Some(outside), _) => outside.noun,
        (_, Some(pair)) if pair.is_compared() && pair.sides.iter().flatten().all(|own| own.kind.is_identity()) => {
            pair.latest()?.kind.noun()
        }
        _ => return None,
    };
    [IdentityKind::Role, IdentityKind::User].into_iter().find(|kind| kind.noun() == noun)
}

fn lists_all(sides: Sides, side: Side) -> bool {
    let inventory = sides.inventories[side];
    inventory.listing == Listing::Whole && inventory.next_step.is_none() && sides.proves_absence(side)
}

/// The effects of the change on each identity that its attachments do not show.
fn doubts<'a>(targets: &mut Targets<'a>, placed: &Placed) -> FxHashMap<TargetId, (Cause, String)> {
    let mut doubts = FxHashMap::default();
    for remark in &placed.remarks {
        if let RemarkKind::Part(part) = &remark.kind
            && let Content::Gap(cause, why) = &part.content
        {
            doubts.insert(remark.target, (*cause, why.clone()));
        }
    }
    for (by, pair) in targets.pairs.iter().enumerate() {
        let PerSide { before, after } = pair.sides.map(|side| side?.exclusive.as_ref());
        let Some(new) = after else { continue };
        // The attachments that a list names have placements, so an edit to those is already seen.
        let is_seen = before.is_some_and(|old| new.section == Section::Attached || old.listed == new.listed);
        if let AttachedTo::Other { noun, name, .. } = &new.target
            && !is_seen
        {
            let target = targets.resolve(Naming { side: Side::After, by, noun, name });
            let was_there = !targets.guard(target, Side::Before).is_never();
            doubts.extend(was_there.then(|| (target, (Cause::Reference, EXCLUSIVE.to_owned()))));
        }
    }
    doubts
}

fn arn_of(resource: &Resource) -> Option<Text> {
    resource.aliases.iter().filter_map(Node::as_str).find(|alias| alias.starts_with("arn:")).map(Text::from)
}

impl<'a, 'p> Gatherer<'a, 'p> {
    fn identity(
        &mut self,
        id: TargetId,
        kind: IdentityKind,
        usual_account: Option<&Text>,
        organisation: &Organisation<'a, 'p>,
    ) -> PairedIdentity {
        let resources = PerSide::from_fn(|side| self.targets.resource(id, side));
        let scope = self.targets.scope(id);
        let bare = PerSide::from_fn(|side| self.bare(id, kind, side));
        let in_arn = bare.iter().flatten().find_map(|own| Some(Identity::parse(own.arn.as_ref()?)?.account.into()));
        let is_imported = resources.before.is_none() && resources.after.is_some_and(|own| own.is_imported);
        let is_live = self.sides.inventories.iter().any(|side| side.provenance == Provenance::Aws);
        // A tool lists every attachment of an identity that it creates or destroys.
        let comes_or_goes = bare.iter().any(Option::is_none) && self.sides.events().is_some();
        let is_listed = comes_or_goes
            || Side::BOTH
                .into_iter()
                .all(|side| self.sides.inventories[side].provenance == Provenance::Aws || lists_all(self.sides, side));
        let shows = |section: Section| {
            is_listed && id < self.targets.pairs.len() && resources.iter().flatten().all(|own| own.shows(&section))
        };
        let mut identity = PairedIdentity {
            kind,
            sides: bare,
            account: in_arn.or(scope.account).or(usual_account.cloned()),
            provider: scope.provider,
            hides_policies: !(shows(Section::Inline)
                && shows(Section::Attached)
                && (kind == IdentityKind::Role || shows(Section::Groups))),
            hides_boundary: !shows(Section::Boundary),
            doubt: is_imported.then(|| (Cause::MissingDocument, IMPORTED.to_owned())),
            assumptions: Vec::from_iter((!is_live).then_some(ATTACHED_ELSEWHERE)),
        };
        let (binding, assumed) = organisation.binding(&identity);
        identity.assumptions.extend(assumed);
        for side in Side::BOTH {
            let Some(own) = &mut identity.sides[side] else { continue };
            identity.hides_policies |= !self.add_all_on(id, side, &own.guard.clone(), None, own);
            for (layer, placement) in binding.iter().filter(|(_, each)| self.on_side(side, each)).collect::<Vec<_>>() {
                identity.hides_policies |= !self.add(placement, *layer, &Guard::always(), None, own);
            }
        }
        identity
    }

    fn on_side(&self, side: Side, placement: &Placement) -> bool {
        self.on.get(&(side, placement.target)).into_iter().flatten().any(|each| std::ptr::eq(*each, placement))
    }

    /// The identity without its policies. If a side merely fails to list it, it is copied from the other side.
    fn bare(&self, id: TargetId, kind: IdentityKind, side: Side) -> Option<Holdings> {
        let is_marked = |each: &&Placement| matches!(each.attachment.to, AttachedTo::Other { is_sensitive: true, .. });
        let is_marked = Side::BOTH.iter().filter_map(|side| self.on.get(&(*side, id))).flatten().any(is_marked);
        let own = match self.targets.outside(id) {
            Some(outside) => &Resource {
                name: Some(outside.name.clone()),
                aliases: vec![outside.name.clone()],
                ..Resource::new(
                    &format!("{}/{}", kind.noun(), outside.name.shown()),
                    ResourceKind::Document,
                    outside.name.span,
                )
            },
            None => {
                let is_there = |other: &&Resource| {
                    !self.sides.proves_absence(side) || (side == Side::After && self.sides.leaves_behind(other))
                };
                self.targets.resource(id, side).or(self.targets.resource(id, side.other()).filter(is_there))?
            }
        };
        let is_recorded = matches!(self.sides.inventories[side].provenance, Provenance::Aws | Provenance::State);
        Some(Holdings {
            address: own.address.clone(),
            name: own.name.clone(),
            path: own.path.clone(),
            arn: arn_of(own),
            tags: own.tags.clone(),
            shows_all_tags: is_recorded
                && lists_all(self.sides, side)
                && own.kind.is_identity()
                && own.shows(&Section::Attached),
            is_marked,
            guard: own.guard.clone(),
            policies: Vec::new(),
            shared: Vec::new(),
        })
    }

    /// Adds the attachments of an identity, or of the group that `member` puts it in. Returns whether all were added.
    fn add_all_on(
        &mut self,
        target: TargetId,
        side: Side,
        guard: &Guard,
        member: Option<&Held>,
        own: &mut Holdings,
    ) -> bool {
        let mut is_all = true;
        for placement in self.on.get(&(side, target)).cloned().unwrap_or_default() {
            let layer = match placement.attachment.role {
                Role::Identity => HeldAs::Grant,
                Role::Boundary => HeldAs::Boundary,
                Role::Trust => HeldAs::Trust,
                _ => continue,
            };
            is_all &= self.add(placement, layer, guard, member, own);
        }
        is_all
    }

    fn add(
        &mut self,
        placement: &Placement,
        layer: HeldAs,
        guard: &Guard,
        member: Option<&Held>,
        own: &mut Holdings,
    ) -> bool {
        self.held += 1;
        let (side, guard) = (placement.side, guard.and(&placement.guard));
        let declarer = self.targets.resource(placement.declared_by, side).filter(|_| self.held <= MOST_HELD);
        let Some(declarer) = declarer else { return false };
        let held = |span, document| {
            let sources = member.iter().flat_map(|link| link.sources.clone()).chain([(span, declarer.address.clone())]);
            let is_marked = placement.attachment.is_sensitive || member.is_some_and(|link| link.is_marked);
            Held { layer, document, sources: sources.collect(), is_marked }
        };
        match (&placement.attachment.policy, placement.item) {
            (Attached::Inline(document), _) => {
                own.policies.push(held(document.root.span, self.number(document.clone().guarded_by(&guard))))
            }
            (Attached::Managed(name), ItemKey::Link(id)) => {
                let policy = self.targets.resource(id, side).filter(|policy| policy.kind == ResourceKind::Policy);
                for document in self.managed(side, id, name, policy, &guard) {
                    let mut held = held(name.span, document);
                    if let Some(policy) = policy {
                        held.sources.extend(policy.documents().map(|own| (own.root.span, policy.address.clone())));
                        held.is_marked |= policy.attachments.iter().any(|each| each.is_sensitive);
                    }
                    own.policies.push(held);
                }
                let is_customers = !name.mentions(":aws:policy/") && layer == HeldAs::Grant;
                own.shared.extend(is_customers.then(|| shared(false, name, policy)));
            }
            (Attached::Group(name), ItemKey::Link(id)) if member.is_none() => {
                let group = self.targets.resource(id, side);
                own.shared.push(shared(true, name, group));
                // A group outside the input is one unknown document, the same for each of its members.
                let link = held(name.span, self.number(Document::named_by(name).guarded_by(&guard)));
                own.policies.extend(group.is_none().then(|| link.clone()));
                return self.add_all_on(id, side, &guard, Some(&link), own);
            }
            _ => {}
        }
        true
    }

    fn managed(
        &mut self,
        side: Side,
        id: TargetId,
        name: &Node,
        policy: Option<&Resource>,
        guard: &Guard,
    ) -> Vec<usize> {
        let key = (side, id, guard.clone());
        if let Some(known) = self.by_policy.get(&key) {
            return known.clone();
        }
        let documents = match policy.map(documents_of) {
            // An organisation's tag or backup policy holds no statements.
            Some(own) if !own.is_empty() || policy.is_some_and(|own| own.type_name.contains("rganizations")) => own,
            _ if name.as_str() == Some("p-FullAWSAccess") => {
                Vec::from_iter(DefaultPolicy::FullAccess.document(&[], None))
            }
            _ => vec![Document::named_by(name)],
        };
        let numbers: Vec<_> = documents.into_iter().map(|own| self.number(own.guarded_by(guard))).collect();
        self.by_policy.entry(key).or_insert(numbers).clone()
    }

    fn number(&mut self, document: Document) -> usize {
        let key = (document.root.clone(), document.name.clone(), document.guard.clone(), document.is_foreseen());
        *self.by_content.entry(key).or_insert_with(|| {
            self.documents.push(document);
            self.documents.len() - 1
        })
    }
}

fn shared(is_group: bool, name: &Node, resource: Option<&Resource>) -> Shared {
    Shared {
        is_group,
        address: resource.map(|own| own.address.clone()).unwrap_or_default(),
        name: resource.map_or(Some(name), |own| own.name.as_ref()).cloned(),
        arn: resource.and_then(arn_of).or(name.as_str().filter(|name| name.starts_with("arn:")).map(Text::from)),
    }
}
