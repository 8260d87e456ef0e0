//! Parts that bring policies by name: a permissions boundary, attachments and groups.

use policy_diff_core::{Effect, Statement};
use policy_diff_decide::Direction;
use policy_diff_report::{AccessEffect, Cause, Change, Ignored, PerSide, Proof, Reason, Row, Side, StatementView};
use policy_diff_source::{Guard, Node, Origin, Shape};
use rustc_hash::FxHashSet;

use super::{Assumption, Judge, Judgement, Unsettled};
use crate::changeset::{Link, LinkKind};
use crate::diff::op;
use crate::explain::unchecked::{UNSEEN_POLICY, anything, keep_worst};
use crate::explain::{Circumstances, boundary_removed};
use crate::load::Loaded;
use crate::locate::Locator;
use crate::redefined::OldUnknowns;
use crate::twins::Twins;

impl Judge<'_> {
    pub(super) fn links(
        &mut self,
        kind: LinkKind,
        links: &PerSide<Vec<Link>>,
        lacks_target: &PerSide<Guard>,
        mut loaded: Loaded,
        circumstances: Circumstances,
    ) -> Judgement {
        if links.iter().all(Vec::is_empty) {
            return Judgement::no_change();
        }
        let old = OldUnknowns::in_values(links.before.iter().map(|link| &link.name));
        let mut named = not_moved(links, &loaded, &old);
        // AWS's default is not among the edits.
        named.retain(|(_, link, _)| kind == LinkKind::Role || !link.documents.iter().any(|document| document.is_made));
        let (causes, role) = (take_missing(&mut loaded), circumstances.role);
        let missing = causes.into_iter().flatten().min();
        let is_one_way = kind == LinkKind::Role && links.iter().any(Vec::is_empty);
        if is_one_way {
            // A role's Deny takes nothing from what did not run as it.
            let denies = loaded.statements.after.iter().filter(|statement| statement.effect == Effect::Deny);
            loaded.statements.before.extend(denies.cloned());
        }
        // A cap needs both documents whole. Other links are judged alone, so the known ones still count
        // unless they may be on both sides.
        let mut judgement = if missing.is_some() && (role.is_cap() || may_name_the_same(links)) {
            Judgement::no_change()
        } else {
            self.policies(&loaded, circumstances)
        };
        match missing {
            _ if is_one_way => {
                judgement.settle(if links.after.is_empty() { Direction::Less } else { Direction::More }, &any_of(links))
            }
            Some(cause) if role.is_open_when_absent() && links.iter().any(Vec::is_empty) => {
                judgement = cap_comes_or_goes(links, cause)
            }
            Some(Cause::MissingDocument | Cause::Reference)
                if let Some(direction) = with_target(links, lacks_target) =>
            {
                judgement.settle(direction, &any_of(links));
                let assumed = "A policy whose document is not in the input is taken to allow something.";
                judgement.assumptions.push(Assumption::General(assumed.into()));
            }
            Some(cause) => judgement.leave_open(unsettled(cause)),
            None => {}
        }
        if (causes.after.is_some() && !role.is_cap()) || (missing.is_some() && !self.rules.is_empty()) {
            keep_worst(&mut judgement.unchecked, Some(anything(UNSEEN_POLICY)));
        }

        if judgement.is_equivalent() {
            if loaded.moves.iter().all(Vec::is_empty) {
                let names: Vec<_> = named.into_iter().map(|(.., name)| name.shown()).collect();
                let detail = format!("Changing {} changes no decision", names.join(", "));
                judgement.ignored.push(Ignored { reason: Reason::NoEffect, detail, count: 1 });
            }
            return judgement;
        }
        if kind == LinkKind::Boundary && links.after.is_empty() && judgement.proofs.more == Proof::Proven {
            judgement.findings.extend(named.first().and_then(|(.., name)| boundary_removed(&name.shown())));
            tiny_sort::stable::sort_by_key(&mut judgement.findings, |fired| fired.severity);
        }
        let redefined = old.explain(links.after.iter().map(|link| &link.name));
        judgement.assumptions.extend(redefined.into_iter().map(Assumption::Redefined));
        let changes = named
            .into_iter()
            .map(|(side, link, name)| change(kind, side, link, name, &judgement, self.locator))
            .collect();
        Judgement { changes, ..judgement }
    }
}

/// Each link with its side and its name for a person, but for those whose every statement only moved.
fn not_moved<'l>(links: &'l PerSide<Vec<Link>>, loaded: &Loaded, old: &OldUnknowns) -> Vec<(Side, &'l Link, Node)> {
    let mut kept = Vec::new();
    for side in Side::BOTH {
        let moved = Twins::among(loaded.moved(side.other()).map(|(statement, _)| statement));
        let (mut documents, mut statements) = (loaded.policies[side].iter(), loaded.statements[side].iter());
        for link in &links[side] {
            let count = documents.by_ref().take(link.documents.len()).map(|document| document.statement_count).sum();
            let moved_count = statements.by_ref().take(count).filter(|statement| moved.has(statement)).count();
            if count == 0 || moved_count < count {
                kept.push((side, link, if side == Side::After { old.mark(&link.name) } else { link.name.clone() }));
            }
        }
    }
    kept
}

/// Links that only come, or only go, with what they are put on can move access one way alone.
fn with_target(links: &PerSide<Vec<Link>>, lacks_target: &PerSide<Guard>) -> Option<Direction> {
    let lacks = |side: &Side| links[*side].is_empty() && any_of(links).implies(&lacks_target[*side]);
    Side::BOTH.into_iter().find(lacks).map(|side| Direction::towards(side.other()))
}

