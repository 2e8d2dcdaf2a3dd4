//! Decodes a call's arguments from words, and owns what they borrow.

use std::any::Any;
use std::cell::Cell;
use std::mem::ManuallyDrop;

use super::registry;
use super::variables::Variables;
use crate::abi::{DROP, Datum, Mode, Use};
use crate::probes::recorder;

/// The state of one call: the words left to decode, and what it has lent and observed.
pub struct Input<'a> {
    words: std::slice::Iter<'a, u128>,
    mode: Mode,
    /// How many words were left when the last wide struct literal was made.
    last_literal: usize,
    is_built: &'a Cell<bool>,
    /// Whether the current statement comes before the call under test.
    is_earlier: bool,
    // Most calls use none of these, and then dropping them must cost nothing.
    observed: ManuallyDrop<Vec<Datum>>,
    owned: ManuallyDrop<Vec<Owned>>,
    variables: ManuallyDrop<Variables>,
}

/// A value of any type that an argument borrows.
struct Owned {
    value: *mut (),
    /// Frees the box, unless it is a variable's or has to live for ever.
    free: Option<unsafe fn(*mut ())>,
    /// A type-erased `fn(&T) -> Datum`, and the function that calls it on `value`.
    observer: Option<(*const (), Observe)>,
}

type Observe = unsafe fn(observer: *const (), value: *mut ()) -> Datum;

impl<'a> Input<'a> {
    pub(super) fn new(words: &'a [u128], mode: Mode, is_built: &'a Cell<bool>) -> Self {
        Self {
            words: words.iter(),
            mode,
            last_literal: usize::MAX,
            is_built,
            is_earlier: false,
            variables: ManuallyDrop::default(),
            observed: ManuallyDrop::default(),
            owned: ManuallyDrop::default(),
        }
    }

    /// Decodes an integer in two's complement, a `bool`, or the number of a variant.
    #[inline]
    pub fn word(&mut self) -> u128 {
        self.words.next().copied().unwrap_or_default()
    }

    /// Decodes a float of either width.
    #[inline]
    pub fn float(&mut self) -> f64 {
        f64::from_bits(self.word() as u64)
    }

    /// Decodes a character.
    #[inline]
    pub fn char(&mut self) -> char {
        char::from_u32(self.word() as u32).unwrap_or_default()
    }

    /// Decodes a length, and that many characters.
    pub fn string(&mut self) -> String {
        let len = self.word() as usize;
        let mut text = String::with_capacity(len);
        (0..len).for_each(|_| text.push(self.char()));
        text
    }

