//! The entry points for a type whose states are explored.

use std::ffi::c_void;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Input, limits, per_call};
use crate::abi::{Call, Reply, Status};
use crate::machine::{Batch, Change, FIRST_QUERY, MAKE, Product, Reading, STEP, Table};
use crate::probes::recorder;
use crate::probes::screen::{has_done_better, measure_everywhere};

static TABLE: OnceLock<Table> = OnceLock::new();
static USES_KEYS: AtomicBool = AtomicBool::new(false);

/// The operations on the explored type, which the generated harness implements.
pub trait Machine {
    /// The explored type.
    type State: Clone + Eq + Hash + 'static;
    /// Whether a hand-written `==` may ignore a part of the state.
    const HAS_KEY: bool;

    /// Calls the constructor that the input names.
    fn make(input: &mut Input) -> Option<Self::State>;
    /// Calls the method that the input names.
    fn step(input: &mut Input, state: &mut Self::State) -> Option<()>;
    /// Calls a query method, which does not change the state.
    fn ask(query: u32, state: &Self::State) -> i128;
    /// Hashes the fields that `==` may ignore.
    fn key(state: &Self::State, hasher: &mut impl Hasher);
    /// Passes each field that has numbers to `fields`, always in the same order.
    fn read(state: &Self::State, fields: &mut Fields);
}

/// Collects the numbers in a state, field by field.
pub struct Fields<'a> {
    widths: std::slice::Iter<'a, usize>,
    numbers: std::slice::IterMut<'a, i64>,
}

impl Fields<'_> {
    /// Writes one field's numbers, padded with zeroes or cut to the width that was asked for.
    #[inline]
    pub fn put(&mut self, mut field: impl Iterator<Item = i64>) {
        match self.widths.next() {
            Some(&width) => {
                self.numbers.by_ref().take(width).for_each(|slot| *slot = field.next().unwrap_or(0))
            }
            None => *self.numbers.next().unwrap_or(&mut 0) = field.count() as i64,
        }
    }
}

/// Registers `M` as the type that is explored.
pub fn register_machine<M: Machine>() {
    let _ = TABLE.set(Table {
        apply: apply::<M>,
        apply_all: apply_all::<M>,
        equal: equal::<M>,
        use_keys,
        free: free::<M>,
        read: read::<M>,
        size: size_of::<M::State>(),
    });
}

/// The functions of the explored type, if one is registered.
#[unsafe(no_mangle)]
extern "C" fn sbst_machine() -> Option<&'static Table> {
    TABLE.get()
}

/// Makes one call on a copy of `from`. Copying, comparing and hashing stay out of the trace,
/// because no test does them.
unsafe extern "C" fn apply<M: Machine>(
    call: &Call,
    from: *const c_void,
    to: &mut Product,
) -> Reply {
    // SAFETY: the caller passes null, or a live state that was boxed below.
    let from = unsafe { from.cast::<M::State>().as_ref() };
    let mut next = from.filter(|_| call.target == STEP).cloned();
    let mut answer = None;
    let action = |input: &mut Input| {
        input.built();
        answer = match (call.target, &mut next) {
            // A constructor that refuses its arguments has returned all the same.
            (MAKE, _) => {
                next = M::make(input);
                Some(0)
            }
            (_, Some(next)) => M::step(input, next).map(|()| 0),
            (query, None) => from.map(|from| M::ask(query - FIRST_QUERY, from)),
        };
    };
    // SAFETY: the caller promises what this requires.
    let mut reply = unsafe { super::run(call, action) };
    // Most calls change nothing, so the new state is compared before it is boxed.
    next.take_if(|next| {
        reply.status != Status::Returned || from.is_some_and(|from| are_same::<M>(from, next))
    });
    match (reply.status, answer, next) {
        (Status::Returned, None, _) => reply.status = Status::Rejected,
        (Status::Returned, _, Some(next)) => *to = product::<M>(next),
        (_, answer, _) => {
            to.number = answer.unwrap_or(0).clamp(i64::MIN.into(), i64::MAX.into()) as u64
        }
    }
    reply
}

