//! What each side of one part decides for one request.

use policy_diff_catalogue::Data;
use policy_diff_decide::decision;
use policy_diff_report::{Decision, Decisions, Options, PerSide, Request};
use policy_diff_source::Parsed;

use crate::changeset::{Changeset, Content};
use crate::load::Loader;
use crate::options::refusal;
use crate::prepare::{Prepared, Preparer};
use crate::project::{self, Names};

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
    let (at, (_, owner, found)) = changeset
        .parts()
        .enumerate()
        .find(|(_, (id, ..))| names.subject(id.subject) == subject && names.part(*id) == part)
        .ok_or_else(|| refusal(format!("\"{subject}\" has no part \"{part}\".")))?;
    let loader = Loader { options, data };
    let Prepared { borrowed, is_sensitive } = Preparer::new(changeset, loader, &names, &[]).take(at);
    if is_sensitive {
        return Err(refusal("Requests cannot be tried against a sensitive policy."));
    }
    let loaded =
        loader.part(found, borrowed).map_err(|invalid| project::refusal(invalid, false, &changeset.secrets))?;
    let account = owner.account.as_deref().or(options.account.as_deref());
    let PerSide { before, after } = loaded.sides().map(|statements| match found.content {
        Content::Documents(_) | Content::Links(..) => decision(statements, request, account),
        Content::Arguments(..) | Content::Gap(..) => Decision { level: None, statement: None },
    });
    Ok(Decisions { before, after })
}
