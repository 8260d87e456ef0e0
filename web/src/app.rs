//! The widget's state: the inputs, the run in progress and its outcome.

use policy_diff_report::{DataSet, Options, PerSide, Report, Side, Verdict};
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::answer::AnswerView;
use crate::banner::{self, Progress};
use crate::comparison::{self, Outcome};
use crate::examples::{self, ExampleInput};
use crate::history::{History, Replacement, Step};
use crate::host::{Host, Problem, json, pause, settle};
use crate::icons::Icon;
use crate::input_box::{InputBox, show_position};
use crate::inputs::{Content, Inputs, SIDES, other};
use crate::report::hidden;
use crate::settings;

const TYPING_PAUSE_MS: u64 = 120;
/// Most runs end sooner, and would only flicker.
const PROGRESS_AFTER_MS: u64 = 250;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
}

pub enum Msg {
    Configure {
        readonly: bool,
        share_url: Option<AttrValue>,
    },
    /// The element was given this.
    Set(Side, Content),
    SetOptions(Options),
    /// The user entered this.
    Edit(Side, Content),
    EditOptions(Options),
    Replace(Side, Content),
    Restore(Step),
    Swap,
    ShowExample(&'static ExampleInput),
    ShowSettings(bool),
    ShowHidden(bool),
    /// These carry the number of their run, and do nothing once there is a newer one.
    Start(u32),
    Tick(u32),
    Finish(u32, Option<Outcome>),
    DataArrived(DataSet, Result<String, String>),
}

#[derive(Clone, Copy, PartialEq)]
enum Loading {
    NotAsked,
    Asked,
    Failed,
}

pub struct App {
    inputs: Inputs,
    history: History,
    outcome: Outcome,
    run: u32,
    /// `Some` while `outcome` belongs to older inputs: how long that has been, in ticks.
    running: Option<u64>,
    /// By `DataSet`.
    data: [Loading; 2],
    readonly: bool,
    share_url: Option<AttrValue>,
    settings_open: bool,
    hidden_open: Option<bool>,
    textareas: PerSide<NodeRef>,
    toolbar: NodeRef,
    /// Made once, so that a keystroke does not redraw the report.
    open_settings: Callback<()>,
}

impl Component for App {
    type Message = Msg;
    type Properties = Props;

    fn create(ctx: &Context<Self>) -> Self {
        Self {
            inputs: Inputs::default(),
            history: History::default(),
            outcome: Outcome::Blank,
            run: 0,
            running: None,
            data: [Loading::NotAsked; 2],
            // Until told otherwise, so that a read-only widget never flashes its boxes.
            readonly: true,
            share_url: None,
            settings_open: false,
            hidden_open: None,
            textareas: Default::default(),
            toolbar: NodeRef::default(),
            open_settings: ctx.link().callback(|()| Msg::ShowSettings(true)),
        }
    }

