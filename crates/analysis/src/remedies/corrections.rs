//! Values that AWS accepts, and then stores as others that do not mean quite the same.

use policy_diff_core::principal::Identity;
use policy_diff_core::{Entry, Statement, Target};
use policy_diff_report::{PerSide, Remedy, Side};
use policy_diff_source::wording::some_of;

use super::Scene;

/// The limit for one list, since each entry is compared with every entry of the other side's.
const MOST_ENTRIES: usize = 200;

struct Correction {
    code: &'static str,
    target: Target,
    /// Whether AWS stores the first entry as the second.
    is_stored_as: fn(&Entry, &Entry) -> bool,
    advice: &'static str,
}

pub fn all(scene: Scene, pairs: &[PerSide<&Statement>]) -> Vec<Remedy> {
    let corrections = [
        Correction {
            code: "corrected-principal",
            target: Target::Principal,
            is_stored_as: are_namesakes,
            advice: "Unless that user or role is being replaced, write it as AWS does. This changes the principal that \
                     the policy names.",
        },
        Correction {
            code: "corrected-resource",
            target: Target::Resource,
            is_stored_as: is_api_shorthand,
            advice: "API Gateway fills in the API's own ARN, so write that in full: in Terraform, its execution_arn, in \
                     an aws_api_gateway_rest_api_policy. This changes the resource that the policy names.",
        },
    ];
    corrections.iter().filter_map(|correction| correction.remedy(scene, pairs)).collect()
}

impl Correction {
    fn remedy(&self, scene: Scene, pairs: &[PerSide<&Statement>]) -> Option<Remedy> {
        let side = scene.configured().or(scene.is_plan().then_some(Side::After))?;
        let (mut phrases, mut edits) = (Vec::new(), Vec::new());
        for pair in pairs.iter().take(MOST_ENTRIES) {
            let (Some(written), Some(stored)) =
                (pair[side].clause(&self.target), pair[side.other()].clause(&self.target))
            else {
                continue;
            };
            let others = stored.entries.iter().filter(|entry| !written.contains(&entry.normal)).take(MOST_ENTRIES);
            let others: Vec<_> = others.collect();
            for own in written.entries.iter().filter(|entry| !stored.contains(&entry.normal)).take(MOST_ENTRIES) {
                let Some(other) = others.iter().find(|other| (self.is_stored_as)(own, other)) else { continue };
                let phrase = format!("{} as {}", own.written, other.written);
                phrases.extend((!phrases.contains(&phrase)).then_some(phrase));
                let source = scene.source(side, own.span);
                let edit = source.and_then(|at| at.rewrite((pair[side], written, own), Some(&other.written), false));
                edits.extend(edit.filter(|edit| !edits.contains(edit)));
            }
        }
        let advice = format!("AWS has {}. {}", some_of(&phrases), self.advice);
        (!phrases.is_empty()).then(|| Remedy { edits, changes_access: true, ..Remedy::new(self.code, advice) })
    }
}

/// AWS finds a user or role by its name, and returns its real service, path and letter case. S3 has returned an origin
/// access identity with spaces in some buckets, and with underscores in others.
fn are_namesakes(one: &Entry, other: &Entry) -> bool {
    let key = |entry: &Entry| {
        if let Some((_, identity)) = entry.normal.split_once(":iam::cloudfront:user/") {
            return Some(identity.replace('_', " "));
        }
        let who = Identity::of_principal(&entry.normal)?;
        let (kind, path) = who.name.split_once('/').filter(|(kind, _)| matches!(*kind, "role" | "user"))?;
        Some(format!("{}{kind}{}", who.account, path.rsplit('/').next()?.to_ascii_lowercase()))
    };
    key(one).is_some_and(|one| Some(one) == key(other))
}

fn is_api_shorthand(short: &Entry, full: &Entry) -> bool {
    let route = full.written.split_once('/').filter(|(api, _)| api.split(':').nth(2) == Some("execute-api"));
    route.is_some_and(|(_, route)| short.written.strip_prefix("execute-api:/") == Some(route))
}