/// As [`apply`] for each step of a batch. Most steps cost less than it takes to start a trace.
unsafe extern "C" fn apply_all<M: Machine>(
    call: &Call,
    from: *const c_void,
    batch: &mut Batch,
) -> bool {
    // SAFETY: the caller passes a live state, and arrays that are valid for `len` items.
    let (from, lens, products) = unsafe {
        let lens = std::slice::from_raw_parts(batch.lens, batch.len);
        (&*from.cast::<M::State>(), lens, std::slice::from_raw_parts_mut(batch.products, batch.len))
    };
    let mut have_returned = false;
    let action = |input: &mut Input| {
        input.built();
        let (mut words, calls) = (input.position(), batch.calls.load(Relaxed));
        // A closure for `recorder::paused` would move each state, which costs as much as its step.
        let trace = recorder::pause();
        for (at, &len) in lens.iter().enumerate() {
            batch.calls.store(calls + 1 + at as u64, Relaxed);
            let mut next = from.clone();
            recorder::resume(trace);
            recorder::start_screened();
            measure_everywhere(false);
            limits::refill(call.max_steps);
            input.rewind(words.split_off(..len).unwrap_or_default());
            if M::step(input, &mut next).is_none() {
                return;
            }
            input.end_call();
            per_call::end();
            recorder::stop();
            if !are_same::<M>(from, &next) {
                products[batch.changes] = Change { at, product: product::<M>(next) };
                batch.changes += 1;
            }
        }
        have_returned = true;
    };
    // SAFETY: the caller promises what this requires.
    let status = unsafe { super::run(call, action) }.status;
    measure_everywhere(true);
    batch.has_done_better = has_done_better();
    status == Status::Returned && have_returned
}

#[inline]
fn product<M: Machine>(state: M::State) -> Product {
    let mut hasher = MultiplyHasher([1, MULTIPLIER]);
    state.hash(&mut hasher);
    if is_keyed::<M>() {
        M::key(&state, &mut hasher);
    }
    Product { number: hasher.finish(), state: Box::into_raw(Box::new(state)).cast() }
}

unsafe extern "C" fn equal<M: Machine>(a: *const c_void, b: *const c_void) -> bool {
    // SAFETY: the caller passes live states.
    unsafe { are_same::<M>(&*a.cast(), &*b.cast()) }
}

extern "C" fn use_keys(is_on: bool) {
    USES_KEYS.store(is_on, Relaxed);
}

#[inline]
fn is_keyed<M: Machine>() -> bool {
    M::HAS_KEY && USES_KEYS.load(Relaxed)
}

#[inline]
fn are_same<M: Machine>(a: &M::State, b: &M::State) -> bool {
    let key = |state| {
        let mut bytes = ByteRecorder(Vec::new());
        M::key(state, &mut bytes);
        bytes.0
    };
    a == b && (!is_keyed::<M>() || key(a) == key(b))
}

/// A hasher that keeps every byte, so that keys can be compared without collisions.
struct ByteRecorder(Vec<u8>);

impl Hasher for ByteRecorder {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

unsafe extern "C" fn free<M: Machine>(state: *mut c_void) {
    // SAFETY: the caller passes a state that `apply` boxed, and only once.
    drop(unsafe { Box::from_raw(state.cast::<M::State>()) });
}

unsafe extern "C" fn read<M: Machine>(state: *const c_void, reading: &Reading) {
    // SAFETY: the caller passes a live state.
    let state = unsafe { &*state.cast() };
    // SAFETY: the caller passes `widths` that are valid for `fields` items.
    let widths = unsafe { std::slice::from_raw_parts(reading.widths, reading.fields) };
    // SAFETY: the caller passes `numbers` that are valid for `len` items.
    let numbers = unsafe { std::slice::from_raw_parts_mut(reading.numbers, reading.len) };
    M::read(state, &mut Fields { widths: widths.iter(), numbers: numbers.iter_mut() });
}

/// A hasher with one multiplication for each word. The standard hasher would cost more than most
/// transitions, and this crate can have no dependency.
///
/// Words go to two lanes in turn, so that one multiplication need not wait for the last.
struct MultiplyHasher([u64; 2]);

const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// An integer goes in as one word. By way of its bytes it would take several times as long.
macro_rules! write_as_a_word {
    ($($method:ident($integer:ty))*) => {$(
        #[inline]
        fn $method(&mut self, integer: $integer) {
            let [older, newer] = self.0;
            self.0 = [newer, (older ^ integer as u64).wrapping_mul(MULTIPLIER).rotate_left(26)];
        }
    )*};
}

impl Hasher for MultiplyHasher {
    write_as_a_word!(write_u8(u8) write_u16(u16) write_u32(u32) write_u64(u64) write_usize(usize));

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.write_u64(u64::from_le_bytes(word)));
        self.write_u64(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0[0].wrapping_mul(MULTIPLIER).wrapping_add(self.0[1])
    }
}
