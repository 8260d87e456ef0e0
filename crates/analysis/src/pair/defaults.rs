//! AWS's default policies, which make having no policy differ from having an empty one.

use policy_diff_inventory::{DefaultPolicy, Document, Role};
use policy_diff_report::{Cause, PerSide, Side};
use policy_diff_source::{Guard, Node, Span};

use super::placement::Placement;
use super::pools::Pool;
use super::sides::Sides;
use super::targets::Targets;
use crate::changeset::{Content, Link, PairedPart};

/// Adds the default policy to each side where it is in force. `None` if nothing is left to compare.
pub fn applied(
    sides: Sides,
    targets: &Targets,
    pool: &Pool,
    mut content: Content,
    part: &mut PairedPart,
) -> Option<Content> {
    let exists = PerSide::from_fn(|side| pool.guard_of_targets(targets, side));
    let is_bucket = |&target: &usize| {
        targets.pairs.get(target).and_then(|pair| pair.latest()).is_some_and(|own| own.kind.noun() == "bucket")
    };
    let (is_set, lapses) = (pool.guard(Side::After), pool.guard(Side::Before).and_not(&pool.guard(Side::After)));
    let (first, lapses) = match part.role {
        // An account-wide block is on no bucket of the input, so it does not vanish with one.
        Role::PublicAccessBlock if !pool.targets.iter().all(is_bucket) => (None, lapses),
        Role::PublicAccessBlock if exists.after.is_never() => return None,
        Role::PublicAccessBlock => {
            let is_new = is_set.and_not(&exists.before).and_not(&pool.guard(Side::Before));
            (Some((DefaultPolicy::PublicAccessBlock, is_new)), lapses.and(&exists.after))
        }
        _ => {
            let is_first = || is_set.and(&exists.before).and_not(&pool.guard(Side::Before));
            (
                is_on_file_system(targets, pool).then(|| (DefaultPolicy::FileSystem, is_first())),
                lapses.and(&exists.after),
            )
        }
    };
    let defaults = PerSide::new(first, after_removal(targets, pool).map(|default| (default, lapses)));
    for (side, default) in Side::BOTH.into_iter().zip(defaults) {
        if let Some((default, guard)) = default.filter(|(_, guard)| !guard.is_never()) {
            let account = account_of(targets, pool).or(sides.account);
            content = with_default(content, Fallback { side, default, guard, account }, part);
        }
    }
    Some(content)
}

/// A default policy, with the side and condition under which it is in force.
struct Fallback<'a> {
    side: Side,
    default: DefaultPolicy,
    guard: Guard,
    account: Option<&'a str>,
}

fn with_default(mut content: Content, fallback: Fallback, part: &mut PairedPart) -> Content {
    let Fallback { side, default, guard, account } = fallback;
    let removed: Vec<_> = match &content {
        Content::Documents(sides) => sides[side.other()].iter().collect(),
        Content::Links(_, sides) => sides.before.iter().flat_map(|link| &link.documents).collect(),
        Content::Arguments(..) | Content::Gap(..) => Vec::new(),
    };
    // An SCP that only denies had FullAWSAccess beside it all along.
    if default == DefaultPolicy::FullAccess && !removed.iter().any(|document| plainly_allows(document)) {
        return content;
    }
    let Some(document) = default.document(&removed, account) else {
        return Content::Gap(Cause::MissingDocument, default.assumption().to_owned());
    };
    part.assumptions.push(default.assumption().to_owned());
    part.may_allow_less |= default.is_upper_bound();
    match &mut content {
        Content::Documents(sides) => sides[side].push(document.guarded_by(&guard)),
        Content::Links(_, sides) => {
            sides[side].push(Link::new(Node::text("FullAWSAccess", Span::BUILT_IN), vec![document], &guard));
        }
        Content::Arguments(..) | Content::Gap(..) => {}
    }
    content
}

/// The default that applies once the policy is removed with nothing in its place.
fn after_removal(targets: &Targets, pool: &Pool) -> Option<DefaultPolicy> {
    let default = |old: &&Placement| {
        let replacement = targets.resource(old.declared_by, Side::After).and_then(|new| new.stand_in(pool.key.section));
        old.attachment.default.filter(|_| replacement.is_none())
    };
    pool.placements.before.iter().find_map(default)
}

/// Only a file system's default is assumed before a first policy. The others depend on an unknown account or settings.
fn is_on_file_system(targets: &Targets, pool: &Pool) -> bool {
    let is_old = |&target: &usize| targets.pairs.get(target).is_some_and(|pair| pair.both().is_some());
    let is_unset = |new: &Placement| {
        let old = targets.resource(new.declared_by, Side::Before);
        new.attachment.default == Some(DefaultPolicy::FileSystem)
            && old.and_then(|old| old.stand_in(pool.key.section)).is_none()
    };
    pool.targets.iter().all(is_old) && pool.all().all(is_unset)
}

fn plainly_allows(document: &Document) -> bool {
    document.possible_statements().any(|statement| statement.text_at("Effect") == Some("Allow"))
}

fn account_of<'a>(targets: &Targets<'a>, pool: &Pool) -> Option<&'a str> {
    let (&[target], false) = (&pool.targets[..], pool.has_secret_target()) else { return None };
    match targets.outside(target) {
        Some(outside) => outside.name.as_str()?.strip_prefix("arn:")?.split(':').nth(3).filter(|id| !id.is_empty()),
        None => targets.resource(target, Side::After)?.scope.account.as_deref(),
    }
}
