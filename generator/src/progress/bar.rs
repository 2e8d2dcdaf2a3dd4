//! The progress bar. It is on standard error, and only drawn on a terminal.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};

pub struct Progress {
    bar: ProgressBar,
    /// The stage that is running, and when it began.
    stage: Mutex<Option<(&'static str, Instant)>>,
}

impl Progress {
    pub fn new() -> Self {
        // The log has all that the bar would say, and a bar would be drawn over its lines.
        let bar = if log::log_enabled!(log::Level::Info) {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(0)
        };
        Self { bar, stage: Mutex::new(None) }
    }

    fn show(&self, template: &str, message: String) {
        self.bar.set_style(
            ProgressStyle::with_template(template)
                .expect("the template is valid")
                .progress_chars("=> "),
        );
        self.bar.set_message(message);
    }

    /// Ends the last stage and begins another. Programs may print during it, so nothing is redrawn.
    pub fn stage(&self, name: &'static str) {
        self.end_stage(Some((name, Instant::now())));
        log::info!("{name}");
        self.bar.disable_steady_tick();
        self.show("{msg}…\n", name.into());
    }

    fn end_stage(&self, next: Option<(&'static str, Instant)>) {
        let mut stage = self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((name, started)) = std::mem::replace(&mut *stage, next) {
            log::info!("{name} took {:.2} s", started.elapsed().as_secs_f64());
        }
    }

    pub fn searching(&self, covered: usize, branches: usize, evaluations: u64) {
        self.bar.set_length(branches as u64);
        self.bar.set_position(covered as u64);
        let template = "[{bar:20}] {pos}/{len} branches, {elapsed}, {wide_msg}";
        self.show(template, format!("{} evaluations", HumanCount(evaluations)));
        self.bar.enable_steady_tick(Duration::from_millis(200));
    }

    pub fn exploring(&self, trail_bytes: u64) {
        self.show(
            "exploring, {elapsed}, {wide_msg}",
            format!("{} of trail", HumanBytes(trail_bytes)),
        );
        self.bar.enable_steady_tick(Duration::from_millis(200));
    }

    pub fn running(&self, done: u64, runs: u64) {
        if self.bar.length() != Some(runs) {
            self.bar.set_length(runs);
            self.show("[{bar:20}] {pos}/{len} runs, {elapsed}", String::new());
        }
        self.bar.set_position(done);
    }

    pub fn note(&self, text: &str) {
        self.bar.suspend(|| anstream::eprintln!("{text}"));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.end_stage(None);
        self.bar.finish_and_clear();
    }
}
