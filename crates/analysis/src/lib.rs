//! Pairs two inventories, judges each pair of policies, and projects the result into a report. Knows no file format.
//!
//! `parts` takes each distinct part of a [`Changeset`] (`likeness`), loads its statements (`load`, `prepare` and `moves`)
//! and judges them into a value (`judge`, with `diff` and `explain`). `access` then judges whole identities.
//! `project` builds the report from those values, and is the only place that masks.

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
mod likeness;
mod load;
mod locate;
mod moves;
mod normal_form;
mod options;
mod pair;
mod parts;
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
pub use crate::forbid::{ForbidRule, forbid_rules};
use crate::load::Loader;
use crate::locate::Locator;
pub use crate::normal_form::normal_form;
pub use crate::options::check_options;
pub use crate::pair::{pair_diff, pair_plan, pair_sides, pair_survey};
use crate::project::Names;
pub use crate::steps::STEP_BUDGET;
pub use crate::text_diff::text_diff;

/// What a caller adds to a comparison, beyond the released [`Options`].
#[derive(Clone, Default)]
pub struct Team<'a> {
    pub rules: Vec<ForbidRule>,
    /// A secret that goes into the fingerprints of masked parts.
    pub key: Option<&'a str>,
    pub on_progress: Option<&'a dyn Fn(Progress)>,
}

/// How far a comparison has come, once its inputs are read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// So many of the parts are judged.
    Judging { done: usize, total: usize },
    /// It is working out who can now do what.
    Identities,
}

impl Team<'_> {
    fn tell(&self, progress: Progress) {
        self.on_progress.into_iter().for_each(|listener| listener(progress));
    }
}

/// The compact report. `files` are those that the changeset was read from. `options` must have passed [`check_options`].
pub fn report(
    changeset: &Changeset,
    files: PerSide<&FileSet>,
    options: &Options,
    team: &Team,
    data: &Data,
) -> Parsed<Report> {
    let (names, loader) = (Names::of(changeset), Loader { options, data });
    let mut judged = parts::judge(changeset, loader, &Locator::new(files), &names, team)?;
    team.tell(Progress::Identities);
    let directories = access::judge(changeset, loader, &mut judged);
    Ok(project::report(changeset, &names, judged, &directories, team, forbid::notes(&team.rules, data)))
}
