//! The differences that change nothing, each under its reason.

use policy_diff_report::{Ignored, Part, Reason, Report};
use yew::prelude::*;

use super::folds::Place;
use crate::words::{count, grouped};

/// A hidden difference, and the subject it is in where that needs saying.
type Entry<'a> = (Option<&'a str>, &'a Ignored);

pub fn any(report: &Report) -> bool {
    report.parts().any(|part| !part.ignored.is_empty())
}

pub fn of_report(place: &Place, report: &Report) -> Html {
    let mut entries = Vec::new();
    for subject in &report.subjects {
        let name = Some(subject.id.as_str()).filter(|_| report.subjects.len() > 1);
        entries.extend(subject.parts.iter().flat_map(|part| &part.ignored).map(|ignored| (name, ignored)));
    }
    html! {
        <section class="hidden-differences">
            <h3 class="group">{ "Hidden, because they change nothing" }</h3>
            { by_reason(place, &entries) }
        </section>
    }
}

pub fn of_part(place: &Place, part: &Part) -> Html {
    let entries: Vec<Entry> = part.ignored.iter().map(|ignored| (None, ignored)).collect();
    place.fold(count(total(&entries), "hidden difference").into(), &|| by_reason(place, &entries))
}

fn total(entries: &[Entry]) -> usize {
    entries.iter().map(|(_, ignored)| ignored.count).sum()
}

fn by_reason(place: &Place, entries: &[Entry]) -> Html {
    let mut groups: Vec<(Reason, Vec<Entry>)> = Vec::new();
    for &entry in entries {
        match groups.binary_search_by_key(&entry.1.reason, |&(reason, _)| reason) {
            Ok(index) => groups[index].1.push(entry),
            Err(index) => groups.insert(index, (entry.1.reason, vec![entry])),
        }
    }
    html! {
        <dl class="reasons">
            for (reason, entries) in &groups {
                <div>
                    <dt>{ reason.title() }{ " " }<span class="count">{ grouped(total(entries)) }</span></dt>
                    <dd>{ place.within(&reason.title()).capped(entries.len(), 2, "place", &|index| detail(entries[index])) }</dd>
                </div>
            }
        </dl>
    }
}

fn detail((subject, ignored): Entry) -> Html {
    html! {
        <p>
            if let Some(subject) = subject {
                <code>{ subject }</code>{ " " }
            }
            { &ignored.detail }
        </p>
    }
}