    /// Decodes a length, and that many items.
    pub fn vec<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let len = self.word() as usize;
        let mut items = Vec::with_capacity(len);
        for _ in 0..len {
            items.push(item(self)?);
        }
        Some(items)
    }

    /// Decodes a length, which must be `N`, and that many items.
    pub fn array<T, const N: usize>(
        &mut self,
        item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<[T; N]> {
        self.vec(item)?.try_into().ok()
    }

    /// The words that are left, for [`rewind`](Self::rewind).
    pub fn position(&self) -> &'a [u128] {
        self.words.as_slice()
    }

    /// Goes back to a position, so that the same values are built again.
    pub fn rewind(&mut self, position: &'a [u128]) {
        self.words = position.iter();
    }

    /// Goes on to the next call of a batch.
    #[inline]
    pub(super) fn start_call(&mut self, words: &'a [u128]) {
        self.rewind(words);
        self.is_built.set(false);
    }

    /// Notes that the arguments are ready, so that whatever happens next is the target's doing.
    #[inline]
    pub fn built(&mut self) {
        self.is_built.set(!self.is_earlier);
        if self.mode == Mode::LastCall {
            recorder::restart();
        }
    }

    /// Runs the statements that come before the call under test.
    #[cold]
    pub(super) fn run_earlier(&mut self, statements: u32) -> Option<()> {
        let mode = std::mem::replace(&mut self.mode, Mode::Trace);
        self.is_earlier = true;
        for _ in 0..statements {
            match self.word() {
                DROP => {
                    let number = self.word() as usize;
                    drop(self.variables.take(number)?);
                }
                harness => registry::call(harness as u32, self)?,
            }
        }
        (self.mode, self.is_earlier) = (mode, false);
        Some(())
    }

    /// Whether the result of this call goes into variables. If so, [`keep`](Self::keep) must follow
    /// for each.
    #[inline]
    pub fn keeps(&mut self) -> bool {
        self.is_earlier && self.word() != 0
    }

    /// Puts a value in the variable that the input names.
    pub fn keep(&mut self, value: Box<dyn Any>) {
        let number = self.word() as usize;
        self.variables.set(number, value);
    }

    /// The statement that puts a new value in a variable.
    pub fn make<T: Any>(&mut self, build: fn(&mut Input) -> Option<T>) -> Option<()> {
        let value = build(self)?;
        self.keeps().then(|| self.keep(Box::new(value)))
    }

    /// The value of the variable that `word` names, if it names one.
    ///
    /// # Safety
    ///
    /// Nothing may borrow a variable that is moved, and one that is copied must be `Copy`.
    #[cold]
    pub unsafe fn variable<T: Any>(&mut self, word: u128) -> Option<T> {
        match Use::Copy.variable(word) {
            // SAFETY: the variable is a live `T`, which the caller promises is `Copy`.
            Some(number) => Some(unsafe { self.variables.address::<T>(number)?.read() }),
            None => Some(*self.variables.take(Use::Move.variable(word)?)?.downcast().ok()?),
        }
    }

    /// The address of the variable that the input names, or else of a new value that is lent.
    ///
    /// # Safety
    ///
    /// As for [`lend`](Self::lend). A variable must be used as Rust's rules of borrowing allow.
    pub unsafe fn borrow<T: Any>(
        &mut self,
        build: fn(&mut Input) -> Option<T>,
        observer: Option<fn(&T) -> Datum>,
    ) -> Option<*mut T> {
        let first = self.words.as_slice().first();
        let Some(number) = first.and_then(|&word| Use::Borrow.variable(word)) else {
            let value = build(self)?;
            // SAFETY: the caller promises what this requires.
            return Some(unsafe { self.lend(value, observer) });
        };
        self.word();
        let value = self.variables.address(number)?;
        self.note(value, None, observer);
        Some(value)
    }

    /// How many values have been lent, and how many temporary folders have been made.
    pub fn lent(&self) -> (usize, usize) {
        (self.owned.len(), super::scratch::uses())
    }

    /// Lets the values that were lent since [`lent`](Self::lent) live for ever, unless a temporary
    /// folder would then stay.
    pub fn leak_after(&mut self, (count, folders): (usize, usize)) -> Option<()> {
        (self.lent().1 == folders)
            .then(|| self.owned[count..].iter_mut().for_each(|owned| owned.free = None))
    }

    /// Keeps `value` until the call is over, and then describes it with `observer`, if any.
    ///
    /// # Safety
    ///
    /// The reference must not be used once the harness function has returned, and whatever
    /// `value` borrows must have been lent before it.
    pub unsafe fn lend<'b, T>(&mut self, value: T, observer: Option<fn(&T) -> Datum>) -> &'b mut T {
        unsafe fn free<T>(value: *mut ()) {
            // SAFETY: `value` came from `Box::into_raw` below, and is freed once.
            drop(unsafe { Box::from_raw(value.cast::<T>()) });
        }
        let value = Box::into_raw(Box::new(value));
        self.note(value, Some(free::<T>), observer);
        // SAFETY: the box lives until `self` is dropped, and nothing else refers to it.
        unsafe { &mut *value }
    }

    /// Only the arguments of the call under test are observed.
    fn note<T>(
        &mut self,
        value: *mut T,
        free: Option<unsafe fn(*mut ())>,
        observer: Option<fn(&T) -> Datum>,
    ) {
        unsafe fn observe<T>(observer: *const (), value: *mut ()) -> Datum {
            // SAFETY: both pointers were made below, from these types, and the loan has ended.
            unsafe { std::mem::transmute::<*const (), fn(&T) -> Datum>(observer)(&*value.cast()) }
        }
        let observer = observer.filter(|_| !self.is_earlier);
        let observer = observer.map(|observer| (observer as *const (), observe::<T> as Observe));
        self.owned.push(Owned { value: value.cast(), free, observer });
    }

    /// Describes the result, if the generator asked for it. The trace is paused meanwhile.
    #[inline]
    pub fn observe(&mut self, describe: &dyn Fn() -> Datum) {
        if self.mode == Mode::Observe {
            self.record(describe);
        }
    }

    #[cold]
    fn record(&mut self, describe: &dyn Fn() -> Datum) {
        self.observed.push(recorder::paused(describe));
    }

    /// How many words are left.
    #[inline]
    pub fn left(&self) -> usize {
        self.words.len()
    }

    /// Notes a struct literal that takes many lines to write.
    #[inline]
    pub fn wide_literal(&mut self) {
        self.last_literal = self.left();
    }

    /// Proposes input words that build the value just decoded by parsing its text, if the value
    /// has a wide struct literal in it. `start` is how many words were left before the value.
    #[inline]
    pub fn paraphrase(
        &mut self,
        start: usize,
        maker: u128,
        has_steps: bool,
        text: impl FnOnce() -> Datum,
    ) {
        if self.mode == Mode::Paraphrase
            && self.last_literal < start
            && let Datum::Text(text) = text()
        {
            let head = [start as u128, self.left() as u128, maker, text.chars().count() as u128];
            let words =
                head.into_iter().chain(text.chars().map(u128::from)).chain(has_steps.then_some(0));
            self.observed.push(Datum::List(words.map(Datum::Unsigned).collect()));
        }
    }

    /// Each proposal of `paraphrase`: how many words were left before and after the value, and
    /// then the words to put in its place.
    pub(super) fn paraphrases(mut self) -> Vec<Datum> {
        std::mem::take(&mut *self.observed)
    }

    /// Describes the result, and then each observed argument in the order it was lent.
    pub(super) fn finish(mut self) -> Vec<Datum> {
        for Owned { value, observer, .. } in self.owned.iter() {
            // SAFETY: `lend` stored these together, and the harness function has returned.
            let describe = |(with, call): (_, Observe)| unsafe { call(with, *value) };
            self.observed.extend(recorder::paused(|| observer.map(describe)));
        }
        std::mem::take(&mut *self.observed)
    }

    /// Frees what the call has lent and kept.
    #[inline(always)]
    pub(super) fn end_call(&mut self) {
        if self.observed.capacity() | self.owned.capacity() != 0 || !self.variables.is_unused() {
            self.release();
        }
    }

    #[inline(never)]
    fn release(&mut self) {
        drop(std::mem::take(&mut *self.observed));
        // A channel that still lists a waiter may panic in its destructor, and so abort the process.
        if super::limits::has_left_a_wait() {
            return;
        }
        drop(std::mem::take(&mut *self.variables));
        // In reverse, because a later value may borrow an earlier one.
        for owned in std::mem::take(&mut *self.owned).into_iter().rev() {
            // SAFETY: `lend` stored these together, and the loan has ended.
            owned.free.inspect(|free| unsafe { free(owned.value) });
        }
    }
}

impl Drop for Input<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.end_call();
    }
}
