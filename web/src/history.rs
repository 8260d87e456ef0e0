//! The user's own text that a button, a file or an example replaced. The browser's undo knows only of typing.

use policy_diff_report::{Options, Side};

use crate::examples::Example;
use crate::inputs::{Content, Inputs, SIDES};

/// Each may hold a large file.
const MAX_KEPT: usize = 20;

/// New values for some of the inputs. It leaves the rest alone, so undoing one box keeps later edits of the other.
#[derive(Default)]
pub struct Change {
    /// By `Side`.
    pub sides: [Option<Content>; 2],
    pub options: Option<Options>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Undo,
    /// Takes back an Undo that itself replaced the user's text.
    Redo,
}

#[derive(Default)]
pub struct History {
    /// By `Step`, the latest last.
    kept: [Vec<Change>; 2],
    /// The last one shown. Its text is not the user's, so stepping through examples keeps nothing more.
    pub example: Option<&'static Example>,
}

impl Change {
    pub fn of(side: Side, content: Content) -> Self {
        let mut change = Self::default();
        change.sides[side as usize] = Some(content);
        change
    }
}

impl History {
    /// Lets `step` take `change` back, if it would overwrite anything of the user's.
    pub fn keep(&mut self, step: Step, inputs: &Inputs, change: &Change) {
        let loses_text = SIDES.into_iter().any(|side| {
            let old = inputs.side(side);
            change.sides[side as usize].as_ref().is_some_and(|new| new != old) && self.is_own(old)
        });
        let options = change.options.as_ref().map(|_| inputs.options.clone());
        if loses_text || (options != change.options && inputs.options_in_use() != Options::default()) {
            let sides = SIDES.map(|side| change.sides[side as usize].as_ref().map(|_| inputs.side(side).clone()));
            let kept = &mut self.kept[step as usize];
            if kept.len() == MAX_KEPT {
                kept.remove(0);
            }
            kept.push(Change { sides, options });
        }
    }

    pub fn offers(&self, step: Step) -> bool {
        !self.kept[step as usize].is_empty()
    }

    pub fn take(&mut self, step: Step, inputs: &Inputs) -> Option<Change> {
        let change = self.kept[step as usize].pop()?;
        let back = match step {
            Step::Undo => Step::Redo,
            Step::Redo => Step::Undo,
        };
        self.keep(back, inputs, &change);
        Some(change)
    }

    /// One box's text follows its box, or it would come back over its partner. A pair comes back as it was.
    pub fn swap_sides(&mut self) {
        for change in self.kept.iter_mut().flatten().filter(|change| change.sides.contains(&None)) {
            change.sides.swap(0, 1);
        }
    }

    fn is_own(&self, content: &Content) -> bool {
        let holds = |example: &Example| [Some(example.before), Some(example.after)].contains(&content.text());
        content.has_text() && !self.example.is_some_and(holds)
    }
}
