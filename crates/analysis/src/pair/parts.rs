//! Makes a part of each pool: its documents or links, its name, and the identity that holds it.

use policy_diff_inventory::policy::names_principals;
use policy_diff_inventory::{Attachment, Document, Provenance, ResourceKind, Role, Sameness, Section, StandIn};
use policy_diff_report::{Cause, PerSide, PolicyKind, Reason, Side};
use policy_diff_source::wording::some_of;
use policy_diff_source::{Guard, Node, Origin, Span, Text, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use super::defaults;
use super::links::Library;
use super::placement::{ItemKey, Placement};
use super::pools::{Pool, PoolKey, pools};
use super::public_access::PublicAccessBlocks;
use super::remarks::{Remark, RemarkKind, noise};
use super::sides::Sides;
use super::targets::{TargetId, Targets};
use crate::changeset::{Content, HeldBy, Link, LinkKind, PairedPart, Relation, Writer};

/// A part, and where it belongs.
pub struct PlacedPart {
    /// The pair whose subject shows it.
    pub shown_on: usize,
    /// The pairs that declare it or that it is put on.
    pub rests_on: Vec<usize>,
    pub part: PairedPart,
}

struct PartMaker<'a, 'p> {
    targets: &'p Targets<'a>,
    library: Library<'a, 'p>,
    sides: Sides<'a>,
    /// For each policy or group, the identities that hold it on both sides.
    kept_by: FxHashMap<TargetId, Vec<TargetId>>,
    /// The kinds of the resources that only the after side has.
    arriving_kinds: FxHashSet<&'a ResourceKind>,
    blocks: PublicAccessBlocks,
}

pub fn of_pools<'a>(
    sides: Sides<'a>,
    targets: &Targets<'a>,
    placements: &[Placement<'a>],
    remarks: &mut Vec<Remark>,
) -> Vec<PlacedPart> {
    let pools = pools(sides, targets, placements);
    let arriving = targets.pairs.iter().filter(|pair| pair.sides.before.is_none()).filter_map(|pair| pair.sides.after);
    let mut maker = PartMaker {
        targets,
        sides,
        library: Library::new(sides, targets, placements),
        kept_by: FxHashMap::default(),
        arriving_kinds: arriving.map(|own| &own.kind).collect(),
        blocks: PublicAccessBlocks::of(targets, placements),
    };
    for pool in pools.iter().filter(|pool| pool.key.is_link) {
        let guards = PerSide::from_fn(|side| pool.guards(side));
        for (item, guard) in &guards.before {
            if let (ItemKey::Link(policy), Some(later)) = (item, guards.after.get(item)) {
                // A policy can account for a holder's edits only if it is attached whenever it exists.
                let is_sure = |side: Side, own: &Guard| targets.guard(*policy, side).implies(own);
                let is_held = *pool.key.section == Section::Attached
                    && is_sure(Side::Before, guard)
                    && is_sure(Side::After, later);
                maker.kept_by.entry(*policy).or_default().extend(pool.targets.iter().filter(|_| is_held));
            }
        }
    }
    let mut parts: Vec<_> = pools.iter().map(|pool| (pool, maker.part(pool))).collect();
    // A policy does nothing unattached, so one that is added or removed with its attachments is judged through them.
    parts.retain(|(pool, _)| {
        let policy = pool.key.shown_on;
        let is_judged_elsewhere = !pool.key.is_link
            && targets.pairs[policy].both().is_none()
            && maker.library.brought.contains(&policy)
            && !maker.kept_by.contains_key(&policy);
        let ignored = || RemarkKind::ignored(Reason::NoEffect, "The policy is judged where it is attached");
        remarks.extend(is_judged_elsewhere.then(|| Remark { pair: policy, target: policy, kind: ignored() }));
        !is_judged_elsewhere
    });
    let placed = |(pool, part): (&Pool, Option<PairedPart>)| {
        let declarers = pool.placements.iter().flatten().map(|placement| placement.declared_by);
        let rests_on = declarers.chain(pool.targets.iter().copied().filter(|&target| target < targets.pairs.len()));
        Some(PlacedPart { shown_on: pool.key.shown_on, rests_on: rests_on.collect(), part: part? })
    };
    parts.into_iter().filter_map(placed).collect()
}

/// Takes out each document that the other side has too, unless none would be left.
fn leave_out_shared(documents: &mut PerSide<Vec<Document>>) {
    let own = PerSide::from_fn(|side| {
        let mut others: FxHashMap<_, usize> = FxHashMap::default();
        documents[side.other()].iter().for_each(|other| *others.entry((&other.root, &other.guard)).or_default() += 1);
        let own = documents[side].iter().filter(|&document| {
            let left = others.get_mut(&(&document.root, &document.guard));
            left.filter(|left| **left > 0).map(|left| *left -= 1).is_none() || document.is_foreseen()
        });
        own.cloned().collect::<Vec<_>>()
    });
    if own.iter().any(|side| !side.is_empty()) {
        *documents = own;
    }
}

impl<'a> PartMaker<'a, '_> {
    /// `None` when there is nothing to compare.
    fn part(&mut self, pool: &Pool<'_, 'a>) -> Option<PairedPart> {
        let attachments = || pool.all().map(|placement| placement.attachment);
        let mut part = PairedPart {
            role: attachments()
                .map(|attachment| attachment.role)
                .find(|role| *role != Role::Unstated)
                .unwrap_or(Role::Unstated),
            kind: attachments()
                .map(|attachment| attachment.kind)
                .find(|kind| *kind != PolicyKind::Unstated)
                .unwrap_or(PolicyKind::Unstated),
            is_marked: attachments().any(|attachment| attachment.is_sensitive),
            has_unknown_use: self.targets.pairs[pool.key.shown_on]
                .sides
                .iter()
                .flatten()
                .any(|owner| owner.kind == ResourceKind::Call),
            ..PairedPart::new("", Content::Documents(PerSide::default()))
        };
        if part.role == Role::PublicAccessBlock {
            part.assumptions.push(
                "A setting that is on is read as a Deny, and one that is off as an Allow that grants nothing.".into(),
            );
        }
        let content = if part.role.is_cap() && attachments().any(|each| each.role.is_cap() && each.role != part.role) {
            Content::Gap(Cause::Reference, "The policy becomes another kind of cap, which binds other requests.".into())
        } else if pool.key.is_link {
            self.links(pool, &mut part)
        } else {
            Content::Documents(self.documents(pool, &mut part)?)
        };
        part.content = defaults::applied(self.sides, self.targets, pool, content, &mut part)?;
        (part.name, part.bare_name) = self.names(pool, part.is_marked);
        part.lacks_target = self.lacks_target(pool, part.role);
        part.held_by = self.held_by(pool, part.role);
        part.put_on = self.put_on(pool);
        part.new_identity = self.new_identity(pool);
        part.context = self.context(pool);
        part.writer = self.writer(pool);
        part.blocked_by = self.blocks.over(self.targets, pool, &part);
        Some(part)
    }

    fn writer(&self, pool: &Pool) -> Option<Writer> {
        let side = if let Relation::Live(side) = self.sides.relation() { side } else { Side::After };
        let own = self.targets.pairs[pool.all().next()?.declared_by].both()?[side];
        Some(Writer { type_name: own.type_name.clone(), span: own.span, written_at: own.written_at })
    }

    /// For each side, the condition under which the pool's targets do not exist. A removed target counts only if none
    /// of its kind is added, since that may be the same one at a new address.
    fn lacks_target(&self, pool: &Pool, role: Role) -> PerSide<Guard> {
        let is_own = |side: Side, target: &TargetId| {
            let own = self.targets.resource(*target, side.other());
            own.is_some_and(|own| match side {
                _ if own.kind == ResourceKind::Policy || !own.is_compared() => false,
                Side::Before => !own.is_imported,
                Side::After => !self.sides.leaves_behind(own) && !self.arriving_kinds.contains(&own.kind),
            })
        };
        // A resource that only holds a policy stands in for an unnamed target, or for the whole account.
        let is_on_a_thing = |each: &Placement| {
            let own = self.targets.resource(each.declared_by, each.side);
            each.target != each.declared_by || own.is_some_and(|own| own.kind.is_identity() || own.kind.has_own_noun())
        };
        let is_told = matches!(role, Role::Identity | Role::Resource | Role::Trust)
            && self.sides.are_alike()
            && pool.all().all(is_on_a_thing);
        PerSide::from_fn(|side| {
            match is_told && self.sides.proves_absence(side) && pool.targets.iter().all(|target| is_own(side, target)) {
                true => pool.guard_of_targets(self.targets, side).not(),
                false => Guard::never(),
            }
        })
    }

    /// A cap that comes and goes with its target is no change, so it is compared only where both sides have the target.
    fn scope(&self, pool: &Pool, role: Role) -> Guard {
        let exists = PerSide::from_fn(|side| pool.guard_of_targets(self.targets, side));
        let is_compared = role.is_cap() && exists.iter().all(|side| !side.is_never());
        match role {
            _ if !is_compared => Guard::always(),
            // A new bucket is compared with AWS's default.
            Role::PublicAccessBlock => exists.after,
            _ => exists.before.and(&exists.after),
        }
    }

    fn documents(&self, pool: &Pool, part: &mut PairedPart) -> Option<PerSide<Vec<Document>>> {
        let declarer = &self.targets.pairs[pool.all().next()?.declared_by];
        // A session policy that comes or goes with its sessions caps nothing. With no role, it bounds what is gained or
        // lost.
        if part.role == Role::Session && declarer.both().is_none_or(|both| both.before.guard != both.after.guard) {
            let is_role = |attachment: &Attachment| attachment.runs_as().is_some();
            if !declarer.latest()?.attachments.iter().any(is_role) {
                part.role = Role::Unstated;
                part.assumptions.push("The role is taken to allow all that its session policy does.".to_owned());
            } else if declarer.both().is_none() {
                return None;
            }
        }
        let scope = self.scope(pool, part.role);
        let in_force =
            |each: &&Placement| Some(each.attachment.document()?.clone().guarded_by(&each.guard.and(&scope)));
        let mut documents = pool.placements.as_ref().map(|side| side.iter().filter_map(in_force).collect::<Vec<_>>());
        // Documents with principals are each on a different resource, so one cannot cover an edit to another.
        if part.role == Role::Unstated && documents.iter().flatten().any(|document| names_principals(&document.root)) {
            leave_out_shared(&mut documents);
        }
        let empty_blocks =
            pool.placements.as_ref().map(|side| side.iter().filter(|each| each.item == ItemKey::EmptyBlock).count());
        if empty_blocks.before != empty_blocks.after {
            let detail = "An inline policy block without a document grants nothing".to_owned();
            part.ignored.push(noise(Reason::EmptyInlinePolicy, detail));
        }
        for side in Side::BOTH.into_iter().filter(|side| pool.placements[*side].is_empty()) {
            match declarer.sides[side].and_then(|resource| resource.stand_in(pool.key.section)) {
                Some(StandIn::Foreign(_))
                    if documents[side.other()].iter().all(|other| other.root.as_unknown().is_some()) =>
                {
                    return None;
                }
                Some(StandIn::Foreign(value) | StandIn::Unknown(value)) => {
                    let guard = self.targets.guard(pool.all().next()?.declared_by, side).and(&scope);
                    documents[side].push(Document::new(value.clone()).guarded_by(&guard))
                }
                None => {}
            }
        }
        if part.role.is_open_when_absent() && documents.before.is_empty() != documents.after.is_empty() {
            part.assumptions.push("The policy is a cap, so the side without one allows everything.".to_owned());
        }
        let is_late = |document: &Document| document.root.is_unknown_by(&Origin::AfterApply) || document.is_foreseen();
        let late = pool.placements.after.iter().find(|each| each.attachment.document().is_some_and(is_late));
        for pending in late
            .and_then(|late| self.targets.resource(late.declared_by, Side::After))
            .iter()
            .flat_map(|late| &late.pending)
        {
            part.pending.extend(pending.document().cloned());
            part.is_marked |= pending.is_sensitive;
        }
        Some(documents)
    }

    fn links(&mut self, pool: &Pool<'_, 'a>, part: &mut PairedPart) -> Content {
        let (kind, what) = match pool.key.section {
            _ if part.role == Role::Boundary => (LinkKind::Boundary, "boundaries"),
            _ if pool.all().all(|each| each.attachment.runs_as().is_some()) => (LinkKind::Role, "roles"),
            Section::Groups => (LinkKind::Group, "groups"),
            _ => (LinkKind::Attachment, "attached policies"),
        };
        let mut links = PerSide::<Vec<_>>::default();
        let (scope, guards) = (self.scope(pool, part.role), PerSide::from_fn(|side| pool.guards(side)));
        for side in Side::BOTH {
            let mut seen = FxHashSet::default();
            for placement in pool.placements[side].iter().filter(|placement| seen.insert(placement.item)) {
                let own = guards[side][&placement.item].and(&scope);
                let guard = guards[side.other()].get(&placement.item).map_or(own.clone(), |other| own.and_not(other));
                if guard.is_never() {
                    continue;
                }
                if let Some(other) = self.library.also_runs_as(placement) {
                    part.ignored
                        .push(noise(Reason::AlreadyCovered, format!("{} runs as the same role", other.address)));
                } else if let Some((link, is_marked)) = self.library.link(placement, pool, &guard) {
                    part.is_marked |= is_marked;
                    links[side]
                        .push(Link { is_on_both_sides: guards[side.other()].contains_key(&placement.item), ..link });
                }
            }
        }
        let is_filled = |link: &Link| link.documents.iter().any(|document| document.root.as_unknown().is_none());
        if kind == LinkKind::Group && !self.sides.are_both(Provenance::Aws) && links.iter().flatten().any(is_filled) {
            part.assumptions.push("A group is taken to have only the policies that the input puts on it.".to_owned());
        } else if kind == LinkKind::Role && links.iter().all(|side| !side.is_empty()) {
            let assumed = "A role is taken to have only the policies that the input puts on it. Policies elsewhere \
                           that name it are not compared.";
            part.assumptions.push(assumed.to_owned());
        }
        let declarer = pool.all().next().map(|first| &self.targets.pairs[first.declared_by]);
        // An unknown role already has a link.
        let declarer = declarer.filter(|_| kind != LinkKind::Role);
        for side in Side::BOTH.into_iter().filter(|side| pool.placements[*side].is_empty()) {
            if let Some(StandIn::Unknown(value)) =
                declarer.and_then(|pair| pair.sides[side]?.stand_in(pool.key.section))
            {
                links[side].push(Link::new(value.clone(), vec![Document::new(value.clone())], &scope));
            }
        }
        let order =
            pool.placements.as_ref().map(|side| side.iter().map(|placement| placement.item).collect::<Vec<_>>());
        let comes_and_goes =
            |target: &TargetId| self.targets.pairs.get(*target).is_some_and(|pair| pair.both().is_none());
        let is_shown = |link: &Link| link.name.as_unknown().is_none_or(Unknown::is_expression);
        let has_identity =
            pool.targets.iter().all(|&target| self.targets.is_identity(target)) || links.iter().flatten().all(is_shown);
        if links.iter().all(Vec::is_empty) && order.before != order.after && order.before.len() == order.after.len() {
            part.ignored.push(noise(Reason::ListOrder, format!("The {what} are in another order")));
        } else if kind == LinkKind::Boundary && pool.targets.iter().all(comes_and_goes) && has_identity {
            let names: Vec<_> =
                std::mem::take(&mut links).into_iter().flatten().map(|link| link.name.shown()).collect();
            let detail = format!("The boundary {} comes and goes with the identity that it caps", some_of(&names));
            part.ignored.extend((!names.is_empty()).then_some(noise(Reason::NoEffect, detail)));
        }
        Content::Links(kind, links)
    }

    /// The part's name, and the same without anything that was read from a value.
    fn names(&self, pool: &Pool, is_marked: bool) -> (String, String) {
        let PoolKey { shown_on, section, .. } = pool.key;
        // The rest of a path is made of the value's own keys.
        let attribute =
            pool.all().next().map(|first| &*first.attachment.attribute).filter(|_| matches!(section, Section::Path(_)));
        let bare_name = attribute.unwrap_or(section.name());
        let mut name = if is_marked { bare_name } else { section.name() }.to_owned();
        let is_one_sided = pool.placements.iter().any(Vec::is_empty);
        if is_one_sided && pool.targets != [shown_on] {
            let is_secret = pool.has_secret_target();
            let labels: Vec<_> = pool.targets.iter().map(|&target| self.label(target, is_secret)).collect();
            name += &format!(" of {}", some_of(&labels));
        }
        (name, bare_name.to_owned())
    }

    fn label(&self, target: TargetId, is_secret: bool) -> String {
        let (noun, name) =
            match (self.targets.outside(target), self.targets.pairs.get(target).and_then(|pair| pair.latest())) {
                (Some(outside), _) => (outside.noun, Some(outside.name)),
                (_, Some(resource)) if resource.name.is_some() => (resource.kind.noun(), resource.name.as_ref()),
                (_, resource) => return resource.map_or_else(String::new, |resource| resource.address.to_string()),
            };
        match name.filter(|name| !is_secret && name.as_unknown().is_none_or(Unknown::is_expression)) {
            Some(name) => format!("{noun} {}", name.shown()),
            None => format!("an unnamed {noun}"),
        }
    }

    fn put_on(&self, pool: &Pool) -> Option<String> {
        let [target] = pool.targets[..] else { return None };
        let own = self.targets.pairs.get(target)?.latest()?;
        let path = own.path.as_ref().map_or(Some("/"), Node::as_str)?;
        let is_caller = matches!(own.kind, ResourceKind::Role | ResourceKind::User);
        own.name.as_ref()?.as_str().filter(|_| is_caller).map(|name| format!("{}{path}{name}", own.kind.noun()))
    }

    fn new_identity(&self, pool: &Pool) -> Option<Text> {
        let [target] = pool.targets[..] else { return None };
        let PerSide { before: None, after: Some(own) } = self.targets.pairs.get(target)?.sides else { return None };
        own.kind.is_identity().then(|| own.address.clone())
    }

    fn context(&self, pool: &Pool) -> Vec<Node> {
        let name = |target: &usize| match self.targets.outside(*target) {
            Some(outside) => Some(outside.name.clone()),
            None => self.targets.pairs[*target].latest()?.name.clone(),
        };
        let provider = |target: &usize| Some(self.targets.scope(*target).provider?.at(Span::BUILT_IN));
        let mut context: Vec<_> = pool.targets.iter().flat_map(|own| [name(own), provider(own)]).flatten().collect();
        // A boundary that is added with its identity is in no part, so it goes in the context.
        let new = pool.targets.iter().filter(|own| self.targets.resource(**own, Side::Before).is_none());
        let attachments =
            new.filter_map(|own| self.targets.resource(*own, Side::After)).flat_map(|own| &own.attachments);
        context.extend(attachments.filter(|own| own.role == Role::Boundary).filter_map(Attachment::written).cloned());
        context
    }

    fn held_by(&self, pool: &Pool, role: Role) -> HeldBy {
        let is_sure = |pair: usize| self.targets.pairs.get(pair).is_none_or(|pair| pair.sameness == Sameness::Same);
        let is_certain = (role == Role::Identity || *pool.key.section == Section::Grants)
            && pool.all().all(|each| is_sure(each.declared_by) && is_sure(each.target));
        match (pool.key.section, &pool.targets[..]) {
            _ if !is_certain => HeldBy::Nobody,
            (Section::Inline | Section::Attached | Section::Groups, &[target]) if self.targets.is_identity(target) => {
                HeldBy::Only(target)
            }
            (Section::Grants, &[target]) => HeldBy::Only(target),
            (Section::Policy, &[policy])
                if self.targets.pairs.get(policy).is_some_and(|pair| pair.both().is_some()) =>
            {
                self.kept_by.get(&policy).map_or(HeldBy::Nobody, |holders| HeldBy::AmongOthers(holders.clone()))
            }
            _ => HeldBy::Nobody,
        }
    }
}
