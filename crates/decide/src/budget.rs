//! Work is counted in steps, not seconds, so that every machine reaches the same answer.

use std::cell::Cell;
use std::rc::Rc;

/// Clones draw on the same steps. Once it is spent, loops stop early and their results mean nothing:
/// whoever started the work checks [`StepBudget::is_spent`] before trusting them.
#[derive(Clone, Debug)]
pub struct StepBudget(Rc<Cell<u64>>);

impl StepBudget {
    pub fn new(steps: u64) -> Self {
        Self(Rc::new(Cell::new(steps)))
    }

    pub fn left(&self) -> u64 {
        self.0.get()
    }

    pub fn is_spent(&self) -> bool {
        self.left() == 0
    }

    pub fn refill(&self, steps: u64) {
        self.0.set(steps);
    }

    /// Whether there is any left afterwards.
    pub fn spend(&self, steps: usize) -> bool {
        self.0.set(self.left().saturating_sub(steps as u64));
        !self.is_spent()
    }

    /// Runs `work` on at most `steps` of what is left.
    pub fn capped<T>(&self, steps: u64, work: impl FnOnce() -> T) -> T {
        let held_back = self.left().saturating_sub(steps);
        self.0.set(self.left() - held_back);
        let result = work();
        self.0.set(self.left() + held_back);
        result
    }
}
