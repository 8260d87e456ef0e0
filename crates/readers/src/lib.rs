//! Recognises the form of each input by its content, and reads it alone into an inventory. Knows nothing of pairing.

mod aws_cli;
mod diff;
mod jest;
mod manifest;
mod members;
mod printed;
mod recognise;
mod repeats;
mod stack_drift;
mod structured;
mod template;
mod tree;

use policy_diff_inventory::{Custody, Document, Inventory, Listing, Plan, Provenance, Visibility};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::files::FileSet;
use policy_diff_source::tally::counted;
use policy_diff_source::{Diagnostic, File, Node, Parsed, Span};
use policy_diff_terraform::plan::ChangeList;
use policy_diff_terraform::{Configuration, Variables};
use rustc_hash::FxHashSet;

pub use diff::read as read_diff;
use repeats::recognise;
pub use tree::{survey, survey_snapshots};

/// The source and the licence of SAM's policy templates and connector profiles.
pub const SAM_NOTICE: &str = include_str!("../data/NOTICE.txt");

/// What an input turned out to be.
enum Form<'f> {
    Side(Inventory),
    /// Source is evaluated once it is known which of its variables take their defaults.
    Source(Configuration<'f>),
    /// So is a template, which has this many bytes, and these notes on its syntax.
    Template(Node, usize, Vec<String>),
    Plan(Box<ChangeList>),
}

/// Reads two inputs. `None` is "no policy".
pub fn read_sides(files: PerSide<Option<File>>) -> Parsed<PerSide<Inventory>> {
    let form = |file: Option<File>| file.map_or_else(|| Ok(Form::Side(Inventory::no_policy())), recognise);
    counted(|| into_sides(PerSide::new(form(files.before)?, form(files.after)?), files))
}

/// Reads the one root module or template of the folder on a side, and the file on the other.
pub fn read_folder_against(folder: &FileSet, side: Side, file: File) -> Parsed<PerSide<Inventory>> {
    counted(|| {
        let (own, other) = (tree::only_unit(folder)?, recognise(file)?);
        let forms = if side == Side::Before { PerSide::new(own, other) } else { PerSide::new(other, own) };
        into_sides(forms, PerSide::only(side.other(), file))
    })
}

fn into_sides(forms: PerSide<Form>, files: PerSide<Option<File>>) -> Parsed<PerSide<Inventory>> {
    let PerSide { mut before, after } = forms;
    let variables = match (&mut before, &after) {
        (Form::Source(before), Form::Source(after)) => {
            before.follow_moves_to(after);
            Variables::between(before, after)
        }
        _ => Variables::Defaults,
    };
    let mut sides = match (&before, &after) {
        (Form::Template(old, old_bytes, old_notes), Form::Template(new, new_bytes, new_notes)) => {
            let read =
                |own, other, bytes, notes| unless_refused(noted(template::read(own, Some(other), bytes)?, notes));
            PerSide::new(read(old, new, *old_bytes, old_notes)?, read(new, old, *new_bytes, new_notes)?)
        }
        _ => PerSide::new(before.into_side(&variables)?, after.into_side(&variables)?),
    };
    manifest::limit_to_what_is_shown(&mut sides);
    // A file that holds no policy says something only beside a file of its own kind that holds some, or resources.
    let declares_resources = |side: &Inventory| side.listing == Listing::Whole && !side.resources.is_empty();
    for side in Side::BOTH {
        let (own, other) = (&sides[side], &sides[side.other()]);
        let is_comparable = own.provenance == other.provenance
            && (other.bears_on_access() || declares_resources(other) || declares_resources(own));
        if let Some(file) =
            files[side].filter(|_| !own.bears_on_access() && own.provenance != Provenance::Bare && !is_comparable)
        {
            let message = format!("This {} holds no IAM policy.", own.form);
            return Err(Box::new(Diagnostic { message, ..*no_policy(file.id.at(0)) }));
        }
    }
    Ok(sides)
}

/// Reads an input that must hold both sides. `start` is its place, even if it is "no policy". `source` is the folder
/// that the plan was made from.
pub fn read_plan(file: Option<File>, start: Span, source: Option<&FileSet>) -> Parsed<Plan> {
    counted(|| plan_in(file, start, source))
}

