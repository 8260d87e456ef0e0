//! Example requests, and the form in which a reader edits one and sees what each side decides.

use std::rc::Rc;

use policy_diff_report::{Caller, CallerKind, Decision, Decisions, Level, Part, Request, Side, Subject};
use serde::Serialize;
use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::context_keys;
use super::folds::Place;
use super::props::Props as ReportProps;
use crate::comparison::Answer;
use crate::host::{Failure, Host, json, parse};
use crate::icons::{GIVES, TAKES};
use crate::settings::field;

const CALLERS: [(Option<CallerKind>, &str); 6] = [
    (None, "The policy's holder"),
    (Some(CallerKind::Aws), "AWS principal"),
    (Some(CallerKind::Service), "Service"),
    (Some(CallerKind::Federated), "Federated"),
    (Some(CallerKind::CanonicalUser), "Canonical user"),
    (Some(CallerKind::Anonymous), "Anonymous"),
];

pub fn examples(props: &ReportProps, place: &Place, subject: &Subject, part: &Part) -> Html {
    place.capped(part.examples.len(), 3, "example", &|index| {
        let example = &part.examples[index];
        let (tone, icon) = if example.after > example.before { GIVES } else { TAKES };
        let place = place.within(&index);
        let open = place.is_open(false);
        html! {
            <>
                <div class={classes!("example", tone)}>
                    { icon.view() }
                    <p>{ &example.sentence }</p>
                    { place.toggle("quiet", open, "Edit request".into()) }
                </div>
                if open {
                    { editor(props, &place, subject, part, example.request.clone()) }
                }
            </>
        }
    })
}

/// For a part that has no example to start from.
pub fn blank(props: &ReportProps, place: &Place, subject: &Subject, part: &Part) -> Html {
    let request = || Request { resource: "*".into(), ..Request::default() };
    place.fold("Try a request".into(), &|| editor(props, place, subject, part, request()))
}

fn editor(props: &ReportProps, place: &Place, subject: &Subject, part: &Part, request: Request) -> Html {
    let question = Question { subject: subject.id.clone(), part: part.name.clone(), request };
    html! { <Editor host={props.host.clone()} answer={props.answer.clone()} channel={place.path.clone()} {question} /> }
}

#[derive(Clone, PartialEq, Serialize)]
struct Question {
    subject: String,
    part: String,
    request: Request,
}

#[derive(Properties, PartialEq)]
struct Props {
    host: Host,
    answer: Rc<Answer>,
    channel: String,
    /// Where the form starts.
    question: Question,
}

enum Msg {
    Action(String),
    Resource(String),
    CallerKind(Option<CallerKind>),
    CallerId(String),
    Context(String),
    Decided(Result<Decisions, Failure>),
}

struct Editor {
    request: Request,
    context: String,
    /// Once the reader has typed, a new example no longer replaces the form.
    edited: bool,
    /// Or why there are none.
    decisions: Result<Decisions, String>,
}

impl Component for Editor {
    type Message = Msg;
    type Properties = Props;

    fn create(ctx: &Context<Self>) -> Self {
        let request = ctx.props().question.request.clone();
        let context = context_keys::write(&request.context);
        let mut editor = Self { request, context, edited: false, decisions: Err("Deciding…".into()) };
        editor.decide(ctx);
        editor
    }

    fn changed(&mut self, ctx: &Context<Self>, _: &Props) -> bool {
        if self.edited {
            self.decide(ctx);
        } else {
            *self = <Self as Component>::create(ctx);
        }
        true
    }

