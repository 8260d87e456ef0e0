//! Says what a change means: real actions, findings and warnings. Nothing here affects a verdict.
//!
//! Findings ask the decision engine which requests are newly allowed, so what was already true, or
//! what a Deny cancels, is no finding.

mod actions;
mod escalation;
mod examples;
mod exposure;
mod findings;
mod region;
mod rules;
mod touched;
mod warnings;
mod wording;

use std::collections::BTreeSet;

use policy_diff_catalogue::Data;
use policy_diff_core::Statement;
use policy_diff_decide::{Comparison, Direction, Move};
use policy_diff_input::{Content, LinkKind};
use policy_diff_report::{DataSet, Part, PolicyKind, Proof};

use self::findings::Evidence;
use self::rules::Check;
use self::touched::Touch;
use crate::diff::Pairing;
use crate::examples::as_authors_spell;
use crate::judge::Setting;
use crate::load::Loaded;

pub struct Case<'a, 'p> {
    pub loaded: &'p Loaded,
    pub pairing: &'a Pairing,
    pub setting: Setting<'p>,
    /// `None` when the two sides hold the same statements.
    pub comparison: Option<&'a mut Comparison<'p>>,
    /// The examples, before they become sentences.
    pub moves: &'a mut Vec<Move>,
}

/// One part, and the engine that answers questions about it.
struct Inquiry<'a, 'p> {
    before: &'p [Statement],
    after: &'p [Statement],
    comparison: &'a mut Comparison<'p>,
    kind: PolicyKind,
    account: Option<&'p str>,
    /// An Allow here gives access. In a boundary or an organisation's policy it only lifts a cap.
    grants: bool,
    partition: &'p str,
    touches: Vec<Touch<'p>>,
    /// Patterns for the actions that may have gained.
    gains: Vec<&'p str>,
}

/// `part` already has its proofs, changes and spelling warnings.
pub fn explain(case: Case, data: &Data, wants: &mut BTreeSet<DataSet>, part: &mut Part) {
    let Some(comparison) = case.comparison else { return };
    let (Setting { kind, account, link }, [before, after]) = (case.setting, &case.loaded.statements);
    let touches = touched::touches([before, after], case.pairing);
    let gains = touches.iter().filter(|touch| touch.direction() == Direction::More).map(Touch::pattern).collect();
    let caps =
        link == Some(LinkKind::Boundary) || matches!(kind, PolicyKind::ServiceControl | PolicyKind::ResourceControl);
    let partition = region::partition(after);
    let mut inquiry = Inquiry { before, after, comparison, kind, account, grants: !caps, partition, touches, gains };

    if part.more_access == Proof::Proven {
        // No rule may starve the others, or the rest of the explanation.
        let budget = inquiry.comparison.budget().clone();
        findings::add(part, |check| budget.capped(budget.left() / 4, || inquiry.check(check)));
        for request in part.findings.iter_mut().filter_map(|finding| finding.request.as_mut()) {
            if !request.action.bytes().any(|byte| byte.is_ascii_uppercase()) {
                request.action = as_authors_spell(&request.action, case.loaded);
            }
        }
    }

    // The text of an attached policy is not part of this change.
    let introduced = if link.is_none() { inquiry.introduced_actions() } else { Vec::new() };
    let is_proved = [part.more_access, part.less_access].contains(&Proof::Proven) && !part.sensitive;
    let spells_out = is_proved && inquiry.has_changed_wildcard();
    let needs_classes = spells_out || (is_proved && case.moves.iter().any(|found| inquiry.is_made_up(&found.request)));
    if introduced.is_empty() && !needs_classes {
        return;
    }
    let Some(catalogue) = data.actions() else {
        wants.insert(DataSet::Actions);
        return;
    };
    part.warnings.extend(inquiry.unknown_actions(&introduced, catalogue));
    let named = inquiry.touches.iter().filter_map(|touch| catalogue.get(touch.pattern()));
    let classes = if needs_classes { inquiry.classes(catalogue) } else { named.map(|action| vec![action]).collect() };
    for example in case.moves.iter_mut() {
        if let Some(real) = inquiry.most_telling(example, &classes) {
            *example = real;
        }
    }
    if spells_out {
        part.actions = inquiry.action_delta(catalogue, &classes);
    }
}

/// What needs no statements, and so holds where a document is missing too.
pub fn explain_content(content: &Content, part: &mut Part) {
    match content {
        Content::Documents { kind, before, after } => part.warnings.extend(warnings::over_quota(*kind, before, after)),
        Content::Links { kind: LinkKind::Boundary, before, after }
            if after.is_empty() && part.more_access == Proof::Proven =>
        {
            let arn =
                || Some(Evidence { detail: before.first()?.target.to_string(), request: None, is_limited: false });
            findings::add(part, |check| arn().filter(|_| matches!(check, Check::BoundaryRemoved)));
        }
        Content::Links { .. } => {}
    }
}
