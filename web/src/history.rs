//! One Undo for all that the user does to the inputs. A step holds handles to texts, and shares those that it keeps.

use std::rc::Rc;

use crate::inputs::{Inputs, Slot};

const MOST_STEPS: usize = 200;
/// Beyond this much replaced text, the oldest steps are dropped. The latest always stays.
const MOST_CHARACTERS: usize = 400_000_000;
/// Keys that follow each other sooner are undone together.
const TYPING_BREAK_MS: f64 = 1000.0;

/// The inputs, and how the boxes show them.
#[derive(Clone, Default)]
pub struct Moment {
    pub inputs: Inputs,
    /// The file of a folder that is on show.
    pub path: Rc<str>,
    pub shows_secrets: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Typing(Slot),
    /// A paste that leaves some of the old text.
    Paste,
    Options,
    /// A look through several examples is one step.
    Example,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Undo,
    Redo,
}

#[derive(Default)]
pub struct History {
    /// Indexed by `Step`, latest last. Each entry has the size of the text that only it keeps alive.
    kept: [Vec<(Moment, usize)>; 2],
    last: Option<(Action, f64)>,
}

impl History {
    /// Records `old` as an undo step before `new` replaces it, unless the action continues the last step.
    pub fn keep(&mut self, old: &Moment, new: &Inputs, action: Action, now_ms: f64) {
        let continues = self.last.replace((action, now_ms)).is_some_and(|(last, then_ms)| {
            last == action
                && match action {
                    Action::Typing(_) | Action::Options => now_ms - then_ms < TYPING_BREAK_MS,
                    Action::Example => true,
                    Action::Paste | Action::Other => false,
                }
        });
        self.kept[Step::Redo as usize].clear();
        if continues {
            return;
        }
        // Editing one file of a folder shares the other files, so its size is not counted.
        let pairs = old.inputs.shown().zip(new.shown()).into_iter();
        let replaced = pairs.filter(|(old, new)| old != new && (!old.is_folder() || action == Action::Other));
        let kept = &mut self.kept[Step::Undo as usize];
        kept.push((old.clone(), replaced.map(|(old, _)| old.size()).sum()));
        while kept.len() > MOST_STEPS
            || (kept.len() > 1 && kept.iter().map(|(_, size)| size).sum::<usize>() > MOST_CHARACTERS)
        {
            kept.remove(0);
        }
    }

    /// The next action is a step of its own, whatever the last was.
    pub fn end_step(&mut self) {
        self.last = None;
    }

    /// The inputs of every undo and redo step.
    pub fn inputs(&mut self) -> impl Iterator<Item = &mut Inputs> {
        self.kept.iter_mut().flatten().map(|(moment, _)| &mut moment.inputs)
    }

    pub fn offers(&self, step: Step) -> bool {
        !self.kept[step as usize].is_empty()
    }

    pub fn take(&mut self, step: Step, now: &Moment) -> Option<Moment> {
        let (moment, size) = self.kept[step as usize].pop()?;
        let back = if step == Step::Undo { Step::Redo } else { Step::Undo };
        self.kept[back as usize].push((now.clone(), size));
        self.end_step();
        Some(moment)
    }
}
