//! What each side of one part decides for one request.

use policy_diff_catalogue::Data;
use policy_diff_decide::decision;
use policy_diff_report::{Decision, Decisions, Options, PerSide, Request};
use policy_diff_source::Parsed;

use crate::changeset::{Changeset, Content};
use crate::load::Loader;
use crate::options::refusal;
use crate::project::{self, Names};
use crate::sensitive::is_sensitive;

/// `subject` and `part` are named as in the report.
pub fn decisions(
    changeset: &Changeset,
    options: &Options,
    data: &Data,
    subject: &str,
    part: &str,
    request: &Request,
) -> Parsed<Decisions> {
    let names = Names::of(changeset);
    let (_, owner, found) = changeset
        .parts()
        .find(|(id, ..)| names.subject(id.subject) == subject && names.part(*id) == part)
        .ok_or_else(|| refusal(format!("\"{subject}\" has no part \"{part}\".")))?;
    if is_sensitive(found, &changeset.secrets) {
        return Err(refusal("Requests cannot be tried against a sensitive policy."));
    }
    let loaded =
        Loader { options, data }.part(found).map_err(|invalid| project::refusal(invalid, false, &changeset.secrets))?;
    let account = owner.account.as_deref().or(options.account.as_deref());
    let PerSide { before, after } = loaded.sides().map(|statements| match found.content {
        Content::Documents(_) | Content::Links(..) => decision(statements, request, account),
        Content::Arguments(..) | Content::Gap(..) => Decision { level: None, statement: None },
    });
    Ok(Decisions { before, after })
}
