//! The user's own text that a button, a file or an example replaced. The browser's undo knows only of typing.

use policy_diff_report::{Options, PerSide, Side};

use crate::examples::ExampleInput;
use crate::inputs::{Content, Inputs, SIDES};

/// Each may hold a large file.
const MAX_KEPT: usize = 20;

/// New values for some of the inputs. It leaves the rest alone, so undoing one box keeps later edits of the other.
#[derive(Default)]
pub struct Replacement {
    pub sides: PerSide<Option<Content>>,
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
    kept: [Vec<Replacement>; 2],
    /// The last one shown. Its text is not the user's, so stepping through examples keeps nothing more.
    pub example: Option<&'static ExampleInput>,
}

impl Replacement {
    pub fn of(side: Side, content: Content) -> Self {
        let mut change = Self::default();
        change.sides[side] = Some(content);
        change
    }
}

impl History {
    /// Lets `step` take `change` back, if it would overwrite anything of the user's.
    pub fn keep(&mut self, step: Step, inputs: &Inputs, change: &Replacement) {
        let loses_text = SIDES.into_iter().any(|side| {
            let old = inputs.side(side);
            change.sides[side].as_ref().is_some_and(|new| new != old) && self.is_own(old)
        });
        let options = change.options.as_ref().map(|_| inputs.options.clone());
        if loses_text || (options != change.options && inputs.options_in_use() != Options::default()) {
            let sides = PerSide::from_fn(|side| change.sides[side].as_ref().map(|_| inputs.side(side).clone()));
            let kept = &mut self.kept[step as usize];
            if kept.len() == MAX_KEPT {
                kept.remove(0);
            }
            kept.push(Replacement { sides, options });
        }
    }

    pub fn offers(&self, step: Step) -> bool {
        !self.kept[step as usize].is_empty()
    }

    pub fn take(&mut self, step: Step, inputs: &Inputs) -> Option<Replacement> {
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
        for change in self.kept.iter_mut().flatten().filter(|change| change.sides.iter().any(Option::is_none)) {
            std::mem::swap(&mut change.sides.before, &mut change.sides.after);
        }
    }

    fn is_own(&self, content: &Content) -> bool {
        let holds = |example: &ExampleInput| [Some(example.before), Some(example.after)].contains(&content.text());
        content.has_text() && !self.example.is_some_and(holds)
    }
}
