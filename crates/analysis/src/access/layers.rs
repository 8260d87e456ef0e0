//! Pools an identity's policies into the statements of each side, each in the cap that it belongs to.

use std::rc::Rc;

use policy_diff_core::{Clause, Effect, MAX_CAPS, Statement, Target, UnknownText};
use policy_diff_inventory::Role;
use policy_diff_report::{Layer, PerSide, Side};
use policy_diff_source::sorting::{distinct, grouped};
use policy_diff_source::{Guard, Node, Origin, Span, Unknown};

use super::holder::Holder;
use super::shelf::Shelf;
use crate::directory::{HeldAs, Holdings, PairedIdentity};
use crate::load::{Loaded, no_cap};
use crate::twins::same_statement;

#[derive(Default)]
pub struct Layers {
    pub loaded: Loaded,
    /// Indexed by cap number.
    pub caps: Vec<Layer>,
    /// Noun phrases for what the input does not show.
    pub unseen: Vec<String>,
}

impl Layers {
    /// The after side's statements of one cap, or of the identity's own policies for `None`, as a standalone policy.
    pub fn alone(&self, cap: Option<u8>) -> Vec<Statement> {
        let own = self.loaded.statements.after.iter().filter(|own| own.cap == cap);
        own.map(|own| Statement { cap: None, ..own.clone() }).collect()
    }
}

/// With `is_as_shown`, a policy that the input does not show is taken to grant and to stop nothing.
pub fn pooled(holder @ &Holder { shelf, identity, .. }: &Holder, is_as_shown: bool) -> Layers {
    let mut pooler =
        Pooler { holder, shelf, identity, contents: identity.contents(), is_as_shown, layers: Layers::default() };
    pooler.grants();
    pooler.boundary();
    pooler.organisation();
    Layers { unseen: distinct(pooler.layers.unseen.into_iter()), ..pooler.layers }
}

/// Whether some level of the organisation has Allows, but none that allows everything.
pub fn has_allow_list(shelf: &Shelf, identity: &Holdings) -> bool {
    let levels = identity.policies.iter().filter(|held| matches!(held.layer, HeldAs::ServiceControl { .. }));
    let statements = levels.flat_map(|held| shelf.get(held.document).statements.iter().map(|own| (held.layer, own)));
    grouped(statements.collect()).into_iter().any(|(_, own)| is_allow_list(own.into_iter()))
}

fn is_allow_list<'s>(statements: impl Iterator<Item = &'s Statement>) -> bool {
    let (mut allows, open) =
        (statements.filter(|own| own.effect == Effect::Allow).peekable(), no_cap(Role::ServiceControl));
    allows.peek().is_some() && !allows.any(|own| same_statement(own, &open))
}

struct Pooler<'a> {
    holder: &'a Holder<'a>,
    shelf: &'a Shelf<'a>,
    identity: &'a PairedIdentity,
    contents: PerSide<Vec<(HeldAs, usize)>>,
    is_as_shown: bool,
    layers: Layers,
}

/// An unknown that is equal on both sides.
fn unknown(what: &str) -> Rc<UnknownText> {
    UnknownText::whole(&Unknown::missing(Node::text(what, Span::BUILT_IN)))
}

/// Makes the statement depend on a condition that the input does not show.
fn perhaps(mut statement: Statement, what: &str) -> Statement {
    statement.clauses.insert(0, Clause::of(Target::Tests(unknown(what)), []));
    statement
}

