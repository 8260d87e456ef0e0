//! Pools an identity's policies into the statements of each side, each in the cap that it belongs to.

use policy_diff_core::{Clause, Effect, MAX_CAPS, Statement, Target, UnknownText};
use policy_diff_inventory::Role;
use policy_diff_report::{Layer, PerSide, Side};
use policy_diff_source::sorting::distinct;
use policy_diff_source::{Guard, Node, Span, Unknown};

use super::shelf::Shelf;
use crate::directory::{HeldAs, PairedIdentity};
use crate::load::{Loaded, no_cap};

#[derive(Default)]
pub struct Layers {
    pub loaded: Loaded,
    /// By their numbers.
    pub caps: Vec<Layer>,
    /// What the input does not show, each as a noun.
    pub unseen: Vec<String>,
}

/// With `is_as_shown`, a policy that the input does not show is taken to grant and to stop nothing.
pub fn pooled(shelf: &Shelf, identity: &PairedIdentity, is_as_shown: bool) -> Layers {
    let mut pooler = Pooler { shelf, identity, contents: identity.contents(), is_as_shown, layers: Layers::default() };
    pooler.grants();
    pooler.boundary();
    pooler.organisation();
    Layers { unseen: distinct(pooler.layers.unseen.into_iter()), ..pooler.layers }
}

struct Pooler<'a> {
    shelf: &'a Shelf<'a>,
    identity: &'a PairedIdentity,
    contents: PerSide<Vec<(HeldAs, usize)>>,
    is_as_shown: bool,
    layers: Layers,
}

/// The same on both sides.
fn unknown(what: &str) -> std::rc::Rc<UnknownText> {
    UnknownText::whole(&Unknown::missing(Node::text(what, Span::BUILT_IN)))
}

/// The statement, if something holds that the input does not show.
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

    /// Each level must allow a request. One that only denies has FullAWSAccess; one with Allows of its own may not.
    fn organisation(&mut self) {
        let layers = self.contents.iter().flatten().map(|(layer, _)| *layer);
        for layer in distinct(layers) {
            let HeldAs::ServiceControl { level, is_sure } = layer else { continue };
            let is_over = self.layers.caps.len() == usize::from(MAX_CAPS);
            let cap = if is_over { None } else { self.new_cap(Layer::ServiceControl) };
            if !is_sure || is_over {
                self.layers.unseen.push("whether a service control policy is over its account".into());
            }
            for side in Side::BOTH {
                let (statements, _) = self.statements(side, layer);
                let (allows, others): (Vec<_>, Vec<_>) =
                    statements.into_iter().partition(|own| own.effect == Effect::Allow);
                let binds = |own| if is_sure { own } else { perhaps(own, &format!("under {level}")) };
                let (open, deny) = (no_cap(Role::ServiceControl), |own| Statement { effect: Effect::Deny, ..own });
                let is_list = !allows.is_empty() && !allows.iter().any(|own| crate::twins::same_statement(own, &open));
                self.layers.unseen.extend(is_list.then(|| "whether FullAWSAccess is still attached".into()));
                let open = if is_list { perhaps(open, &format!("full access at {level}")) } else { open };
                let statements = match is_over {
                    true if self.is_as_shown => Vec::new(),
                    // There is no cap left for it, so it may stop anything.
                    true => vec![perhaps(deny(no_cap(Role::ServiceControl)), &format!("{level} {side:?}"))],
                    false if self.is_as_shown && (!is_sure || is_list) => {
                        others.into_iter().filter(|_| is_sure).chain([no_cap(Role::ServiceControl)]).collect()
                    }
                    false => others.into_iter().map(binds).chain(allows).chain([open]).collect(),
                };
                self.add(side, cap, statements);
            }
        }
    }

    fn new_cap(&mut self, layer: Layer) -> Option<u8> {
        self.layers.caps.push(layer);
        u8::try_from(self.layers.caps.len() - 1).ok()
    }

    /// Also where any of their documents is in force.
    fn statements(&mut self, side: Side, layer: HeldAs) -> (Vec<Statement>, Guard) {
        let (mut statements, mut is_there) = (Vec::new(), Guard::never());
        for &(_, index) in self.contents[side].iter().filter(|(own, _)| *own == layer) {
            let (document, shelved) = (&self.shelf.directory.documents[index], self.shelf.get(index));
            let is_unseen = shelved.statements.iter().any(Statement::is_unknown);
            let missing =
                document.root.as_unknown().filter(|root| *root.origin() == policy_diff_source::Origin::Missing);
            let missing = missing.filter(|_| is_unseen).and_then(|root| root.operands().first());
            self.layers.unseen.extend(missing.map(|name| format!("what {} holds", name.shown())));
            statements.extend(shelved.statements.iter().filter(|own| !(self.is_as_shown && own.is_unknown())).cloned());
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
