//! Parts that bring policies by name: a permissions boundary, attachments and groups.

use policy_diff_core::value::{Text, display};
use policy_diff_core::{Clause, Effect, Statement, Target};
use policy_diff_input::{Document, Link, LinkKind};
use policy_diff_report::{
    AccessEffect, Cause, Change, Ignored, Part, PolicyKind, Proof, Reason, Row, Side, StatementView, Verdict,
};
use rustc_hash::FxHashSet;

use crate::engine::Engine;
use crate::judge::Setting;
use crate::load::{Fault, Loaded};
use crate::{diff, doubt};

/// The links of each side that the other lacks.
fn differing(sides: [&[Link]; 2]) -> [Vec<&Link>; 2] {
    Side::BOTH.map(|side| {
        let mut seen: FxHashSet<&Text> = sides[side.other() as usize].iter().map(|link| &link.target).collect();
        sides[side as usize].iter().filter(|link| seen.insert(&link.target)).collect()
    })
}

/// The element that a change names, and where it is.
fn names(kind: LinkKind) -> (&'static str, &'static str) {
    match kind {
        LinkKind::Boundary => ("PermissionsBoundary", "permissions boundary"),
        LinkKind::Attachment => ("AttachedPolicy", "attached policies"),
        LinkKind::Group => ("Group", "groups"),
    }
}

/// No boundary is no cap, which is not the same as an empty policy.
fn no_cap() -> Statement {
    let everything = [Target::Action, Target::Resource].map(|target| Clause::of(target, ["*"]));
    Statement { sid: Some("no boundary".into()), ..Statement::new(Effect::Allow, everything.into()) }
}

impl Engine<'_> {
    pub fn load_links(&mut self, kind: LinkKind, sides: [&[Link]; 2]) -> Result<Loaded, Fault> {
        let [before, after] = differing(sides)
            .map(|links| links.iter().flat_map(|link| link.documents.clone()).collect::<Vec<Document>>());
        let mut loaded = self.load(PolicyKind::Managed, [&before, &after])?;
        for (statements, links) in loaded.statements.iter_mut().zip(sides) {
            if kind == LinkKind::Boundary && links.is_empty() {
                statements.push(no_cap());
            }
        }
        Ok(loaded)
    }

    pub fn judge_links(
        &mut self,
        kind: LinkKind,
        sides: [&[Link]; 2],
        is_one_sided: bool,
        part: &mut Part,
    ) -> Result<(), Fault> {
        let links = differing(sides);
        let targets = || links.iter().flatten().map(|link| display(&link.target)).collect::<Vec<_>>().join(", ");
        if links.iter().all(Vec::is_empty) {
            if !sides[0].iter().map(|link| &link.target).eq(sides[1].iter().map(|link| &link.target)) {
                part.ignored.push(Ignored {
                    reason: Reason::ListOrder,
                    detail: format!("The {} are in another order", names(kind).1),
                    count: 1,
                });
            }
            return Ok(());
        }
        if kind == LinkKind::Boundary && is_one_sided {
            let detail = format!("The boundary {} comes and goes with the identity that it caps", targets());
            part.ignored.push(Ignored { reason: Reason::NoEffect, detail, count: 1 });
            return Ok(());
        }
        let mut loaded = self.load_links(kind, sides)?;
        let mut missing: Option<Cause> = None;
        for statements in &mut loaded.statements {
            let unseen = statements.extract_if(.., |statement| statement.is_unseen());
            missing = unseen.filter_map(|statement| statement.doubts().next()).chain(missing).min();
        }
        // A boundary needs both documents whole. Other links are judged alone, so the known ones still count.
        if missing.is_none() || kind != LinkKind::Boundary {
            self.judge(&loaded, Setting { kind: PolicyKind::Managed, account: None, link: Some(kind) }, part);
        }
        if let Some(cause) = missing {
            judge_unseen(kind, &links, cause, part);
        }
        if Verdict::of(part.more_access, part.less_access) == Verdict::Equivalent {
            let detail = format!("Changing {} changes no decision", targets());
            part.ignored.push(Ignored { reason: Reason::NoEffect, detail, count: 1 });
        } else {
            part.changes = Side::BOTH
                .into_iter()
                .flat_map(|side| links[side as usize].iter().map(move |link| (side, *link)))
                .map(|(side, link)| change(kind, side, link, part))
                .collect();
        }
        Ok(())
    }
}

fn judge_unseen(kind: LinkKind, links: &[Vec<&Link>; 2], cause: Cause, part: &mut Part) {
    let comes_or_goes = kind == LinkKind::Boundary && links.iter().any(Vec::is_empty);
    if !comes_or_goes {
        part.more_access = part.more_access.max(Proof::Possible);
        part.less_access = part.less_access.max(Proof::Possible);
    } else {
        let proof = if links[Side::After as usize].is_empty() { &mut part.more_access } else { &mut part.less_access };
        // A value that is not known until apply, or a choice, may turn out to be no boundary.
        let may_be_none = |link: &&Link| {
            cause == Cause::Reference && ["null", "NoValue"].iter().any(|word| link.target.contains(word))
        };
        *proof = if cause == Cause::AfterApply || links[1].iter().any(may_be_none) {
            Proof::Possible
        } else {
            Proof::Proven
        };
        let set = if cause == Cause::Reference { "be set, and to " } else { "" };
        if *proof == Proof::Proven {
            part.assumptions
                .push(format!("The boundary's document is not in the input. It is taken to {set}withhold something."));
        }
    }
    if [part.more_access, part.less_access].contains(&Proof::Possible) {
        let cause = if matches!(cause, Cause::AfterApply | Cause::Sensitive) { cause } else { Cause::MissingDocument };
        part.doubt = Some(doubt::explain(cause, part, &[]));
    }
}

fn change(kind: LinkKind, side: Side, link: &Link, part: &Part) -> Change {
    let effect = match (part.more_access, part.less_access) {
        (Proof::Proven, Proof::RuledOut) => AccessEffect::Gives,
        (Proof::RuledOut, Proof::Proven) => AccessEffect::Takes,
        _ => own_effect(side, link, &part.statements),
    };
    let (element, place) = names(kind);
    let value = display(&link.target).into();
    Change { op: diff::op(side), element: element.into(), value, qualifier: None, place: place.into(), effect }
}

/// The worst effect among the changes in this link's own documents.
fn own_effect(side: Side, link: &Link, views: &[StatementView]) -> AccessEffect {
    let names: Vec<_> = link
        .documents
        .iter()
        .filter_map(|document| document.name.as_deref())
        .chain(link.target.rsplit('/').next())
        .collect();
    let is_own = |view: &&StatementView| {
        let heading = if side == Side::After { &view.after } else { &view.before };
        heading.as_ref().and_then(|heading| heading.document.as_deref()).is_some_and(|name| names.contains(&name))
    };
    let rows = views.iter().filter(is_own).flat_map(|view| &view.elements).flat_map(|element| &element.rows);
    let effect = |row: &Row| match row {
        Row::Same(_) => None,
        Row::Differs(pair) => if side == Side::After { &pair.after } else { &pair.before }.as_ref()?.effect,
    };
    rows.filter_map(effect).min().unwrap_or(AccessEffect::Unknown)
}
