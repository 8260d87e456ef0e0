//! Which file, and which place in it, the boxes show.

use std::rc::Rc;

use policy_diff_report::Location;

use super::{App, Cause};
use crate::comparison::{Answer, Outcome, location_of};
use crate::content::{Fate, files_of};
use crate::places::{Arrival, Target};

#[derive(Clone, Copy)]
pub enum Direction {
    Previous,
    Next,
}

impl App {
    pub(super) fn list_files(&mut self) {
        let shown = self.now.inputs.shown();
        self.files = files_of(shown.before, shown.after).into();
        let is_there = self.files.iter().any(|file| *file.path == *self.now.path);
        let first = self.files.iter().find(|file| file.fate != Fate::Same).or(self.files.first());
        if let Some(first) = first.filter(|_| !is_there || self.cause != Cause::Editing) {
            self.now.path = first.path.as_str().into();
        }
    }

    /// Shows a file, at its first change.
    pub(super) fn choose_file(&mut self, path: Rc<str>) {
        let is_in_file =
            |location: &Option<Location>| location.as_ref().is_some_and(|own| own.file.as_deref() == Some(&path));
        let first = self
            .current_answer()
            .and_then(|answer| answer.changes().position(|(.., change)| is_in_file(&change.location)));
        self.target = None;
        self.show_file(path);
        if let Some(first) = first {
            self.change = first;
            self.go_to_change(Arrival::Quiet);
        }
    }

    pub(super) fn step(&mut self, direction: Direction) {
        let count = self.current_answer().map_or(0, |answer| answer.changes().count());
        if count > 0 {
            self.change = match direction {
                Direction::Previous => self.change + count - 1,
                Direction::Next => self.change + 1,
            } % count;
            self.go_to_change(Arrival::Scroll);
        }
    }

    pub(super) fn go_to_change(&mut self, arrival: Arrival) {
        self.target = None;
        if let Some(answer) = self.current_answer().cloned()
            && let Some(location) = answer.changes().nth(self.change).and_then(|(.., change)| change.location.as_ref())
        {
            self.aim(Target::of(&answer, location, arrival));
        }
    }

    pub(super) fn go_to(&mut self, location: &Location) {
        let Some(answer) = self.current_answer().cloned() else { return };
        let position = answer.changes().position(|(.., change)| change.location.as_ref() == Some(location));
        self.change = position.unwrap_or(self.change);
        self.aim(Target::of(&answer, location, Arrival::Focus));
    }

    pub(super) fn go_to_error(&mut self, arrival: Arrival) {
        if let Outcome::Refused(error) = &self.outcome {
            self.aim(Target { location: location_of(error), counterpart: None, arrival });
        }
    }

    pub(super) fn aim(&mut self, target: Target) {
        let Location { side, file, .. } = &target.location;
        if let Some(path) = file.as_deref().filter(|_| self.now.inputs.shown()[*side].is_folder()) {
            self.show_file(path.into());
        }
        self.target = Some(Rc::new(target));
    }

    fn show_file(&mut self, path: Rc<str>) {
        if path != self.now.path {
            (self.now.path, self.typed_in) = (path, None);
            self.history.end_step();
        }
    }

    /// The answer, if its locations are valid for the text now in the boxes.
    fn current_answer(&self) -> Option<&Rc<Answer>> {
        self.outcome.answer().filter(|_| self.run.is_over())
    }
}
