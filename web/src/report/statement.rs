//! A statement beside its counterpart, row by row.

use policy_diff_report::{Cell, ElementView, Op, Row, Side, Span, StatementHeading, StatementView};
use yew::prelude::*;

use super::folds::Place;
use crate::icons::{badge, effect_tone};
use crate::inputs::SIDES;

pub fn view(place: &Place, statement: &StatementView) -> Html {
    let elements = &statement.elements;
    let drawn = |index: usize| element(&place.within(&index), statement, index);
    html! {
        <div class="diff statement">
            <div class={classes!("row", "heading", (statement.before == statement.after).then_some("both"))}>
                { heading(statement.before.as_ref(), Side::Before) }
                { heading(statement.after.as_ref(), Side::After) }
            </div>
            { place.capped(elements.len(), 40, "element", &drawn) }
        </div>
    }
}

fn heading(heading: Option<&StatementHeading>, side: Side) -> Html {
    let Some(StatementHeading { title, document }) = heading else {
        let text = if side == Side::Before { "New statement" } else { "Statement removed" };
        return html! { <div class="cell absent">{ text }</div> };
    };
    html! {
        <div class="cell">
            <strong>{ title }</strong>
            if let Some(document) = document {
                <span class="muted">{ " in " }{ document }</span>
            }
            <span class="side">{ side.to_string() }</span>
        </div>
    }
}

fn element(place: &Place, statement: &StatementView, index: usize) -> Html {
    let element = &statement.elements[index];
    let rows = &element.rows;
    // Where each side first has a value: the element's name goes there.
    let firsts = SIDES.map(|side| rows.iter().position(|row| has_value(statement, row, side)));
    // A condition's operator and key are too long to share a line with its values.
    let own_line = element.qualifier.as_ref().filter(|_| element.name == "Condition");

    let cell = |at: usize, side: Side| {
        let row = &rows[at];
        if !has_value(statement, row, side) {
            return gap();
        }
        let name = if own_line.is_none() && firsts[side as usize] == Some(at) { element.name.as_str() } else { "" };
        let prefix = element.qualifier.as_deref().filter(|_| own_line.is_none());
        match row {
            Row::Same(text) => plain_cell(name, html! { <>{ qualifier(prefix) }{ text }</> }),
            Row::Differs(_) => value_cell(element, at, side, name, prefix),
        }
    };
    let changed: Vec<bool> = rows.iter().map(is_change).collect();
    html! {
        <>
            if let Some(test) = own_line {
                <div class={classes!("row", firsts.iter().all(Option::is_some).then_some("both"))}>
                    { for firsts.iter().map(|first| first.map_or_else(gap, |_| plain_cell(&element.name, qualifier(Some(test))))) }
                </div>
            }
            { place.diff_rows(&changed, "value", &|at| {
                let both = matches!(rows[at], Row::Same(_)) && statement.before.is_some() && statement.after.is_some();
                html! {
                    <div class={classes!("row", both.then_some("both"), element.name.is_empty().then_some("elided"))}>
                        { cell(at, Side::Before) }{ cell(at, Side::After) }
                    </div>
                }
            }) }
        </>
    }
}

fn has_value(statement: &StatementView, row: &Row, side: Side) -> bool {
    match (row, side) {
        (Row::Same(_), Side::Before) => statement.before.is_some(),
        (Row::Same(_), Side::After) => statement.after.is_some(),
        (Row::Differs(_), _) => cell_of(row, side).is_some(),
    }
}

fn cell_of(row: &Row, side: Side) -> Option<&Cell> {
    match (row, side) {
        (Row::Same(_), _) => None,
        (Row::Differs(pair), Side::Before) => pair.before.as_ref(),
        (Row::Differs(pair), Side::After) => pair.after.as_ref(),
    }
}

fn is_change(row: &Row) -> bool {
    SIDES.into_iter().filter_map(|side| cell_of(row, side)).any(|cell| cell.effect.is_some())
}

pub fn gap() -> Html {
    html! { <div class="cell gap" /> }
}

fn qualifier(text: Option<&str>) -> Html {
    html! { if let Some(text) = text { <span class="qualifier">{ text }{ " " }</span> } }
}

fn plain_cell(name: &str, value: Html) -> Html {
    html! { <div class="cell"><span class="name">{ name }</span><span class="sign" /><span class="value">{ value }</span></div> }
}

fn value_cell(element: &ElementView, at: usize, side: Side, name: &str, prefix: Option<&str>) -> Html {
    let Some(cell) = cell_of(&element.rows[at], side) else { return gap() };
    let value = html! {
        <>
            { qualifier(prefix) }{ spans(&cell.spans) }
            if let Some(note) = &cell.note {
                { " " }<span class="aside">{ note }</span>
            }
        </>
    };
    let Some(effect) = cell.effect else { return plain_cell(name, value) };
    let (tone, words) = effect_tone(effect);
    // A run of rows with one effect says so once.
    let above = at.checked_sub(1).and_then(|above| cell_of(&element.rows[above], side)?.effect);
    html! {
        <div class={classes!("cell", "changed", tone.0)}>
            <span class="name">{ name }</span>
            { sign(if side == Side::Before { Op::Removed } else { Op::Added }) }
            <span class="value">{ value }</span>
            if above != Some(effect) {
                { badge(tone, words) }
            }
        </div>
    }
}

pub fn sign(op: Op) -> Html {
    let (symbol, label) = if op == Op::Added { ("+", "added") } else { ("−", "removed") };
    html! { <span class="sign" role="img" aria-label={label}>{ symbol }</span> }
}

pub fn spans(spans: &[Span]) -> Html {
    let one = |Span { text, marked }: &Span| {
        if *marked {
            html! { <mark>{ text }</mark> }
        } else {
            text.into()
        }
    };
    spans.iter().map(one).collect()
}
