//! The form in which a reader edits a request, and sees what each side decides.

use std::rc::Rc;

use policy_diff_report::{CallerKind, Decision, Decisions, Level, Request, Side};
use serde::Serialize;
use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::draft::{Draft, Drafts, Field};
use crate::comparison::Answer;
use crate::host::{Failure, Host, json, parse};
use crate::settings::field;

const CALLERS: [(Option<CallerKind>, &str); 6] = [
    (None, "The policy's holder"),
    (Some(CallerKind::Aws), "AWS principal"),
    (Some(CallerKind::Service), "Service"),
    (Some(CallerKind::Federated), "Federated"),
    (Some(CallerKind::CanonicalUser), "Canonical user"),
    (Some(CallerKind::Anonymous), "Anonymous"),
];

#[derive(Clone, PartialEq, Serialize)]
pub struct Question {
    pub subject: String,
    pub part: String,
    pub request: Request,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub answer: Rc<Answer>,
    pub drafts: Drafts,
    /// The key of the form's draft, and the channel of its calls to the engine.
    pub place: String,
    /// The request that the form starts with.
    pub question: Question,
}

pub enum Msg {
    Typed(Field, String),
    CallerKind(Option<CallerKind>),
    Reset,
    Decided(Result<Decisions, Failure>),
}

pub struct Form {
    draft: Draft,
    kinds: NodeRef,
    /// An error says why there are no decisions, and which field is at fault.
    decisions: Result<Decisions, (Option<Field>, String)>,
}

impl Component for Form {
    type Message = Msg;
    type Properties = Props;

    /// Once the reader has typed, a new example no longer replaces the form.
    fn create(ctx: &Context<Self>) -> Self {
        let Props { drafts, place, question, .. } = ctx.props();
        let draft = drafts.get(place).unwrap_or_else(|| Draft::of(&question.request));
        let mut form = Self { draft, kinds: NodeRef::default(), decisions: Err((None, "Deciding…".into())) };
        form.decide(ctx);
        form
    }

    fn changed(&mut self, ctx: &Context<Self>, _: &Props) -> bool {
        *self = <Self as Component>::create(ctx);
        true
    }

    fn update(&mut self, ctx: &Context<Self>, msg: Msg) -> bool {
        let Props { drafts, place, question, .. } = ctx.props();
        let original = Draft::of(&question.request);
        match msg {
            Msg::Decided(Err(Failure::Cancelled)) => return false,
            Msg::Decided(result) => {
                self.decisions = result.map_err(|failure| (None, failure.message().into()));
                return true;
            }
            Msg::Typed(Field::Action, text) => self.draft.action = text,
            Msg::Typed(Field::Resource, text) => self.draft.resource = text,
            Msg::Typed(Field::Caller, text) => self.draft.caller_id = text,
            Msg::Typed(Field::Context, text) => self.draft.context = text,
            Msg::CallerKind(kind) => self.draft.caller_kind = kind,
            Msg::Reset => self.draft = original.clone(),
        }
        drafts.set(place, Some(self.draft.clone()).filter(|draft| *draft != original));
        self.decide(ctx);
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let link = ctx.link();
        let typed = |field| {
            link.callback(move |event: InputEvent| {
                Msg::Typed(field, event.target_unchecked_into::<HtmlInputElement>().value())
            })
        };
        let problem =
            |field| self.decisions.as_ref().err().filter(|(own, _)| *own == Some(field)).map(|(_, why)| why.clone());
        let input = |own, label, value, placeholder| field(label, value, placeholder, problem(own), typed(own));
        let on_kind = link.batch_callback(|event: Event| {
            let chosen = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
            Some(Msg::CallerKind(CALLERS.get(usize::try_from(chosen).ok()?)?.0))
        });
        let on_context = link.callback(|event: InputEvent| {
            Msg::Typed(Field::Context, event.target_unchecked_into::<HtmlTextAreaElement>().value())
        });
        let Draft { action, resource, caller_kind, caller_id, context } = &self.draft;
        html! {
            <div class="request" role="group" aria-label="Request" tabindex="-1">
                { input(Field::Action, "Action", action, "s3:GetObject") }
                { input(Field::Resource, "Resource", resource, "arn:aws:s3:::bucket/key") }
                <label class="field">
                    <span>{ "Caller" }</span>
                    <select ref={self.kinds.clone()} onchange={on_kind}>
                        for (_, label) in CALLERS {
                            <option>{ label }</option>
                        }
                    </select>
                </label>
                if caller_kind.is_some_and(|kind| kind != CallerKind::Anonymous) {
                    { input(Field::Caller, "Caller's ARN or name", caller_id, "arn:aws:iam::111122223333:role/ci") }
                }
                <label class="field wide">
                    <span>{ "Condition keys, one a line" }</span>
                    <textarea
                        rows={context.split('\n').count().clamp(2, 8).to_string()}
                        placeholder={"aws:SourceIp = 203.0.113.7\naws:TagKeys = [\"team\", \"cost\"]"}
                        spellcheck="false"
                        aria-invalid={problem(Field::Context).is_some().to_string()}
                        value={context.clone()}
                        oninput={on_context}
                    />
                </label>
                <div class="decisions wide" aria-live="polite">{ match &self.decisions {
                    Ok(Decisions { before, after }) => html! { <>{ decision(Side::Before, before) }{ decision(Side::After, after) }</> },
                    Err((None, why)) => html! { <p class="muted">{ why }</p> },
                    Err((Some(Field::Context), why)) => html! { <p class="field-problem">{ why }</p> },
                    Err(_) => Html::default(),
                } }</div>
                if self.draft != Draft::of(&ctx.props().question.request) {
                    <p class="wide note">
                        { "You have edited this request. " }<button onclick={link.callback(|_| Msg::Reset)}>{ "Reset" }</button>
                    </p>
                }
            </div>
        }
    }

    /// Once the user has chosen an option, the `selected` attribute no longer moves the selection.
    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let chosen = CALLERS.iter().position(|(kind, _)| *kind == self.draft.caller_kind).unwrap_or(0);
        self.kinds.cast::<HtmlSelectElement>().iter().for_each(|select| select.set_selected_index(chosen as i32));
    }
}

impl Form {
    fn decide(&mut self, ctx: &Context<Self>) {
        let Props { host, answer, place, question, .. } = ctx.props();
        let request = match self.draft.request(&question.request) {
            Ok(request) => request,
            Err((field, why)) => {
                host.cancel(place);
                // An empty form is not yet a mistake.
                let is_untouched = self.draft == Draft::of(&question.request);
                self.decisions = Err((Some(field).filter(|_| !is_untouched), why));
                return;
            }
        };
        let arguments = answer.inputs.arguments();
        arguments.push(&json(&Question { request, ..question.clone() }).into());
        let (host, channel) = (host.clone(), place.clone());
        ctx.link().send_future(async move {
            Msg::Decided(host.call(&channel, "evaluate", &arguments).await.and_then(|json| parse(&json)))
        });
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
