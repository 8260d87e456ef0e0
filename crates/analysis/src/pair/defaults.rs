//! Where no policy is not the same as an empty one, since AWS has a default.

use policy_diff_inventory::policy::statements;
use policy_diff_inventory::{DefaultPolicy, Document, Role};
use policy_diff_report::{Cause, Side};
use policy_diff_source::{Node, Span};

use super::placement::Placement;
use super::pools::Pool;
use super::sides::Sides;
use super::targets::Targets;
use crate::changeset::{Content, Link, PairedPart};

/// The content, with the default on the side that has it. `None` if nothing is left to compare.
pub fn applied(
    sides: Sides,
    targets: &Targets,
    pool: &Pool,
    mut content: Content,
    part: &mut PairedPart,
) -> Option<Content> {
    let is_gone_from = |side: Side| {
        pool.targets.iter().all(|&target| targets.pairs.get(target).is_some_and(|pair| pair.sides[side].is_none()))
    };
    let is_bucket = |&target: &usize| {
        targets.pairs.get(target).and_then(|pair| pair.latest()).is_some_and(|own| own.kind.noun() == "bucket")
    };
    let (side, default) = match part.role {
        // An account's block is on nothing that the input holds, and that does not go with it.
        Role::PublicAccessBlock if !pool.targets.iter().all(is_bucket) => (Side::After, after_removal(targets, pool)),
        Role::PublicAccessBlock if is_gone_from(Side::After) => return None,
        Role::PublicAccessBlock if is_gone_from(Side::Before) => (Side::Before, Some(DefaultPolicy::PublicAccessBlock)),
        _ if is_first_on_file_system(targets, pool) => (Side::Before, Some(DefaultPolicy::FileSystem)),
        _ => (Side::After, after_removal(targets, pool).filter(|_| !is_gone_from(Side::After))),
    };
    let Some(default) = default else { return Some(content) };
    let removed: Vec<_> = match &content {
        Content::Documents(sides) => sides[side.other()].iter().collect(),
        Content::Links(_, sides) => sides.before.iter().flat_map(|link| &link.documents).collect(),
        Content::Arguments(..) | Content::Gap(..) => Vec::new(),
    };
    // One that only denies stood beside FullAWSAccess all along.
    if default == DefaultPolicy::FullAccess && !removed.iter().any(|document| plainly_allows(document)) {
        return Some(content);
    }
    let account = account_of(targets, pool).or(sides.account);
    let Some(document) = default.document(&removed, account) else {
        return Some(Content::Gap(Cause::MissingDocument, default.assumption().to_owned()));
    };
    part.assumptions.push(default.assumption().to_owned());
    part.may_allow_less = default.is_upper_bound();
    match &mut content {
        Content::Documents(sides) => sides[side].push(document),
        Content::Links(_, sides) => {
            sides[side].push(Link { name: Node::text("FullAWSAccess", Span::BUILT_IN), documents: vec![document] });
        }
        Content::Arguments(..) | Content::Gap(..) => {}
    }
    Some(content)
}

/// The default of a policy that goes with nothing in its place.
fn after_removal(targets: &Targets, pool: &Pool) -> Option<DefaultPolicy> {
    let default = |old: &&Placement| {
        let replacement = targets.resource(old.declared_by, Side::After).and_then(|new| new.stand_in(pool.key.section));
        old.attachment.default.filter(|_| replacement.is_none())
    };
    pool.placements.before.iter().find_map(default).filter(|_| pool.placements.after.is_empty())
}

/// The other defaults rest on an account, or on settings, that a new policy says nothing of.
fn is_first_on_file_system(targets: &Targets, pool: &Pool) -> bool {
    let is_old = |&target: &usize| targets.pairs.get(target).is_some_and(|pair| pair.both().is_some());
    let is_unset = |new: &Placement| {
        let old = targets.resource(new.declared_by, Side::Before);
        new.attachment.default == Some(DefaultPolicy::FileSystem)
            && old.and_then(|old| old.stand_in(pool.key.section)).is_none()
    };
    pool.placements.before.is_empty() && pool.targets.iter().all(is_old) && pool.all().all(is_unset)
}

fn plainly_allows(document: &Document) -> bool {
    statements(&document.root).iter().any(|statement| statement.text_at("Effect") == Some("Allow"))
}

fn account_of<'a>(targets: &Targets<'a>, pool: &Pool) -> Option<&'a str> {
    let (&[target], false) = (&pool.targets[..], pool.has_secret_target()) else { return None };
    match targets.outside(target) {
        Some(outside) => outside.name.as_str()?.strip_prefix("arn:")?.split(':').nth(3).filter(|id| !id.is_empty()),
        None => targets.resource(target, Side::After)?.scope.account.as_deref(),
    }
}
