//! Pairs two inventories into a [`Changeset`]. A plan, a state, source and an account's details all take this road.
//!
//! 1. `resources` decides which resource of one side is which of the other.
//! 2. `targets` numbers what attachments name, alike on both sides.
//! 3. `placements` lists each attachment on its target, less what is a copy, stays in AWS or cannot be compared.
//! 4. `parts` groups the placements into what is judged together, and `subjects` into what the report shows.

mod arguments;
mod links;
mod lone;
mod mirrors;
mod parts;
mod placements;
mod resources;
mod subjects;
mod targets;

use policy_diff_inventory::{
    Attachment, Custody, Event, Gap, Inventory, Listing, Plan, Provenance, Resource, Sameness, Section,
};
use policy_diff_report::{Cause, Ignored, PerSide, Side, Sources, Warning};
use policy_diff_source::wording::some_of;
use policy_diff_source::{Diagnostic, Node, Parsed, Span, Text};
use rustc_hash::FxHashMap;

use crate::changeset::{Changeset, Content, PairedPart, PairedSubject};

/// In a longer list, subjects whose text is the same on both sides are only counted.
const MOST_SUBJECTS_LISTED_UNCHANGED: usize = 200;

/// The two sides, and how they came to be compared.
#[derive(Clone, Copy)]
struct Sides<'a> {
    inventories: PerSide<&'a Inventory>,
    occasion: Occasion<'a>,
}

#[derive(Clone, Copy)]
enum Occasion<'a> {
    /// The user gave two inputs.
    Compared,
    /// What a plan will do, with its events by address.
    Planned(&'a FxHashMap<Text, Event>),
    /// What a plan found changed outside Terraform.
    Drifted(&'a FxHashMap<Text, Event>),
}

/// One resource, on the sides where it exists.
struct ResourcePair<'a> {
    sides: PerSide<Option<&'a Resource>>,
    /// Never `Different`.
    sameness: Sameness,
    bond: Bond,
}

/// Why two resources pair.
#[derive(Clone, Copy, PartialEq)]
enum Bond {
    /// They have one address, once moves are followed. So has a resource that is on one side only.
    Address,
    /// They have one name in AWS and two addresses, so the tool destroys one and creates the other.
    Name,
    /// Each side has nothing else.
    OnlyOnes,
}

/// An index into the pairs or, past their end, something outside the input that attachments name.
type TargetId = usize;

/// One attachment on one target, on one side.
#[derive(Clone)]
struct Placement<'a> {
    attachment: &'a Attachment,
    side: Side,
    /// The pair whose resource declares it.
    declared_by: usize,
    /// The pair under which it is compared: another one if that takes it over.
    compared_in: usize,
    target: TargetId,
    item: Item<'a>,
    /// It exists under a condition that its target does not share.
    is_optional: bool,
}

/// What tells an attachment from the others in its section of its target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item<'a> {
    /// By its name, if it has one.
    Document(Option<&'a Node>),
    /// A managed policy or a group.
    Link(TargetId),
    EmptyBlock,
}

/// Something that the pairing has to say under a resource, or under the target that it attaches to.
struct Remark {
    pair: usize,
    target: TargetId,
    kind: RemarkKind,
}

