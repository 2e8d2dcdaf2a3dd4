//! The states of the user's type, which live in the instrumented library.

use std::ffi::c_void;
use std::hash::{Hash, Hasher};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::{NonNull, null};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use sbst::abi::{Mode, Status};
use sbst::machine::{Batch, Change, FIRST_QUERY, MAKE, Product, Reading, STEP, Table};
use sbst::screen::Best;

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
    fn of(product: &Product) -> Option<Self> {
        NonNull::new(product.state).map(|value| Self { value, hash: product.number })
    }

    /// Brings the value into the processor's cache.
    #[inline]
    pub fn prefetch(&self) {
        if table().size > 0 {
            // SAFETY: the box is live and not empty, and any byte is valid as `MaybeUninit`.
            let _ = unsafe { self.value.cast::<MaybeUninit<u8>>().read_volatile() };
        }
    }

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
    /// The words of all the steps, where each step's start, and how many each has.
    words: Vec<u128>,
    starts: Vec<usize>,
    lens: Vec<usize>,
    products: Vec<Change>,
}

impl<'a> Driver<'a> {
    pub fn new(library: &'a Library, shared: &'static WorkerState, job: &'a ExploreJob) -> Self {
        TABLE.get_or_init(|| library.machine.expect("the library was built for an exploration"));
        (table().use_keys)(job.has_key);
        let steps = &job.calls[1];
        let lens: Vec<_> = steps.iter().map(Vec::len).collect();
        let ends = lens.iter().scan(0, |end, len| Some(*end + len).inspect(|next| *end = *next));
        let starts = [0].into_iter().chain(ends).collect();
        let words = steps.concat();
        let products = vec![Change { at: 0, product: Product::NONE }; steps.len()];
        Self { library, shared, job, calls: 0, words, starts, lens, products }
    }

    pub fn set_bests(&self, bests: &[Best]) {
        self.library.set_bests(bests);
    }

    /// Screens some steps, and gives `each` those that change the state. If one does not simply
    /// return, or does better where that `matters`, it is as if none had been made.
    #[inline]
    pub fn apply_all(
        &mut self,
        steps: Range<usize>,
        state: &State,
        matters: bool,
        mut each: impl FnMut(usize, State),
    ) -> bool {
        let last = self.calls + steps.len() as u64;
        if self.job.fatal.iter().any(|call| (self.calls + 1..=last).contains(call)) {
            return false;
        }
        let words = &self.words[self.starts[steps.start]..self.starts[steps.end]];
        let call = self.library.request(STEP, words, Mode::Trace);
        let mut batch = Batch {
            len: steps.len(),
            lens: self.lens[steps.clone()].as_ptr(),
            changes: 0,
            products: self.products.as_mut_ptr(),
            calls: &self.shared.calls,
            has_done_better: false,
        };
        self.shared.calls.store(self.calls, Relaxed);
        self.shared.in_call.store(true, Relaxed);
        // SAFETY: the input, the state and the arrays outlive the call, and the trace is never freed.
        let have_returned = unsafe { (table().apply_all)(&call, state.value.as_ptr(), &mut batch) };
        self.shared.in_call.store(false, Relaxed);
        let counts = have_returned
            && self.shared.trace.effects().0 == 0
            && !(matters && batch.has_done_better);
        for Change { at, product } in &self.products[..batch.changes] {
            if let Some(next) = State::of(product).filter(|_| counts) {
                each(steps.start + at, next);
            }
        }
        if counts {
            self.calls = last;
        }
        counts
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
        let mut product = Product::NONE;
        self.shared.calls.store(self.calls, Relaxed);
        self.shared.in_call.store(true, Relaxed);
        // SAFETY: the input and the state outlive the call, and the trace is never freed.
        let reply = unsafe {
            (table().apply)(&call, state.map_or(null(), |state| state.value.as_ptr()), &mut product)
        };
        self.shared.in_call.store(false, Relaxed);
        Some(Applied {
            status: reply.status,
            panic_place: reply.panic_place,
            state: State::of(&product),
            answer: product.number as i64,
        })
    }
}
