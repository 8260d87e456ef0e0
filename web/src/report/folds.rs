//! What the reader has unfolded. It is kept by name, so it survives an edit that redraws the report.

use std::fmt::Display;
use std::rc::Rc;

use yew::prelude::*;

use super::props::Props;
use crate::icons::Icon;
use crate::words::{count, grouped};

/// How many more items one press shows.
const STEP: usize = 200;
/// Unchanged rows kept on each side of a change.
const CONTEXT: usize = 3;

/// For a fold, 0 or 1; for a list, how many items to show.
#[derive(Default, PartialEq)]
pub struct Folds(Vec<(String, usize)>);

impl Reducible for Folds {
    type Action = (String, usize);

    fn reduce(self: Rc<Self>, (path, value): Self::Action) -> Rc<Self> {
        let mut folds = self.0.clone();
        folds.retain(|(other, _)| *other != path);
        folds.push((path, value));
        Rc::new(Self(folds))
    }
}

/// A named place in the report.
pub struct Place<'a> {
    pub props: &'a Props,
    pub path: String,
}

impl<'a> Place<'a> {
    pub fn top(props: &'a Props) -> Self {
        Self { props, path: String::new() }
    }

    pub fn within(&self, name: &dyn Display) -> Self {
        Self { props: self.props, path: format!("{}\n{name}", self.path) }
    }

    pub fn get(&self) -> Option<usize> {
        self.props.folds.0.iter().find(|(path, _)| *path == self.path).map(|&(_, value)| value)
    }

    pub fn set<Event>(&self, value: usize) -> Callback<Event> {
        let (folds, path) = (self.props.folds.dispatcher(), self.path.clone());
        Callback::from(move |_| folds.dispatch((path.clone(), value)))
    }

    pub fn is_open(&self, at_first: bool) -> bool {
        self.get().map_or(at_first, |value| value > 0)
    }

    /// The button that opens and closes this place.
    pub fn toggle(&self, class: &'static str, open: bool, label: Html) -> Html {
        html! {
            <button {class} aria-expanded={open.to_string()} onclick={self.set(usize::from(!open))}>
                { Icon::Chevron.view() }{ label }
            </button>
        }
    }

    /// A line that starts closed, and builds its body only when open.
    pub fn fold(&self, label: Html, body: &dyn Fn() -> Html) -> Html {
        let open = self.is_open(false);
        html! {
            <div class="fold">
                { self.toggle("fold-line", open, label) }
                if open {
                    <div class="fold-body">{ body() }</div>
                }
            </div>
        }
    }

    /// The first of `total` items, and a button for more.
    pub fn capped(&self, total: usize, at_first: usize, noun: &str, item: &dyn Fn(usize) -> Html) -> Html {
        // A button in place of one item would save nothing.
        let at_first = if total == at_first + 1 { total } else { at_first };
        let list = self.within(&"shown");
        let shown = list.get().unwrap_or(at_first).min(total);
        let left = total - shown;
        let more = if shown == 0 { noun.to_owned() } else { format!("more {noun}") };
        let label = match left {
            ..=STEP => format!("Show {}", count(left, &more)),
            _ => format!("Show {STEP} of {} {more}s", grouped(left)),
        };
        html! {
            <>
                { for (0..shown).map(item) }
                if left > 0 {
                    <button class="more" onclick={list.set(shown + STEP)}>{ Icon::Unfold.view() }{ label }</button>
                }
            </>
        }
    }

    /// The rows of a line diff. The middle of each long unchanged run is folded, and the rest is capped.
    pub fn diff_rows(&self, changed: &[bool], row: &dyn Fn(usize) -> Html) -> Html {
        let pieces = pieces(changed);
        self.capped(pieces.len(), 80, "row", &|index| match pieces[index] {
            Piece::Row(index) => row(index),
            Piece::Folded { start, length } => {
                self.within(&start).capped(length, 0, "unchanged line", &|offset| row(start + offset))
            }
        })
    }
}

#[derive(Debug, PartialEq)]
enum Piece {
    Row(usize),
    Folded { start: usize, length: usize },
}

fn pieces(changed: &[bool]) -> Vec<Piece> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for run in changed.chunk_by(|a, b| a == b) {
        let end = start + run.len();
        if run[0] || run.len() <= 3 * CONTEXT {
            pieces.extend((start..end).map(Piece::Row));
        } else {
            pieces.extend((start..start + CONTEXT).map(Piece::Row));
            pieces.push(Piece::Folded { start: start + CONTEXT, length: run.len() - 2 * CONTEXT });
            pieces.extend((end - CONTEXT..end).map(Piece::Row));
        }
        start = end;
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_in_one_piece_and_no_change_is_folded() {
        for position in 0..30 {
            let changed: Vec<bool> = (0..30).map(|index| index == position).collect();
            let pieces = pieces(&changed);
            let rows = pieces.iter().flat_map(|piece| match *piece {
                Piece::Row(index) => index..index + 1,
                Piece::Folded { start, length } => start..start + length,
            });
            assert!(rows.eq(0..30));
            assert!(pieces.contains(&Piece::Row(position)));
            assert!(pieces.len() < 20);
        }
    }
}