    fn update(&mut self, ctx: &Context<Self>, msg: Msg) -> bool {
        match msg {
            Msg::Configure { readonly, share_url } => (self.readonly, self.share_url) = (readonly, share_url),
            Msg::Set(side, content) => {
                // The host has moved on, and text from its last comparison does not belong in this one.
                self.history = History::default();
                self.inputs.set(side, content);
                self.schedule(ctx, 0);
            }
            Msg::SetOptions(options) => {
                self.inputs.options = options;
                self.schedule(ctx, 0);
            }
            Msg::Edit(side, content) => {
                self.edit(ctx, side, content);
                self.schedule(ctx, TYPING_PAUSE_MS);
            }
            Msg::EditOptions(options) => {
                self.edit_options(ctx, options);
                self.schedule(ctx, TYPING_PAUSE_MS);
            }
            Msg::Replace(side, content) => self.replace(ctx, Replacement::of(side, content)),
            Msg::Restore(step) => self.restore(ctx, step),
            Msg::Swap => {
                self.history.swap_sides();
                let sides = PerSide::from_fn(|side| Some(self.inputs.side(other(side)).clone()));
                self.apply(ctx, Replacement { sides, options: None });
            }
            Msg::ShowExample(example) => {
                self.hidden_open = None;
                let sides = PerSide::new(example.before, example.after).map(|text| Some(Content::Text(text.into())));
                self.replace(ctx, Replacement { sides, options: Some(Options::default()) });
                self.history.example = Some(example);
            }
            Msg::ShowSettings(open) => self.settings_open = open,
            Msg::ShowHidden(open) => self.hidden_open = Some(open),
            Msg::Start(run) if run == self.run => self.start(ctx),
            Msg::Tick(run) if run == self.run && self.running.is_some() => {
                self.running = self.running.map(|ticks| ticks + 1);
                later(ctx, PROGRESS_AFTER_MS, Msg::Tick(run));
            }
            Msg::Finish(run, Some(outcome)) if run == self.run => self.finish(ctx, outcome),
            Msg::DataArrived(set, Ok(_)) => self.use_data(ctx, set),
            Msg::DataArrived(set, Err(_)) => self.data[set as usize] = Loading::Failed,
            Msg::Start(_) | Msg::Tick(_) | Msg::Finish(..) => return false,
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let link = ctx.link();
        let progress = self
            .running
            .filter(|&ticks| ticks > 0)
            .map(|ticks| Progress { bytes: self.inputs.bytes(), seconds: ticks * PROGRESS_AFTER_MS / 1000 });
        let inviting = self.outcome == Outcome::Blank && progress.is_none() && !self.readonly;
        html! {
            <div class="widget">
                if !self.readonly {
                    <div class="boxes">{ for SIDES.into_iter().map(|side| self.input_box(ctx, side)) }</div>
                    { self.toolbar(ctx) }
                }
                if self.settings_open {
                    { settings::view(
                        &self.inputs.options,
                        &self.outcome,
                        &link.callback(Msg::EditOptions),
                        link.callback(|_| Msg::ShowSettings(false)),
                    ) }
                }
                <div class={classes!("result", inviting.then_some("inviting"), progress.is_some().then_some("running"))}>
                    { banner::view(&self.outcome, progress, self.readonly, self.next_step(ctx)) }
                    if inviting {
                        { examples::gallery(&link.callback(Msg::ShowExample)) }
                    }
                    if let Some(answer) = self.outcome.answer() {
                        if self.lacks_data() {
                            <p class="note">{ "AWS's list of actions or managed policies could not be loaded, so this \
                                report says less than it could. The next edit tries again." }</p>
                        }
                        <AnswerView
                            host={ctx.props().host.clone()}
                            answer={answer.clone()}
                            current={self.running.is_none()}
                            share_url={self.share_url.clone()}
                            hidden_open={self.hidden_is_open()}
                            on_settings={self.open_settings.clone()}
                        />
                    }
                </div>
            </div>
        }
    }
}

impl App {
    fn edit(&mut self, ctx: &Context<Self>, side: Side, content: Content) {
        ctx.props().host.text_edited(&side.to_string().to_ascii_lowercase(), &content.packed());
        self.inputs.set(side, content);
    }

    fn apply(&mut self, ctx: &Context<Self>, change: Replacement) {
        if let Some(options) = change.options {
            self.edit_options(ctx, options);
        }
        for (side, content) in SIDES.into_iter().zip(change.sides) {
            if let Some(content) = content {
                self.edit(ctx, side, content);
            }
        }
        self.schedule(ctx, 0);
    }

    fn replace(&mut self, ctx: &Context<Self>, change: Replacement) {
        self.history.keep(Step::Undo, &self.inputs, &change);
        self.apply(ctx, change);
    }

    fn restore(&mut self, ctx: &Context<Self>, step: Step) {
        let Some(change) = self.history.take(step, &self.inputs) else { return };
        self.apply(ctx, change);
        // The button is about to go, and would take the focus with it.
        if let Some(toolbar) = self.toolbar.cast::<HtmlElement>().filter(|_| !self.history.offers(step)) {
            let _ = toolbar.focus();
        }
    }

    fn edit_options(&mut self, ctx: &Context<Self>, options: Options) {
        self.inputs.options = options;
        ctx.props().host.options_edited(&json(&self.inputs.options_in_use()));
    }

    /// Cancels the run in progress, and starts a new one unless the inputs change again first.
    fn schedule(&mut self, ctx: &Context<Self>, delay_ms: u64) {
        ctx.props().host.cancel(comparison::CHANNEL);
        self.run += 1;
        self.running = self.running.or(Some(0));
        later(ctx, delay_ms, Msg::Start(self.run));
        later(ctx, delay_ms + PROGRESS_AFTER_MS, Msg::Tick(self.run));
    }

    fn start(&mut self, ctx: &Context<Self>) {
        if let Some(outcome) = Outcome::without_engine(&self.inputs) {
            return self.finish(ctx, outcome);
        }
        let (host, inputs, run) = (ctx.props().host.clone(), self.inputs.clone(), self.run);
        ctx.link().send_future(async move { Msg::Finish(run, comparison::compare(&host, inputs).await) });
    }

    fn finish(&mut self, ctx: &Context<Self>, outcome: Outcome) {
        let host = &ctx.props().host;
        match &outcome {
            Outcome::Answered(answer) => {
                host.reported(&answer.json);
                answer.report.wants.iter().for_each(|&set| self.ask_for(ctx, set));
            }
            Outcome::Refused(error) => host.failed(&json(error)),
            Outcome::Broken(message) => host.failed(&json(&Problem { message: message.clone(), side: None })),
            Outcome::Waiting { empty, .. } if self.readonly => {
                host.failed(&json(&Problem { message: format!("{empty} is empty."), side: Some(*empty) }));
            }
            Outcome::Blank | Outcome::Fetching | Outcome::Waiting { .. } => {}
        }
        (self.outcome, self.running) = (outcome, None);
    }