enum RemarkKind {
    Ignored(Ignored),
    Warning(Warning),
    /// A part of this name that cannot be judged, and why.
    Gap(&'static str, Cause, String),
    /// Only one side's form shows what this names.
    NotCompared(String),
}

/// `start` is the place of a refusal that is about both inputs.
pub fn pair_sides(mut inventories: PerSide<Inventory>, start: Span) -> Parsed<Changeset> {
    lone::narrow_to_lone_document(&mut inventories);
    let mut listed = Sides { inventories: inventories.as_ref(), occasion: Occasion::Compared }.subjects();
    let PerSide { before, after } = inventories;
    if listed.subjects.is_empty() {
        let message =
            format!("The two sides ({} and {}) have no policy in common to compare.", before.form, after.form);
        return Err(Diagnostic::at(start, message).suggest("Give the same role, resource or document on both sides."));
    }
    let mut notes = distinct([before.notes, after.notes].concat());
    if !listed.not_compared.is_empty() {
        notes.push(format!("Not compared, because only one side's form shows it: {}.", some_of(&listed.not_compared)));
    }
    leave_out_unchanged(&mut listed.subjects, &mut notes);
    let assumptions = distinct([before.assumptions, after.assumptions].concat());
    let parts = listed.subjects.iter_mut().flat_map(|subject| &mut subject.parts);
    parts.for_each(|part| part.assumptions.extend_from_slice(&assumptions));
    listed.subjects.extend(distinct([before.gaps, after.gaps].concat()).into_iter().map(rest_of_the_input));
    let mut secrets = before.secrets;
    secrets.absorb(after.secrets);
    let sources = Sources {
        before: before.form.into(),
        after: Some(after.form.into()),
        plan: false,
        sensitive: secrets.in_clear(),
    };
    Ok(Changeset { sources, subjects: listed.subjects, skipped: listed.skipped, notes, secrets })
}

pub fn pair_plan(plan: Plan) -> Changeset {
    let listed = Sides { inventories: plan.planned.as_ref(), occasion: Occasion::Planned(&plan.events) }.subjects();
    let mut subjects = listed.subjects;
    if let Some(drift) = &plan.drift {
        subjects.extend(
            Sides { inventories: drift.as_ref(), occasion: Occasion::Drifted(&plan.drift_events) }.subjects().subjects,
        );
    }
    let Inventory { form, gaps, notes, assumptions, secrets, .. } = plan.planned.after;
    // Beside a policy that was picked out on purpose, the rest is merely not asked about.
    let is_asked_about = subjects.is_empty();
    subjects.extend(gaps.into_iter().filter(|gap| *gap != Gap::Truncated || is_asked_about).map(rest_of_the_input));
    let first_parts = subjects.iter_mut().filter_map(|subject| subject.parts.first_mut());
    first_parts.for_each(|part| part.assumptions.extend_from_slice(&assumptions));
    let mut notes = [assumptions, notes].concat();
    if !listed.untouched.is_empty() {
        notes.push(format!("Changed, but not in any policy: {}.", some_of(&listed.untouched)));
    }
    let sources = Sources { before: form.into(), after: None, plan: true, sensitive: secrets.in_clear() };
    Changeset { sources, subjects, skipped: listed.skipped, notes, secrets }
}

impl<'a> Sides<'a> {
    fn subjects(self) -> subjects::Listed {
        let pairs = resources::pair(self);
        let mut targets = targets::Targets::new(self, &pairs);
        let (placements, mut remarks) = placements::place(self, &mut targets);
        let parts = parts::group(self, &targets, &placements, &mut remarks);
        subjects::list(self, &targets, parts, remarks)
    }

    /// `None` unless it is a plan.
    fn events(self) -> Option<&'a FxHashMap<Text, Event>> {
        match self.occasion {
            Occasion::Compared => None,
            Occasion::Planned(events) | Occasion::Drifted(events) => Some(events),
        }
    }

    fn are_alike(self) -> bool {
        self.inventories.before.provenance == self.inventories.after.provenance
    }

    fn are_both(self, provenance: Provenance) -> bool {
        self.inventories.iter().all(|inventory| inventory.provenance == provenance)
    }

    /// Terraform will go from one side to the other.
    fn will_be_applied(self) -> bool {
        matches!(self.occasion, Occasion::Planned(_)) || self.are_both(Provenance::Source)
    }

    /// Whether what this side does not list does not exist. A plan says so of each resource that it shows.
    fn proves_absence(self, side: Side) -> bool {
        let inventory = self.inventories[side];
        self.events().is_some() || (inventory.listing == Listing::Whole && !inventory.gaps.contains(&Gap::Paged))
    }
}

