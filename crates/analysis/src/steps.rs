//! How the parts of one comparison share the search's steps.

/// The most steps that the verdict of one part may take.
pub const STEP_BUDGET: u64 = 150_000_000;
/// All parts share this many steps, so that a plan full of hard policies still ends soon.
const SHARED_STEPS: u64 = 2 * STEP_BUDGET;
/// What a part still gets once those are gone. Ordinary policies need less than a tenth of it.
const LEAST_STEPS: u64 = 2_000_000;
/// For the paths between the identities of one comparison.
pub const REACH_STEPS: u64 = 2 * STEP_BUDGET;

#[derive(Default)]
pub struct SharedSteps {
    spent: u64,
}

impl SharedSteps {
    /// The steps that the next part may take.
    pub fn allowance(&self) -> u64 {
        SHARED_STEPS.saturating_sub(self.spent).clamp(LEAST_STEPS, STEP_BUDGET)
    }

    pub fn charge(&mut self, steps: u64) {
        self.spent += steps.saturating_sub(LEAST_STEPS);
    }
}