    fn ask_for(&mut self, ctx: &Context<Self>, set: DataSet) {
        if std::mem::replace(&mut self.data[set as usize], Loading::Asked) != Loading::Asked {
            let arrival = ctx.props().host.load_data(json(&set).trim_matches('"'));
            ctx.link().send_future(async move { Msg::DataArrived(set, settle(arrival).await) });
        }
    }

    /// Runs again. An answer on show stays current, since its inputs have not changed.
    fn use_data(&mut self, ctx: &Context<Self>, set: DataSet) {
        if self.running.is_some() {
            self.schedule(ctx, 0);
        } else if self.outcome.answer().is_some_and(|answer| answer.report.wants.contains(&set)) {
            self.run += 1;
            self.start(ctx);
        }
    }

    fn lacks_data(&self) -> bool {
        let failed = |&set: &DataSet| self.data[set as usize] == Loading::Failed;
        self.outcome.answer().is_some_and(|answer| answer.report.wants.iter().any(failed))
    }

    /// When nothing really changed, the hidden differences are the whole story, so they start open.
    fn hidden_is_open(&self) -> bool {
        let all_hidden = |report: &Report| report.verdict == Verdict::Equivalent;
        self.hidden_open.unwrap_or_else(|| self.outcome.answer().is_some_and(|answer| all_hidden(&answer.report)))
    }

    fn input_box(&self, ctx: &Context<Self>, side: Side) -> Html {
        let unneeded = self.outcome.answer().is_some_and(|answer| answer.inputs.lone_side() == Some(other(side)));
        html! {
            <InputBox
                host={ctx.props().host.clone()}
                {side}
                content={self.inputs.side(side).clone()}
                read_as={self.outcome.read_as(side).map(str::to_owned)}
                invalid={matches!(&self.outcome, Outcome::Refused(error) if error.side == side)}
                {unneeded}
                textarea={self.textareas[side].clone()}
                on_edit={ctx.link().callback(move |content| Msg::Edit(side, content))}
                on_replace={ctx.link().callback(move |content| Msg::Replace(side, content))}
            />
        }
    }

    fn toolbar(&self, ctx: &Context<Self>) -> Html {
        let link = ctx.link();
        let open = self.settings_open;
        let options = self.inputs.options_in_use();
        let in_use = options.principals.len() + usize::from(options.account.is_some());
        let restore = |step: Step, icon: Icon, label: &'static str| {
            html! {
                if self.history.offers(step) {
                    <button onclick={link.callback(move |_| Msg::Restore(step))}>{ icon.view() }{ label }</button>
                }
            }
        };
        html! {
            <div ref={self.toolbar.clone()} class="toolbar" role="group" aria-label="Inputs" tabindex="-1">
                { examples::menu(&self.inputs, link.callback(Msg::ShowExample)) }
                <button class="quiet" onclick={link.callback(|_| Msg::Swap)}>{ Icon::Swap.view() }{ "Swap sides" }</button>
                <button class="quiet" aria-expanded={open.to_string()} onclick={link.callback(move |_| Msg::ShowSettings(!open))}>
                    { Icon::Settings.view() }{ "Account and ids" }
                    if in_use > 0 {
                        <span class="count">{ in_use }</span>
                    }
                </button>
                { restore(Step::Undo, Icon::Undo, "Undo") }
                { restore(Step::Redo, Icon::Redo, "Redo") }
            </div>
        }
    }

    /// The one button beside the headline.
    fn next_step(&self, ctx: &Context<Self>) -> Html {
        match &self.outcome {
            Outcome::Answered(answer) if hidden::any(&answer.report) => {
                let open = self.hidden_is_open();
                let onclick = ctx.link().callback(move |_| Msg::ShowHidden(!open));
                html! {
                    <button aria-expanded={open.to_string()} {onclick}>
                        { Icon::Chevron.view() }{ "Show hidden differences" }
                    </button>
                }
            }
            &Outcome::Waiting { empty, .. } if !self.readonly => {
                let onclick = ctx.link().callback(move |_| Msg::Edit(empty, Content::NoPolicy));
                html! { <button {onclick}>{ "Compare with no policy" }</button> }
            }
            Outcome::Refused(error) if !self.readonly => {
                let (textarea, line, column) = (self.textareas[error.side].clone(), error.line, error.column);
                html! { <button onclick={move |_| show_position(&textarea, line, column)}>{ format!("Go to line {line}") }</button> }
            }
            _ => Html::default(),
        }
    }
}

fn later(ctx: &Context<App>, delay_ms: u64, msg: Msg) {
    ctx.link().send_future(async move {
        pause(delay_ms).await;
        msg
    });
}
