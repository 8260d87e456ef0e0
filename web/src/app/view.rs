//! Lays the widget out: the files and boxes, their toolbar, the headline and the answer.

use policy_diff_report::{Report, Side, Verdict};
use yew::prelude::*;

use super::{App, Direction, Msg, Settings, keys};
use crate::answer::AnswerView;
use crate::banner::{self, Lack};
use crate::comparison::{Answer, Outcome};
use crate::content::Content;
use crate::file_list::FileList;
use crate::focus::Opener;
use crate::history::Step;
use crate::icons::{Icon, effect_tone};
use crate::input_box::{self, InputBox, Secrets};
use crate::inputs::Slot;
use crate::places::change_in_words;
use crate::report::{hidden, sign};
use crate::words::grouped;
use crate::{examples, options, rules, settings};

impl App {
    pub(super) fn draw(&self, ctx: &Context<Self>) -> Html {
        let link = ctx.link();
        let (progress, lack, options) = (self.progress(), self.lack(), &self.now.inputs.options);
        let inviting = self.outcome == Outcome::Blank && progress.is_none() && !self.readonly;
        let (editable, panel) = (!self.readonly, self.panel());
        let (settings_open, on_edit, on_done) =
            (panel.is_some(), link.callback(Msg::EditOptions), link.callback(|_| Msg::CloseSettings));
        let onkeydown = link.batch_callback(move |event| editable.then(|| keys::pressed(&event, settings_open))?);
        let change = self.outcome.answer().and_then(|answer| answer.changes().nth(self.change));
        let is_final = self.run.is_over() && lack != Some(Lack::Loading);
        let states = [(inviting, "inviting"), (progress.is_some(), "running"), (is_final, "final")];
        html! {
            <div class="widget" tabindex="-1" {onkeydown}>
                if editable {
                    { self.boxes(ctx) }
                    { self.toolbar(ctx) }
                }
                if panel == Some(Settings::Account) {
                    { settings::view(options, &self.outcome, &on_edit, on_done.clone()) }
                }
                if panel == Some(Settings::Rules) {
                    { rules::view(options, &on_edit, on_done) }
                }
                <div class={classes!("result", states.map(|(holds, class)| holds.then_some(class)))} tabindex="-1">
                    { banner::view(&self.outcome, progress, lack, self.readonly, self.next_step(ctx)) }
                    if inviting {
                        { examples::gallery(&link.callback(Msg::ShowExample)) }
                    }
                    for side in self.outcome.crowded_sides().filter(|_| self.outcome.answer().is_some()) {
                        <p class="note">
                            <strong>{ format!("{side} is a plan, and this is not what the plan changes. ") }</strong>
                            { format!("Only its result is compared with {}. ", side.other()) }
                            if editable {
                                { clear(ctx, side.other()) }
                            }
                        </p>
                    }
                    if lack == Some(Lack::Failed) {
                        <p class="note">
                            { "AWS's list of actions or managed policies could not be loaded, so this report says less than it could. " }
                            <button onclick={link.callback(|_| Msg::RunAgain)}>{ "Try again" }</button>
                        </p>
                    }
                    if panel != Some(Settings::Account) {
                        for problem in options::problems(options) {
                            <p class="note">{ problem }</p>
                        }
                    }
                    <AnswerView
                        host={ctx.props().host.clone()}
                        answer={self.outcome.answer().cloned()}
                        {is_final}
                        share_url={self.share_url.clone()}
                        hidden_open={self.hidden_is_open()}
                        actions={editable.then(|| self.actions.clone())}
                        path={self.now.path.clone()}
                        visited={change.and_then(|(.., change)| change.location.clone())}
                    />
                </div>
            </div>
        }
    }

    fn panel(&self) -> Option<Settings> {
        self.settings.as_ref().map(|(which, _)| *which).filter(|_| !self.readonly)
    }

    /// When nothing really changed, the hidden differences are all there is to see, so they start open.
    fn hidden_is_open(&self) -> bool {
        let all_hidden = |report: &Report| report.verdict == Verdict::Equivalent;
        self.hidden_open.unwrap_or_else(|| self.outcome.answer().is_some_and(|answer| all_hidden(&answer.report)))
    }

    fn boxes(&self, ctx: &Context<Self>) -> Html {
        let folders = self.now.inputs.shown().iter().filter(|content| content.is_folder()).count();
        html! {
            <div class={classes!("boxes", (folders > 0).then_some("with-files"))}>
                if folders > 0 {
                    <FileList
                        files={self.files.clone()}
                        is_paired={folders == 2}
                        answer={self.outcome.answer().cloned()}
                        path={self.now.path.clone()}
                        on_choose={self.on_file.clone()}
                    />
                }
                { self.input_box(ctx, Side::Before) }
                { self.input_box(ctx, Side::After) }
            </div>
        }
    }

    fn input_box(&self, ctx: &Context<Self>, side: Side) -> Html {
        let slot = self.now.inputs.slot_in(side);
        let content = self.now.inputs.get(slot).clone();
        let secrets = match self.hides_secrets(slot) {
            true => Secrets::Hidden,
            false if self.now.shows_secrets && content.holds_secrets(&self.now.path) => Secrets::Shown,
            false => Secrets::None,
        };
        html! {
            <InputBox
                host={ctx.props().host.clone()}
                {side}
                {content}
                is_source={slot == Slot::Source}
                path={self.now.path.clone()}
                {secrets}
                outcome={self.outcome.clone()}
                current={self.run.is_over()}
                target={self.target.clone()}
                on_event={ctx.link().callback(|(side, event)| Msg::InBox(side, event))}
            />
        }
    }

