//! One change to an account.

use fastrand::Rng;

use crate::account::{ACTIONS, Account, Attachment, CALLERS, Kind, Managed, Policy, REGIONS, RESOURCES, Statement};
use crate::pick;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    Respell,
    Relabel,
    SplitIntoResources,
    RenameInlinePolicy,
    RenameManagedPolicy,
    MoveStatement,
    MoveInlineToManaged,
    MoveManagedToInline,
    Action,
    Resource,
    Condition,
    Effect,
    AddStatement,
    RemoveStatement,
    AddInlinePolicy,
    RemoveInlinePolicy,
    GiveInlinePolicyAway,
    Attach,
    AttachNewPolicy,
    Detach,
    SwapAttachment,
    Boundary,
    Trust,
    Membership,
    AddIdentity,
    RemoveIdentity,
    RenameIdentity,
}

use Edit::*;

/// These leave each identity with the statements that it had.
pub const HARMLESS: [Edit; 8] = [
    Respell,
    Relabel,
    SplitIntoResources,
    RenameInlinePolicy,
    RenameManagedPolicy,
    MoveStatement,
    MoveInlineToManaged,
    MoveManagedToInline,
];

const REAL: [Edit; 19] = [
    Action,
    Resource,
    Condition,
    Effect,
    AddStatement,
    RemoveStatement,
    AddInlinePolicy,
    RemoveInlinePolicy,
    GiveInlinePolicyAway,
    Attach,
    AttachNewPolicy,
    Detach,
    SwapAttachment,
    Boundary,
    Trust,
    Membership,
    AddIdentity,
    RemoveIdentity,
    RenameIdentity,
];

pub const KINDS_OF_EDIT: usize = HARMLESS.len() + REAL.len();

pub struct Change {
    pub edit: Edit,
    pub before: Account,
    pub after: Account,
}

impl Change {
    /// Consecutive seeds go through every kind of edit.
    pub fn random(seed: u64, rng: &mut Rng) -> Self {
        Self::of(seed, rng, Account::random)
    }

    pub fn of(seed: u64, rng: &mut Rng, account: fn(&mut Rng) -> Account) -> Self {
        let edit = HARMLESS.into_iter().chain(REAL).nth(seed as usize % KINDS_OF_EDIT).unwrap();
        loop {
            let before = account(rng);
            let mut after = before.clone();
            if apply(edit, &mut after, rng).is_some() && (after != before || edit == Respell) && is_valid(&after) {
                return Self { edit, before, after };
            }
        }
    }
}

fn is_valid(account: &Account) -> bool {
    let is_whole = |policy: &Policy| {
        policy.statements.iter().any(|statement| statement.when.is_none())
            && policy
                .statements
                .iter()
                .all(|statement| !statement.actions.is_empty() && !statement.resources.is_empty())
    };
    account.policies.iter().all(is_whole)
        && account.identities.iter().all(|identity| {
            let attached = &identity.attached;
            identity.inline.iter().all(is_whole)
                && (identity.kind == Kind::Role) != identity.trusted.is_empty()
                && (identity.kind != Kind::Group || (identity.boundary.is_none() && !identity.inline.is_empty()))
                && (identity.kind == Kind::User || identity.groups.is_empty())
                && (1..attached.len()).all(|at| attached[..at].iter().all(|other| other.policy != attached[at].policy))
        })
}

fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|each| *each == item) {
        Some(at) => drop(items.remove(at)),
        None => items.push(item),
    }
}

fn take_any<T>(rng: &mut Rng, items: &mut Vec<T>) -> Option<T> {
    rng.choice(0..items.len()).map(|at| items.remove(at))
}

