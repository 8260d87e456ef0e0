//! Line icons on a 16 by 16 grid, and the tone that goes with each meaning. Colour is never the only signal.

use policy_diff_report::{AccessEffect, Severity, Verdict};
use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Up,
    Down,
    UpAndDown,
    Check,
    Question,
    Alert,
    Shield,
    Dots,
    Chevron,
    Unfold,
    Swap,
    Undo,
    Redo,
    Settings,
    Copy,
    Download,
    Link,
    Search,
    Previous,
    Next,
}

impl Icon {
    pub fn view(self) -> Html {
        let path = match self {
            Self::Up => "M8 13V3M3.5 7.5 8 3l4.5 4.5",
            Self::Down => "M8 3v10M3.5 8.5 8 13l4.5-4.5",
            Self::UpAndDown => "M4.5 13V3M2 5.5 4.5 3 7 5.5M11.5 3v10M9 10.5l2.5 2.5 2.5-2.5",
            Self::Check => "m3 8.5 3.3 3.3L13 4.5",
            Self::Question => "M5.3 5.5a2.7 2.7 0 1 1 4.2 2.3C8.5 8.4 8 8.9 8 10M8 13v.1",
            Self::Alert => "M8 3v6.5M8 13v.1",
            Self::Shield => "M8 2 3 4v4c0 3 2.2 5 5 6 2.8-1 5-3 5-6V4z",
            Self::Dots => "M3.5 8h.1M8 8h.1M12.5 8h.1",
            Self::Chevron => "m6 4 4 4-4 4",
            Self::Unfold => "m5 5.5 3-3 3 3m-6 5 3 3 3-3",
            Self::Swap => "M2.5 5h11M11 2.5 13.5 5 11 7.5m2.5 3.5h-11M5 8.5 2.5 11 5 13.5",
            Self::Undo => "M5.5 3 2.5 6l3 3m-3-3H10a3.5 3.5 0 0 1 0 7H7",
            Self::Redo => "m10.5 3 3 3-3 3m3-3H6a3.5 3.5 0 0 0 0 7h3",
            Self::Settings => "M2 5h12M2 11h12M10.5 3v4m-5 2v4",
            Self::Copy => "M5.5 5.5h8v8h-8zm5-3h-8v8",
            Self::Download => "M8 2.5v8m-3-3 3 3 3-3m-8 6h10",
            Self::Link => "m6 10 4-4M7 4.3l.9-.9a3.3 3.3 0 0 1 4.7 4.7l-.9.9M9 11.7l-.9.9a3.3 3.3 0 0 1-4.7-4.7l.9-.9",
            Self::Search => "m10.5 10.5 3 3M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0",
            Self::Previous => "m4 10 4-4 4 4",
            Self::Next => "m4 6 4 4 4-4",
        };
        let class = classes!("icon", (self == Self::Chevron).then_some("chevron"));
        html! { <svg {class} viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
    }
}

/// A CSS class that sets the colours, and the icon that says the same.
pub type Tone = (&'static str, Icon);

pub const GIVES: Tone = ("gives", Icon::Up);
pub const TAKES: Tone = ("takes", Icon::Down);
pub const UNSURE: Tone = ("unsure", Icon::Question);

pub fn verdict_tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Equivalent => ("same", Icon::Check),
        Verdict::Narrowed => TAKES,
        Verdict::Widened => GIVES,
        Verdict::Mixed => ("gives", Icon::UpAndDown),
        Verdict::Unknown => UNSURE,
    }
}

pub fn effect_tone(effect: AccessEffect) -> (Tone, &'static str) {
    match effect {
        AccessEffect::Gives => (GIVES, "gives access"),
        AccessEffect::Takes => (TAKES, "takes access"),
        AccessEffect::Unknown => (UNSURE, "effect not shown"),
    }
}

/// The class and the word.
pub fn severity_tone(severity: Severity) -> (&'static str, &'static str) {
    (if severity == Severity::Medium { "gives" } else { "problem" }, severity.label())
}

pub fn badge((class, icon): Tone, text: &str) -> Html {
    html! { <span class={classes!("badge", class)}>{ icon.view() }{ text }</span> }
}