impl Pooler<'_> {
    fn grants(&mut self) {
        for side in Side::BOTH.into_iter().filter(|side| self.identity.sides[*side].is_some()) {
            let mut statements = self.statements(side, HeldAs::Grant).0;
            if self.identity.hides_policies && !self.is_as_shown {
                statements.push(Statement::unknown(unknown("its other policies"), Span::BUILT_IN));
                self.layers.unseen.push("its other policies".into());
            }
            self.add(side, None, statements);
        }
    }

    fn boundary(&mut self) {
        let has_one = self.contents.iter().flatten().any(|(layer, _)| *layer == HeldAs::Boundary);
        let may_have_one = !has_one && self.identity.hides_boundary && !self.is_as_shown;
        if !has_one && !may_have_one {
            return;
        }
        let cap = self.new_cap(Layer::Boundary);
        for side in Side::BOTH {
            let (mut statements, is_there) = self.statements(side, HeldAs::Boundary);
            statements.push(match () {
                () if may_have_one => Statement::unknown(unknown("its boundary"), Span::BUILT_IN),
                () if is_there.is_always() => Statement::inert(None),
                () => no_cap(Role::Boundary).guarded_by(is_there.not()),
            });
            self.add(side, cap, statements);
        }
        self.layers.unseen.extend(may_have_one.then(|| "whether it has a boundary".into()));
    }

    /// Each level must allow a request. A level with only Denies has FullAWSAccess, so all Denies share one cap.
    fn organisation(&mut self) {
        let mut for_denies = None;
        for layer in distinct(self.contents.iter().flatten().map(|(layer, _)| *layer)) {
            let HeldAs::ServiceControl { level, is_sure } = layer else { continue };
            self.layers
                .unseen
                .extend((!is_sure).then(|| "whether a service control policy is over its account".into()));
            let for_denies = *for_denies.get_or_insert_with(|| {
                let cap = self.new_cap(Layer::ServiceControl);
                Side::BOTH.into_iter().for_each(|side| self.add(side, cap, vec![no_cap(Role::ServiceControl)]));
                cap
            });
            let mut allows = PerSide::from_fn(|side| self.statements(side, layer).0);
            for side in Side::BOTH {
                let denies = allows[side].extract_if(.., |own| own.effect != Effect::Allow);
                let binds = |own| if is_sure { own } else { perhaps(own, &format!("under {level}")) };
                let denies = denies.filter(|_| is_sure || !self.is_as_shown).map(binds).collect();
                self.add(side, for_denies, denies);
            }
            self.allow_list(level, allows);
        }
    }

    /// A level with Allows of its own may or may not have FullAWSAccess beside them.
    fn allow_list(&mut self, level: usize, allows: PerSide<Vec<Statement>>) {
        let open = no_cap(Role::ServiceControl);
        let is_list = allows.as_ref().map(|side| is_allow_list(side.iter()));
        if self.is_as_shown || !(is_list.before || is_list.after) {
            return;
        }
        self.layers.unseen.push("whether FullAWSAccess is still attached".into());
        let has_room = self.layers.caps.len() < usize::from(MAX_CAPS);
        let cap = if has_room { self.new_cap(Layer::ServiceControl) } else { None };
        for (side, mut statements) in Side::BOTH.into_iter().zip(allows) {
            statements.push(if is_list[side] {
                perhaps(open.clone(), &format!("full access at {level}"))
            } else {
                open.clone()
            });
            // With no cap number left, the level is treated as a Deny that may stop anything.
            let stops = || perhaps(Statement { effect: Effect::Deny, ..open.clone() }, &format!("{level} {side}"));
            self.add(side, cap, if has_room { statements } else { vec![stops()] });
        }
    }

    fn new_cap(&mut self, layer: Layer) -> Option<u8> {
        self.layers.caps.push(layer);
        u8::try_from(self.layers.caps.len() - 1).ok()
    }

    /// The layer's statements, and the condition under which any of its documents is in force.
    fn statements(&mut self, side: Side, layer: HeldAs) -> (Vec<Statement>, Guard) {
        let (mut statements, mut is_there) = (Vec::new(), Guard::never());
        for &(_, index) in self.contents[side].iter().filter(|(own, _)| *own == layer) {
            let (document, shelved) = (&self.shelf.directory.documents[index], self.shelf.get(index));
            let is_unseen = shelved.statements.iter().any(Statement::is_unknown);
            let missing = document.root.as_unknown().filter(|root| *root.origin() == Origin::Missing);
            let missing = missing.filter(|_| is_unseen).and_then(|root| root.operands().first());
            self.layers.unseen.extend(missing.map(|name| format!("what {} holds", name.shown())));
            let counted = shelved.statements.iter().filter(|own| !(self.is_as_shown && own.is_unknown()));
            statements.extend(counted.filter_map(|own| self.holder.applied(side, own)));
            if !(self.is_as_shown && is_unseen) {
                is_there = is_there.or(&document.guard);
            }
            self.layers.loaded.managed_date = shelved.managed_date.clone().or(self.layers.loaded.managed_date.take());
        }
        (statements, is_there)
    }

    fn add(&mut self, side: Side, cap: Option<u8>, statements: Vec<Statement>) {
        self.layers.loaded.statements[side].extend(statements.into_iter().map(|own| Statement { cap, ..own }));
    }
}
