//! One part of a subject: what it means first, then the statements, then the small print.

use policy_diff_report::{Change, Doubt, Op, Part, SameAs, StatementView, Subject, Verdict, visible};
use yew::prelude::*;

use super::folds::Place;
use super::props::Mode;
use super::{examples, explanation, hidden, lines, statement};
use crate::focus::Opener;
use crate::icons::{Icon, badge, effect_tone, verdict_tone};
use crate::words::count;

const STATEMENTS_AT_FIRST: usize = 15;
const PREVIEWED_CHANGES: usize = 2;

pub fn view(place: &Place, subject: &Subject, part: &Part) -> Html {
    let body =
        || if place.props.mode == Mode::Normalised { normalised(place, part) } else { semantic(place, subject, part) };
    let title = html! {
        <>
            <strong>{ &part.name }</strong>{ " " }
            if subject.parts.len() > 1 {
                { badge(verdict_tone(part.verdict), &part.headline) }
                { setting(part.setting()) }
            }
        </>
    };
    if part.verdict == Verdict::Equivalent && subject.parts.len() > 1 && part.warnings.is_empty() {
        return place.fold(title, &body);
    }
    html! {
        <div class="part">
            if subject.parts.len() > 1 || part.name != "policy" {
                <p class="part-title">{ title }</p>
            }
            { body() }
        </div>
    }
}

/// The "when …" after a verdict's badge. It is the user's own expression, and may be too long to go inside the badge.
pub fn setting(when: Option<&str>) -> Html {
    html! {
        if let Some(when) = when {
            <span class="when">{ format!(" when {when}") }</span>
        }
    }
}

fn normalised(place: &Place, part: &Part) -> Html {
    match (part.sensitive, part.normalised.is_empty()) {
        (true, _) => html! { <p class="note">{ "This value is marked sensitive, so it is not drawn." }</p> },
        (_, true) => {
            html! { <p class="note">{ "The input holds no document for this part. See the Semantic view." }</p> }
        }
        _ => lines::view(&place.within(&"normalised"), &part.normalised),
    }
}

fn semantic(place: &Place, subject: &Subject, part: &Part) -> Html {
    let (changed, unchanged): (Vec<_>, Vec<_>) = part.statements.iter().partition(|statement| statement.changed);
    let pending: Vec<_> = part.pending.iter().collect();
    let undrawn = part.undrawn_changes();
    let is_one_of_many = place.props.answer.report.subjects.len() > 1;
    html! {
        <>
            { explanation::findings(&place.within(&"findings"), &part.findings) }
            if let Some(unchecked) = &part.unchecked {
                <p class="note"><strong>{ "A finding may be missing. " }</strong>{ &unchecked.explanation }</p>
            }
            { examples::view(&place.within(&"request"), subject, part) }
            if let Some(actions) = &part.actions {
                { explanation::actions(&place.within(&"actions"), actions) }
            }
            if let Some(doubt) = &part.doubt {
                { doubt_view(place, doubt) }
            }
            if place.props.answer.report.verdict != Verdict::Equivalent {
                { explanation::remedies(&place.within(&"remedies"), &part.remedies.iter().collect::<Vec<_>>()) }
            }
            if let Some(why) = &part.masking {
                <p class="note"><strong>{ "Masked. " }</strong>{ why }</p>
            }
            if let Some(SameAs { subject, part, .. }) = &part.same_as {
                <p class="note"><strong>{ "Repeated. " }</strong>{ format!("Its statements are shown under {subject}, {part}.") }</p>
            }
            if !undrawn.is_empty() {
                <div class="changes">
                    { place.within(&"changes").capped(undrawn.len(), 20, "change", &|index| change_view(place, undrawn[index], part)) }
                </div>
            }
            { statements(&place.within(&"changed"), &changed) }
            if part.shows_pending() {
                <p class="note">{ "Read during apply, and may feed this document:" }</p>
                { statements(&place.within(&"pending"), &pending) }
            }
            { explanation::warnings(&place.within(&"warnings"), &part.warnings) }
            for assumption in &part.assumptions {
                <p class="note"><strong>{ "Assumption. " }</strong>{ assumption }</p>
            }
            if !unchanged.is_empty() {
                { place.within(&"unchanged").fold(
                    count(unchanged.len(), "unchanged statement").into(),
                    &|| statements(&place.within(&"unchanged list"), &unchanged),
                ) }
            }
            if is_one_of_many && !part.ignored.is_empty() {
                { hidden::of_part(&place.within(&"hidden"), part) }
            }
            if part.examples.is_empty() && !part.statements.is_empty() {
                { examples::blank(&place.within(&"request"), subject, part) }
            }
        </>
    }
}

fn statements(place: &Place, statements: &[&StatementView]) -> Html {
    let one = |index: usize| statement::view(&place.within(&index), statements[index]);
    place.capped(statements.len(), STATEMENTS_AT_FIRST, "statement", &one)
}

pub fn doubt_view(place: &Place, doubt: &Doubt) -> Html {
    html! {
        <div class="callout unsure">
            { Icon::Question.view() }
            <div>
                <p>{ &doubt.explanation }</p>
                <p><strong>{ "To settle it: " }</strong>{ &doubt.next_step }</p>
            </div>
            { statement::location(place, doubt.location.as_ref()) }
            if let Some(actions) = place.props.actions.as_ref().filter(|_| !doubt.unique_ids.is_empty()) {
                <button onclick={actions.open_settings.reform(|event: MouseEvent| Opener::of(&event))}>{ "Map the ids" }</button>
            }
        </div>
    }
}

fn change_view(place: &Place, change: &Change, part: &Part) -> Html {
    let (tone, effect) = effect_tone(change.effect);
    html! {
        <p class={classes!("change", tone.0)}>
            { statement::sign(change.op) }
            <span>{ &change.element }{ for change.qualifier.iter().map(|qualifier| format!(" {qualifier}")) }</span>{ " " }
            <code>{ visible(&change.value).into_owned() }</code>{ " " }
            if !part.name.starts_with(&change.place) {
                <span class="muted">{ &change.place }</span>{ " " }
            }
            if part.has_own_effect(change) {
                { badge(tone, effect) }
            }
            { statement::location(place, change.location.as_ref()) }
        </p>
    }
}

/// The first changes of a subject, for its heading: the net edit is in sight even when the statements are not.
pub fn preview(subject: &Subject) -> Html {
    let changes = || subject.parts.iter().flat_map(|part| &part.changes);
    let left = changes().count().saturating_sub(PREVIEWED_CHANGES);
    html! {
        <span class="preview">
            for change in changes().take(PREVIEWED_CHANGES) {
                <span class={effect_tone(change.effect).0.0}>
                    { if change.op == Op::Added { "+ " } else { "− " } }
                    // A condition's value means nothing without its key.
                    if let Some(test) = change.qualifier.as_ref().filter(|_| change.element == "Condition") {
                        { test }{ " " }
                    }
                    { visible(&change.value).into_owned() }
                </span>
            }
            if left > 0 {
                <span class="muted">{ format!("and {left} more") }</span>
            }
        </span>
    }
}
