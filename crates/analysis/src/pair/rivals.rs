//! Remedies for diffs that come from several resources writing one policy.

use policy_diff_inventory::{AttachedTo, Listing, Provenance, Resource, Section};
use policy_diff_report::{PerSide, Remedy, Side};

use super::hazards::by_aws_name;
use super::placement::{ItemKey, Placement};
use super::remarks::{Remark, RemarkKind};
use super::sides::{Occasion, Sides};
use super::targets::Targets;
use crate::changeset::Relation;

/// The limit on placements with one name, since each is compared with all the others.
const MOST_RIVALS: usize = 8;

/// `placements` still hold the copies that Terraform keeps in a role's or a bucket's own attributes.
pub fn remedies(sides: Sides, targets: &Targets, placements: &[Placement]) -> Vec<Remark> {
    let is_plan = matches!(sides.occasion, Occasion::Planned(_));
    let side = if let Relation::Live(side) = sides.relation() { side } else { Side::After };
    let mut remarks = Vec::new();
    if !is_plan && sides.inventories[side].provenance != Provenance::Source {
        return remarks;
    }
    for mut writers in by_aws_name(placements) {
        Side::BOTH.into_iter().for_each(|side| writers[side].truncate(MOST_RIVALS));
        let rivals = Rivals { targets, writers: &writers, side, is_plan };
        for own in writers.iter().flatten() {
            let may_be_unlisted = sides.inventories.after.listing == Listing::Sample;
            let remedy = rivals.in_turn(own).or_else(|| rivals.alone(own, may_be_unlisted));
            remarks.extend(remedy.map(|remedy| own.remark(RemarkKind::Remedy(remedy))));
        }
    }
    remarks
}

/// The placements that write one thing in AWS.
struct Rivals<'r, 'a> {
    targets: &'r Targets<'a>,
    writers: &'r PerSide<Vec<&'r Placement<'a>>>,
    /// The side that is the configuration.
    side: Side,
    is_plan: bool,
}

impl<'a> Rivals<'_, 'a> {
    /// The placement's resource in the configuration. `None` if it is destroyed.
    fn declarer(&self, own: &Placement) -> Option<&'a Resource> {
        self.targets.resource(own.declared_by, self.side)
    }

    /// The same resource's placement on the other side.
    fn twin(&self, own: &Placement) -> Option<&Placement<'a>> {
        self.writers[own.side.other()].iter().copied().find(|other| other.declared_by == own.declared_by)
    }

    fn is_kept(&self, own: &Placement) -> bool {
        self.twin(own).is_some_and(|twin| twin.attachment.policy == own.attachment.policy)
    }

    fn in_turn(&self, own: &Placement) -> Option<Remedy> {
        let is_dropped = own.side != self.side && self.twin(own).is_none();
        let is_at_work = match self.is_plan {
            true => !self.is_kept(own) && (own.side == self.side || is_dropped),
            false => own.side == self.side,
        };
        let is_rival = |other: &&&Placement| {
            // A copy that the plan leaves alone only lags.
            let lags = self.is_plan && other.attachment.to == AttachedTo::Itself && self.is_kept(other);
            let differs = matches!(own.item, ItemKey::Document(_)) && other.attachment.policy != own.attachment.policy;
            other.declared_by != own.declared_by
                && other.guard == own.guard
                && !lags
                && if is_dropped { self.is_kept(other) } else { differs }
        };
        let other = self.writers[self.side].iter().find(is_rival).filter(|_| is_at_work)?;
        let mut names = [&self.declarer(own)?.address, &self.declarer(other)?.address];
        tiny_sort::stable::sort(&mut names);
        let [first, second] = names;
        let ending = match own.attachment.section {
            Section::Inline | Section::Attached => "List it in both, or manage it with one of them only.",
            _ => "Keep one of them, and join the statements with source_policy_documents.",
        };
        let advice = format!("{first} and {second} both write this policy, and each apply undoes the other. {ending}");
        Some(Remedy::new("two-writers", advice))
    }

    /// Whether the resource's list gets shorter, which rules out a rename.
    fn shrinks(&self, own: &Placement) -> bool {
        let lengths = PerSide::from_fn(|side| {
            let attachments = self.targets.resource(own.declared_by, side).map_or(&[][..], |own| &own.attachments);
            attachments.iter().filter(|each| each.attribute == own.attachment.attribute).count()
        });
        lengths.after < lengths.before
    }

    /// A remedy from a role's own lists alone, since plan text leaves out a rival that does not change.
    fn alone(&self, own: &Placement, may_be_unlisted: bool) -> Option<Remedy> {
        let declarer = self.declarer(own).filter(|_| self.is_plan && own.side == Side::Before && !self.is_kept(own))?;
        let second = match (&*declarer.type_name, &*own.attachment.attribute, self.twin(own)) {
            ("aws_iam_role", "inline_policy", Some(_)) => {
                let advice = "An inline_policy block is edited. Terraform may print that as one block removed and another \
                              added, though it is one policy. Move it to an aws_iam_role_policy resource, whose plan \
                              shows the edit alone. The aws provider deprecates the block from 5.68.0 on.";
                return Some(Remedy::new("inline-policy-block", advice));
            }
            _ if !may_be_unlisted || !self.shrinks(own) || own.item == ItemKey::EmptyBlock => return None,
            ("aws_iam_role", "inline_policy", None) => "an aws_iam_role_policy",
            ("aws_iam_role", "managed_policy_arns", None) => "an aws_iam_role_policy_attachment",
            ("aws_iam_policy_attachment", _, None) => "another attachment",
            _ => return None,
        };
        let advice = format!(
            "{} removes whatever its own list does not name. If you did not take this out, it was added by hand, or \
             {second} puts it back after each apply. Then list it here too, or manage it in one place only.",
            declarer.address
        );
        Some(Remedy::new("two-writers", advice))
    }
}
