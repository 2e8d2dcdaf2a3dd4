//! Stops a runaway call by counting, which is quicker than a clock and gives the same answer twice.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::abi::{Call, Status};
use crate::probes::recorder;

/// How far past the limit a stack address still belongs to the calling thread, and not to another.
const STACK_WINDOW: usize = 16 << 20;

static STEPS_LEFT: AtomicU64 = AtomicU64::new(u64::MAX);
static STEPS_TO_UNWIND: AtomicU64 = AtomicU64::new(u64::MAX);
static STACK_LIMIT: AtomicUsize = AtomicUsize::new(0);
/// While the stack is measured, the limit follows it down to this address. Otherwise it is zero.
static STACK_FLOOR: AtomicUsize = AtomicUsize::new(0);
static STOPPED: AtomicU32 = AtomicU32::new(Status::Returned as u32);
static HAS_LEFT_A_WAIT: AtomicBool = AtomicBool::new(false);

#[inline(always)]
fn stack_address() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

/// Makes a failed allocation unwind. The default is an abort, which would cost a new worker.
pub(super) fn survive_failed_allocations() {
    #[cfg(sbst_unstable)]
    std::alloc::set_alloc_error_hook(|_| unwind(Status::OutOfMemory));
}

#[inline]
pub(super) fn start(call: &Call) {
    STEPS_LEFT.store(call.max_steps, Relaxed);
    STEPS_TO_UNWIND.store(call.steps_to_unwind, Relaxed);
    STACK_LIMIT.store(stack_address().saturating_sub(call.max_stack), Relaxed);
    STOPPED.store(Status::Returned as u32, Relaxed);
}

/// Gives the next call of a batch its own steps.
#[inline]
pub(super) fn refill(max_steps: u64) {
    STEPS_LEFT.store(max_steps, Relaxed);
}

/// The steps that the call has left, unless it has none or a limit has stopped it.
#[inline]
pub(super) fn steps_left() -> Option<u64> {
    let is_stopped = STOPPED.load(Relaxed) != Status::Returned as u32;
    Some(STEPS_LEFT.load(Relaxed)).filter(|&left| left > 0 && !is_stopped)
}

/// Lifts the limits. Returns the limit that stopped the call, if any, and the steps left.
pub(super) fn stop() -> (Option<Status>, u64) {
    let steps_left = STEPS_LEFT.load(Relaxed);
    let stopped = STOPPED.load(Relaxed);
    STEPS_LEFT.store(u64::MAX, Relaxed);
    if stopped == Status::Returned as u32 {
        return (None, steps_left);
    }
    let limit = [Status::OutOfSteps, Status::OutOfStack, Status::OutOfMemory, Status::Rejected]
        .into_iter()
        .find(|s| *s as u32 == stopped);
    (limit, steps_left)
}

#[inline]
pub(crate) fn step() {
    match STEPS_LEFT.load(Relaxed).checked_sub(1) {
        Some(left) => STEPS_LEFT.store(left, Relaxed),
        None => run_out_of_steps(),
    }
    if STACK_LIMIT.load(Relaxed).wrapping_sub(stack_address()) < STACK_WINDOW {
        pass_the_stack_limit();
    }
}

#[cold]
#[inline(never)]
fn run_out_of_steps() {
    unwind(Status::OutOfSteps);
    // The call is unwinding already, so only the end of the process stops a destructor that loops.
    match (STEPS_TO_UNWIND.load(Relaxed).checked_sub(1), recorder::buffer()) {
        (Some(left), _) => STEPS_TO_UNWIND.store(left, Relaxed),
        (None, Some(trace)) => {
            trace.has_hung.store(true, Relaxed);
            std::process::abort();
        }
        (None, None) => {}
    }
}

#[cold]
#[inline(never)]
fn pass_the_stack_limit() {
    match STACK_FLOOR.load(Relaxed) {
        floor @ 1.. if stack_address() > floor => STACK_LIMIT.store(stack_address(), Relaxed),
        _ => unwind(Status::OutOfStack),
    }
}

/// Measures the steps and the stack that are used from here on, and allows so much stack.
pub(super) fn measure(max_stack: usize) -> Gauge {
    STACK_LIMIT.store(stack_address(), Relaxed);
    STACK_FLOOR.store(stack_address().saturating_sub(max_stack), Relaxed);
    Gauge { steps: STEPS_LEFT.load(Relaxed), stack: stack_address() }
}

pub(super) struct Gauge {
    steps: u64,
    stack: usize,
}

impl Gauge {
    pub fn steps(&self) -> u64 {
        self.steps.saturating_sub(STEPS_LEFT.load(Relaxed))
    }

    pub fn stack(&self) -> usize {
        self.stack.saturating_sub(STACK_LIMIT.load(Relaxed))
    }
}

impl Drop for Gauge {
    fn drop(&mut self) {
        STACK_LIMIT.store(STACK_FLOOR.swap(0, Relaxed), Relaxed);
    }
}

/// Takes back a limit that has stopped the call, and rejects its input instead.
pub(super) fn reject() {
    STOPPED.store(Status::Rejected as u32, Relaxed);
}

/// Counts something that passes no probe as steps.
pub(super) fn charge(steps: u64) {
    STEPS_LEFT.store(STEPS_LEFT.load(Relaxed).saturating_sub(steps), Relaxed);
}

/// Runs code of the harness's own, whose allocations vary with the machine and so must not count.
pub(super) fn uncounted<T>(action: impl FnOnce() -> T) -> T {
    let left = STEPS_LEFT.swap(u64::MAX, Relaxed);
    let result = action();
    STEPS_LEFT.store(left, Relaxed);
    result
}

/// Marks a call that waits as a hang, which its next step then stops.
pub(super) fn use_up_steps() {
    STEPS_LEFT.store(0, Relaxed);
    STOPPED.store(Status::OutOfSteps as u32, Relaxed);
    HAS_LEFT_A_WAIT.store(true, Relaxed);
}

/// Whether the call was stopped in a wait, which its code could never have expected to unwind from.
pub(super) fn has_left_a_wait() -> bool {
    STOPPED.load(Relaxed) == Status::OutOfSteps as u32 && HAS_LEFT_A_WAIT.swap(false, Relaxed)
}

/// Counts an allocation as steps. Returns false to refuse a large one that exceeds the steps left.
#[inline]
pub(super) fn charge_allocation(bytes: usize) -> bool {
    const BYTES_PER_STEP: usize = 32;
    // Small allocations pass, because unwinding needs some. Sizes that no machine has pass too, so
    // that they fail in the real allocator as they would in a test.
    const REFUSABLE: std::ops::Range<usize> = 1 << 16..1 << 40;
    let left = STEPS_LEFT.load(Relaxed);
    let cost = (bytes / BYTES_PER_STEP) as u64;
    if cost > left && REFUSABLE.contains(&bytes) {
        STOPPED.store(Status::OutOfSteps as u32, Relaxed);
        return false;
    }
    if bytes < REFUSABLE.end {
        STEPS_LEFT.store(left.saturating_sub(cost), Relaxed);
    }
    true
}

#[cold]
pub(crate) fn unwind(status: Status) {
    // A second panic, from a destructor that runs during the first, would abort the process.
    if !std::thread::panicking() {
        let _ = STOPPED.compare_exchange(Status::Returned as u32, status as u32, Relaxed, Relaxed);
        std::panic::resume_unwind(Box::new(()));
    }
}
