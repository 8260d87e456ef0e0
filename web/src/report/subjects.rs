//! The list of subjects: a count line, a filter, the changed ones worst first, and the rest folded.

use policy_diff_report::{Finding, Part, Report, Subject, Verdict};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::folds::Place;
use super::part;
use crate::icons::{badge, severity_tone, verdict_tone};
use crate::places::change_in_words;
use crate::words::{count, grouped};

const OPEN_AT_FIRST: usize = 5;
const LISTED_AT_FIRST: usize = 50;

pub fn view(place: &Place) -> Html {
    let report = &place.props.answer.report;
    match &report.subjects[..] {
        [] => skipped(report),
        [only] if only.id == "policy" => parts(&place.within(&only.id), only),
        [only] => html! { <>{ subject(place, only, true) }{ skipped(report) }</> },
        _ => many(place),
    }
}

fn many(place: &Place) -> Html {
    let report = &place.props.answer.report;
    let wanted = place.props.filter.trim().to_ascii_lowercase();
    let (mut planned, mut drifted, mut unchanged) = (Vec::new(), Vec::new(), Vec::new());
    for subject in report.subjects.iter().filter(|subject| mentions(subject, &wanted)) {
        match subject {
            Subject { drift: true, .. } => drifted.push(subject),
            Subject { verdict: Verdict::Equivalent, .. } => unchanged.push(subject),
            _ => planned.push(subject),
        }
    }
    let list = |name: &str, subjects: &[&Subject], open: usize| {
        let item = |index: usize| {
            subject(
                place,
                subjects[index],
                index < open
                    && subjects[index].verdict != Verdict::Equivalent
                    && (index == 0 || !is_likely_noise(subjects[index])),
            )
        };
        place.within(&name).capped(subjects.len(), LISTED_AT_FIRST, noun(report), &item)
    };
    let changed = |name: &str, subjects: &[&Subject]| list(name, subjects, OPEN_AT_FIRST);
    // Drift comes second, unless it holds the worst news.
    let drift_first = report.subjects.first().is_some_and(|worst| worst.drift);
    let mut groups = [("Planned changes", &planned), ("Changed outside Terraform", &drifted)];
    groups.rotate_left(usize::from(drift_first));
    html! {
        <>
            <div class="count-line">
                { counts(report) }
                { filter(place) }
            </div>
            for (title, subjects) in groups.into_iter().filter(|(_, subjects)| !subjects.is_empty()) {
                <div class="subject-list">
                    if !drifted.is_empty() {
                        <h3 class="group">{ title }</h3>
                    }
                    { changed(title, subjects) }
                </div>
            }
            if unchanged.is_empty() {
                if planned.is_empty() && drifted.is_empty() {
                    <p class="note">{ "Nothing matches this filter." }</p>
                }
            } else if wanted.is_empty() {
                { place.within(&"unchanged").fold(
                    format!("{} with no real change", count(unchanged.len(), noun(report))).into(),
                    &|| list("unchanged list", &unchanged, 0),
                ) }
            } else {
                { list("unchanged list", &unchanged, 0) }
            }
        </>
    }
}

pub fn filter(place: &Place) -> Html {
    let (filter, value) = (place.props.filter.clone(), place.props.filter.to_string());
    let oninput = move |event: InputEvent| filter.set(event.target_unchecked_into::<HtmlInputElement>().value());
    html! { <input type="search" aria-label="Filter" placeholder="Filter by name, change or finding" {value} {oninput} /> }
}

/// The subject is unknown, but its visible values are only reordered. It should not crowd out real edits.
fn is_likely_noise(subject: &Subject) -> bool {
    subject.verdict == Verdict::Unknown
        && subject.parts.iter().all(|part| part.verdict == Verdict::Equivalent || part.looks_like_reorder())
}

fn mentions(subject: &Subject, wanted: &str) -> bool {
    let holds = |text: &str| text.to_ascii_lowercase().contains(wanted);
    let mut changes = subject.parts.iter().flat_map(|part| &part.changes);
    wanted.is_empty()
        || holds(&subject.id)
        || changes.any(|change| {
            holds(&change_in_words(change)) || change.location.iter().flat_map(|own| &own.file).any(|file| holds(file))
        })
        || findings(subject)
            .any(|own| [severity_tone(own.severity).1, &own.rule, &own.title, &own.why].into_iter().any(holds))
}

