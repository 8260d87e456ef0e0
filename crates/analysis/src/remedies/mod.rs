//! Advice on making a diff go away, where the input shows its cause. docs/remedies.md gives the evidence for each.
//!
//! Remedies that involve several resources are found during pairing.

mod corrections;
mod deferred;
mod edits;
mod layout;
mod outside;
mod principals;
mod respellings;

use edits::Source;
use policy_diff_core::Statement;
use policy_diff_report::{PerSide, Reason, Remedy, Side};
use policy_diff_source::Span;

use crate::changeset::{PairedPart, PairedSubject, Relation, Writer};
use crate::diff::{Pairing, Partner, is_only_version};
use crate::judge::Judgement;
use crate::load::Loaded;
use crate::locate::Locator;

/// One judged part, and how its two sides came about.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub relation: Relation,
    pub subject: &'a PairedSubject,
    pub part: &'a PairedPart,
    pub judgement: &'a Judgement,
    pub locator: &'a Locator<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    /// Terraform's aws provider, which is also the guess where the input names no type.
    Aws,
    Awscc,
    Other,
}

/// `loaded` is `None` for a part that is not made of documents.
pub fn of(scene: Scene, loaded: Option<&Loaded>) -> Vec<Remedy> {
    // A late policy's spelling is not known, so no other remedy applies.
    if !scene.part.late().is_empty() {
        return deferred::waits(scene);
    }
    let mut remedies = Vec::new();
    if let Some(loaded) = loaded.filter(|_| !scene.part.is_identical()) {
        remedies.extend(principals::unique_ids(scene, loaded));
        remedies.extend(principals::canonical_users(scene, loaded));
        if scene.is_against_aws() {
            let pairs = paired_statements(loaded);
            let respelled = respellings::as_returned(scene, loaded, &pairs);
            remedies.extend(corrections::all(scene, &pairs));
            let is_explained = respelled.is_some() || !remedies.is_empty();
            remedies.extend(respelled);
            remedies.extend(principals::shuffled(scene, &pairs, is_explained));
            remedies.extend(layout::compared_as_text(scene, !remedies.is_empty()));
        }
    }
    let is_explained = !remedies.is_empty() || !scene.part.remedies.is_empty();
    remedies.extend(outside::boundary(scene).or_else(|| outside::edited(scene).filter(|_| !is_explained)));
    remedies
}

fn paired_statements(loaded: &Loaded) -> Vec<PerSide<&Statement>> {
    let (sides, partners) = (loaded.sides(), Pairing::new(loaded).partners.after);
    let pair = |(after, partner): (_, &Partner)| Some(PerSide::new(&sides.before[partner.index()?], after));
    sides.after.iter().zip(&partners).filter_map(pair).collect()
}

impl<'a> Scene<'a> {
    /// The side that is the configuration, when the other is what AWS holds. `None` for a fragment of a plan, which may
    /// be from its drift.
    fn configured(self) -> Option<Side> {
        match self.relation {
            Relation::Plan { .. } if self.subject.drift => Some(Side::Before),
            Relation::Plan { .. } if self.subject.id != "policy" => Some(Side::After),
            Relation::Found => Some(Side::Before),
            Relation::Live(side) => Some(side),
            _ => None,
        }
    }

    /// Whether the diff may be one that comes back after each apply. Two bare documents that really differ are taken
    /// for two versions instead.
    fn is_against_aws(self) -> bool {
        let may_be = match self.relation {
            Relation::Plan { .. } => matches!(self.subject.event.as_deref(), None | Some("replaced")),
            Relation::Live(_) | Relation::Found => true,
            Relation::Unsaid => self.judgement.changes.is_empty() && !self.judgement.ignored.is_empty(),
            Relation::Edit | Relation::Observed => false,
        };
        may_be && self.part.writer.is_some()
    }

    /// `None` unless `side` is source that people edit.
    fn source(self, side: Side, span: Span) -> Option<Source<'a>> {
        let is_source = match self.relation {
            Relation::Live(configured) => side == configured,
            Relation::Edit => side == Side::After,
            Relation::Unsaid => true,
            Relation::Plan { .. } => {
                let is_beside_plan = |own: &Writer| own.written_at.is_some() && own.span.file != span.file;
                side == Side::After && self.part.writer.as_ref().is_some_and(is_beside_plan)
            }
            Relation::Observed | Relation::Found => false,
        };
        Source::at(self.locator, span).filter(|_| is_source)
    }

    /// The type of the resource that writes the part. Empty if the input does not say.
    fn type_name(self) -> &'a str {
        self.part.writer.as_ref().map_or("", |writer| &writer.type_name)
    }

    fn tool(self) -> Tool {
        match self.type_name() {
            name if name.starts_with("awscc_") => Tool::Awscc,
            name if name.is_empty() || name.starts_with("aws_") => Tool::Aws,
            _ => Tool::Other,
        }
    }

    fn is_plan(self) -> bool {
        matches!(self.relation, Relation::Plan { .. })
    }

    fn reasons(self) -> impl Iterator<Item = Reason> {
        self.judgement.ignored.iter().chain(&self.part.ignored).map(|ignored| ignored.reason)
    }

    fn hides(self, reason: Reason) -> bool {
        self.reasons().any(|own| own == reason)
    }

    fn differs_only_by(self, reasons: &[Reason]) -> bool {
        let only_looks_different = match &self.judgement.changes[..] {
            [] => self.reasons().next().is_some(),
            changes => reasons.contains(&Reason::Version) && is_only_version(changes),
        };
        only_looks_different && self.reasons().all(|own| reasons.contains(&own))
    }
}
