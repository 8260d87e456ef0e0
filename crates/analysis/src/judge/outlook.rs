//! What the visible edits do, where plan text hides what would prove it.

use policy_diff_core::{Effect, Statement};
use policy_diff_report::{AccessEffect, Cause, Change, Op, Proof, Side, Verdict};
use policy_diff_source::sorting::distinct;

use super::{Judge, Judgement, Unsettled};
use crate::diff::{Pairing, is_only_version};
use crate::explain::Circumstances;
use crate::load::Loaded;

#[derive(Clone)]
pub struct Outlook {
    /// Each thing that is added or removed, with its noun and its name.
    pub edits: Vec<(Op, &'static str, String)>,
    /// What those do, if the hidden lines leave them alone. `Equivalent` where only the `Version` is edited.
    pub verdict: Verdict,
    /// How many edited statements are supposed to be Allows.
    pub supposed: usize,
}

impl Judge<'_> {
    pub(super) fn outlook(&mut self, judged: &Judgement, mut loaded: Loaded, about: Circumstances) -> Option<Outlook> {
        let is_hidden = matches!(judged.unsettled, Some(Unsettled::By(Cause::HiddenByPlan, _)));
        if !is_hidden || judged.proofs.contains(&Proof::Proven) || judged.changes.is_empty() {
            return None;
        }
        if is_only_version(&judged.changes) {
            return Some(Outlook { edits: Vec::new(), verdict: Verdict::Equivalent, supposed: 0 });
        }
        let hides_effect = |own: &Statement| matches!(own.effect, Effect::Unknown(_)) && !own.is_unknown();
        let is_supposed = Pairing::new(&loaded).differing(Side::After, &loaded.statements.after).any(hides_effect);
        let as_allows = is_supposed.then(|| {
            let statements = loaded.statements.before.iter_mut().chain(&mut loaded.statements.after);
            statements.filter(|own| hides_effect(own)).for_each(|own| own.effect = Effect::Allow);
            self.policies(&loaded, about)
        });
        let changes = &as_allows.as_ref().unwrap_or(judged).changes;
        if changes.is_empty() || changes.iter().any(|change| change.effect == AccessEffect::Unknown) {
            return None;
        }
        let verdict =
            |own: &Change| if own.effect == AccessEffect::Gives { Verdict::Widened } else { Verdict::Narrowed };
        let statements = |op| distinct(changes.iter().filter(|own| own.op == op).map(|own| own.place.clone())).len();
        let edit = |change| {
            let (noun, name) = thing(change, changes);
            (change.op, noun, name.to_owned())
        };
        Some(Outlook {
            edits: distinct(changes.iter().map(edit)),
            verdict: Verdict::join(changes.iter().map(verdict)),
            supposed: if is_supposed { statements(Op::Added).max(statements(Op::Removed)) } else { 0 },
        })
    }
}

/// Its noun, and what tells it from others of that noun.
fn thing<'a>(change: &'a Change, all: &[Change]) -> (&'static str, &'a str) {
    // A bucket and its objects are one thing.
    let bucket = change.value.trim_end_matches("/*");
    let is_bucket = || {
        bucket.split_once(":s3:::").is_some_and(|(_, name)| !name.contains(['/', '*', '?']))
            && (bucket == change.value || all.iter().any(|other| other.op == change.op && other.value == bucket))
    };
    match &*change.element {
        "Resource" if is_bucket() => ("bucket", bucket),
        "Resource" => ("resource", &change.value),
        "Action" => ("action", &change.value),
        "Principal" => ("principal", &change.value),
        "Effect" => ("effect", &change.value),
        "Condition" => ("condition value", &change.value),
        "NotAction" | "NotResource" | "NotPrincipal" => ("exception", &change.value),
        _ => ("value", &change.value),
    }
}
