//! One line on a terminal that says what a long run is doing.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use policy_diff::Progress;

/// Quicker runs show nothing.
const DELAY: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub enum Stage {
    Reading,
    Comparing(Progress),
    Writing,
}

/// Dropping it clears the line.
pub struct ProgressLine(Option<(Sender<Stage>, JoinHandle<()>)>);

impl ProgressLine {
    /// It draws on standard error, and only if that is a terminal. The clock starts with the first stage.
    pub fn on_terminal() -> Self {
        Self(io::stderr().is_terminal().then(|| Self::drawing_on(io::stderr(), DELAY)).flatten())
    }

    fn drawing_on(screen: impl Write + Send + 'static, delay: Duration) -> Option<(Sender<Stage>, JoinHandle<()>)> {
        let (sender, stages) = mpsc::channel();
        // A terminal that cannot be written to changes no result.
        let drawer = thread::Builder::new().spawn(move || _ = draw(screen, &stages, delay));
        Some((sender, drawer.ok()?))
    }

    pub fn show(&self, stage: Stage) {
        self.0.iter().for_each(|(sender, _)| _ = sender.send(stage));
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some((sender, drawer)) = self.0.take() {
            drop(sender);
            _ = drawer.join();
        }
    }
}

/// Until the sender is dropped. Spaces clear the line, since not every terminal obeys escape codes.
fn draw(mut screen: impl Write, stages: &Receiver<Stage>, delay: Duration) -> io::Result<()> {
    let Ok(mut stage) = stages.recv() else { return Ok(()) };
    let (started, mut width) = (Instant::now(), 0);
    let mut due = started + delay;
    loop {
        if Instant::now() >= due {
            let line = format!("{} ({} s)", stage.words(), started.elapsed().as_secs());
            write!(screen, "\r{line:width$}")?;
            (width, due) = (width.max(line.len()), Instant::now() + REDRAW);
        }
        match stages.recv_timeout(due.saturating_duration_since(Instant::now())) {
            Ok(next) => stage = next,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) if width == 0 => return Ok(()),
            Err(RecvTimeoutError::Disconnected) => return write!(screen, "\r{:width$}\r", ""),
        }
    }
}

impl Stage {
    fn words(self) -> String {
        match self {
            Self::Reading => "Reading the input".into(),
            Self::Comparing(Progress::Judging { done, total }) => format!("Judging policy {} of {total}", done + 1),
            Self::Comparing(_) => "Finding who can now do what".into(),
            Self::Writing => "Writing the report".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(delay: Duration) -> String {
        let ((sender, stages), mut screen) = (mpsc::channel(), Vec::new());
        _ = sender.send(Stage::Comparing(Progress::Judging { done: 6, total: 40 }));
        drop(sender);
        assert!(draw(&mut screen, &stages, delay).is_ok());
        String::from_utf8_lossy(&screen).into_owned()
    }

    #[test]
    fn a_long_run_names_its_stage_and_then_clears_the_line() {
        let text = drawn(Duration::ZERO);
        let [_, line, blank, ""] = text.split('\r').collect::<Vec<_>>()[..] else { unreachable!("{text:?}") };
        assert!(line.starts_with("Judging policy 7 of 40 ("), "{line}");
        assert_eq!(blank, " ".repeat(line.len()));
    }

    #[test]
    fn a_short_run_draws_nothing() {
        assert_eq!(drawn(Duration::from_secs(3600)), "");
    }
}
