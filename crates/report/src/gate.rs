//! Whether a report should stop a pipeline.

use crate::{Proof, Report, Verdict};

/// What fails the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailOn {
    /// Anything but a proof of no change.
    Change,
    /// Anything but a proof that nothing gains access.
    MoreAccess,
    Never,
}

impl Report {
    /// Drift is no part of the change under review, so it counts only with `include_drift`.
    pub fn fails(&self, fail_on: FailOn, include_drift: bool) -> bool {
        self.subjects.iter().filter(|subject| include_drift || !subject.drift).any(|subject| match fail_on {
            FailOn::Change => subject.verdict != Verdict::Equivalent,
            FailOn::MoreAccess => subject.parts.iter().any(|part| part.more_access != Proof::RuledOut),
            FailOn::Never => false,
        })
    }
}
