//! The keys that work anywhere in the widget.

use yew::prelude::*;

use super::{Direction, Msg};
use crate::focus;
use crate::history::Step;

pub fn pressed(event: &KeyboardEvent, settings_are_open: bool) -> Option<Msg> {
    // Form fields have their own undo and keys.
    let in_field = focus::closest(event, "input, textarea").is_some();
    let in_editor = focus::closest(event, ".editor").is_some();
    let in_menu = focus::closest(event, "select").is_some();
    // AltGr is Ctrl and Alt together.
    let (is_command, is_alt) = (event.ctrl_key() || event.meta_key(), event.alt_key());
    let msg = match (event.key().to_ascii_lowercase().as_str(), is_command, is_alt) {
        ("z", true, false) if !in_field => Msg::Restore(if event.shift_key() { Step::Redo } else { Step::Undo }),
        ("y", true, false) if !in_field && event.ctrl_key() => Msg::Restore(Step::Redo),
        ("arrowdown", false, true) if !in_menu => Msg::Step(Direction::Next),
        ("arrowup", false, true) if !in_menu => Msg::Step(Direction::Previous),
        ("n", false, false) if !(in_field || in_editor || in_menu) => Msg::Step(Direction::Next),
        ("p", false, false) if !(in_field || in_editor || in_menu) => Msg::Step(Direction::Previous),
        _ => return (settings_are_open && !in_editor && focus::takes_escape(event)).then_some(Msg::CloseSettings),
    };
    event.prevent_default();
    Some(msg)
}
