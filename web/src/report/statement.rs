//! A statement beside its counterpart, row by row.

use policy_diff_report::{
    Cell, Location, Op, PerSide, Row, Side, Span, StatementHeading, StatementView, needs_quotes, visible,
};
use yew::prelude::*;

use super::folds::Place;
use crate::icons::{badge, effect_tone};

const LONGEST_PATH: usize = 22;
const SHORT_LIST: usize = 12;
const CHANGES_AT_FIRST: usize = 100;

pub fn view(place: &Place, statement: &StatementView) -> Html {
    let elements = &statement.elements;
    let drawn = |index: usize| element(&place.within(&index), statement, index);
    let names = [&statement.before, &statement.after].map(|side| side.as_ref().map(|own| (&own.title, &own.document)));
    let is_same_heading = names[0] == names[1];
    html! {
        <div class="diff statement">
            <div class={classes!("row", "heading", is_same_heading.then_some("both"))}>
                { heading(place, statement.before.as_ref(), Side::Before) }
                { heading(place, statement.after.as_ref(), Side::After) }
            </div>
            { place.capped(elements.len(), 40, "element", &drawn) }
        </div>
    }
}

fn heading(place: &Place, heading: Option<&StatementHeading>, side: Side) -> Html {
    let Some(StatementHeading { title, document, location: own }) = heading else {
        let text = if side == Side::Before { "New statement" } else { "Statement removed" };
        return html! { <div class="cell absent">{ text }</div> };
    };
    html! {
        <div class="cell">
            <span class="title">
                <strong>{ title }</strong>
                if let Some(document) = document {
                    <span class="muted">{ " in " }{ document }</span>
                }
            </span>
            { location(place, own.as_ref()) }
            <span class="side">{ side.to_string() }</span>
        </div>
    }
}

fn element(place: &Place, statement: &StatementView, index: usize) -> Html {
    let element = &statement.elements[index];
    let rows = &element.rows;
    let (shown, folded) = shown_and_folded(rows);
    // Where each side first has a value: the element's name goes there.
    let firsts =
        PerSide::from_fn(|side| shown.iter().chain(&folded).copied().find(|&at| has_value(statement, &rows[at], side)));
    // A condition's operator and key are too long to share a line with its values.
    let own_line = element.qualifier.as_ref().filter(|_| element.name == "Condition");
    let prefix = element.qualifier.as_deref().filter(|_| own_line.is_none());
    let two_sided = statement.before.is_some() && statement.after.is_some();

    let row = |at: usize, above: Option<&Row>| {
        let cell = |side: Side| {
            let name = if own_line.is_none() && firsts[side] == Some(at) { element.name.as_str() } else { "" };
            match (&rows[at], cell_of(&rows[at], side)) {
                (Row::Same(text), _) if has_value(statement, &rows[at], side) => {
                    plain_cell(name, html! { <>{ qualifier(prefix) }{ visible(text).into_owned() }</> })
                }
                (_, Some(cell)) => {
                    value_cell(place, cell, above.and_then(|row| cell_of(row, side)), side, name, prefix)
                }
                _ => gap(),
            }
        };
        // In one column, a value that is only spelt another way is drawn once too.
        let both =
            two_sided && !is_change(&rows[at]) && Side::BOTH.iter().all(|&side| has_value(statement, &rows[at], side));
        html! {
            <div class={classes!("row", both.then_some("both"), element.name.is_empty().then_some("elided"))}>
                { cell(Side::Before) }{ cell(Side::After) }
            </div>
        }
    };
    let above = |position: usize| match position.checked_sub(1) {
        Some(position) => Some(&rows[shown[position]]),
        None => statement.elements[..index].last().and_then(|element| element.rows.last()).filter(|_| !two_sided),
    };
    html! {
        <>
            if let Some(test) = own_line {
                <div class={classes!("row", firsts.iter().all(Option::is_some).then_some("both"))}>
                    { for firsts.iter().map(|first| first.map_or_else(gap, |_| plain_cell(&element.name, qualifier(Some(test))))) }
                </div>
            }
            { place.capped(shown.len(), CHANGES_AT_FIRST, "change", &|position| row(shown[position], above(position))) }
            { place.within(&"folded").capped(folded.len(), 0, "unchanged value", &|position| row(folded[position], None)) }
        </>
    }
}

/// A short list is shown whole. A long one shows just its changes or, if it has none, how it starts.
fn shown_and_folded(rows: &[Row]) -> (Vec<usize>, Vec<usize>) {
    let has_change = rows.iter().any(is_change);
    (0..rows.len()).partition(|&at| rows.len() <= SHORT_LIST || if has_change { is_change(&rows[at]) } else { at < 3 })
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
    Side::BOTH.into_iter().filter_map(|side| cell_of(row, side)).any(|cell| cell.effect.is_some())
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

fn value_cell(place: &Place, cell: &Cell, above: Option<&Cell>, side: Side, name: &str, prefix: Option<&str>) -> Html {
    let text: String = cell.spans.iter().map(|span| span.text.as_str()).collect();
    let quote = if needs_quotes(&text) { "\"" } else { "" };
    let value = html! {
        <>
            { qualifier(prefix) }{ quote }{ spans(&cell.spans) }{ quote }
            if let Some(note) = &cell.note {
                { " " }<span class="aside">{ note }</span>
            }
        </>
    };
    let Some(effect) = cell.effect else { return plain_cell(name, value) };
    let (tone, words) = effect_tone(effect);
    // A run of rows with one effect says so once.
    let is_run = above.is_some_and(|cell| cell.effect == Some(effect));
    html! {
        <div class={classes!("cell", "changed", tone.0)}>
            <span class="name">{ name }</span>
            { sign(if side == Side::Before { Op::Removed } else { Op::Added }) }
            <span class="value">{ value }</span>
            if !is_run {
                { badge(tone, words) }
            }
            { location(place, cell.location.as_ref()) }
        </div>
    }
}

/// `file:line`, which leads there if there are boxes.
pub fn location(place: &Place, location: Option<&Location>) -> Html {
    let Some(location) = location else { return Html::default() };
    let whole = location.to_string();
    // A long path would crowd out the value. The title has it whole.
    let short = whole.rsplit('/').next().filter(|_| whole.len() > LONGEST_PATH).unwrap_or(&whole);
    let label = html! { <span class="path"><bdi>{ short }</bdi></span> };
    let Some(actions) = &place.props.actions else {
        return html! { <span class="location" title={whole}>{ label }</span> };
    };
    let title = format!("Go to {whole} in {}", place.props.answer.inputs.box_of(location.side));
    let (is_visited, location) = (place.props.visited.as_ref() == Some(location), location.clone());
    let onclick = actions.go_to.reform(move |_| location.clone());
    html! { <button class="location" {title} aria-current={is_visited.then_some("true")} {onclick}>{ label }</button> }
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
