//! Pairs two inventories, judges each pair of policies, and projects the result into a report. Knows no file format.
//!
//! Each part of a [`Changeset`] is loaded into statements (`prepare`, with `load` and `moves`) and judged into a value
//! (`judge`, with `diff` and `explain`). `access` then judges whole identities. `project` builds the report from those
//! values, and is the only place that masks.

mod access;
pub mod changeset;
mod decisions;
mod diff;
pub mod directory;
mod explain;
mod fingerprint;
mod forbid;
mod guarded;
mod judge;
mod load;
mod locate;
mod moves;
mod normal_form;
mod options;
mod pair;
mod prepare;
mod project;
mod redefined;
mod remedies;
mod sensitive;
mod spelling;
mod steps;
mod text_diff;
mod twins;

use policy_diff_catalogue::Data;
use policy_diff_report::{Options, PerSide, Report};
use policy_diff_source::Parsed;
use policy_diff_source::files::FileSet;

use crate::changeset::Changeset;
pub use crate::decisions::decisions;
use crate::fingerprint::{Edits, Fingerprinter};
pub use crate::forbid::{ForbidRule, forbid_rules};
use crate::judge::Judge;
use crate::load::{Loaded, Loader};
use crate::locate::Locator;
pub use crate::normal_form::normal_form;
pub use crate::options::check_options;
pub use crate::pair::{pair_diff, pair_plan, pair_sides, pair_survey};
use crate::prepare::{Prepared, Preparer};
use crate::project::{JudgedPart, Names};
pub use crate::steps::STEP_BUDGET;
pub use crate::text_diff::text_diff;

/// What a team adds to a comparison.
#[derive(Clone, Default)]
pub struct Team<'a> {
    pub rules: Vec<ForbidRule>,
    /// A secret that goes into the fingerprints of masked parts.
    pub key: Option<&'a str>,
}

/// Judges every part. `files` are those that the changeset was read from. `options` must have passed [`check_options`].
pub fn report(
    changeset: &Changeset,
    files: PerSide<&FileSet>,
    options: &Options,
    team: &Team,
    data: &Data,
) -> Parsed<Report> {
    // Among many subjects, one invalid document should not cost the answer for the rest.
    let is_lenient = changeset.sources.plan || changeset.is_of_trees || changeset.subjects.len() > 1;
    let locator = Locator::new(files);
    let names = Names::of(changeset);
    let loader = Loader { options, data };
    let mut preparer = Preparer::new(changeset, loader, &names);
    let (mut judge, mut judged) = (Judge::new(loader, &locator, changeset.relation, &team.rules), Vec::new());
    let (fingerprinter, mut prints) = (Fingerprinter { key: team.key, secrets: &changeset.secrets }, Vec::new());
    for (id, subject, part) in changeset.parts() {
        let Prepared { loaded, is_sensitive } = preparer.take(id, part);
        let loaded = match loaded {
            Err(invalid) if !is_lenient => return Err(project::refusal(invalid, is_sensitive, &changeset.secrets)),
            loaded => loaded,
        };
        let borrowed = loaded.as_ref().ok().and_then(Loaded::borrowed_beside_choices);
        let edits = Edits::of(part, loaded.as_ref().ok());
        let mut judgement = judge.part(subject, part, loaded, is_sensitive);
        // A choice that both sides hold is shown whole, unless making it gives another verdict.
        if let Some(borrowed) = borrowed.filter(|_| !judgement.is_equivalent()) {
            judgement =
                judgement.corrected_by(judge.part(subject, part, loader.exhaustively(part, borrowed), is_sensitive));
        }
        let is_masked = is_sensitive || names.hide_a_secret(id, subject, part);
        let edits = if judgement.is_equivalent() { Edits::default() } else { edits };
        prints.push(fingerprinter.of_part(subject, part, edits, is_masked));
        judged.push(JudgedPart { judgement, is_sensitive, fingerprint: None });
    }
    judged.iter_mut().zip(fingerprinter.of_all(changeset, &prints)).for_each(|(own, text)| own.fingerprint = text);
    let directories = access::judge(changeset, loader, &mut judged);
    Ok(project::report(changeset, &names, judged, &directories, team, forbid::notes(&team.rules, data)))
}
