//! What the user has entered.

use js_sys::Array;
use policy_diff_report::{Edit, Location, PerSide, Side};

use crate::content::Content;
use crate::host::json;
use crate::options::{self, Options};

/// Where a content is kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Side(Side),
    Source,
}

#[derive(Clone, PartialEq)]
pub struct Inputs {
    pub sides: PerSide<Content>,
    /// The folder that a plan was made from, or `NoPolicy`. It counts while one side stands alone.
    pub source: Content,
    /// The user put the source beside the plan, as opposed to the host.
    pub is_users_source: bool,
    /// As typed, so some may be invalid. See `options::in_use`.
    pub options: Options,
}

impl Default for Inputs {
    fn default() -> Self {
        Self {
            sides: PerSide::default(),
            source: Content::NoPolicy,
            is_users_source: false,
            options: Options::default(),
        }
    }
}

impl Inputs {
    pub fn get(&self, slot: Slot) -> &Content {
        match slot {
            Slot::Side(side) => &self.sides[side],
            Slot::Source => &self.source,
        }
    }

    pub fn with(&self, slot: Slot, content: Content) -> Self {
        let mut inputs = self.clone();
        match slot {
            Slot::Side(side) => inputs.sides[side] = content,
            Slot::Source => inputs.source = if content.is_folder() { content } else { Content::NoPolicy },
        }
        inputs
    }

    /// The folder in the other box becomes the source of the plan in `side`.
    pub fn with_source_for(&self, side: Side) -> Self {
        let source = self.sides[side.other()].clone();
        Self { source, is_users_source: true, ..self.with(Slot::Side(side.other()), Content::default()) }
    }

    /// Replaces a slot's content. If that removes a plan, the source that the user gave it becomes an ordinary side
    /// again.
    pub fn replacing(&self, slot: Slot, content: Content) -> Self {
        match slot {
            Slot::Side(side) if self.is_users_source && self.slot_in(side.other()) == Slot::Source => self
                .with(Slot::Side(side.other()), self.source.clone())
                .with(Slot::Source, Content::NoPolicy)
                .with(slot, content),
            // Drop the source, which would otherwise stay hidden behind the new content.
            Slot::Side(side) if self.is_users_source && self.slot_in(side) == Slot::Source => {
                self.with(Slot::Source, Content::NoPolicy).with(slot, content)
            }
            _ => self.with(slot, content),
        }
    }

    pub fn with_edits(&self, edits: &[Edit]) -> Self {
        Side::BOTH.into_iter().fold(self.clone(), |inputs, side| {
            let own: Vec<_> = edits.iter().filter(|edit| edit.location.side == side).collect();
            let slot = self.slot_in(self.box_of(side));
            inputs.with(slot, self.get(slot).with_edits(&own))
        })
    }

    /// The side that holds text while the other is empty. It may hold both sides, as a plan does.
    pub fn lone_side(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.sides[side].has_text() && self.sides[side.other()].is_blank())
    }

    /// The slot that a box shows. The source appears in the box that a plan leaves empty.
    pub fn slot_in(&self, side: Side) -> Slot {
        let is_free = self.lone_side() == Some(side.other()) && matches!(self.sides[side], Content::Text(_));
        if is_free && self.source.is_folder() { Slot::Source } else { Slot::Side(side) }
    }

    /// The box that shows a side of the report. The report calls a lone plan Before and its source After.
    pub fn box_of(&self, side: Side) -> Side {
        if self.lone_side() == Some(Side::After) { side.other() } else { side }
    }

    /// A location of the report, with the box that shows it as its side.
    pub fn in_box(&self, location: &Location) -> Location {
        Location { side: self.box_of(location.side), ..location.clone() }
    }

    /// What the two boxes show.
    pub fn shown(&self) -> PerSide<&Content> {
        PerSide::from_fn(|side| self.get(self.slot_in(side)))
    }

    pub fn is_blank(&self) -> bool {
        self.sides.iter().all(Content::is_blank)
    }

    pub fn size(&self) -> usize {
        self.shown().iter().map(|content| content.size()).sum()
    }

    /// The arguments that the engine's `compare` and `evaluate` start with.
    pub fn arguments(&self) -> Array {
        let (first, second) = match self.lone_side() {
            Some(lone) => (&self.sides[lone], &self.source),
            None => (&self.sides.before, &self.sides.after),
        };
        let options = Options { views: true, ..options::in_use(&self.options) };
        let options = json(&options::Call { options, compact: "auto" });
        Array::of4(&first.to_js(), &second.to_js(), &self.lone_side().is_none().into(), &options.into())
    }
}
