//! Says why a direction is not settled, and what would settle it.

use policy_diff_decide::PerDirection;
use policy_diff_inventory::SettledBy;
use policy_diff_report::{Cause, Doubt, Proof, Verdict};

use crate::changeset::PairedPart;
use crate::judge::{Judgement, Unsettled};

pub const INVALID: &str = "It is not a valid policy.";

pub const NO_DIRECTION: &str = "Changed, direction not shown";

const SHOW_JSON: &str = "Compare the full plan: terraform plan -out=tfplan, then terraform show -json tfplan.";

pub fn cause(unsettled: &Unsettled) -> Cause {
    match unsettled {
        Unsettled::By(cause, _) | Unsettled::Explained(cause, _) | Unsettled::Unmodelled(cause) => *cause,
        Unsettled::Invalid(_) => Cause::Unreadable,
        Unsettled::UnknownUse => Cause::Reference,
    }
}

pub fn headline(verdict: Verdict, judgement: &Judgement) -> &'static str {
    let Some(unsettled) = judgement.unsettled.as_ref().filter(|_| verdict == Verdict::Unknown) else {
        return verdict.label();
    };
    match cause(unsettled) {
        Cause::LooksLikeReorder if !judgement.changes.is_empty() => "Looks like a split or merge",
        Cause::LooksLikeReorder => "Looks like a reorder",
        Cause::AfterApply => "Not known until apply",
        Cause::Sensitive => "Changed, but sensitive",
        Cause::MissingDocument => "Changed, document not shown",
        Cause::UniqueId => "May be a different principal",
        Cause::StepBudget => "Changed, too complex to decide",
        Cause::HiddenByPlan | Cause::Reference | Cause::Unreadable | Cause::Undecided => NO_DIRECTION,
    }
}

/// What is missing, and the next step.
pub fn wording(unsettled: &Unsettled) -> (&'static str, &'static str) {
    match cause(unsettled) {
        _ if matches!(unsettled, Unsettled::UnknownUse) => (
            "Code that is not in the input takes this policy in, and may use it to grant or to deny.",
            "Compare a plan, which shows what that code makes of it.",
        ),
        _ if matches!(unsettled, Unsettled::Unmodelled(_)) => (
            "These values bear on access in a way that is not modelled.",
            "Review the edits by that service's own rules.",
        ),
        Cause::Unreadable if matches!(unsettled, Unsettled::Explained(..)) => {
            ("The file could not be read.", "Correct the file, or review its diff line by line.")
        }
        Cause::HiddenByPlan => (
            "The plan text leaves out parts of this policy, and an Effect, a wildcard or a Deny there could cancel or reverse the edit.",
            SHOW_JSON,
        ),
        Cause::LooksLikeReorder => (
            "The visible values only move between statements, but the parts that the plan text hides could differ.",
            SHOW_JSON,
        ),
        Cause::AfterApply => (
            "Terraform does not know the new value until apply.",
            "Apply what it depends on first (terraform apply -target), then plan again.",
        ),
        Cause::Sensitive => (
            "The plan text hides this value because it is sensitive.",
            "Compare the output of terraform show -json: sensitive values in it are decided on, and never shown.",
        ),
        Cause::Reference => (
            "It depends on a reference whose value is not in the input.",
            "Compare the resolved policies, such as a plan in JSON or the AWS CLI's output.",
        ),
        Cause::MissingDocument => (
            "A policy, group or role is named here, but its document is not in the input. Attaching one can give access or deny it.",
            "Compare the documents themselves, or an input that holds them, such as aws iam get-account-authorization-details.",
        ),
        Cause::UniqueId => (
            "One side has a unique id where the other has an ARN. They name one principal unless that was deleted: a user or role that is recreated under the same name has another id.",
            "If you know which ARN each id stands for, supply that mapping (aws iam get-role and get-user print the current id).",
        ),
        Cause::Unreadable => (
            "It depends on an operator, a Version or a value that cannot be read.",
            "Check the warnings and correct the policy.",
        ),
        Cause::Undecided => (
            "It depends on how policy variables, or tests of different types on one key, combine, and that could not be settled.",
            "Review the changes below, or compare with each variable replaced by a real value.",
        ),
        Cause::StepBudget => (
            "The search reached its step budget before it could settle this.",
            "Review the changes below, or compare fewer statements at a time.",
        ),
    }
}

pub fn next_step(unsettled: &Unsettled, part: &PairedPart) -> &'static str {
    let helps = |way| cause(unsettled) == Cause::AfterApply && part.late().iter().any(|late| late.settled_by == way);
    match () {
        () if helps(SettledBy::Source) => {
            "Give the Terraform source that the plan was made from too (--source FOLDER), or apply what it depends on first."
        }
        () if helps(SettledBy::PlanJson) => {
            "The plan's JSON has the variables and attributes that its text leaves out: give terraform show -json tfplan with the source."
        }
        () => wording(unsettled).1,
    }
}

/// What a diff or a piece of a policy leaves out is judged as what plan text does, but something else shows it.
pub fn of_excerpt(doubt: Doubt, step: Option<&str>) -> Doubt {
    match step.filter(|_| matches!(doubt.cause, Cause::HiddenByPlan | Cause::LooksLikeReorder)) {
        Some(step) => {
            Doubt { explanation: doubt.explanation.replace("plan text", "input"), next_step: step.into(), ..doubt }
        }
        None => doubt,
    }
}

/// Quotes nothing from the input.
pub fn general_explanation(unsettled: &Unsettled, proofs: PerDirection<Proof>) -> String {
    format!("{}{}", wording(unsettled).0, what_is_known(proofs))
}

/// A sentence to follow another, or nothing.
pub fn what_is_known(proofs: PerDirection<Proof>) -> &'static str {
    match (proofs.more, proofs.less) {
        (Proof::RuledOut, _) => " Access cannot have grown.",
        (_, Proof::RuledOut) => " Access cannot have shrunk.",
        (Proof::Proven, _) => " Access grew; it may also have shrunk.",
        (_, Proof::Proven) => " Access shrank; it may also have grown.",
        _ => "",
    }
}
