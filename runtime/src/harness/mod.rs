//! The C entry points through which the generator calls an instrumented crate, and what the
//! generated harness code needs to decode arguments and describe results.

pub mod decode;
#[cfg(sbst_unstable)]
pub mod edits;
mod guard;
mod hooks;
mod imports;
mod input;
pub(crate) mod limits;
mod machine;
pub mod observe;
pub(crate) mod operands;
mod panics;
mod per_call;
mod perturbation;
mod registry;
mod repeats;
mod scratch;
mod screen;
pub(crate) mod switch;
mod test_trace;
mod variables;

use std::cell::{Cell, RefCell};
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub use hooks::environment::set_variable;
pub use input::Input;
pub use machine::{Fields, Machine, register_machine};
pub use per_call::for_this_call;
pub use registry::{Thunk, register_function, register_targets};
pub use repeats::Repeats;
pub use scratch::{searched_path, temp_dir};
/// Harness code lives in crates that may be `no_std`, or have a module of this name.
pub use std;
pub use test_trace::watch_the_program;

pub use crate::abi::Datum;
use crate::abi::{Bytes, Call, Mode, Reply, Status, TraceBuffer};
use crate::probes::{check, recorder, unspecified};
use crate::setup::{Import, Setup};
use hooks::{environment, waiting};

/// The address of the last call's trace buffer if that call was plain, and else zero. A plain call
/// asks only for a trace, with no perturbation and no mutant.
static PLAIN_TRACE: AtomicUsize = AtomicUsize::new(0);

const NO_REPORT: Bytes = Bytes { start: std::ptr::dangling(), len: 0 };

/// Makes the library ready for calls. Returns whether its hooks are in place.
///
/// # Safety
///
/// `setup` must point to that many bytes: an encoded [`Setup`] with the imports of this library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sbst_load(setup: Bytes) -> bool {
    // SAFETY: the caller promises that the bytes are there.
    let setup = Setup::decode(unsafe { std::slice::from_raw_parts(setup.start, setup.len) });
    let Some(Setup { imports, scratch, guard }) = setup else { return false };
    scratch::set_root(scratch.clone().unwrap_or_default());
    panics::install_hook();
    limits::survive_failed_allocations();
    registry::number_sites();
    recorder::MAY_RACE.store(false, Relaxed);
    if let Some(package) = guard {
        guard::start(guard::Subject::Search, package, scratch);
    }
    let replace = |name: &str, real| hooks::wrap(name, guard::wrap(name, real));
    // SAFETY: the caller promises that these are the imports of this library.
    let is_rebound = unsafe { imports::rebind(&imports, replace) };
    is_rebound && (imports.iter().any(Import::is_rusts) || hooks::notice_a_clock())
}

/// Guards a test program. Its standard input has an encoded [`Setup`], and is empty afterwards.
pub fn guard_the_program() {
    let mut bytes = Vec::new();
    let setup = std::io::stdin().read_to_end(&mut bytes).ok().and_then(|_| Setup::decode(&bytes));
    let is_guarded = setup.is_some_and(|Setup { imports, scratch, guard }| {
        guard.map(|package| guard::start(guard::Subject::Tests, package, scratch)).is_some()
            // SAFETY: only the generator starts this program, and it has read the imports from its file.
            && unsafe { imports::rebind(&imports, guard::wrap) }
    });
    assert!(is_guarded, "sbst cannot guard this program");
}

/// Lists the probed functions and their sites, in the order of the sites' numbers.
#[unsafe(no_mangle)]
pub extern "C" fn sbst_describe() -> Bytes {
    encode_report(&registry::describe())
}

/// Makes one call.
///
/// # Safety
///
/// `call.input` must point to `call.input_len` words, and `call.trace` to a buffer that is never
/// freed. Calls that overlap are sound, but mix their traces and share their limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sbst_call(call: &Call) -> Reply {
    let action = |input: &mut Input| {
        if call.statements == 0 || input.run_earlier(call.statements).is_some() {
            let _ = registry::call(call.target, input);
        }
    };
    // SAFETY: the caller promises what this requires.
    unsafe { run(call, action) }
}

