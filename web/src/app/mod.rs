//! The widget's state. Each submodule handles one group of its messages.

mod editing;
mod keys;
mod navigation;
mod running;
mod view;

use std::rc::Rc;

use policy_diff_report::{DataSet, Edit, Location, Side};
use yew::prelude::*;

use crate::comparison::Outcome;
use crate::content::{Content, ListedFile};
use crate::examples::ExampleInput;
use crate::focus::{self, Opener};
use crate::history::{Action, History, Moment, Step};
use crate::host::Host;
use crate::input_box;
use crate::inputs::{Inputs, Slot};
use crate::options::Options;
use crate::places::{Arrival, Target};
use crate::report::Actions;
use navigation::Direction;
use running::Run;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
}

/// The panels under the toolbar.
#[derive(Clone, Copy, PartialEq)]
pub enum Settings {
    Account,
    Rules,
}

pub enum Msg {
    Configure {
        readonly: bool,
        share_url: Option<AttrValue>,
    },
    /// `Set`, `SetOptions` and `Open` come from the host, through the element.
    Set(Slot, Content),
    SetOptions(Options),
    Open(Inputs),

    InBox(Side, input_box::Event),
    EditOptions(Options),
    Restore(Step),
    Swap,
    ShowExample(&'static ExampleInput),
    Apply(Vec<Edit>),

    ShowFile(Rc<str>),
    GoTo(Location),
    GoToError,
    Step(Direction),
    OpenSettings(Settings, Opener),
    CloseSettings,
    ShowHidden(bool),

    Cancel,
    RunAgain,
    /// `Start`, `Tick` and `Finish` carry their run's number, and do nothing once there is a newer run.
    Start(u32),
    Tick(u32),
    Finish(u32, Option<Outcome>),
    DataArrived(DataSet, bool),
}

/// What last changed the inputs.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Host,
    /// An edit within a text, which must stay as it is under the caret.
    Editing,
    Replacement,
}

pub struct App {
    now: Moment,
    cause: Cause,
    /// The box being typed in. It is not hidden under the caret, even if a report finds a secret in it.
    typed_in: Option<Slot>,
    history: History,
    files: Rc<[ListedFile]>,
    outcome: Outcome,
    run: Run,
    /// The index of the change that the reader is at.
    change: usize,
    target: Option<Rc<Target>>,
    readonly: bool,
    share_url: Option<AttrValue>,
    settings: Option<(Settings, Opener)>,
    hidden_open: Option<bool>,
    settings_button: NodeRef,
    /// Made once, so that a keystroke does not redraw the report.
    actions: Actions,
    on_file: Callback<Rc<str>>,
}

impl Component for App {
    type Message = Msg;
    type Properties = Props;

    fn create(ctx: &Context<Self>) -> Self {
        let link = ctx.link();
        Self {
            now: Moment::default(),
            cause: Cause::Host,
            typed_in: None,
            history: History::default(),
            files: Rc::default(),
            outcome: Outcome::Blank,
            run: Run::default(),
            change: 0,
            target: None,
            // Starts true, so that a read-only widget never flashes its boxes.
            readonly: true,
            share_url: None,
            settings: None,
            hidden_open: None,
            settings_button: NodeRef::default(),
            actions: Actions {
                go_to: link.callback(Msg::GoTo),
                apply: link.callback(Msg::Apply),
                open_settings: link.callback(|opener| Msg::OpenSettings(Settings::Account, opener)),
            },
            on_file: link.callback(Msg::ShowFile),
        }
    }

    fn update(&mut self, ctx: &Context<Self>, msg: Msg) -> bool {
        match msg {
            Msg::Configure { readonly, share_url } => (self.readonly, self.share_url) = (readonly, share_url),
            Msg::Set(slot, content) => self.set(ctx, slot, content),
            Msg::SetOptions(options) => self.set_options(ctx, options),
            Msg::Open(inputs) => self.open(ctx, inputs),

            Msg::InBox(side, event) => self.in_box(ctx, side, event),
            Msg::EditOptions(options) => self.edit_options(ctx, options),
            Msg::Restore(step) => self.restore(ctx, step),
            Msg::Swap => self.swap(ctx),
            Msg::ShowExample(example) => {
                self.hidden_open = None;
                self.replace(ctx, example.inputs(), Action::Example);
            }
            Msg::Apply(edits) => self.apply(ctx, &edits),

            Msg::ShowFile(path) => self.choose_file(path),
            Msg::GoTo(location) => self.go_to(&location),
            Msg::GoToError => self.go_to_error(Arrival::Focus),
            Msg::Step(direction) => self.step(direction),
            Msg::OpenSettings(which, opener) => self.settings = Some((which, opener)),
            Msg::CloseSettings => {
                if self.settings.take().is_some_and(|(_, opener)| !opener.focus()) {
                    self.settings_button.cast().iter().for_each(focus::to);
                }
            }
            Msg::ShowHidden(open) => self.hidden_open = Some(open),

            Msg::Cancel => self.cancel(ctx),
            Msg::RunAgain => self.schedule(ctx, 0),
            Msg::Start(run) if self.run.is(run) => self.start(ctx),
            Msg::Tick(run) if self.run.is(run) => self.tick(ctx),
            Msg::Finish(run, Some(outcome)) if self.run.is(run) => self.finish(ctx, outcome),
            Msg::DataArrived(set, is_loaded) => self.use_data(ctx, set, is_loaded),
            Msg::Start(_) | Msg::Tick(_) | Msg::Finish(..) => return false,
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        self.draw(ctx)
    }
}
