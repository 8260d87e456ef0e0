//! Spells text that holds symbols for a person.

use std::borrow::Cow;

use policy_diff_source::Unknown;
use rustc_hash::FxHashMap;

use crate::policy::Statement;
use crate::unknown::{SYMBOL_END, SYMBOL_START, has_marker, is_symbol_character, symbol};

/// The unknowns of some statements, by their symbols.
pub struct Legend<'a>(FxHashMap<String, &'a Unknown>);

impl<'a> Legend<'a> {
    /// Where one unknown goes by several labels, the last is used.
    pub fn of(statements: impl IntoIterator<Item = &'a Statement>) -> Self {
        Self(statements.into_iter().flat_map(Statement::unknowns).map(|unknown| (symbol(unknown), unknown)).collect())
    }

    pub fn spell<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if !has_marker(text) {
            return text.into();
        }
        let mut spelt = String::new();
        for piece in text.split_inclusive(SYMBOL_END) {
            let (plain, last) = piece.split_at(piece.rfind(SYMBOL_START).unwrap_or(piece.len()));
            let unknown = self.0.get(last);
            // A wildcard of the search may have cut a symbol short.
            spelt.extend(if unknown.is_some() { plain } else { piece }.chars().filter(|c| !is_symbol_character(*c)));
            spelt.extend(unknown.map(ToString::to_string));
        }
        spelt.into()
    }
}