    fn toolbar(&self, ctx: &Context<Self>) -> Html {
        let link = ctx.link();
        let options = options::in_use(&self.now.inputs.options);
        let in_use = options.principals.len() + usize::from(options.account.is_some());
        let opener = |which: Settings, node: NodeRef, icon: Icon, label: &'static str, count: Option<String>| {
            let open = self.panel() == Some(which);
            let onclick = link.callback(move |event: MouseEvent| match open {
                true => Msg::CloseSettings,
                false => Msg::OpenSettings(which, Opener::of(&event)),
            });
            html! {
                <button ref={node} class="quiet" aria-expanded={open.to_string()} {onclick}>
                    { icon.view() }{ label }
                    if let Some(count) = count {
                        <span class="count">{ count }</span>
                    }
                </button>
            }
        };
        // Undo and Redo both stay while either can be used, so that repeated clicks on one never land on the other.
        let restore = |step: Step, icon: Icon, label: &'static str, keys: &'static str| {
            let (is_spent, onclick) = (!self.history.offers(step), link.callback(move |_| Msg::Restore(step)));
            html! {
                <button class="quiet" aria-disabled={is_spent.to_string()} aria-keyshortcuts={keys} {onclick}>{ icon.view() }{ label }</button>
            }
        };
        html! {
            <div class="toolbar" role="group" aria-label="Inputs" tabindex="-1">
                { examples::menu(&self.now.inputs, link.callback(Msg::ShowExample)) }
                <button class="quiet" onclick={link.callback(|_| Msg::Swap)}>{ Icon::Swap.view() }{ "Swap sides" }</button>
                { opener(Settings::Account, self.settings_button.clone(), Icon::Settings, "Account and ids", (in_use > 0).then(|| grouped(in_use))) }
                { opener(Settings::Rules, NodeRef::default(), Icon::Shield, "Forbid rules", (!options.forbid.is_empty()).then(|| "on".into())) }
                if self.history.offers(Step::Undo) || self.history.offers(Step::Redo) {
                    { restore(Step::Undo, Icon::Undo, "Undo", "Control+Z") }
                    { restore(Step::Redo, Icon::Redo, "Redo", "Control+Shift+Z") }
                }
                if let Some(answer) = self.outcome.answer() {
                    { self.stepper(ctx, answer) }
                }
            </div>
        }
    }

    fn stepper(&self, ctx: &Context<Self>, answer: &Answer) -> Html {
        let Some((subject, _, change)) = answer.changes().nth(self.change) else { return Html::default() };
        let ((tone, _), effect) = effect_tone(change.effect);
        let button = |direction: Direction, icon: Icon, label: &'static str, keys: &'static str, hint: &'static str| {
            let onclick = ctx.link().callback(move |_| Msg::Step(direction));
            html! { <button aria-label={label} aria-keyshortcuts={keys} title={format!("{label} ({hint})")} {onclick}>{ icon.view() }</button> }
        };
        html! {
            <div class="stepper">
                <p aria-live="polite" aria-atomic="true">
                    <span class={classes!("step", tone)} title={effect}>
                        if answer.report.subjects.len() > 1 {
                            <span class="path muted"><bdi>{ &subject.id }</bdi></span>{ " " }
                        }
                        { sign(change.op) }{ " " }<code>{ change_in_words(change) }</code>
                    </span>
                    { format!(" Change {} of {}", grouped(self.change + 1), grouped(answer.changes().count())) }
                </p>
                { button(Direction::Previous, Icon::Previous, "Previous change", "Alt+ArrowUp P", "Alt+↑, or P") }
                { button(Direction::Next, Icon::Next, "Next change", "Alt+ArrowDown N", "Alt+↓, or N") }
            </div>
        }
    }

    /// The one button beside the headline.
    fn next_step(&self, ctx: &Context<Self>) -> Html {
        let link = ctx.link();
        let button = |label: &str, onclick: Callback<MouseEvent>| html! { <button {onclick}>{ label }</button> };
        match &self.outcome {
            _ if self.progress().is_some() => button("Cancel", link.callback(|_| Msg::Cancel)),
            Outcome::Stopped => button("Compare", link.callback(|_| Msg::RunAgain)),
            Outcome::Answered(answer) if hidden::any(&answer.report) => {
                let open = self.hidden_is_open();
                let onclick = ctx.link().callback(move |_| Msg::ShowHidden(!open));
                html! {
                    <button aria-expanded={open.to_string()} {onclick}>
                        { Icon::Chevron.view() }{ if open { "Hide these differences" } else { "Show hidden differences" } }
                    </button>
                }
            }
            _ if self.readonly => Html::default(),
            Outcome::Waiting { empty, .. } => button("Compare with no policy", put(ctx, *empty, || Content::NoPolicy)),
            Outcome::Crowded { whole, .. } => clear(ctx, whole.other()),
            Outcome::Refused(error) => button(&format!("Go to line {}", error.line), link.callback(|_| Msg::GoToError)),
            _ => Html::default(),
        }
    }
}

fn put(ctx: &Context<App>, side: Side, content: fn() -> Content) -> Callback<MouseEvent> {
    ctx.link().callback(move |_| Msg::InBox(side, input_box::Event::Replace(content())))
}

fn clear(ctx: &Context<App>, side: Side) -> Html {
    html! { <button onclick={put(ctx, side, Content::default)}>{ format!("Clear {side}") }</button> }
}