fn findings(subject: &Subject) -> impl Iterator<Item = &Finding> {
    subject.parts.iter().flat_map(|part| &part.findings)
}

/// Shown on a closed row, so that folding never hides a finding.
fn worst_finding(subject: &Subject) -> Html {
    let Some(worst) = findings(subject).min_by_key(|finding| finding.severity) else { return Html::default() };
    let ((tone, word), others) = (severity_tone(worst.severity), findings(subject).count() - 1);
    html! {
        <span class={classes!("worst", tone)}>
            { " " }<span class="severity">{ word }</span>{ " " }{ &worst.title }
            if others > 0 {
                <span class="muted">{ format!(" and {}", count(others, "more finding")) }</span>
            }
        </span>
    }
}

fn noun(report: &Report) -> &'static str {
    if report.sources.plan { "resource" } else { "item" }
}

/// A resource that drifted is often in the plan too, so drift is counted apart.
fn counts(report: &Report) -> Html {
    let (drifted, planned): (Vec<_>, Vec<_>) = report.subjects.iter().partition(|subject| subject.drift);
    let drifted = drifted.iter().filter(|subject| subject.verdict != Verdict::Equivalent).count();
    let kinds = [
        (Verdict::Widened, "more access"),
        (Verdict::Mixed, "more and less"),
        (Verdict::Unknown, "not settled"),
        (Verdict::Narrowed, "less access"),
        (Verdict::Equivalent, "no real change"),
    ];
    let one = |(verdict, label): (Verdict, &str)| {
        let number = planned.iter().filter(|subject| subject.verdict == verdict).count();
        (number > 0).then(|| badge(verdict_tone(verdict), &format!("{} {label}", grouped(number))))
    };
    html! {
        <p>
            if !planned.is_empty() {
                <strong>{ count(planned.len(), noun(report)) }</strong>
            }
            { for kinds.into_iter().filter_map(one) }
            if drifted > 0 {
                <span class="tag">{ format!("{} changed outside Terraform", grouped(drifted)) }</span>
            }
            if report.skipped > 0 {
                <span class="muted">{ format!("{} skipped as not IAM", grouped(report.skipped)) }</span>
            }
        </p>
    }
}

fn skipped(report: &Report) -> Html {
    html! {
        if report.skipped > 0 {
            <p class="note">{ format!("{} skipped as not IAM.", count(report.skipped, "resource")) }</p>
        }
    }
}

fn subject(place: &Place, subject: &Subject, open_at_first: bool) -> Html {
    let place = place.within(&subject.id);
    let open = place.is_open(open_at_first);
    let name = subject.id.strip_prefix("drift:").filter(|_| subject.drift).unwrap_or(&subject.id);
    let label = html! {
        <>
            <code>{ name }</code>{ " " }
            if subject.drift {
                <span class="tag">{ "drift" }</span>
            }
            if let Some(event) = &subject.event {
                <span class="tag">{ event }</span>
            }
            { " " }{ part::preview(subject) }{ " " }
            { badge(verdict_tone(subject.verdict), &subject.headline) }
            { part::setting(subject.setting()) }
            if !open {
                { worst_finding(subject) }
            }
        </>
    };
    html! {
        <section class="subject" tabindex="-1">
            <h3>{ place.toggle("subject-line", open, label) }</h3>
            if open {
                <div class="subject-body">{ parts(&place, subject) }</div>
            }
        </section>
    }
}

fn parts(place: &Place, subject: &Subject) -> Html {
    let (unchanged, mut parts): (Vec<_>, Vec<_>) =
        subject.parts.iter().partition(|part| part.verdict == Verdict::Equivalent);
    // If any part changed, the untouched parts are folded behind one button.
    let (untouched, touched): (Vec<_>, Vec<_>) =
        unchanged.into_iter().partition(|part| part.ignored.is_empty() && !parts.is_empty());
    parts.extend(touched);
    let list = |name: &str, parts: &[&Part], at_first, noun| {
        let item = |index: usize| part::view(&place.within(&parts[index].name), subject, parts[index]);
        place.within(&name).capped(parts.len(), at_first, noun, &item)
    };
    html! { <>{ list("parts", &parts, 20, "part") }{ list("untouched", &untouched, 0, "untouched part") }</> }
}
