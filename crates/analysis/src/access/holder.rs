//! An identity as a caller.

use policy_diff_core::{Statement, Target};
use policy_diff_report::{IdentityKind, PerSide, Side};

use super::arns::{Fit, IdentityArns, account_in};
use super::facts::{Caller, KeyKind, Tags, key_of, kind_of};
use super::shelf::Shelf;
use crate::directory::{Held, HeldAs, PairedIdentity};
use crate::explain::action_matches;

pub struct Holder<'a> {
    pub shelf: &'a Shelf<'a>,
    pub arns: &'a IdentityArns,
    pub identity: &'a PairedIdentity,
    /// `None` on a side where the identity does not exist.
    pub callers: PerSide<Option<Caller>>,
}

impl<'a> Holder<'a> {
    pub fn new(shelf: &'a Shelf<'a>, arns: &'a IdentityArns, identity: &'a PairedIdentity) -> Self {
        let caller = |side: Side| {
            let (own, kind) = (identity.sides[side].as_ref()?, identity.kind);
            let arn = arns.get(side, kind.noun(), &own.address)?.clone();
            let trusts = own.policies.iter().filter(|held| held.layer == HeldAs::Trust);
            // A session's tags take the place of its role's.
            let is_tagged_per_session = || {
                trusts.clone().next().is_none()
                    || trusts.flat_map(|held| &shelf.get(held.document).statements).any(tags_sessions)
            };
            let tags =
                if kind == IdentityKind::Role && is_tagged_per_session() { Tags::default() } else { Tags::of(own) };
            let (principal, account) = (Some(format!("AWS:{arn}").into()), account_in(&arn).into());
            Some(Caller { kind, principal, account, subject: arn, claims: Vec::new(), tags })
        };
        Self { shelf, arns, identity, callers: PerSide::from_fn(caller) }
    }

    /// The statement without the caller tests that this identity surely passes. `None` if it surely fails one.
    pub fn applied(&self, side: Side, statement: &Statement) -> Option<Statement> {
        let fits = self.fits(side, statement);
        let mut own = Some(statement).filter(|_| !fits.contains(&Some(Fit::No)))?.clone();
        let mut fits = fits.into_iter();
        own.clauses.retain(|_| fits.next() != Some(Some(Fit::Yes)));
        Some(own)
    }

    /// The result of each caller test in the identity's own policies and caps.
    pub fn standing(&self, side: Side) -> Vec<Fit> {
        let own = self.identity.policies()[side].iter().filter(|held| held.layer != HeldAs::Trust);
        let statements = own.flat_map(|held: &Held| &self.shelf.get(held.document).statements);
        statements.flat_map(|statement| self.fits(side, statement)).flatten().collect()
    }

    /// One entry for each clause: its result if it tests the caller, and otherwise `None`.
    fn fits(&self, side: Side, statement: &Statement) -> Vec<Option<Fit>> {
        let fit = |clause| {
            let caller = self.callers[side]
                .as_ref()
                .filter(|_| kind_of(key_of(clause)) == KeyKind::Caller && !clause.is_opaque())?;
            Some(caller.passes(self.arns, &[self.arns.spell_clause(side, clause)]))
        };
        statement.clauses.iter().map(fit).collect()
    }
}

fn tags_sessions(statement: &Statement) -> bool {
    let list = statement.clause(&Target::Action);
    list.is_none_or(|list| list.negated || list.set.iter().any(|pattern| action_matches(pattern, "sts:TagSession")))
}
