//! The progress bar. It is on standard error, and only drawn on a terminal.

use std::time::Duration;

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        Self(ProgressBar::new(0))
    }

    fn show(&self, template: &str, message: String) {
        self.0.set_style(
            ProgressStyle::with_template(template)
                .expect("the template is valid")
                .progress_chars("=> "),
        );
        self.0.set_message(message);
    }

    /// Shows a stage during which other programs may print, so that nothing is redrawn over them.
    pub fn stage(&self, name: &str) {
        self.0.disable_steady_tick();
        self.show("{msg}…\n", name.into());
    }

    pub fn searching(&self, covered: usize, branches: usize, evaluations: u64) {
        self.0.set_length(branches as u64);
        self.0.set_position(covered as u64);
        let template = "[{bar:20}] {pos}/{len} branches, {elapsed}, {wide_msg}";
        self.show(template, format!("{} evaluations", HumanCount(evaluations)));
        self.0.enable_steady_tick(Duration::from_millis(200));
    }

    pub fn exploring(&self, trail_bytes: u64) {
        self.show(
            "exploring, {elapsed}, {wide_msg}",
            format!("{} of trail", HumanBytes(trail_bytes)),
        );
        self.0.enable_steady_tick(Duration::from_millis(200));
    }

    pub fn running(&self, done: u64, runs: u64) {
        if self.0.length() != Some(runs) {
            self.0.set_length(runs);
            self.show("[{bar:20}] {pos}/{len} runs, {elapsed}", String::new());
        }
        self.0.set_position(done);
    }

    pub fn note(&self, text: &str) {
        self.0.suspend(|| anstream::eprintln!("{text}"));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