/// Runs `action` on the input of a call, within the call's limits, and records its trace.
///
/// # Safety
///
/// As for [`sbst_call`].
#[inline(always)]
unsafe fn run(call: &Call, action: impl FnOnce(&mut Input)) -> Reply {
    // SAFETY: the caller promises that `input` points to `input_len` words.
    let words = unsafe { std::slice::from_raw_parts(call.input, call.input_len) };
    // SAFETY: the caller promises that the buffer is never freed.
    let trace = unsafe { &*call.trace };
    let is_built = Cell::new(false);
    let mut observed = None;
    // Nearly every call is a plain one that follows a plain one, and so can skip `configure`.
    let is_plain =
        call.mode == Mode::Trace && call.perturbation == 0 && call.switch == crate::mutant::OFF;
    let plain_trace = if is_plain { call.trace.addr() } else { 0 };
    if !is_plain || PLAIN_TRACE.load(Relaxed) != plain_trace {
        PLAIN_TRACE.store(plain_trace, Relaxed);
        configure(call, trace);
    }
    environment::undo_changes();
    guard::return_to_the_package();
    // These systems give the keys of a thread's hash maps as they give any random bytes. So they are
    // drawn before the call, where that counts for nothing.
    #[cfg(not(target_os = "linux"))]
    std::hint::black_box(std::hash::RandomState::new());
    panics::forget();
    check::switch(call.has_checks);
    limits::start(call);
    recorder::start(trace);
    let ended = catch_unwind(AssertUnwindSafe(|| {
        let mut input = Input::new(words, call.mode, &is_built);
        action(&mut input);
        match call.mode {
            Mode::Observe => observed = Some(input.finish()),
            Mode::Paraphrase => observed = Some(input.paraphrases()),
            _ => {}
        }
    }))
    .is_ok();
    recorder::stop();
    let (stopped, steps_left) = limits::stop();

    // Code that catches panics may have swallowed the one that was meant to stop it.
    let status = stopped.unwrap_or(if ended { Status::Returned } else { panics::status() });
    // What goes wrong in a constructor is found when that constructor is the target.
    let status =
        if is_built.get() || status == Status::Poisoned { status } else { Status::Rejected };
    let (panic_place, report) = match status != Status::Returned || observed.is_some() {
        true => report(status, call.mode, observed.take().filter(|_| ended)),
        false => (0, NO_REPORT),
    };
    per_call::end();
    Reply { status, panic_place, steps: call.max_steps.saturating_sub(steps_left), report }
}

#[cold]
fn configure(call: &Call, trace: &'static TraceBuffer) {
    operands::start(call.mode == Mode::Operands, trace);
    switch::set(call.switch, trace);
    if call.mode == Mode::Observe {
        panics::install_hook();
    }
    panics::keep_messages(call.mode == Mode::Observe);
    recorder::record_as_test(call.mode == Mode::Observe);
    unspecified::watch(call.mode == Mode::Observe, call.perturbation);
    perturbation::enter(call.perturbation, trace);
    environment::reset();
    waiting::limit(call.longest_wait);
}

/// The place of a panic, and whatever the mode asks for.
#[cold]
fn report(status: Status, mode: Mode, observed: Option<Vec<Datum>>) -> (u64, Bytes) {
    let has_panicked = matches!(status, Status::Panicked | Status::Poisoned);
    let (place, panic) = if has_panicked { panics::last() } else { (0, Vec::new()) };
    match mode {
        Mode::Observe | Mode::Paraphrase => {
            (place, encode_report(&Datum::List(observed.unwrap_or(panic))))
        }
        _ => (place, NO_REPORT),
    }
}

fn encode_report(datum: &Datum) -> Bytes {
    thread_local!(static REPORT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    REPORT.with_borrow_mut(|report| {
        report.clear();
        datum.encode(report);
        Bytes { start: report.as_ptr(), len: report.len() }
    })
}
