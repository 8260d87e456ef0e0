//! One of the two boxes: an editor that shows a text, or one file of a folder, with the report's marks.

mod head;
mod opening;

use std::rc::Rc;

use js_sys::JsString;
use policy_diff_report::{Location, Side};
use web_sys::Element;
use yew::prelude::*;

use crate::comparison::Outcome;
use crate::content::Content;
use crate::editor::{self, Editor};
use crate::focus;
use crate::host::Host;
use crate::places::{self, Arrival, Target};
use opening::Opening;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub side: Side,
    pub content: Content,
    /// The content is the source of the plan in the other box.
    pub is_source: bool,
    pub path: Rc<str>,
    pub secrets: Secrets,
    pub outcome: Outcome,
    /// The outcome is for this content.
    pub current: bool,
    pub target: Option<Rc<Target>>,
    pub on_event: Callback<(Side, Event)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Secrets {
    None,
    Hidden,
    Shown,
}

pub enum Event {
    Editor(editor::Event),
    Replace(Content),
    ShowSecrets(bool),
}

pub enum Msg {
    Opening(Opening),
    Opened(Content),
    Cancel,
    Hover(bool),
    Search,
    ShowSecrets,
}

#[derive(Default)]
pub struct InputBox {
    opening: Opening,
    hovered: bool,
    frame: NodeRef,
    /// The editor's parent, which Yew leaves empty.
    mount: NodeRef,
    editor: Option<Editor>,
    /// What the editor was last given: which file, and whether it had a text to show.
    shown: (Option<Rc<str>>, bool),
    marked: Option<Outcome>,
    revealed: Option<Rc<Target>>,
}

impl Props {
    /// The editor has nothing while secrets are hidden, so that no search or copy can find them.
    fn text(&self) -> Option<JsString> {
        self.content.text_at(&self.path).filter(|_| self.secrets != Secrets::Hidden)
    }

    fn file(&self) -> Option<Rc<str>> {
        self.content.is_folder().then(|| self.path.clone())
    }

    /// The other box holds both sides.
    fn is_unneeded(&self) -> bool {
        self.content.is_blank()
            && self.outcome.answer().is_some_and(|answer| answer.inputs.lone_side() == Some(self.side.other()))
    }

    fn emit(&self, event: impl Fn() -> Event + 'static) -> Callback<MouseEvent> {
        let side = self.side;
        self.on_event.reform(move |_| (side, event()))
    }
}

