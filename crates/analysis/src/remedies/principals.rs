//! Principals, which AWS stores by unique id, and returns in its own order and spelling.

use policy_diff_core::principal::principals;
use policy_diff_core::{Clause, Entry, Statement, Target};
use policy_diff_report::{Cause, Change, Op, PerSide, Reason, Remedy, Side};
use policy_diff_source::wording::some_of;
use policy_diff_source::{Origin, Unknown};

use super::layout::LAYOUT;
use super::{Scene, Tool};
use crate::changeset::Relation;
use crate::load::Loaded;

const MOST_EDITS: usize = 200;
/// The differences that the aws provider ignores, besides [`LAYOUT`].
const IGNORED: &[Reason] = &[Reason::ScalarOrList, Reason::AccountRoot, Reason::ValueSpelling];
const UNIQUE_ID: &str = ".unique_id";

const CONFIGURED_IDS: &str = "the configuration gives unique ids, and AWS returns them as ARNs, so the diff comes back \
    after each apply. Write .arn in place of .unique_id.";
const DELETED: &str = "AWS shows a unique id because that user or role was deleted. If one of the same name was made \
    since, applying gives the access to that one. If not, take it out of the configuration, as AWS refuses its ARN.";

fn principal_clauses<'a>(pair: &PerSide<&'a Statement>) -> Option<PerSide<&'a Clause>> {
    Some(PerSide::new(pair.before.clause(&Target::Principal)?, pair.after.clause(&Target::Principal)?))
}

pub fn unique_ids(scene: Scene, loaded: &Loaded) -> Option<Remedy> {
    let has = |side, test: fn(&Entry) -> bool| principals(&loaded.statements[side]).any(test);
    let has_ids = |side| has(side, |entry| is_stand_in(entry) && !is_canonical(entry));
    // A plan has the id where its source has the reference.
    let written = |side| {
        let ids = principals(&loaded.statements[side]).filter(|entry| refers_to_unique_id(entry) || is_stand_in(entry));
        let sources = ids.filter_map(move |entry| Some((entry, scene.source(side, entry.span)?)));
        sources.filter(|(entry, source)| refers_to_unique_id(entry) || source.spanned().1.contains(UNIQUE_ID))
    };
    let source = Side::BOTH.into_iter().find(|side| written(*side).next().is_some());
    let is_configured = match (source, scene.configured()) {
        // Between two commits, advise only if the reference is on one side alone.
        (Some(side), _) if !has(side.other(), refers_to_unique_id) => Some(true),
        _ if !Side::BOTH.into_iter().any(has_ids) || scene.relation == Relation::Edit => return None,
        (_, Some(side)) => Some(has_ids(side)),
        _ if scene.relation == Relation::Observed => Some(false),
        _ => None,
    };
    let mut remedy = match is_configured {
        Some(true) => Remedy::new("unique-ids", format!("Here {CONFIGURED_IDS}")),
        Some(false) => Remedy::new("deleted-principal", DELETED),
        None => Remedy::new("unique-ids", format!("Two causes fit. Either {CONFIGURED_IDS} Or {DELETED}")),
    };
    for (entry, source) in source.into_iter().flat_map(written).take(MOST_EDITS) {
        // A reference that is written elsewhere, as in a local, may have other uses.
        let holds =
            |own: &Statement| own.span.file == entry.span.file && own.span.range().contains(&entry.span.start());
        let (start, text) = source.spanned();
        let at = text.find(UNIQUE_ID).filter(|_| text.matches(UNIQUE_ID).count() == 1).map(|at| start + at);
        let edit = at.and_then(|at| source.edit(at..at + UNIQUE_ID.len(), ".arn".into()));
        let is_inside = loaded.statements.iter().flatten().any(holds);
        remedy.edits.extend(edit.filter(|edit| is_inside && !remedy.edits.contains(edit)));
    }
    Some(remedy)
}

/// Whether the entry is an opaque id, which may be a principal that the other side names by ARN.
fn is_stand_in(entry: &Entry) -> bool {
    entry.unknown_cause() == Some(Cause::UniqueId)
}

fn is_canonical(entry: &Entry) -> bool {
    entry.normal.starts_with("CanonicalUser:")
}

pub fn canonical_users(scene: Scene, loaded: &Loaded) -> Option<Remedy> {
    let advice = "S3 returns a CanonicalUser as an ARN, so the diff comes back after each apply. If both name the same \
                  principal, write that ARN under AWS. For a CloudFront origin access identity, that is iam_arn in \
                  place of s3_canonical_user_id.";
    let is_returned = |side| principals(&loaded.statements[side]).any(|own| is_canonical(own) && is_stand_in(own));
    let mut written = Side::BOTH.into_iter().filter(|side| scene.configured().is_none_or(|own| own == *side));
    (scene.relation != Relation::Edit && written.any(is_returned)).then(|| Remedy::new("canonical-user", advice))
}

fn refers_to_unique_id(entry: &Entry) -> bool {
    let is_id = |own: &Unknown| matches!(own.origin(), Origin::Attribute { name, .. } if **name == UNIQUE_ID[1..]);
    matches!(entry.unknowns(), [only] if is_id(only))
}

/// `is_explained` says that another remedy names what really differs.
pub fn shuffled(scene: Scene, pairs: &[PerSide<&Statement>], is_explained: bool) -> Option<Remedy> {
    let is_shuffled = |clauses: PerSide<&Clause>| {
        let shared = |side: Side| {
            let own = clauses[side].entries.iter().filter(move |entry| clauses[side.other()].contains(&entry.normal));
            own.filter(|entry| entry.normal.starts_with("AWS:")).map(|entry| &entry.normal)
        };
        shared(Side::Before).zip(shared(Side::After)).any(|(one, other)| one != other)
    };
    if !scene.hides(Reason::ListOrder) || !pairs.iter().filter_map(principal_clauses).any(is_shuffled) {
        return None;
    }
    let edit =
        |change: &Change| format!("{} is {}", change.value, if change.op == Op::Added { "added" } else { "removed" });
    let mut real: Vec<_> = scene.judgement.changes.iter().map(edit).collect();
    real.dedup();
    let next = match scene.tool() {
        Tool::Other => "There is nothing to change.".into(),
        Tool::Awscc => "The awscc provider prints each new order, and the aws provider's resources ignore it.".into(),
        Tool::Aws if is_explained => "The whole list prints only because of that other difference.".into(),
        Tool::Aws if !real.is_empty() => {
            format!("The whole list prints only because something really differs: {}.", some_of(&real))
        }
        Tool::Aws if !scene.differs_only_by(&[LAYOUT, IGNORED].concat()) => {
            "The whole list prints only because the policy differs in more than its order.".into()
        }
        Tool::Aws => "Terraform's aws provider ignores the order from 3.70.0 on, so upgrade an older one. With a newer one, \
                      look in the whole policy for the one entry that really differs, which makes the whole list print: \
                      a unique id, or an ARN with sts for iam, another path or another letter case."
            .to_owned(),
    };
    let advice = format!("Sorting the principals does not help: AWS returns them in an order of its own. {next}");
    Some(Remedy::new("shuffled-principals", advice))
}
