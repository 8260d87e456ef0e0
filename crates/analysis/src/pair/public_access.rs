//! Which settings of Block Public Access are surely on after the change.

use policy_diff_inventory::policy::statements;
use policy_diff_inventory::{Role, Sameness, Scope};
use policy_diff_report::Side;
use policy_diff_source::Guard;
use rustc_hash::FxHashMap;

use super::placement::Placement;
use super::pools::Pool;
use super::targets::{TargetId, Targets};
use crate::changeset::PairedPart;

/// The settings that stop a public policy, and those that stop a public ACL. The first of each also stops existing
/// ones.
const FOR_POLICIES: [&str; 2] = ["RestrictPublicBuckets", "BlockPublicPolicy"];
const FOR_ACLS: [&str; 2] = ["IgnorePublicAcls", "BlockPublicAcls"];

/// The guard and scope of each setting that is on, by bucket and name. A bucket of `None` is the whole account.
pub struct PublicAccessBlocks(FxHashMap<(Option<TargetId>, &'static str), (Guard, Scope)>);

impl PublicAccessBlocks {
    pub fn of(targets: &Targets, placements: &[Placement]) -> Self {
        let mut blocks = FxHashMap::default();
        let is_block = |each: &&Placement| each.side == Side::After && each.attachment.role == Role::PublicAccessBlock;
        for each in placements.iter().filter(is_block) {
            let declarer = targets.resource(each.declared_by, Side::After);
            let bucket = declarer.is_none_or(|own| !own.type_name.contains("ccount")).then_some(each.target);
            let named =
                targets.outside(each.target).and_then(|account| account.name.as_str()).filter(|_| bucket.is_none());
            let scope = Scope { account: named.map(Into::into), region: None, ..targets.scope(each.declared_by) };
            let settings = each.attachment.document().into_iter().flat_map(|own| statements(&own.root));
            for on in settings.filter(|setting| setting.text_at("Effect") == Some("Deny")) {
                let name = [FOR_POLICIES, FOR_ACLS].concat().into_iter().find(|name| on.text_at("Sid") == Some(name));
                blocks.extend(name.map(|name| ((bucket, name), (each.guard.clone(), scope.clone()))));
            }
        }
        Self(blocks)
    }

    /// A setting that is on for all of the part's buckets whenever the part exists.
    pub fn over(&self, targets: &Targets, pool: &Pool, part: &PairedPart) -> Option<&'static str> {
        let is_bucket = |target: &TargetId| match targets.outside(*target) {
            Some(outside) => outside.noun == "bucket",
            None => targets.resource(*target, Side::After).is_some_and(|own| own.kind.noun() == "bucket"),
        };
        if part.role != Role::Resource || !pool.targets.iter().all(is_bucket) {
            return None;
        }
        let guard = pool.guard(Side::After);
        let scope = targets.scope(pool.all().next()?.declared_by);
        let is_on = |bucket, name| {
            self.0
                .get(&(bucket, name))
                .is_some_and(|(own, its)| guard.implies(own) && its.sameness(&scope) == Sameness::Same)
        };
        let settings = if part.is_made() { FOR_ACLS } else { FOR_POLICIES };
        settings.into_iter().find(|name| is_on(None, name) || pool.targets.iter().all(|own| is_on(Some(*own), name)))
    }
}
