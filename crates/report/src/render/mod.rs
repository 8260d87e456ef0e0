//! A report as text. `outline` decides what is said; `markdown` and `terminal` decide how it looks. `sarif`
//! is for machines.

mod blocks;
mod brought;
mod closing;
mod edits;
mod entries;
mod gate;
mod markdown;
mod outline;
mod remedies;
mod sarif;
mod shorten;
mod signal;
mod statements;
mod terminal;
mod who;

use std::borrow::Cow;

pub(crate) use gate::accept_line;
pub use markdown::{COMMENT_LIMIT, markdown};
pub(crate) use outline::part_name;
pub use sarif::sarif;
pub use terminal::{TerminalOptions, terminal};

/// Whether a character draws itself, rather than hiding, reordering text or driving a terminal.
pub fn is_printable(character: char) -> bool {
    if character.is_ascii() { !character.is_ascii_control() } else { character.escape_debug().len() == 1 }
}

/// One line of text with everything else spelled out, as `\n` or `\u{202e}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.chars().all(is_printable) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for character in text.chars() {
        if is_printable(character) { shown.push(character) } else { shown.extend(character.escape_debug()) }
    }
    Cow::Owned(shown)
}

/// Whether a value would pass unseen, in whole or at one end, unless it stood in quotes.
pub fn needs_quotes(value: &str) -> bool {
    value.is_empty() || value.starts_with(char::is_whitespace) || value.ends_with(char::is_whitespace)
}

/// The value, in quotes if it [needs them](needs_quotes).
pub fn visible(value: &str) -> Cow<'_, str> {
    if needs_quotes(value) { format!("\"{value}\"").into() } else { value.into() }
}

/// "1 change", "2 changes".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
