//! One of the two boxes: paste, drop or open a file.

use std::rc::Rc;

use js_sys::JsString;
use policy_diff_report::Side;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, File, HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use crate::host::{Host, settle};
use crate::inputs::{Content, other};
use crate::words;

/// A browser takes seconds to lay out more than this in a text area, so it is compared without being drawn.
const MAX_DRAWN_BYTES: usize = 500_000;
/// The engine's own limit, checked here too so that the file is never read.
const MAX_FILE_MIB: u32 = 128;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub side: Side,
    pub content: Content,
    pub read_as: Option<String>,
    pub invalid: bool,
    /// The other box holds both sides.
    pub unneeded: bool,
    pub textarea: NodeRef,
    pub on_edit: Callback<Content>,
    /// An edit that the browser cannot undo.
    pub on_replace: Callback<Content>,
}

pub enum Msg {
    Typed,
    Replace(Content),
    Open(File),
    FileProblem(String),
    Hover(bool),
    DrawAnyway,
}

#[derive(Default)]
pub struct InputBox {
    /// What the text area holds. Writing its value back would move the caret and lose the undo history.
    drawn: Rc<str>,
    draw_anyway: bool,
    hovered: bool,
    file_problem: Option<String>,
    file_input: NodeRef,
}

impl Component for InputBox {
    type Message = Msg;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, ctx: &Context<Self>, msg: Msg) -> bool {
        let Props { host, textarea, on_edit, on_replace, .. } = ctx.props();
        match msg {
            Msg::Typed => {
                self.drawn = textarea.cast::<HtmlTextAreaElement>().map(|area| area.value()).unwrap_or_default().into();
                on_edit.emit(Content::Text(self.drawn.clone()));
                // The text comes back as a property. Drawing before then would put the older text in the box.
                return false;
            }
            Msg::Replace(content) => on_replace.emit(content),
            Msg::Open(file) => {
                self.hovered = false;
                ctx.link().send_future(open(host.clone(), file));
            }
            Msg::FileProblem(problem) => self.file_problem = Some(problem),
            Msg::Hover(hovered) => return std::mem::replace(&mut self.hovered, hovered) != hovered,
            Msg::DrawAnyway => self.draw_anyway = true,
        }
        true
    }

    fn changed(&mut self, ctx: &Context<Self>, old: &Props) -> bool {
        if ctx.props().content != old.content {
            (self.file_problem, self.draw_anyway) = (None, false);
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let (props, link) = (ctx.props(), ctx.link());
        let id = props.side.to_string();
        let no_policy = props.content == Content::NoPolicy;
        let undrawn = self.undrawn_bytes(&props.content);
        html! {
            <div
                class={classes!("box", self.hovered.then_some("hovered"), props.unneeded.then_some("unneeded"))}
                ondragover={link.batch_callback(|event: DragEvent| holds_files(&event).then_some(Msg::Hover(true)))}
                ondragleave={link.callback(|_| Msg::Hover(false))}
                ondrop={link.batch_callback(|event: DragEvent| dropped_file(&event).map(Msg::Open))}
            >
                <div class="box-head">
                    <label for={id.clone()}>{ &id }</label>
                    <span class="read-as" title={props.read_as.clone()}>
                        if let Some(form) = &props.read_as {
                            { "read as " }{ form }
                        }
                    </span>
                    if props.content.has_text() {
                        <button class="quiet" onclick={link.callback(|_| Msg::Replace(Content::default()))}>{ "Clear" }</button>
                    } else {
                        <button
                            class="quiet"
                            aria-pressed={no_policy.to_string()}
                            onclick={link.callback(move |_| Msg::Replace(if no_policy { Content::default() } else { Content::NoPolicy }))}
                        >
                            { "No policy" }
                        </button>
                    }
                    { self.file_button(ctx) }
                </div>
                <textarea
                    ref={props.textarea.clone()}
                    {id}
                    hidden={undrawn.is_some()}
                    placeholder={placeholder(props)}
                    aria-invalid={props.invalid.to_string()}
                    wrap="off"
                    spellcheck="false"
                    autocapitalize="off"
                    autocomplete="off"
                    autocorrect="off"
                    oninput={link.callback(|_| Msg::Typed)}
                    onpaste={link.batch_callback(|event: Event| large_paste(&event).map(Msg::Replace))}
                />
                if let Some(bytes) = undrawn {
                    <div class="undrawn">
                        <p>{ words::size(bytes) }{ " of text. It is compared in full, but would be slow to draw." }</p>
                        <button onclick={link.callback(|_| Msg::DrawAnyway)}>{ "Show the text" }</button>
                    </div>
                }
                if let Some(problem) = &self.file_problem {
                    <p class="file-problem" role="alert">{ problem }</p>
                }
            </div>
        }
    }

    fn rendered(&mut self, ctx: &Context<Self>, _: bool) {
        let Props { content, textarea, .. } = ctx.props();
        let wanted = match content {
            Content::Text(text) if self.undrawn_bytes(content).is_none() => text.clone(),
            _ => "".into(),
        };
        if let Some(area) = textarea.cast::<HtmlTextAreaElement>().filter(|_| wanted != self.drawn) {
            // Scrolling forces a layout, which for the new text would hold up the engine's start.
            if !self.drawn.is_empty() {
                area.set_scroll_top(0);
            }
            area.set_value(&wanted);
            self.drawn = wanted;
        }
    }
}

