//! The files of the folders: those that differ or hold a change, and the rest on request.

use std::rc::Rc;

use yew::prelude::*;

use crate::comparison::Answer;
use crate::content::{Fate, ListedFile};
use crate::focus;
use crate::words::{count, grouped};

const STEP: usize = 300;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub files: Rc<[ListedFile]>,
    /// Both boxes hold a folder.
    pub is_paired: bool,
    pub answer: Option<Rc<Answer>>,
    pub path: Rc<str>,
    pub on_choose: Callback<Rc<str>>,
}

#[component]
pub fn FileList(props: &Props) -> Html {
    let (more, list) = (use_state(|| 0), use_node_ref());
    let changes = changes_by_file(props);
    let differs = |at: &usize| props.files[*at].fate != Fate::Same;
    let of_kind = |has_changes: bool, is_different: bool| {
        let changes = &changes;
        (0..props.files.len()).filter(move |at| (changes[*at] > 0) == has_changes && differs(at) == is_different)
    };
    let mut order: Vec<usize> = of_kind(true, true).chain(of_kind(true, false)).chain(of_kind(false, true)).collect();
    let at_first = if props.is_paired { order.len().min(STEP) } else { STEP };
    order.extend(of_kind(false, false));
    let shown = (at_first + *more).min(order.len());
    let chosen = order.iter().position(|&at| *props.files[at].path == *props.path);
    // The file on show is always in the list.
    let listed: Vec<usize> =
        order[..shown].iter().chain(chosen.filter(|&at| at >= shown).map(|at| &order[at])).copied().collect();
    let chosen = chosen.map(|at| at.min(shown));

    let onkeydown = {
        let (list, listed, files, on_choose) =
            (list.clone(), listed.clone(), props.files.clone(), props.on_choose.clone());
        move |event: KeyboardEvent| {
            if let Some(next) = focus::by_arrow(&event, &list, chosen.unwrap_or(0), listed.len()) {
                on_choose.emit(files[listed[next]].path.as_str().into());
            }
        }
    };
    let entry = |(position, &at): (usize, &usize)| {
        let ListedFile { path, fate } = &props.files[at];
        let (letter, word) = match fate {
            Fate::Added => ("A", "added"),
            Fate::Removed => ("D", "deleted"),
            Fate::Changed => ("M", "modified"),
            Fate::Same => ("", "the same"),
        };
        let to_choose: Rc<str> = path.as_str().into();
        html! {
            <div
                role="option"
                aria-selected={(chosen == Some(position)).to_string()}
                tabindex={if chosen.unwrap_or(0) == position { "0" } else { "-1" }}
                title={path.clone()}
                onclick={props.on_choose.reform(move |_| to_choose.clone())}
            >
                <span class="path"><bdi>{ path }</bdi></span>{ " " }
                if changes[at] > 0 {
                    <span class="count" role="img" aria-label={count(changes[at], "change")}>{ grouped(changes[at]) }</span>{ " " }
                }
                if props.is_paired {
                    <span class="fate" role="img" aria-label={word}>{ letter }</span>
                }
            </div>
        }
    };
    let (total, different, left) =
        (count(order.len(), "file"), order.iter().filter(|at| differs(at)).count(), order.len() - shown);
    let title = if props.is_paired {
        format!("{} of {total} differ{}", grouped(different), if different == 1 { "s" } else { "" })
    } else {
        total
    };
    html! {
        <div class="files" tabindex="-1">
            <div class="box-head"><strong>{ title }</strong></div>
            <div class="file-scroll">
                if !listed.is_empty() {
                    <div ref={list} role="listbox" aria-label="Files" {onkeydown}>{ for listed.iter().enumerate().map(entry) }</div>
                }
                if left > 0 {
                    <button class="more" onclick={move |_| more.set(*more + STEP)}>
                        { format!("Show {}", count(left.min(STEP), "more file")) }
                    </button>
                }
            </div>
        </div>
    }
}

/// The number of changes in each file, indexed like `props.files`.
fn changes_by_file(props: &Props) -> Vec<usize> {
    let mut counts = vec![0; props.files.len()];
    for (.., change) in props.answer.iter().flat_map(|answer| answer.changes()) {
        let Some(path) = change.location.as_ref().and_then(|location| location.file.as_deref()) else { continue };
        // JavaScript sorted the paths, so they are in UTF-16 order.
        if let Ok(at) = props.files.binary_search_by(|file| file.path.encode_utf16().cmp(path.encode_utf16())) {
            counts[at] += 1;
        }
    }
    counts
}
