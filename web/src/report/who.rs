//! Who can now do what: a card for each identity, worst first, with a picture of each path that it gains or loses.

use policy_diff_report::{Access, Op, Proof, Reach, Step};
use yew::prelude::*;

use super::folds::Place;
use super::{explanation, part, statement, subjects};
use crate::icons::{GIVES, Icon, TAKES, Tone, UNSURE, badge, severity_tone, verdict_tone};
use crate::words::grouped;

const OPEN_AT_FIRST: usize = 5;
const LISTED_AT_FIRST: usize = 50;
const PATHS_AT_FIRST: usize = 5;

pub fn view(place: &Place) -> Html {
    let all = &place.props.answer.report.access;
    if all.is_empty() {
        return html! {
            <p class="note">
                { "This change touches no role or user that the input shows. A plan, Terraform source, a template or " }
                <code>{ "aws iam get-account-authorization-details" }</code>{ " says who holds each policy." }
            </p>
        };
    }
    let wanted = place.props.filter.trim().to_ascii_lowercase();
    let (changed, unchanged): (Vec<_>, Vec<_>) =
        all.iter().filter(|own| mentions(own, &wanted)).partition(|own| own.has_news());
    let list = |name: &str, identities: &[&Access], open: usize| {
        let item = |index: usize| card(place, identities[index], index < open);
        place.within(&name).capped(identities.len(), LISTED_AT_FIRST, "row", &item)
    };
    let count = |number: usize| format!("{} {}", grouped(number), if number == 1 { "identity" } else { "identities" });
    html! {
        <>
            if all.len() > OPEN_AT_FIRST || !wanted.is_empty() {
                <div class="count-line">
                    <p><strong>{ count(changed.len() + unchanged.len()) }</strong></p>
                    { subjects::filter(place) }
                </div>
            }
            { list("changed", &changed, OPEN_AT_FIRST) }
            if !unchanged.is_empty() {
                { place.within(&"unchanged").fold(
                    format!("{} with no real change", count(unchanged.len())).into(),
                    &|| list("unchanged list", &unchanged, 0),
                ) }
            }
        </>
    }
}

fn mentions(own: &Access, wanted: &str) -> bool {
    let holds = |text: &String| text.to_ascii_lowercase().contains(wanted);
    let roles = own.reaches.iter().flat_map(|reach| &reach.steps).map(|step| &step.to);
    let findings = own.findings.iter().flat_map(|found| [&found.rule, &found.title]);
    [&own.identity, &own.name].into_iter().chain(roles).chain(findings).any(holds)
}

fn card(place: &Place, own: &Access, open_at_first: bool) -> Html {
    let place = place.within(&own.identity).within(&own.title());
    let open = place.is_open(open_at_first);
    let label = html! {
        <>
            <code title={own.identity.clone()}>{ &own.name }</code>{ " " }
            <span class="tag">{ own.kind.noun() }</span>{ " " }
            for tag in own.unit.iter().chain(&own.event) {
                <span class="tag">{ tag }</span>{ " " }
            }
            <span class="preview" />
            if let Some((tone, word)) = own.severity().map(severity_tone) {
                <span class={classes!("severity", tone)}>{ word }</span>{ " " }
            }
            { badge(verdict_tone(own.lead()), &own.headline) }
        </>
    };
    html! {
        <section class="subject" tabindex="-1">
            <h3>{ place.toggle("subject-line", open, label) }</h3>
            if open {
                <div class="subject-body">{ body(&place, own) }</div>
            }
        </section>
    }
}

fn body(place: &Place, own: &Access) -> Html {
    let reaches = own.drawn_reaches();
    let findings: Vec<_> = own.other_findings().cloned().collect();
    html! {
        <>
            { place.within(&"paths").capped(reaches.len(), PATHS_AT_FIRST, "path", &|at| path(place, own, reaches[at])) }
            { explanation::findings(&place.within(&"findings"), &findings) }
            for example in &own.examples {
                { line(if example.is_gain() { GIVES } else { TAKES }, &example.sentence) }
            }
            for held in &own.held_back {
                { line(explanation::HELD_BACK, &held.sentence) }
            }
            { for own.inheritance().map(|sentence| line(("plain", Icon::Link), &sentence)) }
            { for own.doubt.iter().map(|doubt| part::doubt_view(place, doubt)) }
            if own.sensitive {
                <p class="note"><strong>{ "Masked. " }</strong>{ "One of its policies is sensitive, so no request is shown." }</p>
            }
            if !own.assumptions.is_empty() {
                <p class="note"><strong>{ "Not in the input. " }</strong>{ own.assumptions.join(" ") }</p>
            }
        </>
    }
}

fn line((tone, icon): Tone, sentence: &str) -> Html {
    html! { <div class={classes!("example", tone)}>{ icon.view() }<p>{ sentence }</p></div> }
}

fn path(place: &Place, own: &Access, reach: &Reach) -> Html {
    let tone = match reach.op {
        _ if reach.proof != Proof::Proven => UNSURE,
        Op::Added if reach.administrator => ("problem", Icon::Up),
        Op::Added => GIVES,
        Op::Removed => TAKES,
    };
    let step = |step: &Step| {
        let how = if step.changed { reach.change_at(step) } else { step.how.clone() };
        html! {
            <li class={classes!(step.changed.then_some(if reach.op == Op::Added { "made" } else { "broken" }))}>
                <span class="arrow">
                    <span>{ how }</span>{ " " }
                    <span class="shaft" />
                    <span>{ statement::location(place, step.location.as_ref()) }</span>
                </span>{ " " }
                <code>{ &step.to }</code>
            </li>
        }
    };
    html! {
        <figure class={classes!("route", tone.0)}>
            <figcaption class="example">
                { tone.1.view() }
                <p><strong>{ reach.sentence() }</strong>{ part::setting(reach.when.as_deref()) }</p>
            </figcaption>
            <ol>
                <li><code>{ &own.name }</code></li>
                { for reach.steps.iter().map(step) }
            </ol>
        </figure>
    }
}