    fn update(&mut self, ctx: &Context<Self>, msg: Msg) -> bool {
        let principal = &mut self.request.principal;
        match msg {
            Msg::Decided(Err(Failure::Cancelled)) => return false,
            Msg::Decided(result) => {
                self.decisions = result.map_err(|failure| failure.message().into());
                return true;
            }
            Msg::Action(action) => self.request.action = action,
            Msg::Resource(resource) => self.request.resource = resource,
            Msg::CallerKind(kind) => {
                let id = principal.take().map(|caller| caller.id).unwrap_or_default();
                *principal = kind.map(|kind| Caller { kind, id });
            }
            Msg::CallerId(id) => *principal = principal.take().map(|caller| Caller { id, ..caller }),
            Msg::Context(context) => self.context = context,
        }
        self.edited = true;
        self.decide(ctx);
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let link = ctx.link();
        let typed = |msg: fn(String) -> Msg| {
            link.callback(move |event: InputEvent| msg(event.target_unchecked_into::<HtmlInputElement>().value()))
        };
        let on_kind = link.batch_callback(|event: Event| {
            let chosen = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
            Some(Msg::CallerKind(CALLERS.get(usize::try_from(chosen).ok()?)?.0))
        });
        let on_context = link
            .callback(|event: InputEvent| Msg::Context(event.target_unchecked_into::<HtmlTextAreaElement>().value()));
        let Request { action, resource, principal, .. } = &self.request;
        let kind = principal.as_ref().map(|caller| caller.kind);
        html! {
            <div class="request" role="group" aria-label="Request">
                { field("Action", action, "s3:GetObject", typed(Msg::Action)) }
                { field("Resource", resource, "arn:aws:s3:::bucket/key", typed(Msg::Resource)) }
                <label class="field">
                    <span>{ "Caller" }</span>
                    <select onchange={on_kind}>
                        for (option, label) in CALLERS {
                            <option selected={option == kind}>{ label }</option>
                        }
                    </select>
                </label>
                if let Some(caller) = principal.as_ref().filter(|caller| caller.kind != CallerKind::Anonymous) {
                    { field("Caller's ARN or name", &caller.id, "arn:aws:iam::111122223333:role/ci", typed(Msg::CallerId)) }
                }
                <label class="field wide">
                    <span>{ "Condition keys, one a line" }</span>
                    <textarea
                        rows={self.context.split('\n').count().clamp(2, 8).to_string()}
                        placeholder={"aws:SourceIp = 203.0.113.7\naws:TagKeys = [\"team\", \"cost\"]"}
                        spellcheck="false"
                        value={self.context.clone()}
                        oninput={on_context}
                    />
                </label>
                <div class="decisions wide" aria-live="polite">{ match &self.decisions {
                    Ok(Decisions { before, after }) => html! { <>{ decision(Side::Before, before) }{ decision(Side::After, after) }</> },
                    Err(why) => html! { <p class="muted">{ why }</p> },
                } }</div>
            </div>
        }
    }
}

impl Editor {
    fn decide(&mut self, ctx: &Context<Self>) {
        let Props { host, answer, channel, question } = ctx.props();
        let request = match self.complete_request() {
            Ok(request) => request,
            Err(why) => {
                host.cancel(channel);
                self.decisions = Err(why);
                return;
            }
        };
        let arguments = answer.inputs.arguments();
        arguments.push(&json(&Question { request, ..question.clone() }).into());
        let (host, channel) = (host.clone(), channel.clone());
        ctx.link().send_future(async move {
            Msg::Decided(host.call(&channel, "evaluate", &arguments).await.and_then(|json| parse(&json)))
        });
    }

    fn complete_request(&self) -> Result<Request, String> {
        let Request { action, resource, principal, .. } = &self.request;
        if action.trim().is_empty() {
            return Err("Name an action to see what each side decides.".into());
        }
        Ok(Request {
            action: action.trim().into(),
            resource: resource.clone(),
            principal: principal.clone().map(|caller| Caller { id: caller.id.trim().into(), ..caller }),
            context: context_keys::read(&self.context)?,
        })
    }
}

fn decision(side: Side, decision: &Decision) -> Html {
    let (level, otherwise) = match decision.level {
        Some(Level::Deny) => ("Denied", ""),
        Some(Level::None) => ("Not allowed", "no statement matches"),
        Some(Level::Delegated) => ("Allowed if the caller's account allows it too", ""),
        Some(Level::Allow) => ("Allowed", ""),
        None => ("Not known", "it rests on something that the input does not show"),
    };
    let why = decision.statement.as_ref().map_or(otherwise.into(), |statement| format!("by {statement}"));
    html! {
        <p class="decision">
            <span class="side">{ side.to_string() }</span>{ " " }
            <strong>{ level }</strong>{ " " }<span class="muted">{ why }</span>
        </p>
    }
}
