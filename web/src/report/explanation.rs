//! What a change means: findings, the real actions behind a wildcard, warnings and remedies.

use policy_diff_report::{ActionDelta, ActionGroup, Finding, Remedy, Warning};
use yew::prelude::*;

use super::folds::Place;
use super::statement;
use crate::icons::{GIVES, Icon, TAKES, Tone, badge, severity_tone};
use crate::words::grouped;

pub const HELD_BACK: Tone = ("same", Icon::Shield);

pub fn findings(place: &Place, findings: &[Finding]) -> Html {
    place.capped(findings.len(), 4, "finding", &|index| {
        let Finding { severity, title, why, location, held_back, .. } = &findings[index];
        let (tone, label) = severity_tone(*severity);
        html! {
            <div class={classes!("callout", "finding", tone)}>
                <span class="severity">{ label }</span>{ " " }
                <p>
                    <strong>{ title }</strong>{ " " }<span class="why muted">{ why }</span>
                    if let Some(sentence) = held_back {
                        { " " }<span class={classes!("held", HELD_BACK.0)}>{ HELD_BACK.1.view() }{ sentence }</span>
                    }
                </p>
                { statement::location(place, location.as_ref()) }
            </div>
        }
    })
}

pub fn warnings(place: &Place, warnings: &[Warning]) -> Html {
    place.capped(warnings.len(), 3, "warning", &|index| {
        let Warning { side, message, .. } = &warnings[index];
        html! {
            <div class="callout warning">
                { Icon::Alert.view() }
                <p><strong>{ format!("Warning, in {side}. ") }</strong>{ message }</p>
            </div>
        }
    })
}

pub fn remedies(place: &Place, remedies: &[&Remedy]) -> Html {
    place.capped(remedies.len(), 3, "tip", &|index| {
        let Remedy { advice, edits, .. } = remedies[index];
        let edit = |index: usize| {
            let edit = &edits[index];
            let text = edit.replacement.trim();
            html! {
                <p>
                    { edit.verb() }{ " " }
                    if !text.is_empty() {
                        <code>{ text }</code>{ " " }
                    }
                    { statement::location(place, Some(&edit.location)) }
                </p>
            }
        };
        let apply = place.props.actions.as_ref().filter(|_| !edits.is_empty()).map(|actions| {
            let edits = edits.clone();
            actions.apply.reform(move |_| edits.clone())
        });
        html! {
            <div class="callout remedy">
                <div>
                    <p><strong>{ "What to do. " }</strong>{ advice }</p>
                    { place.within(&index).capped(edits.len(), 3, "edit", &edit) }
                </div>
                if let Some(onclick) = apply {
                    <button {onclick}>{ "Apply" }</button>
                }
            </div>
        }
    })
}

pub fn actions(place: &Place, delta: &ActionDelta) -> Html {
    if delta.gained.is_empty() && delta.lost.is_empty() {
        return html! { <p class="note">{ &delta.summary }</p> };
    }
    let body = || {
        html! {
            <div class="actions">
                { groups(&place.within(&"gained"), &delta.gained, GIVES, "gained") }
                { groups(&place.within(&"lost"), &delta.lost, TAKES, "lost") }
                <p class="muted">{ format!("From AWS's list of actions as of {}.", delta.catalogue_date) }</p>
            </div>
        }
    };
    place.fold(html! { <span class="lead">{ &delta.summary }</span> }, &body)
}

fn groups(place: &Place, groups: &[ActionGroup], tone: Tone, verb: &str) -> Html {
    place.capped(groups.len(), 10, "group", &|index| {
        let ActionGroup { service, level, actions } = &groups[index];
        let name = |index: usize| html! { <><code>{ &actions[index] }</code>{ " " }</> };
        html! {
            <div class="action-group">
                <p>
                    { badge(tone, &format!("{} {verb}", grouped(actions.len()))) }{ " " }
                    <strong>{ service }</strong>{ " " }{ level.label() }
                </p>
                <p>{ place.within(&index).capped(actions.len(), 8, "action", &name) }</p>
            </div>
        }
    })
}
