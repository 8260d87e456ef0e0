//! Exports a report as Markdown, as JSON or as a link.

use std::rc::Rc;

use policy_diff_report::{Report, markdown};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::comparison::Answer;
use crate::focus::{self, Opener};
use crate::host::{Host, settle};
use crate::icons::Icon;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub answer: Rc<Answer>,
    /// The answer is for the text now in the boxes, and waits for no data. Only then is it known whether the text holds
    /// secrets.
    pub is_final: bool,
    pub share_url: Option<AttrValue>,
}

#[derive(Clone, PartialEq)]
pub enum Notice {
    Done(&'static str),
    Refused(String),
    Link {
        link: String,
        copied: bool,
    },
    /// The browser refused access to the clipboard.
    CopyByHand(String),
}

pub enum Msg {
    CopyMarkdown,
    Download,
    Share,
    CopyLink(String),
    Show(Notice),
    Pressed(Opener),
    Close,
}

pub struct Export {
    notice: Option<Notice>,
    opener: Option<Opener>,
}

impl Component for Export {
    type Message = Msg;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self { notice: None, opener: None }
    }

    fn changed(&mut self, ctx: &Context<Self>, old: &Props) -> bool {
        if !ctx.props().is_final || ctx.props().answer != old.answer {
            self.notice = None;
        }
        true
    }

    fn update(&mut self, ctx: &Context<Self>, msg: Msg) -> bool {
        let Props { host, answer, is_final, share_url } = ctx.props();
        match msg {
            _ if !is_final => {}
            Msg::CopyMarkdown => {
                copy(ctx, as_markdown(&answer.report), Notice::Done("The report is on your clipboard."))
            }
            Msg::Download => host.download("policy-diff-report.json", &answer.json),
            Msg::Share => {
                let link = host.share_link(share_url.as_deref().unwrap_or_default());
                ctx.link().send_future(async {
                    let made = settle(link).await.map(|link| link.as_string().unwrap_or_default());
                    Msg::Show(made.map_or_else(Notice::Refused, |link| Notice::Link { link, copied: false }))
                });
            }
            Msg::CopyLink(link) => copy(ctx, link.clone(), Notice::Link { link, copied: true }),
            Msg::Show(notice) => self.notice = Some(notice),
            Msg::Pressed(opener) => self.opener = Some(opener),
            Msg::Close => {
                self.notice = None;
                self.opener.as_ref().map(Opener::focus);
            }
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let button = |icon: Icon, label: &'static str, msg: fn() -> Msg| {
            let onclick =
                ctx.link().batch_callback(move |event: MouseEvent| vec![Msg::Pressed(Opener::of(&event)), msg()]);
            html! { <button class="quiet" disabled={!ctx.props().is_final} {onclick}>{ icon.view() }{ label }</button> }
        };
        let is_open = self.notice.is_some();
        let onkeydown =
            ctx.link().batch_callback(move |event| (is_open && focus::takes_escape(&event)).then_some(Msg::Close));
        html! {
            <>
                <div class="exports" onkeydown={onkeydown.clone()}>
                    { button(Icon::Copy, "Copy as Markdown", || Msg::CopyMarkdown) }
                    { button(Icon::Download, "Download JSON", || Msg::Download) }
                    if ctx.props().share_url.is_some() {
                        { button(Icon::Link, "Share", || Msg::Share) }
                    }
                </div>
                <div class="notices" aria-live="polite" {onkeydown}>
                    if let Some(notice) = &self.notice {
                        <div class="notice">
                            { notice_view(ctx, notice) }
                            <button class="quiet" onclick={ctx.link().callback(|_| Msg::Close)}>{ "Close" }</button>
                        </div>
                    }
                </div>
            </>
        }
    }
}

fn as_markdown(report: &Report) -> String {
    const INCOMPLETE: &str = "\n**Incomplete:** AWS's list of actions or managed policies could not be loaded.\n";
    markdown(report) + if report.wants.is_empty() { "" } else { INCOMPLETE }
}

fn copy(ctx: &Context<Export>, text: String, done: Notice) {
    let copying = ctx.props().host.copy(&text);
    ctx.link().send_future(async { Msg::Show(settle(copying).await.map_or(Notice::CopyByHand(text), |_| done)) });
}

fn notice_view(ctx: &Context<Export>, notice: &Notice) -> Html {
    match notice {
        Notice::Done(text) => html! { <p>{ *text }</p> },
        Notice::Refused(why) => html! { <p>{ why }</p> },
        Notice::Link { link, copied } => {
            let to_copy = link.clone();
            let has_folder = ctx.props().answer.inputs.shown().iter().any(|content| content.is_folder());
            html! {
                <>
                    <p class="wide">
                        <strong>{ if has_folder { "This link holds every file of the folders, changed or not." } else { "This link holds the text that you pasted." } }</strong>
                        { " Anyone who has the link can read it. Nothing is uploaded." }
                    </p>
                    { selectable("Share link", link) }
                    <button onclick={ctx.link().callback(move |_| Msg::CopyLink(to_copy.clone()))}>
                        { if *copied { "Copied" } else { "Copy link" } }
                    </button>
                </>
            }
        }
        Notice::CopyByHand(text) => html! {
            <>
                <p class="wide">{ "The browser does not let this page use the clipboard. Copy it from here." }</p>
                { selectable("Text to copy", text) }
            </>
        },
    }
}

fn selectable(label: &'static str, text: &str) -> Html {
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlTextAreaElement>().select();
    html! { <textarea aria-label={label} readonly=true rows="1" wrap="off" value={text.to_owned()} {onfocus} /> }
}
