//! Moving the keyboard's focus.

use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};
use yew::prelude::*;

/// The button that opened a panel, which gets the focus back when that closes.
#[derive(Clone, PartialEq)]
pub struct Opener(Option<Element>);

impl Opener {
    pub fn of(event: &Event) -> Self {
        Self(closest(event, "button"))
    }

    /// False if the button has gone.
    pub fn focus(&self) -> bool {
        self.0.as_ref().filter(|button| button.is_connected()).map(to).is_some()
    }
}

pub fn to(element: &Element) {
    let _ = element.unchecked_ref::<HtmlElement>().focus();
}

pub fn first_within(parent: &NodeRef, selector: &str) {
    parent.cast::<Element>().and_then(|parent| parent.query_selector(selector).ok()?).iter().for_each(to);
}

/// The event's target, or the nearest element around it, that matches.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target_dyn_into::<Element>()?.closest(selector).ok()?
}

/// Claims an Escape, so that it closes one thing, and not the host's dialog too.
pub fn takes_escape(event: &KeyboardEvent) -> bool {
    let is_free = event.key() == "Escape" && !event.default_prevented();
    if is_free {
        event.prevent_default();
    }
    is_free
}

/// Moves the focus among `count` items on an arrow, Home or End key, and returns the new index.
pub fn by_arrow(event: &KeyboardEvent, items: &NodeRef, at: usize, count: usize) -> Option<usize> {
    let next = match event.key().as_str() {
        _ if event.alt_key() || count == 0 => return None,
        "ArrowRight" | "ArrowDown" => at + 1,
        "ArrowLeft" | "ArrowUp" => at + count - 1,
        "Home" => 0,
        "End" => count - 1,
        _ => return None,
    } % count;
    event.prevent_default();
    first_within(items, &format!(":scope > :nth-child({})", next + 1));
    Some(next)
}