impl<'a> ResourcePair<'a> {
    /// As it is after the change, or else as it was.
    fn latest(&self) -> Option<&'a Resource> {
        self.sides.after.or(self.sides.before)
    }

    fn both(&self) -> Option<PerSide<&'a Resource>> {
        Some(PerSide::new(self.sides.before?, self.sides.after?))
    }

    fn is_compared(&self) -> bool {
        let is_own = |resource: &&Resource| {
            resource.is_compared() && (resource.custody != Custody::Borrowed || self.both().is_some())
        };
        self.sides.iter().flatten().any(is_own)
    }

    /// The user picked one document for each side, so those are compared whatever each input calls them.
    fn are_single_documents(&self) -> bool {
        self.bond == Bond::OnlyOnes && self.sides.iter().flatten().all(|resource| resource.is_one_document())
    }

    /// Of two single documents, the section that says more.
    fn only_section(&self) -> Option<&'a Section> {
        let sections =
            self.both().filter(|_| self.are_single_documents())?.map(|resource| &resource.attachments[0].section);
        Some(if *sections.before == Section::Policy { sections.after } else { sections.before })
    }

    /// What the report calls it. A bare document goes by the name of what it is compared with.
    fn id(&self) -> &'a str {
        let mut addresses =
            [self.sides.after, self.sides.before].into_iter().flatten().map(|resource| &*resource.address);
        addresses.find(|address| *address != "policy").unwrap_or("policy")
    }
}

/// What a gap leaves unjudged, as a part.
fn gap_part(gap: Gap) -> PairedPart {
    let unshown = "resources that are not shown";
    let (name, cause, why) = match gap {
        Gap::Failed => (unshown, Cause::HiddenByPlan, "Planning ended in an error, so the plan does not list every change.".into()),
        Gap::Truncated => (unshown, Cause::HiddenByPlan, "The plan's summary counts more resources than the paste shows.".into()),
        Gap::Deferred => (unshown, Cause::AfterApply, "The plan defers some changes to a later run.".into()),
        Gap::Paged => (
            "later pages",
            Cause::MissingDocument,
            "The list goes on in another page, so what it lacks is not known to be absent. Run the command again without --max-items or --no-paginate.".into(),
        ),
        Gap::Cut => ("lines that are not in the paste", Cause::HiddenByPlan, "The paste starts or ends inside this resource.".into()),
        Gap::UnreadLine(line) => (
            "lines that could not be read",
            Cause::HiddenByPlan,
            format!("Line {line} does not fit the lines around it: the paste may have been cut, wrapped or edited there."),
        ),
    };
    PairedPart::new(name, Content::Gap(cause, why))
}

fn rest_of_the_input(gap: Gap) -> PairedSubject {
    let id = if gap == Gap::Paged { "the rest of the list" } else { "the rest of the plan" }.to_owned();
    PairedSubject { id, event: None, drift: false, account: None, parts: vec![gap_part(gap)] }
}

fn leave_out_unchanged(subjects: &mut Vec<PairedSubject>, notes: &mut Vec<String>) {
    let count = subjects.len();
    if count > MOST_SUBJECTS_LISTED_UNCHANGED {
        subjects.retain(|subject| !subject.parts.iter().all(PairedPart::is_identical));
        if subjects.len() < count {
            notes.push(format!(
                "{} of {count} subjects are identical on both sides, and are not listed.",
                count - subjects.len()
            ));
        }
    }
}

/// For short lists.
fn distinct<T: PartialEq>(items: Vec<T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        kept.extend((!kept.contains(&item)).then_some(item));
        kept
    })
}

impl PairedPart {
    /// Neither side has anything, and the pairing has nothing to say.
    fn is_blank(&self) -> bool {
        self.is_identical() && matches!(&self.content, Content::Documents(sides) if sides.before.is_empty())
    }

    /// Not even the spelling differs.
    fn is_identical(&self) -> bool {
        self.ignored.is_empty()
            && self.warnings.is_empty()
            && match &self.content {
                Content::Documents(sides) => sides.before == sides.after,
                Content::Links(_, sides) => sides.iter().all(Vec::is_empty),
                Content::Arguments(..) | Content::Gap(..) => false,
            }
    }
}