fn plan_in(file: Option<File>, start: Span, source: Option<&FileSet>) -> Parsed<Plan> {
    let inventory = match file.map(recognise).transpose()? {
        Some(Form::Plan(plan)) => {
            return plan.into_plan(&source.map(tree::root_modules).transpose()?.unwrap_or_default());
        }
        Some(form) => form.into_side(&Variables::Defaults)?,
        None => Inventory::no_policy(),
    };
    if !inventory.bears_on_access() {
        return Err(no_policy(start));
    }
    let message =
        format!("This is one side of a comparison ({}), and there is nothing to compare it with.", inventory.form);
    Err(Diagnostic::at(start, message)
        .suggest("Give the other side too. Only a plan, a diff or a drift report holds both."))
}

/// Reads an input that holds exactly one document, in any form.
pub fn read_document(file: File) -> Parsed<Document> {
    let (inventory, start) = (counted(|| recognise(file)?.into_side(&Variables::Defaults))?, file.id.at(0));
    let compared = inventory.resources.iter().filter(|resource| resource.is_compared());
    let attachments: Vec<_> = compared.flat_map(|resource| &resource.attachments).collect();
    let mut documents: Vec<_> = attachments.iter().filter_map(|attachment| attachment.document()).collect();
    // One document may be put on several targets.
    documents.dedup_by(|one, other| one.root.span == other.root.span && one == other);
    match documents[..] {
        [] => Err(no_policy(start)),
        _ if inventory.secrets.in_clear() || attachments.iter().any(|attachment| attachment.is_sensitive) => {
            Err(Diagnostic::at(start, "The input holds sensitive values, so its policy is not printed."))
        }
        [document] => Ok(document.clone()),
        _ => {
            Err(Diagnostic::at(start, format!("This {} holds {} policies, not one.", inventory.form, documents.len()))
                .suggest("Give the one that you mean on its own."))
        }
    }
}

fn no_policy(start: Span) -> Box<Diagnostic> {
    Diagnostic::at(start, "No policy was found in this text.").suggest(
        "Expected an IAM policy or statement in JSON or YAML, a Terraform plan, state or source file, \
         a CloudFormation template, or the output of an AWS CLI command.",
    )
}

impl Form<'_> {
    /// A template is read at once, without regard to the other side.
    fn alone(self) -> Parsed<Self> {
        if let Self::Template(root, bytes, notes) = &self {
            Ok(Self::Side(noted(template::read(root, None, *bytes)?, notes)))
        } else {
            Ok(self)
        }
    }

    fn into_side(self, variables: &Variables) -> Parsed<Inventory> {
        let inventory = match self {
            Self::Template(root, bytes, notes) => noted(template::read(&root, None, bytes)?, &notes),
            Self::Side(inventory) => inventory,
            Self::Source(configuration) => configuration.inventory(variables)?,
            Self::Plan(plan) => result_of(plan.into_plan(&[])?),
        };
        unless_refused(inventory)
    }
}

fn noted(mut inventory: Inventory, notes: &[String]) -> Inventory {
    inventory.notes.extend_from_slice(notes);
    inventory
}

fn unless_refused(inventory: Inventory) -> Parsed<Inventory> {
    inventory.resources.iter().find_map(|resource| resource.refusal.clone()).map_or(Ok(inventory), Err)
}

/// Against another input, a plan stands for its result.
fn result_of(plan: Plan) -> Inventory {
    let PerSide { before, mut after } = plan.planned;
    let listed: FxHashSet<_> = after.resources.iter().map(|resource| resource.address.clone()).collect();
    let stays =
        before.resources.into_iter().filter(|old| old.custody == Custody::Retained && !listed.contains(&old.address));
    after.resources.extend(stays);
    if after.listing == Listing::Sample {
        after.resources.iter_mut().for_each(|resource| resource.visibility = Visibility::Only(Vec::new()));
    }
    let note = "A plan is compared as it will be once applied. To see what the plan itself changes, give it alone.";
    after.notes.push(note.to_owned());
    after
}
