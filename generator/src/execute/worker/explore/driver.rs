//! The states of the user's type, which live in the instrumented library.

use std::ffi::c_void;
use std::hash::{Hash, Hasher};
use std::ptr::{NonNull, null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use sbst::abi::{Mode, Status};
use sbst::machine::{FIRST_QUERY, MAKE, Product, Reading, STEP, Table};

use crate::execute::protocol::{ExploreJob, Move, WorkerState};
use crate::execute::worker::library::Library;

/// A worker has one library, and a reference in each state would make it half as large again.
static TABLE: OnceLock<&Table> = OnceLock::new();

fn table() -> &'static Table {
    TABLE.get().expect("a driver comes before any state")
}

/// A state of the user's type. It owns a value that the library has boxed.
pub struct State {
    value: NonNull<c_void>,
    pub hash: u64,
}

impl PartialEq for State {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // SAFETY: both came from `apply`, and are freed only when they are dropped.
        self.hash == other.hash
            && unsafe { (table().equal)(self.value.as_ptr(), other.value.as_ptr()) }
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // SAFETY: the value came from `apply`, and nothing else refers to it.
        unsafe { (table().free)(self.value.as_ptr()) }
    }
}

impl State {
    /// Fills `numbers` with as many of each field as `widths` says, or else with how many each has.
    #[inline]
    pub fn read(&self, widths: &[usize], numbers: &mut [i64]) {
        let reading = Reading {
            widths: widths.as_ptr(),
            fields: widths.len(),
            numbers: numbers.as_mut_ptr(),
            len: numbers.len(),
        };
        // SAFETY: the state is live, and the arrays are borrowed for the call.
        unsafe { (table().read)(self.value.as_ptr(), &reading) }
    }
}

/// How a call ended.
pub struct Applied {
    pub status: Status,
    pub panic_place: u64,
    /// The next state, unless the state stayed as it was.
    pub state: Option<State>,
    pub answer: i64,
}

/// Makes calls, and lets the supervisor see which one is running.
pub struct Driver<'a> {
    library: &'a Library,
    shared: &'static WorkerState,
    job: &'a ExploreJob,
    pub calls: u64,
}

impl<'a> Driver<'a> {
    pub fn new(library: &'a Library, shared: &'static WorkerState, job: &'a ExploreJob) -> Self {
        TABLE.get_or_init(|| library.machine.expect("the library was built for an exploration"));
        (table().use_keys)(job.has_key);
        Self { library, shared, job, calls: 0 }
    }

    /// Makes a call, unless it is known to kill the worker.
    #[inline]
    pub fn apply(&mut self, call: Move, state: Option<&State>) -> Option<Applied> {
        self.calls += 1;
        if self.job.fatal.contains(&self.calls) {
            return None;
        }
        let [makers, steps] = &self.job.calls;
        let (target, input) = match call {
            Move::Make(label) => (MAKE, &makers[label as usize][..]),
            Move::Step(label) => (STEP, &steps[label as usize][..]),
            Move::Ask(query) => (FIRST_QUERY + query, &[][..]),
        };
        let call = self.library.request(target, input, Mode::Trace);
        let mut product = Product { state: null_mut(), number: 0 };
        self.shared.calls.store(self.calls, Relaxed);
        self.shared.in_call.store(true, Relaxed);
        // SAFETY: the input and the state outlive the call, and the trace is never freed.
        let reply = unsafe {
            (table().apply)(&call, state.map_or(null(), |state| state.value.as_ptr()), &mut product)
        };
        self.shared.in_call.store(false, Relaxed);
        let state = NonNull::new(product.state).map(|value| State { value, hash: product.number });
        Some(Applied {
            status: reply.status,
            panic_place: reply.panic_place,
            state,
            answer: product.number as i64,
        })
    }
}
