//! Changes to the inputs, by the host and by the user.

use policy_diff_report::{Edit, Location, PerSide, Side};
use yew::prelude::*;

use super::{App, Cause};
use crate::content::Content;
use crate::editor::{self, Entry};
use crate::history::{Action, History, Step};
use crate::input_box::Event;
use crate::inputs::{Inputs, Slot};
use crate::options::{self, Options};
use crate::places::{Arrival, Target};

const TYPING_PAUSE_MS: u64 = 120;

impl App {
    pub(super) fn set(&mut self, ctx: &Context<Self>, slot: Slot, content: Content) {
        if *self.now.inputs.get(slot) == Content::Fetching && content != Content::Fetching {
            // Steps taken while the URL loaded get its text too, so that they can still be undone.
            let waiting = self.history.inputs().filter(|inputs| *inputs.get(slot) == Content::Fetching);
            waiting.for_each(|inputs| *inputs = inputs.with(slot, content.clone()));
        } else {
            // The host has started a new comparison, so Undo must not bring back the last one's text.
            self.history = History::default();
        }
        (self.now.inputs, self.now.shows_secrets) = (self.now.inputs.with(slot, content), false);
        self.now.inputs.is_users_source &= slot != Slot::Source;
        self.changed(ctx, Cause::Host);
    }

    pub(super) fn set_options(&mut self, ctx: &Context<Self>, options: Options) {
        self.tell_of_problems(ctx, &options);
        // Undo must not revert options that the host set.
        self.history.inputs().for_each(|inputs| inputs.options = options.clone());
        self.now.inputs.options = options;
        self.schedule(ctx, 0);
    }

    pub(super) fn open(&mut self, ctx: &Context<Self>, inputs: Inputs) {
        self.tell_of_problems(ctx, &inputs.options);
        if !self.now.inputs.is_blank() && inputs != self.now.inputs {
            self.history.keep(&self.now, &inputs, Action::Other, js_sys::Date::now());
        }
        (self.now.inputs, self.now.shows_secrets) = (inputs, false);
        self.changed(ctx, Cause::Replacement);
    }

    /// Raises an error for each new fault in options that the host gave.
    fn tell_of_problems(&self, ctx: &Context<Self>, given: &Options) {
        let known = options::problems(&self.now.inputs.options);
        for message in options::problems(given).into_iter().filter(|problem| !known.contains(problem)) {
            ctx.props().host.fail(message, None);
        }
    }

    pub(super) fn in_box(&mut self, ctx: &Context<Self>, side: Side, event: Event) {
        let (slot, inputs) = (self.now.inputs.slot_in(side), &self.now.inputs);
        match event {
            Event::Editor(editor::Event::Restore(step)) => self.restore(ctx, step),
            Event::Editor(editor::Event::Entered(entry, text)) => {
                let old = inputs.get(slot);
                if !old.is_folder() && (entry == Entry::Replaced || self.hides_secrets(slot)) {
                    return self.replace(ctx, inputs.replacing(slot, Content::of_text(&text)), Action::Other);
                }
                let edited = inputs.with(slot, old.with_text(&self.now.path, &text));
                // What is typed stays in sight. What is pasted may be hidden.
                self.typed_in = (entry == Entry::Typed).then_some(slot);
                self.edit(ctx, edited, self.typed_in.map_or(Action::Paste, Action::Typing), Cause::Editing);
            }
            Event::Replace(content) => {
                // Only a folder can be a plan's source.
                let slot = if content.has_text() && !content.is_folder() { Slot::Side(side) } else { slot };
                self.replace(ctx, inputs.replacing(slot, content), Action::Other);
            }
            Event::ShowSecrets(shows) => (self.now.shows_secrets, self.typed_in) = (shows, None),
        }
    }

    pub(super) fn hides_secrets(&self, slot: Slot) -> bool {
        !self.now.shows_secrets
            && self.typed_in != Some(slot)
            && self.now.inputs.get(slot).holds_secrets(&self.now.path)
    }

    pub(super) fn edit_options(&mut self, ctx: &Context<Self>, options: Options) {
        self.edit(ctx, Inputs { options, ..self.now.inputs.clone() }, Action::Options, Cause::Editing);
    }

    pub(super) fn swap(&mut self, ctx: &Context<Self>) {
        let sides = PerSide::from_fn(|side| self.now.inputs.sides[side.other()].clone());
        self.edit(ctx, Inputs { sides, ..self.now.inputs.clone() }, Action::Other, Cause::Replacement);
    }

    pub(super) fn apply(&mut self, ctx: &Context<Self>, edits: &[Edit]) {
        let first = edits.iter().min_by_key(|edit| (edit.location.line, edit.location.column));
        // The edits are for the text that the report was made from.
        let Some(first) = first.filter(|_| self.run.is_over()) else { return };
        let start = self.now.inputs.in_box(&first.location);
        let written = first.replacement.lines().next().unwrap_or_default().chars().count();
        let location = Location { end_line: start.line, end_column: start.column + written, ..start };
        self.edit(ctx, self.now.inputs.with_edits(edits), Action::Other, Cause::Editing);
        self.aim(Target { location, counterpart: None, arrival: Arrival::Scroll });
    }

    pub(super) fn restore(&mut self, ctx: &Context<Self>, step: Step) {
        if let Some(moment) = self.history.take(step, &self.now) {
            let inputs = moment.inputs.clone();
            // Undo never reveals secrets that are hidden now.
            self.now.shows_secrets &= moment.shows_secrets;
            (self.now.path, self.typed_in) = (moment.path, None);
            self.adopt(ctx, inputs, Cause::Editing);
        }
    }

    /// New text starts with its secrets hidden.
    pub(super) fn replace(&mut self, ctx: &Context<Self>, inputs: Inputs, action: Action) {
        self.edit(ctx, inputs, action, Cause::Replacement);
        self.now.shows_secrets = false;
    }

    fn edit(&mut self, ctx: &Context<Self>, inputs: Inputs, action: Action, cause: Cause) {
        if inputs != self.now.inputs {
            self.history.keep(&self.now, &inputs, action, js_sys::Date::now());
        }
        self.adopt(ctx, inputs, cause);
    }

    fn adopt(&mut self, ctx: &Context<Self>, mut inputs: Inputs, cause: Cause) {
        for side in Side::BOTH {
            // A fetch that was swapped away or typed over will never arrive.
            if inputs.sides[side] == Content::Fetching && self.now.inputs.sides[side] != Content::Fetching {
                inputs.sides[side] = Content::default();
            }
        }
        ctx.props().host.follow(&self.now.inputs, &inputs, true);
        self.now.inputs = inputs;
        self.changed(ctx, cause);
    }

    fn changed(&mut self, ctx: &Context<Self>, cause: Cause) {
        (self.cause, self.target) = (cause, None);
        if cause == Cause::Editing {
            return self.schedule(ctx, TYPING_PAUSE_MS);
        }
        (self.change, self.typed_in) = (0, None);
        self.list_files();
        self.schedule(ctx, 0);
    }
}