fn any_of(links: &PerSide<Vec<Link>>) -> Guard {
    Guard::any(links.iter().flatten().map(|link| &link.guard))
}

/// A name that is withheld on one side may be any of the other side's.
fn may_name_the_same(links: &PerSide<Vec<Link>>) -> bool {
    let is_withheld =
        |link: &Link| link.name.is_unknown_by(&Origin::AfterApply) || link.name.is_unknown_by(&Origin::Sensitive);
    Side::BOTH.into_iter().any(|side| links[side].iter().any(is_withheld) && !links[side.other()].is_empty())
}

/// Takes out what stands for whole documents on one side only, and says why they are not known.
fn take_missing(loaded: &mut Loaded) -> PerSide<Option<Cause>> {
    let unknown = |statements: &[Statement]| -> FxHashSet<_> {
        statements.iter().filter(|statement| statement.is_unknown()).map(|statement| statement.effect.clone()).collect()
    };
    let on = loaded.sides().map(unknown);
    PerSide::from_fn(|side| {
        let is_missing =
            |statement: &mut Statement| statement.is_unknown() && !on[side.other()].contains(&statement.effect);
        loaded.statements[side]
            .extract_if(.., is_missing)
            .filter_map(|statement| statement.unknown_causes().next())
            .min()
    })
}

fn unsettled(cause: Cause) -> Unsettled {
    let is_withheld = matches!(cause, Cause::AfterApply | Cause::Sensitive);
    Unsettled::By(if is_withheld { cause } else { Cause::MissingDocument }, Vec::new())
}

/// Whatever its document says, a cap that comes gives nothing, and one that goes takes nothing.
fn cap_comes_or_goes(links: &PerSide<Vec<Link>>, cause: Cause) -> Judgement {
    let direction = if links.after.is_empty() { Direction::More } else { Direction::Less };
    let mut judgement = Judgement::no_change();
    if cause == Cause::AfterApply || links.after.iter().any(|link| may_be_null(&link.name)) {
        judgement.proofs[direction] = Proof::Possible;
        return Judgement { unsettled: Some(unsettled(cause)), ..judgement };
    }
    judgement.settle(direction, &any_of(links));
    let is_expression =
        links.iter().flatten().flat_map(|link| link.name.unknowns()).any(|unknown| unknown.is_expression());
    let set = if is_expression { "be set, and to " } else { "" };
    let assumed = format!("The boundary's document is not in the input. It is taken to {set}withhold something.");
    Judgement { assumptions: vec![Assumption::General(assumed)], ..judgement }
}

/// Whether the input leaves room for the name to be none at all. A plain input is taken to be set.
fn may_be_null(name: &Node) -> bool {
    name.as_unknown().is_some_and(|unknown| match unknown.origin() {
        Origin::Call(_) => unknown.shape() != Shape::Scalar,
        origin => matches!(origin, Origin::AfterApply | Origin::Choice),
    })
}

fn change(kind: LinkKind, side: Side, link: &Link, name: Node, judgement: &Judgement, locator: &Locator) -> Change {
    let effect = match (judgement.proofs.more, judgement.proofs.less) {
        (Proof::Proven, Proof::RuledOut) => AccessEffect::Gives,
        (Proof::RuledOut, Proof::Proven) => AccessEffect::Takes,
        _ => own_effect(side, link, &judgement.statements),
    };
    let (element, place) = match kind {
        LinkKind::Boundary => ("PermissionsBoundary", "permissions boundary"),
        LinkKind::Attachment => ("AttachedPolicy", "attached policies"),
        LinkKind::Group => ("Group", "groups"),
        LinkKind::Role => ("Role", "role"),
    };
    Change {
        op: op(side),
        element: element.into(),
        value: looked_up_name(link).map_or_else(|| name.shown().to_string(), |own| format!("{} ({own})", name.shown())),
        qualifier: (!link.guard.is_always()).then(|| format!("when {}", link.guard.words())),
        place: place.into(),
        effect,
        location: locator.location(if link.is_on_both_sides { link.guard.span() } else { name.span }),
        unknown_statements: None,
    }
}

/// The name by which a data source looks the policy up, which the reference to it does not say.
fn looked_up_name(link: &Link) -> Option<&str> {
    let [only] = &link.documents[..] else { return None };
    let missing = only.root.as_unknown().filter(|root| *root.origin() == Origin::Missing)?;
    missing.operands().first().filter(|arn| **arn != link.name)?.as_str()?.strip_prefix("arn:aws:iam::aws:policy/")
}

/// The worst effect among the changes in this link's own documents.
fn own_effect(side: Side, link: &Link, views: &[StatementView]) -> AccessEffect {
    let last_segment = link.name.shown().rsplit('/').next().map(Into::into);
    let names: Vec<_> = link
        .documents
        .iter()
        .filter_map(|document| document.name.as_ref().map(Node::shown))
        .chain(last_segment)
        .collect();
    let is_own = |view: &&StatementView| {
        let heading = if side == Side::After { &view.after } else { &view.before };
        let document = heading.as_ref().and_then(|heading| heading.document.as_deref());
        names.iter().any(|name| Some(&**name) == document)
    };
    let rows = views.iter().filter(is_own).flat_map(|view| &view.elements).flat_map(|element| &element.rows);
    let effect = |row: &Row| match row {
        Row::Same(_) => None,
        Row::Differs(pair) => if side == Side::After { &pair.after } else { &pair.before }.as_ref()?.effect,
    };
    rows.filter_map(effect).min().unwrap_or(AccessEffect::Unknown)
}
