//! The C entry points through which the generator calls an instrumented crate, and what the
//! generated harness code needs to decode arguments and describe results.

#[cfg(target_os = "linux")]
mod allocation;
mod input;
pub(crate) mod limits;
pub mod observe;
pub(crate) mod operands;
mod panics;
mod registry;
#[cfg(target_os = "linux")]
mod world;

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use input::Input;
pub use registry::{register_function, register_target};
/// Harness code lives in crates that may be `no_std`, or have a module of this name.
pub use std;

pub use crate::abi::Datum;
use crate::abi::{Bytes, Call, Mode, Reply, Status};
use crate::probes::recorder;

/// Lists the probed functions and their sites, and numbers the sites in that order.
#[unsafe(no_mangle)]
pub extern "C" fn sbst_load() -> Bytes {
    panics::install_hook();
    limits::survive_failed_allocations();
    publish(&registry::describe())
}

/// Makes one call.
///
/// # Safety
///
/// `call.input` must point to `call.input_len` words, and `call.trace` to a buffer that is never
/// freed. Calls that overlap are sound, but mix their traces and share their limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sbst_call(call: &Call) -> Reply {
    // SAFETY: the caller promises both.
    let (words, trace) =
        unsafe { (std::slice::from_raw_parts(call.input, call.input_len), &*call.trace) };
    let is_built = Cell::new(false);
    let mut input = Input::new(words, call.mode == Mode::Observe, &is_built);
    operands::collect(call.mode == Mode::Operands);
    panics::keep_messages(call.mode == Mode::Observe);
    limits::start(call.max_steps, call.max_stack);
    #[cfg(target_os = "linux")]
    world::enter(call.world, trace);
    recorder::stand_for_a_test(call.mode == Mode::Observe);
    recorder::start(trace);
    let ended = catch_unwind(AssertUnwindSafe(|| {
        let _ = registry::target(call.target)(&mut input);
        input.finish()
    }));
    recorder::stop();
    let (stopped, steps_left) = limits::stop();

    // Code that catches panics may have swallowed the one that was meant to stop it.
    let status = stopped.unwrap_or(if ended.is_ok() { Status::Returned } else { panics::status() });
    // What goes wrong in a constructor is found when that constructor is the target.
    let status =
        if is_built.get() || status == Status::Poisoned { status } else { Status::Rejected };
    let (panic_place, panic) = if matches!(status, Status::Panicked | Status::Poisoned) {
        panics::last()
    } else {
        (0, Vec::new())
    };
    let report = match (call.mode, ended) {
        (Mode::Trace, _) => Bytes { start: std::ptr::dangling(), len: 0 },
        (Mode::Operands, _) => publish(&Datum::List(operands::take())),
        (Mode::Observe, ended) => publish(&Datum::List(ended.unwrap_or(panic))),
    };
    Reply { status, panic_place, steps: call.max_steps.saturating_sub(steps_left), report }
}

fn publish(datum: &Datum) -> Bytes {
    thread_local!(static REPORT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    REPORT.with_borrow_mut(|report| {
        report.clear();
        datum.encode(report);
        Bytes { start: report.as_ptr(), len: report.len() }
    })
}
