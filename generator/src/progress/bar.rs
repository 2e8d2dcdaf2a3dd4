//! Shows the stage that is running on standard error: as a bar on a terminal, and elsewhere as a
//! line now and then.

use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};

use super::status::{self, Status, Tally};

const REDRAW_EVERY: Duration = Duration::from_millis(100);
/// Away from a terminal, a stage gets a line once it has taken this long, and then at this interval.
const FIRST_LINE_AFTER: Duration = Duration::from_secs(2);
const LINE_EVERY: Duration = Duration::from_secs(10);

static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::no_length);

pub struct Progress {
    /// The thread that shows the status, which ends when the sender is dropped.
    display: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn new() -> Self {
        // The log has all that the bar would say, and a bar would be drawn over its lines.
        let display = (!log::log_enabled!(log::Level::Info)).then(|| {
            let (sender, receiver) = mpsc::channel();
            (sender, std::thread::spawn(move || display(&receiver)))
        });
        Self { display }
    }

    /// Ends the last stage and begins another.
    pub fn stage(&self, name: &'static str) {
        change_stage(Some(Status::new(name)));
        log::info!("{name}");
    }

    /// Ends the last stage, returns its name, and takes the bar away.
    pub fn finish(&self) -> Option<&'static str> {
        let last = change_stage(None);
        BAR.finish_and_clear();
        last
    }

    pub fn searching(&self, covered: usize, branches: usize, evaluations: u64) {
        let detail = format!("{} evaluations", HumanCount(evaluations));
        measure(covered as u64, branches as u64, "branches", Some(detail));
    }

    pub fn exploring(&self, trail_bytes: u64) {
        measure(0, 0, "", Some(format!("{} of trail", HumanBytes(trail_bytes))));
    }

    pub fn running(&self, done: u64, runs: u64) {
        measure(done, runs, "runs", None);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.finish();
        if let Some((sender, thread)) = self.display.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

/// Prints a line on standard error, where the bar will not be drawn over it.
pub fn note(text: &str) {
    BAR.suspend(|| anstream::eprintln!("{text}"));
}

fn change_stage(next: Option<Status>) -> Option<&'static str> {
    let Status { stage, started, .. } = std::mem::replace(&mut *status::current(), next)?;
    log::info!("{stage} took {:.2} s", started.elapsed().as_secs_f64());
    Some(stage)
}

fn measure(done: u64, total: u64, unit: &'static str, detail: Option<String>) {
    if let Some(status) = &mut *status::current() {
        (status.measure, status.detail) = (Some((Tally { done, total }, unit)), detail);
    }
}

fn display(until: &mpsc::Receiver<()>) {
    let mut last_line: Option<Instant> = None;
    while until.recv_timeout(REDRAW_EVERY) == Err(RecvTimeoutError::Timeout) {
        let Some(status) = &*status::current() else { continue };
        let in_this_stage = last_line.filter(|&last| last > status.started);
        let due = in_this_stage.map_or(status.started + FIRST_LINE_AFTER, |last| last + LINE_EVERY);
        if !BAR.is_hidden() {
            draw(status);
        } else if Instant::now() >= due {
            last_line = Some(Instant::now());
            note(&status.to_string());
        }
    }
}

fn draw(status: &Status) {
    let (Tally { done, total }, _) = status.tally();
    let template = if total == 0 { "{wide_msg}" } else { "[{bar:20}] {wide_msg}" };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    BAR.set_style(style.progress_chars("=> "));
    BAR.update(|state| {
        state.set_len(total);
        state.set_pos(done);
    });
    BAR.set_message(status.to_string());
}
