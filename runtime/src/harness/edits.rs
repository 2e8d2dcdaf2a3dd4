//! What a test program needs for `sbst repair`: it tells which code it reaches, and switches edits on.

use std::io::Write;
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::test_trace::atexit;
use crate::edits::{MOST_LOCATIONS, OUT_OF_STEPS, REACHED, STEPS, VARIABLE};
use crate::probes::at_run_time;

static SETTINGS: OnceLock<Settings> = OnceLock::new();
static TAKEN: AtomicU64 = AtomicU64::new(0);
static IS_REACHED: [AtomicBool; MOST_LOCATIONS] =
    [const { AtomicBool::new(false) }; MOST_LOCATIONS];

struct Settings {
    most_steps: u64,
    edits: Vec<u32>,
}

fn settings() -> &'static Settings {
    SETTINGS.get_or_init(|| {
        extern "C" fn report() {
            say(STEPS, TAKEN.load(Relaxed));
        }
        atexit(report);
        let text = std::env::var(VARIABLE).unwrap_or_default();
        let mut numbers = text.split(' ').flat_map(str::parse::<u64>);
        let most_steps = numbers.next().unwrap_or(u64::MAX);
        Settings { most_steps, edits: numbers.map(|it| it as u32).collect() }
    })
}

/// Writes past libtest's capture, and at once, as the program may crash next.
fn say(mark: &str, number: u64) {
    let _ = std::io::stderr().write_all(format!("{mark}{number}\n").as_bytes());
}

/// Counts a step at a location. Where no edit is on, the first one there is reported.
pub const fn reach(location: u32) {
    at_run_time((), move || step(location));
}

/// The edit from `first` to `last` that is on, or else zero.
pub const fn chosen<T>(first: u32, last: u32) -> (u32, SameType<T>) {
    (at_run_time(0, move || find(first, last)), SameType(PhantomData))
}

/// Holds each arm of a switch to the type of the first. Without it, rustc would report only one
/// wrong arm of a `match`, and no error in the code that uses its value.
pub struct SameType<T>(PhantomData<fn(T) -> T>);

impl<T> SameType<T> {
    #[inline(always)]
    pub const fn of(self, value: T) -> T {
        value
    }
}

fn find(first: u32, last: u32) -> u32 {
    settings().edits.iter().copied().find(|edit| (first..=last).contains(edit)).unwrap_or(0)
}

fn step(location: u32) {
    let Settings { most_steps, edits } = settings();
    let is_reached = IS_REACHED.get(location as usize).filter(|_| edits.is_empty());
    if let Some(is_reached) = is_reached.filter(|it| !it.load(Relaxed)) {
        is_reached.store(true, Relaxed);
        say(REACHED, location.into());
    }
    // Threads may lose each other's steps, which costs less than to count them exactly.
    let taken = TAKEN.load(Relaxed) + 1;
    TAKEN.store(taken, Relaxed);
    if taken > *most_steps {
        std::process::exit(OUT_OF_STEPS);
    }
}
