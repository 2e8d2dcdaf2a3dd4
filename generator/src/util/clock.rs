//! Measures the time of a piece of work, and tells when its time is up.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A clock that stands still while any thread does work that does not count.
pub struct Clock(Mutex<State>);

struct State {
    /// The time that had counted at `since`.
    counted: Duration,
    since: Instant,
    pauses: usize,
}

impl State {
    fn elapsed(&self) -> Duration {
        self.counted + if self.pauses == 0 { self.since.elapsed() } else { Duration::ZERO }
    }
}

impl Clock {
    pub fn start() -> Self {
        Self(Mutex::new(State { counted: Duration::ZERO, since: Instant::now(), pauses: 0 }))
    }

    pub fn elapsed(&self) -> Duration {
        self.state().elapsed()
    }

    /// Does work whose time does not count.
    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        self.change_pauses(1);
        let result = work();
        self.change_pauses(-1);
        result
    }

    fn change_pauses(&self, by: isize) {
        let mut state = self.state();
        let pauses = state.pauses.saturating_add_signed(by);
        *state = State { counted: state.elapsed(), since: Instant::now(), pauses };
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether there is an `end`, and it has come.
pub fn has_passed(end: Option<Instant>) -> bool {
    end.is_some_and(|end| Instant::now() >= end)
}

/// The earlier of two limits, either of which may be missing.
pub fn earliest<T: Ord>(first: Option<T>, second: Option<T>) -> Option<T> {
    first.into_iter().chain(second).min()
}

#[test]
fn a_clock_stands_still_until_its_last_pause_ends() {
    let clock = Clock::start();
    clock.paused(|| {
        let before = clock.elapsed();
        clock.paused(|| ());
        std::thread::sleep(Duration::from_millis(1));
        assert_eq!(clock.elapsed(), before);
    });
    let before = clock.elapsed();
    std::thread::sleep(Duration::from_millis(1));
    assert!(clock.elapsed() > before);
}