impl Component for InputBox {
    type Message = Msg;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, ctx: &Context<Self>, msg: Msg) -> bool {
        match msg {
            Msg::Opening(opening) => (self.opening, self.hovered) = (opening, false),
            Msg::Opened(content) => {
                self.opening = Opening::Idle;
                ctx.props().on_event.emit((ctx.props().side, Event::Replace(content)));
            }
            Msg::Cancel => {
                opening::cancel(ctx.props());
                self.opening = Opening::Idle;
            }
            Msg::Hover(hovered) => return std::mem::replace(&mut self.hovered, hovered) != hovered,
            Msg::ShowSecrets => {
                self.editor.iter().for_each(|editor| editor.view.focus());
                ctx.props().on_event.emit((ctx.props().side, Event::ShowSecrets(true)));
            }
            Msg::Search => self.editor.iter().for_each(|editor| editor.view.search()),
        }
        true
    }

    fn changed(&mut self, ctx: &Context<Self>, old: &Props) -> bool {
        if matches!(self.opening, Opening::Failed(_)) && ctx.props().content != old.content {
            self.opening = Opening::Idle;
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let (props, link) = (ctx.props(), ctx.link());
        let start = opening::starts(ctx);
        let is_empty = props.text().is_none_or(|text| text.length() == 0);
        html! {
            <div
                ref={self.frame.clone()}
                class={classes!("box", self.hovered.then_some("hovered"), props.is_unneeded().then_some("unneeded"))}
                tabindex="-1"
                ondragover={link.batch_callback(|event: DragEvent| opening::dragged(&event).map(|_| Msg::Hover(true)))}
                ondragleave={link.callback(|_| Msg::Hover(false))}
                ondrop={move |event: DragEvent| opening::dragged(&event).into_iter().for_each(|files| start.emit(files))}
            >
                { head::view(ctx, is_empty) }
                <div class={classes!("sheet", is_empty.then_some("empty"))}>
                    <div ref={self.mount.clone()} class="editor" />
                    <div class="hint">
                        <p id={format!("{}-hint", props.side)}>{ if is_empty { hint(props) } else { String::new() } }</p>
                        if props.secrets == Secrets::Hidden {
                            <button onclick={link.callback(|_| Msg::ShowSecrets)}>{ "Show the text" }</button>
                        }
                    </div>
                </div>
                { self.opening.view(ctx) }
            </div>
        }
    }

    fn rendered(&mut self, ctx: &Context<Self>, _: bool) {
        let props = ctx.props();
        let Some(mount) = self.mount.cast::<Element>() else { return };
        let editor = self.editor.get_or_insert_with(|| {
            let side = props.side;
            Editor::new(&mount, side, props.on_event.reform(move |event| (side, Event::Editor(event))))
        });
        let (text, file) = (props.text(), props.file());
        let shown = (file.clone(), text.is_some());
        let is_other_file = std::mem::replace(&mut self.shown, shown.clone()) != shown;
        let is_invalid = matches!(&props.outcome, Outcome::Refused(error) if error.side == props.side);
        let takes = match props.secrets {
            _ if text.is_none() && file.is_some() => "nothing",
            Secrets::Hidden => "pastes",
            _ => "all",
        };
        editor.view.configure(takes, is_invalid);
        editor.view.show(text.as_ref().unwrap_or(&"".into()), is_other_file);

        // While a run is under way, the editor moves the old marks along with the text.
        let outcome = (props.current && text.is_some()).then(|| props.outcome.clone());
        if let Some(outcome) = outcome.as_ref().filter(|_| is_other_file || outcome != self.marked) {
            editor.mark(&places::marks(outcome, props.side, file.as_deref()));
        }
        self.marked = outcome;

        let is_here = |location: &&Location| {
            location.side == props.side && (file.is_none() || location.file.as_deref() == file.as_deref())
        };
        let target = props.target.as_deref();
        let location = target.map(|target| &target.location).filter(is_here);
        let is_new = props.target != std::mem::replace(&mut self.revealed, props.target.clone());
        if is_new || is_other_file {
            let counterpart = target.and_then(|target| target.counterpart.as_ref()).filter(is_here);
            let is_asked = target.is_some_and(|target| target.arrival != Arrival::Quiet);
            editor.reveal(location.or(counterpart).filter(|_| text.is_some()), location.is_some(), is_asked);
        }
        match target.filter(|_| is_new && location.is_some()).map(|target| target.arrival) {
            None | Some(Arrival::Quiet) => {}
            Some(Arrival::Scroll) => scroll_to(&self.frame),
            Some(Arrival::Focus) if props.secrets == Secrets::Hidden => {
                focus::first_within(&self.frame, ".hint button")
            }
            Some(Arrival::Focus) => {
                editor.view.focus();
                scroll_to(&self.frame);
            }
        }
    }

    fn destroy(&mut self, ctx: &Context<Self>) {
        opening::cancel(ctx.props());
    }
}

fn scroll_to(frame: &NodeRef) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    frame.cast::<Element>().iter().for_each(|frame| frame.scroll_into_view_with_scroll_into_view_options(&options));
}

/// The placeholder of an empty editor.
fn hint(props: &Props) -> String {
    let is_plan = props.outcome.answer().is_some_and(|answer| answer.report.sources.plan);
    match (&props.content, props.side) {
        (Content::Folder(_), _) if props.secrets == Secrets::Hidden => {
            "Hidden, because it may hold values marked sensitive."
        }
        _ if props.secrets == Secrets::Hidden => {
            "Hidden, because it holds values marked sensitive. A paste replaces it."
        }
        (Content::Folder(_), _) if props.content.is_unread(&props.path) => "This file is not text, or is too large.",
        (Content::Folder(_), _) if props.text().is_some() => "This file is empty.",
        (Content::Folder(_), _) => "This side has no such file.",
        (Content::NoPolicy, _) => "No policy on this side. Paste one to replace that.",
        (Content::Fetching, _) => "Loading…",
        _ if props.is_unneeded() => {
            let source = "\n\nTo settle what is known only after apply, drop or open the plan's Terraform source here.";
            return format!(
                "Not needed: {} holds both sides.{}",
                props.side.other(),
                if is_plan { source } else { "" }
            );
        }
        (_, Side::Before) => {
            "Paste or drop the old policy or folder: JSON, Terraform, CloudFormation or AWS CLI output.\n\n\
             Or a Terraform plan, a git diff or cdk diff, which hold both sides."
        }
        (_, Side::After) => "Paste or drop the new policy or folder, in any of those forms.",
    }
    .into()
}