impl InputBox {
    fn undrawn_bytes(&self, content: &Content) -> Option<usize> {
        let Content::Text(text) = content else { return None };
        (text.len() > MAX_DRAWN_BYTES && !self.draw_anyway && *text != self.drawn).then_some(text.len())
    }

    fn file_button(&self, ctx: &Context<Self>) -> Html {
        let file_input = self.file_input.clone();
        let onclick = move |_| file_input.cast::<HtmlInputElement>().iter().for_each(|input| input.click());
        let onchange = ctx.link().batch_callback(|event: Event| {
            let input: HtmlInputElement = event.target_unchecked_into();
            let file = input.files()?.get(0)?;
            // So that choosing the same file again is a change too.
            input.set_value("");
            Some(Msg::Open(file))
        });
        html! {
            <>
                <button class="quiet" {onclick}>{ "Open file" }</button>
                <input ref={self.file_input.clone()} type="file" hidden=true {onchange} />
            </>
        }
    }
}

fn placeholder(props: &Props) -> String {
    match (&props.content, props.side) {
        (Content::NoPolicy, _) => "No policy on this side. Paste one to replace that.".into(),
        (Content::Files(_), _) => "This side is a folder. Paste a policy to replace it.".into(),
        (Content::Fetching, _) => "Loading…".into(),
        _ if props.unneeded => format!("Not needed: {} holds both sides.", other(props.side)),
        (_, Side::Before) => "Paste or drop the old policy: JSON, Terraform, CloudFormation or AWS CLI output.\n\n\
            Or a Terraform plan, a git diff or cdk diff, which hold both sides."
            .into(),
        (_, Side::After) => "Paste or drop the new policy, in any of those forms.".into(),
    }
}

async fn open(host: Host, file: File) -> Msg {
    let refuse = |why: &str| Msg::FileProblem(format!("{} was not opened: {why}.", file.name()));
    if file.size() > f64::from(MAX_FILE_MIB << 20) {
        return refuse(&format!("it is over the limit of {MAX_FILE_MIB} MiB"));
    }
    match settle(host.read_file(&file)).await {
        Ok(text) if text.trim_start().is_empty() => refuse("it is empty, which is what a failed command leaves"),
        Ok(text) => Msg::Replace(Content::Text(text.into())),
        Err(problem) => refuse(problem.trim_end_matches('.')),
    }
}

/// Claims a drag that carries files, which the browser would otherwise open in place of the page.
fn holds_files(event: &DragEvent) -> bool {
    let holds = event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0));
    if holds {
        event.prevent_default();
    }
    holds
}

fn dropped_file(event: &DragEvent) -> Option<File> {
    holds_files(event).then(|| event.data_transfer()?.files()?.get(0))?
}

/// Takes over a paste too large to draw, and does to the text what the browser would have done.
fn large_paste(event: &Event) -> Option<Content> {
    let pasted = event.dyn_ref::<ClipboardEvent>()?.clipboard_data()?.get_data("text/plain").ok()?;
    if pasted.len() <= MAX_DRAWN_BYTES {
        return None;
    }
    let area: HtmlTextAreaElement = event.target_unchecked_into();
    let (start, end) = (area.selection_start().ok()??, area.selection_end().ok()??);
    let old = JsString::from(area.value());
    let (head, tail) = (String::from(old.slice(0, start)), String::from(old.slice(end, old.length())));
    event.prevent_default();
    Some(Content::Text([head, pasted, tail].concat().into()))
}

/// Puts the caret at a line and column, both from 1, and scrolls to it.
pub fn show_position(textarea: &NodeRef, line: usize, column: usize) {
    let Some(area) = textarea.cast::<HtmlTextAreaElement>() else { return };
    let offset = utf16_offset(&area.value(), line, column);
    // A browser scrolls to the caret on focus, but not to a selection.
    let _ = area.set_selection_range(offset, offset);
    let _ = area.focus();
    let _ = area.set_selection_range(offset, offset + 1);
}

fn utf16_offset(text: &str, line: usize, column: usize) -> u32 {
    let mut lines = text.split_inclusive('\n');
    let above: usize = lines.by_ref().take(line.saturating_sub(1)).map(|line| line.encode_utf16().count()).sum();
    let left: usize =
        lines.next().unwrap_or_default().chars().take(column.saturating_sub(1)).map(char::len_utf16).sum();
    (above + left) as u32
}

#[cfg(test)]
mod tests {
    use super::utf16_offset;

    #[test]
    fn a_position_counts_utf16_units() {
        assert_eq!(utf16_offset("😀\né😀x", 2, 3), 6);
        assert_eq!(utf16_offset("ab", 9, 9), 2);
    }
}
