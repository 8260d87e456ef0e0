//! The run in progress: starting it, cancelling it, and running again once AWS's data has come.

use policy_diff_report::DataSet;
use yew::prelude::*;

use super::{App, Cause, Msg};
use crate::banner::{Lack, Progress};
use crate::comparison::{self, Outcome};
use crate::host::{json, pause, settle};
use crate::places::Arrival;

/// Most runs end sooner, and a progress bar would only flicker.
const PROGRESS_AFTER_MS: u64 = 250;

#[derive(Clone, Copy, Default, PartialEq)]
enum Loading {
    #[default]
    NotAsked,
    Asked,
    Failed,
}

#[derive(Default)]
pub struct Run {
    number: u32,
    /// Progress ticks since the inputs changed. `None` once the outcome is up to date.
    ticks: Option<u64>,
    /// Indexed by `DataSet`.
    data: [Loading; 2],
}

impl Run {
    pub fn is(&self, number: u32) -> bool {
        self.number == number
    }

    pub fn is_over(&self) -> bool {
        self.ticks.is_none()
    }
}

impl App {
    /// Cancels the run in progress, and starts a new one unless the inputs change again first.
    pub(super) fn schedule(&mut self, ctx: &Context<Self>, delay_ms: u64) {
        ctx.props().host.cancel(comparison::CHANNEL);
        self.run.number += 1;
        self.run.ticks.get_or_insert(0);
        later(ctx, delay_ms, Msg::Start(self.run.number));
        later(ctx, delay_ms + PROGRESS_AFTER_MS, Msg::Tick(self.run.number));
    }

    pub(super) fn tick(&mut self, ctx: &Context<Self>) {
        if let Some(ticks) = &mut self.run.ticks {
            *ticks += 1;
            later(ctx, PROGRESS_AFTER_MS, Msg::Tick(self.run.number));
        }
    }

    pub(super) fn cancel(&mut self, ctx: &Context<Self>) {
        ctx.props().host.cancel(comparison::CHANNEL);
        self.run.number += 1;
        self.finish(ctx, Outcome::without_engine(&self.now.inputs).unwrap_or(Outcome::Stopped));
    }

    pub(super) fn start(&mut self, ctx: &Context<Self>) {
        if self.cause == Cause::Editing {
            self.list_files();
        }
        if let Some(outcome) = Outcome::without_engine(&self.now.inputs) {
            return self.finish(ctx, outcome);
        }
        let (host, inputs, run) = (ctx.props().host.clone(), self.now.inputs.clone(), self.run.number);
        let may_rearrange = self.cause != Cause::Host;
        ctx.link()
            .send_future(async move { Msg::Finish(run, comparison::compare(&host, inputs, may_rearrange).await) });
    }

    pub(super) fn finish(&mut self, ctx: &Context<Self>, outcome: Outcome) {
        let is_for_new_inputs = self.run.ticks.take().is_some();
        self.outcome = outcome;
        if let Some(answer) = self.outcome.answer().cloned() {
            if answer.inputs != self.now.inputs {
                ctx.props().host.follow(&self.now.inputs, &answer.inputs, false);
                self.now.inputs = answer.inputs.clone();
            }
            answer.report.wants.iter().for_each(|&set| self.ask_for(ctx, set));
            self.change = self.change.min(answer.changes().count().saturating_sub(1));
        }
        if is_for_new_inputs && self.cause != Cause::Editing {
            self.go_to_change(Arrival::Quiet);
            self.go_to_error(Arrival::Quiet);
        }
        self.tell_host(ctx);
    }

    fn tell_host(&self, ctx: &Context<Self>) {
        let host = &ctx.props().host;
        match &self.outcome {
            Outcome::Answered(answer) => host.reported(&answer.for_host),
            Outcome::Refused(error) | Outcome::Crowded { error, .. } => host.failed(&json(error)),
            Outcome::Broken(message) => host.fail(message.clone(), None),
            Outcome::Stopped => host.fail("The comparison was cancelled.".into(), None),
            Outcome::Waiting { empty, .. } if self.readonly => host.fail(format!("{empty} is empty."), Some(*empty)),
            Outcome::Blank | Outcome::Fetching | Outcome::Waiting { .. } => {}
        }
    }

    fn ask_for(&mut self, ctx: &Context<Self>, set: DataSet) {
        if std::mem::replace(&mut self.run.data[set as usize], Loading::Asked) != Loading::Asked {
            let arrival = ctx.props().host.load_data(json(&set).trim_matches('"'));
            ctx.link().send_future(async move { Msg::DataArrived(set, settle(arrival).await.is_ok()) });
        }
    }

    /// Runs again. An answer on show stays current, since its inputs have not changed.
    pub(super) fn use_data(&mut self, ctx: &Context<Self>, set: DataSet, is_loaded: bool) {
        if !is_loaded {
            self.run.data[set as usize] = Loading::Failed;
        } else if !self.run.is_over() {
            self.schedule(ctx, 0);
        } else if self.outcome.answer().is_some_and(|answer| answer.report.wants.contains(&set)) {
            self.run.number += 1;
            self.start(ctx);
        }
    }

    pub(super) fn progress(&self) -> Option<Progress> {
        let ticks = self.run.ticks.filter(|&ticks| ticks > 0)?;
        Some(Progress { size: self.now.inputs.size(), seconds: ticks * PROGRESS_AFTER_MS / 1000 })
    }

    /// Why the report on show says less than it could.
    pub(super) fn lack(&self) -> Option<Lack> {
        let wants = &self.outcome.answer()?.report.wants;
        let has_failed = |&set: &DataSet| self.run.data[set as usize] == Loading::Failed;
        (!wants.is_empty()).then(|| if wants.iter().all(has_failed) { Lack::Failed } else { Lack::Loading })
    }
}

fn later(ctx: &Context<App>, delay_ms: u64, msg: Msg) {
    ctx.link().send_future(async move {
        pause(delay_ms).await;
        msg
    });
}
