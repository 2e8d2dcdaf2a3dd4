//! Ends work that is repeated, such as reruns, either by the clock or by a count that repeats.

use std::time::{Duration, Instant};

use crate::model::Pacing;

/// About what a call or a loop turn with probes takes.
const STEP_TIME: Duration = Duration::from_nanos(10);

/// An amount of work that is being used up.
pub struct Allowance {
    pacing: Pacing,
    time: Duration,
    started: Instant,
    steps: u64,
}

impl Allowance {
    pub fn new(pacing: Pacing, time: Duration) -> Self {
        Self { pacing, time, started: Instant::now(), steps: 0 }
    }

    pub fn charge(&mut self, steps: u64) {
        self.steps = self.steps.saturating_add(steps);
    }

    pub fn is_spent(&self) -> bool {
        match self.pacing {
            Pacing::Clock => self.started.elapsed() > self.time,
            Pacing::Steps => u128::from(self.steps) * STEP_TIME.as_nanos() > self.time.as_nanos(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_alone_use_up_an_allowance_that_has_to_repeat() {
        let mut allowance = Allowance::new(Pacing::Steps, Duration::from_nanos(100));
        allowance.charge(10);
        std::thread::sleep(Duration::from_millis(1));
        assert!(!allowance.is_spent());
        allowance.charge(1);
        assert!(allowance.is_spent());
    }
}
