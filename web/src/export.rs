//! Taking a report away: as Markdown, as JSON, or as a link.

use std::rc::Rc;

use policy_diff_report::markdown;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::comparison::Answer;
use crate::host::{Host, json, settle};
use crate::icons::Icon;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub answer: Rc<Answer>,
    /// The answer is for the text now in the boxes. Only then do we know that the text holds nothing sensitive.
    pub current: bool,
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
    /// The browser kept its clipboard from us.
    CopyByHand(String),
}

pub enum Msg {
    CopyMarkdown,
    Download,
    Share,
    CopyLink(String),
    Show(Option<Notice>),
}

pub struct Export {
    notice: Option<Notice>,
}

impl Component for Export {
    type Message = Msg;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self { notice: None }
    }

    fn changed(&mut self, ctx: &Context<Self>, old: &Props) -> bool {
        if !ctx.props().current || ctx.props().answer.inputs != old.answer.inputs {
            self.notice = None;
        }
        true
    }

    fn update(&mut self, ctx: &Context<Self>, msg: Msg) -> bool {
        let Props { host, answer, current, share_url } = ctx.props();
        match msg {
            _ if !current => {}
            Msg::CopyMarkdown => copy(ctx, markdown(&answer.report), Notice::Done("The report is on your clipboard.")),
            Msg::Download => host.download("policy-diff-report.json", &answer.json),
            Msg::Share if answer.report.sources.sensitive => {
                self.notice = Some(Notice::Refused(
                    "No link was made. A link holds the pasted text, and this text holds values marked sensitive. \
                     Copy as Markdown instead: it masks them."
                        .into(),
                ));
            }
            Msg::Share if answer.inputs.has_files() => {
                self.notice = Some(Notice::Refused("No link was made. A link holds two texts, and no folder.".into()));
            }
            Msg::Share => {
                let (inputs, site) = (&answer.inputs, share_url.as_deref().unwrap_or_default());
                let link =
                    host.share_link(site, inputs.before.text(), inputs.after.text(), &json(&inputs.options_in_use()));
                ctx.link().send_future(async {
                    let made = settle(link).await;
                    Msg::Show(Some(made.map_or_else(Notice::Refused, |link| Notice::Link { link, copied: false })))
                });
            }
            Msg::CopyLink(link) => copy(ctx, link.clone(), Notice::Link { link, copied: true }),
            Msg::Show(notice) => self.notice = notice,
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let button = |icon: Icon, label: &'static str, msg: fn() -> Msg| {
            let onclick = ctx.link().callback(move |_| msg());
            html! { <button class="quiet" disabled={!ctx.props().current} {onclick}>{ icon.view() }{ label }</button> }
        };
        html! {
            <>
                <div class="exports">
                    { button(Icon::Copy, "Copy as Markdown", || Msg::CopyMarkdown) }
                    { button(Icon::Download, "Download JSON", || Msg::Download) }
                    if ctx.props().share_url.is_some() {
                        { button(Icon::Link, "Share", || Msg::Share) }
                    }
                </div>
                <div class="notices" aria-live="polite">
                    if let Some(notice) = &self.notice {
                        <div class="notice">
                            { notice_view(ctx, notice) }
                            <button class="quiet" onclick={ctx.link().callback(|_| Msg::Show(None))}>{ "Close" }</button>
                        </div>
                    }
                </div>
            </>
        }
    }
}

fn copy(ctx: &Context<Export>, text: String, done: Notice) {
    let copying = ctx.props().host.copy(&text);
    ctx.link().send_future(async { Msg::Show(Some(settle(copying).await.map_or(Notice::CopyByHand(text), |_| done))) });
}

fn notice_view(ctx: &Context<Export>, notice: &Notice) -> Html {
    match notice {
        Notice::Done(text) => html! { <p>{ *text }</p> },
        Notice::Refused(why) => html! { <p>{ why }</p> },
        Notice::Link { link, copied } => {
            let to_copy = link.clone();
            html! {
                <>
                    <p class="wide">
                        <strong>{ "This link holds the text that you pasted." }</strong>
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