/// `None` if this account has nothing to make the edit to.
fn apply(edit: Edit, account: &mut Account, rng: &mut Rng) -> Option<()> {
    let (new_policy, managed) = (account.new_policy(rng), account.any_managed(rng));
    let (id, at, other) = (account.new_id(), rng.usize(..account.identities.len()), account.identities.len() - 1);
    let attachment = |policy, when| Attachment { id, policy, when };
    let group = rng.choice(account.of_kind(Kind::Group).map(|group| group.id).collect::<Vec<_>>())?;
    let unedited = account.clone();
    let identity = &mut account.identities[at];
    match edit {
        Respell => {}
        Relabel => identity.label += "Main",
        SplitIntoResources => identity.holds_its_policies = false,
        RenameInlinePolicy => rng.choice(&mut identity.inline)?.name += "-renamed",
        // One that nothing uses is judged alone, and AWS cannot tell its renaming from a removal and an addition.
        RenameManagedPolicy => {
            let is_used = |policy: &&mut Policy| unedited.uses(&Managed::Customer(policy.id));
            rng.choice(&mut account.policies).filter(is_used)?.name += "-renamed"
        }
        RenameIdentity => identity.name += "-renamed",
        MoveStatement => {
            let [from, to] = &mut identity.inline[..] else { return None };
            to.statements.push(take_any(rng, &mut from.statements).filter(|_| from.when == to.when)?);
            identity.inline.retain(|policy| !policy.statements.is_empty());
        }
        MoveInlineToManaged => {
            let Policy { statements, when, .. } = take_any(rng, &mut identity.inline)?;
            identity.attached.push(attachment(Managed::Customer(new_policy.id), when));
            account.policies.push(Policy { statements, ..new_policy });
        }
        MoveManagedToInline => {
            let Attachment { policy, when, .. } = take_any(rng, &mut identity.attached)?;
            matches!(policy, Managed::Customer(_)).then_some(())?;
            identity.inline.push(Policy { statements: unedited.statements(&policy), when, ..new_policy });
        }
        Action | Resource | Condition | Effect | AddStatement | RemoveStatement => {
            edit_statements(edit, &mut rng.choice(account.all_policies())?.statements, rng)?
        }
        AddInlinePolicy => identity.inline.push(new_policy),
        RemoveInlinePolicy => drop(take_any(rng, &mut identity.inline)?),
        GiveInlinePolicyAway => {
            let policy = take_any(rng, &mut identity.inline).filter(|_| at != other)?;
            account.identities[other].inline.push(policy);
        }
        Attach => identity.attached.push(attachment(managed, None)),
        AttachNewPolicy => {
            identity.attached.push(attachment(Managed::Customer(new_policy.id), None));
            account.policies.push(new_policy);
        }
        Detach => drop(take_any(rng, &mut identity.attached)?),
        SwapAttachment => {
            let swapped = rng.choice(&mut identity.attached).filter(|old| old.policy != managed)?;
            swapped.policy = managed;
        }
        Boundary => {
            let boundary = rng.bool().then_some(managed);
            (identity.boundary != boundary).then(|| identity.boundary = boundary)?
        }
        Trust => toggle(&mut identity.trusted, pick(rng, &CALLERS).to_owned()),
        Membership => toggle(&mut identity.groups, group),
        AddIdentity => {
            let kind = pick(rng, &[Kind::Role, Kind::User, Kind::Group]);
            account.add_identity(rng, kind)
        }
        RemoveIdentity => {
            let removed = account.identities.remove(at);
            account.identities.iter_mut().for_each(|user| user.groups.retain(|group| *group != removed.id));
        }
    }
    (edit == Respell || *account != unedited).then_some(())
}

fn edit_statements(edit: Edit, statements: &mut Vec<Statement>, rng: &mut Rng) -> Option<()> {
    let statement = rng.choice(&mut *statements)?;
    match edit {
        Action => toggle(&mut statement.actions, pick(rng, &ACTIONS).to_owned()),
        Resource => toggle(&mut statement.resources, pick(rng, &RESOURCES).to_owned()),
        Condition => statement.region = rng.bool().then(|| pick(rng, &REGIONS).to_owned()),
        Effect => statement.allows ^= true,
        AddStatement => statements.push(Statement::random(rng)),
        _ => drop(take_any(rng, statements)?),
    }
    Some(())
}
